//! Standard output, and the ways in which a command can end early.

use std::io::{ErrorKind, Write};

use clap::ValueEnum;

use crate::check::Status;
use crate::report::findings::Finding;
use crate::report::terminal::{Detail, printable, render};
use crate::source::{self, Diagnostic, Sources};

pub type Outcome = Result<Status, Failure>;

#[derive(Debug)]
pub enum Failure {
    Message(String),
    /// Whoever read the output has gone, as `head` does.
    ClosedPipe,
    Interrupted,
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Message(message)
    }
}

impl Failure {
    /// Prints what there is to say, and gives the exit code. Those above 128 are a shell's for the same signals.
    pub fn report(self) -> u8 {
        match self {
            Failure::Message(message) => {
                let style = annotate_snippets::renderer::DEFAULT_ERROR_STYLE;
                // With standard error gone too, only the exit code is left to speak.
                let _ = writeln!(anstream::stderr(), "{style}error{style:#}: {}", printable(&message));
                Status::BadInput.exit_code()
            }
            Failure::ClosedPipe => 141,
            Failure::Interrupted => 130,
        }
    }
}

/// Writes to standard output, keeping colour only on a terminal.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::Message(format!("cannot write the output: {error}")),
    })
}

/// Writes text that has no colour of its own, and may hold a user's.
pub fn print_plain(text: &str) -> Result<(), Failure> {
    print(&printable(text))
}

pub fn print_errors(sources: &Sources, diagnostics: &[Diagnostic]) -> Result<(), Failure> {
    source::errors(diagnostics).try_for_each(|error| print(&(render(sources, &Finding::from(error)) + "\n\n")))
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// One object for each file, on one line
    Json,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(clap::Args)]
pub struct Presentation {
    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Leave out the steps that pass
    #[arg(short, long)]
    quiet: bool,
    /// Also explain the steps that only inherit a problem
    #[arg(short, long, conflicts_with = "quiet")]
    verbose: bool,
}

impl Presentation {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    pub fn detail(&self) -> Detail {
        match (self.quiet, self.verbose) {
            (true, _) => Detail::Quiet,
            (_, true) => Detail::Verbose,
            _ => Detail::Normal,
        }
    }

    /// Whether repairs follow the verdicts.
    pub fn shows_repairs(&self) -> bool {
        self.format() == Format::Text && !self.quiet
    }

    /// What stands before the results of the file at this position.
    pub fn separator(&self, position: usize) -> &'static str {
        if position > 0 && self.format() == Format::Text && !self.quiet { "\n" } else { "" }
    }
}
