//! Evenly spaced values. Each is NumPy's, which computes in `f64`, rounded once to the dtype.

use crate::device::Device;
use crate::dtype::{Constant, DType, Kind, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::layout::Layout;
use crate::ops::{DynArray, constant};

impl DynArray {
    /// `start`, `start + step` and so on, up to but without `stop`. All three must be real.
    pub fn arange(
        device: &Device,
        start: impl Into<Scalar>,
        stop: impl Into<Scalar>,
        step: impl Into<Scalar>,
        dtype: DType,
    ) -> Result<DynArray> {
        let given = [start.into(), stop.into(), step.into()];
        let [start, stop, step] = given.map(Scalar::to_f64);
        let is_complex = given.iter().any(|bound| bound.kind() == Kind::Complex);
        if is_complex || step == 0.0 || step.is_nan() || !(start.is_finite() && stop.is_finite()) {
            let [start, stop, step] = given;
            return Err(Error::invalid(
                "arange",
                format!("cannot count from {start} to {stop} in steps of {step}"),
            ));
        }
        let whole = given.map(|bound| match bound {
            Scalar::Float(x) if x.fract() != 0.0 || x.abs() >= i128::MAX as f64 => None,
            _ => bound.to_integer(),
        });
        let count = match whole {
            // Large integers have more digits than a float.
            [Some(start), Some(stop), Some(step)] => {
                let forward = (stop > start) == (step > 0);
                if forward { stop.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 }
            }
            // The quotient may vanish, and the range still holds its start.
            _ => (((stop - start) / step).ceil() as u128)
                .max(((stop - start) * step.signum() > 0.0).into()),
        };
        let index = indices("arange", device, count)?;
        match (dtype.kind(), whole) {
            (Kind::Integer, [Some(first), _, Some(step)]) if count > 0 => {
                whole_line(&index, first, step, dtype)
            }
            // NumPy steps by the difference of the first two values.
            _ => line(&index, start, if count > 1 { (start + step) - start } else { 0.0 }, dtype)
                .map(|values| values.cast(dtype)),
        }
    }

    /// `count` evenly spaced values from `start` to `stop`, the last included if `endpoint`.
    pub fn linspace(
        device: &Device,
        start: f64,
        stop: f64,
        count: usize,
        endpoint: bool,
        dtype: DType,
    ) -> Result<DynArray> {
        DynArray::spaced(device, [start, stop].map(Scalar::Float), count, endpoint, dtype)
    }

    /// As [`linspace`](Self::linspace), between bounds that may be complex.
    pub(crate) fn spaced(
        device: &Device,
        bounds: [Scalar; 2],
        count: usize,
        endpoint: bool,
        dtype: DType,
    ) -> Result<DynArray> {
        let index = indices("linspace", device, count as u128)?;
        let gaps = count.saturating_sub(endpoint.into()).max(1);
        let part = |start: f64, stop: f64, step: f64, dtype: DType| -> Result<DynArray> {
            let mut values = line(&index, start, step, dtype)?;
            // Steps in `i32` reach any end that is whole too.
            if endpoint && (values.dtype() == DType::F64 || !is_i32(stop)) {
                values = index.equal(gaps)?.select(stop, values.cast(DType::F64))?;
            }
            Ok(if dtype.kind() == Kind::Integer { values.floor()? } else { values }.cast(dtype))
        };
        let [start, stop] = bounds.map(Scalar::to_complex);
        if bounds.iter().all(|bound| bound.kind() != Kind::Complex) {
            return part(start.re, stop.re, (stop.re - start.re) / gaps as f64, dtype);
        }
        if dtype.kind() != Kind::Complex {
            let reason = format!("the bounds {} and {} do not fit {dtype}", bounds[0], bounds[1]);
            return Err(Error::invalid("linspace", reason));
        }
        // NumPy divides a complex number by multiplying with the reciprocal.
        let step = (stop - start) * (gaps as f64).recip();
        part(start.re, stop.re, step.re, dtype.real())?.complex(part(
            start.im,
            stop.im,
            step.im,
            dtype.real(),
        )?)
    }
}

/// `0..count`, as `u32`.
fn indices(op: &'static str, device: &Device, count: u128) -> Result<DynArray> {
    within_limit(op, count, "elements", i32::MAX as u64)?;
    Ok(DynArray::iota(device, Layout::dense(&[count as usize])))
}

/// `index * step + start` in `f64`, from which to make `dtype`. Where `i32` gives the same floats
/// it is used instead, since `f64` may be emulated.
fn line(index: &DynArray, start: f64, step: f64, dtype: DType) -> Result<DynArray> {
    let last = index.size().saturating_sub(1) as f64 * step + start;
    if dtype.kind() > Kind::Integer && [start, step, last].into_iter().all(is_i32) {
        return whole_line(index, start as i128, step as i128, DType::I32);
    }
    index.cast(DType::F64).multiply(step)?.fenced().add(start)
}

/// Whether an `i32` has this value. None has -0.
fn is_i32(x: f64) -> bool {
    f64::from(x as i32).to_bits() == x.to_bits()
}

/// `index * step + start` in an integer dtype, which must hold both ends.
fn whole_line(index: &DynArray, start: i128, step: i128, dtype: DType) -> Result<DynArray> {
    let steps = index.size().saturating_sub(1).into();
    for end in [start, start.saturating_add(step.saturating_mul(steps))] {
        constant("arange", Scalar::Int(end), dtype)?;
    }
    // Arithmetic wraps, so a step that the dtype lacks is as good as its low bits.
    index.cast(dtype).multiply(Constant::whole(step, dtype).to_scalar())?.add(Scalar::Int(start))
}
