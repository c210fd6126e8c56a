//! Mistakes that only the device can find, such as an index out of range.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::error::Error;

/// The error of a check, which is set once the device reports a failure.
pub(crate) type DeferredError = Arc<OnceLock<Error>>;

/// A bound on the `u32` elements of an array. The host learns the largest element that breaks the
/// bound.
pub(crate) struct Check {
    pub error: DeferredError,
    describe: Arc<dyn Fn(u32) -> Error + Send + Sync>,
}

impl Check {
    pub fn new(describe: impl Fn(u32) -> Error + Send + Sync + 'static) -> Check {
        Check { error: DeferredError::default(), describe: Arc::new(describe) }
    }

    /// The same bound, for another run.
    pub fn renewed(&self) -> Check {
        Check { error: DeferredError::default(), describe: self.describe.clone() }
    }

    /// Takes a kernel's report, and returns the error if it is a new one.
    pub fn report(&self, flag: u32) -> Option<&Error> {
        let is_new = flag != 0 && self.error.set((self.describe)(flag)).is_ok();
        self.error.get().filter(|_| is_new)
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Check")
    }
}
