//! Proofs and counterexamples as a file that the kernel can check again without any search.
//!
//! Nothing in such a file is believed: reading it only proposes rules and witnesses to the kernel.

mod format;
mod read;
mod recheck;
mod write;

pub use recheck::{Confirmed, FILE_BYTES, Refusal, recheck};
pub use write::write;
