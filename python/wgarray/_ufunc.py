"""The class of elementwise functions, which adds NumPy's promotion and options to the core's."""

from __future__ import annotations

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Any

import numpy as np

from . import _calls, _dispatch, _dtypes, _order, _outputs, _scatters
from ._array import is_operand, ndarray, wrap, writing
from ._asarray import as_arrays, as_float, as_operands, asarray, cast
from ._core import Handle, Operation
from ._device import current_gpu
from ._dtypes import (
    DTYPES,
    NUMBERS,
    as_dtype,
    default_float,
    default_int,
    holding,
    is_number,
    kind_of,
    math_dtype,
    result_type,
)
from ._precision import default_dtype_of, exact_dtype
from ._types import DType, DTypeLike
from ._weak import WeakArray, is_weak, weak

# The core compares exact values, so these need no common dtype.
_COMPARISONS = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}
# NumPy computes these in int8 for booleans.
_BOOL_AS_INT8 = {"bitwise_left_shift", "bitwise_right_shift", "conj", "floor_divide", "pow"}
_BOOL_AS_INT8 |= {"fmod", "reciprocal", "remainder", "square"}
# The package's functions that reduce and accumulate with each ufunc.
_REDUCTIONS = {"add": "sum", "multiply": "prod", "maximum": "max", "minimum": "min"}
_REDUCTIONS |= {"logical_and": "all", "logical_or": "any"}
_SCANS = {"add": "cumsum", "multiply": "cumprod"}
# The kinds of dtype in each domain of `composed`.
_KINDS = {"Element": "biufc", "NotComplex": "biuf", "Integer": "iu", "Float": "f", "Inexact": "fc"}

_Step = Callable[[Any], Any] | None
_astype, _less, _power = (Operation(name, current_gpu) for name in ("astype", "less", "pow"))


def _caster(dtype: DType) -> _Step:
    name = dtype.name
    return lambda handle: _astype(handle, name)


def _pow(base: Any, exponent: Any) -> Any:
    message = "integers to negative integer powers are not allowed"
    if type(exponent) is int and exponent < 0 and DTYPES[base.code].kind in "iu":
        raise ValueError(message)
    power = _power(base, exponent)
    if type(exponent) is Handle and DTYPES[power.code].kind == "i":
        return _power.unless(power, _less(exponent, 0), message)
    return power


def _are_weak(operands: tuple[Any, ...]) -> bool:
    """Whether the operands all stand for Python numbers, and some are on the device."""
    return WeakArray in map(type, operands) and all(map(is_weak, operands))


def _repeats(count: Any, items: Any) -> bool:
    """Whether `count * items` is a longer list or tuple, as it is with NumPy's scalars."""
    is_scalar = isinstance(count, ndarray) and count._is_scalar
    return is_scalar and count.dtype.kind in "iu" and isinstance(items, list | tuple)


class ufunc:
    """An elementwise function, with NumPy's `out`, `where`, `dtype` and `casting`."""

    __module__ = "wgarray"
    nout = 1

    def __init__(
        self,
        name: str,
        nin: int,
        domain: str,
        summary: str,
        operation: Callable[..., Any] | None = None,
    ) -> None:
        self.__name__, self.nin, self.__doc__ = name, nin, summary
        self._domain = domain
        self._operation: Callable[..., Any] = operation or (
            _pow if name == "pow" else Operation(name, current_gpu)
        )
        # By the operands' dtype codes or Python types: the conversion that each operand needs.
        self._plans: dict[tuple[Any, ...], tuple[_Step, ...]] = {}
        _dtypes.caches.append(self._plans)

    @property
    def __signature__(self) -> Signature:
        names = ["x"] if self.nin == 1 else [f"x{n + 1}" for n in range(self.nin)]
        operands = [Parameter(name, Parameter.POSITIONAL_ONLY) for name in names]
        _, *options = signature(self._with_options).parameters.values()
        return Signature([*operands, *options], return_annotation=ndarray)

    def __repr__(self) -> str:
        return f"<wgarray.ufunc {self.__name__!r}>"

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, /, *operands: Any, **options: Any) -> ndarray:
        if not options and len(operands) == self.nin:
            x = operands[0]
            if self.nin == 2:
                result = self._binary(x, operands[1])
                if result is not NotImplemented:
                    return result  # type: ignore[no-any-return]
            elif type(x) is ndarray:
                value = x._value
                if not x._is_permuted and (plan := self._plans.get((value.code,))):
                    return wrap(self._operation(plan[0](value) if plan[0] else value))
        if not self.nin <= len(operands) <= self.nin + 1:
            raise TypeError(f"{self.__name__} takes {self.nin} operands, not {len(operands)}")
        return self._with_options(operands[: self.nin], *operands[self.nin :], **options)

    def _binary(self, x1: Any, x2: Any) -> Any:
        """What an operator returns. Most calls take this path, so it does little."""
        a, b = x1, x2
        key1: Any = type(a)
        key2: Any = type(b)
        # No plan has the key `ndarray`, so an operand that is not row-major takes the general path.
        if key1 is ndarray and not a._is_permuted:
            a = a._value
            key1 = a.code
        if key2 is ndarray and not b._is_permuted:
            b = b._value
            key2 = b.code
        if plan := self._plans.get((key1, key2)):
            first, second = plan
            try:
                return wrap(self._operation(first(a) if first else a, second(b) if second else b))
            except OverflowError:
                pass  # An integer beyond 128 bits may yet fit a float.
        if not (is_operand(x1) and is_operand(x2)):
            return NotImplemented
        if self.__name__ == "multiply" and (_repeats(x1, x2) or _repeats(x2, x1)):
            return NotImplemented
        return self._apply((x1, x2))

    def _with_options(
        self,
        operands: tuple[Any, ...],
        out: Any = None,
        *,
        where: Any = True,
        dtype: DTypeLike | None = None,
        casting: Any = "same_kind",
    ) -> ndarray:
        if isinstance(out, tuple):
            (out,) = out
        if dtype is not None:
            dtype = as_dtype(dtype)
            if dtype.kind != "b":
                operands = as_operands(operands, dtype)
                operands = tuple(self._cast_operand(x, dtype, casting) for x in operands)
        result = self._apply(operands)
        if dtype is not None and result.dtype != dtype:
            raise TypeError(f"{self.__name__} cannot give {dtype} for these operands")
        if where is not True:
            _, mask = as_arrays([result, where])
            if mask.dtype.kind != "b":
                raise TypeError(f"where must be of dtype bool, not {mask.dtype}")
            if isinstance(out, ndarray):
                result = self._cast_operand(result, out.dtype, casting)
                with writing():
                    return _outputs.write_out(_calls.where(mask, result, out), out)
            result = _calls.where(mask, result, False)
        if isinstance(out, ndarray) and result.shape != out.shape:
            result = _calls.broadcast_to(result, np.broadcast_shapes(result.shape, out.shape))
        return _outputs.write_out(result, out, casting)

    def _cast_operand(self, x: Any, dtype: DType, casting: Any) -> Any:
        own = result_type(x, dtype) if type(x) in NUMBERS else x.dtype
        if not np.can_cast(own, dtype, casting):
            raise TypeError(
                f"{self.__name__}: cannot cast {own} to {dtype} by the rule {casting!r}"
            )
        return asarray(x, dtype=dtype) if type(x) in NUMBERS else cast(x, dtype)

    def _apply(self, given: tuple[Any, ...]) -> ndarray:
        """Casts the operands as NumPy would, and remembers how for operands of the same types."""
        if self.__name__ == "subtract" and any(isinstance(x, list | tuple) for x in given):
            # Lists are subtracted before they are rounded to the default float.
            rounded = result_type(*(x if is_weak(x) else default_dtype_of(x) for x in given))
            wide = holding(rounded, exact_dtype(given)) if kind_of(rounded) == "f" else rounded
            parts = (x if is_number(x) else cast(x, wide) for x in as_operands(given, wide))
            return cast(self._apply(tuple(parts)), rounded)
        operands = as_operands(given, exact_dtype(given) if self.__name__ in _COMPARISONS else None)
        dtype = self._computed_in(operands)
        if all(type(x) in NUMBERS for x in operands):
            # With no common dtype, a comparison is exact.
            operands = (asarray(np.asarray(operands[0], dtype)), *operands[1:])
        ready = [self._prepared(x, dtype, operands) for x in operands]
        result = wrap(self._operation(*(x._value if isinstance(x, ndarray) else x for x in ready)))
        if self.__name__ == "reciprocal" and ready[0].dtype.kind in "iu":
            # The whole part of 1 / x.
            result = _calls.where(_calls.equal(_calls.abs(result), 1), ready[0], 0)
        else:
            self._cache_plan(given, dtype)
        if _are_weak(given):
            return weak(result)
        return _order.elementwise(result, *operands)

    def _cache_plan(self, given: tuple[Any, ...], dtype: DType | None) -> None:
        keys: list[Any] = []
        steps: list[_Step] = []
        for x in given:
            if type(x) is ndarray:
                steps.append(None if dtype is None or x.dtype == dtype else _caster(dtype))
            elif type(x) in NUMBERS:
                steps.append(None)
            elif isinstance(x, np.generic) and dtype is not None and self.__name__ != "pow":
                # As a Python number, NumPy's scalar takes the dtype of the other operand. An
                # exponent stays an array, since the core multiplies out a Python number.
                steps.append(type(x).item)
            else:
                return
            keys.append(DTYPES.index(x.dtype) if isinstance(x, ndarray) else type(x))
        if ndarray in map(type, given):
            self._plans[tuple(keys)] = tuple(steps)

    def _computed_in(self, operands: tuple[Any, ...]) -> DType | None:
        """The dtype that the operands are cast to, unless they may stay as they are."""
        name = self.__name__
        if name in _COMPARISONS or self._domain == "Truth":
            # NumPy rounds a Python float to the floats that it is compared with.
            kinds = (kind_of(result_type(x)) for x in operands)
            is_rounded = WeakArray in map(type, operands) and all(kind == "f" for kind in kinds)
            return result_type(*operands) if is_rounded else None
        is_math = self._domain in ("Inexact", "Float") and name != "reciprocal"
        dtypes = [x.dtype for x in operands if type(x) is ndarray]
        # Integers need no common dtype of their own on the way to a float.
        if is_math and all(kind_of(result_type(x)) in "biu" for x in operands):
            if name == "divide":
                return default_float()
            integers = [dtype for dtype in dtypes if dtype.kind != "b"]
            return math_dtype(*(integers or [result_type(*operands)]))
        common = result_type(*operands)
        if common.kind == "b" and self._domain != "Bitwise" and _are_weak(operands):
            # Python adds its booleans as integers.
            return default_int()
        if common.kind == "b" and name in _BOOL_AS_INT8:
            return np.dtype(np.int8)
        return common

    @staticmethod
    def _prepared(x: Any, dtype: DType | None, operands: tuple[Any, ...]) -> Any:
        if isinstance(x, ndarray):
            return x if dtype is None else cast(x, dtype)
        if type(x) is int and abs(x) >> 127:
            if dtype is None and result_type(*operands).kind in "biu":
                return 1 << 100 if x > 0 else -1 << 100
            if dtype is None or kind_of(dtype) in "fc":
                return float(x)
        return x

    def _missing(self, method: str) -> TypeError:
        return TypeError(f"wgarray has no {self.__name__}.{method}")

    def reduce(
        self,
        array: Any,
        axis: Any = 0,
        dtype: DTypeLike | None = None,
        out: ndarray | None = None,
        keepdims: bool = False,
        **options: Any,
    ) -> ndarray:
        """Folds some axes. `add`, `multiply`, the extremes, `logaddexp` and logic have this."""
        name, x = self.__name__, asarray(array, dtype=dtype)
        axis = None if x.ndim == 0 and axis == 0 else axis
        if name in ("add", "multiply"):
            options |= {"dtype": dtype, "out": out}
        if name in ("bitwise_and", "bitwise_or", "bitwise_xor") and x.dtype.kind == "b":
            name = name.replace("bitwise", "logical")
        if name in _REDUCTIONS:
            result = _dispatch.function_named(_REDUCTIONS[name])(
                x, axis=axis, keepdims=keepdims, **options
            )
        elif name == "logaddexp":
            result = _calls.logsumexp(as_float(x), axis, keepdims, **options)
        elif name == "logical_xor":
            result = _calls.equal(_calls.count_nonzero(x, axis, keepdims, **options) & 1, 1)
        else:
            raise self._missing("reduce")
        return _outputs.write_out(result, None if result is out else out, "unsafe")

    def accumulate(
        self, array: Any, axis: int = 0, dtype: DTypeLike | None = None, out: ndarray | None = None
    ) -> ndarray:
        """The running fold along an axis, for `add`, `multiply`, the extremes, `and` and `or`."""
        name, x = self.__name__, asarray(array, dtype=dtype)
        if self._domain == "Truth":
            x = cast(x, bool)
        if name in _SCANS:
            total: ndarray = _dispatch.function_named(_SCANS[name])(x, axis, dtype, out)
            return total
        if name in ("maximum", "logical_or"):
            result = _calls.cumulative_max(x, axis)
        elif name in ("minimum", "logical_and"):
            result = _calls.cumulative_min(x, axis)
        else:
            raise self._missing("accumulate")
        return _outputs.write_out(_order.elementwise(result, x), out, "unsafe")

    def outer(self, x1: Any, x2: Any, /, **options: Any) -> ndarray:
        """The function of every pair of elements."""
        if self.nin != 2:
            raise ValueError("outer is only for functions of two operands")
        a, b = as_arrays([x1, x2])
        return self(a.reshape(a.shape + (1,) * b.ndim), b, **options)

    def at(self, x: ndarray, indices: Any, values: Any, /) -> None:
        """Updates `x[indices]` in place, once for each time that a position is named."""
        _outputs.check_outputs(x)
        if self.__name__ not in ("add", "subtract", "maximum", "minimum"):
            raise self._missing("at")
        x._update(_scatters.at, self.__name__, indices, values)


def composed(domain: str) -> Callable[[Callable[..., ndarray]], ufunc]:
    """Makes a ufunc of a formula, which gets arrays of one dtype in `domain`."""

    def make(formula: Callable[..., ndarray]) -> ufunc:
        name = formula.__name__

        def operation(*values: Any) -> Handle:
            like = wrap(next(x for x in values if type(x) is Handle))
            if kind_of(like.dtype) not in _KINDS[domain]:
                raise TypeError(f"{name} is not defined for {like.dtype} arrays")
            operands = (wrap(x) if type(x) is Handle else x for x in values)
            return formula(*(asarray(x, like.dtype, device=like.device) for x in operands))._value

        return ufunc(name, formula.__code__.co_argcount, domain, formula.__doc__ or "", operation)

    return make
