//! Reductions and scans whose operator is a closure, traced once into an expression.

use std::sync::Arc;

use super::reductions::Over;
use super::scan::Scan;
use crate::device::Device;
use crate::dtype::{DType, Scalar};
use crate::error::{Error, Result, within_limit};
use crate::expr::{Function, Operator};
use crate::graph::{Node, Tracer, View};
use crate::ops::{Axes, DynArray, common_device, constant};
use crate::trace::{Fold, Primitive};

/// The most operations in a closure. Kernels have several copies of their operator.
const MAX_OPERATIONS: u64 = 256;

/// Reductions and scans with an operator of your own. It must be associative, but need not be
/// commutative: its first argument stands for earlier elements than its second.
///
/// The closure is called once, on placeholders with no axes. It may use elementwise functions and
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
        TracedFold::of_tuples("reduce", fields, identity, combine)?.reduce(&axes.into()).map(tuple)
    }

    /// As [`scan`](Self::scan), for tuples of an element from each of `fields`, which broadcast
    /// together.
    pub fn scan_tuple<const N: usize>(
        fields: [&DynArray; N],
        scan: impl Into<Scan>,
        identity: [Scalar; N],
        combine: impl FnOnce([DynArray; N], [DynArray; N]) -> Result<[DynArray; N]>,
    ) -> Result<[DynArray; N]> {
        TracedFold::of_tuples("scan", fields, identity, combine)?.scan(&scan.into()).map(tuple)
    }
}

fn tuple<const N: usize>(arrays: Vec<DynArray>) -> [DynArray; N] {
    std::array::from_fn(|n| arrays[n].clone())
}

/// The fields, the operator and the neutral item of a traced closure, all in whole words.
pub struct TracedFold {
    /// The dtypes that the fields were given in.
    dtypes: Vec<DType>,
    inputs: Vec<DynArray>,
    fold: Fold,
    neutral: Vec<DynArray>,
}

impl TracedFold {
    fn of_tuples<const N: usize>(
        op: &'static str,
        fields: [&DynArray; N],
        identity: [Scalar; N],
        combine: impl FnOnce([DynArray; N], [DynArray; N]) -> Result<[DynArray; N]>,
    ) -> Result<TracedFold> {
        TracedFold::new(op, &fields, &identity, |a, b| combine(tuple(a), tuple(b)).map(Vec::from))
    }

    /// Calls `combine` on placeholders. Its result and `identity` must be as long as `fields`.
    pub fn new(
        op: &'static str,
        fields: &[&DynArray],
        identity: &[Scalar],
        combine: impl FnOnce(Vec<DynArray>, Vec<DynArray>) -> Result<Vec<DynArray>>,
    ) -> Result<TracedFold> {
        let (device, mut tracer) = (common_device(op, fields.iter().copied())?, Tracer::new());
        let dtypes: Vec<_> = fields.iter().map(|field| field.dtype()).collect();
        let inputs: Vec<_> = fields.iter().map(|field| field.in_whole_words()).collect();
        let inputs = DynArray::broadcast_arrays(&inputs)?;
        let mut operator = DynArray::undisturbed(|| {
            let mut placeholder = |n: usize| {
                DynArray::of_node(device, tracer.array(inputs[n].dtype(), &[])).cast(dtypes[n])
            };
            let each = || 0..fields.len();
            let [a, b] = [(); 2].map(|()| Vec::from_iter(each().map(&mut placeholder)));
            let results = combine(a.clone(), b.clone())?;
            let commutative = each().all(|n| commutes(&results[n], [&a[n], &b[n]]));
            let widened = |n: usize| results[n].cast(dtypes[n]).in_whole_words().node;
            operator(op, device, &tracer, &Vec::from_iter(each().map(widened)), commutative)
        })?;
        let mut neutral = Vec::new();
        for ((field, input), &value) in fields.iter().zip(&inputs).zip(identity) {
            let value =
                constant(op, constant(op, value, field.dtype())?.to_scalar(), input.dtype())?;
            operator.push_neutral(value);
            neutral.push(DynArray::of_view(device, View::constant(value, &[])));
        }
        Ok(TracedFold { dtypes, inputs, fold: Fold::Custom(Arc::new(operator)), neutral })
    }

    /// Each field, combined along some axes.
    pub fn reduce(self, axes: &Axes) -> Result<Vec<DynArray>> {
        let over = Over::new("reduce", self.inputs[0].shape(), axes)?;
        let results = over.apply(&self.inputs, self.fold, &self.neutral)?;
        Ok(results.iter().zip(self.dtypes).map(|(x, dtype)| over.finished(x.cast(dtype))).collect())
    }

    /// Each field's running results along an axis.
    pub fn scan(self, scan: &Scan) -> Result<Vec<DynArray>> {
        let results = scan.apply("scan", &self.inputs, self.fold, &self.neutral)?;
        Ok(results.iter().zip(self.dtypes).map(|(x, dtype)| x.cast(dtype)).collect())
    }
}

/// Whether `result` is one commutative function of the two arguments.
fn commutes(result: &DynArray, arguments: [&DynArray; 2]) -> bool {
    use Function::*;
    let Some(op) = result.node.op() else { return false };
    let is_input =
        |x: &DynArray| op.inputs.iter().filter_map(View::array).any(|n| Arc::ptr_eq(n, &x.node));
    let is_symmetric = matches!(
        op.primitive,
        Primitive::Elementwise(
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

/// The operator that makes `results` from the tracer's arguments, the fields of both items in turn.
fn operator(
    op: &'static str,
    device: &Device,
    tracer: &Tracer,
    results: &[Arc<Node>],
    commutative: bool,
) -> Result<Operator> {
    let reason =
        "its operator may only apply elementwise functions to its arguments and to plain numbers";
    let _lock = device.evaluator().lock_graph();
    let snapshot = tracer.trace(results).ok_or_else(|| Error::invalid(op, reason))?;
    within_limit(
        op,
        snapshot.trace.equations.len() as u64,
        "operations in its operator",
        MAX_OPERATIONS,
    )?;
    let arguments: Vec<_> = tracer.arguments().iter().map(|node| snapshot.value_of(node)).collect();
    let results: Vec<_> = results.iter().filter_map(|node| snapshot.value_of(node)).collect();
    snapshot
        .trace
        .operator(&arguments, &results, commutative)
        .ok_or_else(|| Error::invalid(op, reason))
}
