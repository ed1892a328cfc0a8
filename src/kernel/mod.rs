//! The only source of the verdicts `proved` and `refuted`. Trusted: exact, with no floats, search or I/O.

mod axiom;
mod definedness;
mod normal;
mod sign;
mod theorem;
mod verdict;
pub mod witness;

pub use axiom::{Axiom, Schema, at_points, choices, consequences, lower_curvature, negation, upper_curvature};
pub use definedness::{obligations, promises};
pub use normal::{
    Form, Normalizer, TOO_LARGE, coordinates, is_known_at, is_natural, render, render_monomial, render_poly,
};
pub use sign::Sign;
pub use theorem::{Lift, Rule, Theorem};
pub use verdict::{Proof, Proved};

/// Why the kernel did not accept something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rejection(pub &'static str);

impl std::fmt::Display for Rejection {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.0)
    }
}

impl std::error::Error for Rejection {}
