//! The buffer pool, and the budget that it keeps to. `Context` asks for a size and a usage, and
//! gets a [`Buffer`] that returns here when dropped.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::compilation::Unconfirmed;
use super::stats::Stats;
use crate::error::{Error, Result, within_limit};
use crate::program::{Capabilities, DeferredError, TuningProfile, padded};

/// The usages of an array. An application may draw straight from an array.
pub(super) const STORAGE: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::VERTEX)
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST);
/// The usages of an array that the host can write directly. Such memory may be uncached, so the
/// host never reads it.
pub(super) const MAPPABLE: BufferUsages = STORAGE.union(BufferUsages::MAP_WRITE);
pub(super) const READBACK: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

/// The device memory of one array, or of one read. The memory returns to the pool when dropped,
/// even if queued commands still use it: whatever is queued next runs after them.
pub(crate) struct Buffer {
    pub(super) raw: wgpu::Buffer,
    /// The number of the last batch with a command that uses this buffer.
    last_batch: AtomicU64,
    /// The pool to return to. A buffer of the application's has none.
    pool: Option<Arc<Pool>>,
    pub(super) reusable: bool,
    unconfirmed: Mutex<Unconfirmed>,
    overrun: Mutex<Option<DeferredError>>,
}

impl Buffer {
    pub fn borrowed(raw: &wgpu::Buffer) -> Buffer {
        Buffer::new(raw.clone(), 0, None)
    }

    fn new(raw: wgpu::Buffer, last_batch: u64, pool: Option<Arc<Pool>>) -> Buffer {
        let (reusable, (unconfirmed, overrun)) = (pool.is_some(), Default::default());
        Buffer { raw, last_batch: last_batch.into(), pool, reusable, unconfirmed, overrun }
    }

    /// The compiles behind the contents that are not yet known to have succeeded.
    pub(super) fn unconfirmed(&self) -> Unconfirmed {
        let mut left = Unconfirmed::default();
        left.add_all(&self.unconfirmed.lock());
        left
    }

    pub(super) fn set_unconfirmed(&self, behind: Unconfirmed) {
        *self.unconfirmed.lock() = behind;
    }

    /// The deferred error of the watched loops behind the contents, if there are any.
    pub(super) fn overrun(&self) -> Option<DeferredError> {
        self.overrun.lock().clone()
    }

    pub(super) fn set_overrun(&self, error: Option<DeferredError>) {
        *self.overrun.lock() = error;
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
        let mut state = pool.state.lock();
        state.live -= self.raw.size();
        if self.reusable {
            state.pooled += self.raw.size();
            state.idle.push_back((self.raw.clone(), *self.last_batch.get_mut()));
            state.trim();
        }
    }
}

/// Asks the driver for a buffer with this label, size and usage.
type Create<'a> = &'a dyn Fn(&str, u64, BufferUsages) -> Result<wgpu::Buffer>;

pub(super) struct Pool {
    state: Mutex<PoolState>,
    max_buffer_bytes: u64,
}

struct PoolState {
    profile: Arc<TuningProfile>,
    /// The idle buffers, each with its last batch, oldest first.
    idle: VecDeque<(wgpu::Buffer, u64)>,
    pooled: u64,
    live: u64,
    created: u64,
    /// The number of the last batch that has been submitted.
    submitted: u64,
    budget: Option<u64>,
}

impl Pool {
    pub fn new(device: &Capabilities, budget: Option<u64>) -> Pool {
        let (profile, idle) = (device.profile.clone(), VecDeque::new());
        let state =
            PoolState { profile, idle, pooled: 0, live: 0, created: 0, submitted: 0, budget };
        Pool { state: Mutex::new(state), max_buffer_bytes: device.max_buffer_bytes }
    }

    pub fn batch_submitted(&self, batch: u64) {
        let mut state = self.state.lock();
        state.submitted = batch;
        state.trim();
    }

    pub fn budget(&self) -> Option<u64> {
        self.state.lock().budget
    }

    pub fn set_budget(&self, budget: Option<u64>) {
        let mut state = self.state.lock();
        state.budget = budget;
        state.trim();
    }

    /// Frees every idle buffer that the open batch does not use.
    pub fn drain(&self) {
        let mut state = self.state.lock();
        while state.evict() {}
    }

    /// Whether an upload of `bytes` would make a new buffer, while too many that it could reuse wait
    /// for the open batch.
    pub fn awaits_submission(&self, bytes: u64) -> bool {
        let state = self.state.lock();
        let size = size_class(bytes, state.profile.buffer_size_classes);
        let mut alike = state
            .idle
            .iter()
            .filter(|(raw, _)| raw.size() == size && raw.usage().contains(STORAGE));
        size * alike.clone().count() as u64 >= state.profile.slack_bytes
            && alike.all(|(_, batch)| *batch > state.submitted)
    }

    pub fn live(&self) -> u64 {
        self.state.lock().live
    }

    pub fn report(&self, stats: &mut Stats) {
        let state = self.state.lock();
        stats.buffers_created = state.created;
        stats.bytes_live = state.live;
        stats.bytes_pooled = state.pooled;
    }

    /// A buffer of at least `bytes`, which no batch numbered `before` or later has used.
    pub fn take(
        self: &Arc<Self>,
        bytes: u64,
        usage: BufferUsages,
        before: u64,
        create: Create<'_>,
    ) -> Result<Buffer> {
        let limit = self.max_buffer_bytes;
        within_limit("eval", padded(bytes), "bytes in one array", limit)?;
        let mut state = self.state.lock();
        let size = size_class(bytes, state.profile.buffer_size_classes).min(limit / 32 * 32);
        let find = |usage| {
            state.idle.iter().rposition(|(raw, batch)| {
                raw.size() == size && raw.usage() == usage && *batch < before
            })
        };
        // Either kind of array's buffer is better than a new one.
        let other = || usage.contains(STORAGE).then(|| find(usage ^ BufferUsages::MAP_WRITE))?;
        let (raw, last_batch) = match find(usage).or_else(other) {
            Some(at) => state.remove(at),
            None => (state.create(size, usage, create)?, 0),
        };
        state.live += size;
        Ok(Buffer::new(raw, last_batch, Some(self.clone())))
    }
}

impl PoolState {
    fn create(
        &mut self,
        size: u64,
        usage: BufferUsages,
        create: Create<'_>,
    ) -> Result<wgpu::Buffer> {
        while self.exceeds_budget(size) && self.evict() {}
        // Reads use the host's memory, and must work however full the budget is.
        if usage.contains(STORAGE) && self.exceeds_budget(size) {
            return Err(Error::OutOfMemory {
                bytes: size,
                in_use: self.live,
                budget: self.budget,
                culprit: None,
            });
        }
        let kind = if usage.contains(STORAGE) { "array" } else { "readback" };
        let label = format!("wgarray {kind} {} ({size} bytes)", self.created);
        let raw = create(&label, size, usage).map_err(|error| match error {
            Error::OutOfMemory { bytes, budget, culprit, .. } => {
                Error::OutOfMemory { bytes, in_use: self.live, budget, culprit }
            }
            other => other,
        })?;
        self.created += 1;
        Ok(raw)
    }

    fn exceeds_budget(&self, further: u64) -> bool {
        self.budget.is_some_and(|budget| self.live + self.pooled + further > budget)
    }

    fn trim(&mut self) {
        let is_full = |state: &PoolState| {
            state.pooled > state.profile.idle_bytes.max(state.live)
                || state.idle.len() > state.profile.idle_buffers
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

/// Rounds up to a size class, of which there are `classes` between two powers of two.
fn size_class(bytes: u64, classes: u64) -> u64 {
    bytes.max(1).next_multiple_of((bytes.next_power_of_two() / (2 * classes)).max(256))
}
