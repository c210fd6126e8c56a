//! The algorithms that combine elements from different positions.

use crate::dtype::DType;

/// What a kernel does between its load and its store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// The inputs have further axes, which are folded away.
    Reduce,
    /// Each item is combined with all before it.
    Scan(Sweep),
    /// The items are put in the order of their first field, and equal ones keep theirs.
    Sort(Order),
    /// Over `u32` (bin, amount), of any shape: each amount is merged into its bin, if there is one.
    Tally(Merge),
}

impl Method {
    /// The buffers that one of its kernels may need for itself.
    pub fn scratch_bindings(self) -> usize {
        match self {
            Method::Reduce | Method::Scan(_) => 1,
            Method::Sort(_) => 3,
            Method::Tally(_) => 0,
        }
    }

    /// Whether it folds with an operator. Several folds can share a kernel.
    pub fn is_fold(self) -> bool {
        matches!(self, Method::Reduce | Method::Scan(_))
    }
}

/// The way that a scan goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sweep {
    pub axis: usize,
    pub reverse: bool,
    /// Whether a result leaves out its own element.
    pub exclusive: bool,
}

/// The way that a sort goes. Its first field is an unsigned integer with the bits of a `key`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Order {
    pub axis: usize,
    pub descending: bool,
    /// A real dtype of whole words.
    pub key: DType,
    /// How many of an integer key's low bits hold its value.
    pub bits: u32,
}

/// How amounts meet in a bin, which starts at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Merge {
    Add,
    Max,
}
