//! `verify new FILE`

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::files::{self, Existing};
use super::output::{self, Outcome};
use crate::check::Status;
use crate::document::Format;

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to create; one that exists is left alone. - is standard output
    file: PathBuf,
    /// What to start from [default: latex for .tex, markdown for .md, else gradient]
    #[arg(short, long, value_enum)]
    template: Option<Template>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Template {
    /// Gradient descent on a smooth convex function
    Gradient,
    /// Stochastic gradient descent on a finite sum
    Stochastic,
    /// The proximal gradient method
    Proximal,
    /// Forward steps with a strongly monotone operator
    Operator,
    /// A LaTeX paper with its assumptions in comments
    Latex,
    /// Markdown notes with their assumptions in comments
    Markdown,
}

impl Template {
    fn text(self) -> &'static str {
        match self {
            Template::Gradient => include_str!("templates/gradient.txt"),
            Template::Stochastic => include_str!("templates/stochastic.txt"),
            Template::Proximal => include_str!("templates/proximal.txt"),
            Template::Operator => include_str!("templates/operator.txt"),
            Template::Latex => include_str!("templates/latex.tex"),
            Template::Markdown => include_str!("templates/markdown.md"),
        }
    }

    /// The usual template for the file's ending, which decides how the file will be read.
    fn usual(file: &Path) -> Template {
        match Format::named(&file.to_string_lossy()) {
            Some(Format::Latex) => Template::Latex,
            Some(Format::Markdown) => Template::Markdown,
            _ => Template::Gradient,
        }
    }

    fn ending(self) -> &'static str {
        match self {
            Template::Latex => ".tex",
            Template::Markdown => ".md",
            _ => ".txt",
        }
    }
}

impl Arguments {
    pub fn execute(&self) -> Outcome {
        let usual = Template::usual(&self.file);
        let template = self.template.unwrap_or(usual);
        if self.file != Path::new("-") && template.ending() != usual.ending() {
            return Err(format!("that template needs a file whose name ends in {}", template.ending()).into());
        }
        create(&self.file, template.text())
    }
}

/// Writes a file that must not exist yet, and says what to do next.
pub fn create(file: &Path, text: &str) -> Outcome {
    files::write(file, Existing::Keep, text)?;
    if file != Path::new("-") {
        output::print_plain(&format!("wrote {}; `verify watch` checks it each time that you save\n", file.display()))?;
    }
    Ok(Status::Passed)
}
