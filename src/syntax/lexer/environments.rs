//! Environments inside a formula, and rows behind one brace.

use super::Lexer;
use crate::syntax::{Bracket, Fault, Kind, Reading};

/// Environments that only arrange rows.
const LAYOUTS: [&str; 17] = [
    "align",
    "aligned",
    "alignat",
    "alignedat",
    "flalign",
    "split",
    "gather",
    "gathered",
    "multline",
    "multlined",
    "equation",
    "eqnarray",
    "IEEEeqnarray",
    "displaymath",
    "array",
    "subequations",
    "dmath",
];

impl Lexer<'_> {
    pub(super) fn environment(&mut self, start: usize) -> Reading<()> {
        let begins = self.excerpt.text()[start..].starts_with("\\begin");
        let name = self.raw_argument(start)?.trim_end_matches('*');
        if matches!(name, "cases" | "dcases") {
            self.in_cases = begins;
            return if begins { self.system(start) } else { Ok(()) };
        }
        if !LAYOUTS.contains(&name) {
            let span = self.excerpt.span(start..self.position());
            return Err(Fault::outside(span, format!("the environment `{name}` is outside the language")));
        }
        if begins && ["[t]", "[b]", "[c]"].iter().any(|position| self.ahead().starts_with(position)) {
            self.skip_to(self.position() + 3);
        }
        if begins && matches!(name, "alignat" | "alignedat" | "array" | "IEEEeqnarray") {
            self.raw_argument(start)?;
        }
        Ok(())
    }

    /// Whether an environment comes next, with nothing to close the bracket before it.
    pub(super) fn braces_rows(&self) -> bool {
        let name = self.ahead().trim_start().strip_prefix("\\begin{").and_then(|rest| rest.split_once('}'));
        let after = name.and_then(|(name, rest)| rest.split_once(&format!("\\end{{{name}}}")));
        after.is_some_and(|(_, after)| {
            after.trim_start().strip_prefix("\\right").is_some_and(|rest| rest.trim_start().starts_with('.'))
        })
    }

    /// Rows behind one brace are formulas of their own, unless they are the value of a term.
    pub(super) fn system(&mut self, start: usize) -> Reading<()> {
        let before = self.tokens.iter().map(|token| token.kind).rfind(|kind| !kind.is_layout());
        let span = self.excerpt.span(start..self.position());
        let is_quantifier =
            before == Some(Kind::Close(Bracket::Round)) && self.tokens.iter().any(|token| token.kind == Kind::ForAll);
        if !is_quantifier && !matches!(before, None | Some(Kind::Prose | Kind::Colon | Kind::Comma)) {
            return Err(Fault::outside(span, "a term with `cases` is outside the language"));
        }
        self.system = Some(span);
        self.emit_from(Kind::Gap, start);
        Ok(())
    }

    /// Whether an `&` in `cases` stands between a whole formula and a condition that no word introduces.
    pub(super) fn starts_case(&self) -> bool {
        let mut row = self.tokens.iter().rev().take_while(|token| token.kind != Kind::Break).take(500).peekable();
        let is_finished =
            row.peek().is_some_and(|last| last.kind.ends_operand() || matches!(last.kind, Kind::Comma | Kind::Bar(_)));
        let is_introduced = ["\\text", "\\mbox", "\\forall", "\\le", "\\ge", "=", "<", ">", "\\\\", "\\end"]
            .iter()
            .any(|word| self.ahead().trim_start().starts_with(word));
        is_finished && !is_introduced && row.any(|token| matches!(token.kind, Kind::Relation(_)))
    }
}
