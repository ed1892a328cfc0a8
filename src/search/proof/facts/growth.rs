//! Facts about powers, exponentials and logarithms.

use super::Selection;
use crate::kernel::{Normalizer, Schema, Sign, Theorem, render_poly};
use crate::search::proof::law::is_special;
use crate::search::proof::workspace::{Once, Workspace};
use crate::term::{Op, Set, Sort, Term};

const MOST_PAIRED: usize = 7;
const SHORT_BASE: usize = 6;
/// Up to this many exponents are also compared in threes.
const FEW_EXPONENTS: usize = 4;

fn exp(exponent: Term) -> Term {
    exponent.under(Op::Exp)
}

/// The arguments of the first few atoms with this operation.
fn with_op(atoms: &[Term], op: Op) -> Vec<&'static [Term]> {
    atoms.iter().filter(|atom| *atom.op() == op).take(MOST_PAIRED).map(|atom| atom.args()).collect()
}

impl Workspace<'_> {
    fn growing_atoms(&mut self, seeds: &[Term]) -> Vec<Term> {
        let atoms = [seeds.iter().flat_map(|seed| self.atoms_of(*seed)).collect(), self.atoms()].concat();
        // The normal form splits logarithms, and powers of constants; they are compared as they were written.
        let is_split = |term: &&Term| {
            *term.op() == Op::Log
                || (*term.op() == Op::Pow
                    && is_special(**term)
                    && self.context.plain(term.args()[0]).as_number().is_some())
        };
        let written =
            self.graph.terms().iter().filter(is_split).map(|term| {
                term.with_args(&term.args().iter().map(|arg| self.context.plain(*arg)).collect::<Vec<_>>())
            });
        let atoms = [written.collect(), atoms].concat();
        let transparent = atoms.into_iter().filter(|atom| !matches!(atom.op(), Op::Inner | Op::Apply | Op::Symbol(_)));
        let is_growing = |term: &Term| matches!(term.op(), Op::Exp | Op::Log | Op::Pow) && is_special(*term);
        let mut found: Vec<Term> = Vec::new();
        for term in transparent.flat_map(|atom| crate::rewrite::reachable(&[atom])).filter(is_growing) {
            found.extend((!found.contains(&term)).then_some(term));
        }
        found
    }

    /// Past the first selection of laws, the atoms are also related to one another.
    pub fn add_growth_facts(&mut self, seeds: &[Term], selection: Selection) {
        let compare = selection > Selection::Numbers;
        let atoms = self.growing_atoms(seeds);

        let is_written = |power: &Term| {
            self.graph
                .terms()
                .iter()
                .any(|term| *term.op() == Op::Pow && self.context.plain(term.args()[0]) == power.args()[0])
        };
        let is_piece = |atom: &Term| *atom.op() == Op::Pow && atom.args()[0].as_number().is_some() && !is_written(atom);
        let (pieces, atoms): (Vec<Term>, Vec<Term>) = atoms.into_iter().partition(is_piece);
        pieces.into_iter().for_each(|piece| self.add_power_facts(piece.args()[0], piece.args()[1]));
        let (powers, logarithms) = (with_op(&atoms, Op::Pow), with_op(&atoms, Op::Log));
        for &[base, exponent] in powers.iter().filter_map(|args| <&[Term; 2]>::try_from(*args).ok()) {
            // Comparing a long base with 1 is costly, and an inductive step does without.
            let is_worthwhile = selection >= Selection::Near
                || self.context.plain_form(base).is_some_and(|base| base.size() <= SHORT_BASE);
            if self.add_power_sign(base, exponent).is_some() && is_worthwhile {
                self.add_power_bounds(base, exponent, compare && atoms.len() > powers.len(), !logarithms.is_empty());
            }
        }
        // Logarithms that only say how large an exponent is need no bounds of their own.
        let bounds_logarithms = self.numbers_only
            || (atoms.len() == logarithms.len() && selection >= Selection::Related)
            || self.goal_atoms().iter().any(|atom| *atom.op() == Op::Log);
        for value in
            logarithms.iter().map(|args| args[0]).filter(|value| bounds_logarithms || value.as_number().is_some())
        {
            [[value, 1.into()], [1.into(), value]]
                .iter()
                .for_each(|pair| self.add_axiom(Schema::LogTangent, pair, &[], 1.0));
        }
        if !compare || atoms.is_empty() {
            return;
        }
        for (&one, &other) in powers
            .iter()
            .flat_map(|one| powers.iter().map(move |other| (one, other)))
            .filter(|(one, other)| one != other)
        {
            self.compare_powers([one[0], other[0]], [one[1], other[1]]);
        }
        for (one, other) in logarithms
            .iter()
            .flat_map(|one| logarithms.iter().map(move |other| (one[0], other[0])))
            .filter(|(one, other)| one != other && bounds_logarithms)
        {
            self.split_logarithm(one);
            self.add_axiom(Schema::LogTangent, &[one, other], &[], 1.5);
        }
        self.add_exponential_facts(seeds, &powers, &logarithms);
        // A factor such as 1 + e enters an exponent through the tangent at the other exponential.
        if let (&[one, other], true) = (&with_op(&atoms, Op::Exp)[..], selection >= Selection::Related) {
            [[one[0], other[0]], [other[0], one[0]]]
                .iter()
                .for_each(|pair| self.add_axiom(Schema::ExpTangent, pair, &[], 1.5));
        }
    }

    /// Orders the exponentials, and the powers and arguments of logarithms as exponentials.
    fn add_exponential_facts(&mut self, seeds: &[Term], powers: &[&[Term]], logarithms: &[&[Term]]) {
        let atoms = self.growing_atoms(seeds);
        let mut exponents: Vec<Term> = with_op(&atoms, Op::Exp).into_iter().map(|args| args[0]).collect();
        for &exponent in &exponents {
            self.add_axiom(Schema::ExpTangent, &[exponent, 0.into()], &[], 1.0);
        }
        for power in
            powers.iter().filter(|power| !logarithms.is_empty() && self.holds(power[0].exceeds(0))).collect::<Vec<_>>()
        {
            let exponent = self.canonical(power[1] * power[0].under(Op::Log));
            exponents.extend((!exponents.contains(&exponent)).then_some(exponent));
        }
        if !exponents.is_empty() {
            exponents.extend(logarithms.iter().map(|args| args[0].under(Op::Log)));
            let mut seen = Set::default();
            exponents.retain(|exponent| seen.insert(*exponent));
        }
        // What the signs of the exponents alone decide is not worth a fact.
        let sign =
            |exponent: &Term| [1, -1].into_iter().find(|side| self.holds((*exponent * *side).at_least(0))).unwrap_or(0);
        let signs: Vec<i64> = exponents.iter().map(sign).collect();
        for (at, &one) in exponents.iter().enumerate() {
            // The logarithm of a constant only ever shifts another exponent.
            let is_shift = *one.op() == Op::Log
                && one.symbols().is_empty()
                && exponents.iter().any(|other| *other != one && other.subterms().contains(&one));
            if !is_shift {
                self.compare_exponents(&[one], &[]);
            }
            for (before, &other) in exponents[..at].iter().enumerate() {
                if !is_shift && signs[at] * signs[before] >= 0 {
                    self.compare_exponents(&[one], &[other]);
                }
                if !is_shift && signs[at] * signs[before] <= 0 {
                    self.compare_exponents(&[one, other], &[]);
                }
                // A count of steps such as 2 log(R/eps) reaches a power of the accuracy.
                if !is_shift && *one.op() == Op::Log && *other.op() != Op::Log && before < 2 {
                    for times in [2, 3] {
                        self.compare_exponents(&[vec![other], vec![one; times]].concat(), &[]);
                        self.compare_exponents(&vec![one; times], &[other]);
                    }
                }
                for &third in
                    exponents.iter().filter(|third| exponents.len() <= FEW_EXPONENTS && ![one, other].contains(third))
                {
                    self.compare_exponents(&[one, other], &[third]);
                }
            }
            for (&other, &total) in
                exponents[..=at].iter().flat_map(|other| exponents.iter().map(move |total| (other, total)))
            {
                if self.canonical(one + other - total) == 0.into() {
                    self.add_axiom(Schema::ExpOfSum, &[one, other], &[], 1.0);
                }
            }
        }
    }

    fn holds(&self, fact: Term) -> bool {
        self.context.check(fact).is_some()
    }

    /// Adds the sign of a power; `None` if that of its base is not known.
    fn add_power_sign(&mut self, base: Term, exponent: Term) -> Option<()> {
        let positive = self.holds(base.exceeds(0));
        if !positive {
            self.context.show(base.at_least(0))?;
        }
        self.add_axiom(
            if positive { Schema::PowerPositive } else { Schema::PowerNonnegative },
            &[base, exponent],
            &[],
            0.5,
        );
        Some(())
    }

    fn add_power_facts(&mut self, base: Term, exponent: Term) {
        if self.add_power_sign(base, exponent).is_some() {
            self.add_power_bounds(base, exponent, false, false);
        }
    }

    /// Compares a power with 1 and, if there are exponentials, with those.
    fn add_power_bounds(&mut self, base: Term, exponent: Term, with_exponentials: bool, with_logarithms: bool) {
        let at_most_one = self.holds(base.at_most(1));
        if at_most_one || self.holds(base.at_least(1)) {
            self.add_axiom(
                Schema::PowerMonotone,
                &if at_most_one { [base, 1.into(), exponent] } else { [1.into(), base, exponent] },
                &[],
                1.0,
            );
        }
        if with_exponentials && base.as_number().is_none_or(|base| !base.is_integer()) {
            let below = self.context.axiom(Schema::ExpTangent, &[base - 1, 0.into()]);
            let below = below.and_then(|tangent| {
                Theorem::combine(base.at_most(exp(base - 1)), Sign::Fact(0), &[tangent], &self.normalizer).ok()
            });
            self.add_axiom(Schema::PowerMonotone, &[base, exp(base - 1), exponent], below.as_slice(), 1.0);
        }
        if with_exponentials && with_logarithms && self.holds(base.exceeds(0)) {
            self.add_axiom(Schema::PowerAsExp, &[base, exponent], &[], 1.0);
        }
    }

    fn compare_powers(&mut self, [a, b]: [Term; 2], [e, f]: [Term; 2]) {
        if !self.is_new(Once::Atom, &[a, b, e, f]) {
            return;
        }
        if e == f {
            if self.holds(a.at_least(0)) && self.holds(a.at_most(b)) {
                self.add_axiom(Schema::PowerMonotone, &[a, b, e], &[], 1.0);
            }
            // A power of a product that is at most, or at least, 1.
            if a < b
                && self.holds((a * b).at_least(0))
                && (self.holds((a * b).at_most(1)) || self.holds((a * b).at_least(1)))
            {
                self.add_power_facts(a * b, e);
                self.add_axiom(Schema::PowerOfProduct, &[a, b, e], &[], 1.0);
            }
        } else if a == b && self.holds(f.at_least(e)) {
            self.add_power_facts(a, f - e);
            self.add_axiom(Schema::PowerOfSum, &[a, e, f - e], &[], 1.0);
        }
    }

    /// The logarithm of a product or quotient of positive factors, in terms of theirs.
    fn split_logarithm(&mut self, value: Term) {
        let Ok(form) = self.normalizer.form(value) else { return };
        let (content, above) = form.numerator().factors();
        let above = above
            .iter()
            .chain(form.denominator())
            .map(|(factor, _)| (render_poly(factor), form.denominator().iter().any(|(other, _)| other == factor)));
        let constant = [(content.numerator().into(), false), (content.denominator().into(), true)];
        let Some((factor, divides)) = above
            .chain(constant)
            .find(|(factor, _)| *factor != 1.into() && *factor != value && self.holds(factor.exceeds(0)))
        else {
            return;
        };
        let rest = self.canonical(if divides { value * factor } else { value / factor });
        if self.is_new(Once::Atom, &[value, factor]) {
            self.add_axiom(Schema::LogOfProduct, &[if divides { value } else { rest }, factor], &[], 1.0);
            self.split_logarithm(rest);
        }
    }

    /// Orders two products of exponentials as the sums of their exponents are ordered.
    fn compare_exponents(&mut self, left: &[Term], right: &[Term]) {
        let [a, b] = [left, right].map(|exponents| Term::total(Sort::Real, exponents));
        if !self.is_new(Once::Atom, &[a, b, a]) {
            return;
        }
        let value = |exponents: &[Term]| {
            self.context.plain(Term::product(&exponents.iter().copied().map(exp).collect::<Vec<_>>()))
        };
        let ordered = |high: Term, low: Term, gap: &dyn Fn() -> Term| {
            let weak = self.context.check(high.at_least(low))?;
            let order = self.context.check(high.exceeds(low)).unwrap_or(weak);
            let mut products = Normalizer::default();
            for count in (1..left.len()).rev() {
                let product =
                    self.context.axiom(Schema::ExpOfSum, &[Term::total(Sort::Real, &left[..count]), left[count]])?;
                products.add_equation(&product).ok()?;
            }
            let goal = gap().relate(order.conclusion().as_difference()?.1, 0);
            let facts = [
                self.context.axiom(Schema::ExpTangent, &[high, low])?,
                self.context.axiom(Schema::Nonnegative, &[exp(low)])?,
                order,
            ];
            let sign = Sign::Sum(vec![Sign::Fact(0), Sign::Product(vec![Sign::Fact(1), Sign::Fact(2)])]);
            Theorem::combine(goal, sign, &facts, &products).ok()
        };
        let orders = [ordered(a, b, &|| value(left) - value(right)), ordered(b, a, &|| value(right) - value(left))];
        orders.into_iter().flatten().for_each(|order| self.add(order, 1.0));
    }
}
