//! The walk over a trace, and the table from each primitive to its rule.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::attention::AttentionFinder;
use super::entries::Entrywise;
use super::patch::{Patch, patches};
use super::{
    bins, contract, convolve, duplicates, fold, fourier, gather, linalg, pad, scatter, select,
    sort, unroll,
};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::ir::{Builder, Expense, Graph, Input, Kernel, Kind, Tensor, VertexId};
use crate::kernels::{Pattern, Raw};
use crate::layout::Shape;
use crate::program::Capabilities;
use crate::split;
use crate::trace::{Equation, Primitive, Trace, Type, Value, ValueId, View, Views, renamed};

/// The graph that computes the values of a trace. It fails only where the work passes a limit.
pub(crate) fn lower(trace: &Trace, device: &Capabilities) -> Result<Graph> {
    let builder = Builder::new(device, trace.values.len());
    let originals = duplicates::originals(trace, device.profile());
    let mut lowering = Lowering {
        trace,
        builder: &builder,
        vertices: Vec::with_capacity(trace.values.len()),
        entrywise: Entrywise::new(trace, &originals),
        attentions: AttentionFinder::new(trace, &originals),
        originals: &originals,
        is_reduced: unroll::reduced_values(trace),
        patches: patches(trace, device),
        checks: 0,
    };
    for equation in &trace.equations {
        lowering.inputs_before(equation.outputs.start);
        lowering.equation(equation)?;
    }
    Ok(builder.finish())
}

/// Fails if a primitive would pass a limit on these views of stored arrays, so that `ops` can
/// report the limit at the call.
pub(crate) fn check_limits(
    primitive: &Primitive,
    inputs: &[View<Type>],
    outputs: &[Type],
    device: &Capabilities,
) -> Result<()> {
    // No rule makes an array with more bytes than this for each element that it is given.
    const GROWTH: u64 = 128;
    let counts =
        inputs.iter().map(|input| input.layout.count()).chain(outputs.iter().map(Type::count));
    if counts.max() <= Some(device.max_binding_bytes / GROWTH) {
        return Ok(());
    }
    let mut trace = Trace::default();
    let inputs = renamed(inputs, |ty| trace.input(ty.clone()));
    trace.apply(primitive.clone(), inputs, outputs);
    lower(&trace, device).map(drop)
}

/// The state of the walk over a trace.
struct Lowering<'a> {
    trace: &'a Trace,
    builder: &'a Builder<'a>,
    /// The vertex of each value so far.
    vertices: Vec<VertexId>,
    /// The value that is read in place of each value.
    originals: &'a [ValueId],
    attentions: AttentionFinder<'a>,
    entrywise: Entrywise,
    /// For each value, whether a reduction reads it.
    is_reduced: Vec<bool>,
    /// The values that several small writes lead to.
    patches: HashMap<ValueId, Patch>,
    /// How many checks there have been.
    checks: usize,
}

impl Lowering<'_> {
    /// Gives a vertex to each value before `end` that has none. Those values are inputs of the
    /// trace.
    fn inputs_before(&mut self, end: ValueId) {
        for value in self.vertices.len()..end {
            self.push(Kind::Input(Input::Value(value)), Views::new());
        }
    }

    /// Lowers one equation, and gives each of its outputs a vertex.
    fn equation(&mut self, equation: &Equation) -> Result<()> {
        let Equation { primitive, inputs, outputs } = equation;
        let (value, original) = (outputs.start, self.originals[outputs.start]);
        if original != value && outputs.len() == 1 && self.trace.values[value].usage.is_root {
            let whole = View::whole(self.vertices[original], &self.trace.values[value].ty.shape);
            self.push(Kind::View, smallvec![whole]);
            return Ok(());
        }
        let inputs = self.views(inputs);
        let (builder, first) = (self.builder, self.builder.next());
        let by_entries =
            self.entrywise.apply(builder, primitive, &inputs, &self.trace.values[value]);
        let attention = self.attentions.formula(equation, builder.device);
        // Most equations are one step of a kernel already, and need no tensors.
        let step = match primitive {
            Primitive::View => Some(Kind::View),
            Primitive::Materialize => Some(Kind::Materialize),
            Primitive::Elementwise(function) => Some(Kind::Map(*function)),
            Primitive::Check => Some(Kind::Check(self.checks)),
            _ => None,
        };
        if let (Some(kind), None, None) = (step, &by_entries, &attention) {
            self.push(kind, inputs);
            self.checks += usize::from(*primitive == Primitive::Check);
            return Ok(());
        }

        let inputs: SmallVec<[_; 3]> =
            inputs.into_iter().map(|view| builder.tensor(view)).collect();
        let outputs = &self.trace.values[outputs.clone()];
        let was_inlined = outputs.iter().any(|output| output.usage.was_inlined);
        // What an earlier evaluation has unrolled is unrolled again, and so gives the same bits.
        let is_inner = was_inlined || self.is_reduced[value..][..outputs.len()].contains(&true);
        let tensor = |view: &_| builder.tensor(self.views(std::slice::from_ref(view)).remove(0));
        let mut results = match (by_entries, self.patches.get(&value), attention) {
            (Some(result), ..) => smallvec![result],
            (_, Some(patch), _) => smallvec![patch.lower(tensor)],
            (.., Some(attention)) => smallvec![attention.lower(tensor)],
            _ => apply(builder, primitive, &inputs, outputs, is_inner)?,
        };
        self.entrywise.keep_together(&mut results, value);
        let mut expense = Expense::Slight;
        for vertex in builder.since(first).iter_mut() {
            vertex.usage.was_inlined = was_inlined;
            expense = expense.max(expense_of(&vertex.kind));
        }
        for result in results {
            let is_own = |&v: &VertexId| {
                let vertex = builder.vertex(v);
                v >= first
                    && vertex.value.is_none()
                    && !vertex.kind.is_input()
                    && result.view.layout.covers(vertex.count())
            };
            let copy = || {
                builder.push(
                    result.dtype,
                    result.shape(),
                    Kind::View,
                    smallvec![result.view.clone()],
                )
            };
            self.define(result.vertex().filter(is_own).unwrap_or_else(copy), expense);
        }
        Ok(())
    }

    fn views(&self, views: &[View<ValueId>]) -> Views<VertexId> {
        renamed(views, |&value| self.vertices[self.originals[value]])
    }

    /// Computes the next value in one new vertex.
    fn push(&mut self, kind: Kind, inputs: Views<VertexId>) {
        let ty = &self.trace.values[self.vertices.len()].ty;
        self.define(
            self.builder.push(ty.dtype, Shape::from_slice(&ty.shape), kind, inputs),
            Expense::Slight,
        );
    }

    /// Makes `v` the vertex of the next value.
    fn define(&mut self, v: VertexId, expense: Expense) {
        let (value, vertex) = (self.vertices.len(), &mut self.builder.since(v)[0]);
        debug_assert_eq!(vertex.dtype, self.trace.values[value].ty.dtype);
        (vertex.value, vertex.usage) = (Some(value), self.trace.values[value].usage);
        (vertex.expense, vertex.original) =
            (expense, self.vertices.get(self.originals[value]).copied());
        self.vertices.push(v);
    }
}

/// What it would take to repeat one of the vertices that a rule has made.
fn expense_of(kind: &Kind) -> Expense {
    match kind.kernel().map(|kernel| kernel.traits.pattern) {
        None if kind.is_always_stored() => Expense::Whole,
        // A user's kernel may be as cheap as a map.
        None | Some(Pattern::Unknown) => Expense::Slight,
        Some(pattern) if pattern.contracts() => Expense::PerElement,
        Some(_) => Expense::Whole,
    }
}

/// The outputs of a primitive that is more than one step of a kernel.
fn apply<'a>(
    builder: &'a Builder<'a>,
    primitive: &Primitive,
    inputs: &[Tensor<'a>],
    outputs: &[Value],
    is_inner: bool,
) -> Result<SmallVec<[Tensor<'a>; 1]>> {
    let (dtype, shape) = (outputs[0].ty.dtype, &outputs[0].ty.shape[..]);
    Ok(smallvec![match primitive {
        Primitive::View | Primitive::Materialize | Primitive::Elementwise(_) | Primitive::Check => {
            unreachable!("a single step needs no rule")
        }
        Primitive::StopGradient
        | Primitive::Surrogate
        | Primitive::Subroutine
        | Primitive::SubroutineTangent => {
            return Err(Error::invalid("explain", "the array is still to be transformed"));
        }
        Primitive::Bitcast => gather::bitcast(&inputs[0], dtype, shape),
        Primitive::Reduce(how) => return Ok(fold::reduce(how, inputs, shape.len(), is_inner)),
        Primitive::Scan { fold: how, sweep, is_segmented } => {
            let (fields, starts) = inputs.split_at(inputs.len() - usize::from(*is_segmented));
            return Ok(fold::scan(how, *sweep, fields, starts.first()));
        }
        &Primitive::Sort { axis, descending } =>
            sort::sort(&inputs[0], inputs.get(1), axis, descending)?,
        &Primitive::TopK { axis } =>
            return Ok(select::top_k(&inputs[0], axis, shape[axis])?.into_iter().collect()),
        Primitive::Select => return select::select(&inputs[0], &inputs[1..]),
        Primitive::Search { after_equals } => split::search(&inputs[0], &inputs[1], *after_equals),
        Primitive::Contract(groups) => contract::contract(&inputs[0], &inputs[1], groups, is_inner),
        Primitive::Convolve(starts, method, zeros) =>
            convolve::convolve(&inputs[0], &inputs[1], starts, shape, *method, *zeros)?,
        Primitive::Fourier(transform) => fourier::transform(&inputs[0], transform)?,
        Primitive::Factorize(how) => return Ok(linalg::factorize(*how, inputs)?.into()),
        Primitive::Gather(selection) => gather::gather(&inputs[0], selection, &inputs[1..]),
        Primitive::Pad(moves, border) => pad::pad(&inputs[0], moves, shape, *border, inputs.get(1)),
        Primitive::Concat(axis) => builder.concat(inputs, *axis),
        Primitive::Update(target) => scatter::update(&inputs[0], target, &inputs[1]),
        Primitive::Scatter(selection, reducer) => {
            scatter::scatter(&inputs[0], selection, &inputs[2..], &inputs[1], *reducer)?
        }
        Primitive::Place => match inputs.get(2) {
            Some(rest) => rest.dense().scatter(&inputs[0], &inputs[1]),
            None => inputs[1].place(&inputs[0], shape[0]),
        },
        Primitive::Bincount => bins::counts(&inputs[0], DType::I32, shape[0]),
        Primitive::Call(call) => return Ok(builder.call(call, inputs, shape).into()),
        Primitive::Raw(call, grid) => {
            let result = builder.run(Kernel::new(Raw(call.clone(), *grid), None), inputs);
            return Ok(outputs
                .iter()
                .enumerate()
                .map(|(n, x)| result(n, x.ty.dtype, &x.ty.shape))
                .collect());
        }
    }])
}
