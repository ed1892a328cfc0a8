//! Facts, with their quantifiers and conditions.

use super::Style;
use super::names::open_named;
use crate::term::{Op, Relation, Sort, Symbol, Term};

impl Relation {
    pub fn show(self, style: Style) -> &'static str {
        match self {
            Relation::Equal => "=",
            Relation::NotEqual => style.pick("!=", "\\ne"),
            Relation::LessEqual => style.pick("<=", "\\le"),
            Relation::Less => "<",
            Relation::GreaterEqual => style.pick(">=", "\\ge"),
            Relation::Greater => ">",
        }
    }
}

impl Style {
    pub(super) fn fact(self, fact: Term) -> String {
        let plain = |term: Term| self.value(term).text;
        let member = self.pick("in", "\\in");
        match fact.view() {
            (Op::Relation(relation), &[left, right]) => {
                format!("{} {} {}", plain(left), relation.show(self), plain(right))
            }
            (Op::Is(class), [subject, constant @ ..]) if self == Style::Latex => {
                let name = class.name().replace('_', " ").replace("lipschitz", "Lipschitz");
                let constant: String =
                    constant.iter().map(|constant| self.prefix(*constant) + &self.words("-")).collect();
                format!("{}{}{constant}{}", plain(*subject), self.words(" is "), self.words(&name))
            }
            (Op::Is(class), [subject, constant @ ..]) => {
                let class = self.words(&format!(" is {}", class.name()));
                plain(*subject) + &if constant.is_empty() { class } else { self.applied(&class, constant) }
            }
            (Op::Minimizes, [point, function, set @ ..]) => {
                let over: String = set.iter().map(|set| self.words(" over ") + &plain(*set)).collect();
                format!("{}{}{}{over}", plain(*point), self.words(" minimizes "), plain(*function))
            }
            (Op::InSubdifferential, &[vector, function, point]) => {
                format!("{} {member} {}", plain(vector), self.subdifferential(function, point))
            }
            (Op::Member, &[point, set]) => format!("{} {member} {}", plain(point), plain(set)),
            (Op::False, _) => self.pick("false", "\\bot").into(),
            (Op::ForAll(_) | Op::Implies, _) => {
                let (mut variables, mut conditions, mut rest) = (Vec::new(), Vec::new(), fact);
                while let Some((variable, body)) = open_named(rest) {
                    variables.push(variable);
                    rest = body;
                }
                while let (Op::Implies, &[condition, conclusion]) = rest.view() {
                    conditions.push(condition);
                    rest = conclusion;
                }
                self.statement(&variables, &conditions, rest)
            }
            _ => plain(fact),
        }
    }

    pub(super) fn statement(self, variables: &[Symbol], conditions: &[Term], fact: Term) -> String {
        let mut text = String::new();
        if !variables.is_empty() {
            text += &format!("{}{}{}", self.words("for all "), self.variables(variables), self.words(": "));
        }
        if !conditions.is_empty() {
            let condition = |fact: &Term| match fact.op() {
                Op::ForAll(_) | Op::Implies => self.bracketed(&self.fact(*fact)),
                _ => self.fact(*fact),
            };
            let conditions: Vec<String> = conditions.iter().map(condition).collect();
            text +=
                &format!("{}{}{}", self.words("if "), conditions.join(self.pick(", ", ",\\ ")), self.words(" then "));
        }
        text + &self.fact(fact)
    }

    /// A list of bound names, each with its sort unless all are vectors.
    pub(super) fn variables(self, variables: &[Symbol]) -> String {
        let all_vectors = variables.iter().all(|variable| variable.sort() == Sort::Vector);
        let declared = |variable: &Symbol| match variable.sort() {
            _ if all_vectors => self.symbol(*variable),
            Sort::Vector => self.words("vector ") + &self.symbol(*variable),
            Sort::Natural => self.words("nat ") + &self.symbol(*variable),
            Sort::Draw(_) => self.words("random ") + &self.symbol(*variable),
            _ => self.words("real ") + &self.symbol(*variable),
        };
        variables.iter().map(declared).collect::<Vec<_>>().join(", ")
    }

    fn words(self, words: &str) -> String {
        if self == Style::Latex { format!("\\text{{{words}}}") } else { words.to_owned() }
    }
}
