//! Formulas: their variables, their conditions, and the facts that their chains state.

use super::Elaborator;
use super::scope::{Known, describe};
use crate::source::Span;
use crate::syntax::{Atom, Chain, Factor, Fault, FaultKind, Link, Origin, Reading, Sign, Sum, is_foreign, is_order};
use crate::term::{Op, Relation, Sort, Term};

/// One link of a chain or one other fact, which may have failed on its own.
pub struct Fact {
    pub term: Reading<Term>,
    pub span: Span,
    pub sides: Option<(Span, Span)>,
    pub hints: Vec<(String, Span)>,
    pub continues_chain: bool,
    pub doubt: Option<String>,
}

impl Fact {
    pub fn failed(fault: Fault, span: Span) -> Fact {
        Fact { term: Err(fault), span, sides: None, hints: Vec::new(), continues_chain: false, doubt: None }
    }

    fn new(term: Reading<Term>, link: &Link) -> Fact {
        Fact { term, span: link.span, sides: None, hints: link.hints.clone(), continues_chain: false, doubt: None }
    }
}

/// Sorts that clash under a doubtful reading may agree under the other.
fn excused(fault: Fault, doubt: Option<&String>) -> Fault {
    match doubt {
        Some(doubt) if fault.kind == FaultKind::Clash => Fault::outside(fault.diagnostic.span, doubt),
        _ => fault,
    }
}

fn is_argmin(side: &Sum) -> bool {
    side.terms[0].factors[0].name() == Some("argmin")
}

/// `x = argmin A = argmin B = y` as `x = argmin A`, `x = argmin B` and `x = y`.
/// A claim has no such hold on the links before it, so there the last one says that `y` is an `argmin B`.
/// Each pair comes with whether it stands for a link between two `argmin`s.
fn around_argmins(chain: &Chain, is_assumed: bool) -> Option<Vec<(Chain, bool)>> {
    let equates = |link: &Link| {
        matches!(link.sign, Sign::Defines | Sign::Compare(Relation::Equal))
            || link.sign == Sign::In && is_argmin(&link.right)
    };
    let is_simple = chain.links.len() == 1 && !is_argmin(&chain.first);
    if is_simple || !chain.sides().any(is_argmin) || !chain.links.iter().all(equates) {
        return None;
    }
    let (first, mut point) = chain.sides().enumerate().find(|(_, side)| !is_argmin(side))?;
    let mut pairs = Vec::new();
    for (at, (left, link)) in chain.sides().zip(&chain.links).enumerate() {
        // Until the chain reaches its first point, that point minimizes what stands on the left.
        let (first, right) = match () {
            _ if at < first => (point, left),
            _ if is_argmin(left) && !is_argmin(&link.right) && !is_assumed => (&link.right, left),
            _ => (point, &link.right),
        };
        let pair = Chain { first: first.clone(), links: vec![Link { right: right.clone(), ..link.clone() }] };
        pairs.push((pair, is_argmin(left) && is_argmin(&link.right) && !is_assumed));
        if !is_argmin(&link.right) {
            point = &link.right;
        }
    }
    Some(pairs)
}

/// The sort that a word such as `real` gives the name after it.
fn sort_word(word: &Factor) -> Option<Sort> {
    match word.bare_name()? {
        "real" => Some(Sort::Real),
        "nat" | "index" => Some(Sort::Natural),
        "vector" => Some(Sort::Vector),
        _ => None,
    }
}

/// The sort that a range such as `> 0` or `in C` suggests for its name.
fn sort_in(range: &Link) -> Sort {
    match (range.sign, range.right.factor()) {
        (_, Some(set)) if set.bare_name() == Some("\\mathbb{N}") => Sort::Natural,
        (Sign::In, Some(set))
            if range.right.is_whole_space() && set.scripts.is_empty() || matches!(set.atom, Atom::Group(_)) =>
        {
            Sort::Real
        }
        (Sign::In | Sign::Compare(Relation::NotEqual), _) => Sort::Vector,
        _ => Sort::Real,
    }
}

/// The name in `u` or `real t`, and its sort if one is written.
pub fn typed_name(written: &Sum) -> Reading<(String, Span, Option<Sort>)> {
    let (sort, name) = match written.factors() {
        Some([name]) => (None, Some(name)),
        Some([word, name]) if sort_word(word).is_some() => (sort_word(word), Some(name)),
        _ => (None, None),
    };
    let label = |name: &Factor| match name.subscript() {
        Some(sub) => Some(super::names::labelled(&name.marked_name()?, '_', &sub.label()?)),
        None => Some(name.marked_name()?.into_owned()),
    };
    let found = name.filter(|name| name.superscript().is_none()).and_then(|name| Some((label(name)?, name.span, sort)));
    found.ok_or_else(|| Fault::outside(written.span, "a name belongs here, such as `u` or `real t`"))
}

impl Elaborator {
    fn is_draw(&self, name: &str) -> bool {
        self.scope.index(name).is_some_and(|index| index.sort() != Sort::Natural)
    }

    /// Binds the names after `for all`, and returns the conditions that come with them, as in `for all k >= 1`.
    /// With `keep_indexes`, an index or draw without a sort stays what it is.
    pub(super) fn variables(&mut self, variables: &[Chain], keep_indexes: bool) -> Reading<Vec<Chain>> {
        let (mut sort, mut conditions) = (None, Vec::new());
        // In `x, y in C` the range is shared.
        for sharing in variables.split_inclusive(|variable| !variable.links.is_empty()) {
            let owner = &sharing[sharing.len() - 1];
            for variable in sharing {
                let (name, span, written) = typed_name(&variable.first)?;
                let is_shared = self.is_draw(&name) || !self.is_draw(&typed_name(&owner.first)?.0);
                let links = if is_shared { &owner.links[..] } else { &[] };
                sort = written.or(sort);
                if written.is_some() || !keep_indexes || self.scope.index(&name).is_none() {
                    let declared = self.scope.symbol(&name).map(|symbol| symbol.sort()).filter(|_| self.in_document());
                    let implied = links.first().map_or(Sort::Vector, sort_in);
                    let natural = Some(implied).filter(|sort| *sort == Sort::Natural);
                    self.bind_variable(&name, sort.or(natural).or(declared).unwrap_or(implied), span);
                }
                let Some(range) = links.first() else { continue };
                let is_everything = self.is_draw(&name) && links.iter().all(Link::keeps_all_members)
                    || range.right.is_whole_space()
                    || sort_in(range) == Sort::Natural;
                let name = variable.first.terms[0].factors.last().filter(|_| !is_everything);
                conditions.extend(name.map(|name| Chain { first: name.clone().into(), links: links.to_vec() }));
            }
        }
        Ok(conditions)
    }

    /// Adds the facts of `if` to the conditions.
    pub(super) fn conditions(&mut self, written: &[Chain], conditions: &mut Vec<Term>) -> Reading<()> {
        for fact in self.facts(written) {
            if let Some((_, span)) = fact.hints.first() {
                return Err(Fault::malformed(*span, "a condition takes no hints"));
            }
            let term = fact.term?;
            // Where names were inferred, any vector may be random, which is no slip of the author's.
            let kind = if self.is_inferred() { FaultKind::Outside } else { FaultKind::Malformed };
            self.check_not_random(term, conditions, fact.span).map_err(|fault| Fault { kind, ..fault })?;
            self.doubt = self.doubt.take().or(fact.doubt);
            conditions.push(term);
        }
        Ok(())
    }

    pub(super) fn facts(&mut self, chains: &[Chain]) -> Vec<Fact> {
        let mut facts = Vec::new();
        let mut subject: Option<(&Sum, &Link)> = None;
        for (at, chain) in chains.iter().enumerate() {
            let borrowed = match (chain.links.first(), subject) {
                (Some(link), _) => {
                    subject = (link.sign == Sign::Is).then_some((&chain.first, link));
                    None
                }
                // `f is convex, smooth(L)`.
                (None, Some((function, link))) if self.lookup(&chain.first.terms[0].factors[0]).is_none() => {
                    let link = Link { span: chain.first.span, right: chain.first.clone(), ..link.clone() };
                    Some(Chain { first: function.clone(), links: vec![link] })
                }
                // `a, b > 0`.
                (None, _) => {
                    let next = chains[at..].iter().take(20).find(|later| !later.links.is_empty());
                    let is_name = |name: &Chain| name.first.factor().is_some_and(|name| name.name().is_some());
                    let Some(next) = next.filter(|next| next.links.len() == 1 && is_name(chain) && is_name(next))
                    else {
                        let fault = Fault::malformed(
                            chain.span(),
                            format!("`{}` is a term, not a fact", self.written(chain.span())),
                        );
                        let fault = match self.side(&chain.first).0 {
                            Err(fault) if !self.in_document() || fault.kind == FaultKind::Outside => fault,
                            _ if self.in_document() => Fault::outside(chain.span(), "this formula states no relation"),
                            _ => fault.help("a relation such as `<=` is missing"),
                        };
                        facts.push(Fact::failed(fault, chain.span()));
                        continue;
                    };
                    Some(Chain { first: chain.first.clone(), links: next.links.clone() })
                }
            };
            let first = facts.len();
            self.chain(borrowed.as_ref().unwrap_or(chain), &mut facts);
            for fact in &mut facts[first..] {
                if let Ok(term) = fact.term {
                    fact.term = self.sizes.check(term, fact.span).map(|()| term);
                    self.learn_class(term);
                }
            }
        }
        facts
    }

    pub(super) fn learn_class(&mut self, fact: Term) {
        if let (Op::Is(class), [function, ..]) = fact.view()
            && class.implies_differentiable()
        {
            self.scope.known.push(Known::Differentiable(function.op().clone()));
        }
    }

    /// One side of a relation, with its doubt. What is outside the language goes before other faults.
    fn side(&mut self, side: &Sum) -> (Reading<Term>, Option<String>) {
        let outer = self.doubt.take();
        let term = self.sum(side).and_then(|term| self.arithmetic(term, side.span)).map_err(|fault| {
            let is_order = |name: &str| is_order(name) || matches!(name, "\\mathbb{P}" | "\\dots");
            let mut foreign = |factor: &Factor| {
                factor.name().is_some_and(|name| is_foreign(name) || is_order(name)) && self.lookup(factor).is_none()
            };
            side.find(&mut foreign).filter(|_| self.in_document()).map_or(fault, |factor| self.foreign(factor))
        });
        let doubt = std::mem::replace(&mut self.doubt, outer);
        (term.map_err(|fault| excused(fault, doubt.as_ref())), doubt)
    }

    fn chain(&mut self, chain: &Chain, facts: &mut Vec<Fact>) {
        if let Some(pairs) = around_argmins(chain, self.assuming) {
            for (pair, joins_two) in pairs {
                self.chain(&pair, facts);
                if let Some(fact) = facts.last_mut().filter(|_| joins_two) {
                    fact.doubt = Some("two `argmin`s were compared only at the point of their chain".to_owned());
                }
            }
            return;
        }
        match &chain.links[..] {
            [link, rest @ ..]
                if matches!(link.sign, Sign::In | Sign::Is | Sign::Minimizes) || is_argmin(&link.right) =>
            {
                let outer = self.doubt.take();
                let terms = match (link.sign, rest) {
                    (Sign::Minimizes, [] | [Link { sign: Sign::Over, .. }]) => {
                        self.minimizes(chain).map(|fact| vec![fact])
                    }
                    (_, [extra, ..]) => {
                        Err(Fault::outside(extra.span, "only `=`, `<=`, `<`, `>=` and `>` can form a chain"))
                    }
                    _ if is_argmin(&link.right) => self.argmin(&chain.first, link).map(|fact| vec![fact]),
                    (Sign::Is, _) => {
                        self.map_of(&chain.first, None).and_then(|map| Ok(vec![self.class(map, &link.right)?]))
                    }
                    _ => self.membership(&chain.first, &link.right),
                };
                let doubt = std::mem::replace(&mut self.doubt, outer);
                let terms = terms.map_or_else(|fault| vec![Err(fault)], |terms| terms.into_iter().map(Ok).collect());
                let hints = &chain.links[chain.links.len() - 1].hints;
                facts.extend(terms.into_iter().map(|term| Fact {
                    hints: hints.clone(),
                    doubt: doubt.clone(),
                    ..Fact::new(term, link)
                }));
            }
            links => {
                let (mut left, mut left_span) = (self.side(&chain.first), chain.first.span);
                for (at, link) in links.iter().enumerate() {
                    let right = self.side(&link.right);
                    let term = left.0.and_then(|term| self.relation(term, link, right.0.clone()?, left_span));
                    let term = term.map_err(|fault| excused(fault, left.1.as_ref().or(right.1.as_ref())));
                    let continues_chain = at > 0 && facts.last().is_some_and(|last| last.term.is_ok());
                    let defines = (link.sign == Sign::Defines && !self.assuming)
                        .then(|| "`:=` may define a name rather than claim an equation".to_owned());
                    let (sides, doubt) = (Some((left_span, link.right.span)), left.1.or(right.1.clone()).or(defines));
                    facts.push(Fact { sides, continues_chain, doubt, ..Fact::new(term, link) });
                    (left, left_span) = (right, link.right.span);
                }
            }
        }
    }

    fn relation(&self, left: Term, link: &Link, right: Term, left_span: Span) -> Reading<Term> {
        let relation = match link.sign {
            Sign::Compare(relation) => relation,
            Sign::Defines if self.origin != Origin::ProofFile => Relation::Equal,
            Sign::Defines => {
                return Err(Fault::malformed(link.span, "a name is defined with `define`").help("write `=` here"));
            }
            _ => {
                return Err(Fault::outside(
                    link.span,
                    format!("`{}` is outside the language here", self.written(link.span)),
                ));
            }
        };
        let sort = if left.is(Sort::Vector) || right.is(Sort::Vector) { Sort::Vector } else { Sort::Real };
        let (Ok(left), Ok(right)) = (self.expect(left, sort, left_span), self.expect(right, sort, link.right.span))
        else {
            let [left, right] = [left, right].map(|side| describe(side.checked_sort()));
            return Err(Fault::clash(link.span, format!("the left side is {left} and the right side is {right}")));
        };
        match (relation, sort) {
            (Relation::NotEqual, _) => {
                let gap = if right == right.zero_like() { left } else { left - right };
                Ok(if sort == Sort::Vector { gap.norm_squared() } else { gap.pow(2) }.exceeds(0))
            }
            (Relation::Equal, _) | (_, Sort::Real) => Ok(left.relate(relation, right)),
            _ => {
                Err(Fault::ill_typed(link.span, "vectors have no order, so they take `=` only")
                    .help("compare their norms"))
            }
        }
    }
}
