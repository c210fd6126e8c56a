//! The largest elements of each row: by a fold for a few, and else by sorting no more than need be.

use super::{keys, radix};
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::expr::Sweep;
use crate::ir::{Kernel, Tensor};
use crate::kernels::Top;
use crate::layout::{Layout, Shape, count};
use crate::lower::gather::take_along;
use crate::lower::{fold, sort};
use crate::trace::{Fold, NOWHERE};

/// The first `k` elements in the stable descending order along an axis, and their `i32` positions.
pub(in crate::lower) fn top_k<'a>(
    x: &Tensor<'a>,
    axis: usize,
    k: usize,
) -> Result<[Tensor<'a>; 2]> {
    if k <= Top::MOST && x.dtype.kind() != Kind::Complex {
        let [values, positions] = by_folding(x, &x.indices_along(axis), axis, k);
        return Ok([values, positions.cast(DType::I32)]);
    }
    let (last, shape) = (x.rank() - 1, x.shape_with(axis, k));
    let at =
        |positions: &Tensor<'a>| take_along(x, &[axis], std::slice::from_ref(positions), &shape);
    let (rows, profile) = (x.move_axis(axis, last), x.builder.device.profile());
    let positions = if k <= x.len(axis) / profile.top_sort_ratio && radix::suits(&rows, last, 1) {
        let chosen = positions_of_largest(&rows, k).move_axis(last, axis);
        sort::sort(&at(&chosen), Some(&chosen), axis, true)?
    } else {
        sort::sort(x, Some(&x.indices_along(axis)), axis, true)?.narrow(axis, 0, k)
    };
    Ok([at(&positions), positions.cast(DType::I32)])
}

/// The largest elements and their `positions`. A row past one binding is taken in runs.
fn by_folding<'a>(
    x: &Tensor<'a>,
    positions: &Tensor<'a>,
    axis: usize,
    k: usize,
) -> [Tensor<'a>; 2] {
    let (builder, len) = (x.builder, x.len(axis));
    let longest = (builder.device.max_binding_bytes as usize / x.dtype.size().max(4)).max(8 * k);
    if len > longest {
        // Runs of half a binding are read where they lie, however they are aligned.
        let of_run = |start: usize| {
            let run = |x: &Tensor<'a>| x.narrow(axis, start, (longest / 2).min(len - start));
            by_folding(&run(x), &run(positions), axis, k.min(len - start))
        };
        let runs = Vec::from_iter((0..len).step_by(longest / 2).map(of_run));
        let joined =
            |n: usize| builder.concat(&Vec::from_iter(runs.iter().map(|x| x[n].clone())), axis);
        return by_folding(&joined(0), &joined(1), axis, k);
    }
    let fields = [sort::as_bits(x), positions.clone()];
    let result = builder.run(Kernel::new(Top(sort::order(x.dtype, axis, true)), None), &fields);
    let shape = x.shape_with(axis, k);
    // Both results come before any map of them, so that the scheduler gives them one kernel.
    let [bits, positions] = [0, 1].map(|n| result(n, fields[n].dtype, &shape));
    [sort::from_bits(&bits, x.dtype), positions]
}

/// The positions of the `k` largest elements along the last axis, in rising order. Among elements
/// that tie with the kth, the first are taken.
fn positions_of_largest<'a>(x: &Tensor<'a>, k: usize) -> Tensor<'a> {
    let (builder, last) = (x.builder, x.rank() - 1);
    let number = |n: usize, dtype, shape: &[usize]| builder.integer(n as i128, dtype, shape);
    // The zeros of both signs are ties.
    let unsigned_zeros = || x.equal(0).select(&number(0, x.dtype, &[]), x);
    let merged = || if x.dtype.kind() == Kind::Float { unsigned_zeros() } else { x.clone() };
    let keys = || keys::encode(&merged()).bitwise_xor(keys::largest(x.dtype));
    let ranks: Shape = [1].into_iter().chain(x.shape()[..last].iter().copied()).collect();
    let found = radix::select(keys, keys::bits(x.dtype), &number(k - 1, DType::U32, &ranks));
    let [bound, last_tie] =
        [found.key, found.rank].map(|x| radix::nth(&x, 0).with_trailing_axes(1));

    let keys = keys();
    let (is_better, is_tie) = (keys.less(&bound), keys.equal(&bound));
    let sweep = Sweep { axis: last, reverse: false, exclusive: true };
    let [better, ties] = [&is_better, &is_tie]
        .map(|flags| fold::scan(&Fold::Sum, sweep, &[flags.cast(DType::U32)], None).remove(0));
    let (room, shape) = (last_tie.add(1), x.shape_with(last, k));
    let mut starts = Layout::dense(&shape);
    starts.narrow(last, 0, 1);
    let places = better.add(ties.minimum(&room)).add(builder.iota(starts));
    let is_taken = is_better.logical_or(is_tie.logical_and(ties.less(&room)));
    let places = is_taken.select(&places, NOWHERE);
    x.indices_along(last).place(&places, count(&shape) as usize).reshape(&shape)
}
