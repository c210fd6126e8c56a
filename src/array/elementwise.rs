//! The typed methods of the table of elementwise functions.

use super::{Array, Float};
use crate::dtype::{
    Bitwise, Element, Element as Truth, Inexact, Integer, Number, Real, Real as NotComplex,
};
use crate::expr::elementwise_functions;
use crate::ops::{DynOperand, Private, Tolerance};

/// An operand beside an `Array<T>`: another one, a reference to one, or a plain `T`.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array::<f32>(&[-3.0, 0.5, 2.0, 7.0], [2, 2])?;
/// let floors = gpu.array::<f32>(&[2.5, 1.0], 2)?; // one for each column
/// assert_eq!(x.abs().maximum(&floors).minimum(5.0).to_vec()?, [3.0, 1.0, 2.5, 5.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// This trait cannot be implemented outside this crate.
#[diagnostic::on_unimplemented(
    message = "an `Array<{T}>` needs another one, or a plain `{T}`, beside it, not `{Self}`",
    note = "`cast` converts an array, and a float literal needs its point: `2.0`"
)]
pub trait Operand<T> {
    #[doc(hidden)]
    fn erased(&self, _: Private) -> DynOperand<'_>;
}

impl<T: Element> Operand<T> for T {
    fn erased(&self, _: Private) -> DynOperand<'_> {
        (*self).into().into()
    }
}

impl<T: Element> Operand<T> for Array<T> {
    fn erased(&self, _: Private) -> DynOperand<'_> {
        self.as_dyn().into()
    }
}

impl<T: Element> Operand<T> for &Array<T> {
    fn erased(&self, _: Private) -> DynOperand<'_> {
        self.as_dyn().into()
    }
}

macro_rules! result {
    (Same) => { Array<T> };
    (Bool) => { Array<bool> };
    (Part) => { Array<T::Part> };
    (Complex) => { Array<T::Complex> };
}

macro_rules! methods {
    ($x:ident $f:ident $(#[doc = $doc:literal]
       $variant:ident $name:ident($($arg:ident),*): $domain:ident -> $yields:ident, $cost:literal
       $(, $derivative:tt)?;
    )*) => {
        /// Elementwise functions. Operands broadcast together.
        ///
        /// # Panics
        /// When their shapes do not broadcast, or they are on different devices.
        impl<T: Element> Array<T> {$(
            #[doc = $doc]
            #[track_caller]
            #[must_use]
            pub fn $name(&self $(, $arg: impl Operand<T>)*) -> result!($yields) where T: $domain {
                Array::or_panic(self.inner.$name($($arg.erased(Private)),*))
            }
        )*}
    };
}
elementwise_functions!(methods);

impl<T: Element> Array<T> {
    /// The elements as another type. A float becomes an integer as with Rust's `as`. The cast
    /// fuses with its neighbours.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array::<f32>(&[-2.0, 1.75, 300.0], 3)?;
    /// assert_eq!(x.cast::<u8>().to_vec()?, [0, 1, 255]);
    /// assert_eq!(x.reinterpret::<u32>().to_vec()?[1], 1.75f32.to_bits());
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[doc(alias = "astype")]
    #[must_use]
    pub fn cast<U: Element>(&self) -> Array<U> {
        Array::new(self.inner.cast(U::DTYPE))
    }

    /// The same elements, which [`grad`](crate::grad) and its like take for constants.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array::<f32>(&[2.0, 3.0], 2)?;
    /// let slope = grad(&x, |x| (&x * x.stop_gradient()).sum(..))?;
    /// assert_eq!(slope.to_vec()?, [2.0, 3.0]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[doc(alias = "detach", alias = "no_grad")]
    #[must_use]
    pub fn stop_gradient(&self) -> Array<T> {
        Array::new(self.inner.stop_gradient())
    }

    /// The same bytes as elements of another type; see [`DynArray::reinterpret`](crate::DynArray::reinterpret).
    ///
    /// # Panics
    /// When the last axis holds no whole number of the new elements.
    #[doc(alias = "view", alias = "bitcast")]
    #[track_caller]
    #[must_use]
    pub fn reinterpret<U: Element>(&self) -> Array<U> {
        Array::or_panic(self.inner.reinterpret(U::DTYPE))
    }

    /// Whether each element is close to its partner. An infinity is close only to itself.
    ///
    /// # Panics
    /// When the shapes do not broadcast.
    #[track_caller]
    #[must_use]
    pub fn isclose(&self, other: impl Operand<T>, tolerance: Tolerance) -> Array<bool> {
        Array::or_panic(self.inner.isclose(other.erased(Private), tolerance))
    }

    /// Whether all of [`isclose`](Self::isclose) is true, as an array with no axes.
    #[track_caller]
    #[must_use]
    pub fn allclose(&self, other: impl Operand<T>, tolerance: Tolerance) -> Array<bool> {
        Array::or_panic(self.inner.allclose(other.erased(Private), tolerance))
    }
}

impl Array<bool> {
    /// Elements of `if_true` where this array is true, and of `if_false` elsewhere: NumPy's `where`.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array(&[3, -1, 4, -2], 4)?;
    /// assert_eq!(x.less(0).select(0, &x * 10).to_vec()?, [30, 0, 40, 0]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Panics
    /// When the three shapes do not broadcast.
    #[doc(alias = "where")]
    #[track_caller]
    #[must_use]
    pub fn select<T: Element>(
        &self,
        if_true: impl Operand<T>,
        if_false: impl Operand<T>,
    ) -> Array<T> {
        // Two plain numbers say nothing of the dtype, so a plain first choice becomes an array.
        let typed = if_true.erased(Private).into_array(self.device(), T::DTYPE);
        Array::or_panic(
            typed.and_then(|if_true| self.inner.select(if_true, if_false.erased(Private))),
        )
    }
}
