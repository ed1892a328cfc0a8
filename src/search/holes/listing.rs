//! A potential function with its weights filled in, as lines to paste into a proof file.

use super::general_proof;
use super::potential::calls;
use crate::term::{Definition, Formula, Op, Relation, Sort, Style, Symbol, Term};

/// The term without its summands of weight 0 and its factors 1.
pub fn pruned(term: Term) -> Term {
    let (zero, args): (_, Vec<Term>) = (term.zero_like(), term.args().iter().map(|arg| pruned(*arg)).collect());
    let without = |unit: Term| args.iter().copied().filter(|arg| *arg != unit).collect::<Vec<_>>();
    match term.op() {
        Op::Mul | Op::Neg if args.contains(&0.into()) => zero,
        Op::Mul => Term::product(&without(1.into())),
        Op::Add => Term::total(term.checked_sort().unwrap_or(Sort::Real), &without(zero)),
        _ => term.with_args(&args),
    }
}

/// From `V_{k+1} <= rho V_k`: `V_k <= rho^k V_0`, once that is proved from it.
fn unwound(step: &Formula) -> Option<Formula> {
    let (Op::Relation(Relation::LessEqual), &[next, bound]) = step.fact.view() else { return None };
    let ((Op::Mul, &[rate, now]), &[index], []) = (bound.view(), &step.variables[..], &step.conditions[..]) else {
        return None;
    };
    let is_step = matches!(now.op(), Op::Call(_)) && next.op() == now.op() && rate.symbols().is_empty();
    let claim = Formula::new(Vec::new(), now.at_most(rate.pow(index) * now.substitute(&[(index, 0.into())])));
    (is_step && general_proof(&[step], &claim, true).is_ok()).then_some(claim)
}

/// The definitions and claims with their holes filled, as lines of a proof file.
pub fn listing(claims: &[&Formula], values: &[(Symbol, Term)]) -> String {
    let (mut definitions, mut lemmas, mut theorems) = (Vec::new(), Vec::new(), Vec::new());
    for claim in claims {
        let open = calls(claim.fact);
        let fact = claim.fact.transform(|term, _| {
            let (Op::Call(old), true) = (term.op(), open.contains(&term)) else { return None };
            let new =
                Definition::new(old.name(), old.parameters(), old.subscripts(), pruned(old.body().substitute(values)));
            definitions.push(format!("define {}", new.show(Style::Ascii)));
            Some(Term::new(Op::Call(new), term.args()))
        });
        let lemma = Formula::new(claim.conditions.clone(), pruned(fact.substitute(values)));
        lemmas.push(format!("lemma: {lemma}"));
        theorems.extend(unwound(&lemma).map(|theorem| format!("theorem: {theorem}")));
    }
    let mut lines = vec!["with the holes filled, to paste into the file:".to_owned()];

    for line in definitions.into_iter().chain(lemmas).chain(theorems) {
        lines.extend((!lines.contains(&line)).then_some(line));
    }
    lines.join("\n")
}
