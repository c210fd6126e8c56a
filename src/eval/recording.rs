//! A traced function that is planned and compiled once, and then run on new arguments.

use std::sync::Arc;

use parking_lot::MutexGuard;
use smallvec::SmallVec;

use super::blame::blamed;
use super::evaluator::Evaluator;
use crate::dtype::{Constant, DType};
use crate::error::{Error, Result};
use crate::gpu::{Arguments, Buffer, Compiled, Contents, SubmitPolicy};
use crate::graph::{Node, Snapshot, State, Tracer};
use crate::ir::Input;
use crate::plan::Plan;
use crate::program::{Check, CheckId, DeferredError, Slot};
use crate::trace::{Primitive, Type, ValueId};

/// The value of an argument in one run.
pub(crate) enum Given {
    /// The contents of an array, unless the array is empty.
    Array(Option<Contents>),
    Number(Constant),
}

pub(crate) struct Recording {
    plan: Arc<Plan>,
    compiled: Compiled,
    /// What each slot of the program holds.
    slots: Vec<Filling>,
    outputs: Vec<Output>,
    /// The checks of the latest run.
    checks: Vec<Arc<Check>>,
    /// The arrays whose buffers the program reads. Held here, no evaluation overwrites them.
    _captured: Vec<Arc<Node>>,
}

/// What a slot holds in a run.
enum Filling {
    /// The same buffer in every run: scratch, or an array that depends on no argument.
    Kept(Arc<Buffer>),
    /// The buffer of the nth argument.
    Argument(usize),
    /// A new buffer, for an output.
    Output,
}

struct Output {
    slot: Slot,
    ty: Type,
    /// All that may spoil the output.
    causes: Vec<Cause>,
}

/// Where an output's deferred error may come from.
enum Cause {
    Captured(DeferredError),
    Argument(usize),
    Check(CheckId),
}

impl Recording {
    /// `outputs` are different nodes, each symbolic and the owner of its buffer, but no argument.
    pub fn new(evaluator: &Evaluator, tracer: &Tracer, outputs: &[Arc<Node>]) -> Result<Recording> {
        let (mut lock, gpu) = (evaluator.lock_graph(), &evaluator.gpu);
        let refuse = || Error::invalid("prepare", "it uses an argument of another `prepare`");
        let snapshot = tracer.trace(outputs).ok_or_else(refuse)?;
        let blame = |error| blamed(error, &snapshot);
        let plans = Plan::hoisted(snapshot.complete_trace()?, gpu.capabilities());
        let [once, plan] = plans.map_err(blame)?.map(Arc::new);
        // The snapshot holds all that it reads, and neither plan overwrites any of that.
        let compile = || Ok::<_, Error>([evaluator.compile(&once)?, evaluator.compile(&plan)?]);
        let [for_once, compiled] = MutexGuard::unlocked(&mut lock, compile)?;
        let hoisted = evaluator.run(&once, &for_once, &snapshot, &[]).map_err(blame)?;

        let fill = |(slot, &bytes): (Slot, &u64)| match plan.inputs.get(slot) {
            None if plan.roots.contains(&slot) => Ok(Filling::Output),
            None => gpu.allocate(bytes).map(Filling::Kept),
            Some(&Input::Hoisted(n)) => Ok(Filling::Kept(hoisted[once.roots[n]].clone())),
            Some(&input) => match argument(&snapshot, input) {
                Some(n) => Ok(Filling::Argument(n)),
                None => evaluator.stored_input(input, &snapshot).map(Filling::Kept),
            },
        };
        let slots: Vec<_> = plan
            .program
            .slots
            .iter()
            .enumerate()
            .map(fill)
            .collect::<Result<_>>()
            .map_err(blame)?;
        let output = |node: &Arc<Node>| {
            let value = snapshot.value_of(node).expect("a root is in its snapshot");
            let slot =
                plan.results.iter().find_map(|&(result, slot)| slot.filter(|_| result == value));
            let ty = snapshot.trace.values[value].ty.clone();
            Output { slot: slot.expect("a root is stored"), ty, causes: causes(&snapshot, value) }
        };
        let is_read = |node: &&Arc<Node>| {
            let has_buffer = |(own, _): Contents| {
                slots
                    .iter()
                    .any(|slot| matches!(slot, Filling::Kept(kept) if Arc::ptr_eq(kept, &own)))
            };
            node.contents().is_some_and(has_buffer)
        };
        let nodes = (0..snapshot.trace.values.len()).filter_map(|value| snapshot.node(value));
        Ok(Recording {
            compiled,
            outputs: outputs.iter().map(output).collect(),
            checks: snapshot.checks.clone(),
            _captured: nodes.filter(is_read).cloned().collect(),
            slots,
            plan,
        })
    }

    /// Queues the program, and returns its outputs.
    pub fn run(&mut self, evaluator: &Evaluator, arguments: &[Given]) -> Result<Vec<Arc<Node>>> {
        self.renew_checks();
        let number = |given: &Given| match given {
            Given::Number(number) => *number,
            Given::Array(_) => Constant::whole(0, DType::Bool),
        };
        let numbers: SmallVec<[_; 8]> = arguments.iter().map(number).collect();
        let contents = |n: usize| match &arguments[n] {
            Given::Array(Some(contents)) => contents,
            _ => unreachable!("the arguments fit the signature"),
        };
        let given = self.slots.iter().map(|filling| match filling {
            Filling::Kept(buffer) => Some(buffer.clone()),
            Filling::Argument(n) => Some(contents(*n).0.clone()),
            Filling::Output => None,
        });
        let gpu = &evaluator.gpu;
        let buffers = gpu.run(
            &self.plan,
            &self.compiled,
            given.collect(),
            Arguments { numbers: &numbers, checks: &self.checks },
            SubmitPolicy::WhenFull,
        )?;
        evaluator.listings.add(&self.plan);
        let error = |cause: &Cause| match cause {
            Cause::Captured(error) => Some(error.clone()),
            Cause::Argument(n) => contents(*n).1.clone(),
            Cause::Check(n) => Some(self.checks[*n].error.clone()),
        };
        let store = |Output { slot, ty, causes }: &Output| {
            let contents = (buffers[*slot].clone(), gpu.first_of(causes.iter().filter_map(error)));
            Node::stored(ty.dtype, ty.shape.clone(), contents)
        };
        Ok(self.outputs.iter().map(store).collect())
    }

    /// Gives every check of the program a clean record.
    fn renew_checks(&mut self) {
        for &check in self.plan.program.dispatches().flat_map(|dispatch| &dispatch.checks) {
            self.checks[check] = Arc::new(self.checks[check].renewed());
        }
    }
}

/// The position among the function's arguments of a plan's input, if the input is an argument.
fn argument(snapshot: &Snapshot, input: Input) -> Option<usize> {
    let Input::Value(value) = input else { return None };
    let State::Argument(variable) = snapshot.state(value)? else { return None };
    Some(variable.index as usize)
}

/// Everything behind a value that can have a deferred error, in the trace's order.
fn causes(snapshot: &Snapshot, root: ValueId) -> Vec<Cause> {
    let trace = &snapshot.trace;
    let (mut is_behind, mut checks) =
        (vec![false; trace.values.len()], vec![None; trace.values.len()]);
    is_behind[root] = true;
    for equation in trace.equations.iter().rev() {
        let is_needed = is_behind[equation.outputs.clone()].contains(&true);
        equation.arrays().for_each(|input| is_behind[input] |= is_needed);
    }
    for (n, check) in
        trace.equations.iter().filter(|equation| equation.primitive == Primitive::Check).enumerate()
    {
        checks[check.outputs.start] = Some(n);
    }
    let cause = |value| match snapshot.state(value)? {
        State::Stored(_, error) => error.clone().map(Cause::Captured),
        State::Argument(variable) => Some(Cause::Argument(variable.index as usize)),
        _ => checks[value].map(Cause::Check),
    };
    (0..trace.values.len()).filter(|&value| is_behind[value]).filter_map(cause).collect()
}
