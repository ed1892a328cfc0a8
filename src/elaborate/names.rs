//! What a name with its scripts refers to.

use super::Elaborator;
use super::scope::{Binding, Key, Known, Meaning, describe};
use crate::source::{Span, nearest};
use crate::syntax::{
    Atom, Bracket, Chain, Factor, Fault, FaultKind, Origin, Reading, Script, greek, is_foreign, is_order,
};
use crate::term::{Op, Role, Sort, Symbol, Term};

/// The most subscripts that a name can have.
pub const MOST_SUBSCRIPTS: usize = 4;

/// A name in use.
pub struct Reference {
    pub binding: Binding,
    pub subscripts: Vec<Term>,
    /// Whether its first superscript was an index or a label, and so is no power.
    pub raised: bool,
}

pub fn labelled(name: &str, sign: char, label: &str) -> String {
    if label.chars().count() == 1 { format!("{name}{sign}{label}") } else { format!("{name}{sign}{{{label}}}") }
}

impl Binding {
    pub fn sort(&self) -> Option<Sort> {
        match &self.meaning {
            Meaning::Symbol(symbol, _) => Some(symbol.sort().of_terms()),
            Meaning::Definition(definition, _) => definition.body().checked_sort(),
            _ => None,
        }
    }

    pub(super) fn subscript_sorts(&self) -> Vec<Sort> {
        match &self.meaning {
            Meaning::Symbol(symbol, _) => symbol.subscripts().to_vec(),
            Meaning::Definition(definition, _) => definition.parameters().iter().map(|name| name.sort()).collect(),
            _ => Vec::new(),
        }
    }
}

impl Reference {
    /// How many arguments must follow before it is a term.
    pub fn arguments(&self) -> usize {
        if let Meaning::Definition(_, arguments) = self.binding.meaning { arguments } else { 0 }
    }

    pub fn term(&self, arguments: &[Term]) -> Term {
        let mut args = [&self.subscripts, arguments].concat();
        match &self.binding.meaning {
            Meaning::Symbol(symbol, draws) => Term::new(Op::Symbol(*symbol), &[&args[..], draws].concat()),
            Meaning::Definition(definition, _) => {
                args.extend(definition.parameters()[args.len()..].iter().map(|draw| Term::from(*draw)));
                Term::new(Op::Call(*definition), &args)
            }
            Meaning::Entries(_) | Meaning::Broken => unreachable!("a reference is to a symbol or a definition"),
        }
    }
}

impl Elaborator {
    /// The binding that a factor names, with its written subscripts, and whether that uses its superscript.
    pub(super) fn lookup(&self, factor: &Factor) -> Option<(&Binding, Vec<Chain>, bool)> {
        let name = factor.marked_name()?;
        let with_subscript = |name: &str, mut indexes: Vec<Chain>| {
            let Some(sub) = factor.subscript() else { return Some((self.scope.name(name, indexes.len())?, indexes)) };
            let by_label = sub.label().and_then(|label| self.scope.name(&labelled(name, '_', &label), indexes.len()));
            let is_index = sub.bare_name().is_some_and(|name| self.scope.index(name).is_some());
            if let Some(binding) = by_label.filter(|_| !is_index) {
                return Some((binding, indexes));
            }
            indexes.extend_from_slice(&sub.items());
            Some((self.scope.name(name, indexes.len())?, indexes))
        };
        let plain = with_subscript(&name, Vec::new());
        if let Some(sup) = factor.superscript().filter(|sup| !sup.negative) {
            let is_number = plain.as_ref().is_some_and(|(binding, _)| binding.sort() == Some(Sort::Real));
            let by_label = sup.label().and_then(|label| with_subscript(&labelled(&name, '^', &label), Vec::new()));
            let bracketed = sup.bracketed_index().is_some();
            if let Some((binding, indexes)) = by_label.filter(|_| bracketed || !is_number) {
                return Some((binding, indexes, true));
            }
            let looks_like_power = sup.bare_name() == Some("T") || sup.is_number("2");
            let is_index = |binding: &Binding| match binding.sort() {
                _ if bracketed => true,
                Some(Sort::Real) => binding.raised && plain.is_none(),
                _ => !looks_like_power || binding.raised && plain.is_none(),
            };
            let indexed = with_subscript(&name, sup.indexes().into_owned()).filter(|_| bracketed || !is_number);
            if let Some((binding, indexes)) = indexed.filter(|(binding, _)| is_index(binding)) {
                return Some((binding, indexes, true));
            }
        }
        plain.map(|(binding, indexes)| (binding, indexes, false))
    }

    pub(super) fn reference(&mut self, factor: &Factor) -> Reading<Reference> {
        let Some((binding, indexes, raised)) = self.lookup(factor) else { return Err(self.undeclared(factor)) };
        let binding = binding.clone();
        if matches!(binding.meaning, Meaning::Broken) {
            let message =
                format!("an earlier error leaves `{}` without a meaning", self.theory.names[binding.name].text);
            return Err(Fault::new(FaultKind::Inherited, factor.span, message));
        }
        let mut subscripts = Vec::new();
        for (index, sort) in indexes.iter().zip(binding.subscript_sorts()) {
            subscripts.push(self.typed_item(index, sort)?);
        }
        self.theory.uses.push((factor.span, binding.name));
        Ok(Reference { binding, subscripts, raised })
    }

    /// A subscript or argument, which must have a given sort.
    pub(super) fn typed_item(&mut self, item: &Chain, sort: Sort) -> Reading<Term> {
        let term = self.item(item)?;
        let term = self.expect(term, sort.of_terms(), item.span())?;
        if sort == Sort::Natural {
            self.whole(term, item.span())?;
        }
        Ok(term)
    }

    pub(super) fn whole(&mut self, term: Term, span: Span) -> Reading<Term> {
        self.sizes.check(term, span)?;
        if term.is_whole() {
            return Ok(term);
        }
        let fault = Fault::ill_typed(span, format!("`{}` need not be a whole number", self.written(span)));
        Err(fault
            .help("build it from `index` and `nat` names with `+`, `-` and `*`, or round it with `ceil` or `floor`"))
    }

    /// `f^*`, `f_{min}` or `f^{opt}`, where it is not declared and `f` has a minimizer.
    pub(super) fn optimal_value(&mut self, factor: &Factor) -> Option<Term> {
        let is_star = |script: &Script| match script {
            Script::Mark(mark) => mark == "^*",
            // With an index, it is the least value so far.
            Script::Sub(label) | Script::Sup(label) => {
                matches!(label.bare_name(), Some("min" | "opt" | "inf")) && factor.scripts.len() == 1
            }
            Script::Transpose => false,
        };
        let mut function = factor.clone();
        function.scripts.remove(factor.scripts.iter().position(is_star)?);
        let function = self.reference(&function).ok().filter(|function| function.arguments() == 0)?;
        self.minimum(function.term(&[]), |_| true)
    }

    /// The value of a function at its minimizer, if the assumptions give it only one minimum.
    pub(super) fn minimum(&self, of: Term, admits: impl Fn(&[Term]) -> bool) -> Option<Term> {
        let mut found = self.scope.known.iter().filter_map(|known| match known {
            Known::Minimizer(fact) if fact.args()[1] == of => Some((fact.args()[0], &fact.args()[2..])),
            _ => None,
        });
        let (point, domain) = found.next()?;
        (admits(domain) && found.all(|(_, other)| other == domain)).then(|| of.at(point))
    }

    /// `x'` as a transposition, if only `x` is declared.
    pub(super) fn primed_vector(&self, factor: &Factor) -> Option<Factor> {
        let at = factor.scripts.iter().position(|script| matches!(script, Script::Mark(mark) if mark == "'"))?;
        let mut plain = factor.clone();
        plain.scripts[at] = Script::Transpose;
        (self.in_document() && self.lookup(factor).is_none() && self.names_a(&plain, Sort::Vector)).then_some(plain)
    }

    /// `x^T` as `x_T`, if `T` is declared and `x_k` is a sequence of vectors.
    pub(super) fn at_horizon(&self, factor: &Factor) -> Option<Factor> {
        let [Script::Sup(letter)] = &factor.scripts[..] else { return None };
        self.scope.name(letter.bare_name().filter(|letter| *letter == "T")?, 0)?;
        let indexed = Factor { scripts: vec![Script::Sub(letter.clone())], ..factor.clone() };
        self.names_a(&indexed, Sort::Vector).then_some(indexed)
    }

    /// `g^{(k)T}` as `g^{(k)}` and a transposition.
    pub(super) fn split_transpose(&self, factor: &Factor) -> Option<Factor> {
        let sup = factor.superscript()?;
        let [only] = sup.inside(&[Bracket::Brace])? else { return None };
        let [index, letter] = only.term()?.factors()? else { return None };
        index.inside(&[Bracket::Round, Bracket::Square]).filter(|_| letter.bare_name() == Some("T"))?;
        let mut split = factor.clone();
        for script in &mut split.scripts {
            if let Script::Sup(Factor { atom: Atom::Group(group), .. }) = script {
                group.items[0].first.terms[0].factors.pop();
            }
        }
        split.scripts.push(Script::Transpose);
        self.lookup(&split).is_some_and(|(binding, ..)| binding.sort() == Some(Sort::Vector)).then_some(split)
    }

    fn undeclared(&self, factor: &Factor) -> Fault {
        let name = factor.marked_name().unwrap_or_default().into_owned();
        if is_foreign(&name) || name == "\\dots" {
            return self.foreign(factor);
        }
        let is_word =
            name.len() > 1 && name.bytes().all(|letter| letter.is_ascii_alphabetic()) && greek(&name).is_none();
        if self.in_document() && (is_word || name.starts_with("\\mathbb")) {
            return Fault::outside(factor.span, format!("`{name}` is outside the language"))
                .help("`define` it, or give it a `notation`");
        }
        let raised = factor.superscript().and_then(Factor::bracketed_index).map_or(0, <[Chain]>::len);
        let count = raised + factor.subscript().map_or(0, |sub| sub.items().len());
        let shown = if count == 0 { name.clone() } else { self.written(factor.span) };
        let kind = FaultKind::Undeclared(name.clone(), count);
        if self.is_inferred() {
            return Fault::new(
                kind,
                factor.span,
                format!("what `{shown}` is could not be inferred; it may be a matrix, or a function of numbers"),
            );
        }
        let fault = Fault::new(kind, factor.span, format!("`{shown}` is not declared"));
        let names = &self.theory.names;
        if let Some(ended) = self.scope.ended.get(&Key::Name(name.clone(), count)) {
            let fault = fault.related(names[*ended].declaration, "this declaration ended with its block");
            return fault.help("declare it again, or before the block");
        }
        if let Some(other) = (0..=MOST_SUBSCRIPTS).find_map(|count| self.scope.name(&name, count)) {
            let other = &names[other.name];
            return fault.related(other.declaration, format!("`{}` is a different name", other.text));
        }
        let is_function =
            |base: &&str| self.scope.name(base, 0).is_some_and(|base| base.sort() == Some(Sort::Function));
        if let Some(function) = name.strip_suffix("^*").filter(is_function) {
            return fault
                .help(format!("it is the least value of `{function}` after `assume x^* minimizes {function}`"));
        }
        let declared = self.scope.bindings().iter().filter_map(|binding| match &binding.key {
            Key::Name(other, _) if !matches!(binding.meaning, Meaning::Broken) => Some(other.as_str()),
            _ => None,
        });
        let is_declared = |part: &str| (0..=1).any(|count| self.scope.name(part, count).is_some());
        let split = (1..name.len().min(20))
            .filter_map(|at| name.split_at_checked(at))
            .find(|(left, right)| is_declared(left) && is_declared(right) || *left == "grad" && is_declared(right));
        let words = ["grad", "subgrad", "sqrt", "prox", "proj", "minimizes", "floor", "ceil", "then"];
        match (split, nearest(&name, declared.chain(words))) {
            (Some((left, right)), _) => fault.help(format!("a run of letters is one name; write `{left} {right}`")),
            (_, Some(near)) => fault.help(format!("did you mean `{near}`?")),
            _ if name == "norm" => fault.help("a norm is written `||v||`"),
            _ => fault.help("declare it first, with `real`, `vector`, `function`, `index` or `define`"),
        }
    }

    pub(super) fn foreign(&self, factor: &Factor) -> Fault {
        let what = match factor.name().unwrap_or_default() {
            "\\int" | "\\iint" | "\\oint" => "an integral",
            "\\infty" => "infinity",
            "\\lim" | "\\liminf" | "\\limsup" => "a limit",
            "\\dots" => "a term with dots",
            "\\factorial" => "a factorial",
            name if name.ends_with("{grad}") => {
                let fault = Fault::outside(factor.span, "a gradient sign with an accent is outside the language");
                return fault.help("`define` the estimator, and give it a `notation`");
            }
            "\\Pr" | "\\mathbb{P}" => "a probability",
            name if is_order(name) || matches!(name, "Omega" | "Theta") => "asymptotic notation",
            name => {
                let fault = Fault::outside(factor.span, format!("`{name}` is outside the language"));
                let is_macro = self.origin != Origin::ProofFile;
                return if is_macro {
                    fault.help("if it is a macro, name the file that defines it with `--main`")
                } else {
                    fault
                };
            }
        };
        Fault::outside(factor.span, format!("{what} is outside the language"))
    }

    pub(super) fn hole(&mut self, name: &str, span: Span) -> Term {
        let key = Key::Hole(name.to_owned());
        if let Some(Binding { meaning: Meaning::Symbol(symbol, _), name, .. }) = self.scope.get(&key) {
            self.theory.uses.push((span, *name));
            return (*symbol).into();
        }
        Symbol::new(name, self.scope.hole_serial(name, self.statement), Sort::Real, Role::Hole, &[]).into()
    }

    /// The term, if it has this sort; `0` is also a vector.
    pub(super) fn expect(&self, term: Term, sort: Sort, span: Span) -> Reading<Term> {
        if term.is(sort) {
            return Ok(term);
        }
        if sort == Sort::Vector && term == 0.into() {
            return Ok(Term::zero(sort));
        }
        let (text, found) = (self.written(span), describe(term.checked_sort()));
        Err(Fault::ill_typed(
            span,
            match sort {
                Sort::Draw(population) => format!("`{text}` is not a draw of the same kind as `{}`", population.name()),
                _ => format!("`{text}` is {found}, but {} belongs here", describe(Some(sort))),
            },
        ))
    }
}
