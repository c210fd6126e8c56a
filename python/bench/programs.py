"""Ten ordinary NumPy programs. Each takes the module `np`, which is NumPy or wgarray.

Their inputs are `float32` arrays from the host, so that both libraries do the same work.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy

Array = Any
Module = Any


def heat(np: Module, plate: Array, steps: int) -> Array:
    """Heat spreads over a plate with one hot edge."""
    u = plate.copy()
    u[0, :] = 1
    for _ in range(steps):
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        u[1:-1, 1:-1] += 0.2 * (around - 4 * u[1:-1, 1:-1])
    return u


def n_body(np: Module, start: Array, steps: int) -> Array:
    """The velocities of equal masses that attract each other."""
    position, velocity = start.copy(), np.zeros_like(start)
    for _ in range(steps):
        apart = position[np.newaxis, :, :] - position[:, np.newaxis, :]
        squared = (apart**2).sum(axis=2) + 0.01
        pull = apart / (squared * np.sqrt(squared))[:, :, np.newaxis]
        velocity += 0.01 * pull.mean(axis=1)
        position += 0.01 * velocity
    return velocity


def k_means(np: Module, points: Array, steps: int) -> Array:
    """Lloyd's algorithm, from the first eight points."""
    centres = points[:8].copy()
    for _ in range(steps):
        distances = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=-1)
        members = (distances.argmin(axis=1)[:, None] == np.arange(8)).astype(points.dtype)
        centres = members.T @ points / members.sum(axis=0)[:, None]
    return centres


def black_scholes(np: Module, options: Array, steps: int) -> Array:
    """The prices of calls, averaged over some volatilities."""

    def normal_cdf(x: Array) -> Array:
        # Formula 26.2.16 of Abramowitz and Stegun, since NumPy has no erf.
        t = 1 / (1 + 0.33267 * np.abs(x))
        density = np.exp(-x * x / 2) / math.sqrt(2 * np.pi)
        tail = density * t * (0.4361836 + t * (-0.1201676 + t * 0.9372980))
        return np.where(x > 0, 1 - tail, tail)

    spot, strike, years = 50 + 50 * options[0], 50 + 50 * options[1], 0.25 + options[2]
    total, rate = np.zeros_like(spot), 0.03
    for step in range(steps):
        spread = (0.1 + 0.05 * step) * np.sqrt(years)
        d1 = (np.log(spot / strike) + rate * years) / spread + spread / 2
        total += spot * normal_cdf(d1) - strike * np.exp(-rate * years) * normal_cdf(d1 - spread)
    return total / steps


def monte_carlo(np: Module, spots: Array, steps: int) -> Array:
    """The price of a call on the mean of a random path."""
    rng = np.random.default_rng(7)
    shocks = rng.standard_normal((spots.size, steps), dtype=np.float32)
    returns = 0.01 / steps + 0.2 / math.sqrt(steps) * shocks
    paths = (100 + spots[:, None]) * np.exp(np.cumsum(returns, axis=1))
    return np.maximum(paths.mean(axis=1) - 70, 0).mean()


def logistic_regression(np: Module, table: Array, steps: int) -> Array:
    """Gradient descent on a linear classifier."""
    x = (table - table.mean(axis=0)) / table.std(axis=0)
    y = (table[:, 0] > table[:, 1]).astype(x.dtype)
    weights = np.zeros(x.shape[1], dtype=x.dtype)
    for _ in range(steps):
        predicted = 1 / (1 + np.exp(-np.dot(x, weights)))
        weights -= 0.5 * np.dot(x.T, predicted - y) / len(y)
    return weights


def fft_filter(np: Module, channels: Array, steps: int) -> Array:
    """The power of each channel below some frequencies."""
    length = channels.shape[1]
    spectrum = np.fft.rfft(channels - 0.5)
    frequencies = np.fft.rfftfreq(length)
    powers = []
    for step in range(steps):
        spectrum[:, frequencies > 0.4 / (step + 1) + 1e-4] = 0
        powers.append(np.mean(np.fft.irfft(spectrum, length) ** 2, axis=1))
    return np.stack(powers)


def pca(np: Module, table: Array, components: int) -> Array:
    """What is left of each row beyond the principal components."""
    walks = np.cumsum(table, axis=1)
    centred = walks - walks.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / (len(table) - 1))
    basis = directions[:, np.argsort(variances)[::-1][:components]]
    return np.linalg.norm(centred - centred @ basis @ basis.T, axis=1)


def life(np: Module, noise: Array, steps: int) -> Array:
    """Conway's Game of Life on a torus."""
    board = (noise < 0.35).astype(np.uint8)
    for _ in range(steps):
        shifts = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]
        neighbours = sum(np.roll(board, shift, axis=(0, 1)) for shift in shifts)
        board = ((neighbours == 3) | ((board == 1) & (neighbours == 2))).astype(np.uint8)
    return board


def mandelbrot(np: Module, canvas: Array, steps: int) -> Array:
    """Escape times, where a mask picks the points that are still inside."""
    height, width = canvas.shape
    x = np.linspace(-2, 0.6, width, dtype=np.float32)
    y = np.linspace(-1.2, 1.2, height, dtype=np.float32)
    c = x[None, :] + 1j * y[:, None]
    z, times = np.zeros_like(c), np.zeros(c.shape, dtype=np.int32)
    for _ in range(steps):
        inside = np.abs(z) <= 2
        z[inside] = z[inside] ** 2 + c[inside]
        times[inside] += 1
    return times


class Program(NamedTuple):
    """A program, the shape of its input and its count of steps, in full and in a quick test."""

    function: Callable[[Module, Array, int], Array]
    full: tuple[tuple[int, ...], int]
    tiny: tuple[tuple[int, ...], int]
    tolerance: float = 1e-4
    """The allowed distance from NumPy's answer, relative to that answer's norm."""

    def bind(self, np: Module, tiny: bool = False) -> Callable[[], Array]:
        """A function that runs the program on an input in place, and reads the answer."""
        shape, steps = self.tiny if tiny else self.full
        data = np.asarray(numpy.random.default_rng(0).random(shape, dtype=numpy.float32))
        return lambda: numpy.asarray(self.function(np, data, steps))


def distance(answer: Array, expected: Array) -> float:
    """The norm of the difference, relative to that of `expected`."""
    if (answer.shape, answer.dtype) != (expected.shape, expected.dtype):
        return math.inf
    wide = expected.astype(numpy.float64)
    return float(numpy.linalg.norm(answer - wide) / numpy.linalg.norm(wide))


PROGRAMS = {
    "Heat stencil": Program(heat, ((1024, 1024), 40), ((8, 9), 3)),
    "N-body": Program(n_body, ((1024, 3), 5), ((9, 3), 2)),
    # A point halfway between two centres may go to either.
    "k-means": Program(k_means, ((100_000, 8), 5), ((40, 2), 2), 1e-3),
    "Black-Scholes": Program(black_scholes, ((3, 1 << 20), 4), ((3, 10), 2)),
    # The libraries draw different numbers. This is six standard errors of the quick test.
    "Monte Carlo": Program(monte_carlo, ((1 << 17,), 64), ((1 << 15,), 4), 0.02),
    "Logistic regression": Program(logistic_regression, ((100_000, 32), 30), ((30, 3), 3)),
    "FFT filter": Program(fft_filter, ((256, 8192), 4), ((2, 16), 2)),
    "PCA": Program(pca, ((100_000, 32), 4), ((30, 4), 2)),
    "Game of Life": Program(life, ((1024, 1024), 40), ((8, 12), 2), 0),
    # Near the border of the set, a rounding changes the time.
    "Mandelbrot": Program(mandelbrot, ((512, 512), 30), ((6, 8), 5), 1e-3),
}
