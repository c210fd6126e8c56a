//! Reductions.

use super::common::{all, over};
use crate::calls::operation::operations;
use crate::dtype::DType;
use crate::ops::{Axes, DynArray};

operations! { |gpu|
    /// The sum, in `dtype`. Without one, integers give at least 32 bits, and overflowing them is an error.
    sum(x: DynArray, axis: Axes = all(), keepdims: bool = false, dtype: Option<DType> = None) {
        let axes = over(axis, keepdims);
        dtype.map_or_else(|| x.sum(axes.clone()), |dtype| x.sum_as(axes.clone(), dtype))
    }
    /// The product, in the dtype of a sum.
    prod(x: DynArray, axis: Axes = all(), keepdims: bool = false, dtype: Option<DType> = None) {
        let typed = |x: DynArray| dtype.map_or(x.clone(), |dtype| x.cast(dtype));
        typed(x).prod(over(axis, keepdims)).map(typed)
    }
    /// The smallest element, or NaN if there is one.
    min(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.min(over(axis, keepdims)) }
    /// The largest element, or NaN if there is one.
    max(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.max(over(axis, keepdims)) }
    /// The position of the first smallest element, or of the first NaN.
    argmin(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.argmin(over(axis, keepdims)) }
    /// The position of the first largest element, or of the first NaN.
    argmax(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.argmax(over(axis, keepdims)) }
    /// Whether every element is nonzero.
    all(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.all(over(axis, keepdims)) }
    /// Whether any element is nonzero.
    any(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.any(over(axis, keepdims)) }
    /// How many elements are nonzero.
    count_nonzero(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.count_nonzero(over(axis, keepdims)) }
    /// The arithmetic mean.
    mean(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.mean(over(axis, keepdims)) }
    /// The variance, with `n - correction` as its divisor.
    var(x: DynArray, axis: Axes = all(), keepdims: bool = false, correction: f64 = 0.0) {
        x.var_corrected(over(axis, keepdims), correction)
    }
    /// The standard deviation: the square root of the variance.
    std(x: DynArray, axis: Axes = all(), keepdims: bool = false, correction: f64 = 0.0) {
        x.std_corrected(over(axis, keepdims), correction)
    }
    /// The sum, with NaN counted as zero.
    nansum(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.nansum(over(axis, keepdims)) }
    /// The mean of the elements that are not NaN.
    nanmean(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.nanmean(over(axis, keepdims)) }
    /// The variance of the elements that are not NaN, with `n - correction` as its divisor.
    nanvar(x: DynArray, axis: Axes = all(), keepdims: bool = false, correction: f64 = 0.0) {
        x.nanvar_corrected(over(axis, keepdims), correction)
    }
    /// The standard deviation of the elements that are not NaN.
    nanstd(x: DynArray, axis: Axes = all(), keepdims: bool = false, correction: f64 = 0.0) {
        x.nanstd_corrected(over(axis, keepdims), correction)
    }
    /// The smallest element that is not NaN.
    nanmin(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.nanmin(over(axis, keepdims)) }
    /// The largest element that is not NaN.
    nanmax(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.nanmax(over(axis, keepdims)) }
    /// The logarithm of the sum of the exponentials.
    logsumexp(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.logsumexp(over(axis, keepdims)) }
    /// The exponentials, each divided by their sum along the axes.
    softmax(x: DynArray, axis: Axes = all()) { x.softmax(axis) }
    /// The logarithm of `softmax`, with no underflow on the way.
    log_softmax(x: DynArray, axis: Axes = all()) { x.log_softmax(axis) }

    /// The sum of the subarrays that share each id.
    segment_sum(x: DynArray, segment_ids: DynArray, num_segments: usize) { x.segment_sum(segment_ids, num_segments) }
    /// The product of the subarrays that share each id.
    segment_prod(x: DynArray, segment_ids: DynArray, num_segments: usize) { x.segment_prod(segment_ids, num_segments) }
    /// The minimum of the subarrays that share each id.
    segment_min(x: DynArray, segment_ids: DynArray, num_segments: usize) { x.segment_min(segment_ids, num_segments) }
    /// The maximum of the subarrays that share each id.
    segment_max(x: DynArray, segment_ids: DynArray, num_segments: usize) { x.segment_max(segment_ids, num_segments) }
    /// The mean of the subarrays that share each id.
    segment_mean(x: DynArray, segment_ids: DynArray, num_segments: usize) { x.segment_mean(segment_ids, num_segments) }
}
