"""NumPy's and SciPy's sides of the benchmark, which `python.rs` starts as `JOB SIZE...`.

A job takes its sizes, makes its inputs, and returns the work to time. The requests and answers are
those of `common/serve.rs`.
"""

import math
import sys
import time
from collections.abc import Callable

import numpy as np
from scipy import ndimage, sparse

Work = Callable[[], np.ndarray]
JOBS: dict[str, Callable[..., Work]] = {}


def job(prepare: Callable[..., Work]) -> Callable[..., Work]:
    JOBS[prepare.__name__] = prepare
    return prepare


def noise(seed: int, *shape: int) -> np.ndarray:
    """The numbers from 0 to 1 that `noise` gives in `common/task.rs`."""
    z = np.arange(math.prod(shape), dtype=np.uint64) + np.uint64((seed << 32) + 1)
    z *= np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
        z = (z ^ (z >> np.uint64(shift))) * np.uint64(factor)
    numbers: np.ndarray = (z >> np.uint64(40)).astype(np.float32) / np.float32(1 << 24)
    return numbers.reshape(shape)


@job
def median_filter(side: int) -> Work:
    image = noise(0, side, side)
    return lambda: ndimage.median_filter(image, 3)


@job
def gaussian_filter(side: int, sigma: int) -> Work:
    photo = (noise(0, side, side, 3) * 256).astype(np.uint8)
    return lambda: ndimage.gaussian_filter(photo, (sigma, sigma, 0))


@job
def solve(count: int) -> Work:
    a, b = noise(0, count, 3, 3) + 3 * np.eye(3, dtype=np.float32)[::-1], noise(1, count, 3, 1)
    return lambda: np.linalg.solve(a, b)


def conjugate_gradients(times: Callable[[np.ndarray], np.ndarray], b: np.ndarray) -> np.ndarray:
    """As in `rows/loops.rs`, with updates in place."""
    x, r, p, squared = np.zeros_like(b), b.copy(), b.copy(), np.vdot(b, b)
    least = squared * 1e-8
    while squared > least:
        ap = times(p)
        length = squared / np.vdot(p, ap)
        x += length * p
        r -= length * ap
        squared, last = np.vdot(r, r), squared
        p *= squared / last
        p += r
    return x


@job
def stencil_cg(side: int) -> Work:
    def laplacian(u: np.ndarray) -> np.ndarray:
        result: np.ndarray = 4 * u
        result[1:] -= u[:-1]
        result[:-1] -= u[1:]
        result[:, 1:] -= u[:, :-1]
        result[:, :-1] -= u[:, 1:]
        return result

    b = noise(0, side, side)
    return lambda: conjugate_gradients(laplacian, b)


@job
def sparse_cg(side: int) -> Work:
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side), dtype=np.float32)
    a, b = sparse.kronsum(line, line, "csr"), noise(0, side * side)
    return lambda: conjugate_gradients(a.dot, b)


def serve(work: Work) -> None:
    result = np.empty(0)
    for line in sys.stdin:
        request, *positions = line.split()
        if request == "run":
            result = np.empty(0)
            start = time.perf_counter()
            result = work()
            print("ok", (time.perf_counter() - start) * 1e3, flush=True)
        else:
            values = result.ravel()[[int(position) for position in positions]]
            print("ok", result.size, *values.astype(float).tolist(), flush=True)


if __name__ == "__main__":
    serve(JOBS[sys.argv[1]](*map(int, sys.argv[2:])))
