//! Evaluating typed arrays and getting their elements out.

use super::Array;
use crate::device::{Device, Pending};
use crate::dtype::Element;
#[cfg(not(target_family = "wasm"))]
use crate::error::located;
use crate::error::{Error, Result};
use crate::eval::Explanation;

/// Getting results. Each of these fails when the array is too large for the device, when memory
/// runs out, or when the device has failed; a failure never reads back as zeros.
impl<T: Element> Array<T> {
    /// Queues the work that stores this array on the device, in row-major order, and returns the
    /// array. It does not wait. See also [`Device::eval`](crate::Device::eval).
    #[track_caller]
    pub fn eval(&self) -> Result<Array<T>> {
        self.inner.eval().map(Array::new)
    }

    /// The kernels that evaluating this array would run now. It runs nothing.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.array::<f32>(&[1.0, 2.0, 3.0], 3)?;
    /// let y = (x.square() + 1.0) * 0.5;
    /// assert_eq!(y.explain().kernels.len(), 1);
    /// y.eval()?; // queues the kernel
    /// gpu.sync()?; // waits for it, where `gpu.check()?` would only start it
    /// assert!(y.explain().kernels.is_empty());
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[must_use]
    pub fn explain(&self) -> Explanation {
        self.inner.explain()
    }

    /// Waits for the elements, and returns them in row-major order.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # let gpu = Device::new()?;
    /// let x = gpu.arange(1, 4, 1);
    /// assert_eq!((x.to_vec()?, x.sum(..).item()?), (vec![1, 2, 3], 6));
    /// let mut host = [0; 3];
    /// x.copy_to_slice(&mut host)?;
    /// assert_eq!(host, [1, 2, 3]);
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    #[cfg(not(target_family = "wasm"))]
    #[track_caller]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        located(self.device().gpu().block_on(self.inner.elements()))
    }

    /// Waits for the elements, and copies them into a slice of just their number.
    #[cfg(not(target_family = "wasm"))]
    #[track_caller]
    pub fn copy_to_slice(&self, slice: &mut [T]) -> Result<()> {
        located(self.device().gpu().block_on(self.fill("copy_to_slice", slice)))
    }

    /// Waits for the only element of an array that has one.
    #[cfg(not(target_family = "wasm"))]
    #[track_caller]
    pub fn item(&self) -> Result<T> {
        located(self.device().gpu().block_on(self.only_element()))
    }

    /// As `to_vec`, without blocking the thread.
    ///
    /// ```
    /// # use wgarray::prelude::*;
    /// # pollster::block_on(async {
    /// let gpu = Device::request().await?;
    /// let x = gpu.array(&[1, 2, 3], 3)?;
    /// assert_eq!(x.read().await?, [1, 2, 3]);
    /// assert_eq!(x.read_text().await?, "[1 2 3]");
    /// assert_eq!(x.to_device(&gpu).await?.shape(), [3]);
    /// gpu.sync_async().await?;
    /// # Ok::<(), wgarray::Error>(()) }).unwrap();
    /// ```
    pub async fn read(&self) -> Result<Vec<T>> {
        self.device().gpu().drive(self.inner.elements()).await
    }

    /// As `copy_to_slice`, without blocking the thread.
    pub async fn read_into(&self, slice: &mut [T]) -> Result<()> {
        self.device().gpu().drive(self.fill("read_into", slice)).await
    }

    /// As `item`, without blocking the thread.
    pub async fn read_item(&self) -> Result<T> {
        self.device().gpu().drive(self.only_element()).await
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
        Pending::on(self.device(), self.inner.elements())
    }

    /// The same array on another device, by way of the host: `x.to_device(&other).wait()?`.
    pub fn to_device(&self, device: &Device) -> Pending<Array<T>> {
        self.inner.to_device(device).map(Array::new)
    }

    async fn fill(&self, op: &'static str, slice: &mut [T]) -> Result<()> {
        self.expect_size(op, slice.len())?;
        let copy = |at: &mut usize, part: &[T]| {
            slice[*at..][..part.len()].copy_from_slice(part);
            *at += part.len();
            Ok(())
        };
        self.inner.parts(0, copy).await.map(drop)
    }

    async fn only_element(&self) -> Result<T> {
        self.expect_size("item", 1)?;
        Ok(self.inner.elements().await?[0])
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
}
