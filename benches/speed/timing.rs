//! Clocks, and the table in Markdown.

use std::fmt;
use std::time::{Duration, Instant};

use crate::Fallible;

/// Work is repeated until it has taken this long in all, or has run this often.
const ENOUGH: Duration = Duration::from_millis(300);
const MOST_RUNS: usize = 9;

/// The median wall time of some runs.
pub fn time(mut work: impl FnMut() -> Fallible) -> Fallible<Duration> {
    let mut times = Vec::new();
    while times.len() < MOST_RUNS && times.iter().sum::<Duration>() < ENOUGH {
        times.push(once(&mut work)?);
    }
    Ok(median(times))
}

pub fn once(work: impl FnOnce() -> Fallible) -> Fallible<Duration> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed())
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times.get(times.len() / 2).copied().unwrap_or_default()
}

/// Prints as milliseconds, with a decimal only while that says something.
pub struct Ms(pub Duration);

impl fmt::Display for Ms {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let milliseconds = self.0.as_secs_f64() * 1e3;
        write!(out, "{milliseconds:.*} ms", usize::from(milliseconds < 10.0))
    }
}

pub fn header() {
    println!("| feature | usual size | ten times that |\n| --- | ---: | ---: |");
}

pub fn row(name: &str, usual: impl fmt::Display, tenfold: impl fmt::Display) {
    println!("| {name} | {usual} | {tenfold} |");
}

/// Times a feature at its usual size and at ten times that, as a row of the table.
pub fn at_both_sizes(name: &str, mut time: impl FnMut(usize) -> Fallible<Duration>) -> Fallible {
    row(name, Ms(time(1)?), Ms(time(10)?));
    Ok(())
}
