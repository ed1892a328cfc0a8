//! The families of inequalities that the kernel offers for each function, operator and set, at the points that occur.

use std::rc::Rc;

use super::atoms::Atoms;
use super::classes::{convexity, curvatures, strongest};
use super::family::{Domain, Family, Member, variable, variables, vector};
use super::known::{Outcome, apply, axiom, instance};
use super::{Known, is_parameter};
use crate::kernel::{Form, Rule, Schema, Sign, Theorem, choices, lower_curvature, render, upper_curvature};
use crate::search::holes::limits::FACTS;
use crate::term::{Class, Fold, Op, Relation, Set, Sort, Symbol, Term};

/// A function or operator, a point, and a subgradient or the value there.
pub type Oracle = [Term; 3];
pub type Region = Vec<(Rc<Form>, Relation)>;

pub struct Gathered {
    pub families: Vec<Family>,
    pub region: Region,
    pub oracles: Vec<Oracle>,
    pub members: Vec<(Term, Term)>,
}

/// Builds the families once the equations are solved.
struct Builder<'a> {
    known: &'a mut Known,
    atoms: &'a mut Atoms,
    /// Each function or operator with a point at which it is asked, earliest first.
    points: Vec<(Term, Term)>,
    /// Each function with a point and a subgradient there, as the fact spells them.
    subgradients: Vec<Oracle>,
    /// Each set with a point of it.
    members: Vec<(Term, Term)>,
    families: Vec<Family>,
}

pub fn families(known: &mut Known, atoms: &mut Atoms, symbols: &Set<Symbol>, facts: Vec<Theorem>) -> Outcome<Gathered> {
    let (points, subgradients, members, families) = Default::default();
    let mut builder = Builder { known, atoms, points, subgradients, members, families };
    let (open, ground): (Vec<_>, Vec<_>) = facts.into_iter().partition(|fact| !variables(fact.conclusion()).is_empty());
    let mut region = Vec::new();
    for theorem in ground {
        match theorem.conclusion().as_difference() {
            Some((difference, relation)) if is_parameter(difference) => {
                region.push((builder.known.form(difference)?, relation))
            }
            Some(_) => builder.add(theorem, Vec::new())?,
            None => builder.learn(theorem)?,
        }
    }
    for theorem in &open {
        let fixed = |term: &Term| *term.op() == Op::Apply && term.is_closed() && variables(*term).is_empty();
        for term in theorem.conclusion().subterms().into_iter().filter(fixed) {
            builder.atoms.read(builder.known, term)?;
        }
    }
    builder.survey()?;
    let relevant = |fact: &Term| fact.symbols().iter().any(|name| symbols.contains(name));
    let stated: Vec<Term> = builder.known.facts.iter().map(Theorem::conclusion).filter(relevant).collect();
    let mut subjects: Vec<Term> = Vec::new();
    for fact in stated {
        match fact.view() {
            (Op::Is(_), &[operator, ..]) if operator.is(Sort::Operator) => {
                builder.pairs(axiom(Schema::Meaning, &[fact, vector(0), vector(1)])?, operator)?
            }
            (Op::Is(_), &[function, ..]) if !subjects.contains(&function) => {
                subjects.push(function);
                builder.function(function)?;
            }
            (Op::Minimizes, _) => builder.minimizer(fact)?,
            _ => {}
        }
    }
    open.into_iter().try_for_each(|theorem| builder.universal(theorem))?;
    builder.projections()?;
    let mut oracles = builder.subgradients;
    for (map, point) in builder.points {
        if map.is(Sort::Operator) {
            oracles.push([map, point, map.at(point)]);
        } else if builder.known.is(map, Class::Differentiable) {
            oracles.push([map, point, map.gradient_at(point)]);
        }
    }
    Ok(Gathered { families: builder.families, region, oracles, members: builder.members })
}

impl Builder<'_> {
    fn add(&mut self, open: Theorem, domains: Vec<Domain>) -> Outcome<()> {
        self.families.extend(Family::new(self.known, self.atoms, open, domains)?);
        Ok(())
    }

    fn ask(&mut self, function: Term, point: Term) -> Outcome<()> {
        let asked = (function, render(&*self.atoms.read(self.known, point)?, Sort::Vector));
        if !self.points.contains(&asked) {
            self.points.push(asked);
        }
        Ok(())
    }

    fn learn(&mut self, theorem: Theorem) -> Outcome<()> {
        match theorem.conclusion().view() {
            (Op::InSubdifferential, &[g, function, point]) if !self.subgradients.contains(&[function, point, g]) => {
                self.subgradients.push([function, point, g]);
                self.ask(function, point)?;
            }
            (Op::Member, &[point, set]) if !self.members.contains(&(set, point)) => self.members.push((set, point)),
            (Op::Minimizes, &[point, function, ref set @ ..]) => {
                self.members.extend(set.first().map(|set| (*set, point)));
                let parts = function
                    .symbols()
                    .iter()
                    .filter(|name| name.sort() == Sort::Function && name.subscripts().is_empty());
                parts.into_iter().try_for_each(|name| self.ask((*name).into(), point))?;
            }
            _ => {}
        }
        self.known.learn(theorem)
    }

    /// Finds the points, and the facts that atoms bring with them.
    fn survey(&mut self) -> Outcome<()> {
        let mut next = 0;
        while let Some(&atom) = self.atoms.list().get(next) {
            next += 1;
            match atom.view() {
                (Op::Apply, &[function, point]) => {
                    self.ask(if *function.op() == Op::Gradient { function.args()[0] } else { function }, point)?
                }
                (Op::Prox, &[_, function, _]) => {
                    let optimal = axiom(Schema::ProxOptimality, &[atom])?;
                    let fact = optimal.conclusion();
                    self.learn(optimal)?;
                    if self.known.is(function, Class::Differentiable) {
                        let equation = vec![axiom(Schema::SubgradientIsGradient, &[fact])?];
                        let unsolved = self.atoms.solve_equations(self.known, equation)?;
                        unsolved.into_iter().try_for_each(|theorem| self.add(theorem, Vec::new()))?;
                    }
                }
                (Op::Project, _) => self.learn(axiom(Schema::ProjectionInside, &[atom])?)?,
                _ if is_parameter(atom) => {}
                (Op::Min | Op::Max | Op::Abs, _) => {
                    for value in choices(atom).into_iter().flat_map(|(values, _)| values) {
                        self.add(axiom(Schema::ChoiceBound, &[atom, value])?, Vec::new())?;
                    }
                }
                (Op::Fold(Fold::Min | Fold::Max), &[_, last, _]) => {
                    let last = last.as_number().and_then(|last| last.to_i64()).unwrap_or(-1);
                    FACTS.check(last.max(0) as usize)?;
                    for index in 0..=last {
                        self.add(axiom(Schema::ExtremeBound, &[atom, index.into()])?, Vec::new())?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The points at which any function or operator in the term is asked; all points if it has none.
    fn points_of(&self, term: Term) -> Vec<Term> {
        let is_map = |name: &&Symbol| matches!(name.sort(), Sort::Function | Sort::Operator);
        let maps: Vec<&Symbol> = term.symbols().iter().filter(is_map).collect();
        let asked =
            self.points.iter().filter(|(map, _)| maps.is_empty() || maps.iter().any(|name| map.mentions(**name)));
        let mut seen = Set::default();
        asked.map(|(_, point)| *point).filter(|point| seen.insert(*point)).collect()
    }

    fn domain(number: usize, points: Vec<Term>) -> Domain {
        let member = |(at, point): (usize, Term)| Member {
            values: vec![point],
            place: super::naming::moves(point).then_some(at),
            forms: Vec::new(),
        };
        (vec![variable(Sort::Vector, number)], points.into_iter().enumerate().map(member).collect())
    }

    fn members_of(&self, set: Term) -> Vec<Term> {
        self.members.iter().filter(|(other, _)| *other == set).map(|(_, point)| *point).collect()
    }

    fn pairs(&mut self, open: Theorem, map: Term) -> Outcome<()> {
        self.add(open, [0, 1].map(|number| Self::domain(number, self.points_of(map))).into())
    }

    /// Variable 0 for each point of the function, with variable 2 for a subgradient there.
    fn subgradient_domain(&mut self, function: Term) -> Outcome<Domain> {
        let mut members = Vec::new();
        let mut stated = Vec::new();
        for [_, point, g] in self.subgradients.clone().into_iter().filter(|fact| fact[0] == function) {
            stated.push((self.known.normalizer.canonical(point)?, vec![point, g]));
        }
        for plain in Self::domain(0, self.points_of(function)).1 {
            let point = plain.values[0];
            let mut here: Vec<Vec<Term>> =
                stated.iter().filter(|fact| fact.0 == point).map(|fact| fact.1.clone()).collect();
            if here.is_empty() {
                let exists = axiom(Schema::SubgradientExists, &[function, point])?;
                here.push(vec![point, exists.conclusion().args()[0]]);
                self.known.learn(exists)?;
            }
            members.extend(here.into_iter().map(|values| Member { values, ..plain.clone() }));
        }
        Ok(([0, 2].map(|number| variable(Sort::Vector, number)).into(), members))
    }

    fn function(&mut self, function: Term) -> Outcome<()> {
        let [u, v, g] = [0, 1, 2].map(vector);
        let ([lower, upper], lipschitz) =
            (curvatures(self.known, function), strongest(self.known, function, &[Class::Lipschitz]));
        let convex = convexity(self.known, function);
        if !self.known.is(function, Class::Differentiable) {
            let Some(convex) = convex else { return Ok(()) };
            let domain = self.subgradient_domain(function)?;
            if let Some(lipschitz) = lipschitz {
                self.add(axiom(Schema::ShortGradient, &[lipschitz, u, g])?, vec![domain.clone()])?;
            }
            return self.add(
                axiom(Schema::Support, &[convex, g, u, v])?,
                vec![domain, Self::domain(1, self.points_of(function))],
            );
        }
        if let Some(lipschitz) = lipschitz {
            self.add(axiom(Schema::ShortGradient, &[lipschitz, u])?, vec![Self::domain(0, self.points_of(function))])?;
        }
        let open = match (lower, upper) {
            (Some(lower), Some(upper)) => {
                let interpolation = axiom(Schema::Interpolation, &[lower, upper, u, v])?;
                let width =
                    lower_curvature(lower).zip(upper_curvature(upper)).map(|((_, least), (_, most))| most - least);
                // With equal curvatures the interpolation inequality says nothing of values.
                if width.is_some_and(|width| self.known.form(width).is_ok_and(|width| width.is_zero())) {
                    self.pairs(axiom(Schema::Meaning, &[upper, u, v])?, function)?;
                }
                interpolation
            }
            (Some(_), None) if let Some(convex) = convex => {
                let tangent = axiom(Schema::GradientIsSubgradient, &[function, u])?;
                Theorem::new(Rule::Cut, &[axiom(Schema::Support, &[convex, function.gradient_at(u), u, v])?, tangent])?
            }
            (Some(class), None) | (None, Some(class)) => axiom(Schema::Meaning, &[class, u, v])?,
            (None, None) => return Ok(()),
        };
        self.pairs(open, function)
    }

    /// What the optimality condition does not already say.
    fn minimizer(&mut self, fact: Term) -> Outcome<()> {
        let (function, set, u) = (fact.args()[1], fact.args().get(2), vector(0));
        let convex = function.head().is_some() && convexity(self.known, function).is_some();
        if convex && (set.is_none() || self.known.is(function, Class::Differentiable)) {
            return Ok(());
        }
        let least = axiom(Schema::Meaning, &[fact, u])?;
        let open = set.is_none().then(|| self.sharpened(&least, function, u)).flatten().unwrap_or(least);
        let points = set.map_or_else(|| self.points_of(function), |set| self.members_of(*set));
        self.add(open, vec![Self::domain(0, points)])
    }

    /// From a floor under a function at any point `u`: a gradient step from `u` stays above it too.
    fn sharpened(&self, floor: &Theorem, function: Term, u: Term) -> Option<Theorem> {
        let upper = strongest(self.known, function, &[Class::UpperSmooth])?;
        let ((_, most), slope) = (upper_curvature(upper)?, function.gradient_at(u));
        let next = u - slope / most;
        let stepped = instance(&apply(Rule::Generalize(u.head()?), floor).ok()?, &[next]).ok()?;
        let goal = floor.conclusion().as_difference()?.0.at_least(slope.norm_squared() / (most * 2));
        let parts = [axiom(Schema::Meaning, &[upper, next, u]).ok()?, stepped];
        self.known.combine(goal, Sign::Sum(vec![Sign::Fact(0), Sign::Fact(1)]), &parts).ok()
    }

    /// A fact about all points, all points of a set, or all subgradients.
    fn universal(&mut self, open: Theorem) -> Outcome<()> {
        let sharp = open.conclusion().subterms().into_iter().find_map(|term| match term.view() {
            (Op::Apply, &[function, u]) if term.is(Sort::Real) && !variables(u).is_empty() => {
                self.sharpened(&open, function, u)
            }
            _ => None,
        });
        let open = sharp.unwrap_or(open);
        let fact = open.conclusion();
        let (mut domains, mut names) = (Vec::new(), variables(fact));
        for need in open.hypotheses() {
            if let (Op::InSubdifferential, &[g, function, point]) = need.view()
                && let Some(pair) = [point, g]
                    .map(Term::head)
                    .into_iter()
                    .map(|name| name.filter(|name| names.contains(name)))
                    .collect::<Option<Vec<_>>>()
            {
                names.retain(|name| !pair.contains(name));
                domains.push((pair, self.subgradient_domain(function)?.1));
            }
        }
        for name in names {
            let points = match open.hypotheses().iter().filter(|need| need.mentions(name)).collect::<Vec<_>>()[..] {
                [] => self.points_of(fact),
                [need] if *need.op() == Op::Member && need.args()[0] == name.into() => self.members_of(need.args()[1]),
                _ => return Ok(()),
            };
            domains.push((vec![name], Self::domain(0, points).1));
        }
        if domains.len() > 2 { Ok(()) } else { self.add(open, domains) }
    }

    fn projections(&mut self) -> Outcome<()> {
        let all: Vec<Term> = self.atoms.list().iter().copied().filter(|atom| *atom.op() == Op::Project).collect();
        let mut sets = Set::default();
        for set in all.iter().map(|atom| atom.args()[0]).filter(|set| sets.insert(*set)) {
            let members = self.members_of(set);
            let (names, mut projected) = Self::domain(0, members.clone());
            projected.retain(|member| all.contains(&member.values[0]) && member.values[0].args()[0] == set);
            projected.iter_mut().for_each(|member| member.values[0] = member.values[0].args()[1]);
            let angle = axiom(Schema::ProjectionAngle, &[Term::new(Op::Project, &[set, vector(0)]), vector(1)])?;
            self.add(angle, vec![(names, projected), Self::domain(1, members)])?;
        }
        Ok(())
    }
}
