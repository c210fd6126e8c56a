//! A traced function as plain data, and the walk over its steps that every interpreter shares.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::device::Device;
use crate::error::Result;
use crate::graph::Op;
use crate::layout::check_shape;
use crate::ops::DynArray;
use crate::program::Check;
use crate::trace::{Primitive, Type, ValueId, Views, renamed};

/// A function of its first values: the arguments of a closure, and then the arrays that it captured.
pub(super) struct Program {
    pub arguments: usize,
    pub captures: usize,
    /// The type of each value.
    pub types: Vec<Type>,
    pub steps: Vec<Step>,
    pub results: Vec<ValueId>,
}

/// One use of a primitive, with all that its [`Op`] had.
pub(super) struct Step {
    pub primitive: Primitive,
    pub inputs: Views<ValueId>,
    pub outputs: Range<ValueId>,
    pub types: SmallVec<[Type; 1]>,
    pub check: Option<Arc<Check>>,
    pub subroutine: Option<Arc<Subroutine>>,
    pub is_kept_together: bool,
}

/// The direction in which derivatives are carried through a function.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Forward,
    Reverse,
}

/// A function whose derivative is not found from its steps in the usual way. Its inputs are the
/// inputs of `body`, and then the captures of any rule.
pub(super) struct Subroutine {
    pub body: Program,
    pub derivative: Derivative,
}

/// How a subroutine is differentiated.
pub(super) enum Derivative {
    /// Reverse mode runs the body again, and keeps nothing but the inputs until then.
    Recomputed,
    /// A user's function of the arguments, the results, and either the arguments' tangents or the
    /// results' cotangents. A rule that is nested too deeply in others is left out.
    Custom(Mode, Option<Program>),
}

/// A value with its tangent, unless that is zero.
#[derive(Clone)]
pub(super) struct Dual {
    pub value: DynArray,
    pub tangent: Option<DynArray>,
}

/// A value of one example, or the values of all examples along a first axis.
#[derive(Clone)]
pub(super) struct Batched {
    pub array: DynArray,
    pub is_batched: bool,
}

impl Program {
    pub fn inputs(&self) -> usize {
        self.arguments + self.captures
    }

    /// Calls `rule` on each step, with the value behind each of the step's inputs that has one. A
    /// value is dropped after its last use, so that evaluation does not count it as held.
    pub fn interpret<V: Clone>(
        &self,
        inputs: Vec<V>,
        mut rule: impl FnMut(&Step, Vec<Option<V>>) -> Result<Vec<V>>,
    ) -> Result<Vec<V>> {
        let mut uses = self.uses();
        let mut values = Vec::with_capacity(uses.len());
        values.extend(inputs.into_iter().map(Some));
        for step in &self.steps {
            let mut take = |&v: &ValueId| {
                uses[v] -= 1;
                if uses[v] == 0 { values[v].take() } else { values[v].clone() }
            };
            let sources = step.inputs.iter().map(|view| view.array().and_then(&mut take)).collect();
            let outputs = rule(step, sources)?.into_iter().zip(step.outputs.clone());
            values.extend(outputs.map(|(output, v)| (uses[v] > 0).then_some(output)));
        }
        Ok(self.results.iter().map(|&v| values[v].clone().expect("a result is in use")).collect())
    }

    /// How often each value is an input of a step, or a result.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.types.len()];
        let read = self.steps.iter().flat_map(Step::arrays);
        read.chain(self.results.iter().copied()).for_each(|v| uses[v] += 1);
        uses
    }

    /// The function's own results.
    pub fn run(&self, device: &Device, inputs: Vec<DynArray>) -> Result<Vec<DynArray>> {
        self.interpret(inputs, |step, sources| step.apply(step.operands(device, sources)))
    }

    /// As [`run`](Self::run), with the steps of each checkpoint written out.
    pub fn run_inlined(&self, device: &Device, inputs: Vec<DynArray>) -> Result<Vec<DynArray>> {
        self.interpret(inputs, |step, sources| match step.checkpointed() {
            Some(body) => body.run_inlined(device, step.operands(device, sources)),
            None => step.apply(step.operands(device, sources)),
        })
    }
}

impl Step {
    pub fn arrays(&self) -> impl Iterator<Item = ValueId> {
        self.inputs.iter().filter_map(|view| view.array().copied())
    }

    /// The body of a checkpoint, if this step is one.
    pub fn checkpointed(&self) -> Option<&Program> {
        let Subroutine { body, derivative } = self.subroutine.as_deref()?;
        matches!(derivative, Derivative::Recomputed).then_some(body)
    }

    /// The nth input as an array, given the value behind it if it has one.
    pub fn operand(&self, device: &Device, n: usize, source: Option<&DynArray>) -> DynArray {
        match source {
            Some(source) => source.viewed(&self.inputs[n].layout),
            None => {
                let mut view = renamed(&self.inputs[n..=n], |_| unreachable!("it has no array"));
                DynArray::of_view(device, view.remove(0))
            }
        }
    }

    pub fn operands(&self, device: &Device, sources: Vec<Option<DynArray>>) -> Vec<DynArray> {
        let operand = |(n, source): (_, Option<_>)| self.operand(device, n, source.as_ref());
        sources.into_iter().enumerate().map(operand).collect()
    }

    /// This step on other operands of the same types.
    pub fn apply(&self, operands: Vec<DynArray>) -> Result<Vec<DynArray>> {
        self.apply_as(self.primitive.clone(), operands, &self.types)
    }

    /// This step with another primitive of the same kind, whose outputs have these types.
    pub fn apply_as(
        &self,
        primitive: Primitive,
        operands: Vec<DynArray>,
        types: &[Type],
    ) -> Result<Vec<DynArray>> {
        match (&primitive, &self.subroutine) {
            (Primitive::View, _) => Ok(operands),
            (Primitive::StopGradient, _) => Ok(vec![operands[0].stop_gradient()]),
            (Primitive::Surrogate, _) => Ok(vec![operands[0].with_derivatives_of(&operands[1])]),
            (_, Some(subroutine)) => subroutine.call(operands),
            _ => {
                let mut op = operation(primitive, &operands, types)?;
                op.check = self.check.as_ref().map(|check| Arc::new(check.renewed()));
                Ok(outputs(op, &operands, self.is_kept_together))
            }
        }
    }
}

impl Subroutine {
    /// The results, as one step if a transformation is still to see them, and otherwise inlined.
    pub fn call(self: &Arc<Self>, mut inputs: Vec<DynArray>) -> Result<Vec<DynArray>> {
        if inputs.iter().any(|input| input.node.is_transformed()) {
            return self.step(Primitive::Subroutine, &inputs);
        }
        // Every result comes from an input. A loop whose state is only a generator has neither.
        let Some(device) = inputs.first().map(|x| x.device.clone()) else { return Ok(Vec::new()) };
        inputs.truncate(self.body.inputs());
        DynArray::unwatched(&device, || self.body.run(&device, inputs))
    }

    /// The outputs of a primitive that refers to this subroutine, which have the types of its results.
    pub fn step(
        self: &Arc<Self>,
        primitive: Primitive,
        inputs: &[DynArray],
    ) -> Result<Vec<DynArray>> {
        let types = Vec::from_iter(self.body.results.iter().map(|&v| self.body.types[v].clone()));
        let mut op = operation(primitive, inputs, &types)?;
        op.subroutine = Some(self.clone());
        Ok(outputs(op, inputs, false))
    }
}

impl Batched {
    /// The values of all `size` examples, along a first axis. A shared value is broadcast.
    pub fn for_all(&self, size: usize) -> Result<DynArray> {
        match self.is_batched {
            true => Ok(self.array.clone()),
            false => self.array.broadcast_to([&[size], self.array.shape()].concat()),
        }
    }
}

impl DynArray {
    pub(super) fn ty(&self) -> Type {
        Type::new(self.dtype(), self.shape())
    }

    pub(super) fn zeros(device: &Device, ty: &Type) -> Result<DynArray> {
        DynArray::full(device, &ty.shape[..], false, ty.dtype)
    }
}

/// The outputs of a primitive that has no check.
pub(super) fn emit(
    primitive: Primitive,
    operands: &[DynArray],
    types: &[Type],
) -> Result<Vec<DynArray>> {
    Ok(outputs(operation(primitive, operands, types)?, operands, false))
}

fn operation(primitive: Primitive, operands: &[DynArray], types: &[Type]) -> Result<Op> {
    types.iter().try_for_each(|ty| check_shape("vmap", &ty.shape))?;
    let view = |(n, x): (usize, &DynArray)| match n < primitive.tables() {
        true => x.as_table(),
        false => x.node.view(),
    };
    let inputs = operands.iter().enumerate().map(view).collect();
    Ok(Op::with_outputs(primitive, inputs, types.iter().cloned().collect()))
}

fn outputs(op: Op, operands: &[DynArray], is_kept_together: bool) -> Vec<DynArray> {
    let (op, device) = (Arc::new(op), operands[0].device());
    let arrays =
        Vec::from_iter((0..op.outputs.len()).map(|n| DynArray::output(device, op.clone(), n)));
    if is_kept_together {
        op.keep_together(arrays.iter().map(|array| &array.node));
    }
    arrays
}
