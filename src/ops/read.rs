//! Evaluating arrays and getting their elements out.

use futures_util::future::OptionFuture;

use super::{DynArray, Pending, common_device};
use crate::error::{Error, Result};
use crate::eval::{Explanation, evaluate, explain};
use crate::gpu::{Contents, Device, Mapped, NativeSend};

impl Device {
    /// Evaluates several arrays together, so that they share kernels and passes over their inputs.
    /// It queues the work and does not wait for it.
    ///
    /// ```
    /// # let gpu = wgarray::Device::new()?;
    /// let x = gpu.arange::<f32>(0.0, 1000.0, 1.0).eval()?;
    /// let (low, high, at) = (x.min(..), x.max(..), x.argmax(..));
    /// gpu.eval(&[&low, &high, &at])?; // one pass over x
    /// assert_eq!((low.item()?, high.item()?, at.item()?), (0.0, 999.0, 999));
    /// # Ok::<(), wgarray::Error>(())
    /// ```
    pub fn eval(&self, arrays: &[&dyn AsRef<DynArray>]) -> Result<()> {
        let arrays = || arrays.iter().map(|array| array.as_ref());
        if arrays().len() > 0 && common_device("eval", arrays())? != self {
            return Err(Error::invalid("eval", "the arrays are on another device"));
        }
        evaluate(self, arrays().map(|array| &array.node))
    }
}

impl DynArray {
    /// Queues the work that stores this array on the device, in row-major order, and returns
    /// the array. It does not wait. Reading does this by itself.
    ///
    /// # Errors
    /// When the array is too large, memory runs out or the device has failed.
    pub fn eval(&self) -> Result<DynArray> {
        evaluate(&self.device, [&self.node])?;
        Ok(self.clone())
    }

    /// The kernels that evaluating this array would run now. It runs nothing.
    pub fn explain(&self) -> Explanation {
        explain(&self.device, &self.node)
    }

    /// Waits for the elements, and returns them as [`from_bytes`](Self::from_bytes) takes them.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.device.block_on(self.with_bytes(<[u8]>::to_vec))
    }

    /// As `to_bytes`, without blocking the thread.
    pub async fn read_bytes(&self) -> Result<Vec<u8>> {
        self.device.drive(self.with_bytes(<[u8]>::to_vec)).await
    }

    /// Queues a read of the bytes now, whose result a frame loop can [`poll`](Pending::poll) for.
    pub fn start_read_bytes(&self) -> Pending<Vec<u8>> {
        self.start_reading(|bytes| Ok(bytes.to_vec()))
    }

    pub(crate) fn start_reading<T: 'static>(
        &self,
        consume: impl FnOnce(&[u8]) -> Result<T> + NativeSend + 'static,
    ) -> Pending<T> {
        let (mapped, len) = (self.download(), self.node.bytes() as usize);
        Pending::on(&self.device, async move { consume(contents(&mapped.await?, len)) })
    }

    /// The caller must see to it that the device is polled.
    pub(crate) async fn with_bytes<T>(&self, consume: impl FnOnce(&[u8]) -> T) -> Result<T> {
        Ok(consume(contents(&self.download().await?, self.node.bytes() as usize)))
    }

    /// Queues the evaluation and the copy at once. An empty array maps nothing.
    pub(super) fn download(&self) -> impl Future<Output = Result<Option<Mapped>>> + use<> {
        let start = |contents| self.device.download(contents, self.node.bytes());
        let started = self.stored().and_then(|stored| stored.map(start).transpose());
        async move { OptionFuture::from(started?).await.transpose() }
    }

    /// What the device holds of this array, unless the array is empty.
    pub(super) fn stored(&self) -> Result<Option<Contents>> {
        evaluate(&self.device, [&self.node])?;
        let owner = self.node.owner();
        Ok(owner.buffer().map(|buffer| (buffer, owner.fault())))
    }
}

fn contents(mapped: &Option<Mapped>, len: usize) -> &[u8] {
    mapped.as_ref().map_or(&[], |mapped| &mapped.view()[..len])
}
