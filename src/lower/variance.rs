//! Sums of squared deviations, whose error is relative to the spread and not to the mean.

use super::unroll;
use crate::dtype::{DType, Kind};
use crate::expr::{Function, Operator};
use crate::ir::Tensor;

/// The arithmetic of [`in_two_passes`] for each real element.
const STEPS_PER_ELEMENT: u32 = 6;

/// The operator and the fields of a reduction whose last field is the sum.
pub(super) fn items<'a>(x: &Tensor<'a>, weight: &Tensor<'a>) -> (Operator, Vec<Tensor<'a>>) {
    let (parts, zero) = (real_parts(x), x.builder.integer(0, weight.dtype, &x.shape()));
    let mut fields = vec![weight.clone()];
    fields.extend(parts.iter().flat_map(|part| [part.clone(), zero.clone()]));
    fields.push(x.isfinite().select(&zero, f64::NAN));
    (Operator::deviations(parts[0].dtype, parts.len()), fields)
}

/// The sum along the axes after the first `kept` as maps, if the fold [suits](unroll::suits)
/// unrolling.
pub(super) fn unrolled<'a>(
    x: &Tensor<'a>,
    weight: &Tensor<'a>,
    kept: usize,
    is_inner: bool,
) -> Option<Tensor<'a>> {
    let parts = (x.dtype.size() / x.dtype.real().size()) as u32;
    let cost = parts * STEPS_PER_ELEMENT * Function::Add.cost(weight.dtype);
    let weighs_alike = weight.view.layout.axes[kept..].iter().all(|axis| axis.stride == 0);
    (weighs_alike && unroll::suits(cost, std::slice::from_ref(x), kept, is_inner)).then(|| {
        let weight = &unroll::elements(weight, kept)[0];
        sum(real_parts(x).iter().map(|part| in_two_passes(&unroll::elements(part, kept), weight)))
    })
}

fn real_parts<'a>(x: &Tensor<'a>) -> Vec<Tensor<'a>> {
    if x.dtype.kind() == Kind::Complex { vec![x.real(), x.imag()] } else { vec![x.clone()] }
}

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
