//! A rational function written as people write it: a product of factors over another.

use crate::algebra::{Poly, Rat};
use crate::kernel::Form;
use crate::term::Term;

/// `spell` writes each factor, and one that `is_negative` is turned round.
pub fn factored(form: &Form, spell: fn(&Poly<Term>) -> Term, is_negative: impl Fn(Term) -> bool) -> Term {
    if let Some(value) = form.as_constant() {
        return value.into();
    }
    let (mut content, above) = form.numerator().factors();
    let turnable =
        above.iter().find(|(factor, power)| power % 2 == 1 && is_difference(factor)).map(|(factor, _)| factor.clone());
    let mut side = |factors: &[(Poly<Term>, u32)]| {
        let mut terms = Vec::new();
        for (factor, power) in factors {
            let negative = factor.terms().len() > 1 && is_negative(spell(factor));
            if negative && power % 2 == 1 {
                content = -&content;
            }
            let base = spell(&if negative { -factor } else { factor.clone() });
            terms.push(if *power == 1 { base } else { base.pow(i64::from(*power)) });
        }
        terms.sort_by_cached_key(|term| (term.to_string().contains(' '), term.to_string()));
        terms
    };
    let (mut above, below) = (side(&above), side(form.denominator()));
    // A minus sign in front goes into a difference, if there is one.
    if let Some(spellings) = turnable.filter(|_| content.is_negative()).map(|factor| [spell(&factor), spell(&-&factor)])
        && let Some(term) = above.iter_mut().find(|term| spellings.contains(term))
    {
        (*term, content) = (spellings[usize::from(*term == spellings[0])], -content);
    }
    let with = |number: Rat, rest: Vec<Term>| {
        Term::product(&(!number.is_one()).then(|| number.into()).into_iter().chain(rest).collect::<Vec<_>>())
    };
    let (top, bottom) = (with(content.numerator().abs(), above), with(content.denominator(), below));
    let size = if bottom == 1.into() { top } else { top / bottom };
    if content.is_negative() { -size } else { size }
}

fn is_difference(poly: &Poly<Term>) -> bool {
    [true, false].iter().all(|sign| poly.terms().iter().any(|(_, value)| value.is_negative() == *sign))
}
