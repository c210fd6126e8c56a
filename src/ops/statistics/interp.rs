//! Linear interpolation in a table.

use super::common::inexact_dtype;
use crate::dtype::{DType, Kind, Scalar};
use crate::error::{Error, Result};
use crate::ops::{DynArray, Side};

/// What an interpolation gives beyond its points. The default is the value at the nearest end.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let (xp, fp) = (gpu.array(&[0.0f32, 2.0], 2)?, gpu.array(&[10.0f32, 20.0], 2)?);
/// let x = gpu.array(&[-1.0f32, 1.0, 3.0], 3)?;
/// assert_eq!(x.interp(&xp, &fp).to_vec()?, [10.0, 15.0, 20.0]);
/// assert_eq!(x.interp_with(&xp, &fp, Interp::new().left(0.0)).to_vec()?, [0.0, 15.0, 20.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Interp {
    left: Option<Scalar>,
    right: Option<Scalar>,
    period: Option<f64>,
}

impl Interp {
    /// The default.
    pub fn new() -> Interp {
        Interp::default()
    }

    /// The value below the first point.
    pub fn left(self, value: impl Into<Scalar>) -> Interp {
        Interp { left: Some(value.into()), ..self }
    }

    /// The value above the last point.
    pub fn right(self, value: impl Into<Scalar>) -> Interp {
        Interp { right: Some(value.into()), ..self }
    }

    /// Makes the function periodic. Its points may then be in any order, and it has no ends.
    pub fn period(self, period: f64) -> Interp {
        Interp { period: Some(period), ..self }
    }
}

impl DynArray {
    /// At each element, the value of the piecewise linear function through the points `xp` with
    /// the values `fp`. A point below the one before is an error when a result is read.
    pub fn interp(&self, xp: impl AsRef<DynArray>, fp: impl AsRef<DynArray>) -> Result<DynArray> {
        self.interp_with(xp, fp, Interp::default())
    }

    /// As [`interp`](Self::interp), with other values beyond the points.
    pub fn interp_with(
        &self,
        xp: impl AsRef<DynArray>,
        fp: impl AsRef<DynArray>,
        options: Interp,
    ) -> Result<DynArray> {
        options.apply(self, xp.as_ref(), fp.as_ref())
    }
}

const OP: &str = "interp";

impl Interp {
    fn apply(self, x: &DynArray, xp: &DynArray, fp: &DynArray) -> Result<DynArray> {
        let dtype = inexact_dtype(OP, &[x.into(), xp.into(), fp.into()])?;
        xp.check_points(OP, "xp", 1)?;
        if x.dtype().kind() == Kind::Complex {
            return Err(Error::DType { op: OP, dtype: x.dtype() });
        }
        if fp.shape() != xp.shape() {
            let reason = format!("fp has shape {:?}, but xp has {:?}", fp.shape(), xp.shape());
            return Err(Error::invalid(OP, reason));
        }
        let (float, fp) = (dtype.real().widened(), fp.cast(dtype.widened()));
        let Some(period) = self.period else {
            let whole = x.dtype().result_type(xp.dtype()).filter(|_| {
                x.dtype().kind() == Kind::Integer && xp.dtype().kind() == Kind::Integer
            });
            let [x, xp] = [x, xp].map(|x| x.cast(whole.unwrap_or(float)));
            return Ok(self.look_up(&x, &xp.increasing(OP, "xp")?, &fp)?.cast(dtype));
        };
        if period == 0.0 || !period.is_finite() {
            let reason = format!("period must be finite and not zero, but is {period}");
            return Err(Error::invalid(OP, reason));
        }
        let (period, last) = (period.abs(), xp.shape()[0] - 1);
        let phase = |x: &DynArray| {
            let exact = if x.has_wide_integers() { DType::F64 } else { float };
            Ok::<_, Error>(x.cast(exact).remainder(period)?.cast(float))
        };
        // The points of one period, between the last of the period before and the first of the next.
        let extended = |x: DynArray, shift: f64| {
            let (before, after) = (x.narrowed(0, last, 1), x.narrowed(0, 0, 1));
            DynArray::concat(&[before.subtract(shift)?, x, after.add(shift)?], 0)
        };
        let order = phase(xp)?.argsort(0)?.cast(DType::U32);
        let (xp, fp) = (extended(phase(xp)?.at(&order), period)?, extended(fp.at(&order), 0.0)?);
        Ok(Interp::default().look_up(&phase(x)?, &xp, &fp)?.cast(dtype))
    }

    /// Interpolates between points that have the dtype of `x`, into the dtype of `fp`.
    fn look_up(self, x: &DynArray, xp: &DynArray, fp: &DynArray) -> Result<DynArray> {
        let (float, last) = (fp.dtype().real(), xp.shape()[0] - 1);
        // Beyond an end, both neighbours are that end.
        let place = xp.searchsorted(x, Side::Right)?.cast(DType::U32);
        let (lower, upper) = (place.maximum(1)?.subtract(1)?, place.minimum(last)?);
        let (x0, x1) = (xp.at(&lower), xp.at(&upper));
        let (is_at_point, is_beyond) = (x.equal(&x0)?, lower.equal(&upper)?);
        let width = is_beyond.select(1, x1.minus(&x0, float)?)?;
        let [from_lower, from_upper] = [&x0, &x1].map(|end| x.minus(end, float)?.divide(&width));
        let (from_lower, from_upper) = (from_lower?, from_upper?);
        let line = |f0: DynArray, f1: DynArray| {
            let rise = f1.subtract(&f0)?;
            let (forward, backward) =
                (rise.multiply(&from_lower)?.add(&f0)?, rise.multiply(&from_upper)?.add(&f1)?);
            // An infinite end spoils only the line that starts from that end.
            let value = forward.isnan()?.select(backward, forward)?;
            let exact = is_at_point.logical_or(f0.equal(f1)?)?.select(&f0, &value)?;
            let value = is_beyond.select(f0, exact.with_derivatives_of(&value))?;
            if last > 0 { x.isnan()?.select(f64::NAN, value) } else { Ok(value) }
        };
        let (f0, f1) = (fp.at(&lower), fp.at(&upper));
        let mut values = match fp.dtype().kind() {
            Kind::Complex => {
                line(f0.real()?, f1.real()?)?.complex(line(f0.imag()?, f1.imag()?)?)?
            }
            _ => line(f0, f1)?,
        };
        if let Some(left) = self.left {
            values = x.less(x0)?.select(fp.operand(OP, left.into())?, values)?;
        }
        if let Some(right) = self.right {
            values = x.greater(x1)?.select(fp.operand(OP, right.into())?, values)?;
        }
        Ok(values)
    }
}
