//! Side conditions about numbers, which are many and mostly easy, and the order of the classes' constants.

use std::cell::RefCell;
use std::rc::Rc;

use super::budget;
use super::combine::conclude;
use super::context::{Context, Depth};
use super::facts::Selection;
use super::law::Standing;
use super::scalar::{Region, Roots, Row};
use super::workspace::Workspace;
use crate::kernel::{Form, Normalizer, Schema, Sign, Theorem};
use crate::term::{Class, Formula, Map, Op, Relation, Sort, Term};

/// The facts about some atoms and the parameters, ready for many questions.
struct Numbers {
    theorems: Vec<Theorem>,
    normalizer: RefCell<Normalizer>,
    region: Region,
}

/// By the atoms that are more than plain names, with the tier at which the facts were gathered.
#[derive(Default)]
pub struct ScalarCache(RefCell<Map<Vec<Term>, Tiered>>);
type Tiered = (usize, Rc<Numbers>);

/// Gathering facts asks for their conditions, whose facts are gathered one tier further down.
const LOWEST_TIER: usize = 5;

impl Context {
    fn numbers(&self, atoms: Vec<Term>) -> Option<Rc<Numbers>> {
        let tier = self.shared.tier.get();
        if let Some((_, known)) = self.scalars.0.borrow().get(&atoms).filter(|(gathered, _)| *gathered <= tier) {
            return Some(known.clone());
        }
        budget::spend(100).filter(|_| tier <= LOWEST_TIER)?;
        let numbers = Rc::new(self.shared.tier.deeper(|| self.gather_numbers(&atoms)));
        // Facts that were gathered without budget may be incomplete.
        budget::spend(0)?;
        self.scalars.0.borrow_mut().insert(atoms, (tier, numbers.clone()));
        Some(numbers)
    }

    fn gather_numbers(&self, atoms: &[Term]) -> Numbers {
        let mut workspace = Workspace::new(self, Term::from(0).at_least(0), atoms, true, false);
        workspace.add_class_constants();
        workspace.add_instances(Selection::Numbers, usize::MAX);
        workspace.add_atom_facts(atoms);
        workspace.add_growth_facts(atoms, Selection::Numbers);
        workspace.add_atom_facts(atoms);
        let mut all = [workspace.atoms(), atoms.iter().flat_map(|atom| workspace.atoms_of(*atom)).collect()].concat();
        all.sort_unstable();
        let roots = Roots::new(&all, &mut workspace.normalizer, |_| true, |_| false);
        let rows: Vec<Row> = workspace
            .rows()
            .0
            .into_iter()
            .filter_map(|row| Some(Row { form: roots.apply(&row.form)?, ..row }))
            .collect();

        let region = Region::new(&rows.iter().collect::<Vec<_>>(), roots);
        let theorems = workspace.facts.into_iter().map(|fact| fact.theorem).collect();
        Numbers { theorems, normalizer: workspace.normalizer.into(), region }
    }

    /// Proves a relation between numbers, or falsehood, from the laws about numbers.
    pub fn by_signs(&self, fact: Term) -> Option<Theorem> {
        let difference = fact.as_difference();
        let form =
            difference.map_or_else(|| Some(Form::zero().into()), |(difference, _)| self.plain_form(difference))?;
        if let (Some(value), Some((_, relation))) = (form.as_constant(), difference) {
            let holds = match relation {
                Relation::Equal => value.is_zero(),
                Relation::NotEqual => !value.is_zero(),
                _ => value.is_positive() || (value.is_zero() && relation == Relation::GreaterEqual),
            };
            return holds
                .then(|| conclude(fact, Sign::Term(value.into()), &[], &Normalizer::default(), self))
                .flatten();
        }
        budget::spend(30)?;
        let is_plain =
            |atom: &Term| atom.head().is_some_and(|name| name.sort() == Sort::Real && name.subscripts().is_empty());
        let numbers = self.numbers(form.variables().into_iter().filter(|atom| !is_plain(atom)).collect())?;
        let normalizer = numbers.normalizer.borrow().fresh();
        let sign = difference.and_then(|(difference, relation)| {
            let form = numbers.region.roots.apply(&*numbers.normalizer.borrow_mut().form(difference).ok()?)?;
            match relation {
                Relation::NotEqual => numbers.region.nonzero(&form),
                Relation::Equal => form.is_zero().then(|| Sign::Sum(Vec::new())),
                _ => numbers.region.nonnegative(&form, relation == Relation::Greater).map(|why| why.sign),
            }
        });
        budget::spend(numbers.region.work.take());
        match sign {
            Some(sign) => conclude(fact, sign, &numbers.theorems, &normalizer, self),
            None if let Some(theorem) = self.by_wholeness(fact) => Some(theorem),
            None => {
                let absurd =
                    conclude(Term::falsehood(), numbers.region.contradiction()?, &numbers.theorems, &normalizer, self)?;
                self.axiom_from(Schema::Absurd, &[fact], &[absurd])
            }
        }
    }

    /// A whole number that exceeds −1 is at least 0.
    fn by_wholeness(&self, fact: Term) -> Option<Theorem> {
        let (gap, Relation::GreaterEqual) = fact.as_difference().filter(|(gap, _)| gap.is_whole())? else {
            return None;
        };
        let positive = self.by_signs((gap + 1).exceeds(0))?;
        self.restated(self.axiom_from(Schema::AtLeastOne, &[gap + 1], &[positive])?, fact)
    }

    /// That no lower bound on a function's curvature exceeds an upper one, as in μ ≤ L.
    pub fn ordered_curvatures(&self) -> &[Theorem] {
        // The result depends on the class facts alone, so the steps of a scope share it.
        type Orders = Map<Vec<(Formula, bool)>, Vec<Theorem>>;
        thread_local!(static KNOWN: RefCell<Orders> = RefCell::default());
        self.curvature_order.get_or_init(|| {
            let mut laws = self.laws.clone();
            laws.retain(|known| {
                matches!(known.law.formula.fact.op(), Op::Is(_)) && known.standing <= Standing::Assumed
            });
            let key: Vec<_> =
                laws.iter().map(|known| (known.law.formula.clone(), known.standing == Standing::Supposed)).collect();
            KNOWN.with_borrow(|known| known.get(&key).cloned()).unwrap_or_else(|| {
                let facts: Vec<Term> = key.iter().map(|(formula, _)| formula.fact).collect();
                let supposed: Vec<Term> =
                    key.iter().filter(|(_, supposed)| *supposed).map(|(formula, _)| formula.fact).collect();
                laws.retain(|known| known.standing == Standing::Assumed);
                let context = Context::new(laws, &[]).supposing(&supposed);
                context.curvature_order.get_or_init(Vec::new);
                let pairs = facts.iter().flat_map(|lower| facts.iter().map(move |upper| (*lower, *upper)));
                let found: Vec<Theorem> = budget::within(2 * budget::QUICK, || {
                    Some(pairs.filter_map(|(lower, upper)| context.order(lower, upper)).collect())
                })
                .unwrap_or_default();
                KNOWN.with_borrow_mut(|known| known.insert(key, found.clone()));
                found
            })
        })
    }

    fn order(&self, lower: Term, upper: Term) -> Option<Theorem> {
        let (Op::Is(Class::StronglyConvex | Class::StronglyMonotone), &[function, least]) = lower.view() else {
            return None;
        };
        let (other, goal) = match upper.view() {
            (Op::Is(Class::Smooth | Class::UpperSmooth), &[other, most]) => (other, least.at_most(most)),
            (Op::Is(Class::Lipschitz), &[other, most]) if other.is(Sort::Operator) => (other, least.at_most(most)),
            (Op::Is(Class::Cocoercive), &[other, beta]) => (other, (least * beta).at_most(1)),
            _ => return None,
        };
        let is_mapping = |symbol: &&crate::term::Symbol| matches!(symbol.sort(), Sort::Function | Sort::Operator);
        function.symbols().iter().filter(is_mapping).find(|symbol| other.mentions(**symbol))?;
        let (unit, origin) = (Term::new(Op::UnitVector, &[]), Term::zero(Sort::Vector));
        let mut seeds = vec![function.at(unit), function.at(origin), other.at(unit), other.at(origin)];
        seeds.extend(other.is(Sort::Function).then(|| other.gradient_at(origin)));
        self.by_combination(goal, &seeds, Depth::Quick).ok()
    }
}
