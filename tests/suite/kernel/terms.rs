//! Terms that no proof file gives, but that a certificate could.

use optverify::kernel::{Normalizer, Rule, Schema, Theorem, obligations};
use optverify::term::{Class, Definition, Fold, Op, Population, Role, Sort, Symbol, Term};

use super::{alike, name, read};

fn call(parameters: &[Symbol], body: Term, args: &[Term]) -> Term {
    Term::new(Op::Call(Definition::new("g", parameters, 0, body)), args)
}

#[test]
fn a_bound_variable_has_the_sort_of_its_binder() {
    let bound = |sort| Term::new(Op::Bound(0, sort), &[]);
    let sum = |body| Term::new(Op::Fold(Fold::Sum), &[0.into(), read("N"), body]);
    assert!(sum(bound(Sort::Natural)).is(Sort::Real));
    assert_eq!(sum(bound(Sort::Vector)).checked_sort(), None);
    assert_eq!(bound(Sort::Real).under(Op::Lambda).checked_sort(), None);
    assert_eq!(bound(Sort::Natural).at_least(0).under(Op::ForAll(Sort::Real)).checked_sort(), None);
}

#[test]
fn a_definition_hides_nothing_that_it_depends_on() {
    let (k, index) = (name("k"), read("k"));
    assert!(call(&[k], index, &[index]).is(Sort::Real));
    assert_eq!(call(&[k, k], index, &[index, index]).checked_sort(), None);
    assert_eq!(call(&[name("x_k")], read("x_k"), &[read("u")]).checked_sort(), None);
    assert_eq!(call(&[], Term::new(Op::Bound(0, Sort::Real), &[]), &[]).checked_sort(), None);
}

#[test]
fn substitution_into_a_definition_keeps_the_conditions_of_its_arguments() {
    let hiding_j = call(&[name("k")], read("j"), &[read("N - 1")]);
    let substituted = hiding_j.substitute(&[(name("j"), 5.into())]);
    assert!(alike(substituted, 5.into()));
    assert_eq!(obligations(substituted), [read("N - 1 >= 0")]);
}

#[test]
fn only_a_draw_is_averaged_as_one() {
    let noise = Term::new(Op::Symbol(Symbol::new("e", 0, Sort::Real, Role::Drawn, &[Sort::Natural])), &[read("k")]);
    let mean = noise.expect(&[]);
    assert_eq!(Normalizer::default().canonical(mean), Ok(mean));
}

#[test]
fn a_random_limit_is_not_put_under_an_expectation() {
    let (limit, k) = (read("abs(ceil(f(x_1)))"), name("k"));
    let body = (read("t_k") * read("f(x_2)")).expect(&[]);
    let fold = |kind| Term::fold(kind, k, limit, limit, body);
    assert!(Normalizer::default().form(fold(Fold::Sum)).is_err());
    assert!(Theorem::new(Rule::Axiom(Schema::ExtremeAttained.at(&[fold(Fold::Min), read("a > 0")])), &[]).is_err());
}

#[test]
fn a_power_needs_a_base_that_suits_its_exponent() {
    let inverse = read("a != 0").given(&[read("b < 0")]);
    assert_eq!(obligations(read("a^b")), [read("a >= 0"), inverse]);
    assert_eq!(obligations(read("a^k")), []);
}

#[test]
fn a_function_whose_argument_is_averaged_has_no_class() {
    let point = Symbol::local(Sort::Vector, 0);
    let averaged = Term::from(point).dot(read("x_k")).expect(&[]);
    assert_eq!(obligations(Term::lambda(point, averaged)), [Term::falsehood()]);
}

#[test]
fn arguments_must_fit_their_operation() {
    let [a, u, f, operator] = [read("a"), read("u"), read("f"), read("A(u)").args()[0]];
    for term in [
        read("t_k").with_args(&[u]),
        read("t_k").with_args(&[]),
        call(&[name("k")], read("k"), &[u]),
        a + u,
        a.expect(&[u]),
        u.equals(a),
        u.equals(operator),
        u.at_most(u),
        f.has_class(Class::Smooth, None),
        f.has_class(Class::Monotone, None),
        f.has_class(Class::Convex, Some(a)),
        operator.has_class(Class::Smooth, Some(a)),
    ] {
        assert_eq!(term.checked_sort(), None, "{term:?}");
    }
}

#[test]
fn substitution_under_binders_captures_nothing() {
    let bound = |index| Term::new(Op::Bound(index, Sort::Natural), &[]);
    assert_eq!((bound(0) + bound(1) * bound(3)).instantiate(read("k")), read("k") + bound(0) * bound(2));
    let sum = |index: &str, body: Term| Term::fold(Fold::Sum, name(index), 0.into(), read("N"), body);
    let hidden = sum("j", sum("k", call(&[], read("t_j"), &[]) * read("k")));
    assert_eq!(hidden, sum("j", sum("k", read("t_j") * read("k"))));
}

#[test]
fn an_argument_that_may_be_undefined_outlives_substitution() {
    let (natural, vector) = (name("k"), Symbol::local(Sort::Vector, 0));
    for (parameter, argument) in
        [(natural, "a"), (natural, "k + a"), (natural, "-1"), (vector, "x_{k-1}"), (vector, "u/a")]
    {
        let hiding_j = call(&[parameter], read("j"), &[read(argument)]);
        assert_eq!(obligations(hiding_j.substitute(&[(name("j"), 5.into())])), obligations(hiding_j), "{argument}");
        assert_ne!(obligations(hiding_j), [], "{argument}");
    }
}

#[test]
fn names_with_one_spelling_stay_apart_when_saved() {
    let population = Population::new("i", 7);
    assert_eq!(serde_json::from_value::<Population>(serde_json::json!(population)).unwrap(), population);
    let symbol = Symbol::new("a", 7, Sort::Real, Role::Fixed, &[]);
    assert_eq!((population.name(), population.serial(), symbol.name(), symbol.serial()), ("i", 7, "a", 7));
}
