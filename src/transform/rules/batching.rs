//! The table from each primitive to its batched form, in which a first axis runs over the examples.

use std::sync::Arc;

use super::picks::Picks;
use crate::dtype::DType;
use crate::error::{Result, within_limit};
use crate::expr::Sweep;
use crate::layout::{Axis, Layout, Shape};
use crate::ops::DynArray;
use crate::trace::{self, AxisGroup, NOWHERE, Primitive, Type};
use crate::transform::program::{Batched, Step};

/// The most examples for a user's kernel that has to be launched for each.
const MAX_SEPARATE_EXAMPLES: u64 = 1 << 14;

/// The outputs of a step for `size` examples. At least one operand is batched.
pub(in crate::transform) fn batched(
    step: &Step,
    size: usize,
    operands: &[Batched],
) -> Result<Vec<DynArray>> {
    use Primitive::*;
    let stacked = |len: usize, ty: &Type| Type::new(ty.dtype, &[&[len], &ty.shape[..]].concat());
    let mut types = Vec::from_iter(step.types.iter().map(|ty| stacked(size, ty)));
    // How many of the first operands stay as they are.
    let mut shared = 0;
    let primitive = match &step.primitive {
        Scan { fold, sweep, is_segmented } => {
            let sweep = Sweep { axis: sweep.axis + 1, ..*sweep };
            Scan { fold: fold.clone(), sweep, is_segmented: *is_segmented }
        }
        &Sort { axis, descending } => Sort { axis: axis + 1, descending },
        TopK { axis } => TopK { axis: axis + 1 },
        Concat(axis) => Concat(axis + 1),
        Pad(moves, border) => Pad([&[0], &moves[..]].concat().into(), *border),
        Fourier(transform) => {
            let axes = transform.axes.iter().map(|axis| axis + 1).collect();
            Fourier(Arc::new(trace::Fourier { axes, ..(**transform).clone() }))
        }
        Update(target) => {
            let mut target = target.clone();
            target.axes.insert(0, Axis::new(size, step.types[0].count() as i64));
            Update(target)
        }
        Contract(groups) => {
            let group = match [0, 1].map(|n| operands[n].is_batched) {
                [true, false] => AxisGroup::Rows,
                [false, true] => AxisGroup::Columns,
                _ => AxisGroup::Batch,
            };
            let operands = operands.iter().map(Batched::with_first_axis).collect();
            return step.apply_as(
                Contract([&[group], &groups[..]].concat().into()),
                operands,
                &types,
            );
        }
        // A matrix that all examples share is factored once.
        Factorize(_) if !operands[0].is_batched => {
            types.iter_mut().skip(1).for_each(|flags| flags.shape[0] = 1);
            let operands = operands.iter().map(Batched::with_first_axis).collect();
            let outputs = step.apply_as(step.primitive.clone(), operands, &types)?;
            return outputs
                .iter()
                .zip(&step.types)
                .map(|(x, ty)| x.broadcast_to(&stacked(size, ty).shape[..]))
                .collect();
        }
        Convolve(..) => {
            let operands = operands.iter().map(Batched::with_first_axis).collect();
            return step.apply_as(step.primitive.clone(), operands, &types);
        }
        Gather(selection) => {
            let stride = if operands[0].is_batched { step.inputs[0].layout.count() } else { 0 };
            return Ok(vec![
                Picks::batched(selection, &operands[1..], size, stride)
                    .gather(&operands[0].array)?,
            ]);
        }
        Scatter(selection, combiner) => {
            let picks = Picks::batched(selection, &operands[2..], size, step.types[0].count());
            return Ok(vec![picks.scatter(
                &operands[0].for_all(size)?,
                &operands[1].for_all(size)?,
                *combiner,
            )?]);
        }
        Place | Bincount => {
            return Ok(vec![in_one_vector(step, size, operands)?.reshaped(&types[0].shape)]);
        }
        &Search { after_equals } if operands[0].is_batched => {
            return Ok(vec![bisected(
                &operands[0].array,
                &operands[1].for_all(size)?,
                after_equals,
            )?]);
        }
        Raw(..) => return separately(step, size, operands),
        Search { .. } | Call(_) => {
            shared = step.primitive.tables();
            if operands[..shared].iter().any(|table| table.is_batched) {
                return separately(step, size, operands);
            }
            step.primitive.clone()
        }
        // The other primitives treat the examples' axis as they treat any leading axis.
        other => other.clone(),
    };
    let operand =
        |(n, x): (usize, &Batched)| if n < shared { Ok(x.array.clone()) } else { x.for_all(size) };
    step.apply_as(
        primitive,
        operands.iter().enumerate().map(operand).collect::<Result<_>>()?,
        &types,
    )
}

impl Batched {
    /// The array with a first axis, which has length 1 if the examples share the array.
    pub(super) fn with_first_axis(&self) -> DynArray {
        match self.is_batched {
            true => self.array.clone(),
            false => self.array.reshaped(&[&[1], self.array.shape()].concat()),
        }
    }
}

/// The batched form of a step that fills a vector at the positions in its first operand. The
/// vectors of all examples lie end to end in one.
fn in_one_vector(step: &Step, size: usize, operands: &[Batched]) -> Result<DynArray> {
    let (dtype, len) = (step.types[0].dtype, step.types[0].count());
    let all = size as u128 * u128::from(len);
    within_limit("vmap", all, "elements in the results of all examples", NOWHERE.into())?;
    let mut operands = operands.iter().map(|x| x.for_all(size)).collect::<Result<Vec<_>>>()?;
    let mut starts = Layout::uniform(operands[0].shape());
    starts.axes[0] = Axis::new(size, len as i64);
    let moved = operands[0].add(DynArray::iota(operands[0].device(), starts))?;
    operands[0] = operands[0].less(len)?.select(moved, NOWHERE)?;
    operands.iter_mut().skip(2).for_each(|rest| *rest = rest.reshaped(&[all as usize]));
    Ok(step
        .apply_as(step.primitive.clone(), operands, &[Type::new(dtype, &[all as usize])])?
        .remove(0))
}

/// The places of each example's `values` in its own sorted row of `tables`, by a binary search that is written out.
fn bisected(tables: &DynArray, values: &DynArray, after_equals: bool) -> Result<DynArray> {
    let (&[size, len], device) = (tables.shape(), tables.device()) else {
        unreachable!("a table is a vector")
    };
    let mut starts = Layout::uniform(values.shape());
    starts.axes[0] = Axis::new(size, len as i64);
    let (flat, starts) = (tables.flatten()?, DynArray::iota(device, starts));
    // In the order of a sort, NaN is above all numbers.
    let precedes =
        |a: &DynArray, b: &DynArray| a.less(b)?.logical_or(b.isnan()?.greater(a.isnan()?)?);
    let mut places = DynArray::full(device, values.shape(), 0, DType::U32)?;
    for bit in (0..=len.ilog2()).rev() {
        let next = places.add(1u32 << bit)?;
        let element = flat.at(&starts.add(next.minimum(len)?)?.subtract(1)?);
        let is_before = match after_equals {
            true => precedes(values, &element)?.logical_not()?,
            false => precedes(&element, values)?,
        };
        places = is_before.logical_and(next.less_equal(len)?)?.select(next, places)?;
    }
    Ok(places.cast(DType::I32))
}

/// Runs a step once for each example, as a user's kernel that knows the shapes of its inputs must.
fn separately(step: &Step, size: usize, operands: &[Batched]) -> Result<Vec<DynArray>> {
    let what = "examples for a raw kernel, or for one whose tables differ among them";
    within_limit("vmap", size as u64, what, MAX_SEPARATE_EXAMPLES)?;
    let mut outputs = vec![Vec::new(); step.types.len()];
    for example in 0..size {
        let own = |Batched { array, is_batched }: &Batched| match is_batched {
            true => array.narrowed(0, example, 1).reshaped(&Shape::from_slice(&array.shape()[1..])),
            false => array.clone(),
        };
        let results = step.apply(operands.iter().map(own).collect())?;
        outputs.iter_mut().zip(results).for_each(|(all, result)| all.push(result));
    }
    outputs.iter().map(|all| DynArray::stack(all, 0)).collect()
}
