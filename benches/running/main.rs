//! The speed of declared recurrences on logistic regression, on one thread: `cargo bench --bench running`.
//! Prints one JSON object, which `compare.py` sets beside NumPy and scikit-learn.

use std::sync::Arc;
use std::time::Instant;

use optverify::elaborate::read_text;
use optverify::numeric::{self, Data, Options};

const SAMPLES: usize = 10_000;

/// Rows of about unit length, with labels that a noisy hyperplane decides.
fn samples(dimension: usize) -> Result<Data, String> {
    let mut random = fastrand::Rng::with_seed(0);
    let scale = (12.0 / dimension as f64).sqrt();
    let features: Vec<f64> = (0..SAMPLES * dimension).map(|_| scale * (random.f64() - 0.5)).collect();
    let labels =
        features.chunks(dimension).map(|row| (row.iter().sum::<f64>() + random.f64() - 0.5).signum()).collect();
    Data::new(features, labels)
}

/// The median time from one element of a sequence to the next, in seconds.
fn seconds(text: &str, name: &str, dimension: usize, values: &[(&str, f64)]) -> Result<f64, String> {
    let options = Options {
        data: Some(Arc::new(samples(dimension)?)),
        iterations: Some(40),
        values: values.iter().map(|(name, value)| (name.to_string(), *value)).collect(),
        ..Options::thorough()
    };
    let mut moments = Vec::new();
    numeric::iterates(&read_text("method.txt", text), &options, name, &mut |_, _| moments.push(Instant::now()))?;
    let mut times: Vec<_> = moments.windows(2).map(|pair| pair[1] - pair[0]).collect();
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64())
}

fn main() -> Result<(), String> {
    let inner = 2 * SAMPLES;
    let epoch = seconds(include_str!("svrg.txt"), "w", 50, &[("mu", 1e-4), ("eta", 0.1), ("m", inner as f64)])?;
    let step = seconds(include_str!("gd.txt"), "x", 1000, &[("mu", 1e-4), ("eta", 1.0)])?;
    println!("{}", serde_json::json!({"samples": SAMPLES, "inner_steps": inner, "svrg_epoch": epoch, "gd_step": step}));
    Ok(())
}
