//! The inequalities of function classes, minimizers, subgradients and projections at the goal's points.

use crate::kernel::{Schema, Theorem, coordinates, lower_curvature, upper_curvature};
use crate::rewrite::reachable;
use crate::search::proof::context::unify;
use crate::search::proof::law::Standing;
use crate::search::proof::workspace::{Once, Workspace, summation_index};
use crate::term::{Class, Fold, Op, Sort, Symbol, Term};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Sharpness {
    /// The textbook inequalities, at points whose gradient the goal has.
    Textbook,
    /// The interpolation inequalities too, and the point after a gradient step.
    Interpolation,
    /// At all points, and for the classes that a mean inherits.
    Exhaustive,
}

/// The class facts of one function or operator.
pub(super) struct Classes {
    function: Term,
    facts: Vec<Theorem>,
}

impl Classes {
    pub(super) fn of(&self, class: Class) -> impl Iterator<Item = &Theorem> {
        self.facts.iter().filter(move |fact| *fact.conclusion().op() == Op::Is(class))
    }

    /// The strongest convexity facts.
    pub(super) fn convexity(&self) -> Vec<&Theorem> {
        let strong: Vec<_> = self.of(Class::StronglyConvex).collect();
        if strong.is_empty() { self.of(Class::Convex).take(1).collect() } else { strong }
    }
}

/// A function or operator with a point at which it or its gradient is taken.
fn application(term: Term) -> Option<(Term, Term)> {
    match term.view() {
        (Op::Apply, &[function, point]) => {
            Some((if *function.op() == Op::Gradient { function.args()[0] } else { function }, point))
        }
        (Op::Prox, &[_, function, _]) => Some((function, term)),
        (Op::InSubdifferential, &[_, function, point]) => Some((function, point)),
        _ => None,
    }
}

/// The draw that picks this member of a family.
fn member_draw(function: Term) -> Option<Term> {
    function.args().iter().copied().find(|arg| matches!(arg.checked_sort(), Some(Sort::Draw(_))))
}

pub(super) fn same_family(one: Term, other: Term) -> bool {
    one == other || (one.op() == other.op() && member_draw(one).is_some())
}

/// A function and those that its definition applies to its argument.
pub(super) fn parts(function: Term) -> Vec<Term> {
    let any: Term = Symbol::local(Sort::Vector, u32::MAX).into();
    reachable(&[function.at(any)])
        .into_iter()
        .filter_map(application)
        .filter(|(_, point)| *point == any)
        .map(|(part, _)| part)
        .collect()
}

impl Workspace<'_> {
    pub(super) fn classes(&self, function: Term, sharpness: Sharpness) -> Classes {
        let stated = |function: Term| {
            self.context.instances(move |law| {
                matches!(law.formula.fact.op(), Op::Is(_))
                    .then(|| unify(law.formula.fact.args()[0], function, &law.formula.variables))?
            })
        };
        let mut facts: Vec<Theorem> = stated(function).collect();
        if function.head().is_none() && function.is(Sort::Function) && !facts.is_empty() {
            facts.extend(self.context.show(function.has_class(Class::Differentiable, None)));
        }
        // A mean whose own class bounds its curvature on one side may inherit the other from its members.
        let one_sided =
            [lower_curvature, upper_curvature].map(|side| facts.iter().any(|fact| side(fact.conclusion()).is_some()));
        if sharpness == Sharpness::Exhaustive && one_sided[0] != one_sided[1] {
            for inherited in parts(function).into_iter().filter(|part| *part != function).flat_map(stated) {
                let mut args = inherited.conclusion().args().to_vec();
                args[0] = function;
                facts.extend(self.context.show(inherited.conclusion().with_args(&args)));
            }
        }
        let included = facts
            .iter()
            .flat_map(|fact| crate::kernel::consequences(fact.conclusion()))
            .filter(|fact| matches!(fact.op(), Op::Is(_)));
        facts.extend(included.collect::<Vec<_>>().into_iter().filter_map(|fact| self.context.show(fact)));
        let mut seen = Vec::new();
        facts.retain(|fact| {
            !seen.contains(&fact.conclusion()) && {
                seen.push(fact.conclusion());
                true
            }
        });
        Classes { function, facts }
    }

    /// The distinct points among these, at most as many as can be paired.
    fn distinct(&mut self, points: impl IntoIterator<Item = Term>, sharpness: Sharpness) -> Vec<Term> {
        let mut found: Vec<(Term, Term)> = Vec::new();
        for point in points {
            let shape = self.canonical(point);
            found.extend(found.iter().all(|(known, _)| *known != shape).then_some((shape, point)));
        }
        found.into_iter().map(|(_, point)| point).take(if sharpness == Sharpness::Exhaustive { 8 } else { 5 }).collect()
    }

    pub(super) fn points_of(&mut self, functions: &[Term], uses: &[(Term, Term)], sharpness: Sharpness) -> Vec<Term> {
        self.distinct(
            uses.iter()
                .filter(|(used, _)| functions.iter().any(|function| same_family(*function, *used)))
                .map(|(_, point)| *point),
            sharpness,
        )
    }

    /// Whether a point is an average of others, where convexity gives Jensen's inequality.
    fn is_mixture(&mut self, point: Term) -> bool {
        let atoms: Vec<Term> = self
            .normalizer
            .form(point)
            .map(|form| coordinates(&form))
            .unwrap_or_default()
            .into_iter()
            .map(|(atom, _)| atom)
            .collect();
        let is_average = |atom: &Term| {
            matches!(atom.op(), Op::Fold(Fold::Sum) | Op::Mean(_) | Op::Expect)
                && !atom.subterms().iter().any(|part| *part.op() == Op::Gradient)
        };
        atoms.iter().any(is_average)
            || (point.head().is_none() && atoms.len() > 1 && atoms.iter().all(|atom| *atom.op() != Op::Apply))
    }

    /// Adds the class facts at the points among the graph's first `count` terms.
    pub fn add_class_facts(&mut self, sharpness: Sharpness, count: usize) {
        let mut terms: Vec<Term> = self.graph.terms().iter().take(count).copied().collect();
        terms.retain(|term| !self.has_all_summands || !term.mentions(summation_index()));
        let mut uses: Vec<(Term, Term)> = terms.iter().copied().filter_map(application).collect();
        let gradient_points =
            terms.iter().filter(|term| *term.op() == Op::Apply && term.is(Sort::Vector)).map(|term| term.args()[1]);
        let mut anchors: Vec<Term> = gradient_points.collect();
        for &term in &terms {
            match term.op() {
                Op::Prox => self.add_axiom(Schema::ProxOptimality, &[term], &[], 1.0),
                Op::Project => self.add_axiom(Schema::ProjectionInside, &[term], &[], 1.0),
                Op::UnitVector => self.add_axiom(Schema::UnitVector, &[], &[], 1.0),
                _ => {}
            }
        }
        let geometry = self.geometry.clone();
        let members: Vec<&Theorem> = geometry.iter().filter(|fact| *fact.conclusion().op() == Op::Member).collect();
        for minimizer in geometry.iter().filter(|fact| *fact.conclusion().op() == Op::Minimizes) {
            self.add_minimizer_facts(minimizer, &members, &mut uses, &mut anchors, sharpness);
        }
        let geometry = self.geometry.clone();
        for member in geometry.iter().filter(|fact| *fact.conclusion().op() == Op::Member) {
            for &projection in
                terms.iter().filter(|term| *term.op() == Op::Project && term.args()[0] == member.conclusion().args()[1])
            {
                self.add_axiom(
                    Schema::ProjectionAngle,
                    &[projection, member.conclusion().args()[0]],
                    std::slice::from_ref(member),
                    1.0,
                );
            }
        }
        uses.extend(geometry.iter().filter_map(|fact| application(fact.conclusion())));
        for subgradient in geometry.iter().filter(|fact| *fact.conclusion().op() == Op::InSubdifferential) {
            self.add_subgradient_facts(subgradient, &uses, sharpness);
            anchors.push(subgradient.conclusion().args()[2]);
        }
        // A class of a defined function speaks of its parts, wherever those are used.
        let subjects = self.context.laws.iter().filter(|known| {
            matches!(known.law.formula.fact.op(), Op::Is(_))
                && known.law.formula.variables.is_empty()
                && known.standing <= Standing::Assumed
        });
        for function in
            subjects.map(|known| known.law.formula.fact.args()[0]).filter(|function| function.head().is_none())
        {
            if uses.iter().all(|(used, _)| *used != function) || sharpness > Sharpness::Textbook {
                let points = self.points_of(&parts(function), &uses, sharpness);
                uses.extend(points.into_iter().map(|point| (function, point)));
            }
        }
        let anchors: Vec<Term> = anchors.into_iter().map(|anchor| self.canonical(anchor)).collect();
        let mut families: Vec<Term> = Vec::new();
        for (function, _) in &uses {
            families.extend(families.iter().all(|known| !same_family(*known, *function)).then_some(*function));
        }
        families.into_iter().for_each(|family| self.add_family_facts(family, &uses, &anchors, sharpness));
    }

    fn add_family_facts(&mut self, family: Term, uses: &[(Term, Term)], anchors: &[Term], sharpness: Sharpness) {
        let points = self.points_of(&[family], uses, sharpness);
        let mut known: Vec<Classes> = Vec::new();
        for (&u, &v) in points.iter().flat_map(|u| points.iter().map(move |v| (u, v))) {
            let [u_anchored, v_anchored] = [u, v].map(|point| anchors.contains(&self.canonical(point)));
            let used_there = uses
                .iter()
                .filter(|(used, point)| same_family(*used, family) && [u, v].contains(point))
                .map(|(used, _)| *used);
            // A draw that stands for a bound one is replaced by one that the points do not depend on.
            let is_special = |member: &Term| {
                member_draw(*member).is_none_or(|draw| {
                    draw.head().is_some_and(|name| !name.is_local() || u.mentions(name) || v.mentions(name))
                })
            };
            let general = member_draw(family).and_then(|draw| {
                let fresh = Symbol::fresh(draw.checked_sort()?, &[u, v]).into();
                Some(family.transform(|term, _| (term == draw).then_some(fresh)))
            });
            for member in used_there.filter(is_special).chain(general).collect::<Vec<_>>() {
                if !self.is_new(Once::Atom, &[member, u, v, (sharpness as i64 + 4 * i64::from(v_anchored)).into()]) {
                    continue;
                }
                if known.iter().all(|classes| classes.function != member) {
                    known.push(self.classes(member, sharpness));
                }
                if let Some(classes) =
                    known.iter().find(|classes| classes.function == member && !classes.facts.is_empty())
                {
                    self.add_pair_facts(classes, [u, v], [u_anchored, v_anchored], sharpness);
                }
            }
        }
    }

    /// The facts that compare the value at u with the tangent at v.
    fn add_pair_facts(&mut self, classes: &Classes, [u, v]: [Term; 2], anchored: [bool; 2], sharpness: Sharpness) {
        let (function, differentiable) = (classes.function, classes.of(Class::Differentiable).next().is_some());
        let convexity = classes.convexity();
        if differentiable {
            self.differentiate(function);
        }
        if u == v {
            for lipschitz in classes.of(Class::Lipschitz).filter(|_| differentiable && anchored[0]) {
                self.add_axiom(Schema::ShortGradient, &[lipschitz.conclusion(), u], &[], 1.0);
            }
            let least = if convexity.is_empty() { Sharpness::Interpolation } else { Sharpness::Exhaustive };
            return self.add_gradient_step(classes, u, anchored[0] && sharpness >= least);
        }
        let is_anchor = (anchored[1] && differentiable) || sharpness == Sharpness::Exhaustive;
        let has = |class| classes.of(class).next().is_some();
        let is_weakly_convex = has(Class::LowerSmooth) && !has(Class::Smooth) && member_draw(function).is_none();
        let is_mixture = (!convexity.is_empty() || is_weakly_convex) && self.is_mixture(v);
        let has_tangent = is_anchor || is_mixture;
        for fact in classes.facts.iter().map(Theorem::conclusion) {
            let Op::Is(class) = fact.op() else { continue };
            let applies = match class {
                Class::Lipschitz if function.is(Sort::Function) => {
                    !self.graph.holds(Term::new(Op::UnitVector, &[]), usize::MAX)
                        && (!differentiable || sharpness >= Sharpness::Interpolation)
                }
                _ if function.is(Sort::Operator) => u < v,
                Class::UpperSmooth => is_anchor || (is_mixture && sharpness >= Sharpness::Interpolation),
                Class::LowerSmooth => has_tangent && convexity.is_empty(),
                Class::Smooth => u < v && anchored == [true, true],
                _ => false,
            };
            if applies {
                let hinted = self
                    .context
                    .shared
                    .class_hints
                    .iter()
                    .any(|hint| hint == class || (*hint == Class::Smooth && *class == Class::UpperSmooth));
                self.add_axiom(Schema::Meaning, &[fact, u, v], &[], if hinted { 0.5 } else { 1.0 });
            }
        }
        let schema = if differentiable { Schema::GradientIsSubgradient } else { Schema::SubgradientExists };
        if let Some(slope) =
            (has_tangent && !convexity.is_empty()).then(|| self.context.axiom(schema, &[function, v])).flatten()
        {
            let vector = slope.conclusion().args()[0];
            // Plain convexity gives Jensen's inequality without any inner product.
            let plain = classes.of(Class::Convex).take(usize::from(is_mixture));
            for convex in convexity.iter().copied().chain(plain) {
                self.add_axiom(
                    Schema::Support,
                    &[convex.conclusion(), vector, v, u],
                    std::slice::from_ref(&slope),
                    1.0,
                );
            }
            for lipschitz in classes.of(Class::Lipschitz).filter(|_| !differentiable) {
                self.add_axiom(
                    Schema::ShortGradient,
                    &[lipschitz.conclusion(), v, vector],
                    std::slice::from_ref(&slope),
                    1.0,
                );
            }
        }
        if sharpness == Sharpness::Exhaustive || (sharpness == Sharpness::Interpolation && anchored != [false, false]) {
            let lowers = classes
                .of(Class::StronglyConvex)
                .chain(classes.of(Class::Convex))
                .chain(classes.of(Class::LowerSmooth).filter(|_| convexity.is_empty()));
            for (lower, upper) in
                lowers.flat_map(|lower| classes.of(Class::UpperSmooth).map(move |upper| (lower, upper)))
            {
                let cost = if *lower.conclusion().op() == Op::Is(Class::Convex) { 1.2 } else { 2.0 };
                self.add_axiom(Schema::Interpolation, &[lower.conclusion(), upper.conclusion(), u, v], &[], cost);
            }
        }
    }

    /// A lower bound on a function bounds its gradient through the point x − ∇f(x)/L.
    fn add_gradient_step(&mut self, classes: &Classes, point: Term, wanted: bool) {
        let function = classes.function;
        for upper in classes.of(Class::UpperSmooth).filter(|_| wanted).map(Theorem::conclusion) {
            let next = point - function.gradient_at(point) / upper.args()[1];
            self.add_axiom(Schema::Meaning, &[upper, next, point], &[], 1.5);
            for minimizer in self.geometry.clone().iter().filter(
                |fact| matches!(fact.conclusion().view(), (Op::Minimizes, &[_, minimized]) if minimized == function),
            ) {
                self.add_axiom(Schema::Meaning, &[minimizer.conclusion(), next], std::slice::from_ref(minimizer), 1.5);
            }
            let at_next = self.context.instances(|law| {
                let is_bound = law.formula.variables.len() == 1
                    && law.triggers().iter().all(|trigger| trigger.term.is(Sort::Real));
                law.triggers()
                    .iter()
                    .find_map(|trigger| unify(trigger.term, function.at(next), &law.formula.variables))
                    .filter(|_| is_bound)
            });
            at_next.collect::<Vec<_>>().into_iter().for_each(|bound| self.add(bound, 1.5));
        }
    }
}
