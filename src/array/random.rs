//! Typed random arrays.

use std::ops::{Bound, RangeBounds};

use super::{Array, Float};
use crate::dtype::Integer;
use crate::ops::{DynArray, IntoShape, Rng};

/// Drawing arrays.
///
/// # Panics
/// Past 2^32 elements, and for an empty range or a probability outside 0 to 1.
impl Rng {
    /// Floats from 0 up to but without 1, evenly spread.
    #[track_caller]
    #[doc(alias = "random")]
    #[must_use]
    pub fn uniform<T: Float>(&mut self, shape: impl IntoShape) -> Array<T> {
        Array::or_panic(DynArray::uniform(self, shape, T::DTYPE))
    }

    /// Normally distributed floats, with mean 0 and standard deviation 1.
    #[track_caller]
    #[must_use]
    pub fn normal<T: Float>(&mut self, shape: impl IntoShape) -> Array<T> {
        Array::or_panic(DynArray::normal(self, shape, T::DTYPE))
    }

    /// Integers in a range such as `1..=6` or `..`, each as likely as the others.
    #[track_caller]
    #[must_use]
    pub fn integers<T: Integer>(
        &mut self,
        range: impl RangeBounds<T>,
        shape: impl IntoShape,
    ) -> Array<T> {
        let info = T::DTYPE.iinfo().expect("an integer type");
        let inclusive = |bound: Bound<&T>, end, inward| match bound
            .map(|&n| n.into().to_integer().expect("an integer"))
        {
            Bound::Included(n) => n,
            Bound::Excluded(n) => n + inward,
            Bound::Unbounded => end,
        };
        let (low, last) = (
            inclusive(range.start_bound(), info.min, 1),
            inclusive(range.end_bound(), info.max, -1),
        );
        Array::or_panic(DynArray::integers(self, low, last + 1, shape, T::DTYPE))
    }

    /// The integers from 0 up to but without `len`, in a random order. To shuffle an array,
    /// [`take`](Array::take) them from it.
    #[track_caller]
    #[doc(alias = "shuffle")]
    #[must_use]
    pub fn permutation(&mut self, len: usize) -> Array<i32> {
        Array::or_panic(DynArray::permutation(self, len))
    }

    /// Flags that are each true with `probability`, to the nearest 2^-32.
    #[track_caller]
    #[must_use]
    pub fn bernoulli(&mut self, probability: f64, shape: impl IntoShape) -> Array<bool> {
        Array::or_panic(DynArray::bernoulli(self, probability, shape))
    }
}
