//! From a lowered graph to groups, each of which one kernel computes, in the order in which they
//! run. `plan` calls it.
//!
//! Vertices are visited from the roots back to the inputs, so all the readers of a vertex are known
//! when its turn comes. The vertex is then either inlined into those readers, with the layout of each
//! pushed down to its inputs, or stored for a reason: a [`Cut`].

mod cost;
mod cut;
mod fit;
mod group;
mod order;
mod phases;
mod place;
mod regions;
mod state;
mod store;
#[cfg(test)]
mod tests;
mod tiles;

pub(crate) use cut::Cut;
pub(crate) use group::{Group, Output, Table, Term, TermId};
pub(crate) use place::{Schedule, schedule};
pub(crate) use tiles::tiled;
