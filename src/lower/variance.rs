//! Sums of squared deviations, whose error is relative to the spread and not to the mean.

use super::fold::reduce_items;
use super::unroll;
use crate::dtype::{Constant, DType, Kind};
use crate::expr::{Function, Operator};
use crate::ir::Tensor;

/// [`Fold::SquaredDeviations`](crate::trace::Fold::SquaredDeviations) of the axes after the first
/// `kept`. The results of one that `is_inner` are reduced again.
pub(super) fn squared_deviations<'a>(
    x: &Tensor<'a>,
    weight: &Tensor<'a>,
    kept: usize,
    is_inner: bool,
) -> Tensor<'a> {
    let parts = match x.dtype.kind() {
        Kind::Complex => vec![x.real(), x.imag()],
        _ => vec![x.clone()],
    };
    let steps = STEPS_PER_ELEMENT * parts.len() as u32 * Function::Add.cost(weight.dtype);
    if unroll::suits(steps, std::slice::from_ref(x), kept, is_inner) {
        let weight = &unroll::elements(weight, kept)[0];
        let each = |part| in_two_passes(&unroll::elements(part, kept), weight);
        return sum(parts.iter().map(each));
    }
    let zero = x.builder.constant(Constant::whole(0, weight.dtype), &x.shape());
    let mut fields = vec![weight.clone()];
    fields.extend(parts.iter().flat_map(|part| [part.clone(), zero.clone()]));
    fields.push(x.isfinite().select(&zero, f64::NAN));
    let operator = Operator::deviations(parts[0].dtype, parts.len());
    reduce_items(operator, &fields, fields.len() - 1, kept, is_inner).remove(0)
}

/// The arithmetic of [`in_two_passes`] for each real element.
const STEPS_PER_ELEMENT: u32 = 6;

/// The textbook formula, on the distances of a few real elements from one of them.
fn in_two_passes<'a>(elements: &[Tensor<'a>], weight: &Tensor<'a>) -> Tensor<'a> {
    let (first, float) = (&elements[0], weight.dtype);
    let distances: Vec<_> = if first.dtype == float {
        elements.iter().map(|x| x.subtract(first)).collect()
    } else {
        let least = elements[1..].iter().fold(first.clone(), |least, x| least.minimum(x));
        let unsigned = if first.dtype.size() == 4 { DType::U32 } else { DType::U64 };
        elements.iter().map(|x| x.subtract(&least).cast(unsigned).cast(float)).collect()
    };
    let mean = sum(distances.iter().cloned()).multiply((elements.len() as f64).recip());
    let deviations = distances.iter().map(|distance| distance.subtract(&mean));
    sum(deviations.map(|deviation| deviation.multiply(weight).multiply(&deviation)))
}

fn sum<'a>(terms: impl Iterator<Item = Tensor<'a>>) -> Tensor<'a> {
    terms.reduce(|sum, term| sum.add(term)).expect("there is a term")
}
