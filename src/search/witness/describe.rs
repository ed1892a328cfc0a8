//! A witness in one line.

use super::plan::is_added;
use super::problem::{Problem, populations};
use super::show::{show_object, show_value};
use crate::algebra::Rat;
use crate::kernel::at_points;
use crate::kernel::witness::{Case, Interval, Model, Number, Object, Refuted, Subject, WORK_LIMIT, Witness};
use crate::term::{Formula, Op, Relation, Role, Sort, Symbol, Term};

/// One line from which a reader can redo the counterexample, such as `f(x) = x, L = 1, eta = 1/4, x_0 = 1, k = 0`.
/// What the assumptions' own recurrences determine is left out, and members count from 1.
pub fn describe(refuted: &Refuted, assumptions: &[&Formula], goal: &Formula) -> String {
    let is_given = |name: &Symbol| refuted.witness().names.contains_key(name);
    if let Some(instance) = at_points(goal).filter(|instance| instance.variables.iter().all(is_given)) {
        return format!("{}, where {} fails", describe(refuted, assumptions, &instance), instance.fact);
    }
    let mut text = Description { witness: refuted.witness(), assumptions, parts: Vec::new() };
    let mut names = entangled(&Problem::new(assumptions, goal));
    let rank = |name: &Symbol| match name.sort() {
        _ if name.role() == Role::Variable => 3,
        Sort::Function | Sort::Operator | Sort::Set => 0,
        Sort::Real | Sort::Natural => 1,
        _ => 2,
    };
    names.sort_by_key(rank);
    let (functions, values) = names.split_at(names.partition_point(|name| rank(name) == 0));
    functions.iter().for_each(|name| text.add_name(*name));
    for population in populations(names.iter().copied()) {
        let chances = text.witness.populations.get(&population).filter(|chances| chances.len() > 1);
        text.parts
            .extend(chances.map(|chances| format!("{} has probabilities {}", population.name(), show_value(chances))));
    }
    values.iter().for_each(|name| text.add_name(*name));
    for (name, step, member) in &text.witness.outcome {
        let draw = label(*name, &step.iter().copied().map(Some).collect::<Vec<_>>());
        let value = text.coin_values(*name).map_or(Rat::from(*member as i64 + 1), |values| values[*member].clone());
        text.parts.push(format!("{draw} = {value}"));
    }
    if text.parts.is_empty() { "any values".to_owned() } else { text.parts.join(", ") }
}

/// The names of the step, and those that assumptions tie to them.
fn entangled(problem: &Problem) -> Vec<Symbol> {
    let names_of = |formula: &Formula| formula.fact.given(&formula.conditions).symbols();
    let fixed = |formula: &&Formula| names_of(formula).iter().filter(|name| name.role() != Role::Variable).collect();
    let mut found: Vec<&Symbol> = names_of(problem.goal).iter().collect();
    let mut open: Vec<Vec<&Symbol>> = problem.assumptions.iter().map(fixed).collect();
    while let Some(at) = open.iter().position(|names| names.iter().any(|name| found.contains(name))) {
        found.extend(open.swap_remove(at));
    }
    problem.names.iter().copied().filter(|name| found.contains(&name)).collect()
}

/// A name at these subscripts, with a letter for each that is open.
pub fn label(name: Symbol, at: &[Option<i64>]) -> String {
    let subscript = |(position, (index, sort)): (usize, (&Option<i64>, &Sort))| match index {
        Some(index) => Term::from(index + i64::from(*sort != Sort::Natural)),
        None => {
            Symbol::new(if position + 1 == at.len() { "k" } else { "s" }, 0, Sort::Natural, Role::Variable, &[]).into()
        }
    };
    let subscripts: Vec<Term> = at.iter().zip(name.subscripts()).enumerate().map(subscript).collect();
    as_plain(name, &subscripts).to_string()
}

/// A term that prints as this name with these subscripts, whatever their sorts.
fn as_plain(name: Symbol, subscripts: &[Term]) -> Term {
    let sorts = vec![Sort::Natural; subscripts.len()];
    Term::new(Op::Symbol(Symbol::new(name.name(), name.serial(), Sort::Real, Role::Fixed, &sorts)), subscripts)
}

struct Description<'a> {
    witness: &'a Witness,
    assumptions: &'a [&'a Formula],
    parts: Vec<String>,
}

impl<'a> Description<'a> {
    fn cases(&self, name: Symbol) -> &'a [Case] {
        self.witness.names.get(&name).map_or(&[], Vec::as_slice)
    }

    fn add_name(&mut self, name: Symbol) {
        let cases = self.cases(name);
        if name.subscripts().is_empty()
            && let Some(Case::Rule(rule)) = cases.first()
            && let Some(value) = self.value(name.into())
        {
            let is_exact = value.iter().all(|number| number.exact().is_some());
            let value = format!("{} = {}", label(name, &[]), show_value(&value));
            return self.parts.push(if is_exact { value } else { rule.fact.to_string() });
        }
        let mut added = Vec::new();
        for case in cases {
            if let Case::Rule(rule) = case {
                added.extend(self.add_rule(rule));
            }
        }
        self.add_given(name);
        added.dedup();
        added.into_iter().for_each(|name| self.add_name(name));
    }

    /// The entries that no rule gives.
    fn add_given(&mut self, name: Symbol) {
        let given = self
            .cases(name)
            .iter()
            .filter_map(|case| if let Case::Given(at, object) = case { Some((at, object)) } else { None });
        let given: Vec<(&Vec<Option<i64>>, &Object)> = given.collect();
        let covers = |wide: &[Option<i64>], at: &[Option<i64>]| {
            wide.iter().zip(at).all(|(wide, at)| wide.is_none() || wide == at)
        };
        // Every tuple of subscripts up to here is listed.
        let far = (i64::from(self.witness.horizon).max(2) + 1).min(match name.subscripts().len() {
            ..=1 => i64::MAX,
            2 => 300,
            _ => 12,
        });
        let mut shown: Vec<Vec<Option<i64>>> = Vec::new();
        for (position, (at, object)) in given.iter().enumerate() {
            let mut entries = vec![Vec::new()];
            for index in at.iter() {
                let options = index.map_or(0..=far, |index| index..=index);
                entries = entries
                    .iter()
                    .flat_map(|start| options.clone().map(move |next| [&start[..], &[Some(next)]].concat()))
                    .collect();
            }
            entries.retain(|entry| !self.is_ruled(name, entry) && !shown.iter().any(|other| covers(other, entry)));
            let repeats = given[position + 1..]
                .iter()
                .find(|(other, _)| covers(other, at))
                .is_some_and(|(_, other)| other == object);
            if repeats || entries.is_empty() {
                continue;
            }
            let agreed = |position: usize| {
                entries[0][position]
                    .filter(|index| *index < far && entries.iter().all(|entry| entry[position] == Some(*index)))
            };
            let is_endless = entries
                .iter()
                .any(|entry| entry.iter().zip(at.iter()).any(|(index, at)| at.is_none() && *index == Some(far)));
            let patterns = if is_endless {
                vec![(0..at.len()).map(|position| at[position].or(agreed(position))).collect()]
            } else {
                entries.clone()
            };
            for pattern in patterns {
                let whole = pattern.iter().filter(|index| index.is_none()).map(|_| far as usize + 1).product::<usize>();
                let is_rest =
                    shown.iter().any(|other| covers(&pattern, other)) || matches!(self.cases(name)[0], Case::Rule(_));
                let remark = if is_rest && entries.len() < whole { " otherwise" } else { "" };
                self.parts.push(show_object(&label(name, &pattern), name.sort(), object) + remark);
                shown.push(pattern);
            }
            if let Object::Term(term) = object {
                term.symbols().iter().filter(|name| is_added(**name)).for_each(|name| self.add_name(*name));
            }
        }
    }

    fn is_ruled(&self, name: Symbol, at: &[Option<i64>]) -> bool {
        self.cases(name).iter().any(|case| {
            let Case::Rule(rule) = case else { return false };
            let mut model = Model::new(self.witness, WORK_LIMIT / 100);
            let slots = Subject::of(rule).map(|subject| subject.slots).unwrap_or_default();
            let fits = slots.into_iter().zip(at.iter().flatten()).all(|((variable, start), index)| {
                model
                    .variables
                    .extend(variable.map(|variable| (variable, [Number::from(index - start)].into_iter().collect())));
                *index == start || variable.is_some() && *index > start
            });
            fits && model.all_hold(&rule.conditions).unwrap_or(false)
        })
    }

    /// Shows a rule that the assumptions do not state, and returns the added names in what it showed.
    fn add_rule(&mut self, rule: &Formula) -> Vec<Symbol> {
        let &[subject, value, ..] = rule.fact.args() else { return Vec::new() };
        let only_solves = rule.fact.subterms().iter().any(|term| *term.op() == Op::UnitVector);
        match rule.fact.op() {
            Op::InSubdifferential => self.parts.push(format!("{subject} the largest subgradient")),
            Op::Minimizes => self.parts.push(format!("{subject} the minimizer nearest 0")),
            _ if only_solves || self.assumptions.contains(&rule) => {}
            _ => {
                let value = self.pruned(value).unwrap_or(value.zero_like());
                let mut added: Vec<Symbol> =
                    value.subterms().iter().filter_map(|term| term.head()).filter(|name| is_added(*name)).collect();
                added.retain(|name| {
                    name.role() != Role::Variable && name.role() != Role::Drawn && self.coin_toss_of(*name).is_none()
                });
                let mut remark = String::new();
                let value = value.transform(|term, _| {
                    let toss = *term.args().first()?;
                    let (values, shown) = (self.coin_values(toss.head()?)?, as_plain(toss.head()?, toss.args()));
                    let Sort::Draw(population) = toss.head()?.sort() else { return None };
                    let chance = self.witness.populations.get(&population)?.first()?;
                    remark = format!(
                        " ({shown} is {} with probability {chance}, and otherwise {})",
                        values.first()?,
                        values.last()?
                    );
                    Some(shown)
                });
                if self.parts.iter().any(|part| part.ends_with(&remark)) {
                    remark.clear();
                }
                let guard = rule.conditions.iter().find(|fact| *fact.op() == Op::Relation(Relation::NotEqual));
                let guard = guard.map_or(String::new(), |guard| format!(" if {guard}"));
                self.parts.push(format!("{subject} = {value}{remark}{guard}"));
                return added;
            }
        }
        Vec::new()
    }

    /// The term without the added names that are 0 or 1 throughout; `None` if nothing is left.
    fn pruned(&self, term: Term) -> Option<Term> {
        let is_always = |term: Term, test: fn(&Rat) -> bool| {
            let fits =
                |case: &Case| matches!(case, Case::Given(_, Object::Numbers(numbers)) if numbers.iter().all(test));
            term.head().is_some_and(|name| {
                is_added(name) && name.role() != Role::Variable && self.cases(name).iter().all(fits)
            })
        };
        match term.view() {
            (Op::Add, parts) => parts.iter().filter_map(|part| self.pruned(*part)).reduce(|left, right| left + right),
            (Op::Mul, factors) => {
                let kept = factors.iter().filter(|factor| !(factor.is(Sort::Real) && is_always(**factor, Rat::is_one)));
                let mut kept = kept.map(|factor| self.pruned(*factor)).collect::<Option<Vec<_>>>()?;
                kept.retain(|factor| *factor != 1.into());
                Some(Term::product(&kept))
            }
            (Op::Abs, [inner]) => Some(self.pruned(*inner)?.under(Op::Abs)),
            _ => (term != term.zero_like() && !is_always(term, Rat::is_zero)).then_some(term),
        }
    }

    /// The sort of the added draw that picks this name's value, if it is a coin.
    fn coin_toss_of(&self, name: Symbol) -> Option<Sort> {
        name.subscripts()
            .first()
            .copied()
            .filter(|sort| matches!(sort, Sort::Draw(population) if population.name() == "toss") && is_added(name))
    }

    /// The values of the coin that this added draw tosses.
    fn coin_values(&self, toss: Symbol) -> Option<Vec<Rat>> {
        let coin =
            self.witness.names.keys().find(|name| is_added(toss) && self.coin_toss_of(**name) == Some(toss.sort()))?;
        let value = |case: &Case| {
            if let Case::Given(_, Object::Numbers(values)) = case { values.first().cloned() } else { None }
        };
        self.cases(*coin).iter().map(value).collect()
    }

    fn value(&self, term: Term) -> Option<Vec<Interval>> {
        let mut model = Model::new(self.witness, WORK_LIMIT / 100);
        let value = model.on_outcome(|model| model.value(term)).ok()?;
        Some(value.iter().map(|number| model.reals.enclose(number)).collect())
    }
}
