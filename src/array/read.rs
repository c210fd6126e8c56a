//! Evaluating typed arrays and getting their elements out.

use super::Array;
use crate::dtype::Element;
use crate::error::{Error, Result};
use crate::eval::Explanation;
use crate::gpu::Wait;

/// Getting results. Each of these fails when the array is too large for the device, when memory
/// runs out, or when the device has failed; a failure never reads back as zeros.
impl<T: Element> Array<T> {
    /// Queues the work that stores this array on the device, in row-major order, and returns the
    /// array. It does not wait. See also [`Device::eval`](crate::Device::eval).
    pub fn eval(&self) -> Result<Array<T>> {
        self.inner.eval().map(Array::new)
    }

    /// The kernels that evaluating this array would run now. It runs nothing.
    pub fn explain(&self) -> Explanation {
        self.inner.explain()
    }

    /// Waits for the elements, and returns them in row-major order.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        pollster::block_on(self.with_elements(Wait::Block, <[T]>::to_vec))
    }

    /// Waits for the elements, and copies them into a slice of just their number.
    #[cfg(not(target_family = "wasm"))]
    pub fn copy_to_slice(&self, slice: &mut [T]) -> Result<()> {
        pollster::block_on(self.fill("copy_to_slice", Wait::Block, slice))
    }

    /// Waits for the only element of an array that has one.
    #[cfg(not(target_family = "wasm"))]
    pub fn item(&self) -> Result<T> {
        pollster::block_on(self.only_element(Wait::Block))
    }

    /// As `to_vec`, without blocking the thread.
    pub async fn read(&self) -> Result<Vec<T>> {
        self.with_elements(Wait::Yield, <[T]>::to_vec).await
    }

    /// As `copy_to_slice`, without blocking the thread.
    pub async fn read_into(&self, slice: &mut [T]) -> Result<()> {
        self.fill("read_into", Wait::Yield, slice).await
    }

    /// As `item`, without blocking the thread.
    pub async fn read_item(&self) -> Result<T> {
        self.only_element(Wait::Yield).await
    }

    /// Copies the elements into a buffer of the application's, with no trip through the host.
    /// See [`DynArray::write_to`](crate::DynArray::write_to).
    pub fn write_to(&self, buffer: &wgpu::Buffer, offset: u64) -> Result<()> {
        self.inner.write_to(buffer, offset)
    }

    async fn fill(&self, op: &'static str, wait: Wait, slice: &mut [T]) -> Result<()> {
        self.expect_size(op, slice.len())?;
        self.with_elements(wait, |elements| slice.copy_from_slice(elements)).await
    }

    async fn only_element(&self, wait: Wait) -> Result<T> {
        self.expect_size("item", 1)?;
        self.with_elements(wait, |elements| elements[0]).await
    }

    fn expect_size(&self, op: &'static str, expected: usize) -> Result<()> {
        let (shape, size) = (self.shape(), self.size());
        match size == expected as u64 {
            true => Ok(()),
            false => Err(Error::invalid(
                op,
                format!("shape {shape:?} has {size} elements, not {expected}"),
            )),
        }
    }

    async fn with_elements<R>(&self, wait: Wait, consume: impl FnOnce(&[T]) -> R) -> Result<R> {
        let typed = |bytes: &[u8]| match bytes {
            // An empty slice of bytes need not be aligned.
            [] => Ok(consume(&[])),
            _ => bytemuck::checked::try_cast_slice(bytes).map(consume).map_err(Error::device),
        };
        self.inner.with_bytes(wait, typed).await?
    }
}
