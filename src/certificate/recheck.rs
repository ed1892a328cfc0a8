//! Holds a certificate file against a theory. Trusted to hand the kernel each step's own goal and assumptions.

use super::format::{self, File, Header, Statement};
use super::read::{Read, Reader};
use crate::algebra::work::with_work;
use crate::elaborate::{EntryId, Item, Step, Theory};
use crate::kernel::witness::{Refuted, Rejection};
use crate::kernel::{Proof, Proved};
use crate::term::{Formula, Role, Sort, Symbol, Term};

/// The largest certificate file that is read.
pub const FILE_BYTES: usize = 16 << 20;
/// More than any search may spend on finding a certificate.
const WORK_PER_STEP: usize = 150_000_000;

/// What the kernel made of one step's certificate.
#[derive(Clone, Debug)]
pub enum Confirmed {
    /// With these values in its holes.
    Proved(Proved, Vec<(Symbol, Term)>),
    Refuted(Refuted),
    /// The file claims no verdict.
    Unknown,
}

/// Why a certificate file was rejected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The statement at fault, if it is not the whole file.
    pub entry: Option<EntryId>,
    pub message: String,
}

impl From<String> for Refusal {
    fn from(message: String) -> Refusal {
        Refusal { entry: None, message }
    }
}

/// The verdict on each step of the theory, in the order of its entries, from the certificates in `json` alone.
pub fn recheck(theory: &Theory, json: &[u8]) -> Result<Vec<(EntryId, Confirmed)>, Refusal> {
    let file = parse(json)?;
    let mut reader = Reader::new(&file).map_err(malformed)?;
    require_same_statements(theory, &file, &reader)?;
    let mut verdicts = Vec::new();
    for ((id, _), statement) in format::statements(theory).zip(&file.statements) {
        let verdict = match &theory.entries[id].item {
            Item::Assumption(_) => continue,
            Item::Step(step) => {
                let assumptions: Vec<&Formula> = theory.assumptions(id).map(|(_, formula)| formula).collect();
                with_work(WORK_PER_STEP, || confirm(step, statement, &assumptions, &verdicts, &mut reader))
                    .unwrap_or_else(|| Err("its arithmetic passes the limit on work".into()))
            }
            _ => Ok(Confirmed::Unknown),
        };
        let refusal =
            |why| Refusal { entry: Some(id), message: format!("the certificate of this step is rejected: {why}") };
        verdicts.push((id, verdict.map_err(refusal)?));
    }
    Ok(verdicts)
}

fn malformed(why: impl std::fmt::Display) -> String {
    format!("the certificates are malformed: {why}")
}

fn parse(json: &[u8]) -> Read<File> {
    if json.len() > FILE_BYTES {
        return Err(format!("the certificates are larger than the limit of {} MiB", FILE_BYTES >> 20));
    }
    let header: Header = serde_json::from_slice(json).map_err(malformed)?;
    if header.format != format::NAME {
        return Err("this is not a file that `verify --certificates` wrote".into());
    }
    if header.version != format::VERSION {
        let (theirs, ours) = (header.version, format::VERSION);
        return Err(format!("the certificates have version {theirs}, and this verify reads version {ours}"));
    }
    serde_json::from_slice(json).map_err(malformed)
}

fn require_same_statements(theory: &Theory, file: &File, reader: &Reader) -> Result<(), Refusal> {
    let mut saved = file.statements.iter();
    for (id, formula) in format::statements(theory) {
        let refusal = |message: &str| Err(Refusal { entry: Some(id), message: message.into() });
        let (assumed, claim) = match saved.next() {
            None => return refusal("the certificates are incomplete: they end before this statement"),
            Some(Statement::Assumed(claim)) => (true, Some(claim)),
            Some(Statement::Proved { claim, .. } | Statement::Refuted { claim, .. } | Statement::Unknown(claim)) => {
                (false, Some(claim))
            }
            Some(Statement::NotUnderstood) => (false, None),
        };
        let stated = claim.map(|claim| reader.formula(claim)).transpose().map_err(malformed)?;
        let same = stated.map(|it| (it.conditions, it.fact)) == formula.map(|it| (it.conditions.clone(), it.fact));
        if !same || assumed != matches!(theory.entries[id].item, Item::Assumption(_)) {
            return refusal("the certificates are stale: they were made for another statement here");
        }
    }
    match saved.next() {
        Some(_) => Err("the certificates are stale: they have more statements than the file".to_owned().into()),
        None => Ok(()),
    }
}

fn confirm(
    step: &Step,
    statement: &Statement,
    assumptions: &[&Formula],
    before: &[(EntryId, Confirmed)],
    reader: &mut Reader,
) -> Read<Confirmed> {
    match statement {
        Statement::Proved { holes, inferences, theorem, .. } => {
            let holes = holes.iter().map(|(hole, value)| Ok((reader.symbol(*hole)?, reader.short_term(*value)?)));
            let holes: Vec<(Symbol, Term)> = holes.collect::<Read<_>>()?;
            let goal = filled(&step.formula, &holes)?;
            inferences.iter().try_for_each(|inference| reader.infer(inference))?;
            // The kernel lets an earlier step serve only if its own assumptions are among these.
            let earlier = before.iter().filter_map(|(_, verdict)| match verdict {
                Confirmed::Proved(proved, _) => Some(proved),
                _ => None,
            });
            let proved = Proof::new(reader.theorem(*theorem)?, &goal)
                .and_then(|proof| Proved::new(&proof, &goal, assumptions, &earlier.collect::<Vec<_>>()));
            Ok(Confirmed::Proved(proved.map_err(|why| why.to_string())?, holes))
        }
        Statement::Refuted { .. } if !step.refutable => Err("not all of its assumptions could be read".into()),
        Statement::Refuted { witness, .. } => {
            match Refuted::new(reader.witness(witness)?, assumptions, &step.formula) {
                Ok(refuted) => Ok(Confirmed::Refuted(refuted)),
                Err(Rejection::Assumption(at)) => {
                    Err(format!("the counterexample does not meet `{}`", assumptions[at]))
                }
                Err(Rejection::Conditions) => Err("the counterexample does not meet its conditions".into()),
                Err(Rejection::Step) => Err("the step does not fail in the counterexample".into()),
                Err(_) => Err("the counterexample is malformed".into()),
            }
        }
        _ => Ok(Confirmed::Unknown),
    }
}

/// Only holes take values, each once; anything else would change the step.
fn filled(formula: &Formula, holes: &[(Symbol, Term)]) -> Read<Formula> {
    let fits = |(at, (hole, value)): (usize, &(Symbol, Term))| {
        let first = holes[..at].iter().all(|(other, _)| other != hole);
        first && hole.role() == Role::Hole && value.is(Sort::Real) && value.is_closed()
    };
    if !holes.iter().enumerate().all(fits) {
        return Err("a value is given to something other than a hole".into());
    }
    Ok(Formula::new(formula.conditions.clone(), formula.fact.substitute(holes)))
}
