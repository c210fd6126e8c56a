//! The counters that the queue, the pipeline cache and the pool fill in for `Device::stats`.

/// Counters since the device was opened, and the memory that it holds now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Kernels launched.
    pub dispatches: u64,
    /// Block copies between arrays, which need no kernel.
    pub copies: u64,
    /// Copies for the host, each of which a result waits for. A large array takes several.
    pub reads: u64,
    /// Batches of commands handed to the device.
    pub submissions: u64,
    /// Pipelines compiled.
    pub compiles: u64,
    /// Launches whose pipeline was in the cache.
    pub cache_hits: u64,
    /// Pipelines dropped from the cache to make room.
    pub cache_evictions: u64,
    /// Buffers asked of the driver because the pool had none to fit.
    pub buffers_created: u64,
    /// Bytes in buffers that arrays, prepared functions and unfinished reads use.
    pub bytes_live: u64,
    /// Bytes in idle buffers kept for reuse.
    pub bytes_pooled: u64,
}
