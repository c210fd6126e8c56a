"""Matrix products in all their forms, and what is built on them."""

from itertools import product

import numpy as np

from program import Case, Var, single

from .data import ALL, Cases, Rng, spread, whole


def shapes(rng: Rng) -> Cases:
    for left, right in [
        ((8, 70_001), (70_001, 9)),
        ((33, 20_000), (20_000, 40)),
        ((3001, 4, 4), (3001, 4, 4)),
        ((500, 5, 7), (7, 6)),
        ((2000, 19), (19, 2)),
        ((3, 19), (19, 2000)),
        ((1030, 5), (5, 1027)),
        ((40, 1), (1, 40)),
        ((2, 3, 30, 9), (9,)),
    ]:
        a, b = whole(rng, left, "float32", top=3), whole(rng, right, "float32", top=3)
        yield single(f"matmul/{left}{right}", "matmul", a, b)
    for dtype in ALL:
        a, b = whole(rng, (26, 7), dtype), whole(rng, (7, 25), dtype)
        yield single(f"matmul/whole/{dtype}", "matmul", a, b)
    yield single(
        "matmul/mixed", "matmul", whole(rng, (9, 9), "int8"), whole(rng, (9, 9), "float32")
    )
    tenths, ones = np.full((64, 16_384), 0.1, "float32"), np.ones((16_384, 64), "float32")
    yield single("matmul/drift", "matmul", tenths, ones, ulps=256)
    a, b = whole(rng, (29, 30), "float32"), whole(rng, (30, 31), "float32")
    a[3, 0], b[0, 0], b[29, 30] = np.inf, np.nan, -np.inf
    yield single("matmul/special", "matmul", a, b)


def views(rng: Rng) -> Cases:
    def viewed(c: Case, shape: tuple[int, int], form: str) -> Var:
        if form == "turned":
            return c.op("matrix_transpose", c.input(whole(rng, shape[::-1], "float32")))
        step = -2 if form == "stepped" else 1
        wide = c.input(whole(rng, (2 * shape[0], 2 * shape[1] + 1), "float32"))
        index = (slice(None, None, -2), slice(1, None) if step > 0 else slice(None, 0, step))
        return c.op("getitem", c.op("getitem", wide, index), (..., slice(shape[1])))

    for left, right in product(["turned", "sliced", "stepped"], repeat=2):
        c = Case(f"matmul/views/{left}/{right}", max_dispatches=1)
        result = c.op("matmul", viewed(c, (35, 22), left), viewed(c, (22, 41), right))
        if left == right:
            result = c.op("getitem", c.op("matrix_transpose", result), (slice(None, 2, -1),))
        yield c.expect(c.op("astype", c.op("clip", result, 0, 99), "uint8"))
    c = Case("matmul/chain")
    a, b = (c.input(whole(rng, (40, 40), "int32")) for _ in range(2))
    square = c.op("matmul", c.op("add", a, b), c.op("multiply", a, 2))
    cube = c.op("matmul", square, square)
    yield c.expect(
        c.op("sum", cube, axis=0), c.op("getitem", cube, (3,)), c.op("linalg.trace", square)
    )
    c = Case("matmul/of-constants")
    ones = c.op("full", (30, 30), 2, "float32")
    yield c.expect(
        c.op("matmul", ones, c.op("eye", 30, 30, 1, "float32")), c.op("matmul", ones, ones)
    )


def subscripts(rng: Rng) -> Cases:
    sizes = dict(zip("abijklZ", [2, 3, 17, 11, 5, 26, 4], strict=True))
    for spec in ["abij,abkl->ailjk", "ijk,lkj->il", "bij,jbk->kbi", "iij,jj->i", "ijk->", "jZ", "i,i,i",
                 "ai,bj,ijk,kl,l->ab", " ij , jk ", "ij,kl", "ij,kl->", "iji->j", ",i"]:  # fmt: skip
        terms = spec.replace(" ", "").split("->")[0].split(",")
        xs = [whole(rng, tuple(sizes[letter] for letter in term), "int32") for term in terms]
        yield single(f"einsum/{spec}", "einsum", spec, *xs)
    a, b = whole(rng, (3, 1, 6, 7), "float32"), whole(rng, (4, 7, 6), "float32")
    for spec in ["...ij,...jk", "...ij,...ji->...", "a...ij,bji->...ab", "i...,j...k"]:
        other = b[..., 0, :] if spec == "i...,j...k" else b
        yield single(f"einsum/{spec}", "einsum", spec, a, other)
    yield single("einsum/broadcast", "einsum", "ij,ij->i", a[0, 0, :, :1], b[0, :1, :])
    yield single(
        "einsum/narrow", "einsum", "ij,ij", *(spread(rng, (9, 9), "int8") for _ in range(2))
    )
    large = np.full(4, 300, "float16")
    yield single(
        "einsum/float16", "einsum", "i,i,i->", large, large, np.full(4, 0.001, "float16"), ulps=1
    )
    # From left to right, this would need 2^36 products.
    vectors = [whole(rng, 4096, "int32") for _ in range(6)]
    c = Case("einsum/order")
    c.expect(
        Var(
            "t0_0",
            np.prod([u @ v for u, v in zip(vectors[:3], vectors[3:], strict=True)], dtype="int32"),
        )
    )
    c.record("einsum", ["i,j,k,i,j,k", *map(c.input, vectors)], {}, ["t0_0"])
    yield c

    x = whole(rng, (3, 4), "float32")
    for spec, count, naming in [
        ("ij,jk", 2, "j 4 3"),
        ("ij,ij", 1, "2 terms"),
        ("ijk", 1, "ijk 3 4"),
        ("i1", 1, "`1`"),
        ("i..j", 1, "`.`"),
        ("ij->k", 1, "`k`"),
        ("ij->ii", 1, "twice"),
        ("ij->i->j", 1, "`-`"),
        ("ii", 1, "3 4"),
        ("i...->i", 1, "ellipsis"),
    ]:
        c = Case(f"refuse/einsum/{spec}")
        yield c.refuse("einsum", spec, *[c.input(x)] * count, naming=f"einsum {naming}")
    for name, naming in [
        ("tensordot", "3 4"),
        ("vecdot", "3 4"),
        ("linalg.cross", "3 4"),
        ("linalg.outer", "3 4"),
    ]:
        c = Case(f"refuse/{name}")
        yield c.refuse(name, c.input(x), c.input(x.T), naming=f"{name.split('.')[-1]} {naming}")


def small_algebra(rng: Rng) -> Cases:
    a, b = whole(rng, (4, 3, 30), "float32"), whole(rng, (3, 30, 20), "float32")
    yield single("tensordot/none", "tensordot", a[0, 0], b[0], axes=0)
    yield single("tensordot/crossed", "tensordot", b, b, axes=((2, 0), (2, 0)))
    yield single("vecdot/axis", "vecdot", a, a[:1], axis=1)
    yield single("cross/axis", "linalg.cross", a, a[:1] + 1, axis=-2)
    yield single("cross/narrow", "linalg.cross", *(spread(rng, (5, 3), "int8") for _ in range(2)))
    for offset in [-40, -3, 0, 19, 20]:
        yield single(f"diagonal/{offset}", "linalg.diagonal", b, offset=offset)
    yield single("trace/narrow", "linalg.trace", spread(rng, (9, 9), "int8"))
    for dtype in ["int16", "float16", "float64", "complex64"]:
        x = whole(rng, (4, 5, 6), dtype)
        yield single(
            f"matrix_norm/{dtype}", "linalg.matrix_norm", x, keepdims=dtype == "int16", ulps=4
        )
    yield single("matrix_norm/fro", "linalg.matrix_norm", b, ord="fro", ulps=4)
    for order in [0, 3, 0.5, -1, -np.inf]:
        x, over = whole(rng, (4, 5, 6), "complex64"), {"axis": (0, 2), "keepdims": order == 3}
        yield single(f"vector_norm/{order}", "linalg.vector_norm", x, ord=order, ulps=16, **over)


def convolutions(rng: Rng) -> Cases:
    pairs = [(50, 4), (6, 41), (7, 41), (1, 1), (3000, 400), (301, 2000), ((20, 31), (3, 4)),
             ((2, 3), (9, 8)), ((60, 50), (13, 16))]  # fmt: skip
    for (first, second), name in product(pairs, ["convolve", "correlate"]):
        dtype = "complex64" if name == "correlate" and rng.integers(2) else "float32"
        c = Case(f"{name}/{first}/{second}", norm=16)
        a, v = (c.input(spread(rng, shape, dtype)) for shape in (first, second))
        yield c.expect(*(c.op(name, a, v, mode=mode) for mode in ["full", "same", "valid"]))
    for dtype in ["uint8", "int32", "float16"]:
        a, v = (
            whole(rng, 900, dtype, top=2),
            whole(rng, 5 if dtype == "float16" else 300, dtype, top=2),
        )
        yield single(f"convolve/{dtype}", "convolve", a, v)
    c = Case("refuse/convolve")
    a, v = c.input(np.ones((2, 9), "float32")), c.input(np.ones((5, 5), "float32"))
    yield c.refuse("convolve", a, v, mode="valid", naming="convolve 9 5")


def local_convolutions(rng: Rng) -> Cases:
    """A NaN, an infinity or a huge element reaches only the results that it is a part of."""
    modes = ["full", "same", "valid"]
    short = np.array([1, 2, 3], "float32"), np.array([1, np.inf], "float32")
    yield single("convolve/local/infinite-tap", "convolve", *short)
    forms = [(40, 7, "float32"), (6, 41, "float64"), (4500, 4096, "float32"), (30, 5, "complex64"),
             ((9, 8), (3, 4), "float32"), ((2, 3), (9, 8), "float16")]  # fmt: skip
    for (first, second, dtype), spoilt in product(forms, [0, 1]):
        name = "correlate" if dtype in ("float64", "float16") else "convolve"
        arrays = [whole(rng, shape, dtype) for shape in (first, second)]
        arrays[spoilt].flat[[0, -1]] = np.nan if dtype == "complex64" else np.inf, 1
        arrays[spoilt] = np.flip(arrays[spoilt]) if rng.integers(2) else arrays[spoilt]
        c = Case(f"{name}/local/{first}/{second}/{spoilt}")
        a, v = map(c.input, arrays)
        yield c.expect(*(c.op(name, a, v, mode=mode) for mode in modes))
    a, v = np.ones(2000, "float32"), np.ones(300, "float32")
    a[700] = 2.0**100
    yield single("convolve/local/huge", "convolve", a, v)
    a, v = spread(rng, 5000, "float32"), spread(rng, 4200, "float32")
    yield single("convolve/method/auto", "convolve", a, v, norm=16)
    a[-1] = np.nan
    yield single("convolve/local/long", "convolve", a.round(), v.round(), mode="valid")
    image, taps = whole(rng, (90, 90), "float32"), whole(rng, (65, 65), "float32")
    image[0, 0] = np.nan
    yield single("convolve2d/local/long", "signal.convolve2d", image, taps, mode="valid")
    c = Case("convolve/method/direct", norm=16)
    sums = c.op("convolve", c.input(a), c.input(v), method="direct")
    yield c.expect(c.op("getitem", sums, (slice(4999),)))
    for name, first, second in [("convolve", 301, 2000), ("correlate", (60, 50), (13, 16))]:
        c = Case(f"{name}/method/fft", norm=16)
        a, v = (c.input(spread(rng, shape, "float32")) for shape in (first, second))
        yield c.expect(*(c.op(name, a, v, mode=mode, method="fft") for mode in modes))
    a, v = spread(rng, 3000, "complex64"), spread(rng, 400, "complex64")
    yield single("correlate/method/fft/complex", "correlate", a, v, method="fft", norm=16)
    c = Case("refuse/convolve/method")
    a = c.input(np.ones(9, "int32"))
    yield c.refuse("convolve", a, a, method="fft", naming="convolve int32")


def wide_norms(rng: Rng) -> Cases:
    """Powers of the elements overflow or vanish, and the norm does not."""
    norm = "linalg.vector_norm"
    yield single("vector_norm/wide/3-4-5", norm, np.array([3e20, 4e20], "float32"), ulps=1)
    yield single("vector_norm/wide/uint64", norm, np.full(9, 2**64 - 1, "uint64"), ulps=1)
    for dtype in ["float32", "float64", "complex64"]:
        info = np.finfo(dtype)
        sizes = np.exp2(np.linspace(info.minexp + 20, info.maxexp - 12, 200))
        x = (spread(rng, (200, 24), dtype) * sizes[:, None]).astype(dtype)
        x[0], x[1, 3], x[2, 5], x[3, 7] = 0, np.inf, np.nan, 0
        for order in [2, 3, -2] if dtype == "float32" else [2, 3]:
            yield single(f"vector_norm/wide/{dtype}/{order}", norm, x, axis=1, ord=order, ulps=8)
        matrices = x.reshape(200, 4, 6)
        yield single(f"matrix_norm/wide/{dtype}", "linalg.matrix_norm", matrices, ulps=8)
