//! The Rust types that stand for dtypes, and the traits by which `Array<T>` bounds its methods.

use std::fmt::{Debug, Display};

use half::{bf16, f16};
use num_complex::Complex;

use super::{DType, Scalar};

mod sealed {
    pub trait Sealed: bytemuck::NoUninit + bytemuck::CheckedBitPattern {}
}

/// A type that arrays can hold. It cannot be implemented outside this crate.
///
/// `usize` stands for the unsigned dtype of its width, so `gpu.arange(0, n, 1)` takes a length as it is.
/// The library's own positions are `i32`, which is also faster.
pub trait Element:
    sealed::Sealed + Copy + Debug + Default + Display + PartialEq + Into<Scalar> + Send + Sync + 'static
{
    /// The run-time name of this type.
    const DTYPE: DType;
    /// The type of a sum or a product.
    type Sum: Number;
    /// The type of a mean.
    type Mean: Inexact;
    /// The type of the parts of a complex number. Any other type is its own.
    type Part: Element;
}

/// An integer, a float or a complex number.
pub trait Number: Element {}

/// An integer or a float.
pub trait Real: Number + Element<Part = Self> + PartialOrd {}

/// An integer or `bool`.
pub trait Bitwise: Element<Part = Self> {}

/// A signed or unsigned integer.
pub trait Integer: Real + Bitwise {}

/// A float or a complex number.
#[diagnostic::on_unimplemented(
    message = "this needs floats or complex numbers, not `{Self}`",
    note = "convert the array first, as with `cast::<f32>()`"
)]
pub trait Inexact: Number + Element<Sum = Self, Mean = Self> {}

macro_rules! elements {
    ($($type:ty = $dtype:ident, sum $sum:ty, mean $mean:ty, part $part:ty: $($family:ident),*;)*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
            type Sum = $sum;
            type Mean = $mean;
            type Part = $part;
        }
        $(impl $family for $type {})*
    )*};
}

elements! {
    bool = Bool, sum i32, mean f32, part Self: Bitwise;
    i8 = I8, sum i32, mean f32, part Self: Number, Real, Bitwise, Integer;
    i16 = I16, sum i32, mean f32, part Self: Number, Real, Bitwise, Integer;
    i32 = I32, sum i32, mean f32, part Self: Number, Real, Bitwise, Integer;
    i64 = I64, sum i64, mean f32, part Self: Number, Real, Bitwise, Integer;
    u8 = U8, sum u32, mean f32, part Self: Number, Real, Bitwise, Integer;
    u16 = U16, sum u32, mean f32, part Self: Number, Real, Bitwise, Integer;
    u32 = U32, sum u32, mean f32, part Self: Number, Real, Bitwise, Integer;
    u64 = U64, sum u64, mean f32, part Self: Number, Real, Bitwise, Integer;
    f16 = F16, sum Self, mean Self, part Self: Number, Real, Inexact;
    bf16 = BF16, sum Self, mean Self, part Self: Number, Real, Inexact;
    f32 = F32, sum Self, mean Self, part Self: Number, Real, Inexact;
    f64 = F64, sum Self, mean Self, part Self: Number, Real, Inexact;
    Complex<f32> = C64, sum Self, mean Self, part f32: Number, Inexact;
    Complex<f64> = C128, sum Self, mean Self, part f64: Number, Inexact;
}

#[cfg(target_pointer_width = "32")]
elements!(usize = U32, sum Self, mean f32, part Self: Number, Real, Bitwise, Integer;);
#[cfg(target_pointer_width = "64")]
elements!(usize = U64, sum Self, mean f32, part Self: Number, Real, Bitwise, Integer;);
