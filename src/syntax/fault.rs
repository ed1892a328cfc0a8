//! Why something could not be read.

use crate::source::{Diagnostic, Span};

pub type Reading<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub diagnostic: Box<Diagnostic>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum FaultKind {
    Malformed,
    /// A part has the wrong sort for its place.
    IllTyped,
    /// A number and a vector are added or compared.
    Clash,
    /// A name with this many subscripts is not in scope.
    Undeclared(String, usize),
    /// It may be good mathematics, but the language cannot say it. In a document that is no error.
    Outside,
    /// It follows from an error that was already reported.
    Inherited,
}

impl Fault {
    pub fn new(kind: FaultKind, span: Span, message: impl Into<String>) -> Fault {
        Fault { kind, diagnostic: Box::new(Diagnostic::error(span, message)) }
    }

    pub fn malformed(span: Span, message: impl Into<String>) -> Fault {
        Fault::new(FaultKind::Malformed, span, message)
    }

    pub fn ill_typed(span: Span, message: impl Into<String>) -> Fault {
        Fault::new(FaultKind::IllTyped, span, message)
    }

    pub fn clash(span: Span, message: impl Into<String>) -> Fault {
        Fault::new(FaultKind::Clash, span, message)
    }

    pub fn outside(span: Span, message: impl Into<String>) -> Fault {
        Fault::new(FaultKind::Outside, span, message)
    }

    pub fn help(mut self, help: impl Into<String>) -> Fault {
        self.diagnostic.help = Some(help.into());
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Fault {
        self.diagnostic.related.push((span, label.into()));
        self
    }

    /// The message and the help as one sentence.
    pub fn reason(&self) -> String {
        match &self.diagnostic.help {
            Some(help) => format!("{}; {help}", self.diagnostic.message),
            None => self.diagnostic.message.clone(),
        }
    }
}
