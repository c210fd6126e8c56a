//! The bounds for code that is generic over floats.

use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use half::{bf16, f16};
use num_complex::Complex;

use super::Array;
use crate::dtype::{Inexact, Real};

macro_rules! float_with {
    ($($operator:ident)*) => {
        /// A real floating-point number. It is the only bound that generic code needs, and such a
        /// number may stand on either side of an operator.
        ///
        /// ```
        /// use wgarray::{Float, prelude::*};
        ///
        /// fn smoothstep<T: Float>(x: &Array<T>) -> Array<T> {
        ///     let [two, three] = [2.0, 3.0].map(T::from_f64);
        ///     x.square() * (three - x * two)
        /// }
        ///
        /// let gpu = Device::new()?;
        /// assert_eq!(smoothstep(&gpu.full(1, 0.25f32)).item()?, 0.15625);
        /// assert_eq!(smoothstep(&gpu.full(1, 0.25f64)).item()?, 0.15625);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        pub trait Float:
            Real
            + Inexact
            + Neg<Output = Self>
            $(+ $operator<Output = Self>
              + $operator<Array<Self>, Output = Array<Self>>
              + for<'a> $operator<&'a Array<Self>, Output = Array<Self>>)*
        {
            /// The complex type that holds this float.
            type Complex: ComplexFloat;

            /// `value`, rounded to this type: how generic code writes a literal.
            fn from_f64(value: f64) -> Self;

            /// The same number, exactly.
            fn to_f64(self) -> f64 {
                self.into().to_f64()
            }
        }
    };
}
float_with!(Add Sub Mul Div Rem);

/// A complex number.
pub trait ComplexFloat: Inexact<Part: Float<Complex = Self>> {}

impl Float for f16 {
    type Complex = Complex<f32>;

    fn from_f64(value: f64) -> f16 {
        f16::from_f64(value)
    }
}

impl Float for bf16 {
    type Complex = Complex<f32>;

    fn from_f64(value: f64) -> bf16 {
        bf16::from_f32(value as f32)
    }
}

impl Float for f32 {
    type Complex = Complex<f32>;

    fn from_f64(value: f64) -> f32 {
        value as f32
    }
}

impl Float for f64 {
    type Complex = Complex<f64>;

    fn from_f64(value: f64) -> f64 {
        value
    }
}

impl ComplexFloat for Complex<f32> {}
impl ComplexFloat for Complex<f64> {}
