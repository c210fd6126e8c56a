"""Derivatives and batches of each function in the table, and transformations of each other."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from program import Case, Var
from references.differences import by_differences

from .data import Cases, Rng
from .formulas import Function, applied, below, dominant, holding, matrices, on, positive
from .functions import EIGH, ELEMENTWISE, QR, STRUCTURED, SVD, R

MEMBERS = 2


class Setup:
    """A case with a function's inputs, of which the `batched` ones have an axis more."""

    def __init__(self, rng: Rng, kind: str, f: Function, batched: Iterable[str] = ()) -> None:
        self.rng, self.formula, self.batched = rng, f.formula, list(batched)
        self.case = Case(f"{kind}/{f}")
        self.arrays = {
            name: self.case.input(
                [f.draw(rng, name) for _ in range(MEMBERS)]
                if name in self.batched
                else f.draw(rng, name)
            )
            for name in f.inputs
        }
        self.floats = [name for name, x in self.arrays.items() if x.value.dtype.kind in "fc"]

    def pick(self, names: list[str]) -> list[Var]:
        return [self.arrays[name] for name in names]

    def of(self, names: list[str], body: Callable[[], list[Var]]) -> Callable[..., list[Var]]:
        """`body` as a function of these arrays. It captures the others."""

        def f(*xs: Var) -> list[Var]:
            outer, self.arrays = self.arrays, self.arrays | dict(zip(names, xs, strict=False))
            results = body()
            self.arrays = outer
            return results

        return f

    def results(self) -> list[Var]:
        return applied(self.case, self.formula, self.arrays)

    def directions(self, like: list[Var]) -> list[Var]:
        return [self.case.input(direction(self.rng, x.value)) for x in like]

    def cotangents(self, body: Callable[[], list[Var]]) -> list[Var]:
        count = len(self.case.steps)
        results = body()
        del self.case.steps[count:]
        return self.directions(results)

    def vjp(self, body: Callable[[], list[Var]], cotangents: list[Var]) -> list[Var]:
        return self.case.transform(
            "vjp", self.of(self.floats, body), self.pick(self.floats), cotangents
        )

    def vmap(self) -> list[Var]:
        return self.case.transform(
            "vmap", self.of(self.batched, self.results), self.pick(self.batched)
        )

    def judged(self, outputs: list[Var], order: int) -> Case:
        return by_differences(self.case.expect(*outputs), order)


def direction(rng: Rng, like: np.ndarray) -> np.ndarray:
    """A tangent or cotangent. That of integers is zero."""
    re, im = rng.uniform(-1, 1, (2, *like.shape))
    return np.asarray({"f": re, "c": re + 1j * im}.get(like.dtype.kind, 0 * re), like.dtype)


def second_order(rng: Rng, f: Function) -> Case:
    """`jvp` of `vjp`. The outputs are the results and the gradients, and then the tangents of both."""
    s = Setup(rng, "derivatives", f)
    s.case.unlike_jax = f.unlike_jax
    args = s.pick(s.floats) + (cotangents := s.cotangents(s.results))
    args = [x for x in args if x.value.dtype.kind in "fc"]

    def pulled(*xs: Var) -> list[Var]:
        inner = dict(zip(args, xs, strict=True))
        return s.of(s.floats, lambda: s.vjp(s.results, [inner.get(c, c) for c in cotangents]))(*xs)

    return s.judged(s.case.transform("jvp", pulled, args, s.directions(args)), 2)


def derivatives(rng: Rng) -> Cases:
    return (second_order(rng, f) for f in ELEMENTWISE + STRUCTURED)


def varying(f: Function) -> list[str]:
    return [name for name, x in f.inputs.items() if not x.is_fixed]


# The functions whose batch launches more kernels than they do.
EXTRA_KERNELS = {
    # One example's elements lie together, and are copied with no kernel.
    "x[-1, None, 1]": 1,
    "unstack(x)": 1,
    "x[:0], x[2:]": 1,
    "concat([x, y, x], axis=0)": 2,
    # The batch is fused differently, and stores more of its values.
    "scatter_max(x, s[i, j], u[1])": 1,
    "gradient(f, spacing=[p])": 2,
    "correlate(v, x, mode='same')": 1,
    "ndimage.affine_transform(a, ((0.9, 0.1), (0.2, 0.7)), order=1, mode='nearest')": 1,
    "signal.istft(signal.stft(x[0], nperseg=4) * x[1, :5], nperseg=4)": 2,
    QR: 1,
    SVD: 2,
    EIGH: 2,
    "linalg.pinv(a)": 1,
    "linalg.lstsq(a, b)": 3,
    "linalg.lstsq(a, b)[0]": 1,
}


def batches(rng: Rng) -> Cases:
    """With all arguments batched, and with each alone.

    A shared argument may cost a kernel: what is made from it is stored once for all the members,
    and to update it they each need a copy.
    """
    for f in STRUCTURED:
        names = varying(f)
        for batched in [names, *([name] for name in names if len(names) > 1)]:
            s, alone = Setup(rng, f"vmap/{''.join(batched)}", f, batched), Setup(rng, "alone", f)
            s.case.baseline, s.case.unlike_jax = alone.judged(alone.results(), 0), f.unlike_jax
            s.case.extra_kernels = len(f.inputs) - len(batched) + EXTRA_KERNELS.get(f.formula, 0)
            yield s.judged(s.vmap(), 0)


def batched_infinite_taps(rng: Rng) -> Cases:
    """An infinite tap spoils only the results at which it overlaps the signal."""
    formula = "convolve(x, v, mode='full')"
    for x, v in [((7,), (3,)), ((300,), (5,)), ((9, 40), (3, 2)), ((4, 9), (4, 2))]:
        for f in on("float32 float64", formula, x=positive(*x), v=holding(np.inf, 1, *v)):
            for batched in ("xv", "v"):
                s = Setup(rng, f"vmap/{batched}", f, batched)
                yield s.judged(s.vmap(), 0)


def batched_gradients(rng: Rng, f: Function) -> Case:
    """`vjp` of `vmap`, and `vmap` of `vjp`. Of several arguments, the first is shared."""
    s = Setup(rng, "batched_derivatives", f, varying(f)[1:] or varying(f))
    s.case.unlike_jax = f.unlike_jax
    cotangents = s.cotangents(s.vmap)

    def of_member(*xs: Var) -> list[Var]:
        return s.of(s.batched, lambda: s.vjp(s.results, list(xs[len(s.batched) :])))(*xs)

    each = s.case.transform("vmap", of_member, s.pick(s.batched) + cotangents)
    return s.judged(s.vjp(s.vmap, cotangents) + each, 1)


def batched_derivatives(rng: Rng) -> Cases:
    return (batched_gradients(rng, f) for f in STRUCTURED if f.dtype == R)


def low_precision(rng: Rng) -> Cases:
    """`jvp` and `vjp`, each on its own."""
    shapes = {"x": (3, 4), "w": (4, 5), "i": below(4, 5), "a": matrices(4, 4), "p": dominant(3, 3)}
    halves = ["tanh(x @ w)", "softmax(x, axis=1), logsumexp(x)", "var(x, axis=0), max(x), prod(x, axis=1)",
              "x[:, i] / w[0]", "cumulative_prod(x, axis=1)", "sort(x)", "convolve(x[0], w[0])",
              "astype(x, 'float64') * x", "linalg.vector_norm(x)", "pad(x, ((1, 1), (2, 0)), mode='edge')"]  # fmt: skip
    both = ["fft.irfft(fft.fft(x) ** 2)", "linalg.solve(a, w), linalg.det(a)", "linalg.svdvals(a)",
            "linalg.cholesky(p + p.H), linalg.eigvalsh(p + p.H)", "exp(x) * abs(x)"]  # fmt: skip
    for f in [
        *on("float16 float32", *halves, **shapes),
        *on("float32 complex64", *both, **shapes),
        *(replace(f, dtype="float32") for f in ELEMENTWISE if f.dtype == R),
    ]:
        s = Setup(rng, "low_precision", f)
        args = s.pick(s.floats)
        forward = s.case.transform("jvp", s.of(s.floats, s.results), args, s.directions(args))
        yield s.judged(forward + s.vjp(s.results, s.cotangents(s.results)), 1)


# fmt: off
# Each with the order of its derivative. A transformation takes its arguments, and last its function.
NESTINGS = {
    "grad([x, w], lambda x, w: sum(tanh(w @ x)))": 1,
    "grad([x, w], lambda x, w: sum(x * x))": 1,
    "grad(x, lambda x: sum(w))": 1,
    "value_and_grad(x, lambda x: (sum(sin(x)), x * w, argmax(x)))": 1,
    "jvp([x, x], [y, x], lambda a, b: (a * b, a, w))": 1,
    "grad(x, lambda x: sum(grad(x, lambda x: logsumexp(w @ x)) ** 2))": 2,
    "grad(x, lambda x: jvp(x, y, lambda x: prod(x))[1])": 2,
    "grad(x, lambda x: sum(grad(x, lambda x: sum(cumulative_prod(sort(x), axis=0))) * y))": 2,
    "grad(w, lambda w: sum(grad(w, lambda w: sum(linalg.svdvals(w @ w.H + 9 * w[:, :3] @ w[:, :3].H) ** 2)) * w))": 2,
    "jvp(x, y, lambda a: a * jvp(x, y, lambda b: a * b)[1])": 2,
    "grad(x, lambda a: sum(a * grad(y, lambda b: sum(a * b * b))))": 2,
    "vmap(w, lambda t: jvp(x, t, lambda x: softmax(x, axis=0))[1])": 1,
    "vmap(w, lambda t: jvp(x, t / 2, lambda x: grad(x, lambda x: var(exp(x))))[1])": 2,
    "vmap(w, lambda a: vmap(w, lambda b: a @ b))": 0,
    "vmap(w, lambda a: vmap(w, lambda b: convolve(a, b[:2], mode='full')))": 0,
    "vmap(w, lambda a: vmap(a, lambda b: b * x + a))": 0,
    "vmap(w, lambda a: vmap(i, lambda k: sort(a)[k]))": 0,
    "vmap(w, lambda a: (x, sum(y)))": 0,
    "vmap(w.H[::-1], lambda a: reshape(a[::-1], (1, 3)))": 0,
    "vmap(broadcast_to(x, (3, 4)), lambda a: cumulative_sum(a, axis=0))": 0,
    "vmap(w[:1], lambda a: a[i] * max(a))": 0,
    "vmap(w[:0], lambda a: (a @ x, a[i], sort(a)))": 0,
    "grad(x, lambda x: sum(vmap(w[:0], lambda a: a @ x)))": 1,
    "grad(x, lambda x: sum(checkpoint(x, lambda a: sin(a * y)) ** 2))": 1,
    "grad([x, y], lambda x, y: sum(checkpoint(x, lambda a: checkpoint(exp(a), lambda b: a * b * y))))": 1,
    "grad(x, lambda x: sum(checkpoint([x, i], lambda a, k: (a[k] * a[0], argsort(a)))[0]))": 1,
    "jvp(x, y, lambda x: grad(x, lambda x: sum(checkpoint(x, lambda a: tanh(w @ a)) ** 2)))": 2,
    "grad(x, lambda x: sum(vmap(w, lambda a: checkpoint(a, lambda b: sin(b * x)))))": 1,
    "vmap(w, lambda a: grad(a, lambda a: sum(checkpoint(a, lambda b: sin(b * x)))))": 1,
}
# fmt: on


def nestings(rng: Rng) -> Cases:
    for formula, order in NESTINGS.items():
        (f,) = on(R, formula, x=(4,), y=(4,), w=matrices(3, 4), i=below(4, 5))
        s = Setup(rng, "nesting", f)
        yield s.judged(s.results(), order)


# Each with the words that its message must have.
REFUSALS = {
    "grad(x, lambda x: x * x)": "grad scalar",
    "grad(x, lambda x: sum(x * 1j))": "grad real",
    "grad(i, lambda i: sum(i * 0.5))": "grad int32",
    "jvp(x, x[1:], lambda x: x)": "jvp",
    "vjp(x, x[1:], lambda x: x)": "3 4",
    "grad(x, lambda x: sum(eval(x * x)))": "eval closure",
    "grad(x, lambda x: sum(x[x > 0]))": "closure",
    "grad(x, lambda x: sum(view(x, 'float32')))": "reinterpret derivative",
    "grad(a, lambda a: sum(linalg.qr(a, mode='complete')[0]))": "qr complete derivative",
    "grad(a, lambda a: sum(linalg.svd(a)[0]))": "svd complete derivative",
    "vmap([x, i], lambda a, k: a * k)": "vmap 4 5",
}


def refusals(rng: Rng) -> Cases:
    for formula, words in REFUSALS.items():
        (f,) = on(R, formula, x=(4,), a=(3, 2), i=below(4, 5))
        s = Setup(rng, "refusal", f)
        s.case.error_words = words.split()
        yield s.case.expect(*s.results())
