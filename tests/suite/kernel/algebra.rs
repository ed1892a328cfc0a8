//! Exact arithmetic against an independent reference, on seeded random values.

use fastrand::Rng;
use num_rational::BigRational;
use optverify::algebra::{Monomial, Poly, Rat, RatFn};

/// Mostly near the edges of the machine-word path.
fn rational(rng: &mut Rng) -> BigRational {
    let mut whole = || match rng.u8(..5) {
        0 => i128::from(rng.i64(-6..7)),
        1 => i128::from(i64::MIN) + rng.i128(-2..3),
        2 => i128::from(i64::MAX) + rng.i128(-2..3),
        3 => rng.i128(..) >> rng.u8(..127),
        _ => 1,
    };
    let (top, bottom) = (whole(), whole());
    BigRational::new(top.into(), if bottom == 0 { 1 } else { bottom }.into())
}

#[test]
fn rationals_that_share_a_numerator_or_a_denominator_differ() {
    let wholes = [Rat::from(2), Rat::from(3), Rat::from(5).pow(40), Rat::from(7).pow(40)];
    let bottoms = [Rat::ONE, Rat::from(11), Rat::from(13).pow(30)];
    let values: Vec<Rat> = wholes.iter().flat_map(|top| bottoms.iter().map(move |bottom| top / bottom)).collect();
    for (at, value) in values.iter().enumerate() {
        assert_eq!(values.iter().position(|other| other == value), Some(at), "{value}");
    }
}

#[test]
fn rationals_agree_with_big_rationals() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5000 {
        let (x, y) = (rational(&mut rng), rational(&mut rng));
        let (a, b) = (Rat::from(x.clone()), Rat::from(y.clone()));
        let ours = [&a + &b, &a - &b, &a * &b, -&a, a.floor(), a.ceil(), a.pow(3)];
        assert_eq!(ours, [&x + &y, &x - &y, &x * &y, -&x, x.floor(), x.ceil(), x.pow(3)].map(Rat::from), "{a} {b}");
        assert_eq!((a.cmp(&b), a.is_integer(), a.is_positive()), (x.cmp(&y), x.is_integer(), *x.numer() > 0.into()));
        assert_eq!((a.to_string().parse(), (&a * &a).sqrt()), (Ok(a.clone()), Some(a.abs())));
        if !b.is_zero() {
            assert_eq!([&a / &b, b.recip()], [&x / &y, y.recip()].map(Rat::from));
            assert_eq!((&b * &b * Rat::from(2)).sqrt(), None);
            let common = a.gcd(&b);
            assert!((&a / &common).is_integer() && (&b / &common).is_integer() && common.is_positive());
            assert!((&a / &common).numerator().gcd(&(&b / &common)).is_one());
        }
    }
}

fn polynomial(rng: &mut Rng) -> Poly<u8> {
    let term = |rng: &mut Rng| {
        let monomial = (0..3).fold(Monomial::one(), |product, v| product.times(&Monomial::power(v, rng.u32(..5) / 2)));
        (monomial, Rat::new(rng.i64(-4..5), rng.i64(1..4)))
    };
    Poly::from_terms((0..rng.u8(..4)).map(|_| term(rng)).collect())
}

fn point(rng: &mut Rng) -> [Rat; 3] {
    [(); 3].map(|()| Rat::new(rng.i64(-50..50), rng.i64(1..8)))
}

fn value(poly: &Poly<u8>, point: &[Rat; 3]) -> Rat {
    poly.evaluate(|variable| point[usize::from(variable)].clone())
}

#[test]
fn polynomials_compute_as_their_values_do() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..500 {
        let (p, q, at) = (polynomial(&mut rng), polynomial(&mut rng), point(&mut rng));
        let (a, b) = (value(&p, &at), value(&q, &at));
        let substituted = value(&p, &[b.clone(), at[1].clone(), at[2].clone()]);
        let results = [&p + &q, &p - &q, &p * &q, p.pow(3), p.substitute(0, &q)];
        assert_eq!(results.each_ref().map(|poly| value(poly, &at)), [&a + &b, &a - &b, &a * &b, a.pow(3), substituted]);
        let parts = results[2].collect(|variable| variable == 1);
        for poly in results.iter().chain(parts.iter().map(|(_, part)| part)).chain([&results[2].derivative(1)]) {
            assert_eq!(*poly, Poly::from_terms(poly.terms().to_vec()), "terms are sorted, distinct and nonzero");
        }
        let joined =
            parts.iter().fold(Poly::zero(), |sum, (monomial, part)| sum + part.times_term(monomial, &Rat::ONE));
        assert_eq!(joined, results[2]);
    }
}

#[test]
fn quotients_and_factors_multiply_back() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..300 {
        let [p, q, r] = [(); 3].map(|()| polynomial(&mut rng));
        let product = &p * &q * &q;
        if product.is_zero() {
            continue;
        }
        assert_eq!(product.divide(&p), Some(&q * &q));
        assert!(r.divide(&q).is_none_or(|quotient| quotient * &q == r));
        let (content, factors) = product.factors();
        assert_eq!(
            factors.iter().fold(Poly::constant(content), |all, (factor, power)| all * factor.pow(*power)),
            product
        );
        let common = product.gcd(&(&q * &r));
        assert!(product.divide(&common).is_some() && (&q * &r).divide(&common).is_some());
    }
}

#[test]
fn rational_functions_compute_as_their_values_do() {
    let mut rng = Rng::with_seed(4);
    let mut compared = 0;
    for _ in 0..300 {
        let ([p, q, r, s], at) = ([(); 4].map(|()| polynomial(&mut rng)), point(&mut rng));
        let below = &q * &s;
        if value(&below, &at).is_zero() {
            continue;
        }
        let quotient =
            |top: &Poly<u8>, bottom: &Poly<u8>| RatFn::from(top.clone()) * RatFn::from(bottom.clone()).recip().unwrap();
        let at_point = |function: RatFn<u8>| {
            let factors = function.denominator().iter().map(|(factor, power)| value(factor, &at).pow(*power));
            factors.fold(value(function.numerator(), &at), |top, factor| top / factor)
        };
        let (f, g) = (quotient(&p, &q), quotient(&r, &below));
        let (a, b) = (value(&p, &at) / value(&q, &at), value(&r, &at) / value(&below, &at));
        assert_eq!(
            [&f + &g, &f - &g, &f * &g, RatFn::sum([&f, &g, &f])].map(at_point),
            [&a + &b, &a - &b, &a * &b, &a + &b + &a]
        );
        assert!((&f + &g - &f - &g).is_zero());
        compared += 1;
    }
    assert!(compared > 100);
}

#[test]
fn long_fractions_agree_with_big_rationals() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..300 {
        let mut long = || (0..rng.u8(..8)).map(|_| rational(&mut rng)).product::<BigRational>();
        let (shared, x, y) = (long(), long(), long());
        let (x, y) = (x * &shared, y * shared);
        let (a, b) = (Rat::from(x.clone()), Rat::from(y.clone()));
        assert_eq!([&a + &b, &a - &a, &a * &b], [&x + &y, &x - &x, &x * &y].map(Rat::from));
        assert!(b.is_zero() || &a / &b == Rat::from(&x / &y));
    }
    assert!(["1/0", "1/", "", "1/2/3"].iter().all(|text| text.parse::<Rat>().is_err()));
}

#[test]
fn common_and_repeated_factors_are_found() {
    let [x, y, z] = [0, 1, 2].map(Poly::<u8>::variable);
    let (sum, gap, other) = (&x + &y, &x - y.scale(&2.into()), &x * &z + Poly::one());
    assert_eq!((&sum * &gap * &x).gcd(&(&sum * &other * &x * &y)), &sum * &x);
    assert_eq!((&x * &x * &y).gcd(&(&x * &z)), x);
    assert_eq!((&sum * &gap).pow(2).square_root(), Some(&sum * &gap));
    for parts in [vec![sum.clone(), gap.clone()], vec![sum.clone(), other], vec![sum.clone(), sum.clone(), gap]] {
        let (content, factors) = parts.iter().fold(Poly::one(), |product, part| product * part).factors();
        assert!(content.is_one() && factors.iter().all(|(factor, _)| parts.contains(factor)), "{factors:?}");
    }
}

#[test]
fn rational_functions_are_raised_and_substituted() {
    let [x, y] = [0, 1].map(RatFn::<u8>::variable);
    let over = |top: &RatFn<u8>, bottom: &RatFn<u8>| top * bottom.recip().unwrap();
    let function = |x: &RatFn<u8>| over(&(x * x + &y), &((x + RatFn::one()) * (x + RatFn::one()) * &y));
    let value = over(&y, &(&x - &y));
    assert!((function(&x).substitute(0, &value).unwrap() - function(&value)).is_zero());
    assert_eq!(function(&x).substitute(0, &-&RatFn::one()), None);
    assert_eq!(value.pow(2), &value * &value);
}

#[test]
fn a_saved_number_has_a_limited_length() {
    let is_read = |digits: usize| serde_json::from_value::<Rat>("0".repeat(digits).into()).is_ok();
    assert!(is_read(100_000) && !is_read(100_001));
}
