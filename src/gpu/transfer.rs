//! Moving bytes between the host and arrays: the uploads and downloads that `ops` calls.

use std::ops::Range;
use std::sync::Arc;

#[cfg(not(target_family = "wasm"))]
use futures_channel::oneshot;

use super::context::Context;
use super::errors::ErrorScope;
use super::handle::Gpu;
use super::pool::Buffer;
use super::staging::{Mapped, Staging};
use crate::error::Result;
use crate::program::DeferredError;

/// The buffer of an array, and the deferred error of the checks behind it.
pub(crate) type Contents = (Arc<Buffer>, Option<DeferredError>);

impl Gpu {
    pub(crate) fn upload(&self, data: &[u8]) -> Result<Arc<Buffer>> {
        let buffer = self.upload_target(data.len() as u64)?;
        #[cfg(not(target_family = "wasm"))]
        if self.write_directly(&buffer, data)? {
            return Ok(buffer);
        }
        let part_bytes = self.context().profile.upload_part_bytes;
        for (part, n) in data.chunks(part_bytes as usize).zip(0..) {
            self.write_part(&buffer, n * part_bytes, part, data.len() as u64)?;
        }
        Ok(buffer)
    }

    /// The buffer for an upload of so many bytes.
    pub(crate) fn upload_target(&self, bytes: u64) -> Result<Arc<Buffer>> {
        self.unused_by_open_batch(bytes, Context::allocate_for_upload)
    }

    /// Uploads `bytes` bytes, which `read` provides one part after another.
    #[cfg(feature = "safetensors")]
    pub(crate) fn upload_from(
        &self,
        bytes: u64,
        mut read: impl FnMut(&mut [u8]) -> Result<()>,
    ) -> Result<Arc<Buffer>> {
        let buffer = self.unused_by_open_batch(bytes, Context::allocate)?;
        let mut part = vec![0; bytes.min(self.context().profile.upload_part_bytes) as usize];
        for offset in (0..bytes).step_by(part.len()) {
            part.truncate((bytes - offset).min(part.len() as u64) as usize);
            read(&mut part)?;
            self.write_part(&buffer, offset, &part, bytes)?;
        }
        Ok(buffer)
    }

    /// Writes a part of an upload whose whole size is `bytes`. Each part after the first is
    /// submitted at once, which frees its staging memory.
    fn write_part(&self, buffer: &Buffer, offset: u64, part: &[u8], bytes: u64) -> Result<()> {
        let write = |raw: &wgpu::Buffer| {
            let (words, odd) = part.split_at(part.len() / 4 * 4);
            self.wgpu_queue().write_buffer(raw, offset, words);
            if !odd.is_empty() {
                let mut last = [0; 4];
                last[..odd.len()].copy_from_slice(odd);
                self.wgpu_queue().write_buffer(raw, offset + words.len() as u64, &last);
            }
        };
        if offset == 0 {
            return self.stage_write(buffer, bytes, ErrorScope::None, write);
        }
        let mut queue = self.0.queue.lock();
        self.context().guard(ErrorScope::None, part.len() as u64, || write(&buffer.raw))?;
        queue.count_upload(part.len() as u64);
        queue.submit(self.context());
        Ok(())
    }

    /// Copies `data` into a mapping of the buffer, and says whether it could. While the device is busy,
    /// its work may still use a recycled buffer, and a staged write spares the host the wait.
    #[cfg(not(target_family = "wasm"))]
    fn write_directly(&self, buffer: &Buffer, data: &[u8]) -> Result<bool> {
        let (context, raw) = (self.context(), &buffer.raw);
        if !raw.usage().contains(wgpu::BufferUsages::MAP_WRITE)
            || !context.poll(wgpu::PollType::Poll)
        {
            return Ok(false);
        }
        let (bytes, (sender, answer)) = (data.len().next_multiple_of(4) as u64, oneshot::channel());
        context.guard(ErrorScope::None, bytes, || {
            raw.map_async(wgpu::MapMode::Write, ..bytes, |result| drop(sender.send(result)));
        })?;
        context.poll(wgpu::PollType::Poll);
        let mapped = self.block_on(async { Ok(answer.await.ok().and_then(Result::ok)) })?;
        let Some(mut view) = mapped.and_then(|()| raw.get_mapped_range_mut(..bytes).ok()) else {
            return Ok(false);
        };
        view.slice(..data.len()).copy_from_slice(data);
        view.slice(data.len()..).fill(0);
        drop(view);
        context.guard(ErrorScope::None, bytes, || raw.unmap()).map(|()| true)
    }

    /// A buffer of at least `bytes`, which `fill` writes straight through the device's queue.
    #[cfg(target_family = "wasm")]
    pub(crate) fn fill(
        &self,
        bytes: u64,
        scope: ErrorScope,
        fill: impl FnOnce(&wgpu::Buffer),
    ) -> Result<Arc<Buffer>> {
        let buffer = self.unused_by_open_batch(bytes, Context::allocate)?;
        self.stage_write(&buffer, bytes, scope, fill).map(|()| buffer)
    }

    /// A buffer for an upload. A write through the queue overtakes the open batch, so that batch
    /// must not use the buffer.
    fn unused_by_open_batch(
        &self,
        bytes: u64,
        allocate: fn(&Context, u64, u64) -> Result<Arc<Buffer>>,
    ) -> Result<Arc<Buffer>> {
        self.context().notice_loss();
        if self.context().pool.awaits_submission(bytes) {
            self.start_queued();
        }
        self.with_room(|| {
            let batch = self.0.queue.lock().batch();
            allocate(self.context(), bytes, batch)
        })
    }

    /// Has `write` write `bytes` to a buffer through the device's queue.
    fn stage_write(
        &self,
        buffer: &Buffer,
        bytes: u64,
        scope: ErrorScope,
        write: impl FnOnce(&wgpu::Buffer),
    ) -> Result<()> {
        let mut queue = self.0.queue.lock();
        self.context().guard(scope, bytes, || write(&buffer.raw))?;
        // To map a buffer with a write pending, wgpu would make a submission that has no receipt.
        if buffer.raw.usage().contains(wgpu::BufferUsages::MAP_WRITE) {
            buffer.used_in(queue.batch());
        }
        // Each write holds staging memory, at least a page of it, until its batch has run.
        queue.count_upload(bytes.max(self.context().profile.least_staging_bytes));
        queue.submit_if_due(self.context());
        Ok(())
    }

    /// Queues a copy of some bytes of a buffer for the host. The future submits the copy, unless
    /// something else has by then.
    ///
    /// Even unified memory needs this copy. An array's memory may be uncached for the host, and while
    /// it was mapped, no thread could submit work that reads the array.
    pub(crate) fn download(
        &self,
        (buffer, deferred): Contents,
        bytes: Range<u64>,
    ) -> Result<impl Future<Output = Result<Mapped>> + use<>> {
        let staging = self.with_room(|| Staging::new(self.context(), bytes.end - bytes.start))?;
        let batch = self.0.queue.lock().stage(self.context(), &buffer, bytes.start, &staging);
        let (gpu, shaders, overrun) = (self.clone(), buffer.unconfirmed(), buffer.overrun());
        Ok(async move {
            let pending = {
                let mut queue = gpu.0.queue.lock();
                if queue.batch() == batch {
                    queue.submit(gpu.context());
                }
                gpu.context().errors.pending()
            };
            let mapped = staging.map(gpu.context()).await;
            gpu.context().errors.wait_for(pending).await?;
            // On an application's device, this is the only sign of a loss.
            let mapped = mapped.inspect_err(|error| gpu.context().errors.fail(error.clone()))?;
            gpu.context().errors.report(&shaders, [overrun, deferred]).map(|()| mapped)
        })
    }

    /// Starts the work that is queued, so that the device does it while the host is busy.
    pub(crate) fn start_queued(&self) {
        self.0.queue.lock().submit(self.context());
    }
}
