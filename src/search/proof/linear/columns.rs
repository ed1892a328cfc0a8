//! Sorts atoms into parameters and unknowns, and writes the goal and facts as linear in the unknowns.

use std::collections::BTreeMap;

use super::Inequality;
use super::gram::{Block, Blocks, gram_atom, is_gram};
use crate::algebra::{Monomial, Poly};
use crate::kernel::{Form, Normalizer, Sign};
use crate::search::proof::budget;
use crate::search::proof::context::Context;
use crate::search::proof::scalar::{Region, Roots, Row, Sample};
use crate::term::{Map, Op, Relation, Set, Sort, Term};

/// Which quantities are treated as parameters when they occur in products.
#[derive(Clone, Copy, PartialEq)]
pub enum Nonlinear {
    /// Those that do so in the goal; any other product is one more unknown.
    InGoal,
    /// All, and unsquared norms too.
    Everywhere,
}

/// Which inner products the facts of a problem may have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Those of the goal, which makes for a far smaller problem if the facts have many more.
    Goal,
    All,
}

const FEW_PRODUCTS: usize = 12;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum Column {
    /// An unknown of either sign, which has to cancel.
    Free(Monomial<Term>),
    /// An entry of a block's Gram matrix, with `row >= column`. Block 0 is the constant 1.
    Entry { block: usize, row: usize, column: usize },
}

pub(super) const CONSTANT: Column = Column::Entry { block: 0, row: 0, column: 0 };

pub(super) type Linear = BTreeMap<Column, Form>;

pub(super) struct Fact {
    pub linear: Linear,
    pub relation: Relation,
    /// `None` for an identity that the kernel's normal form knows.
    pub sign: Option<Sign>,
    pub cost: f64,
}

pub(super) struct Problem {
    pub goal: Linear,
    pub facts: Vec<Fact>,
    pub blocks: Vec<Block>,
    pub strict: bool,
    pub seeks_contradiction: bool,
}

impl Problem {
    pub fn is_finite_at(&self, sample: &Sample) -> bool {
        self.facts
            .iter()
            .map(|fact| &fact.linear)
            .chain([&self.goal])
            .flat_map(Linear::values)
            .all(|value| value.denominator().is_empty() || sample.form(value).is_finite())
    }
}

/// Whether an atom is made of vectors, or is a sum or an expectation, rather than a plain number.
pub fn is_quantity(atom: Term) -> bool {
    matches!(atom.op(), Op::Inner | Op::Norm | Op::Apply | Op::Mean(_) | Op::Expect | Op::Fold(_))
}

pub fn has_quantity(term: Term) -> bool {
    crate::rewrite::reachable(&[term]).into_iter().any(is_quantity)
}

/// The goal and rows in variables that are free of root relations, and the region of the parameters.
pub(super) struct Setting {
    pub region: Region,
    goal: Form,
    rows: Vec<(Row, f64)>,
    parameters: Set<Term>,
}

impl Setting {
    pub fn new(inequality: &Inequality, normalizer: &mut Normalizer) -> Option<Setting> {
        let goal = inequality.goal.clone().unwrap_or_else(Form::zero);
        let forms = || inequality.rows.iter().map(|row| &row.form).chain([&goal]);
        let mut atoms: Vec<Term> = forms().flat_map(Form::variables).collect();
        atoms.sort_unstable();
        atoms.dedup();
        budget::spend(atoms.len() + forms().map(Form::size).sum::<usize>() / 8)?;
        let only_squared = |variable: Term| {
            let mut important =
                forms().filter(|form| std::ptr::eq(*form, &goal) || form.variables().into_iter().any(is_quantity));
            goal.variables().into_iter().any(is_quantity)
                && important.all(|form| {
                    form.denominator()
                        .iter()
                        .map(|(factor, _)| factor)
                        .chain([form.numerator()])
                        .flat_map(Poly::terms)
                        .all(|(monomial, _)| monomial.degree_in(variable) % 2 == 0)
                })
        };
        let mut roots = Roots::new(&atoms, normalizer, |atom| !is_gram(atom) && *atom.op() != Op::Norm, only_squared);
        let divisors = forms().flat_map(Form::denominator).flat_map(|(factor, _)| factor.variables());
        let mut divisors: Vec<Term> = divisors.filter(|atom| *atom.op() == Op::Norm).collect();
        divisors.sort_unstable();
        divisors.dedup();
        divisors.into_iter().for_each(|norm| _ = roots.free_norm(norm, normalizer));
        let goal = roots.apply(&goal)?;
        let convert = |(row, cost): (&Row, &f64)| Some((Row { form: roots.apply(&row.form)?, ..row.clone() }, *cost));
        let rows: Vec<(Row, f64)> = inequality.rows.iter().zip(inequality.costs).filter_map(convert).collect();
        let parameters = parameters(&goal, &rows, &roots, inequality.nonlinear);
        let is_plain = |atom: &Term| {
            parameters.contains(atom)
                || (!is_quantity(*atom)
                    && (atom.args().is_empty()
                        || *atom.op() == Op::Exp
                        || !goal.variables().into_iter().any(is_quantity)))
        };
        let scalar: Vec<&Row> =
            rows.iter().map(|(row, _)| row).filter(|row| row.form.variables().iter().all(is_plain)).collect();
        Some(Setting { region: Region::new(&scalar, roots), goal, rows, parameters })
    }

    /// A certificate that needs no unknowns.
    pub fn scalar_certificate(&self, inequality: &Inequality) -> Option<Sign> {
        inequality.goal.as_ref().filter(|_| {
            self.goal.variables().iter().all(|atom| !is_quantity(*atom) || self.parameters.contains(atom))
        })?;
        self.region.nonnegative(&self.goal, inequality.strict).map(|why| why.sign)
    }

    fn linear(&self, form: &Form) -> Option<Linear> {
        let is_unknown = |atom: Term| !self.parameters.contains(&atom);
        if form.denominator().iter().any(|(factor, _)| factor.variables().into_iter().any(is_unknown)) {
            return None;
        }
        let column = |monomial: Monomial<Term>| if monomial.is_one() { CONSTANT } else { Column::Free(monomial) };
        Some(
            form.numerator()
                .collect(is_unknown)
                .into_iter()
                .map(|(monomial, value)| (column(monomial), Form::over(value, form.denominator())))
                .collect(),
        )
    }

    pub fn problem(
        &self,
        inequality: &Inequality,
        reach: Reach,
        normalizer: &mut Normalizer,
        context: &Context,
    ) -> Option<Problem> {
        let goal = self.linear(&self.goal)?;
        let mut facts: Vec<Fact> = Vec::new();
        for (row, cost) in self.rows.iter().filter(|(row, _)| row.relation != Relation::NotEqual) {
            let linear = self.linear(&row.form).filter(|linear| linear.keys().any(|column| *column != CONSTANT));
            facts.extend(linear.map(|linear| Fact {
                linear,
                relation: row.relation,
                sign: Some(row.sign.clone()),
                cost: *cost,
            }));
        }
        if reach == Reach::Goal {
            let is_new = |column: &Column| gram_atom(column).is_some() && !goal.contains_key(column);
            let new: Set<&Column> =
                facts.iter().flat_map(|fact| fact.linear.keys()).filter(|column| is_new(column)).collect();
            (new.len() > FEW_PRODUCTS).then_some(())?;
            facts.retain(|fact| !fact.linear.keys().any(is_new));
        }
        let mut norms: Vec<Term> = self.parameters.iter().copied().filter(|atom| *atom.op() == Op::Norm).collect();
        norms.sort_unstable();
        for norm in norms {
            let gap = &*normalizer.form(norm.pow(2)).ok()? - Form::variable(norm).pow(2);
            let linear = self
                .region
                .roots
                .apply(&gap)
                .and_then(|freed| self.linear(if freed.is_zero() { &gap } else { &freed }));
            facts.extend(linear.map(|linear| Fact { linear, relation: Relation::Equal, sign: None, cost: 1.0 }));
        }
        let mut products: Vec<Term> = self.parameters.iter().copied().filter(|atom| *atom.op() == Op::Inner).collect();
        products.sort_unstable();
        for product in products {
            let linear = Linear::from([
                (Column::Free(Monomial::power(product, 1)), Form::one()),
                (CONSTANT, -&Form::variable(product)),
            ]);
            facts.push(Fact { linear, relation: Relation::Equal, sign: None, cost: 1.0 });
        }
        let seeks_contradiction = inequality.goal.is_none();
        drop_unusable(&goal, &mut facts, self.region.samples().get(..1)?, self.region.samples(), seeks_contradiction)?;
        let mut blocks = Blocks::new(facts.iter().map(|fact| &fact.linear).chain([&goal]));
        let mut linear_of = |term: Term| self.linear(&self.region.roots.apply(&*normalizer.form(term).ok()?)?);
        blocks.resolve_all(&mut linear_of, context);
        facts.iter_mut().for_each(|fact| fact.linear = blocks.rewrite(&fact.linear));
        Some(Problem {
            goal: blocks.rewrite(&goal),
            facts,
            blocks: blocks.finish(),
            strict: inequality.strict,
            seeks_contradiction,
        })
    }
}

/// Drops the facts that have an unknown which nothing can cancel, or that share none with the goal.
fn drop_unusable(
    goal: &Linear,
    facts: &mut Vec<Fact>,
    first: &[Sample],
    samples: &[Sample],
    keep_all: bool,
) -> Option<()> {
    let is_free = |column: &Column| matches!(column, Column::Free(monomial) if !matches!(monomial.powers(), [(atom, 1)] if is_gram(*atom)));
    let directions = |value: &Form| match value.as_constant() {
        Some(value) => [value.is_positive(), value.is_negative()],
        None => {
            [1.0, -1.0].map(|side| samples.iter().take(8).chain(first).any(|sample| side * sample.form(value) > 0.0))
        }
    };
    let signs = |linear: &Linear| -> Vec<(Column, [bool; 2])> {
        linear
            .iter()
            .filter(|(column, _)| is_free(column))
            .map(|(column, value)| (column.clone(), directions(value)))
            .collect()
    };
    let both = |fact: &Fact| {
        signs(&fact.linear)
            .into_iter()
            .map(|(column, sides)| (column, sides.map(|side| side || fact.relation == Relation::Equal)))
            .collect()
    };
    let (wanted, mut offered): (_, Vec<Vec<_>>) = (signs(goal), facts.iter().map(both).collect());
    let mut keep = vec![true; facts.len()];
    loop {
        let mut counts: Map<&Column, [usize; 2]> = Map::default();
        for (column, sides) in offered.iter().flatten() {
            let count = counts.entry(column).or_default();
            (0..2).for_each(|side| count[side] += usize::from(sides[side]));
        }
        if !wanted.iter().all(|(column, sides)| {
            (0..2).all(|side| !sides[side] || counts.get(column).is_some_and(|count| count[side] > 0))
        }) {
            return None;
        }
        let cancels = |(column, own): &(Column, [bool; 2])| {
            goal.contains_key(column)
                || (0..2).any(|side| own[side] && counts[column][1 - side] > usize::from(own[1 - side]))
        };
        let stuck: Vec<usize> = (0..facts.len()).filter(|at| !offered[*at].iter().all(cancels)).collect();
        if stuck.is_empty() {
            break;
        }
        for at in stuck {
            (keep[at], offered[at]) = (false, Vec::new());
        }
    }
    let mut reached: Set<&Column> = goal.keys().filter(|column| **column != CONSTANT).collect();
    let mut connected = vec![keep_all || reached.is_empty(); facts.len()];
    let touches = |fact: &Fact, reached: &Set<&Column>| {
        fact.linear.keys().any(|column| reached.contains(column) || (*column != CONSTANT && !is_free(column)))
    };
    while let Some(at) = (0..facts.len()).find(|at| keep[*at] && !connected[*at] && touches(&facts[*at], &reached)) {
        connected[at] = true;
        reached.extend(facts[at].linear.keys().filter(|column| **column != CONSTANT));
    }
    let mut kept = keep.into_iter().zip(connected).map(|(keep, connected)| keep && connected);
    facts.retain(|_| kept.next() == Some(true));
    Some(())
}

/// The atoms that cannot be unknowns, because they divide or multiply another unknown.
fn parameters(goal: &Form, rows: &[(Row, f64)], roots: &Roots, nonlinear: Nonlinear) -> Set<Term> {
    let forms = || rows.iter().map(|(row, _)| &row.form).chain([goal]);
    let below = |form: &Form| form.denominator().iter().flat_map(|(factor, _)| factor.variables()).collect::<Vec<_>>();
    // A fact that divides by a quantity is left out, unless the goal does so too.
    let is_needed = |atom: &Term| {
        nonlinear == Nonlinear::Everywhere
            || !is_quantity(*atom)
            || *atom.op() == Op::Norm
            || below(goal).contains(atom)
            || matches!(atom.op(), Op::Fold(_))
    };
    let related = roots.squares.iter().flat_map(|(root, square)| square.variables().into_iter().chain([*root]));
    let mut parameters: Set<Term> = forms()
        .flat_map(below)
        .filter(is_needed)
        .chain(related)
        .filter(|atom| !is_gram(*atom) || *atom.op() == Op::Inner)
        .collect();
    let mut atoms: Vec<Term> = forms().flat_map(Form::variables).collect();
    atoms.sort_unstable();
    atoms.dedup();
    let is_norm = |atom: Term| *atom.op() == Op::Norm;
    // Earlier ranks have the first claim to be unknowns.
    let rank = |atom: Term| match atom.op() {
        _ if is_gram(atom) => 0,
        Op::Fold(crate::term::Fold::Sum) if !atom.args()[2].subterms().into_iter().any(is_quantity) => 3,
        _ if is_quantity(atom) => 1,
        Op::Symbol(name) if !atom.args().is_empty() && name.sort() == Sort::Real => 2,
        Op::Max | Op::Min => 3,
        _ => 4,
    };
    let products: Vec<(&Monomial<Term>, bool)> = forms()
        .flat_map(|form| form.numerator().terms().iter().map(move |(monomial, _)| (monomial, std::ptr::eq(form, goal))))
        .filter(|(monomial, _)| monomial.degree() > 1)
        .collect();
    let partners = |atom: Term| products.iter().filter(|(monomial, _)| monomial.degree_in(atom) > 0).count();
    atoms.sort_by_cached_key(|atom| (rank(*atom), partners(*atom)));
    let mut unknowns = Set::default();
    for atom in atoms.into_iter().filter(|atom| !parameters.contains(atom)).collect::<Vec<_>>() {
        let clashes = |(monomial, in_goal): &(&Monomial<Term>, bool)| {
            let counts = *in_goal || rank(atom) > 1 || nonlinear == Nonlinear::Everywhere;
            let rival = |other: Term| {
                unknowns.contains(&other)
                    || (rank(atom) == 1
                        && rank(other) == 1
                        && other != atom
                        && *atom.op() == Op::Apply
                        && *other.op() == Op::Apply)
            };
            counts
                && monomial.degree_in(atom) > 0
                && (monomial.degree_in(atom) > 1 || monomial.powers().iter().any(|(other, _)| rival(*other)))
        };
        let is_unknown = match rank(atom) {
            0 => {
                nonlinear == Nonlinear::InGoal
                    || *atom.op() != Op::Inner
                    || !products.iter().any(|(monomial, in_goal)| *in_goal && monomial.degree_in(atom) > 1)
            }
            _ if is_norm(atom) => {
                nonlinear == Nonlinear::InGoal
                    || parameters.iter().any(|other| *other.op() == Op::Inner)
                        && !goal.variables().into_iter().any(is_norm)
            }
            _ => !products.iter().any(clashes),
        };
        if is_unknown {
            unknowns.insert(atom)
        } else {
            parameters.insert(atom)
        };
    }
    parameters
}
