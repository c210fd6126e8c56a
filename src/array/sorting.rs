//! The typed forms of sorting and of what is built on it.

use super::methods::forward;
use super::{Array, Operand, or_panic};
use crate::device::Pending;
use crate::dtype::{Element, Real};
use crate::ops::{Axes, DynArray, IntoAxis, Ints, Private, Side, Sort, UniqueAll};

/// The positions along an axis that sort by the last of `keys`, then among equals by the one
/// before, and so on. The keys may have different element types: `lexsort(&[&scores, &teams], 0)`.
///
/// # Panics
/// When there are no keys, their shapes differ, or they have no such axis.
#[track_caller]
#[must_use]
pub fn lexsort(keys: &[&dyn AsRef<DynArray>], axis: impl IntoAxis) -> Array<i32> {
    Array::or_panic(DynArray::lexsort(keys, axis))
}

/// Sorting, which is stable. These take an axis or a [`Sort`].
impl<T: Element> Array<T> {
    forward! {
        /// The elements of each line along an axis, in order.
        fn sort(sort: impl Into<Sort>) -> T;
        /// The positions along an axis that would put each line in order.
        fn argsort(sort: impl Into<Sort>) -> i32;
        /// The elements of each line in the order of `keys`, which are broadcast to this shape.
        fn sort_by_key(keys: impl AsRef<DynArray>, sort: impl Into<Sort>) -> T;
        /// The middle element, or the mean of the middle two. It is NaN if any element is.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let x = gpu.array::<f32>(&[7.0, 1.0, 3.0, 100.0, 5.0], 5)?;
        /// assert_eq!(x.median(..).item()?, 5.0);
        /// assert_eq!(x.quantiles(&[0.25, 0.75], ..).to_vec()?, [3.0, 7.0]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn median(axes: impl Into<Axes>) -> T::Mean;
        /// The median of the elements that are not NaN.
        fn nanmedian(axes: impl Into<Axes>) -> T::Mean;
        /// The elements of each line, with the one of each rank in `kth` where a sort would put it.
        /// None before that place is larger, and none after it is smaller.
        fn partition(kth: impl Into<Ints>, axis: impl IntoAxis) -> T;
        /// The positions along an axis that would partition each line.
        fn argpartition(kth: impl Into<Ints>, axis: impl IntoAxis) -> i32;
    }

    /// The `k` largest elements along an axis, from the largest down, and their positions.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array(&[3, 9, 4, 7], 4)?;
    /// let (values, positions) = x.top_k(2, 0);
    /// assert_eq!((values.to_vec()?, positions.to_vec()?), (vec![9, 7], vec![1, 3]));
    /// assert_eq!(x.partition(1, 0).to_vec()?[1], 4);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Panics
    /// When there is no such axis, or it has fewer elements.
    #[track_caller]
    #[must_use]
    pub fn top_k(&self, k: usize, axis: impl IntoAxis) -> (Array<T>, Array<i32>) {
        with_indices(or_panic(self.inner.top_k(k, axis)))
    }

    /// For each of `values`, the place in this sorted vector at which it belongs.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let (edges, x) = (gpu.array(&[10, 20, 30], 3)?, gpu.array(&[5, 20, 25], 3)?);
    /// assert_eq!(edges.searchsorted(&x, Side::Left).to_vec()?, [0, 1, 2]);
    /// assert_eq!(x.digitize(&edges, false).to_vec()?, [0, 2, 2]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Panics
    /// When this array is no vector.
    #[track_caller]
    #[must_use]
    pub fn searchsorted(&self, values: impl Operand<T>, side: Side) -> Array<i32> {
        Array::or_panic(self.inner.searchsorted(values.erased(Private), side))
    }
}

impl<T: Real> Array<T> {
    forward! {
        /// The value that a `fraction` of the way from the smallest element to the largest reaches,
        /// counting by rank and interpolating linearly.
        #[doc(alias = "percentile")]
        fn quantile(fraction: f64, axes: impl Into<Axes>) -> T::Mean;
        /// Several quantiles that share their work, along a new first axis.
        fn quantiles(fractions: &[f64], axes: impl Into<Axes>) -> T::Mean;
        /// The quantile of the elements that are not NaN.
        #[doc(alias = "nanpercentile")]
        fn nanquantile(fraction: f64, axes: impl Into<Axes>) -> T::Mean;
        /// Several quantiles of the elements that are not NaN, along a new first axis.
        fn nanquantiles(fractions: &[f64], axes: impl Into<Axes>) -> T::Mean;
    }
}

/// Sets. Every NaN is distinct. [`Pending`] returns the errors of those that have it.
impl<T: Element> Array<T> {
    /// The distinct elements, in order.
    #[doc(alias = "unique")]
    pub fn unique_values(&self) -> Pending<Array<T>> {
        self.inner.unique_values().map(Array::new)
    }

    /// The distinct elements, and how often each occurs.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array(&[4, 1, 4, 4], 4)?;
    /// let (values, counts) = x.unique_counts().wait()?;
    /// assert_eq!((values.to_vec()?, counts.to_vec()?), (vec![1, 4], vec![1, 3]));
    /// assert_eq!(gpu.arange(0, 3, 1).isin(&values).to_vec()?, [false, true, false]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    pub fn unique_counts(&self) -> Pending<(Array<T>, Array<i32>)> {
        self.inner.unique_counts().map(with_indices)
    }

    /// The distinct elements, and the position among them of each element of this array.
    pub fn unique_inverse(&self) -> Pending<(Array<T>, Array<i32>)> {
        self.inner.unique_inverse().map(with_indices)
    }

    /// The distinct elements, with their first positions, the inverse and the counts.
    pub fn unique_all(&self) -> Pending<UniqueAll<Array<T>, Array<i32>>> {
        self.inner.unique_all().map(|all| UniqueAll {
            values: Array::new(all.values),
            indices: Array::new(all.indices),
            inverse_indices: Array::new(all.inverse_indices),
            counts: Array::new(all.counts),
        })
    }

    /// Whether each element equals any of `set`.
    ///
    /// # Panics
    /// When the arrays are on different devices.
    #[track_caller]
    #[must_use]
    pub fn isin(&self, set: impl AsRef<Array<T>>) -> Array<bool> {
        Array::or_panic(self.inner.isin(set.as_ref()))
    }
}

fn with_indices<T: Element>((values, indices): (DynArray, DynArray)) -> (Array<T>, Array<i32>) {
    (Array::new(values), Array::new(indices))
}
