//! Running a plan on the buffers of a snapshot.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::faults::deferred_errors;
use super::history::History;
use super::listings::Listings;
use crate::dtype::Constant;
use crate::error::Result;
use crate::gpu::{Arguments, Buffer, Compiled, Gpu, Pause, SubmitPolicy, is_interruptible};
use crate::graph::{LostWrite, Node, Snapshot, State};
use crate::ir::Input;
use crate::lower::{chirp_spectrum, host_bytes};
use crate::plan::{Plan, PlanCache};
use crate::program::Constants;

/// Evaluates the lazy arrays of one device.
pub(crate) struct Evaluator {
    /// The lock on the graph, which also guards the cache of plans.
    graph: Mutex<PlanCache>,
    pub(super) history: Mutex<History>,
    pub(super) listings: Listings,
    pub lost_write: LostWrite,
    pub gpu: Gpu,
}

pub(super) type GraphLock<'a> = MutexGuard<'a, PlanCache>;

/// Whether somebody has asked for the roots of an evaluation.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trigger {
    Asked,
    Unasked,
}

impl Evaluator {
    pub fn new(gpu: Gpu) -> Evaluator {
        Evaluator {
            graph: Mutex::default(),
            history: Mutex::default(),
            listings: Listings::default(),
            lost_write: LostWrite::default(),
            gpu,
        }
    }

    /// The lock to hold while the graph of lazy arrays is examined or evaluated.
    pub fn lock_graph(&self) -> GraphLock<'_> {
        self.graph.lock()
    }

    /// Queues the work that stores each of `roots` as one plan. If `accepts` refuses the plan,
    /// queues nothing and returns the plan. On an error the roots are as they were. The lock is
    /// released during a compile, and during a pause.
    pub(super) fn try_plan(
        &self,
        lock: &mut GraphLock<'_>,
        roots: &[Arc<Node>],
        trigger: Trigger,
        accepts: impl Fn(&Plan) -> bool,
    ) -> Result<Option<Arc<Plan>>> {
        if is_interruptible() {
            MutexGuard::unlocked(lock, || self.gpu.pause())?;
        }
        let mut ready = None;
        loop {
            let roots = unevaluated(roots);
            if roots.is_empty() {
                return Ok(None);
            }
            let mut snapshot = Snapshot::to_evaluate(&roots);
            let numbers = snapshot.trace.take_numbers();
            // Another thread may have changed the graph during the compile.
            let (plan, compiled) = match ready.take() {
                Some((trace, plan, compiled)) if trace == snapshot.trace => (plan, Some(compiled)),
                _ => {
                    let plan = lock.plan(snapshot.complete_trace()?, self.gpu.capabilities())?;
                    if !accepts(&plan) {
                        return Ok(Some(plan));
                    }
                    let plan = self.interruptible(lock, &snapshot, &plan).unwrap_or(plan);
                    let compiled = self.gpu.cached(&plan.program);
                    (plan, compiled)
                }
            };
            if let Some(compiled) = compiled {
                self.run(Some(lock), &plan, &compiled, &snapshot, &numbers)?;
                let results = plan.results.iter().filter_map(|result| snapshot.node(result.0));
                results.for_each(|node| node.set_ran_unasked(trigger == Trigger::Unasked));
                return Ok(None);
            }
            let trace = std::mem::take(&mut snapshot.trace);
            drop(snapshot);
            let compiled = MutexGuard::unlocked(lock, || self.compile(&plan))?;
            ready = Some((trace, plan, compiled));
        }
    }

    /// A plan that overwrites none of its inputs, if `plan` would do long work after it has
    /// overwritten one. Such work could not be abandoned without losing the input.
    fn interruptible(
        &self,
        lock: &mut GraphLock<'_>,
        snapshot: &Snapshot,
        plan: &Plan,
    ) -> Option<Arc<Plan>> {
        let (device, profile) = (self.gpu.capabilities(), self.gpu.capabilities().profile());
        if !is_interruptible()
            || plan.work_from(plan.harmless_commands, profile) <= profile.max_work
        {
            return None;
        }
        let mut trace = snapshot.trace.clone();
        for (v, value) in trace.values.iter_mut().enumerate() {
            value.usage.is_held |= matches!(snapshot.state(v), Some(State::Stored(..)));
        }
        let is_lean = |other: &Plan| self.fits(other) && !other.copies_for_write;
        lock.plan(&trace, device).ok().filter(|other| is_lean(other))
    }

    /// Compiles a plan, and the plans of its constant vectors ahead of their use.
    pub(super) fn compile(&self, plan: &Plan) -> Result<Compiled> {
        for &input in &plan.inputs {
            if let Input::Constants(constants) = input
                && constants.needs_device()
            {
                self.compile(&self.plan_of_constants(constants)?)?;
            }
        }
        self.gpu.compile(&plan.program)
    }

    /// The commands that evaluating a node would run.
    #[cfg(test)]
    pub fn program(&self, node: &Arc<Node>) -> Result<crate::program::Program> {
        let _lock = self.lock_graph();
        let snapshot = Snapshot::behind(&unevaluated([node]));
        Ok(Plan::new(snapshot.complete_trace()?, self.gpu.capabilities())?.program)
    }

    /// Queues a plan, stores its results in the snapshot's nodes, and returns the buffer of each slot.
    /// Given the graph's `lock`, the plan may release it to pause.
    pub(super) fn run(
        &self,
        lock: Option<&mut GraphLock<'_>>,
        plan: &Arc<Plan>,
        compiled: &Compiled,
        snapshot: &Snapshot,
        numbers: &[Constant],
    ) -> Result<Vec<Arc<Buffer>>> {
        let mut given = vec![None; plan.program.slots.len()];
        for (buffer, &input) in given.iter_mut().zip(&plan.inputs) {
            *buffer = Some(self.stored_input(input, snapshot)?);
        }
        let arguments = Arguments { numbers, checks: &snapshot.checks, workgroups: None };
        let mut wait = lock.map(|lock| || MutexGuard::unlocked(lock, || self.gpu.pause()));
        let pause = wait.as_mut().map(|wait| Pause { commands: plan.harmless_commands, wait });
        let buffers = self.gpu.run(plan, compiled, given, arguments, SubmitPolicy::Eager, pause)?;
        self.listings.add(plan);
        let mut errors = deferred_errors(&self.gpu, snapshot);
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
        self.gpu.constants(constants, &|| {
            if let Some(bytes) = host_bytes(constants) {
                return self.gpu.upload(&bytes);
            }
            let plan = Arc::new(self.plan_of_constants(constants)?);
            let compiled = self.gpu.compile(&plan.program)?;
            Ok(self
                .run(None, &plan, &compiled, &Snapshot::behind(&[]), &[])?
                .swap_remove(plan.roots[0]))
        })
    }

    fn plan_of_constants(&self, constants: Constants) -> Result<Plan> {
        let device = self.gpu.capabilities();
        Plan::of_graph(&chirp_spectrum(constants, device)?, device)
    }
}

/// The nodes to store, so that all of `nodes` have their elements.
pub(super) fn unevaluated<'a>(nodes: impl IntoIterator<Item = &'a Arc<Node>>) -> Vec<Arc<Node>> {
    let owners = nodes.into_iter().map(Node::owner);
    owners.filter(|node| node.count() > 0 && !node.is_stored()).collect()
}
