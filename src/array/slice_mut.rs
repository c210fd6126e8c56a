//! The typed form of a part of an array that is borrowed for writing.

use std::marker::PhantomData;

use super::{Array, Operand, or_panic};
use crate::dtype::Element;
use crate::ops::{DynSliceMut, Index, Private};

/// A part of an [`Array`], from [`slice_mut`](Array::slice_mut). Each write into it, by `assign`,
/// `fill`, `+=` or another such operator, changes that array at once.
///
/// # Panics
/// A write panics when the index or the value does not fit the shape. Only `assign` and `fill` take
/// an index with a mask.
#[must_use = "a slice does nothing until it is written to"]
pub struct SliceMut<'a, T> {
    pub(super) inner: DynSliceMut<'a>,
    element: PhantomData<T>,
}

impl<T: Element> Array<T> {
    /// The elements that `index` selects, borrowed for writing, as in ndarray. Clones and views of
    /// this array keep the old values.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let mut a = gpu.zeros::<i32>([2, 2]);
    /// a.slice_mut(s![0]).assign(gpu.array(&[1, 2], 2)?);
    /// a.slice_mut(s![1, 1]).fill(4);
    /// let mut column = a.slice_mut(s![.., 0]);
    /// column += 10;
    /// assert_eq!(a.to_vec()?, [11, 2, 10, 4]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[doc(alias = "view_mut", alias = "index_mut")]
    pub fn slice_mut(&mut self, index: impl AsRef<[Index]>) -> SliceMut<'_, T> {
        SliceMut { inner: self.inner.slice_mut(index), element: PhantomData }
    }
}

impl<T: Element> SliceMut<'_, T> {
    /// A part of this part.
    pub fn slice_mut(&mut self, index: impl AsRef<[Index]>) -> SliceMut<'_, T> {
        SliceMut { inner: self.inner.slice_mut(index), element: PhantomData }
    }

    /// The elements as they are now, in an array that sees no later write.
    #[doc(alias = "to_owned")]
    #[track_caller]
    #[must_use]
    pub fn to_array(&self) -> Array<T> {
        Array::or_panic(self.inner.to_array())
    }

    /// Replaces the elements by `value`, broadcast to their shape.
    #[track_caller]
    pub fn assign(&mut self, value: impl Operand<T>) {
        or_panic(self.inner.assign(value.erased(Private)));
    }

    /// Sets every element to one number.
    #[track_caller]
    pub fn fill(&mut self, value: T) {
        self.assign(value);
    }
}
