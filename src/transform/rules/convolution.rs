//! The transpose of a convolution, and its batched form.

use super::crop::cropped;
use crate::dtype::Kind;
use crate::error::Result;
use crate::layout::{Shape, count};
use crate::lower::DIRECT_TAPS;
use crate::ops::{DynArray, keep};
use crate::trace::{ConvolveMethod, Primitive, Type};
use crate::transform::program::{Batched, emit};

/// The cotangent of an operand of this `shape`: the correlation of `cotangent` with the `other` operand.
pub(super) fn transposed(
    (starts, method): (&[usize], ConvolveMethod),
    shape: &[usize],
    other: &DynArray,
    cotangent: &DynArray,
) -> Result<DynArray> {
    let batch = shape.len() - starts.len();
    let (mut own_starts, mut sizes) =
        (Shape::new(), Shape::from_slice(&cotangent.shape()[..batch]));
    let mut offsets = vec![0; batch];
    for (axis, &start) in (batch..).zip(starts) {
        // Elements that reach no result lie outside the correlation.
        let halo = other.shape()[axis] - 1;
        let (first, full) = (halo as i64 - start as i64, cotangent.shape()[axis] + halo);
        let [from, to] = [first, first + shape[axis] as i64].map(|at| at.clamp(0, full as i64));
        own_starts.push(from as usize);
        sizes.push((to - from) as usize);
        offsets.push(first - from);
    }
    let flipped = other.flip(&Shape::from_iter(batch..shape.len())[..])?;
    let (primitive, ty) =
        (Primitive::Convolve(own_starts, method), Type::new(cotangent.dtype(), &sizes));
    let mut sums = emit(primitive, &[cotangent.clone(), flipped], &[ty])?.remove(0);
    let broadcast = Shape::from_iter((0..batch).filter(|&axis| shape[axis] < sizes[axis]));
    if !broadcast.is_empty() {
        sums = sums.sum(keep(&broadcast[..]))?;
    }
    cropped(&sums, &offsets, shape)
}

/// The convolutions of all examples, which together have the type `ty`.
pub(super) fn batched(
    (starts, method): (&[usize], ConvolveMethod),
    operands: &[Batched],
    ty: Type,
) -> Result<DynArray> {
    let [mut x, mut filter] = [&operands[0], &operands[1]].map(Batched::with_first_axis);
    let taps = |x: &DynArray| count(&x.shape()[1..]);
    if taps(&x) < taps(&filter) {
        (x, filter) = (filter, x);
    }
    let is_long = taps(&filter) > DIRECT_TAPS && ty.dtype.kind() >= Kind::Float;
    let primitive = match method {
        ConvolveMethod::Fft => Primitive::Convolve(starts.into(), method),
        // One filter for all is a convolution along the first axis too.
        _ if filter.shape()[0] == 1 => Primitive::Convolve([&[0], starts].concat().into(), method),
        ConvolveMethod::Auto if is_long => Primitive::Convolve(starts.into(), ConvolveMethod::Fft),
        _ => return by_windows(&x, &filter, starts, &ty.shape[1..]),
    };
    Ok(emit(primitive, &[x, filter], &[ty])?.remove(0))
}

/// The sums of each example's own filter times the sliding windows of `x`.
fn by_windows(
    x: &DynArray,
    filter: &DynArray,
    starts: &[usize],
    shape: &[usize],
) -> Result<DynArray> {
    let (size, taps, rank) = (filter.shape()[0], &filter.shape()[1..], starts.len());
    let first = (0..rank).map(|k| starts[k] as i64 + 1 - taps[k] as i64);
    let spans = (0..rank).map(|k| shape[k] + taps[k] - 1);
    let (first, spans) =
        (Vec::from_iter([0].into_iter().chain(first)), [x.shape()[0]].into_iter().chain(spans));
    let windows = cropped(x, &first, &Shape::from_iter(spans))?.restrided(|mut layout| {
        taps.iter().zip(1..).for_each(|(&len, axis)| layout.slide(axis, len, 1, 1));
        Ok(layout)
    })?;
    let flipped = filter.flip(&Shape::from_iter(1..=rank)[..])?;
    windows.contract(
        "convolve",
        &flipped.reshaped(&[&[size], &vec![1; rank][..], taps].concat()),
        rank,
    )
}
