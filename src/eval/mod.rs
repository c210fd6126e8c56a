//! Evaluation: schedule, lower to a program, run it, store the results and drop the inputs.

mod explain;
mod lower;
mod relieve;
mod stage;

use std::sync::Arc;

use crate::error::Result;
use crate::gpu::Device;
use crate::graph::{Graph, Node, State};
pub(crate) use explain::explain;
pub use explain::{Explanation, KernelReport};
use lower::Plan;
pub(crate) use relieve::relieve;

/// Queues the work that stores each of `nodes`. On an error they are as they were.
pub(crate) fn evaluate<'a>(
    device: &Device,
    nodes: impl IntoIterator<Item = &'a Arc<Node>>,
) -> Result<()> {
    let _still = device.lock_graph();
    run(device, &Graph::behind(&unevaluated(nodes)))
}

fn unevaluated<'a>(nodes: impl IntoIterator<Item = &'a Arc<Node>>) -> Vec<Arc<Node>> {
    let owners = nodes.into_iter().map(Node::owner);
    owners.filter(|node| node.count() > 0 && node.buffer().is_none()).collect()
}

fn run(device: &Device, graph: &Graph) -> Result<()> {
    let plan = Plan::new(graph, device.capabilities())?;
    let mut given = vec![None; plan.program.slots.len()];
    for (vertex, slot) in graph.vertices.iter().zip(&plan.slots) {
        if let (State::Stored(buffer), Some(slot)) = (&vertex.state, slot) {
            given[*slot] = Some(buffer.clone());
        }
    }
    let buffers = device.run(&plan.program, given)?;
    for (v, vertex) in graph.vertices.iter().enumerate() {
        match plan.slots[v] {
            _ if !plan.observable[v] || vertex.op().is_none() => {}
            Some(slot) => vertex.node.store(buffers[slot].clone()),
            None => vertex.node.mark_inlined(),
        }
    }
    Ok(())
}
