//! Views and rearrangements.

use super::common::{Many, Shape, all, along};
use crate::calls::operation::operations;
use crate::dtype::Scalar;
use crate::ops::{Axes, DynArray, Ints, Pad};

operations! { |gpu|
    /// The arrays, broadcast to their common shape.
    broadcast_arrays(arrays: Many) -> Many { DynArray::broadcast_arrays(&arrays) }
    /// Joins arrays along an axis that they have.
    concat(arrays: Many, axis: isize = 0) { DynArray::concat(&arrays, axis) }
    /// Joins arrays of one shape along a new axis.
    stack(arrays: Many, axis: isize = 0) { DynArray::stack(&arrays, axis) }
    /// The same elements, in row-major order, under another shape. One length may be -1.
    reshape(x: DynArray, shape: Ints) { x.reshape(shape) }
    /// All the elements along one axis.
    flatten(x: DynArray) { x.flatten() }
    /// Reorders the axes; by default, reverses them.
    permute_dims(x: DynArray, axes: Option<Ints> = None) { axes.map_or_else(|| Ok(x.t()), |axes| x.permute_dims(axes)) }
    /// Swaps the last two axes.
    matrix_transpose(x: DynArray) { x.matrix_transpose() }
    /// Moves one axis to another place.
    moveaxis(x: DynArray, source: isize, destination: isize) { x.moveaxis(source, destination) }
    /// Reverses the elements along some axes.
    flip(x: DynArray, axis: Axes = all()) { x.flip(axis) }
    /// Inserts an axis of length 1.
    expand_dims(x: DynArray, axis: isize = 0) { x.expand_dims(axis) }
    /// Removes axes of length 1.
    squeeze(x: DynArray, axis: Axes = all()) { x.squeeze(axis) }
    /// Repeats the elements along new leading axes and along axes of length 1.
    broadcast_to(x: DynArray, shape: Shape) { x.broadcast_to(shape) }
    /// The subarrays at each position along an axis.
    unstack(x: DynArray, axis: isize = 0) -> Many { x.unstack(axis) }
    /// Repeats the whole array along each axis.
    tile(x: DynArray, repetitions: Ints) { x.tile(repetitions) }
    /// Repeats each element along an axis; by default, of the flattened array.
    repeat(x: DynArray, repeats: usize, axis: Option<isize> = None) {
        along(x, axis).and_then(|(x, axis)| x.repeat(repeats, axis))
    }
    /// Shifts elements along axes; those that leave at one end come back at the other.
    roll(x: DynArray, shift: Ints, axis: Axes = all()) { x.roll(shift, axis) }
    /// Adds elements before and after along each axis.
    pad(x: DynArray, pad_width: Vec<[usize; 2]>, mode: Pad = Pad::Constant(0.into()), constant_values: Scalar = 0.into()) {
        x.pad(&pad_width, if matches!(mode, Pad::Constant(_)) { Pad::Constant(constant_values) } else { mode })
    }
    /// Zeroes the elements above the `k`th diagonal.
    tril(x: DynArray, k: isize = 0) { x.tril(k) }
    /// Zeroes the elements below the `k`th diagonal.
    triu(x: DynArray, k: isize = 0) { x.triu(k) }
    /// The differences between neighbours along an axis, taken `n` times.
    diff(x: DynArray, n: usize = 1, axis: isize = -1) { x.diff(n, axis) }
}
