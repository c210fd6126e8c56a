//! Evaluation: plans a snapshot of the graph, binds the plan to buffers, runs it on the GPU and stores
//! the results in their nodes. `ops` calls it.

mod auto_eval;
mod blame;
mod evaluator;
mod explain;
mod faults;
mod gated;
mod history;
mod listings;
mod loops;
mod recording;
mod stages;
mod survey;
mod undo;
mod writes;

pub(crate) use evaluator::Evaluator;
pub use explain::{Explanation, KernelReport, template_of, templates};
pub(crate) use recording::{Given, Recording, Role};
