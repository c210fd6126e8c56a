//! From the error flags that a batch's kernels set to the deferred errors of their arrays, without
//! making the host wait. The queue keeps one [`PendingChecks`] for each batch.

use std::sync::Arc;

use super::errors::UnreportedErrors;
use super::staging::Mapped;
use crate::error::{Error, Result};
use crate::program::{Check, DeferredError};

/// The size of one kernel's block of error flags. A block has a word for each operation of a
/// kernel, and starts where a binding can.
pub(super) const FLAG_BLOCK_BYTES: u64 = 1024;

/// The checks of one batch. Batches are resolved in the order of their submission.
#[derive(Default)]
pub(super) struct PendingChecks {
    /// The checks of each kernel, in the order of the blocks of error flags.
    kernels: Vec<Vec<Arc<Check>>>,
    /// Each deferred error that takes the error of the first of two others to have one. It is
    /// listed after any that it depends on.
    derived_errors: Vec<(DeferredError, [DeferredError; 2])>,
}

/// The most errors that are kept until the application asks for them.
const MAX_UNREPORTED: usize = 16;

impl PendingChecks {
    pub fn is_empty(&self) -> bool {
        self.kernels.is_empty() && self.derived_errors.is_empty()
    }

    /// The bytes of error flags that the batch uses.
    pub fn bytes(&self) -> u64 {
        self.kernels.len() as u64 * FLAG_BLOCK_BYTES
    }

    /// Gives a kernel's checks a block of error flags, and returns the block's offset.
    pub fn add_kernel(&mut self, checks: Vec<Arc<Check>>) -> u64 {
        self.kernels.push(checks);
        self.bytes() - FLAG_BLOCK_BYTES
    }

    /// A deferred error that takes the error of the first of `causes` to have one.
    pub fn either(&mut self, causes: [DeferredError; 2]) -> DeferredError {
        let derived = DeferredError::default();
        self.derived_errors.push((derived.clone(), causes));
        derived
    }

    /// Fills in every deferred error from the `error_flags` of a submitted batch. The future gives
    /// an error only if the device has failed.
    pub async fn resolve(
        self,
        error_flags: Option<Result<impl Future<Output = Result<Mapped>>>>,
        unreported: UnreportedErrors,
    ) -> Option<Error> {
        match error_flags {
            Some(Ok(mapped)) => match mapped.await {
                Ok(words) => {
                    self.report(bytemuck::cast_slice(words.view()), &mut unreported.lock())
                }
                Err(error) => return Some(error),
            },
            // With no buffer to read the flags through, the checks cannot be said to have passed.
            Some(Err(error)) => {
                self.kernels.iter().flatten().for_each(|check| _ = check.error.set(error.clone()));
            }
            None => {}
        }
        for (derived, causes) in &self.derived_errors {
            if let Some(error) = causes.iter().find_map(|cause| cause.get()) {
                _ = derived.set(error.clone());
            }
        }
        None
    }

    fn report(&self, words: &[[u8; 4]], unreported: &mut Vec<Error>) {
        for (checks, words) in self.kernels.iter().zip(words.chunks(FLAG_BLOCK_BYTES as usize / 4))
        {
            for (check, &word) in checks.iter().zip(words) {
                unreported.extend(check.report(u32::from_le_bytes(word)).cloned());
            }
        }
        unreported.truncate(MAX_UNREPORTED);
    }
}
