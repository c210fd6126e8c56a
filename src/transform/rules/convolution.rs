//! The transpose of a convolution.

use super::crop::cropped;
use crate::error::Result;
use crate::layout::Shape;
use crate::ops::{DynArray, keep};
use crate::trace::{ConvolveMethod, Primitive, Type, ZeroTaps};
use crate::transform::program::emit;

/// The cotangent of an operand of this `shape`: the correlation of `cotangent` with the `other` operand.
pub(super) fn transposed(
    (starts, method, zeros): (&[usize], ConvolveMethod, ZeroTaps),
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
        (Primitive::Convolve(own_starts, method, zeros), Type::new(cotangent.dtype(), &sizes));
    let mut sums = emit(primitive, &[cotangent.clone(), flipped], &[ty])?.remove(0);
    let broadcast = Shape::from_iter((0..batch).filter(|&axis| shape[axis] < sizes[axis]));
    if !broadcast.is_empty() {
        sums = sums.sum(keep(&broadcast[..]))?;
    }
    cropped(&sums, &offsets, shape)
}
