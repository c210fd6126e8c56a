//! Convolution and correlation: directly for small filters, and by Fourier transforms for large ones.

use super::fourier::smooth_length;
use crate::dtype::Kind;
use crate::error::{Error, Result, within_limit};
use crate::layout::{Axis, Shape, count};
use crate::ops::elementwise::promote;
use crate::ops::{DynArray, Fft, Pad, common_device};

/// About as many taps for each element cost what three transforms do.
const MOST_DIRECT_TAPS: u64 = 96;

/// Which results of a convolution to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlap {
    /// All at which the two overlap at all.
    Full,
    /// Those in the middle: as many as the first array has or, of two vectors, the longer.
    Same,
    /// Those at which one lies wholly within the other.
    Valid,
}

/// These take two vectors, as NumPy's functions do, or two matrices, as those of `scipy.signal` do.
/// Floats go by Fourier transforms from about 96 products for each element on. Errors are then
/// relative to the largest result, and a NaN, an infinity or an overflow spreads to all. With fewer,
/// a filter's NaN or infinity still meets the zeros beyond the edges.
impl DynArray {
    /// The linear convolution.
    pub fn convolve(&self, other: impl AsRef<DynArray>, overlap: Overlap) -> Result<DynArray> {
        self.convolution(other.as_ref(), false, overlap)
    }

    /// The cross-correlation: the convolution with `other` reversed and conjugated.
    pub fn correlate(&self, other: impl AsRef<DynArray>, overlap: Overlap) -> Result<DynArray> {
        self.convolution(&other.as_ref().conj()?.flip(..)?, true, overlap)
    }

    fn convolution(&self, other: &DynArray, is_flipped: bool, overlap: Overlap) -> Result<Self> {
        let op = if is_flipped { "correlate" } else { "convolve" };
        common_device(op, [self, other])?;
        let dtype = promote(op, &[self.into(), other.into()])?;
        let (own, others) = (self.shape(), other.shape());
        let refuse = |why| Err(Error::invalid(op, format!("shapes {own:?} and {others:?} {why}")));
        if own.len() != others.len() || !(1..=2).contains(&own.len()) {
            return refuse("are neither two vectors nor two matrices");
        }
        if self.size() == 0 || other.size() == 0 {
            return refuse("must not be empty");
        }
        let holds = |a: &[usize], b: &[usize]| a.iter().zip(b).all(|(a, b)| a >= b);
        if overlap == Overlap::Valid && !holds(own, others) && !holds(others, own) {
            return refuse("have no valid overlap, since neither holds the other");
        }
        within_limit(
            op,
            own.iter().chain(others).fold(0, |most, &len| most.max(len as u64)),
            "elements along one axis",
            1 << 28,
        )?;

        // Where the results start among all that there are, and how many are kept.
        let window = |(&m, &n): (&usize, &usize)| match overlap {
            Overlap::Full => [0, m + n - 1],
            Overlap::Valid => [m.min(n) - 1, m.abs_diff(n) + 1],
            // NumPy swaps the two, and then reverses a correlation.
            Overlap::Same if m < n && own.len() == 1 => [(m - usize::from(!is_flipped)) / 2, n],
            Overlap::Same => [(n - 1) / 2, m],
        };
        let windows: Vec<_> = own.iter().zip(others).map(window).collect();
        let [x, filter] = if self.size() < other.size() { [other, self] } else { [self, other] };
        let [x, filter] = [x, filter].map(|operand| operand.cast(dtype));
        let results: Shape = windows.iter().map(|window| window[1]).collect();
        let work = u128::from(count(&results)) * u128::from(filter.size());
        match dtype.kind() >= Kind::Float && work > u128::from(x.size() * MOST_DIRECT_TAPS) {
            true => Ok(x.by_transforms(&filter, &windows)?.cast(dtype)),
            false => x.by_windows(op, &filter, &windows),
        }
    }

    fn by_windows(
        &self,
        op: &'static str,
        filter: &DynArray,
        windows: &[[usize; 2]],
    ) -> Result<Self> {
        let sides = || windows.iter().zip(self.shape()).zip(filter.shape());
        let widths = sides().map(|((&[start, len], &own), &taps)| {
            [(taps - 1).saturating_sub(start), (start + len).saturating_sub(own)]
        });
        let widths: Vec<_> = widths.collect();
        let mut padded = self.pad(&widths, Pad::Constant(0.into()))?;
        if padded.size() > self.size() {
            padded = padded.unfused();
        }
        let sliding = padded.restrided(|mut layout| {
            for (axis, ((&[start, len], _), &taps)) in sides().enumerate() {
                layout.axes.push(Axis::new(taps, layout.axes[axis].stride));
                let stride = layout.axes[axis].stride;
                layout.offset += stride * start.saturating_sub(taps - 1) as i64;
                layout.axes[axis] = Axis::new(len, stride);
            }
            Ok(layout)
        })?;
        sliding.contract(op, &filter.flip(..)?, filter.ndim())
    }

    fn by_transforms(&self, filter: &DynArray, windows: &[[usize; 2]]) -> Result<DynArray> {
        // Long enough that what wraps around lands before the window.
        let length = |((&[start, len], own), taps): ((&[usize; 2], &usize), &usize)| {
            2 * smooth_length((own + taps - 1 - start).max(start + len).div_ceil(2))
        };
        let lengths: Vec<_> =
            windows.iter().zip(self.shape()).zip(filter.shape()).map(length).collect();
        let fft = || Fft::along(..).lengths(&lengths[..]);
        let circular = match self.dtype().kind() {
            Kind::Complex => self.fftn(fft())?.multiply(filter.fftn(fft())?)?.ifftn(fft())?,
            _ => self.rfftn(fft())?.multiply(filter.rfftn(fft())?)?.irfftn(fft())?,
        };
        let cut =
            |x: DynArray, (axis, &[start, len]): (usize, &[usize; 2])| x.narrowed(axis, start, len);
        Ok(windows.iter().enumerate().fold(circular, cut))
    }
}
