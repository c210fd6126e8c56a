//! Rust's operators, each as the elementwise function that NumPy gives it.

use std::{iter, ops};

use half::{bf16, f16};
use num_complex::Complex;

use super::{Array, Operand, SliceMut, or_panic};
use crate::dtype::{Bitwise, Element, Inexact, Integer, Number, Real};
use crate::expr::Function;
use crate::ops::{DynArray, Private};

#[track_caller]
fn binary<T: Element>(function: Function, a: &impl Operand<T>, b: &impl Operand<T>) -> Array<T> {
    Array::or_panic(DynArray::apply(function, &[a.erased(Private), b.erased(Private)]))
}

macro_rules! operator {
    ([$($generics:tt)*] $left:ty, $right:ty, $element:ty: $trait:ident $method:ident $function:ident) => {
        impl<$($generics)*> ops::$trait<$right> for $left {
            type Output = Array<$element>;

            #[track_caller]
            fn $method(self, other: $right) -> Array<$element> {
                binary::<$element>(Function::$function, &self, &other)
            }
        }
    };
}

/// Lets each plain number of a family stand on the left.
macro_rules! on_the_left {
    (Integer $rest:tt) => { on_the_left!(@ [i8, i16, i32, i64, u8, u16, u32, u64, usize] $rest); };
    (Bitwise $rest:tt) => { on_the_left!(Integer $rest); on_the_left!(@ [bool] $rest); };
    (Real $rest:tt) => { on_the_left!(Integer $rest); on_the_left!(@ [f16, bf16, f32, f64] $rest); };
    (Inexact $rest:tt) => { on_the_left!(@ [f16, bf16, f32, f64, Complex<f32>, Complex<f64>] $rest); };
    (Number $rest:tt) => { on_the_left!(Integer $rest); on_the_left!(Inexact $rest); };
    (@ [$($number:ty),*] ($trait:ident $method:ident $function:ident)) => {$(
        operator!([] $number, Array<$number>, $number: $trait $method $function);
        operator!([] $number, &Array<$number>, $number: $trait $method $function);
    )*};
}

macro_rules! binary_operators {
    ($($trait:ident $method:ident, $assign:ident $assign_method:ident = $function:ident for $bound:ident;)*) => {$(
        operator!([T: $bound, R: Operand<T>] Array<T>, R, T: $trait $method $function);
        operator!([T: $bound, R: Operand<T>] &Array<T>, R, T: $trait $method $function);
        on_the_left!($bound ($trait $method $function));

        /// Rebinds this handle, and keeps its shape.
        impl<T: $bound, R: Operand<T>> ops::$assign<R> for Array<T> {
            #[track_caller]
            fn $assign_method(&mut self, other: R) {
                let was_unused_view = self.inner.node.is_unused_view();
                let result = binary(Function::$function, self, &other);
                let (op, old, new) = (Function::$function.name(), self.shape(), result.shape());
                assert!(old == new, "{op}: cannot update shape {old:?} with a result of shape {new:?}");
                self.inner.finish_write(result.inner, was_unused_view);
            }
        }

        /// Changes the array that the slice borrows.
        impl<T: $bound, R: Operand<T>> ops::$assign<R> for SliceMut<'_, T> {
            #[track_caller]
            fn $assign_method(&mut self, other: R) {
                or_panic(self.inner.update(|old| {
                    DynArray::apply(Function::$function, &[old.into(), other.erased(Private)])
                }));
            }
        }
    )*};
}

binary_operators! {
    Add add, AddAssign add_assign = Add for Number;
    Sub sub, SubAssign sub_assign = Subtract for Number;
    Mul mul, MulAssign mul_assign = Multiply for Number;
    Div div, DivAssign div_assign = Divide for Inexact;
    Rem rem, RemAssign rem_assign = Remainder for Real;
    BitAnd bitand, BitAndAssign bitand_assign = BitwiseAnd for Bitwise;
    BitOr bitor, BitOrAssign bitor_assign = BitwiseOr for Bitwise;
    BitXor bitxor, BitXorAssign bitxor_assign = BitwiseXor for Bitwise;
    Shl shl, ShlAssign shl_assign = BitwiseLeftShift for Integer;
    Shr shr, ShrAssign shr_assign = BitwiseRightShift for Integer;
}

/// A plain real number beside a complex array, as in `&z * 0.5`.
macro_rules! real_operators {
    ($($trait:ident $method:ident $function:ident),*) => {$(
        real_operators!(@ $trait $method $function: f32, Array<Complex<f32>>, &Array<Complex<f32>>);
        real_operators!(@ $trait $method $function: f64, Array<Complex<f64>>, &Array<Complex<f64>>);
    )*};
    (@ $trait:ident $method:ident $function:ident: $real:ty, $($array:ty),*) => {$(
        impl ops::$trait<$real> for $array {
            type Output = Array<Complex<$real>>;

            fn $method(self, other: $real) -> Self::Output {
                binary(Function::$function, &self, &Complex::from(other))
            }
        }

        impl ops::$trait<$array> for $real {
            type Output = Array<Complex<$real>>;

            fn $method(self, other: $array) -> Self::Output {
                binary(Function::$function, &Complex::from(self), &other)
            }
        }
    )*};
}

real_operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

macro_rules! unary_operators {
    ($($trait:ident $method:ident = $function:ident for $bound:ident: $($array:ty),*;)*) => {$($(
        impl<T: $bound> ops::$trait for $array {
            type Output = Array<T>;

            fn $method(self) -> Array<T> {
                self.$function()
            }
        }
    )*)*};
}

unary_operators! {
    Neg neg = negative for Number: Array<T>, &Array<T>;
    Not not = bitwise_invert for Bitwise: Array<T>, &Array<T>;
}

macro_rules! folds {
    ($($trait:ident $method:ident = $function:ident: $($array:ty),*;)*) => {$($(
        /// Elementwise, with broadcasting.
        ///
        /// # Panics
        /// When there are no arrays, since the result would have no device.
        impl<'a, T: Number> iter::$trait<$array> for Array<T> {
            #[track_caller]
            fn $method<I: Iterator<Item = $array>>(mut arrays: I) -> Array<T> {
                let first = arrays.next().expect(concat!(stringify!($method), ": the iterator has no arrays"));
                arrays.fold(Array::clone(&first), |all, next| binary(Function::$function, &all, &next))
            }
        }
    )*)*};
}

folds! {
    Sum sum = Add: Array<T>, &'a Array<T>;
    Product product = Multiply: Array<T>, &'a Array<T>;
}
