#!/usr/bin/env python3
"""Measures the worst error of each real function through a runner, and prints a Markdown table.

./accuracy.py [--count N] [--only NAME] -- RUNNER...
"""

import argparse
import warnings

import numpy as np

import oracle
from cases import special_functions
from cases.data import Rng, magnitudes
from cases.elementwise import SMOOTH
from oracles.special_functions import FUNCTIONS, true_values
from program import Case, decode
from runners import Runner

UNARY = sorted([*SMOOTH, "cbrt", "erf", "erfc", "exp2", "rsqrt", "sigmoid"])
BINARY = ["atan2", "divide", "hypot", "logaddexp", "pow", "remainder", "xlogy"]
SPECIAL = [name for name in special_functions.UNARY if name != "expit"]
DTYPES = ["float32", "float64"]


def arguments(rng: Rng, name: str, dtype: str, count: int) -> list[np.ndarray]:
    def draw() -> np.ndarray:
        part = count // 8
        ranges = [
            rng.uniform(-r, r, part) for r in (1, 1, 4, 30, np.log(np.finfo(dtype).max), 4000)
        ]
        near_one = 1 + rng.normal(size=part) * np.exp2(rng.uniform(-20, 0, part))
        return np.concat([*ranges, near_one, magnitudes(rng, part, dtype)]).astype(dtype)

    if name in SPECIAL:
        return [special_functions.arguments(rng, name, dtype, count)]
    if name == "pow":
        base = np.abs(draw())
        reach = np.log(np.finfo(dtype).max) / np.maximum(np.abs(np.log(base)), 1e-9)
        return [base, (rng.uniform(-1, 1, base.size) * reach).astype(dtype)]
    if name == "logaddexp":
        # With both negative the sum cancels, in NumPy as here.
        return [np.abs(draw()), draw()]
    return [draw() for _ in range(2 if name in BINARY else 1)]


def worst_error(runner: Runner, name: str, xs: list[np.ndarray]) -> float:
    """In units of the last place of the true value, over the results that are normal numbers."""
    case, info = Case(name), np.finfo(xs[0].dtype)
    case.record(name, [case.input(x) for x in xs], {}, ["result"])
    reply = runner.ask(case.request() | {"outputs": ["result"]})
    got = decode(reply["outputs"][0])
    if name in FUNCTIONS:
        true = true_values(name, *map(oracle.widen, xs))
        return float(special_functions.errors(name, xs[0], got, true).max())
    true = oracle.numpy_function(name)(*map(oracle.widen, xs))
    normal = (np.abs(true) >= info.tiny) & (np.abs(true) <= info.max)
    unit = np.ldexp(np.longdouble(1), np.frexp(true)[1] - info.nmant - 1)
    return float(np.nan_to_num(np.abs(got - true) / unit, nan=np.inf)[normal].max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2**20, help="arguments for each function")
    parser.add_argument("--only", default="", help="the functions whose name contains this")
    parser.add_argument("runner", nargs="+")
    args = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    runner, rng = Runner(args.runner), np.random.default_rng(0)
    print(f"| function | {' | '.join(DTYPES)} |\n| --- | ---: | ---: |")
    for name in (name for name in UNARY + BINARY + SPECIAL if args.only in name):
        errors = []
        for dtype in DTYPES:
            by_mpmath = dtype == "float64" if name in FUNCTIONS else name.startswith("erf")
            count = args.count // 32 if by_mpmath else args.count
            errors.append(worst_error(runner, name, arguments(rng, name, dtype, count)))
        print(f"| `{name}` | {' | '.join(f'{error:.2f}' for error in errors)} |", flush=True)
    runner.close()


if __name__ == "__main__":
    main()
