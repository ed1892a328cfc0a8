//! Keeps terms within the limits, with their definitions unfolded.

use crate::algebra::Rat;
use crate::source::{Span, limits};
use crate::syntax::{Fault, Reading};
use crate::term::{Map, Op, Term};

#[derive(Default)]
pub struct Sizes(Map<Term, Measure>);

#[derive(Clone)]
struct Measure {
    size: usize,
    depth: usize,
    /// The value of a constant.
    value: Option<Rat>,
}

impl Sizes {
    pub fn check(&mut self, term: Term, span: Span) -> Reading<()> {
        self.measure(term, 0).map(drop).map_err(|excess| Fault::malformed(span, excess))
    }

    fn measure(&mut self, term: Term, level: usize) -> Result<Measure, String> {
        let too_deep =
            || format!("with its definitions unfolded, this has more levels than the limit of {}", limits::TERM_DEPTH);
        if let Some(known) = self.0.get(&term) {
            return if level + known.depth > limits::TERM_DEPTH { Err(too_deep()) } else { Ok(known.clone()) };
        }
        if level >= limits::TERM_DEPTH {
            return Err(too_deep());
        }
        let mut measure = Measure { size: 1, depth: 1, value: None };
        let mut values = Vec::new();
        for arg in term.args() {
            let inner = self.measure(*arg, level + 1)?;
            measure.size += inner.size;
            measure.depth = measure.depth.max(inner.depth + 1);
            values.push(inner.value);
            check_size(measure.size)?;
        }
        match term.op() {
            Op::Symbol(_) | Op::Expect => {
                check_subscripts(&term.args()[usize::from(*term.op() == Op::Expect)..], self)?
            }
            Op::Call(definition) => check_subscripts(&term.args()[..definition.subscripts()], self)?,
            _ => measure.value = constant(term.op(), &values)?,
        }
        if let Some(body) = term.unfold() {
            let inner = self.measure(body, level + 1)?;
            measure =
                Measure { size: inner.size.max(measure.size), depth: measure.depth.max(inner.depth + 1), ..inner };
        }
        self.0.insert(term, measure.clone());
        Ok(measure)
    }
}

fn check_size(size: usize) -> Result<(), String> {
    if size > limits::TERM_SIZE {
        return Err(format!(
            "with its definitions unfolded, this has more operations than the limit of {}",
            limits::TERM_SIZE
        ));
    }
    Ok(())
}

/// Checks each subscript, and each constant that is added to one.
fn check_subscripts(subscripts: &[Term], sizes: &Sizes) -> Result<(), String> {
    let parts = subscripts.iter().flat_map(|index| std::iter::once(index).chain(index.args()));
    let mut values = parts.filter_map(|part| sizes.0.get(part)?.value.as_ref());
    if values.any(|value| value.abs() > limits::SUBSCRIPT.into()) {
        return Err(format!("a subscript here is larger than the limit of {}", limits::SUBSCRIPT));
    }
    Ok(())
}

fn constant(op: &Op, values: &[Option<Rat>]) -> Result<Option<Rat>, String> {
    let too_large = || format!("a number here has more bits than the limit of {}", limits::CONSTANT_BITS);
    let combine = |start: i64, join: fn(&Rat, &Rat) -> Rat| {
        let mut total = Rat::from(start);
        for value in values.iter().flatten() {
            total = Some(join(&total, value))
                .filter(|total| total.bits() <= limits::CONSTANT_BITS)
                .ok_or_else(too_large)?;
        }
        Ok(values.iter().all(Option::is_some).then_some(total))
    };
    Ok(match (op, values) {
        (Op::Number(value), _) => Some(value.clone()),
        (Op::Add, _) => return combine(0, |left, right| left + right),
        (Op::Mul, _) => return combine(1, |left, right| left * right),
        (Op::Neg, [Some(value)]) => Some(-value),
        (Op::Abs, [Some(value)]) => Some(value.abs()),
        (Op::Ceil, [Some(value)]) => Some(value.ceil()),
        (Op::Floor, [Some(value)]) => Some(value.floor()),
        (Op::Min, [Some(left), Some(right)]) => Some(left.min(right).clone()),
        (Op::Max, [Some(left), Some(right)]) => Some(left.max(right).clone()),
        (Op::Div, [Some(top), Some(bottom)]) if !bottom.is_zero() => {
            Some(Some(top / bottom).filter(|value| value.bits() <= limits::CONSTANT_BITS).ok_or_else(too_large)?)
        }
        (Op::Pow, [_, Some(exponent)]) if exponent.abs() > limits::EXPONENT.into() => {
            return Err(format!("an exponent here is larger than the limit of {}", limits::EXPONENT));
        }
        (Op::Pow, [Some(base), Some(exponent)]) if !base.is_zero() => match exponent.to_i64() {
            Some(power) if base.bits() * power.unsigned_abs() > limits::CONSTANT_BITS => return Err(too_large()),
            Some(power) => Some(if power < 0 { base.recip() } else { base.clone() }.pow(power.unsigned_abs() as u32)),
            None => None,
        },
        _ => None,
    })
}
