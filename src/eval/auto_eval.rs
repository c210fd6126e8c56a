//! Evaluation that nobody asked for, so that a loop which never calls `eval` runs in bounded memory.
//! On an error nothing is lost, and the read reports the error.

use std::sync::Arc;

use super::evaluator::{Evaluator, unevaluated};
use crate::graph::{Backlog, Node, Snapshot};
use crate::layout::count;
use crate::trace::{Trace, Value};

impl Evaluator {
    /// Evaluates a new node if too much has piled up behind it, and watches a small one.
    pub fn auto_eval(&self, node: &Arc<Node>) {
        if node.is_symbolic {
            return;
        }
        let (device, profile) = (self.gpu.capabilities(), self.gpu.capabilities().profile());
        let budget = self
            .gpu
            .memory_budget()
            .map_or(u64::MAX, |bytes| bytes / profile.auto_eval_budget_divisor);
        let (slack, input) = (budget.min(profile.auto_eval_bytes), node.largest_input());
        if input >= profile.shrink_input_bytes && input / profile.shrink_ratio >= node.bytes() {
            let evaluate =
                |node| _ = self.evaluate_snapshot(&Snapshot::behind(&unevaluated([&node])));
            self.lock_graph().add(node, &self.gpu, slack, evaluate);
        }
        // The estimate counts shared work several times. Waiting for it to double spares snapshots.
        let estimate = node.backlog();
        let is_light = estimate.depth < profile.auto_eval_depth
            && estimate.operations < 2 * profile.auto_eval_operations
            && estimate.bytes < slack;
        if is_light || node.bytes() > device.max_buffer_bytes {
            return;
        }

        let _lock = self.lock_graph();
        let snapshot = Snapshot::behind(std::slice::from_ref(node));
        let (depths, values) = (depths(&snapshot.trace), &snapshot.trace.values);
        let inputs =
            || values.iter().zip(&depths).filter(|value| *value.1 == 0).map(|value| value.0);
        let bytes = |Value { ty, .. }: &Value| count(&ty.shape) * ty.dtype.size() as u64;
        let (depth, operations) =
            (depths.iter().copied().max().unwrap_or(0), snapshot.trace.equations.len() as u32);
        node.set_backlog(Backlog { depth, operations, bytes: inputs().map(bytes).sum() });

        let grows = inputs()
            .map(|input| count(&input.ty.shape))
            .max()
            .is_some_and(|largest| node.count() > largest);
        let patience = if grows { profile.auto_eval_patience } else { 1 };
        let pinned: u64 = inputs().filter(|input| !input.usage.is_held).map(bytes).sum();
        let has_piled_up = depth >= profile.auto_eval_depth * patience
            || operations >= profile.auto_eval_operations
            || pinned >= slack;
        if has_piled_up && self.evaluate_snapshot(&snapshot).is_err() {
            // Until the read, try less often.
            node.set_backlog(Backlog::default());
        }
    }
}

/// For each value, the longest chain of equations that ends in the value. An input has 0.
fn depths(trace: &Trace) -> Vec<u32> {
    let mut depths = vec![0; trace.values.len()];
    for equation in &trace.equations {
        let deepest = equation.inputs.iter().filter_map(|view| Some(depths[*view.array()?])).max();
        depths[equation.outputs.clone()].fill(deepest.unwrap_or(0) + 1);
    }
    depths
}
