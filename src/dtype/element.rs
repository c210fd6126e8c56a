//! The Rust types that stand for dtypes.

use std::fmt::Debug;

use super::{DType, Scalar};

mod sealed {
    pub trait Sealed: bytemuck::NoUninit + bytemuck::CheckedBitPattern {}
}

/// A type that arrays can hold. It cannot be implemented outside this crate.
pub trait Element:
    sealed::Sealed + Copy + Debug + PartialEq + Into<Scalar> + Send + Sync + 'static
{
    /// The run-time name of this type.
    const DTYPE: DType;
    /// The type of a sum or a product.
    type Sum: Number;
    /// The type of a mean or a variance.
    type Mean: Float;
}

/// An integer or a float.
pub trait Number: Element {}

/// An integer or `bool`.
pub trait Bitwise: Element {}

/// A signed or unsigned integer.
pub trait Integer: Number + Bitwise {}

/// A floating-point number.
pub trait Float: Number + Element<Sum = Self, Mean = Self> {}

macro_rules! elements {
    ($($type:ty = $dtype:ident, sum $sum:ty, mean $mean:ty: $($family:ident),*;)*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
            type Sum = $sum;
            type Mean = $mean;
        }
        $(impl $family for $type {})*
    )*};
}

elements! {
    bool = Bool, sum i32, mean f32: Bitwise;
    i32 = I32, sum i32, mean f32: Number, Bitwise, Integer;
    u32 = U32, sum u32, mean f32: Number, Bitwise, Integer;
    f32 = F32, sum f32, mean f32: Number, Float;
}
