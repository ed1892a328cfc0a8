//! Arithmetic and normal forms stop when their work runs out.

use std::hash::BuildHasher;
use std::panic::catch_unwind;

use optverify::algebra::work::{use_work, with_part_of_work, with_work};
use optverify::algebra::{Monomial, Poly, Rat};
use optverify::kernel::{Normalizer, TOO_LARGE};
use optverify::term::{Fold, Term};

use super::{granted, name, read};

fn square_for_ever<T>(start: T, square: impl Fn(&T) -> T) -> T {
    (0..1000).fold(start, |value, _| square(&value))
}

#[test]
fn normal_forms_are_refused_once_the_work_is_gone() {
    let (long, short) = (read("(a + b + c + 1)^{12}"), read("a + 1"));
    let works = |term| Normalizer::default().form(term).is_ok();
    assert_eq!(with_work(2000, || [short, long, short].map(works)), Some([true, false, false]));
    assert!(works(long));
    let harmonic = Term::fold(Fold::Sum, name("j"), 0.into(), 1999.into(), read("1/(a + j)"));
    assert_eq!(with_work(100_000, || works(harmonic)), Some(false));
    assert!(!works(read("a^{4000}")));
}

#[test]
fn equations_that_loop_use_up_the_work() {
    let mut normalizer = Normalizer::default();
    normalizer.add_equation(&granted("a = E[f_i(a u)]")).unwrap();
    assert_eq!(with_work(1000, || (normalizer.form(read("a")).err(), use_work(0))), Some((Some(TOO_LARGE), 0)));
}

#[test]
fn runaway_arithmetic_is_cut_off() {
    let sum = (0..4).fold(Poly::one(), |sum, variable: u8| sum + Poly::variable(variable));
    assert_eq!(with_work(1000, || square_for_ever(sum.clone(), |poly| poly * poly)), None);
    assert_eq!(with_work(1000, || square_for_ever(Rat::new(2, 3), |value| value * value)), None);
    assert_eq!(with_work(1000, || Rat::from(3).pow(u32::MAX)), None);
    let (x, y) = (Poly::variable(0u8), Poly::variable(1));
    let dividend = Poly::term(Monomial::power(0, 1 << 30), Rat::ONE) + Poly::one();
    assert_eq!(with_work(1000, || dividend.divide(&(x + y + Poly::one()))), None);
    assert_eq!(with_work(1000, || sum.pow(3).terms().len()), Some(35));
}

#[test]
fn a_part_of_the_work_costs_the_whole_what_it_uses() {
    let left_after = |task: fn()| with_work(1000, || (task(), use_work(0)).1);
    assert_eq!(left_after(|| _ = with_part_of_work(300, || use_work(100))), Some(900));
    assert_eq!(left_after(|| _ = with_part_of_work(300, || use_work(usize::MAX))), Some(700));
    assert_eq!(left_after(|| _ = with_part_of_work(usize::MAX, || use_work(5000))), Some(0));
    assert_eq!(left_after(|| _ = with_part_of_work(300, || Rat::from(3).pow(u32::MAX))), Some(700));
    assert_eq!(left_after(|| _ = with_work(300, || use_work(100))), Some(1000));
}

#[test]
fn a_fault_is_not_taken_for_a_lack_of_work() {
    assert!(catch_unwind(|| with_work(1000, || Rat::ONE / Rat::ZERO)).is_err());
}

#[test]
fn long_numbers_are_compared_and_hashed_on_a_small_stack() {
    let long = || Rat::from(3).pow(60_000) / Rat::from(7).pow(30_000);
    let hash = |value: &Rat| rustc_hash::FxBuildHasher.hash_one(value);
    assert!(long() == long() && long() != long().recip());
    assert_eq!(hash(&long()), hash(&long()));
}
