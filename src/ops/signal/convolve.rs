//! Convolution and correlation.

use crate::dtype::Kind;
use crate::error::{Error, Result, within_limit};
use crate::layout::{Shape, check_shape};
use crate::ops::{Axes, DynArray, Pad, common_device, constant, promote};
use crate::trace::{ConvolveMethod, Primitive, ZeroTaps};

/// A last axis of up to this length may hold an image's channels, so a filter must have it too.
const MAX_CHANNELS: usize = 4;

/// The most axes of an operand. A direct sum has the axes of both operands.
const MAX_RANK: u64 = 16;

/// Which results of a convolution to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlap {
    /// The results at which the two arrays overlap at all.
    Full,
    /// The results in the middle: as many as the first array has or, of two vectors, the longer.
    Same,
    /// The results at which one array lies wholly within the other.
    Valid,
}

/// Convolutions, of two vectors as in NumPy, and of other arrays as in `scipy.signal`.
///
/// Floats are summed directly, over the elements that overlap. For a long filter, Fourier transforms
/// are faster; see [`ConvolveMethod`]. Integers are exact, and wrap.
///
/// A filter with fewer axes works on the last axes, and the others are a batch. That is refused if
/// the last axis has at most 4 elements, as channels do: for an `[H, W, 3]` image, give the filter
/// the shape `[h, w, 1]`.
impl DynArray {
    /// The linear convolution.
    pub fn convolve(&self, other: impl AsRef<DynArray>, overlap: Overlap) -> Result<DynArray> {
        self.convolve_with(other, overlap, ConvolveMethod::Auto)
    }

    /// The cross-correlation: the convolution with `other` reversed and conjugated.
    pub fn correlate(&self, other: impl AsRef<DynArray>, overlap: Overlap) -> Result<DynArray> {
        self.correlate_with(other, overlap, ConvolveMethod::Auto)
    }

    /// [`convolve`](Self::convolve) by a method of your choice.
    pub fn convolve_with(
        &self,
        other: impl AsRef<DynArray>,
        overlap: Overlap,
        method: ConvolveMethod,
    ) -> Result<DynArray> {
        self.convolution(other.as_ref(), false, overlap, method)
    }

    /// [`correlate`](Self::correlate) by a method of your choice.
    pub fn correlate_with(
        &self,
        other: impl AsRef<DynArray>,
        overlap: Overlap,
        method: ConvolveMethod,
    ) -> Result<DynArray> {
        self.convolution(&other.as_ref().conj()?.flip(..)?, true, overlap, method)
    }

    /// The convolution along some axes, by Fourier transforms, as `scipy.signal.fftconvolve`. The
    /// other axes broadcast. Integers become `f32`, and [`Overlap::Same`] gives this array's shape.
    pub fn fftconvolve(
        &self,
        other: impl AsRef<DynArray>,
        overlap: Overlap,
        axes: impl Into<Axes>,
    ) -> Result<DynArray> {
        self.convolution_along(other.as_ref(), overlap, &axes.into())
    }

    /// The convolution of each matrix in the last two axes with the matrix `filter`, as
    /// `scipy.signal.convolve2d`. `boundary` says what lies beyond the edges.
    pub fn convolve2d(
        &self,
        filter: impl AsRef<DynArray>,
        overlap: Overlap,
        boundary: Pad,
    ) -> Result<DynArray> {
        self.bounded_convolution(filter.as_ref(), false, overlap, boundary)
    }

    /// [`convolve2d`](Self::convolve2d) with `filter` reversed and conjugated. As in SciPy,
    /// [`Overlap::Same`] centres a filter of even length one element later than `correlate` does.
    pub fn correlate2d(
        &self,
        filter: impl AsRef<DynArray>,
        overlap: Overlap,
        boundary: Pad,
    ) -> Result<DynArray> {
        self.bounded_convolution(&filter.as_ref().conj()?.flip(..)?, true, overlap, boundary)
    }

    fn convolution(
        &self,
        other: &DynArray,
        is_flipped: bool,
        overlap: Overlap,
        method: ConvolveMethod,
    ) -> Result<Self> {
        let op = if is_flipped { "correlate" } else { "convolve" };
        let pair = Pair::new(op, self, other)?;
        let dtype = pair.x.dtype();
        if method == ConvolveMethod::Fft && dtype.kind() < Kind::Float {
            let reason =
                format!("transforms would round {dtype}; cast to a float, or sum directly");
            return Err(Error::invalid(op, reason));
        }
        let mut windows = pair.windows(0, overlap)?;
        if let (Overlap::Same, &[m], &[n]) = (overlap, self.shape(), other.shape())
            && m < n
        {
            // NumPy swaps the two, and then reverses a correlation.
            windows[0] = [(m - usize::from(!is_flipped)) / 2, n];
        }
        pair.convolved(&windows, method)
    }

    fn bounded_convolution(
        &self,
        filter: &DynArray,
        is_flipped: bool,
        overlap: Overlap,
        boundary: Pad,
    ) -> Result<Self> {
        let op = if is_flipped { "correlate2d" } else { "convolve2d" };
        if filter.ndim() != 2 || self.ndim() < 2 {
            return Err(mismatch(op, self, filter, "are not matrices and one matrix"));
        }
        let mut pair = Pair::new(op, self, filter)?;
        let mut windows = pair.windows(0, overlap)?;
        let taps = pair.filter.node.shape.clone();
        if is_flipped && overlap == Overlap::Same {
            windows.iter_mut().zip(&taps).for_each(|([start, _], n)| *start = n / 2);
        }
        let is_zero = match boundary {
            Pad::Constant(fill) => constant(op, fill, pair.x.dtype())?.words == [0; 4],
            _ => false,
        };
        if !is_zero && overlap != Overlap::Valid {
            let mut widths = Vec::new();
            for (([start, len], m), n) in windows.iter_mut().zip(self.shape()).zip(taps) {
                widths.push([n - 1 - *start, *start + *len - m]);
                *start = n - 1;
            }
            pair.x = pair.x.pad(&widths, boundary)?;
        }
        pair.convolved(&windows, ConvolveMethod::Auto)
    }

    fn convolution_along(&self, other: &DynArray, overlap: Overlap, axes: &Axes) -> Result<Self> {
        let op = "fftconvolve";
        let dtype = promote(op, &[self.into(), other.into()])?.at_least(Kind::Float);
        let Pair { x, filter, .. } = Pair::new(op, &self.cast(dtype), &other.cast(dtype))?;
        let axes = axes.resolve(op, x.ndim())?;
        if axes.is_empty() && x.ndim() > 0 {
            return Err(Error::invalid(op, "axes must not be empty"));
        }
        let is_single = |k: usize| x.shape()[k] == 1 || filter.shape()[k] == 1;
        let (batch, convolved): (Vec<_>, Vec<_>) =
            (0..x.ndim()).partition(|&k| !axes.contains(&k) || is_single(k));
        if !batch.iter().all(|&k| is_single(k) || x.shape()[k] == filter.shape()[k]) {
            let why = format!("do not broadcast outside the axes {axes:?}");
            return Err(mismatch(op, self, other, &why));
        }
        let order = [&batch[..], &convolved].concat();
        let mut pair =
            Pair { op, x: x.permute_dims(&order)?, filter: filter.permute_dims(&order)? };
        for (n, &k) in batch.iter().enumerate() {
            if overlap == Overlap::Same && x.shape()[k] == 1 {
                pair.filter = pair.filter.narrowed(n, (filter.shape()[k] - 1) / 2, 1);
            }
        }
        let result = pair.convolved(&pair.windows(batch.len(), overlap)?, ConvolveMethod::Fft)?;
        let mut back = vec![0; order.len()];
        order.iter().enumerate().for_each(|(n, &k)| back[k] = n);
        result.permute_dims(back)
    }
}

/// The operands of a convolution, with one dtype and one rank.
struct Pair {
    op: &'static str,
    x: DynArray,
    filter: DynArray,
}

impl Pair {
    fn new(op: &'static str, x: &DynArray, filter: &DynArray) -> Result<Pair> {
        common_device(op, [x, filter])?;
        let dtype = promote(op, &[x.into(), filter.into()])?;
        let may_be_channels = x.shape().last().is_some_and(|&len| len <= MAX_CHANNELS);
        if filter.ndim() > x.ndim() || filter.ndim() < x.ndim() && may_be_channels {
            let why = "need as many axes: for an [H, W, 3] image, use convolve or correlate with \
                a filter of shape [h, w, 1], as expand_dims(-1) makes it, and for a batch [1, h, w]";
            return Err(mismatch(op, x, filter, why));
        }
        if x.size() == 0 || filter.size() == 0 {
            return Err(mismatch(op, x, filter, "must not be empty"));
        }
        within_limit(op, x.ndim() as u64, "dimensions", MAX_RANK)?;
        let longest = x.shape().iter().chain(filter.shape()).fold(0, |most, &len| most.max(len));
        within_limit(op, longest as u64, "elements along one axis", 1 << 28)?;
        let shape = [&vec![1; x.ndim() - filter.ndim()], filter.shape()].concat();
        Ok(Pair { op, x: x.cast(dtype), filter: filter.cast(dtype).reshaped(&shape) })
    }

    /// For each axis after the `batch`, where the results start among all that there are, and how
    /// many are kept.
    fn windows(&self, batch: usize, overlap: Overlap) -> Result<Vec<[usize; 2]>> {
        let lengths = self.x.shape().iter().zip(self.filter.shape()).skip(batch);
        let is_nested =
            lengths.clone().all(|(m, n)| m >= n) || lengths.clone().all(|(m, n)| m <= n);
        if overlap == Overlap::Valid && !is_nested {
            let why = "have no valid overlap, since neither holds the other";
            return Err(mismatch(self.op, &self.x, &self.filter, why));
        }
        let window = |(&m, &n): (&usize, &usize)| match overlap {
            Overlap::Full => [0, m + n - 1],
            Overlap::Valid => [m.min(n) - 1, m.abs_diff(n) + 1],
            Overlap::Same => [(n - 1) / 2, m],
        };
        Ok(lengths.map(window).collect())
    }

    /// The results in some windows along the last axes. The axes before those broadcast.
    fn convolved(&self, windows: &[[usize; 2]], method: ConvolveMethod) -> Result<DynArray> {
        let Pair { op, x, filter } = self;
        if windows.is_empty() {
            return x.multiply(filter);
        }
        let batch = (0..x.ndim() - windows.len()).map(|k| x.shape()[k].max(filter.shape()[k]));
        let shape: Shape = batch.chain(windows.iter().map(|&[_, len]| len)).collect();
        check_shape(op, &shape)?;
        let starts = windows.iter().map(|&[start, _]| start).collect();
        let primitive = Primitive::Convolve(starts, method, ZeroTaps::Multiplied);
        DynArray::computed_within_limits(x.dtype(), &shape, primitive, &[x, filter])
    }
}

fn mismatch(op: &'static str, x: &DynArray, filter: &DynArray, why: &str) -> Error {
    Error::invalid(op, format!("shapes {:?} and {:?} {why}", x.shape(), filter.shape()))
}
