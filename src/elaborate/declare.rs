//! Declarations and definitions.

use super::expectation::plain_draws;
use super::facts::typed_name;
use super::names::{MOST_SUBSCRIPTS, labelled};
use super::scope::{Binding, Key, Known, Meaning};
use super::{Elaborator, Item};
use crate::source::Span;
use crate::syntax::{
    Bracket, Chain, Declared, Factor, Fault, FaultKind, Reading, Script, Sum, is_foreign, is_operator_word,
};
use crate::term::{Definition, Population, Role, Sort, Symbol, Term};

/// A name as it is declared.
struct Head {
    name: String,
    /// The indexes and draws that are its subscripts.
    indexes: Vec<Symbol>,
    raised: bool,
    span: Span,
}

impl Head {
    fn key(&self) -> Key {
        Key::Name(self.name.clone(), self.indexes.len())
    }
}

impl Elaborator {
    /// Subscripts that are not indexes, as in `L_max` and `c_1`, are part of the name.
    fn head(&mut self, factor: &Factor) -> Reading<Head> {
        let span = factor.span;
        let name =
            factor.marked_name().filter(|_| !factor.scripts.iter().any(|script| matches!(script, Script::Transpose)));
        let name = name.ok_or_else(|| Fault::malformed(span, format!("`{}` is not a name", self.written(span))))?;
        if is_operator_word(&name) && name != "sup" && name != "inf" || is_foreign(&name) {
            return Err(Fault::malformed(span, format!("`{name}` cannot be a name")).help("choose another"));
        }
        let mut head = Head { name: name.into_owned(), indexes: Vec::new(), raised: false, span };
        for (sign, script) in [('^', factor.superscript()), ('_', factor.subscript())] {
            let Some(script) = script else { continue };
            let items = script.indexes();
            let names: Vec<Option<&str>> = items.iter().map(|item| item.factor()?.bare_name()).collect();
            if let Some(indexes) = names.iter().map(|name| self.scope.index((*name)?)).collect::<Option<Vec<_>>>() {
                head.raised |= sign == '^' && script.bracketed_index().is_none();
                head.indexes.extend(indexes);
                continue;
            }
            let is_index = |name: &&str| {
                name.len() == 1 && ("ijknst".contains(name) || items.len() > 1) || self.scope.index(name).is_some()
            };
            let missing =
                names.iter().flatten().copied().filter(is_index).find(|name| self.scope.name(name, 0).is_none());
            if let Some(index) = missing {
                let fault = Fault::new(
                    FaultKind::Undeclared(index.to_owned(), 0),
                    script.span,
                    format!("`{index}` is not declared"),
                );
                let draw = if index == "i" { " or `random i`" } else { "" };
                return Err(fault.help(format!("declare it first, with `index {index}`{draw}")));
            }
            let has_index =
                script.find(&mut |part| part.name().is_some_and(|name| self.scope.index(name).is_some())).is_some();
            let is_word = |label: &String| !has_index || label.len() > 2 && label.chars().all(char::is_alphabetic);
            let Some(label) = script.label().filter(is_word) else {
                let fault = Fault::malformed(script.span, "a name is declared with bare indexes, as in `x_k`");
                return Err(fault.help("state a recurrence with `assume`"));
            };
            head.name = labelled(&head.name, sign, &label);
        }
        let repeats =
            (0..head.indexes.len().min(MOST_SUBSCRIPTS)).any(|at| head.indexes[..at].contains(&head.indexes[at]));
        if repeats || head.indexes.len() > MOST_SUBSCRIPTS {
            return Err(Fault::malformed(
                span,
                format!("a name takes at most {MOST_SUBSCRIPTS} subscripts, all different"),
            ));
        }
        self.check_new(&head, factor)?;
        self.note_earlier_use(&head);
        Ok(head)
    }

    /// Tells the error about a name that was used too early where its declaration is.
    fn note_earlier_use(&mut self, head: &Head) {
        let reported = self.undeclared.get_mut(&head.key()).and_then(Option::take);
        if let Some(error) =
            reported.and_then(|at| self.theory.diagnostics.get_mut(at)).filter(|error| error.related.is_empty())
        {
            error.related.push((head.span, "it is declared only here".to_owned()));
            error.help = Some("move its declaration above its first use".to_owned());
        }
    }

    fn check_new(&self, head: &Head, factor: &Factor) -> Reading<()> {
        let earlier =
            |fault: Fault, name: usize| Err(fault.related(self.theory.names[name].declaration, "declared here"));
        let is_sound = |binding: &&Binding| !matches!(binding.meaning, Meaning::Broken);
        let shown = self.written(head.span);
        if let Some(binding) = self.scope.get(&head.key()).filter(is_sound) {
            return earlier(Fault::malformed(head.span, format!("`{shown}` is already declared")), binding.name);
        }
        // `x_0` must never be a name of its own beside `x_k`.
        let is_whole = |label: &str| {
            label.split(',').all(|part| {
                part.parse::<u64>().is_ok() || self.scope.symbol(part).is_some_and(|name| name.sort() == Sort::Natural)
            })
        };
        let script =
            factor.subscript().or(factor.superscript()).and_then(Factor::label).filter(|label| is_whole(label));
        if let Some((binding, ..)) = self
            .lookup(factor)
            .filter(|(binding, indexes, _)| is_sound(binding) && !indexes.is_empty() && script.is_some())
        {
            let message = format!("`{shown}` is already a member of `{}`", self.theory.names[binding.name].text);
            return earlier(Fault::malformed(head.span, message).help("give it a value with `assume`"), binding.name);
        }
        let members =
            self.scope.labelled(&head.name).take_while(|_| !head.indexes.is_empty()).filter(is_sound).find(|binding| {
                let Key::Name(name, 0) = &binding.key else { return false };
                let label = name.strip_prefix(&head.name).and_then(|rest| rest.strip_prefix(['_', '^']));
                label.is_some_and(|label| {
                    label.split(',').count() == head.indexes.len() && is_whole(label.trim_matches(['{', '}']))
                })
            });
        members.map_or(Ok(()), |member| {
            let message =
                format!("`{shown}` includes `{}`, which is already declared", self.theory.names[member.name].text);
            earlier(Fault::malformed(head.span, message).help("declare only the sequence"), member.name)
        })
    }

    /// After an error in a declaration, later uses of the name are no new errors. It keeps an earlier meaning only
    /// if that is of the same kind.
    fn abandon(&mut self, written: &Sum, fault: Fault, what: Option<Declared>) {
        if fault.kind == FaultKind::Outside && self.in_document() {
            self.misread.insert(self.statement);
            self.push(Item::Unchecked { reason: fault.reason() }, written.span, None);
        } else {
            self.report(fault);
        }
        for factor in written.terms.iter().flat_map(|term| &term.factors) {
            let Some(name) = factor.marked_name() else { continue };
            if what.zip(self.lookup(factor)).is_some_and(|(what, (binding, ..))| was_declared(binding, what)) {
                continue;
            }
            let count = [factor.subscript(), factor.superscript()]
                .into_iter()
                .flatten()
                .map(|script| script.indexes().len())
                .sum();
            self.bind(Key::Name(name.into_owned(), count), Meaning::Broken, factor.span);
        }
    }

    pub(super) fn declare(&mut self, what: Declared, names: &[Chain], classes: &[Chain]) {
        let mut declared = Vec::new();
        for name in names {
            let term = match (name.first.factor(), name.links.first()) {
                (Some(factor), _) => self.head(factor).and_then(|head| self.declare_one(what, &head)),
                (None, _) => {
                    Err(Fault::malformed(name.span(), format!("`{}` is not a name", self.written(name.span())))
                        .help("separate names with commas, and start classes with `:`"))
                }
            };
            match term {
                Ok(term) => declared.push(term),
                Err(fault) => {
                    if !classes.is_empty() {
                        self.lose_assumption();
                    }
                    if matches!(what, Declared::Draw | Declared::RandomVector) {
                        self.scope.known.push(Known::LostDraw);
                    }
                    self.abandon(&name.first, fault, Some(what));
                }
            }
            if let Some(link) = name.links.first() {
                self.report(
                    Fault::malformed(link.span, "a declaration only lists names")
                        .help("state this with `assume`, or use `define`"),
                );
                self.lose_assumption();
            }
        }
        for (map, class) in declared.iter().flat_map(|map| classes.iter().map(move |class| (*map, class))) {
            let fact =
                match class.term() {
                    _ if self.in_proof() => {
                        Err(Fault::malformed(class.span(), "a class is an assumption, and a proof may not assume"))
                    }
                    Some(written) => self.class(map, written),
                    None => Err(Fault::malformed(class.span(), "only classes follow the colon")
                        .help("state this with `assume`")),
                };
            match fact.and_then(|fact| self.assumption(fact, &[], class.span(), None).map(|()| fact)) {
                Ok(fact) => self.learn_class(fact),
                Err(fault) => {
                    self.report(fault);
                    self.lose_assumption();
                    self.scope.known.push(Known::LostClass);
                }
            }
        }
    }

    fn declare_one(&mut self, what: Declared, head: &Head) -> Reading<Term> {
        let mut subscripts: Vec<Sort> = head.indexes.iter().map(|index| index.sort()).collect();
        let steps = subscripts.iter().filter(|sort| **sort == Sort::Natural).count();
        let is_process = matches!(what, Declared::Vector | Declared::Draw | Declared::RandomVector);
        if steps < subscripts.len() && is_process && (steps > 0 || what != Declared::Vector) {
            return Err(Fault::malformed(head.span, "a sequence or a draw cannot have a plain draw as its subscript"));
        }
        if what == Declared::Index && !subscripts.is_empty() {
            return Err(Fault::malformed(head.span, "an index has no subscripts")
                .help("a sequence of natural numbers is a `nat`"));
        }
        let role = match what {
            Declared::Draw | Declared::RandomVector if steps > 0 => Role::Drawn,
            Declared::Index | Declared::Draw => Role::Variable,
            Declared::Vector if steps > 0 => Role::Adapted,
            _ => Role::Fixed,
        };
        let sort = sort_of(what).unwrap_or_else(|| self.population_of(&head.name, role));
        let mut hidden = Vec::new();
        if role == Role::Drawn {
            if let Some(Known::IdleExpectation(earlier)) =
                self.scope.known.iter().find(|known| matches!(known, Known::IdleExpectation(_)))
            {
                let fault = Fault::malformed(head.span, "this draw comes after an expectation that it would change");
                return Err(fault
                    .related(*earlier, "nothing was drawn at steps here")
                    .help("declare the draw before it"));
            }
            self.scope.known.push(Known::StepDraw(steps));
        } else if what == Declared::RandomVector {
            hidden = self.draws_of_a_vector();
            subscripts = hidden.iter().map(|draw| draw.sort()).collect();
        }
        let mut symbol = Symbol::new(&head.name, self.scope.serial(&head.name), sort, role, &subscripts);
        if (what, role) == (Declared::Draw, Role::Variable) {
            symbol = self.unnamed_draw().filter(|draw| draw.sort() == sort).unwrap_or(symbol);
            self.scope.known.push(Known::PlainDraw { symbol, named: true });
        }
        let hidden: Vec<Term> = hidden.into_iter().map(Term::from).collect();
        let indexes: Vec<Term> =
            head.indexes.iter().map(|index| Term::from(*index)).chain(hidden.iter().copied()).collect();
        self.bind(head.key(), Meaning::Symbol(symbol, hidden), head.span).raised = head.raised;
        self.push(Item::Declaration(symbol), head.span, None);
        Ok(Term::new(crate::term::Op::Symbol(symbol), &indexes))
    }

    /// `i`, `i_k` and `i_{s,k}` are drawn from one population.
    fn population_of(&mut self, name: &str, role: Role) -> Sort {
        let sibling = (0..=MOST_SUBSCRIPTS)
            .find_map(|count| self.scope.name(name, count)?.sort().filter(|sort| matches!(sort, Sort::Draw(_))));
        let unnamed = self.unnamed_draw().filter(|_| role == Role::Variable).map(Symbol::sort);
        sibling.or(unnamed).unwrap_or_else(|| Sort::Draw(Population::new(name, self.scope.serial(&format!("{name}~")))))
    }

    /// The draw behind a `random vector`, until a `random i` names it; nothing says that the two are independent.
    fn unnamed_draw(&self) -> Option<Symbol> {
        self.scope.known.iter().rev().find_map(|known| match known {
            Known::PlainDraw { symbol, named } => Some((!named).then_some(*symbol)),
            _ => None,
        })?
    }

    /// A `random vector` without an index may depend on every plain draw.
    fn draws_of_a_vector(&mut self) -> Vec<Symbol> {
        let plain = |known: &Known| if let Known::PlainDraw { symbol, .. } = known { Some(*symbol) } else { None };
        let mut draws: Vec<Symbol> = self.scope.known.iter().filter_map(plain).collect();
        draws.dedup();
        if draws.is_empty() {
            let serial = self.scope.serial("omega");
            let symbol =
                Symbol::new("omega", serial, Sort::Draw(Population::new("outcome", serial)), Role::Variable, &[]);
            self.scope.known.push(Known::PlainDraw { symbol, named: false });
            self.push(Item::Declaration(symbol), self.statement, None);
            draws.push(symbol);
        }
        draws
    }

    pub(super) fn define(&mut self, written: &Sum, value: &Reading<Sum>) {
        let (name, arguments) = match written.factors() {
            Some([name]) => (Some(name), &[][..]),
            Some([name, brackets]) => {
                brackets.inside(&[Bracket::Round]).map_or((None, &[][..]), |items| (Some(name), items))
            }
            _ => (None, &[][..]),
        };
        let shape =
            || Fault::malformed(written.span, "what is defined must be a name, such as `kappa`, `V_k` or `g(u)`");
        let defined = name.ok_or_else(shape).and_then(|name| self.head(name)).and_then(|head| {
            let value = value.as_ref().map_err(Fault::clone)?;
            let (definition, count) = self.scoped(|this| this.definition(&head, arguments, value))?;
            Ok((head, definition, count))
        });
        self.arguments.clear();
        match defined {
            Ok((head, definition, count)) => {
                for hole in definition.body().symbols().iter().filter(|symbol| symbol.role() == Role::Hole) {
                    let key = Key::Hole(hole.name().to_owned());
                    if self.scope.get(&key).is_none() {
                        self.bind(key, Meaning::Symbol(*hole, Vec::new()), head.span);
                    }
                }
                self.bind(head.key(), Meaning::Definition(definition, count), head.span).raised = head.raised;
                self.push(Item::Definition(definition), head.span, None);
            }
            Err(fault) => self.abandon(&name.map_or(written.clone(), |name| name.clone().into()), fault, None),
        }
    }

    fn definition(&mut self, head: &Head, arguments: &[Chain], value: &Sum) -> Reading<(Definition, usize)> {
        let (mut sort, mut parameters) = (Sort::Vector, head.indexes.clone());
        let mark = self.scope.mark();
        for argument in arguments {
            let (name, span, written) = typed_name(&argument.first)?;
            if self.scope.is_since(&Key::Name(name.clone(), 0), mark) || !argument.links.is_empty() {
                return Err(Fault::malformed(argument.span(), "the arguments must be different names"));
            }
            sort = written.unwrap_or(if arguments.len() > 1 { Sort::Vector } else { sort });
            let parameter = self.bind_variable(&name, sort, span);
            parameters.push(parameter);
            self.arguments.push(parameter.into());
        }
        let mut body = self.sum(value).map_err(|fault| match &fault.kind {
            FaultKind::Undeclared(name, count) if Key::Name(name.clone(), *count) == head.key() => {
                let circular = Fault::malformed(
                    fault.diagnostic.span,
                    format!("`{}` is used in its own definition", self.written(head.span)),
                );
                circular.help("declare the name, and state the equation with `assume`")
            }
            _ => fault,
        })?;
        self.arithmetic(body, value.span)?;
        self.sizes.check(body, value.span)?;
        let mut count = arguments.len();
        if let Some(point) = parameters.pop_if(|_| count == 1 && sort == Sort::Vector) {
            (body, count) = (Term::lambda(point, body), 0);
        }
        let hidden: Vec<Symbol> = plain_draws(body).into_iter().filter(|draw| !parameters.contains(draw)).collect();
        Ok((Definition::new(&head.name, &[parameters, hidden].concat(), head.indexes.len(), body), count))
    }
}

/// `None` for a draw, whose sort names its population.
fn sort_of(what: Declared) -> Option<Sort> {
    match what {
        Declared::Real => Some(Sort::Real),
        Declared::Nat | Declared::Index => Some(Sort::Natural),
        Declared::Vector | Declared::RandomVector => Some(Sort::Vector),
        Declared::Function => Some(Sort::Function),
        Declared::Operator => Some(Sort::Operator),
        Declared::Set => Some(Sort::Set),
        Declared::Draw => None,
    }
}

fn was_declared(binding: &Binding, what: Declared) -> bool {
    let Meaning::Symbol(symbol, draws) = &binding.meaning else { return false };
    let is_random = symbol.role() == Role::Drawn || !draws.is_empty();
    sort_of(what) == Some(symbol.sort())
        && (what == Declared::Index) == (symbol.role() == Role::Variable)
        && (what == Declared::RandomVector) == is_random
}
