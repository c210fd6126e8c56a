//! Element types, and the rules by which they mix.

mod element;
mod scalar;

use std::fmt;

pub use element::{Bitwise, Element, Float, Integer, Number};
pub(crate) use scalar::Constant;
pub use scalar::Scalar;

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DType {
    /// `bool`, stored in one byte.
    Bool,
    /// `i32`, the type of indices and counts.
    I32,
    /// `u32`.
    U32,
    /// `f32`, the default float.
    F32,
}

/// Families of dtypes, in the order in which they win a promotion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Bool,
    Integer,
    Float,
}

impl Kind {
    pub fn default_dtype(self) -> DType {
        match self {
            Kind::Bool => DType::Bool,
            Kind::Integer => DType::I32,
            Kind::Float => DType::F32,
        }
    }
}

impl DType {
    /// Every dtype.
    pub const ALL: &[DType] = &[DType::Bool, DType::I32, DType::U32, DType::F32];

    /// NumPy's name, such as `"float32"`.
    pub fn name(self) -> &'static str {
        match self {
            DType::Bool => "bool",
            DType::I32 => "int32",
            DType::U32 => "uint32",
            DType::F32 => "float32",
        }
    }

    /// The dtype that NumPy calls `name`.
    pub fn from_name(name: &str) -> Option<DType> {
        DType::ALL.iter().copied().find(|dtype| dtype.name() == name)
    }

    /// Bytes in one element, on the host and on the device.
    pub fn size(self) -> usize {
        match self {
            DType::Bool => 1,
            DType::I32 | DType::U32 | DType::F32 => 4,
        }
    }

    pub(crate) fn kind(self) -> Kind {
        match self {
            DType::Bool => Kind::Bool,
            DType::I32 | DType::U32 => Kind::Integer,
            DType::F32 => Kind::Float,
        }
    }

    /// The dtype in which the two compute together. The higher kind wins.
    pub(crate) fn promote(self, other: DType) -> Option<DType> {
        match self.kind().cmp(&other.kind()) {
            std::cmp::Ordering::Less => Some(other),
            std::cmp::Ordering::Greater => Some(self),
            std::cmp::Ordering::Equal => (self == other).then_some(self),
        }
    }

    /// This dtype, or the default one of `kind` if that kind is higher.
    pub(crate) fn at_least(self, kind: Kind) -> DType {
        if self.kind() < kind { kind.default_dtype() } else { self }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
