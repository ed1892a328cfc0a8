//! Case splits.

use crate::algebra::Poly;
use crate::kernel::{Rule, Schema, Sign, Theorem, choices, negation, render_poly};
use crate::search::proof::context::{Context, Depth, derived};
use crate::search::proof::law::Standing;
use crate::search::proof::linear::has_quantity;
use crate::term::{Fold, Op, Relation, Sort, Symbol, Term};

/// Whether a fact says which term a `min_` or `max_` equals.
pub(super) fn is_attained(fact: Term) -> bool {
    *fact.op() == Op::Relation(Relation::Equal) && matches!(fact.args()[0].op(), Op::Fold(Fold::Min | Fold::Max))
}

impl Context {
    /// The goal, from its proofs where `fact` holds and where it fails.
    pub fn by_cases(
        &self,
        fact: Term,
        goal: Term,
        holds: impl FnOnce(&Context) -> Option<Theorem>,
        fails: impl FnOnce(&Context) -> Option<Theorem>,
    ) -> Option<Theorem> {
        let (deeper, opposite) = (self.deeper(), negation(fact)?);
        let first = Theorem::new(Rule::Discharge(fact), &[holds(&deeper.supposing(&[fact]))?]).ok()?;
        let second = Theorem::new(Rule::Discharge(opposite), &[fails(&deeper.supposing(&[opposite]))?]).ok()?;
        self.axiom_from(Schema::Cases, &[fact, goal], &[first, second])
    }

    pub fn absurdly(&self, goal: Term) -> Option<Theorem> {
        self.axiom_from(Schema::Absurd, &[goal], &[self.check(Term::falsehood())?])
    }

    /// The context with `left = right` known, if bounds on both sides give it.
    pub fn pinched(&self, left: Term, right: Term) -> Context {
        let bounds = [left.at_most(right), left.at_least(right)]
            .into_iter()
            .map(|bound| self.check(bound))
            .collect::<Option<Vec<_>>>();
        let equation = bounds.and_then(|bounds| self.axiom_from(Schema::Antisymmetry, &[left, right], &bounds));
        equation.map_or_else(|| self.clone(), |equation| self.knowing(vec![equation]))
    }

    /// Splits on the sign of a polynomial in the parameters; where it can only be zero, that is an equation.
    pub(super) fn by_sign_of(&self, goal: Term, poly: &Poly<Term>, depth: Depth) -> Option<Theorem> {
        let value = render_poly(poly);
        let value = if self.check(value.at_most(0)).is_some() { render_poly(&-poly) } else { value };
        if self
            .supposed
            .iter()
            .any(|fact| fact.args().first() == Some(&value) && *fact.op() == Op::Relation(Relation::Greater))
        {
            return None;
        }
        let inside = |context: &Context| context.absurdly(goal).or_else(|| context.prove(goal, depth));
        self.by_cases(value.exceeds(0), goal, inside, |context| inside(&context.pinched(value, 0.into())))
    }

    fn atoms_within(&self, goal: Term) -> Vec<Term> {
        let facts = [&[goal], &self.supposed[..]].concat();
        let atoms =
            facts.iter().filter_map(|fact| self.plain_form(fact.as_difference()?.0)).flat_map(|form| form.variables());
        atoms
            .flat_map(Term::subterms)
            .filter(|term| term.is_closed() && !term.symbols().iter().any(|symbol| symbol.is_local()))
            .collect()
    }

    /// Splits on which value a `min`, `max` or `abs` chooses.
    pub fn by_choices(&self, goal: Term, depth: Depth) -> Option<Theorem> {
        let undecided = |&([a, b], _): &([Term; 2], Relation)| {
            [a.at_least(b), a.at_most(b)].iter().all(|order| {
                !self.supposed.contains(order)
                    && !self.supposed.contains(&negation(*order).unwrap_or(*order))
                    && self.check(*order).is_none()
            })
        };
        let (atom, (values, relation)) =
            self.atoms_within(goal).into_iter().find_map(|atom| Some((atom, choices(atom).filter(undecided)?)))?;
        let choosing = |at: usize| {
            move |context: &Context| {
                context.knowing(vec![context.axiom(Schema::ChoiceMade, &[atom, values[at]])?]).prove(goal, depth)
            }
        };
        self.by_cases(values[0].relate(relation, values[1]), goal, choosing(0), choosing(1))
    }

    /// Names the index at which a `min_` or `max_` is attained.
    pub(super) fn by_attaining(&self, goal: Term, depth: Depth) -> Option<Theorem> {
        let is_open = |atom: &Term| {
            matches!(atom.op(), Op::Fold(Fold::Min | Fold::Max))
                && !self.supposed.iter().any(|fact| is_attained(*fact) && fact.args()[0] == *atom)
        };
        let extreme = self.atoms_within(goal).into_iter().find(is_open)?;
        let each_index = Schema::ExtremeAttained.at(&[extreme, goal]).statement()?.0;
        self.axiom_from(Schema::ExtremeAttained, &[extreme, goal], &[self.deeper().prove(each_index[0], depth)?])
    }

    /// That a `min_` or `max_` is nonnegative, because all its terms are.
    pub fn extreme_sign(&self, extreme: Term) -> Option<Theorem> {
        let any = Symbol::fresh(Sort::Natural, &[extreme]);
        let each = self.show(extreme.args()[2].instantiate(any.into()).at_least(0).for_all(&[any]))?;
        let goal = extreme.at_least(0);
        let needed = Schema::ExtremeAttained.at(&[extreme, goal]).statement()?.0[0];
        let index = self.fresh(Sort::Natural);
        let (Op::Implies, &[in_range, rest]) = needed.args()[0].instantiate(index.into()).view() else { return None };
        let (attains, here) = (rest.args()[0], Theorem::new(Rule::Instantiate(index.into()), &[each]).ok()?);
        let facts = [Theorem::new(Rule::Suppose(attains), &[]).ok()?, here];
        let there =
            Theorem::combine(goal, Sign::Sum(vec![Sign::Fact(0), Sign::Fact(1)]), &facts, &Default::default()).ok()?;
        let rules = [Rule::Discharge(attains), Rule::Discharge(in_range), Rule::Generalize(index)];
        self.axiom_from(Schema::ExtremeAttained, &[extreme, goal], &[derived(there, rules)?])
    }

    /// Treats apart the first value of an index.
    pub(super) fn by_first_index(&self, goal: Term) -> Option<Theorem> {
        let indexes =
            goal.symbols().iter().filter(|symbol| symbol.sort() == Sort::Natural && symbol.subscripts().is_empty());
        indexes
            .map(|index| Term::from(*index))
            .filter(|index| self.check(index.at_least(1)).is_none())
            .take(2)
            .find_map(|index| {
                let later =
                    |context: &Context| context.prove(goal, Depth::Quick).or_else(|| context.by_unfolding(goal));
                self.by_cases(index.exceeds(0), goal, later, |context| {
                    context.pinched(index, 0.into()).prove(goal, Depth::Quick)
                })
            })
    }

    /// Treats apart the last value that a condition leaves an index, if some assumption holds on a range only.
    pub(super) fn by_last_index(&self, goal: Term) -> Option<Theorem> {
        let whole_gap = |fact: &Term| {
            let (gap, relation) = fact.as_difference().filter(|(gap, _)| gap.is_whole() && gap.symbols().len() > 1)?;
            Some(if relation == Relation::Greater { gap - 1 } else { gap })
        };
        let mut conditions = self
            .laws
            .iter()
            .filter(|known| known.standing == Standing::Assumed)
            .flat_map(|known| &known.law.formula.conditions);
        conditions.find_map(whole_gap)?;
        let gaps = self.supposed.iter().filter_map(whole_gap).map(|gap| self.plain(gap));
        let gap = gaps.rev().find(|gap| self.check(gap.exceeds(0)).is_none())?;
        self.by_cases(
            gap.exceeds(0),
            goal,
            |context| context.prove(goal, Depth::Quick),
            |context| context.pinched(gap, 0.into()).prove(goal, Depth::Quick),
        )
    }

    /// An inequality, from the impossibility of its negation.
    pub fn by_contradiction(&self, goal: Term, depth: Depth) -> Option<Theorem> {
        let about_numbers = || !has_quantity(goal);
        goal.as_difference().filter(|(_, relation)| {
            matches!(relation, Relation::Greater | Relation::NotEqual)
                || (*relation == Relation::GreaterEqual && about_numbers())
        })?;
        let refute = |context: &Context| {
            context.axiom_from(
                Schema::Absurd,
                &[goal],
                &[context.by_combination(Term::falsehood(), &[goal], depth).ok()?],
            )
        };
        self.by_cases(goal, goal, |context| context.recall(goal), refute)
    }

    /// An equation between numbers as two inequalities, each with all tactics.
    pub(super) fn by_both_directions(&self, goal: Term) -> Option<Theorem> {
        let (Op::Relation(Relation::Equal), &[a, b]) = goal.view() else { return None };
        let bounds = [a.at_most(b), a.at_least(b)]
            .into_iter()
            .map(|bound| a.is(Sort::Real).then(|| self.deeper().prove(bound, Depth::Full))?);
        self.axiom_from(Schema::Antisymmetry, &[a, b], &bounds.collect::<Option<Vec<_>>>()?)
    }

    /// Uses that two of the goal's points coincide, or that one of its vectors vanishes.
    pub(super) fn by_equal_points(&self, goal: Term) -> Option<Theorem> {
        let atoms = self.atoms_within(goal);
        let points = atoms.iter().filter(|atom| *atom.op() == Op::Apply).map(|atom| atom.args()[1]);
        let mut points: Vec<Term> = points
            .chain(atoms.iter().filter(|atom| *atom.op() == Op::Inner).flat_map(|atom| atom.args()).copied())
            .collect();
        points.sort_unstable();
        points.dedup();
        points.truncate(4);
        points.push(Term::zero(Sort::Vector));
        let pairs = points.iter().enumerate().flat_map(|(at, u)| points[at + 1..].iter().map(move |v| u.equals(*v)));
        let equations: Vec<Theorem> = pairs.filter_map(|equation| self.show(equation)).collect();
        (!equations.is_empty()).then(|| self.knowing(equations).deeper().prove(goal, Depth::Quick))?
    }

    /// The same fact, with its sides rearranged or its strictness dropped.
    pub fn restated(&self, theorem: Theorem, goal: Term) -> Option<Theorem> {
        if theorem.conclusion() == goal {
            return self.settle(theorem);
        }
        self.settle(Theorem::combine(goal, Sign::Fact(0), &[theorem], &Default::default()).ok()?)
    }
}
