//! Convolution and correlation.

use crate::dtype::Kind;
use crate::error::{Error, Result, within_limit};
use crate::layout::{Shape, check_shape};
use crate::ops::{DynArray, common_device, promote};
use crate::trace::{ConvolveMethod, Primitive};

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

/// Convolutions, of two vectors as in NumPy, or of two matrices as in `scipy.signal`.
/// Filters of up to 4,096 taps are summed directly, over the elements that overlap. Longer filters of
/// floats go by Fourier transforms; see [`ConvolveMethod`].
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
    #[doc(alias = "fftconvolve")]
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

    fn convolution(
        &self,
        other: &DynArray,
        is_flipped: bool,
        overlap: Overlap,
        method: ConvolveMethod,
    ) -> Result<Self> {
        let op = if is_flipped { "correlate" } else { "convolve" };
        common_device(op, [self, other])?;
        let dtype = promote(op, &[self.into(), other.into()])?;
        if method == ConvolveMethod::Fft && dtype.kind() < Kind::Float {
            let reason =
                format!("transforms would round {dtype}; cast to a float, or sum directly");
            return Err(Error::invalid(op, reason));
        }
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
        let (starts, shape): (Shape, Shape) =
            own.iter().zip(others).map(|lengths| window(lengths).into()).unzip();
        check_shape(op, &shape)?;
        DynArray::computed_within_limits(
            dtype,
            &shape,
            Primitive::Convolve(starts, method),
            &[&self.cast(dtype), &other.cast(dtype)],
        )
    }
}
