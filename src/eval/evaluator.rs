//! Running a plan on the buffers of a snapshot.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::watchlist::Watchlist;
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Gpu, SubmitPolicy};
use crate::graph::{Node, Snapshot, State};
use crate::ir::Input;
use crate::lower::{chirp_spectrum, host_bytes};
use crate::plan::Plan;
use crate::program::{Constants, DeferredError};
use crate::trace::Primitive;

/// Evaluates the lazy arrays of one device.
pub(crate) struct Evaluator {
    /// The lock on the graph. The watchlist lives inside, because an evaluation may overwrite the
    /// inputs of a node that nothing holds, and such a node must not be revived meanwhile.
    graph: Mutex<Watchlist>,
    pub gpu: Gpu,
}

impl Evaluator {
    pub fn new(gpu: Gpu) -> Evaluator {
        Evaluator { graph: Mutex::default(), gpu }
    }

    /// The lock to hold while the graph of lazy arrays is examined or evaluated.
    pub fn lock_graph(&self) -> MutexGuard<'_, Watchlist> {
        self.graph.lock()
    }

    /// Queues the work that stores each of `nodes`. On an error they are as they were.
    pub fn evaluate<'a>(&self, nodes: impl IntoIterator<Item = &'a Arc<Node>>) -> Result<()> {
        let _lock = self.lock_graph();
        let roots = unevaluated(nodes);
        if roots.iter().any(|root| root.is_symbolic) {
            let reason = "the array depends on an argument of `prepare`, or of the closure of `reduce` or \
                          `scan`, so it has no elements and cannot be read; return it from the function instead";
            return Err(Error::invalid("eval", reason));
        }
        if roots.is_empty() { Ok(()) } else { self.evaluate_snapshot(&Snapshot::behind(&roots)) }
    }

    pub(super) fn evaluate_snapshot(&self, snapshot: &Snapshot) -> Result<()> {
        self.run(&self.plan(snapshot)?, snapshot).map(drop)
    }

    pub(super) fn plan(&self, snapshot: &Snapshot) -> Result<Plan> {
        Plan::new(snapshot.complete_trace()?, self.gpu.capabilities())
    }

    /// The commands that evaluating a node would run.
    #[cfg(test)]
    pub fn program(&self, node: &Arc<Node>) -> Result<crate::program::Program> {
        Ok(self.plan(&Snapshot::behind(&unevaluated([node])))?.program)
    }

    /// Queues a plan, stores its results in the snapshot's nodes, and returns the buffer of each slot.
    pub(super) fn run(&self, plan: &Plan, snapshot: &Snapshot) -> Result<Vec<Arc<Buffer>>> {
        let mut given = vec![None; plan.program.slots.len()];
        for (buffer, &input) in given.iter_mut().zip(&plan.inputs) {
            *buffer = Some(self.stored_input(input, snapshot)?);
        }
        let compiled = self.gpu.compile(&plan.program)?;
        let buffers =
            self.gpu.run(&plan.program, &compiled, given, &snapshot.checks, SubmitPolicy::Eager)?;
        let mut errors = self.deferred_errors(snapshot);
        for &(value, slot) in &plan.results {
            match (snapshot.node(value), slot) {
                (Some(node), Some(slot)) => {
                    node.store((buffers[slot].clone(), errors[value].take()))
                }
                (Some(node), None) => node.mark_inlined(),
                (None, _) => {}
            }
        }
        Ok(buffers)
    }

    /// The buffer of a constant vector, or of a stored array of the snapshot.
    pub(super) fn stored_input(&self, input: Input, snapshot: &Snapshot) -> Result<Arc<Buffer>> {
        let state = match input {
            Input::Constants(constants) => return self.constants(constants),
            Input::Value(value) => snapshot.state(value),
            Input::Hoisted(_) => None,
        };
        let Some(State::Stored(buffer, _)) = state else {
            unreachable!("only a recording has other inputs")
        };
        Ok(buffer.clone())
    }

    fn constants(&self, constants: Constants) -> Result<Arc<Buffer>> {
        self.gpu.table(constants, &|| {
            let Some(bytes) = host_bytes(constants) else {
                let device = self.gpu.capabilities();
                let plan = Plan::of_graph(&chirp_spectrum(constants, device)?, device)?;
                return Ok(self.run(&plan, &Snapshot::behind(&[]))?.swap_remove(plan.roots[0]));
            };
            self.gpu.upload(&bytes)
        })
    }

    /// For each value, the deferred error of the checks behind it. Their kernels must be queued already.
    fn deferred_errors(&self, snapshot: &Snapshot) -> Vec<Option<DeferredError>> {
        let stored = |value| match snapshot.state(value) {
            Some(State::Stored(_, error)) => error.clone(),
            _ => None,
        };
        let (mut errors, mut checks): (Vec<_>, _) =
            ((0..snapshot.trace.values.len()).map(stored).collect(), snapshot.checks.iter());
        if checks.len() == 0 && errors.iter().all(Option::is_none) {
            return errors;
        }
        for equation in &snapshot.trace.equations {
            let own = (equation.primitive == Primitive::Check).then(|| checks.next()).flatten();
            let inherited =
                equation.inputs.iter().filter_map(|view| errors[*view.array()?].clone());
            let first = self.gpu.first_of(inherited.chain(own.map(|check| check.error.clone())));
            errors[equation.outputs.clone()].fill(first);
        }
        errors
    }
}

/// The nodes to store, so that all of `nodes` have their elements.
pub(super) fn unevaluated<'a>(nodes: impl IntoIterator<Item = &'a Arc<Node>>) -> Vec<Arc<Node>> {
    let owners = nodes.into_iter().map(Node::owner);
    owners.filter(|node| node.count() > 0 && !node.is_stored()).collect()
}
