//! The argument for a proved step, in words: as text, as LaTeX, or as parts for a web page.

use super::wording;
use crate::check::explain::{Argument, Combination, Line, LineId, Reason};
use crate::elaborate::{EntryId, Theory};
use crate::kernel::{Axiom, Lift, Schema};
use crate::term::{Class, Op, Relation, Sort, Style, Symbol, Term};

/// An argument with more lines than this is left to `verify explain`.
pub const LONGEST_SHOWN: usize = 30;

/// A piece of a sentence.
pub enum Piece {
    Words(String),
    Math(Term),
}

/// One line of an argument, with its reason in words.
pub struct Told {
    pub fact: Term,
    pub reason: Vec<Piece>,
    /// Further clauses, such as what remains.
    pub remarks: Vec<Vec<Piece>>,
}

struct Teller<'a> {
    theory: &'a Theory,
    step: EntryId,
    argument: &'a Argument,
    /// The reason, then each remark.
    clauses: Vec<Vec<Piece>>,
}

pub fn told(theory: &Theory, step: EntryId, argument: &Argument) -> Vec<Told> {
    let tell = |line: &Line| {
        let mut teller = Teller { theory, step, argument, clauses: vec![Vec::new()] };
        teller.line(line);
        let remarks = teller.clauses.split_off(1);
        Told { fact: teller.named(line.fact), reason: teller.clauses.remove(0), remarks }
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
    let clause = |pieces: &Vec<Piece>| format!("       {}\n", sentence(pieces, str::to_owned, |term| term.to_string()));
    let line = |(line, number): (&Told, usize)| {
        let clauses: String = [&line.reason].into_iter().chain(&line.remarks).map(clause).collect();
        format!("{:>4} {}\n{clauses}", format!("({number})"), line.fact)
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
    let capitalized = |pieces: &Vec<Piece>| {
        let inline = |term: Term| format!("${}$", term.show(Style::Latex));
        let mut text = sentence(pieces, |words| words.chars().map(escape).collect(), inline);
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        text
    };
    let line = |(line, number): (&Told, usize)| {
        let remarks: String = line.remarks.iter().map(|remark| capitalized(remark) + ".\n").collect();
        let (reason, fact) = (capitalized(&line.reason), line.fact.show(Style::Latex));
        format!("{reason},\n\\[ {fact}. \\tag{{{number}}} \\]\n{remarks}")
    };
    format!("\\begin{{proof}}\n{}\\end{{proof}}\n", lines.iter().zip(1..).map(line).collect::<String>())
}

fn numbers(lines: &[LineId]) -> String {
    lines.iter().map(|line| format!("({})", line + 1)).collect::<Vec<_>>().join(", ")
}

impl Teller<'_> {
    fn named(&self, term: Term) -> Term {
        term.substitute(&self.argument.names)
    }

    fn add(&mut self, piece: Piece) {
        self.clauses.last_mut().expect("there is always a reason").push(piece);
    }

    fn say(&mut self, words: impl Into<String>) {
        self.add(Piece::Words(words.into()));
    }

    /// The terms after some words; nothing if there are none.
    fn list(&mut self, words: &str, terms: &[Term]) {
        for (at, term) in terms.iter().enumerate() {
            self.say([words, ", ", " and "][if at == 0 { 0 } else { 1 + usize::from(at + 1 == terms.len()) }]);
            self.add(Piece::Math(self.named(*term)));
        }
    }

    fn remark(&mut self, words: &str, terms: &[Term]) {
        self.clauses.extend((!terms.is_empty()).then(Vec::new));
        self.list(words, terms);
    }

    fn line(&mut self, line: &Line) {
        match &line.reason {
            Reason::Cited(entries, values) => self.citation(entries, values),
            Reason::TooLong(entries) => {
                let lines = wording::lines(self.theory, entries, self.theory.entries[self.step].span);
                self.say("by a proof whose terms are too long to show");
                self.say(if entries.is_empty() { String::new() } else { format!(", from {lines}") });
            }
            Reason::Supposed => self.say("by hypothesis"),
            Reason::Axiom(axiom, needs) => {
                self.axiom(axiom);
                self.say(if needs.is_empty() { String::new() } else { format!(", from {}", numbers(needs)) });
            }
            Reason::Lifted(Lift::Sum(index, last), inner) => {
                self.list(&format!("by summing {} over ", numbers(&[*inner])), &[(*index).into()]);
                self.list(" from 0 to ", &[*last]);
            }
            Reason::Lifted(lift, inner) => {
                self.say(format!("by taking the expectation of {}", numbers(&[*inner])));
                self.list(", given all before step ", if let Lift::Expect(step) = lift { step } else { &[] });
            }
            Reason::Combined(combination) => self.combination(combination, line.fact),
            Reason::Follows(lines, _) if lines.is_empty() => self.say("by definition"),
            Reason::Follows(lines, values) => {
                self.say(format!("by {}", numbers(lines)));
                self.list(", at ", values);
            }
        }
        let unit = Term::new(Op::UnitVector, &[]);
        let has_unit = |line: &&Line| line.fact.subterms().contains(&unit);
        if self.argument.lines.iter().find(has_unit).is_some_and(|first| std::ptr::eq(first, line)) {
            self.remark("here ", &[unit]);
            self.say(" is any vector of length 1");
        }
        self.remark(
            "this supposes ",
            &Vec::from_iter(line.supposing.iter().copied().filter(|fact| *fact != line.fact)),
        );
    }

    fn citation(&mut self, entries: &[EntryId], values: &[(Symbol, Term)]) {
        let name = |id: &EntryId| {
            let lines = wording::lines(self.theory, entries, self.theory.entries[self.step].span);
            self.theory.entries[*id].name.as_ref().map_or(lines.clone(), |name| format!("{name} ({lines})"))
        };
        self.say(format!("by {}", entries.first().map_or("an earlier step".into(), name)));
        let mut changed = values.to_vec();
        changed.retain(|(name, value)| self.named(*value).to_string() != name.to_string());
        for (at, (name, value)) in changed.into_iter().enumerate() {
            self.list(if at == 0 { ", with " } else { " and " }, &[value]);
            self.say(" for ");
            self.add(Piece::Math(name.into()));
        }
    }

    fn combination(&mut self, combination: &Combination, goal: Term) {
        let Combination { parts, remainder, equations, values, signs, reindexes } = combination;
        let is_equation = |fact: Term| *fact.op() == Op::Relation(Relation::Equal);
        for (at, (weight, line)) in parts.iter().enumerate() {
            self.say(format!("{} {}", if at == 0 { "by" } else { " plus" }, numbers(&[*line])));
            // An equation can be read either way round.
            let turns = is_equation(self.argument.lines[*line].fact) && *weight.op() == Op::Neg;
            let weight = if turns { weight.args()[0] } else { *weight };
            self.list(" with weight ", (weight != 1.into()).then_some(weight).as_slice());
        }
        let substituting = (!equations.is_empty()).then(|| format!("substituting {}", numbers(equations)));
        let doing = Vec::from_iter(substituting.into_iter().chain(reindexes.then(|| "shifting the sums".into())));
        match (parts.is_empty(), doing.is_empty()) {
            (true, true) => self.say("by expanding"),
            (false, true) => {}
            (is_first, false) => {
                self.say(format!("{} {}", if is_first { "by" } else { ", after" }, doing.join(" and ")))
            }
        }
        self.list(", with ", values);
        if !remainder.is_empty() && !is_equation(goal) {
            self.remark("what remains is ", &[Term::total(Sort::Real, remainder).at_least(0)]);
        }
        self.remark("the signs follow from ", signs);
    }

    fn axiom(&mut self, axiom: &Axiom) {
        let (facts, mut points): (Vec<Term>, Vec<Term>) = axiom.terms.iter().partition(|term| term.is(Sort::Fact));
        points.retain(|point| point.is(Sort::Vector) || point.is(Sort::Real));
        match (axiom.schema, axiom.terms.first().map(|first| first.view())) {
            (Schema::Meaning | Schema::Support, Some((Op::Is(class), [subject, ..]))) => {
                self.list(&format!("by the {} of ", property(*class)), &[*subject]);
                // The subgradient comes first.
                points.drain(..usize::from(axiom.schema == Schema::Support).min(points.len()));
            }
            (Schema::Meaning, Some((Op::InSubdifferential, _))) => self.say("by the subgradient inequality"),
            (Schema::Meaning | Schema::Stationary | Schema::CompositeOptimality | Schema::ShortGradient, _) => {
                self.list("since ", &facts);
            }
            (Schema::Interpolation, _) => {
                let both = if facts.first() == facts.last() { &facts[..facts.len().min(1)] } else { &facts };
                self.list("by the interpolation inequality, since ", both);
            }
            (Schema::Cases, _) => return self.list("by cases on ", &facts[..facts.len().min(1)]),
            (schema @ (Schema::CauchySchwarz | Schema::Triangle | Schema::ExpTangent | Schema::LogTangent), _) => {
                self.say(standard_fact(schema));
            }
            (schema, _) => return self.say(standard_fact(schema)),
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
