//! The [`Array<T>`] handle: a [`DynArray`] whose dtype is `T`, and the conversions between the two.

use std::marker::PhantomData;
use std::panic::Location;

use crate::device::Device;
use crate::dtype::{DType, Element};
use crate::error::{Error, Result, located};
use crate::ops::DynArray;

/// An array of at least so many elements remembers the line that made it, for an error of size or
/// memory. For a smaller array, remembering would cost too much beside the work itself.
const TRACKED_ELEMENTS: u64 = 1 << 12;

/// An n-dimensional array of `T` on a [`Device`].
///
/// Arrays are lazy values. Operations only build a formula; reading a result, or calling
/// [`eval`](Self::eval), fuses that formula into a few kernels and runs them. Cloning is cheap,
/// and no array ever sees a write to another.
///
/// ```
/// use wgarray::prelude::*;
///
/// let gpu = Device::new()?;
/// let x: Array<f32> = gpu.array(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])?;
/// let shares = &x / x.sum(keep(1));
/// assert_eq!(shares.shape(), [2, 3]);
/// assert_eq!((&x * &x).sum(0).to_vec()?, [17.0, 29.0, 45.0]);
/// # Ok::<(), wgarray::Error>(())
/// ```
///
/// A mistake in shapes or axes panics at the call, as in ndarray; the same method of
/// [`DynArray`] returns it as an error. Failures of the device come back from reads.
#[derive(Clone)]
pub struct Array<T> {
    pub(super) inner: DynArray,
    element: PhantomData<T>,
}

impl<T: Element> Array<T> {
    pub(super) fn new(inner: DynArray) -> Array<T> {
        debug_assert_eq!(inner.dtype(), T::DTYPE);
        Array { inner, element: PhantomData }
    }

    #[track_caller]
    pub(super) fn or_panic(result: Result<DynArray>) -> Array<T> {
        let array = or_panic(result);
        if array.size() >= TRACKED_ELEMENTS {
            array.node.set_line(Location::caller());
        }
        Array::new(array)
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        T::DTYPE
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.inner.shape()
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.inner.ndim()
    }

    /// The number of elements. A lazy array may have more than fit `usize` on wasm.
    pub fn size(&self) -> u64 {
        self.inner.size()
    }

    /// The device that the array lives on.
    pub fn device(&self) -> &Device {
        self.inner.device()
    }

    /// The same array with a run-time dtype, whose methods return errors instead of panicking.
    pub fn as_dyn(&self) -> &DynArray {
        &self.inner
    }
}

#[track_caller]
pub(super) fn or_panic<T>(result: Result<T>) -> T {
    match located(result) {
        Ok(value) => value,
        Err(error) => panic!("{error:?}"),
    }
}

impl<T> AsRef<DynArray> for Array<T> {
    fn as_ref(&self) -> &DynArray {
        &self.inner
    }
}

impl<T> AsRef<Array<T>> for Array<T> {
    fn as_ref(&self) -> &Array<T> {
        self
    }
}

impl<T> From<Array<T>> for DynArray {
    fn from(array: Array<T>) -> DynArray {
        array.inner
    }
}

/// Fails unless the dtype is exactly `T`.
impl<T: Element> TryFrom<DynArray> for Array<T> {
    type Error = Error;

    fn try_from(array: DynArray) -> Result<Array<T>> {
        match array.dtype() {
            dtype if dtype == T::DTYPE => Ok(Array::new(array)),
            dtype => {
                Err(Error::invalid("try_from", format!("the array is {dtype}, not {}", T::DTYPE)))
            }
        }
    }
}
