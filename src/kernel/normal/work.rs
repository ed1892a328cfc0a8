//! Limits on the work of normal forms. Reaching one only ever causes a rejection.

use super::{Form, Normalizer, Outcome, Rejection};
use crate::algebra::Poly;
use crate::algebra::work::use_work;

/// What one normalizer may do.
const MOST_WORK: usize = 20_000_000;
/// The most terms in one product, and the most bits in a coefficient.
const LARGEST: usize = 400_000;
const HIGHEST_DEGREE: u32 = 2000;
pub const TOO_LARGE: Rejection = Rejection("the normal form is too large");

impl Normalizer {
    pub(super) fn spend(&mut self, work: usize) -> Outcome<()> {
        self.work = self.work.saturating_add(work);
        if use_work(work) == 0 || self.work > MOST_WORK { Err(TOO_LARGE) } else { Ok(()) }
    }

    /// Pays for a product before it is worked out.
    pub(super) fn charge(&mut self, left: &Form, right: &Form) -> Outcome<()> {
        let bits = |form: &Form| form.numerator().terms().iter().map(|(_, value)| value.bits()).max().unwrap_or(0);
        let degree =
            |form: &Form| form.denominator().iter().map(|(_, power)| *power).sum::<u32>() + form.numerator().degree();
        let (terms, bits) = (left.size().saturating_mul(right.size()), (bits(left) + bits(right)) as usize);
        if terms.max(bits) > LARGEST || degree(left) + degree(right) > HIGHEST_DEGREE {
            return Err(TOO_LARGE);
        }
        self.spend(terms.saturating_mul(1 + bits / 64 + (bits / 1024).pow(2)))
    }

    /// Pays for bringing the parts over one denominator, if that is a long one.
    pub(super) fn charge_for_sum<'a>(&mut self, parts: impl Iterator<Item = &'a Form> + Clone) -> Outcome<()> {
        let mut factors = Form::common_denominator(parts.clone());
        factors.retain(|(factor, _)| factor.terms().len() > 1);
        if factors.iter().map(|(_, power)| power).sum::<u32>() <= 4 {
            return Ok(());
        }
        let (mut product, before) = (Form::from(Poly::one()), self.work);
        for (factor, power) in factors {
            for factor in std::iter::repeat_n(Form::from(factor), power as usize) {
                self.charge(&product, &factor)?;
                product = product * factor;
            }
        }
        self.spend((self.work - before).saturating_mul(parts.count()))
    }
}
