//! The typed forms of views, rearrangements and reductions.

use super::{Array, Float, Operand, or_panic};
use crate::dtype::{Element, Number};
use crate::ops::{Axes, Index, IntoAxis, IntoShape, Ints, Pad, Private, Scan};

/// Methods that call the `DynArray` method of the same name.
macro_rules! forward {
    ($($(#[$meta:meta])* fn $name:ident($($arg:ident: $type:ty),*) -> $element:ty;)*) => {$(
        $(#[$meta])*
        ///
        /// # Panics
        #[doc = concat!(
            "When the arguments do not fit the shape; [`DynArray::", stringify!($name),
            "`](crate::DynArray::", stringify!($name), ") returns the error instead."
        )]
        #[track_caller]
        #[must_use]
        pub fn $name(&self $(, $arg: $type)*) -> Array<$element> {
            Array::or_panic(self.inner.$name($($arg),*))
        }
    )*};
}

pub(super) use forward;

/// Views. They move no data, and never see a later write to the array that they came from.
impl<T: Element> Array<T> {
    forward! {
        /// Indexes as NumPy does; see [`s!`](crate::s). Integer arrays in the index make this a
        /// gather, and masks need [`get`](Self::get).
        fn slice(index: impl AsRef<[Index]>) -> T;
        /// The same elements, in row-major order, under another shape. One length may be -1, which
        /// beside a `usize` needs a tuple: `x.reshape((n, -1))`.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let x = gpu.arange(0, 6, 1).reshape([2, -1]);
        /// assert_eq!((x.dtype(), x.shape(), x.ndim(), x.size()), (DType::I32, &[2, 3][..], 2, 6));
        /// assert_eq!(x.t().flip(0).flatten().to_vec()?, [2, 5, 1, 4, 0, 3]);
        /// assert_eq!(x.expand_dims(0).permute_dims([2, 0, 1]).shape(), [3, 1, 2]);
        /// assert_eq!(x.expand_dims(0).moveaxis(0, -1).squeeze(..).shape(), [2, 3]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn reshape(shape: impl Into<Ints>) -> T;
        /// All the elements along one axis, in row-major order.
        fn flatten() -> T;
        /// Reorders the axes: axis `k` of the result is axis `axes[k]` of this array.
        #[doc(alias = "transpose")]
        fn permute_dims(axes: impl Into<Ints>) -> T;
        /// Swaps the last two axes.
        fn matrix_transpose() -> T;
        /// Moves one axis to another place, leaving the others in order.
        fn moveaxis(source: impl IntoAxis, destination: impl IntoAxis) -> T;
        /// Reverses the elements along some axes.
        fn flip(axes: impl Into<Axes>) -> T;
        /// Inserts an axis of length 1.
        fn expand_dims(axis: impl IntoAxis) -> T;
        /// Removes axes of length 1: those listed, or with `..` all that there are.
        fn squeeze(axes: impl Into<Axes>) -> T;
        /// Repeats the elements along new leading axes and along axes of length 1.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let column = gpu.array(&[1, 2], [2, 1])?;
        /// let shape = wgarray::broadcast_shapes(&[column.shape(), &[3]])?;
        /// assert_eq!(column.broadcast_to(shape).to_vec()?, [1, 1, 1, 2, 2, 2]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn broadcast_to(shape: impl IntoShape) -> T;
    }

    /// Reverses the order of the axes, as NumPy's `.T` does.
    #[must_use]
    pub fn t(&self) -> Array<T> {
        Array::new(self.inner.t())
    }

    /// The subarrays at each position along an axis.
    ///
    /// # Panics
    /// When there is no such axis.
    #[track_caller]
    #[must_use]
    pub fn unstack(&self, axis: impl IntoAxis) -> Vec<Array<T>> {
        or_panic(self.inner.unstack(axis)).into_iter().map(Array::new).collect()
    }
}

/// Rearranging and updating.
impl<T: Element> Array<T> {
    /// Replaces the elements that `index` selects by `value`, broadcast to their shape. Where
    /// arrays in the index repeat a position, the last value wins. It never waits, even for a mask.
    ///
    /// Only this handle changes: clones, views and unevaluated results keep the old values. The
    /// buffer is reused when none of those remains. So `a.slice(..).assign(..)` cannot change `a`.
    /// That lost write is an error of the next read, `check` or `sync`; use
    /// [`slice_mut`](Self::slice_mut).
    ///
    /// # Panics
    /// When the index or the value does not fit the shape.
    #[track_caller]
    pub fn assign(&mut self, index: impl AsRef<[Index]>, value: impl Operand<T>) {
        or_panic(self.inner.assign(index, value.erased(Private)));
    }

    /// Adds `[before, after]` elements along each axis. One pair serves for all the axes.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array(&[1, 2, 3], 3)?;
    /// assert_eq!(x.pad(&[[1, 2]], Pad::Constant(0)).to_vec()?, [0, 1, 2, 3, 0, 0]);
    /// assert_eq!(x.roll(1, 0).tile(2).to_vec()?, [3, 1, 2, 3, 1, 2]);
    /// assert_eq!(x.repeat(2, 0).to_vec()?, [1, 1, 2, 2, 3, 3]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Panics
    /// When the number of pairs does not fit the shape.
    #[track_caller]
    #[must_use]
    pub fn pad(&self, widths: &[[usize; 2]], mode: Pad<T>) -> Array<T> {
        Array::or_panic(self.inner.pad(widths, mode.map(Into::into)))
    }

    forward! {
        /// Shifts elements along axes; those that leave at one end come back at the other.
        fn roll(shifts: impl Into<Ints>, axes: impl Into<Axes>) -> T;
        /// Repeats the whole array along each axis.
        fn tile(counts: impl Into<Ints>) -> T;
        /// Repeats each element `count` times along an axis.
        fn repeat(count: usize, axis: impl IntoAxis) -> T;
        /// Zeroes the elements above the `k`th diagonal.
        fn tril(k: isize) -> T;
        /// Zeroes the elements below the `k`th diagonal.
        fn triu(k: isize) -> T;
        /// The differences between neighbours along an axis, taken `n` times.
        fn diff(n: usize, axis: impl IntoAxis) -> T;
    }
}

/// Reductions. They take `..`, an axis or a list of axes; see [`Axes`] and [`keep`](crate::keep).
impl<T: Element> Array<T> {
    forward! {
        /// The sum. Narrow integers and `bool` give 32 bits. A total that does not fit them is an error
        /// when a result is read, and [`sum_as`](Self::sum_as) has room for it.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let x = gpu.array::<i32>(&[1, 5, 3, 4, 2, 6], [2, 3])?;
        /// assert_eq!(x.sum(..).item()?, 21);
        /// assert_eq!(x.max(0).to_vec()?, [4, 5, 6]);
        /// assert_eq!(x.argmin(-1).to_vec()?, [0, 1]);
        /// assert_eq!(x.greater(5).any(keep(1)).shape(), [2, 1]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn sum(axes: impl Into<Axes>) -> T::Sum;
        /// The product.
        fn prod(axes: impl Into<Axes>) -> T::Sum;
        /// The smallest element, or NaN if there is one. There must be elements.
        fn min(axes: impl Into<Axes>) -> T;
        /// The largest element, or NaN if there is one. There must be elements.
        fn max(axes: impl Into<Axes>) -> T;
        /// The position of the first smallest element, or of the first NaN.
        fn argmin(axes: impl Into<Axes>) -> i32;
        /// The position of the first largest element, or of the first NaN.
        fn argmax(axes: impl Into<Axes>) -> i32;
        /// Whether every element is nonzero.
        fn all(axes: impl Into<Axes>) -> bool;
        /// Whether any element is nonzero.
        fn any(axes: impl Into<Axes>) -> bool;
        /// How many elements are nonzero.
        fn count_nonzero(axes: impl Into<Axes>) -> i32;
        /// The arithmetic mean.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let x = gpu.array::<f32>(&[1.0, 3.0, 2.0, 6.0], [2, 2])?;
        /// assert_eq!(x.mean(1).to_vec()?, [2.0, 4.0]);
        /// assert_eq!(x.var(1).to_vec()?, [1.0, 4.0]);
        /// assert_eq!(x.average(1, gpu.array(&[3.0, 1.0], 2)?).to_vec()?, [1.5, 3.0]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn mean(axes: impl Into<Axes>) -> T::Mean;
        /// The variance: the mean squared deviation from the mean.
        fn var(axes: impl Into<Axes>) -> <T::Mean as Element>::Part;
        /// The standard deviation: the square root of the variance.
        fn std(axes: impl Into<Axes>) -> <T::Mean as Element>::Part;
        /// The variance with `n - correction` as its divisor. A correction of 1 is Bessel's.
        #[doc(alias = "ddof")]
        fn var_corrected(axes: impl Into<Axes>, correction: f64) -> <T::Mean as Element>::Part;
        /// The square root of [`var_corrected`](Self::var_corrected).
        fn std_corrected(axes: impl Into<Axes>, correction: f64) -> <T::Mean as Element>::Part;
        /// The sum, with NaN counted as zero.
        fn nansum(axes: impl Into<Axes>) -> T::Sum;
        /// The mean of the elements that are not NaN, or NaN if there are none.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let x = gpu.array(&[1.0, f32::NAN, 5.0], 3)?;
        /// assert_eq!((x.nanmean(..).item()?, x.nanmax(..).item()?), (3.0, 5.0));
        /// assert_eq!(x.nan_to_num(0.0, None, None).to_vec()?, [1.0, 0.0, 5.0]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn nanmean(axes: impl Into<Axes>) -> T::Mean;
        /// The smallest element that is not NaN, or NaN if there is none.
        fn nanmin(axes: impl Into<Axes>) -> T;
        /// The largest element that is not NaN, or NaN if there is none.
        fn nanmax(axes: impl Into<Axes>) -> T;
    }

    /// The sum of the elements as `U`, such as a wider type. Integers wrap.
    ///
    /// # Panics
    /// When the axes do not fit the shape.
    #[track_caller]
    #[must_use]
    pub fn sum_as<U: Number>(&self, axes: impl Into<Axes>) -> Array<U> {
        Array::or_panic(self.inner.sum_as(axes, U::DTYPE))
    }
}

impl<T: Float> Array<T> {
    forward! {
        /// The exponentials, each divided by their sum along the axes. Large elements do not overflow.
        ///
        /// ```
        /// # use wgarray::prelude::*;
        /// # let gpu = Device::new()?;
        /// let logits = gpu.array(&[1000.0, 1000.0, 0.0, f32::NEG_INFINITY], [2, 2])?;
        /// assert_eq!(logits.softmax(-1).to_vec()?, [0.5, 0.5, 1.0, 0.0]);
        /// # Ok::<(), wgarray::Error>(())
        /// ```
        fn softmax(axes: impl Into<Axes>) -> T;
        /// The logarithm of [`softmax`](Self::softmax), with no underflow on the way.
        fn log_softmax(axes: impl Into<Axes>) -> T;
        /// The logarithm of the sum of the exponentials. Large elements do not overflow.
        fn logsumexp(axes: impl Into<Axes>) -> T;
    }
}

/// Scans. They take an axis or a [`Scan`].
impl<T: Element> Array<T> {
    forward! {
        /// The running sum. As in [`sum`](Self::sum), an integer total must fit its type.
        #[doc(alias = "cumsum")]
        fn cumulative_sum(scan: impl Into<Scan>) -> T::Sum;
        /// The running product.
        #[doc(alias = "cumprod")]
        fn cumulative_prod(scan: impl Into<Scan>) -> T::Sum;
        /// The smallest element so far, which stays NaN once it is.
        fn cumulative_min(scan: impl Into<Scan>) -> T;
        /// The largest element so far, which stays NaN once it is.
        fn cumulative_max(scan: impl Into<Scan>) -> T;
    }

    /// The running sum of the elements as `U`, such as a wider type. Integers wrap.
    ///
    /// # Panics
    /// When the scan does not fit the shape.
    #[track_caller]
    #[must_use]
    pub fn cumulative_sum_as<U: Number>(&self, scan: impl Into<Scan>) -> Array<U> {
        Array::or_panic(self.inner.cumulative_sum_as(scan, U::DTYPE))
    }
}
