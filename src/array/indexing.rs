//! The typed forms of gathers, masks, scatters and histograms.

use super::methods::forward;
use super::{Array, Operand, or_panic};
use crate::device::Pending;
use crate::dtype::{Bitwise, Element, Integer, Real};
use crate::ops::{Index, IntoAxis, Private};

impl<T: Bitwise> From<Array<T>> for Index {
    fn from(array: Array<T>) -> Index {
        array.inner.into()
    }
}

impl<T: Bitwise> From<&Array<T>> for Index {
    fn from(array: &Array<T>) -> Index {
        array.as_dyn().into()
    }
}

/// Gathers, which fuse into what follows them. A negative index counts from the end. One that is
/// out of range touches no other memory, and is an error when a result is read.
///
/// # Panics
/// When the axis or the shape of the indices does not fit.
impl<T: Element> Array<T> {
    /// The subarrays at `indices` along an axis, whose place the axes of `indices` take.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array(&[10, 11, 12, 20, 21, 22], [2, 3])?;
    /// let indices = gpu.array(&[-1, 0], 2)?;
    /// assert_eq!(x.take(&indices, 1).to_vec()?, [12, 10, 22, 20]);
    /// assert_eq!(x.take_along_axis(indices.expand_dims(1), 1).to_vec()?, [12, 20]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    pub fn take<I: Integer>(&self, indices: impl AsRef<Array<I>>, axis: impl IntoAxis) -> Array<T> {
        Array::or_panic(self.inner.take(indices.as_ref(), axis))
    }

    /// From each line along an axis, the elements that the same line of `indices` names.
    #[track_caller]
    #[must_use]
    pub fn take_along_axis<I: Integer>(
        &self,
        indices: impl AsRef<Array<I>>,
        axis: impl IntoAxis,
    ) -> Self {
        Array::or_panic(self.inner.take_along_axis(indices.as_ref(), axis))
    }
}

/// Slices that start at a position given at run time. `start` is an integer array with no axes or a
/// plain integer, and a negative one counts from the end. Unlike JAX, these never move a slice to
/// make it fit: one that passes an end of the axis is an error when a result is read.
///
/// # Panics
/// When `start` has axes, or the slice would fit at no start.
impl<T: Element> Array<T> {
    /// The `len` subarrays from `start` on, along an axis. It fuses into what follows it.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let mut x = gpu.array(&[1, 5, 9, 4, 2], 5)?;
    /// let before_peak = x.argmax(0) - 1;
    /// assert_eq!(x.dynamic_slice(&before_peak, 3, 0).to_vec()?, [5, 9, 4]);
    /// x.dynamic_assign(&before_peak, gpu.zeros(3), 0);
    /// assert_eq!(x.to_vec()?, [1, 0, 0, 0, 2]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[doc(alias = "dynamic_slice_in_dim", alias = "narrow")]
    #[track_caller]
    #[must_use]
    pub fn dynamic_slice<I: Integer>(
        &self,
        start: impl Operand<I>,
        len: usize,
        axis: impl IntoAxis,
    ) -> Array<T> {
        Array::or_panic(self.inner.dynamic_slice(start.erased(Private), len, axis))
    }

    /// Replaces the subarrays from `start` on, along an axis, by `value`. The slice is as long as
    /// `value` is there, or 1 if `value` lacks the axis; along the others, `value` is broadcast. As
    /// with [`assign`](Self::assign), only this handle changes.
    #[doc(alias = "dynamic_update_slice", alias = "dynamic_update_slice_in_dim")]
    #[doc(alias = "slice_update", alias = "slice_scatter")]
    #[track_caller]
    pub fn dynamic_assign<I: Integer>(
        &mut self,
        start: impl Operand<I>,
        value: impl Operand<T>,
        axis: impl IntoAxis,
    ) {
        or_panic(self.inner.dynamic_assign(start.erased(Private), value.erased(Private), axis));
    }
}

/// Operations whose shape depends on the data. [`Pending`] returns their errors.
impl<T: Element> Array<T> {
    /// As [`slice`](Self::slice), but the index may hold masks: `x.get(s![&mask])` is NumPy's
    /// `x[mask]`.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array(&[2, 0, 1], 3)?;
    /// assert_eq!(x.get(s![x.less(2)]).wait()?.to_vec()?, [0, 1]);
    /// assert_eq!(x.nonzero().wait()?[0].to_vec()?, [0, 2]);
    /// assert_eq!(x.repeat_by(&x, 0).wait()?.to_vec()?, [2, 2, 1]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[doc(alias = "compress", alias = "extract", alias = "masked_select")]
    pub fn get(&self, index: impl AsRef<[Index]>) -> Pending<Array<T>> {
        self.inner.get(index).map(Array::new)
    }

    /// For each axis, the coordinates of the nonzero elements, in row-major order.
    pub fn nonzero(&self) -> Pending<Vec<Array<i32>>> {
        self.inner.nonzero().map(|coordinates| coordinates.into_iter().map(Array::new).collect())
    }

    /// Repeats each subarray along an axis as often as the vector `counts` says.
    pub fn repeat_by<I: Integer>(
        &self,
        counts: impl AsRef<Array<I>>,
        axis: impl IntoAxis,
    ) -> Pending<Self> {
        self.inner.repeat_by(counts.as_ref(), axis).map(Array::new)
    }
}

/// Updates in which every value counts, even if the index repeats a position, as with NumPy's
/// `add.at`.
///
/// # Panics
/// When the index or the values do not fit the shape.
impl<T: Element> Array<T> {
    /// This array with `values` added at `index`. Float results repeat bit for bit.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let (at, values) = (gpu.array(&[2, 0, 2], 3)?, gpu.array(&[5, 6, 7], 3)?);
    /// assert_eq!(gpu.zeros::<i32>(3).scatter_add(s![&at], &values).to_vec()?, [6, 0, 12]);
    /// assert_eq!(gpu.zeros::<i32>(3).scatter_max(s![&at], &values).to_vec()?, [6, 0, 7]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    pub fn scatter_add(&self, index: impl AsRef<[Index]>, values: impl Operand<T>) -> Array<T> {
        Array::or_panic(self.inner.scatter_add(index, values.erased(Private)))
    }

    /// As [`scatter_add`](Self::scatter_add), but faster for floats in a large array. They may be
    /// added one by one in any order, so the last bits may differ between runs.
    #[track_caller]
    #[must_use]
    pub fn scatter_add_unordered(
        &self,
        index: impl AsRef<[Index]>,
        values: impl Operand<T>,
    ) -> Array<T> {
        Array::or_panic(self.inner.scatter_add_unordered(index, values.erased(Private)))
    }

    /// This array, lowered to `values` at `index`.
    #[track_caller]
    #[must_use]
    pub fn scatter_min(&self, index: impl AsRef<[Index]>, values: impl Operand<T>) -> Array<T> {
        Array::or_panic(self.inner.scatter_min(index, values.erased(Private)))
    }

    /// This array, raised to `values` at `index`.
    #[track_caller]
    #[must_use]
    pub fn scatter_max(&self, index: impl AsRef<[Index]>, values: impl Operand<T>) -> Array<T> {
        Array::or_panic(self.inner.scatter_max(index, values.erased(Private)))
    }
}

impl<T: Bitwise> Array<T> {
    forward! {
        /// How often each integer from 0 up to but without `length` occurs. Any other is an error
        /// when a result is read.
        fn bincount(length: usize) -> i32;
    }
}

impl<T: Real> Array<T> {
    forward! {
        /// How many elements lie in each of `bins` equal parts of `range`. A bin holds its lower
        /// edge, and the last one its upper edge too.
        fn histogram(bins: usize, range: [f64; 2]) -> i32;
    }
}
