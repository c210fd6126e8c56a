//! The buffer pool.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::{Device, Risk, Stats};
use crate::error::{Error, Result, within_limit};
use crate::program::padded;

/// Idle memory is kept up to this much, or as much as is live.
const IDLE_BYTES: u64 = 512 << 20;
const IDLE_BUFFERS: usize = 256;

const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
const READBACK: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

/// The device memory of one array. It returns to the pool when dropped, even if queued commands
/// still use it: whatever is queued next runs after them.
pub(crate) struct Buffer {
    pub(super) raw: wgpu::Buffer,
    /// The number of the last batch with a command that uses it.
    last_batch: AtomicU64,
    pool: Arc<Pool>,
}

impl Buffer {
    pub(super) fn used_in(&self, batch: u64) -> wgpu::Buffer {
        self.last_batch.store(batch, Ordering::Relaxed);
        self.raw.clone()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.pool.0.lock().live -= self.raw.size();
        self.pool.give_back(self.raw.clone(), *self.last_batch.get_mut());
    }
}

#[derive(Default)]
pub(super) struct Pool(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    /// Each with its last batch, oldest first.
    idle: VecDeque<(wgpu::Buffer, u64)>,
    pooled: u64,
    live: u64,
    created: u64,
    /// The number of the last batch that has been submitted.
    submitted: u64,
}

impl Pool {
    /// A buffer of at least `bytes`, which no batch numbered `before` or later has used.
    pub fn allocate(
        self: &Arc<Self>,
        device: &Device,
        bytes: u64,
        before: u64,
    ) -> Result<Arc<Buffer>> {
        let (raw, last_batch) = self.take(device, bytes, STORAGE, before)?;
        self.0.lock().live += raw.size();
        Ok(Arc::new(Buffer { raw, last_batch: last_batch.into(), pool: self.clone() }))
    }

    /// A buffer that the host can map. Give it back once it is unmapped.
    pub fn readback(&self, device: &Device, bytes: u64) -> Result<wgpu::Buffer> {
        Ok(self.take(device, bytes, READBACK, u64::MAX)?.0)
    }

    pub fn give_back(&self, raw: wgpu::Buffer, last_batch: u64) {
        let mut shelf = self.0.lock();
        shelf.pooled += raw.size();
        shelf.idle.push_back((raw, last_batch));
        shelf.trim();
    }

    pub fn batch_submitted(&self, batch: u64) {
        let mut shelf = self.0.lock();
        shelf.submitted = batch;
        shelf.trim();
    }

    pub fn live(&self) -> u64 {
        self.0.lock().live
    }

    pub fn report(&self, stats: &mut Stats) {
        let shelf = self.0.lock();
        stats.buffers_created = shelf.created;
        stats.bytes_live = shelf.live;
        stats.bytes_pooled = shelf.pooled;
    }

    fn take(
        &self,
        device: &Device,
        bytes: u64,
        usage: BufferUsages,
        before: u64,
    ) -> Result<(wgpu::Buffer, u64)> {
        let limit = device.capabilities().max_buffer_bytes;
        within_limit("eval", padded(bytes), "bytes in one array", limit)?;
        let size = size_class(bytes).min(limit / 32 * 32);
        let mut shelf = self.0.lock();
        let fits = |(raw, batch): &(wgpu::Buffer, u64)| {
            raw.size() == size && raw.usage() == usage && *batch < before
        };
        if let Some(at) = shelf.idle.iter().rposition(fits) {
            return Ok(shelf.remove(at));
        }

        let label = Some(if usage == STORAGE { "wgarray array" } else { "wgarray readback" });
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        let wgpu = device.wgpu_device();
        let create =
            || device.0.health.guard(wgpu, Risk::Memory, size, || wgpu.create_buffer(&descriptor));
        let raw = match create() {
            Err(Error::OutOfMemory { .. }) if !shelf.idle.is_empty() => {
                while shelf.evict() {}
                create()
            }
            result => result,
        }?;
        shelf.created += 1;
        Ok((raw, 0))
    }
}

impl Shelf {
    fn trim(&mut self) {
        while (self.pooled > IDLE_BYTES.max(self.live) || self.idle.len() > IDLE_BUFFERS)
            && self.evict()
        {}
    }

    /// Frees the oldest idle buffer that the open batch does not use, if there is one. Merely
    /// dropping it would leave that to a browser's garbage collector.
    fn evict(&mut self) -> bool {
        let oldest = self.idle.iter().position(|(_, batch)| *batch <= self.submitted);
        oldest.map(|at| self.remove(at).0.destroy()).is_some()
    }

    fn remove(&mut self, at: usize) -> (wgpu::Buffer, u64) {
        let entry = self.idle.remove(at).expect("the position is on the shelf");
        self.pooled -= entry.0.size();
        entry
    }
}

/// Rounds up by at most a sixteenth, so that nearby sizes share buffers.
fn size_class(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of((bytes.next_power_of_two() / 32).max(256))
}
