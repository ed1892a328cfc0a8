//! Sums, products, minima and maxima over a range.

use super::Elaborator;
use super::terms::{Operand, Row, extent};
use crate::source::limits;
use crate::syntax::{Atom, Factor, Fault, Joint, Reading, Sign, Sum, ends, members};
use crate::term::{Fold, Op, Relation, Sort, Term};

/// One end of a range as written, and whether it is left out.
pub(super) type End = (Sum, bool);

/// The bound name and the ends of the range under a word such as `sum`.
pub(super) fn range(word: &Factor) -> Option<(Factor, End, End)> {
    use Relation::{Equal, Less, LessEqual};
    let items = word.subscript()?.items();
    let (head, rest) = items.split_first()?;
    let strict = |sign| match sign {
        Sign::Compare(relation @ (Less | LessEqual)) => Some(relation == Less),
        _ => None,
    };
    let (name, (lower, upper)) = match (&head.links[..], word.superscript()) {
        ([start], Some(top)) if start.sign == Sign::Compare(Equal) && rest.is_empty() => {
            (&head.first, ((start.right.clone(), false), (top.clone().into(), false)))
        }
        ([start], None) if start.sign == Sign::Compare(Equal) => {
            let (least, greatest) = ends(&start.right, rest)?;
            (&head.first, ((least.clone(), false), (greatest?.clone(), false)))
        }
        ([among], None) if among.sign == Sign::In && rest.is_empty() => {
            let (least, greatest) = members(among.right.factor()?)?;
            (&head.first, ((least, false), (greatest, false)))
        }
        ([low, high], None) if rest.is_empty() => {
            (&low.right, ((head.first.clone(), strict(low.sign)?), (high.right.clone(), strict(high.sign)?)))
        }
        ([high], None) if rest.is_empty() => {
            (&head.first, ((Factor::number("0", high.span).into(), false), (high.right.clone(), strict(high.sign)?)))
        }
        _ => return None,
    };
    Some((name.factor().filter(|name| name.bare_name().is_some())?.clone(), lower, upper))
}

/// As in `sum_{j <= k}`.
fn has_no_start(word: &Factor) -> bool {
    let is_upper = |sign| matches!(sign, Sign::Compare(Relation::Less | Relation::LessEqual));
    word.subscript().is_some_and(|sub| matches!(&sub.items()[0].links[..], [only] if is_upper(only.sign)))
}

impl Elaborator {
    pub(super) fn require_body(&self, word: &Factor, row: Row) -> Reading<()> {
        if row.first().is_none_or(|next| next.joint != Joint::Beside) {
            return Err(Fault::malformed(word.span, format!("a term is missing after `{}`", self.written(word.span))));
        }
        Ok(())
    }

    /// The rest of the product, which a word such as `sum` applies to.
    pub(super) fn body(&mut self, word: &Factor, row: Row) -> Reading<Operand> {
        self.require_body(word, row)?;
        let (term, span) = (self.product(row)?, extent(row));
        self.sizes.check(term, span)?;
        Ok(Operand::new(self.arithmetic(term, span)?, word.span.to(span)))
    }

    pub(super) fn fold(&mut self, kind: Fold, word: &Factor, row: &mut Row) -> Reading<Operand> {
        let rest = std::mem::take(row);
        let Some((name, lower, upper)) = range(word) else {
            return self.minimum_over_points(kind, word, rest).ok_or_else(|| {
                if kind != Fold::Sum && kind != Fold::Product {
                    let fault = Fault::outside(word.span, "a minimum or maximum over points is outside the language");
                    return fault.help("name a minimizer with `x minimizes f`, or give an index two limits");
                }
                let message = format!("the range of `{}` is outside the language", self.written(word.span));
                Fault::outside(word.span, message).help("give it two limits, as in `sum_{j=0}^{k-1}`")
            });
        };
        if let Some((_, count)) = self.population(word).filter(|(_, count)| self.scope.name(count, 0).is_none()) {
            let fault = Fault::outside(
                word.span,
                format!("a sum over a draw is outside the language, unless `1/{count}` stands before it"),
            );
            return Err(fault.help("the mean is `E[…]`"));
        }
        if self.splits_limit(word, rest) {
            let fault = Fault::outside(
                word.span.to(rest[0].span),
                "this has two readings: the number may belong to the upper limit",
            );
            return Err(fault.help("put a longer limit in braces, as in `^{k-1}`"));
        }
        let mut limit = |(sum, left_out): &End, step: i64| -> Reading<Term> {
            let term = self.typed_item(&sum.clone().into(), Sort::Natural)?;
            Ok(match (left_out, term.as_number().and_then(|number| number.to_i64()?.checked_add(step))) {
                (false, _) => term,
                (true, Some(next)) => next.into(),
                (true, None) if step > 0 => term + 1,
                (true, None) => term - 1,
            })
        };
        let (low, high): (Term, Term) = (limit(&lower, 1)?, limit(&upper, -1)?);
        if matches!(low.view(), (Op::Neg, [inner]) if inner.as_number().is_some()) {
            return Err(Fault::outside(lower.0.span, "a range must start at 0 or above"));
        }
        if self.in_document() && has_no_start(word) {
            self.doubt = Some(format!("`{}` has two readings: it may start at 0 or at 1", self.written(word.span)));
        }
        self.scoped(|this| {
            let variable = this.bind_variable(name.name().unwrap_or_default(), Sort::Natural, name.span);
            let body = this.body(word, rest)?;
            let ends_unbound = matches!(body.term.view(), (Op::Mul | Op::Div, [.., last]) if !last.mentions(variable));
            let matters = kind == Fold::Product || word.joint == Joint::Over;
            if matters && this.in_document() && rest.len() > 1 && ends_unbound {
                this.doubt = Some(format!(
                    "`{}` has two readings: its last factor may stand outside it",
                    this.written(body.span)
                ));
            }
            if kind != Fold::Sum {
                this.expect(body.term, Sort::Real, extent(rest))?;
            }
            Ok(Operand { term: Term::fold(kind, variable, low, high, body.term), ..body })
        })
    }

    /// Whether a sign and a number touch the word, as in `sum_{j=0}^k-1`.
    fn splits_limit(&self, word: &Factor, body: Row) -> bool {
        let Some(Factor { atom: Atom::Number(_), span, .. }) = body.first() else { return false };
        let is_next = (span.file, span.start) == (word.span.file, word.span.end + 1);
        let text = &self.theory.sources.files[span.file].text;
        is_next && text[word.span.end..].starts_with(['+', '-']) && !text[..word.span.end].ends_with('}')
    }

    /// In `sum_t a_t + b_t` the sum ends at the `+`, which a document's author may not have meant.
    pub(super) fn doubt_reach(&mut self, sum: &Sum, terms: &[Term]) {
        for (at, product) in sum.terms.iter().enumerate().take(limits::FACTORS) {
            let words = product.factors.iter().filter(|word| matches!(word.name(), Some("sum" | "min" | "max")));
            let mut bound = words.filter_map(|word| self.scope.index(range(word)?.0.name()?));
            if bound
                .any(|index| !terms[at].mentions(index) && terms[at + 1..].iter().any(|later| later.mentions(index)))
            {
                let written = self.written(extent(&product.factors));
                self.doubt = Some(format!("`{written}` has two readings: its index is used again after it"));
            }
        }
    }

    /// The function and the set in `argmin_{u in C} body` or `min_u body`.
    pub(super) fn objective(&mut self, word: &Factor, row: Row) -> Reading<Vec<Term>> {
        let shape = || Fault::outside(word.span, "write `argmin_u` or `argmin_{u in C}`");
        let items = word.subscript().ok_or_else(shape)?.items();
        let [range] = &items[..] else { return Err(shape()) };
        let name = range
            .first
            .factor()
            .filter(|name| name.subscript().is_none())
            .and_then(Factor::marked_name)
            .ok_or_else(shape)?;
        let set = match &range.links[..] {
            [] => None,
            [among] if among.sign == Sign::In && among.right.is_whole_space() => None,
            [among] if among.sign == Sign::In => {
                Some(self.sum(&among.right).and_then(|set| self.expect(set, Sort::Set, among.right.span))?)
            }
            _ => return Err(shape()),
        };
        self.scoped(|this| {
            let variable = this.bind_variable(&name, Sort::Vector, range.first.span);
            let body = this.body(word, row)?;
            let function = match this.expect(body.term, Sort::Real, extent(row))?.view() {
                (Op::Apply, &[function, point]) if point == variable.into() && !function.mentions(variable) => function,
                _ => Term::lambda(variable, body.term),
            };
            Ok([function].into_iter().chain(set).collect())
        })
    }

    /// `min_x f(x)`, where `f` has a minimizer.
    fn minimum_over_points(&mut self, kind: Fold, word: &Factor, row: Row) -> Option<Operand> {
        let objective = self.objective(word, row).ok().filter(|_| kind == Fold::Min)?;
        let value = self.minimum(objective[0], |domain| *domain == objective[1..])?;
        Some(Operand::new(value, word.span.to(extent(row))))
    }
}
