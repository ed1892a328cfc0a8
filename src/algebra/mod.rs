//! Exact rationals, polynomials and rational functions. Trusted.

mod factor;
mod fraction;
mod polynomial;
mod rational;
mod whole;
pub mod work;

pub use fraction::RatFn;
pub use polynomial::{Monomial, Poly, Variable};
pub use rational::Rat;

/// Derives the operators that take values from the one that takes two references.
macro_rules! by_value {
    ($generics:tt $type:ty: $($operator:ident $method:ident),*) => {
        $($crate::algebra::by_value!(@one $generics $type: $operator $method);)*
    };
    (@one [$($generics:tt)*] $type:ty: $operator:ident $method:ident) => {
        impl<$($generics)*> $operator for $type {
            type Output = $type;
            fn $method(self, other: $type) -> $type {
                (&self).$method(&other)
            }
        }
        impl<$($generics)*> $operator<&$type> for $type {
            type Output = $type;
            fn $method(self, other: &$type) -> $type {
                (&self).$method(other)
            }
        }
        impl<$($generics)*> $operator<$type> for &$type {
            type Output = $type;
            fn $method(self, other: $type) -> $type {
                self.$method(&other)
            }
        }
    };
}
pub(crate) use by_value;
