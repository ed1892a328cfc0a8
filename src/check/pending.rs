//! Stand-ins for the reader and the proof search. Delete this file once both are there.

use crate::kernel::Proof;
use crate::search::Effort;

use crate::term::{Class, Formula, Term};

pub struct Premise {
    pub formula: Formula,
    pub assumed: bool,
    pub hinted: bool,
    pub continues_chain: bool,
}

pub struct Task<'a> {
    pub premises: &'a [Premise],
    pub goal: &'a Formula,
    pub class_hints: &'a [Class],
    pub induction: bool,
}

pub fn prove(_: &Task, _: Effort) -> Result<Proof, String> {
    Err("there is no proof search yet".into())
}

pub fn contradiction(_: &[Premise], _: &[Term]) -> Option<Proof> {
    None
}
