//! Typed random arrays.

use std::ops::{Bound, RangeBounds};

use super::{Array, Float, Operand};
use crate::dtype::{Element, Integer};
use crate::ops::{Choice, DynArray, IntoAxis, IntoShape, Private, Rng, Sobol};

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

/// Distributions with parameters, each a number or an array that broadcasts to `size`. An element
/// outside its parameter's range is an error when a result is read.
///
/// # Panics
/// For a number outside its parameter's range, or an array that does not broadcast to `size`.
impl Rng {
    /// Gamma-distributed floats, with mean `shape · scale`. Neither parameter may be negative.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let mut rng = gpu.rng(7);
    /// let rates = rng.gamma::<f32>(2.0, 3.0, 100_000);
    /// let visits = rng.poisson(&rates, 100_000);
    /// assert!((visits.mean(..).item()? - 6.0).abs() < 0.1);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[track_caller]
    #[must_use]
    pub fn gamma<T: Float>(
        &mut self,
        shape: impl Operand<T>,
        scale: impl Operand<T>,
        size: impl IntoShape,
    ) -> Array<T> {
        let (shape, scale) = (shape.erased(Private), scale.erased(Private));
        Array::or_panic(DynArray::random_gamma(self, shape, scale, size, T::DTYPE))
    }

    /// Beta-distributed floats from 0 to 1, with mean `a / (a + b)`. Both parameters are positive.
    #[track_caller]
    #[must_use]
    pub fn beta<T: Float>(
        &mut self,
        a: impl Operand<T>,
        b: impl Operand<T>,
        size: impl IntoShape,
    ) -> Array<T> {
        let (a, b) = (a.erased(Private), b.erased(Private));
        Array::or_panic(DynArray::random_beta(self, a, b, size, T::DTYPE))
    }

    /// Floats whose logarithms are normal, with this mean and the standard deviation `sigma`.
    #[track_caller]
    #[must_use]
    pub fn lognormal<T: Float>(
        &mut self,
        mean: impl Operand<T>,
        sigma: impl Operand<T>,
        size: impl IntoShape,
    ) -> Array<T> {
        let (mean, sigma) = (mean.erased(Private), sigma.erased(Private));
        Array::or_panic(DynArray::lognormal(self, mean, sigma, size, T::DTYPE))
    }

    /// Poisson-distributed counts, with a mean `lam` from 0 to 2·10^9.
    #[track_caller]
    #[must_use]
    pub fn poisson<T: Float>(&mut self, lam: impl Operand<T>, size: impl IntoShape) -> Array<i32> {
        Array::or_panic(DynArray::poisson(self, lam.erased(Private), size))
    }

    /// The counts of successes in `n` trials, each with probability `p`.
    #[track_caller]
    #[must_use]
    pub fn binomial<T: Float>(
        &mut self,
        n: impl Operand<i32>,
        p: impl Operand<T>,
        size: impl IntoShape,
    ) -> Array<i32> {
        Array::or_panic(DynArray::binomial(self, n.erased(Private), p.erased(Private), size))
    }
}

/// Picking items and points. Bad weights or logits are an error when a result is read.
///
/// # Panics
/// If there is too little to pick from, if shapes do not fit, and past the limits of [`Sobol`].
impl Rng {
    /// Picks from `items`. This takes the shape of the picks, or a [`Choice`].
    #[track_caller]
    #[must_use]
    pub fn choice<T: Element>(&mut self, items: &Array<T>, choice: impl Into<Choice>) -> Array<T> {
        Array::or_panic(DynArray::choice(self, items, choice))
    }

    /// Picks from the integers from 0 up to but without `count`.
    #[track_caller]
    #[must_use]
    pub fn choice_indices(&mut self, count: usize, choice: impl Into<Choice>) -> Array<i32> {
        Array::or_panic(DynArray::choice_indices(self, count, choice))
    }

    /// Classes with the probabilities `logits.softmax(axis)`. The other axes of `logits` broadcast to
    /// `size`. A class whose logit is -∞ is never drawn.
    #[track_caller]
    #[must_use]
    pub fn categorical<T: Float>(
        &mut self,
        logits: &Array<T>,
        size: impl IntoShape,
        axis: impl IntoAxis,
    ) -> Array<i32> {
        Array::or_panic(DynArray::categorical(self, logits, size, axis))
    }

    /// Scrambled Sobol points in the unit cube. This takes `[points, dimensions]`, or a [`Sobol`].
    #[track_caller]
    #[must_use]
    pub fn sobol<T: Float>(&mut self, points: impl Into<Sobol>) -> Array<T> {
        Array::or_panic(DynArray::sobol(self, points, T::DTYPE))
    }
}
