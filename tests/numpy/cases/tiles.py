"""Matrix products at the edges of their tiles and slabs, with each operand plain and turned."""

import itertools
from itertools import product

import numpy as np

from program import Case, Var, single

from .data import Cases, Rng, spread, whole

TURNS = list(product([False, True], repeat=2))


def operand(c: Case, x: np.ndarray, turned: bool) -> Var:
    """`x` as a view of a stored transpose, or as it is."""
    return c.op("matrix_transpose", c.input(x.mT)) if turned else c.input(x)


def large_tiles(rng: Rng) -> Cases:
    """Batches with tiles enough for 8×8 and for 8×4 results a thread."""
    forms = [("float32", (11, 1), (12,), 125, 127, 37, turns) for turns in TURNS[::3]]
    forms += [("float32", (11, 1), (12,), 128, 60, 32, TURNS[1])]
    forms += [("int32", (3, 1), (11,), 250, 252, 17, TURNS[2])]
    for dtype, left, right, m, n, k, turns in forms:
        c = Case(f"tiles/large/{dtype}/{m}x{n}x{k}/{turns}")
        a = operand(c, whole(rng, (*left, m, k), dtype, top=2), turns[0])
        b = operand(c, whole(rng, (*right, k, n), dtype, top=2), turns[1])
        yield c.expect(c.op("astype", c.op("matmul", a, b), "int8"))


def slabs(rng: Rng) -> Cases:
    """An infinity in the last step must not meet the padding after that step."""
    for k, turns in product([2, 15, 16, 18, 35], TURNS[1:3]):
        c = Case(f"tiles/slabs/{k}/{turns}")
        a, b = whole(rng, (65, k), "float32"), whole(rng, (k, 67), "float32")
        a[3, -1], a[4, 0], b[-1, 5], b[0, 66] = np.inf, np.inf, -np.inf, np.nan
        yield c.expect(c.op("matmul", operand(c, a, turns[0]), operand(c, b, turns[1])))
    for dtype in ["complex64", "int64", "complex128"]:
        c = Case(f"tiles/slabs/{dtype}")
        a, b = whole(rng, (66, 21), dtype), whole(rng, (21, 65), dtype)
        yield c.expect(c.op("matmul", operand(c, a, True), operand(c, b, True)))


def halves(rng: Rng) -> Cases:
    """Products large enough for cooperative matrices, where a device has them."""
    # Rows of 70 results are stored with atomics, which rules cooperative matrices out.
    for turns, columns in itertools.product(TURNS, [70, 72]):
        # The `cpu` tuning first copies rows of an odd length to aligned scratch.
        c = Case(f"tiles/halves/{turns}/{columns}", max_dispatches=2)
        a, b = whole(rng, (2, 131, 45), "float16"), whole(rng, (45, columns), "float16")
        a[0, 3, -1], b[-1, 5], b[0, 69] = np.inf, -np.inf, np.nan
        yield c.expect(c.op("matmul", operand(c, a, turns[0]), operand(c, b, turns[1])))
    c = Case("tiles/halves/fused", max_dispatches=1)
    a, b, bias = (c.input(whole(rng, shape, "float16")) for shape in [(64, 64), (64, 128), 128])
    yield c.expect(c.op("add", c.op("matmul", c.op("negative", a), b), bias))
    # Sums in f16 would stop at 2,048.
    ones = np.ones((64, 4100), "float16")
    yield single("tiles/halves/long", "matmul", ones, ones.T)
    a, b = (abs(spread(rng, (64, 64), "float16")) for _ in range(2))
    yield single("tiles/halves/rounded", "matmul", a, b, ulps=1)
    tiny = whole(rng, (64, 64), "float16") * np.float16(2**-24)
    yield single("tiles/halves/subnormal", "matmul", tiny, whole(rng, (64, 64), "float16"))
