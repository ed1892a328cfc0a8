//! Rules, requirements and checks to their compiled form.

use super::compile::Compiler;
use super::{
    Bound, Certified, Check, Comparison, Goal, Matcher, Piece, Program, Quantifier, Requirement, Rule, Source,
};
use crate::numeric::plan::{self, Index, Part, Plan, Trust, is_discrete, lower, variables_of};
use crate::term::{Formula, Op, Role, Sort, Symbol, Term};

/// How many of a formula's points are sampled around.
const MAX_LANDMARKS: usize = 8;

/// `None` if some assumption cannot be evaluated.
pub fn compile(plan: &Plan, steps: &[Formula]) -> Option<Program> {
    let mut compiler = Compiler::new(plan);
    for rule in &plan.rules {
        let (unknown, rule) = (compiler.unknown(rule.target.symbol), compiler.rule(rule)?);
        compiler.program.unknowns[unknown].rules.push(rule);
    }
    compiler.landscape()?;
    for (formula, trust) in &plan.checks {
        let distrusts_ties = *trust == Trust::None && formula.variables.is_empty() && formula.fact.mentions_process();
        let check = Check { distrusts_ties, ..compiler.check(formula)? };
        compiler.program.assumptions.push((check, *trust));
        if *trust == Trust::None || !formula.variables.iter().all(|variable| is_discrete(*variable)) {
            compiler.anchor(formula);
        }
    }
    for step in steps {
        let checks = lower(step).and_then(|checks| checks.iter().map(|check| compiler.check(check)).collect());
        compiler.program.steps.push(checks);
    }
    if compiler.program.centers.is_empty() {
        compiler.program.centers.push(String::new());
    }
    Some(compiler.program)
}

impl Compiler<'_> {
    fn comparison(&mut self, fact: Term) -> Option<Comparison> {
        let (&Op::Relation(relation), &[left, right]) = fact.view() else { return None };
        Some(Comparison { left: self.node(left)?, relation, right: self.node(right)? })
    }

    fn comparisons(&mut self, facts: &[Term]) -> Option<Vec<Comparison>> {
        let relation = |fact: &Term| match fact.view() {
            (Op::Member, &[point, set]) => point.equals(Term::new(Op::Project, &[set, point])),
            _ => *fact,
        };
        facts.iter().map(|fact| self.comparison(relation(fact))).collect()
    }

    /// Over the variables of some terms, but for those that are `bound` already.
    fn quantifier(&mut self, terms: &[Term], conditions: &[Term], bound: &[Symbol]) -> Option<Quantifier> {
        let mut variables: Vec<_> = terms.iter().chain(conditions).flat_map(|term| variables_of(*term)).collect();
        variables.retain(|variable| !bound.contains(variable));
        variables.sort_by_key(|variable| (variable.name(), variable.serial(), *variable));
        variables.dedup();
        let mut over = Quantifier { conditions: self.comparisons(conditions)?, ..Quantifier::default() };
        for variable in variables {
            let slot = self.slot(variable);
            match variable.sort() {
                Sort::Natural => over.indexes.push((variable, slot)),
                Sort::Draw(_) => over.draws.push((slot, self.population(variable))),
                Sort::Real => over.reals.push((variable, slot)),
                Sort::Vector => over.vectors.push(slot),
                _ => return None,
            }
        }
        if !over.vectors.is_empty() {
            let point = |term: Term| if *term.op() == Op::Apply { term.args()[1] } else { term };
            let points = terms
                .iter()
                .flat_map(|term| term.subterms())
                .filter(|term| matches!(term.op(), Op::Apply | Op::Symbol(_)));
            for point in points.map(point).filter(|point| point.is(Sort::Vector) && point.is_closed()) {
                if over.landmarks.len() < MAX_LANDMARKS && variables_of(point).all(is_discrete) {
                    let node = self.node(point)?;
                    over.landmarks.extend(Some(node).filter(|node| !over.landmarks.contains(node)));
                }
            }
        }
        Some(over)
    }

    fn check(&mut self, formula: &Formula) -> Option<Check> {
        let over = self.quantifier(&[formula.fact], &formula.conditions, &[])?;
        Some(Check { comparison: self.comparison(formula.fact)?, over, distrusts_ties: false })
    }

    fn anchor(&mut self, formula: &Formula) {
        let is_point = |symbol: &&Symbol| symbol.sort() == Sort::Vector && symbol.role() != Role::Variable;
        for symbol in formula.fact.symbols().iter().filter(is_point) {
            let unknown = self.unknown(*symbol);
            self.program.unknowns[unknown].is_anchored = true;
        }
    }

    fn rule(&mut self, rule: &plan::Rule) -> Option<Rule> {
        let (mut indexes, mut member, mut bound) = (smallvec::SmallVec::new(), None, Vec::new());
        for arg in rule.target.term.args() {
            match Index::of(*arg) {
                Some(Index { variable: Some(variable), stride, offset }) if !bound.contains(&variable) => {
                    bound.push(variable);
                    let slot = self.slot(variable);
                    if arg.is(Sort::Real) {
                        indexes.push(Matcher::Bind { slot, stride, offset })
                    } else {
                        member = Some(slot)
                    }
                }
                _ if arg.is(Sort::Real) => indexes.push(Matcher::Equal(self.subscript(*arg)?)),
                _ => return None,
            }
        }
        let is_bound = matches!(rule.source, plan::Source::Bound { .. });
        let guards = if is_bound { Vec::new() } else { self.comparisons(&rule.guards)? };
        Some(Rule { indexes, member, guards, source: self.source(rule, &bound)? })
    }

    fn source(&mut self, rule: &plan::Rule, bound: &[Symbol]) -> Option<Source> {
        Some(match &rule.source {
            plan::Source::Value(value) => Source::Value(self.node(*value)?),
            plan::Source::Given(value) => Source::Given(*value),
            plan::Source::Center(symbol) => Source::Center(self.center(*symbol)),
            plan::Source::Argmin(parts, set) => {
                let (parts, set) = (self.parts(parts)?, set.map_or(Some(None), |set| self.set(set).map(Some))?);
                if let Some(set) = set.filter(|_| parts.iter().all(|part| matches!(part.1, Piece::Linear(_)))) {
                    self.program.sets[set].is_restricted = true;
                }
                Source::Argmin(parts, set)
            }
            plan::Source::Root(variable, residual) => Source::Root(self.slot(*variable), self.node(*residual)?),
            plan::Source::Direction => Source::Direction,
            plan::Source::Noise => Source::Noise(self.population(rule.target.symbol)),
            plan::Source::Within(set) => Source::Within(self.set(*set)?),
            plan::Source::Bound { fraction, relation, is_soft } => {
                let (mut top, mut bottom) = ([None; 3], [None; 3]);
                let pairs = top.iter_mut().zip(&fraction.top).chain(bottom.iter_mut().zip(&fraction.bottom));
                for (node, term) in pairs.filter_map(|(node, term)| Some((node, (*term)?))) {
                    *node = Some(self.node(term)?);
                }
                let over = self.quantifier(&fraction.terms().collect::<Vec<_>>(), &rule.guards, bound)?;
                Source::Bound(Box::new(Bound { top, bottom, relation: *relation, is_soft: *is_soft, over }))
            }
        })
    }

    fn optional(&mut self, term: Option<Term>) -> Option<Option<usize>> {
        term.map_or(Some(None), |term| self.node(term).map(Some))
    }

    fn landscape(&mut self) -> Option<()> {
        let plan = self.plan;
        for &plan::Requirement { symbol, class, constant, reach } in &plan.requirements {
            let slots = constant.into_iter().flat_map(variables_of).map(|variable| self.slot(variable)).collect();
            let (model, constant) = (self.model(symbol), self.optional(constant)?);
            self.models(symbol)[model].requirements.push(Requirement { class, constant, slots, reach });
        }
        for (symbol, multiple) in &plan.anchors {
            let model = self.model(*symbol);
            self.program.operators[model].anchor = Some(*multiple);
        }
        for goal in &plan.goals {
            let member = |part: &Part| if let plan::Piece::Member(member) = part.piece { Some(member) } else { None };
            let over = self.quantifier(&goal.parts.iter().filter_map(member).collect::<Vec<_>>(), &[], &[])?;
            let (parts, set) = (self.parts(&goal.parts)?, goal.set.map(|set| self.model(set)));
            for (_, piece) in &parts {
                if let Piece::Member(callee) = piece {
                    self.program.functions[callee.model].is_restricted = true;
                }
            }
            self.program.goals.push(Goal { parts, set, is_minimum: goal.is_minimum, over });
        }
        for formula in &plan.certified {
            let (&Op::Is(class), &[function, ref constant @ ..]) = formula.fact.view() else { return None };
            let (parts, constant) = (self.parts(&Part::all(function)?)?, self.optional(constant.first().copied())?);
            let over = self.quantifier(&[formula.fact], &[], &[])?;
            self.program.certified.push(Certified { parts, class, constant, over });
        }
        self.program.fitted = plan.fitted.map(|symbol| self.model(symbol));
        Some(())
    }
}
