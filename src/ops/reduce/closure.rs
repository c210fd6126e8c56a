//! Reductions and scans whose operator is a closure, traced once into an expression.

use std::cell::Cell;
use std::sync::Arc;

use super::reductions::Over;
use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::expr::{Call, Function, Id, Operator, Value};
use crate::graph::{Graph, Kind, Op, Source, View};
use crate::ops::{Axes, DynArray, Scan, common_device, constant};

const MAX_OPERATIONS: u64 = 256;

thread_local! {
    static TRACING: Cell<bool> = const { Cell::new(false) };
}

/// Whether new arrays are left as they are, and neither evaluated unasked nor watched.
pub(crate) fn is_tracing() -> bool {
    TRACING.get()
}

pub(crate) fn undisturbed<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            TRACING.set(self.0);
        }
    }
    let _restore = Restore(TRACING.replace(true));
    work()
}

/// Reductions and scans with an operator of your own. It must be associative, but need not be
/// commutative: its first argument stands for earlier elements than its second.
///
/// The closure is called once, on stand-ins with no axes. It may use elementwise functions and
/// kernels of them and of plain numbers.
impl DynArray {
    /// Combines the elements along some axes, in row-major order.
    pub fn reduce(
        &self,
        axes: impl Into<Axes>,
        identity: impl Into<Scalar>,
        combine: impl FnOnce(DynArray, DynArray) -> Result<DynArray>,
    ) -> Result<DynArray> {
        let combine = |[a]: [_; 1], [b]: [_; 1]| Ok([combine(a, b)?]);
        DynArray::reduce_tuple([self], axes, [identity.into()], combine).map(|[only]| only)
    }

    /// Combines each element with all before it along an axis.
    #[doc(alias = "accumulate", alias = "associative_scan")]
    pub fn scan(
        &self,
        scan: impl Into<Scan>,
        identity: impl Into<Scalar>,
        combine: impl FnOnce(DynArray, DynArray) -> Result<DynArray>,
    ) -> Result<DynArray> {
        let combine = |[a]: [_; 1], [b]: [_; 1]| Ok([combine(a, b)?]);
        DynArray::scan_tuple([self], scan, [identity.into()], combine).map(|[only]| only)
    }

    /// As [`reduce`](Self::reduce), for tuples of an element from each of `fields`, which broadcast
    /// together.
    pub fn reduce_tuple<const N: usize>(
        fields: [&DynArray; N],
        axes: impl Into<Axes>,
        identity: [Scalar; N],
        combine: impl FnOnce([DynArray; N], [DynArray; N]) -> Result<[DynArray; N]>,
    ) -> Result<[DynArray; N]> {
        let Traced { inputs, operator, neutral } =
            Traced::new("reduce", fields, identity, combine)?;
        let over = Over::new("reduce", inputs[0].shape(), &axes.into())?;
        let results = over.apply(&inputs, operator, &neutral)?;
        Ok(std::array::from_fn(|n| over.finished(results[n].cast(fields[n].dtype()))))
    }

    /// As [`scan`](Self::scan), for tuples of an element from each of `fields`, which broadcast
    /// together.
    pub fn scan_tuple<const N: usize>(
        fields: [&DynArray; N],
        scan: impl Into<Scan>,
        identity: [Scalar; N],
        combine: impl FnOnce([DynArray; N], [DynArray; N]) -> Result<[DynArray; N]>,
    ) -> Result<[DynArray; N]> {
        let Traced { inputs, operator, neutral } = Traced::new("scan", fields, identity, combine)?;
        let results = scan.into().apply("scan", &inputs, operator, &neutral)?;
        Ok(std::array::from_fn(|n| results[n].cast(fields[n].dtype())))
    }

    /// An array of this dtype that has no value.
    fn stand_in(&self, op: &'static str) -> Result<DynArray> {
        let unreadable =
            move |_| Error::invalid(op, "the arguments of its operator cannot be read");
        let check = DynArray::full(&self.device, [], 1, DType::U32)?.below(1, unreadable);
        Ok(check.mapped(Function::Cast, self.dtype()))
    }
}

/// All in whole words.
struct Traced {
    inputs: Vec<DynArray>,
    operator: Operator,
    neutral: Vec<DynArray>,
}

impl Traced {
    fn new<const N: usize>(
        op: &'static str,
        fields: [&DynArray; N],
        identity: [Scalar; N],
        combine: impl FnOnce([DynArray; N], [DynArray; N]) -> Result<[DynArray; N]>,
    ) -> Result<Traced> {
        let device = common_device(op, fields)?;
        let inputs = DynArray::broadcast_arrays(&fields.map(DynArray::in_whole_words))?;
        let mut operator = undisturbed(|| {
            let stand_ins = inputs.iter().chain(&inputs).map(|x| x.stand_in(op));
            let wide: Vec<_> = stand_ins.collect::<Result<_>>()?;
            let item =
                |first: usize| std::array::from_fn(|n| wide[first + n].cast(fields[n].dtype()));
            let [a, b] = [item(0), item(N)];
            let results = combine(a.clone(), b.clone())?;
            let commutative = (0..N).all(|n| commutes(&results[n], [&a[n], &b[n]]));
            let widened = |n: usize| results[n].cast(fields[n].dtype()).in_whole_words();
            recorded(op, &wide, &Vec::from_iter((0..N).map(widened)), commutative)
        })?;
        let mut neutral = Vec::new();
        for ((field, input), value) in fields.iter().zip(&inputs).zip(identity) {
            let value =
                constant(op, constant(op, value, field.dtype())?.to_scalar(), input.dtype())?;
            operator.push_neutral(value);
            neutral.push(DynArray::of_view(device, value.dtype, View::constant(value, &[])));
        }
        Ok(Traced { inputs, operator, neutral })
    }
}

/// Whether `result` is one commutative function of the two arguments.
fn commutes(result: &DynArray, arguments: [&DynArray; 2]) -> bool {
    use Function::*;
    let Some(op) = result.node.op() else { return false };
    let is_input =
        |x: &DynArray| op.inputs.iter().filter_map(View::node).any(|n| Arc::ptr_eq(n, &x.node));
    let is_symmetric = matches!(
        op.kind,
        Kind::Map(
            Add | Multiply
                | Minimum
                | Maximum
                | BitwiseAnd
                | BitwiseOr
                | BitwiseXor
                | LogicalAnd
                | LogicalOr
                | LogicalXor
                | Hypot
                | LogAddExp
        )
    );
    is_symmetric && arguments.into_iter().all(is_input)
}

/// The operator that makes `results` from `stand_ins`: those of both items in turn.
fn recorded(
    op: &'static str,
    stand_ins: &[DynArray],
    results: &[DynArray],
    commutative: bool,
) -> Result<Operator> {
    let _still = results[0].device.evaluator().lock_graph();
    let graph = Graph::behind(&results.iter().map(|x| x.node.clone()).collect::<Vec<_>>());
    within_limit(op, graph.vertices.len() as u64, "operations in its operator", MAX_OPERATIONS)?;
    let dtypes: Vec<_> = results.iter().map(DynArray::dtype).collect();
    let (mut operator, items) = Operator::on(&dtypes, commutative);

    // For each vertex, its step if it can have one.
    let (items, mut steps): (_, Vec<Option<Id>>) = (items.concat(), Vec::new());
    for vertex in &graph.vertices {
        let known = stand_ins.iter().position(|x| Arc::ptr_eq(&x.node, &vertex.node));
        let inputs: Vec<_> = vertex.inputs.iter().map(|input| steps[(*input)?]).collect();
        let op = vertex.op().filter(|_| vertex.node.count() == 1);
        let record = || record(&mut operator, op?, vertex.node.dtype, &inputs);
        steps.push(known.map(|n| items[n]).or_else(record));
    }
    let step =
        |x: &DynArray| steps[graph.vertices.iter().position(|v| Arc::ptr_eq(&v.node, &x.node))?];
    let reason =
        "its operator may only apply elementwise functions to its arguments and to plain numbers";
    let results = results.iter().map(step).collect::<Option<_>>();
    operator.combine.results = results.ok_or_else(|| Error::invalid(op, reason))?;
    Ok(operator)
}

fn record(operator: &mut Operator, op: &Op, dtype: DType, steps: &[Option<Id>]) -> Option<Id> {
    let mut args = Vec::new();
    for (view, &step) in op.inputs.iter().zip(steps) {
        args.push(match (&view.source, &op.kind) {
            (_, Kind::Check(_)) => return None,
            (&Source::Constant(constant), _) => {
                let value = operator.coefficient(constant);
                operator.combine.push(constant.dtype, value)
            }
            _ => step?,
        });
    }
    match &op.kind {
        Kind::View => Some(args[0]),
        Kind::Map(function) => {
            Some(operator.combine.push(dtype, Value::Apply(*function, args.into())))
        }
        Kind::Call(call, n) if call.blocks.is_empty() && op.kind.tables() == 0 => {
            Some(operator.combine.call(Call::plain(&call.routine, &args))[*n])
        }
        _ => None,
    }
}
