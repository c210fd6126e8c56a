//! Shapes, and layouts: maps from the indices of a view to positions in a flat sequence. Every
//! stage from `ops` to `kernels` describes its operands with them.

mod compose;
mod joint;
mod lmad;
mod permutation;
mod shape;
mod slice;
#[cfg(test)]
mod tests;

pub(crate) use joint::{CopyKind, classify, collapse, sort_axes, sorted_by_key};
pub(crate) use lmad::{Axis, Layout};
pub(crate) use permutation::AxisPermutation;
pub(crate) use shape::{Shape, broadcast_shapes, check_shape, count, length};
pub use slice::Slice;
