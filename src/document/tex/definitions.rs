//! The commands that define macros.

use std::rc::Rc;

use super::expand::{Macro, Macros, Parameter};
use super::{Input, Tex, Unit};
use crate::source::Span;

/// Reads a macro's name and definition, given the defining command and its place.
type Reader = fn(&Macros, &str, Span, &mut Input) -> Option<(Rc<str>, Macro)>;

fn characters(text: &str, span: Span) -> impl Iterator<Item = Tex> {
    text.chars().map(move |character| Tex { unit: Unit::Char(character), span })
}

fn name(input: &mut Input) -> Option<Rc<str>> {
    let mut tokens = input.argument()?.0.into_iter();
    let name = tokens.find_map(|token| if let Unit::Command(name) = token.unit { Some(name) } else { None })?;
    if &*name == "csname" { input.spelled_name() } else { Some(name) }
}

fn body(input: &mut Input) -> Option<Vec<Tex>> {
    let mut tokens = input.argument()?.0;
    tokens.retain(|token| !matches!(token.unit, Unit::Comment(_)));
    Some(tokens)
}

/// The `[2][default]` of `\newcommand`.
fn counted(input: &mut Input) -> Vec<Parameter> {
    let count = input.optional('[', ']').and_then(|(digits, _)| Tex::text(&digits).parse::<usize>().ok());
    let mut parameters = vec![Parameter::Required; count.unwrap_or(0).min(9)];
    if let Some(first) = parameters.first_mut()
        && let Some((default, _)) = input.optional('[', ']')
    {
        *first = Parameter::Optional('[', ']', Some(default));
    }
    parameters
}

/// The `#1,#2` of `\def`, up to the brace that opens the body.
fn delimited(input: &mut Input) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    while let Some(token) = input.next_if(|next| !next.is('{') && next.unit != Unit::Paragraph) {
        match (token.is('#'), parameters.last_mut()) {
            (true, _) => {
                input.next_if(|digit| !digit.is('{'));
                parameters.push(Parameter::Required);
            }
            _ if token.is_blank() => {}
            (_, Some(last @ Parameter::Required)) => *last = Parameter::Until(token.unit),
            _ => parameters.push(Parameter::Literal(token.unit)),
        }
    }
    parameters
}

/// The `s o m` of `\NewDocumentCommand`.
fn specified(input: &mut Input) -> Option<Vec<Parameter>> {
    let mut specification = Input::of(input.argument()?.0);
    let character = |input: &mut Input| input.word().chars().next();
    let mut parameters = Vec::new();
    while let Some(letter) = specification.next() {
        let Unit::Char(letter) = letter.unit else { continue };
        let (open, close) = match letter {
            'o' | 'O' => ('[', ']'),
            'g' | 'G' => ('{', '}'),
            'd' | 'D' | 'r' | 'R' => (character(&mut specification)?, character(&mut specification)?),
            'm' | 's' | 't' => {
                parameters.push(match letter {
                    'm' => Parameter::Required,
                    's' => Parameter::Flag('*'),
                    _ => Parameter::Flag(character(&mut specification)?),
                });
                continue;
            }
            'e' => {
                parameters.push(Parameter::Script(specification.word().parse().ok()?));
                continue;
            }
            _ if letter.is_alphabetic() => return None,
            _ => continue,
        };
        let default = if letter.is_uppercase() { Some(specification.argument()?.0) } else { None };
        parameters.push(Parameter::Optional(open, close, default));
    }
    Some(parameters)
}

impl Macros {
    /// Reads the definition that `command` starts; false if it starts none.
    pub fn define(&mut self, command: &str, span: Span, input: &mut Input) -> bool {
        let read: Reader = match command {
            "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" | "newrobustcmd" => {
                |_, _, _, input| {
                    input.eat('*');
                    Some((name(input)?, Macro::new(counted(input), body(input)?)))
                }
            }
            "def" | "gdef" | "edef" | "xdef" => {
                |_, _, _, input| Some((name(input)?, Macro::new(delimited(input), body(input)?)))
            }
            "NewDocumentCommand" | "RenewDocumentCommand" | "DeclareDocumentCommand" | "ProvideDocumentCommand" => {
                |_, _, _, input| {
                    let (name, parameters, body) = (name(input)?, specified(input), body(input)?);
                    Some((name, Macro::new(parameters?, body)))
                }
            }
            "let" | "NewCommandCopy" | "LetLtxMacro" => Macros::alias,
            "DeclareMathOperator" => |_, _, span, input| {
                input.eat('*');
                let name = name(input)?;
                let start = [Tex { unit: Unit::Primitive("operatorname".into()), span }]
                    .into_iter()
                    .chain(characters("{", span));
                Some((name, Macro::new(Vec::new(), start.chain(body(input)?).chain(characters("}", span)).collect())))
            },
            "DeclarePairedDelimiter" | "DeclarePairedDelimiterX" | "DeclarePairedDelimiterXPP" => Macros::paired,
            "newenvironment" | "renewenvironment" => {
                input.eat('*');
                let (name, parameters) = (input.word(), counted(input));
                if let Some((begin, end)) = body(input).zip(body(input)) {
                    self.insert(format!("begin {name}").into(), Macro::new(parameters, begin));
                    self.insert(format!("end {name}").into(), Macro::new(Vec::new(), end));
                }
                return true;
            }
            "global" | "long" | "protected" => {
                self.groups.is_global |= command == "global";
                return true;
            }
            _ => return false,
        };
        self.groups.is_global |= matches!(command, "gdef" | "xdef");
        let yields = command.starts_with("provide") || command.starts_with("Provide");
        if let Some((name, definition)) =
            read(self, command, span, input).filter(|(name, _)| !(yields && self.is_own(name)))
        {
            self.insert(name, definition);
        }
        self.groups.is_global = false;
        true
    }

    fn alias(&self, _: &str, _: Span, input: &mut Input) -> Option<(Rc<str>, Macro)> {
        let name = name(input)?;
        input.eat('=');
        let mut target = input.argument()?.0.into_iter().next()?;
        if let Unit::Command(other) = &target.unit {
            if let Some(known) = self.get(other) {
                return Some((name, Macro::clone(known)));
            }
            target.unit = Unit::Primitive(other.clone());
        }
        Some((name, Macro::new(Vec::new(), vec![target])))
    }

    fn paired(&self, command: &str, span: Span, input: &mut Input) -> Option<(Rc<str>, Macro)> {
        let name = name(input)?;
        let own = if command.contains('X') { counted(input) } else { vec![Parameter::Required] };
        let around = |input: &mut Input| if command.ends_with("PP") { body(input) } else { Some(Vec::new()) };
        let (before, left, right, after) = (around(input)?, body(input)?, body(input)?, around(input)?);
        let inside = if command.contains('X') { body(input)? } else { characters("#1", span).collect() };
        let side = |name: &str| vec![Tex { unit: Unit::Primitive(name.into()), span }];
        let body = [before, side("left"), left, inside, side("right"), right, after].concat();
        Some((name, Macro::new([vec![Parameter::Sizing], own].concat(), body)))
    }
}
