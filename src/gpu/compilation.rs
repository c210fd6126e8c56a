//! Whether the shaders behind some work have compiled. A browser says so only after the work has
//! been submitted. Pipelines and buffers carry these answers, and reads ask for them.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};

/// The outcome of one pipeline's compile, once the device has given it.
pub(super) type Compilation = Arc<OnceLock<Result<()>>>;

/// The compiles that some work depends on, and that are not known to have succeeded.
#[derive(Clone, Default)]
pub(crate) struct Unconfirmed(Vec<Compilation>);

impl Unconfirmed {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, compilation: &Compilation) {
        match compilation.get() {
            Some(Ok(())) => {}
            // One failure is enough, and a loop must not add another in each step.
            Some(Err(_)) => self.0 = vec![compilation.clone()],
            None if self.has(compilation) => {}
            None => self.0.push(compilation.clone()),
        }
    }

    pub(super) fn add_all(&mut self, other: &Unconfirmed) {
        other.0.iter().for_each(|compilation| self.add(compilation));
    }

    fn has(&self, compilation: &Compilation) -> bool {
        self.0.iter().any(|own| Arc::ptr_eq(own, compilation))
    }

    /// The error of a compile that is known to have failed.
    pub(super) fn failure(&self) -> Option<&Error> {
        self.0.iter().find_map(|compilation| compilation.get()?.as_ref().err())
    }
}

impl PartialEq for Unconfirmed {
    fn eq(&self, other: &Unconfirmed) -> bool {
        self.0.len() == other.0.len() && other.0.iter().all(|compilation| self.has(compilation))
    }
}
