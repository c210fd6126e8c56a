//! Single numbers as a kernel receives them: from a [`Scalar`] and a dtype to bits, and back. `ops`
//! makes them, and printing reads them.

use half::{bf16, f16};
use num_complex::Complex;

use super::{DType, Kind, Scalar};

/// A value of one dtype, as the bits that the device stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constant {
    pub dtype: DType,
    /// The bits, lowest word first. Bits past the dtype's size are zero.
    pub words: [u32; 4],
}

impl Constant {
    /// The constant whose bits are the low bits of `value`.
    pub fn whole(value: i128, dtype: DType) -> Constant {
        let bits = value.cast_unsigned() & (u128::MAX >> (128 - 8 * dtype.size()));
        Constant { dtype, words: [0, 32, 64, 96].map(|shift| (bits >> shift) as u32) }
    }

    /// `value` in `dtype`, or the nearest value that the dtype has.
    pub fn nearest(value: f64, dtype: DType) -> Constant {
        let bits = match (dtype, dtype.iinfo()) {
            (_, Some(info)) => (value as i128).clamp(info.min, info.max),
            (DType::Bool, _) => (value > 0.0).into(),
            (DType::F16, _) => {
                // `half` ignores the lower word of an `f64`, so a sticky bit stands for that word.
                let sticky = u64::from(value.to_bits() as u32 != 0) << 32;
                f16::from_f64_const(f64::from_bits(value.to_bits() | sticky)).to_bits().into()
            }
            // By way of `f32`, as in kernels and in `ml_dtypes`.
            (DType::BF16, _) => bf16::from_f32(value as f32).to_bits().into(),
            (DType::F32, _) => (value as f32).to_bits().into(),
            (DType::F64, _) => value.to_bits().into(),
            _ => return Constant::complex(value.into(), dtype),
        };
        Constant::whole(bits, dtype)
    }

    /// The nearest value to `value` that a complex `dtype` has.
    pub fn complex(value: Complex<f64>, dtype: DType) -> Constant {
        let [re, im] =
            [value.re, value.im].map(|part| Constant::nearest(part, dtype.real()).bits());
        Constant::whole(re | (im << (4 * dtype.size())), dtype)
    }

    /// The element with these little-endian bytes.
    pub fn from_bytes(bytes: &[u8], dtype: DType) -> Constant {
        Constant::whole(bytes.iter().rfold(0, |bits, &byte| (bits << 8) | i128::from(byte)), dtype)
    }

    pub(super) fn bits(self) -> i128 {
        self.words.iter().rfold(0, |bits, &word| (bits << 32) | i128::from(word))
    }

    pub fn to_scalar(self) -> Scalar {
        let (bits, dtype) = (self.bits(), self.dtype);
        match (dtype, dtype.iinfo()) {
            (_, Some(info)) => {
                Scalar::Int(if bits > info.max { bits + 2 * info.min } else { bits })
            }
            (DType::Bool, _) => (bits != 0).into(),
            (DType::F16, _) => f16::from_bits(bits as u16).into(),
            (DType::BF16, _) => bf16::from_bits(bits as u16).into(),
            (DType::F32, _) => f32::from_bits(bits as u32).into(),
            (DType::F64, _) => f64::from_bits(bits as u64).into(),
            _ => {
                let part = |bits| Constant::whole(bits, dtype.real()).to_scalar().to_f64();
                Complex::new(part(bits), part(bits >> (4 * dtype.size()))).into()
            }
        }
    }
}

impl Scalar {
    /// This number in `dtype`. `None` if the number overflows an integer dtype, or has an imaginary
    /// part that a real dtype would lose.
    pub(crate) fn to_constant(self, dtype: DType) -> Option<Constant> {
        let value = self.to_complex();
        match (dtype.kind(), dtype.iinfo()) {
            (Kind::Bool, _) => Some(Constant::whole((value != 0.0.into()).into(), dtype)),
            (Kind::Complex, _) => Some(Constant::complex(value, dtype)),
            _ if value.im != 0.0 => None,
            (_, Some(info)) => {
                let fitting = self.to_integer().filter(|n| (info.min..=info.max).contains(n));
                fitting.map(|n| Constant::whole(n, dtype))
            }
            _ => Some(Constant::nearest(value.re, dtype)),
        }
    }
}

impl DType {
    /// The number with the fewest decimal digits that rounds to `value` in this float type.
    pub(crate) fn shortest(self, value: f64) -> f64 {
        debug_assert_eq!(self.kind(), Kind::Float);
        let same = |&near: &f64| Constant::nearest(near, self) == Constant::nearest(value, self);
        (0..17)
            .filter_map(|digits| format!("{value:.digits$e}").parse().ok())
            .find(same)
            .unwrap_or(value)
    }
}
