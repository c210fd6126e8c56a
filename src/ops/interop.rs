//! Exchanging elements with the buffers of an application.

use super::DynArray;
use crate::error::{Error, Result};

impl DynArray {
    /// Copies the elements into a buffer of the same wgpu device, from byte `offset` on. The copy
    /// is submitted before this returns, so the application's later submissions see it.
    ///
    /// # Errors
    /// When the buffer lacks `COPY_DST` or is too short, or when the offset or the array's size
    /// in bytes is not a multiple of four. This does not wait, so an index out of range is an error
    /// here only if it is known already, and otherwise from [`check`](crate::Device::check).
    pub fn write_to(&self, buffer: &wgpu::Buffer, offset: u64) -> Result<()> {
        let (bytes, room) = (self.node.bytes(), buffer.size());
        let refuse = |reason| Err(Error::invalid("write_to", reason));
        if !buffer.usage().contains(wgpu::BufferUsages::COPY_DST) {
            return refuse("the buffer lacks the usage COPY_DST".into());
        }
        if !(bytes | offset).is_multiple_of(4) {
            return refuse(format!(
                "offset {offset} and size {bytes} must be multiples of 4 bytes"
            ));
        }
        if offset.saturating_add(bytes) > room {
            return refuse(format!(
                "{bytes} bytes at offset {offset} overrun a buffer of {room} bytes"
            ));
        }
        self.stored()?.map_or(Ok(()), |source| self.device.export(source, bytes, buffer, offset))
    }
}

/// For the JavaScript binding. wgpu cannot import a page's buffers, so the page is handed ours.
#[cfg(target_family = "wasm")]
#[doc(hidden)]
impl DynArray {
    /// The array whose elements `fill` writes through the queue. An empty one needs no call.
    /// A fill that `may_fail` is watched for errors.
    pub fn filled_by(
        device: &crate::gpu::Device,
        shape: &[usize],
        dtype: crate::dtype::DType,
        may_fail: bool,
        fill: impl FnOnce(&wgpu::Buffer),
    ) -> Result<DynArray> {
        let risk = if may_fail { crate::gpu::Risk::Any } else { crate::gpu::Risk::None };
        DynArray::imported(device, shape, dtype, |bytes| device.import(bytes, risk, fill))
    }

    /// Lends the elements to commands that `submit` submits, unless there are none.
    pub fn lend<T>(&self, submit: impl FnOnce(&wgpu::Buffer) -> T) -> Result<Option<T>> {
        self.stored()?.map(|buffer| self.device.lend(buffer, submit)).transpose()
    }

    /// Lends the elements to the host, padded to whole words, unless there are none.
    pub async fn map<T>(&self, consume: impl FnOnce(&wgpu::BufferView) -> T) -> Result<Option<T>> {
        let Some(buffer) = self.stored()? else { return Ok(None) };
        let wait = crate::gpu::Wait::Yield;
        self.device.download(buffer, self.node.bytes(), wait, consume).await.map(Some)
    }
}
