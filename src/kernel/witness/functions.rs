//! Functions, operators and sets: their values, gradients, proximal points and minimizers.

use std::rc::Rc;

use smallvec::SmallVec;

use super::interval::{End, Interval};
use super::model::{Model, Value, plus, scaled};
use super::number::{Number, Unknown, dot};
use super::spline::Spline;
use super::{Cause, Checked, Curve, Object, Stop};
use crate::algebra::{Monomial, Poly, Rat};
use crate::term::{Class, Op, Role, Sort, Term, gradient};

/// A function up to a constant: the sum of one spline of each coordinate.
pub type Shape = Vec<Spline>;

/// A closed box on which a function or operator is one polynomial in `point`.
pub(super) struct Cell {
    ranges: Vec<Interval>,
    point: Vec<Unknown>,
    values: Value,
}

impl Cell {
    /// The derivative of a coordinate of the value, at 0, in the listed coordinates of the point.
    pub fn derivative(&self, output: usize, inputs: &[usize]) -> Number {
        let [top, bottom] = &*self.values[output].parts();
        let derived = inputs.iter().fold(top.clone(), |value, input| value.derivative(self.point[*input]));
        let at_zero = self.point.iter().fold(derived, |value, unknown| value.coefficients_in(*unknown).swap_remove(0));
        Number::quotient(at_zero, bottom.clone())
    }

    /// Whether the values are polynomials in the point, each of whose monomials in it passes the test.
    pub fn has_form(&self, test: impl Fn(&Monomial<Unknown>) -> bool) -> bool {
        // Unknowns that are later than the point may depend on it.
        let allowed = |value: &Poly<Unknown>, top: bool| {
            value.terms().iter().all(|(monomial, _)| {
                let (moving, _) = monomial.partition(|unknown| unknown >= self.point[0]);
                let plain = moving.powers().iter().all(|(unknown, _)| self.point.contains(unknown));
                moving.is_one() || top && plain && test(&moving)
            })
        };
        self.values.iter().map(Number::parts).all(|parts| allowed(&parts[0], true) && allowed(&parts[1], false))
    }
}

impl<'w> Model<'w> {
    /// What a declared function, operator or set is, and its subscripts.
    fn object(&mut self, term: Term) -> Checked<(&'w Object, Value)> {
        let name = term.head().filter(|name| name.role() == Role::Fixed);
        let name = name.ok_or(Stop::Undecided("a function or set is not a fixed name"))?;
        let at = self.indexes(term.args())?;
        for case in self.cases(name) {
            if let Some(object) = self.given_at(case, &at)? {
                return Ok((object, at));
            }
        }
        Err(Stop::Missing(name))
    }

    /// A set as orthogonal directions, each with the range of its inner product with the set's points.
    pub(super) fn set(&mut self, set: Term) -> Checked<Vec<(Value, &'w Interval)>> {
        let dimension = self.witness.dimension;
        let sides: Vec<(Value, &Interval)> = match self.object(set)?.0 {
            Object::Box(ranges) if ranges.len() == dimension => {
                (0..dimension).map(|at| self.axis(at)).zip(ranges).collect()
            }
            Object::Slab(normal, range) if normal.len() == dimension && !normal.iter().all(Rat::is_zero) => {
                vec![(normal.iter().map(Number::from).collect(), range)]
            }
            _ => return Err(Stop::Malformed("a set does not fit its name")),
        };
        let nonempty =
            |range: &Interval| range.low <= range.high && range.low != End::Above && range.high != End::Below;
        if sides.iter().all(|(_, range)| nonempty(range)) { Ok(sides) } else { Err(Stop::Malformed("a set is empty")) }
    }

    fn axis(&self, axis: usize) -> Value {
        (0..self.witness.dimension).map(|at| i64::from(at == axis).into()).collect()
    }

    pub(super) fn vector(&mut self, term: Term) -> Checked<Value> {
        match term.view() {
            (Op::ZeroVector, _) => Ok(smallvec::from_elem(Number::ZERO, self.witness.dimension)),
            (Op::UnitVector, _) => Ok(self.axis(0)),
            (Op::Project, &[set, point]) => {
                self.set(set)?.iter().try_fold(self.value(point)?, |point, (normal, range)| {
                    let height = dot(normal, &point);
                    let shift = (self.reals.clamp(height.clone(), range)? - height)
                        * self.reals.inverse(&dot(normal, normal))?;
                    Ok(plus(&point, &scaled(normal, &shift)))
                })
            }
            (Op::Prox, &[step, function, point]) => {
                let (step, point) = (self.number(step)?, self.value(point)?);
                if !self.reals.is_positive(&step, true)? {
                    return Err(Cause::ProxStep.into());
                }
                let shape = self.shape_in(Class::Convex, function)?;
                shape.iter().zip(&point).map(|(spline, number)| spline.prox(&mut self.reals, &step, number)).collect()
            }
            (Op::Subgradient, &[function, point]) => self.extreme_subgradient(function, point, true),
            _ => Err(Stop::Malformed("a term has no value")),
        }
    }

    /// The subgradient that is largest, or smallest, in every coordinate.
    pub fn extreme_subgradient(&mut self, function: Term, point: Term, largest: bool) -> Checked<Value> {
        let (shape, point) = (self.shape_in(Class::Convex, function)?, self.value(point)?);
        shape.iter().zip(&point).map(|(spline, number)| spline.derivative(&mut self.reals, number, largest)).collect()
    }

    pub(super) fn apply(&mut self, function: Term, point: Value) -> Checked<Value> {
        match function.view() {
            (Op::Call(definition), args) => self.call(*definition, args, |model, body| model.apply(body, point)),
            (Op::Lambda, &[body]) => self.nested(|model| {
                model.bound.push(point);
                model.value(body)
            }),
            (Op::Gradient, &[function]) => self.gradient_at(function, point),
            _ => self.apply_declared(function, point),
        }
    }

    fn apply_declared(&mut self, function: Term, point: Value) -> Checked<Value> {
        let size = point.len();
        match self.object(function)?.0 {
            Object::Function(at_zero, _) if function.is(Sort::Function) => {
                let mut sum = Number::from(at_zero);
                for (spline, number) in self.shape(function)?.iter().zip(&point) {
                    sum = sum + spline.piece(&mut self.reals, number)?.value(number);
                }
                Ok(SmallVec::from([sum]))
            }
            Object::Affine(rows)
                if function.is(Sort::Operator)
                    && rows.len() == size
                    && rows.iter().all(|row| row.len() == size + 1) =>
            {
                let image = |row: &Vec<Rat>| {
                    dot(&row.iter().map(Number::from).collect::<Value>(), &point) + Number::from(&row[size])
                };
                Ok(rows.iter().map(image).collect())
            }
            Object::Term(term) if term.checked_sort() == function.checked_sort() && is_fixed(*term) => {
                // That it is finite everywhere is checked with the rules.
                self.nested(|model| model.apply(*term, point)).map_err(Stop::undecided)
            }
            _ => Err(Stop::Malformed("a function or operator does not fit its name")),
        }
    }

    fn gradient_at(&mut self, function: Term, point: Value) -> Checked<Value> {
        match self.shape_in(Class::Differentiable, function) {
            Ok(shape) => {
                let slope =
                    |(spline, number): (&Spline, _)| Ok(spline.piece(&mut self.reals, number)?.derivative(number));
                shape.iter().zip(&point).map(slope).collect()
            }
            Err(stop @ (Stop::Undecided(_) | Stop::Undefined(..))) => {
                self.apply(function, point.clone())?;
                let chain_rule = function.is_closed().then(|| gradient(function)).flatten();
                self.apply(chain_rule.ok_or(stop.undecided())?, point).map_err(Stop::undecided)
            }
            Err(stop) => Err(stop),
        }
    }

    fn shape_in(&mut self, class: Class, function: Term) -> Checked<Rc<Shape>> {
        let shape = self.shape(function)?;
        let margins = self.function_margins(class, &shape, &Number::ZERO)?;
        if self.all_met(&margins)? {
            Ok(shape)
        } else {
            Err(Stop::Undecided("a function lacks a class that a term needs"))
        }
    }

    pub fn shape(&mut self, function: Term) -> Checked<Rc<Shape>> {
        let declared = function.head().map(|_| self.object(function)).transpose()?;
        let key = declared.as_ref().map(|(_, at)| at.clone()).or(is_fixed(function).then(Value::new));
        if let Some((_, _, shape)) =
            self.shapes.iter().find(|(term, at, _)| *term == function && Some(at) == key.as_ref())
        {
            return Ok(shape.clone());
        }
        self.reals.spend(8 * self.witness.dimension)?;
        let shape: Rc<Shape> = Rc::new(match declared {
            Some((Object::Function(_, curves), _)) if curves.len() == self.witness.dimension => {
                let spline = |curve: &Curve| {
                    Spline::new(curve.knots.clone(), curve.lines.iter().map(|line| line.each_ref().map(Number::from)))
                };
                curves.iter().map(spline).collect::<Checked<_>>()?
            }
            Some((Object::Function(..), _)) => return Err(Stop::Malformed("a function has the wrong dimension")),
            _ => self.tabulate(function)?,
        });
        self.shapes.extend(key.map(|at| (function, at, shape.clone())));
        Ok(shape)
    }

    /// A continuous function that is a sum over coordinates on each cell is one everywhere, so the cells
    /// along the axes describe it.
    fn tabulate(&mut self, function: Term) -> Checked<Shape> {
        let cells = self.cells(function)?;
        if !cells.iter().all(|cell| cell.has_form(|monomial| matches!(monomial.powers(), [(_, 1..=2)]))) {
            return Err(Stop::Undecided("a function is not piecewise quadratic in each coordinate"));
        }
        let spline = |axis: usize| {
            let crosses =
                |(at, range): (usize, &Interval)| at == axis || range.low <= End::ZERO && End::ZERO < range.high;
            let along = cells.iter().filter(|cell| cell.ranges.iter().enumerate().all(crosses));
            let knots = along.clone().filter_map(|cell| cell.ranges[axis].high.finite().cloned()).collect();
            Spline::new(knots, along.map(|cell| [cell.derivative(0, &[axis, axis]), cell.derivative(0, &[axis])]))
        };
        (0..self.witness.dimension).map(spline).collect()
    }

    /// Boxes that tile the space, in ascending order along every axis.
    pub(super) fn cells(&mut self, function: Term) -> Checked<Vec<Cell>> {
        // This brings in the unknowns that do not depend on the point, so that they are earlier than it.
        self.apply(function, smallvec::from_elem(Number::ZERO, self.witness.dimension))?;
        let (mut cells, mut pending) = (Vec::new(), vec![vec![Interval::LINE; self.witness.dimension]]);
        while let Some(ranges) = pending.pop() {
            let first = self.reals.unknowns.len();
            let point = ranges.iter().map(|range| self.reals.anything(range.clone())).collect();
            match self.apply(function, point) {
                Ok(values) => cells.push(Cell { point: (first..first + ranges.len()).collect(), ranges, values }),
                Err(Stop::Split(side)) if side.value.variables().last() >= Some(&first) => {
                    let cut = |(axis, range): (usize, &Interval)| {
                        let knot = End::At(side.as_bound(first + axis)?.1.as_constant()?);
                        (range.low < knot && knot < range.high).then_some((axis, knot))
                    };
                    let cut = ranges.iter().enumerate().find_map(cut);
                    let (axis, knot) = cut.ok_or(Stop::Undecided("a function's pieces are not boxes"))?;
                    let (mut below, mut above) = (ranges.clone(), ranges);
                    (below[axis].high, above[axis].low) = (knot.clone(), knot);
                    pending.extend([above, below]);
                }
                Err(stop) => return Err(stop),
            }
        }
        Ok(cells)
    }

    /// For each coordinate, the least value of its spline and where that is; `None` if one has none.
    pub fn lowest(&mut self, function: Term, set: Option<Term>) -> Checked<Option<Vec<[Number; 2]>>> {
        let (shape, ranges) = (self.shape(function)?, set.map(|set| self.set(set)).transpose()?);
        self.reals.spend(shape.iter().map(|spline| 16 * spline.pieces.len()).sum())?;
        let ranges = ranges.unwrap_or_else(|| (0..shape.len()).map(|at| (self.axis(at), &Interval::LINE)).collect());
        if (0..shape.len()).any(|at| ranges.get(at).is_none_or(|(normal, _)| *normal != self.axis(at))) {
            return Err(Stop::Undecided("a function is minimized over a set that is no box"));
        }
        shape.iter().zip(ranges).map(|(spline, (_, range))| spline.lowest(&mut self.reals, range)).collect()
    }
}

/// Whether a term has one value in a witness.
fn is_fixed(term: Term) -> bool {
    term.is_closed() && term.symbols().iter().all(|name| name.role() == Role::Fixed)
}
