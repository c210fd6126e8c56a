//! The typed forms of weighted statistics, histograms, reductions by segment and sampled calculus.

use super::methods::forward;
use super::{Array, Operand, or_panic};
use crate::dtype::{Bitwise, Element, Real};
use crate::error::Result;
use crate::ops::{Axes, Bins, DynArray, Interp, IntoAxis, Private};

impl<T: Element> Array<T> {
    forward! {
        /// The variance of the elements that are not NaN.
        fn nanvar(axes: impl Into<Axes>) -> <T::Mean as Element>::Part;
        /// The square root of [`nanvar`](Self::nanvar).
        fn nanstd(axes: impl Into<Axes>) -> <T::Mean as Element>::Part;
        /// The variance of the elements that are not NaN, with their number less `correction` as
        /// its divisor.
        fn nanvar_corrected(axes: impl Into<Axes>, correction: f64) -> <T::Mean as Element>::Part;
        /// The square root of [`nanvar_corrected`](Self::nanvar_corrected).
        fn nanstd_corrected(axes: impl Into<Axes>, correction: f64) -> <T::Mean as Element>::Part;
        /// The elements with `nan` for NaN, `posinf` for ∞ and `neginf` for -∞. `None` is the
        /// finite value nearest to that infinity.
        fn nan_to_num(nan: f64, posinf: Option<f64>, neginf: Option<f64>) -> T;
    }
}

/// Reductions by segment. The integer `ids` have the shape of the first axis, or of several first
/// axes, and may be in any order. One that is out of range is an error when a result is read.
impl<T: Element> Array<T> {
    forward! {
        /// The sum of each segment. Float results repeat bit for bit.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let (x, ids) = (gpu.array(&[5, 6, 7], 3)?, gpu.array(&[2, 0, 2], 3)?);
        /// assert_eq!(x.segment_sum(&ids, 3).to_vec()?, [6, 0, 12]);
        /// assert_eq!(ids.bincount(3).to_vec()?, [1, 0, 2]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn segment_sum(ids: impl AsRef<DynArray>, num_segments: usize) -> T::Sum;
        /// The product of each segment.
        fn segment_prod(ids: impl AsRef<DynArray>, num_segments: usize) -> T::Sum;
        /// The smallest element of each segment. An empty one has the largest value of `T`.
        fn segment_min(ids: impl AsRef<DynArray>, num_segments: usize) -> T;
        /// The largest element of each segment. An empty one has the smallest value of `T`.
        fn segment_max(ids: impl AsRef<DynArray>, num_segments: usize) -> T;
        /// The mean of each segment. An empty one has NaN.
        fn segment_mean(ids: impl AsRef<DynArray>, num_segments: usize) -> T::Mean;
    }
}

/// Statistics and calculus of samples.
///
/// # Panics
/// When the arguments do not fit the shape; the [`DynArray`] method returns the error instead.
impl<T: Element> Array<T> {
    /// The weighted mean. `weights` has this shape, or that of the axes. Weights that sum to zero
    /// are an error when a result is read.
    #[track_caller]
    #[must_use]
    pub fn average(&self, axes: impl Into<Axes>, weights: impl AsRef<Self>) -> Array<T::Mean> {
        Array::or_panic(self.inner.average(axes, weights.as_ref()))
    }

    /// The covariances of the rows of this matrix and of `y`, or with `rowvar` false of their
    /// columns. The divisor is the number of observations less `ddof`, which in NumPy is 1.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let samples = gpu.array::<f32>(&[1.0, 2.0, 3.0, 6.0, 4.0, 2.0], [2, 3])?;
    /// assert_eq!(samples.cov(None, true, 1.0).to_vec()?, [1.0, -2.0, -2.0, 4.0]);
    /// assert!(samples.corrcoef(None, true).min(..).item()? < -0.999);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    pub fn cov(&self, y: Option<&Self>, rowvar: bool, ddof: f64) -> Array<T::Mean> {
        Array::or_panic(self.inner.cov(y.map(Array::as_dyn), rowvar, ddof))
    }

    /// Pearson's correlations of the same variables as for [`cov`](Self::cov).
    #[track_caller]
    #[must_use]
    pub fn corrcoef(&self, y: Option<&Self>, rowvar: bool) -> Array<T::Mean> {
        Array::or_panic(self.inner.corrcoef(y.map(Array::as_dyn), rowvar))
    }

    /// The derivative along an axis, with an `edge_order` of 1 or 2. `spacing` is the distance
    /// between the samples, or a vector of their coordinates.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let y = gpu.array::<f32>(&[0.0, 1.0, 4.0, 9.0], 4)?;
    /// assert_eq!(y.gradient(1.0f32, 0, 1).to_vec()?, [1.0, 2.0, 4.0, 5.0]);
    /// assert_eq!(y.diff(1, 0).to_vec()?, [1.0, 3.0, 5.0]);
    /// assert_eq!(y.trapezoid(1.0f32, 0).item()?, 9.5);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    pub fn gradient(
        &self,
        spacing: impl Operand<<T::Mean as Element>::Part>,
        axis: impl IntoAxis,
        edge_order: usize,
    ) -> Array<T::Mean> {
        Array::or_panic(self.inner.gradient(spacing.erased(Private), axis, edge_order))
    }

    /// The integral along an axis, by the trapezoidal rule. `spacing` is the distance between the
    /// samples, or their coordinates.
    #[doc(alias = "trapz")]
    #[track_caller]
    #[must_use]
    pub fn trapezoid(
        &self,
        spacing: impl Operand<<T::Mean as Element>::Part>,
        axis: impl IntoAxis,
    ) -> Array<T::Mean> {
        Array::or_panic(self.inner.trapezoid(spacing.erased(Private), axis))
    }

    /// The Kronecker product: a block for each element, which is that element times `other`.
    #[track_caller]
    #[must_use]
    pub fn kron(&self, other: impl AsRef<Self>) -> Array<T> {
        Array::or_panic(self.inner.kron(other.as_ref()))
    }
}

impl<T: Bitwise> Array<T> {
    /// As [`bincount`](Self::bincount), but each element adds its weight.
    ///
    /// # Panics
    /// When the weights have another shape.
    #[track_caller]
    #[must_use]
    pub fn bincount_weighted<W: Element>(
        &self,
        length: usize,
        weights: impl AsRef<Array<W>>,
    ) -> Array<W::Sum> {
        Array::or_panic(self.inner.bincount_weighted(length, weights.as_ref()))
    }
}

impl<T: Real> Array<T> {
    forward! {
        /// For each element, the number of the edges in `bins` that come before it. A bin holds its
        /// lower edge, or with `right` its upper edge. The edges may increase or decrease.
        fn digitize(bins: impl AsRef<DynArray>, right: bool) -> i32;
        /// How many elements lie in each of any [`Bins`].
        fn histogram_with(bins: impl Into<Bins>) -> i32;
    }
}

/// A histogram of two dimensions, and its edges along both axes.
type Plane<V, E> = (Array<V>, Array<E>, Array<E>);

/// Interpolation and histograms. Edges come back rounded to `T::Mean`.
///
/// # Panics
/// When the arguments do not fit the shape; the [`DynArray`] method returns the error instead.
impl<T: Real> Array<T> {
    /// At each element, the value of the piecewise linear function through the increasing points
    /// `xp` with the values `fp`.
    #[track_caller]
    #[must_use]
    pub fn interp<V: Element>(
        &self,
        xp: impl AsRef<Self>,
        fp: impl AsRef<Array<V>>,
    ) -> Array<V::Mean> {
        self.interp_with(xp, fp, Interp::default())
    }

    /// As [`interp`](Self::interp), with other values beyond the points.
    #[track_caller]
    #[must_use]
    pub fn interp_with<V: Element>(
        &self,
        xp: impl AsRef<Self>,
        fp: impl AsRef<Array<V>>,
        options: Interp,
    ) -> Array<V::Mean> {
        converted(or_panic(self.inner.interp_with(xp.as_ref(), fp.as_ref(), options)))
    }

    /// The sum of the weights of the elements in each bin. Float results repeat bit for bit.
    #[track_caller]
    #[must_use]
    pub fn histogram_weighted<W: Element>(
        &self,
        bins: impl Into<Bins>,
        weights: impl AsRef<Array<W>>,
    ) -> Array<W::Sum> {
        Array::or_panic(self.inner.histogram_weighted(bins, weights.as_ref()))
    }

    /// The histogram as a probability density, whose integral over the bins is 1.
    #[track_caller]
    #[must_use]
    pub fn histogram_density(
        &self,
        bins: impl Into<Bins>,
        weights: Option<&Array<T::Mean>>,
    ) -> Array<T::Mean> {
        Array::or_panic(self.inner.histogram_density(bins, weights.map(Array::as_dyn)))
    }

    /// The edges that a histogram of this array has.
    #[track_caller]
    #[must_use]
    pub fn histogram_bin_edges(&self, bins: impl Into<Bins>) -> Array<T::Mean> {
        converted(or_panic(self.inner.histogram_bin_edges(bins)))
    }

    /// How many of the points with the coordinates `self` and `y` lie in each cell of a grid, and
    /// the edges along both axes.
    #[track_caller]
    #[must_use]
    pub fn histogram2d(
        &self,
        y: impl AsRef<Self>,
        bins: [impl Into<Bins>; 2],
    ) -> Plane<i32, T::Mean> {
        plane(self.inner.histogram2d(y.as_ref(), bins))
    }

    /// As [`histogram2d`](Self::histogram2d), but each point adds its weight.
    #[track_caller]
    #[must_use]
    pub fn histogram2d_weighted<W: Element>(
        &self,
        y: impl AsRef<Self>,
        bins: [impl Into<Bins>; 2],
        weights: impl AsRef<Array<W>>,
    ) -> Plane<W::Sum, T::Mean> {
        plane(self.inner.histogram2d_weighted(y.as_ref(), bins, weights.as_ref()))
    }

    /// As [`histogram2d`](Self::histogram2d), but as a probability density.
    #[track_caller]
    #[must_use]
    pub fn histogram2d_density(
        &self,
        y: impl AsRef<Self>,
        bins: [impl Into<Bins>; 2],
        weights: Option<&Array<T::Mean>>,
    ) -> Plane<T::Mean, T::Mean> {
        plane(self.inner.histogram2d_density(y.as_ref(), bins, weights.map(Array::as_dyn)))
    }
}

fn converted<T: Element>(x: DynArray) -> Array<T> {
    Array::new(x.cast(T::DTYPE))
}

#[track_caller]
fn plane<V: Element, E: Element>(result: Result<(DynArray, DynArray, DynArray)>) -> Plane<V, E> {
    let (values, rows, columns) = or_panic(result);
    (Array::new(values), converted(rows), converted(columns))
}
