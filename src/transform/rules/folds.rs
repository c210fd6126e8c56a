//! The forward rules of the reductions and scatters that take extremes, products or variances.

use super::application::{Application, total};
use super::picks::Picks;
use crate::dtype::DType;
use crate::error::Result;
use crate::expr::Reducer;
use crate::layout::{Shape, count};
use crate::ops::{DynArray, Scan, keep};
use crate::trace::Combiner;

/// The tangent of a `result` that is one of the elements along the last axes of `x`. Ties share equally.
pub(super) fn chosen(x: &DynArray, result: &DynArray, tangent: &DynArray) -> Result<DynArray> {
    let axes = Shape::from_iter(result.ndim()..x.ndim());
    let is_chosen = x.equal(result.with_trailing_axes(axes.len()))?;
    let ties = is_chosen.count_along((&axes[..]).into())?;
    let sum = is_chosen.select(tangent.widened(), 0)?.sum(&axes[..])?;
    Ok(sum.chain(&ties.cast(sum.dtype().real()).reciprocal()?)?.cast(x.dtype()))
}

/// The tangent of the product along all but the first `kept` axes. The formula has no division, so
/// it holds at zeros too.
pub(super) fn product(x: &DynArray, kept: usize, tangent: &DynArray) -> Result<DynArray> {
    let [x, tangent] = [x, tangent].map(|x| in_rows(x, kept));
    let others = |reverse| x.cumulative_prod(Scan::along(-1).exclusive(true).reverse(reverse));
    tangent.chain(&others(false)?.chain(&others(true)?)?)?.sum(-1)
}

pub(super) fn squared_deviations(at: &Application<'_>, tangent: &DynArray) -> Result<DynArray> {
    let (x, weights) = (&at.operands[0], &at.operands[1]);
    let axes = &Shape::from_iter(at.outputs[0].ndim()..x.ndim())[..];
    let is_counted = weights.not_equal(0)?;
    let mean = x.sum(keep(axes))?.divide(is_counted.count_along(keep(axes))?)?;
    let slopes = x.subtract(mean)?.conj()?.chain(&weights.multiply(2)?)?;
    tangent.chain(&slopes)?.real()?.sum(axes)
}

/// The tangent of a scatter that takes extremes or products. The old element counts as one more update.
pub(super) fn scatter(
    at: &Application<'_>,
    picks: &Picks,
    reducer: Reducer,
    given: &[Option<DynArray>],
) -> Result<Option<DynArray>> {
    let (base, updates, result) = (&at.operands[0], &at.operands[1], &at.outputs[0]);
    let combined = |how, base: &DynArray, updates: &DynArray| {
        picks.scatter(base, updates, Some(Combiner::Repeatable(how)))
    };
    let counted =
        |[a, b]: &[DynArray; 2]| combined(Reducer::Sum, &a.cast(DType::I32), &b.cast(DType::I32));
    let [of_base, of_updates] = if reducer == Reducer::Product {
        // The product of the other factors is the product of the nonzero ones, unless another
        // factor is zero.
        let is_zero = [base.equal(0)?, updates.equal(0)?];
        let safe = [is_zero[0].select(1, base)?, is_zero[1].select(1, updates)?];
        let (zeros, rest) = (counted(&is_zero)?, combined(reducer, &safe[0], &safe[1])?);
        // The sum of the zeros stands for a lone zero, which has a part in the second derivative.
        let own = [is_zero[0].select(base, 0)?, is_zero[1].select(updates, 0)?];
        let totals = [zeros, rest, combined(Reducer::Sum, &own[0], &own[1])?];
        let others = |n: usize, [zeros, rest, sum]: [DynArray; 3]| {
            let zeros = zeros.subtract(is_zero[n].cast(DType::I32))?;
            let lone = zeros.equal(1)?.select(sum.subtract(&own[n])?, 0)?;
            zeros.equal(0)?.select(1, lone)?.chain(&rest.divide(&safe[n])?)
        };
        let [zeros, rest, sum] = totals.each_ref().map(|total| picks.gather(total));
        [others(0, totals)?, others(1, [zeros?, rest?, sum?])?]
    } else {
        let is_chosen = [base.equal(result)?, updates.equal(picks.gather(result)?)?];
        let share = counted(&is_chosen)?.cast(result.dtype()).reciprocal()?;
        [is_chosen[0].select(&share, 0)?, is_chosen[1].select(picks.gather(&share)?, 0)?]
    };
    let scattered = |tangent: &DynArray| {
        combined(Reducer::Sum, &base.full_like(0)?, &tangent.chain(&of_updates)?)
    };
    total([
        given[0].as_ref().map(|tangent| tangent.chain(&of_base)),
        given[1].as_ref().map(scattered),
    ])
}

/// `x` with all but its first `kept` axes as one.
pub(super) fn in_rows(x: &DynArray, kept: usize) -> DynArray {
    let (own, folded) = x.shape().split_at(kept);
    x.reshaped(&[own, &[count(folded) as usize]].concat())
}
