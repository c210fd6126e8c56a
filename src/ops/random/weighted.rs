//! Picks with weights: `f32` or `f64` weights that are finite and not negative in, positions out.
//!
//! Weights are taken apart into significands and exponents, so that their scale does not matter, and
//! are then added and compared as integers.

use super::generator::{Draw, open_fraction};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::expr::Function;
use crate::layout::Layout;
use crate::ops::{DynArray, keep};
use crate::trace::Primitive;

/// A row's integer weights add up to about 2 to this power, and to less than 4 times as much.
const TOTAL_BITS: i32 = 60;

pub(super) fn with_replacement(draw: &Draw<'_>, weights: &DynArray) -> Result<DynArray> {
    let top = weights.max(..)?;
    let top = top.each_provided(&top.not_equal(0)?, draw.op, "all weights are zero".into())?;
    by_running_sums(draw, &scaled(weights, &exponent(&top).negative()?)?)
}

/// `u32` positions along the last axis of `weights`, whose other axes broadcast to the draw's shape.
/// The largest weight of each row must be near 1.
pub(super) fn by_running_sums(draw: &Draw<'_>, weights: &DynArray) -> Result<DynArray> {
    let (&len, batch) = weights.shape().split_last().expect("an axis of weights");
    let shift = exponent(&weights.sum(keep(-1))?).negative()?.add(TOTAL_BITS)?;
    let whole = scaled(weights, &shift)?.ceil()?.cast(DType::U64);
    let sums = whole.cumulative_sum(-1)?.flatten()?;
    let starts = DynArray::iota(draw.device(), Layout::dense(batch)).multiply(len)?;
    let totals = sums.at(&starts.add(len - 1)?);
    let targets = draw.call(Function::RandomPart, &[&totals], DType::U64)?;

    // A binary search of each row for the first sum above the target.
    let (mut found, mut left) = (starts.broadcast_to(&draw.shape[..])?, len);
    while left > 1 {
        let half = left / 2;
        let is_later = sums.at(&found.add(half - 1)?).less_equal(&targets)?;
        (found, left) = (is_later.select(found.add(half)?, &found)?, left - half);
    }
    // A row of one weight needs no search, which would have brought the errors.
    found.subtract(starts)?.with_errors_of(&totals)
}

/// Efraimidis and Spirakis's method: the items with the largest weights over exponential variates.
pub(super) fn without_replacement(
    draw: &Draw<'_>,
    weights: &DynArray,
    picks: usize,
) -> Result<DynArray> {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const TIE_BITS: u32 = 24;
    let (op, each) = (draw.op, draw.with_shape(weights.shape()));
    // Small variates win, so they are made from small fractions, which keep all 64 bits.
    let share = open_fraction(&each.bits(0, DType::U64), DType::F32)?;
    let variates = share.minimum(1f32.next_down())?.negative()?.log1p()?.abs()?;
    let quotients = significand(weights).cast(DType::F32).divide(variates)?;
    // A key is a float's bits with a wider exponent, and then random bits that settle ties.
    let octaves = exponent(weights).cast(DType::I64).bitwise_left_shift(FRACTION_BITS)?;
    let keys = octaves.add(quotients.reinterpreted(DType::U32))?.bitwise_left_shift(TIE_BITS)?;
    let keys = keys.add(each.bits(1, DType::U32).bitwise_right_shift(32 - TIE_BITS)?)?;
    let (_, positions) = weights.select(keys, i64::MIN)?.top_k(picks, 0)?;

    let missing = weights.count_nonzero(..)?.negative()?.add(picks)?.maximum(0)?;
    positions.with_errors_of(&missing.cast(DType::U32).below(1, move |missing| {
        let found = picks - missing as usize;
        let reason =
            format!("cannot pick {picks} without replacement: only {found} weights are not zero");
        Error::invalid(op, reason)
    }))
}

fn exponent(x: &DynArray) -> DynArray {
    x.mapped(Function::Logb, DType::I32)
}

fn significand(x: &DynArray) -> DynArray {
    x.mapped(Function::Significand, x.dtype())
}

/// `x` times 2 to the power of `shift`. What is not zero stays well clear of the subnormals, which a
/// device may flush.
fn scaled(x: &DynArray, shift: &DynArray) -> Result<DynArray> {
    let exponents = exponent(x).add(shift)?.maximum(-2 * TOTAL_BITS)?;
    let inputs = [exponents.node.view(), significand(x).node.view()];
    let scalb = Primitive::Elementwise(Function::Scalb);
    Ok(DynArray::computed(&x.device, x.dtype(), x.shape(), scalb, inputs))
}
