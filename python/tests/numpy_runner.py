"""Answers the requests of the NumPy suite through the package's public API.

`tests/numpy/README.md` has the protocol, and `numpy_differences.toml` the cases that do not apply.
"""

import base64
import json
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial, reduce
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import wgarray as xp
from wgarray.sparse import csr_array

sys.path.append(str(Path(__file__).parents[2] / "tests/numpy"))
from program import from_json

Json = dict[str, Any]
Scope = dict[str, xp.ndarray]

# The exceptions with which the package refuses a call. Any other one is a crash.
REFUSALS = (
    ArithmeticError, BadZipFile, EOFError, LookupError, MemoryError, OSError, RuntimeError,
    TypeError, ValueError,
)  # fmt: skip


def stored(*arrays: xp.ndarray) -> list[xp.ndarray]:
    """Evaluates copies of the arrays, because `eval` of a view would store all of its base."""
    copies = [x.copy() for x in arrays]
    xp.eval(*copies)
    return copies


def setitem(x: xp.ndarray, index: tuple[Any, ...], value: Any) -> xp.ndarray:
    x = x.copy()
    x[index] = value
    return x


def gradient(f: xp.ndarray, spacing: Any = (), **options: Any) -> Any:
    return xp.gradient(f, *(spacing if isinstance(spacing, tuple) else [spacing]), **options)


def slide(name: str, a: xp.ndarray, v: xp.ndarray, **options: Any) -> xp.ndarray:
    """NumPy's `convolve` and `correlate` take only vectors and no `method`; SciPy's take both."""
    is_numpys = a.ndim == v.ndim == 1 and "method" not in options
    return getattr(xp if is_numpys else xp.signal, name)(a, v, **options)


def windows(
    x: xp.ndarray, sizes: Any, axis: Any = None, step: Any = 1, dilation: Any = 1
) -> xp.ndarray:
    """As in NumPy, a step and a dilation are slices of the view of all windows."""
    if step == dilation == 1:
        return xp.sliding_window_view(x, sizes, axis)
    axes = np.arange(x.ndim)[... if axis is None else np.ravel(axis)]
    for along, size, every, gap in np.broadcast(axes, sizes, step, dilation):
        x = xp.sliding_window_view(x, (size - 1) * gap + 1, along)
        x = x[*[slice(None)] * along, ::every, ..., ::gap]
    return x


def stft(*args: Any, boundary: str = "zeros", **options: Any) -> xp.ndarray:
    return xp.signal.stft(*args, boundary=None if boundary == "none" else boundary, **options)[-1]


def lfilter(b: Any, a: Any, x: xp.ndarray, axis: int = -1, zi: Any = None) -> Any:
    return xp.signal.lfilter(b, a, x, axis, zi) if zi is None else with_state(b, a, x, zi, axis)[0]


def with_state(b: Any, a: Any, x: xp.ndarray, zi: xp.ndarray, axis: int = -1) -> Any:
    return xp.signal.lfilter(b, a, x, axis, zi)


def load_npz(path: str, *names: str) -> list[xp.ndarray]:
    with xp.load(path) as archive:
        return [archive[name] for name in names or archive]


def savez(path: str, pairs: Any, compressed: bool) -> None:
    (xp.savez_compressed if compressed else xp.savez)(path, **dict(pairs))


def generator(seed: int, number: int) -> xp.random.Generator:
    """The generator of a random step, which starts with a seed and the number of its draw."""
    rng = xp.random.default_rng(seed)
    for _ in range(number):
        rng.random(0)
    return rng


def draw(method: str, seed: int, number: int, *args: Any, **options: Any) -> xp.ndarray:
    if method in ("beta", "gamma", "lognormal"):
        # As in NumPy, these take no dtype. The dtype of their parameters decides.
        options.pop("dtype", None)
    return getattr(generator(seed, number), method)(*args, **options)


def sobol(seed: int, number: int, n: int, d: int, start: int = 0, **options: Any) -> xp.ndarray:
    # The points have the default dtype.
    options.pop("dtype", None)
    return xp.random.Sobol(d, rng=generator(seed, number), **options).fast_forward(start).random(n)


def sparse(method: Callable[..., Any]) -> Callable[..., Any]:
    """The step whose first four arguments are the arrays and the shape of a sparse matrix."""
    return lambda *args, **options: method(csr_array(args[:3], args[3]), *args[4:], **options)


# The steps that Python spells differently.
SPELLED: dict[str, Callable[..., Any]] = {
    "allclose": lambda *args, **options: xp.asarray(xp.allclose(*args, **options)),
    "bincount": lambda x, length, weights=None: xp.bincount(x, weights, length=length),
    "convolve": partial(slide, "convolve"),
    "correlate": partial(slide, "correlate"),
    "csr_diagonal": sparse(csr_array.diagonal),
    "csr_from_arrays": sparse(lambda matrix: matrix),
    "csr_from_dense": csr_array,
    "csr_from_triplets": lambda data, rows, cols, shape: csr_array((data, (rows, cols)), shape),
    "csr_matmul": sparse(csr_array.dot),
    "csr_scale": sparse(lambda matrix, factor: matrix * factor),
    "csr_to_dense": sparse(csr_array.toarray),
    "csr_transpose": sparse(csr_array.transpose),
    "dynamic_assign": lambda x, start, values, axis=0: xp.dynamic_update_slice_in_dim(
        x, values, start, axis
    ),
    "dynamic_slice": xp.dynamic_slice_in_dim,
    "eval": stored,
    "flatten": xp.ndarray.flatten,
    "getitem": lambda x, index: x[index],
    "gradient": gradient,
    "load_npz": load_npz,
    "random.normal": partial(draw, "standard_normal"),
    "random.sobol": sobol,
    "random.uniform": partial(draw, "random"),
    "savez": savez,
    "setitem": setitem,
    "signal.istft": lambda *args, **options: xp.signal.istft(*args, **options)[-1],
    "signal.lfilter": lfilter,
    "signal.lfilter_with_state": with_state,
    "signal.stft": stft,
    "sliding_window_view": windows,
    "view": xp.ndarray.view,
}


def vjp(f: Callable[..., Any], args: Any, cotangents: Any) -> Any:
    results, pullback = xp.vjp(f, args)
    return results, pullback(cotangents)


def with_aux(f: Callable[..., Any]) -> Callable[..., Any]:
    """A gradient is of the first result of `f`, and the others are auxiliary."""
    return lambda args: ((results := f(args))[0], results[1:])


# The steps that have a function. It takes one tuple of arrays, and returns another.
TRANSFORMATIONS: dict[str, Callable[..., Any]] = {
    "checkpoint": lambda f, args: xp.checkpoint(f)(args),
    "grad": lambda f, args: xp.grad(with_aux(f), has_aux=True)(args)[0],
    "jvp": lambda f, args, tangents: xp.jvp(f, [args], [tangents]),
    "value_and_grad": lambda f, args: xp.value_and_grad(with_aux(f), has_aux=True)(args),
    "vjp": vjp,
    "vmap": lambda f, args: xp.vmap(f)(args),
}


def function_named(op: str) -> Any:
    """The function that a step calls, or `None`. The suite omits `special.` and `nn.`."""
    if found := SPELLED.get(op) or TRANSFORMATIONS.get(op):
        return found
    if op.startswith("random.") and hasattr(xp.random.Generator, op.removeprefix("random.")):
        return partial(draw, op.removeprefix("random."))
    for module in xp, xp.special, xp.nn:
        if found := reduce(lambda parent, name: getattr(parent, name, None), op.split("."), module):
            return found
    return None


def arrays_in(result: Any) -> list[xp.ndarray]:
    """The arrays that a call returned, in order."""
    if isinstance(result, csr_array):
        return [result.data, result.indices, result.indptr]
    if isinstance(result, tuple | list):
        return [x for part in result for x in arrays_in(part)]
    return [] if result is None else [result]


def apply(step: Json, scope: Scope) -> list[xp.ndarray]:
    args = from_json(step["args"], scope)
    if function := step.get("function"):

        def closure(arrays: tuple[xp.ndarray, ...]) -> tuple[xp.ndarray, ...]:
            return run(function, scope | dict(zip(function["params"], arrays, strict=True)))

        args = closure, *args
    options = {name: from_json(item, scope) for name, item in step["kwargs"].items()}
    return arrays_in(function_named(step["op"])(*args, **options))


def references(item: Any) -> Iterator[str]:
    if isinstance(item, dict):
        # A function may return an array that it captured.
        yield from [item["ref"]] if "ref" in item else item.get("outputs", [])
        item = list(item.values())
    for each in item if isinstance(item, list) else []:
        yield from references(each)


def run(program: Json, scope: Scope) -> tuple[xp.ndarray, ...]:
    """The outputs of a request or a function. Each name leaves `scope` after its last use."""
    steps, outputs = program["steps"], program["outputs"]
    last_use = {name: n for n, step in enumerate(steps) for name in references(step)}
    last_use |= dict.fromkeys(outputs, len(steps))
    for n, step in enumerate(steps):
        scope.update(zip(step["let"], apply(step, scope), strict=False))
        for name in [name for name in scope if last_use.get(name, n) <= n]:
            del scope[name]
    return tuple(scope[name] for name in outputs)


def operations(program: Json) -> Iterator[str]:
    for step in program["steps"]:
        yield step["op"]
        if "function" in step:
            yield from operations(step["function"])


def upload(array: Json) -> xp.ndarray:
    elements = np.frombuffer(base64.b64decode(array["data"]), array["dtype"])
    return xp.asarray(elements.reshape(array["shape"]))


def download(x: xp.ndarray) -> Json:
    return {"dtype": x.dtype.name, "shape": x.shape, "data": base64.b64encode(x.tobytes()).decode()}


def answer(request: Json) -> Json:
    for op in operations(request):
        if function_named(op) is None:
            return {"unsupported": op}
    before = xp.default_device().stats()
    try:
        inputs = request["inputs"].items()
        arrays = stored(*run(request, {name: upload(array) for name, array in inputs}))
        outputs = [download(x) for x in arrays]
    except REFUSALS as error:
        return {"error": str(error)}
    after = xp.default_device().stats()
    stats = {name: after[name] - before[name] for name in ("dispatches", "compiles")}
    return {"outputs": outputs, "stats": stats}


def main() -> None:
    xp.set_dtypes("gpu")
    warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
