//! Contractions: the tiled matrix product, or a map and a sum where tiles would not pay.

use super::fold::reduce;
use crate::dtype::DType;
use crate::expr::Function;
use crate::ir::{Kernel, Kind, Tensor};
use crate::kernels::Product;
use crate::layout::{Shape, count};
use crate::program::ProductShape;
use crate::trace::{AxisGroup, Fold};

/// The most steps between quantised weights and their product: a cast, a zero point, a scale and a
/// view.
const MAX_SCALING_STEPS: usize = 4;

/// The sums of the products of `a` and `b`, which have an axis for each of `groups`. `is_inner`
/// says that another reduction reads the results.
pub(super) fn contract<'a>(
    a: &Tensor<'a>,
    b: &Tensor<'a>,
    groups: &[AxisGroup],
    is_inner: bool,
) -> Tensor<'a> {
    let (builder, dtype, profile) = (a.builder, a.dtype, a.builder.device.profile());
    let shape: Shape =
        (0..groups.len()).map(|k| if a.len(k) == 1 { b.len(k) } else { a.len(k) }).collect();
    let size = |group| -> u64 {
        shape
            .iter()
            .zip(groups)
            .filter(|axis| *axis.1 == group)
            .map(|axis| *axis.0 as u64)
            .product()
    };
    let [rows, columns, inner] = [AxisGroup::Rows, AxisGroup::Columns, AxisGroup::Summed].map(size);
    let (kept, summed) =
        shape.split_at(groups.partition_point(|&group| group != AxisGroup::Summed));
    if inner == 0 {
        return builder.integer(0, dtype, kept);
    }

    // Tiles pay only where each element is used several times, and arithmetic is cheap.
    let is_thin = rows.min(columns) < profile.product_least_reuse
        || rows * columns < profile.product_least_results
        || inner == 1;
    if is_thin && let Some(sums) = super::filter::window_sums(a, b, kept.len()) {
        return sums;
    }
    let streams = |(matrix, len, others): (&Tensor<'_>, u64, u64)| {
        let fits = |shape: ProductShape| inner >= shape.least[0] && len >= shape.least[1];
        others == 1
            && profile.product_vector.is_some_and(fits)
            && is_stored(matrix, MAX_SCALING_STEPS)
    };
    let is_vector = dtype.widened() == DType::F32
        && summed.len() == 1
        && [(a, rows, columns), (b, columns, rows)].into_iter().any(streams);
    let (a, b) = (a.widened(), b.widened());
    if is_thin && !is_vector || builder.device.emulates(dtype) || usize::try_from(inner).is_err() {
        let products = a.multiply(b);
        let sums = if summed.is_empty() {
            products
        } else {
            reduce(&Fold::Sum, &[products], kept.len(), is_inner).remove(0)
        };
        return sums.cast(dtype);
    }
    let operands = [(&a, columns), (&b, rows)].map(|(x, uses)| operand(x, kept, summed, uses));
    let product = Product { is_half: dtype == DType::F16 };
    builder.run(Kernel::new(product, None), &operands)(0, a.dtype, kept).cast(dtype)
}

/// Whether `x` is a stored array, apart from at most `steps` casts, offsets and scales, as
/// quantised weights have.
fn is_stored(x: &Tensor<'_>, steps: usize) -> bool {
    let Some(vertex) = x.vertex().map(|v| x.builder.vertex(v)) else { return true };
    match vertex.kind {
        Kind::View | Kind::Map(Function::Cast | Function::Subtract | Function::Multiply) => {
            let mut inputs = vertex.inputs.iter().map(|view| x.builder.tensor(view.clone()));
            steps > 0 && inputs.all(|input| is_stored(&input, steps - 1))
        }
        _ => vertex.kind.is_input(),
    }
}

/// `x` as an operand of [`Product`], which reads each of its elements `uses` times.
fn operand<'a>(x: &Tensor<'a>, kept: &[usize], summed: &[usize], uses: u64) -> Tensor<'a> {
    let own = &x.shape()[..kept.len()];
    let mut x = x.broadcast(&[own, summed].concat());
    let is_scattered = x.view.layout.reshape(&[own, &[count(summed) as usize]].concat()).is_none();
    let repays_copy = x.builder.device.profile().product_aligns_from.is_some_and(|n| uses >= n);
    if is_scattered && repays_copy && !x.view.layout.overlaps() {
        x = x.materialize();
    }
    let mut inner: Shape = summed.iter().copied().filter(|&len| len > 1).collect();
    while inner.len() > Product::MAX_GROUP_AXES {
        let outermost = inner.remove(0);
        inner[0] *= outermost;
    }
    x.reshape(&[own, &inner].concat()).broadcast(&[kept, &inner].concat())
}
