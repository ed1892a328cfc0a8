//! The `refuted` verdict: what the kernel accepts and rejects, and what the search finds.

mod facts;
mod numbers;
mod randomness;
mod search;
mod sequences;

use optverify::algebra::Rat;
use optverify::elaborate::{Item, Theory, read_text};
use optverify::kernel::witness::{Case, Curve, Object, Refuted, Rejection, Subject, Witness};
use optverify::term::{Formula, Relation, Sort, Symbol};

fn read(text: &str) -> Theory {
    let theory = read_text("test.txt", text);
    assert!(theory.diagnostics.is_empty(), "{text}\n{:?}", theory.diagnostics);
    theory
}

fn rationals(text: &str) -> Vec<Rat> {
    text.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

/// A witness written by hand for the last step of a text. Earlier steps only serve as rules.
#[derive(Clone)]
struct Draft {
    theory: Theory,
    witness: Witness,
}

impl Draft {
    fn new(text: &str) -> Draft {
        Draft { theory: read(text), witness: Witness { dimension: 1, horizon: 1, precision: 32, ..Witness::default() } }
    }

    fn goal(&self) -> &Formula {
        &self.theory.steps().last().unwrap().1.formula
    }

    fn assumptions(&self) -> Vec<&Formula> {
        self.theory.assumptions(self.theory.steps().last().unwrap().0).map(|(_, formula)| formula).collect()
    }

    /// The name with this spelling and number of subscripts.
    fn name(&self, spelling: &str, subscripts: usize) -> Symbol {
        let declared = self.theory.entries.iter().filter_map(|entry| match entry.item {
            Item::Declaration(name) => Some(name),
            _ => None,
        });
        let mut names = self.goal().variables.iter().copied().chain(declared);
        names.find(|name| name.name() == spelling && name.subscripts().len() == subscripts).expect(spelling)
    }

    fn edit(mut self, change: impl FnOnce(&mut Witness)) -> Draft {
        change(&mut self.witness);
        self
    }

    /// Adds a case, or replaces the one for the same subscripts.
    fn object(mut self, spelling: &str, at: &[Option<i64>], object: Object) -> Draft {
        let cases = self.witness.names.entry(self.name(spelling, at.len())).or_default();
        match cases.iter_mut().find(|case| matches!(case, Case::Given(other, _) if other == at)) {
            Some(case) => *case = Case::Given(at.to_vec(), object),
            None => cases.push(Case::Given(at.to_vec(), object)),
        }
        self
    }

    fn entry(self, spelling: &str, at: &[Option<i64>], numbers: &str) -> Draft {
        self.object(spelling, at, Object::Numbers(rationals(numbers)))
    }

    fn set(self, spelling: &str, numbers: &str) -> Draft {
        self.entry(spelling, &[], numbers)
    }

    /// A function on the line, from its knots and each piece's curvature and slope.
    fn function(self, spelling: &str, at: &[Option<i64>], knots: &str, lines: &str) -> Draft {
        self.object(spelling, at, Object::Function(Rat::ZERO, vec![curve(knots, lines)]))
    }

    /// Takes the assumption or step with this name as a rule.
    fn rule(mut self, label: &str) -> Draft {
        let entry = self.theory.entries.iter().find(|entry| entry.name.as_deref() == Some(label)).expect(label);
        let formula = match &entry.item {
            Item::Assumption(assumption) => assumption.formula.clone(),
            Item::Step(step) => step.formula.clone(),
            _ => panic!("{label} is no formula"),
        };
        self.witness.names.entry(Subject::of(&formula).unwrap().name).or_default().push(Case::Rule(formula));
        self
    }

    fn recurrence(mut self, spelling: &str, subscripts: usize, bounds: &[(Relation, i64)]) -> Draft {
        let bounds = bounds.iter().map(|(relation, bound)| (*relation, Rat::from(*bound))).collect();
        self.witness.recurrences.insert(self.name(spelling, subscripts), bounds);
        self
    }

    fn chances(mut self, draw: &str, subscripts: usize, chances: &str) -> Draft {
        let Sort::Draw(population) = self.name(draw, subscripts).sort() else { panic!("{draw} is no draw") };
        self.witness.populations.insert(population, rationals(chances));
        self
    }

    fn check(&self) -> Result<Refuted, Rejection> {
        Refuted::new(self.witness.clone(), &self.assumptions(), self.goal())
    }

    #[track_caller]
    fn accepted(self) -> Draft {
        assert_eq!(self.check().err(), None);
        self
    }

    #[track_caller]
    fn rejected(self, reason: Rejection) {
        assert_eq!(self.check().err(), Some(reason));
    }

    #[track_caller]
    fn breaks_an_assumption(self) {
        assert!(matches!(self.check(), Err(Rejection::Assumption(_))), "{:?}", self.check().map(|_| ()));
    }

    #[track_caller]
    fn has_a_bad_name(self) {
        assert!(matches!(self.check(), Err(Rejection::Name(_))), "{:?}", self.check().map(|_| ()));
    }
}

fn curve(knots: &str, lines: &str) -> Curve {
    Curve {
        knots: rationals(knots),
        lines: rationals(lines).chunks(2).map(|line| [line[0].clone(), line[1].clone()]).collect(),
    }
}
