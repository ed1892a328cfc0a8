//! Typed terms with binders, and formulas. Trusted.
//!
//! Terms are interned, so they are `Copy` and compare in constant time. Bound variables are de Bruijn
//! indexes and free ones are [`Symbol`]s, so substitution cannot capture. A term may be undefined,
//! as `1/0` is; a fact is true when its terms are defined and it holds.

mod binding;
mod build;
mod calculus;
mod formula;
mod intern;
mod node;
mod print;
mod symbol;

pub use calculus::gradient;
pub use formula::Formula;
pub use node::{Class, Fold, Op, Relation, Term};
pub use print::Style;
pub use symbol::{Definition, Population, Role, Sort, Symbol};

/// Hash tables that iterate in the same order on every run, because terms hash by content.
pub type Map<K, V> = rustc_hash::FxHashMap<K, V>;
/// See [`Map`].
pub type Set<K> = rustc_hash::FxHashSet<K>;
