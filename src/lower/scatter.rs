//! Writes into an array. Every result but an unordered sum repeats bit for bit: where updates can
//! collide, they go through atomics on integers, or are sorted and then combined in order.
//!
//! A guarded scatter writes nothing if any index is out of range. It learns of such an index from
//! the pass that it makes anyway: the index lands in a spare bin, or sorts last.

use super::bins::{self, Merged};
use super::fold::{in_reverse_order, reduce, scan};
use super::gather::{Addresses, at, scaled, take_along};
use super::pad::pad;
use super::sort::order_below;
use crate::dtype::{Constant, DType, Kind};
use crate::error::Result;
use crate::expr::{Reducer, Sweep};
use crate::ir::Tensor;
use crate::kernels::AtomicScatter;
use crate::layout::{Axis, Layout, Shape};
use crate::trace::{Border, Combiner, Fold, NOWHERE, Selection};

const SIGN: u32 = 1 << 31;
/// The bits of -∞, inverted.
const BELOW_NUMBERS: u32 = 0x007f_ffff;

/// `base` with `values` at the positions of `target`.
pub(super) fn update<'a>(base: &Tensor<'a>, target: &Layout, values: &Tensor<'a>) -> Tensor<'a> {
    let base = base.dense();
    base.update(target, &ahead_of_write(&base, values))
}

/// `base` with `values` combined into the selected elements, or written to them.
pub(super) fn scatter<'a>(
    base: &Tensor<'a>,
    selection: &Selection,
    indices: &[Tensor<'a>],
    values: &Tensor<'a>,
    combiner: Option<Combiner>,
) -> Result<Tensor<'a>> {
    debug_assert!(selection.layout.axes[..indices.len()].iter().all(|axis| axis.stride >= 0));
    let to = Addresses::of_scatter(selection, indices);
    let Some(combiner) = combiner else { return assign(&base.dense(), &to, values) };
    let reducer = combiner.reducer();
    if reducer == Reducer::Sum && matches!(base.dtype.kind(), Kind::Float | Kind::Complex) {
        if let Some(how) = bins::for_floats(base, &to, combiner) {
            return Ok(bins::add_floats(how, base, &to, values));
        }
    } else if reducer != Reducer::Product
        && base.dtype.size() <= 4
        && suits_atomics(values, base.count())
    {
        return Ok(by_atomics(base, &to, values, reducer));
    }
    by_sorting(&base.dense(), &to, values, reducer)
}

/// Writes only the last update of each element, so that no two writes race.
fn assign<'a>(base: &Tensor<'a>, to: &Addresses<'a>, values: &Tensor<'a>) -> Result<Tensor<'a>> {
    let may_race = values.view.layout.axes[to.picked.clone()].iter().any(|axis| axis.stride != 0);
    let is_written = match &to.is_valid {
        _ if may_race => is_last(to)?,
        None => return Ok(overwrite(base, &to.positions(), values)),
        Some(is_valid) if is_valid.count() == 1 => is_valid.clone(),
        // Equal values need no pass over the indices, so the guard takes one of its own.
        Some(is_valid) => {
            let is_invalid = is_valid.cast(DType::U32).bitwise_xor(1);
            reduce(&Fold::Max, &[is_invalid], 0, false).remove(0).equal(0)
        }
    };
    Ok(overwrite(base, &to.aligned(&is_written).select(&to.positions(), NOWHERE), values))
}

/// Whether each move is the last of those that equal it, and the guard lets it through.
fn is_last<'a>(to: &Addresses<'a>) -> Result<Tensor<'a>> {
    let x = &to.moves;
    if suits_atomics(x, to.reach + u64::from(to.is_valid.is_some())) {
        let (updates, amounts) = ((x, to.is_valid.clone()), [x.positions()]);
        let latest =
            Merged::new(AtomicScatter::Max, updates, &amounts, DType::U32, to.reach as usize);
        return Ok(latest.guard(at(&latest.words, x).equal(x.positions())));
    }
    let (order, _, ends) = sorted_runs(to)?;
    Ok(ends.place(&order, order.len(0)).reshape(&x.shape()))
}

/// The order that sorts the moves, the sorted moves, and whether each of those ends a run of equal
/// ones and the guard lets it through.
fn sorted_runs<'a>(to: &Addresses<'a>) -> Result<(Tensor<'a>, Tensor<'a>, Tensor<'a>)> {
    let (moves, limit) = match &to.is_valid {
        Some(is_valid) => (is_valid.select(&to.moves, to.reach as u32).flatten(), to.reach + 1),
        None => (to.moves.flatten(), to.reach),
    };
    let order = order_below(&moves, limit)?;
    let sorted = at(&moves, &order);
    let mut ends = run_ends(&sorted);
    if to.is_valid.is_some() {
        let last = order.narrow(0, order.len(0) - 1, 1).broadcast(&order.shape());
        ends = ends.logical_and(at(&moves, &last).less(to.reach as u32));
    }
    Ok((order, sorted, ends))
}

/// Whether some updates justify a pass over `bins` bins, and the bins fit one binding.
fn suits_atomics(updates: &Tensor<'_>, bins: u64) -> bool {
    let device = updates.builder.device;
    bins::are_worthwhile(device, updates.count(), bins) && 4 * bins <= device.max_binding_bytes
}

/// `base` with `values` combined into it by atomics on integers.
fn by_atomics<'a>(
    base: &Tensor<'a>,
    to: &Addresses<'a>,
    values: &Tensor<'a>,
    reducer: Reducer,
) -> Tensor<'a> {
    let merged = |how, amounts: Tensor<'a>, dtype| {
        let (updates, len) = ((&to.positions(), to.validity()), base.count() as usize);
        Merged::new(how, updates, &[amounts], dtype, len).first(len).reshape(&base.shape())
    };
    if reducer == Reducer::Sum {
        let sums = merged(AtomicScatter::Add, values.cast(DType::U32), base.dtype.in_whole_words());
        let is_zero = base.as_constant() == Some(Constant::whole(0, base.dtype));
        return if is_zero { sums.cast(base.dtype) } else { base.add(sums.cast(base.dtype)) };
    }
    let upward = |x: &Tensor<'a>| match reducer {
        Reducer::Min => in_reverse_order(&x.widened()),
        _ => x.widened(),
    };
    let best = from_rank(
        &merged(AtomicScatter::Max, rank(&upward(values)), DType::U32),
        base.dtype.widened(),
    );
    upward(&upward(base).maximum(best)).cast(base.dtype)
}

/// Sorts the updates by position, and scans each run of them.
fn by_sorting<'a>(
    base: &Tensor<'a>,
    to: &Addresses<'a>,
    values: &Tensor<'a>,
    reducer: Reducer,
) -> Result<Tensor<'a>> {
    let (order, moves, ends) = sorted_runs(to)?;

    // One axis for the updates, and then the axes of each update.
    let mut origins = to.origins.clone();
    origins.axes.drain(to.picked.clone());
    origins.axes.insert(0, Axis::new(moves.len(0), 0));
    let others = (0..values.rank()).filter(|axis| !to.picked.contains(axis));
    let axes: Shape = to.picked.clone().chain(others).collect();
    let shape = origins.shape();
    let column = |x: Tensor<'a>| x.with_trailing_axes(shape.len() - 1);
    let values = values.with_layout(values.view.layout.permute(&axes)).reshape(&shape);
    let values = take_along(&values, &[0], &[column(order)], &shape).widened();

    // Cast before the new axes, so that both vectors have one shape and one kernel stores them.
    let (starts, ends) = (column(run_starts(&moves).cast(DType::U32)), column(ends));
    let positions = base.builder.iota(origins).add(column(scaled(&moves, to.unit)));
    let old = at(base, &positions).widened();
    let sweep = Sweep { axis: 0, reverse: false, exclusive: false };
    let new =
        old.apply(reducer.function(), &scan(&reducer.into(), sweep, &[values], Some(&starts)));
    Ok(overwrite(base, &ends.select(&positions, NOWHERE), &new.cast(base.dtype)))
}

/// Whether each element of a vector is the first of a run of equal ones.
fn run_starts<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    x.not_equal(pad(x, &[1], &x.shape(), Border::Wrap, None)).logical_or(x.positions().equal(0))
}

/// Whether each element of a vector is the last of a run of equal ones.
fn run_ends<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    let last = x.len(0) - 1;
    let next = pad(x, &[last as i64], &x.shape(), Border::Wrap, None);
    x.not_equal(next).logical_or(x.positions().equal(last))
}

fn overwrite<'a>(base: &Tensor<'a>, positions: &Tensor<'a>, values: &Tensor<'a>) -> Tensor<'a> {
    base.scatter(&ahead_of_write(base, positions), &ahead_of_write(base, values))
}

/// An input of a write to `base`. A small input that may read the base is stored first, so that the
/// large base can be written in place.
fn ahead_of_write<'a>(base: &Tensor<'a>, input: &Tensor<'a>) -> Tensor<'a> {
    let may_read_base = |v| Some(v) == base.vertex() || !base.builder.vertex(v).kind.is_input();
    let is_small = base.builder.device.profile().is_small_write(input.count(), base.count());
    if is_small && input.vertex().is_some_and(may_read_base) {
        input.materialize()
    } else {
        input.clone()
    }
}

/// A `u32` that rises with some 32-bit numbers, from 0 for the lowest. NaN is above them all.
fn rank<'a>(x: &Tensor<'a>) -> Tensor<'a> {
    let bits = x.reinterpret(DType::U32);
    match x.dtype {
        DType::U32 => bits,
        DType::I32 => bits.bitwise_xor(SIGN),
        _ => bits
            .less(SIGN)
            .select(&bits.bitwise_xor(SIGN), bits.bitwise_invert())
            .subtract(BELOW_NUMBERS),
    }
}

/// Undoes [`rank`].
fn from_rank<'a>(rank: &Tensor<'a>, dtype: DType) -> Tensor<'a> {
    let bits = match dtype {
        DType::U32 => rank.clone(),
        DType::I32 => rank.bitwise_xor(SIGN),
        _ => {
            let key = rank.add(BELOW_NUMBERS);
            key.less(SIGN).select(&key.bitwise_invert(), key.bitwise_xor(SIGN))
        }
    };
    bits.reinterpret(dtype)
}
