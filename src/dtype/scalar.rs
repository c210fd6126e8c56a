//! Single numbers as the user gives them: any Rust number becomes a [`Scalar`], which `ops` gives a
//! dtype.

use std::fmt;

use num_complex::Complex;

use super::Kind;

/// A plain number. Like a Python number in NumPy, it takes the dtype of the array it meets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scalar {
    /// A truth value.
    Bool(bool),
    /// An integer, which must fit the dtype that it takes, unless it is only compared.
    Int(i128),
    /// A float, which makes an integer array compute in `f32`. The two are compared exactly.
    Float(f64),
    /// A complex number, which makes a real array complex.
    Complex(Complex<f64>),
}

macro_rules! scalars {
    ($($variant:ident: $($type:ty),* => |$value:ident| $wide:expr;)*) => {$($(
        impl From<$type> for Scalar {
            #[allow(clippy::useless_conversion)]
            fn from($value: $type) -> Scalar {
                Scalar::$variant($wide)
            }
        }
    )*)*};
}

scalars! {
    Bool: bool => |flag| flag;
    Int: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |n| n as i128;
    Float: half::f16, half::bf16, f32, f64 => |x| x.into();
    Complex: Complex<f32>, Complex<f64> => |z| Complex::new(z.re.into(), z.im.into());
}

impl Scalar {
    pub(crate) fn kind(self) -> Kind {
        match self {
            Scalar::Bool(_) => Kind::Bool,
            Scalar::Int(_) => Kind::Integer,
            Scalar::Float(_) => Kind::Float,
            Scalar::Complex(_) => Kind::Complex,
        }
    }

    /// The real part.
    pub(crate) fn to_f64(self) -> f64 {
        self.to_complex().re
    }

    pub(crate) fn to_complex(self) -> Complex<f64> {
        match self {
            Scalar::Bool(value) => f64::from(value).into(),
            Scalar::Int(value) => (value as f64).into(),
            Scalar::Float(value) => value.into(),
            Scalar::Complex(value) => value,
        }
    }

    /// The real part rounded toward zero, unless it is infinite or NaN.
    pub(crate) fn to_integer(self) -> Option<i128> {
        match self {
            Scalar::Int(value) => Some(value),
            _ => self.to_f64().is_finite().then_some(self.to_f64() as i128),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Bool(value) => value.fmt(f),
            Scalar::Int(value) => value.fmt(f),
            Scalar::Float(value) => write!(f, "{value:?}"),
            Scalar::Complex(value) => write!(f, "{:?}{:+?}j", value.re, value.im),
        }
    }
}
