//! Faults in the data, which become errors when a result is read.

use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::ops::DynArray;

impl DynArray {
    /// This array, with the deferred errors of `checked`, which broadcasts to it.
    pub(super) fn with_errors_of(&self, checked: &DynArray) -> Result<DynArray> {
        checked.select(self, self)
    }

    /// This array, on the condition that all of `faults`, which broadcast to this shape, are false.
    /// Otherwise a read returns the reason for the row-major position of the first fault.
    pub(super) fn unless(
        &self,
        op: &'static str,
        faults: &DynArray,
        reason: impl Fn(u32) -> String + Send + Sync + 'static,
    ) -> Result<DynArray> {
        // The largest flag is reported, which should be the first position.
        let flags = DynArray::iota(&self.device, Layout::dense(faults.shape())).bitwise_invert()?;
        let describe = move |flag: u32| Error::invalid(op, reason(!flag));
        self.with_errors_of(&faults.select(flags, 0)?.below(1, describe))
    }
}
