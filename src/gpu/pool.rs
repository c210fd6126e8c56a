//! The buffer pool, and the budget that it keeps to.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::{ErrorScope, Gpu, Stats};
use crate::error::{Error, Result, within_limit};
use crate::program::padded;

/// Idle memory is kept up to this much, or as much as is live.
const IDLE_BYTES: u64 = 512 << 20;
const IDLE_BUFFERS: usize = 256;

/// An application may draw straight from an array.
const STORAGE: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::VERTEX)
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST);
const READBACK: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

/// The device memory of one array, or of one read. It returns to the pool when dropped, even if
/// queued commands still use it: whatever is queued next runs after them.
pub(crate) struct Buffer {
    pub(super) raw: wgpu::Buffer,
    /// The number of the last batch with a command that uses it.
    last_batch: AtomicU64,
    /// A buffer of the application's has none.
    pool: Option<Arc<Pool>>,
    pub(super) reusable: bool,
}

impl Buffer {
    pub fn borrowed(raw: &wgpu::Buffer) -> Buffer {
        Buffer { raw: raw.clone(), last_batch: 0.into(), pool: None, reusable: false }
    }

    pub fn is_borrowed(&self) -> bool {
        self.pool.is_none()
    }

    pub(super) fn used_in(&self, batch: u64) -> wgpu::Buffer {
        self.last_batch.store(batch, Ordering::Relaxed);
        self.raw.clone()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Some(pool) = &self.pool else { return };
        let mut state = pool.0.lock();
        state.live -= self.raw.size();
        if self.reusable {
            state.pooled += self.raw.size();
            state.idle.push_back((self.raw.clone(), *self.last_batch.get_mut()));
            state.trim();
        }
    }
}

#[derive(Default)]
pub(super) struct Pool(Mutex<PoolState>);

#[derive(Default)]
struct PoolState {
    /// Each with its last batch, oldest first.
    idle: VecDeque<(wgpu::Buffer, u64)>,
    pooled: u64,
    live: u64,
    created: u64,
    /// The number of the last batch that has been submitted.
    submitted: u64,
    budget: Option<u64>,
}

impl Pool {
    /// A buffer of at least `bytes`, which no batch numbered `before` or later has used.
    pub fn allocate(self: &Arc<Self>, gpu: &Gpu, bytes: u64, before: u64) -> Result<Arc<Buffer>> {
        self.take(gpu, bytes, STORAGE, before).map(Arc::new)
    }

    /// A buffer that the host can map.
    pub fn readback(self: &Arc<Self>, gpu: &Gpu, bytes: u64) -> Result<Buffer> {
        self.take(gpu, bytes, READBACK, u64::MAX)
    }

    pub fn batch_submitted(&self, batch: u64) {
        let mut state = self.0.lock();
        state.submitted = batch;
        state.trim();
    }

    pub fn budget(&self) -> Option<u64> {
        self.0.lock().budget
    }

    pub fn set_budget(&self, budget: Option<u64>) {
        let mut state = self.0.lock();
        state.budget = budget;
        state.trim();
    }

    /// Frees every idle buffer that the open batch does not use.
    pub fn drain(&self) {
        let mut state = self.0.lock();
        while state.evict() {}
    }

    pub fn live(&self) -> u64 {
        self.0.lock().live
    }

    pub fn report(&self, stats: &mut Stats) {
        let state = self.0.lock();
        stats.buffers_created = state.created;
        stats.bytes_live = state.live;
        stats.bytes_pooled = state.pooled;
    }

    fn take(
        self: &Arc<Self>,
        gpu: &Gpu,
        bytes: u64,
        usage: BufferUsages,
        before: u64,
    ) -> Result<Buffer> {
        let limit = gpu.capabilities().max_buffer_bytes;
        within_limit("eval", padded(bytes), "bytes in one array", limit)?;
        let size = size_class(bytes).min(limit / 32 * 32);
        let mut state = self.0.lock();
        let fits = |(raw, batch): &(wgpu::Buffer, u64)| {
            raw.size() == size && raw.usage() == usage && *batch < before
        };
        let (raw, last_batch) = match state.idle.iter().rposition(fits) {
            Some(at) => state.remove(at),
            None => (state.create(gpu, size, usage)?, 0),
        };
        state.live += size;
        Ok(Buffer { raw, last_batch: last_batch.into(), pool: Some(self.clone()), reusable: true })
    }
}

#[cfg(test)]
thread_local! {
    /// Whether the driver is to refuse each of this thread's next buffers.
    pub(crate) static REFUSALS: std::cell::RefCell<std::vec::IntoIter<bool>> = Default::default();
}

impl Gpu {
    /// If `allocate` runs out of memory, gives back all that can be spared and calls it again.
    /// The queue must not be locked.
    pub(super) fn with_room<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        self.0.errors.check()?;
        let first = allocate();
        if !matches!(first, Err(Error::OutOfMemory { .. })) {
            return first;
        }
        self.0.queue.lock().submit(self);
        drop(std::mem::take(&mut *self.0.tables.lock()));
        self.0.pool.drain();
        // The driver frees a buffer once the work on it has run.
        self.poll(wgpu::PollType::wait_indefinitely());
        allocate()
    }

    pub(crate) fn create_buffer(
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
        let (wgpu, label) = (self.wgpu_device(), Some(label));
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        self.0.errors.guard(wgpu, scope, size, || wgpu.create_buffer(&descriptor))
    }
}

impl PoolState {
    fn create(&mut self, gpu: &Gpu, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        while self.exceeds_budget(size) && self.evict() {}
        // Reads use the host's memory, and must work however full the budget is.
        if usage == STORAGE && self.exceeds_budget(size) {
            return Err(Error::OutOfMemory { bytes: size, in_use: self.live, budget: self.budget });
        }
        let kind = if usage == STORAGE { "array" } else { "readback" };
        let label = format!("wgarray {kind} {} ({size} bytes)", self.created);
        let raw =
            gpu.create_buffer(&label, size, usage, ErrorScope::Memory).map_err(
                |error| match error {
                    Error::OutOfMemory { bytes, budget, .. } => {
                        Error::OutOfMemory { bytes, in_use: self.live, budget }
                    }
                    other => other,
                },
            )?;
        self.created += 1;
        Ok(raw)
    }

    fn exceeds_budget(&self, further: u64) -> bool {
        self.budget.is_some_and(|budget| self.live + self.pooled + further > budget)
    }

    fn trim(&mut self) {
        let is_full = |state: &PoolState| {
            state.pooled > IDLE_BYTES.max(state.live)
                || state.idle.len() > IDLE_BUFFERS
                || state.exceeds_budget(0)
        };
        while is_full(self) && self.evict() {}
    }

    /// Frees the oldest idle buffer that the open batch does not use, if there is one. Merely
    /// dropping it would leave that to a browser's garbage collector.
    fn evict(&mut self) -> bool {
        let oldest = self.idle.iter().position(|(_, batch)| *batch <= self.submitted);
        oldest.map(|at| self.remove(at).0.destroy()).is_some()
    }

    fn remove(&mut self, at: usize) -> (wgpu::Buffer, u64) {
        let entry = self.idle.remove(at).expect("the position is in the list");
        self.pooled -= entry.0.size();
        entry
    }
}

/// Rounds up by at most a sixteenth, so that nearby sizes share buffers.
fn size_class(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of((bytes.next_power_of_two() / 32).max(256))
}
