//! What a check found, as text for a terminal, JSON, annotations for CI, or a web page.

pub mod explanation;
pub mod findings;
pub mod finer;
pub mod github;
pub mod html;
pub mod json;
pub mod repairs;
pub mod sweep;
pub mod terminal;
pub mod understood;
pub mod wording;
