//! The statements that a document and its declarations add up to.

use std::rc::Rc;

use super::display::{Context, Stated};
use super::inference::Inventory;
use super::notation::Notation;
use super::{Math, Setting};
use crate::source::{Excerpt, Span};
use crate::syntax::{
    self, Body, Chain, Declared, Dialect, Factor, Fault, FaultKind, Keyword, Origin, Passage, Reading, Statement,
};
use crate::term::{Map, Set};

/// What the statements make of a display.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Treatment {
    Skipped,
    Given,
    Checked,
}

#[derive(Default)]
pub struct Script {
    pub statements: Vec<Statement>,
    /// `None` if no document was read.
    pub displays: Option<Map<Span, Treatment>>,
    /// `None` unless the declarations were inferred.
    pub inventory: Option<Rc<Inventory>>,
}

/// What to do with a formula.
#[derive(Clone)]
pub enum Request {
    Given(Reading<Vec<Chain>>),
    Check(Reading<Vec<Chain>>),
    /// With a reason, it is listed as not checked.
    Skip(Option<String>),
}

#[derive(Default)]
pub struct Writer {
    pub script: Script,
    pub context: Context,
    /// The displays that some statement has used or skipped as a whole, and the formulas used from others.
    pub mentioned: Set<Span>,
    /// How many notations there were when each open section began.
    sections: Vec<usize>,
}

/// The facts of `if FACT, …`, from byte `from` on.
pub fn conditions(excerpt: &Excerpt, from: usize, dialect: Dialect) -> Reading<Vec<Chain>> {
    let mut tokens = syntax::tokens(excerpt, from, dialect)?;
    tokens.pop_if(|last| matches!(last.kind, syntax::Kind::Then | syntax::Kind::Period));
    let formula = syntax::formula(&syntax::pair(tokens, dialect)?, excerpt.whole())?;
    if !formula.variables.is_empty() || !formula.conditions.is_empty() {
        return Err(Fault::malformed(excerpt.whole(), "only plain facts can follow this `if`"));
    }
    Ok(formula.facts)
}

/// Each `\label` and `\tag` of a display, and where it stands.
pub fn labels(math: &Math) -> Vec<(String, Span)> {
    let Ok(excerpt) = &math.text else { return Vec::new() };
    let text = excerpt.text();
    let found = ["\\label{", "\\tag{"].into_iter().flat_map(|command| text.match_indices(command));
    found
        .filter_map(|(at, command)| {
            Some((text[at + command.len()..].split_once('}')?.0.trim().to_owned(), excerpt.span(at..at + 1)))
        })
        .collect()
}

/// The formula that a label at this place belongs to.
pub fn labelled(stated: &[Stated], label: Span) -> usize {
    stated.iter().rposition(|formula| formula.span.start <= label.start).unwrap_or(0)
}

impl Writer {
    pub fn fail(&mut self, fault: Fault) {
        let span = fault.diagnostic.span;
        self.script.statements.push(Statement::new(
            Body::Unreadable { fault, names: Vec::new() },
            span,
            Origin::Comment,
        ));
    }

    pub fn statement(&mut self, passage: &Passage, dialect: Dialect) {
        if passage.keyword == Some(Keyword::Notation) {
            return match Notation::new(&passage.excerpt, passage.body, dialect) {
                Ok(notation) => self.context.notations.push(notation),
                Err(fault) => self.fail(fault),
            };
        }
        let mut statement = syntax::statement(passage, dialect);
        // A slip in an `end` must not leave the section's assumptions in force.
        if matches!(statement.body, Body::Unreadable { .. }) && passage.intended() == Some("end") {
            let end = Statement::new(Body::End, statement.span, statement.origin);
            self.script.statements.push(std::mem::replace(&mut statement, end));
        }
        match &statement.body {
            Body::Section => self.sections.push(self.context.notations.len()),
            Body::End => self.context.notations.truncate(self.sections.pop().unwrap_or(usize::MAX)),
            Body::Declare { what, names, .. } => {
                for name in names.iter().filter_map(|name| name.factor().and_then(Factor::bare_name)) {
                    self.context.declared.insert(name.to_owned(), *what);
                    match what {
                        Declared::Index | Declared::Draw => self.context.indexes.insert(name.to_owned()),
                        _ => self.context.indexes.remove(name),
                    };
                }
            }
            _ => {}
        }
        self.script.statements.push(statement);
    }

    /// Adds a statement that nobody wrote.
    pub fn infer(&mut self, text: &str, span: Span) {
        let mut excerpt = Excerpt::default();
        excerpt.insert(text, span);
        self.statement(&Passage::new(excerpt), Dialect::Words);
    }

    pub fn count(&mut self, math: &Math, treatment: Treatment) {
        let displays = self.script.displays.get_or_insert_default();
        if math.setting == Setting::Display || math.setting == Setting::InSentence && states_relation(math) {
            let known = displays.entry(math.span).or_insert(treatment);
            *known = treatment.max(*known);
        }
    }

    /// Adds the formulas of a display that `choose` leaves in.
    pub fn formulas(
        &mut self,
        math: &Math,
        request: &Request,
        origin: Origin,
        choose: impl FnOnce(&[Stated]) -> Vec<bool>,
    ) {
        let is_given = matches!(request, Request::Given(_));
        let whole = |fault| vec![Stated { formula: Err(fault), span: math.span, doubt: None }];
        let (stated, conditions) = match request {
            Request::Skip(None) => {
                self.mentioned.insert(math.span);
                return self.count(math, Treatment::Skipped);
            }
            Request::Skip(Some(reason)) => (whole(Fault::outside(math.span, reason)), &Ok(Vec::new())),
            Request::Given(conditions) | Request::Check(conditions) => {
                (self.context.read(math, is_given).unwrap_or_else(whole), conditions)
            }
        };

        let chosen = choose(&stated);
        if !chosen.contains(&true) {
            return;
        }
        self.mentioned.extend((!chosen.contains(&false)).then_some(math.span));
        self.mentioned
            .extend(stated.iter().zip(&chosen).filter_map(|(formula, chosen)| chosen.then_some(formula.span)));
        self.count(math, if is_given { Treatment::Given } else { Treatment::Checked });
        let mut names = vec![None; stated.len()];
        for (label, span) in
            labels(math).into_iter().filter(|(label, _)| label.len() < 40 && !label.contains([' ', '\\', '$']))
        {
            names[labelled(&stated, span)].get_or_insert((label, span));
        }
        let first = self.script.statements.len();
        for ((Stated { formula, doubt, .. }, label), _) in
            stated.into_iter().zip(names).zip(chosen).filter(|(_, chosen)| *chosen)
        {
            let formula = conditions.clone().map_err(|fault| Fault { kind: FaultKind::Malformed, ..fault }).and_then(
                |conditions| {
                    let mut formula = formula?;
                    formula.conditions.splice(0..0, conditions);
                    if is_given {
                        formula.conditions.append(&mut formula.premises);
                    }
                    Ok(formula)
                },
            );
            let shares_display = self.script.statements.len() > first;
            let body = if is_given { Body::Assume(formula) } else { Body::Claim { is_have: false, formula } };
            self.script.statements.push(Statement { body, span: math.span, label, origin, shares_display, doubt });
        }
    }

    pub fn all_formulas(&mut self, math: &Math, request: &Request, origin: Origin) {
        self.formulas(math, request, origin, |stated| vec![true; stated.len()]);
    }
}

/// Whether a formula compares two terms, rather than just naming something.
pub fn states_relation(math: &Math) -> bool {
    let tokens = math.text.as_ref().ok().and_then(|text| syntax::tokens(text, 0, Dialect::Letters).ok());
    let paired = tokens.and_then(|tokens| syntax::pair(tokens, Dialect::Letters).ok()).unwrap_or_default();
    let compares = |kind| matches!(kind, syntax::Kind::Relation(syntax::Sign::Compare(_) | syntax::Sign::Defines));
    syntax::outermost(&paired).any(|(_, token)| compares(token.kind))
}
