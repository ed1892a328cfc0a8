//! From text to trees with spans. An error ends with its statement.

mod brackets;
mod decimal;
mod fault;
mod lexer;
mod lists;
mod math;
mod outline;
mod scripts;
mod spelling;
mod statement;
mod token;
mod tree;

pub use brackets::{group_length, has_relation, outermost, pair};
pub use decimal::decimal;
pub use fault::{Fault, FaultKind, Reading};
pub use lexer::{Dialect, tokens, too_long};
pub use lists::{ends, members};
pub use math::{formula, printed_formula};
pub use outline::{Keyword, Passage, passages};
pub use spelling::{greek, is_command, is_expectation, is_foreign, is_operator_word, is_order};
pub use statement::{Body, Declared, Origin, Statement, statement};
pub use token::{Bracket, Joint, Kind, Sign, Token};
pub use tree::{Atom, Chain, Factor, Formula, Group, Link, Product, Script, Sum};
