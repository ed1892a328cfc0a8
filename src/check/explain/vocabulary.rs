//! The author's own terms, into which the weights and squares of a certificate are folded back.

use std::rc::Rc;

use super::length::is_too_long;
use super::neat::{factored, neat, sum, weighted};
use crate::kernel::{Form, Normalizer, coordinates};
use crate::term::{Fold, Map, Op, Set, Sort, Symbol, Term};

/// How many of the author's numbers and vectors are tried, the shortest first.
const MOST_WORDS: usize = 48;
/// A vector with more atoms than this is written out as it is.
const MOST_ATOMS: usize = 12;

pub(super) struct Vocabulary {
    /// Every part of the formulas, as it was written. The body of a defined point leads to its name.
    written: Map<Term, Term>,
    /// The parameters and vectors among those, with each plain draw as [`any_draw`].
    words: Vec<Term>,
}

/// Stands for every plain draw of one sort, so that terms can be compared whatever that is called.
fn any_draw(sort: Sort) -> Symbol {
    Symbol::local(sort, u32::MAX)
}

fn plain_draw(term: Term) -> Option<Symbol> {
    term.symbols().iter().copied().find(|name| name.is_variable() && matches!(name.sort(), Sort::Draw(_)))
}

impl Vocabulary {
    pub fn new(formulas: &[Term]) -> Vocabulary {
        let (mut seen, mut words, mut open) = (Set::default(), Vec::new(), formulas.to_vec());
        while let Some(term) = open.pop() {
            let term = plain_draw(term).map_or(term, |draw| term.substitute(&[(draw, any_draw(draw.sort()).into())]));
            if !seen.insert(term) {
                continue;
            }
            let is_abbreviation = matches!(term.op(), Op::Call(_)) && super::is_about_parameters(term);
            words.extend((term.is(Sort::Vector) || is_abbreviation).then_some(term));
            match term.open(&[]) {
                Some((_, body)) => open.push(body),
                None => open.extend(term.args()),
            }
            open.extend(term.unfold().filter(|_| matches!(term.op(), Op::Call(_))));
        }
        words.retain(|word| !matches!(word.op(), Op::Mul | Op::Neg | Op::Div | Op::ZeroVector));
        words.sort_by_cached_key(|word| (word.to_string().len(), *word));
        words.truncate(MOST_WORDS);
        let parts = || formulas.iter().flat_map(|formula| formula.subterms());
        let points = parts().filter(|part| matches!(part.op(), Op::Call(_)) && part.is(Sort::Vector));
        let bodies = points.filter_map(|point| Some((point.unfold()?, point)));
        Vocabulary { written: bodies.chain(parts().map(|part| (part, part))).collect(), words }
    }

    pub fn neat(&self, term: Term) -> Term {
        neat(term, &self.written)
    }

    /// The words as they read under some equations.
    pub fn under(&self, mut normalizer: Normalizer) -> Phrasing<'_> {
        let forms = self.words.iter().filter_map(|word| Some((*word, normalizer.form(*word).ok()?)));
        let words = forms.filter(|(_, form)| !form.is_zero()).collect();
        Phrasing { vocabulary: self, normalizer, words }
    }
}

pub(super) struct Phrasing<'a> {
    vocabulary: &'a Vocabulary,
    normalizer: Normalizer,
    words: Vec<(Term, Rc<Form>)>,
}

fn coefficients(vector: &Form) -> Vec<(Term, Form)> {
    coordinates(vector).into_iter().map(|(atom, above)| (atom, Form::over(above, vector.denominator()))).collect()
}

impl Phrasing<'_> {
    fn word(&self, form: &Form) -> Option<Term> {
        self.words.iter().find(|(_, other)| **other == *form).map(|(word, _)| *word)
    }

    pub fn neat(&self, term: Term) -> Term {
        self.vocabulary.neat(term)
    }

    /// A short way to write a number.
    pub fn number(&mut self, term: Term) -> Term {
        let Ok(form) = Normalizer::default().form(term) else { return term };
        let ways = [self.word(&form), Some(self.vocabulary.neat(factored(&form))), Some(self.vocabulary.neat(term))];
        ways.into_iter()
            .flatten()
            .filter(|way| !is_too_long(*way))
            .min_by_key(|way| way.to_string().len())
            .unwrap_or(term)
    }

    /// The square of a number, or the squared norm of a vector.
    pub fn square(&mut self, base: Term) -> Term {
        if !base.is(Sort::Vector) {
            return self.number(base).pow(2);
        }
        let short = self.vector(base);
        if *short.op() == Op::Neg { short.args()[0] } else { short }.norm_squared()
    }

    /// Several squares as a multiple of one that stands in these facts or of its mean, if they add up to that.
    pub fn as_one_square(&mut self, squares: &[Term], facts: impl Iterator<Item = Term>) -> Option<Term> {
        let is_square =
            |term: &Term| matches!(term.view(), (Op::Pow, [base, _]) if *base.op() == Op::Norm && *term == base.pow(2));
        let total = self.normalizer.form(Term::total(Sort::Real, squares.get(1).and(Some(squares))?)).ok()?;
        // A telescoping sum leaves a part of its last term.
        let or_last_term = |part: Term| match part.view() {
            (Op::Fold(Fold::Sum), &[_, last, body]) if part.is_closed() => body.instantiate(last).subterms(),
            _ => vec![part],
        };
        let stated =
            facts.flat_map(Term::subterms).flat_map(or_last_term).filter(|part| is_square(part) && part.is_closed());
        let or_averaged =
            |square: Term| [square].into_iter().chain(square.mentions_process().then(|| square.expect(&[])));
        stated.flat_map(or_averaged).take(MOST_WORDS).find_map(|square| {
            let form = self.normalizer.form(square).ok().filter(|form| !form.is_zero())?;
            let above = Form::over(total.numerator().divide(form.numerator())?, total.denominator());
            let weight =
                factored(&(&above * &Form::over(Form::one().numerator().clone(), form.denominator()).recip()?));
            super::is_about_parameters(weight).then(|| weighted(self.neat(weight), self.neat(square)))
        })
    }

    fn vector(&mut self, term: Term) -> Term {
        match plain_draw(term).map(|draw| (draw, any_draw(draw.sort()))) {
            Some((draw, any)) if !term.mentions(any) => {
                self.vector(term.substitute(&[(draw, any.into())])).substitute(&[(any, draw.into())])
            }
            _ => self.in_words(term).unwrap_or(term),
        }
    }

    /// Takes out multiples of words for as long as that shortens the vector.
    fn in_words(&mut self, vector: Term) -> Option<Term> {
        let (mut rest, mut parts) = ((*self.normalizer.form(vector).ok()?).clone(), Vec::new());
        while let Some((word, weight, left)) = self.best_word(&rest) {
            parts.push(weighted(factored(&weight), word));
            rest = left;
        }
        parts.extend(coefficients(&rest).into_iter().map(|(atom, by)| weighted(factored(&by), self.atom(atom))));
        Some(sum(Sort::Vector, &parts))
    }

    fn best_word(&self, vector: &Form) -> Option<(Term, Form, Form)> {
        let own = Some(coefficients(vector)).filter(|own| own.len() <= MOST_ATOMS)?;
        let mut best: Option<(usize, (Term, Form, Form))> = None;
        for (word, form) in self.words.iter().filter(|(word, _)| word.is(Sort::Vector)) {
            for (atom, by) in coefficients(form) {
                let Some((_, wanted)) = own.iter().find(|(other, _)| *other == atom) else { continue };
                let weight = wanted * &by.recip()?;
                let left = vector - &(&weight * &**form);
                let count = coordinates(&left).len();
                if count + 1 < own.len() && best.as_ref().is_none_or(|(least, _)| count < *least) {
                    best = Some((count, (*word, weight, left)));
                }
            }
        }
        best.map(|(_, found)| found)
    }

    fn atom(&mut self, atom: Term) -> Term {
        if let Some(word) = self.word(&Form::variable(atom)) {
            return word;
        }
        match (atom.op(), atom.open(&[])) {
            (Op::Mean(_), Some((draw, body))) => self.vector(body).mean_over(draw),
            (_, Some(_)) => self.vocabulary.neat(atom),
            _ => {
                let short =
                    |arg: &Term| if arg.is(Sort::Vector) { self.vector(*arg) } else { self.vocabulary.neat(*arg) };
                atom.with_args(&atom.args().iter().map(short).collect::<Vec<_>>())
            }
        }
    }
}
