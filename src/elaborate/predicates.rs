//! The facts that are no relations: classes, minimizers, subgradients and membership.

use super::Elaborator;
use super::scope::describe;
use super::terms::extent;
use crate::source::nearest;
use crate::syntax::{Atom, Bracket, Chain, Factor, Fault, Joint, Link, Reading, Sign, Sum, members};
use crate::term::{Class, Op, Relation, Sort, Term};

impl Elaborator {
    fn typed(&mut self, sum: &Sum, sort: Sort) -> Reading<Term> {
        let term = self.sum(sum)?;
        self.expect(term, sort, sum.span)
    }

    pub(super) fn minimizes(&mut self, chain: &Chain) -> Reading<Term> {
        let mut args =
            vec![self.typed(&chain.first, Sort::Vector)?, self.map_of(&chain.links[0].right, Some(Sort::Function))?];
        if let Some(over) = chain.links.get(1).filter(|over| !over.right.is_whole_space()) {
            args.push(self.typed(&over.right, Sort::Set)?);
        }
        Ok(Term::new(Op::Minimizes, &args))
    }

    pub(super) fn argmin(&mut self, point: &Sum, link: &Link) -> Reading<Term> {
        if !matches!(link.sign, Sign::In | Sign::Defines | Sign::Compare(Relation::Equal))
            || link.right.terms[0].negative
        {
            return Err(Fault::outside(link.span, "`argmin` must be the whole right side of `=` or `in`"));
        }
        // Without brackets, it reaches to the end.
        let mut objective = link.right.clone();
        let word = objective.terms[0].factors.remove(0);
        if objective.terms[0].factors.is_empty() {
            objective.terms.remove(0);
        }
        let mut args = Vec::new();
        if objective.terms.is_empty() {
            return Err(Fault::malformed(word.span, "a term is missing after `argmin`"));
        } else if word.subscript().is_none() {
            args.push(self.map_of(&objective, Some(Sort::Function))?);
        } else {
            args.extend(self.objective(&word, &[Factor::enclosing(Bracket::Round, objective, link.right.span)])?);
        }
        args.insert(0, self.typed(point, Sort::Vector)?);
        Ok(Term::new(Op::Minimizes, &args))
    }

    pub(super) fn membership(&mut self, member: &Sum, set: &Sum) -> Reading<Vec<Term>> {
        if let Some(Factor { atom: Atom::Group(group), .. }) = set.factor().filter(|set| set.scripts.is_empty())
            && let (Bracket::Interval(has_low, has_high), [low, high]) = (group.bracket, &group.items[..])
        {
            let member = self.typed(member, Sort::Real)?;
            let relation = |closed| if closed { Relation::LessEqual } else { Relation::Less };
            let is_finite = |end: &Chain| end.first.find(&mut |factor| factor.name() == Some("\\infty")).is_none();
            let mut facts = Vec::new();
            if is_finite(low) {
                facts.push(self.typed_item(low, Sort::Real)?.relate(relation(has_low), member));
            }
            if is_finite(high) {
                facts.push(member.relate(relation(has_high), self.typed_item(high, Sort::Real)?));
            }
            return Ok(facts);
        }
        if let Some((low, high)) = set.factor().and_then(members) {
            let [low, member, high] = [&low, member, &high]
                .map(|side| self.typed(side, Sort::Real).and_then(|term| self.whole(term, side.span)));
            return Ok(vec![low?.at_most(member.clone()?), member?.at_most(high?)]);
        }
        if set.is_whole_space()
            || set.factor().and_then(Factor::name).is_some_and(|name| matches!(name, "\\mathbb{R}" | "\\mathbb{N}"))
        {
            return Err(Fault::outside(set.span, "what a name ranges over is said by its declaration"));
        }
        let term = self.sum(member)?;
        let is_set = set.factor().is_some_and(|name| self.names_a(name, Sort::Set));
        if self.in_document() && !is_set && self.expect(term, Sort::Vector, member.span).is_err() {
            return Err(Fault::outside(set.span, "a set of anything but vectors is outside the language"));
        }
        let member = self.expect(term, Sort::Vector, member.span)?;
        if let Some(at) =
            set.terms.iter().position(|term| term.factors.iter().any(|word| word.bare_name() == Some("subgrad")))
        {
            return Ok(vec![self.subgradient(member, set, at)?]);
        }
        if set.factor().is_none_or(|set| set.name().is_none()) {
            return Err(Fault::outside(set.span, "after `in` stands a declared set, or `subgrad f(x)`"));
        }
        Ok(vec![Term::new(Op::Member, &[member, self.typed(set, Sort::Set)?])])
    }

    /// `g in v + c subgrad f(x)`, in which term `at` has the subdifferential, says `(g - v)/c in subgrad f(x)`.
    fn subgradient(&mut self, mut member: Term, set: &Sum, at: usize) -> Reading<Term> {
        let shape = || Fault::outside(set.span, "a subgradient is stated as `g in subgrad f(x)`");
        let mut others = set.clone();
        let own = others.terms.remove(at);
        let [weight @ .., word, function, point] = &own.factors[..] else { return Err(shape()) };
        if word.bare_name() != Some("subgrad") || word.joint == Joint::Over || !point.scripts.is_empty() {
            return Err(shape());
        }
        if !others.terms.is_empty() {
            let shift = self.typed(&others, Sort::Vector)?;
            member = if member == member.zero_like() { -shift } else { member - shift };
        }
        if !weight.is_empty() {
            member = member / self.product(weight).and_then(|term| self.expect(term, Sort::Real, extent(weight)))?;
        }
        let function = self.map_of(&function.clone().into(), Some(Sort::Function))?;
        let (point, _) = self.point(word.span, &mut std::slice::from_ref(point))?.ok_or_else(shape)?;
        Ok(Term::new(Op::InSubdifferential, &[if own.negative { -member } else { member }, function, point]))
    }

    /// The fact that a function or operator has the class that is written.
    pub(super) fn class(&mut self, map: Term, written: &Sum) -> Reading<Term> {
        let mut factors: Vec<&Factor> = written.terms.iter().flat_map(|term| &term.factors).collect();
        let constant = factors.pop_if(|last| last.inside(&[Bracket::Round]).is_some() && last.joint == Joint::Beside);
        let words = factors.iter().flat_map(|word| [Some(*word), word.subscript()]).flatten();
        let name = words.map(|word| word.name().unwrap_or("?")).collect::<Vec<_>>().join("_");
        let Some(class) = Class::ALL.into_iter().find(|class| class.name() == name.to_lowercase()) else {
            let names = Class::ALL.map(Class::name);
            let suffix = names.into_iter().filter(|class| name.ends_with(class)).max_by_key(|class| class.len());
            let fault = Fault::malformed(written.span, format!("`{}` is not a class", self.written(written.span)));
            return Err(fault.help(match (nearest(&name, names), suffix) {
                (_, Some(class)) if factors.len() > 1 && class != "convex" => {
                    format!("write `{class}(…)`, with its constant in brackets")
                }
                (Some(near), _) => format!("did you mean `{near}`?"),
                _ => format!("the classes are {}", names.join(", ")),
            }));
        };
        if !map.checked_sort().is_some_and(|sort| class.applies_to(sort)) {
            let message = format!("`{name}` is not a class of {}", describe(map.checked_sort()));
            return Err(Fault::ill_typed(written.span, message));
        }
        let constant = match (constant, class.takes_constant()) {
            (Some(constant), true) => Some(self.number(constant)?),
            (None, false) => None,
            (None, true) => {
                return Err(Fault::malformed(written.span, format!("`{name}` needs its constant, as in `{name}(c)`")));
            }
            (Some(constant), false) => {
                return Err(Fault::malformed(constant.span, format!("`{name}` takes no constant")));
            }
        };
        Ok(map.has_class(class, constant))
    }
}
