//! Conversion to and from the `ndarray` crate.

use std::cmp::Reverse;

use ndarray::{ArrayRef, Axis, Dimension};

use crate::array::Array;
use crate::device::Device;
use crate::dtype::Element;
use crate::error::{Error, Result, within_limit};
use crate::ops::DynArray;

/// With the `ndarray` feature.
impl Device {
    /// Uploads an array or a view with any strides. Transposed, reversed and broadcast axes become
    /// a view on the device; only elements with gaps between them are first packed on the host.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// use wgarray::ndarray::{Array2, array};
    ///
    /// let host = array![[1, 2], [3, 4]];
    /// let back: Array2<i32> = gpu.array_from_ndarray(&host)?.t().to_ndarray()?;
    /// assert_eq!(back, array![[1, 3], [2, 4]]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Errors
    /// Past 32 dimensions, or when the device has no room.
    pub fn array_from_ndarray<T: Element, D: Dimension>(
        &self,
        host: &ArrayRef<T, D>,
    ) -> Result<Array<T>> {
        if let Some(elements) = host.as_slice() {
            return self.array(elements, host.shape());
        }
        let (mut view, mut reversed) = (host.view().into_dyn(), Vec::new());
        for (axis, &stride) in host.strides().iter().enumerate() {
            if stride == 0 {
                view.collapse_axis(Axis(axis), 0);
            } else if stride < 0 {
                view.invert_axis(Axis(axis));
                reversed.push(axis);
            }
        }
        let mut order: Vec<usize> = (0..view.ndim()).collect();
        order.sort_by_key(|&axis| Reverse(view.strides()[axis]));
        let mut back: Vec<usize> = (0..view.ndim()).collect();
        back.sort_by_key(|&place| order[place]);
        let view = view.permuted_axes(order);

        // Overlapping strides can describe far more elements than the host has room to pack.
        let bytes = view.len() as u128 * size_of::<T>() as u128;
        let limit = self.capabilities().max_buffer_bytes;
        within_limit("array_from_ndarray", bytes, "bytes in one array", limit)?;
        let packed = view.as_standard_layout();
        let elements = packed.as_slice().expect("the standard layout is a slice");
        let stored = DynArray::from(self.array(elements, packed.shape())?);
        stored.permute_dims(back)?.flip(reversed)?.broadcast_to(host.shape())?.try_into()
    }
}

/// With the `ndarray` feature.
impl<T: Element> Array<T> {
    /// Waits for the elements, and returns them in the standard layout.
    ///
    /// # Errors
    /// As `to_vec`, and when `D` has another number of axes. `IxDyn` takes any.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_ndarray<D: Dimension>(&self) -> Result<ndarray::Array<T, D>> {
        shaped(self.dimension()?, self.to_vec()?)
    }

    /// As `to_ndarray`, without blocking the thread.
    pub async fn read_ndarray<D: Dimension>(&self) -> Result<ndarray::Array<T, D>> {
        shaped(self.dimension()?, self.read().await?)
    }

    fn dimension<D: Dimension>(&self) -> Result<D> {
        let (shape, rank) = (self.shape(), D::NDIM.unwrap_or(self.ndim()));
        if rank != shape.len() {
            let reason = format!("shape {shape:?} has {} axes, not {rank}", shape.len());
            return Err(Error::invalid("to_ndarray", reason));
        }
        let mut dimension = D::zeros(rank);
        shape.iter().enumerate().for_each(|(axis, &len)| dimension[axis] = len);
        Ok(dimension)
    }
}

fn shaped<T, D: Dimension>(dimension: D, elements: Vec<T>) -> Result<ndarray::Array<T, D>> {
    ndarray::Array::from_shape_vec(dimension, elements)
        .map_err(|error| Error::invalid("to_ndarray", error.to_string()))
}
