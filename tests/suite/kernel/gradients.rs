//! The chain rule, against gradients worked out by hand.

use optverify::term::{Definition, Fold, Op, Sort, Symbol, Term, gradient};

use super::{alike, name, read};

/// The function that sends `w` to this term.
fn of_w(body: Term) -> Term {
    let point = Symbol::local(Sort::Vector, 9);
    Term::lambda(point, body.substitute(&[(name("w"), point.into())]))
}

#[test]
fn each_operation_has_the_right_gradient() {
    for (body, expected) in [
        ("a f(w) - h(w)", "a grad f(w) - grad h(w)"),
        ("f(w) h(w) <u, w>", "h(w) <u, w> grad f(w) + f(w) <u, w> grad h(w) + f(w) h(w) u"),
        ("a <w, f(w) u>", "a f(w) u + a <w, u> grad f(w)"),
        ("a (f(w)/h(w))", "a (h(w) grad f(w) - f(w) grad h(w))/h(w)^2"),
        ("<u, w/f(w)>", "u/f(w) - <u, w> grad f(w)/f(w)^2"),
        ("a ||2 w - u||^2", "4 a (2 w - u)"),
        ("||w||^5", "5 ||w||^3 w"),
        ("a f(w)^3", "3 a f(w)^2 grad f(w)"),
        ("a sqrt(f(w))", "a grad f(w)/(2 sqrt(f(w)))"),
        ("a exp(f(w)) + b log(h(w))", "a exp(f(w)) grad f(w) + b grad h(w)/h(w)"),
        ("a q(b w)", "a b (2 b w + grad f(b w))"),
        ("E[f_i(w)^2]", "2 E[f_i(w) grad f_i(w)]"),
        ("a sum_{n=1}^{N} t_n f(w - x_n)", "a sum_{n=1}^{N} t_n grad f(w - x_n)"),
    ] {
        let found = gradient(of_w(read(body))).expect(body).at(read("w"));
        assert!(alike(found, read(expected)), "{body}: {found}");
    }
}

#[test]
fn what_has_no_rule_has_no_gradient() {
    let (point, count) = (read("w"), read("ceil(f(w))"));
    let other = Symbol::local(Sort::Vector, 0);
    let member = Term::from(Symbol::new("e", 0, Sort::Function, name("f").role(), &[Sort::Natural]));
    let power_of_count = Term::new(Op::Call(Definition::new("g", &[name("k")], 1, read("a^k"))), &[count]);
    let bodies = ["2^{f(w)}", "<A(w), u>", "<grad f(w), u>", "<proj(C, w), u>", "max(f(w), 0)", "prod_{n=1}^{N} f(w)"];
    let unwritten = [
        Term::fold(Fold::Sum, name("j"), 0.into(), count, read("f(w)")),
        member.with_args(&[count]).at(point),
        Term::lambda(other, Term::from(other).dot(point).under(Op::Abs)).at(point),
        power_of_count,
    ];
    for body in bodies.map(read).into_iter().chain(unwritten) {
        assert_eq!(gradient(of_w(body)), None, "{body:?}");
    }
}
