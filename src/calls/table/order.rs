//! Sorting, searching, selection and sets.

use super::common::{Operand, Two, all, over};
use crate::calls::convert::Numbers;
use crate::calls::operation::operations;
use crate::device::Pending;
use crate::ops::{Axes, DynArray, Ints, Side, Sort, UniqueAll};

/// The options of a sort. Every sort is stable, whatever `_stable` asks for.
fn sort(axis: isize, descending: bool, _stable: bool) -> Sort {
    Sort::along(axis).descending(descending)
}

operations! { |gpu|
    /// The elements of each line along an axis, in order. NaN is the largest.
    sort(x: DynArray, axis: isize = -1, descending: bool = false, stable: bool = true) { x.sort(sort(axis, descending, stable)) }
    /// The positions along an axis that would put each line in order. Equal elements keep theirs.
    argsort(x: DynArray, axis: isize = -1, descending: bool = false, stable: bool = true) { x.argsort(sort(axis, descending, stable)) }
    /// The elements of each line in the order of `keys`.
    sort_by_key(x: DynArray, keys: DynArray, axis: isize = -1, descending: bool = false) { x.sort_by_key(keys, sort(axis, descending, true)) }
    /// The `k` largest elements along an axis, from the largest down, and their positions.
    top_k(x: DynArray, k: usize, axis: isize = -1) -> Two { x.top_k(k, axis) }
    /// The elements of each line, with the one of each rank in `kth` in its sorted place, no larger one before it and no smaller one after.
    partition(x: DynArray, kth: Ints, axis: isize = -1) { x.partition(kth, axis) }
    /// The positions along an axis that would partition each line.
    argpartition(x: DynArray, kth: Ints, axis: isize = -1) { x.argpartition(kth, axis) }
    /// For each of `x2`, the place in the sorted vector `x1` at which it belongs.
    searchsorted(x1: DynArray, x2: Operand, side: Side = Side::Left) { x1.searchsorted(x2, side) }
    /// The middle element, or the mean of the middle two.
    median(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.median(over(axis, keepdims)) }
    /// The linearly interpolated quantile `q`, from 0 to 1. A list of them adds a first axis.
    quantile(x: DynArray, q: Numbers, axis: Axes = all(), keepdims: bool = false) {
        match q {
            Numbers::One(q) => x.quantile(q, over(axis, keepdims)),
            Numbers::List(q) => x.quantiles(&q, over(axis, keepdims)),
        }
    }
    /// The median of the elements that are not NaN.
    nanmedian(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.nanmedian(over(axis, keepdims)) }
    /// The quantile `q` of the elements that are not NaN. A list of them adds a first axis.
    nanquantile(x: DynArray, q: Numbers, axis: Axes = all(), keepdims: bool = false) {
        match q {
            Numbers::One(q) => x.nanquantile(q, over(axis, keepdims)),
            Numbers::List(q) => x.nanquantiles(&q, over(axis, keepdims)),
        }
    }
    /// The distinct elements, in order.
    unique_values(x: DynArray) -> Pending<DynArray> { Ok(x.unique_values()) }
    /// The distinct elements, and how often each occurs.
    unique_counts(x: DynArray) -> Pending<Two> { Ok(x.unique_counts()) }
    /// The distinct elements, and the position among them of each element.
    unique_inverse(x: DynArray) -> Pending<Two> { Ok(x.unique_inverse()) }
    /// The distinct elements, where each first occurs, the position among them of each element, and their counts.
    unique_all(x: DynArray) -> Pending<UniqueAll> { Ok(x.unique_all()) }
    /// Whether each element of `x1` equals any of `x2`, or with `invert` none.
    isin(x1: DynArray, x2: DynArray, invert: bool = false) {
        x1.isin(x2).and_then(|found| if invert { found.logical_not() } else { Ok(found) })
    }
}
