//! Moving bytes between the host, arrays and the application's buffers and textures. `ops` calls
//! the uploads and downloads, and `interop` the rest.

use std::ops::Range;
use std::sync::Arc;

use futures_channel::oneshot;

use super::errors::ErrorScope;
use super::handle::Gpu;
use super::pool::Buffer;
use super::staging::{Mapped, Staging};
use crate::error::{Error, Result};
use crate::program::DeferredError;

/// The buffer of an array, and the deferred error of the checks behind it.
pub(crate) type Contents = (Arc<Buffer>, Option<DeferredError>);

/// A command on one of our buffers and something of the application's, which wgpu may refuse.
type Exchange<'a> = &'a dyn Fn(&mut wgpu::CommandEncoder, &wgpu::Buffer);

impl Gpu {
    pub(crate) fn upload(&self, data: &[u8]) -> Result<Arc<Buffer>> {
        let part_bytes = self.context().profile.upload_part_bytes;
        let (first, rest) = data.split_at(data.len().min(part_bytes as usize));
        let write = |buffer: &wgpu::Buffer, offset: u64, part: &[u8]| {
            let (words, odd) = part.split_at(part.len() / 4 * 4);
            self.wgpu_queue().write_buffer(buffer, offset, words);
            if !odd.is_empty() {
                let mut last = [0; 4];
                last[..odd.len()].copy_from_slice(odd);
                self.wgpu_queue().write_buffer(buffer, offset + words.len() as u64, &last);
            }
        };
        let buffer =
            self.fill(data.len() as u64, ErrorScope::None, |buffer| write(buffer, 0, first))?;
        for (part, n) in rest.chunks(part_bytes as usize).zip(1..) {
            let (mut queue, bytes) = (self.0.queue.lock(), part.len() as u64);
            let write = || write(&buffer.raw, n * part_bytes, part);
            self.context().guard(ErrorScope::None, bytes, write)?;
            queue.account(bytes);
            queue.submit(self.context());
        }
        Ok(buffer)
    }

    /// A buffer of at least `bytes`, which `fill` writes straight through the device's queue.
    pub(crate) fn fill(
        &self,
        bytes: u64,
        scope: ErrorScope,
        fill: impl FnOnce(&wgpu::Buffer),
    ) -> Result<Arc<Buffer>> {
        self.context().notice_loss();
        // A write overtakes the open batch, so it needs a buffer which that batch does not use.
        if self.context().pool.awaits_submission(bytes) {
            self.start_queued();
        }
        let buffer = self.with_room(|| {
            let batch = self.0.queue.lock().batch();
            self.context().allocate(bytes, batch)
        })?;
        let mut queue = self.0.queue.lock();
        self.context().guard(scope, bytes, || fill(&buffer.raw))?;
        // Each write holds staging memory, at least a page of it, until its batch has run.
        queue.account(bytes.max(self.context().profile.least_staging_bytes));
        queue.submit_if_due(self.context());
        Ok(buffer)
    }

    /// Queues a copy of some bytes of a buffer for the host. The future submits the copy, unless
    /// something else has by then.
    pub(crate) fn download(
        &self,
        (buffer, deferred): Contents,
        bytes: Range<u64>,
    ) -> Result<impl Future<Output = Result<Mapped>> + use<>> {
        let staging = self.with_room(|| Staging::new(self.context(), bytes.end - bytes.start))?;
        let batch = self.0.queue.lock().stage(self.context(), &buffer, bytes.start, &staging);
        let (gpu, shaders) = (self.clone(), buffer.unconfirmed());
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
            gpu.context().errors.report(&shaders, deferred).map(|()| mapped)
        })
    }

    /// Starts the work that is queued, so that the device does it while the host is busy.
    pub(crate) fn start_queued(&self) {
        self.0.queue.lock().submit(self.context());
    }

    /// Submits the open batch, and lends a buffer to commands that `submit` submits by itself.
    pub(crate) fn lend<T>(
        &self,
        (buffer, deferred): Contents,
        submit: impl FnOnce(&wgpu::Buffer) -> T,
    ) -> Result<T> {
        self.0.queue.lock().submit(self.context());
        self.context().errors.check()?;
        self.context().errors.report(&buffer.unconfirmed(), deferred).map(|()| submit(&buffer.raw))
    }

    /// Submits the open batch, ending with a command that reads an array's buffer.
    pub(crate) fn export(
        &self,
        op: &'static str,
        contents: Contents,
        copy: Exchange<'_>,
    ) -> Result<()> {
        self.context().errors.check()?;
        self.context().errors.report(&contents.0.unconfirmed(), contents.1)?;
        let last = |encoder: &mut _| copy(encoder, &contents.0.raw);
        let submitted = self.0.queue.lock().submit_with(self.context(), Some(&last));
        self.context().errors.check()?;
        submitted.map_err(|error| refused(op, error))
    }

    /// Submits the open batch, ending with a command that fills a new buffer of `bytes`.
    pub(crate) fn import(
        &self,
        op: &'static str,
        bytes: u64,
        copy: Exchange<'_>,
    ) -> Result<Arc<Buffer>> {
        let buffer = self.allocate(bytes)?;
        self.export(op, (buffer.clone(), None), copy).map(|()| buffer)
    }

    /// A buffer that is the application's to keep.
    pub(crate) fn new_buffer(
        &self,
        op: &'static str,
        size: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer> {
        let create =
            || self.context().create_buffer("wgarray result", size, usage, ErrorScope::Any);
        self.with_room(create)
            .or_else(|error| self.context().errors.check().and(Err(refused(op, error))))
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
        // The lost callback of an application's device is not ours, but a map fails too.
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

/// wgpu's objection to something of the application's, which leaves the device as it was.
fn refused(op: &'static str, error: Error) -> Error {
    match error {
        Error::Device { cause } => Error::invalid(op, format!("wgpu refused it: {cause}")),
        other => other,
    }
}
