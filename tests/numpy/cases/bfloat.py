"""bfloat16: every value, its casts and promotions, and each kind of operation."""

import numpy as np

from oracles.bfloat import BF16, OWN
from program import Case, single

from .data import ALL, FLOATS, Cases, Rng, edge_pairs, magnitudes, spread, whole

NAME = BF16.name
EVERY_VALUE = np.arange(1 << 16, dtype="uint16").view(BF16)


def normal(rng: Rng, *shape: int) -> np.ndarray:
    return rng.normal(size=shape).astype(BF16)


def conversions(rng: Rng) -> Cases:
    c = Case("bfloat16/bits", same_bits=True)
    x = c.input(EVERY_VALUE.reshape(256, 256))
    odd = c.op("getitem", x, (slice(None, None, -3), slice(1, 200)))
    yield c.expect(c.op("matrix_transpose", x), odd, c.op("view", x, "float16"))
    yield single("bfloat16/widened", "astype", EVERY_VALUE, "float32")
    # Each value, each tie, and the neighbours of both.
    lows = np.array([0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF], "uint32")
    words = (EVERY_VALUE.view("uint16").astype("uint32")[:, None] << 16) | lows
    yield single("bfloat16/rounded", "astype", words.view("float32"), NAME)
    for dtype in ALL:
        if np.dtype(dtype).kind != "c":
            yield single(f"bfloat16/from/{dtype}", "astype", spread(rng, 999, dtype), NAME)
        x = np.append(magnitudes(rng, 500, "float32"), 40 * rng.normal(size=499)).astype(BF16)
        yield single(f"bfloat16/to/{dtype}", "astype", x, dtype)
        yield single(
            f"bfloat16/promote/{dtype}",
            "add",
            whole(rng, 9, dtype),
            normal(rng, 9),
            ulps=dtype in FLOATS,
        )
    odd = np.arange(250, 270, dtype="int32")
    yield single("bfloat16/compared-exactly", "less", odd.astype(BF16)[:, None], odd)
    yield single("bfloat16/beside-float16", "equal", odd.astype(BF16), odd.astype("float16"))
    yield single("bfloat16/searched", "searchsorted", odd.astype(BF16), odd)


def arithmetic(rng: Rng) -> Cases:
    edges = [x.astype(BF16) for x in edge_pairs("float32")]
    wide = [np.sqrt(np.abs(magnitudes(rng, 2000, "float32"))).astype(BF16) for _ in range(2)]
    for name in [*OWN, "maximum", "minimum", "less", "equal", "copysign", "remainder"]:
        others = [normal(rng, 2000), normal(rng, 2000)], *([] if name == "floor_divide" else [wide])
        operands = [np.concat(parts) for parts in zip(edges, *others, strict=True)]
        yield single(f"bfloat16/{name}", name, *operands[: 1 if name == "sqrt" else 2])
    yield single("bfloat16/scalar", "multiply", normal(rng, 99), 0.1)
    x = np.abs(normal(rng, 999))
    for name in ["exp", "log", "sin", "tanh", "erf", "sigmoid", "rsqrt", "round", "square"]:
        yield single(f"bfloat16/{name}", name, x, ulps=1)
    c = Case("bfloat16/each-step-is-rounded", max_dispatches=1)
    a, b = c.input(normal(rng, 999)), c.input(normal(rng, 999))
    yield c.expect(c.op("subtract", c.op("add", c.op("multiply", a, b), a), b))


def operations(rng: Rng) -> Cases:
    x, small = normal(rng, 37, 300), whole(rng, (37, 300), "float32", 3).astype(BF16)
    for name in ["sum", "mean", "var", "max", "argmin", "logsumexp", "softmax", "cumulative_sum"]:
        yield single(f"bfloat16/{name}", name, np.abs(x), axis=1, ulps=1)
    for scale in [1e-30, 1e30]:
        far = (x.astype("float32") * scale).astype(BF16)
        yield single(f"bfloat16/norm/{scale}", "linalg.vector_norm", far, axis=1, ulps=1)
    x[3, :4] = [np.nan, np.inf, -np.inf, 3e38]
    for name in ["sort", "argsort", "median", "triu"]:
        yield single(
            f"bfloat16/{name}", name, x[:, :299], **({"axis": 1} if name == "median" else {})
        )
    yield single("bfloat16/top_k", "top_k", x, 5)
    yield single("bfloat16/unique", "unique_counts", small)
    yield single("bfloat16/take", "take", x, rng.integers(0, 37, 9, "int32"), axis=0)
    yield single("bfloat16/setitem", "setitem", x, (slice(1, 4), slice(3, 8)), x[5:8, :5])
    bins = rng.integers(0, 20, 300, "int32")
    yield single("bfloat16/scatter_add", "scatter_add", small[0, :20], bins, small[1])
    yield single("bfloat16/matmul", "matmul", small, small.T)
    yield single("bfloat16/convolve", "convolve", small[0], small[1, :9])
    yield single("bfloat16/fft", "fft.rfft", small, norm=8)
    yield single(
        "bfloat16/attention", "attention", *(normal(rng, 2, 20, 8) for _ in range(3)), norm=1
    )
    yield single("bfloat16/rank", "linalg.matrix_rank", np.eye(130).astype(BF16))
    yield single("bfloat16/full", "full", (3, 5), 0.1, dtype=NAME)
    yield single("bfloat16/arange", "arange", 1000, 3, -7, dtype=NAME)
