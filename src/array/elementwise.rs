//! The typed methods of the table of elementwise functions.

use super::Array;
use crate::dtype::{Bitwise, Element, Element as Truth, Float, Integer, Number};
use crate::expr::elementwise_functions;
use crate::ops::DynOperand;

/// An operand beside an `Array<T>`: another one, a reference to one, or a plain `T`.
pub trait Operand<T> {
    #[doc(hidden)]
    fn erased(&self) -> DynOperand<'_>;
}

impl<T: Element> Operand<T> for T {
    fn erased(&self) -> DynOperand<'_> {
        (*self).into().into()
    }
}

impl<T: Element> Operand<T> for Array<T> {
    fn erased(&self) -> DynOperand<'_> {
        self.as_dyn().into()
    }
}

impl<T: Element> Operand<T> for &Array<T> {
    fn erased(&self) -> DynOperand<'_> {
        self.as_dyn().into()
    }
}

macro_rules! result {
    (Same) => { Array<T> };
    (Bool) => { Array<bool> };
}

macro_rules! methods {
    ($(#[doc = $doc:literal]
       $variant:ident $name:ident($($arg:ident),*): $domain:ident -> $yields:ident, $cost:literal;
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
                Array::or_panic(self.inner.$name($($arg.erased()),*))
            }
        )*}
    };
}
elementwise_functions!(methods);

impl<T: Element> Array<T> {
    /// The elements as another type. A float becomes an integer as with Rust's `as`. The cast
    /// fuses with its neighbours.
    #[doc(alias = "astype")]
    #[must_use]
    pub fn cast<U: Element>(&self) -> Array<U> {
        Array::new(self.inner.cast(U::DTYPE))
    }
}

impl Array<bool> {
    /// Elements of `if_true` where this array is true, and of `if_false` elsewhere: NumPy's `where`.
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
        let typed = if_true.erased().into_array(self.device(), T::DTYPE);
        Array::or_panic(typed.and_then(|if_true| self.inner.select(if_true, if_false.erased())))
    }
}
