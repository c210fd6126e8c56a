//! A traced function that is planned and compiled once, and then run on new arguments.

use std::sync::Arc;

use parking_lot::MutexGuard;
use smallvec::SmallVec;

use super::blame::blamed;
use super::evaluator::Evaluator;
use super::gated::Gated;
use crate::dtype::{Constant, DType};
use crate::error::{Error, Result};
use crate::gpu::{Arguments, Buffer, Compiled, Contents, Gate, SubmitPolicy};
use crate::graph::{Node, Snapshot, State, Tracer};
use crate::ir::Input;
use crate::plan::Plan;
use crate::program::{Check, CheckId, DeferredError, Slot};
use crate::trace::{Primitive, Type, ValueId};

/// What a function is recorded for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Prepared,
    CountedStep,
    /// A step that the device skips once its nth argument, a `bool`, has been false.
    ConditionalStep(usize),
}

/// The value of an argument in one run.
pub(crate) enum Given {
    Array {
        contents: Contents,
        /// Whether anything may read the array after the run.
        is_held: bool,
    },
    Empty,
    Number(Constant),
}

impl Role {
    /// The name by which the user knows the recording.
    pub fn op(self) -> &'static str {
        match self {
            Role::Prepared => "prepare",
            Role::CountedStep => "fori_loop",
            Role::ConditionalStep(_) => "while_loop",
        }
    }
}

impl Given {
    fn contents(&self) -> &Contents {
        let Given::Array { contents, .. } = self else {
            unreachable!("the arguments fit the signature")
        };
        contents
    }
}

/// A plan with its pipelines, and with the buffers that stay the same from run to run.
pub(crate) struct Recording {
    role: Role,
    gated: Option<Gated>,
    plan: Arc<Plan>,
    compiled: Compiled,
    /// What each slot of the program holds.
    slots: Vec<SlotSource>,
    outputs: Vec<Output>,
    /// The checks of the latest run.
    checks: Vec<Arc<Check>>,
    /// The arrays whose buffers the program reads. Held here, no evaluation overwrites them.
    _captured: Vec<Arc<Node>>,
}

/// What a slot holds in a run.
enum SlotSource {
    /// The same buffer in every run: scratch, or an array that depends on no argument.
    Kept(Arc<Buffer>),
    /// The buffer of the nth argument.
    Argument(usize),
    /// The buffer of the nth argument, which the program overwrites. If the argument is held, this
    /// plan copies it first.
    Updated(usize, Arc<Plan>),
    /// A new buffer, for an output.
    Output,
}

struct Output {
    slot: Slot,
    ty: Type,
    /// Every source of a deferred error in the output.
    causes: Vec<Cause>,
}

/// Where an output's deferred error may come from.
enum Cause {
    Captured(DeferredError),
    Argument(usize),
    Check(CheckId),
}

impl Recording {
    /// Plans and compiles a traced function. `outputs` are distinct nodes, each symbolic and the
    /// owner of its buffer, and none an argument. `may_update` says whether the nth argument may be
    /// updated in place.
    pub fn new(
        evaluator: &Evaluator,
        role: Role,
        tracer: &Tracer,
        outputs: &[Arc<Node>],
        may_update: impl Fn(usize) -> bool,
    ) -> Result<Recording> {
        let (mut lock, gpu) = (evaluator.lock_graph(), &evaluator.gpu);
        let reason =
            "it uses an argument of another `prepare`, or of a loop, `grad`, `vmap` or their like";
        let refuse = || Error::invalid(role.op(), reason);
        let mut snapshot = tracer.trace(outputs).ok_or_else(refuse)?;
        for value in 0..snapshot.trace.values.len() {
            if argument(&snapshot, Input::Value(value)).is_some_and(&may_update) {
                snapshot.trace.values[value].usage.is_held = false;
            }
        }
        let blame = |error| blamed(error, &snapshot);
        let plans = Plan::hoisted(snapshot.complete_trace()?, gpu.capabilities());
        let [once, mut plan] = plans.map_err(blame)?;
        let mut gated = None;
        if let Role::ConditionalStep(_) = role {
            plan = plan.skippable(gpu.capabilities())?;
            gated = Some(Gated::new(gpu, &plan.program)?);
        }
        let [once, plan] = [once, plan].map(Arc::new);
        // The snapshot holds all its inputs, and neither plan overwrites any, so the lock can be
        // released.
        let compile = || Ok::<_, Error>([evaluator.compile(&once)?, evaluator.compile(&plan)?]);
        let [for_once, compiled] = MutexGuard::unlocked(&mut lock, compile)?;
        let hoisted = evaluator.run(&once, &for_once, &snapshot, &[]).map_err(blame)?;

        let fill = |(slot, &bytes): (Slot, &u64)| match plan.inputs.get(slot) {
            None if plan.roots.contains(&slot) => Ok(SlotSource::Output),
            None => gpu.allocate(bytes).map(SlotSource::Kept),
            Some(&Input::Hoisted(n)) => Ok(SlotSource::Kept(hoisted[once.roots[n]].clone())),
            Some(&input) => match argument(&snapshot, input) {
                Some(n) if plan.updated.contains(&slot) => {
                    let Node { dtype, shape, .. } = &*tracer.arguments()[n];
                    let copy = Plan::copy(&Type::new(*dtype, shape), gpu.capabilities());
                    Ok(SlotSource::Updated(n, copy.into()))
                }
                Some(n) => Ok(SlotSource::Argument(n)),
                None => evaluator.stored_input(input, &snapshot).map(SlotSource::Kept),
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
                    .any(|slot| matches!(slot, SlotSource::Kept(kept) if Arc::ptr_eq(kept, &own)))
            };
            node.contents().is_some_and(has_buffer)
        };
        let nodes = (0..snapshot.trace.values.len()).filter_map(|value| snapshot.node(value));
        Ok(Recording {
            role,
            gated,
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
            Given::Array { .. } | Given::Empty => Constant::whole(0, DType::Bool),
        };
        let numbers: SmallVec<[_; 8]> = arguments.iter().map(number).collect();
        let (gpu, given) = (&evaluator.gpu, self.buffers(evaluator, arguments)?);
        if let (Some(gated), Role::ConditionalStep(n)) = (&mut self.gated, self.role) {
            gpu.test_condition(&mut gated.gate, arguments[n].contents().clone());
        }
        let workgroups = self.gate().map(Gate::workgroups);
        let values = Arguments { numbers: &numbers, checks: &self.checks, workgroups };
        let buffers = gpu.run(&self.plan, &self.compiled, given, values, policy(self.role))?;
        evaluator.listings.add(&self.plan);
        let error = |cause: &Cause| match cause {
            Cause::Captured(error) => Some(error.clone()),
            Cause::Argument(n) => arguments[*n].contents().1.clone(),
            Cause::Check(n) => Some(self.checks[*n].error.clone()),
        };
        let store = |Output { slot, ty, causes }: &Output| {
            let contents = (buffers[*slot].clone(), gpu.first_of(causes.iter().filter_map(error)));
            Node::stored(ty.dtype, ty.shape.clone(), contents)
        };
        Ok(self.outputs.iter().map(store).collect())
    }

    /// The gate of a conditional step.
    pub fn gate(&self) -> Option<&Gate> {
        self.gated.as_ref().map(|gated| &gated.gate)
    }

    /// The buffer of each slot in a run, unless any new one will do.
    fn buffers(
        &mut self,
        evaluator: &Evaluator,
        arguments: &[Given],
    ) -> Result<Vec<Option<Arc<Buffer>>>> {
        let (gpu, sizes) = (&evaluator.gpu, &self.plan.program.slots);
        let is_free = |buffer: &Arc<Buffer>| {
            !arguments.iter().any(|given| {
                matches!(given, Given::Array { contents, .. } if Arc::ptr_eq(&contents.0, buffer))
            })
        };
        let fill = |(slot, source): (Slot, &SlotSource)| match source {
            SlotSource::Kept(buffer) => Ok(Some(buffer.clone())),
            SlotSource::Updated(n, copy)
                if matches!(arguments[*n], Given::Array { is_held: true, .. }) =>
            {
                let given = vec![Some(arguments[*n].contents().0.clone()), None];
                let (compiled, none) = (gpu.compile(&copy.program)?, Arguments::default());
                let mut buffers = gpu.run(copy, &compiled, given, none, policy(self.role))?;
                evaluator.listings.add(copy);
                Ok(buffers.pop())
            }
            SlotSource::Argument(n) | SlotSource::Updated(n, _) => {
                Ok(Some(arguments[*n].contents().0.clone()))
            }
            SlotSource::Output => (self.gated.as_mut())
                .map(|gated| gated.output(slot, is_free, || gpu.allocate(sizes[slot])))
                .transpose(),
        };
        self.slots.iter().enumerate().map(fill).collect()
    }

    /// Gives every check of the program a new deferred error, which is not yet set.
    fn renew_checks(&mut self) {
        for &check in self.plan.program.dispatches().flat_map(|dispatch| &dispatch.checks) {
            self.checks[check] = Arc::new(self.checks[check].renewed());
        }
    }
}

fn policy(role: Role) -> SubmitPolicy {
    if role == Role::Prepared { SubmitPolicy::WhenFull } else { SubmitPolicy::Eager }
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
