//! Making arrays. Only data from the host takes memory; the rest are expressions.

use std::sync::Arc;

use crate::device::Device;
use crate::dtype::{Constant, DType, Kind, Scalar};
use crate::error::{Culprit, Error, Result, located, within_limit};
use crate::gpu::Buffer;
use crate::graph::{Node, View};
use crate::layout::{Layout, Shape, count};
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

    /// `start`, `start + step` and so on, up to but without `stop`.
    pub fn arange(
        device: &Device,
        start: impl Into<Scalar>,
        stop: impl Into<Scalar>,
        step: impl Into<Scalar>,
        dtype: DType,
    ) -> Result<DynArray> {
        let given = [start.into(), stop.into(), step.into()];
        let [start, stop, step] = given.map(Scalar::to_f64);
        let is_complex = given.iter().any(|bound| bound.kind() == Kind::Complex);
        if is_complex || step == 0.0 || ![start, stop, step].iter().all(|bound| bound.is_finite()) {
            let [start, stop, step] = given;
            return Err(Error::invalid(
                "arange",
                format!("cannot count from {start} to {stop} in steps of {step}"),
            ));
        }
        let whole = given.map(|bound| bound.to_integer().filter(|_| bound.to_f64().fract() == 0.0));
        let count = match whole {
            // Large integers have more digits than a float.
            [Some(start), Some(stop), Some(step)] if stop.checked_sub(start).is_some() => {
                let forward = (stop > start) == (step > 0);
                if forward { stop.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 }
            }
            _ => ((stop - start) / step).ceil() as u128,
        };
        let index = indices("arange", device, count)?;
        let (Kind::Integer, [Some(first), _, Some(step)], 1..) = (dtype.kind(), whole, count)
        else {
            return Ok(line(&index, start, step, dtype)?.cast(dtype));
        };
        for end in [first, first.saturating_add(step.saturating_mul(count as i128 - 1))] {
            constant("arange", Scalar::Int(end), dtype)?;
        }
        // Arithmetic wraps, so a step that the dtype lacks is as good as its low bits.
        index
            .cast(dtype)
            .multiply(Constant::whole(step, dtype).to_scalar())?
            .add(Scalar::Int(first))
    }

    /// `count` evenly spaced values from `start` to `stop`, the last included if `endpoint`.
    pub fn linspace(
        device: &Device,
        start: f64,
        stop: f64,
        count: usize,
        endpoint: bool,
        dtype: DType,
    ) -> Result<DynArray> {
        let index = indices("linspace", device, count as u128)?;
        let gaps = count.saturating_sub(endpoint.into()).max(1);
        let values = line(&index, start, (stop - start) / gaps as f64, dtype)?;
        // The ends are exact, whatever the rounding between them.
        let mut values = index.equal(0)?.select(start, values)?;
        if endpoint {
            values = index.equal(gaps)?.select(stop, values)?;
        }
        Ok(if dtype.kind() == Kind::Integer { values.floor()? } else { values }.cast(dtype))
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

/// `0..count`, as `u32`.
fn indices(op: &'static str, device: &Device, count: u128) -> Result<DynArray> {
    within_limit(op, count, "elements", i32::MAX as u64)?;
    Ok(DynArray::iota(device, Layout::dense(&[count as usize])))
}

/// `start + index * step`, in the float from which to make `dtype`. NumPy computes in `f64`; `f32`
/// comes near it by measuring from the value nearest to zero, so that nothing cancels.
fn line(index: &DynArray, start: f64, step: f64, dtype: DType) -> Result<DynArray> {
    if !matches!(dtype.real(), DType::F16 | DType::F32) {
        return index.cast(DType::F64).multiply(step)?.add(start);
    }
    let anchor = ((-start / step).round() as u64).min(index.size().saturating_sub(1));
    let offset = index.subtract(anchor)?.cast(DType::I32);
    offset.multiply(step)?.add(start + anchor as f64 * step)
}
