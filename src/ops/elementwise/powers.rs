//! Powers whose exponent is known at the call, as plain formulas.

use crate::dtype::{DType, Kind, Scalar};
use crate::error::Result;
use crate::ops::DynArray;

/// `base` to a power in `dtype`, if a short formula has the special values and the accuracy of `pow`.
pub(super) fn plain_power(
    base: &DynArray,
    exponent: Scalar,
    dtype: DType,
) -> Result<Option<DynArray>> {
    let exponent = match exponent {
        Scalar::Int(n) => n as f64,
        Scalar::Float(x) => x,
        _ => return Ok(None),
    };
    // `f16` is rounded only once.
    let x = || base.cast(dtype).widened();
    // Unlike a root, a power takes -∞ for ∞ and -0 for 0.
    let of_root = |root: fn(&DynArray) -> Result<DynArray>, x: DynArray| {
        let root = root(&x.equal(f64::NEG_INFINITY)?.select(f64::INFINITY, &x)?)?;
        // `abs` would make the slope at zero 0.
        root.signbit()?.select(root.negative()?, root)
    };
    let power = match (exponent, dtype.kind()) {
        (2.0, _) => base.cast(dtype).square(),
        (3.0, _) => cube(&x()),
        (-1.0, Kind::Float) => base.cast(dtype).reciprocal(),
        (0.5, Kind::Float) => of_root(DynArray::sqrt, x()),
        (-0.5, Kind::Float) => of_root(DynArray::rsqrt, x()),
        _ => return Ok(None),
    };
    Ok(Some(power?.cast(dtype)))
}

fn cube(x: &DynArray) -> Result<DynArray> {
    x.square()?.multiply(x)
}
