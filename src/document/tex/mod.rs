//! As much of TeX as it takes to expand a document's macros.

mod definitions;
mod expand;
mod input;

pub use expand::Macros;
pub use input::{Input, Tex, Unit};
