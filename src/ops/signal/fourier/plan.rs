//! A forward transform of any length, from those that one kernel can do.
//!
//! Every array here is complex, and is first cut or padded with zeros to the transform's length.

use crate::error::{Result, within_limit};
use crate::expr::{Method, Real, Transform};
use crate::layout::Layout;
use crate::ops::{DynArray, Pad};

/// A length with only the factors 2, 3 and 5, from `least` to a sixth more.
pub(crate) fn smooth_length(least: usize) -> usize {
    let odd = [1, 3, 5, 9, 15, 25, 27, 45];
    odd.map(|odd| odd * least.div_ceil(odd).next_power_of_two()).into_iter().min().unwrap_or(least)
}

impl DynArray {
    /// The first `kept` elements of the transform of length `len`.
    pub(super) fn forward(&self, axis: usize, len: usize, kept: usize) -> Result<DynArray> {
        if let Some(result) = self.in_one_kernel(axis, Real::Neither, len, kept) {
            return result;
        }
        let Some(radices) = Transform::factors(len) else { return self.by_chirps(axis, len, kept) };

        // Cooley and Tukey: the row as a matrix, transformed down and then across.
        let (longest, mut height) = (self.longest_row(), 1);
        let passes = if len <= longest * longest / 4 { 2 } else { 3 };
        for &radix in radices.iter().rev() {
            let grown = (height * radix) as u64;
            if height == 1 || grown <= longest as u64 && grown.pow(passes) <= 4 * len as u64 {
                height *= radix;
            }
        }
        let width = len / height;
        let matrix =
            self.resized(axis, len)?.split(axis, [height, width]).forward(axis, height, height)?;
        let angles = matrix.indices_along(axis).multiply(matrix.indices_along(axis + 1))?;
        let turned = matrix.multiply(self.roots_at(&angles, len)?)?.moveaxis(axis, axis + 1)?;
        let mut shape = self.node.shape.clone();
        shape[axis] = len;
        Ok(turned.forward(axis, width, width)?.reshaped(&shape).narrowed(axis, 0, kept))
    }

    /// The first half of the transform of the real parts.
    pub(super) fn real_to_half(&self, axis: usize, len: usize) -> Result<DynArray> {
        let half = len / 2;
        if len % 2 == 1 {
            return self.forward(axis, len, half + 1);
        }
        self.in_one_kernel(axis, Real::Input, half, half + 1).unwrap_or_else(|| {
            let pairs = self.real()?.resized(axis, len)?.split(axis, [half, 2]);
            let [even, odd] = [0, 1].map(|n| pairs.narrowed(axis + 1, n, 1).squeeze(axis + 1));
            let z = even?.complex(odd?)?.forward(axis, half, half)?;
            let mut shape = z.node.shape.clone();
            shape[axis] = half + 1;
            let k = DynArray::positions(&self.device, Layout::coordinate(&shape, axis));
            // Unsigned, so the difference is the smaller only at the end, which wraps to 0.
            let at = |k: DynArray| z.gather(&shape, vec![(axis, k.minimum(k.subtract(half)?)?)]);
            at(k.clone())?.untangled(&at(k.negative()?.add(half)?)?, axis, len)?.times(0.5)
        })
    }

    /// The transform, which is real, of the row with Hermitian symmetry whose first half this is.
    pub(super) fn half_to_real(&self, axis: usize, len: usize) -> Result<DynArray> {
        let half = len / 2;
        if len % 2 == 1 {
            // Each element but the first stands for its mirror image too.
            let x = self.narrowed(axis, 0, self.shape()[axis].min(half + 1));
            return x
                .indices_along(axis)
                .equal(0)?
                .select(x.real()?, x.add(&x)?)?
                .forward(axis, len, len)?
                .real();
        }
        if let Some(result) = self.in_one_kernel(axis, Real::Output, half, len) {
            return result?.real();
        }
        let x = self.resized(axis, half + 1)?;
        let [low, high] = [x.clone(), x.flip(axis)?].map(|x| x.narrowed(axis, 0, half));
        let is_end = low.indices_along(axis).equal(0)?;
        let [low, high] = [low, high].map(|x| is_end.select(x.real()?, &x));
        let z = low?.untangled(&high?, axis, len)?.forward(axis, half, half)?;
        let mut shape = z.node.shape.clone();
        shape[axis] = len;
        Ok(DynArray::stack(&[z.real()?, z.imag()?.negative()?], axis + 1)?.reshaped(&shape))
    }

    /// As `untangled` in `fourier/rows.wgsl`.
    fn untangled(&self, mirror: &DynArray, axis: usize, len: usize) -> Result<DynArray> {
        let (other, roots) = (mirror.conj()?, self.roots_at(&self.indices_along(axis), len)?);
        let clockwise = roots.imag()?.complex(roots.real()?.negative()?)?;
        self.subtract(&other)?.multiply(clockwise)?.add(self.add(other)?)
    }

    /// Bluestein's algorithm: the transform as a convolution, of a length that suits.
    fn by_chirps(&self, axis: usize, len: usize, kept: usize) -> Result<DynArray> {
        let (padded, given) = (smooth_length(2 * len - 1), self.shape()[axis].min(len));
        let bytes =
            u128::from(self.node.bytes() / self.shape()[axis].max(1) as u64) * padded as u128;
        let what = "bytes once a length with a large prime factor is padded";
        within_limit("fft", bytes, what, self.device.capabilities().max_buffer_bytes)?;
        let along =
            |x: &DynArray, len| x.narrowed(0, 0, len).with_trailing_axes(self.ndim() - 1 - axis);
        let (chirp, filter) = (self.chirp(len)?, self.chirp_spectrum(len, padded)?);
        let x = self.narrowed(axis, 0, given).multiply(along(&chirp, given))?;
        let spectrum = x.forward(axis, padded, padded)?.multiply(along(&filter, padded))?;
        spectrum.conj()?.forward(axis, padded, kept)?.conj()?.multiply(along(&chirp, kept))
    }

    /// `None` unless a row of `len` complex numbers suits one kernel.
    fn in_one_kernel(
        &self,
        axis: usize,
        real: Real,
        len: usize,
        kept: usize,
    ) -> Option<Result<Self>> {
        let radices = Transform::factors(len).filter(|_| len <= self.longest_row())?;
        let (transform, mut shape) = (Transform { axis, real, radices }, self.node.shape.clone());
        shape[axis] = kept;
        let tables = [
            self.roots(if real == Real::Neither { len } else { 2 * len }),
            self.places(&transform),
        ];
        // Only what is read has to fit a binding.
        let read = match real {
            Real::Neither => len,
            Real::Input => 2 * len,
            Real::Output => len + 1,
        };
        let result = || {
            let ([roots, places], row) =
                (tables, self.narrowed(axis, 0, read.min(self.shape()[axis])));
            let inputs = [&row, &roots?, &places?].map(|x| x.node.view());
            Ok(self.result(Method::Fourier(transform), 0, &inputs, self.dtype(), &shape))
        };
        Some(result())
    }

    fn longest_row(&self) -> usize {
        self.device.capabilities().workgroup_bytes / self.dtype().size()
    }

    /// Cut or padded with zeros along an axis.
    fn resized(&self, axis: usize, len: usize) -> Result<DynArray> {
        let mut widths = vec![[0, 0]; self.ndim()];
        widths[axis][1] = len.saturating_sub(self.shape()[axis]);
        Ok(self.pad(&widths, Pad::Constant(0.into()))?.narrowed(axis, 0, len))
    }

    fn split(&self, axis: usize, lengths: [usize; 2]) -> DynArray {
        self.reshaped(&[&self.shape()[..axis], &lengths, &self.shape()[axis + 1..]].concat())
    }

    /// Each element's `u32` index along an axis.
    fn indices_along(&self, axis: usize) -> DynArray {
        DynArray::positions(&self.device, Layout::coordinate(self.shape(), axis))
    }
}
