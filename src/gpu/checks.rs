//! From the error flags that a batch's kernels set to the deferred errors of their arrays, without
//! making the host wait. The queue keeps one [`PendingChecks`] for each batch.

use std::sync::Arc;

use super::errors::UnreportedErrors;
use super::staging::Mapped;
use crate::error::{Error, Result};
use crate::program::{Check, DeferredError, Fault, MAX_FAULTS};

/// The size of one kernel's block of error flags. A block has a word for each operation of a
/// kernel, and starts where a binding can.
pub(super) const FLAG_BLOCK_BYTES: u64 = 1024;

/// The checks of one batch. Batches are resolved in the order of their submission.
#[derive(Default)]
pub(super) struct PendingChecks {
    /// The checks of each kernel, in the order of the blocks of error flags.
    kernels: Vec<Vec<Arc<Check>>>,
    /// Each deferred error that follows from others. It is listed after any that it depends on.
    derived_errors: Vec<(DeferredError, Derivation)>,
}

/// How a deferred error follows from others.
pub(super) enum Derivation {
    Both([DeferredError; 2]),
    /// What a guarded scatter makes of the errors of its inputs.
    Write {
        values: Option<DeferredError>,
        indices: DeferredError,
    },
}

impl Derivation {
    fn faults(&self) -> Vec<Fault> {
        fn of(error: &DeferredError) -> &[Fault] {
            error.get().map_or(&[], Vec::as_slice)
        }
        match self {
            Derivation::Both(causes) => Fault::inherited(causes.iter().flat_map(of)),
            Derivation::Write { values, indices } => {
                Fault::of_write(values.as_ref().map_or(&[], of), of(indices))
            }
        }
    }
}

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

    /// A deferred error that is derived once the batch has run.
    pub fn derive(&mut self, derivation: Derivation) -> DeferredError {
        let derived = DeferredError::default();
        self.derived_errors.push((derived.clone(), derivation));
        derived
    }

    /// Fills in every deferred error from the `error_flags` of a submitted batch. The future gives
    /// an error only if the device has failed.
    pub async fn resolve(
        self,
        error_flags: Option<Result<impl Future<Output = Result<Mapped>>>>,
        unreported: UnreportedErrors,
    ) -> Option<Error> {
        let failed = match error_flags {
            Some(Ok(mapped)) => match mapped.await {
                Ok(words) => self.failed(bytemuck::cast_slice(words.view())),
                Err(error) => return Some(error),
            },
            // With no buffer to read the flags through, the checks cannot be said to have passed.
            Some(Err(error)) => {
                for check in self.kernels.iter().flatten() {
                    _ = check.error.set(vec![Fault::spoiling(error.clone())]);
                }
                Vec::new()
            }
            None => Vec::new(),
        };
        for (derived, derivation) in &self.derived_errors {
            let faults = derivation.faults();
            if !faults.is_empty() {
                _ = derived.set(faults);
            }
        }
        let mut unreported = unreported.lock();
        unreported.retain(|fault| !fault.is_reported());
        for fault in failed.into_iter().filter(|fault| !fault.is_reported()) {
            if unreported.len() < MAX_FAULTS && !unreported.iter().any(|x| x.shares_report(&fault))
            {
                unreported.push(fault);
            }
        }
        None
    }

    /// Resolves each check by its word of the error flags, and returns the new faults.
    fn failed(&self, words: &[[u8; 4]]) -> Vec<Fault> {
        let blocks = self.kernels.iter().zip(words.chunks(FLAG_BLOCK_BYTES as usize / 4));
        let flags = blocks.flat_map(|(checks, words)| checks.iter().zip(words));
        flags.filter_map(|(check, &word)| check.resolve(u32::from_le_bytes(word))).collect()
    }
}
