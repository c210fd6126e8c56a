//! Evaluation that nobody asked for.

use std::sync::Arc;

use super::{Evaluator, run};
use crate::graph::{Backlog, Graph, Node};

/// Past either of these, or the device's slack, an array is evaluated unasked. A chain of this depth
/// about fills a kernel.
const MAX_DEPTH: u32 = 120;
const MAX_NODES: u32 = 4096;

/// Evaluates a new node if too much has piled up behind it, so that a loop which never calls
/// `eval` runs in bounded memory.
pub(crate) fn relieve(evaluator: &Evaluator, node: &Arc<Node>) {
    if node.is_symbolic {
        return;
    }
    if node.shrinks() {
        evaluator.lock_graph().add(evaluator, Arc::downgrade(node));
    }
    let (estimate, slack) = (node.backlog(), evaluator.gpu.slack());
    if estimate.depth < MAX_DEPTH && estimate.nodes < MAX_NODES && estimate.bytes < slack {
        return;
    }
    if node.bytes() > evaluator.gpu.capabilities().max_buffer_bytes {
        return;
    }
    let _still = evaluator.lock_graph();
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
    let piled_up =
        backlog.depth >= MAX_DEPTH * patience || backlog.nodes >= MAX_NODES / 2 || pinned >= slack;
    if piled_up && run(evaluator, &graph).is_err() {
        // Nothing is lost, and the read will report the error. Until then, try less often.
        node.set_backlog(Backlog::default());
    }
}
