"""Calls the standard's functions with drawn shapes, dtypes and options, and compares with NumPy.

The draws favour what breaks: arrays with no axes or no elements, negative axes, extreme integers.
"""

import operator
import random
import warnings

import numpy as np
import pytest
import wgarray as xp

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float32", "float64"]
INEXACT = [*FLOATS, "complex64", "complex128"]
REAL = INTEGERS + FLOATS
NUMERIC = INTEGERS + INEXACT
ALL = ["bool", *NUMERIC]


class Draws(random.Random):
    """Draws the arguments of one call. `x` is the array drawn last."""

    def shape(self, least=0, most=4, side=0):
        return tuple(self.randint(side, 3) for _ in range(self.randint(least, most)))

    def array(self, dtypes=ALL, shape=None, **limits):
        dtype = np.dtype(self.choice(dtypes))
        shape = self.shape(**limits) if shape is None else shape
        pool = [0, 1, -0.0, -1.5, 2.25, 3, 0.5] + [1 - 2j, 2j] * (dtype.kind == "c")
        if dtype.kind in "iu":
            pool = [0, 1, 2, 3, np.iinfo(dtype).min, np.iinfo(dtype).max]
        self.x = np.array(self.choices(pool, k=int(np.prod(shape))), dtype).reshape(shape)
        return self.x

    def like(self, shape=None):
        """Another array, of a dtype that the standard promotes with that of `x`."""
        kinds = {"b": ["bool"], "i": INTEGERS[:7], "u": INTEGERS[4:]}
        dtypes = kinds.get(self.x.dtype.kind, INEXACT)
        return self.array(dtypes, self.x.shape if shape is None else shape)

    def matrices(self, rows, columns, dtypes=INEXACT):
        """A stack of matrices of full rank; square ones are positive definite in each triangle."""
        x = self.array(dtypes, (*self.shape(most=2), rows, columns))
        self.x = np.where(np.eye(rows, columns, dtype=bool), 16, x).astype(x.dtype)
        return self.x

    def square(self):
        return self.matrices(*[self.randint(0, 5)] * 2)

    def oblong(self, least=0):
        return self.matrices(self.randint(least, 5), self.randint(least, 5))

    def axis(self, extra=0):
        return self.randrange(-self.x.ndim - extra, self.x.ndim + extra)

    def axes(self, count=None):
        ndim = self.x.ndim
        chosen = self.sample(range(ndim), self.randint(0, ndim) if count is None else count)
        return tuple(axis - self.choice([0, ndim]) for axis in chosen)

    def over(self):
        return self.choice([None, self.axes(), self.axis() if self.x.ndim else None])

    def flag(self):
        return self.random() < 0.5

    def indices(self, shape, length):
        count = int(np.prod(shape))
        picks = [self.randrange(-length, length) for _ in range(count)]
        return np.array(picks, self.choice(INTEGERS[:4])).reshape(shape)


REDUCE = "axis=d.over(), keepdims=d.flag()"
NORM = "norm=d.choice(['backward', 'ortho', 'forward'])"
# Names of functions, and the arguments of a call.
CALLS = {
    "zeros ones": "d.shape(), dtype=d.choice(ALL)",
    "full_like": "d.array(), fill_value=d.choice([0, 1, True]), dtype=d.choice([None, *ALL])",
    "eye": "d.randint(0, 3), d.randint(0, 3), k=d.randint(-4, 4), dtype=d.choice(ALL)",
    "arange": "d.randint(0, 9), d.randint(0, 9), d.choice([1, 4, 2**70]), dtype=d.choice(REAL)",
    "linspace": "-1.5, d.choice([2, 1e30]), d.randint(0, 3), endpoint=d.flag()",
    "meshgrid": "*(d.array(['int8'], least=1, most=1) for _ in d.shape()), indexing='xy'",
    "tril triu": "d.array(least=2), k=d.randint(-4, 4)",
    "astype": "d.array(['bool', *INTEGERS]), np.dtype(d.choice(ALL)), copy=d.flag()",
    "broadcast_to": "d.array(), d.shape(most=2) + d.x.shape",
    "broadcast_arrays": "d.array(), d.array(shape=d.x.shape[1:]), d.array(shape=())",
    "concat": "(d.array(least=1), d.like()), axis=d.choice([None, d.axis()])",
    "stack": "[d.array(), d.like()], axis=d.axis(1)",
    "unstack": "d.array(least=1), axis=d.axis()",
    "expand_dims": "d.array(), axis=d.axis(1)",
    "flip": "d.array(), axis=d.over()",
    "moveaxis": "d.array(), (axes := d.axes()), d.axes(len(axes))",
    "permute_dims": "d.array(), d.axes(d.x.ndim)",
    "reshape": "d.array(), d.x.shape[::-1], copy=d.choice([None, True, False])",
    "repeat": "d.array(least=1), d.choice([0, 2, np.uint8([2])]), axis=d.choice([None, d.axis()])",
    "roll": "d.array(least=1), d.randint(-9, 9), axis=d.over()",
    "tile": "d.array(), d.shape()",
    "take": "d.array(least=1, side=1), d.indices(d.shape(1, 1), 1), axis=d.axis()",
    "take_along_axis": "d.array(least=1, side=1), d.indices(d.x.shape, 1), axis=d.axis()",
    "where": "d.array(['bool']), d.array(shape=d.x.shape), d.choice([d.like(()), True])",
    "clip": "d.array(REAL), min=d.choice([None, 1, d.array([d.x.dtype], ())]), max=2",
    "real imag round": "d.array(NUMERIC)",
    "nonzero": "d.array(least=1)",
    "all any count_nonzero": f"d.array(), {REDUCE}",
    "sum prod": f"d.array(NUMERIC), {REDUCE}, dtype=d.choice([None, d.x.dtype])",
    "max min": f"d.array(REAL, side=1), {REDUCE}",
    "mean": f"d.array(INEXACT), {REDUCE}",
    "var std": f"d.array(FLOATS), {REDUCE}, correction=d.choice([0, 0.5, 1, 9])",
    "argmax argmin": "d.array(REAL, side=1), axis=d.choice([None, *d.axes()]), keepdims=d.flag()",
    "cumulative_sum cumulative_prod": "d.array(NUMERIC, least=1), axis=d.axis(), "
    "include_initial=d.flag(), dtype=d.choice([None, d.x.dtype])",
    "diff": "d.array(NUMERIC, least=1), axis=d.axis(), n=d.randint(0, 3), prepend=d.x",
    "sort argsort": "d.array(REAL, least=1), axis=d.axis(), stable=True",
    "searchsorted": "np.sort(d.array(REAL, least=1, most=1)), d.choice([d.array([d.x.dtype]), 1]), "
    "side=d.choice(['left', 'right'])",
    "unique_all unique_counts unique_inverse": "d.array()",
    "isin": "d.array(INTEGERS), d.choice([d.like(d.shape()), 1]), invert=d.flag()",
    "matmul": "d.array(NUMERIC, least=1), d.like((d.x.shape[-1], *d.shape(most=1)))",
    "tensordot": "d.array(NUMERIC), d.like(), axes=(axes := d.axes(), axes)",
    "vecdot": "d.array(NUMERIC, least=1), d.like(), axis=-d.randint(1, d.x.ndim)",
    "linalg.cross": "d.array(NUMERIC, (*d.shape(most=2), 3)), d.like((3,))",
    "linalg.outer": "d.array(NUMERIC, least=1, most=1), d.like()",
    "linalg.diagonal linalg.trace": "d.array(NUMERIC, least=2), offset=d.randint(-4, 4)",
    "linalg.cholesky": "d.square(), upper=d.flag()",
    "linalg.det linalg.slogdet linalg.inv linalg.eigvalsh": "d.square()",
    "linalg.matrix_power": "d.square(), d.randint(-2, 3)",
    "linalg.solve": "d.square(), d.array([d.x.dtype], (d.x.shape[-1], *d.shape(most=1)))",
    "linalg.qr": "d.oblong(), mode=d.choice(['reduced', 'complete'])",
    "linalg.svdvals": "d.oblong()",
    "linalg.pinv linalg.matrix_rank": "d.oblong(1), rtol=np.full(d.x.shape[:-2], 1e-3)",
    "linalg.matrix_norm": "d.oblong(1), keepdims=d.flag(), "
    "ord=d.choice(['fro', 'nuc', 1, -1, 2, -2, np.inf, -np.inf])",
    "linalg.vector_norm": f"d.array(INEXACT, least=1, side=1), {REDUCE}, "
    "ord=d.choice([0, 1, 2, -1, 2.5, np.inf, -np.inf])",
    "fft.fft fft.ifft fft.irfft fft.hfft": "d.array(INEXACT[2:], least=1), n=d.randint(1, 5), "
    f"axis=d.axis(), {NORM}",
    "fft.rfft fft.ihfft": f"d.array(FLOATS, least=1, side=1), axis=d.axis(), {NORM}",
    "fft.fftn fft.ifftn fft.irfftn": "d.array(INEXACT[2:], least=2, side=1), s=d.shape(2, 2, 1), "
    f"axes=d.axes(2), {NORM}",
    "fft.rfftn": f"d.array(FLOATS, least=1, side=1), {NORM}",
    "fft.fftshift fft.ifftshift": "d.array(FLOATS, least=1), axes=d.choice([None, d.axes(1)])",
}
CASES = {name: arguments for names, arguments in CALLS.items() for name in names.split()}


def uploaded(value):
    if isinstance(value, list | tuple):
        return type(value)(map(uploaded, value))
    return xp.asarray(value) if isinstance(value, np.ndarray) else value


def results(name, count):
    """Pairs of our array and NumPy's, each with the call that made them."""
    draws = Draws(name)
    for _ in range(count):
        scope = {**globals(), "d": draws, "call": lambda *args, **kwargs: (args, kwargs)}
        args, kwargs = eval(f"call({CASES[name]})", scope)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            theirs = operator.attrgetter(name)(np)(*args, **kwargs)
        if name in ("fft.irfft", "fft.hfft") and args[0].size == 0:
            # NumPy pads an empty axis with memory that it has not initialised.
            theirs = np.zeros_like(theirs)
        options = {key: uploaded(value) for key, value in kwargs.items()}
        ours = operator.attrgetter(name)(xp)(*uploaded(args), **options)
        pairs = zip(ours, theirs, strict=True) if isinstance(theirs, tuple) else [(ours, theirs)]
        yield from ((a, np.asarray(b), f"{name}{args} {kwargs}") for a, b in pairs)


# Their shapes depend on the data, so every call runs kernels.
WAITING = {"nonzero", "repeat", "unique_all", "unique_counts", "unique_inverse"}


@pytest.mark.parametrize("name", [name for name in CASES if name not in WAITING])
def test_shapes_and_dtypes(name):
    for ours, theirs, call in results(name, 40):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype), call


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_values(name):
    for ours, theirs, call in results(name, 12):
        if theirs.dtype.kind in "fc":
            error = 128 * np.finfo(theirs.dtype).eps
            np.testing.assert_allclose(ours.get(), theirs, error, error, err_msg=call, strict=True)
        else:
            np.testing.assert_array_equal(ours.get(), theirs, err_msg=call, strict=True)
