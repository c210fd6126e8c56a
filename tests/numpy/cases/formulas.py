"""Small functions written as Python expressions, and inputs at which they are smooth."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from program import Case, Var

from .data import Rng, spread

Shape = tuple[int, ...]
GAP = 1 / 32


@dataclass
class Source:
    """What an input is drawn from. Its `place` among the inputs keeps it from tying with them."""

    rng: Rng
    dtype: str
    place: int

    def lattice(self, shape: Shape, low: float, high: float) -> np.ndarray:
        """Distinct numbers, so far from each other and from integers that no difference spans a kink."""
        points = (
            np.arange(math.ceil(low / GAP), math.floor(high / GAP)) + (self.place % 4 + 0.5) / 4
        )
        return GAP * self.rng.choice(points, shape, replace=False)

    def signed(self, shape: Shape) -> np.ndarray:
        sizes = self.lattice(shape, 0.25, max(2, 0.25 + GAP * math.prod(shape)))
        return sizes * self.rng.choice([-1, 1], shape)

    def numbers(self, shape: Shape) -> np.ndarray:
        """Away from zero, and from the branch cuts along both axes."""
        imaginary = 1j * self.signed(shape) if "complex" in self.dtype else 0
        return np.asarray(self.signed(shape) + imaginary, self.dtype)


@dataclass
class Input:
    """`is_fixed` keeps it the same for all members of a batch."""

    label: str
    draw: Callable[[Source], np.ndarray]
    is_fixed: bool = False


def numbers(*shape: int) -> Input:
    return Input(str(list(shape)), lambda s: s.numbers(shape))


def within(low: float, high: float, *shape: int) -> Input:
    return Input(
        f"{low}..{high}{list(shape)}",
        lambda s: np.asarray(s.lattice(shape, low, high), np.finfo(s.dtype).dtype),
    )


def rising(length: int) -> Input:
    return Input(
        f"rising[{length}]",
        lambda s: np.sort(s.numbers((length,)).real) + np.arange(length, dtype=s.dtype) / 4,
    )


def positive(*shape: int) -> Input:
    return Input(f"+{list(shape)}", lambda s: np.abs(s.numbers(shape)))


def holding(value: float, count: int, *shape: int) -> Input:
    """With `value` at so many places in each row."""

    def draw(s: Source) -> np.ndarray:
        is_held = s.rng.random(shape).argsort(-1) < count
        return np.where(is_held, value, s.numbers(shape))

    return Input(f"{count}x{value}{list(shape)}", draw)


def below(length: int, *shape: int) -> Input:
    return Input(
        f"<{length}{list(shape)}", lambda s: np.asarray(s.rng.integers(0, length, shape, "int32"))
    )


def distinct(length: int, count: int) -> Input:
    return Input(f"distinct[{count}]", lambda s: s.rng.permutation(length)[:count].astype("int32"))


def mask(*shape: int) -> Input:
    return Input(f"mask{list(shape)}", lambda s: s.rng.random(shape) < 0.4)


def fixed(*indices: int) -> Input:
    return Input(str(indices), lambda s: np.array(indices, "int32"), is_fixed=True)


def matrices(*shape: int, lost: int = 0) -> Input:
    """Well conditioned, with singular values far apart. The first `lost` of those are zero."""

    def draw(s: Source) -> np.ndarray:
        u, _, vh = np.linalg.svd(
            spread(s.rng, shape, "complex128" if "complex" in s.dtype else "float64"), False
        )
        values = (1 + np.arange(u.shape[-1]) / 2) * (np.arange(u.shape[-1]) >= lost)
        return (u * values @ vh).astype(s.dtype)

    return Input(f"rank {min(shape[-2:]) - lost}{list(shape)}", draw)


def dominant(*shape: int, is_shuffled: bool = False) -> Input:
    """With a large, rising diagonal: pivots are clear, and eigenvalues positive and far apart."""

    def draw(s: Source) -> np.ndarray:
        *_, rows, columns = shape
        x = s.numbers(shape) / (4 * max(rows, 1)) + np.eye(rows, columns) * (2 + np.arange(columns))
        return (s.rng.permutation(x, axis=-2) if is_shuffled else x).astype(s.dtype)

    return Input(f"dominant{list(shape)}", draw)


@dataclass
class Term:
    """An array in a formula. Its operators add steps to the case."""

    case: Case
    var: Var

    def __getitem__(self, key: Any) -> Any:
        return Name(self.case, "getitem")(self, key)

    @property
    def H(self) -> Any:
        return Name(self.case, "conj")(Name(self.case, "matrix_transpose")(self))


OPERATORS = {"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "pow",
             "matmul": "matmul", "gt": "greater"}  # fmt: skip
for method, op in OPERATORS.items():
    setattr(Term, f"__{method}__", lambda x, y, op=op: Name(x.case, op)(x, y))
    setattr(Term, f"__r{method}__", lambda x, y, op=op: Name(x.case, op)(y, x))


def unwrapped(arg: Any) -> Any:
    if isinstance(arg, tuple | list):
        return tuple(map(unwrapped, arg))
    return arg.var if isinstance(arg, Term) else arg


def flattened(result: Any) -> list[Var]:
    return [result.var] if isinstance(result, Term) else [v for r in result for v in flattened(r)]


@dataclass
class Name:
    """An operation, a module of them, or a transformation, whose last argument is a function."""

    case: Case
    name: str

    def __getattr__(self, part: str) -> "Name":
        return Name(self.case, f"{self.name}.{part}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        case = self.case
        if callable(f := args[-1]):
            lists = map(flattened, args[:-1])
            results = case.transform(
                self.name, lambda *xs: flattened(f(*(Term(case, x) for x in xs))), *lists
            )
        else:
            named = {key: unwrapped(arg) for key, arg in kwargs.items()}
            results = case.ops(self.name, *unwrapped(args), **named)
        terms = [Term(case, var) for var in results]
        return terms[0] if len(terms) == 1 else terms


class Names(dict[str, Any]):
    """The scope of a formula, in which every unknown name is an operation."""

    def __init__(self, case: Case, arrays: dict[str, Var]) -> None:
        super().__init__({name: Term(case, var) for name, var in arrays.items()}, s=np.s_)
        self.case = case

    def __missing__(self, name: str) -> Name:
        return Name(self.case, name)


def applied(case: Case, formula: str, arrays: dict[str, Var]) -> list[Var]:
    """Adds the formula's steps to the case. In it, `s[...]` is an index and `a.H` an adjoint."""
    return flattened(eval(formula, Names(case, arrays)))


@dataclass
class Function:
    formula: str
    inputs: dict[str, Input]
    dtype: str
    unlike_jax: str

    def __str__(self) -> str:
        inputs = " ".join(f"{name}={x.label}" for name, x in self.inputs.items())
        return f"{self.dtype}/{self.formula}/{inputs}"

    def draw(self, rng: Rng, name: str) -> np.ndarray:
        return self.inputs[name].draw(Source(rng, self.dtype, list(self.inputs).index(name)))


def on(
    dtypes: str, *formulas: str, unlike_jax: str = "", **inputs: Input | Shape
) -> Iterator[Function]:
    """Each formula in each dtype, of those inputs that it names. A shape stands for `numbers`."""
    for formula in formulas:
        words = re.findall(r"\b\w+\b(?![=(])", formula)
        used = {
            name: x if isinstance(x, Input) else numbers(*x)
            for name, x in inputs.items()
            if name in words
        }
        yield from (Function(formula, used, dtype, unlike_jax) for dtype in dtypes.split())
