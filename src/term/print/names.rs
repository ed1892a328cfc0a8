//! The spelling of names, and the choice of names for bound variables.

use super::Style;
use crate::term::{Op, Role, Sort, Symbol, Term};

const GREEK: &str = "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi \
    varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon \
    Phi Psi Omega ell varkappa";

fn usual_names(sort: Sort) -> Vec<&'static str> {
    match sort {
        Sort::Natural => vec!["j", "l", "n", "p", "q"],
        Sort::Vector => vec!["u", "v", "w", "z", "y"],
        Sort::Draw(population) => vec![population.name()],
        _ => vec!["s", "t", "a", "b", "c"],
    }
}

/// A binder's variable under a name that hides nothing in it, and its body at that variable.
pub(super) fn open_named(binder: Term) -> Option<(Symbol, Term)> {
    let sort = binder.op().binds()?;
    let name_of = |term: Term| match term.op() {
        Op::Call(definition) => Some(definition.name()),
        _ => term.head().map(Symbol::name),
    };
    let taken: Vec<&str> = binder.subterms().into_iter().filter_map(name_of).collect();
    let usual = usual_names(sort);
    let mut candidates = (0..).flat_map(|primes| usual.iter().map(move |name| format!("{name}{}", "'".repeat(primes))));
    let name = candidates.find(|name| !taken.contains(&name.as_str()))?;
    let variable = Symbol::new(&name, u32::MAX, sort, Role::Variable, &[]);
    Some((variable, binder.args().last()?.instantiate(variable.into())))
}

/// Turns each run of letters into a Greek letter or one upright word, and leaves commands alone.
fn latex_name(name: &str) -> String {
    let mut latex = String::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let in_run =
            |next: char| if first.is_ascii_digit() { next.is_ascii_digit() } else { next.is_ascii_alphabetic() };
        let length = rest.find(|next| !in_run(next)).unwrap_or(rest.len()).max(first.len_utf8());
        let (run, after) = rest.split_at(length);
        latex += &match run {
            _ if latex.ends_with('\\') || run.chars().count() == 1 => run.to_owned(),
            _ if GREEK.split(' ').any(|letter| letter == run) => format!("\\{run}"),
            _ if first.is_ascii_digit() => format!("{{{run}}}"),
            _ => format!("{{\\mathrm{{{run}}}}}"),
        };
        rest = after;
    }
    latex
}

impl Style {
    pub(super) fn name(self, name: &str) -> String {
        if self == Style::Latex { latex_name(name) } else { name.to_owned() }
    }

    pub(super) fn symbol(self, symbol: Symbol) -> String {
        match symbol.role() {
            _ if symbol.is_local() => self.name(&format!("{}_{}", usual_names(symbol.sort())[0], symbol.serial())),
            Role::Hole => format!("{}{}", self.pick("?", "{?}"), self.name(symbol.name().trim_start_matches('?'))),
            _ => self.name(symbol.name()),
        }
    }

    pub(super) fn subscripted(self, name: String, subscripts: &[Term]) -> String {
        if subscripts.is_empty() {
            return name;
        }
        let name = if self == Style::Latex && name.contains('_') { format!("{{{name}}}") } else { name };
        let indexes: Vec<String> = subscripts.iter().map(|index| self.compact(*index)).collect();
        format!("{name}_{}", self.script(&indexes.join(",")))
    }

    /// A term without spaces around its signs, as in `x_{k+1}`.
    pub(super) fn compact(self, term: Term) -> String {
        self.value(term).text.replace(" + ", "+").replace(" - ", "-")
    }

    pub(super) fn script(self, text: &str) -> String {
        if text.len() == 1 { text.to_owned() } else { format!("{{{text}}}") }
    }
}
