//! Sums of a row's distances from its own maximum or mean, as in a softmax or a variance that a user
//! has written out. As written, such a sum must wait for a pass over the row. Here it becomes a fold of
//! the row itself, which shares that pass.

use smallvec::SmallVec;

use super::variance;
use crate::dtype::DType;
use crate::expr::{Function, Operator, Reducer};
use crate::ir::{Kernel, Kind, Tensor};
use crate::kernels::{Pattern, Reduce, Rowwise};
use crate::layout::count;

/// The sum of `terms` along the axes after the first `kept`, if the terms are `exp(x - max(x))` or
/// `square(x - mean(x))` and a single fold saves a read.
pub(super) fn sum<'a>(terms: &Tensor<'a>, kept: usize) -> Option<Tensor<'a>> {
    let (function, operands) = as_map(terms)?;
    let (Function::Subtract, ends) = as_map(&operands[0])? else { return None };
    let (x, centre) = (&ends[0], of_each_row(&ends[1], kept)?);
    if x.vertex().is_none() || !saves_a_read(x, kept) {
        return None;
    }
    let is_square = function == Function::Square
        || function == Function::Multiply && operands[0].view == operands[1].view;
    if function == Function::Exp && is_fold(&centre, Reducer::Max, x) {
        Some(exponentials(x, kept))
    } else {
        Some(squares(x, &centre, &divisor(&centre, x).filter(|_| is_square)?))
    }
}

/// Whether a second pass would read the rows from memory again, and not from a team's registers.
fn saves_a_read(x: &Tensor<'_>, kept: usize) -> bool {
    let (device, shape) = (x.builder.device, x.shape());
    let (profile, rows, len) = (device.profile(), count(&shape[..kept]), count(&shape[kept..]));
    let is_across = x.view.layout.fastest_axis().is_some_and(|axis| axis < kept);
    let is_held = |most| !is_across && len <= most && Rowwise::suits_teams(profile, rows, len);
    matches!(x.dtype, DType::F32 | DType::F64)
        && !device.emulates(x.dtype)
        && len > profile.unrolled_len
        && profile.two_pass_row.is_some_and(|most| !is_held(most))
}

/// The sum of `exp(x - max(x))`.
fn exponentials<'a>(x: &Tensor<'a>, kept: usize) -> Tensor<'a> {
    let one = x.builder.float(1.0, x.dtype, &x.shape());
    let kernel = Kernel::new(Reduce, Some(Operator::exponentials(x.dtype)));
    let fields = [x.clone(), x.clone(), one.clone(), one];
    x.builder.run(kernel, &fields)(fields.len() - 1, x.dtype, &x.shape()[..kept])
}

/// The sum of `square(x - centre)`: the squared deviations from the true mean, plus a term for the
/// centre's distance from that mean. The centre is the row's sum over `divisor`.
fn squares<'a>(x: &Tensor<'a>, centre: &Tensor<'a>, divisor: &Tensor<'a>) -> Tensor<'a> {
    // An infinite element makes the deviations NaN. That is wrong if the centre is the opposite
    // infinity, whose distance from any mean makes the sum infinite.
    let is_opposite =
        divisor.apply(Function::SignBit, &[]).logical_and(x.apply(Function::IsInf, &[]));
    // No difference of halves overflows, so a sum that overflows is infinite and not NaN.
    let number = |n| x.builder.float(n, x.dtype, &x.shape());
    let halves = is_opposite.select(&number(0.0), x.multiply(0.5));
    let (operator, fields) = variance::items(&halves, &number(4.0));
    let field = x.builder.run(Kernel::new(Reduce, Some(operator)), &fields);
    let [weight, pivot, offset, squares] = [0, 1, 2, 3].map(|n| field(n, x.dtype, &centre.shape()));
    let gap = pivot.subtract(centre.multiply(0.5)).add(offset);
    squares.add(gap.apply(Function::Square, &[]).multiply(weight))
}

/// The function that makes a tensor, and its operands in the tensor's shape.
fn as_map<'a>(x: &Tensor<'a>) -> Option<(Function, SmallVec<[Tensor<'a>; 2]>)> {
    let Kind::Map(function) = x.builder.vertex(x.vertex()?).kind else { return None };
    Some((function, inputs(x)?))
}

/// The inputs of the vertex behind a tensor, under the tensor's view.
fn inputs<'a>(x: &Tensor<'a>) -> Option<SmallVec<[Tensor<'a>; 2]>> {
    let vertex = x.builder.vertex(x.vertex()?);
    let seen = |input: Tensor<'a>| match input.vertex() {
        Some(_) => {
            Some(input.with_layout(input.view.layout.compose(vertex.shape.len(), &x.view.layout)?))
        }
        None => Some(input),
    };
    vertex.inputs.iter().map(|view| seen(x.builder.tensor(view.clone()))).collect()
}

/// The first `kept` axes of a tensor that is the same all along the others.
fn of_each_row<'a>(x: &Tensor<'a>, kept: usize) -> Option<Tensor<'a>> {
    let is_uniform = x.view.layout.axes.get(kept..)?.iter().all(|axis| axis.stride == 0);
    is_uniform.then(|| x.restride(|layout| layout.axes.truncate(kept)))
}

/// Whether `total` is this fold of each row of the array `x`, and has yet to be computed.
fn is_fold(total: &Tensor<'_>, reducer: Reducer, x: &Tensor<'_>) -> bool {
    let matches = |kernel: &Kernel| {
        kernel.traits.pattern == Pattern::Reduction
            && kernel.operator == Some(reducer.operator(x.dtype))
    };
    total.vertex().is_some_and(|v| x.builder.vertex(v).kind.kernel().is_some_and(|k| matches(k)))
        && inputs(total).is_some_and(|inputs| inputs[0].view == x.view)
}

/// If `centre` is the sum of each row of `x` divided by a number: that number, in the shape of `x`.
fn divisor<'a>(centre: &Tensor<'a>, x: &Tensor<'a>) -> Option<Tensor<'a>> {
    let (Function::Divide, operands) = as_map(centre)? else { return None };
    (operands[1].view.is_scalar() && is_fold(&operands[0], Reducer::Sum, x))
        .then(|| operands[1].restride(|layout| layout.axes.clear()).broadcast(&x.shape()))
}
