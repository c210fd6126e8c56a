//! The cache of constant arrays that are worth keeping, such as the roots of unity of a Fourier
//! transform: from a key to a buffer. `Gpu::constants` fills it.

use std::sync::Arc;

use lru::LruCache;

use super::pool::Buffer;
use crate::program::{Constants, TuningProfile};

pub(super) struct ConstantCache {
    cache: LruCache<Constants, Arc<Buffer>>,
    profile: Arc<TuningProfile>,
}

impl ConstantCache {
    pub fn new(profile: Arc<TuningProfile>) -> ConstantCache {
        ConstantCache { cache: LruCache::unbounded(), profile }
    }

    pub fn get(&mut self, key: &Constants) -> Option<Arc<Buffer>> {
        self.cache.get(key).cloned()
    }

    /// Adds a buffer, and drops the least recently used until the rest are within the limits.
    pub fn insert(&mut self, key: Constants, buffer: Arc<Buffer>) {
        self.cache.put(key, buffer);
        while self.cache.len() > self.profile.cached_constants
            || self.bytes() > self.profile.cached_constant_bytes
        {
            self.cache.pop_lru();
        }
    }

    pub fn clear(&mut self) {
        self.cache.clear();
    }

    fn bytes(&self) -> u64 {
        self.cache.iter().map(|(_, buffer)| buffer.raw.size()).sum()
    }
}
