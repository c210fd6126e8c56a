//! The table from each primitive to its forward rule.

use super::application::{Application, Changes, no_rule, total};
use super::picks::Picks;
use super::{elementwise, folds, linalg, tree};
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::expr::Reducer;
use crate::layout::Layout;
use crate::ops::DynArray;
use crate::trace::{Fold, Primitive, Type};

/// Whether a primitive's float outputs can change with small changes of its inputs.
pub(in crate::transform) fn is_differentiable(primitive: &Primitive) -> bool {
    match primitive {
        Primitive::Elementwise(function) => !elementwise::is_piecewise_constant(*function),
        _ => *primitive != Primitive::StopGradient,
    }
}

/// The tangents of the outputs, from the tangents of the operands, of which at least one is not
/// zero.
pub(in crate::transform) fn tangents(
    at: &Application<'_>,
    given: &[Option<DynArray>],
) -> Result<Changes> {
    use Primitive::*;
    let Application { op, step, operands, outputs, .. } = *at;
    let first = || given[0].as_ref().expect("no other operand is a float");
    let apply = |operands| Ok(step.apply(operands)?.remove(0));
    Ok(vec![match &step.primitive {
        Scatter(selection, Some(how)) if how.reducer() != Reducer::Sum => {
            folds::scatter(at, &Picks::new(selection, &operands[2..]), how.reducer(), given)?
        }
        // These are linear in all their floats together.
        View
        | Materialize
        | Fourier(_)
        | Gather(_)
        | Pad(..)
        | Concat(_)
        | Update(_)
        | Scatter(..)
        | Place
        | Reduce(Fold::Sum)
        | Scan { fold: Fold::Sum, .. } => {
            let operand = |(x, tangent): (&DynArray, &Option<DynArray>)| match tangent {
                Some(tangent) => Ok(tangent.clone()),
                None if x.dtype().kind() >= Kind::Float => x.full_like(0),
                None => Ok(x.clone()),
            };
            Some(apply(operands.iter().zip(given).map(operand).collect::<Result<_>>()?)?)
        }
        // These are linear in each operand.
        Contract(_) | Convolve(..) => total([
            given[0].clone().map(|tangent| apply(vec![tangent, operands[1].clone()])),
            given[1].clone().map(|tangent| apply(vec![operands[0].clone(), tangent])),
        ])?,
        Surrogate => given[1].clone(),
        Elementwise(function) => elementwise::tangent(at, *function, given)?,
        Reduce(Fold::Min | Fold::Max) => Some(folds::chosen(&operands[0], &outputs[0], first())?),
        Reduce(Fold::Product) => Some(folds::product(&operands[0], outputs[0].ndim(), first())?),
        Reduce(Fold::SquaredDeviations) => Some(folds::squared_deviations(at, first())?),
        Reduce(fold) | Scan { fold, .. } => return tree::tangents(at, fold, given),
        Select => {
            return outputs
                .iter()
                .map(|x| folds::chosen(&operands[0], x, first()).map(Some))
                .collect();
        }
        Sort { .. } => {
            given[given.len() - 1].as_ref().map(|tangent| sorted(at, tangent)).transpose()?
        }
        TopK { axis } => {
            Some(first().gather(outputs[0].shape(), &[(*axis, outputs[1].cast(DType::U32))]))
        }
        Factorize(how) => return linalg::tangents(at, *how, given),
        other => return Err(no_rule(op, other.name().unwrap_or_default())),
    }])
}

/// A tangent in the order of a sort. Its elements are placed and not gathered, so that the transpose is a
/// gather and no scatter.
fn sorted(
    &Application { step, operands, .. }: &Application<'_>,
    tangent: &DynArray,
) -> Result<DynArray> {
    let (shape, len) = (tangent.shape(), tangent.size() as usize);
    let positions = DynArray::iota(tangent.device(), Layout::dense(shape));
    let (operands, ty) =
        (vec![operands[0].clone(), positions.clone()], Type::new(DType::U32, shape));
    let sources = step.apply_as(step.primitive.clone(), operands, &[ty])?.remove(0);
    Ok(tangent.placed(&positions.placed(&sources, len).reshaped(shape), len).reshaped(shape))
}
