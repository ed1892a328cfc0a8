//! Single factors: names, numbers and brackets, with their arguments and scripts.

use super::Elaborator;
use super::terms::{Operand, Row};
use crate::source::{Span, limits};
use crate::syntax::{Atom, Bracket, Chain, Factor, Fault, Group, Joint, Reading, Script, decimal};
use crate::term::{Op, Sort, Term};

impl Elaborator {
    /// Takes the first factor of the row, and those that it applies to.
    pub(super) fn operand(&mut self, row: &mut Row) -> Reading<Operand> {
        let first = &row[0];
        *row = &row[1..];
        let mut operand = match &first.atom {
            Atom::Name(_) => self.named(first, row)?,
            Atom::Number(_)
                if row
                    .first()
                    .is_some_and(|next| matches!(next.atom, Atom::Number(_)) && next.joint == Joint::Beside)
                    && first.scripts.is_empty() =>
            {
                return Err(Fault::malformed(first.span.to(row[0].span), "two numbers stand side by side")
                    .help("put an operator between them"));
            }
            Atom::Group(_) if let Some(resolvent) = self.resolvent(first, row) => resolvent?,
            _ => {
                let term = self.atom(first)?;
                self.applied(term, first, false, row)?
            }
        };
        if first.negative {
            operand.term = -self.arithmetic(operand.term, operand.span)?;
        }
        Ok(operand)
    }

    /// A factor that stands alone, such as an exponent.
    pub(super) fn number(&mut self, factor: &Factor) -> Reading<Term> {
        let term = self.product(std::slice::from_ref(factor))?;
        self.expect(term, Sort::Real, factor.span)
    }

    fn named(&mut self, factor: &Factor, row: &mut Row) -> Reading<Operand> {
        let multiplies = row.first().is_some_and(|next| next.joint == Joint::Beside);
        if let Some(split) = self.split_transpose(factor).or_else(|| self.primed_vector(factor).filter(|_| multiplies))
        {
            return self.named(&split, row);
        }
        if let Some(indexed) = self.at_horizon(factor).filter(|_| row.is_empty() && self.in_document()) {
            return self.named(&indexed, row);
        }
        if self.lookup(factor).is_none() {
            if let Some(operand) = self.operation(factor, row)? {
                return Ok(operand);
            }
            if let Some(value) = self.optimal_value(factor) {
                if row.first().is_some_and(|next| next.joint == Joint::Beside && next.group().is_some()) {
                    return Err(Fault::outside(factor.span, "a conjugate function is outside the language"));
                }
                let is_label = factor
                    .superscript()
                    .is_some_and(|label| label.bare_name().is_some_and(|name| matches!(name, "min" | "opt" | "inf")));
                return self.scripted(Operand::new(value, factor.span), powers(factor, is_label));
            }
        }
        let reference = self.reference(factor)?;
        let has_index_form = factor.superscript().is_some_and(|power| power.bracketed_index().is_some());
        if has_index_form && !reference.raised && self.in_document() {
            self.doubt =
                Some(format!("`{}` has two readings: a power, or a member of a sequence", self.written(factor.span)));
        }
        if reference.arguments() == 0 {
            return self.applied(reference.term(&[]), factor, reference.raised, row);
        }
        let (arguments, group) = self.call_arguments(&reference, factor, row)?;
        let operand = Operand::new(reference.term(&arguments), factor.span.to(group.span));
        self.scripted(operand, powers(factor, reference.raised).chain(&group.scripts))
    }

    /// The value of `factor` with its scripts. A function or operator takes the next factor as its point.
    pub(super) fn applied(&mut self, term: Term, factor: &Factor, raised: bool, row: &mut Row) -> Reading<Operand> {
        let mut scripts: Vec<&Script> =
            if factor.name().is_some() { powers(factor, raised).collect() } else { factor.scripts.iter().collect() };
        let mut operand = Operand::new(term, factor.span);
        if let Some(Group { bracket: Bracket::Brace, items, .. }) = factor.group()
            && factor.superscript().is_some()
            && items[0].factor().is_none()
            && matches!(term.op(), Op::Add | Op::Mul | Op::Div | Op::Neg)
        {
            self.doubt_braces(factor);
        }
        if let (Op::Norm | Op::Abs, _) = term.view()
            && matches!(&factor.atom, Atom::Group(group) if !group.bracket.is_plain())
            && let Some(kind) = factor.subscript()
        {
            let inner = kind.items();
            let is_ell_two = |name: &Factor| {
                name.name() == Some("ell")
                    && name.subscript().or(name.superscript()).is_some_and(|two| two.is_number("2"))
            };
            if !kind.is_number("2") && !inner[0].factor().is_some_and(is_ell_two) {
                return Err(Fault::outside(factor.span, "norms other than the Euclidean one are outside the language"));
            }
            scripts.retain(|script| !matches!(script, Script::Sub(_)));
        }
        if term.is(Sort::Function) || term.is(Sort::Operator) {
            if let Some(Script::Sup(power)) = scripts.iter().find(|script| matches!(script, Script::Sup(_)))
                && !power.is_number("2")
                && power.bare_name() != Some("T")
            {
                return Err(Fault::outside(factor.span, "a power or an inverse of a function is outside the language"));
            }
            if let Some((point, group)) = self.point(factor.span, row)? {
                operand = Operand::new(term.at(point), factor.span.to(group.span));
                scripts.extend(&group.scripts);
            } else if let Some(name) = row.first().filter(|next| {
                next.joint == Joint::Beside
                    && *term.op() != Op::Gradient
                    && term.is(Sort::Operator)
                    && self.names_a(next, Sort::Vector)
            }) {
                // `Tx`.
                let point = self.named(name, &mut &[][..])?;
                *row = &row[1..];
                operand = Operand { term: term.at(point.term), span: factor.span.to(name.span), ..point };
            } else if let Some(point) = self.implicit_point {
                operand.term = term.at(point);
            }
        }
        self.scripted(operand, scripts)
    }

    /// The one vector in the brackets that come next, if any do.
    pub(super) fn point<'a>(&mut self, head: Span, row: &mut Row<'a>) -> Reading<Option<(Term, &'a Factor)>> {
        let Some((items, group)) = arguments(row) else { return Ok(None) };
        let [only] = items else {
            let message =
                format!("`{}` takes one point, but here it has {} arguments", self.written(head), items.len());
            let fault = Fault::outside(group.span, message);
            return Err(if self.in_document() { fault.help("a `notation` can say what that means") } else { fault });
        };
        Ok(Some((self.typed_item(only, Sort::Vector)?, group)))
    }

    pub(super) fn scripted<'a>(
        &mut self,
        mut operand: Operand,
        scripts: impl IntoIterator<Item = &'a Script>,
    ) -> Reading<Operand> {
        let mut raised = false;
        for script in scripts {
            let (term, span) = (operand.term, operand.span);
            let is_vector = term.is(Sort::Vector);
            match script {
                Script::Transpose => operand.transposed ^= self.expect(term, Sort::Vector, span).map(|_| true)?,
                Script::Sup(letter) if is_vector && letter.bare_name() == Some("T") => operand.transposed ^= true,
                Script::Mark(mark) if is_vector && mark == "'" && self.in_document() => operand.transposed ^= true,
                Script::Sup(two) if is_vector && two.is_number("2") && self.in_document() && !operand.transposed => {
                    let written = self.written(span);
                    self.doubt = Some(format!("`{written}` has two readings: a squared norm, or squared coordinates"));
                    operand.term = term.norm_squared();
                }
                Script::Sup(_) if is_vector => {
                    let message = format!("`{}` is a power of a vector", self.written(span));
                    return Err(Fault::outside(span, message).help("its squared length is `||v||^2`"));
                }
                Script::Sup(_) if raised => return Err(self.ambiguous(span, "(a^b)^c", "a^(b^c)")),
                Script::Sup(exponent) => {
                    operand.term = self.expect(term, Sort::Real, span)?.pow(self.number(exponent)?);
                    raised = true;
                }
                Script::Mark(mark) if mark == "^+" && term.is(Sort::Real) => {
                    operand.term = Term::new(Op::Max, &[term, 0.into()]);
                }
                Script::Sub(_) | Script::Mark(_) => {
                    return Err(Fault::outside(
                        span,
                        format!("the script of `{}` is outside the language", self.written(span)),
                    ));
                }
            }
        }
        Ok(operand)
    }

    fn atom(&mut self, factor: &Factor) -> Reading<Term> {
        match &factor.atom {
            Atom::Name(_) => Ok(self.reference(factor)?.term(&[])),
            Atom::Number(digits) => self.literal(digits, factor.span),
            Atom::Hole(name) => Ok(self.hole(name, factor.span)),
            Atom::Group(group) => self.group(group, factor.span),
            Atom::Fraction(parts) => {
                let [top, bottom] = &**parts;
                if let Some(mean) = self.averaged_fraction(top, bottom) {
                    return mean;
                }
                let term = self.product(std::slice::from_ref(top))?;
                Ok(self.arithmetic(term, top.span)? / self.number(bottom)?)
            }
            Atom::Root(parts) if parts[0].is_number("2") => Ok(self.number(&parts[1])?.under(Op::Sqrt)),
            Atom::Root(parts) => Ok(self.number(&parts[1])?.pow(Term::from(1) / self.number(&parts[0])?)),
        }
    }

    fn literal(&self, text: &str, span: Span) -> Reading<Term> {
        if text.contains('e') && self.scope.name("e", 0).is_some() {
            return Err(self.ambiguous(span, "a power of ten", "a multiple of e"));
        }
        let value =
            Some(text).filter(|text| text.len() <= limits::DIGITS).and_then(|text| decimal(text, limits::DIGITS));
        let too_long =
            || Fault::malformed(span, format!("this number has more digits than the limit of {}", limits::DIGITS));
        value.map(Term::from).ok_or_else(too_long)
    }

    fn group(&mut self, group: &Group, span: Span) -> Reading<Term> {
        if let Some(given) = group.given.first() {
            return Err(Fault::outside(given.span(), "a condition after a bar belongs only in an expectation"));
        }
        let only = match (&group.items[..], group.bracket) {
            ([left, right], Bracket::Angle) => {
                return Ok(self.typed_item(left, Sort::Vector)?.dot(self.typed_item(right, Sort::Vector)?));
            }
            (_, Bracket::Angle) => {
                return Err(Fault::malformed(span, "an inner product has two vectors, as in `<u, v>`"));
            }
            ([only], _) => only,
            _ => return Err(Fault::outside(span, "a list in brackets is outside the language")),
        };
        let term = self.item(only)?;
        let wanted = |sort, op| Ok(self.expect(term, sort, only.span())?.under(op));
        match group.bracket {
            Bracket::Norm if self.in_document() && term.is(Sort::Real) => wanted(Sort::Real, Op::Abs),
            Bracket::Abs if self.in_document() && term.is(Sort::Vector) => wanted(Sort::Vector, Op::Norm),
            Bracket::Norm => wanted(Sort::Vector, Op::Norm)
                .map_err(|fault: Fault| fault.help("a number's absolute value is `abs(a)`")),
            Bracket::Abs => {
                wanted(Sort::Real, Op::Abs).map_err(|fault: Fault| fault.help("a vector's norm is `||v||`"))
            }
            Bracket::Ceil => wanted(Sort::Real, Op::Ceil),
            Bracket::Floor => wanted(Sort::Real, Op::Floor),
            _ => Ok(term),
        }
    }
}

/// The scripts of a name that are not part of it.
pub fn powers(name: &Factor, raised: bool) -> impl Iterator<Item = &Script> {
    let mut skip = raised;
    name.scripts.iter().filter(move |script| match script {
        Script::Sup(_) => !std::mem::take(&mut skip),
        Script::Transpose => true,
        Script::Sub(_) | Script::Mark(_) => false,
    })
}

/// Takes the brackets that come next, if any do, and returns their items.
pub fn arguments<'a>(row: &mut Row<'a>) -> Option<(&'a [Chain], &'a Factor)> {
    let (next, rest) = row.split_first().filter(|(next, _)| next.joint == Joint::Beside)?;
    let mut group = next.group().filter(|group| group.given.is_empty())?;
    // `\max{(a, b)}` has two pairs.
    if let ([only], Bracket::Brace) = (&group.items[..], group.bracket) {
        group = only.factor().filter(|inner| inner.scripts.is_empty()).and_then(Factor::group).unwrap_or(group);
    }
    *row = rest;
    Some((&group.items, next))
}
