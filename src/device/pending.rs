//! Results that the device must first deliver. Reads, masks and the profiler wrap a future in a
//! [`Pending`], which the application waits for, awaits or polls.

use std::fmt;

use futures_util::{FutureExt, TryFutureExt};

use super::handle::Device;
use crate::error::{Error, Result};
use crate::gpu::{BoxFuture, NativeSend};

/// A result that needs an answer from the device. Call [`wait`](Self::wait), `.await` it, or
/// [`poll`](Self::poll) it once a frame. Dropping it is safe at any time.
///
/// Where the result is an array whose shape depends on the data, only a count comes back to the
/// host, and the array is lazy like any other.
///
/// ```
/// # use wgarray::prelude::*;
/// # let gpu = Device::new()?;
/// let x = gpu.array(&[3, -1, 4, -1, 5], 5)?;
/// let positive = x.get(s![x.greater(0)]).wait()?; // or `.await?`
/// assert_eq!(positive.to_vec()?, [3, 4, 5]);
/// # Ok::<(), wgarray::Error>(())
/// ```
#[must_use = "it has no result until it is waited for or polled"]
pub struct Pending<T> {
    work: BoxFuture<Result<T>>,
    /// A result that was known from the start needs none.
    device: Option<Device>,
}

impl<T: 'static> Pending<T> {
    pub(crate) fn on(
        device: &Device,
        work: impl Future<Output = Result<T>> + NativeSend + 'static,
    ) -> Pending<T> {
        Pending { device: Some(device.clone()), work: Box::pin(work) }
    }

    /// A mistake in arguments that name no device.
    pub(crate) fn failed(error: Error) -> Pending<T> {
        Pending { device: None, work: Box::pin(async { Err(error) }) }
    }

    /// Waits for the result.
    ///
    /// # Errors
    /// For a mistake in the arguments, and for anything that a read can fail by.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(self) -> Result<T> {
        match self.device {
            Some(device) => device.gpu().block_on(self.work),
            None => pollster::block_on(self.work),
        }
    }

    /// The result if it has arrived, without waiting for it. Unless the frame has submitted the work
    /// already, a call does. Kernels that the work still lacks are compiled on another thread.
    ///
    /// # Errors
    /// As for `wait`, and when an earlier call has returned the result.
    pub fn poll(&mut self) -> Result<Option<T>> {
        let result = match &self.device {
            Some(device) => device.gpu().advance(&mut self.work),
            None => (&mut self.work).now_or_never(),
        };
        if result.is_some() {
            self.work =
                Box::pin(async { Err(Error::invalid("poll", "the result has been taken")) });
        }
        result.transpose()
    }

    /// This pending result, with `convert` applied to the result.
    pub fn map<U: 'static>(self, convert: fn(T) -> U) -> Pending<U> {
        Pending { device: self.device, work: Box::pin(self.work.map_ok(convert)) }
    }
}

impl<T: NativeSend + 'static> IntoFuture for Pending<T> {
    type Output = Result<T>;
    type IntoFuture = BoxFuture<Result<T>>;

    fn into_future(self) -> Self::IntoFuture {
        let Some(device) = self.device else { return self.work };
        Box::pin(async move { device.gpu().drive(self.work).await })
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pending")
    }
}
