//! The graph of lazy arrays. `ops` adds nodes, and `eval` takes a [`Snapshot`] of the nodes that a
//! result needs: a plain trace for the planner, beside the buffers that the trace leaves out.

mod node;
mod pending;
mod snapshot;
#[cfg(test)]
mod tests;
mod tracer;
mod unused;

pub(crate) use node::{Backlog, Node, Op, State, View};
pub(crate) use pending::{Moment, PendingNodes};
pub(crate) use snapshot::Snapshot;
pub(crate) use tracer::Tracer;
pub(crate) use unused::LostWrite;
