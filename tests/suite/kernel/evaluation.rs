//! The meaning of terms in one small model, by direct recursion and without the kernel.

use std::hash::{BuildHasher, Hash};

use optverify::algebra::Rat;
use optverify::term::{Fold, Op, Relation, Role, Sort, Term};

/// How many steps draw.
const STEPS: usize = 4;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum NoValue {
    Undefined,
    /// Irrational, or past the last step.
    OutOfReach,
}

/// A number, a member, or the coordinates of a vector.
type Value = Vec<Rat>;
type Outcome<T> = Result<T, NoValue>;

/// Every name has arbitrary small values, which depend on all that they may. Each draw has two members.
#[derive(Clone)]
pub struct World {
    pub seed: u64,
    pub dimension: usize,
    pub draws: [bool; STEPS],
    pub bound: Vec<Rat>,
}

fn chance(member: bool) -> Rat {
    Rat::new(1 + i64::from(member), 3)
}

fn defined_if(condition: bool) -> Outcome<()> {
    condition.then_some(()).ok_or(NoValue::Undefined)
}

fn plus(left: Value, right: &Value, weight: &Rat) -> Value {
    left.into_iter().zip(right).map(|(left, right)| left + right * weight).collect()
}

impl World {
    fn arbitrary(&self, key: impl Hash, sort: Sort) -> Value {
        let mut rng = fastrand::Rng::with_seed(rustc_hash::FxBuildHasher.hash_one((self.seed, key)));
        match sort {
            Sort::Natural => vec![rng.i64(0..3).into()],
            Sort::Draw(_) => vec![rng.i64(0..2).into()],
            _ => self.zero(sort).iter().map(|_| Rat::new(rng.i64(-3..5), rng.i64(1..3))).collect(),
        }
    }

    fn zero(&self, sort: Sort) -> Value {
        vec![Rat::ZERO; if sort == Sort::Vector { self.dimension } else { 1 }]
    }

    fn number(&self, term: Term) -> Outcome<Rat> {
        Ok(self.value(term)?.remove(0))
    }

    fn whole(&self, term: Term) -> Outcome<i64> {
        self.number(term)?.to_i64().ok_or(NoValue::OutOfReach)
    }

    fn index(&self, term: Term) -> Outcome<usize> {
        usize::try_from(self.whole(term)?).map_err(|_| NoValue::Undefined)
    }

    fn binding(&self, value: i64) -> World {
        World { bound: [&self.bound[..], &[value.into()]].concat(), ..self.clone() }
    }

    pub fn value(&self, term: Term) -> Outcome<Value> {
        let sort = term.checked_sort().unwrap();
        let root = |square: Rat| defined_if(!square.is_negative()).and(square.sqrt().ok_or(NoValue::OutOfReach));
        let number = match term.view() {
            (Op::Number(value), _) => value.clone(),
            (Op::Bound(index, _), _) => self.bound[self.bound.len() - 1 - *index as usize].clone(),
            (Op::ZeroVector, _) => return Ok(self.zero(sort)),
            (Op::Symbol(name), subscripts) => {
                let at = subscripts.iter().map(|subscript| self.index(*subscript)).collect::<Outcome<Vec<_>>>()?;
                match name.role() {
                    Role::Drawn => i64::from(*self.draws.get(at[0]).ok_or(NoValue::OutOfReach)?).into(),
                    Role::Adapted => {
                        return Ok(self.arbitrary((name.name(), &at, &self.draws[..at[0].min(STEPS)]), sort));
                    }
                    _ => return Ok(self.arbitrary((name.name(), at), name.sort())),
                }
            }
            (Op::Apply, &[function, point]) => {
                return Ok(self.arbitrary((self.value(function)?, self.value(point)?), sort));
            }
            (Op::Add, parts) => {
                return parts
                    .iter()
                    .try_fold(self.zero(sort), |sum, part| Ok(plus(sum, &self.value(*part)?, &Rat::ONE)));
            }
            (Op::Neg, &[inner]) => return Ok(plus(self.zero(sort), &self.value(inner)?, &(-1).into())),
            (Op::Mul, factors) => {
                let start = vec![Rat::ONE; self.zero(sort).len()];
                return factors.iter().try_fold(start, |product, factor| {
                    Ok(product
                        .iter()
                        .zip(self.value(*factor)?.iter().cycle())
                        .map(|(left, right)| left * right)
                        .collect())
                });
            }
            (Op::Div, &[top, bottom]) => {
                let (top, bottom) = (self.value(top)?, self.number(bottom)?);
                defined_if(!bottom.is_zero())?;
                return Ok(plus(self.zero(sort), &top, &bottom.recip()));
            }
            (Op::Pow, &[base, exponent]) => {
                let (base, exponent) = (self.number(base)?, self.whole(exponent)?);
                defined_if(exponent >= 0 || !base.is_zero())?;
                if exponent < 0 { base.recip() } else { base }.pow(exponent.unsigned_abs() as u32)
            }
            (Op::Inner, &[u, v]) => {
                self.value(u)?.iter().zip(self.value(v)?).fold(Rat::ZERO, |sum, (u, v)| sum + u * v)
            }
            (Op::Norm, &[inner]) => root(self.number(inner.dot(inner))?)?,
            (Op::Sqrt, &[inner]) => root(self.number(inner)?)?,
            (Op::Abs, &[inner]) => self.number(inner)?.abs(),
            (Op::Ceil, &[inner]) => self.number(inner)?.ceil(),
            (Op::Floor, &[inner]) => self.number(inner)?.floor(),
            (Op::Min, &[left, right]) => self.number(left)?.min(self.number(right)?),
            (Op::Max, &[left, right]) => self.number(left)?.max(self.number(right)?),
            (Op::Fold(kind), &[lower, upper, body]) => {
                let values = (self.whole(lower)?..=self.whole(upper)?).map(|at| self.binding(at).value(body));
                let values = values.collect::<Outcome<Vec<_>>>()?.into_iter();
                return match kind {
                    Fold::Sum => Ok(values.fold(self.zero(sort), |sum, value| plus(sum, &value, &Rat::ONE))),
                    Fold::Product => Ok(vec![values.fold(Rat::ONE, |product, value| product * &value[0])]),
                    Fold::Min => values.min().ok_or(NoValue::Undefined),
                    Fold::Max => values.max().ok_or(NoValue::Undefined),
                };
            }
            (Op::Mean(_), &[body]) => {
                return [false, true].into_iter().try_fold(self.zero(sort), |sum, member| {
                    Ok(plus(sum, &self.binding(member.into()).value(body)?, &chance(member)))
                });
            }
            (Op::Expect, [inner, step @ ..]) => {
                return self.average(*inner, step.first().map_or(Ok(0), |step| self.index(*step))?);
            }
            _ => return Err(NoValue::OutOfReach),
        };
        Ok(vec![number])
    }

    fn average(&self, term: Term, from: usize) -> Outcome<Value> {
        if from >= STEPS {
            return self.value(term);
        }
        [false, true].into_iter().try_fold(self.zero(term.checked_sort().unwrap()), |sum, member| {
            let mut world = self.clone();
            world.draws[from] = member;
            Ok(plus(sum, &world.average(term, from + 1)?, &chance(member)))
        })
    }

    /// `None` if that is out of reach. Natural numbers are tried as far as any range goes.
    pub fn holds(&self, fact: Term) -> Option<bool> {
        let mut tried = match fact.view() {
            (Op::False, _) => return Some(false),
            (Op::Implies, &[condition, conclusion]) => return Some(!self.holds(condition)? || self.holds(conclusion)?),
            (Op::ForAll(Sort::Natural), _) => 0..8,
            (Op::ForAll(Sort::Draw(_)), _) => 0..2,
            _ => {
                let (difference, relation) = fact.as_difference()?;
                return match (self.number(difference), relation) {
                    (Err(why), _) => (why == NoValue::Undefined).then_some(false),
                    (Ok(value), Relation::NotEqual) => Some(!value.is_zero()),
                    (Ok(value), Relation::Greater) => Some(value.is_positive()),
                    (Ok(value), Relation::GreaterEqual) => Some(!value.is_negative()),
                    (Ok(value), _) => Some(value.is_zero()),
                };
            }
        };
        tried.try_fold(true, |all, value| Some(all && self.binding(value).holds(fact.args()[0])?))
    }
}
