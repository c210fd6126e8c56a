//! Evaluating typed arrays and getting their elements out.

use super::Array;
use crate::dtype::Element;
use crate::error::{Error, Result};
use crate::eval::Explanation;
use crate::ops::Pending;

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
        self.device().block_on(self.with_elements(<[T]>::to_vec))
    }

    /// Waits for the elements, and copies them into a slice of just their number.
    #[cfg(not(target_family = "wasm"))]
    pub fn copy_to_slice(&self, slice: &mut [T]) -> Result<()> {
        self.device().block_on(self.fill("copy_to_slice", slice))
    }

    /// Waits for the only element of an array that has one.
    #[cfg(not(target_family = "wasm"))]
    pub fn item(&self) -> Result<T> {
        self.device().block_on(self.only_element())
    }

    /// As `to_vec`, without blocking the thread.
    pub async fn read(&self) -> Result<Vec<T>> {
        self.device().drive(self.with_elements(<[T]>::to_vec)).await
    }

    /// As `copy_to_slice`, without blocking the thread.
    pub async fn read_into(&self, slice: &mut [T]) -> Result<()> {
        self.device().drive(self.fill("read_into", slice)).await
    }

    /// As `item`, without blocking the thread.
    pub async fn read_item(&self) -> Result<T> {
        self.device().drive(self.only_element()).await
    }

    /// Queues a read now, whose result a frame loop can [`poll`](Pending::poll) for later.
    ///
    /// ```
    /// # let gpu = wgarray::Device::new()?;
    /// let mut total = gpu.arange(0, 100, 1).sum(..).start_read();
    /// let total = loop {
    ///     match total.poll()? {
    ///         Some(total) => break total,
    ///         None => std::thread::yield_now(), // draw a frame
    ///     }
    /// };
    /// assert_eq!(total, [4950]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    pub fn start_read(&self) -> Pending<Vec<T>> {
        self.inner.start_reading(|bytes| typed(bytes).map(<[T]>::to_vec))
    }

    async fn fill(&self, op: &'static str, slice: &mut [T]) -> Result<()> {
        self.expect_size(op, slice.len())?;
        self.with_elements(|elements| slice.copy_from_slice(elements)).await
    }

    async fn only_element(&self) -> Result<T> {
        self.expect_size("item", 1)?;
        self.with_elements(|elements| elements[0]).await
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

    async fn with_elements<R>(&self, consume: impl FnOnce(&[T]) -> R) -> Result<R> {
        self.inner.with_bytes(|bytes| typed(bytes).map(consume)).await?
    }
}

fn typed<T: Element>(bytes: &[u8]) -> Result<&[T]> {
    match bytes {
        // An empty slice of bytes need not be aligned.
        [] => Ok(&[]),
        _ => bytemuck::checked::try_cast_slice(bytes).map_err(Error::device),
    }
}
