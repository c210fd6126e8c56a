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
    pub(crate) fn unless(
        &self,
        op: &'static str,
        faults: &DynArray,
        reason: impl Fn(u32) -> String + Send + Sync + 'static,
    ) -> Result<DynArray> {
        self.with_errors_of(
            &faults.expect_none(move |position| Error::invalid(op, reason(position)))?,
        )
    }

    /// `u32` zeros in the shape of these flags, on the condition that no flag is set. Otherwise a read
    /// returns the error for the row-major position of the first one that is.
    pub(super) fn expect_none(
        &self,
        describe: impl Fn(u32) -> Error + Send + Sync + 'static,
    ) -> Result<DynArray> {
        // The largest number is reported, which should be that of the first position.
        let numbers = DynArray::iota(&self.device, Layout::dense(self.shape())).bitwise_invert()?;
        Ok(self.select(numbers, 0)?.below(1, move |number| describe(!number)))
    }
}
