//! Exchanging elements with the buffers of an application.

use std::sync::Arc;

use wgpu::BufferUsages;

use crate::device::Device;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::gpu::Buffer;
use crate::layout::count;
use crate::ops::{DynArray, IntoShape, args};
use crate::program::padded;

/// Exchanging elements with the application's buffers, which must be of the same wgpu device. They
/// are in row-major order, with no gaps.
///
/// Each call that copies submits the copy before it returns. So the copy sees what the application
/// has submitted, and what the application submits later sees the copy.
impl DynArray {
    /// Copies the elements into a buffer, from byte `offset` on.
    ///
    /// # Errors
    /// When the buffer lacks `COPY_DST` or is too short, or when the offset or the array's size
    /// in bytes is not a multiple of four. This does not wait, so an index out of range is an error
    /// here only if it is known already, and otherwise from [`check`](crate::Device::check).
    pub fn write_to(&self, buffer: &wgpu::Buffer, offset: u64) -> Result<()> {
        let bytes = self.node.bytes();
        check_range("write_to", buffer, BufferUsages::COPY_DST, offset, bytes)?;
        self.copy_to("write_to", buffer, offset, bytes)
    }

    /// Copies the elements into a new buffer, which has `usage` and `COPY_DST`. Its size is rounded
    /// up to a multiple of four bytes.
    pub fn to_buffer(&self, usage: BufferUsages) -> Result<wgpu::Buffer> {
        let (bytes, usage) =
            (self.node.bytes().next_multiple_of(4), usage | BufferUsages::COPY_DST);
        self.eval()?;
        let buffer = self.device.gpu().new_buffer("to_buffer", bytes, usage)?;
        self.copy_to("to_buffer", &buffer, 0, bytes).map(|()| buffer)
    }

    /// Lends the array's own memory, with no copy, as a vertex buffer, a read-only storage buffer or
    /// the source of a copy. `submit` must submit all the commands that use it, and none may write it.
    /// A borrowed buffer has only the usages that the application gave it.
    ///
    /// # Errors
    /// When the array is empty, and for anything that an evaluation can fail by.
    pub fn with_buffer<R>(&self, submit: impl FnOnce(wgpu::BufferSlice<'_>) -> R) -> Result<R> {
        let contents = self.stored()?;
        let contents =
            contents.ok_or_else(|| Error::invalid("with_buffer", "the array is empty"))?;
        let bytes = self.node.bytes().next_multiple_of(4);
        self.device.gpu().lend(contents, |buffer| submit(buffer.slice(..bytes)))
    }

    /// Copies elements out of a buffer, from byte `offset` on.
    ///
    /// # Errors
    /// When the buffer lacks `COPY_SRC` or is too short, or the offset is not a multiple of four.
    pub fn from_buffer(
        device: &Device,
        buffer: &wgpu::Buffer,
        offset: u64,
        shape: impl IntoShape,
        dtype: DType,
    ) -> Result<DynArray> {
        let (op, shape) = ("from_buffer", args::shape("from_buffer", shape)?);
        let bytes = (count(&shape) * dtype.size() as u64).next_multiple_of(4);
        check_range(op, buffer, BufferUsages::COPY_SRC, offset, bytes)?;
        let copy = |encoder: &mut wgpu::CommandEncoder, own: &wgpu::Buffer| {
            encoder.copy_buffer_to_buffer(buffer, offset, own, 0, bytes);
        };
        let provide = |_| device.gpu().import(op, bytes, &copy);
        DynArray::imported(device, &shape, as_stored(dtype), provide)?.reinterpret(dtype)
    }

    /// The elements at the start of a buffer, which kernels read where they are and never write.
    ///
    /// **You promise** not to write, map or destroy the buffer until what is computed from it has been
    /// evaluated and then submitted, as by [`check`](crate::Device::check). Otherwise results may have
    /// either contents, or the device may fail. The array, its clones and its views, evaluated or not,
    /// are the buffer itself for as long as they live; [`from_buffer`](Self::from_buffer) keeps a copy.
    ///
    /// Kernels read 32 bytes at a time, so a buffer that ends before such a boundary is copied.
    ///
    /// # Errors
    /// When the buffer lacks `STORAGE` or `COPY_SRC`, or is too short.
    pub fn borrow_buffer(
        device: &Device,
        buffer: &wgpu::Buffer,
        shape: impl IntoShape,
        dtype: DType,
    ) -> Result<DynArray> {
        let (op, shape) = ("borrow_buffer", args::shape("borrow_buffer", shape)?);
        let bytes = (count(&shape) * dtype.size() as u64).next_multiple_of(4);
        check_range(op, buffer, BufferUsages::STORAGE | BufferUsages::COPY_SRC, 0, bytes)?;
        if padded(bytes) > buffer.size() {
            return DynArray::from_buffer(device, buffer, 0, &shape[..], dtype);
        }
        let provide = |_| Ok(Arc::new(Buffer::borrowed(buffer)));
        DynArray::imported(device, &shape, as_stored(dtype), provide)?.reinterpret(dtype)
    }

    fn copy_to(
        &self,
        op: &'static str,
        buffer: &wgpu::Buffer,
        offset: u64,
        bytes: u64,
    ) -> Result<()> {
        let copy = |encoder: &mut wgpu::CommandEncoder, own: &wgpu::Buffer| {
            encoder.copy_buffer_to_buffer(own, 0, buffer, offset, bytes);
        };
        self.stored()?.map_or(Ok(()), |contents| self.device.gpu().export(op, contents, &copy))
    }
}

/// The dtype under which to take in another program's bytes. Kernels count on a `bool` being 0 or
/// 1, which those bytes need not be.
fn as_stored(dtype: DType) -> DType {
    if dtype == DType::Bool { DType::U8 } else { dtype }
}

fn check_range(
    op: &'static str,
    buffer: &wgpu::Buffer,
    usage: BufferUsages,
    offset: u64,
    bytes: u64,
) -> Result<()> {
    let (missing, room) = ((usage - buffer.usage()).iter_names().next(), buffer.size());
    let reason = if let Some((name, _)) = missing {
        format!("the buffer lacks the usage {name}")
    } else if !(bytes | offset).is_multiple_of(4) {
        format!("offset {offset} and size {bytes} must be multiples of 4 bytes")
    } else if offset.saturating_add(bytes) > room {
        format!("{bytes} bytes at offset {offset} overrun a buffer of {room} bytes")
    } else {
        return Ok(());
    };
    Err(Error::invalid(op, reason))
}
