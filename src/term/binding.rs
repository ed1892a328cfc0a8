//! Substitution, and the opening and closing of binders.

use smallvec::SmallVec;

use super::{Definition, Map, Op, Sort, Symbol, Term};

/// Given a subterm and the number of binders above it: its replacement, or `None` to look inside it.
type Visitor<'a> = dyn FnMut(Term, u32) -> Option<Term> + 'a;

impl Term {
    /// The same operation on other arguments.
    pub fn with_args(self, args: &[Term]) -> Term {
        if args == self.args() { self } else { Term::new(self.op().clone(), args) }
    }

    fn rebuild(self, depth: u32, visit: &mut Visitor, done: &mut Map<(Term, u32), Term>) -> Term {
        if let Some(replacement) = visit(self, depth) {
            return replacement;
        }
        if let Some(&known) = done.get(&(self, depth)) {
            return known;
        }
        let body = self.op().binds().and(self.args().len().checked_sub(1));
        let args = self.args().iter().enumerate();
        let args: SmallVec<Term, 4> =
            args.map(|(at, arg)| arg.rebuild(depth + u32::from(Some(at) == body), visit, done)).collect();
        let rebuilt = self.with_args(&args);
        // Only branching lets one subterm be reached along many paths.
        if args.iter().filter(|arg| !arg.args().is_empty()).count() > 1 {
            done.insert((self, depth), rebuilt);
        }
        rebuilt
    }

    /// Replaces subterms from the outside in. Replacements are not visited again.
    pub fn transform(self, mut visit: impl FnMut(Term, u32) -> Option<Term>) -> Term {
        self.rebuild(0, &mut visit, &mut Map::default())
    }

    /// The term as seen from under `by` more binders.
    fn shifted(self, by: u32) -> Term {
        self.transform(|term, depth| match term.op() {
            _ if by == 0 || term.loose() <= depth => Some(term),
            Op::Bound(index, sort) => Some(Term::new(Op::Bound(index + by, *sort), &[])),
            _ => None,
        })
    }

    /// Replaces names without subscripts, all at once. A call whose definition mentions one is opened up.
    pub fn substitute(self, values: &[(Symbol, Term)]) -> Term {
        self.substitute_under(0, values)
    }

    fn substitute_under(self, binders: u32, values: &[(Symbol, Term)]) -> Term {
        self.transform(|term, depth| {
            if !values.iter().any(|(name, _)| term.mentions(*name)) {
                return Some(term);
            }
            if let Some(exposed) = values.iter().find_map(|(name, _)| term.exposing(*name)) {
                return Some(exposed.substitute_under(binders + depth, values));
            }
            let name = term.head().filter(|_| term.args().is_empty())?;
            values.iter().find(|(other, _)| *other == name).map(|(_, value)| value.shifted(binders + depth))
        })
    }

    /// For a call whose definition mentions `name`: the same value, with that name in sight.
    fn exposing(self, name: Symbol) -> Option<Term> {
        let (Op::Call(definition), args) = self.view() else { return None };
        if !definition.body().mentions(name) || definition.parameters().contains(&name) {
            return None;
        }
        // Unfolding forgets that the arguments must be defined, so it serves only where they plainly are.
        if !name.is_variable() || args.iter().all(|arg| arg.is_plainly_defined()) {
            return self.unfold();
        }
        let parameters = [definition.parameters(), &[name]].concat();
        let wider = Definition::new(definition.name(), &parameters, definition.subscripts(), definition.body());
        Some(Term::new(Op::Call(wider), &[args, &[name.into()]].concat()))
    }

    /// Whether the term is defined everywhere, and is no negative or fractional index.
    fn is_plainly_defined(self) -> bool {
        match self.view() {
            (Op::Symbol(_) | Op::Add, args) if !self.is(Sort::Real) => args.iter().all(|arg| arg.is_plainly_defined()),
            (Op::Symbol(_) | Op::Number(_) | Op::Add, args) => {
                self.is_natural() && args.iter().all(|arg| arg.is_plainly_defined())
            }
            _ => false,
        }
    }

    /// A binder's body with `value` for its bound variable.
    pub fn instantiate(self, value: Term) -> Term {
        self.transform(|term, depth| match term.op() {
            _ if term.loose() <= depth => Some(term),
            Op::Bound(index, _) if *index == depth => Some(value.shifted(depth)),
            Op::Bound(index, sort) => Some(Term::new(Op::Bound(index - 1, *sort), &[])),
            _ => None,
        })
    }

    /// The body for a binder of `variable`.
    pub fn abstracted(self, variable: Symbol) -> Term {
        self.shifted(1).substitute(&[(variable, Term::new(Op::Bound(0, variable.sort()), &[]))])
    }

    /// For a binder: a local variable that is fresh for it and for `avoid`, and its body at that variable.
    pub fn open(self, avoid: &[Term]) -> Option<(Symbol, Term)> {
        let variable = Symbol::fresh(self.op().binds()?, &[&[self], avoid].concat());
        Some((variable, self.args().last()?.instantiate(variable.into())))
    }

    /// One step of unfolding: a call's body, or the value of a defined function or operator at a point.
    pub fn unfold(self) -> Option<Term> {
        match self.view() {
            (Op::Call(definition), args) => {
                let values: Vec<_> = definition.parameters().iter().copied().zip(args.iter().copied()).collect();
                Some(definition.body().substitute(&values))
            }
            (Op::Apply, [function, point]) => match function.view() {
                (Op::Lambda, [body]) => Some(body.instantiate(*point)),
                _ => function.unfold().and_then(|function| function.at(*point).unfold()),
            },
            _ => None,
        }
    }

    /// Every subterm, as often as it is written. There may be exponentially many.
    pub fn occurrences(self) -> impl Iterator<Item = Term> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|part| open.extend(part.args())))
    }

    /// Every distinct subterm, outermost first. Definitions are not unfolded, nor binders opened.
    pub fn subterms(self) -> Vec<Term> {
        let mut found = vec![self];
        let mut seen = super::Set::default();
        let mut next = 0;
        while let Some(&term) = found.get(next) {
            found.extend(term.args().iter().filter(|arg| seen.insert(**arg)));
            next += 1;
        }
        found
    }
}
