//! A goal that holds by its outer shape, as `2 A B <= A^2 + B^2` does, whatever its long parts are.

use crate::kernel::Theorem;
use crate::search::proof::budget;
use crate::search::proof::context::{Context, Depth};
use crate::term::{Map, Op, Relation, Sort, Symbol, Term};

const MOST_PARTS: usize = 6;

/// Gives a name to each part that is repeated, and to what stands under a power or is no arithmetic.
struct Outline<'a> {
    context: &'a Context,
    repeated: Vec<Term>,
    parts: Vec<(Symbol, Term)>,
}

/// The compound terms that stand in more than one place.
fn repeated(goal: Term) -> Vec<Term> {
    let (terms, mut places) = (goal.subterms(), Map::<Term, usize>::default());
    terms.iter().flat_map(|term| term.args()).for_each(|arg| *places.entry(*arg).or_default() += 1);
    terms.into_iter().filter(|term| !term.args().is_empty() && places.get(term) > Some(&1)).collect()
}

impl Outline<'_> {
    fn of(&mut self, term: Term) -> Term {
        match term.view() {
            (Op::Number(_), _) => term,
            _ if self.repeated.contains(&term) || term.args().iter().any(|arg| !arg.is(Sort::Real)) => self.name(term),
            (Op::Relation(_) | Op::Add | Op::Neg | Op::Mul | Op::Div, args) => {
                term.with_args(&args.iter().map(|arg| self.of(*arg)).collect::<Vec<_>>())
            }
            (Op::Pow | Op::Abs, [base, power @ ..])
                if power.iter().all(|it| it.as_number().is_some() && it.is_whole()) =>
            {
                term.with_args(&[&[self.name(*base)], power].concat())
            }
            _ => self.name(term),
        }
    }

    fn name(&mut self, term: Term) -> Term {
        let known = self.parts.iter().find(|(_, part)| *part == term).map(|(name, _)| *name);
        Term::from(known.unwrap_or_else(|| {
            self.parts.push((self.context.fresh(Sort::Real), term));
            self.parts[self.parts.len() - 1].0
        }))
    }
}

impl Context {
    /// Multiplying such a goal out can take more work than there is.
    pub(in crate::search::proof) fn by_shape(&self, goal: Term) -> Option<Theorem> {
        goal.args().first().filter(|side| side.is(Sort::Real))?;
        budget::spend(goal.subterms().len())?;
        let mut outline = Outline { context: self, repeated: repeated(goal), parts: Vec::new() };
        let (claim, parts) = (outline.of(goal), outline.parts);
        let is_shorter = parts.iter().any(|(_, part)| part.head().is_none())
            && claim.args().iter().any(|side| !side.args().is_empty());
        (parts.len() <= MOST_PARTS && is_shorter).then_some(())?;
        let given = |facts: Vec<(Term, Theorem)>| {
            let supposed: Vec<Term> = facts.iter().map(|(fact, _)| *fact).collect();
            let numbers = self.keeping(|_| false).deeper().supposing(&supposed);
            let general = budget::at_most(budget::SIDE, || numbers.prove(claim, Depth::Side))?;
            let instance = self.specialized(general, &parts, &facts).filter(|theorem| theorem.conclusion() == goal)?;
            self.settle_by(instance, |fact| self.by_shape_or_signs(fact))
        };
        let sign = |&(name, part): &(Symbol, Term)| {
            let shown = |relation| {
                Some((Term::from(name).relate(relation, 0), self.by_shape_or_signs(part.relate(relation, 0))?))
            };
            shown(Relation::Greater).or_else(|| shown(Relation::GreaterEqual))
        };
        given(Vec::new()).or_else(|| {
            let signs: Vec<_> = parts.iter().filter_map(sign).collect();
            (!signs.is_empty()).then(|| given(signs))?
        })
    }

    fn by_shape_or_signs(&self, fact: Term) -> Option<Theorem> {
        budget::at_most(budget::SIDE / 4, || self.check(fact)).or_else(|| self.by_shape(fact))
    }
}
