//! Sums and products.

use super::Elaborator;
use super::scope::describe;
use crate::source::{Span, limits};
use crate::syntax::{Atom, Bracket, Chain, Factor, Fault, Joint, Origin, Reading, Script, Sum};
use crate::term::{Sort, Term};

/// The factors of a product that are still to be read.
pub type Row<'a> = &'a [Factor];

/// One or more factors that belong together, such as `grad f(x)^T`.
#[derive(Clone, Copy)]
pub struct Operand {
    pub term: Term,
    pub transposed: bool,
    pub span: Span,
}

impl Operand {
    pub fn new(term: Term, span: Span) -> Operand {
        Operand { term, transposed: false, span }
    }
}

pub fn extent(row: Row) -> Span {
    row.iter().map(|factor| factor.span).reduce(Span::to).unwrap_or_default()
}

impl Elaborator {
    pub(super) fn in_document(&self) -> bool {
        !matches!(self.origin, Origin::ProofFile | Origin::Comment)
    }

    /// Whether the names were inferred rather than declared.
    pub(super) fn is_inferred(&self) -> bool {
        matches!(self.origin, Origin::Inferred | Origin::Guessed)
    }

    /// A formula with two readings: an error in a statement, and not checked in a document.
    pub(super) fn ambiguous(&self, span: Span, first: &str, second: &str) -> Fault {
        let message = format!("`{}` has two readings: `{first}` and `{second}`", self.written(span));
        Fault::outside(span, message).help("add brackets")
    }

    pub(super) fn item(&mut self, item: &Chain) -> Reading<Term> {
        match item.links.first() {
            Some(link) => Err(Fault::outside(link.span, "a relation cannot stand inside a term")),
            None => self.sum(&item.first),
        }
    }

    pub(super) fn sum(&mut self, sum: &Sum) -> Reading<Term> {
        let mut parts = Vec::with_capacity(sum.terms.len());
        for product in &sum.terms {
            let (term, span) = (self.product(&product.factors)?, extent(&product.factors));
            if product.negative || product.factors.len() > 1 {
                self.doubt_unseen_braces(&product.factors);
            }
            if product.negative || sum.terms.len() > 1 {
                self.arithmetic(term, span)?;
            }
            parts.push((term, product.negative, span));
        }
        let vector = parts.iter().find(|(term, ..)| term.is(Sort::Vector)).map(|(_, _, span)| *span);
        let mut terms = Vec::with_capacity(parts.len());
        for (mut term, negative, span) in parts {
            if let Some(vector) = vector {
                term = self.expect(term, Sort::Vector, span).map_err(|_| {
                    let (number, vector) = (self.written(span), self.written(vector));
                    Fault::clash(
                        sum.span,
                        format!("`{number}` is a number and `{vector}` is a vector, so they cannot be added"),
                    )
                })?;
            }
            terms.push(if negative { -term } else { term });
        }
        if self.in_document() && terms.len() > 1 {
            self.doubt_reach(sum, &terms);
        }
        Ok(Term::total(Sort::Real, &terms))
    }

    /// `2{a + b}` prints as `2a + b`.
    fn doubt_unseen_braces(&mut self, row: Row) {
        let is_sum = |items: &[Chain]| items.iter().any(|item| item.first.terms.len() > 1);
        if let Some(group) = row.iter().find(|factor| factor.inside(&[Bracket::Brace]).is_some_and(is_sum)) {
            self.doubt_braces(group);
        }
    }

    pub(super) fn doubt_braces(&mut self, group: &Factor) {
        if self.in_document() {
            self.doubt =
                Some(format!("the braces of `{}` are not printed, so it has two readings", self.written(group.span)));
        }
    }

    pub(super) fn arithmetic(&self, term: Term, span: Span) -> Reading<Term> {
        if term.is(Sort::Real) || term.is(Sort::Vector) {
            return Ok(term);
        }
        let text = self.written(span);
        let message = format!("`{text}` is {}, but a number or a vector belongs here", describe(term.checked_sort()));
        let is_draw = matches!(term.checked_sort(), Some(Sort::Draw(_)));
        let fault = if is_draw { Fault::outside(span, message) } else { Fault::ill_typed(span, message) };
        let is_map = term.is(Sort::Function) || term.is(Sort::Operator);
        Err(if is_map { fault.help(format!("apply it to a point, as in `{text}(x)`")) } else { fault })
    }

    /// Reads from left to right. A transposed vector pairs with the next vector.
    pub(super) fn product(&mut self, mut row: Row) -> Reading<Term> {
        self.products += 1;
        if self.products > limits::TERM_SIZE {
            return Err(Fault::malformed(
                extent(row),
                format!("reading this takes more steps than the limit of {}", limits::TERM_SIZE),
            ));
        }
        if let Some(row) = self.with_member(row).or(self.with_subscript(row)?) {
            return self.product(&row);
        }
        if let Some(mean) = self.average(row) {
            return mean;
        }
        if let Some([base, divisor]) = row.array_windows().find(|[base, divisor]| splits_exponent(base, divisor)) {
            return Err(self.ambiguous(base.span.to(divisor.span), "a^(1/n)", "(a^1)/n"));
        }
        let whole = extent(row);
        let mut factors: Vec<Operand> = Vec::new();
        let mut untransposed = 0;
        while let Some(first) = row.first() {
            let mut operand = self.operand(&mut row)?;
            if factors.is_empty() && row.is_empty() && !operand.transposed {
                return Ok(operand.term);
            }
            self.arithmetic(operand.term, operand.span)?;
            if first.joint == Joint::Over && !factors.is_empty() {
                self.check_divisor(extent_of(&factors), first, operand, row)?;
                let divisor = self.expect(operand.term, Sort::Real, operand.span)?;
                let top = self.multiply(&factors)?;
                factors = vec![Operand { term: top.term / divisor, span: top.span.to(operand.span), ..top }];
                continue;
            }
            let partner = factors.iter().rposition(|factor| factor.term.is(Sort::Vector));
            if let Some(at) = partner.filter(|_| operand.term.is(Sort::Vector) && !operand.transposed) {
                let left = factors.remove(at);
                let span = left.span.to(operand.span);
                if !left.transposed && first.joint != Joint::Dot && !self.in_document() {
                    return Err(
                        Fault::ill_typed(span, "two vectors cannot be multiplied").help("an inner product is `<u, v>`")
                    );
                }
                untransposed += usize::from(!left.transposed);
                operand = Operand::new(left.term.dot(operand.term), span);
            }
            factors.push(operand);
        }
        let product = self.multiply(&factors)?;
        if product.transposed {
            return Err(Fault::ill_typed(product.span, "a transposed vector must be followed by a vector"));
        }
        if untransposed > 0 && product.term.is(Sort::Vector) {
            return Err(self.ambiguous(whole, "<u, v> w", "u <v, w>"));
        }
        Ok(product.term)
    }

    /// The row with its first `f(x; i)` or `f(i, x)`, where `i` is a draw, written as `f_i(x)`.
    fn with_member(&self, row: Row) -> Option<Vec<Factor>> {
        let is_draw =
            |item: &Chain| matches!(item.factor().and_then(|name| self.lookup(name)?.0.sort()), Some(Sort::Draw(_)));
        let (at, place, member) = row.windows(2).enumerate().find_map(|(at, pair)| {
            let items = Some(&pair[1].group()?.items).filter(|items| items.len() == 2)?;
            let place = items.iter().rposition(is_draw)?;
            let mut member = Some(&pair[0]).filter(|name| name.subscript().is_none())?.clone();
            member.scripts.push(Script::Sub(items[place].factor()?.clone()));
            self.lookup(&member).is_some().then_some((at, place, member))
        })?;
        let mut row = row.to_vec();
        row[at] = member;
        if let Atom::Group(arguments) = &mut row[at + 1].atom {
            arguments.items.remove(place);
        }
        Some(row)
    }

    /// The row with its first `x(k)`, `x[k]` or `i(k)` written as `x_k` or `i_k`.
    fn with_subscript(&self, row: Row) -> Reading<Option<Vec<Factor>>> {
        let is_sequence = |name: &str| {
            self.scope
                .name(name, 1)
                .is_some_and(|sequence| matches!(sequence.sort(), Some(Sort::Vector | Sort::Draw(_))))
        };
        for (at, [name, brackets]) in row.array_windows().enumerate() {
            let group =
                brackets.group().filter(|group| group.bracket != Bracket::Brace && brackets.joint == Joint::Beside);
            let (Some(plain), Some([index])) = (name.bare_name(), group.map(|group| &group.items[..])) else {
                continue;
            };
            let (Some(index), true) = (index.term(), is_sequence(plain)) else { continue };
            let span = name.span.to(brackets.span);
            let is_index = |part: &Factor| {
                part.bare_name()
                    .is_some_and(|name| self.scope.symbol(name).is_some_and(|name| name.sort() == Sort::Natural))
            };
            let lead = &index.terms[0].factors[0];
            match self.scope.name(plain, 0).map(|own| own.sort()) {
                None | Some(Some(Sort::Draw(_))) if is_index(lead) || matches!(lead.atom, Atom::Number(_)) => {}
                Some(Some(Sort::Vector)) if !brackets.spaced && is_index(lead) => {
                    let index = self.written(index.span);
                    return Err(self.ambiguous(span, &format!("{plain}_{{{index}}}"), &format!("({index}) {plain}")));
                }
                _ => continue,
            }
            let subscript = Factor::enclosing(Bracket::Brace, index.clone(), brackets.span);
            let scripts = [Script::Sub(subscript)].into_iter().chain(brackets.scripts.clone()).collect();
            return Ok(Some([&row[..at], &[Factor { scripts, span, ..name.clone() }], &row[at + 2..]].concat()));
        }
        Ok(None)
    }

    fn multiply(&self, factors: &[Operand]) -> Reading<Operand> {
        let span = extent_of(factors);
        if factors.iter().filter(|factor| factor.term.is(Sort::Vector)).count() > 1 {
            return Err(Fault::outside(span, "this product of vectors is a matrix, which is outside the language"));
        }
        let terms: Vec<Term> = factors.iter().map(|factor| factor.term).collect();
        Ok(Operand { term: Term::product(&terms), transposed: factors.iter().any(|factor| factor.transposed), span })
    }

    /// `1/2L`. A document prints `1/2 L` in the same way.
    fn check_divisor(&mut self, top: Span, written: &Factor, divisor: Operand, rest: Row) -> Reading<()> {
        let Some(next) = rest.first().filter(|next| next.joint == Joint::Beside) else { return Ok(()) };
        let is_number = |sort| matches!(sort, Some(Sort::Real));
        let sort = self.lookup(next).map(|(binding, ..)| binding.sort());
        let is_vector = next.name() == Some("grad") || matches!(sort, Some(Some(Sort::Vector | Sort::Operator)));
        let small = sort.is_some_and(is_number) || matches!(next.atom, Atom::Root(_)) || next.group().is_some();
        let is_plain = written.group().is_some() || is_vector || next.spaced && !(self.in_document() && small);
        let is_square = matches!(&next.atom, Atom::Group(group) if group.bracket == Bracket::Angle || group.bracket == Bracket::Norm && next.superscript().is_some());
        let is_doubtful = if is_plain {
            self.looks_like_one_divisor(written, next)
        } else {
            is_square && matches!(written.atom, Atom::Number(_))
        };
        if self.in_document() && is_doubtful {
            self.doubt = Some(format!(
                "`{}` has two readings: its last factor may be in the divisor",
                self.written(top.to(next.span))
            ));
            return Ok(());
        }
        if is_plain {
            return Ok(());
        }
        let [over, under, after] = [top, divisor.span, next.span].map(|span| self.written(span));
        Err(self.ambiguous(
            top.to(next.span),
            &format!("{over}/({under} {after})"),
            &format!("({over}/{under}) {after}"),
        ))
    }

    /// Whether a divisor and the factor after it look like one product, as `(k + 1)(k + 2)` does.
    fn looks_like_one_divisor(&self, divisor: &Factor, next: &Factor) -> bool {
        let is_sum = |factor: &Factor| factor.group().is_some_and(|group| group.items[0].first.terms.len() > 1);
        let mut is_other = |part: &Factor| part.name().is_some() && !self.names_a(part, Sort::Real);
        is_sum(divisor) && is_sum(next) && next.find(&mut is_other).is_none()
    }
}

/// `a^1/2` and `a^-1/2`.
fn splits_exponent(base: &Factor, divisor: &Factor) -> bool {
    let is_one = |power: &Factor| matches!(&power.atom, Atom::Number(digits) if digits == "1");
    divisor.joint == Joint::Over
        && !divisor.spaced
        && matches!(divisor.atom, Atom::Number(_))
        && base.superscript().is_some_and(|power| is_one(power) && power.span.end == power.span.start + 1)
}

fn extent_of(operands: &[Operand]) -> Span {
    operands.iter().map(|operand| operand.span).reduce(Span::to).unwrap_or_default()
}
