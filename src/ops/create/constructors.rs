//! Making arrays. Only data from the host takes memory; the rest are expressions.

use std::sync::Arc;

use crate::device::Device;
use crate::dtype::{Constant, DType, Scalar};
use crate::error::{Culprit, Error, Result, located, within_limit};
use crate::gpu::Buffer;
use crate::graph::{Node, View};
use crate::layout::{Shape, count};
use crate::ops::{DynArray, IntoShape, args, constant};

/// Which way the first two axes of a grid run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    /// The first vector varies along columns and the second along rows, as on a plot.
    Xy,
    /// The kth vector varies along axis k.
    Ij,
}

impl DynArray {
    /// Uploads elements in row-major order and little-endian form. A `bool` is one byte, and
    /// true unless it is zero.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = DynArray::from_bytes(&gpu, &[1, 0, 2, 1], 2, DType::U16)?;
    /// assert_eq!(x.to_string(), "[  1 258]");
    /// assert_eq!(x.to_bytes()?, [1, 0, 2, 1]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    ///
    /// # Errors
    /// When the length does not fit the shape, or the device has no room.
    #[track_caller]
    pub fn from_bytes(
        device: &Device,
        bytes: &[u8],
        shape: impl IntoShape,
        dtype: DType,
    ) -> Result<DynArray> {
        let shape = args::shape("array", shape)?;
        let (given, needed) = (bytes.len() / dtype.size(), count(&shape));
        if !bytes.len().is_multiple_of(dtype.size()) {
            let reason = format!("{} bytes are no whole number of {dtype} elements", bytes.len());
            return Err(Error::invalid("array", reason));
        }
        if given as u64 != needed {
            let reason =
                format!("shape {shape:?} needs {needed} elements, but the data has {given}");
            return Err(Error::invalid("array", reason));
        }
        located(DynArray::imported(device, &shape, dtype, |_| {
            if dtype == DType::Bool && bytes.iter().any(|&byte| byte > 1) {
                return device
                    .gpu()
                    .upload(&bytes.iter().map(|&byte| byte.min(1)).collect::<Vec<_>>());
            }
            device.gpu().upload(bytes)
        }))
    }

    /// The array whose bytes `read` provides, one part after another.
    #[cfg(feature = "safetensors")]
    pub(crate) fn streamed(
        device: &Device,
        shape: &[usize],
        dtype: DType,
        mut read: impl FnMut(&mut [u8]) -> Result<()>,
    ) -> Result<DynArray> {
        let read = |part: &mut [u8]| {
            read(part)?;
            if dtype == DType::Bool {
                part.iter_mut().for_each(|byte| *byte = (*byte).min(1));
            }
            Ok(())
        };
        DynArray::imported(device, shape, dtype, |bytes| device.gpu().upload_from(bytes, read))
    }

    /// The vector of the values of `dtype` that are nearest to these.
    pub(crate) fn of_floats(device: &Device, values: &[f64], dtype: DType) -> Result<DynArray> {
        let mut bytes = Vec::with_capacity(values.len() * dtype.size());
        for &value in values {
            let words = Constant::nearest(value, dtype).words;
            bytes.extend_from_slice(&bytemuck::bytes_of(&words)[..dtype.size()]);
        }
        let upload = DynArray::from_bytes(device, &bytes, values.len(), dtype);
        // The error waits for the read like any other of the device's, since a typed call would panic.
        match upload {
            Err(cause @ (Error::OutOfMemory { .. } | Error::Device { .. })) => Ok(DynArray {
                node: Node::missing(dtype, [values.len()][..].into(), cause),
                device: device.clone(),
            }),
            other => other,
        }
    }

    /// The array in the buffer that `provide` makes for so many bytes.
    pub(crate) fn imported(
        device: &Device,
        shape: &[usize],
        dtype: DType,
        provide: impl FnOnce(u64) -> Result<Arc<Buffer>>,
    ) -> Result<DynArray> {
        let shape = args::shape("array", shape)?;
        let bytes = count(&shape) * dtype.size() as u64;
        if bytes == 0 {
            return DynArray::full(device, &shape[..], 0, dtype);
        }
        let blame = |error: Error| {
            error.about(Culprit { operation: Some("array".into()), ..Culprit::new(dtype, &shape) })
        };
        let limit = device.capabilities().max_buffer_bytes;
        within_limit("array", bytes, "bytes in one array", limit).map_err(blame)?;
        device.evaluator().make_room(bytes);
        let buffer = provide(bytes).map_err(blame)?;
        let node = Node::stored(dtype, shape, (buffer, None));
        Ok(DynArray { device: device.clone(), node })
    }

    /// An array with `value` everywhere.
    pub fn full(
        device: &Device,
        shape: impl IntoShape,
        value: impl Into<Scalar>,
        dtype: DType,
    ) -> Result<DynArray> {
        let view =
            View::constant(constant("full", value.into(), dtype)?, &args::shape("full", shape)?);
        Ok(DynArray::of_view(device, view))
    }

    /// An array of this shape and dtype, with `value` everywhere.
    pub fn full_like(&self, value: impl Into<Scalar>) -> Result<DynArray> {
        DynArray::full(&self.device, self.shape(), value, self.dtype())
    }

    /// A matrix with ones on its `k`th diagonal, which lies above the main one if `k` is positive.
    pub fn eye(
        device: &Device,
        rows: usize,
        columns: usize,
        k: isize,
        dtype: DType,
    ) -> Result<DynArray> {
        let matrix = DynArray::full(device, &args::shape("eye", [rows, columns])?[..], 0, dtype)?;
        let (diagonal, k) = matrix.diagonals("eye", k)?;
        Ok(diagonal.equal(k)?.cast(dtype))
    }

    /// For each of some vectors, its value at every point of the grid that they span.
    pub fn meshgrid(vectors: &[impl AsRef<DynArray>], indexing: Indexing) -> Result<Vec<DynArray>> {
        let swapped = indexing == Indexing::Xy && vectors.len() > 1;
        let along_own_axis = |(k, vector): (usize, &DynArray)| {
            let [len] = *vector.shape() else {
                return Err(Error::invalid(
                    "meshgrid",
                    format!("shape {:?} is not a vector", vector.shape()),
                ));
            };
            let mut shape = Shape::from_elem(1, vectors.len());
            shape[if swapped && k < 2 { 1 - k } else { k }] = len;
            Ok(vector.reshaped(&shape))
        };
        let lines = vectors.iter().map(AsRef::as_ref).enumerate().map(along_own_axis);
        DynArray::broadcast_arrays(&lines.collect::<Result<Vec<_>>>()?)
    }
}
