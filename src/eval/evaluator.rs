//! The state that evaluations on one device share. `Device` owns it.

use parking_lot::{Mutex, MutexGuard};

use super::watchlist::Watchlist;
use crate::gpu::Gpu;

/// Evaluates the lazy arrays of one device.
pub(crate) struct Evaluator {
    graph: Mutex<Watchlist>,
    pub gpu: Gpu,
}

impl Evaluator {
    pub fn new(gpu: Gpu) -> Evaluator {
        Evaluator { graph: Mutex::default(), gpu }
    }

    /// Held while the graph of lazy arrays is examined or evaluated.
    pub fn lock_graph(&self) -> MutexGuard<'_, Watchlist> {
        self.graph.lock()
    }
}
