//! A wgpu device with its buffer pool and its errors: what the queue, the pipeline cache and the
//! polling thread need in order to call wgpu.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use wgpu::BufferUsages;

use super::connect::Connection;
use super::errors::{ErrorScope, ErrorTracker};
use super::pool::{Buffer, MAPPABLE, Pool, READBACK, STORAGE};
use crate::error::{Error, Result};
use crate::program::TuningProfile;

pub(super) struct Context {
    pub profile: Arc<TuningProfile>,
    /// Whether arrays may lie in memory that the host can map.
    pub has_unified_memory: bool,
    pub pool: Arc<Pool>,
    pub errors: ErrorTracker,
    /// The last field, so that the device outlives everything made from it.
    pub connection: Connection,
}

#[cfg(test)]
thread_local! {
    /// Whether the driver is to refuse each of this thread's next buffers.
    pub(crate) static REFUSALS: std::cell::RefCell<std::vec::IntoIter<bool>> = Default::default();
}

impl Context {
    pub fn device(&self) -> &wgpu::Device {
        self.connection.device()
    }

    pub fn queue(&self) -> &wgpu::Queue {
        self.connection.queue()
    }

    /// Makes wgpu calls that allocate about `bytes`, and catches their errors.
    pub fn guard<T>(&self, scope: ErrorScope, bytes: u64, calls: impl FnOnce() -> T) -> Result<T> {
        self.errors.guard(self.device(), scope, bytes, calls)
    }

    /// A buffer of at least `bytes` for kernels, which no batch numbered `before` or later has used.
    pub fn allocate(&self, bytes: u64, before: u64) -> Result<Arc<Buffer>> {
        self.pooled(bytes, STORAGE, before).map(Arc::new)
    }

    /// As `allocate`, but a new buffer is one that the host can map, if that is worthwhile.
    pub fn allocate_for_upload(&self, bytes: u64, before: u64) -> Result<Arc<Buffer>> {
        let is_direct = self.has_unified_memory && bytes >= self.profile.direct_upload_bytes;
        self.pooled(bytes, if is_direct { MAPPABLE } else { STORAGE }, before).map(Arc::new)
    }

    /// A buffer that the host can map.
    pub fn readback(&self, bytes: u64) -> Result<Buffer> {
        self.pooled(bytes, READBACK, u64::MAX)
    }

    fn pooled(&self, bytes: u64, usage: BufferUsages, before: u64) -> Result<Buffer> {
        self.pool.take(bytes, usage, before, &|label, size, usage| {
            self.create_buffer(label, size, usage, ErrorScope::Memory)
        })
    }

    /// A new buffer from the driver, which the pool does not count.
    pub fn create_buffer(
        &self,
        label: &str,
        size: u64,
        usage: BufferUsages,
        scope: ErrorScope,
    ) -> Result<wgpu::Buffer> {
        #[cfg(test)]
        if REFUSALS.with_borrow_mut(|refusals| refusals.next()) == Some(true) {
            return Err(Error::out_of_memory(size));
        }
        let label = Some(label);
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        self.guard(scope, size, || self.device_for(usage).create_buffer(&descriptor))
    }

    /// The handle through which to make a buffer. With one handle for all buffers, dropping many
    /// arrays would take quadratic time, so each buffer that cannot be mapped has a handle of its
    /// own.
    #[cfg_attr(target_family = "wasm", expect(unused_variables))]
    fn device_for(&self, usage: BufferUsages) -> wgpu::Device {
        #[cfg(not(target_family = "wasm"))]
        if !usage.intersects(BufferUsages::MAP_READ | BufferUsages::MAP_WRITE) {
            return super::version::new_handle(self.device());
        }
        self.device().clone()
    }

    /// Has wgpu deliver its answers, and says whether all submitted work is known to have run. A poll
    /// that fails marks the device as failed.
    pub fn poll(&self, how: wgpu::PollType) -> bool {
        self.status(how).is_some_and(|status| status.is_ok_and(|status| status.is_queue_empty()))
    }

    /// Waits for a batch, and returns false if it is still running after `timeout`.
    pub fn wait_for(&self, batch: &wgpu::SubmissionIndex, timeout: Duration) -> bool {
        let (submission_index, timeout) = (Some(batch.clone()), Some(timeout));
        !matches!(self.status(wgpu::PollType::Wait { submission_index, timeout }), Some(Err(_)))
    }

    /// The outcome of a poll, unless the poll has failed the device. The only error is a timeout.
    fn status(&self, how: wgpu::PollType) -> Option<Result<wgpu::PollStatus, wgpu::PollError>> {
        // A browser needs no polling, and takes a wait for an error.
        if cfg!(target_family = "wasm") {
            return None;
        }
        let has_timeout = matches!(how, wgpu::PollType::Wait { timeout: Some(_), .. });
        let error = match catch_unwind(AssertUnwindSafe(|| self.device().poll(how))) {
            Ok(status @ Ok(_)) => return Some(status),
            Ok(status @ Err(wgpu::PollError::Timeout)) if has_timeout => return Some(status),
            Ok(Err(error)) => Error::device(error),
            // wgpu panics when a driver reports a loss in the middle of a wait.
            Err(_) => Error::device("it was lost during a wait"),
        };
        self.errors.fail(error);
        None
    }

    /// Fails the device if wgpu has given it up. The lost callback may be the application's, and
    /// after `destroy` it comes only with a later poll. Submissions and uploads call this, since
    /// wgpu drops them in silence on a lost device.
    pub fn notice_loss(&self) {
        #[cfg(not(target_family = "wasm"))]
        if super::version::is_lost(self.device()) {
            self.errors.fail(Error::device("it was lost, or destroyed"));
        }
    }
}
