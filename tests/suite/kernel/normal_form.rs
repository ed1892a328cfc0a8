//! The normal form and definedness, against direct evaluation of seeded random terms.

use fastrand::Rng;
use optverify::kernel::{Normalizer, Sign, Theorem, obligations, promises};
use optverify::term::{Fold, Op, Sort, Symbol, Term};

use super::evaluation::{NoValue, World};
use super::{all, name, read};

struct Generator {
    rng: Rng,
    numbers: Vec<Term>,
    vectors: Vec<Term>,
    indexes: Vec<Term>,
    binders: [Symbol; 2],
    functions: Vec<Term>,
    operator: Term,
}

impl Generator {
    fn new(seed: u64) -> Generator {
        Generator {
            rng: Rng::with_seed(seed),
            numbers: all(&["a", "b", "2", "1/2", "0", "j", "N", "t_j", "t_{j-1}", "f_{i_j}(u)", "f_{i_k}(x_k)"]),
            vectors: all(&["u", "v", "x_k", "x_{k+1}", "x_j", "x_{j+1}", "x_0"]),
            indexes: all(&["0", "0", "1", "k", "k", "k + 1", "k - 1", "j", "N", "N - 1", "-1"]),
            binders: [name("j"), name("i")],
            functions: ["f(u)", "f_i(u)", "f_{i_k}(u)", "f_{i_{k+1}}(u)", "f_{i_j}(u)"]
                .map(|text| read(text).args()[0])
                .into(),
            operator: read("A(u)").args()[0],
        }
    }

    fn index(&mut self) -> Term {
        *self.rng.choice(&self.indexes).unwrap()
    }

    fn term(&mut self, sort: Sort, depth: u32) -> Term {
        let Some(depth) = depth.checked_sub(self.rng.u32(2..5) / 2) else {
            return *self.rng.choice(if sort == Sort::Real { &self.numbers } else { &self.vectors }).unwrap();
        };
        let (first, number) = (self.term(sort, depth), self.term(Sort::Real, depth));
        let [index, draw] = self.binders;
        match self.rng.u8(..if sort == Sort::Real { 20 } else { 11 }) {
            0 | 1 => first + self.term(sort, depth),
            2 => first - self.term(sort, depth),
            3 | 4 => number * first,
            5 => first / number,
            6 => Term::fold(Fold::Sum, index, self.index(), self.index(), first),
            7 => first.mean_over(draw),
            8 => first.expect(&[]),
            9 => first.expect(&[self.index()]),
            10 if sort == Sort::Vector => self.operator.at(first),
            10 | 11 => self.rng.choice(&self.functions).unwrap().at(self.term(Sort::Vector, depth)),
            12 | 13 => self.term(Sort::Vector, depth).dot(self.term(Sort::Vector, depth)),
            14 => self.term(Sort::Vector, depth).under(Op::Norm).pow(self.rng.i64(-1..4)),
            15 => first.pow(self.index()),
            16 => first.under(self.rng.choice([Op::Abs, Op::Ceil, Op::Floor, Op::Sqrt]).unwrap()),
            17 => (first * first).under(Op::Sqrt),
            18 => Term::new(self.rng.choice([Op::Min, Op::Max]).unwrap(), &[first, number]),
            _ => Term::fold(
                self.rng.choice([Fold::Product, Fold::Min, Fold::Max]).unwrap(),
                index,
                self.index(),
                self.index(),
                first,
            ),
        }
    }

    fn world(&mut self) -> World {
        let draws = std::array::from_fn(|_| self.rng.bool());
        World { seed: self.rng.u64(..), dimension: self.rng.usize(1..3), draws, bound: Vec::new() }
    }
}

/// `VERIFY_CASES` asks for a longer run.
fn cases() -> usize {
    std::env::var("VERIFY_CASES").map_or(1500, |cases| cases.parse().unwrap())
}

#[test]
fn a_term_equals_its_normal_form_under_the_hypotheses_that_the_kernel_asks_for() {
    let (mut generator, mut compared) = (Generator::new(1), 0);
    for _ in 0..cases() {
        let term = generator.term(Sort::Real, 4);
        let Ok(normal) = Normalizer::default().canonical(term) else { continue };
        let theorem = Theorem::combine(term.equals(normal), Sign::Sum(Vec::new()), &[], &Normalizer::default());
        for world in [generator.world(), generator.world()] {
            if let (Ok(value), Ok(other)) = (world.value(term), world.value(normal)) {
                assert_eq!(value, other, "{term:?} became {normal:?}");
                compared += 1;
            }
            if let Ok(theorem) = &theorem
                && theorem.hypotheses().iter().all(|fact| world.holds(*fact) == Some(true))
            {
                assert_ne!(world.holds(theorem.conclusion()), Some(false), "{theorem:?}");
            }
        }
    }
    assert!(compared > cases());
}

#[test]
fn obligations_suffice_and_promises_hold() {
    let (mut generator, mut undefined) = (Generator::new(2), 0);
    for _ in 0..cases() {
        let (term, world) = (generator.term(Sort::Real, 4), generator.world());
        match world.value(term) {
            Ok(_) => assert!(promises(term).iter().all(|fact| world.holds(*fact) != Some(false)), "{term:?}"),
            Err(NoValue::Undefined) => {
                assert!(obligations(term).iter().any(|fact| world.holds(*fact) != Some(true)), "{term:?}");
                undefined += 1;
            }
            Err(NoValue::OutOfReach) => {}
        }
    }
    assert!(undefined > cases() / 20);
}
