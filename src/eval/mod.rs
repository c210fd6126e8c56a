//! Evaluation: schedule, lower to a program, run it, store the results and drop the inputs.

mod explain;
mod lower;
mod stage;

use std::sync::Arc;

use crate::error::Result;
use crate::gpu::Device;
use crate::graph::{Backlog, Graph, Node, State};
pub(crate) use explain::explain;
pub use explain::{Explanation, KernelReport};
use lower::Plan;

/// Past any of these, an array is evaluated unasked.
const MAX_DEPTH: u32 = 64;
const MAX_NODES: u32 = 4096;
const MAX_PINNED_BYTES: u64 = 256 << 20;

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

/// Evaluates a new node if too much has piled up behind it, so that a loop which never calls
/// `eval` runs in bounded memory.
pub(crate) fn relieve(device: &Device, node: &Arc<Node>) {
    let estimate = node.backlog();
    if estimate.depth < MAX_DEPTH && estimate.nodes < MAX_NODES && estimate.bytes < MAX_PINNED_BYTES
    {
        return;
    }
    if node.bytes() > device.capabilities().max_binding_bytes {
        return;
    }
    let _still = device.lock_graph();
    let graph = Graph::behind(std::slice::from_ref(node));
    let mut backlog = Backlog::default();
    let (mut pinned, mut largest) = (0, 0);
    let mut depths = Vec::with_capacity(graph.vertices.len());
    for vertex in &graph.vertices {
        let inputs = vertex.inputs.iter().flatten().map(|&input| depths[input]);
        backlog.depth = vertex.op().map_or(0, |_| inputs.max().unwrap_or(0) + 1);
        depths.push(backlog.depth);
        if vertex.op().is_some() {
            backlog.nodes += 1;
        } else {
            backlog.bytes += vertex.node.bytes();
            pinned += if vertex.held { 0 } else { vertex.node.bytes() };
            largest = vertex.node.count().max(largest);
        }
    }
    node.set_backlog(backlog);

    // An array larger than any it comes from, such as all pairs, is likely to be reduced soon.
    let patience = if largest > 0 && node.count() > largest { 4 } else { 1 };
    let piled_up = backlog.depth >= MAX_DEPTH * patience
        || backlog.nodes >= MAX_NODES / 2
        || pinned >= MAX_PINNED_BYTES;
    if piled_up && run(device, &graph).is_err() {
        // Nothing is lost, and the read will report the error. Until then, try less often.
        node.set_backlog(Backlog::default());
    }
}
