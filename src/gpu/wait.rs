//! The three ways to wait for the device. Natively, wgpu answers only while someone polls it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use futures_util::FutureExt;

use super::Gpu;
use crate::error::{Error, Result};

#[cfg(not(target_family = "wasm"))]
pub(crate) type BoxFuture<T> = futures_util::future::BoxFuture<'static, T>;
#[cfg(target_family = "wasm")]
pub(crate) type BoxFuture<T> = futures_util::future::LocalBoxFuture<'static, T>;

impl Gpu {
    /// Runs `work` on this thread, which sleeps while the device is busy.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn block_on<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            if let Some(result) = work.as_mut().now_or_never() {
                return result;
            }
            self.0.errors.check()?;
            self.poll(wgpu::PollType::wait_indefinitely());
        }
    }

    /// Runs `work` on any executor, while another thread does the sleeping.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) async fn drive<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            if let Some(result) = work.as_mut().now_or_never() {
                return result;
            }
            self.0.errors.check()?;
            let (gpu, (sender, idle)) = (self.clone(), futures_channel::oneshot::channel());
            let sleep = move || {
                gpu.poll(wgpu::PollType::wait_indefinitely());
                drop(gpu);
                sender.send(())
            };
            std::thread::Builder::new()
                .name("wgarray".into())
                .spawn(sleep)
                .map_err(Error::device)?;
            _ = idle.await;
        }
    }

    /// The browser's event loop delivers the answers.
    #[cfg(target_family = "wasm")]
    pub(crate) fn drive<F>(&self, work: F) -> F {
        work
    }

    /// Takes `work` as far as it goes without waiting.
    pub(crate) fn advance<T>(
        &self,
        work: &mut (impl Future<Output = Result<T>> + Unpin),
    ) -> Option<Result<T>> {
        work.now_or_never().or_else(|| {
            self.poll(wgpu::PollType::Poll);
            work.now_or_never().or_else(|| self.0.errors.check().err().map(Err))
        })
    }

    pub(super) fn poll(&self, how: wgpu::PollType) {
        // A browser needs no polling, and takes a wait for an error.
        if cfg!(target_family = "wasm") {
            return;
        }
        let poll = || self.wgpu_device().poll(how).map_err(Error::device);
        // wgpu panics when a driver reports a loss in the middle of a wait.
        let lost = |_| Err(Error::device("it was lost during a wait"));
        if let Err(error) = catch_unwind(AssertUnwindSafe(poll)).unwrap_or_else(lost) {
            self.0.errors.fail(error);
        }
    }
}
