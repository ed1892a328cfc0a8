//! As much of TeX as it takes to expand a document's macros.

mod conditions;
mod definitions;
mod expand;
mod groups;
mod input;

pub use conditions::nesting;
pub use expand::Macros;
pub use groups::Group;
pub use input::{Input, Tex, Unit};
