use optverify::algebra::Rat;
use optverify::term::{Fold, Formula, Role, Sort, Style, Symbol, Term};

fn real(name: &str) -> Term {
    Symbol::new(name, 0, Sort::Real, Role::Fixed, &[]).into()
}

#[test]
fn each_style_spells_a_product_its_own_way() {
    let term = real("eta") * (Term::from(1) - real("L") * real("eta") / 2);
    assert_eq!(term.to_string(), "eta (1 - L eta/2)");
    assert_eq!(term.show(Style::Explicit), "eta*(1 - L*eta/2)");
    assert_eq!(term.show(Style::Latex), r"\eta \left(1 - \frac{L \eta}{2}\right)");
}

#[test]
fn brackets_keep_the_meaning() {
    let (a, b) = (real("a"), real("b"));
    let cases = [
        (a - (a - b), "a - (a - b)"),
        (a - -b, "a - (-b)"),
        (a + -b * a, "a - b a"),
        (a / (b * 2), "a/(b * 2)"),
        (a / Rat::new(1, 2), "a/(1/2)"),
        (a * -b, "a (-b)"),
        (Term::from(-1).pow(a + 1), "(-1)^{a+1}"),
        (a.pow(2).pow(b), "(a^2)^b"),
        (real("f^*").pow(2), "(f^*)^2"),
    ];
    for (term, text) in cases {
        assert_eq!(term.to_string(), text);
    }
}

#[test]
fn a_sum_swallows_no_factor_and_captures_no_name() {
    let index = Symbol::local(Sort::Natural, 0);
    let sum = Term::fold(Fold::Sum, index, 0.into(), real("j") - 1, real("j") * index);
    assert_eq!((sum * real("a")).to_string(), "(sum_{l=0}^{j-1} j l) a");
    assert_eq!((real("a") * sum / 2).to_string(), "(a sum_{l=0}^{j-1} j l)/2");
}

#[test]
fn a_formula_shows_its_variables_and_conditions() {
    let u = Term::from(Symbol::new("u", 0, Sort::Vector, Role::Variable, &[]));
    let formula = Formula::new(vec![real("a").exceeds(0)], (real("a") * u.norm_squared()).at_least(0));
    assert_eq!(formula.to_string(), "for all u: if a > 0 then a ||u||^2 >= 0");
}
