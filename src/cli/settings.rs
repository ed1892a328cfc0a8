//! `--set NAME=VALUE`, with exact values.

use crate::algebra::Rat;
use crate::check::with_settings;
use crate::elaborate::Theory;
use crate::source::{Diagnostic, Span};
use crate::syntax;

/// The largest power of ten that a value may be written with.
const LARGEST_EXPONENT: usize = 300;

#[derive(clap::Args)]
pub struct Settings {
    /// Fill holes at this value of a parameter, as in N=10 or eta=1/3; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub values: Vec<(String, Rat)>,
}

impl Settings {
    /// The file under these settings, or with an error if they do not fit it.
    pub fn apply(&self, mut theory: Theory) -> Theory {
        if self.values.is_empty() || theory.has_errors() {
            return theory;
        }
        with_settings(theory.clone(), &self.values).unwrap_or_else(|why| {
            theory.diagnostics.push(Diagnostic::error(Span::default(), why));
            theory
        })
    }
}

pub fn assignment(text: &str) -> Result<(String, Rat), String> {
    let (name, value) = split(text)?;
    Ok((name, number(value)?))
}

pub fn split(text: &str) -> Result<(String, &str), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as L=10")?;
    Ok((name.trim().trim_start_matches('\\').to_owned(), value))
}

/// A decimal such as `0.1` or `1e-3`, or a quotient of two.
pub fn number(text: &str) -> Result<Rat, String> {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    let decimal = |text: &str| syntax::decimal(text.trim(), LARGEST_EXPONENT);
    let quotient = decimal(top).zip(decimal(bottom).filter(|bottom| !bottom.is_zero()));
    quotient.map(|(top, bottom)| top / bottom).ok_or_else(|| format!("`{text}` is not a number or a fraction"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_exact() {
        for (text, expected) in
            [("0.1", "1/10"), ("-.5", "-1/2"), ("2.5e-3", "1/400"), (" 1 / 3", "1/3"), ("1E2/8", "25/2")]
        {
            assert_eq!(number(text).unwrap().to_string(), expected);
        }
        for text in ["", "1/0", "x", "1/2/3", ".-5", "1e9999", "nan"] {
            assert!(number(text).is_err(), "{text}");
        }
    }
}
