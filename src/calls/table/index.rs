//! Indexing, assignment and scatters.

use super::common::{Many, Operand, along};
use crate::calls::operation::operations;
use crate::device::Pending;
use crate::ops::{DynArray, Index};

operations! { |gpu|
    /// The elements that an index selects.
    slice(x: DynArray, index: Vec<Index>) { x.slice(index) }
    /// The array with the elements that an index selects replaced.
    assign(x: DynArray, index: Vec<Index>, value: Operand) {
        let mut x = x;
        x.assign(index, value).map(|()| x)
    }
    /// The `length` subarrays along an axis from `start` on, which may be an array with no axes.
    dynamic_slice(x: DynArray, start: Operand, length: usize, axis: isize = 0) { x.dynamic_slice(start, length, axis) }
    /// The array with `value` written along an axis from `start` on, which may be an array with no axes.
    dynamic_assign(x: DynArray, start: Operand, value: Operand, axis: isize = 0) {
        let mut x = x;
        x.dynamic_assign(start, value, axis).map(|()| x)
    }
    /// The elements that an index with masks selects.
    get(x: DynArray, index: Vec<Index>) -> Pending<DynArray> { Ok(x.get(index)) }
    /// The subarrays at `indices` along an axis; by default, of the flattened array.
    take(x: DynArray, indices: DynArray, axis: Option<isize> = None) { along(x, axis).and_then(|(x, axis)| x.take(indices, axis)) }
    /// From each line along an axis, the elements that the same line of `indices` names.
    take_along_axis(x: DynArray, indices: DynArray, axis: isize = -1) { x.take_along_axis(indices, axis) }
    /// For each axis, the coordinates of the nonzero elements.
    nonzero(x: DynArray) -> Pending<Many> { Ok(x.nonzero()) }
    /// Repeats each subarray along an axis as often as `counts` says.
    repeat_by(x: DynArray, counts: DynArray, axis: Option<isize> = None) -> Pending<DynArray> {
        along(x, axis).map(|(x, axis)| x.repeat_by(counts, axis))
    }
    /// The array with `values` added at `index`. A repeated position gets them all.
    scatter_add(x: DynArray, index: Vec<Index>, values: Operand) { x.scatter_add(index, values) }
    /// As `scatter_add`, but faster for floats in a large array. The last bits may differ between runs.
    scatter_add_unordered(x: DynArray, index: Vec<Index>, values: Operand) { x.scatter_add_unordered(index, values) }
    /// The array, lowered to `values` at `index`.
    scatter_min(x: DynArray, index: Vec<Index>, values: Operand) { x.scatter_min(index, values) }
    /// The array, raised to `values` at `index`.
    scatter_max(x: DynArray, index: Vec<Index>, values: Operand) { x.scatter_max(index, values) }
}
