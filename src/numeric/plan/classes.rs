//! Assumptions that shape the functions and operators: classes, minimizers and zeros.

use super::lower::sign_condition;
use super::{Element, Goal, Part, Piece, Planner, Reach, Requirement, Source, Trust, variables_of};
use crate::algebra::Rat;
use crate::term::{Class, Formula, Op, Relation, Sort, Symbol, Term};

/// Pairs of a lower and an upper constant stop giving hints once there are this many.
const MOST_HINTS: usize = 2000;

impl Planner<'_> {
    pub(super) fn take_class(&mut self, formula: &Formula) -> Option<Trust> {
        let (&Op::Is(class), &[function, ref constant @ ..]) = formula.fact.view() else { return None };
        let constant = constant.first().copied();
        if let Some(constant) = constant {
            self.hints.push(Formula::new(formula.conditions.clone(), sign_condition(class, constant)));
        }
        let is_plain =
            constant.is_none_or(|constant| variables_of(constant).all(|name| matches!(name.sort(), Sort::Draw(_))));
        let mut require = |symbol: Symbol, reach: Reach| {
            self.plan.graph.add(None, &Element::all(constant.as_slice()));
            self.plan.requirements.push(Requirement { symbol, class, constant, reach });
        };
        if function.is(Sort::Operator) {
            let symbol = function.head().filter(|_| is_plain)?;
            require(symbol, Reach::Members);
            return Some(Trust::Guaranteed);
        }
        let parts = Part::all(function)?;
        let is_whole = matches!(parts[..], [only] if only.weight == 1.into());
        for (at, part) in parts.iter().filter(|part| is_plain && part.function().is_some()).enumerate() {
            let reach = match part.piece {
                _ if !is_whole && (at > 0 && class == Class::StronglyConvex) => continue,
                _ if !is_whole => Reach::Wish,
                Piece::Mean(_) => Reach::Mean,
                _ => Reach::Members,
            };
            require(part.function()?, reach);
        }
        formula.conditions.is_empty().then(|| {
            self.plan.certified.push(formula.clone());
            Trust::Guaranteed
        })
    }

    /// No function is more strongly convex than it is smooth; and a user's samples have their own constants.
    pub(super) fn relate_constants(&mut self) {
        let requirements = &self.plan.requirements;
        let is_upper =
            |class| matches!(class, Class::Smooth | Class::UpperSmooth | Class::Lipschitz | Class::Cocoercive);
        let is_lower = |class| matches!(class, Class::StronglyConvex | Class::StronglyMonotone);
        let bounds = |test: &dyn Fn(Class) -> bool| -> Vec<(&Requirement, Term)> {
            let own = requirements.iter().filter(|one| test(one.class) && one.reach != Reach::Wish);
            own.filter_map(|one| Some((one, one.constant?))).collect()
        };
        let (lowers, uppers) = (bounds(&is_lower), bounds(&is_upper));
        if self.premises.samples.is_some() {
            let declared = self.premises.declared.iter();
            let mut functions = uppers.iter().map(|(one, _)| &one.symbol).chain(declared);
            self.plan.fitted = functions.find(|symbol| symbol.sort() == Sort::Function).copied();
        }
        for (upper, most) in uppers {
            let most = if upper.class == Class::Cocoercive { Term::from(1) / most } else { most };
            let mut least = lowers.iter().filter(|(lower, _)| lower.symbol == upper.symbol).map(|(_, least)| *least);
            match self.premises.samples.filter(|_| self.plan.fitted == Some(upper.symbol)) {
                None if self.hints.len() >= MOST_HINTS => {}
                None => self.hints.extend(least.map(|least| Formula::new(Vec::new(), least.at_most(most)))),
                Some(samples) => {
                    let limits = samples.limits(upper.reach == Reach::Mean || upper.symbol.subscripts().is_empty());
                    let own = if upper.class == Class::Lipschitz { limits.slope } else { limits.upper };
                    if let Some(own) = num_rational::BigRational::from_float(own) {
                        let total = Term::from(Rat::from(own)) + least.next().unwrap_or(0.into());
                        self.hints.push(Formula::new(Vec::new(), most.equals(total)));
                    }
                }
            }
        }
    }

    /// Makes a minimizer, a stationary point, a zero or a fixed point the center of what it belongs to.
    pub(super) fn plant(&mut self, formula: &Formula) -> Option<Trust> {
        let is_plain = formula.variables.iter().all(|variable| matches!(variable.sort(), Sort::Draw(_)));
        if !is_plain || !formula.conditions.is_empty() {
            return None;
        }
        match formula.fact.view() {
            (Op::Minimizes, &[point, function, ref set @ ..]) => {
                let set = set.first().map_or(Some(None), |set| set.head().map(Some))?;
                self.plant_goal(point, Goal { parts: Part::all(function)?, set, is_minimum: true })?;
                Some(Trust::Guaranteed)
            }
            (Op::Relation(Relation::Equal), &[left, right]) => {
                self.plant_zero(left, right).or_else(|| self.plant_zero(right, left)).map(|()| Trust::Solved)
            }
            _ => None,
        }
    }

    fn plant_zero(&mut self, image: Term, value: Term) -> Option<()> {
        let image = if let (Op::Mean(_), [_]) = image.view() { image.open(&[])?.1 } else { image };
        let (Op::Apply, &[operator, point]) = image.view() else { return None };
        let multiple = [Term::zero(Sort::Vector), point].iter().position(|known| *known == value)? as f64;
        if let (Op::Gradient, &[function], 0.0) = (operator.op(), operator.args(), multiple) {
            return self.plant_goal(point, Goal { parts: Part::all(function)?, set: None, is_minimum: false });
        }
        let symbols: Vec<_> =
            operator.symbols().iter().filter(|symbol| symbol.sort() == Sort::Operator).copied().collect();
        self.place_at_center(point, &symbols)?;
        // The fixed points of a defined operator such as `u - eta A(u)` are zeros of the declared one.
        let multiple = if operator.head().is_some() { multiple } else { 0.0 };
        self.plan.anchors.extend(symbols.into_iter().map(|symbol| (symbol, multiple)));
        Some(())
    }

    fn plant_goal(&mut self, point: Term, goal: Goal) -> Option<()> {
        let weights: Vec<_> = goal.parts.iter().map(|part| part.weight).collect();
        if self.premises.samples.is_some() || weights.iter().any(|weight| variables_of(*weight).next().is_some()) {
            return None;
        }
        let functions = goal.parts.iter().map(|part| part.function()).collect::<Option<Vec<_>>>()?;
        self.place_at_center(point, &[functions, goal.set.into_iter().collect()].concat())?;
        self.plan.graph.add(None, &Element::all(&weights));
        self.plan.goals.push(goal);
        Some(())
    }

    fn place_at_center(&mut self, point: Term, symbols: &[Symbol]) -> Option<()> {
        let (target, first) =
            (Element::of(point).filter(|one| one.term.args().is_empty() || one.is_start())?, *symbols.first()?);
        let placed = self.plan.rules.iter().find_map(|rule| match rule.source {
            Source::Center(symbol) if rule.target == target => Some(symbol),
            _ => None,
        });
        if placed.is_none() {
            self.add(target, &[], Source::Center(first), &[]);
        }
        let root = self.plan.center_of(placed.unwrap_or(first));
        for symbol in symbols {
            let other = self.plan.center_of(*symbol);
            if other != root {
                self.plan.joined.insert(other, root);
            }
        }
        Some(())
    }
}
