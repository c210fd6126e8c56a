"""Activations, normalisations, attention, and products of a few rows with a matrix of weights."""

import numpy as np

from program import Case, single

from .data import FLOATS, Cases, Rng, spread, whole


def normal(rng: Rng, *shapes: tuple[int, ...]) -> list[np.ndarray]:
    return [spread(rng, shape, "float32") for shape in shapes]


def functions(rng: Rng) -> Cases:
    for dtype in [*FLOATS, "int8"]:
        x = whole(rng, (6, 70), dtype) if dtype == "int8" else 3 * spread(rng, (6, 70), dtype)
        for name, options in [
            ("gelu", {}),
            ("gelu", {"approximate": True}),
            ("silu", {}),
            ("log_softmax", {"axis": 1}),
            ("layer_norm", {}),
            ("layer_norm", {"axis": (0, 1), "eps": 0.5}),
            ("rms_norm", {"axis": 0}),
        ]:
            yield single(f"{name}/{dtype}/{list(options)}", name, x, **options, norm=4)
    far = np.array([[-1e4, 0, -np.inf, -200], [1e30, -1e30, 1e30, 0]], "float32")
    yield single("log_softmax/far", "log_softmax", far, axis=1, ulps=4)
    yield single("gelu/far", "gelu", np.array([-1e30, -100, 0, 100, 1e30, np.inf], "float32"))
    yield single("gelu/far/tanh", "gelu", np.array([-1e30, 0, 1e30], "float32"), approximate=True)
    yield single("layer_norm/level", "layer_norm", np.full((2, 8), 3, "float32"))
    for dtype in FLOATS:
        level = np.full((3, 100), [[7.7], [-0.1], [6e4]], dtype)
        yield single(f"layer_norm/level/{dtype}", "layer_norm", level, eps=1e-12)
        huge = spread(rng, (3, 70), dtype) * np.finfo(dtype).max ** np.array([[0], [0.6], [0.8]])
        yield single(f"rms_norm/huge/{dtype}", "rms_norm", huge.astype(dtype), norm=4)
    far = 1e6 + spread(rng, (3, 100), "float32")
    yield single("layer_norm/large-mean", "layer_norm", far, norm=4)
    for name in ["layer_norm", "rms_norm", "log_softmax"]:
        c = Case(f"{name}/one-kernel", max_dispatches=1, norm=4)
        yield c.expect(c.op(name, c.input(*normal(rng, (300, 768))), axis=1))
        c = Case(f"refuse/{name}")
        yield c.refuse(name, c.input([1j], "complex64"), naming=f"{name} complex64")


def attentions(rng: Rng) -> Cases:
    for name, (q, k, v) in {
        "heads": [(2, 3, 40, 16), (2, 3, 50, 16), (2, 3, 50, 16)],
        "ragged": [(3, 17, 5), (3, 19, 5), (3, 19, 7)],
        "wide": [(33, 128), (70, 128), (70, 128)],
        "too-wide": [(20, 130), (30, 130), (30, 4)],
        "shared-keys": [(2, 4, 9, 8), (2, 1, 33, 8), (2, 1, 33, 12)],
        "one-query": [(12, 1, 64), (12, 37, 64), (12, 37, 64)],
        "long-cache": [(2, 1, 8), (2, 20_001, 8), (2, 20_001, 4)],
        "long-with-queries": [(19, 4), (3001, 4), (3001, 6)],
        "one-column": [(20, 4), (30, 4), (30, 1)],
        "few-keys": [(2, 4), (3, 4), (3, 4)],
        "no-queries": [(0, 4), (30, 4), (30, 4)],
        "no-keys": [(3, 4), (0, 4), (0, 4)],
    }.items():
        for causal in [False, True]:
            arrays = normal(rng, q, k, v)
            yield single(f"attention/{name}/{causal}", "attention", *arrays, causal=causal, norm=32)
    q, k, v, bias = normal(rng, (3, 21, 8), (3, 2100, 8), (3, 2100, 8), (21, 2100))
    late = np.arange(2100) > 1500
    for name, mask in {
        "bool": bias < 0.5,
        "added": bias,
        "of-keys": late,
        "lowest": np.where(late, 0, np.finfo("float32").min).astype("float32"),
        "all-lowest": np.full(2100, np.finfo("float32").min),
        "rising": np.linspace(0, 500, 2100, dtype="float32"),
    }.items():
        yield single(f"attention/mask/{name}", "attention", q, k, v, mask, scale=0.5, norm=128)
    for dtype in ["float16", "float64"]:
        arrays = [x[:, :30].astype(dtype) for x in (q, k, v)]
        yield single(f"attention/{dtype}", "attention", *arrays, causal=True, norm=16)

    # Equal weights on 16 keys make every result exact.
    q, k, v = np.zeros((5, 4), "float32"), *(whole(rng, (17, 4), "float32") for _ in range(2))
    seen, bias = np.tile(np.arange(17) != 3, (5, 1)), np.zeros((5, 16), "float32")
    seen[1], k[3], bias[1:, 2] = False, np.nan, [np.inf, np.nan, 0, 0]
    yield single("attention/unseen-nan", "attention", q, k, v, seen)
    yield single("attention/wild-bias", "attention", q, k[4:].repeat(2, 0)[:16], v[:16], bias)

    q, k, v = normal(rng, (2, 9, 8), (2, 6, 8), (2, 6, 4))
    padding = np.arange(6) >= np.array([2, 6])[:, None, None]
    for name, (mask, causal) in {
        "padding": (padding, False),
        "added": (np.where(padding, 0, -np.inf).astype("float32"), False),
        "before-every-key": (None, True),
        "padding-and-causal": (padding, True),
        "no-axes": (np.array(False), False),
    }.items():
        arrays = [q, k, v] if mask is None else [q, k, v, mask]
        yield single(f"attention/blind/{name}", "attention", *arrays, causal=causal, norm=32)

    # Few keys go by a softmax, more by one kernel, and many by parts that are merged.
    for keys, launches in [(3, None), (40, 1), (5000, 2)]:
        q, k, v = normal(rng, (2, 5, 8), (keys, 8), (2, keys, 4))
        seen = np.arange(keys) < np.array([0, keys])[:, None, None]
        v[0, 1] = [np.nan, np.inf, -np.inf, 0]
        case = single(f"attention/blind/{keys}-keys", "attention", q, k, v, seen, norm=128)
        case.max_dispatches = launches
        yield case

    c = Case("attention/plain-formula", max_dispatches=1, norm=32)
    x = c.input(*normal(rng, (40, 3, 2, 8)))
    q, k, v = (c.op("moveaxis", c.op("getitem", x, (slice(None), n)), 0, 1) for n in range(3))
    scores = c.op("divide", c.op("matmul", q, c.op("matrix_transpose", k)), 8**0.5)
    scores = c.op("add", scores, c.input(*normal(rng, (2, 1, 40))))
    scores = c.op("where", c.input(np.tri(40, dtype=bool)), scores, -1e4)
    mixed = c.op("matmul", c.op("softmax", scores, axis=-1), v)
    yield c.expect(c.op("tanh", c.op("moveaxis", mixed, 0, 1)))

    for features in [1, 6]:
        c = Case(f"attention/subtracted/{features}", norm=32)
        q, k, v = map(c.input, normal(rng, (40, features), (30, 6), (30, 5)))
        scores = c.op("subtract", 1.0, c.op("negative", c.op("einsum", "qd,kd->qk", q, k)))
        yield c.expect(c.op("matmul", c.op("softmax", scores, axis=1), v))

    for arrays, naming in [
        (normal(rng, (2, 4), (3, 5), (3, 4)), "[2, [3, features]"),
        (normal(rng, (4,), (3, 4), (3, 4)), "[4] queries,"),
        (normal(rng, (2, 4), (3, 4), (3, 4), (3, 2)), "[3, [2,"),
        ([*normal(rng, (2, 4), (3, 4), (3, 4)), np.ones(3, "int32")], "mask int32"),
    ]:
        c = Case(f"refuse/attention/{naming}")
        yield c.refuse("attention", *map(c.input, arrays), naming=f"attention {naming}")


def thin_products(rng: Rng) -> Cases:
    for rows, inner, columns in [(1, 64, 128), (1, 131, 301), (1, 5000, 130), (7, 100, 200)]:
        for turned in [False, True]:
            c = Case(f"thin/{rows}x{inner}x{columns}/{turned}", max_dispatches=2)
            x, w = whole(rng, (rows, inner), "float32"), whole(rng, (inner, columns), "float32")
            w = c.op("matrix_transpose", c.input(w.T)) if turned else c.input(w)
            bias = c.input(whole(rng, columns, "float32"))
            yield c.expect(c.op("add", c.op("matmul", c.input(x), w), bias))
    yield single(
        "thin/stack", "matmul", *(whole(rng, s, "float32") for s in [(3, 200, 70), (3, 70, 1)])
    )
    x, w = (np.abs(a) for a in normal(rng, (16_000,), (16_000, 128)))
    yield single("thin/long-sums", "matmul", x, w, ulps=16)
    for dtype in ["float16", "bfloat16", "int8"]:
        for rows in [1, 5]:
            c = Case(f"thin/scaled/{dtype}/{rows}")
            w = c.op("astype", c.input(whole(rng, (96, 160), "float32").astype(dtype)), "float32")
            w = c.op("multiply", w, c.input(whole(rng, 160, "float32") / 8))
            yield c.expect(c.op("matmul", c.input(whole(rng, (rows, 96), "float32")), w))
