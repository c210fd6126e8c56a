//! The algorithms that combine elements from different positions.

use super::{Invocation, Operator, Transform};
use crate::dtype::DType;

/// What a kernel does between its loads and its store. Unless a variant says otherwise, its inputs
/// are the fields of an item, and so are its results.
#[derive(Debug)]
pub(crate) enum Method {
    /// The inputs have further axes, which are folded away.
    Reduce(Operator),
    /// Each item is combined with all before it.
    Scan(Operator, Sweep),
    /// The items are put in the order of their first field, and equal ones keep theirs.
    Sort(Order),
    /// Over `u32` (bin, amount), of any shape: each amount is merged into its bin, if there is one.
    Tally(Merge),
    /// The sums of the products of two inputs over a further, last axis. Each is broadcast along
    /// the other's side of the matrix.
    Product,
    /// The inputs are complex rows, the roots of unity for a whole row, and [`Transform::places`].
    Fourier(Transform),
    /// A user's algorithm, in this grid of workgroups. Each input has a shape of its own.
    Raw(Invocation, [u32; 3]),
}

impl Method {
    /// The buffers that one of its kernels may need for itself.
    pub fn scratch_bindings(&self) -> usize {
        match self {
            Method::Reduce(_) | Method::Scan(..) | Method::Product => 1,
            Method::Sort(_) => 3,
            Method::Tally(_) | Method::Fourier(_) | Method::Raw(..) => 0,
        }
    }

    pub fn operator(&self) -> Option<&Operator> {
        match self {
            Method::Reduce(operator) | Method::Scan(operator, _) => Some(operator),
            _ => None,
        }
    }

    /// Whether its inputs have the axes of its results, and then further ones.
    pub fn contracts(&self) -> bool {
        matches!(self, Method::Reduce(_) | Method::Product)
    }

    /// Whether one kernel can do both, if their shapes agree.
    pub fn is_sibling(&self, other: &Method) -> bool {
        match (self, other) {
            (Method::Reduce(a), Method::Reduce(b)) => a.commutative == b.commutative,
            (Method::Scan(_, a), Method::Scan(_, b)) => a == b,
            _ => false,
        }
    }

    /// Which load hook reads the nth input.
    pub fn hook_of(&self, input: usize) -> usize {
        if matches!(self, Method::Product | Method::Fourier(_) | Method::Raw(..)) {
            input
        } else {
            0
        }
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
