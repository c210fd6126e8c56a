//! Lends arrays' buffers to the JavaScript binding, which does the copying, since wgpu cannot
//! import a page's buffers.

use crate::device::Device;
use crate::dtype::DType;
use crate::error::Result;
use crate::ops::DynArray;

/// The array whose elements `fill` writes through the queue. An empty one needs no call.
/// A fill that `may_fail` is watched for errors.
pub fn filled_by(
    device: &Device,
    shape: &[usize],
    dtype: DType,
    may_fail: bool,
    fill: impl FnOnce(&wgpu::Buffer),
) -> Result<DynArray> {
    let risk = if may_fail { crate::gpu::ErrorScope::Any } else { crate::gpu::ErrorScope::None };
    DynArray::imported(device, shape, dtype, |bytes| device.gpu().fill(bytes, risk, fill))
}

/// Lends the elements to commands that `submit` submits, unless there are none.
pub fn lend<T>(array: &DynArray, submit: impl FnOnce(&wgpu::Buffer) -> T) -> Result<Option<T>> {
    array.stored()?.map(|buffer| array.device.gpu().lend(buffer, submit)).transpose()
}

/// Lends the elements to the host, padded to whole words, unless there are none.
pub async fn map<T>(
    array: &DynArray,
    consume: impl FnOnce(&wgpu::BufferView) -> T,
) -> Result<Option<T>> {
    let Some(contents) = array.stored()? else { return Ok(None) };
    Ok(Some(consume(array.device.gpu().download(contents, 0..array.node.bytes())?.await?.view())))
}
