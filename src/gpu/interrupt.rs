//! Lets a binding stop long work, as Python's does for Ctrl-C. The binding sets a function, which the
//! host calls wherever it holds no lock and can abandon the work.

use std::sync::OnceLock;

use crate::error::{Error, Result};

static SHOULD_STOP: OnceLock<fn() -> bool> = OnceLock::new();

/// Has long work on any device call `should_stop` often, and fail if that returns true. The arrays
/// of the abandoned work stay lazy. Only the first call has an effect.
#[cfg(feature = "_calls")]
pub fn interrupt_when(should_stop: fn() -> bool) {
    SHOULD_STOP.get_or_init(|| should_stop);
}

pub(crate) fn is_interruptible() -> bool {
    SHOULD_STOP.get().is_some()
}

/// Fails if the binding asks to stop. The binding may run any code meanwhile, so the caller must
/// hold neither the graph's lock nor the queue's.
pub(super) fn check_interrupt() -> Result<()> {
    match SHOULD_STOP.get().is_some_and(|should_stop| should_stop()) {
        true => Err(Error::device("the work was interrupted")),
        false => Ok(()),
    }
}
