"""A function for each row of the table of calls. `generate.py` writes this file.

`None` stands for a parameter's default. Dtypes promote as in the core, and no result aliases.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import SupportsFloat, SupportsIndex

from . import _convert as _to
from ._array import ndarray, wrap
from ._core import Operation
from ._device import current_gpu
from ._types import ArrayLike, DTypeLike, Ints, Scalar

_abs = Operation("abs", current_gpu)


def abs(x: ArrayLike) -> ndarray:
    """The magnitude of each element."""
    return wrap(_abs(_to.operand(x)))


_acos = Operation("acos", current_gpu)


def acos(x: ArrayLike) -> ndarray:
    """The angle whose cosine is each element."""
    return wrap(_acos(_to.operand(x)))


_acosh = Operation("acosh", current_gpu)


def acosh(x: ArrayLike) -> ndarray:
    """The inverse hyperbolic cosine of each element."""
    return wrap(_acosh(_to.operand(x)))


_add = Operation("add", current_gpu)


def add(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The sum of each pair of elements. Integers wrap."""
    return wrap(_add(_to.operand(x, other), _to.operand(other, x)))


_affine_transform = Operation("affine_transform", current_gpu)


def affine_transform(
    input: ArrayLike,
    matrix: ArrayLike,
    offset: ArrayLike | None = None,
    output_shape: Ints | None = None,
    order: SupportsIndex | None = None,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
) -> ndarray:
    """The value at `matrix` times each index of the result, plus `offset`. Give `order` 0 or 1.
    `mode`: "reflect", "constant", "nearest", "mirror", "wrap", "grid-constant", "grid-
    mirror", "grid-wrap".
    """
    return wrap(
        _affine_transform(
            _to.array(input),
            _to.plain(matrix),
            _to.plain(offset),
            _to.integers(output_shape),
            _to.integers(order),
            _to.plain(mode),
            _to.plain(cval),
        )
    )._as_array()


_all = Operation("all", current_gpu)


def all(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """Whether every element is nonzero."""
    return wrap(_all(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_allclose = Operation("allclose", current_gpu)


def allclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: SupportsFloat | None = None,
    atol: SupportsFloat | None = None,
    equal_nan: bool | None = None,
) -> ndarray:
    """Whether all of `isclose` is true, as an array with no axes."""
    return wrap(
        _allclose(
            _to.array(a), _to.operand(b, a), _to.plain(rtol), _to.plain(atol), _to.flag(equal_nan)
        )
    )


_angle = Operation("angle", current_gpu)


def angle(x: ArrayLike) -> ndarray:
    """The angle of each element in the complex plane, from -π to π."""
    return wrap(_angle(_to.operand(x)))


_any = Operation("any", current_gpu)


def any(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """Whether any element is nonzero."""
    return wrap(_any(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_arange = Operation("arange", current_gpu)


def arange(
    start: Scalar,
    stop: Scalar | None = None,
    step: Scalar | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """Counts from `start` up to but without `stop`; with one bound, from 0. Whole numbers give
    int32.
    """
    return wrap(_arange(_to.plain(start), _to.plain(stop), _to.plain(step), _to.dtype_name(dtype)))


_argmax = Operation("argmax", current_gpu)


def argmax(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The position of the first largest element, or of the first NaN."""
    return wrap(_argmax(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_argmin = Operation("argmin", current_gpu)


def argmin(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The position of the first smallest element, or of the first NaN."""
    return wrap(_argmin(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_argpartition = Operation("argpartition", current_gpu)


def argpartition(x: ArrayLike, kth: Ints, axis: SupportsIndex | None = None) -> ndarray:
    """The positions along an axis that would partition each line."""
    return wrap(_argpartition(_to.array(x), _to.integers(kth), _to.integers(axis)))


_argsort = Operation("argsort", current_gpu)


def argsort(
    x: ArrayLike,
    axis: SupportsIndex | None = None,
    descending: bool | None = None,
    stable: bool | None = None,
) -> ndarray:
    """The positions along an axis that would put each line in order. Equal elements keep theirs."""
    return wrap(_argsort(_to.array(x), _to.integers(axis), _to.flag(descending), _to.flag(stable)))


_asin = Operation("asin", current_gpu)


def asin(x: ArrayLike) -> ndarray:
    """The angle whose sine is each element."""
    return wrap(_asin(_to.operand(x)))


_asinh = Operation("asinh", current_gpu)


def asinh(x: ArrayLike) -> ndarray:
    """The inverse hyperbolic sine of each element."""
    return wrap(_asinh(_to.operand(x)))


_assign = Operation("assign", current_gpu)


def assign(x: ArrayLike, index: object, value: ArrayLike) -> ndarray:
    """The array with the elements that an index selects replaced."""
    return wrap(_assign(_to.array(x), _to.index(index), _to.operand(value, x)))


_astype = Operation("astype", current_gpu)


def astype(x: ArrayLike, dtype: DTypeLike) -> ndarray:
    """The elements in another dtype. A float saturates, and NaN becomes 0."""
    return wrap(_astype(_to.array(x), _to.dtype_name(dtype)))


_atan = Operation("atan", current_gpu)


def atan(x: ArrayLike) -> ndarray:
    """The angle whose tangent is each element."""
    return wrap(_atan(_to.operand(x)))


_atan2 = Operation("atan2", current_gpu)


def atan2(x: ArrayLike, run: ArrayLike) -> ndarray:
    """The angle of each point, given its rise (y) and then its `run` (x)."""
    return wrap(_atan2(_to.operand(x, run), _to.operand(run, x)))


_atanh = Operation("atanh", current_gpu)


def atanh(x: ArrayLike) -> ndarray:
    """The inverse hyperbolic tangent of each element."""
    return wrap(_atanh(_to.operand(x)))


_attention = Operation("attention", current_gpu)


def attention(
    q: ArrayLike,
    k: ArrayLike,
    v: ArrayLike,
    mask: ArrayLike | None = None,
    scale: SupportsFloat | None = None,
    causal: bool | None = None,
) -> ndarray:
    """`softmax(q @ kᵀ * scale + mask) @ v` over the last two axes. A bool mask is true where a
    query sees a key.
    """
    return wrap(
        _attention(
            _to.array(q),
            _to.array(k),
            _to.array(v),
            _to.array(mask),
            _to.plain(scale),
            _to.flag(causal),
        )
    )


_average = Operation("average", current_gpu)


def average(
    x: ArrayLike,
    axis: Ints | None = None,
    weights: ArrayLike | None = None,
    keepdims: bool | None = None,
) -> ndarray:
    """The mean, with `weights` of this shape or of that of the axes."""
    return wrap(_average(_to.array(x), _to.integers(axis), _to.array(weights), _to.flag(keepdims)))


_bernoulli = Operation("bernoulli", current_gpu)


def bernoulli(
    seed: SupportsIndex, n: SupportsIndex, probability: SupportsFloat, shape: Ints
) -> ndarray:
    """The nth draw of a seed, as flags."""
    return wrap(
        _bernoulli(_to.integers(seed), _to.integers(n), _to.plain(probability), _to.integers(shape))
    )._as_array()


_bincount = Operation("bincount", current_gpu)


def bincount(x: ArrayLike, length: SupportsIndex, weights: ArrayLike | None = None) -> ndarray:
    """How often each integer from 0 up to but without `length` occurs, or the sum of its
    `weights`.
    """
    return wrap(_bincount(_to.array(x), _to.integers(length), _to.array(weights)))


_binomial = Operation("binomial", current_gpu)


def binomial(
    seed: SupportsIndex, draw: SupportsIndex, n: ArrayLike, p: ArrayLike, size: Ints | None = None
) -> ndarray:
    """A draw of a seed, as counts of successes."""
    return wrap(
        _binomial(
            _to.integers(seed),
            _to.integers(draw),
            _to.operand(n, p),
            _to.operand(p, n),
            _to.integers(size),
        )
    )._as_array()


_bitwise_and = Operation("bitwise_and", current_gpu)


def bitwise_and(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The bits set in both elements of each pair."""
    return wrap(_bitwise_and(_to.operand(x, other), _to.operand(other, x)))


_bitwise_invert = Operation("bitwise_invert", current_gpu)


def bitwise_invert(x: ArrayLike) -> ndarray:
    """Each element with every bit flipped."""
    return wrap(_bitwise_invert(_to.operand(x)))


_bitwise_left_shift = Operation("bitwise_left_shift", current_gpu)


def bitwise_left_shift(x: ArrayLike, count: ArrayLike) -> ndarray:
    """Each element shifted left. A count of the type's width or more gives zero."""
    return wrap(_bitwise_left_shift(_to.operand(x, count), _to.operand(count, x)))


_bitwise_or = Operation("bitwise_or", current_gpu)


def bitwise_or(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The bits set in either element of each pair."""
    return wrap(_bitwise_or(_to.operand(x, other), _to.operand(other, x)))


_bitwise_right_shift = Operation("bitwise_right_shift", current_gpu)


def bitwise_right_shift(x: ArrayLike, count: ArrayLike) -> ndarray:
    """Each element shifted right, keeping its sign."""
    return wrap(_bitwise_right_shift(_to.operand(x, count), _to.operand(count, x)))


_bitwise_xor = Operation("bitwise_xor", current_gpu)


def bitwise_xor(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The bits set in exactly one element of each pair."""
    return wrap(_bitwise_xor(_to.operand(x, other), _to.operand(other, x)))


_broadcast_arrays = Operation("broadcast_arrays", current_gpu)


def broadcast_arrays(arrays: Iterable[ArrayLike]) -> tuple[ndarray, ...]:
    """The arrays, broadcast to their common shape."""
    return tuple(map(wrap, _broadcast_arrays(_to.arrays(arrays))))


_broadcast_to = Operation("broadcast_to", current_gpu)


def broadcast_to(x: ArrayLike, shape: Ints) -> ndarray:
    """Repeats the elements along new leading axes and along axes of length 1."""
    return wrap(_broadcast_to(_to.array(x), _to.integers(shape)))._as_array()


_categorical = Operation("categorical", current_gpu)


def categorical(
    seed: SupportsIndex,
    draw: SupportsIndex,
    logits: ArrayLike,
    size: Ints | None = None,
    axis: SupportsIndex | None = None,
) -> ndarray:
    """A draw of a seed, as classes with the probabilities of a softmax."""
    return wrap(
        _categorical(
            _to.integers(seed),
            _to.integers(draw),
            _to.array(logits),
            _to.integers(size),
            _to.integers(axis),
        )
    )._as_array()


_cbrt = Operation("cbrt", current_gpu)


def cbrt(x: ArrayLike) -> ndarray:
    """The cube root of each element."""
    return wrap(_cbrt(_to.operand(x)))


_ceil = Operation("ceil", current_gpu)


def ceil(x: ArrayLike) -> ndarray:
    """Each element rounded up."""
    return wrap(_ceil(_to.operand(x)))


_choice = Operation("choice", current_gpu)


def choice(
    seed: SupportsIndex,
    draw: SupportsIndex,
    a: ArrayLike,
    size: Ints | None = None,
    replace: bool | None = None,
    p: ArrayLike | None = None,
    axis: SupportsIndex | None = None,
) -> ndarray:
    """A draw of a seed, as picks from the integers below a count or from an array."""
    return wrap(
        _choice(
            _to.integers(seed),
            _to.integers(draw),
            _to.operand(a, p),
            _to.integers(size),
            _to.flag(replace),
            _to.array(p),
            _to.integers(axis),
        )
    )._as_array()


_cholesky = Operation("cholesky", current_gpu)


def cholesky(x: ArrayLike, upper: bool | None = None) -> ndarray:
    """The lower triangle `L` with `L Lᴴ = x`, or with `upper` its conjugate transpose. Only that
    triangle of `x` is read.
    """
    return wrap(_cholesky(_to.array(x), _to.flag(upper)))


_cholesky_with_status = Operation("cholesky_with_status", current_gpu)


def cholesky_with_status(x: ArrayLike) -> tuple[ndarray, ndarray]:
    """The lower `cholesky`, and for each matrix whether it succeeded. The others give NaN, and
    no error.
    """
    handles = _cholesky_with_status(_to.array(x))
    return wrap(handles[0]), wrap(handles[1])


_clip = Operation("clip", current_gpu)


def clip(x: ArrayLike, min: ArrayLike | None = None, max: ArrayLike | None = None) -> ndarray:
    """Each element, raised to `min` and then lowered to `max`."""
    return wrap(_clip(_to.array(x), _to.operand(min, x, max), _to.operand(max, x, min)))


_colormap = Operation("colormap", current_gpu)


def colormap(
    x: ArrayLike, cmap: str | ArrayLike | None = None, range: ArrayLike | None = None
) -> ndarray:
    """Each element's colour along a new last axis, from a named map or a table with a colour in
    each row. `cmap`: "viridis", "plasma", "inferno", "magma", "gray".
    """
    return wrap(_colormap(_to.array(x), _to.word_or_array(cmap), _to.plain(range)))


_complex = Operation("complex", current_gpu)


def complex(x: ArrayLike, imag: ArrayLike) -> ndarray:
    """The complex numbers with these real parts and the imaginary parts `imag`."""
    return wrap(_complex(_to.operand(x, imag), _to.operand(imag, x)))


_concat = Operation("concat", current_gpu)


def concat(arrays: Iterable[ArrayLike], axis: SupportsIndex | None = None) -> ndarray:
    """Joins arrays along an axis that they have."""
    return wrap(_concat(_to.arrays(arrays), _to.integers(axis)))


_conj = Operation("conj", current_gpu)


def conj(x: ArrayLike) -> ndarray:
    """Each element with the sign of its imaginary part changed."""
    return wrap(_conj(_to.operand(x)))


_conv = Operation("conv", current_gpu)


def conv(
    x: ArrayLike,
    weight: ArrayLike,
    stride: Ints | None = None,
    padding: str | ArrayLike | None = None,
    dilation: Ints | None = None,
    groups: SupportsIndex | None = None,
) -> ndarray:
    """A convolution layer on `[batch, channels, ...]`, with weights `[results, channels /
    groups, ...]`.
    """
    return wrap(
        _conv(
            _to.array(x),
            _to.array(weight),
            _to.integers(stride),
            _to.plain(padding),
            _to.integers(dilation),
            _to.integers(groups),
        )
    )


_conv_transpose = Operation("conv_transpose", current_gpu)


def conv_transpose(
    x: ArrayLike,
    weight: ArrayLike,
    stride: Ints | None = None,
    padding: str | ArrayLike | None = None,
    output_padding: Ints | None = None,
    groups: SupportsIndex | None = None,
    dilation: Ints | None = None,
) -> ndarray:
    """The transpose of `conv`, with weights `[channels, results / groups, ...]`."""
    return wrap(
        _conv_transpose(
            _to.array(x),
            _to.array(weight),
            _to.integers(stride),
            _to.plain(padding),
            _to.integers(output_padding),
            _to.integers(groups),
            _to.integers(dilation),
        )
    )


_convolve = Operation("convolve", current_gpu)


def convolve(
    a: ArrayLike, v: ArrayLike, mode: str | None = None, method: str | None = None
) -> ndarray:
    """The linear convolution; floats are summed directly by default. For an `[H, W, 3]` image,
    `v` is `[h, w, 1]`. `mode`: "full", "same", "valid". `method`: "auto", "direct", "fft".
    """
    return wrap(_convolve(_to.array(a), _to.array(v), _to.plain(mode), _to.plain(method)))


_convolve2d = Operation("convolve2d", current_gpu)


def convolve2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str | None = None,
    boundary: str | None = None,
    fillvalue: Scalar | None = None,
) -> ndarray:
    """The convolution of each matrix in the last two axes with the matrix `in2`. `mode`: "full",
    "same", "valid". `boundary`: "fill", "wrap", "symm".
    """
    return wrap(
        _convolve2d(
            _to.array(in1),
            _to.array(in2),
            _to.plain(mode),
            _to.plain(boundary),
            _to.plain(fillvalue),
        )
    )


_copy = Operation("copy", current_gpu)


def copy(x: ArrayLike) -> ndarray:
    """Another handle on the same values, which moves no data."""
    return wrap(_copy(_to.array(x)))


_copysign = Operation("copysign", current_gpu)


def copysign(x: ArrayLike, sign: ArrayLike) -> ndarray:
    """The magnitude of each element, with the sign of its partner."""
    return wrap(_copysign(_to.operand(x, sign), _to.operand(sign, x)))


_corrcoef = Operation("corrcoef", current_gpu)


def corrcoef(x: ArrayLike, y: ArrayLike | None = None, rowvar: bool | None = None) -> ndarray:
    """Pearson's correlations of the rows, or of the columns."""
    return wrap(_corrcoef(_to.array(x), _to.array(y), _to.flag(rowvar)))


_correlate = Operation("correlate", current_gpu)


def correlate(
    a: ArrayLike, v: ArrayLike, mode: str | None = None, method: str | None = None
) -> ndarray:
    """The convolution with `v` reversed and conjugated. `mode`: "full", "same", "valid".
    `method`: "auto", "direct", "fft".
    """
    return wrap(_correlate(_to.array(a), _to.array(v), _to.plain(mode), _to.plain(method)))


_correlate2d = Operation("correlate2d", current_gpu)


def correlate2d(
    in1: ArrayLike,
    in2: ArrayLike,
    mode: str | None = None,
    boundary: str | None = None,
    fillvalue: Scalar | None = None,
) -> ndarray:
    """`convolve2d` with `in2` reversed and conjugated. `mode`: "full", "same", "valid".
    `boundary`: "fill", "wrap", "symm".
    """
    return wrap(
        _correlate2d(
            _to.array(in1),
            _to.array(in2),
            _to.plain(mode),
            _to.plain(boundary),
            _to.plain(fillvalue),
        )
    )


_cos = Operation("cos", current_gpu)


def cos(x: ArrayLike) -> ndarray:
    """The cosine of each angle, in radians."""
    return wrap(_cos(_to.operand(x)))


_cosh = Operation("cosh", current_gpu)


def cosh(x: ArrayLike) -> ndarray:
    """The hyperbolic cosine of each element."""
    return wrap(_cosh(_to.operand(x)))


_count_nonzero = Operation("count_nonzero", current_gpu)


def count_nonzero(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """How many elements are nonzero."""
    return wrap(_count_nonzero(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_cov = Operation("cov", current_gpu)


def cov(
    x: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool | None = None,
    bias: bool | None = None,
    ddof: SupportsFloat | None = None,
) -> ndarray:
    """The covariances of the rows, or of the columns. By default `ddof` is 1, or with `bias` 0."""
    return wrap(_cov(_to.array(x), _to.array(y), _to.flag(rowvar), _to.flag(bias), _to.plain(ddof)))


_cross = Operation("cross", current_gpu)


def cross(x1: ArrayLike, x2: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """The cross product of the 3-vectors along an axis."""
    return wrap(_cross(_to.array(x1), _to.array(x2), _to.integers(axis)))


_csr_diagonal = Operation("csr_diagonal", current_gpu)


def csr_diagonal(
    data: ArrayLike,
    indices: ArrayLike,
    indptr: ArrayLike,
    shape: Ints,
    k: SupportsIndex | None = None,
) -> ndarray:
    """The `k`th diagonal of a sparse matrix, as a dense vector."""
    return wrap(
        _csr_diagonal(
            _to.array(data),
            _to.array(indices),
            _to.array(indptr),
            _to.integers(shape),
            _to.integers(k),
        )
    )._as_array()


_csr_from_arrays = Operation("csr_from_arrays", current_gpu)


def csr_from_arrays(
    data: ArrayLike, indices: ArrayLike, indptr: ArrayLike, shape: Ints
) -> tuple[ndarray, ndarray, ndarray]:
    """The arrays of a sparse matrix, checked, and with `int32` indices."""
    handles = _csr_from_arrays(
        _to.array(data), _to.array(indices), _to.array(indptr), _to.integers(shape)
    )
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2])


_csr_from_dense = Operation("csr_from_dense", current_gpu)


def csr_from_dense(x: ArrayLike) -> tuple[ndarray, ndarray, ndarray]:
    """The arrays of the sparse matrix of the nonzero elements."""
    handles = _csr_from_dense(_to.array(x))
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2])


_csr_from_triplets = Operation("csr_from_triplets", current_gpu)


def csr_from_triplets(
    values: ArrayLike, rows: ArrayLike, columns: ArrayLike, shape: Ints
) -> tuple[ndarray, ndarray, ndarray]:
    """The arrays of the sparse matrix with each of `values` at its row and its column. Values at
    one place are added.
    """
    handles = _csr_from_triplets(
        _to.array(values), _to.array(rows), _to.array(columns), _to.integers(shape)
    )
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2])


_csr_matmul = Operation("csr_matmul", current_gpu)


def csr_matmul(
    data: ArrayLike, indices: ArrayLike, indptr: ArrayLike, shape: Ints, x: ArrayLike
) -> ndarray:
    """The product of a sparse matrix with a vector or a dense matrix."""
    return wrap(
        _csr_matmul(
            _to.array(data),
            _to.array(indices),
            _to.array(indptr),
            _to.integers(shape),
            _to.array(x),
        )
    )._as_array()


_csr_scale = Operation("csr_scale", current_gpu)


def csr_scale(
    data: ArrayLike, indices: ArrayLike, indptr: ArrayLike, shape: Ints, factor: ArrayLike
) -> tuple[ndarray, ndarray, ndarray]:
    """The arrays of a sparse matrix times a number, or times an array of one element."""
    handles = _csr_scale(
        _to.array(data),
        _to.array(indices),
        _to.array(indptr),
        _to.integers(shape),
        _to.operand(factor, data, indices, indptr),
    )
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2])


_csr_to_dense = Operation("csr_to_dense", current_gpu)


def csr_to_dense(data: ArrayLike, indices: ArrayLike, indptr: ArrayLike, shape: Ints) -> ndarray:
    """The dense form of a sparse matrix."""
    return wrap(
        _csr_to_dense(_to.array(data), _to.array(indices), _to.array(indptr), _to.integers(shape))
    )._as_array()


_csr_transpose = Operation("csr_transpose", current_gpu)


def csr_transpose(
    data: ArrayLike, indices: ArrayLike, indptr: ArrayLike, shape: Ints
) -> tuple[ndarray, ndarray, ndarray]:
    """The arrays of the transpose of a sparse matrix."""
    handles = _csr_transpose(
        _to.array(data), _to.array(indices), _to.array(indptr), _to.integers(shape)
    )
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2])


_cumulative_max = Operation("cumulative_max", current_gpu)


def cumulative_max(
    x: ArrayLike,
    axis: SupportsIndex | None = None,
    include_initial: bool | None = None,
    exclusive: bool | None = None,
    reverse: bool | None = None,
    segments: ArrayLike | None = None,
    segment_ids: ArrayLike | None = None,
) -> ndarray:
    """The largest element so far. It starts afresh wherever `segments` is nonzero, or is apart
    for each of `segment_ids`.
    """
    return wrap(
        _cumulative_max(
            _to.array(x),
            _to.integers(axis),
            _to.flag(include_initial),
            _to.flag(exclusive),
            _to.flag(reverse),
            _to.array(segments),
            _to.array(segment_ids),
        )
    )


_cumulative_min = Operation("cumulative_min", current_gpu)


def cumulative_min(
    x: ArrayLike,
    axis: SupportsIndex | None = None,
    include_initial: bool | None = None,
    exclusive: bool | None = None,
    reverse: bool | None = None,
    segments: ArrayLike | None = None,
    segment_ids: ArrayLike | None = None,
) -> ndarray:
    """The smallest element so far. It starts afresh wherever `segments` is nonzero, or is apart
    for each of `segment_ids`.
    """
    return wrap(
        _cumulative_min(
            _to.array(x),
            _to.integers(axis),
            _to.flag(include_initial),
            _to.flag(exclusive),
            _to.flag(reverse),
            _to.array(segments),
            _to.array(segment_ids),
        )
    )


_cumulative_prod = Operation("cumulative_prod", current_gpu)


def cumulative_prod(
    x: ArrayLike,
    axis: SupportsIndex | None = None,
    include_initial: bool | None = None,
    exclusive: bool | None = None,
    reverse: bool | None = None,
    segments: ArrayLike | None = None,
    segment_ids: ArrayLike | None = None,
) -> ndarray:
    """The running product. It starts afresh wherever `segments` is nonzero, or is apart for each
    of `segment_ids`.
    """
    return wrap(
        _cumulative_prod(
            _to.array(x),
            _to.integers(axis),
            _to.flag(include_initial),
            _to.flag(exclusive),
            _to.flag(reverse),
            _to.array(segments),
            _to.array(segment_ids),
        )
    )


_cumulative_sum = Operation("cumulative_sum", current_gpu)


def cumulative_sum(
    x: ArrayLike,
    axis: SupportsIndex | None = None,
    include_initial: bool | None = None,
    exclusive: bool | None = None,
    reverse: bool | None = None,
    segments: ArrayLike | None = None,
    segment_ids: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """The running sum, in `dtype` or in that of `sum`. It starts afresh wherever `segments` is
    nonzero, or is apart for each of `segment_ids`.
    """
    return wrap(
        _cumulative_sum(
            _to.array(x),
            _to.integers(axis),
            _to.flag(include_initial),
            _to.flag(exclusive),
            _to.flag(reverse),
            _to.array(segments),
            _to.array(segment_ids),
            _to.dtype_name(dtype),
        )
    )


_det = Operation("det", current_gpu)


def det(x: ArrayLike) -> ndarray:
    """The determinant of each matrix."""
    return wrap(_det(_to.array(x)))


_diagonal = Operation("diagonal", current_gpu)


def diagonal(x: ArrayLike, offset: SupportsIndex | None = None) -> ndarray:
    """The diagonal of each matrix in the last two axes, `offset` above the main one."""
    return wrap(_diagonal(_to.array(x), _to.integers(offset)))


_diff = Operation("diff", current_gpu)


def diff(
    x: ArrayLike, n: SupportsIndex | None = None, axis: SupportsIndex | None = None
) -> ndarray:
    """The differences between neighbours along an axis, taken `n` times."""
    return wrap(_diff(_to.array(x), _to.integers(n), _to.integers(axis)))


_digamma = Operation("digamma", current_gpu)


def digamma(x: ArrayLike) -> ndarray:
    """The derivative of `lgamma` at each element."""
    return wrap(_digamma(_to.operand(x)))


_digitize = Operation("digitize", current_gpu)


def digitize(x: ArrayLike, bins: ArrayLike, right: bool | None = None) -> ndarray:
    """The bin of each element, among edges that increase or decrease."""
    return wrap(_digitize(_to.array(x), _to.array(bins), _to.flag(right)))


_divide = Operation("divide", current_gpu)


def divide(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The true quotient of each pair of elements."""
    return wrap(_divide(_to.operand(x, other), _to.operand(other, x)))


_dynamic_assign = Operation("dynamic_assign", current_gpu)


def dynamic_assign(
    x: ArrayLike, start: ArrayLike, value: ArrayLike, axis: SupportsIndex | None = None
) -> ndarray:
    """The array with `value` written along an axis from `start` on, which may be an array with
    no axes.
    """
    return wrap(
        _dynamic_assign(
            _to.array(x), _to.operand(start), _to.operand(value, x, start), _to.integers(axis)
        )
    )


_dynamic_slice = Operation("dynamic_slice", current_gpu)


def dynamic_slice(
    x: ArrayLike, start: ArrayLike, length: SupportsIndex, axis: SupportsIndex | None = None
) -> ndarray:
    """The `length` subarrays along an axis from `start` on, which may be an array with no axes."""
    return wrap(
        _dynamic_slice(_to.array(x), _to.operand(start), _to.integers(length), _to.integers(axis))
    )


_eig = Operation("eig", current_gpu)


def eig(x: ArrayLike) -> tuple[ndarray, ndarray]:
    """The complex eigenvalues and eigenvectors of each square matrix, computed on the host."""
    handles = _eig(_to.array(x))
    return wrap(handles[0]), wrap(handles[1])


_eigh = Operation("eigh", current_gpu)


def eigh(x: ArrayLike) -> tuple[ndarray, ndarray]:
    """The ascending eigenvalues and the eigenvectors of each Hermitian matrix, from its lower
    triangle.
    """
    handles = _eigh(_to.array(x))
    return wrap(handles[0]), wrap(handles[1])


_eigvals = Operation("eigvals", current_gpu)


def eigvals(x: ArrayLike) -> ndarray:
    """The eigenvalues of `eig` alone."""
    return wrap(_eigvals(_to.array(x)))


_eigvalsh = Operation("eigvalsh", current_gpu)


def eigvalsh(x: ArrayLike) -> ndarray:
    """The eigenvalues of `eigh` alone."""
    return wrap(_eigvalsh(_to.array(x)))


_einsum = Operation("einsum", current_gpu)


def einsum(subscripts: str, operands: Iterable[ArrayLike]) -> ndarray:
    """Sums products as subscripts such as "ij,jk->ik" say."""
    return wrap(_einsum(_to.plain(subscripts), _to.arrays(operands)))


_empty = Operation("empty", current_gpu)


def empty(shape: Ints, dtype: DTypeLike | None = None) -> ndarray:
    """An array whose elements are yet to be assigned. They are zeros, which cost no more."""
    return wrap(_empty(_to.integers(shape), _to.dtype_name(dtype)))._as_array()


_empty_like = Operation("empty_like", current_gpu)


def empty_like(x: ArrayLike, dtype: DTypeLike | None = None) -> ndarray:
    """`empty` in the shape of an array."""
    return wrap(_empty_like(_to.array(x), _to.dtype_name(dtype)))._as_array()


_equal = Operation("equal", current_gpu)


def equal(x: ArrayLike, other: ArrayLike) -> ndarray:
    """Whether each pair of elements is equal. NaN equals nothing."""
    return wrap(_equal(_to.operand(x, other), _to.operand(other, x)))


_erf = Operation("erf", current_gpu)


def erf(x: ArrayLike) -> ndarray:
    """The error function of each element."""
    return wrap(_erf(_to.operand(x)))


_erfc = Operation("erfc", current_gpu)


def erfc(x: ArrayLike) -> ndarray:
    """One less the error function of each element, accurate far out."""
    return wrap(_erfc(_to.operand(x)))


_erfinv = Operation("erfinv", current_gpu)


def erfinv(x: ArrayLike) -> ndarray:
    """The number whose error function is each element."""
    return wrap(_erfinv(_to.operand(x)))


_eval = Operation("eval", current_gpu)


def eval(x: ArrayLike) -> ndarray:
    """Queues the work that stores this array on the device."""
    return wrap(_eval(_to.array(x)))


_exp = Operation("exp", current_gpu)


def exp(x: ArrayLike) -> ndarray:
    """e to the power of each element."""
    return wrap(_exp(_to.operand(x)))


_exp2 = Operation("exp2", current_gpu)


def exp2(x: ArrayLike) -> ndarray:
    """2 to the power of each element."""
    return wrap(_exp2(_to.operand(x)))


_expand_dims = Operation("expand_dims", current_gpu)


def expand_dims(x: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """Inserts an axis of length 1."""
    return wrap(_expand_dims(_to.array(x), _to.integers(axis)))


_expit = Operation("expit", current_gpu)


def expit(x: ArrayLike) -> ndarray:
    """SciPy's name for `sigmoid`."""
    return wrap(_expit(_to.operand(x)))


_expm1 = Operation("expm1", current_gpu)


def expm1(x: ArrayLike) -> ndarray:
    """`exp` less one, accurate near zero."""
    return wrap(_expm1(_to.operand(x)))


_eye = Operation("eye", current_gpu)


def eye(
    n_rows: SupportsIndex,
    n_cols: SupportsIndex | None = None,
    k: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """A matrix with ones on its `k`th diagonal."""
    return wrap(
        _eye(_to.integers(n_rows), _to.integers(n_cols), _to.integers(k), _to.dtype_name(dtype))
    )


_fft = Operation("fft", current_gpu)


def fft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex | None = None,
    norm: str | None = None,
) -> ndarray:
    """The discrete Fourier transform of length `n` along an axis. `norm`: "backward", "ortho",
    "forward".
    """
    return wrap(_fft(_to.array(x), _to.integers(n), _to.integers(axis), _to.plain(norm)))


_fftconvolve = Operation("fftconvolve", current_gpu)


def fftconvolve(
    in1: ArrayLike, in2: ArrayLike, mode: str | None = None, axes: Ints | None = None
) -> ndarray:
    """The convolution along some axes, by Fourier transforms. The other axes broadcast. `mode`:
    "full", "same", "valid".
    """
    return wrap(_fftconvolve(_to.array(in1), _to.array(in2), _to.plain(mode), _to.integers(axes)))


_fftfreq = Operation("fftfreq", current_gpu)


def fftfreq(
    n: SupportsIndex, d: SupportsFloat | None = None, dtype: DTypeLike | None = None
) -> ndarray:
    """The frequency of each element of a transform of `n` samples that are `d` apart."""
    return wrap(_fftfreq(_to.integers(n), _to.plain(d), _to.dtype_name(dtype)))


_fftn = Operation("fftn", current_gpu)


def fftn(
    x: ArrayLike, s: Ints | None = None, axes: Ints | None = None, norm: str | None = None
) -> ndarray:
    """The discrete Fourier transform of lengths `s` along several axes. `norm`: "backward",
    "ortho", "forward".
    """
    return wrap(_fftn(_to.array(x), _to.integers(s), _to.integers(axes), _to.plain(norm)))


_fftshift = Operation("fftshift", current_gpu)


def fftshift(x: ArrayLike, axes: Ints | None = None) -> ndarray:
    """Moves the zero frequency to the middle of each axis."""
    return wrap(_fftshift(_to.array(x), _to.integers(axes)))


_flatten = Operation("flatten", current_gpu)


def flatten(x: ArrayLike) -> ndarray:
    """All the elements along one axis."""
    return wrap(_flatten(_to.array(x)))


_flip = Operation("flip", current_gpu)


def flip(x: ArrayLike, axis: Ints | None = None) -> ndarray:
    """Reverses the elements along some axes."""
    return wrap(_flip(_to.array(x), _to.integers(axis)))


_floor = Operation("floor", current_gpu)


def floor(x: ArrayLike) -> ndarray:
    """Each element rounded down."""
    return wrap(_floor(_to.operand(x)))


_floor_divide = Operation("floor_divide", current_gpu)


def floor_divide(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The quotient rounded down. An integer divided by zero gives zero."""
    return wrap(_floor_divide(_to.operand(x, other), _to.operand(other, x)))


_fma = Operation("fma", current_gpu)


def fma(x: ArrayLike, factor: ArrayLike, term: ArrayLike) -> ndarray:
    """Each element times `factor`, plus `term`. For real floats the product is not rounded."""
    return wrap(
        _fma(
            _to.operand(x, factor, term), _to.operand(factor, x, term), _to.operand(term, x, factor)
        )
    )


_full = Operation("full", current_gpu)


def full(shape: Ints, fill_value: Scalar, dtype: DTypeLike | None = None) -> ndarray:
    """An array with one value everywhere."""
    return wrap(
        _full(_to.integers(shape), _to.plain(fill_value), _to.dtype_name(dtype))
    )._as_array()


_full_like = Operation("full_like", current_gpu)


def full_like(x: ArrayLike, fill_value: Scalar, dtype: DTypeLike | None = None) -> ndarray:
    """One value in the shape of an array."""
    return wrap(_full_like(_to.array(x), _to.plain(fill_value), _to.dtype_name(dtype)))._as_array()


_gamma = Operation("gamma", current_gpu)


def gamma(x: ArrayLike) -> ndarray:
    """The gamma function of each element, which for a whole number n is (n - 1)!."""
    return wrap(_gamma(_to.operand(x)))


_gaussian_filter = Operation("gaussian_filter", current_gpu)


def gaussian_filter(
    input: ArrayLike,
    sigma: ArrayLike,
    order: Ints | None = None,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    truncate: SupportsFloat | None = None,
    axes: Ints | None = None,
) -> ndarray:
    """The blur by a Gaussian of standard deviation `sigma`, or its derivative of some `order`.
    `mode`: "reflect", "constant", "nearest", "mirror", "wrap", "grid-constant", "grid-
    mirror", "grid-wrap".
    """
    return wrap(
        _gaussian_filter(
            _to.array(input),
            _to.plain(sigma),
            _to.integers(order),
            _to.plain(mode),
            _to.plain(cval),
            _to.plain(truncate),
            _to.integers(axes),
        )
    )


_gelu = Operation("gelu", current_gpu)


def gelu(x: ArrayLike, approximate: bool | None = None) -> ndarray:
    """Each element times the normal distribution function of it, or that function's
    approximation by `tanh`.
    """
    return wrap(_gelu(_to.array(x), _to.flag(approximate)))


_get = Operation("get", current_gpu)


def get(x: ArrayLike, index: object) -> ndarray:
    """The elements that an index with masks selects."""
    return wrap(_get(_to.array(x), _to.index(index)))


_get_window = Operation("get_window", current_gpu)


def get_window(
    window: str, nx: SupportsIndex, fftbins: bool | None = None, dtype: DTypeLike | None = None
) -> ndarray:
    """A window of `nx` samples: periodic with `fftbins`, or else symmetric. `window`: "boxcar",
    "bartlett", "hann", "hamming", "blackman", "blackmanharris", "nuttall", "flattop".
    """
    return wrap(
        _get_window(_to.plain(window), _to.integers(nx), _to.flag(fftbins), _to.dtype_name(dtype))
    )


_gradient = Operation("gradient", current_gpu)


def gradient(
    f: ArrayLike,
    spacing: Iterable[ArrayLike] | None = None,
    axis: Ints | None = None,
    edge_order: SupportsIndex | None = None,
) -> tuple[ndarray, ...]:
    """The derivative along each axis. `spacing` has a distance or coordinates for all axes, or
    for each.
    """
    return tuple(
        map(
            wrap,
            _gradient(
                _to.array(f), _to.operands(spacing), _to.integers(axis), _to.integers(edge_order)
            ),
        )
    )


_greater = Operation("greater", current_gpu)


def greater(x: ArrayLike, other: ArrayLike) -> ndarray:
    """Whether each element is greater than its partner."""
    return wrap(_greater(_to.operand(x, other), _to.operand(other, x)))


_greater_equal = Operation("greater_equal", current_gpu)


def greater_equal(x: ArrayLike, other: ArrayLike) -> ndarray:
    """Whether each element is at least its partner."""
    return wrap(_greater_equal(_to.operand(x, other), _to.operand(other, x)))


_hfft = Operation("hfft", current_gpu)


def hfft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex | None = None,
    norm: str | None = None,
) -> ndarray:
    """The real transform of a signal with Hermitian symmetry, from its first half. `norm`:
    "backward", "ortho", "forward".
    """
    return wrap(_hfft(_to.array(x), _to.integers(n), _to.integers(axis), _to.plain(norm)))


_histogram = Operation("histogram", current_gpu)


def histogram(
    x: ArrayLike,
    bins: ArrayLike | None = None,
    range: ArrayLike | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> ndarray:
    """How many elements lie in each bin. `bins` is their edges, or a count of equal parts of
    `range`.
    """
    return wrap(
        _histogram(
            _to.array(x),
            _to.operand(bins, x, weights),
            _to.plain(range),
            _to.flag(density),
            _to.array(weights),
        )
    )


_histogram2d = Operation("histogram2d", current_gpu)


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Iterable[ArrayLike] | None = None,
    range: ArrayLike | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray, ndarray]:
    """How many points lie in each cell of a grid, and the edges along both axes."""
    handles = _histogram2d(
        _to.array(x),
        _to.array(y),
        _to.operands(bins),
        _to.plain(range),
        _to.flag(density),
        _to.array(weights),
    )
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2])


_histogram_bin_edges = Operation("histogram_bin_edges", current_gpu)


def histogram_bin_edges(
    x: ArrayLike, bins: ArrayLike | None = None, range: ArrayLike | None = None
) -> ndarray:
    """The edges of the bins that `histogram` has for the same arguments."""
    return wrap(_histogram_bin_edges(_to.array(x), _to.operand(bins, x), _to.plain(range)))


_hypot = Operation("hypot", current_gpu)


def hypot(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The distance of each point from the origin, with no overflow on the way."""
    return wrap(_hypot(_to.operand(x, other), _to.operand(other, x)))


_i0 = Operation("i0", current_gpu)


def i0(x: ArrayLike) -> ndarray:
    """The modified Bessel function of the first kind and order 0, of each element."""
    return wrap(_i0(_to.operand(x)))


_i1 = Operation("i1", current_gpu)


def i1(x: ArrayLike) -> ndarray:
    """The modified Bessel function of the first kind and order 1: the derivative of `i0`."""
    return wrap(_i1(_to.operand(x)))


_ifft = Operation("ifft", current_gpu)


def ifft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex | None = None,
    norm: str | None = None,
) -> ndarray:
    """Undoes `fft`. `norm`: "backward", "ortho", "forward"."""
    return wrap(_ifft(_to.array(x), _to.integers(n), _to.integers(axis), _to.plain(norm)))


_ifftn = Operation("ifftn", current_gpu)


def ifftn(
    x: ArrayLike, s: Ints | None = None, axes: Ints | None = None, norm: str | None = None
) -> ndarray:
    """Undoes `fftn`. `norm`: "backward", "ortho", "forward"."""
    return wrap(_ifftn(_to.array(x), _to.integers(s), _to.integers(axes), _to.plain(norm)))


_ifftshift = Operation("ifftshift", current_gpu)


def ifftshift(x: ArrayLike, axes: Ints | None = None) -> ndarray:
    """Undoes `fftshift`."""
    return wrap(_ifftshift(_to.array(x), _to.integers(axes)))


_ihfft = Operation("ihfft", current_gpu)


def ihfft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex | None = None,
    norm: str | None = None,
) -> ndarray:
    """Undoes `hfft`. `norm`: "backward", "ortho", "forward"."""
    return wrap(_ihfft(_to.array(x), _to.integers(n), _to.integers(axis), _to.plain(norm)))


_imag = Operation("imag", current_gpu)


def imag(x: ArrayLike) -> ndarray:
    """The imaginary part of each element."""
    return wrap(_imag(_to.operand(x)))


_integers = Operation("integers", current_gpu)


def integers(
    seed: SupportsIndex,
    n: SupportsIndex,
    low: SupportsIndex,
    high: SupportsIndex,
    shape: Ints,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """The nth draw of a seed, as integers."""
    return wrap(
        _integers(
            _to.integers(seed),
            _to.integers(n),
            _to.integers(low),
            _to.integers(high),
            _to.integers(shape),
            _to.dtype_name(dtype),
        )
    )._as_array()


_interp = Operation("interp", current_gpu)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: Scalar | None = None,
    right: Scalar | None = None,
    period: SupportsFloat | None = None,
) -> ndarray:
    """The piecewise linear function through the points `xp` with the values `fp`, at each
    element.
    """
    return wrap(
        _interp(
            _to.array(x),
            _to.array(xp),
            _to.array(fp),
            _to.plain(left),
            _to.plain(right),
            _to.plain(period),
        )
    )


_inv = Operation("inv", current_gpu)


def inv(x: ArrayLike) -> ndarray:
    """The inverse of each matrix."""
    return wrap(_inv(_to.array(x)))


_inv_with_status = Operation("inv_with_status", current_gpu)


def inv_with_status(x: ArrayLike) -> tuple[ndarray, ndarray]:
    """`inv`, and for each matrix whether it succeeded. The others give NaN, and no error."""
    handles = _inv_with_status(_to.array(x))
    return wrap(handles[0]), wrap(handles[1])


_irfft = Operation("irfft", current_gpu)


def irfft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex | None = None,
    norm: str | None = None,
) -> ndarray:
    """Undoes `rfft`, to a real array of length `n`. `norm`: "backward", "ortho", "forward"."""
    return wrap(_irfft(_to.array(x), _to.integers(n), _to.integers(axis), _to.plain(norm)))


_irfftn = Operation("irfftn", current_gpu)


def irfftn(
    x: ArrayLike, s: Ints | None = None, axes: Ints | None = None, norm: str | None = None
) -> ndarray:
    """Undoes `rfftn`. `norm`: "backward", "ortho", "forward"."""
    return wrap(_irfftn(_to.array(x), _to.integers(s), _to.integers(axes), _to.plain(norm)))


_isclose = Operation("isclose", current_gpu)


def isclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: SupportsFloat | None = None,
    atol: SupportsFloat | None = None,
    equal_nan: bool | None = None,
) -> ndarray:
    """Whether each element is within `atol + rtol * |b|` of its partner."""
    return wrap(
        _isclose(
            _to.array(a), _to.operand(b, a), _to.plain(rtol), _to.plain(atol), _to.flag(equal_nan)
        )
    )


_isfinite = Operation("isfinite", current_gpu)


def isfinite(x: ArrayLike) -> ndarray:
    """Whether each element is neither infinite nor NaN."""
    return wrap(_isfinite(_to.operand(x)))


_isin = Operation("isin", current_gpu)


def isin(x1: ArrayLike, x2: ArrayLike, invert: bool | None = None) -> ndarray:
    """Whether each element of `x1` equals any of `x2`, or with `invert` none."""
    return wrap(_isin(_to.array(x1), _to.array(x2), _to.flag(invert)))


_isinf = Operation("isinf", current_gpu)


def isinf(x: ArrayLike) -> ndarray:
    """Whether each element is infinite."""
    return wrap(_isinf(_to.operand(x)))


_isnan = Operation("isnan", current_gpu)


def isnan(x: ArrayLike) -> ndarray:
    """Whether each element is NaN."""
    return wrap(_isnan(_to.operand(x)))


_istft = Operation("istft", current_gpu)


def istft(
    zxx: ArrayLike,
    fs: SupportsFloat | None = None,
    window: str | ArrayLike | None = None,
    nperseg: SupportsIndex | None = None,
    noverlap: SupportsIndex | None = None,
    nfft: SupportsIndex | None = None,
    input_onesided: bool | None = None,
    boundary: bool | None = None,
    time_axis: SupportsIndex | None = None,
    freq_axis: SupportsIndex | None = None,
    scaling: str | None = None,
) -> ndarray:
    """Undoes `stft`, and returns the signal alone. `window`: "boxcar", "bartlett", "hann",
    "hamming", "blackman", "blackmanharris", "nuttall", "flattop". `scaling`: "spectrum",
    "psd".
    """
    return wrap(
        _istft(
            _to.array(zxx),
            _to.plain(fs),
            _to.word_or_array(window),
            _to.integers(nperseg),
            _to.integers(noverlap),
            _to.integers(nfft),
            _to.flag(input_onesided),
            _to.flag(boundary),
            _to.integers(time_axis),
            _to.integers(freq_axis),
            _to.plain(scaling),
        )
    )


_kron = Operation("kron", current_gpu)


def kron(a: ArrayLike, b: ArrayLike) -> ndarray:
    """The Kronecker product."""
    return wrap(_kron(_to.array(a), _to.array(b)))


_laplace = Operation("laplace", current_gpu)


def laplace(
    input: ArrayLike,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    axes: Ints | None = None,
) -> ndarray:
    """The sum of the second differences along the axes. `mode`: "reflect", "constant",
    "nearest", "mirror", "wrap", "grid-constant", "grid-mirror", "grid-wrap".
    """
    return wrap(_laplace(_to.array(input), _to.plain(mode), _to.plain(cval), _to.integers(axes)))


_layer_norm = Operation("layer_norm", current_gpu)


def layer_norm(x: ArrayLike, axis: Ints | None = None, eps: SupportsFloat | None = None) -> ndarray:
    """`(x - mean) / sqrt(variance + eps)` along the axes."""
    return wrap(_layer_norm(_to.array(x), _to.integers(axis), _to.plain(eps)))


_less = Operation("less", current_gpu)


def less(x: ArrayLike, other: ArrayLike) -> ndarray:
    """Whether each element is less than its partner."""
    return wrap(_less(_to.operand(x, other), _to.operand(other, x)))


_less_equal = Operation("less_equal", current_gpu)


def less_equal(x: ArrayLike, other: ArrayLike) -> ndarray:
    """Whether each element is at most its partner."""
    return wrap(_less_equal(_to.operand(x, other), _to.operand(other, x)))


_lexsort = Operation("lexsort", current_gpu)


def lexsort(keys: Iterable[ArrayLike], axis: SupportsIndex | None = None) -> ndarray:
    """The positions that sort by the last key, then among equals by the one before, and so on."""
    return wrap(_lexsort(_to.arrays(keys), _to.integers(axis)))


_lfilter = Operation("lfilter", current_gpu)


def lfilter(
    b: ArrayLike,
    a: ArrayLike,
    x: ArrayLike,
    axis: SupportsIndex | None = None,
    zi: ArrayLike | None = None,
) -> ndarray:
    """The output of a linear filter with one or two coefficients in `a`, from rest or from the
    state `zi`.
    """
    return wrap(
        _lfilter(_to.plain(b), _to.plain(a), _to.array(x), _to.integers(axis), _to.array(zi))
    )


_lfilter_with_state = Operation("lfilter_with_state", current_gpu)


def lfilter_with_state(
    b: ArrayLike, a: ArrayLike, x: ArrayLike, zi: ArrayLike, axis: SupportsIndex | None = None
) -> tuple[ndarray, ndarray]:
    """The output of `lfilter` from the state `zi`, and the final state."""
    handles = _lfilter_with_state(
        _to.plain(b), _to.plain(a), _to.array(x), _to.array(zi), _to.integers(axis)
    )
    return wrap(handles[0]), wrap(handles[1])


_lgamma = Operation("lgamma", current_gpu)


def lgamma(x: ArrayLike) -> ndarray:
    """The logarithm of the magnitude of `gamma`, with no overflow on the way: SciPy's `gammaln`."""
    return wrap(_lgamma(_to.operand(x)))


_linspace = Operation("linspace", current_gpu)


def linspace(
    start: Scalar,
    stop: Scalar,
    num: SupportsIndex,
    endpoint: bool | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """`num` evenly spaced values from `start` to `stop`: by default `float32`, or `complex64` if
    a bound is complex.
    """
    return wrap(
        _linspace(
            _to.plain(start),
            _to.plain(stop),
            _to.integers(num),
            _to.flag(endpoint),
            _to.dtype_name(dtype),
        )
    )


_log = Operation("log", current_gpu)


def log(x: ArrayLike) -> ndarray:
    """The natural logarithm of each element."""
    return wrap(_log(_to.operand(x)))


_log10 = Operation("log10", current_gpu)


def log10(x: ArrayLike) -> ndarray:
    """The base-10 logarithm of each element."""
    return wrap(_log10(_to.operand(x)))


_log1p = Operation("log1p", current_gpu)


def log1p(x: ArrayLike) -> ndarray:
    """The natural logarithm of one plus each element, accurate near zero."""
    return wrap(_log1p(_to.operand(x)))


_log2 = Operation("log2", current_gpu)


def log2(x: ArrayLike) -> ndarray:
    """The base-2 logarithm of each element."""
    return wrap(_log2(_to.operand(x)))


_log_softmax = Operation("log_softmax", current_gpu)


def log_softmax(x: ArrayLike, axis: Ints | None = None) -> ndarray:
    """The logarithm of `softmax`, with no underflow on the way."""
    return wrap(_log_softmax(_to.array(x), _to.integers(axis)))


_logaddexp = Operation("logaddexp", current_gpu)


def logaddexp(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The logarithm of the sum of each pair's exponentials, with no overflow on the way."""
    return wrap(_logaddexp(_to.operand(x, other), _to.operand(other, x)))


_logical_and = Operation("logical_and", current_gpu)


def logical_and(x: ArrayLike, other: ArrayLike) -> ndarray:
    """Whether both elements of each pair are nonzero."""
    return wrap(_logical_and(_to.operand(x, other), _to.operand(other, x)))


_logical_not = Operation("logical_not", current_gpu)


def logical_not(x: ArrayLike) -> ndarray:
    """Whether each element is zero."""
    return wrap(_logical_not(_to.operand(x)))


_logical_or = Operation("logical_or", current_gpu)


def logical_or(x: ArrayLike, other: ArrayLike) -> ndarray:
    """Whether either element of each pair is nonzero."""
    return wrap(_logical_or(_to.operand(x, other), _to.operand(other, x)))


_logical_xor = Operation("logical_xor", current_gpu)


def logical_xor(x: ArrayLike, other: ArrayLike) -> ndarray:
    """Whether exactly one element of each pair is nonzero."""
    return wrap(_logical_xor(_to.operand(x, other), _to.operand(other, x)))


_logit = Operation("logit", current_gpu)


def logit(x: ArrayLike) -> ndarray:
    """The inverse of `sigmoid`: the logarithm of x / (1 - x)."""
    return wrap(_logit(_to.operand(x)))


_lognormal = Operation("lognormal", current_gpu)


def lognormal(
    seed: SupportsIndex,
    draw: SupportsIndex,
    mean: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    size: Ints | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """A draw of a seed, as floats whose logarithms are normal."""
    return wrap(
        _lognormal(
            _to.integers(seed),
            _to.integers(draw),
            _to.operand(mean, sigma),
            _to.operand(sigma, mean),
            _to.integers(size),
            _to.dtype_name(dtype),
        )
    )._as_array()


_logsumexp = Operation("logsumexp", current_gpu)


def logsumexp(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The logarithm of the sum of the exponentials."""
    return wrap(_logsumexp(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_lstsq = Operation("lstsq", current_gpu)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: ArrayLike | None = None
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """The shortest least-squares solution, its squared residuals, the rank and the singular
    values.
    """
    handles = _lstsq(_to.array(a), _to.array(b), _to.operand(rcond, a, b))
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2]), wrap(handles[3])


_lu = Operation("lu", current_gpu)


def lu(a: ArrayLike) -> tuple[ndarray, ndarray, ndarray]:
    """The permutation `P` and the triangles `L` and `U` with `P L U = a`."""
    handles = _lu(_to.array(a))
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2])


_map_coordinates = Operation("map_coordinates", current_gpu)


def map_coordinates(
    input: ArrayLike,
    coordinates: ArrayLike,
    order: SupportsIndex | None = None,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
) -> ndarray:
    """The values at `coordinates`, whose first axis runs over the input's axes. Give `order` 0
    or 1. `mode`: "reflect", "constant", "nearest", "mirror", "wrap", "grid-constant", "grid-
    mirror", "grid-wrap".
    """
    return wrap(
        _map_coordinates(
            _to.array(input),
            _to.array(coordinates),
            _to.integers(order),
            _to.plain(mode),
            _to.plain(cval),
        )
    )


_matmul = Operation("matmul", current_gpu)


def matmul(x1: ArrayLike, x2: ArrayLike) -> ndarray:
    """The matrix product over the last two axes, with the others broadcast."""
    return wrap(_matmul(_to.array(x1), _to.array(x2)))


_matrix_norm = Operation("matrix_norm", current_gpu)


def matrix_norm(
    x: ArrayLike, keepdims: bool | None = None, ord: str | float | None = None
) -> ndarray:
    """A norm of each matrix in the last two axes; by default, Frobenius's."""
    return wrap(_matrix_norm(_to.array(x), _to.flag(keepdims), _to.plain(ord)))


_matrix_power = Operation("matrix_power", current_gpu)


def matrix_power(x: ArrayLike, n: SupportsIndex) -> ndarray:
    """The product of `n` copies of each matrix, or for a negative `n` of its inverse."""
    return wrap(_matrix_power(_to.array(x), _to.integers(n)))


_matrix_rank = Operation("matrix_rank", current_gpu)


def matrix_rank(x: ArrayLike, rtol: ArrayLike | None = None) -> ndarray:
    """The number of singular values above `rtol` times the largest; by default `max(m, n) ε`."""
    return wrap(_matrix_rank(_to.array(x), _to.operand(rtol, x)))


_matrix_transpose = Operation("matrix_transpose", current_gpu)


def matrix_transpose(x: ArrayLike) -> ndarray:
    """Swaps the last two axes."""
    return wrap(_matrix_transpose(_to.array(x)))


_max = Operation("max", current_gpu)


def max(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The largest element, or NaN if there is one."""
    return wrap(_max(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_maximum = Operation("maximum", current_gpu)


def maximum(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The larger of each pair of elements, or NaN if either is NaN."""
    return wrap(_maximum(_to.operand(x, other), _to.operand(other, x)))


_maximum_filter = Operation("maximum_filter", current_gpu)


def maximum_filter(
    input: ArrayLike,
    size: Ints,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    origin: Ints | None = None,
    axes: Ints | None = None,
) -> ndarray:
    """The largest element of the window around each element. `mode`: "reflect", "constant",
    "nearest", "mirror", "wrap", "grid-constant", "grid-mirror", "grid-wrap".
    """
    return wrap(
        _maximum_filter(
            _to.array(input),
            _to.integers(size),
            _to.plain(mode),
            _to.plain(cval),
            _to.integers(origin),
            _to.integers(axes),
        )
    )


_mean = Operation("mean", current_gpu)


def mean(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The arithmetic mean."""
    return wrap(_mean(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_median = Operation("median", current_gpu)


def median(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The middle element, or the mean of the middle two."""
    return wrap(_median(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_median_filter = Operation("median_filter", current_gpu)


def median_filter(
    input: ArrayLike,
    size: Ints,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    origin: Ints | None = None,
    axes: Ints | None = None,
) -> ndarray:
    """The middle element of the window around each element: of two, the larger. `mode`:
    "reflect", "constant", "nearest", "mirror", "wrap", "grid-constant", "grid-mirror", "grid-
    wrap".
    """
    return wrap(
        _median_filter(
            _to.array(input),
            _to.integers(size),
            _to.plain(mode),
            _to.plain(cval),
            _to.integers(origin),
            _to.integers(axes),
        )
    )


_meshgrid = Operation("meshgrid", current_gpu)


def meshgrid(arrays: Iterable[ArrayLike], indexing: str | None = None) -> tuple[ndarray, ...]:
    """For each vector, its value at every point of the grid that they span. `indexing`: "xy",
    "ij".
    """
    return tuple(map(wrap, _meshgrid(_to.arrays(arrays), _to.plain(indexing))))


_min = Operation("min", current_gpu)


def min(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The smallest element, or NaN if there is one."""
    return wrap(_min(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_minimum = Operation("minimum", current_gpu)


def minimum(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The smaller of each pair of elements, or NaN if either is NaN."""
    return wrap(_minimum(_to.operand(x, other), _to.operand(other, x)))


_minimum_filter = Operation("minimum_filter", current_gpu)


def minimum_filter(
    input: ArrayLike,
    size: Ints,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    origin: Ints | None = None,
    axes: Ints | None = None,
) -> ndarray:
    """The smallest element of the window around each element. `mode`: "reflect", "constant",
    "nearest", "mirror", "wrap", "grid-constant", "grid-mirror", "grid-wrap".
    """
    return wrap(
        _minimum_filter(
            _to.array(input),
            _to.integers(size),
            _to.plain(mode),
            _to.plain(cval),
            _to.integers(origin),
            _to.integers(axes),
        )
    )


_moveaxis = Operation("moveaxis", current_gpu)


def moveaxis(x: ArrayLike, source: SupportsIndex, destination: SupportsIndex) -> ndarray:
    """Moves one axis to another place."""
    return wrap(_moveaxis(_to.array(x), _to.integers(source), _to.integers(destination)))


_multiply = Operation("multiply", current_gpu)


def multiply(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The product of each pair of elements. Integers wrap."""
    return wrap(_multiply(_to.operand(x, other), _to.operand(other, x)))


_nan_to_num = Operation("nan_to_num", current_gpu)


def nan_to_num(
    x: ArrayLike,
    nan: SupportsFloat | None = None,
    posinf: SupportsFloat | None = None,
    neginf: SupportsFloat | None = None,
) -> ndarray:
    """The elements with numbers for NaN and the infinities, which by default become the finite
    extremes.
    """
    return wrap(_nan_to_num(_to.array(x), _to.plain(nan), _to.plain(posinf), _to.plain(neginf)))


_nanmax = Operation("nanmax", current_gpu)


def nanmax(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The largest element that is not NaN."""
    return wrap(_nanmax(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_nanmean = Operation("nanmean", current_gpu)


def nanmean(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The mean of the elements that are not NaN."""
    return wrap(_nanmean(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_nanmedian = Operation("nanmedian", current_gpu)


def nanmedian(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The median of the elements that are not NaN."""
    return wrap(_nanmedian(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_nanmin = Operation("nanmin", current_gpu)


def nanmin(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The smallest element that is not NaN."""
    return wrap(_nanmin(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_nanquantile = Operation("nanquantile", current_gpu)


def nanquantile(
    x: ArrayLike, q: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None
) -> ndarray:
    """The quantile `q` of the elements that are not NaN. A list of them adds a first axis."""
    return wrap(_nanquantile(_to.array(x), _to.plain(q), _to.integers(axis), _to.flag(keepdims)))


_nanstd = Operation("nanstd", current_gpu)


def nanstd(
    x: ArrayLike,
    axis: Ints | None = None,
    keepdims: bool | None = None,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """The standard deviation of the elements that are not NaN."""
    return wrap(
        _nanstd(_to.array(x), _to.integers(axis), _to.flag(keepdims), _to.plain(correction))
    )


_nansum = Operation("nansum", current_gpu)


def nansum(x: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None) -> ndarray:
    """The sum, with NaN counted as zero."""
    return wrap(_nansum(_to.array(x), _to.integers(axis), _to.flag(keepdims)))


_nanvar = Operation("nanvar", current_gpu)


def nanvar(
    x: ArrayLike,
    axis: Ints | None = None,
    keepdims: bool | None = None,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """The variance of the elements that are not NaN, with `n - correction` as its divisor."""
    return wrap(
        _nanvar(_to.array(x), _to.integers(axis), _to.flag(keepdims), _to.plain(correction))
    )


_ndimage_convolve = Operation("ndimage_convolve", current_gpu)


def ndimage_convolve(
    input: ArrayLike,
    weights: ArrayLike,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    origin: Ints | None = None,
    axes: Ints | None = None,
    skip_zeros: bool | None = None,
) -> ndarray:
    """As `ndimage_correlate`, with `weights` reversed. `mode`: "reflect", "constant", "nearest",
    "mirror", "wrap", "grid-constant", "grid-mirror", "grid-wrap".
    """
    return wrap(
        _ndimage_convolve(
            _to.array(input),
            _to.array(weights),
            _to.plain(mode),
            _to.plain(cval),
            _to.integers(origin),
            _to.integers(axes),
            _to.flag(skip_zeros),
        )
    )


_ndimage_correlate = Operation("ndimage_correlate", current_gpu)


def ndimage_correlate(
    input: ArrayLike,
    weights: ArrayLike,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    origin: Ints | None = None,
    axes: Ints | None = None,
    skip_zeros: bool | None = None,
) -> ndarray:
    """The sum of each window's elements times `weights`, in the input's shape and dtype. With
    `skip_zeros`, a weight of 0 hides a NaN or an infinity. `mode`: "reflect", "constant",
    "nearest", "mirror", "wrap", "grid-constant", "grid-mirror", "grid-wrap".
    """
    return wrap(
        _ndimage_correlate(
            _to.array(input),
            _to.array(weights),
            _to.plain(mode),
            _to.plain(cval),
            _to.integers(origin),
            _to.integers(axes),
            _to.flag(skip_zeros),
        )
    )


_negative = Operation("negative", current_gpu)


def negative(x: ArrayLike) -> ndarray:
    """Each element with its sign changed. Integers wrap."""
    return wrap(_negative(_to.operand(x)))


_nextafter = Operation("nextafter", current_gpu)


def nextafter(x: ArrayLike, toward: ArrayLike) -> ndarray:
    """The float next to each element, in the direction of `toward`."""
    return wrap(_nextafter(_to.operand(x, toward), _to.operand(toward, x)))


_nonzero = Operation("nonzero", current_gpu)


def nonzero(x: ArrayLike) -> tuple[ndarray, ...]:
    """For each axis, the coordinates of the nonzero elements."""
    return tuple(map(wrap, _nonzero(_to.array(x))))


_normal = Operation("normal", current_gpu)


def normal(
    seed: SupportsIndex, n: SupportsIndex, shape: Ints, dtype: DTypeLike | None = None
) -> ndarray:
    """The nth draw of a seed, as normal floats."""
    return wrap(
        _normal(_to.integers(seed), _to.integers(n), _to.integers(shape), _to.dtype_name(dtype))
    )._as_array()


_not_equal = Operation("not_equal", current_gpu)


def not_equal(x: ArrayLike, other: ArrayLike) -> ndarray:
    """Whether each pair of elements differs. NaN differs from everything."""
    return wrap(_not_equal(_to.operand(x, other), _to.operand(other, x)))


_ones = Operation("ones", current_gpu)


def ones(shape: Ints, dtype: DTypeLike | None = None) -> ndarray:
    """An array of ones."""
    return wrap(_ones(_to.integers(shape), _to.dtype_name(dtype)))._as_array()


_ones_like = Operation("ones_like", current_gpu)


def ones_like(x: ArrayLike, dtype: DTypeLike | None = None) -> ndarray:
    """Ones in the shape of an array."""
    return wrap(_ones_like(_to.array(x), _to.dtype_name(dtype)))._as_array()


_outer = Operation("outer", current_gpu)


def outer(x1: ArrayLike, x2: ArrayLike) -> ndarray:
    """The matrix of each element of one vector times each of another."""
    return wrap(_outer(_to.array(x1), _to.array(x2)))


_pad = Operation("pad", current_gpu)


def pad(
    x: ArrayLike,
    pad_width: ArrayLike,
    mode: str | None = None,
    constant_values: Scalar | None = None,
) -> ndarray:
    """Adds elements before and after along each axis. `mode`: "constant", "edge", "wrap",
    "reflect", "symmetric".
    """
    return wrap(
        _pad(_to.array(x), _to.plain(pad_width), _to.plain(mode), _to.plain(constant_values))
    )


_partition = Operation("partition", current_gpu)


def partition(x: ArrayLike, kth: Ints, axis: SupportsIndex | None = None) -> ndarray:
    """The elements of each line, with the one of each rank in `kth` in its sorted place, no
    larger one before it and no smaller one after.
    """
    return wrap(_partition(_to.array(x), _to.integers(kth), _to.integers(axis)))


_permutation = Operation("permutation", current_gpu)


def permutation(seed: SupportsIndex, n: SupportsIndex, length: SupportsIndex) -> ndarray:
    """The nth draw of a seed, as a permutation."""
    return wrap(_permutation(_to.integers(seed), _to.integers(n), _to.integers(length)))


_permute_dims = Operation("permute_dims", current_gpu)


def permute_dims(x: ArrayLike, axes: Ints | None = None) -> ndarray:
    """Reorders the axes; by default, reverses them."""
    return wrap(_permute_dims(_to.array(x), _to.integers(axes)))


_pinv = Operation("pinv", current_gpu)


def pinv(x: ArrayLike, rtol: ArrayLike | None = None) -> ndarray:
    """The pseudo-inverse. Singular values up to `rtol` times the largest count as zero; by
    default 1e-15, or `min(m, n)` times the ε of float64 if that is more.
    """
    return wrap(_pinv(_to.array(x), _to.operand(rtol, x)))


_poisson = Operation("poisson", current_gpu)


def poisson(
    seed: SupportsIndex, draw: SupportsIndex, lam: ArrayLike, size: Ints | None = None
) -> ndarray:
    """A draw of a seed, as Poisson-distributed counts."""
    return wrap(
        _poisson(_to.integers(seed), _to.integers(draw), _to.operand(lam), _to.integers(size))
    )._as_array()


_polar = Operation("polar", current_gpu)


def polar(x: ArrayLike, angle: ArrayLike) -> ndarray:
    """The complex numbers with these magnitudes, at `angle`."""
    return wrap(_polar(_to.operand(x, angle), _to.operand(angle, x)))


_positive = Operation("positive", current_gpu)


def positive(x: ArrayLike) -> ndarray:
    """Each element as it is."""
    return wrap(_positive(_to.operand(x)))


_pow = Operation("pow", current_gpu)


def pow(x: ArrayLike, exponent: ArrayLike) -> ndarray:
    """Each element to a power. A negative power of an integer is rounded toward zero."""
    return wrap(_pow(_to.operand(x, exponent), _to.operand(exponent, x)))


_prod = Operation("prod", current_gpu)


def prod(
    x: ArrayLike,
    axis: Ints | None = None,
    keepdims: bool | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """The product, in the dtype of a sum."""
    return wrap(_prod(_to.array(x), _to.integers(axis), _to.flag(keepdims), _to.dtype_name(dtype)))


_qr = Operation("qr", current_gpu)


def qr(x: ArrayLike, mode: str | None = None) -> tuple[ndarray, ndarray]:
    """`Q` with orthonormal columns and the upper triangle `R` with `Q R = x`. `mode`: "reduced",
    "complete".
    """
    handles = _qr(_to.array(x), _to.plain(mode))
    return wrap(handles[0]), wrap(handles[1])


_quantile = Operation("quantile", current_gpu)


def quantile(
    x: ArrayLike, q: ArrayLike, axis: Ints | None = None, keepdims: bool | None = None
) -> ndarray:
    """The linearly interpolated quantile `q`, from 0 to 1. A list of them adds a first axis."""
    return wrap(_quantile(_to.array(x), _to.plain(q), _to.integers(axis), _to.flag(keepdims)))


_random_beta = Operation("random_beta", current_gpu)


def random_beta(
    seed: SupportsIndex,
    draw: SupportsIndex,
    a: ArrayLike,
    b: ArrayLike,
    size: Ints | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """A draw of a seed, as beta-distributed floats."""
    return wrap(
        _random_beta(
            _to.integers(seed),
            _to.integers(draw),
            _to.operand(a, b),
            _to.operand(b, a),
            _to.integers(size),
            _to.dtype_name(dtype),
        )
    )._as_array()


_random_gamma = Operation("random_gamma", current_gpu)


def random_gamma(
    seed: SupportsIndex,
    draw: SupportsIndex,
    shape: ArrayLike,
    scale: ArrayLike | None = None,
    size: Ints | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """A draw of a seed, as gamma-distributed floats."""
    return wrap(
        _random_gamma(
            _to.integers(seed),
            _to.integers(draw),
            _to.operand(shape, scale),
            _to.operand(scale, shape),
            _to.integers(size),
            _to.dtype_name(dtype),
        )
    )._as_array()


_real = Operation("real", current_gpu)


def real(x: ArrayLike) -> ndarray:
    """The real part of each element."""
    return wrap(_real(_to.operand(x)))


_reciprocal = Operation("reciprocal", current_gpu)


def reciprocal(x: ArrayLike) -> ndarray:
    """One divided by each element."""
    return wrap(_reciprocal(_to.operand(x)))


_remainder = Operation("remainder", current_gpu)


def remainder(x: ArrayLike, other: ArrayLike) -> ndarray:
    """What `floor_divide` leaves over. It has the sign of the divisor."""
    return wrap(_remainder(_to.operand(x, other), _to.operand(other, x)))


_repeat = Operation("repeat", current_gpu)


def repeat(x: ArrayLike, repeats: SupportsIndex, axis: SupportsIndex | None = None) -> ndarray:
    """Repeats each element along an axis; by default, of the flattened array."""
    return wrap(_repeat(_to.array(x), _to.integers(repeats), _to.integers(axis)))


_repeat_by = Operation("repeat_by", current_gpu)


def repeat_by(x: ArrayLike, counts: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """Repeats each subarray along an axis as often as `counts` says."""
    return wrap(_repeat_by(_to.array(x), _to.array(counts), _to.integers(axis)))


_reshape = Operation("reshape", current_gpu)


def reshape(x: ArrayLike, shape: Ints) -> ndarray:
    """The same elements, in row-major order, under another shape. One length may be -1."""
    return wrap(_reshape(_to.array(x), _to.integers(shape)))


_rfft = Operation("rfft", current_gpu)


def rfft(
    x: ArrayLike,
    n: SupportsIndex | None = None,
    axis: SupportsIndex | None = None,
    norm: str | None = None,
) -> ndarray:
    """The first `n / 2 + 1` elements of the transform of a real array. `norm`: "backward",
    "ortho", "forward".
    """
    return wrap(_rfft(_to.array(x), _to.integers(n), _to.integers(axis), _to.plain(norm)))


_rfftfreq = Operation("rfftfreq", current_gpu)


def rfftfreq(
    n: SupportsIndex, d: SupportsFloat | None = None, dtype: DTypeLike | None = None
) -> ndarray:
    """As `fftfreq`, for the elements that `rfft` gives."""
    return wrap(_rfftfreq(_to.integers(n), _to.plain(d), _to.dtype_name(dtype)))


_rfftn = Operation("rfftn", current_gpu)


def rfftn(
    x: ArrayLike, s: Ints | None = None, axes: Ints | None = None, norm: str | None = None
) -> ndarray:
    """`rfft` along the last of the axes, and `fft` along the others. `norm`: "backward",
    "ortho", "forward".
    """
    return wrap(_rfftn(_to.array(x), _to.integers(s), _to.integers(axes), _to.plain(norm)))


_rms_norm = Operation("rms_norm", current_gpu)


def rms_norm(x: ArrayLike, axis: Ints | None = None, eps: SupportsFloat | None = None) -> ndarray:
    """`x / sqrt(mean(x²) + eps)` along the axes."""
    return wrap(_rms_norm(_to.array(x), _to.integers(axis), _to.plain(eps)))


_roll = Operation("roll", current_gpu)


def roll(x: ArrayLike, shift: Ints, axis: Ints | None = None) -> ndarray:
    """Shifts elements along axes; those that leave at one end come back at the other."""
    return wrap(_roll(_to.array(x), _to.integers(shift), _to.integers(axis)))


_round = Operation("round", current_gpu)


def round(x: ArrayLike) -> ndarray:
    """Each element rounded to the nearest whole number, halves to the even one."""
    return wrap(_round(_to.operand(x)))


_rsqrt = Operation("rsqrt", current_gpu)


def rsqrt(x: ArrayLike) -> ndarray:
    """One divided by the square root of each element."""
    return wrap(_rsqrt(_to.operand(x)))


_scatter_add = Operation("scatter_add", current_gpu)


def scatter_add(x: ArrayLike, index: object, values: ArrayLike) -> ndarray:
    """The array with `values` added at `index`. A repeated position gets them all."""
    return wrap(_scatter_add(_to.array(x), _to.index(index), _to.operand(values, x)))


_scatter_add_unordered = Operation("scatter_add_unordered", current_gpu)


def scatter_add_unordered(x: ArrayLike, index: object, values: ArrayLike) -> ndarray:
    """As `scatter_add`, but faster for floats in a large array. The last bits may differ between
    runs.
    """
    return wrap(_scatter_add_unordered(_to.array(x), _to.index(index), _to.operand(values, x)))


_scatter_max = Operation("scatter_max", current_gpu)


def scatter_max(x: ArrayLike, index: object, values: ArrayLike) -> ndarray:
    """The array, raised to `values` at `index`."""
    return wrap(_scatter_max(_to.array(x), _to.index(index), _to.operand(values, x)))


_scatter_min = Operation("scatter_min", current_gpu)


def scatter_min(x: ArrayLike, index: object, values: ArrayLike) -> ndarray:
    """The array, lowered to `values` at `index`."""
    return wrap(_scatter_min(_to.array(x), _to.index(index), _to.operand(values, x)))


_searchsorted = Operation("searchsorted", current_gpu)


def searchsorted(x1: ArrayLike, x2: ArrayLike, side: str | None = None) -> ndarray:
    """For each of `x2`, the place in the sorted vector `x1` at which it belongs. `side`: "left",
    "right".
    """
    return wrap(_searchsorted(_to.array(x1), _to.operand(x2, x1), _to.plain(side)))


_segment_max = Operation("segment_max", current_gpu)


def segment_max(x: ArrayLike, segment_ids: ArrayLike, num_segments: SupportsIndex) -> ndarray:
    """The maximum of the subarrays that share each id."""
    return wrap(_segment_max(_to.array(x), _to.array(segment_ids), _to.integers(num_segments)))


_segment_mean = Operation("segment_mean", current_gpu)


def segment_mean(x: ArrayLike, segment_ids: ArrayLike, num_segments: SupportsIndex) -> ndarray:
    """The mean of the subarrays that share each id."""
    return wrap(_segment_mean(_to.array(x), _to.array(segment_ids), _to.integers(num_segments)))


_segment_min = Operation("segment_min", current_gpu)


def segment_min(x: ArrayLike, segment_ids: ArrayLike, num_segments: SupportsIndex) -> ndarray:
    """The minimum of the subarrays that share each id."""
    return wrap(_segment_min(_to.array(x), _to.array(segment_ids), _to.integers(num_segments)))


_segment_prod = Operation("segment_prod", current_gpu)


def segment_prod(x: ArrayLike, segment_ids: ArrayLike, num_segments: SupportsIndex) -> ndarray:
    """The product of the subarrays that share each id."""
    return wrap(_segment_prod(_to.array(x), _to.array(segment_ids), _to.integers(num_segments)))


_segment_sum = Operation("segment_sum", current_gpu)


def segment_sum(x: ArrayLike, segment_ids: ArrayLike, num_segments: SupportsIndex) -> ndarray:
    """The sum of the subarrays that share each id."""
    return wrap(_segment_sum(_to.array(x), _to.array(segment_ids), _to.integers(num_segments)))


_sigmoid = Operation("sigmoid", current_gpu)


def sigmoid(x: ArrayLike) -> ndarray:
    """The logistic function of each element: 1 / (1 + e^-x)."""
    return wrap(_sigmoid(_to.operand(x)))


_sign = Operation("sign", current_gpu)


def sign(x: ArrayLike) -> ndarray:
    """Each element divided by its magnitude, or zero. NaN stays NaN."""
    return wrap(_sign(_to.operand(x)))


_signbit = Operation("signbit", current_gpu)


def signbit(x: ArrayLike) -> ndarray:
    """Whether the sign bit of each element is set, as it is for -0."""
    return wrap(_signbit(_to.operand(x)))


_silu = Operation("silu", current_gpu)


def silu(x: ArrayLike) -> ndarray:
    """Each element times its sigmoid."""
    return wrap(_silu(_to.array(x)))


_sin = Operation("sin", current_gpu)


def sin(x: ArrayLike) -> ndarray:
    """The sine of each angle, in radians."""
    return wrap(_sin(_to.operand(x)))


_sinh = Operation("sinh", current_gpu)


def sinh(x: ArrayLike) -> ndarray:
    """The hyperbolic sine of each element."""
    return wrap(_sinh(_to.operand(x)))


_slice = Operation("slice", current_gpu)


def slice(x: ArrayLike, index: object) -> ndarray:
    """The elements that an index selects."""
    return wrap(_slice(_to.array(x), _to.index(index)))


_sliding_window_view = Operation("sliding_window_view", current_gpu)


def sliding_window_view(
    x: ArrayLike,
    window_shape: Ints,
    axis: Ints | None = None,
    step: Ints | None = None,
    dilation: Ints | None = None,
) -> ndarray:
    """A view of every window that fits, with the window's own axes last."""
    return wrap(
        _sliding_window_view(
            _to.array(x),
            _to.integers(window_shape),
            _to.integers(axis),
            _to.integers(step),
            _to.integers(dilation),
        )
    )


_slogdet = Operation("slogdet", current_gpu)


def slogdet(x: ArrayLike) -> tuple[ndarray, ndarray]:
    """The sign of each determinant, and the logarithm of its magnitude."""
    handles = _slogdet(_to.array(x))
    return wrap(handles[0]), wrap(handles[1])


_sobel = Operation("sobel", current_gpu)


def sobel(
    input: ArrayLike,
    axis: SupportsIndex | None = None,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    axes: Ints | None = None,
) -> ndarray:
    """The difference `[-1, 0, 1]` along `axis`, smoothed by `[1, 2, 1]` along the other `axes`.
    `mode`: "reflect", "constant", "nearest", "mirror", "wrap", "grid-constant", "grid-
    mirror", "grid-wrap".
    """
    return wrap(
        _sobel(
            _to.array(input),
            _to.integers(axis),
            _to.plain(mode),
            _to.plain(cval),
            _to.integers(axes),
        )
    )


_sobol = Operation("sobol", current_gpu)


def sobol(
    seed: SupportsIndex,
    draw: SupportsIndex,
    n: SupportsIndex,
    d: SupportsIndex,
    scramble: bool | None = None,
    start: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """A draw of a seed, as Sobol points."""
    return wrap(
        _sobol(
            _to.integers(seed),
            _to.integers(draw),
            _to.integers(n),
            _to.integers(d),
            _to.flag(scramble),
            _to.integers(start),
            _to.dtype_name(dtype),
        )
    )


_softmax = Operation("softmax", current_gpu)


def softmax(x: ArrayLike, axis: Ints | None = None) -> ndarray:
    """The exponentials, each divided by their sum along the axes."""
    return wrap(_softmax(_to.array(x), _to.integers(axis)))


_solve = Operation("solve", current_gpu)


def solve(x1: ArrayLike, x2: ArrayLike) -> ndarray:
    """The solution of `x1 X = x2`, where `x2` is one vector or a stack of matrices."""
    return wrap(_solve(_to.array(x1), _to.array(x2)))


_solve_triangular = Operation("solve_triangular", current_gpu)


def solve_triangular(
    a: ArrayLike, b: ArrayLike, lower: bool | None = None, unit_diagonal: bool | None = None
) -> ndarray:
    """`solve` with one triangle of `a`."""
    return wrap(
        _solve_triangular(_to.array(a), _to.array(b), _to.flag(lower), _to.flag(unit_diagonal))
    )


_solve_with_status = Operation("solve_with_status", current_gpu)


def solve_with_status(x1: ArrayLike, x2: ArrayLike) -> tuple[ndarray, ndarray]:
    """`solve`, and for each matrix whether it succeeded. The others give NaN, and no error."""
    handles = _solve_with_status(_to.array(x1), _to.array(x2))
    return wrap(handles[0]), wrap(handles[1])


_sort = Operation("sort", current_gpu)


def sort(
    x: ArrayLike,
    axis: SupportsIndex | None = None,
    descending: bool | None = None,
    stable: bool | None = None,
) -> ndarray:
    """The elements of each line along an axis, in order. NaN is the largest."""
    return wrap(_sort(_to.array(x), _to.integers(axis), _to.flag(descending), _to.flag(stable)))


_sort_by_key = Operation("sort_by_key", current_gpu)


def sort_by_key(
    x: ArrayLike, keys: ArrayLike, axis: SupportsIndex | None = None, descending: bool | None = None
) -> ndarray:
    """The elements of each line in the order of `keys`."""
    return wrap(
        _sort_by_key(_to.array(x), _to.array(keys), _to.integers(axis), _to.flag(descending))
    )


_sqrt = Operation("sqrt", current_gpu)


def sqrt(x: ArrayLike) -> ndarray:
    """The square root of each element."""
    return wrap(_sqrt(_to.operand(x)))


_square = Operation("square", current_gpu)


def square(x: ArrayLike) -> ndarray:
    """Each element times itself."""
    return wrap(_square(_to.operand(x)))


_squeeze = Operation("squeeze", current_gpu)


def squeeze(x: ArrayLike, axis: Ints | None = None) -> ndarray:
    """Removes axes of length 1."""
    return wrap(_squeeze(_to.array(x), _to.integers(axis)))


_stack = Operation("stack", current_gpu)


def stack(arrays: Iterable[ArrayLike], axis: SupportsIndex | None = None) -> ndarray:
    """Joins arrays of one shape along a new axis."""
    return wrap(_stack(_to.arrays(arrays), _to.integers(axis)))


_std = Operation("std", current_gpu)


def std(
    x: ArrayLike,
    axis: Ints | None = None,
    keepdims: bool | None = None,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """The standard deviation: the square root of the variance."""
    return wrap(_std(_to.array(x), _to.integers(axis), _to.flag(keepdims), _to.plain(correction)))


_stft = Operation("stft", current_gpu)


def stft(
    x: ArrayLike,
    fs: SupportsFloat | None = None,
    window: str | ArrayLike | None = None,
    nperseg: SupportsIndex | None = None,
    noverlap: SupportsIndex | None = None,
    nfft: SupportsIndex | None = None,
    return_onesided: bool | None = None,
    boundary: str | None = None,
    padded: bool | None = None,
    axis: SupportsIndex | None = None,
    scaling: str | None = None,
) -> ndarray:
    """The spectrum of each frame of `nperseg` samples (by default 256, or the window's): SciPy's
    `Zxx` alone. `window`: "boxcar", "bartlett", "hann", "hamming", "blackman",
    "blackmanharris", "nuttall", "flattop". `boundary`: "zeros", "constant", "even", "odd",
    "none". `scaling`: "spectrum", "psd".
    """
    return wrap(
        _stft(
            _to.array(x),
            _to.plain(fs),
            _to.word_or_array(window),
            _to.integers(nperseg),
            _to.integers(noverlap),
            _to.integers(nfft),
            _to.flag(return_onesided),
            _to.plain(boundary),
            _to.flag(padded),
            _to.integers(axis),
            _to.plain(scaling),
        )
    )


_stop_gradient = Operation("stop_gradient", current_gpu)


def stop_gradient(x: ArrayLike) -> ndarray:
    """The same elements, which `grad` and its like take for constants."""
    return wrap(_stop_gradient(_to.array(x)))


_subtract = Operation("subtract", current_gpu)


def subtract(x: ArrayLike, other: ArrayLike) -> ndarray:
    """The difference of each pair of elements. Integers wrap."""
    return wrap(_subtract(_to.operand(x, other), _to.operand(other, x)))


_sum = Operation("sum", current_gpu)


def sum(
    x: ArrayLike,
    axis: Ints | None = None,
    keepdims: bool | None = None,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """The sum, in `dtype`. Without one, integers give at least 32 bits, and overflowing them is
    an error.
    """
    return wrap(_sum(_to.array(x), _to.integers(axis), _to.flag(keepdims), _to.dtype_name(dtype)))


_svd = Operation("svd", current_gpu)


def svd(x: ArrayLike, full_matrices: bool | None = None) -> tuple[ndarray, ndarray, ndarray]:
    """`U`, the descending singular values and `Vᴴ` of each matrix."""
    handles = _svd(_to.array(x), _to.flag(full_matrices))
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2])


_svdvals = Operation("svdvals", current_gpu)


def svdvals(x: ArrayLike) -> ndarray:
    """The singular values of `svd` alone."""
    return wrap(_svdvals(_to.array(x)))


_take = Operation("take", current_gpu)


def take(x: ArrayLike, indices: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """The subarrays at `indices` along an axis; by default, of the flattened array."""
    return wrap(_take(_to.array(x), _to.array(indices), _to.integers(axis)))


_take_along_axis = Operation("take_along_axis", current_gpu)


def take_along_axis(x: ArrayLike, indices: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """From each line along an axis, the elements that the same line of `indices` names."""
    return wrap(_take_along_axis(_to.array(x), _to.array(indices), _to.integers(axis)))


_tan = Operation("tan", current_gpu)


def tan(x: ArrayLike) -> ndarray:
    """The tangent of each angle, in radians."""
    return wrap(_tan(_to.operand(x)))


_tanh = Operation("tanh", current_gpu)


def tanh(x: ArrayLike) -> ndarray:
    """The hyperbolic tangent of each element."""
    return wrap(_tanh(_to.operand(x)))


_tensordot = Operation("tensordot", current_gpu)


def tensordot(x1: ArrayLike, x2: ArrayLike, axes: ArrayLike | None = None) -> ndarray:
    """Sums the products over so many axes at the end of `x1` and the start of `x2`, or over two
    lists of axes.
    """
    return wrap(_tensordot(_to.array(x1), _to.array(x2), _to.plain(axes)))


_tile = Operation("tile", current_gpu)


def tile(x: ArrayLike, repetitions: Ints) -> ndarray:
    """Repeats the whole array along each axis."""
    return wrap(_tile(_to.array(x), _to.integers(repetitions)))


_top_k = Operation("top_k", current_gpu)


def top_k(
    x: ArrayLike, k: SupportsIndex, axis: SupportsIndex | None = None
) -> tuple[ndarray, ndarray]:
    """The `k` largest elements along an axis, from the largest down, and their positions."""
    handles = _top_k(_to.array(x), _to.integers(k), _to.integers(axis))
    return wrap(handles[0]), wrap(handles[1])


_trace = Operation("trace", current_gpu)


def trace(
    x: ArrayLike, offset: SupportsIndex | None = None, dtype: DTypeLike | None = None
) -> ndarray:
    """The sum of each diagonal."""
    return wrap(_trace(_to.array(x), _to.integers(offset), _to.dtype_name(dtype)))


_trapezoid = Operation("trapezoid", current_gpu)


def trapezoid(
    y: ArrayLike,
    x: ArrayLike | None = None,
    dx: SupportsFloat | None = None,
    axis: SupportsIndex | None = None,
) -> ndarray:
    """The integral by the trapezoidal rule, of samples at the coordinates `x` or else `dx`
    apart.
    """
    return wrap(_trapezoid(_to.array(y), _to.array(x), _to.plain(dx), _to.integers(axis)))


_tril = Operation("tril", current_gpu)


def tril(x: ArrayLike, k: SupportsIndex | None = None) -> ndarray:
    """Zeroes the elements above the `k`th diagonal."""
    return wrap(_tril(_to.array(x), _to.integers(k)))


_triu = Operation("triu", current_gpu)


def triu(x: ArrayLike, k: SupportsIndex | None = None) -> ndarray:
    """Zeroes the elements below the `k`th diagonal."""
    return wrap(_triu(_to.array(x), _to.integers(k)))


_trunc = Operation("trunc", current_gpu)


def trunc(x: ArrayLike) -> ndarray:
    """Each element rounded toward zero."""
    return wrap(_trunc(_to.operand(x)))


_uniform = Operation("uniform", current_gpu)


def uniform(
    seed: SupportsIndex, n: SupportsIndex, shape: Ints, dtype: DTypeLike | None = None
) -> ndarray:
    """The nth draw of a seed, as uniform floats."""
    return wrap(
        _uniform(_to.integers(seed), _to.integers(n), _to.integers(shape), _to.dtype_name(dtype))
    )._as_array()


_uniform_filter = Operation("uniform_filter", current_gpu)


def uniform_filter(
    input: ArrayLike,
    size: Ints | None = None,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    origin: Ints | None = None,
    axes: Ints | None = None,
) -> ndarray:
    """The mean of the window around each element. `mode`: "reflect", "constant", "nearest",
    "mirror", "wrap", "grid-constant", "grid-mirror", "grid-wrap".
    """
    return wrap(
        _uniform_filter(
            _to.array(input),
            _to.integers(size),
            _to.plain(mode),
            _to.plain(cval),
            _to.integers(origin),
            _to.integers(axes),
        )
    )


_unique_all = Operation("unique_all", current_gpu)


def unique_all(x: ArrayLike) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """The distinct elements, where each first occurs, the position among them of each element,
    and their counts.
    """
    handles = _unique_all(_to.array(x))
    return wrap(handles[0]), wrap(handles[1]), wrap(handles[2]), wrap(handles[3])


_unique_counts = Operation("unique_counts", current_gpu)


def unique_counts(x: ArrayLike) -> tuple[ndarray, ndarray]:
    """The distinct elements, and how often each occurs."""
    handles = _unique_counts(_to.array(x))
    return wrap(handles[0]), wrap(handles[1])


_unique_inverse = Operation("unique_inverse", current_gpu)


def unique_inverse(x: ArrayLike) -> tuple[ndarray, ndarray]:
    """The distinct elements, and the position among them of each element."""
    handles = _unique_inverse(_to.array(x))
    return wrap(handles[0]), wrap(handles[1])


_unique_values = Operation("unique_values", current_gpu)


def unique_values(x: ArrayLike) -> ndarray:
    """The distinct elements, in order."""
    return wrap(_unique_values(_to.array(x)))


_unstack = Operation("unstack", current_gpu)


def unstack(x: ArrayLike, axis: SupportsIndex | None = None) -> tuple[ndarray, ...]:
    """The subarrays at each position along an axis."""
    return tuple(map(wrap, _unstack(_to.array(x), _to.integers(axis))))


_var = Operation("var", current_gpu)


def var(
    x: ArrayLike,
    axis: Ints | None = None,
    keepdims: bool | None = None,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """The variance, with `n - correction` as its divisor."""
    return wrap(_var(_to.array(x), _to.integers(axis), _to.flag(keepdims), _to.plain(correction)))


_vecdot = Operation("vecdot", current_gpu)


def vecdot(x1: ArrayLike, x2: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """The dot product along an axis, with `x1` conjugated."""
    return wrap(_vecdot(_to.array(x1), _to.array(x2), _to.integers(axis)))


_vector_norm = Operation("vector_norm", current_gpu)


def vector_norm(
    x: ArrayLike,
    axis: Ints | None = None,
    keepdims: bool | None = None,
    ord: SupportsFloat | None = None,
) -> ndarray:
    """The `ord`-norm over some axes; by default, the Euclidean length of all."""
    return wrap(_vector_norm(_to.array(x), _to.integers(axis), _to.flag(keepdims), _to.plain(ord)))


_view = Operation("view", current_gpu)


def view(x: ArrayLike, dtype: DTypeLike) -> ndarray:
    """The same bytes as elements of another dtype. The last axis grows or shrinks to fit."""
    return wrap(_view(_to.array(x), _to.dtype_name(dtype)))


_where = Operation("where", current_gpu)


def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike) -> ndarray:
    """Elements of `x1` where this array is nonzero, and of `x2` elsewhere."""
    return wrap(
        _where(_to.array(condition), _to.operand(x1, condition, x2), _to.operand(x2, condition, x1))
    )


_xlogy = Operation("xlogy", current_gpu)


def xlogy(x: ArrayLike, y: ArrayLike) -> ndarray:
    """Each element times the logarithm of `y`. Zero gives zero, unless `y` is NaN."""
    return wrap(_xlogy(_to.operand(x, y), _to.operand(y, x)))


_zeros = Operation("zeros", current_gpu)


def zeros(shape: Ints, dtype: DTypeLike | None = None) -> ndarray:
    """An array of zeros."""
    return wrap(_zeros(_to.integers(shape), _to.dtype_name(dtype)))._as_array()


_zeros_like = Operation("zeros_like", current_gpu)


def zeros_like(x: ArrayLike, dtype: DTypeLike | None = None) -> ndarray:
    """Zeros in the shape of an array."""
    return wrap(_zeros_like(_to.array(x), _to.dtype_name(dtype)))._as_array()


_zoom = Operation("zoom", current_gpu)


def zoom(
    input: ArrayLike,
    zoom: ArrayLike,
    order: SupportsIndex | None = None,
    mode: str | None = None,
    cval: SupportsFloat | None = None,
    grid_mode: bool | None = None,
) -> ndarray:
    """The input with each length multiplied by its factor. Give `order` 0 or 1. `mode`:
    "reflect", "constant", "nearest", "mirror", "wrap", "grid-constant", "grid-mirror", "grid-
    wrap".
    """
    return wrap(
        _zoom(
            _to.array(input),
            _to.plain(zoom),
            _to.integers(order),
            _to.plain(mode),
            _to.plain(cval),
            _to.flag(grid_mode),
        )
    )
