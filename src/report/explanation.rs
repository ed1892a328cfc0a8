//! The argument for a proved step, in words: as text, as LaTeX, or as parts for a web page.

use super::wording;
use crate::check::explain::{Argument, Combination, Line, LineId, Part, Reason, weighted};
use crate::elaborate::{EntryId, Theory};
use crate::kernel::{Axiom, Lift, Schema};
use crate::term::{Class, Op, Relation, Sort, Style, Symbol, Term};

/// A piece of a sentence.
pub enum Piece {
    Words(String),
    Math(Term),
}

/// One line of an argument, with its reason in words.
pub struct Told {
    pub fact: Term,
    pub reason: Vec<Piece>,
}

struct Teller<'a> {
    theory: &'a Theory,
    step: EntryId,
    names: Vec<(Symbol, Term)>,
    pieces: Vec<Piece>,
}

pub fn told(theory: &Theory, step: EntryId, argument: &Argument) -> Vec<Told> {
    let mut teller = Teller { theory, step, names: argument.local_names(theory), pieces: Vec::new() };
    let tell = |line: &Line| {
        teller.line(line);
        Told { fact: line.fact.substitute(&teller.names), reason: std::mem::take(&mut teller.pieces) }
    };
    argument.lines.iter().map(tell).collect()
}

fn sentence(pieces: &[Piece], words: impl Fn(&str) -> String, math: impl Fn(Term) -> String) -> String {
    let show = |piece: &Piece| match piece {
        Piece::Words(text) => words(text),
        Piece::Math(term) => math(*term),
    };
    pieces.iter().map(show).collect()
}

pub fn text(lines: &[Told]) -> String {
    let line = |(line, number): (&Told, usize)| {
        let reason = sentence(&line.reason, str::to_owned, |term| term.to_string());
        format!("{:>4} {}\n       {reason}\n", format!("({number})"), line.fact)
    };
    lines.iter().zip(1..).map(line).collect()
}

/// A `proof` environment that needs only amsmath, amssymb and amsthm.
pub fn latex(lines: &[Told]) -> String {
    let escape = |next: char| match next {
        '_' | '%' | '#' | '&' | '$' | '{' | '}' => format!("\\{next}"),
        '\\' | '^' | '~' => format!("\\symbol{{{}}}", u32::from(next)),
        _ => next.to_string(),
    };
    let line = |(line, number): (&Told, usize)| {
        let inline = |term: Term| format!("${}$", term.show(Style::Latex));
        let reason = sentence(&line.reason, |words| words.chars().map(escape).collect(), inline);
        let opening = if number == lines.len() && number > 1 { "Hence" } else { "We have" };
        format!("{opening}\n\\[ {} \\tag{{{number}}} \\]\n{reason}.\n", line.fact.show(Style::Latex))
    };
    format!("\\begin{{proof}}\n{}\\end{{proof}}\n", lines.iter().zip(1..).map(line).collect::<String>())
}

fn numbers(lines: &[LineId]) -> String {
    lines.iter().map(|line| format!("({})", line + 1)).collect::<Vec<_>>().join(", ")
}

/// The square that a part stands for.
pub fn square(base: Term) -> Term {
    if base.is(Sort::Vector) { base.norm_squared() } else { base.pow(2) }
}

impl Teller<'_> {
    fn say(&mut self, words: impl Into<String>) {
        self.pieces.push(Piece::Words(words.into()));
    }

    fn show(&mut self, term: Term) {
        self.pieces.push(Piece::Math(term.substitute(&self.names)));
    }

    /// The terms after some words; nothing if there are none.
    fn list(&mut self, words: &str, terms: &[Term]) {
        for (at, term) in terms.iter().enumerate() {
            self.say([words, ", ", " and "][if at == 0 { 0 } else { 1 + usize::from(at + 1 == terms.len()) }]);
            self.show(*term);
        }
    }

    fn line(&mut self, line: &Line) {
        match &line.reason {
            Reason::Cited(entry, values) => {
                let from = self.theory.entries[self.step].span;
                let name = |id: EntryId| match &self.theory.entries[id].name {
                    Some(name) => format!("{name} ({})", wording::lines(self.theory, &[id], from)),
                    None => wording::lines(self.theory, &[id], from),
                };
                self.say(format!("by {}", entry.map_or("an earlier step".into(), name)));
                for (at, (name, value)) in values.iter().enumerate() {
                    self.say(if at == 0 { ", with " } else { " and " });
                    self.show(*value);
                    self.say(" for ");
                    self.show((*name).into());
                }
            }
            Reason::Supposed => self.say("by hypothesis"),
            Reason::Axiom(axiom, needs) => {
                self.axiom(axiom);
                self.say(if needs.is_empty() { String::new() } else { format!(", from {}", numbers(needs)) });
            }
            Reason::Lifted(Lift::Sum(index, last), inner) => {
                self.say(format!("by summing {} over ", numbers(&[*inner])));
                self.show((*index).into());
                self.list(" from 0 to ", &[*last]);
            }
            Reason::Lifted(lift, inner) => {
                self.say(format!("by taking the expectation of {}", numbers(&[*inner])));
                self.list(", given all before step ", if let Lift::Expect(step) = lift { step } else { &[] });
            }
            Reason::Combined(combination) => self.combination(combination, line.fact),
            Reason::Follows(lines) => self.say(format!("by {}", numbers(lines))),
        }
        self.list("; this supposes ", &line.supposing);
    }

    fn combination(&mut self, combination: &Combination, goal: Term) {
        let mut remainder = Vec::new();
        for (weight, part) in &combination.parts {
            match part {
                Part::Fact(line) => {
                    self.say(if self.pieces.is_empty() { "by " } else { " plus " });
                    self.say(numbers(&[*line]));
                    self.list(" with weight ", Some(*weight).filter(|weight| *weight != 1.into()).as_slice());
                }
                Part::Square(base) => remainder.push(weighted(*weight, square(*base))),
                Part::One => remainder.push(*weight),
            }
        }
        match (self.pieces.is_empty(), &combination.equations[..]) {
            (true, []) => self.say("by expanding"),
            (false, []) => {}
            (is_first, equations) => {
                self.say(format!("{} substituting {}", if is_first { "by" } else { ", after" }, numbers(equations)));
            }
        }
        if !remainder.is_empty() && *goal.op() != Op::Relation(Relation::Equal) {
            self.say("; what remains is ");
            self.show(Term::total(Sort::Real, &remainder).at_least(0));
        }
        self.list("; the signs follow from ", &combination.signs);
    }

    fn axiom(&mut self, axiom: &Axiom) {
        let (facts, points): (Vec<Term>, Vec<Term>) = axiom.terms.iter().partition(|term| term.is(Sort::Fact));
        match (axiom.schema, axiom.terms.first().map(|first| first.view())) {
            (Schema::Meaning | Schema::Support, Some((Op::Is(class), [subject, ..]))) => {
                self.say(format!("by the {} of ", property(*class)));
                self.show(*subject);
            }
            (Schema::Meaning | Schema::Stationary | Schema::CompositeOptimality | Schema::ShortGradient, _) => {
                self.list("since ", &facts);
            }
            (Schema::Interpolation, _) => self.list("by the interpolation inequality, since ", &facts),
            (Schema::Cases, _) => return self.list("by cases on ", &facts[..facts.len().min(1)]),
            (schema, _) => self.say(standard_fact(schema)),
        }
        self.list(", at ", &points);
    }
}

fn property(class: Class) -> &'static str {
    match class {
        Class::Differentiable => "differentiability",
        Class::Convex => "convexity",
        Class::StronglyConvex => "strong convexity",
        Class::Smooth | Class::UpperSmooth => "smoothness",
        Class::LowerSmooth => "lower smoothness",
        Class::Lipschitz => "Lipschitz continuity",
        Class::Monotone => "monotonicity",
        Class::StronglyMonotone => "strong monotonicity",
        Class::Cocoercive => "cocoercivity",
    }
}

fn standard_fact(schema: Schema) -> &'static str {
    use Schema::*;
    match schema {
        Absurd => "since this case is impossible",
        Induction => "by induction",
        Antisymmetry => "since each side is at most the other",
        Nonnegative | PowerNonnegative | PowerPositive => "by its form",
        AtLeastOne => "since it is a positive whole number",
        ZeroDistance => "since their distance is zero",
        CauchySchwarz => "by the Cauchy-Schwarz inequality",
        Triangle => "by the triangle inequality",
        ExpTangent => "by the convexity of exp",
        LogTangent => "by the concavity of log",
        ExpOfSum | LogOfProduct | PowerAsExp | PowerMonotone | PowerOfSum | PowerOfProduct => "by the laws of powers",
        EmptyRange => "since the range is empty",
        SplitRange => "by splitting the range",
        GradientFormula => "by differentiating",
        GradientIsSubgradient | SubgradientExists | SubgradientIsGradient => "by convexity",
        ProxOptimality => "by the optimality condition of the prox",
        ProjectionInside | ProjectionAngle => "by the optimality condition of the projection",
        _ => "by definition",
    }
}
