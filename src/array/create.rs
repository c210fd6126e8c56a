//! Making typed arrays.

use super::{Array, or_panic};
use crate::device::Device;
use crate::dtype::{Element, Inexact, Real, Scalar};
use crate::error::Result;
use crate::ops::{DynArray, Indexing, IntoAxis, IntoShape};

/// Making arrays. Only [`array`](Self::array) takes memory at once; the others are formulas, and
/// fuse into whatever uses them.
impl Device {
    /// Uploads elements in row-major order.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array::<f32>(&[1.0, 2.0, 3.0, 4.0], [2, 2])?;
    /// let y = &x * gpu.eye(2) + gpu.full(2, 10.0) - x.ones_like();
    /// assert_eq!(y.to_vec()?, [10.0, 9.0, 9.0, 13.0]);
    /// assert_eq!(gpu.zeros::<i32>([4, 5]).shape(), [4, 5]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Errors
    /// When their number does not fit the shape, or the device has no room.
    #[track_caller]
    pub fn array<T: Element>(&self, data: &[T], shape: impl IntoShape) -> Result<Array<T>> {
        DynArray::from_bytes(self, bytemuck::cast_slice(data), shape, T::DTYPE).map(Array::new)
    }

    /// An array with `value` everywhere.
    ///
    /// # Panics
    /// Past 32 dimensions or 2^56 elements, as `zeros` and `ones` do.
    #[track_caller]
    #[must_use]
    pub fn full<T: Element>(&self, shape: impl IntoShape, value: T) -> Array<T> {
        Array::or_panic(DynArray::full(self, shape, value, T::DTYPE))
    }

    /// An array of zeros.
    #[track_caller]
    #[must_use]
    pub fn zeros<T: Element>(&self, shape: impl IntoShape) -> Array<T> {
        Array::or_panic(DynArray::full(self, shape, 0, T::DTYPE))
    }

    /// An array whose elements are yet to be assigned. They are zeros, which cost no more.
    #[track_caller]
    #[must_use]
    pub fn empty<T: Element>(&self, shape: impl IntoShape) -> Array<T> {
        self.zeros(shape)
    }

    /// An array of ones.
    #[track_caller]
    #[must_use]
    pub fn ones<T: Element>(&self, shape: impl IntoShape) -> Array<T> {
        Array::or_panic(DynArray::full(self, shape, 1, T::DTYPE))
    }

    /// `start`, `start + step` and so on, up to but without `stop`.
    ///
    /// # Panics
    /// When the step is zero, a bound is not finite, or there would be 2^31 elements or more.
    #[track_caller]
    #[must_use]
    pub fn arange<T: Real>(&self, start: T, stop: T, step: T) -> Array<T> {
        let range =
            |[start, stop, step]: [Scalar; 3]| DynArray::arange(self, start, stop, step, T::DTYPE);
        // As an `f32`, 0.01 is a little less, and would fit once more into 0..1 than was meant.
        let as_written = |bound: Scalar| match bound {
            Scalar::Float(x) => Scalar::Float(T::DTYPE.shortest(x)),
            whole => whole,
        };
        let bounds = [start, stop, step].map(Into::into);
        let (exact, written) = (or_panic(range(bounds)), or_panic(range(bounds.map(as_written))));
        Array::new(if written.size() < exact.size() { written } else { exact })
    }

    /// `count` evenly spaced values from `start` to `stop`, both included. They may be complex.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let (xs, ys) = (gpu.linspace::<f32>(0.0, 1.0, 3), gpu.arange::<f32>(0.0, 20.0, 10.0));
    /// let [x, y] = meshgrid([&xs, &ys], Indexing::Xy);
    /// assert_eq!((x + y).to_vec()?, [0.0, 0.5, 1.0, 10.0, 10.5, 11.0]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Panics
    /// When `count` is 2^31 or more.
    #[track_caller]
    #[must_use]
    pub fn linspace<T: Inexact>(&self, start: T, stop: T, count: usize) -> Array<T> {
        Array::or_panic(DynArray::spaced(
            self,
            [start, stop].map(Into::into),
            count,
            true,
            T::DTYPE,
        ))
    }

    /// The identity matrix of `n` rows. [`DynArray::eye`] has other shapes and diagonals.
    ///
    /// # Panics
    /// When `n` is more than 2^28.
    #[track_caller]
    #[must_use]
    pub fn eye<T: Element>(&self, n: usize) -> Array<T> {
        Array::or_panic(DynArray::eye(self, n, n, 0, T::DTYPE))
    }
}

/// Arrays of the same shape and type as another.
impl<T: Element> Array<T> {
    /// An array of this shape and type, with `value` everywhere.
    #[must_use]
    pub fn full_like(&self, value: T) -> Array<T> {
        Array::or_panic(self.inner.full_like(value))
    }

    /// An array of zeros of this shape and type.
    #[must_use]
    pub fn zeros_like(&self) -> Array<T> {
        self.device().zeros(self.shape())
    }

    /// An array of this shape and type, as [`Device::empty`] makes it.
    #[must_use]
    pub fn empty_like(&self) -> Array<T> {
        self.zeros_like()
    }

    /// An array of ones of this shape and type.
    #[must_use]
    pub fn ones_like(&self) -> Array<T> {
        self.device().ones(self.shape())
    }
}

fn erased<T: Element>(arrays: &[impl AsRef<Array<T>>]) -> Vec<&DynArray> {
    arrays.iter().map(|array| array.as_ref().as_dyn()).collect()
}

/// The shape that arrays of all these shapes broadcast to.
///
/// # Errors
/// When two of them do not broadcast together.
pub fn broadcast_shapes(shapes: &[&[usize]]) -> Result<Vec<usize>> {
    crate::layout::broadcast_shapes("broadcast_shapes", shapes.iter().copied()).map(|x| x.to_vec())
}

/// Joins arrays along an axis that they have: `concat(&[&a, &b], 0)`.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let (a, b) = (gpu.array(&[1, 2], 2)?, gpu.array(&[3, 4], 2)?);
/// assert_eq!(concat(&[&a, &b], 0).to_vec()?, [1, 2, 3, 4]);
/// let pairs = stack(&[&a, &b], 1);
/// assert_eq!(pairs.unstack(0)[1].to_vec()?, [2, 4]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// # Panics
/// When there are no arrays, or their other lengths differ.
#[track_caller]
#[doc(alias = "concatenate")]
#[must_use]
pub fn concat<T: Element>(arrays: &[impl AsRef<Array<T>>], axis: impl IntoAxis) -> Array<T> {
    Array::or_panic(DynArray::concat(&erased(arrays), axis))
}

/// Joins arrays of one shape along a new axis.
///
/// # Panics
/// When there are no arrays, or their shapes differ.
#[track_caller]
#[must_use]
pub fn stack<T: Element>(arrays: &[impl AsRef<Array<T>>], axis: impl IntoAxis) -> Array<T> {
    Array::or_panic(DynArray::stack(&erased(arrays), axis))
}

/// For each of some vectors, its value at every point of the grid that they span:
/// `let [x, y] = meshgrid([&xs, &ys], Indexing::Xy)`.
///
/// # Panics
/// When one is not a vector.
#[track_caller]
#[must_use]
pub fn meshgrid<T: Element, const N: usize>(
    vectors: [&Array<T>; N],
    indexing: Indexing,
) -> [Array<T>; N] {
    let grids = or_panic(DynArray::meshgrid(&vectors, indexing));
    std::array::from_fn(|k| Array::new(grids[k].clone()))
}
