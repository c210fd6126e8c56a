//! The operations that are not elementwise, under the names and keywords of the Python Array API
//! standard, or NumPy's where the standard has none.
//!
//! A row gives the parameters and defaults, and hands the arguments to `DynArray`. `lookup` reads
//! the rows, and so each row becomes a function in every binding.

use std::sync::Arc;

use super::convert::{Contracted, Frobenius, Numbers};
use super::kernel::Kernel;
use super::operation::operations;
use crate::custom::Argument;
use crate::device::Pending;
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::ops::{
    Axes, DynArray, DynOperand, Fft, Index, Indexing, Ints, Norm, Overlap, Pad, Scan, Side, Sort,
    Tolerance, UniqueAll, keep,
};
use crate::trace::ConvolveMethod;

type Operand = DynOperand<'static>;
type Shape = Vec<usize>;
type Many = Vec<DynArray>;
type Two = (DynArray, DynArray);

fn all() -> Axes {
    (..).into()
}

fn over(axes: Axes, keepdims: bool) -> Axes {
    if keepdims { keep(axes) } else { axes }
}

/// The array and the axis to work along. With no `axis`, the array is flattened first.
fn along(x: DynArray, axis: Option<isize>) -> Result<(DynArray, isize)> {
    axis.map_or_else(|| Ok((x.flatten()?, 0)), |axis| Ok((x.clone(), axis)))
}

fn scan(
    run: fn(&DynArray, Scan) -> Result<DynArray>,
    x: DynArray,
    axis: Option<isize>,
    flags: [bool; 3],
    segments: Option<DynArray>,
) -> Result<DynArray> {
    let flat = |starts: DynArray| {
        if axis.is_some() { Ok(starts) } else { starts.broadcast_to(x.shape())?.flatten() }
    };
    let scan = scan_options(axis.unwrap_or(0), flags, segments.map(flat).transpose()?);
    run(&along(x, axis)?.0, scan)
}

fn scan_options(axis: isize, flags: [bool; 3], segments: Option<DynArray>) -> Scan {
    let [include_initial, exclusive, reverse] = flags;
    let scan =
        Scan::along(axis).include_initial(include_initial).exclusive(exclusive).reverse(reverse);
    segments.into_iter().fold(scan, Scan::segmented)
}

/// The options of a sort. Every sort is stable, whatever `_stable` asks for.
fn sort(axis: isize, descending: bool, _stable: bool) -> Sort {
    Sort::along(axis).descending(descending)
}

type Transform = fn(&DynArray, Fft) -> Result<DynArray>;

/// Runs a Fourier transform. With `lengths` and no `axes`, the last axes are transformed.
fn fft(
    run: Transform,
    x: DynArray,
    lengths: Option<Vec<i64>>,
    axes: Option<Axes>,
    norm: Norm,
) -> Result<DynArray> {
    let last = |lengths: &Vec<i64>| Vec::from_iter(-(lengths.len() as i64)..0).into();
    let fft = Fft::along(axes.or(lengths.as_ref().map(last)).unwrap_or(all())).norm(norm);
    run(&x, lengths.into_iter().fold(fft, Fft::lengths))
}

fn fft1(
    run: Transform,
    x: DynArray,
    len: Option<usize>,
    axis: isize,
    norm: Norm,
) -> Result<DynArray> {
    fft(run, x, len.map(|len| vec![len as i64]), Some(axis.into()), norm)
}

operations! { |gpu|
    /// An array with one value everywhere.
    full(shape: Shape, fill_value: Scalar, dtype: DType = DType::F32) { DynArray::full(gpu, shape, fill_value, dtype) }
    /// An array of zeros.
    zeros(shape: Shape, dtype: DType = DType::F32) { DynArray::full(gpu, shape, 0, dtype) }
    /// An array of ones.
    ones(shape: Shape, dtype: DType = DType::F32) { DynArray::full(gpu, shape, 1, dtype) }
    /// Zeros in the shape of an array.
    zeros_like(x: DynArray, dtype: Option<DType> = None) { DynArray::full(gpu, x.shape(), 0, dtype.unwrap_or(x.dtype())) }
    /// Ones in the shape of an array.
    ones_like(x: DynArray, dtype: Option<DType> = None) { DynArray::full(gpu, x.shape(), 1, dtype.unwrap_or(x.dtype())) }
    /// One value in the shape of an array.
    full_like(x: DynArray, fill_value: Scalar, dtype: Option<DType> = None) {
        DynArray::full(gpu, x.shape(), fill_value, dtype.unwrap_or(x.dtype()))
    }
    /// Counts from `start` up to but without `stop`; with one bound, from 0. Whole numbers give int32.
    arange(start: Scalar, stop: Option<Scalar> = None, step: Scalar = 1.into(), dtype: Option<DType> = None) {
        let (start, stop) = stop.map_or((0.into(), start), |stop| (start, stop));
        let whole = [start, stop, step].iter().all(|bound| matches!(bound, Scalar::Int(_)));
        DynArray::arange(gpu, start, stop, step, dtype.unwrap_or(if whole { DType::I32 } else { DType::F32 }))
    }
    /// `num` evenly spaced values from `start` to `stop`: by default `float32`, or `complex64` if a bound is complex.
    linspace(start: Scalar, stop: Scalar, num: usize, endpoint: bool = true, dtype: Option<DType> = None) {
        let plain = DType::F32.at_least(start.kind().max(stop.kind()));
        DynArray::spaced(gpu, [start, stop], num, endpoint, dtype.unwrap_or(plain))
    }
    /// A matrix with ones on its `k`th diagonal.
    eye(n_rows: usize, n_cols: Option<usize> = None, k: isize = 0, dtype: DType = DType::F32) {
        DynArray::eye(gpu, n_rows, n_cols.unwrap_or(n_rows), k, dtype)
    }
    /// The nth draw of a seed, as uniform floats.
    uniform(seed: u64, n: u64, shape: Shape, dtype: DType = DType::F32) { DynArray::uniform(&mut gpu.rng(seed).skip(n), shape, dtype) }
    /// The nth draw of a seed, as normal floats.
    normal(seed: u64, n: u64, shape: Shape, dtype: DType = DType::F32) { DynArray::normal(&mut gpu.rng(seed).skip(n), shape, dtype) }
    /// The nth draw of a seed, as integers.
    integers(seed: u64, n: u64, low: i128, high: i128, shape: Shape, dtype: DType = DType::I32) {
        DynArray::integers(&mut gpu.rng(seed).skip(n), low, high, shape, dtype)
    }
    /// The nth draw of a seed, as flags.
    bernoulli(seed: u64, n: u64, probability: f64, shape: Shape) { DynArray::bernoulli(&mut gpu.rng(seed).skip(n), probability, shape) }
    /// The nth draw of a seed, as a permutation.
    permutation(seed: u64, n: u64, length: usize) { DynArray::permutation(&mut gpu.rng(seed).skip(n), length) }
    /// For each vector, its value at every point of the grid that they span.
    meshgrid(arrays: Many, indexing: Indexing = Indexing::Xy) -> Many { DynArray::meshgrid(&arrays, indexing) }
    /// The arrays, broadcast to their common shape.
    broadcast_arrays(arrays: Many) -> Many { DynArray::broadcast_arrays(&arrays) }
    /// Joins arrays along an axis that they have.
    concat(arrays: Many, axis: isize = 0) { DynArray::concat(&arrays, axis) }
    /// Joins arrays of one shape along a new axis.
    stack(arrays: Many, axis: isize = 0) { DynArray::stack(&arrays, axis) }

    /// Queues the work that stores this array on the device.
    eval(x: DynArray) { x.eval() }
    /// Another handle on the same values, which moves no data.
    copy(x: DynArray) { Ok(x) }
    /// The elements in another dtype. A float saturates, and NaN becomes 0.
    astype(x: DynArray, dtype: DType) { Ok(x.cast(dtype)) }
    /// The same bytes as elements of another dtype. The last axis grows or shrinks to fit.
    view(x: DynArray, dtype: DType) { x.reinterpret(dtype) }
    /// Whether each element is within `atol + rtol * |b|` of its partner.
    isclose(a: DynArray, b: Operand, rtol: f64 = 1e-5, atol: f64 = 1e-8, equal_nan: bool = false) {
        a.isclose(b, Tolerance::new(rtol, atol).equal_nan(equal_nan))
    }
    /// Whether all of `isclose` is true, as an array with no axes.
    allclose(a: DynArray, b: Operand, rtol: f64 = 1e-5, atol: f64 = 1e-8, equal_nan: bool = false) {
        a.allclose(b, Tolerance::new(rtol, atol).equal_nan(equal_nan))
    }
    /// Elements of `x1` where this array is nonzero, and of `x2` elsewhere.
    where(condition: DynArray, x1: Operand, x2: Operand) { condition.select(x1, x2) }
    /// Each element, raised to `min` and then lowered to `max`.
    clip(x: DynArray, min: Option<Operand> = None, max: Option<Operand> = None) {
        match (min, max) {
            (Some(min), Some(max)) => x.clip(min, max),
            (Some(min), None) => x.maximum(min),
            (None, Some(max)) => x.minimum(max),
            (None, None) => Ok(x),
        }
    }
    /// The elements that an index selects.
    slice(x: DynArray, index: Vec<Index>) { x.slice(index) }
    /// The array with the elements that an index selects replaced.
    assign(x: DynArray, index: Vec<Index>, value: Operand) {
        let mut x = x;
        x.assign(index, value).map(|()| x)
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
    /// How often each integer from 0 up to but without `length` occurs.
    bincount(x: DynArray, length: usize) { x.bincount(length) }
    /// How many elements lie in each of `bins` equal parts of `range`.
    histogram(x: DynArray, bins: usize, range: [f64; 2]) { x.histogram(bins, range) }

    /// The elements of each line along an axis, in order. NaN is the largest.
    sort(x: DynArray, axis: isize = -1, descending: bool = false, stable: bool = true) { x.sort(sort(axis, descending, stable)) }
    /// The positions along an axis that would put each line in order. Equal elements keep theirs.
    argsort(x: DynArray, axis: isize = -1, descending: bool = false, stable: bool = true) { x.argsort(sort(axis, descending, stable)) }
    /// The elements of each line in the order of `keys`.
    sort_by_key(x: DynArray, keys: DynArray, axis: isize = -1, descending: bool = false) { x.sort_by_key(keys, sort(axis, descending, true)) }
    /// The `k` largest elements along an axis, from the largest down, and their positions.
    top_k(x: DynArray, k: usize, axis: isize = -1) -> Two { x.top_k(k, axis) }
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

    /// The sum, in `dtype`. By default, bool and narrow integers are added as 32 bits.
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
    /// The smallest element that is not NaN.
    nanmin(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.nanmin(over(axis, keepdims)) }
    /// The largest element that is not NaN.
    nanmax(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.nanmax(over(axis, keepdims)) }
    /// The logarithm of the sum of the exponentials.
    logsumexp(x: DynArray, axis: Axes = all(), keepdims: bool = false) { x.logsumexp(over(axis, keepdims)) }
    /// The exponentials, each divided by their sum along the axes.
    softmax(x: DynArray, axis: Axes = all()) { x.softmax(axis) }

    /// The matrix product over the last two axes, with the others broadcast.
    matmul(x1: DynArray, x2: DynArray) { x1.matmul(x2) }
    /// The dot product along an axis, with `x1` conjugated.
    vecdot(x1: DynArray, x2: DynArray, axis: isize = -1) { x1.vecdot(x2, axis) }
    /// Sums the products over so many axes at the end of `x1` and the start of `x2`, or over two lists of axes.
    tensordot(x1: DynArray, x2: DynArray, axes: Contracted = Contracted::last(2)) { x1.tensordot(x2, axes.0, axes.1) }
    /// Sums products as subscripts such as "ij,jk->ik" say.
    einsum(subscripts: String, operands: Many) { DynArray::einsum(&subscripts, &operands) }
    /// The matrix of each element of one vector times each of another.
    outer(x1: DynArray, x2: DynArray) { x1.outer(x2) }
    /// The cross product of the 3-vectors along an axis.
    cross(x1: DynArray, x2: DynArray, axis: isize = -1) { x1.cross(x2, axis) }
    /// The diagonal of each matrix in the last two axes, `offset` above the main one.
    diagonal(x: DynArray, offset: isize = 0) { x.diagonal(offset) }
    /// The sum of each diagonal.
    trace(x: DynArray, offset: isize = 0, dtype: Option<DType> = None) {
        dtype.map_or_else(|| x.trace(offset), |dtype| x.diagonal(offset)?.sum_as(-1, dtype))
    }
    /// The `ord`-norm over some axes; by default, the Euclidean length of all.
    vector_norm(x: DynArray, axis: Axes = all(), keepdims: bool = false, ord: f64 = 2.0) { x.vector_norm(over(axis, keepdims), ord) }
    /// The Frobenius norm of each matrix in the last two axes.
    matrix_norm(x: DynArray, keepdims: bool = false, ord: Frobenius = Frobenius) {
        let (Frobenius, norm) = (ord, x.matrix_norm());
        if keepdims { norm.and_then(|norm| norm.expand_dims(-1)?.expand_dims(-1)) } else { norm }
    }
    /// The linear convolution of two vectors or two matrices; by default, summed directly up to 4,096 taps.
    convolve(a: DynArray, v: DynArray, mode: Overlap = Overlap::Full, method: ConvolveMethod = ConvolveMethod::Auto) {
        a.convolve_with(v, mode, method)
    }
    /// The convolution with `v` reversed and conjugated.
    correlate(a: DynArray, v: DynArray, mode: Overlap = Overlap::Valid, method: ConvolveMethod = ConvolveMethod::Auto) {
        a.correlate_with(v, mode, method)
    }

    /// The discrete Fourier transform of length `n` along an axis.
    fft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::fft, x, n, axis, norm) }
    /// Undoes `fft`.
    ifft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::ifft, x, n, axis, norm) }
    /// The first `n / 2 + 1` elements of the transform of a real array.
    rfft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::rfft, x, n, axis, norm) }
    /// Undoes `rfft`, to a real array of length `n`.
    irfft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::irfft, x, n, axis, norm) }
    /// The real transform of a signal with Hermitian symmetry, from its first half.
    hfft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::hfft, x, n, axis, norm) }
    /// Undoes `hfft`.
    ihfft(x: DynArray, n: Option<usize> = None, axis: isize = -1, norm: Norm = Norm::Backward) { fft1(DynArray::ihfft, x, n, axis, norm) }
    /// The discrete Fourier transform of lengths `s` along several axes.
    fftn(x: DynArray, s: Option<Vec<i64>> = None, axes: Option<Axes> = None, norm: Norm = Norm::Backward) { fft(DynArray::fftn, x, s, axes, norm) }
    /// Undoes `fftn`.
    ifftn(x: DynArray, s: Option<Vec<i64>> = None, axes: Option<Axes> = None, norm: Norm = Norm::Backward) { fft(DynArray::ifftn, x, s, axes, norm) }
    /// `rfft` along the last of the axes, and `fft` along the others.
    rfftn(x: DynArray, s: Option<Vec<i64>> = None, axes: Option<Axes> = None, norm: Norm = Norm::Backward) { fft(DynArray::rfftn, x, s, axes, norm) }
    /// Undoes `rfftn`.
    irfftn(x: DynArray, s: Option<Vec<i64>> = None, axes: Option<Axes> = None, norm: Norm = Norm::Backward) { fft(DynArray::irfftn, x, s, axes, norm) }
    /// The frequency of each element of a transform of `n` samples that are `d` apart.
    fftfreq(n: usize, d: f64 = 1.0, dtype: DType = DType::F32) { DynArray::fftfreq(gpu, n, d, dtype) }
    /// As `fftfreq`, for the elements that `rfft` gives.
    rfftfreq(n: usize, d: f64 = 1.0, dtype: DType = DType::F32) { DynArray::rfftfreq(gpu, n, d, dtype) }
    /// Moves the zero frequency to the middle of each axis.
    fftshift(x: DynArray, axes: Axes = all()) { x.fftshift(axes) }
    /// Undoes `fftshift`.
    ifftshift(x: DynArray, axes: Axes = all()) { x.ifftshift(axes) }

    /// Calls a custom kernel: a scan along `along`, and a reduction over `axis`.
    call(kernel: Arc<Kernel>, inputs: Vec<Operand>, axis: Axes = all(), keepdims: bool = false, along: isize = -1,
        include_initial: bool = false, exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None) -> Many {
        let inputs: Vec<&dyn Argument> = inputs.iter().map(|input| input as _).collect();
        match &*kernel {
            Kernel::Elementwise(kernel) => kernel.call(&inputs),
            Kernel::Reduction(kernel) => kernel.call(&inputs, over(axis, keepdims)),
            Kernel::Scan(kernel) => kernel.call(&inputs, scan_options(along, [include_initial, exclusive, reverse], segments)),
        }
    }

    /// The running sum. It starts afresh wherever `segments` is nonzero.
    cumulative_sum(x: DynArray, axis: Option<isize> = None, include_initial: bool = false,
        exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None) {
        scan(DynArray::cumulative_sum, x, axis, [include_initial, exclusive, reverse], segments)
    }
    /// The running product. It starts afresh wherever `segments` is nonzero.
    cumulative_prod(x: DynArray, axis: Option<isize> = None, include_initial: bool = false,
        exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None) {
        scan(DynArray::cumulative_prod, x, axis, [include_initial, exclusive, reverse], segments)
    }
    /// The smallest element so far. It starts afresh wherever `segments` is nonzero.
    cumulative_min(x: DynArray, axis: Option<isize> = None, include_initial: bool = false,
        exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None) {
        scan(DynArray::cumulative_min, x, axis, [include_initial, exclusive, reverse], segments)
    }
    /// The largest element so far. It starts afresh wherever `segments` is nonzero.
    cumulative_max(x: DynArray, axis: Option<isize> = None, include_initial: bool = false,
        exclusive: bool = false, reverse: bool = false, segments: Option<DynArray> = None) {
        scan(DynArray::cumulative_max, x, axis, [include_initial, exclusive, reverse], segments)
    }
}
