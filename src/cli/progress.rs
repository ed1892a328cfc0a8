//! A progress bar that shows on a terminal once the work proves long, and goes when it is dropped.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(100);
const LENGTH: u64 = 1000;

pub struct Bar {
    activity: &'static str,
    started: Instant,
    shown: OnceLock<ProgressBar>,
}

impl Bar {
    pub fn new(activity: &'static str) -> Bar {
        Bar { activity, started: Instant::now(), shown: OnceLock::new() }
    }

    /// `share` is how much is done, from 0 to 1.
    pub fn show(&self, share: f64) {
        if self.started.elapsed() > PATIENCE {
            let make = || {
                let style = ProgressStyle::with_template("{msg} {bar:40} {percent}%").expect("the template is valid");
                ProgressBar::new(LENGTH)
                    .with_style(style)
                    .with_message(self.activity)
                    .with_finish(ProgressFinish::AndClear)
            };
            self.shown.get_or_init(make).set_position((share * LENGTH as f64) as u64);
        }
    }
}
