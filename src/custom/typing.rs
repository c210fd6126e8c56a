//! A kernel's routines for one choice of dtypes. `check` makes them, and each call uses them.

use std::sync::Arc;

use super::source::Written;
use crate::dtype::DType;
use crate::expr::Routine;
use crate::program::Dialect;

/// The routines of a kernel for some dtypes, which the compiler has accepted.
pub(super) struct Typing {
    pub types: Vec<(char, DType)>,
    /// What the device that it was checked for has: its dialect, and subgroups or not.
    pub device: (Dialect, bool),
    pub parts: Vec<Part>,
}

/// See [`Written`].
pub(super) struct Part {
    pub routine: Arc<Routine>,
    pub inputs: Vec<usize>,
    pub indexed: bool,
    /// Those of each block, where the compiler tells them.
    pub block_bytes: Vec<usize>,
}

impl Part {
    pub fn new(written: Written<'_>, block_bytes: Vec<usize>) -> Part {
        let Written { routine, inputs, indexed, .. } = written;
        Part { routine: Arc::new(routine), inputs, indexed, block_bytes }
    }
}
