//! Constant arrays that are worth keeping, such as the roots of unity of a Fourier transform.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Buffer, Gpu};
use crate::error::Result;

const MAX_TABLES: usize = 64;
const MAX_BYTES: u64 = 128 << 20;

/// What a table is, and the numbers that decide it.
pub(crate) type TableKey = (&'static str, [usize; 4]);

/// The most recently used last.
#[derive(Default)]
pub(super) struct Tables(VecDeque<(TableKey, Arc<Buffer>)>);

impl Gpu {
    /// The buffer that `make` gave for this key, now or before. Nothing may overwrite it.
    pub(crate) fn table(
        &self,
        key: TableKey,
        make: &dyn Fn() -> Result<Arc<Buffer>>,
    ) -> Result<Arc<Buffer>> {
        let known = {
            let Tables(tables) = &mut *self.0.tables.lock();
            tables.iter().position(|table| table.0 == key).and_then(|at| tables.remove(at))
        };
        let buffer = known.map_or_else(make, |table| Ok(table.1))?;
        let Tables(tables) = &mut *self.0.tables.lock();
        tables.push_back((key, buffer.clone()));
        while tables.len() > MAX_TABLES
            || tables.iter().map(|table| table.1.raw.size()).sum::<u64>() > MAX_BYTES
        {
            tables.pop_front();
        }
        Ok(buffer)
    }
}
