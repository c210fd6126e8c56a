"""The stand-in for a Python number that is an argument of `jit`.

It stays on the host: arithmetic among numbers is recorded, and Python repeats it in each call.
Only where a number meets an array does it take a dtype and become a parameter of a kernel. So it
is as weak and as exact as the number that it stands for.
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

if TYPE_CHECKING:
    from ._array import ndarray


class Numbers:
    """The numbers of one traced function: its arguments, and then what it computes from them."""

    def __init__(self, arguments: Sequence[Any], declare: Callable[[np.dtype[Any]], ndarray]):
        self.arguments = [TracedNumber(self, n, value) for n, value in enumerate(arguments)]
        self._declare: Callable[[np.dtype[Any]], ndarray] | None = declare
        # A function, its operands and the type of its result.
        self._steps: list[tuple[Callable[..., Any], Sequence[Any], type]] = []
        self._parameters: dict[tuple[int, np.dtype[Any]], ndarray | None] = {}

    def computed(self, function: Callable[..., Any], *operands: Any) -> TracedNumber:
        """The result of a function of numbers, of which some are traced."""
        self._expect_open(*operands)
        example = function(*(x.example if type(x) is TracedNumber else x for x in operands))
        self._steps.append((function, operands, type(example)))
        return TracedNumber(self, len(self.arguments) + len(self._steps) - 1, example)

    def parameter(self, number: TracedNumber, dtype: np.dtype[Any]) -> ndarray:
        """The array with no axes that holds `number` in `dtype`."""
        declare, key = self._expect_open(number), (number.place, dtype)
        array = self._parameters.get(key)
        if array is None:
            array = self._parameters[key] = declare(dtype)
        return array.copy()

    def close(self) -> None:
        """Ends the trace."""
        self._declare, self._parameters = None, dict.fromkeys(self._parameters)

    def evaluate(self, arguments: Sequence[Any]) -> list[Any]:
        """The value of every number, by its place."""
        values = list(arguments)
        for function, operands, kind in self._steps:
            value = function(*[values[x.place] if type(x) is TracedNumber else x for x in operands])
            if type(value) is not kind:
                raise TypeError(
                    f"jit: {function.__name__} gave a {kind.__name__} when the function was "
                    f"traced, and now {value!r}; name the argument in static_argnums"
                )
            values.append(value)
        return values

    def parameters(self, values: Sequence[Any]) -> list[bytes]:
        """The bytes of each parameter, in the order of their declaration."""
        return [dtype.type(values[place]).tobytes() for place, dtype in self._parameters]

    def _expect_open(self, *operands: Any) -> Callable[[np.dtype[Any]], ndarray]:
        traced = (x for x in operands if type(x) is TracedNumber)
        if self._declare is None or any(x.numbers is not self for x in traced):
            raise ValueError("a number that jit traced is used outside its function")
        return self._declare


def _unary(function: Callable[..., Any]) -> Callable[..., TracedNumber]:
    return lambda self, *more: self.numbers.computed(function, self, *more)


def _binary(function: Callable[[Any, Any], Any], order: int = 1) -> Callable[..., Any]:
    def method(self: TracedNumber, other: Any) -> Any:
        operands = (self, other)[::order]
        return self.numbers.computed(function, *operands) if _is_on_host(other) else NotImplemented

    return method


def _pair(function: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _binary(function), _binary(function, -1)


def _is_on_host(x: object) -> bool:
    return isinstance(x, (int, float, complex, np.number, np.bool, TracedNumber))


class TracedNumber:
    """A Python number whose value changes from one call of a jitted function to the next."""

    __slots__ = ("example", "numbers", "place")
    ndim, shape = 0, ()

    def __init__(self, numbers: Numbers, place: int, example: Any):
        self.numbers, self.place, self.example = numbers, place, example

    def to_array(self, dtype: Any) -> ndarray:
        """This number as an array with no axes."""
        return self.numbers.parameter(self, np.dtype(dtype))

    def __repr__(self) -> str:
        return f"<traced {type(self.example).__name__}>"

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__":
            return NotImplemented
        if not options and ufunc.nout == 1 and all(map(_is_on_host, inputs)):
            return self.numbers.computed(ufunc, *inputs)
        own = getattr(sys.modules["wgarray"], ufunc.__name__, None)
        return NotImplemented if own is None else own(*inputs, **options)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            "jit: a number among the arguments changes from call to call, so it cannot steer "
            "Python or be a shape, an axis or an option; name its argument in static_argnums"
        )

    __bool__ = __int__ = __index__ = __float__ = __complex__ = __array__ = _refuse

    __neg__, __pos__ = _unary(operator.neg), _unary(operator.pos)
    __abs__, __invert__, __round__ = _unary(abs), _unary(operator.invert), _unary(round)
    __floor__, __ceil__ = _unary(math.floor), _unary(math.ceil)
    __add__, __radd__ = _pair(operator.add)
    __sub__, __rsub__ = _pair(operator.sub)
    __mul__, __rmul__ = _pair(operator.mul)
    __truediv__, __rtruediv__ = _pair(operator.truediv)
    __floordiv__, __rfloordiv__ = _pair(operator.floordiv)
    __mod__, __rmod__ = _pair(operator.mod)
    __pow__, __rpow__ = _pair(operator.pow)
    __and__, __rand__ = _pair(operator.and_)
    __or__, __ror__ = _pair(operator.or_)
    __xor__, __rxor__ = _pair(operator.xor)
    __lshift__, __rlshift__ = _pair(operator.lshift)
    __rshift__, __rrshift__ = _pair(operator.rshift)
    __lt__, __gt__ = _pair(operator.lt)
    __le__, __ge__ = _pair(operator.le)
    __eq__, __ne__ = _binary(operator.eq), _binary(operator.ne)
