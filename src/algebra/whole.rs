//! The greatest common divisor of long whole numbers.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

/// Lehmer's method: Euclid's steps are worked out on the leading bits, and applied many at a time. Any such
/// steps keep the common divisors, so a poor guess costs only time. The library's method goes bit by bit.
pub fn gcd(left: &BigInt, right: &BigInt) -> BigInt {
    let mut pair = [left.abs(), right.abs()];
    loop {
        pair.sort();
        let [small, large] = &pair;
        if small.is_zero() {
            return large.clone();
        }
        if let (Some(small), Some(large)) = (small.to_u128(), large.to_u128()) {
            return small.gcd(&large).into();
        }
        let leading = |value: &BigInt| (value >> (large.bits() - 126)).to_i128().expect("126 bits fit");
        let (mut high, mut low) = ([leading(large), 1, 0], [leading(small), 0, 1]);
        while low[0] >> 65 > 0 {
            let times = high[0] / low[0];
            (high, low) = (low, [0, 1, 2].map(|at| high[at] - times * low[at]));
        }
        pair = match low {
            [_, 0, 1] => [large % small, small.clone()],
            _ => [high, low].map(|[_, p, q]| (large * p + small * q).abs()),
        };
    }
}
