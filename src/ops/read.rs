//! Evaluating arrays and getting their elements out.

use super::{DynArray, common_device};
use crate::error::{Error, Result};
use crate::eval::{Explanation, evaluate, explain};
use crate::gpu::{Contents, Device, Wait};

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
        pollster::block_on(self.with_bytes(Wait::Block, <[u8]>::to_vec))
    }

    /// As `to_bytes`, without blocking the thread.
    pub async fn read_bytes(&self) -> Result<Vec<u8>> {
        self.with_bytes(Wait::Yield, <[u8]>::to_vec).await
    }

    pub(crate) async fn with_bytes<T>(
        &self,
        wait: Wait,
        consume: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let (Some(buffer), bytes) = (self.stored()?, self.node.bytes()) else {
            return Ok(consume(&[]));
        };
        self.device.download(buffer, bytes, wait, |mapped| consume(&mapped[..bytes as usize])).await
    }

    /// What the device holds of this array, unless the array is empty.
    pub(super) fn stored(&self) -> Result<Option<Contents>> {
        evaluate(&self.device, [&self.node])?;
        let owner = self.node.owner();
        Ok(owner.buffer().map(|buffer| (buffer, owner.fault())))
    }
}
