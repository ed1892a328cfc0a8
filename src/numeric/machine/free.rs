//! Values for elements that no rule determines.

use super::elements::{Place, Restrictions};
use super::{Machine, Value};
use crate::numeric::ball::{Fault, Outcome};
use crate::numeric::dense::{self, Vector};
use crate::numeric::genes::Genes;
use crate::numeric::program::Unknown;
use crate::term::Sort;

impl<'a> Machine<'a> {
    /// The choices for an element, and a factor on its size. A sequence is constant, or varies, or decays.
    fn style(&self, unknown: &Unknown, place: Place) -> (Genes<'a>, f64) {
        let genes = self.recipe.genes.of("free").of(&unknown.label).at(place.member as u64);
        let age = place.step.iter().sum::<i64>() as f64;
        match genes.of("style").unit() {
            _ if age == 0.0 => (genes, 1.0),
            ..0.4 => (genes, 1.0),
            ..0.75 => (genes.at(place.key()), 1.0),
            ..0.88 => (genes, 1.0 / (age + 1.0)),
            _ => (genes, libm::exp2(-age.min(200.0))),
        }
    }

    pub(super) fn free(&mut self, unknown: &Unknown, place: Place, restrictions: Restrictions) -> Outcome<Value> {
        self.spend(4)?;
        let (genes, decay) = self.style(unknown, place);
        if unknown.symbol.sort() == Sort::Vector {
            let point = self.free_vector(unknown, genes, decay)?;
            return restrictions
                .sets
                .iter()
                .try_fold(point, |point, set| self.project(*set, &point))
                .map(Value::Vector);
        }
        let mut range = restrictions.range;
        for soft in restrictions.soft {
            range = Some(range.and(&soft)).filter(|both| !both.is_empty()).unwrap_or(range);
        }
        let number = match unknown.symbol.sort() {
            Sort::Natural => range.pick_natural(genes, self.recipe.is_long),
            _ => range.pick(genes, decay),
        };
        number.map(Value::Number).ok_or(Fault::Invalid)
    }

    fn free_vector(&mut self, unknown: &Unknown, genes: Genes, decay: f64) -> Outcome<Vector> {
        let mut point = self.center(0);
        let is_centered =
            genes.of("centered").chance(if unknown.is_anchored && unknown.depth == 0 { 0.6 } else { 0.1 });
        if !is_centered {
            dense::add_scaled(&mut point, decay, &genes.vector(self.dimension));
        }
        self.point(&point, 0.0)
    }

    pub(super) fn direction(&mut self, unknown: &Unknown, place: Place) -> Outcome<Vector> {
        self.point(&self.style(unknown, place).0.direction(self.dimension), dense::rounding(0))
    }

    pub(super) fn noise(&mut self, id: usize, population: usize, place: Place) -> Outcome<Vector> {
        let unknown = &self.program.unknowns[id];
        let genes = self.recipe.genes.of("noise").of(&unknown.label);
        let member =
            if unknown.is_drawn { self.draw(genes.seed(), population, place.step)? } else { place.member as usize };
        let (weights, dimension) = (&self.weights[population], self.dimension);
        let error = if weights.count > 1 { 16.0 * dense::rounding(weights.count) } else { 0.0 };
        let table = self.noises[id].get_or_insert_with(|| weights.scatter(genes, dimension).into()).clone();
        self.point(&table[member], error)
    }
}
