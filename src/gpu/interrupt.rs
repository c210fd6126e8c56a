//! Lets a binding stop long work, as Python's does for Ctrl-C. The host spends such work waiting for
//! room in the queue. Where the work can be abandoned, it waits here instead, with no lock held,
//! and asks the binding whether to go on.

use std::sync::OnceLock;
use std::time::Duration;

use super::handle::Gpu;
use crate::error::{Error, Result};

/// The longest wait between two questions to the binding.
const PATIENCE: Duration = Duration::from_millis(50);

static SHOULD_STOP: OnceLock<fn() -> bool> = OnceLock::new();

/// Has long work on any device call `should_stop` now and then, and fail if that returns true. The
/// arrays of the abandoned work stay lazy. Only the first call has an effect.
#[cfg(feature = "_calls")]
pub fn interrupt_when(should_stop: fn() -> bool) {
    SHOULD_STOP.get_or_init(|| should_stop);
}

pub(crate) fn is_interruptible() -> bool {
    SHOULD_STOP.get().is_some()
}

impl Gpu {
    /// Waits until the queue has room for another batch, or fails if the binding asks to stop. The
    /// binding may run any code meanwhile, so the caller must not hold the graph's lock.
    pub(crate) fn pause(&self) -> Result<()> {
        let Some(should_stop) = SHOULD_STOP.get() else { return Ok(()) };
        let mut awaited = None;
        while !should_stop() {
            let next = || self.0.queue.lock().overdue(self.context());
            let Some(batch) = awaited.take().or_else(next) else { return Ok(()) };
            awaited = Some(batch).filter(|batch| !self.context().wait_for(batch, PATIENCE));
        }
        Err(Error::device("the work was interrupted"))
    }
}
