//! How deferred errors flow through a trace, from its inputs and its checks to its results. An
//! evaluation follows the trace. A recording finds the [`Causes`] once, and combines them in each run.

use std::sync::Arc;

use foldhash::HashSet;

use crate::gpu::Gpu;
use crate::graph::{Snapshot, State};
use crate::program::{Check, CheckId, DeferredError};
use crate::trace::{Equation, Primitive, ValueId, View};

/// For each value, the deferred error of the checks behind it. Their kernels must be queued already.
pub(super) fn deferred_errors(gpu: &Gpu, snapshot: &Snapshot) -> Vec<Option<DeferredError>> {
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
        let of = |inputs| {
            let inherited = arrays(inputs).filter_map(|input| errors[input].clone());
            gpu.all_of(inherited.chain(own.map(|check| check.error.clone())))
        };
        let error = match guarded_write(equation) {
            Some(inputs) => gpu.after_write(inputs.map(of)),
            None => of(&equation.inputs),
        };
        errors[equation.outputs.clone()].fill(error);
    }
    errors
}

/// Where the deferred errors of a recording's outputs may come from.
pub(super) struct Causes {
    /// For each guarded scatter, the causes behind its target, its values and its indices.
    writes: Vec<[Vec<Cause>; 3]>,
    outputs: Vec<Vec<Cause>>,
}

#[derive(Clone)]
enum Cause {
    Captured(DeferredError),
    Argument(usize),
    Check(CheckId),
    /// The nth guarded scatter, which stands for all that lies behind it.
    Write(usize),
}

impl Causes {
    pub fn new(snapshot: &Snapshot, outputs: &[ValueId]) -> Causes {
        let input = |value| match snapshot.state(value)? {
            State::Stored(_, error) => error.clone().map(Cause::Captured),
            State::Argument(variable) => Some(Cause::Argument(variable.index as usize)),
            _ => None,
        };
        let own = Vec::from_iter((0..snapshot.trace.values.len()).map(input));
        let mut finder = Finder { inputs: vec![&[]; own.len()], own };
        let (mut writes, mut checks) = (Vec::new(), 0..);
        for equation in &snapshot.trace.equations {
            let first = equation.outputs.start;
            if let Some(inputs) = guarded_write(equation) {
                finder.own[first] = Some(Cause::Write(writes.len()));
                writes.push(inputs.map(|views| finder.behind(arrays(views).collect())));
                continue;
            }
            if equation.primitive == Primitive::Check {
                finder.own[first] = checks.next().map(Cause::Check);
            }
            finder.inputs[equation.outputs.clone()].fill(&equation.inputs);
        }
        Causes { writes, outputs: outputs.iter().map(|&v| finder.behind(vec![v])).collect() }
    }

    /// The deferred error of each output of a run that is queued already. `argument` gives that of
    /// the nth argument.
    pub fn errors(
        &self,
        gpu: &Gpu,
        checks: &[Arc<Check>],
        argument: impl Fn(usize) -> Option<DeferredError>,
    ) -> Vec<Option<DeferredError>> {
        let combine = |causes: &[Cause], writes: &[Option<DeferredError>]| {
            gpu.all_of(causes.iter().filter_map(|cause| match cause {
                Cause::Captured(error) => Some(error.clone()),
                &Cause::Argument(n) => argument(n),
                &Cause::Check(n) => Some(checks[n].error.clone()),
                &Cause::Write(n) => writes[n].clone(),
            }))
        };
        let mut writes = Vec::new();
        for inputs in &self.writes {
            writes.push(gpu.after_write(inputs.each_ref().map(|causes| combine(causes, &writes))));
        }
        self.outputs.iter().map(|causes| combine(causes, &writes)).collect()
    }
}

/// For each value, the cause that it is, and the inputs whose causes it inherits.
struct Finder<'a> {
    own: Vec<Option<Cause>>,
    inputs: Vec<&'a [View<ValueId>]>,
}

impl Finder<'_> {
    /// The causes behind some values, in the trace's order.
    fn behind(&self, mut stack: Vec<ValueId>) -> Vec<Cause> {
        let mut seen = HashSet::default();
        while let Some(value) = stack.pop() {
            if seen.insert(value) {
                stack.extend(arrays(self.inputs[value]));
            }
        }
        let mut values = Vec::from_iter(seen);
        values.sort_unstable();
        values.into_iter().filter_map(|value| self.own[value].clone()).collect()
    }
}

/// The target, the values and the indices of an equation, if it is a guarded scatter.
fn guarded_write(equation: &Equation) -> Option<[&[View<ValueId>]; 3]> {
    let Equation { primitive: Primitive::Scatter(selection, _), inputs, .. } = equation else {
        return None;
    };
    selection.is_guarded.then(|| [&inputs[..1], &inputs[1..2], &inputs[2..]])
}

fn arrays(views: &[View<ValueId>]) -> impl Iterator<Item = ValueId> {
    views.iter().filter_map(View::array).copied()
}
