//! Statements in order: sections, proofs, and what an error leaves behind.

use super::claims::Claim;
use super::names::MOST_SUBSCRIPTS;
use super::scope::{Key, Known, Mark, Meaning};
use super::{Displays, Elaborator, Entry, EntryId, Item, Theory};
use crate::document::{Script, Treatment};
use crate::source::{Diagnostic, Severity, Span, limits};
use crate::syntax::{Body, Fault, FaultKind, Origin, Statement};

pub struct Block {
    pub mark: Mark,
    first_entry: EntryId,
    opening: Span,
    kind: BlockKind,
}

/// The display being read, which may hold several claims.
#[derive(Default)]
pub struct Display {
    first_entry: EntryId,
    spoiled: bool,
}

enum BlockKind {
    Section(Origin),
    Proof(Box<Claim>),
}

/// Whether a `qed` comes before the next `proof`.
fn is_closed(rest: &[Statement]) -> bool {
    let next = rest.iter().take(limits::ERRORS).find(|later| matches!(later.body, Body::Proof | Body::Qed));
    next.is_some_and(|later| matches!(later.body, Body::Qed))
}

fn first_passed(counts: [(usize, usize, &str); 2]) -> Option<String> {
    let passed = counts.iter().find(|(count, most, _)| count > most);
    passed.map(|(_, most, what)| format!("{what} than the limit of {most}"))
}

impl Elaborator {
    pub(super) fn new(theory: Theory) -> Elaborator {
        Elaborator {
            theory,
            scope: Default::default(),
            blocks: Vec::new(),
            sizes: Default::default(),
            statement: Span::default(),
            origin: Origin::ProofFile,
            doubt: None,
            arguments: Vec::new(),
            implicit_point: None,
            undeclared: Default::default(),
            assuming: false,
            products: 0,
            display: Default::default(),
            misread: Default::default(),
            inventory: None,
            facts_read: None,
        }
    }

    pub(super) fn run(mut self, script: &Script) -> Theory {
        self.inventory = script.inventory.clone();
        self.statements(&script.statements);
        let count = self.theory.entries.len();
        self.hide(0, count);
        self.theory.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        self.theory.diagnostics.dedup();
        self.theory.displays = script.displays.as_ref().map(|displays| {
            let mut counts = Displays::default();
            for (span, treatment) in displays {
                *match treatment {
                    _ if self.misread.contains(span) => &mut counts.not_understood,
                    Treatment::Checked => &mut counts.checked,
                    Treatment::Given => &mut counts.given,
                    Treatment::Skipped => &mut counts.skipped,
                } += 1;
            }
            counts
        });
        self.theory
    }

    /// A display with an error has no steps, not even those of its other rows.
    pub(super) fn spoil_display(&mut self) {
        self.misread.insert(self.statement);
        self.display.spoiled = self.in_document();
        let own = &self.theory.entries[self.display.first_entry..];
        if self.display.spoiled
            && own
                .iter()
                .all(|entry| entry.name.is_none() && matches!(entry.item, Item::Step(_) | Item::Unchecked { .. }))
        {
            self.theory.entries.truncate(self.display.first_entry);
        }
    }

    fn statements(&mut self, mut rest: &[Statement]) {
        while let Some(statement) = rest.split_off_first() {
            if !statement.shares_display {
                self.display = Display { first_entry: self.theory.entries.len(), spoiled: false };
            }
            (self.assuming, self.products, self.facts_read) = (matches!(statement.body, Body::Assume(_)), 0, None);
            (self.statement, self.origin, self.doubt) = (statement.span, statement.origin, statement.doubt.clone());
            if let Some(message) = self.passed_limit() {
                self.theory.diagnostics.truncate(limits::ERRORS);
                self.report(Fault::malformed(statement.span, format!("{message}; the file is not read from here on")));
                return;
            }
            match statement.formula().and_then(|formula| self.better_names(formula)) {
                Some(names) => self.with_names(&names, |this| this.read(statement, &mut &[][..])),
                None => self.read(statement, &mut rest),
            }
            if let Some(message) = self.excess() {
                self.theory.entries.clear();
                self.theory.diagnostics =
                    vec![Diagnostic::error(statement.span, format!("{message}; the file is not checked"))];
                return;
            }
        }
        self.close_proofs();
        while let Some(Block { opening, kind, .. }) = self.blocks.last() {
            let severity =
                if matches!(kind, BlockKind::Section(Origin::ProofFile)) { Severity::Error } else { Severity::Warning };
            self.theory.diagnostics.push(Diagnostic::new(severity, *opening, "this section has no `end`"));
            self.close();
        }
    }

    fn passed_limit(&self) -> Option<String> {
        first_passed([
            (self.blocks.len(), limits::NESTING, "blocks are nested more deeply"),
            (self.theory.diagnostics.len() + 1, limits::ERRORS, "there are more errors"),
        ])
    }

    /// Even the part of a file before such a limit would take long to check.
    fn excess(&self) -> Option<String> {
        first_passed([
            (self.scope.assumptions, limits::ASSUMPTIONS, "more assumptions are in force here"),
            (self.theory.entries.len(), limits::ENTRIES, "there are more declarations, assumptions and steps"),
        ])
    }

    /// Reads something in a section that has these declarations and no others.
    pub(super) fn with_names<T>(&mut self, names: &[Statement], read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.replace(Default::default());
        self.open(Mark::default(), self.statement, BlockKind::Section(self.origin));
        names.iter().for_each(|declaration| self.read(declaration, &mut &[][..]));
        let result = read(self);
        self.close();
        self.scope.replace(outer);
        result
    }

    fn read(&mut self, statement: &Statement, rest: &mut &[Statement]) {
        let span = statement.span;
        if let Some(formula) = statement.formula().and_then(|formula| self.defining(formula)) {
            let body = if self.assuming {
                Body::Assume(Ok(formula))
            } else {
                Body::Claim { is_have: false, formula: Ok(formula) }
            };
            return self.read(&Statement { body, label: None, doubt: None, ..*statement }, rest);
        }
        match &statement.body {
            Body::Claim { .. } if self.display.spoiled => {}
            Body::Declare { what, names, classes } if self.is_inferred() => {
                // A name that cannot be declared stays undeclared, which is no error of the author's.
                let reported = self.theory.diagnostics.len();
                self.declare(*what, names, classes);
                self.theory.diagnostics.truncate(reported);
            }
            Body::Declare { what, names, classes } => self.declare(*what, names, classes),
            Body::Define { head, value } => {
                self.define(head, value);
                self.scope.known.extend(self.doubt.take().map(Known::Incomplete));
            }
            Body::Assume(formula) => {
                if !is_closed(rest) {
                    self.close_proofs();
                }
                let refused = Fault::malformed(span, "a proof may not assume")
                    .help("put it before the claim, or in the claim's `if`");
                self.assume(statement, if self.in_proof() { Err(&refused) } else { formula.as_ref() });
            }
            Body::Claim { is_have, formula } => {
                if !is_have && !is_closed(rest) {
                    self.close_proofs();
                }
                match (is_have, self.in_proof()) {
                    (true, false) => self.report(
                        Fault::malformed(span, "`have` belongs between `proof` and `qed`").help("write `lemma`"),
                    ),
                    (false, true) if !self.in_document() => {
                        self.report(Fault::malformed(span, "a claim inside a proof starts with `have`"))
                    }
                    _ => {}
                }
                let mark = self.scope.mark();
                let claim = self.claim(statement, formula);
                let proof = rest.first().filter(|next| matches!(next.body, Body::Proof));
                self.open(mark, proof.map_or(span, |proof| proof.span), BlockKind::Proof(Box::new(claim)));
                match proof {
                    Some(_) => *rest = &rest[1..],
                    None => self.close(),
                }
            }
            Body::Proof => {
                self.report(Fault::malformed(span, "`proof` must directly follow a claim"));
                self.open(self.scope.mark(), span, BlockKind::Proof(Box::default()));
            }
            Body::Qed if self.in_proof() => self.close(),
            Body::Qed => self.report(Fault::malformed(span, "this `qed` closes no proof")),
            Body::Section => {
                self.close_proofs();
                self.open(self.scope.mark(), span, BlockKind::Section(statement.origin));
            }
            Body::End => {
                let closes_proof = self.in_proof();
                self.close_proofs();
                if !self.blocks.is_empty() {
                    self.close();
                } else if !closes_proof {
                    self.report(Fault::malformed(span, "this `end` closes no section"));
                }
            }
            Body::Unreadable { fault, names } => {
                self.report(fault.clone());
                self.lose_assumption();
                self.scope.known.extend([Known::LostClass, Known::LostDraw]);
                for (name, count) in names.iter().flat_map(|name| (0..=MOST_SUBSCRIPTS).map(move |count| (name, count)))
                {
                    self.undeclared.insert(Key::Name(name.clone(), count), None);
                }
            }
        }
    }

    fn open(&mut self, mark: Mark, opening: Span, kind: BlockKind) {
        self.blocks.push(Block { mark, first_entry: self.theory.entries.len(), opening, kind });
    }

    fn close(&mut self) {
        let Some(block) = self.blocks.pop() else { return };
        let inner_end = self.theory.entries.len();
        let claim = if let BlockKind::Proof(claim) = block.kind { Some(claim) } else { None };
        if let Some(claim) = &claim {
            self.conclude(claim);
        }
        self.hide(block.first_entry, inner_end);
        let ended = self.leave(block.mark);
        self.scope.ended.extend(ended.into_iter().map(|binding| (binding.key, binding.name)));
        if let Some(claim) = claim {
            self.publish(&claim, inner_end);
        }
    }

    /// Ends the scope of these entries after the last entry so far.
    fn hide(&mut self, from: EntryId, to: EntryId) {
        let end = self.theory.entries.len();
        self.theory.entries[from..to].iter_mut().for_each(|entry| entry.visible_until = entry.visible_until.min(end));
    }

    fn close_proofs(&mut self) {
        while let Some(Block { opening, kind: BlockKind::Proof(_), .. }) = self.blocks.last() {
            self.report(Fault::malformed(*opening, "this proof has no `qed`"));
            self.close();
        }
    }

    /// The claim whose proof is being read.
    pub(super) fn enclosing_claim(&self) -> Option<&Claim> {
        if let BlockKind::Proof(claim) = &self.blocks.last()?.kind { Some(claim) } else { None }
    }

    pub(super) fn in_proof(&self) -> bool {
        self.enclosing_claim().is_some()
    }

    pub(super) fn push(&mut self, item: Item, span: Span, name: Option<&String>) {
        let entry = Entry { item, span, statement: self.statement, name: name.cloned(), visible_until: EntryId::MAX };
        self.theory.entries.push(entry);
    }

    /// Whether a fault only repeats one that was reported: each undeclared name is reported once.
    pub(super) fn is_repeat(&self, fault: &Fault) -> bool {
        match &fault.kind {
            FaultKind::Undeclared(name, count) => self.undeclared.contains_key(&Key::Name(name.clone(), *count)),
            kind => *kind == FaultKind::Inherited,
        }
    }

    pub(super) fn report(&mut self, fault: Fault) {
        if self.is_repeat(&fault) || self.theory.diagnostics.last() == Some(&fault.diagnostic) {
            return;
        }
        if let FaultKind::Undeclared(name, count) = fault.kind {
            let at = (!self.is_inferred()).then_some(self.theory.diagnostics.len());
            self.undeclared.insert(Key::Name(name, count), at);
        }
        self.theory.diagnostics.push(*fault.diagnostic);
    }

    /// From here on a counterexample would prove nothing, as it might break what this statement meant to assume.
    pub(super) fn lose_assumption(&mut self) {
        if self.scope.incomplete().is_none() {
            let line = self.theory.sources.position(self.statement).line;
            self.scope
                .known
                .push(Known::Incomplete(format!("the statement on line {line} was not read, and may assume more")));
        }
    }

    pub(super) fn bind_label(&mut self, label: &Option<(String, Span)>, entries: Vec<EntryId>) {
        let Some((name, span)) = label else { return };
        let key = Key::Label(name.clone());
        let block = self.blocks.last().map_or(Mark::default(), |block| block.mark);
        if let Some(earlier) = self.scope.get(&key).filter(|_| self.scope.is_since(&key, block) && !self.in_document())
        {
            let fault = Fault::malformed(*span, format!("something is already called `{name}`"));
            self.report(fault.related(self.theory.names[earlier.name].declaration, "named here"));
        }
        self.bind(key, Meaning::Entries(entries), *span);
    }
}
