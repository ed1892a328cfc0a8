//! A checker for convergence proofs of optimization algorithms.
//!
//! Each step of a proof comes back proved with an exact certificate, refuted with a counterexample, or unknown.
//!
//! ```
//! use optverify::{Status, Verdict};
//!
//! let checked = optverify::check_text("descent.txt", "
//!     real L, eta
//!     function f: smooth(L)
//!     vector x
//!     assume 0 < eta <= 1/L
//!     lemma: f(x - eta grad f(x)) <= f(x) - eta/2 ||grad f(x)||^2
//!     lemma: f(x - eta grad f(x)) <= f(x) - 1/(2 L) ||grad f(x)||^2
//! ");
//! assert!(checked.steps[0].verdict.is_proved());
//! let Verdict::Refuted(example) = &checked.steps[1].verdict else { panic!() };
//! assert_eq!(example.condition.unwrap().to_string(), "eta < 1/L");
//! assert_eq!(checked.status(), Status::Failed);
//! println!("{}", optverify::report::json::check(&checked));
//! ```
//!
//! [`check_file`], [`check_text`] and the types beside them are the interface to build on, and [`report`] turns
//! their result into text, JSON or HTML. The other modules are public for tools that need more, and may change
//! from one release to the next.
//!
//! The default feature `builtin-blas` defines the few BLAS and LAPACK symbols that the solver calls. Turn it off
//! if your program links a real BLAS.

pub mod algebra;
pub mod certificate;
pub mod check;
pub mod cli;
pub mod document;
pub mod elaborate;
pub mod kernel;
pub mod lsp;
pub mod numeric;
pub mod report;
pub mod rewrite;
pub mod search;
pub mod source;
pub mod syntax;
pub mod term;

pub use check::{Checked, CheckedStep, Counterexample, Status, Unknown, Verdict};

/// Checks a proof file or a document. A file that cannot be read comes back with that as its diagnostic.
pub fn check_file(path: impl AsRef<std::path::Path>) -> Checked {
    let path = path.as_ref();
    check::on_workers(|| check::check(elaborate::read_file(path), None))
}

/// Checks `text` as if it were the file at `path`, whose ending tells a document from a proof file.
pub fn check_text(path: &str, text: &str) -> Checked {
    check::on_workers(|| check::check(elaborate::read_text(path, text), None))
}
