//! A traced function that is planned and compiled once, and then run on new arguments.

use std::sync::Arc;

use parking_lot::MutexGuard;
use smallvec::SmallVec;

use super::blame::blamed;
use super::evaluator::Evaluator;
use super::faults::Causes;
use super::gated::Gated;
use crate::dtype::{Constant, DType};
use crate::error::{Error, Result};
use crate::gpu::{
    Arguments, Buffer, Compiled, Contents, Gate, Gpu, Pause, SubmitPolicy, is_interruptible,
};
use crate::graph::{Node, Snapshot, State, Tracer};
use crate::ir::Input;
use crate::plan::Plan;
use crate::program::{Check, Report, Slot};
use crate::trace::{Type, ValueId};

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
    policy: SubmitPolicy,
    /// Whether the plan does so much work after it updates an argument that the argument is worth
    /// copying, so that a run can be interrupted.
    is_long: bool,
    /// What each slot of the program holds.
    slots: Vec<SlotSource>,
    outputs: Vec<(Slot, Type)>,
    causes: Causes,
    /// The checks of the latest run.
    checks: Vec<Arc<Check>>,
    /// The report that the checks of all a loop's steps share.
    report: Report,
    /// The arrays whose buffers the program reads. Held here, no evaluation overwrites them.
    _captured: Vec<Arc<Node>>,
}

/// What a slot holds in a run.
enum SlotSource {
    /// The same buffer in every run: an array that depends on no argument, or a loop's scratch.
    Kept(Arc<Buffer>),
    /// The buffer of the nth argument.
    Argument(usize),
    /// The buffer of the nth argument, which the program overwrites. If the argument is held, this
    /// plan copies it first.
    Updated(usize, Arc<Plan>),
    /// A new buffer, for an output or for scratch that returns to the pool after the run.
    New,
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
        let hoisted =
            evaluator.run(Some(&mut lock), &once, &for_once, &snapshot, &[]).map_err(blame)?;

        let fill = |(slot, &bytes): (Slot, &u64)| match plan.inputs.get(slot) {
            None if role == Role::Prepared || plan.roots.contains(&slot) => Ok(SlotSource::New),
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
        let value = |node| snapshot.value_of(node).expect("a root is in its snapshot");
        let outputs = Vec::from_iter(outputs.iter().map(value));
        let output = |&value: &ValueId| {
            let slot =
                plan.results.iter().find_map(|&(result, slot)| slot.filter(|_| result == value));
            (slot.expect("a root is stored"), snapshot.trace.values[value].ty.clone())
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
        let profile = gpu.capabilities().profile();
        let long_work = profile.max_work.saturating_mul(profile.batches_in_flight as u64);
        // Full batches would keep the device busy long after an interrupt.
        let is_frame = role == Role::Prepared
            && !(is_interruptible() && plan.work_from(0, profile) > profile.max_work);
        Ok(Recording {
            role,
            gated,
            compiled,
            policy: if is_frame { SubmitPolicy::WhenFull } else { SubmitPolicy::Eager },
            is_long: is_interruptible()
                && plan.work_from(plan.harmless_commands, profile) > long_work,
            outputs: outputs.iter().map(output).collect(),
            causes: Causes::new(&snapshot, &outputs),
            checks: snapshot.checks.clone(),
            report: Report::default(),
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
        let gpu = &evaluator.gpu;
        let copies_all = self.is_long && self.role == Role::Prepared && self.has_room_to_copy(gpu);
        let is_copied =
            |n| copies_all || matches!(arguments[n], Given::Array { is_held: true, .. });
        let given = self.buffers(evaluator, arguments, is_copied)?;
        // The state of a loop is lost with the loop, so only a prepared function must spare its arguments.
        let is_at_risk =
            |slot: &SlotSource| matches!(*slot, SlotSource::Updated(n, _) if !is_copied(n));
        let commands = match self.role == Role::Prepared && self.slots.iter().any(is_at_risk) {
            true => self.plan.harmless_commands,
            false => usize::MAX,
        };
        if let (Some(gated), Role::ConditionalStep(n)) = (&mut self.gated, self.role) {
            gpu.test_condition(&mut gated.gate, arguments[n].contents().clone());
        }
        let workgroups = self.gate().map(Gate::workgroups);
        let values = Arguments { numbers: &numbers, checks: &self.checks, workgroups };
        let pause = Some(Pause { commands, wait: &mut || gpu.pause() });
        let buffers = gpu.run(&self.plan, &self.compiled, given, values, self.policy, pause)?;
        evaluator.listings.add(&self.plan);
        let errors = self.causes.errors(gpu, &self.checks, |n| arguments[n].contents().1.clone());
        let store = |((slot, ty), error): (&(Slot, Type), _)| {
            Node::stored(ty.dtype, ty.shape.clone(), (buffers[*slot].clone(), error))
        };
        Ok(self.outputs.iter().zip(errors).map(store).collect())
    }

    /// The gate of a conditional step.
    pub fn gate(&self) -> Option<&Gate> {
        self.gated.as_ref().map(|gated| &gated.gate)
    }

    /// Whether the budget has room for a run that copies every argument which it updates.
    fn has_room_to_copy(&self, gpu: &Gpu) -> bool {
        let is_new = |source: &_| matches!(source, SlotSource::New | SlotSource::Updated(..));
        let slots = self.slots.iter().zip(&self.plan.program.slots);
        gpu.has_room_for(|| slots.filter(|slot| is_new(slot.0)).map(|slot| slot.1).sum())
    }

    /// The buffer of each slot in a run, unless any new one will do. `is_copied` says whether the
    /// nth argument is copied ahead of an update.
    fn buffers(
        &mut self,
        evaluator: &Evaluator,
        arguments: &[Given],
        is_copied: impl Fn(usize) -> bool,
    ) -> Result<Vec<Option<Arc<Buffer>>>> {
        let (gpu, sizes) = (&evaluator.gpu, &self.plan.program.slots);
        let is_free = |buffer: &Arc<Buffer>| {
            !arguments.iter().any(|given| {
                matches!(given, Given::Array { contents, .. } if Arc::ptr_eq(&contents.0, buffer))
            })
        };
        let fill = |(slot, source): (Slot, &SlotSource)| match source {
            SlotSource::Kept(buffer) => Ok(Some(buffer.clone())),
            SlotSource::Updated(n, copy) if is_copied(*n) => {
                let given = vec![Some(arguments[*n].contents().0.clone()), None];
                let (compiled, none) = (gpu.compile(&copy.program)?, Arguments::default());
                let mut buffers = gpu.run(copy, &compiled, given, none, self.policy, None)?;
                evaluator.listings.add(copy);
                Ok(buffers.pop())
            }
            SlotSource::Argument(n) | SlotSource::Updated(n, _) => {
                Ok(Some(arguments[*n].contents().0.clone()))
            }
            SlotSource::New => (self.gated.as_mut())
                .map(|gated| gated.output(slot, is_free, || gpu.allocate(sizes[slot])))
                .transpose(),
        };
        self.slots.iter().enumerate().map(fill).collect()
    }

    /// Gives every check of the program a new deferred error, which is not yet set.
    fn renew_checks(&mut self) {
        if self.role == Role::Prepared && !self.checks.is_empty() {
            self.report = Report::default();
        }
        for &check in self.plan.program.dispatches().flat_map(|dispatch| &dispatch.checks) {
            self.checks[check] = Arc::new(self.checks[check].renewed_with(self.report.clone()));
        }
    }
}

/// The position among the function's arguments of a plan's input, if the input is an argument.
fn argument(snapshot: &Snapshot, input: Input) -> Option<usize> {
    let Input::Value(value) = input else { return None };
    let State::Argument(variable) = snapshot.state(value)? else { return None };
    Some(variable.index as usize)
}
