"""The state of a random generator, and the distributions that are drawn from it."""

from __future__ import annotations

import operator
import secrets
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _calls, _core
from ._arguments import as_shape, in_index_dtype, refuse
from ._array import ndarray, wrap
from ._asarray import asarray, holds_arrays
from ._core import Stream
from ._dtypes import default_float, dtype_or_float, kind_of, result_type
from ._outputs import write_out
from ._state import state

Seed = int | Sequence[int] | np.random.SeedSequence | None
Size = SupportsIndex | Sequence[SupportsIndex] | None


def full_seed(seed: Seed) -> int:
    """The 64 bits that a seed of any kind stands for. For `None` they are random."""
    if seed is None:
        return secrets.randbits(64)
    if isinstance(seed, SupportsIndex) and np.ndim(seed) == 0 and 0 <= int(seed) < 2**64:
        return int(seed)
    if not isinstance(seed, np.random.SeedSequence):
        seed = np.random.SeedSequence(seed)
    return int(seed.generate_state(1, np.uint64)[0])


class Philox:
    """All that a generator remembers: a seed of 64 bits, and the number of its draws so far."""

    # A pickle names the module, so it must be the public one.
    __module__ = "wgarray.random"

    def __init__(self, seed: Seed = None) -> None:
        self._stream = Stream(full_seed(seed), seed is None)

    @property
    def seed(self) -> int:
        """The key of the sequence."""
        return self._stream.state()[0]

    @seed.setter
    def seed(self, seed: int) -> None:
        self._stream.set_state(seed, self.draws)

    @property
    def draws(self) -> int:
        """The number of draws so far, of whatever size."""
        return self._stream.state()[1]

    @draws.setter
    def draws(self, draws: int) -> None:
        self._stream.set_state(self.seed, draws)

    def __getstate__(self) -> dict[str, int]:
        return dict(zip(("seed", "draws"), self._stream.state(), strict=True))

    def __setstate__(self, fields: dict[str, int]) -> None:
        self._stream = Stream(fields["seed"], False)
        self.draws = fields["draws"]

    def __copy__(self) -> Self:
        # In a traced function the state may be a placeholder, which `__getstate__` cannot read.
        new = object.__new__(type(self))
        new._stream = self._stream.fork()
        return new

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def _draw(self, call: Callable[..., ndarray], *arguments: object) -> ndarray:
        """Makes the next draw with a function of `_calls`. A draw that fails is not counted."""
        return call(self._stream, 0, *arguments)


def _shape(size: Size) -> tuple[int, ...]:
    return () if size is None else as_shape(size)


def _parameters(size: Size, *given: ArrayLike) -> tuple[Any, ...]:
    """The parameters of a distribution as numbers or arrays, then its shape and its float dtype."""
    values = [x if type(x) in (int, float) else asarray(x) for x in given]
    arrays = [x for x in values if isinstance(x, ndarray)]
    shape = np.broadcast_shapes(_shape(size), *(x.shape for x in arrays))
    if size is not None and shape != _shape(size):
        raise ValueError(f"the parameters broadcast to {shape}, which is not the size {size}")
    return *values, shape, result_type(default_float(), *arrays)


def _provided(parameter: Any, is_valid: Any, rule: str) -> Any:
    """The parameter, on the condition that `is_valid` is all true.

    Flags on the host are checked now. Flags on the device are checked with no wait, and make a read
    of the draw an error.
    """
    if isinstance(is_valid, ndarray):
        return wrap(_core.provided(parameter._value, is_valid._value, rule))
    if not np.all(is_valid):
        raise ValueError(rule)
    return parameter


def _checked(parameter: ArrayLike, is_wrong: Callable[[Any], Any], rule: str) -> Any:
    """The parameter, on the condition that no element is wrong. As in NumPy, NaN passes."""
    if holds_arrays(parameter):
        parameter = asarray(parameter)
        return _provided(parameter, ~is_wrong(parameter), rule)
    return _provided(parameter, ~is_wrong(np.asarray(parameter)), rule)


def _not_negative(name: str, parameter: ArrayLike) -> Any:
    return _checked(parameter, lambda x: x < 0, f"{name} must not be negative")


def _positive(name: str, parameter: ArrayLike) -> Any:
    return _checked(parameter, lambda x: x <= 0, f"{name} must be positive")


def _span(start: Any, stop: Any) -> Any:
    """`stop - start`. Signed integers may wrap, but their distance fits an unsigned dtype."""
    span = stop - start
    is_signed = isinstance(span, ndarray) and span.dtype.kind == "i"
    return span.astype(f"u{span.itemsize}") if is_signed else span


def _epsilon(dtype: np.dtype[Any]) -> float:
    """The relative rounding error of a dtype. Integers count as `float64`, as in NumPy."""
    if dtype.name == "bfloat16":
        return 2.0**-7
    return float(np.finfo(dtype if dtype.kind in "fc" else np.float64).eps)


def _is_covariance(matrix: ndarray, eigenvalues: ndarray, tolerance: float) -> ndarray:
    """Whether a matrix is symmetric and positive semidefinite, up to rounding."""
    # The entries were rounded once, and the error of the eigenvalues grows with the size.
    rounding = _epsilon(matrix.dtype) + 4 * len(matrix) ** 0.5 * _epsilon(eigenvalues.dtype)
    largest = abs(eigenvalues).max()
    # A computed matrix, such as an inverse, is much less symmetric than its rounding suggests.
    is_symmetric = abs(matrix - matrix.T).max() <= largest * (tolerance + rounding**0.5)
    return _calls.logical_and(is_symmetric, eigenvalues[0] >= -largest * (tolerance + rounding))


def _probabilities(p: ArrayLike) -> ndarray:
    """The weights of `choice`, which must sum to 1 within NumPy's tolerance."""
    weights = asarray(p)
    given = weights if holds_arrays(p) else np.asarray(p)
    if kind_of(given.dtype) == "c":
        raise TypeError("choice: the probabilities must be real")
    is_narrow = given is weights and weights.dtype != np.float64
    total = given.astype(np.float32 if is_narrow else np.float64).sum()
    is_valid: Any = (abs(total - 1) <= _epsilon(given.dtype) ** 0.5) & (given >= 0).all()
    rule = "the probabilities of choice must sum to 1, and none may be negative"
    checked: ndarray = _provided(weights, is_valid if state.is_tracing else bool(is_valid), rule)
    return checked


def _shape_and_dtype(size: Size, dtype: DTypeLike | None, out: ndarray | None) -> tuple[Any, Any]:
    """The shape and dtype of a draw that may go into `out`."""
    if out is None:
        return _shape(size), dtype_or_float(dtype)
    if size is not None and _shape(size) != out.shape:
        raise ValueError("size must match out.shape when used together")
    if dtype is not None and np.dtype(dtype) != out.dtype:
        raise TypeError(f"out has the dtype {out.dtype}, not {np.dtype(dtype)}")
    return out.shape, out.dtype


class Generator:
    """Random arrays, under the names of `numpy.random.Generator`.

    The numbers are those of Rust's `Rng` with the same seed, and not NumPy's. Without a `size`, a
    draw is an array with no axes.
    """

    __module__ = "wgarray.random"

    def __init__(self, bit_generator: Philox) -> None:
        if not isinstance(bit_generator, Philox):
            raise TypeError(f"expected a wgarray.random.Philox, not {type(bit_generator).__name__}")
        self.bit_generator = bit_generator

    def __repr__(self) -> str:
        return "Generator(Philox)"

    def _draw(self, call: Callable[..., ndarray], *arguments: object) -> ndarray:
        return self.bit_generator._draw(call, *arguments)

    def spawn(self, n_children: int) -> list[Generator]:
        """Independent generators, whose seeds are one draw of this one."""
        seeds = np.asarray(self.integers(2**64, size=n_children, dtype=np.uint64))
        return [Generator(Philox(int(seed))) for seed in seeds]

    def random(
        self, size: Size = None, dtype: DTypeLike | None = None, out: ndarray | None = None
    ) -> ndarray:
        """Floats from 0 up to but without 1, evenly spread."""
        return write_out(self._draw(_calls.uniform, *_shape_and_dtype(size, dtype, out)), out)

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """Floats from `low` up to but without `high`, evenly spread."""
        start, stop, shape, dtype = _parameters(size, low, high)
        span = _span(start, stop)
        if holds_arrays((low, high)):
            is_valid = (stop >= start) & _calls.isfinite(span)
        else:
            length = np.subtract(high, low, dtype=float)
            is_valid = (length >= 0) & (length <= np.finfo(dtype).max)
        span = _provided(span, is_valid, "high - low must be finite and not negative")
        result = _calls.add(self.random(shape, dtype) * span, start)
        # The sum can round up to `high`. Such a draw becomes the float before it.
        first, end = (_calls.stop_gradient(asarray(x, dtype)) for x in (start, stop))
        is_rounded_up = (result >= end) & (first < end) & _calls.isfinite(result)
        return _calls.where(is_rounded_up, _calls.nextafter(end, first), result)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike | None = None, out: ndarray | None = None
    ) -> ndarray:
        """Normally distributed floats, with mean 0 and standard deviation 1."""
        return write_out(self._draw(_calls.normal, *_shape_and_dtype(size, dtype, out)), out)

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """Normally distributed floats, with mean `loc` and standard deviation `scale`."""
        return self._scaled(self.standard_normal, loc, scale, size)

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Size = None,
        check_valid: str = "raise",
        tol: float = 1e-8,
        *,
        method: str = "eigh",
    ) -> ndarray:
        """Normal vectors along the last axis.

        `cov` must be symmetric and positive semidefinite, up to rounding and `tol` times its
        largest eigenvalue. The call waits to check that, unless `check_valid` is "ignore". In a
        traced function it does not wait, and a read of the result raises the error.
        """
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError("check_valid must equal 'warn', 'raise', or 'ignore'")
        centre, matrix = asarray(mean), asarray(cov)
        if centre.ndim != 1 or matrix.shape != 2 * centre.shape:
            raise ValueError("mean must be a vector, and cov a square matrix of its length")
        refuse("random.multivariate_normal", method=None if method == "eigh" else method)
        dtype = result_type(default_float(), centre, matrix)
        variances, directions = _calls.eigh(matrix.astype(dtype))
        spread = directions * _calls.sqrt(abs(variances))
        if check_valid != "ignore" and centre.size:
            is_valid = _is_covariance(matrix, variances, tol)
            message = "covariance is not symmetric positive-semidefinite"
            if state.is_tracing:
                spread = _provided(spread, is_valid, message)
            elif not is_valid:
                if check_valid == "raise":
                    raise ValueError(message)
                warnings.warn(message, RuntimeWarning, stacklevel=2)
        return self.standard_normal(_shape(size) + centre.shape, dtype) @ spread.T + centre

    def lognormal(
        self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Size = None
    ) -> ndarray:
        """Floats whose logarithms are normal."""
        return self._draw(_calls.lognormal, *_parameters(size, mean, sigma))

    def standard_exponential(
        self, size: Size = None, dtype: DTypeLike | None = None, *, out: ndarray | None = None
    ) -> ndarray:
        """Exponentially distributed floats, with mean 1."""
        return write_out(-_calls.log1p(-self.random(*_shape_and_dtype(size, dtype, out))), out)

    def exponential(self, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """Exponentially distributed floats, with mean `scale`."""
        return self._scaled(self.standard_exponential, 0, scale, size)

    def _scaled(
        self, standard: Callable[..., ndarray], loc: ArrayLike, scale: ArrayLike, size: Size
    ) -> ndarray:
        shift, factor, shape, dtype = _parameters(size, loc, _not_negative("scale", scale))
        return _calls.add(standard(shape, dtype) * factor, shift)

    def standard_gamma(
        self,
        shape: ArrayLike,
        size: Size = None,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
    ) -> ndarray:
        """Gamma-distributed floats, with mean `shape`."""
        k, *form = _parameters(size, shape)
        if out is not None:
            form = list(_shape_and_dtype(size, dtype, out))
        elif dtype is not None:
            form[1] = np.dtype(dtype)
        return write_out(self._draw(_calls.random_gamma, k, 1, *form), out)

    def gamma(self, shape: ArrayLike, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """Gamma-distributed floats, with mean `shape * scale`."""
        return self._draw(_calls.random_gamma, *_parameters(size, shape, scale))

    def beta(self, a: ArrayLike, b: ArrayLike, size: Size = None) -> ndarray:
        """Beta-distributed floats from 0 to 1, with mean `a / (a + b)`."""
        return self._draw(_calls.random_beta, *_parameters(size, a, b))

    def chisquare(self, df: ArrayLike, size: Size = None) -> ndarray:
        """Sums of the squares of `df` standard normal floats."""
        freedom, shape, _ = _parameters(size, _positive("df", df))
        return self.gamma(freedom / 2, 2, shape)

    def standard_t(self, df: ArrayLike, size: Size = None) -> ndarray:
        """Floats of Student's distribution. This takes two draws."""
        freedom, shape, dtype = _parameters(size, _positive("df", df))
        variance = self.gamma(freedom / 2, 2, shape) / freedom
        return self.standard_normal(shape, dtype) * _calls.rsqrt(variance)

    def dirichlet(self, alpha: ArrayLike, size: Size = None) -> ndarray:
        """Shares that add up to 1 along the last axis. This takes two draws."""
        weights = asarray(_not_negative("alpha", alpha))
        if weights.ndim != 1:
            raise ValueError("alpha must be a vector")
        # A gamma variate of a tiny shape underflows, but its logarithm in this form does not.
        larger = self.standard_gamma(weights + 1, _shape(size) + weights.shape)
        waits = self.standard_exponential(larger.shape, larger.dtype)
        return _calls.softmax(_calls.log(larger) - waits / weights, -1)

    def integers(
        self,
        low: SupportsIndex,
        high: SupportsIndex | None = None,
        size: Size = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
    ) -> ndarray:
        """Integers from `low` up to `high`, or from 0 up to `low`. Each bound is one number."""
        bounds: Any = (0, low) if high is None else (low, high)
        start, stop = map(operator.index, bounds)
        stop += endpoint
        wanted = result_type(start, stop - 1) if dtype is None else np.dtype(dtype)
        if wanted.kind not in "biu":
            raise TypeError(f"Unsupported dtype {wanted} for integers")
        drawn = np.dtype(np.uint8) if wanted.kind == "b" else wanted
        limits = np.iinfo(drawn.name)
        if start < limits.min or stop - 1 > (1 if wanted.kind == "b" else limits.max):
            raise ValueError(f"low or high is out of bounds for {wanted}")
        result = self._draw(_calls.integers, start, stop, _shape(size), drawn)
        return result.astype(wanted, copy=False)

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None) -> ndarray:
        """Poisson-distributed counts, with a mean `lam` of up to 2e9."""
        return in_index_dtype(self._draw(_calls.poisson, *_parameters(size, lam)[:-1]))

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> ndarray:
        """The counts of successes in `n` trials, each with probability `p`."""
        return in_index_dtype(self._draw(_calls.binomial, *_parameters(size, n, p)[:-1]))

    def bernoulli(self, p: float = 0.5, size: Size = None) -> ndarray:
        """Flags that are each true with probability `p`. NumPy has no such method."""
        return self._draw(_calls.bernoulli, float(p), _shape(size))

    def categorical(self, logits: ArrayLike, size: Size = None, *, axis: int = -1) -> ndarray:
        """Classes with the probabilities `softmax(logits, axis)`, as in JAX."""
        shape = None if size is None else _shape(size)
        return in_index_dtype(self._draw(_calls.categorical, asarray(logits), shape, axis))

    def choice(
        self,
        a: ArrayLike,
        size: Size = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> ndarray:
        """Picks from an array, or from the integers below `a`.

        `p` must sum to 1. If it is on the device the call waits to check that, except in a traced
        function, where a read of the result raises the error. The picks are in a random order,
        which `shuffle=False` allows too.
        """
        items = _count_or_array(a)
        weights = None if p is None else _probabilities(p)
        picks = self._draw(_calls.choice, items, _shape(size), bool(replace), weights, axis)
        return in_index_dtype(picks) if isinstance(items, int) else picks

    def permutation(self, x: ArrayLike, axis: int = 0) -> ndarray:
        """The integers below `x`, or the slices of an array along `axis`, in a random order."""
        items = _count_or_array(x)
        if isinstance(items, int):
            return in_index_dtype(self._draw(_calls.permutation, max(items, 0)))
        length = items.shape[np.lib.array_utils.normalize_axis_index(axis, items.ndim)]
        return _calls.take(items, self._draw(_calls.permutation, length), axis)

    def shuffle(self, x: ndarray | list[Any], axis: int = 0) -> None:
        """Puts the slices of `x` along `axis`, or the items of a list, in a random order."""
        if isinstance(x, list) and axis == 0:
            x[:] = [x[n] for n in self.permutation(len(x)).tolist()]
        elif isinstance(x, ndarray) and x.ndim:
            x[...] = self.permutation(x, axis)
        else:
            raise TypeError("shuffle needs a list, or a wgarray array with at least one axis")

    def permuted(
        self, x: ArrayLike, *, axis: int | None = None, out: ndarray | None = None
    ) -> ndarray:
        """`x` with each line along `axis` in a random order of its own."""
        items = asarray(x)
        lines, along = (items.reshape(-1), 0) if axis is None else (items, axis)
        keys = self.integers(2**64, size=lines.shape, dtype=np.uint64)
        result = _calls.take_along_axis(lines, _calls.argsort(keys, along), along)
        return write_out(result.reshape(items.shape), out)


def _count_or_array(a: Any) -> int | ndarray:
    return operator.index(a) if np.isscalar(a) or getattr(a, "ndim", 1) == 0 else asarray(a)
