"""Steps that have one right answer, though they call an operation that has several.

A trace treats each as one step, so no output and no shrunk program exposes what lies inside it.
"""

from collections.abc import Callable
from typing import Any

from program import Case, Var


def sorted_sides(c: Case, x: Var, kth: int, axis: int) -> Var:
    """Sorts each side of a partition. Only a correct partition is then sorted as a whole."""
    before = (slice(None),) * (axis % x.value.ndim)
    sides = [slice(kth), slice(kth, kth + 1), slice(kth + 1, None)]
    parts = [c.op("sort", c.op("getitem", x, (*before, side)), axis=axis) for side in sides]
    return c.op("concat", parts, axis=axis)


def sorted_partition(c: Case, x: Var, kth: int, axis: int) -> Var:
    return sorted_sides(c, c.op("partition", x, kth, axis=axis), kth, axis)


def sorted_argpartition(c: Case, x: Var, kth: int, axis: int) -> Var:
    positions = c.op("argpartition", x, kth, axis=axis)
    return sorted_sides(c, c.op("take_along_axis", x, positions, axis=axis), kth, axis)


def lu_product(c: Case, a: Var) -> Var:
    p, lower, upper = c.ops("linalg.lu", a)
    return c.op("matmul", p, c.op("matmul", c.op("tril", lower), c.op("triu", upper)))


def qr_product(c: Case, a: Var, mode: str) -> Var:
    q, r = c.ops("linalg.qr", a, mode=mode)
    return c.op("matmul", q, c.op("triu", r))


def scaled_product(c: Case, left: Var, scales: Var, right: Var) -> Var:
    return c.op("matmul", c.op("multiply", left, c.op("expand_dims", scales, axis=-2)), right)


def eigh_product(c: Case, a: Var) -> Var:
    values, vectors = c.ops("linalg.eigh", a)
    return scaled_product(c, vectors, values, c.op("conj", c.op("matrix_transpose", vectors)))


def svd_product(c: Case, a: Var) -> Var:
    return scaled_product(c, *c.ops("linalg.svd", a, full_matrices=False))


def drawn_twice(c: Case, sampler: str, *args: Any, key: tuple[Any, ...]) -> Var:
    """Whether a view of a fused draw equals the same view of a draw that was stored first.

    The oracle cannot give the library's numbers, but it knows that the answer is true everywhere.
    Two kernels may round one formula differently, so floats need only be close.
    """
    stored = [c.op("eval", arg) if isinstance(arg, Var) else arg for arg in args]
    draws = [c.op(sampler, *args), c.op("eval", c.op(sampler, *stored))]
    return c.op("isclose", *(c.op("getitem", x, key) for x in draws), rtol=1e-5, atol=1e-6)


COMPOSITES: dict[str, Callable[..., Var]] = {
    composite.__name__: composite
    for composite in (
        sorted_partition,
        sorted_argpartition,
        lu_product,
        qr_product,
        eigh_product,
        svd_product,
        drawn_twice,
    )
}


def applied(c: Case, name: str, *args: Any, **kwargs: Any) -> list[Var]:
    """Adds an operation or a composite to a case."""
    if name in COMPOSITES:
        return [COMPOSITES[name](c, *args, **kwargs)]
    return c.ops(name, *args, **kwargs)
