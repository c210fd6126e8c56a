//! The three ways to get the result of a future that needs the device: block, await or poll. Reads
//! and `Pending` call them. Natively, wgpu answers only while someone polls it. The future for the
//! end of all queued work is here too, and so is the wait for room in the queue.

use std::time::Duration;

use futures_channel::oneshot;
use futures_util::FutureExt;

use super::background::polling;
use super::handle::Gpu;
use super::interrupt::{check_interrupt, is_interruptible};
use super::staging::Staging;
use crate::error::{Error, Result};

/// The longest wait between two checks for an interrupt.
const PATIENCE: Duration = Duration::from_millis(50);

impl Gpu {
    /// Waits until the queue has room for another batch, unless the work is interrupted. Without
    /// interrupts a submission does this waiting. The caller must not hold the graph's lock.
    pub(crate) fn pause(&self) -> Result<()> {
        while is_interruptible() {
            check_interrupt()?;
            let Some(batch) = self.0.queue.lock().overdue(self.context()) else { break };
            while !self.context().wait_for(&batch, PATIENCE) {
                check_interrupt()?;
            }
        }
        Ok(())
    }

    /// Runs `work` on this thread, which sleeps while the device is busy.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn block_on<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            if let Some(result) = work.as_mut().now_or_never() {
                return result;
            }
            self.context().errors.check()?;
            self.context().poll(wgpu::PollType::wait_indefinitely());
        }
    }

    /// Runs `work` on any executor, while the device's polling thread does the sleeping.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) async fn drive<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            if let Some(result) = work.as_mut().now_or_never() {
                return result;
            }
            self.context().errors.check()?;
            self.0.poller.wait(&self.0.context)?.await;
        }
    }

    /// Returns `work` as it is, because the browser's event loop delivers the answers.
    #[cfg(target_family = "wasm")]
    pub(crate) fn drive<F>(&self, work: F) -> F {
        work
    }

    /// Takes `work` as far as it goes without waiting or compiling.
    pub(crate) fn advance<T>(
        &self,
        work: &mut (impl Future<Output = Result<T>> + Unpin),
    ) -> Option<Result<T>> {
        let mut step = || polling(|| work.now_or_never());
        step().or_else(|| {
            self.context().poll(wgpu::PollType::Poll);
            step().or_else(|| self.context().errors.check().err().map(Err))
        })
    }

    /// Ends once all the work queued so far has run, and its errors are known.
    pub(super) fn finish(&self) -> impl Future<Output = Result<()>> + use<> {
        let pending = {
            let mut queue = self.0.queue.lock();
            queue.submit(self.context());
            self.context().errors.pending()
        };
        let (gpu, (sender, done)) = (self.clone(), oneshot::channel());
        self.wgpu_queue().on_submitted_work_done(move || _ = sender.send(()));
        // On an application's device the lost callback is not ours, but a loss also makes a map
        // fail.
        let probe = (!self.context().errors.has_lost_callback)
            .then(|| Staging::new(self.context(), 4).ok())
            .flatten();
        async move {
            let done = done.await;
            if let Some(probe) = probe {
                probe
                    .map(gpu.context())
                    .await
                    .inspect_err(|error| gpu.context().errors.fail(error.clone()))?;
            }
            gpu.context().errors.wait_for(pending).await?;
            done.map_err(|_| Error::device("its work never finished"))
        }
    }
}
