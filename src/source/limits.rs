//! The largest inputs that are read. Anything past a limit is refused with a message that names it.

/// Bytes in one file.
pub const FILE_BYTES: usize = 16 << 20;
/// Bytes in a proof file or plain text, and in all the formulas of a document.
pub const MATH_BYTES: usize = 2 << 20;
/// Formulas and comments in one document.
pub const FORMULAS: usize = 100_000;
/// Bytes in one statement or display, after macro expansion.
pub const STATEMENT_BYTES: usize = 100_000;
/// Formulas and conditions in one display, unless each is a row of its own.
pub const CLAUSES: usize = 200;
/// Brackets within brackets, and blocks within blocks.
pub const NESTING: usize = 64;
/// Factors in one product, and scripts on one factor.
pub const FACTORS: usize = 100;
/// Operations in one term with its definitions unfolded.
pub const TERM_SIZE: usize = 100_000;
/// Levels of one term with its definitions unfolded.
pub const TERM_DEPTH: usize = 256;
/// Digits in a written number.
pub const DIGITS: usize = 1000;
/// Bits in the value of a constant expression.
pub const CONSTANT_BITS: u64 = 100_000;
/// The absolute value of a constant exponent.
pub const EXPONENT: i64 = 10_000;
/// The absolute value of a number in a subscript.
pub const SUBSCRIPT: i64 = 10_000;
/// Assumptions in force at one place. Each link of a chain and each class is one.
pub const ASSUMPTIONS: usize = 1000;
/// Declared names, assumptions and steps in one file.
pub const ENTRIES: usize = 20_000;
/// Errors reported for one file, after which the rest of it is left unread.
pub const ERRORS: usize = 500;
/// Tokens that macros may produce for one formula.
pub const EXPANSION: usize = 100_000;
/// Files that one document may pull in.
pub const INCLUDED_FILES: usize = 1000;
/// Tokens that macros may produce for one document.
pub const TOTAL_EXPANSION: usize = 10_000_000;
