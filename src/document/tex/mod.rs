//! As much of TeX as it takes to expand a document's macros.

mod definitions;
mod expand;
mod groups;
mod input;

pub use expand::Macros;
pub use groups::Group;
pub use input::{Input, Tex, Unit};
