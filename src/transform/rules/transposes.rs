//! The table from each linear primitive to its transpose. As in JAX, nothing is conjugated.

use std::cmp::Reverse;
use std::sync::Arc;

use smallvec::smallvec;

use super::application::{Changes, not_linear};
use super::crop::{cropped, shifted};
use super::picks::Picks;
use super::{convolution, elementwise, linalg};
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::expr::{Reducer, Sweep};
use crate::layout::{Layout, Shape};
use crate::ops::DynArray;
use crate::trace::{
    Border, Combiner, Factorization, Fold, Fourier, Primitive, Selection, Sides, Type,
};
use crate::transform::program::{Step, emit};

const SUM: Option<Combiner> = Some(Combiner::Repeatable(Reducer::Sum));

/// The cotangents of a step's operands, which have these `dtypes`. The step is linear in the
/// operands that are `None`, and the others are known.
pub(in crate::transform) fn transposed(
    op: &'static str,
    step: &Step,
    operands: &[Option<DynArray>],
    dtypes: &[DType],
    mut cotangents: Changes,
) -> Result<Changes> {
    use Primitive::*;
    let refuse = || not_linear(op, step.primitive.name().unwrap_or_default());
    let cotangent = &cotangents.swap_remove(0).ok_or_else(refuse)?;
    let known = |n: usize| operands[n].clone().ok_or_else(refuse);
    let picks = |selection, first| {
        Ok(Picks::new(selection, &(first..operands.len()).map(known).collect::<Result<Vec<_>>>()?))
    };
    let ty = |n: usize| Type { dtype: dtypes[n], shape: step.inputs[n].layout.shape() };
    let zeros = |n: usize| DynArray::zeros(cotangent.device(), &ty(n));
    let part = |n: usize| match &step.primitive {
        View | Materialize => Ok(cotangent.clone()),
        Reduce(Fold::Sum) => {
            let shape = ty(0).shape;
            cotangent.with_trailing_axes(shape.len() - cotangent.ndim()).broadcast_to(&shape[..])
        }
        &Scan { fold: Fold::Sum, sweep, is_segmented } => {
            running_sums(sweep, is_segmented.then(|| known(1)).transpose()?, cotangent)
        }
        Contract(_) => contraction(&step.inputs[n].layout, &known(1 - n)?, cotangent),
        Convolve(starts, method, zeros) => convolution::transposed(
            (starts, *method, *zeros),
            &ty(n).shape,
            &known(1 - n)?,
            cotangent,
        ),
        Fourier(transform) => fourier(transform, &ty(0), cotangent),
        Factorize(how @ (Factorization::Solve | Factorization::SolveTriangular(_))) => {
            linalg::transposed(*how, &known(0)?, cotangent)
        }
        Gather(selection) => picks(selection, 1)?.scatter(&zeros(0)?, cotangent, SUM),
        Pad(moves, border) if n == 0 => unpadded(moves, *border, &ty(0).shape, cotangent),
        Concat(axis) => {
            let len = |n: usize| step.inputs[n].layout.axes[*axis].size;
            Ok(cotangent.narrowed(*axis, (0..n).map(len).sum(), len(n)))
        }
        Update(target) if n == 0 => cotangent.updated(Layout::clone(target), &zeros(1)?),
        Update(target) => Ok(cotangent.viewed(target)),
        Scatter(selection, None) if n == 0 => {
            picks(selection, 2)?.scatter(cotangent, &zeros(1)?, None)
        }
        Scatter(selection, None) => last_updates(&picks(selection, 2)?, cotangent),
        Scatter(selection, Some(how)) if how.reducer() == Reducer::Sum => match n {
            0 => Ok(cotangent.clone()),
            _ => picks(selection, 2)?.gather(cotangent),
        },
        Place if n == 1 => {
            let positions = known(0)?.broadcast_to(&ty(1).shape[..])?;
            positions.less(cotangent.size())?.select(cotangent.at(&positions), 0)
        }
        Place => Ok(step.apply(vec![known(0)?, zeros(1)?, cotangent.clone()])?.remove(0)),
        _ => Err(refuse()),
    };
    if let Elementwise(function) = step.primitive {
        return elementwise::transposed(op, function, operands, dtypes, cotangent);
    }
    (0..operands.len()).map(|n| operands[n].is_none().then(|| part(n)).transpose()).collect()
}

/// The transpose of a running sum: the sums run the other way, and each segment starts where it
/// ended.
fn running_sums(sweep: Sweep, starts: Option<DynArray>, cotangent: &DynArray) -> Result<DynArray> {
    let next = |x: &DynArray| shifted(x, sweep.axis, if sweep.reverse { -1 } else { 1 });
    let operands = match &starts {
        None => vec![cotangent.clone()],
        Some(starts) if sweep.exclusive => vec![next(cotangent)?, next(starts)?],
        Some(starts) => vec![cotangent.clone(), next(starts)?],
    };
    let is_segmented = starts.is_some();
    let sweep =
        Sweep { reverse: !sweep.reverse, exclusive: sweep.exclusive && !is_segmented, ..sweep };
    Ok(emit(
        Primitive::Scan { fold: Fold::Sum, sweep, is_segmented },
        &operands,
        &[cotangent.ty()],
    )?
    .remove(0))
}

/// The cotangent of the operand with this `layout`. The product has its axes in the order in which the
/// operand lies, so that the gradient of a matrix is stored as the matrix is.
fn contraction(layout: &Layout, other: &DynArray, cotangent: &DynArray) -> Result<DynArray> {
    let (shape, rank) = (layout.shape(), layout.rank());
    let cotangent = cotangent.with_trailing_axes(rank - cotangent.ndim());
    let is_summed = |k: usize| shape[k] == 1 && other.shape()[k] > 1;
    let mut order = Shape::from_iter(0..rank);
    order.sort_by_key(|&k| (is_summed(k), Reverse(layout.axes[k].stride.unsigned_abs())));
    order.retain(|&mut k| shape[k] > 1 || is_summed(k));
    let summed = order.iter().filter(|&&k| is_summed(k)).count();
    let [a, b] = [&cotangent, other].map(|x| x.restrided(|own| Ok(own.permute(&order))));
    let sums = a?.contract("matmul", &b?, summed)?;
    sums.restrided(|own| {
        let mut back = Layout { offset: own.offset, ..Layout::uniform(&shape) };
        order.iter().zip(&own.axes).for_each(|(&k, axis)| back.axes[k].stride = axis.stride);
        Ok(back)
    })
}

/// The transpose of a Fourier transform, whose matrix is symmetric. Where half a spectrum stands
/// for the whole, most of its elements count twice.
fn fourier(transform: &Fourier, ty: &Type, cotangent: &DynArray) -> Result<DynArray> {
    let (mut shape, device) = (Shape::from_slice(cotangent.shape()), cotangent.device());
    transform.axes.iter().zip(&transform.lengths).for_each(|(&axis, &len)| shape[axis] = len);
    let halved = transform.axes.last().filter(|_| transform.sides == Sides::HalfToReal);
    let halved = halved.map(|&axis| (axis, shape[axis]));
    halved.iter().for_each(|&(axis, len)| shape[axis] = len / 2 + 1);
    let sides = if halved.is_some() { Sides::RealToHalf } else { Sides::Complex };
    let primitive = Primitive::Fourier(Arc::new(Fourier { sides, ..transform.clone() }));
    let whole = Type { dtype: cotangent.dtype().at_least(Kind::Complex), shape };
    let mut result = emit(primitive, std::slice::from_ref(cotangent), &[whole])?.remove(0);
    if let Some((axis, len)) = halved {
        let bins = DynArray::iota(device, Layout::coordinate(result.shape(), axis));
        let is_mirrored = bins.greater(0)?.logical_and(bins.less(len.div_ceil(2))?)?;
        result = is_mirrored.select(result.add(&result)?, result)?;
    }
    cropped(&result.cast(ty.dtype), &vec![0; ty.shape.len()], &ty.shape)
}

/// The cotangent of what was padded to the shape of `cotangent`. Borders go back to where they came from.
fn unpadded(
    moves: &[i64],
    border: Border,
    shape: &[usize],
    cotangent: &DynArray,
) -> Result<DynArray> {
    if border == Border::Constant {
        return cropped(cotangent, moves, shape);
    }
    if shape == cotangent.shape() {
        let axes = Shape::from_iter((0..shape.len()).filter(|&axis| moves[axis] != 0));
        return cotangent.roll(Vec::from_iter(axes.iter().map(|&axis| -moves[axis])), &axes[..]);
    }
    let mut total = cotangent.clone();
    for (axis, (&len, &moved)) in shape.iter().zip(moves).enumerate() {
        let (padded, before, wide) = (total.shape()[axis], moved as usize, total.clone());
        let indices = DynArray::iota(total.device(), Layout::dense(&[len]));
        let pad = Primitive::Pad(smallvec![moved], border);
        let sources = emit(pad, &[indices], &[Type::new(DType::U32, &[padded])])?.remove(0);
        total = wide.narrowed(axis, before, len);
        for (start, width) in [(0, before), (before + len, padded - before - len)] {
            if width > 0 {
                let side = wide.narrowed(axis, start, width);
                let along = Selection::along(total.shape(), [axis].into_iter(), side.shape());
                let selection = Selection { picked: axis..axis + 1, ..along };
                total = Picks::new(&selection, &[sources.narrowed(0, start, width)])
                    .scatter(&total, &side, SUM)?;
            }
        }
    }
    Ok(total)
}

/// The cotangent of the values of an assignment. Only the last value for each element has an
/// effect.
fn last_updates(picks: &Picks, cotangent: &DynArray) -> Result<DynArray> {
    let gathered = picks.gather(cotangent)?;
    if !picks.may_repeat() {
        return Ok(gathered);
    }
    let numbers = DynArray::iota(cotangent.device(), Layout::dense(gathered.shape()));
    let none = DynArray::full(cotangent.device(), cotangent.shape(), 0, DType::U32)?;
    picks.gather(&picks.scatter(&none, &numbers, None)?)?.equal(numbers)?.select(gathered, 0)
}
