//! A kernel's routines for one choice of dtypes. `check` makes them, and each call uses them.

use std::sync::Arc;

use super::source::Written;
use crate::dtype::DType;
use crate::expr::Routine;
use crate::program::Dialect;

/// The routines of a kernel for some dtypes, which the compiler has accepted.
pub(super) struct Typing {
    pub types: Vec<(char, DType)>,
    /// The dialect of the device that the routines were checked for, and whether it has subgroups.
    pub device: (Dialect, bool),
    pub parts: Vec<Part>,
}

/// One routine of a kernel, with the fields that [`Written`] describes.
pub(super) struct Part {
    pub routine: Arc<Routine>,
    pub inputs: Vec<usize>,
    pub indexed: bool,
    /// The bytes in each block, where the compiler tells them.
    pub block_bytes: Vec<usize>,
}

impl Part {
    pub fn new(written: Written<'_>, block_bytes: Vec<usize>) -> Part {
        let Written { routine, inputs, indexed, .. } = written;
        Part { routine: Arc::new(routine), inputs, indexed, block_bytes }
    }
}
