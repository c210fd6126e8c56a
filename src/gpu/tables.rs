//! The cache of constant arrays that are worth keeping, such as the roots of unity of a Fourier
//! transform: from a key to a buffer. `Gpu::table` fills it.

use std::sync::Arc;

use lru::LruCache;

use super::pool::Buffer;

const MAX_TABLES: usize = 64;
const MAX_BYTES: u64 = 128 << 20;

/// What a table is, and the numbers that decide it.
pub(crate) type TableKey = (&'static str, [usize; 4]);

pub(super) struct Tables(LruCache<TableKey, Arc<Buffer>>);

impl Tables {
    pub fn new() -> Tables {
        Tables(LruCache::unbounded())
    }

    pub fn get(&mut self, key: &TableKey) -> Option<Arc<Buffer>> {
        self.0.get(key).cloned()
    }

    /// Adds a table, and drops the least recently used until the rest are within the limits.
    pub fn insert(&mut self, key: TableKey, buffer: Arc<Buffer>) {
        self.0.put(key, buffer);
        while self.0.len() > MAX_TABLES || self.bytes() > MAX_BYTES {
            self.0.pop_lru();
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn bytes(&self) -> u64 {
        self.0.iter().map(|(_, buffer)| buffer.raw.size()).sum()
    }
}
