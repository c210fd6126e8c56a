//! Moving bytes between the host, arrays and the application's buffers and textures.

use std::sync::Arc;

use futures_channel::oneshot;

use super::staging::{Mapped, Staging};
use super::{Buffer, Device, Risk};
use crate::error::{Error, Result};
use crate::program::Fault;

/// The buffer of an array, and the fault of the checks behind it.
pub(crate) type Contents = (Arc<Buffer>, Option<Fault>);

/// A command on one of our buffers and something of the application's, which wgpu may refuse.
type Exchange<'a> = &'a dyn Fn(&mut wgpu::CommandEncoder, &wgpu::Buffer);

impl Device {
    pub(crate) fn upload(&self, data: &[u8]) -> Result<Arc<Buffer>> {
        let (words, rest) = data.split_at(data.len() / 4 * 4);
        self.fill(data.len() as u64, Risk::None, |buffer| {
            self.wgpu_queue().write_buffer(buffer, 0, words);
            if !rest.is_empty() {
                let mut last = [0; 4];
                last[..rest.len()].copy_from_slice(rest);
                self.wgpu_queue().write_buffer(buffer, words.len() as u64, &last);
            }
        })
    }

    /// A buffer of at least `bytes`, which `fill` writes straight through the device's queue.
    pub(crate) fn fill(
        &self,
        bytes: u64,
        risk: Risk,
        fill: impl FnOnce(&wgpu::Buffer),
    ) -> Result<Arc<Buffer>> {
        self.0.health.check()?;
        let mut queue = self.0.queue.lock();
        // A write overtakes the open batch, so it needs a buffer which that batch does not use.
        let buffer = self.0.pool.allocate(self, bytes, queue.batch())?;
        self.0.health.guard(self.wgpu_device(), risk, bytes, || fill(&buffer.raw))?;
        // Each write holds staging memory, at least a page of it, until its batch has run.
        queue.account(bytes.max(64 << 10));
        queue.submit_if_ripe(self);
        Ok(buffer)
    }

    /// Queues a copy of the first `bytes` of a buffer for the host. The future submits it, unless
    /// something else has by then.
    pub(crate) fn download(
        &self,
        (buffer, fault): Contents,
        bytes: u64,
    ) -> Result<impl Future<Output = Result<Mapped>> + use<>> {
        self.0.health.check()?;
        let (device, staging) = (self.clone(), Staging::new(self, bytes)?);
        let batch = self.0.queue.lock().stage(self, &buffer, &staging);
        Ok(async move {
            let undecided = {
                let mut queue = device.0.queue.lock();
                if queue.batch() == batch {
                    queue.submit(&device);
                }
                device.0.health.undecided()
            };
            let mapped = staging.map(&device).await;
            device.0.health.settle(undecided).await?;
            device.0.health.disclose(fault).and(mapped)
        })
    }

    /// Submits the open batch, and lends a buffer to commands that `submit` submits by itself.
    pub(crate) fn lend<T>(
        &self,
        (buffer, fault): Contents,
        submit: impl FnOnce(&wgpu::Buffer) -> T,
    ) -> Result<T> {
        self.0.queue.lock().submit(self);
        self.0.health.check()?;
        self.0.health.disclose(fault).map(|()| submit(&buffer.raw))
    }

    /// Submits the open batch, ending with a command that reads an array's buffer.
    pub(crate) fn export(&self, (buffer, fault): Contents, copy: Exchange<'_>) -> Result<()> {
        self.0.health.check()?;
        self.0.health.disclose(fault)?;
        self.0.queue.lock().submit_with(self, Some(&|encoder| copy(encoder, &buffer.raw)))
    }

    /// Submits the open batch, ending with a command that fills a new buffer of `bytes`.
    pub(crate) fn import(&self, bytes: u64, copy: Exchange<'_>) -> Result<Arc<Buffer>> {
        let buffer = self.allocate(bytes)?;
        self.export((buffer.clone(), None), copy).map(|()| buffer)
    }

    /// Ends once all the work queued so far has run, and its verdicts are in.
    pub(super) fn finish(&self) -> impl Future<Output = Result<()>> + use<> {
        let undecided = {
            let mut queue = self.0.queue.lock();
            queue.submit(self);
            self.0.health.undecided()
        };
        let (device, (sender, done)) = (self.clone(), oneshot::channel());
        self.wgpu_queue().on_submitted_work_done(move || _ = sender.send(()));
        async move {
            let done = done.await;
            device.0.health.settle(undecided).await?;
            done.map_err(|_| Error::device("its work never finished"))
        }
    }
}
