//! The untrusted search for certificates, witnesses and best constants.

pub mod solver;
