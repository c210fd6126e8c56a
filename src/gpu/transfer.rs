//! Moving bytes between the host, arrays and the application's buffers.

use std::sync::Arc;

use futures_channel::oneshot;

use super::queue::{Queued, encode};
use super::{Buffer, Device, Risk};
use crate::error::{Error, Result};
use crate::program::Fault;

/// How to pass the time until the device answers.
#[derive(Clone, Copy)]
pub(crate) enum Wait {
    #[cfg(not(target_family = "wasm"))]
    Block,
    Yield,
}

/// The buffer of an array, and the fault of the checks behind it.
pub(crate) type Contents = (Arc<Buffer>, Option<Fault>);

pub(super) fn unmappable() -> Error {
    Error::device("a result could not be mapped; the device may be lost")
}

impl Device {
    pub(crate) fn upload(&self, data: &[u8]) -> Result<Arc<Buffer>> {
        let (words, rest) = data.split_at(data.len() / 4 * 4);
        self.import(data.len() as u64, Risk::None, |buffer| {
            self.wgpu_queue().write_buffer(buffer, 0, words);
            if !rest.is_empty() {
                let mut last = [0; 4];
                last[..rest.len()].copy_from_slice(rest);
                self.wgpu_queue().write_buffer(buffer, words.len() as u64, &last);
            }
        })
    }

    /// A buffer of at least `bytes`, which `fill` writes straight through the device's queue.
    pub(crate) fn import(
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
        queue.account(self, bytes.max(64 << 10));
        Ok(buffer)
    }

    /// Lends `consume` a mapping of the first `bytes` of a buffer, rounded up to whole words.
    pub(crate) async fn download<T>(
        &self,
        (buffer, fault): Contents,
        bytes: u64,
        wait: Wait,
        consume: impl FnOnce(&wgpu::BufferView) -> T,
    ) -> Result<T> {
        self.0.health.check()?;
        let size = bytes.next_multiple_of(4);
        let staging = self.0.pool.readback(self, size)?;
        let (submission, undecided) = {
            let mut queue = self.0.queue.lock();
            let from = (buffer.used_in(queue.batch()), 0);
            queue.push(Queued::Copy { from, to: (staging.clone(), 0), bytes: size });
            (queue.submit(self), self.0.health.undecided())
        };
        drop(buffer);

        let (sender, mapped) = oneshot::channel();
        self.0.health.guard(self.wgpu_device(), Risk::None, size, || {
            staging.map_async(wgpu::MapMode::Read, ..size, |result| drop(sender.send(result)));
        })?;
        self.drive(submission, wait);
        let mapped = mapped.await;
        self.0.health.settle(undecided).await?;
        if !matches!(mapped, Ok(Ok(()))) {
            return Err(unmappable());
        }
        let view = staging.get_mapped_range(..size).map_err(Error::device)?;
        let value = self.0.health.disclose(fault).map(|()| consume(&view));
        drop(view);
        staging.unmap();
        self.0.pool.give_back(staging, 0);
        value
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

    /// Submits a copy into a buffer of the application's. It is alone in its submission, so that
    /// a buffer which wgpu refuses spoils no other work.
    pub(crate) fn export(
        &self,
        contents: Contents,
        bytes: u64,
        target: &wgpu::Buffer,
        offset: u64,
    ) -> Result<()> {
        let (wgpu, to) = (self.wgpu_device(), (target.clone(), offset));
        self.lend(contents, |source| {
            let copy = [Queued::Copy { from: (source.clone(), 0), to, bytes }];
            self.0.health.guard(wgpu, Risk::Any, bytes, || {
                _ = self.wgpu_queue().submit([encode(wgpu, &copy)])
            })
        })?
    }

    pub(super) async fn finish(&self, wait: Wait) -> Result<()> {
        let undecided = {
            let mut queue = self.0.queue.lock();
            queue.submit(self);
            self.0.health.undecided()
        };
        let (sender, done) = oneshot::channel();
        self.wgpu_queue().on_submitted_work_done(move || _ = sender.send(()));
        self.drive(None, wait);
        let done = done.await;
        self.0.health.settle(undecided).await?;
        done.map_err(|_| Error::device("its work never finished"))?;
        self.0.health.tell_news()
    }

    /// Sees to it that callbacks run once `submission`, or else the latest one, has finished.
    fn drive(&self, submission_index: Option<wgpu::SubmissionIndex>, wait: Wait) {
        let until_done = wgpu::PollType::Wait { submission_index, timeout: None };
        match wait {
            #[cfg(not(target_family = "wasm"))]
            Wait::Block => self.poll(until_done),
            #[cfg(not(target_family = "wasm"))]
            Wait::Yield => {
                let device = self.clone();
                std::thread::spawn(move || device.poll(until_done));
            }
            // The browser's event loop runs them.
            #[cfg(target_family = "wasm")]
            Wait::Yield => _ = until_done,
        }
    }
}
