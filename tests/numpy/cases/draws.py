"""Random draws: their fit to scipy.stats, their certain outcomes, and their refusals."""

from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
from scipy import special, stats

from program import Case, single, uploaded

from .data import FLOATS, Cases, Rng, spread
from .fit import first_fault, follows, frequencies, picks

SAMPLES = 1 << 17
MOST = 2**31 - 1

LAWS = {
    "gamma": lambda shape, scale: stats.gamma(shape, scale=scale),
    "beta": stats.beta,
    "lognormal": lambda mean, sigma: stats.lognorm(sigma, scale=np.exp(mean)),
    "poisson": stats.poisson,
    "binomial": stats.binom,
}
PARAMETERS: dict[str, list[tuple[Any, ...]]] = {
    "gamma": [(1e-3, 1), (0.3, 2.5), (0.999, 1), (1, 1), (2.5, 1e-3), (40, 1), (1e6, 1), (1e9, 1)],
    "beta": [(1e-3, 1e-3), (1e-30, 3e-30), (0.5, 0.5), (1, 1), (0.2, 7), (30, 0.7), (1e6, 2e6)],
    "lognormal": [(0, 1), (-3.5, 0.01), (10, 5)],
    "poisson": [(lam,) for lam in (1e-2, 1, 9.99, 10, 14.6, 300.5, 1e6, 1e9, 2e9)],
    "binomial": [
        *[(1, 0.3), (19, 0.5), (20, 0.5), (40, 0.7), (1000, 0.0099), (1000, 0.011), (10**6, 0.9)],
        *[(MOST, p) for p in (1e-9, 1 - 1e-9, 1e-8, 0.3, 0.5)],
    ],
}


def seed(rng: Rng) -> int:
    return int(rng.integers(2**64, dtype=np.uint64))


def drawn(rng: Rng, id: str, name: str, *args: Any, verify: Any = None, **kwargs: Any) -> Case:
    """One draw; arrays among the arguments become inputs."""
    case = Case(f"random/{name}/{id}", verify=verify)
    named = {key: uploaded(case, value) for key, value in kwargs.items()}
    return case.expect(case.op(f"random.{name}", seed(rng), 1, *uploaded(case, args), **named))


def basic_draws(rng: Rng) -> Cases:
    for name, law in {"uniform": stats.uniform(), "normal": stats.norm()}.items():
        for dtype in ["float32", "float64"]:
            yield drawn(rng, dtype, name, SAMPLES, dtype=dtype, verify=partial(follows, law=law))
    yield drawn(
        rng, "signed", "integers", -3, 8, SAMPLES, verify=lambda x: picks(x + 3, np.ones(11))
    )
    odds = np.array([0.7, 0.3])
    yield drawn(rng, "biased", "bernoulli", 0.3, SAMPLES, verify=lambda x: picks(x, odds))
    yield drawn(rng, "long", "permutation", SAMPLES, verify=is_shuffled)


def is_shuffled(x: np.ndarray) -> str | None:
    """Each number must occur once, and which eighth it lands in must not depend on its size."""
    if not np.array_equal(np.sort(x), np.arange(x.size)):
        return "it is no permutation"
    return picks(x * 8 // x.size * 8 + np.arange(x.size) * 8 // x.size, np.ones(64))


def distributions(rng: Rng) -> Cases:
    for name, rows in PARAMETERS.items():
        for row in rows:
            law, id = LAWS[name](*row), ",".join(map(str, row))
            case = drawn(rng, id, name, *row, SAMPLES, verify=lambda x, law=law: follows(x, law))
            case.max_dispatches = 1
            yield case

    for name, dtype, columns in [
        ("gamma", "float32", [np.float32([0.5, 3, 900]), np.int8([1, 2, 3])]),
        ("gamma", "float64", [np.float64([1e-3, 2, 1e6]), np.float64([1, 1e100, 1])]),
        ("gamma", "float16", [np.float16([0.9, 4]), np.float16([1, 2])]),
        ("beta", "float64", [np.float32([1e-2, 2, 500]), np.float64([2e-2, 0.5, 80])]),
        ("lognormal", "float32", [np.float32([-1, 4]), np.float16([0.5, 2])]),
        ("poisson", None, [np.float32([0.5, 12, 5e8])]),
        ("binomial", None, [np.uint32([5, 900, MOST]), np.float64([0.8, 0.25, 1 - 2e-9])]),
    ]:
        laws = [LAWS[name](*(x.item() for x in row)) for row in zip(*columns, strict=True)]
        # The few parameters are checked in a launch of their own, and not once for each sample.
        case = Case(f"random/{name}/arrays/{dtype or 'int32'}", max_dispatches=2)
        case.verify = lambda x, laws=laws: first_fault(map(follows, x.T, laws))
        views = [case.op("flip", case.input(column[::-1])) for column in columns]
        size, named = [SAMPLES // 4, len(laws)], {"dtype": dtype} if dtype else {}
        yield case.expect(case.op(f"random.{name}", seed(rng), 0, *views, size, **named))

    case = Case("random/gamma/fused", max_dispatches=2)
    case.verify = lambda mean: None if abs(mean - 6) < 0.1 else f"the mean is {mean}"
    yield case.expect(case.op("mean", case.op("random.gamma", seed(rng), 0, 2, 3, SAMPLES)))

    yield drawn(rng, "zero", "gamma", np.float32([[0], [2]]), np.float32([0, 0, 0]))
    yield drawn(rng, "vanishing", "gamma", np.float32([0, 1e-35]), 1, [999, 2])
    yield drawn(rng, "certain", "lognormal", 0, 0, 5)
    yield drawn(rng, "zero", "poisson", 0, SAMPLES)
    yield drawn(rng, "never", "binomial", MOST, 0, SAMPLES)
    yield drawn(rng, "always", "binomial", MOST, 1, SAMPLES)
    yield drawn(rng, "certain", "binomial", np.int32([[0], [7], [MOST]]), np.float32([0, 1]))
    yield drawn(rng, "empty", "beta", np.ones((0, 3), "float32"), 2)


def choices(rng: Rng) -> Cases:
    yield drawn(rng, "even", "choice", 7, [SAMPLES // 4, 4], verify=lambda x: picks(x, np.ones(7)))
    sparse = np.where(rng.random(1000) < 0.5, 0, rng.random(1000)).astype("float32")
    sparse[[0, -1]] = 0
    for id, p in {
        "sparse": sparse,
        "huge": np.float32([3e38, 0, 1e38, 3e38]),
        "subnormal": np.float32([1e-44, 0, 3e-44, 2e-44]),
        "float64": np.float64([1e-300, 0, 3e-300, 2e-300]),
        "uint8": np.uint8([255, 0, 200, 1]),
        "bool": np.array([False, True, False, True]),
    }.items():
        yield drawn(rng, id, "choice", len(p), SAMPLES, p=p, verify=lambda x, p=p: picks(x, p))

    # Each light weight is less than half of an f32's gap at the running sum.
    light = np.full(1 << 18, 2.0**-25, "float32")
    light[0] = 1
    case = Case("random/choice/light", verify=lambda x: picks(x, light))
    p = case.op("pad", case.input(light[:2]), [0, len(light) - 2], mode="edge")
    yield case.expect(case.op("random.choice", seed(rng), 0, len(light), SAMPLES, p=p))

    only = np.float32([0, 0, 5, 0])
    yield drawn(rng, "axis", "choice", spread(rng, (2, 4, 3), "int16"), [5, 2], p=only, axis=-2)
    yield drawn(rng, "scalar", "choice", spread(rng, 4, "complex64"), [], p=only, replace=False)
    yield drawn(rng, "one", "choice", 1, 3, p=np.float32([2]))
    yield drawn(rng, "none", "choice", 0, [0, 2])

    for count, size in [(1, 1), (500, [20, 25]), (8 * 4096, 4096), (MOST, 4096)]:

        def distinct(x: np.ndarray, count: int = count) -> str | None:
            x = x.ravel()
            if len(np.unique(x)) < x.size or x.min() < 0 or x.max() >= count:
                return "a pick is repeated or out of range"
            halves = np.split(x // (count // 8 + (count % 8 > 0)), 2) if x.size > 2000 else []
            return first_fault(picks(half, np.ones(8)) for half in halves)

        yield drawn(rng, f"distinct/{count}", "choice", count, size, replace=False, verify=distinct)

    for dtype, p in [("float32", [1e30, 0, 1e-40, 1, 0]), ("float64", [1e-150, 0, 1e-300, 1, 0])]:
        order = np.argsort(p)[:1:-1].tolist()
        case = drawn(rng, f"far apart/{dtype}", "choice", 5, 3, replace=False, p=np.ones(5, dtype))
        case.inputs["in0"] = np.array(p, dtype)
        case.verify = lambda x, order=order: None if x.tolist() == order else f"picked {x}"
        yield case

    # The order within each group of items is that of a draw from this group alone.
    group, groups = np.float32([1, 2.5, 6]), 10_000
    orders = list(permutations(range(3)))
    chances = np.array([group[a] * group[b] / (group[b] + group[c]) for a, b, c in orders])

    def ordered(x: np.ndarray) -> str | None:
        if not np.array_equal(np.sort(x), np.arange(x.size)):
            return "the picks are no permutation"
        got = np.argsort(np.argsort(x).reshape(groups, 3))
        return frequencies(np.array([(got == order).all(1).sum() for order in orders]), chances)

    p = np.tile(group, groups)
    yield drawn(rng, "order", "choice", p.size, p.size, replace=False, p=p, verify=ordered)


def categories(rng: Rng) -> Cases:
    for dtype, classes in zip(FLOATS, [5, 1000, 5], strict=True):
        logits = (rng.normal(size=(classes, 3)) + [0, 500, -500]).astype(dtype)
        logits[[0, -1, 2], [0, 1, 2]] = -np.inf
        chances = special.softmax(logits.astype(float), 0)

        def fits(x: np.ndarray, chances: np.ndarray = chances) -> str | None:
            return first_fault(map(picks, x.T, chances.T))

        yield drawn(rng, dtype, "categorical", logits, [SAMPLES // 4, 3], axis=0, verify=fits)
    certain = np.where(np.arange(9) == rng.integers(0, 9, (4, 5, 1)), -3e38, -np.inf)
    yield drawn(rng, "certain", "categorical", certain.astype("float32"))
    yield drawn(rng, "one class", "categorical", np.float32([[2], [3]]), [4, 2])
    yield drawn(rng, "no rows", "categorical", np.ones((0, 3), "float32"))


def is_net(x: np.ndarray) -> str | None:
    """Each dimension has a point in each interval, and the first two have one in each dyadic box."""
    count = len(x)
    if (np.sort(np.floor(x * count), 0) != np.arange(count)[:, None]).any():
        return "a dimension is not stratified"
    for rows in 2 ** np.arange(count.bit_length()):
        boxes = np.floor(x[:, 0] * rows) * count + np.floor(x[:, 1] * (count // rows))
        if len(np.unique(boxes)) < count:
            return f"a box of {rows} rows is empty"
    # A mere shift would put all points at the same place within their intervals.
    return follows(x * count % 1, stats.uniform())


def sobol_points(rng: Rng) -> Cases:
    for n, d, start, dtype in [
        (64, 1024, 0, "float32"),
        (3, 1024, 2**14 - 3, "float32"),
        (500, 3, 2**20 - 777, "float64"),
        (4096, 1, 0, "float16"),
        (0, 4, 0, "float32"),
    ]:
        named = {"scramble": False, "start": start, "dtype": dtype}
        yield single(f"random/sobol/plain/{n}x{d}", "random.sobol", seed(rng), 0, n, d, **named)
    yield drawn(rng, "net", "sobol", 1024, 40, verify=is_net)
    yield drawn(rng, "later net", "sobol", 4096, 5, start=8192, dtype="float64", verify=is_net)

    def goes_on(whole: np.ndarray, rest: np.ndarray, other: np.ndarray) -> str | None:
        if (whole == other).mean() > 0.01:
            return "two draws have one scramble"
        return follows(whole[0], stats.uniform()) if (whole[3:] == rest).all() else "points differ"

    case, key = Case("random/sobol/continued", verify=goes_on), seed(rng)
    for draw, start in [(0, 0), (0, 3), (1, 0)]:
        case.expect(case.op("random.sobol", key, draw, 8 - start, 1024, start=start))
    yield case


def refusals(rng: Rng) -> Cases:
    def f32(*values: Any) -> np.ndarray:
        return np.float32(values)

    refused: list[tuple[str, list[Any], dict[str, Any], str]] = [
        ("gamma", [-1, 1, 3], {}, "shape -1"),
        ("gamma", [1, np.nan, 3], {}, "scale NaN"),
        ("gamma", [f32(1, 2, -1, np.nan), 1], {}, "shape position 2"),
        ("gamma", [f32(1, 2), 1, 3], {}, "broadcast"),
        ("gamma", [1, 1, 3], {"dtype": "int32"}, "int32"),
        ("beta", [1, 0, 3], {}, "b must"),
        ("beta", [f32(1, np.inf), 1], {}, "a must position 1"),
        ("beta", [1, f32(1, 0)], {"dtype": "float64"}, "b must position 1"),
        ("lognormal", [np.float16([np.inf]), 1], {}, "mean position 0"),
        ("lognormal", [0, -0.5, 3], {}, "sigma"),
        ("poisson", [3e9, 3], {}, "lam 2000000000"),
        ("poisson", [f32(np.nan, 1)], {}, "lam position 0"),
        ("poisson", [np.complex64([1])], {}, "lam complex64"),
        ("binomial", [2.5, 0.5, 3], {}, "n integer"),
        ("binomial", [np.uint32([1, 2**31]), 0.5], {}, "n position 1"),
        ("binomial", [5, f32(0.5, 1.5)], {}, "p position 1"),
        ("choice", [0, 2], {}, "0 items"),
        ("choice", [-3, 2], {}, "count -3"),
        ("choice", [2**31, 2], {}, "limit"),
        ("choice", [3, 4], {"replace": False}, "4 3 replacement"),
        ("choice", [f32(1, 2), 4], {"axis": 1}, "axis"),
        ("choice", [3, 4], {"p": f32(1, 2)}, "weights 3"),
        ("choice", [3, 4], {"p": f32(1, -1, 2)}, "negative position 1"),
        ("choice", [f32(1, 2, 3), 4], {"p": f32(1, 2, np.nan)}, "finite position 2"),
        ("choice", [3, 4], {"p": f32(0, 0, 0)}, "zero"),
        ("choice", [1, 4], {"p": f32(0)}, "zero"),
        ("choice", [3, 2], {"p": f32(0, 1, 0), "replace": False}, "only 1 zero"),
        ("choice", [3, 2], {"p": f32(np.inf, 1, 1), "replace": False}, "finite position 0"),
        ("categorical", [f32([0, 1], [np.nan, 0])], {}, "logits position 2"),
        ("categorical", [f32([0, 1], [-np.inf, -np.inf])], {}, "row position 1"),
        ("categorical", [np.ones((2, 0), "float32")], {}, "classes"),
        ("categorical", [f32([0, 1], [1, 0]), 3], {}, "broadcast"),
        ("sobol", [4, 1025], {}, "1025 dimensions 1024"),
        ("sobol", [4, 2], {"start": 2**32 - 3}, "points limit"),
    ]
    for n, (name, args, kwargs, words) in enumerate(refused):
        case = Case(f"random/{name}/refused/{n}")
        named = {key: uploaded(case, value) for key, value in kwargs.items()}
        arguments = [seed(rng), 0, *uploaded(case, args)]
        yield case.refuse(f"random.{name}", *arguments, naming=f"{name} {words}", **named)
