//! What is in scope, and how it ends with its block.

use super::{Elaborator, EntryId, Name};
use crate::source::Span;
use crate::term::{Definition, Map, Op, Role, Sort, Symbol, Term};

/// `x` and `x_k` are different names, and neither clashes with an assumption called `x`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Key {
    /// A name, and how many subscripts it takes.
    Name(String, usize),
    Label(String),
    Hole(String),
}

#[derive(Clone, Debug)]
pub enum Meaning {
    /// With the plain draws that are its hidden subscripts.
    Symbol(Symbol, Vec<Term>),
    /// With the number of arguments that it takes in parentheses, unless it is a function or operator.
    Definition(Definition, usize),
    Entries(Vec<EntryId>),
    /// Its declaration has an error, which was reported.
    Broken,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub key: Key,
    pub meaning: Meaning,
    /// A position in the theory's names.
    pub name: usize,
    /// Whether it was declared as `x^k`.
    pub raised: bool,
}

/// What the statements in scope say that affects how later ones are read.
#[derive(Clone, Debug)]
pub enum Known {
    Differentiable(Op),
    /// An unconditional `minimizes` fact.
    Minimizer(Term),
    PlainDraw {
        symbol: Symbol,
        named: bool,
    },
    /// Something is drawn at steps with this many indexes.
    StepDraw(usize),
    /// An `E` here was dropped, since nothing was drawn at steps.
    IdleExpectation(Span),
    /// An assumption may be missing or misread; the text says which.
    Incomplete(String),
    /// A class may be missing because of an error.
    LostClass,
    /// And so may a draw.
    LostDraw,
}

#[derive(Default)]
pub struct Scope {
    bindings: Vec<Binding>,
    by_key: Map<Key, Vec<usize>>,
    pub known: Vec<Known>,
    /// How many assumptions are in force.
    pub assumptions: usize,
    /// The names whose blocks have ended.
    pub ended: Map<Key, usize>,
    /// For each name, those that ever added a label to it, as `x_0` does to `x`.
    labelled: Map<String, Vec<Key>>,
    serials: Map<String, u32>,
    /// For each hole: the last statement that had it, and how many did before.
    holes: Map<String, (Span, u32)>,
}

/// How much was in scope at some moment.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    bindings: usize,
    known: usize,
    assumptions: usize,
}

impl Scope {
    pub fn get(&self, key: &Key) -> Option<&Binding> {
        Some(&self.bindings[*self.by_key.get(key)?.last()?])
    }

    pub fn name(&self, name: &str, subscripts: usize) -> Option<&Binding> {
        self.get(&Key::Name(name.to_owned(), subscripts))
    }

    /// The symbol of a name without subscripts.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        if let Meaning::Symbol(symbol, _) = self.name(name, 0)?.meaning { Some(symbol) } else { None }
    }

    /// The index or plain draw with this name.
    pub fn index(&self, name: &str) -> Option<Symbol> {
        let counts = |symbol: &Symbol| matches!(symbol.sort(), Sort::Natural | Sort::Draw(_));
        self.symbol(name).filter(|symbol| symbol.role() == Role::Variable).filter(counts)
    }

    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// The names in scope that add a label to the one that this starts with.
    pub fn labelled(&self, name: &str) -> impl Iterator<Item = &Binding> {
        self.labelled.get(stem(name)).into_iter().flatten().filter_map(|key| self.get(key))
    }

    pub fn is_since(&self, key: &Key, mark: Mark) -> bool {
        self.by_key.get(key).and_then(|found| found.last()).is_some_and(|at| *at >= mark.bindings)
    }

    pub fn mark(&self) -> Mark {
        Mark { bindings: self.bindings.len(), known: self.known.len(), assumptions: self.assumptions }
    }

    /// Swaps in another scope, in which no symbol of this one is made again.
    pub fn replace(&mut self, mut other: Scope) -> Scope {
        other.serials = std::mem::take(&mut self.serials);
        std::mem::replace(self, other)
    }

    /// Counts declarations for each name, so that an edit leaves the symbols of other names alone.
    pub fn serial(&mut self, name: &str) -> u32 {
        let count = self.serials.entry(name.to_owned()).or_default();
        *count += 1;
        *count - 1
    }

    /// Each statement has holes of its own.
    pub fn hole_serial(&mut self, name: &str, statement: Span) -> u32 {
        let last = self.holes.entry(name.to_owned()).or_insert((statement, 0));
        *last = (statement, last.1 + u32::from(last.0 != statement));
        last.1
    }

    /// The most indexes that a step with a draw has; 0 if nothing is drawn at steps.
    pub fn step_depth(&self) -> usize {
        self.known.iter().map(|known| if let Known::StepDraw(depth) = known { *depth } else { 0 }).max().unwrap_or(0)
    }

    /// Whether an `E` was dropped that a draw with an error would have kept.
    pub fn has_lost_expectation(&self) -> bool {
        let has = |test: fn(&Known) -> bool| self.known.iter().any(test);
        has(|known| matches!(known, Known::LostDraw)) && has(|known| matches!(known, Known::IdleExpectation(_)))
    }

    pub fn incomplete(&self) -> Option<&String> {
        self.known.iter().find_map(|known| if let Known::Incomplete(why) = known { Some(why) } else { None })
    }
}

fn stem(name: &str) -> &str {
    name.split(['_', '^']).next().unwrap_or(name)
}

pub fn describe(sort: Option<Sort>) -> &'static str {
    match sort {
        Some(Sort::Real) => "a number",
        Some(Sort::Natural) => "a natural number",
        Some(Sort::Vector) => "a vector",
        Some(Sort::Draw(_)) => "a draw",
        Some(Sort::Function) => "a function",
        Some(Sort::Operator) => "an operator",
        Some(Sort::Set) => "a set",
        Some(Sort::Fact) | None => "not a term",
    }
}

impl Elaborator {
    pub(super) fn bind(&mut self, key: Key, meaning: Meaning, span: Span) -> &mut Binding {
        let description = match &meaning {
            Meaning::Symbol(symbol, _) if symbol.role() == Role::Variable && symbol.sort() == Sort::Natural => {
                "an index"
            }
            Meaning::Symbol(symbol, _) => describe(Some(symbol.sort())),
            Meaning::Definition(..) => "a definition",
            Meaning::Entries(_) => "an assumption or claim",
            Meaning::Broken => "a name with an error",
        };
        let text = match &key {
            Key::Name(name, 0) | Key::Label(name) => name.clone(),
            Key::Name(..) => self.written(span),
            Key::Hole(name) => format!("?{name}"),
        };
        let scope = Span { end: self.theory.sources.files[span.file].text.len(), ..span };
        self.theory.names.push(Name { text, description, declaration: span, scope });
        if let Key::Name(name, 0) = &key
            && stem(name) != name
            && !self.scope.by_key.contains_key(&key)
        {
            self.scope.labelled.entry(stem(name).to_owned()).or_default().push(key.clone());
        }
        let at = self.scope.bindings.len();
        self.scope.by_key.entry(key.clone()).or_default().push(at);
        self.scope.bindings.push(Binding { key, meaning, name: self.theory.names.len() - 1, raised: false });
        &mut self.scope.bindings[at]
    }

    /// Binds a variable. Its serial depends only on what it hides, and is clear of those of declarations.
    pub(super) fn bind_variable(&mut self, name: &str, sort: Sort, span: Span) -> Symbol {
        let key = Key::Name(name.to_owned(), 0);
        let hidden = self.scope.by_key.get(&key).map_or(0, Vec::len);
        let symbol = Symbol::new(name, (1 << 24) + hidden as u32, sort, Role::Variable, &[]);
        self.bind(key, Meaning::Symbol(symbol, Vec::new()), span);
        symbol
    }

    /// Ends the names bound since `mark`, and returns them.
    pub(super) fn unbind(&mut self, mark: Mark) -> Vec<Binding> {
        let ended = self.scope.bindings.split_off(mark.bindings);
        for binding in &ended {
            self.scope.by_key.get_mut(&binding.key).map(Vec::pop);
            let scope = &mut self.theory.names[binding.name].scope;
            if scope.file == self.statement.file {
                scope.end = self.statement.end.max(scope.start);
            }
        }
        ended
    }

    /// Ends the names and the knowledge since `mark`.
    pub(super) fn leave(&mut self, mark: Mark) -> Vec<Binding> {
        self.scope.known.truncate(mark.known);
        self.scope.assumptions = mark.assumptions;
        self.unbind(mark)
    }

    /// Reads something with names of its own.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scope.mark();
        let result = read(self);
        self.unbind(mark);
        result
    }

    /// The source text at a span, on one line and cut short, for messages.
    pub(super) fn written(&self, span: Span) -> String {
        let text = self.theory.sources.text(span);
        let cut = text.floor_char_boundary(70);
        let short = text[..cut].split_whitespace().collect::<Vec<_>>().join(" ");
        if cut < text.len() { short + "…" } else { short }
    }
}
