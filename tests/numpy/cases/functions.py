"""The table of functions whose derivatives and batches are checked."""

import numpy as np

from .formulas import below, distinct, dominant, fixed, holding, mask, matrices, on, rising, within

R, C, RC = "float64", "complex128", "float64 complex128"


def each(formula: str, words: str) -> list[str]:
    return [formula.replace("#", word) for word in words.split()]


def together(formula: str, words: str, count: int = 4) -> list[str]:
    """Several results in one function, whose kernels they share."""
    parts = each(formula, words)
    return [", ".join(parts[k : k + count]) for k in range(0, len(parts), count)]


ANYWHERE = "negative positive abs square reciprocal real imag conj angle exp exp2 expm1 sin "
ANYWHERE += "cos atan sinh cosh tanh asinh"
POSITIVE = "sqrt log log1p log2 log10"
UNIT = "tan asin acos atanh"

# fmt: off
# One rule batches all of these, so only their derivatives are checked.
ELEMENTWISE = [
    *on(R, *together("#(x)", f"{ANYWHERE} sign floor ceil round trunc cbrt sigmoid erf erfc expit i0 i1"), x=(3,)),
    *on(R, *together("#(x)", f"{POSITIVE} rsqrt {UNIT} erfinv logit"), "acosh(x + 1)", x=within(0.2, 0.8, 3)),
    *on(R, *each("#(x)", "gamma lgamma digamma"), x=within(0.3, 14, 4)),
    *on(R, *each("#(x)", "gamma lgamma digamma"), x=within(-2.8, -2.2, 2)),
    *on(C, *together("#(x)", f"{ANYWHERE} {POSITIVE} {UNIT}", 3), x=(4,)),
    *on(C, "sign(x)", x=(4,), unlike_jax="JAX takes it for a constant"),
    *on(C, "acosh(x), acosh(0 - x)", x=(2,), unlike_jax="JAX has the wrong sign in the left half plane"),
    *on(RC, *together("#(x, y)", "add subtract multiply divide"), "fma(x, y, z)",
        "x ** 2, x ** 3, x ** -1, 2 ** x", x=(2, 1), y=(3,), z=()),
    *on(R, *together("#(x, y)", "maximum minimum copysign hypot logaddexp atan2 complex", 3),
        "polar(x, y)", "clip(x, y, z)", "xlogy(x, abs(y))", "abs(x) ** y", "abs(x) ** 0.5",
        "nextafter(x, y)", x=(4, 1), y=(3,), z=(4, 3)),
    *on(C, "x ** y", "x ** 0.5", x=(2, 1), y=(3,)),
    *on(R, "remainder(x, y), remainder(0 - x, y), floor_divide(x, y)", x=within(3.2, 3.8, 2, 1), y=within(1.4, 1.55, 3)),
]

POINTWISE = [
    *on(RC, "sin(x) * y + z", "where(m, x, y * y)", x=(3, 1), y=(4,), z=(), m=mask(3, 4)),
    *on(R, "x * y, x > y, astype(x, 'int32')", "astype(x, 'complex128') * 2j", "astype(x, 'float32')",
        "x * i",  "x, x, y", x=(3,), y=(3,), i=below(5, 3)),
    *on(C, "x * r, r / x", x=(3,), r=within(1, 2, 4, 1)),
    *on(R, "nan_to_num(x)", x=holding(np.nan, 1, 3)),
]

VIEWS = [
    *on(R, "x[1:, ::-2]", "x[-1, None, 1]", "flip(x), matrix_transpose(x)", "reshape(x, (4, 3))",
        "reshape(matrix_transpose(x), (2, 6))[:, 1::2]", "reshape(x, (12,))[1:11:3]",
        "reshape(reshape(x, (12,))[1:11], (2, 5))[::-1, 1:]", "broadcast_to(x[:, None, ::-1], (2, 3, 5, 4))",
        "broadcast_to(x[1, 2], (3,))", "reshape(broadcast_to(x[0], (3, 4)), (12,))",
        "linalg.diagonal(x, offset=1), linalg.trace(x)", "linalg.diagonal(x[::-1])", "unstack(x)", "x[:, 1:] * x[:, :-1]",
        "sliding_window_view(x, (2, 3))", "sliding_window_view(x[:, ::-1], 2, axis=1, step=2)",
        "sliding_window_view(reshape(x, (12,)), 3, axis=0, step=2, dilation=3)",
        "sliding_window_view(reshape(x, (12,)), 4, axis=0, step=3)[::-1, ::-1]",
        "sliding_window_view(sliding_window_view(x, 3, axis=1), 2, axis=2)",
        "linalg.diagonal(sliding_window_view(x, 2, axis=1))",
        "tile(x, (2, 2))", "repeat(x, 2, axis=0)", "tril(x, k=1), triu(x)", "diff(x, n=2)",
        "concat([x, y, x], axis=0)", "stack([x[0], y[1]], axis=1)", "meshgrid(x[0], y[:, 0])",
        "roll(x, (1, -6), axis=(0, 1))", "roll(x, 5)", "fft.fftshift(x)",
        *each("pad(x, ((1, 2), (0, 3)), mode='#')", "constant edge wrap reflect symmetric"),
        *each("pad(y, ((5, 6), (0, 1)), mode='#')", "edge wrap reflect symmetric"),
        "pad(x, ((1, 0), (2, 1)), constant_values=3.0)", x=(3, 4), y=(2, 4)),
    *on(R, "permute_dims(x, (2, 0, 1))[::2, :, 1:]", "linalg.diagonal(moveaxis(x, 0, -1))", x=(2, 3, 4)),
    *on(C, "x[::-1, 1::2].H", "pad(x, ((1, 2), (0, 3)), mode='reflect')", x=(3, 4)),
]

INDEXING = [
    *on(R, "take(x, i, axis=1)", "take(x, i)", "x[i, j]", "x[::-1, j]", "x[i[0], 1:]", "take_along_axis(x, k, axis=1)",
        "setitem(x, s[1:, ::-2], v)", "setitem(x, s[0], 2.0)", "setitem(x, s[:, 1:], x[:, :-1])",
        "setitem(x, s[:, d], u[:, :3])", "setitem(x, s[m], 2.0)", "setitem(x, s[m], v[0])",
        "setitem(x, s[i, j], u[0])", "setitem(x, s[:, j], u)", "setitem(x, s[::-1, j], u)",
        *each("scatter_#(x, s[:, j], u)", "add add_unordered min max"),
        "scatter_max(x, s[::-1, j], u)", "scatter_add(x, s[i, j], v[0])", "scatter_max(x, s[i, j], u[1])",
        x=(3, 4), u=(3, 5), v=(2,), i=below(3, 5), j=below(4, 5), k=below(4, 3, 2), d=distinct(4, 3), m=mask(3, 4)),
    *on(R, "x[i, :, j]", "x[:, i[:, None], j]", "scatter_add(x, s[i, :, j], u)", x=(2, 3, 4), u=(3,), i=below(2, 5), j=below(4, 5)),
    *on(C, "x[i]", "scatter_add(x, s[i], u)", x=(3,), u=(5,), i=below(3, 5)),
    *on(R, *each("segment_#(x, i, 4)", "sum mean min max prod"), "bincount(i, length=4, weights=x[:, 0])",
        "bincount(i, length=4) * x[0, 0]", "histogram(x[:, 0], bins=4, range=(-2.0, 2.0), weights=x[:, 1])",
        x=(6, 2), i=below(3, 6)),
]

REDUCTIONS = [
    *on(RC, *each("#(x, axis=(0, 2))", "sum mean prod var std linalg.vector_norm"), x=(2, 3, 2)),
    *on(R, "sum(x)", "max(x, axis=0), argmax(x, axis=0)", "min(x, keepdims=True)", "var(x, axis=1, correction=1)",
        "sum(broadcast_to(x, (2, 3, 4)), axis=(0, 1))", "prod(x[::-1, ::2], axis=0)", "x - mean(x, axis=1, keepdims=True)",
        "logsumexp(x, axis=1)", "softmax(x, axis=0)", "softmax(x, axis=1)", "max(abs(x)) * any(x > 0)",
        *each("linalg.vector_norm(x, axis=1, ord=#)", "1.0 3.0 0.5 -1.0 1e999"),
        *each("linalg.matrix_norm(x, ord=#)", "'fro' 1"),
        "average(x, axis=1, weights=w)", "cov(x)", "corrcoef(x)", "gradient(x)", "trapezoid(x, x=w)",
        "median(x, axis=1)", "median(x, axis=0)", "quantile(x, (0.3, 1.0), axis=1)", "quantile(x, 0.6)",
        x=(3, 4), w=within(0.5, 2, 4)),
    *on(RC, "prod(x, axis=1)", "cumulative_prod(x, axis=1)", x=holding(0, 1, 3, 4)),
    *on(R, "prod(x, axis=1)", "cumulative_prod(x, axis=1, reverse=True)", x=holding(0, 2, 3, 4)),
    *on(R, "segment_prod(x, i, 3)", x=holding(0, 3, 6), i=below(3, 6)),
    *on(R, *each("nan#(x, axis=1)", "sum mean var std min max median"), "nanquantile(x, 0.4, axis=1)", x=holding(np.nan, 1, 3, 5)),
    *on(R, "interp(x, p, f)", "interp(x, p, f, left=1.0, right=2.0)", "gradient(f, spacing=[p])", "searchsorted(p, x) * x", x=(6,), p=rising(4), f=(4,)),
]

SCANS = [
    *on(R, *(f"cumulative_{fold}(x, axis={options})" for fold in ("sum", "prod", "min", "max") for options in (
            "0", "1, reverse=True", "1, exclusive=True", "1, segments=m", "1, reverse=True, exclusive=True, segments=m")),
        "cumulative_sum(x, axis=0, include_initial=True)", x=(3, 5), m=mask(3, 5)),
    *on(C, "cumulative_sum(x, axis=0)", "cumulative_prod(x, axis=0)", x=(4,)),
]

ORDER = [
    *on(R, "sort(x)", "sort(x, axis=0, descending=True)", "sort(x[:, ::-2]), argsort(x)", "sort_by_key(x, y)",
        "top_k(x, 2)", "top_k(x, 1, axis=0)", "partition(x, 2)[:, 2]", "sort(partition(x, 2)[:, :2])", x=(3, 5), y=(3, 5)),
]

PRODUCTS = [
    *on(RC, "a @ b", "vecdot(a, v)", a=(3, 4), b=(4, 5), v=(4,)),
    *on(R, "a @ v", "v @ b", "v @ v", "a @ a.H", "t @ b", "a[::-1, ::2] @ b[1:3]", "t[:, None] @ u", "linalg.outer(v, a[0])",
        "tensordot(t, a, axes=((1, 2), (0, 1)))", "einsum('bij,ij,jk->kb', t, a, b)", "einsum('ii,ij->j', a[:, :3], a)",
        "einsum('ij,k->i', a, v)", "broadcast_to(v, (3, 4)) @ b", "kron(a, b[:2, :2])", "linalg.cross(a[:, :3], v[1:])",
        "linalg.matrix_power(a[:, :3], 3)", a=(3, 4), b=(4, 5), v=(4,), t=(2, 3, 4), u=(3, 4, 1)),
    *on(RC, "csr_matmul(d, i, p, (4, 3), v)", "csr_matmul(d, i, p, (4, 3), b)", "csr_to_dense(d, i, p, (4, 3))",
        d=(5,), v=(3,), b=(3, 2), i=fixed(0, 2, 1, 0, 2), p=fixed(0, 2, 2, 3, 5)),
    *on(R, "csr_transpose(d, i, p, (4, 3))[0]", "csr_diagonal(d, i, p, (4, 3))", d=(5,), i=fixed(0, 2, 1, 0, 2), p=fixed(0, 2, 2, 3, 5)),
]

FILTERS = [
    *on(R, *each("convolve(x, v, mode='#')", "full same valid"), *each("correlate(v, x, mode='#')", "same valid"),
        "convolve(x, v, mode='same', method='fft')", "signal.fftconvolve(a, w, mode='valid')",
        *each("signal.convolve(a, w, mode='#')", "full same valid"), "signal.convolve(w, a, mode='same')",
        "signal.correlate2d(a, w, mode='same')", x=(7,), v=(4,), a=(4, 5), w=(2, 3)),
    *on(C, "convolve(x, v, mode='same')", "correlate(x, v, mode='full', method='fft')", x=(5,), v=(2,)),
    *on(R, "conv(x, w)", "conv(x, w, stride=2, padding='same')", "conv(x, w[:, :1], dilation=(1, 2), padding=1, groups=2)",
        "conv(x[:, :, 0], w[:, :, 0], stride=2, padding=1)", "conv_transpose(x, w, stride=2, padding=1, output_padding=1)",
        "max(sliding_window_view(x, (2, 2), axis=(2, 3), step=2), axis=(4, 5))",
        "mean(sliding_window_view(x, (2, 3), axis=(2, 3)), axis=(4, 5))", x=(1, 2, 3, 4), w=(2, 2, 2, 2)),
    *on(R, *each("ndimage.correlate(a, w, mode='#')", "reflect constant nearest mirror wrap"),
        "ndimage.convolve(a, w, origin=(0, 1))", "ndimage.gaussian_filter(a, 0.6)", "ndimage.uniform_filter(a, 3)",
        *each("ndimage.#_filter(a, 3)", "median minimum maximum"), "ndimage.sobel(a)", "ndimage.laplace(a)",
        "ndimage.map_coordinates(a, c, order=1)", "ndimage.map_coordinates(a, c, order=1, mode='nearest')",
        "ndimage.zoom(a, 1.5, order=1)", "ndimage.affine_transform(a, ((0.9, 0.1), (0.2, 0.7)), order=1, mode='nearest')",
        a=(4, 5), w=(2, 3), c=within(0.1, 2.9, 2, 3)),
    *on(R, "gelu(x), gelu(x, approximate=True), silu(x)", "log_softmax(x, axis=1)", "layer_norm(x)", "rms_norm(x, axis=0)", x=(3, 4)),
    *on(R, "attention(q, k, v, causal=True)", "attention(q, k, v, b, scale=0.3)", q=(2, 3, 2), k=(4, 2), v=(4, 3), b=(3, 4)),
    *on(R, "signal.lfilter((1.0, 0.5), (1.0,), x)", "signal.lfilter((1.0,), (1.0, -0.5), x, axis=0)",
        "signal.lfilter_with_state((1.0, 0.5, 0.2), (2.0, -0.5), x, z)", "signal.stft(x[0], nperseg=4)",
        "signal.istft(signal.stft(x[0], nperseg=4) * x[1, :5], nperseg=4)", x=(2, 8), z=(2, 2)),
]

FOURIER = [
    *on(C, *(f"fft.{name}(x{options})" for name in ("fft", "ifft", "irfft", "hfft") for options in (
            "", ", n=3, axis=0, norm='ortho'", ", n=3, norm='forward'")),
        "fft.irfft(x, n=10)", "fft.fftn(x)", "fft.ifftn(x, s=(3, 3), axes=(1, 0))", "fft.irfftn(x)",
        "fft.irfftn(x, s=(3, 5), axes=(0, 1), norm='ortho')", x=(2, 4)),
    *on(R, *(f"fft.{name}(x{options})" for name in ("rfft", "ihfft") for options in (
            "", ", n=3, axis=0, norm='ortho'", ", n=3, norm='forward'")),
        "fft.fft(x)", "fft.rfft(x, n=1)", "fft.rfftn(x)", "fft.rfftn(x, s=(3, 3), axes=(1, 0), norm='forward')", x=(2, 4)),
]

# Vectors are known only up to a phase, on which these results do not depend.
EIGH = "(e := linalg.eigh(a + a.H))[0], e[1] * w @ e[1].H"
SVD = "(f := linalg.svd(a, full_matrices=False))[1], f[0] * w @ f[2], f[0] * w @ f[0].H"
QR = "(f := linalg.qr(a))[0] * (d := sign(linalg.diagonal(f[1])))[..., None, :], conj(d)[..., None] * f[1]"
SQUARE = ["linalg.solve(a, b)", "linalg.inv(a)", "linalg.det(a)", "linalg.slogdet(a)"]

# Matrices of up to 4 rows have kernels of their own.
FACTORS = [
    *on(RC, *SQUARE, QR, SVD, a=matrices(3, 3), b=(3, 2), w=within(1, 2, 3)),
    *on(R, *SQUARE, QR, SVD, a=matrices(2, 5, 5), b=(5, 1), w=within(1, 2, 5)),
    *on(R, "linalg.solve(a, v)", "linalg.solve(a.H, b)", "linalg.matrix_power(a, -2)", "linalg.solve_with_status(a, v)",
        "linalg.svdvals(a)", "linalg.matrix_norm(a, ord='nuc')", a=matrices(3, 3), v=(3,), b=(2, 3, 1)),
    *on(RC, QR, SVD, "linalg.pinv(a)", "linalg.lstsq(a, b)", a=matrices(5, 3), b=(5, 2), w=within(1, 2, 3)),
    *on(RC, QR, SVD, "linalg.pinv(a)", "linalg.lstsq(a, b)[0]", a=matrices(2, 3), b=(2,), w=within(1, 2, 2)),
    *on(R, "linalg.pinv(a @ b, rtol=1e-9)", a=matrices(3, 2), b=matrices(2, 4)),
    *on(RC, "linalg.det(a)", a=matrices(3, 3, lost=1)),
    *on(R, "linalg.det(a)", a=matrices(5, 5, lost=1)),
    *on(RC, "linalg.cholesky(a + a.H)", EIGH, "linalg.eigvalsh(a + a.H)", "linalg.solve_triangular(a, b)",
        a=dominant(3, 3), b=(3, 2), w=within(1, 2, 3)),
    *on(R, "linalg.cholesky(a + a.H)", EIGH, "linalg.solve_triangular(a, b, lower=True)",
        "linalg.solve_triangular(a, b, lower=True, unit_diagonal=True)", a=dominant(2, 5, 5), b=(2, 5, 1), w=within(1, 2, 5)),
    *on(RC, "linalg.cholesky(a)", "linalg.eigvalsh(a)", a=dominant(3, 3), unlike_jax="only the lower triangle is read"),
    *(f for shape in [(3, 3), (5, 5), (4, 2), (2, 4)] for f in on(RC, "linalg.lu(a)", a=dominant(*shape, is_shuffled=True))),
]

EMPTY = [
    *on(R, "e * x", "sum(e * x, axis=0), prod(e * x, axis=0)", "max(e, axis=1)", "e.H @ e + x", "e @ x", "x[:0], x[2:]",
        "concat([e, x[None]])", "x[i]", "scatter_add(x, s[i], e[:, 0])", "setitem(x, s[1:1], e[:, 0])", "sort(e)",
        "cumulative_sum(e, axis=0)", "pad(e, ((1, 1), (0, 0))) * x", "fft.rfft(e)", "broadcast_to(x, (0, 3))",
        "linalg.det(e[:, :0]) * x", "linalg.solve(a, e.H)", e=(0, 3), x=(3,), i=below(3, 0), a=matrices(3, 3)),
    *on(R, "sum(x), prod(x), max(x), var(x)", "cumulative_prod(x, axis=0), sort(x)", "linalg.inv(x), linalg.det(x)", "x @ x", x=(1, 1)),
]
# fmt: on

STRUCTURED = [
    *POINTWISE,
    *VIEWS,
    *INDEXING,
    *REDUCTIONS,
    *SCANS,
    *ORDER,
    *PRODUCTS,
    *FILTERS,
    *FOURIER,
    *FACTORS,
    *EMPTY,
]
