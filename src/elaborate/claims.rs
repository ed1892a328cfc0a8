//! Assumptions and claims.

use super::facts::Fact;
use super::scope::{Key, Known, Meaning};
use super::{Assumption, Elaborator, EntryId, Hint, Item, Step};
use crate::source::{Diagnostic, Severity, Span, nearest};
use crate::syntax::{self, Fault, FaultKind, Origin, Reading, Sign, Statement};
use crate::term::{Class, Formula, Op, Relation, Role, Sort, Symbol, Term};

/// A claim whose steps wait for the end of its proof.
#[derive(Default)]
pub struct Claim {
    span: Span,
    label: Option<(String, Span)>,
    conditions: Vec<Term>,
    inherited_conditions: usize,
    is_have: bool,
    facts: Vec<Fact>,
    /// Why its names or conditions are not known, which spoils the claims in its proof.
    spoiled: Option<Fault>,
    doubt: Option<String>,
}

impl Elaborator {
    /// Binds the formula's variables, adds its conditions and reads its facts.
    pub(super) fn formula(&mut self, formula: &syntax::Formula, conditions: &mut Vec<Term>) -> Reading<Vec<Fact>> {
        let (mark, inherited) = (self.scope.mark(), conditions.len());
        let hides_index = formula.variables.iter().any(|variable| {
            variable
                .first
                .factor()
                .and_then(|name| name.bare_name())
                .is_some_and(|name| self.scope.index(name).is_some())
        });
        let mut attempt = |this: &mut Self, keep_indexes| {
            this.leave(mark);
            conditions.truncate(inherited);
            let ranges = this.variables(&formula.variables, keep_indexes)?;
            this.conditions(&ranges, conditions)?;
            this.conditions(&formula.conditions, conditions)?;
            let stated = conditions.len();
            if let Err(fault) = this.conditions(&formula.premises, conditions) {
                conditions.truncate(stated);
                this.doubt = Some(format!("its premise was left out: {}", fault.diagnostic.message));
            }
            Ok(this.facts(&formula.facts))
        };
        let reads =
            |facts: &Reading<Vec<Fact>>| facts.as_ref().is_ok_and(|facts| facts.iter().all(|fact| fact.term.is_ok()));
        // `for all k` binds a vector, unless only an index makes sense; a document means the index.
        let keep_indexes = self.in_document();
        let first = attempt(self, keep_indexes);
        if reads(&first) || !hides_index || keep_indexes { first } else { attempt(self, true) }
    }

    /// A display `NAME := TERM` or `TERM =: NAME` defines the name if it is new. Returns what else the display states.
    pub(super) fn defining(&mut self, formula: &syntax::Formula) -> Option<syntax::Formula> {
        let [chain] = &formula.facts[..] else { return None };
        if self.origin != Origin::Display || !formula.conditions.is_empty() {
            return None;
        }
        let is_new = |side: &syntax::Sum| {
            let Some([name] | [name, _]) = side.factors() else { return false };
            self.lookup(name).is_none() && name.name().is_some_and(|name| !syntax::is_operator_word(name))
        };
        let (head, value, rest) = match &chain.links[..] {
            [link, rest @ ..] if link.sign == Sign::Defines && is_new(&chain.first) => {
                (&chain.first, &link.right, syntax::Chain { first: link.right.clone(), links: rest.to_vec() })
            }
            [rest @ .., link] if link.sign == Sign::Defines && is_new(&link.right) => {
                let value = rest.last().map_or(&chain.first, |last| &last.right);
                (&link.right, value, syntax::Chain { first: chain.first.clone(), links: rest.to_vec() })
            }
            _ => return None,
        };
        self.define(head, &Ok(value.clone()));
        Some(syntax::Formula {
            facts: Some(rest).filter(|rest| !rest.links.is_empty()).into_iter().collect(),
            ..Default::default()
        })
    }

    pub(super) fn assume(&mut self, statement: &Statement, formula: Result<&syntax::Formula, &Fault>) {
        let (mark, first) = (self.scope.mark(), self.theory.entries.len());
        let mut conditions = Vec::new();
        let facts = formula.map_err(Fault::clone).and_then(|formula| self.formula(formula, &mut conditions));
        self.unbind(mark);
        let doubt = self.doubt.take().filter(|_| facts.is_ok());
        self.doubt_assumption(doubt, statement.span);
        let name = statement.label.as_ref().map(|(name, _)| name);
        let outcomes = facts.map_or_else(|fault| vec![Err(fault)], |facts| facts.into_iter().map(Ok).collect());
        let mut reported = false;
        for outcome in outcomes {
            let added = outcome.and_then(|fact| {
                if let Some((_, span)) = fact.hints.first() {
                    return Err(Fault::malformed(*span, "an assumption takes no hints"));
                }
                self.doubt_assumption(fact.doubt, statement.span);
                self.assumption(fact.term?, &conditions, fact.span, name)
            });
            if let Err(fault) = added {
                if !std::mem::replace(&mut reported, true) {
                    self.report(fault);
                }
                self.misread.insert(statement.span);
                self.lose_assumption();
                if self.theory.sources.text(statement.span).contains(" is ") {
                    self.scope.known.push(Known::LostClass);
                }
            }
        }
        self.bind_label(&statement.label, (first..self.theory.entries.len()).collect());
    }

    /// Later steps rest on the likelier reading, so the author is told, and none of them is refuted.
    fn doubt_assumption(&mut self, doubt: Option<String>, span: Span) {
        if let Some(doubt) = doubt {
            if !self.is_inferred() {
                self.theory.diagnostics.push(Diagnostic::new(Severity::Warning, span, &doubt));
            }
            self.scope.known.push(Known::Incomplete(doubt));
        }
    }

    pub(super) fn assumption(
        &mut self,
        fact: Term,
        conditions: &[Term],
        span: Span,
        name: Option<&String>,
    ) -> Reading<()> {
        self.sizes.check(fact, span)?;
        let formula = Formula::new(conditions.to_vec(), fact);
        if let Some(hole) = fact.given(conditions).symbols().iter().find(|symbol| symbol.role() == Role::Hole) {
            return Err(Fault::malformed(
                span,
                format!("the hole `?{}` can stand only in a claim or a definition", hole.name()),
            ));
        }
        self.check_subscripts(fact, conditions, span)?;
        self.check_dependence(fact, conditions, span)?;
        if *fact.op() == Op::Minimizes
            && conditions.is_empty()
            && fact.args()[0]
                .symbols()
                .iter()
                .all(|name| name.role() != Role::Variable || fact.args()[1].mentions(*name))
        {
            self.scope.known.push(Known::Minimizer(fact));
        }
        self.scope.assumptions += 1;
        self.push(Item::Assumption(Assumption { formula }), span, name);
        Ok(())
    }

    /// Reads a claim and leaves its variables in scope for its proof.
    pub(super) fn claim(&mut self, statement: &Statement, formula: &Reading<syntax::Formula>) -> Claim {
        if let Some(doubt) = statement.doubt.as_ref().filter(|_| self.origin == Origin::Display) {
            self.theory.diagnostics.push(Diagnostic::new(Severity::Warning, statement.span, doubt));
        }
        let outer = self.enclosing_claim();
        let conditions = outer.map_or_else(Vec::new, |outer| outer.conditions.clone());
        let (spoiled, outer_doubt) = outer.map_or((None, None), |outer| (outer.spoiled.clone(), outer.doubt.clone()));
        let mut claim = Claim {
            span: statement.span,
            label: statement.label.clone(),
            inherited_conditions: conditions.len(),
            conditions,
            is_have: outer.is_some(),
            ..Claim::default()
        };
        let formula = spoiled.as_ref().map_or(formula.as_ref(), Err).map_err(Fault::clone);
        let hidden = formula.as_ref().map_or_else(|_| Vec::new(), |formula| self.hidden_by(formula));
        let mut facts = match self.facts_read.take() {
            Some(facts) => Ok(facts),
            None => formula.and_then(|formula| self.formula(formula, &mut claim.conditions)),
        };
        for fact in facts.iter_mut().flatten() {
            let Ok(term) = fact.term else { continue };
            if self.scope.has_lost_expectation() {
                let message = "because of an earlier error, it is not known what is random";
                fact.term = Err(Fault::new(FaultKind::Inherited, fact.span, message));
            } else if let Some(name) = hidden.iter().find(|name| self.depends_on(term, **name)) {
                fact.doubt =
                    Some(format!("this formula has two readings: `{name}` may be a new name, or the declared one"));
            }
        }
        claim.doubt = self.doubt.take().or(outer_doubt);
        claim.facts = facts.unwrap_or_else(|fault| {
            claim.spoiled = Some(Fault::new(
                FaultKind::Inherited,
                statement.span,
                "the claim that this proof belongs to was not read",
            ));
            let span = fault.diagnostic.span;
            vec![Fact::failed(
                fault,
                if self.in_document() && span.file == statement.span.file { span } else { statement.span },
            )]
        });
        // A claim with an error has no steps.
        let is_error = |fault: &&Fault| !self.is_repeat(fault) && !self.is_excused(fault);
        if let Some(error) = claim.facts.iter().filter_map(|fact| fact.term.as_ref().err()).find(is_error).cloned() {
            self.report(error);
            self.spoil_display();
            claim.facts.clear();
        }
        if let Some((name, span)) = &claim.label {
            self.bind(Key::Label(name.clone()), Meaning::Entries(Vec::new()), *span);
        }
        claim
    }

    /// The declared names that a display's `\forall` binds anew.
    fn hidden_by(&self, formula: &syntax::Formula) -> Vec<Symbol> {
        let declared = formula.variables.iter().filter_map(|name| self.scope.symbol(name.first.factor()?.bare_name()?));
        declared.filter(|name| self.in_document() && name.role() != Role::Variable).collect()
    }

    /// Whether a fact uses a name through a definition, or has a vector that an assumed equation ties to it.
    fn depends_on(&self, fact: Term, name: Symbol) -> bool {
        let is_shared = |other: &Symbol| other.sort() == Sort::Vector && fact.mentions(*other);
        let ties = |assumed: Term| {
            *assumed.op() == Op::Relation(Relation::Equal)
                && assumed.mentions(name)
                && assumed.symbols().iter().any(is_shared)
        };
        fact.mentions(name) || self.theory.assumptions(self.theory.entries.len()).any(|(_, assumed)| ties(assumed.fact))
    }

    /// Whether a formula with this fault is listed as not checked, instead of being an error.
    fn is_excused(&self, fault: &Fault) -> bool {
        match fault.kind {
            FaultKind::Outside => self.in_document(),
            FaultKind::Undeclared(..) | FaultKind::IllTyped => self.in_document() && self.origin != Origin::Display,
            FaultKind::Clash => matches!(self.origin, Origin::Inline | Origin::Guessed),
            _ => false,
        }
    }

    /// Adds the claim's steps, which see all that its proof states.
    pub(super) fn conclude(&mut self, claim: &Claim) {
        let closing = std::mem::replace(&mut self.statement, claim.span);
        let name = claim.label.as_ref().map(|(name, _)| name);
        let hints: Vec<Reading<Vec<_>>> = claim.facts.iter().map(|fact| self.hints(&fact.hints)).collect();
        let misread = hints.iter().find_map(|hints| hints.as_ref().err()).cloned();
        let mut first = None;
        for (fact, hints) in claim.facts.iter().zip(hints).filter(|_| misread.is_none()) {
            let item = match &fact.term {
                Ok(term) => {
                    if let Some(doubt) = fact.doubt.as_ref().filter(|_| !self.is_inferred()) {
                        self.theory.diagnostics.push(Diagnostic::new(Severity::Warning, fact.span, doubt));
                    }
                    let caveat = fact.doubt.as_ref().or(claim.doubt.as_ref()).or(self.scope.incomplete()).cloned();
                    Item::Step(Step {
                        formula: Formula::new(claim.conditions.clone(), *term),
                        inherited_conditions: claim.inherited_conditions,
                        hints: hints.unwrap_or_default(),
                        claim: *first.get_or_insert(self.theory.entries.len()),
                        continues_chain: fact.continues_chain,
                        is_have: claim.is_have,
                        sides: fact.sides,
                        refutable: caveat.is_none(),
                        caveat,
                    })
                }
                Err(fault) if self.is_repeat(fault) => Item::Unchecked { reason: fault.diagnostic.message.clone() },
                Err(fault) => Item::Unchecked { reason: fault.reason() },
            };
            if matches!(item, Item::Unchecked { .. }) {
                self.misread.insert(claim.span);
            }
            self.push(item, fact.span, name);
            if self.is_inferred() {
                // Without assumptions only pure algebra is proved, which earlier steps cannot help.
                let next = self.theory.entries.len();
                self.theory.entries[next - 1].visible_until = next;
            }
        }
        misread.into_iter().for_each(|fault| self.report(fault));
        self.statement = closing;
    }

    /// Makes the claim whose entries start at `first` known to the statements after it.
    pub(super) fn publish(&mut self, claim: &Claim, first: EntryId) {
        let steps =
            (first..self.theory.entries.len()).filter(|id| matches!(self.theory.entries[*id].item, Item::Step(_)));
        self.bind_label(&claim.label, steps.collect());
        claim.facts.iter().filter_map(|fact| fact.term.as_ref().ok()).for_each(|fact| self.learn_class(*fact));
    }

    /// A hint that names nothing is reported and left out, unless it looks like the start of another fact.
    fn hints(&mut self, written: &[(String, Span)]) -> Reading<Vec<(Hint, Span)>> {
        let mut hints = Vec::new();
        for (name, span) in written {
            let class = Class::ALL.into_iter().find(|class| class.name() == name).map(Hint::Class);
            let builtin = class.or((name == "induction").then_some(Hint::Induction));
            let binding = self.scope.get(&Key::Label(name.clone())).cloned();
            if let Some((Meaning::Entries(entries), at)) = binding.map(|binding| (binding.meaning, binding.name)) {
                self.theory.uses.push((*span, at));
                hints.push((Hint::Entries(entries), *span));
            } else if builtin.is_none() {
                let labels = self.scope.bindings().iter().filter_map(|binding| {
                    if let Key::Label(label) = &binding.key { Some(label.as_str()) } else { None }
                });
                let fault = Fault::malformed(*span, format!("nothing in scope is called `{name}`"));
                let base = name.split('_').next().unwrap_or(name);
                if !hints.is_empty()
                    && (name.parse::<f64>().is_ok() || (0..=2).any(|count| self.scope.name(base, count).is_some()))
                {
                    return Err(fault.help(
                        "a hint names an assumption, a claim or a class; another fact needs a claim of its own",
                    ));
                }
                let near = nearest(name, labels.chain(Class::ALL.map(Class::name)).chain(["induction"]));
                let fault = match (self.scope.ended.get(&Key::Label(name.clone())), near) {
                    (Some(ended), _) => {
                        fault.related(self.theory.names[*ended].declaration, "this name ended with its block")
                    }
                    (_, Some(near)) => fault.help(format!("did you mean `{near}`?")),
                    _ => fault.help("a hint names an assumption, a claim, a class or `induction`"),
                };
                self.report(fault);
            }
            hints.extend(builtin.map(|hint| (hint, *span)));
        }
        Ok(hints)
    }
}
