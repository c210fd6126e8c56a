//! The lowered graph, in which each operation is a step of a kernel or a chosen algorithm.
//!
//! `lower` and `split` write it as formulas on [`Tensor`]s, and `schedule` reads it.

mod builder;
#[cfg(test)]
mod display;
mod tensor;
mod vertex;

pub(crate) use builder::Builder;
pub(crate) use tensor::Tensor;
pub(crate) use vertex::{Expense, Graph, Input, Kernel, Kind, Vertex, VertexId, View};
