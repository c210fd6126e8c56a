//! The dtypes in which images are weighted, and the way back to an image's own dtype.

use crate::dtype::{DType, Kind, Scalar};
use crate::error::{Error, Result};
use crate::ops::DynArray;

/// The dtype that stands for SciPy's doubles: `f32` has too few digits for integers past 8 bits.
pub(super) fn working_float(op: &'static str, dtype: DType) -> Result<DType> {
    match dtype.kind() {
        Kind::Bool => Err(Error::DType { op, dtype }),
        Kind::Integer if dtype.size() > 1 => Ok(DType::F64),
        Kind::Integer | Kind::Float if dtype != DType::F64 => Ok(DType::F32),
        _ => Ok(dtype),
    }
}

/// `value` without the fraction and the excess that an integer `dtype` cannot hold.
pub(super) fn saturated(value: f64, dtype: DType) -> Scalar {
    match dtype.iinfo() {
        Some(info) => Scalar::Int((value as i128).clamp(info.min, info.max)),
        None => Scalar::Float(value),
    }
}

/// A filter's result in `dtype`, after so many `roundings`. Integers truncate and wrap, as SciPy's
/// do. A result that is within its rounding error of a whole number counts as that number, so that
/// no blur darkens a flat image.
pub(super) fn truncated(result: &DynArray, roundings: u64, dtype: DType) -> Result<DynArray> {
    let Some(info) = result.dtype().finfo().filter(|_| dtype.kind() == Kind::Integer) else {
        return Ok(result.cast(dtype));
    };
    let error = result.multiply(roundings as f64 * info.eps / 2.0)?;
    let result = result.add(error.clip(-0.25, 0.25)?)?;
    let wrapped = result.cast(if dtype.size() < 4 { DType::I32 } else { DType::I64 }).cast(dtype);
    match dtype {
        DType::U64 => result.less(0.0)?.select(wrapped, result.cast(dtype)),
        _ => Ok(wrapped),
    }
}

/// An interpolated value in `dtype`. Integers round halves away from zero and saturate.
pub(super) fn rounded(value: &DynArray, dtype: DType) -> Result<DynArray> {
    if dtype.kind() != Kind::Integer {
        return Ok(value.cast(dtype));
    }
    Ok(value.add(value.full_like(0.5)?.copysign(value)?)?.cast(dtype))
}
