//! Reductions and scans: each fold becomes an operator on items of whole words.

use smallvec::{SmallVec, smallvec};

use super::{centred, unroll, variance};
use crate::dtype::{DType, Kind};
use crate::expr::{Function, Operator, Reducer, Sweep};
use crate::ir::{Expense, Kernel, Tensor};
use crate::kernels::{Reduce, Scan};
use crate::layout::Layout;
use crate::trace::Fold;

type Results<'a> = SmallVec<[Tensor<'a>; 1]>;

/// Folds the axes after the first `kept`. `is_inner` says that another reduction reads the results.
pub(super) fn reduce<'a>(
    fold: &Fold,
    inputs: &[Tensor<'a>],
    kept: usize,
    is_inner: bool,
) -> Results<'a> {
    let inputs: SmallVec<[_; 1]> = inputs.iter().map(materialized_if_small).collect();
    let x = &inputs[0];
    if *fold == Fold::Sum
        && let Some(sum) = centred::sum(x, kept)
    {
        return smallvec![sum];
    }
    let last_field = |operator, fields: &[Tensor<'a>]| {
        reduce_items(operator, fields, fields.len() - 1, kept, is_inner).remove(0)
    };
    let position_of_max = |x: &Tensor<'a>| {
        let fields = keys_and_positions(x, kept);
        last_field(Operator::first_largest(fields[0].dtype), &fields).cast(DType::I32)
    };
    smallvec![match fold {
        Fold::ArgMax => position_of_max(&x.widened()),
        Fold::ArgMin => position_of_max(&in_reverse_order(&x.widened())),
        Fold::SquaredDeviations => {
            variance::unrolled(x, &inputs[1], kept, is_inner).unwrap_or_else(|| {
                let (operator, fields) = variance::items(x, &inputs[1]);
                last_field(operator, &fields)
            })
        }
        Fold::Product if x.dtype.kind() >= Kind::Float => {
            let fields = significands_and_exponents(x);
            let operator = Operator::scaled_product(fields[0].dtype);
            scaled(&reduce_items(operator, &fields, 0, kept, is_inner)).cast(x.dtype)
        }
        Fold::Custom(operator) => {
            return reduce_items(Operator::clone(operator), &inputs, 0, kept, is_inner);
        }
        _ => {
            let wide = x.in_whole_words();
            last_field(reducer(fold).operator(wide.dtype), &[wide]).cast(x.dtype)
        }
    }]
}

/// Scans `fields`, afresh wherever `starts`, of `bool` or `u32`, is 1.
pub(super) fn scan<'a>(
    fold: &Fold,
    sweep: Sweep,
    fields: &[Tensor<'a>],
    starts: Option<&Tensor<'a>>,
) -> Results<'a> {
    let is_scaled = *fold == Fold::Product && fields[0].dtype.kind() >= Kind::Float;
    let (mut inputs, mut operator) = match fold {
        _ if is_scaled => (
            significands_and_exponents(&fields[0]).into(),
            Operator::scaled_product(fields[0].dtype.widened()),
        ),
        Fold::Custom(operator) => (fields.to_vec(), Operator::clone(operator)),
        _ => (
            vec![fields[0].in_whole_words()],
            reducer(fold).operator(fields[0].dtype.in_whole_words()),
        ),
    };
    let results = inputs.len();
    if let Some(starts) = starts {
        inputs.push(starts.cast(DType::U32).broadcast(&fields[0].shape()));
        operator = operator.segmented();
    }
    let result = fields[0].builder.run(Kernel::new(Scan(sweep), Some(operator)), &inputs);
    let mut wide: Results<'_> =
        (0..results).map(|n| result(n, inputs[n].dtype, &inputs[n].shape())).collect();
    if is_scaled {
        wide = smallvec![scaled(&wide)];
    }
    let narrowed = |(wide, field): (&Tensor<'a>, &Tensor<'a>)| match field.dtype.iinfo() {
        // The wider type's neutral extreme would wrap.
        Some(info) if sweep.exclusive && field.dtype != wide.dtype => {
            wide.clip(info.min, info.max).cast(field.dtype)
        }
        _ => wide.cast(field.dtype),
    };
    wide.iter().zip(fields).map(narrowed).collect()
}

/// Numbers that fall as the elements of `x` rise. Doing this twice gives `x` again.
pub(super) fn in_reverse_order<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    if x.dtype.kind() == Kind::Integer { x.bitwise_invert() } else { x.negative() }
}

fn reducer(fold: &Fold) -> Reducer {
    match fold {
        Fold::Sum => Reducer::Sum,
        Fold::Product => Reducer::Product,
        Fold::Min => Reducer::Min,
        Fold::Max => Reducer::Max,
        _ => unreachable!("the other folds have several fields"),
    }
}

/// The fields of [`Operator::first_largest`].
fn keys_and_positions<'a>(x: &Tensor<'a>, kept: usize) -> [Tensor<'a>; 2] {
    let key = match x.dtype {
        DType::F32 => x.convert(Function::OrderKey, DType::I32),
        DType::F64 => x.convert(Function::OrderKey, DType::I64),
        DType::C64 | DType::C128 => {
            x.isnan().select(&x.builder.constant(Reducer::Min.identity(x.dtype), &[]), x)
        }
        _ => x.clone(),
    };
    let position = x.builder.iota(Layout::dense(&x.shape()[kept..])).broadcast(&x.shape());
    [key, position]
}

/// The fields of [`Operator::scaled_product`].
fn significands_and_exponents<'a>(x: &Tensor<'a>) -> [Tensor<'a>; 2] {
    let x = x.widened();
    [x.apply(Function::Significand, &[]), x.convert(Function::Logb, DType::I32).cast(DType::I64)]
}

/// Undoes [`significands_and_exponents`].
fn scaled<'a>(fields: &[Tensor<'a>]) -> Tensor<'a> {
    fields[1].clip(i32::MIN, i32::MAX).cast(DType::I32).apply(Function::Scalb, &fields[..1])
}

/// Reduces items of `fields`, and returns the fields of the result from the `first` on.
fn reduce_items<'a>(
    operator: Operator,
    fields: &[Tensor<'a>],
    first: usize,
    kept: usize,
    is_inner: bool,
) -> Results<'a> {
    if unroll::pays(&operator, fields, kept, is_inner) {
        return unroll::unrolled(&operator, fields, kept).drain(first..).collect();
    }
    let builder = fields[0].builder;
    let run = |operator, fields: &[Tensor<'a>]| -> Results<'a> {
        let result = builder.run(Kernel::new(Reduce, Some(operator)), fields);
        let shape = fields[0].shape();
        (first..fields.len()).map(|n| result(n, fields[n].dtype, &shape[..kept])).collect()
    };
    if let [x] = fields
        && let Some(axis) = unroll::repeating_axis(x, kept)
    {
        let at = |index| run(operator.clone(), &[x.narrow(axis, index, 1)]);
        return smallvec![builder.concat(&Vec::from_iter((0..x.len(axis)).flat_map(at)), axis)];
    }
    run(operator, fields)
}

/// Materializes `x` if it is a small view of a lazy reduction or product, so that only that part is
/// computed. A reduction cannot inline either kind, which would otherwise be stored whole.
fn materialized_if_small<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    let is_small_part = |v| {
        let vertex = x.builder.vertex(v);
        x.count() <= vertex.count() / x.builder.device.profile().small_view_ratio
            && vertex.expense == Expense::PerElement
    };
    if x.vertex().is_some_and(is_small_part) { x.materialize() } else { x.clone() }
}
