//! A goal that is not linear in its quantities, as a statement about plain numbers that stand for them.

use super::counterparts::counterparts;
use crate::algebra::Poly;
use crate::kernel::{Form, Rule, Schema, Sign, Theorem, obligations, render};
use crate::rewrite::reachable;
use crate::search::proof::budget;
use crate::search::proof::combine::conclude;
use crate::search::proof::context::{Context, Depth, cut, derived};
use crate::search::proof::linear::{has_quantity, is_quantity};
use crate::search::proof::workspace::Workspace;
use crate::term::{Op, Sort, Symbol, Term};

const MOST_NAMES: usize = 10;
const MOST_COUNTERPARTS: usize = 4;

/// A linear combination of quantities, and the same value in terms of the names.
#[derive(Clone)]
struct Span {
    pivot: Term,
    quantities: Form,
    named: Form,
}

/// Names for linearly independent quantities; any other is written through them.
#[derive(Clone)]
struct Names<'a> {
    context: &'a Context,
    values: Vec<(Symbol, Term)>,
    spans: Vec<Span>,
}

pub(super) fn coefficient(form: &Form, atom: Term) -> Form {
    let slope = form.numerator().coefficients_in(atom).into_iter().nth(1);
    Form::over(slope.unwrap_or_else(Poly::zero), form.denominator())
}

impl Names<'_> {
    fn rename(&mut self, term: Term, in_sum: bool) -> Option<Term> {
        if !has_quantity(term) {
            return Some(term);
        }
        let is_scaled = matches!(term.op(), Op::Add | Op::Neg | Op::Mul | Op::Div);
        // A factor such as f(x) - f(y) gets one name; the terms of a sum get one each.
        if self.context.is_linear(term) && !(in_sum && is_scaled) {
            return self.name(term);
        }
        if let Some(body) = term.unfold() {
            return self.rename(body, in_sum);
        }
        let in_sum = in_sum && (self.context.is_linear(term) || matches!(term.op(), Op::Add | Op::Neg));
        let args = term.args().iter().map(|arg| arg.is(Sort::Real).then(|| self.rename(*arg, in_sum))?);
        Some(term.with_args(&args.collect::<Option<Vec<_>>>()?))
    }

    /// What is left of a linear term's quantities outside of the spans, and the rest in terms of the names.
    fn reduce(&self, term: Term) -> Option<(Form, Form)> {
        let (mut left, mut named) = (Form::clone(&*self.context.plain_form(term)?), Form::zero());
        for span in &self.spans {
            let ratio = coefficient(&left, span.pivot) * coefficient(&span.quantities, span.pivot).recip()?;
            (left, named) = (left - &ratio * &span.quantities, named + ratio * &span.named);
        }
        Some((left, named))
    }

    /// Records that `term` has the value `named`; false if the spans had it already.
    fn span(&mut self, term: Term, named: Form) -> Option<bool> {
        let (quantities, known) = self.reduce(term)?;
        let atoms = quantities.variables().into_iter().filter(|atom| is_quantity(*atom));
        let pivot = atoms.min_by_key(|atom| coefficient(&quantities, *atom).variables().len());
        self.spans.extend(pivot.map(|pivot| Span { pivot, quantities, named: named - known }));
        Some(pivot.is_some())
    }

    fn name(&mut self, term: Term) -> Option<Term> {
        let variable = self.context.fresh(Sort::Real);
        if !self.span(term, Form::variable(variable.into()))? {
            return self.reduce(term).map(|(left, named)| render(&(left + named), Sort::Real));
        }
        if *term.op() == Op::Norm {
            self.span(term.pow(2), Form::variable(variable.into()).pow(2))?;
        }
        self.values.push((variable, term));
        (self.values.len() <= MOST_NAMES).then_some(variable.into())
    }

    /// Norms have to come first, so that their squares are written through them.
    fn name_norms(&mut self, fact: Term) -> Option<()> {
        let forms = fact.args().iter().filter_map(|side| self.context.plain_form(*side));
        let parts = reachable(&forms.flat_map(|form| form.variables()).collect::<Vec<_>>());
        let is_unsquared = |part: &Term| *part.op() == Op::Norm && !part.symbols().iter().any(|name| name.is_local());
        parts.into_iter().filter(is_unsquared).try_for_each(|norm| self.name(norm).map(drop))
    }

    fn gains_norms(mut self, fact: Term) -> bool {
        let before = self.values.len();
        self.name_norms(fact).is_some() && self.values.len() > before
    }

    fn rename_fact(&mut self, fact: Term) -> Option<Term> {
        let &[left, right] = fact.args() else { return None };
        self.name_norms(fact)?;
        left.is(Sort::Real).then_some(())?;
        Some(fact.with_args(&[self.rename(left, true)?, self.rename(right, true)?]))
    }
}

impl Context {
    /// Whether a number is an affine function of quantities, as it is written and with its definitions unfolded.
    pub(super) fn is_linear(&self, term: Term) -> bool {
        let varying = || term.args().iter().filter(|arg| has_quantity(**arg));
        match term.view() {
            _ if !has_quantity(term) => true,
            (Op::Add | Op::Neg, parts) => parts.iter().all(|part| self.is_linear(*part)),
            (Op::Mul, _) => varying().count() == 1 && varying().all(|factor| self.is_linear(*factor)),
            (Op::Div, &[top, bottom]) => !has_quantity(bottom) && self.is_linear(top),
            _ => match term.unfold() {
                Some(body) => self.is_linear(body),
                None if is_quantity(term) || matches!(term.view(), (Op::Pow, &[base, _]) if *base.op() == Op::Norm) => {
                    self.plain_form(term).is_some_and(|form| is_affine(&form))
                }
                None => false,
            },
        }
    }

    /// The goal as it is written, or with its updates unfolded if that is what makes it nonlinear.
    pub(super) fn by_abstraction(&self, goal: Term) -> Option<Theorem> {
        budget::with_share(2, || self.about_numbers(goal)).or_else(|| {
            let ((difference, relation), mut workspace) =
                (goal.as_difference()?, Workspace::new(self, goal, &[], false, false));
            let unfolded = workspace.canonical(difference);
            (difference.is(Sort::Real) && unfolded != self.plain(difference) && !self.is_linear(unfolded))
                .then_some(())?;
            conclude(
                goal,
                Sign::Fact(0),
                &[self.about_numbers(unfolded.relate(relation, 0))?],
                &workspace.normalizer,
                self,
            )
        })
    }

    fn about_numbers(&self, goal: Term) -> Option<Theorem> {
        let (&[left, right], (difference, _)) = (goal.args(), goal.as_difference()?) else { return None };
        let pairs = Some(counterparts(self, left, right)).filter(|pairs| pairs.len() <= MOST_COUNTERPARTS);
        let has_norms = self.plain_form(difference)?.variables().iter().any(|atom| *atom.op() == Op::Norm);
        let is_nonlinear = has_norms || !self.is_linear(difference);
        if !difference.is(Sort::Real)
            || (self.splits > 0 && !has_quantity(difference))
            || !(is_nonlinear || pairs.as_ref().is_some_and(|pairs| !pairs.is_empty()))
        {
            return None;
        }
        let mut names = Names { context: self, values: Vec::new(), spans: Vec::new() };
        let claim = names.rename_fact(goal)?;
        let quickly = |fact: Term| budget::with_share(4, || self.deeper().prove(fact, Depth::Quick));
        let ordered = |(a, b): (Term, Term)| quickly(a.at_most(b)).or_else(|| quickly(a.at_least(b)));
        let mut theorems: Vec<(Theorem, bool)> =
            pairs.into_iter().flatten().filter_map(ordered).map(|order| (order, true)).collect();
        if theorems.is_empty() && !is_nonlinear {
            return None;
        }
        for &(name, value) in &names.values {
            let signed = |fact: Term| self.show(fact).or_else(|| quickly(fact));
            let divides = obligations(claim).iter().any(|condition| condition.mentions(name));
            let sign = divides.then(|| signed(value.exceeds(0))).flatten().or_else(|| signed(value.at_least(0)));
            theorems.extend(sign.map(|sign| (sign, true)));
        }
        theorems.extend(self.projections(difference).into_iter().map(|square| (square, true)));
        theorems.extend(self.nearby_facts(goal).into_iter().map(|fact| (fact.theorem, fact.cost < 0.5)));
        let has_norm = |theorem: &Theorem| names.clone().gains_norms(theorem.conclusion());
        theorems.sort_by_cached_key(|(theorem, may_name)| (!may_name, !has_norm(theorem)));
        let mut facts: Vec<(Term, Theorem)> = Vec::new();
        for (theorem, may_name) in theorems {
            let mut more = names.clone();
            let renamed = more.rename_fact(theorem.conclusion());
            if let Some(renamed) = renamed.filter(|_| {
                may_name
                    || more.values[names.values.len()..]
                        .iter()
                        .all(|(_, value)| has_norms && *value.op() == Op::Norm && more.values.len() < 5)
            }) {
                names = more;
                facts.push((renamed, theorem));
            }
        }
        for &(name, norm) in names.values.iter().filter(|(_, value)| *value.op() == Op::Norm) {
            facts.extend(self.axiom(Schema::Nonnegative, &[norm]).map(|sign| (Term::from(name).at_least(0), sign)));
        }
        let supposed: Vec<Term> = facts.iter().map(|(fact, _)| *fact).collect();
        let general = self.deeper().supposing(&supposed).prove(claim, Depth::Wide)?;
        facts.retain(|(fact, _)| general.hypotheses().contains(fact));
        self.restated(self.specialized(general, &names.values, &facts)?, goal)
    }

    /// Where inner products of three vectors are multiplied: the square of each one's part orthogonal to the others.
    fn projections(&self, difference: Term) -> Vec<Theorem> {
        let products = reachable(&[difference]).into_iter().filter(|term| *term.op() == Op::Inner);
        let mut vectors: Vec<Term> =
            products.flat_map(|product| product.args()).map(|vector| self.plain(*vector)).collect();
        vectors.sort_unstable();
        vectors.dedup();
        let [u, v, w] = vectors[..] else { return Vec::new() };
        let squares = [[u, v, w], [v, w, u], [w, u, v]].into_iter().filter_map(|[u, v, w]| {
            let minor = |a: Term, b: Term| a.dot(v) * b.dot(w) - a.dot(w) * b.dot(v);
            let part = minor(v, w) * u + minor(w, u) * v + minor(u, v) * w;
            let square = Sign::Square(Box::new(Sign::Term(part)));
            Theorem::combine(self.plain(part.dot(part)).at_least(0), square, &[], &Default::default()).ok()
        });
        squares.filter(|_| !self.is_linear(difference)).collect()
    }

    /// The theorem at these values of its names, without the hypotheses that `facts` then prove.
    pub(super) fn specialized(
        &self,
        general: Theorem,
        values: &[(Symbol, Term)],
        facts: &[(Term, Theorem)],
    ) -> Option<Theorem> {
        let rules = (facts.iter().map(|(fact, _)| Rule::Discharge(*fact)))
            .chain(values.iter().rev().map(|(name, _)| Rule::Generalize(*name)))
            .chain(values.iter().map(|(_, value)| Rule::Instantiate(*value)))
            .chain(facts.iter().map(|_| Rule::Detach));
        let instance = derived(general, rules)?;
        let shown = facts.iter().map(|(fact, theorem)| self.restated(theorem.clone(), fact.substitute(values)));
        cut(instance, &shown.collect::<Option<Vec<_>>>()?)
    }
}

fn is_affine(form: &Form) -> bool {
    let is_plain = |atom: &Term| !has_quantity(*atom);
    let is_simple = |powers: &[(Term, u32)]| match powers {
        [(atom, power)] => *power == 1 && is_quantity(*atom),
        _ => powers.is_empty(),
    };
    form.denominator().iter().all(|(factor, _)| factor.variables().iter().all(is_plain))
        && form.numerator().collect(|atom| !is_plain(&atom)).iter().all(|(monomial, _)| is_simple(monomial.powers()))
}
