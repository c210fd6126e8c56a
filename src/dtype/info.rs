//! The limits and the kind of each dtype, as NumPy's `finfo`, `iinfo` and `isdtype` give them, for
//! users and for range checks.

use super::table::{Class, DType, Kind};

/// The limits of a float type, as NumPy's `finfo` gives them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FloatInfo {
    /// Bits in one value.
    pub bits: u32,
    /// The gap between 1 and the next value.
    pub eps: f64,
    /// The largest finite value.
    pub max: f64,
    /// The most negative finite value.
    pub min: f64,
    /// The smallest positive value with full precision.
    pub smallest_normal: f64,
    /// The float type described.
    pub dtype: DType,
}

/// The limits of an integer type, as NumPy's `iinfo` gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IntInfo {
    /// Bits in one value.
    pub bits: u32,
    /// The largest value.
    pub max: i128,
    /// The smallest value.
    pub min: i128,
}

/// A set of dtypes, by its name in the Array API standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum DTypeKind {
    Bool,
    SignedInteger,
    UnsignedInteger,
    Integral,
    RealFloating,
    ComplexFloating,
    /// All but `bool`.
    Numeric,
}

impl DType {
    /// Whether the dtype is of this kind.
    pub fn isdtype(self, kind: DTypeKind) -> bool {
        match kind {
            DTypeKind::Bool => self.kind() == Kind::Bool,
            DTypeKind::SignedInteger => self.class() == Class::Signed,
            DTypeKind::UnsignedInteger => self.class() == Class::Unsigned,
            DTypeKind::Integral => self.kind() == Kind::Integer,
            DTypeKind::RealFloating => self.kind() == Kind::Float,
            DTypeKind::ComplexFloating => self.kind() == Kind::Complex,
            DTypeKind::Numeric => self.kind() != Kind::Bool,
        }
    }

    /// The limits of a float type, or of the parts of a complex one.
    pub fn finfo(self) -> Option<FloatInfo> {
        use half::{bf16, f16};
        let dtype = self.real();
        let [eps, max, smallest_normal] = match dtype {
            DType::F16 => [f16::EPSILON, f16::MAX, f16::MIN_POSITIVE].map(f64::from),
            DType::BF16 => [bf16::EPSILON, bf16::MAX, bf16::MIN_POSITIVE].map(f64::from),
            DType::F32 => [f32::EPSILON, f32::MAX, f32::MIN_POSITIVE].map(f64::from),
            DType::F64 => [f64::EPSILON, f64::MAX, f64::MIN_POSITIVE],
            _ => return None,
        };
        Some(FloatInfo {
            bits: 8 * dtype.size() as u32,
            eps,
            max,
            min: -max,
            smallest_normal,
            dtype,
        })
    }

    /// The limits of an integer type.
    pub fn iinfo(self) -> Option<IntInfo> {
        let bits = (self.kind() == Kind::Integer).then_some(8 * self.size() as u32)?;
        let min = if self.class() == Class::Signed { -1 << (bits - 1) } else { 0 };
        Some(IntInfo { bits, max: min + (1 << bits) - 1, min })
    }
}
