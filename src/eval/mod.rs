//! Evaluation: schedule, lower to a program, run it, store the results and drop the inputs.

mod evaluator;
mod explain;
mod lower;
mod recording;
mod relieve;
mod stage;
mod watchlist;

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::gpu::SubmitPolicy;
use crate::graph::{Graph, Kind, Node, State};
use crate::program::DeferredError;
pub(crate) use evaluator::Evaluator;
pub(crate) use explain::explain;
pub use explain::{Explanation, KernelReport};
use lower::Plan;
pub(crate) use recording::{Given, Recording};
pub(crate) use relieve::relieve;

/// Queues the work that stores each of `nodes`. On an error they are as they were.
pub(crate) fn evaluate<'a>(
    evaluator: &Evaluator,
    nodes: impl IntoIterator<Item = &'a Arc<Node>>,
) -> Result<()> {
    let _still = evaluator.lock_graph();
    let roots = unevaluated(nodes);
    if roots.iter().any(|root| root.is_symbolic) {
        let reason = "the array depends on an argument of `prepare`, and so has no elements; \
                      return it from the function instead";
        return Err(Error::invalid("eval", reason));
    }
    if roots.is_empty() { Ok(()) } else { run(evaluator, &Graph::behind(&roots)) }
}

#[cfg(test)]
pub(crate) fn program(evaluator: &Evaluator, node: &Arc<Node>) -> Result<crate::program::Program> {
    Ok(Plan::new(&Graph::behind(&unevaluated([node])), evaluator.gpu.capabilities())?.program)
}

fn unevaluated<'a>(nodes: impl IntoIterator<Item = &'a Arc<Node>>) -> Vec<Arc<Node>> {
    let owners = nodes.into_iter().map(Node::owner);
    owners.filter(|node| node.count() > 0 && node.buffer().is_none()).collect()
}

fn run(evaluator: &Evaluator, graph: &Graph) -> Result<()> {
    let plan = Plan::new(graph, evaluator.gpu.capabilities())?;
    let mut given = vec![None; plan.program.slots.len()];
    for (vertex, slot) in graph.vertices.iter().zip(&plan.slots) {
        if let (State::Stored(buffer, _), Some(slot)) = (&vertex.state, slot) {
            given[*slot] = Some(buffer.clone());
        }
    }
    let buffers = evaluator.gpu.run(
        &plan.program,
        &evaluator.gpu.compile(&plan.program)?,
        given,
        SubmitPolicy::Eager,
    )?;
    let mut deferred_errors = deferred_errors(evaluator, graph);
    for (v, vertex) in graph.vertices.iter().enumerate() {
        match plan.slots[v] {
            _ if !plan.observable[v] || vertex.op().is_none() => {}
            Some(slot) => vertex.node.store(buffers[slot].clone(), deferred_errors[v].take()),
            None => vertex.node.mark_inlined(),
        }
    }
    Ok(())
}

/// For each vertex, the deferred error of the checks behind it. Their kernels must be queued already.
fn deferred_errors(evaluator: &Evaluator, graph: &Graph) -> Vec<Option<DeferredError>> {
    let mut deferred_errors: Vec<Option<DeferredError>> = Vec::with_capacity(graph.vertices.len());
    for vertex in &graph.vertices {
        let own = match (&vertex.state, vertex.op().map(|op| &op.kind)) {
            (State::Stored(_, error), _) => error.as_ref(),
            (_, Some(Kind::Check(check))) => Some(&check.error),
            _ => None,
        };
        let inherited =
            vertex.inputs.iter().flatten().filter_map(|&input| deferred_errors[input].as_ref());
        deferred_errors.push(evaluator.gpu.first_of(inherited.chain(own).cloned()));
    }
    deferred_errors
}
