//! The elements of given ranks: by a thread for each short row or window, by radix, or by a sort.

use smallvec::SmallVec;

use super::keys;
use super::radix::{self, nth};
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::ir::{Kernel, Tensor};
use crate::kernels::Rank;
use crate::layout::{Layout, Shape, count};
use crate::lower::{gather, sort};
use crate::trace::Source;

/// For each of `ranks`, which have the first axes of `x`, the element of that rank along the other
/// axes.
pub(in crate::lower) fn select<'a>(
    x: &Tensor<'a>,
    ranks: &[Tensor<'a>],
) -> Result<SmallVec<[Tensor<'a>; 1]>> {
    let found = match by_threads(x, ranks) {
        Some(how) => keys_by_threads(how, &keys::encode(x), &stacked(ranks)),
        None if radix::suits(x, ranks[0].rank(), ranks.len()) => {
            radix::select(|| keys::encode(x), keys::bits(x.dtype), &stacked(ranks)).key
        }
        None => return by_sorting(x, ranks),
    };
    Ok((0..ranks.len()).map(|n| keys::decode(&nth(&found, n), x.dtype)).collect())
}

/// The rank, if all rows have the same one and it is known while planning.
fn fixed(rank: &Tensor<'_>) -> Option<usize> {
    let layout = &rank.view.layout;
    (matches!(rank.view.source, Source::Iota) && layout.fastest_axis().is_none())
        .then_some(layout.offset as usize)
}

/// The way for a thread to select from a row, if rows are short, or are windows that overlap and so
/// should not be stored.
fn by_threads(x: &Tensor<'_>, ranks: &[Tensor<'_>]) -> Option<Rank> {
    if x.dtype.kind() == Kind::Complex {
        return None;
    }
    let (profile, bits) = (x.builder.device.profile(), keys::bits(x.dtype));
    let len = count(&x.shape()[ranks[0].rank()..]);
    let held = ranks.iter().map(|rank| fixed(rank).map_or(len, |rank| rank as u64 + 1)).max()?;
    let fits = held * x.dtype.words() as u64 <= profile.rank_held_words;
    let how = Rank { bits, held: fits.then_some(held as u32) };
    let overlaps = x.view.layout.overlaps() && x.count() > 2 * x.view.layout.footprint();
    let is_short = fits && len * ranks.len() as u64 <= profile.rank_short_row;
    // The other half of a thread's iterations is for the formulas that fuse.
    (is_short || overlaps && len * how.steps() <= profile.loop_iterations / 2).then_some(how)
}

/// The ranks along a new first axis, as a formula.
fn stacked<'a>(ranks: &[Tensor<'a>]) -> Tensor<'a> {
    let shape: Shape = [ranks.len()].into_iter().chain(ranks[0].shape()).collect();
    let index = ranks[0].builder.iota(Layout::coordinate(&shape, 0));
    let later = ranks.iter().enumerate().skip(1);
    later.fold(ranks[0].broadcast(&shape), |others, (n, rank)| index.equal(n).select(rank, others))
}

fn keys_by_threads<'a>(how: Rank, keys: &Tensor<'a>, ranks: &Tensor<'a>) -> Tensor<'a> {
    let (builder, is_wide) = (keys.builder, keys.dtype == DType::U64);
    let shape: Shape = [ranks.len(0)].into_iter().chain(keys.shape()).collect();
    let high = match is_wide {
        true => keys.bitwise_right_shift(32).cast(DType::U32),
        false => builder.integer(0, DType::U32, &[]),
    };
    let fields =
        [keys.cast(DType::U32), high, ranks.with_trailing_axes(shape.len() - ranks.rank())];
    let fields = fields.map(|field| field.broadcast(&shape));
    let result = builder.run(Kernel::new(how, None), &fields);
    let word = |n| result(n, DType::U32, &ranks.shape()).cast(keys.dtype);
    if is_wide { word(0).add(word(1).bitwise_left_shift(32)) } else { word(0) }
}

fn by_sorting<'a>(x: &Tensor<'a>, ranks: &[Tensor<'a>]) -> Result<SmallVec<[Tensor<'a>; 1]>> {
    let (kept, axis) = (ranks[0].shape(), ranks[0].rank());
    let rows: Shape = kept.iter().copied().chain([count(&x.shape()[axis..]) as usize]).collect();
    let sorted = sort::sort(&x.reshape(&rows), None, axis, false)?;
    let at = |rank: &Tensor<'a>| {
        let (column, shape) = (rank.with_trailing_axes(1), sorted.shape_with(axis, 1));
        match fixed(rank) {
            Some(rank) => sorted.narrow(axis, rank, 1),
            None => gather::take_along(&sorted, &[axis], &[column], &shape),
        }
    };
    Ok(ranks.iter().map(|rank| at(rank).reshape(&kept)).collect())
}
