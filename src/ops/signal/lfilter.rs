//! Filters with feedback of the first order: a direct convolution, and then a scan of affine maps.

use crate::dtype::Kind;
use crate::error::{Error, Result};
use crate::ops::{DynArray, IntoAxis, Overlap, Private, common_device, promote};
use crate::trace::ConvolveMethod;

/// A factor within this of ±1 is held as its distance from there.
const NEAR_ONE: f64 = 0.5;

/// Linear filters along an axis, as `scipy.signal.lfilter`:
/// `a[0] y[n] = b[0] x[n] + b[1] x[n-1] + ... - a[1] y[n-1]`. `a` has one or two coefficients.
/// Floats keep their dtype, and integers become `f32`.
impl DynArray {
    /// The output of a filter that starts at rest.
    #[doc(alias = "iir", alias = "ewma")]
    pub fn lfilter(&self, b: &[f64], a: &[f64], axis: impl IntoAxis) -> Result<DynArray> {
        let (filter, axis) = (Recurrence::new(b, a)?, self.axis("lfilter", axis)?);
        filter.at_rest(self, axis)
    }

    /// The output of a filter that starts in the state `zi`, and its final state, with which the
    /// next block of the signal starts. A state has `max(a.len(), b.len()) - 1` elements along the
    /// axis, and broadcasts along the others.
    pub fn lfilter_with_state(
        &self,
        b: &[f64],
        a: &[f64],
        axis: impl IntoAxis,
        zi: impl AsRef<DynArray>,
    ) -> Result<(DynArray, DynArray)> {
        Recurrence::new(b, a)?.resumed(self, axis.signed(Private), zi.as_ref())
    }
}

/// `y[n] = taps[0] x[n] + taps[1] x[n-1] + ... + pole y[n-1]`
struct Recurrence {
    taps: Vec<f64>,
    pole: f64,
    /// The length of a state.
    delays: usize,
}

impl Recurrence {
    fn new(b: &[f64], a: &[f64]) -> Result<Recurrence> {
        let reason = match a.iter().rposition(|&coefficient| coefficient != 0.0) {
            _ if b.is_empty() => "b must not be empty".into(),
            _ if a.first().is_none_or(|&lead| lead == 0.0) => {
                "a must start with a nonzero number".into()
            }
            _ if !a.iter().chain(b).all(|c| c.is_finite()) => "a and b must be finite".into(),
            Some(order @ 2..) => format!(
                "a has feedback of order {order}, but only the first order is supported; \
                 with real poles, apply one filter for each"
            ),
            _ => {
                let taps = b.iter().map(|tap| tap / a[0]).collect();
                let pole = a.get(1).map_or(0.0, |next| -next / a[0]);
                return Ok(Recurrence { taps, pole, delays: a.len().max(b.len()) - 1 });
            }
        };
        Err(Error::invalid("lfilter", reason))
    }

    fn at_rest(&self, x: &DynArray, axis: usize) -> Result<DynArray> {
        let dtype = x.dtype().at_least(Kind::Float);
        let fed = self.fed_forward(&x.cast(dtype.widened()), axis)?;
        Ok(self.fed_back(&fed.narrowed(axis, 0, x.shape()[axis]), axis)?.cast(dtype))
    }

    fn resumed(&self, x: &DynArray, axis: isize, zi: &DynArray) -> Result<(DynArray, DynArray)> {
        common_device("lfilter", [x, zi])?;
        let dtype = promote("lfilter", &[x.into(), zi.into()])?.at_least(Kind::Float);
        let (axis, mut shape) = (x.axis("lfilter", axis)?, x.node.shape.clone());
        let len = std::mem::replace(&mut shape[axis], self.delays);
        let fits = |k: usize| zi.shape()[k] == shape[k] || k != axis && zi.shape()[k] == 1;
        if zi.ndim() != x.ndim() || !(0..x.ndim()).all(fits) {
            let reason = format!("zi must have shape {shape:?}, not {:?}", zi.shape());
            return Err(Error::invalid("lfilter", reason));
        }
        // A state is what the samples so far add to the outputs to come.
        let fed = self.fed_forward(&x.cast(dtype.widened()), axis)?;
        let fed = fed.with_zeros(axis, [0, len + self.delays - fed.shape()[axis]])?;
        let fed = fed.add(zi.with_zeros(axis, [0, len])?)?;
        let y = self.fed_back(&fed.narrowed(axis, 0, len), axis)?;
        let mut state = fed.narrowed(axis, len, self.delays);
        if self.pole != 0.0 && len > 0 {
            let echo = y.narrowed(axis, len - 1, 1).multiply(self.pole)?;
            state = state.add(echo.with_zeros(axis, [0, self.delays - 1])?)?;
        }
        Ok((y.cast(dtype), state.cast(dtype)))
    }

    /// The full convolution of `x` and the taps.
    fn fed_forward(&self, x: &DynArray, axis: usize) -> Result<DynArray> {
        if self.taps.len() == 1 || x.size() == 0 {
            return x.multiply(self.taps[0]);
        }
        let mut shape = vec![1; x.ndim()];
        shape[axis] = self.taps.len();
        let taps = DynArray::of_floats(&x.device, &self.taps, x.dtype().real())?.reshaped(&shape);
        x.convolve_with(taps, Overlap::Full, ConvolveMethod::Direct)
    }

    /// `y[n] = x[n] + pole y[n-1]`
    fn fed_back(&self, x: &DynArray, axis: usize) -> Result<DynArray> {
        let (pole, excess) = (self.pole, self.pole.abs() - 1.0);
        if pole == 0.0 {
            return Ok(x.clone());
        }
        let (lead, excess) =
            if excess.abs() < NEAR_ONE { (pole.signum(), excess) } else { (pole, 0.0) };
        let number = |value: f64| DynArray::full(&x.device, [], value, x.dtype().real());
        let fields = [&number(lead)?, &number(excess)?, x];
        let [_, _, y] =
            DynArray::scan_tuple(fields, axis, [1.into(), 0.into(), 0.into()], composed)?;
        Ok(y)
    }
}

/// One map `y → lead (1 + excess) y + offset` and then another. In one float, the rounding of a
/// pole near ±1 would grow with each power of the pole.
fn composed(first: [DynArray; 3], second: [DynArray; 3]) -> Result<[DynArray; 3]> {
    let ([lead, excess, y], [next_lead, next_excess, offset]) = (first, second);
    // A power of the pole may have overflowed, and must leave zero as it is. One that has vanished
    // must still pass on NaN.
    let led = y.equal(0)?.select(y.chain(&next_lead)?, y.multiply(&next_lead)?)?;
    let rest = led.isfinite()?.select(led.multiply(&next_excess)?, 0)?;
    let y = led.add(rest.add(offset)?)?;

    let lead = lead.multiply(next_lead)?;
    let excess = excess.add(excess.multiply(&next_excess)?.add(&next_excess)?)?;
    let is_near = excess.abs()?.less(NEAR_ONE)?;
    Ok([is_near.select(&lead, lead.multiply(excess.add(1)?)?)?, is_near.select(excess, 0)?, y])
}
