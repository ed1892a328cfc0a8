//! Macros, and their expansion.

use std::rc::Rc;

use super::groups::{Group, Groups};
use super::{Input, Tex, Unit, conditions};
use crate::source::{Excerpt, Span, limits};
use crate::syntax::{self, Fault, Reading};
use crate::term::Map;

/// What common packages and web renderers define, in terms of what the lexer knows.
const COMMON: &str = r"
\NewDocumentCommand\norm{s m}{\lVert#2\rVert} \NewDocumentCommand\abs{s m}{\lvert#2\rvert}
\def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\delimsize{} \def\mathchoice#1#2#3#4{#1} \def\require#1{}
\NewDocumentCommand\textcolor{o m m}{#3} \NewDocumentCommand\color{o m}{} \NewDocumentCommand\bbox{o m}{#2}
\def\resizebox#1#2{\fbox} \def\scalebox#1{\fbox}
\def\colorbox#1#2{#2} \def\cancelto#1#2{#2} \def\texorpdfstring#1#2{#1} \def\symbfit{\mathbf}
\NewDocumentCommand\uncover{d<> m}{#2} \let\only\uncover \let\visible\uncover \let\alert\uncover
\NewDocumentCommand\onslide{d<> g}{\IfValueT{#2}{#2}} \NewDocumentCommand\MoveEqLeft{o}{}
\def\splitfrac#1#2{#1 #2} \let\splitdfrac\splitfrac \NewDocumentCommand\xRightarrow{o m}{\implies}
\NewDocumentCommand\xlongequal{o m}{=} \def\vcentcolon{:}
\def\addtocounter#1#2{} \NewDocumentCommand\rule{o m m}{} \NewDocumentCommand\displaybreak{o}{}
\let\allowdisplaybreaks\displaybreak \def\multicolumn#1#2#3{#3} \let\IEEEeqnarraymulticol\multicolumn
\newenvironment{numcases}[1]{\[#1\begin{cases}}{\end{cases}\]} \newenvironment{subnumcases}[1]{\[#1\begin{cases}}{\end{cases}\]}
\def\eqalign#1{#1} \let\displaylines\eqalign \def\condition#1{\quad\text{#1}}";

const PHYSICS: &str = r"
\NewDocumentCommand\vb{s m}{#2} \let\va\vb \def\vdot{\cdot} \def\order#1{O(#1)} \def\qq#1{\quad\text{#1}\quad}
\NewDocumentCommand\qty{g}{\IfValueT{#1}{\{#1\}}} \let\quantity\qty \def\pqty#1{(#1)} \def\bqty#1{[#1]}
\def\Bqty#1{\{#1\}} \def\vqty#1{\lvert#1\rvert} \def\gradient{\nabla} \def\qand{\qq{and}} \def\qfor{\qq{for}}
\NewDocumentCommand\ip{s m g}{\langle#2,\IfValueTF{#3}{#3}{#2}\rangle} \let\innerproduct\ip \let\braket\ip";

#[derive(Clone)]
pub enum Parameter {
    Required,
    /// Its brackets, and its default.
    Optional(char, char, Option<Vec<Tex>>),
    Flag(char),
    /// The `e{_}` of xparse: an argument after this sign, if that comes next.
    Script(char),
    Until(Unit),
    /// This must come next, and is no argument.
    Literal(Unit),
    /// The star and the `[\big]` of a paired delimiter, which are no arguments.
    Sizing,
}

#[derive(Clone)]
pub struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<Tex>,
    is_own: bool,
}

impl Macro {
    pub fn new(parameters: Vec<Parameter>, body: Vec<Tex>) -> Macro {
        Macro { parameters, body, is_own: true }
    }
}

pub struct Macros {
    table: Map<Rc<str>, Rc<Macro>>,
    pub(super) groups: Groups,
    /// Answers of `shapes_document`, until the next definition.
    structural: Map<Rc<str>, bool>,
    /// How many more tokens macros may produce in this document.
    allowance: usize,
}

fn marker(name: &str, span: Span) -> Vec<Tex> {
    vec![Tex { unit: Unit::Primitive(name.into()), span }]
}

impl Macros {
    pub fn new() -> Macros {
        let mut macros = Macros {
            table: Map::default(),
            groups: Groups::default(),
            structural: Map::default(),
            allowance: limits::TOTAL_EXPANSION,
        };
        macros.load(COMMON);
        macros.table.values_mut().for_each(|common| Rc::make_mut(common).is_own = false);
        macros
    }

    /// Brings in the commands of a package that is not beside the document.
    pub fn use_package(&mut self, name: &str) {
        if name == "physics" {
            self.load(PHYSICS);
        }
    }

    fn load(&mut self, definitions: &str) {
        let mut excerpt = Excerpt::default();
        excerpt.insert(definitions, Span::default());
        let mut input = Input::of_text(Rc::new(excerpt), 0..definitions.len());
        while let Some(token) = input.next() {
            self.define(token.command().unwrap_or_default(), token.span, &mut input);
        }
    }

    pub(super) fn insert(&mut self, name: Rc<str>, definition: Macro) {
        self.structural = Map::default();
        let hidden = self.table.insert(name.clone(), Rc::new(definition));
        self.groups.record(name, hidden);
    }

    pub fn open(&mut self, group: Group) {
        self.groups.open(group);
    }

    /// Ends a group, and brings back the meanings that its definitions hid. A name that had none keeps the
    /// group's as a last resort, in case the braces were only some command's argument.
    pub fn close(&mut self, group: &Group) {
        for (name, hidden) in self.groups.close(group) {
            self.structural = Map::default();
            match hidden {
                Some(hidden) => _ = self.table.insert(name, hidden),
                None if syntax::is_command(&name) => _ = self.table.remove(&name),
                None => self.table.get_mut(&name).into_iter().for_each(|kept| Rc::make_mut(kept).is_own = false),
            }
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&Rc<Macro>> {
        self.table.get(name)
    }

    pub(super) fn is_own(&self, name: &str) -> bool {
        self.get(name).is_some_and(|known| known.is_own)
    }

    /// Whether the macro opens or closes a display, reads a file or defines a macro, and so matters in prose.
    pub fn shapes_document(&mut self, name: &str) -> bool {
        self.shapes_within(name, 0)
    }

    fn shapes_within(&mut self, name: &str, depth: usize) -> bool {
        let Some((name, known)) = self.table.get_key_value(name).filter(|_| depth < limits::NESTING) else {
            return false;
        };
        let (name, known) = (name.clone(), known.clone());
        if let Some(answer) = self.structural.get(&name) {
            return *answer;
        }
        self.structural.insert(name.clone(), false);
        let answer = known.body.iter().enumerate().any(|(at, token)| match &token.unit {
            Unit::Command(inner) if matches!(&**inner, "begin" | "end") => {
                let rest = known.body[at + 1..].iter().skip(1).take_while(|next| !next.is('}'));
                crate::document::is_display(&Tex::text(&rest.cloned().collect::<Vec<_>>()))
            }
            Unit::Command(inner) | Unit::Primitive(inner) => {
                let spells_name = known.body.get(at + 1).is_some_and(|next| next.command() == Some("csname"));
                matches!(&**inner, "[" | "]" | "input" | "include" | "newcommand")
                    || spells_name && inner.ends_with("def")
                    || self.shapes_within(inner, depth + 1)
            }
            _ => token.is('$') && known.body.get(at + 1).is_some_and(|next| next.is('$')),
        });
        self.structural.insert(name, answer);
        answer
    }

    /// Replaces a macro and its arguments by its body; false if `name` is no macro.
    pub fn step(&mut self, name: &str, mut span: Span, input: &mut Input, spent: &mut usize) -> Reading<bool> {
        let missing = move || Fault::malformed(span, format!("`\\{name}` lacks an argument"));
        let expansion = match self.table.get(name) {
            Some(known) => {
                let arguments = arguments(known, &mut span, input).ok_or_else(missing)?;
                substitute(&known.body, &arguments, span)
            }
            None if name == "csname"
                && let Some(name) = input.spelled_name() =>
            {
                vec![Tex { unit: Unit::Command(name), span }]
            }
            None => match conditions::branch(name, input) {
                Some(branch) => branch,
                None => return Ok(false),
            },
        };
        *spent += expansion.len() + 1;
        self.allowance = self.allowance.saturating_sub(expansion.len() + 1);
        if *spent > limits::EXPANSION || self.allowance == 0 {
            let limit = if self.allowance == 0 { limits::TOTAL_EXPANSION } else { limits::EXPANSION };
            let fault = Fault::malformed(span, format!("`\\{name}` expands to more than the limit of {limit} tokens"));
            return Err(fault.help("does its definition use itself?"));
        }
        input.push(expansion);
        Ok(true)
    }

    /// A formula or statement with its macros expanded. Definitions in it take effect.
    pub fn expand(&mut self, mut input: Input) -> Reading<Excerpt> {
        let (mut done, mut spent) = (Vec::new(), 0);
        while let Some(token) = input.next() {
            if let Some(name) = token.command()
                && (self.define(name, token.span, &mut input) || self.step(name, token.span, &mut input, &mut spent)?)
            {
                continue;
            }
            if done.len() >= limits::STATEMENT_BYTES {
                return Err(syntax::too_long(token.span));
            }
            done.push(token);
        }
        Ok(Tex::excerpt(&done))
    }
}

/// Takes a macro's arguments, and extends `span` over them.
fn arguments(known: &Macro, span: &mut Span, input: &mut Input) -> Option<Vec<Vec<Tex>>> {
    let mut arguments = Vec::new();
    for parameter in &known.parameters {
        let (argument, end) = match parameter {
            Parameter::Required => input.argument()?,
            Parameter::Until(end) => input.until(end)?,
            Parameter::Optional(open, close, default) => input.optional(*open, *close).unwrap_or_else(|| {
                let placed = |default: &Vec<Tex>| substitute(default, &[], *span);
                (default.as_ref().map_or_else(|| marker("NoValue", *span), placed), *span)
            }),
            Parameter::Flag(flag) => {
                (marker(if input.eat(*flag).is_some() { "BooleanTrue" } else { "BooleanFalse" }, *span), *span)
            }
            Parameter::Script(sign) if input.eat(*sign).is_some() => input.argument()?,
            Parameter::Script(_) => (marker("NoValue", *span), *span),
            Parameter::Literal(unit) => {
                input.find(|next| !next.is_blank()).filter(|next| next.unit == *unit)?;
                continue;
            }
            Parameter::Sizing => {
                input.eat('*');
                input.optional('[', ']');
                continue;
            }
        };
        *span = span.to(end);
        arguments.push(argument);
    }
    Some(arguments)
}

/// The body's own tokens are placed at `span`; those of the arguments stay where they were written.
fn substitute(body: &[Tex], arguments: &[Vec<Tex>], span: Span) -> Vec<Tex> {
    let mut result = Vec::with_capacity(body.len());
    let mut body = body.iter().peekable();
    while let Some(token) = body.next().filter(|_| result.len() <= limits::EXPANSION) {
        let argument = body.peek().filter(|_| token.is('#')).and_then(|next| match next.unit {
            Unit::Char(digit @ '1'..='9') => arguments.get(digit as usize - '1' as usize),
            _ => None,
        });
        if let Some(argument) = argument {
            body.next();
            result.extend_from_slice(argument);
        } else {
            body.next_if(|next| token.is('#') && next.is('#'));
            result.push(Tex { unit: token.unit.clone(), span });
        }
    }
    result
}
