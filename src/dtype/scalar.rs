//! Single numbers: as the user gives them, and as a kernel receives them.

use std::fmt;

use super::{DType, Kind};

/// A plain number. Like a Python number in NumPy, it takes the dtype of the array it meets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scalar {
    /// A truth value.
    Bool(bool),
    /// An integer, which must fit the dtype that it takes.
    Int(i128),
    /// A float, which makes an integer array compute in `f32`.
    Float(f64),
}

macro_rules! scalars {
    ($($variant:ident($wide:ty): $($type:ty),*;)*) => {$($(
        impl From<$type> for Scalar {
            fn from(value: $type) -> Scalar {
                Scalar::$variant(value as $wide)
            }
        }
    )*)*};
}

scalars! {
    Bool(bool): bool;
    Int(i128): i32, i64, isize, u32, u64, usize;
    Float(f64): f32, f64;
}

impl Scalar {
    pub(crate) fn kind(self) -> Kind {
        match self {
            Scalar::Bool(_) => Kind::Bool,
            Scalar::Int(_) => Kind::Integer,
            Scalar::Float(_) => Kind::Float,
        }
    }

    pub(crate) fn to_f64(self) -> f64 {
        match self {
            Scalar::Bool(value) => value.into(),
            Scalar::Int(value) => value as f64,
            Scalar::Float(value) => value,
        }
    }

    /// The whole part, if there is one.
    pub(crate) fn to_integer(self) -> Option<i128> {
        match self {
            Scalar::Bool(value) => Some(value.into()),
            Scalar::Int(value) => Some(value),
            Scalar::Float(value) => value.is_finite().then_some(value as i128),
        }
    }

    /// This number in `dtype`, unless that is an integer type too small for it.
    pub(crate) fn to_constant(self, dtype: DType) -> Option<Constant> {
        let bits = match dtype {
            DType::Bool => (self.to_f64() != 0.0).into(),
            DType::I32 => i32::try_from(self.to_integer()?).ok()?.cast_unsigned(),
            DType::U32 => u32::try_from(self.to_integer()?).ok()?,
            DType::F32 => (self.to_f64() as f32).to_bits(),
        };
        Some(Constant { dtype, bits })
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Bool(value) => value.fmt(f),
            Scalar::Int(value) => value.fmt(f),
            Scalar::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// A value of one dtype, as the bits that the device stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constant {
    pub dtype: DType,
    pub bits: u32,
}

impl Constant {
    /// `value` in `dtype`, or the nearest value that the dtype has.
    pub fn nearest(value: f64, dtype: DType) -> Constant {
        let bits = match dtype {
            DType::Bool => (value > 0.0).into(),
            DType::I32 => (value as i32).cast_unsigned(),
            DType::U32 => value as u32,
            DType::F32 => (value as f32).to_bits(),
        };
        Constant { dtype, bits }
    }

    /// The element whose little-endian bytes these are.
    pub fn from_bytes(bytes: &[u8], dtype: DType) -> Constant {
        let mut word = [0; 4];
        word[..bytes.len()].copy_from_slice(bytes);
        Constant { dtype, bits: u32::from_le_bytes(word) }
    }

    pub fn to_scalar(self) -> Scalar {
        match self.dtype {
            DType::Bool => (self.bits != 0).into(),
            DType::I32 => self.bits.cast_signed().into(),
            DType::U32 => self.bits.into(),
            DType::F32 => f32::from_bits(self.bits).into(),
        }
    }
}
