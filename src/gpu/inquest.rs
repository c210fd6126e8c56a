//! Brings what kernels' checks report to the host, without making it wait.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Mapped;
use crate::error::{Error, Result};
use crate::program::{Check, Fault};

/// A kernel's part of the buffer of complaints. It has a word for each operation of a kernel, and
/// starts where a binding can.
pub(super) const WINDOW_BYTES: u64 = 1024;

/// The checks of one batch. Inquests conclude in the order of their batches.
#[derive(Default)]
pub(super) struct Inquest {
    /// For each window in use, the checks of its kernel.
    windows: Vec<Vec<Arc<Check>>>,
    /// Each fault that is to follow the first of two others, after any that it depends on.
    heirs: Vec<(Fault, [Fault; 2])>,
}

/// The failures of checks that the application has not heard of. Only the first few are kept.
pub(super) type News = Arc<Mutex<Vec<Error>>>;
const MAX_NEWS: usize = 16;

impl Inquest {
    pub fn is_empty(&self) -> bool {
        self.windows.is_empty() && self.heirs.is_empty()
    }

    /// Those of the buffer of complaints that are in use.
    pub fn bytes(&self) -> u64 {
        self.windows.len() as u64 * WINDOW_BYTES
    }

    /// Returns where the new window starts.
    pub fn open_window(&mut self, checks: &[Arc<Check>]) -> u64 {
        self.windows.push(checks.into());
        self.bytes() - WINDOW_BYTES
    }

    pub fn either(&mut self, causes: [Fault; 2]) -> Fault {
        let heir = Fault::default();
        self.heirs.push((heir.clone(), causes));
        heir
    }

    /// Gives every fault its error, from the `complaints` of a submitted batch. It ends with an
    /// error itself only if the device has failed.
    pub async fn conclude(
        self,
        complaints: Option<Result<impl Future<Output = Result<Mapped>>>>,
        news: News,
    ) -> Option<Error> {
        match complaints {
            Some(Ok(mapped)) => match mapped.await {
                Ok(words) => self.report(bytemuck::cast_slice(words.view()), &mut news.lock()),
                Err(error) => return Some(error),
            },
            // With no buffer to hear them through, the checks cannot be said to have passed.
            Some(Err(error)) => {
                self.windows.iter().flatten().for_each(|check| _ = check.fault.set(error.clone()));
            }
            None => {}
        }
        for (heir, causes) in &self.heirs {
            if let Some(error) = causes.iter().find_map(|cause| cause.get()) {
                _ = heir.set(error.clone());
            }
        }
        None
    }

    fn report(&self, words: &[[u8; 4]], news: &mut Vec<Error>) {
        for (checks, words) in self.windows.iter().zip(words.chunks(WINDOW_BYTES as usize / 4)) {
            for (check, &word) in checks.iter().zip(words) {
                news.extend(check.report(u32::from_le_bytes(word)).cloned());
            }
        }
        news.truncate(MAX_NEWS);
    }
}
