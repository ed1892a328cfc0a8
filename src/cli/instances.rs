//! The options that choose the instances of a numeric run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output::Failure;
use super::progress::Bar;
use crate::numeric::{Data, Family, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "Instances")]
pub struct Instances {
    /// The seed of all random choices [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// How many instances to run for each set of assumptions
    #[arg(long, value_name = "N")]
    instances: Option<usize>,
    /// The dimension of the vectors [default: varies]
    #[arg(long, value_name = "D")]
    dimension: Option<usize>,
    /// The number of members that a draw chooses from [default: varies]
    #[arg(long, value_name = "N")]
    components: Option<usize>,
    /// The largest index at which steps are tried [default: varies]
    #[arg(long, value_name = "K")]
    iterations: Option<u64>,
    /// The kind of function to generate [default: all that meet the assumptions]
    #[arg(long, value_parser = PossibleValuesParser::new(Family::ALL.map(Family::name)).try_map(|name| name.parse::<Family>()))]
    family: Option<Family>,
    /// Fix a parameter, as in L=10 or eta=1/3; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    values: Vec<(String, f64)>,
    /// Take the objective from samples in a LIBSVM or CSV file
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
}

fn assignment(text: &str) -> Result<(String, f64), String> {
    super::settings::assignment(text).map(|(name, value)| (name, value.to_f64()))
}

impl Instances {
    pub fn options(&self) -> Result<Options, Failure> {
        let defaults = Options::thorough();
        Ok(Options {
            seed: self.seed.unwrap_or(defaults.seed),
            instances: self.instances,
            dimension: self.dimension,
            components: self.components,
            iterations: self.iterations,
            family: self.family,
            values: self.values.clone(),
            data: self.data.as_deref().map(Data::read).transpose()?.map(Arc::new),
            ..defaults
        })
    }

    /// The options on which an instance depends, as they would be typed.
    pub fn words(&self) -> Vec<String> {
        fn word(name: &str, value: Option<impl ToString>) -> Vec<String> {
            value.map(|value| vec![format!("--{name}"), value.to_string()]).unwrap_or_default()
        }
        let mut words = [
            word("seed", self.seed),
            word("dimension", self.dimension),
            word("components", self.components),
            word("iterations", self.iterations),
            word("family", self.family),
            word("data", self.data.as_deref().map(Path::display)),
        ]
        .concat();
        words.extend(self.values.iter().flat_map(|(name, value)| word("set", Some(format!("{name}={value}")))));
        words
    }
}

/// The options with a progress bar, which shows on a terminal once a run proves long and goes when they are dropped.
pub fn with_progress(options: &Options) -> Options {
    let bar = Bar::new("running");
    let progress = move |done: u64, total: u64| bar.show(done as f64 / total as f64);
    Options { progress: Some(Arc::new(progress)), ..options.clone() }
}
