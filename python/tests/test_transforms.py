"""Derivatives, batching, loops and `jit`."""

import gc
import threading
import weakref
from collections import namedtuple

import numpy as np
import pytest
import wgarray as xp
from numpy.testing import assert_allclose, assert_array_equal
from wgarray import _jit

A = np.array([[1, 2, 3], [4, 5, 7]], np.float32)


def close(got, wanted):
    assert_allclose(np.asarray(got), wanted, rtol=1e-5, atol=1e-6)


def same(got, wanted):
    assert_array_equal(np.asarray(got), np.asarray(wanted), strict=True)


def counted(function):
    """The function, and a list that grows with each call of it."""
    calls = []
    return lambda *args, **kwargs: (calls.append(0), function(*args, **kwargs))[1], calls


def test_grad_keeps_the_structure_of_its_argument():
    Layer = namedtuple("Layer", "w b")
    params = {"first": Layer(xp.asarray(A), 2.0), "none": None, "rest": [A[0]]}

    def loss(p, scale=1):
        return scale * (xp.sum(p["first"].w ** 2) * p["first"].b + p["rest"][0].sum())

    found = xp.grad(loss)(params, scale=3)
    assert list(found) == list(params) and found["none"] is None and type(found["first"]) is Layer
    close(found["first"].w, 12 * A)
    close(found["first"].b, 3 * (A**2).sum())
    close(found["rest"][0], [3, 3, 3])


def test_argnums_and_aux():
    def f(x, label, y):
        return xp.sum(x * y), {"label": label, "top": x.argmax()}

    x = xp.asarray(A)
    (value, aux), (dy, dx) = xp.value_and_grad(f, (-1, 0), has_aux=True)(x, "name", 2 * x)
    close(value, 2 * (A**2).sum())
    assert aux["label"] == "name" and int(aux["top"]) == 5
    close(dy, A)
    close(dx, 2 * A)


def test_derivatives_nest_and_pass_through_writes():
    close(xp.grad(xp.grad(xp.sin))(0.5), -np.sin(0.5))

    def f(x):
        x = x.copy()
        x[0] *= x[1]
        return xp.sum(x * xp.stop_gradient({"x": x})["x"])

    x = xp.asarray([2.0, 3.0])
    close(xp.grad(f)(x), [18, 15])
    close(x, [2, 3])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("f", "points", "first", "second"),
    [
        (xp.sinc, [0, -0.0, 1e-20], 0, -(np.pi**2) / 3),
        (xp.sinc, [1e-4], -1e-4 * np.pi**2 / 3, -(np.pi**2) / 3),
        (xp.sinc, [0.5], -4 / np.pi, 16 / np.pi - 2 * np.pi),
        (lambda x: xp.fmod(x, -2), [0, -0.0, 0.5, 2, -4], 1, 0),
        (lambda x: xp.modf(x)[0], [0, -0.0, 0.5, 2, -4], 1, 0),
        (lambda x: xp.logaddexp2(x, 0), [0], 0.5, np.log(2) / 4),
        (lambda x: xp.logaddexp2(3, x), [3], 0.5, np.log(2) / 4),
        (lambda x: xp.logaddexp2(x, x), [0, 3], 1, 0),
        (lambda x: xp.logaddexp2(x, -np.inf), [0], 1, 0),
    ],
)
def test_composed_functions_are_smooth_where_their_formulas_branch(f, points, first, second, dtype):
    x = xp.asarray(dtype(points))
    close(xp.vmap(xp.grad(f))(x), first)
    close(xp.vmap(xp.grad(xp.grad(f)))(x), second)


def test_least_squares_can_be_traced():
    a, b = A.T, np.float32([3, 0, 1])
    x, residual, *_ = np.linalg.lstsq(a, b)
    squares, slope = xp.value_and_grad(lambda a: xp.linalg.lstsq(a, b)[1][0])(a)
    assert_allclose(float(squares), residual[0], rtol=1e-4)
    assert_allclose(np.asarray(slope), 2 * np.outer(a @ x - b, x), rtol=1e-4)

    # Moving every point to the right lowers a line's offset by its slope.
    by_shift = xp.grad(lambda shift: xp.polyfit(A[1] + shift, b, 1)[1])(0.0)
    assert_allclose(float(by_shift), -np.polyfit(A[1], b, 1)[0], rtol=1e-4)


def test_jvp_and_vjp():
    def f(x, y):
        return {"product": x * y, "sum": x + y}, x > 1

    value, change, aux = xp.jvp(f, (2.0, 3.0), [1, 0.5], has_aux=True)
    assert (float(value["sum"]), float(change["product"]), bool(aux)) == (5, 4, True)
    value, pullback, aux = xp.vjp(f, 2.0, 3.0, has_aux=True)
    assert [float(x) for x in pullback({"sum": 10.0, "product": 1.0})] == [13, 12]
    with pytest.raises(TypeError, match="cotangent must have the structure"):
        pullback((1.0, 1.0))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: xp.grad(xp.sin)(A), TypeError, r"one real scalar, not float32 \(2, 3\)"),
        (lambda: xp.grad(xp.sin)(1), TypeError, "not by int64"),
        (lambda: xp.grad(xp.sin, 1)(1.0), TypeError, "argnums is 1"),
        (lambda: xp.grad(xp.sin, has_aux=True)(1.0), TypeError, "must return a pair"),
        (lambda: xp.grad(lambda x: x if x > 0 else -x)(1.0), ValueError, "cannot be read"),
        (lambda: xp.jvp(xp.sin, (A,), (A[0],)), ValueError, "tangent"),
        (lambda: xp.vmap(xp.add)(A, A.T), ValueError, r"the lengths \[2, 3\]"),
        (lambda: xp.vmap(xp.add, (0,))(A, A), ValueError, "in_axes must have the structure"),
        (lambda: xp.vmap(xp.sin, None)(A), ValueError, "has none"),
        (lambda: xp.vmap(xp.sin, 2)(A), np.exceptions.AxisError, "axis 2"),
        (lambda: xp.jit(lambda n: xp.zeros(n))(3), TypeError, "static_argnums"),
        (lambda: xp.jit(lambda t: 1 if t > 0 else 2)(3.0), TypeError, "static_argnums"),
        (lambda: xp.jit(id)(object()), TypeError, "static_argnums"),
        (lambda: xp.jit(id, static_argnums=0)(A), ValueError, "hashable"),
        (lambda: xp.jit(lambda x: x, static_argnames="y"), ValueError, "no parameter 'y'"),
        (lambda: xp.jit(lambda xs: xs.append(1))([A]), TypeError, "changes a list"),
        (lambda: xp.fori_loop(0, 2, lambda i, x: x[0], A), TypeError, r"\(3,\) in place of"),
        (lambda: xp.while_loop(lambda x: xp.random.rand() < 1, abs, A), ValueError, "cannot draw"),
    ],
)
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    "transform",
    [
        xp.grad,
        xp.vmap,
        xp.jit,
        lambda f: xp.jit(xp.vmap(xp.grad(xp.checkpoint(f)))),
        lambda f: lambda x: xp.while_loop(f, f, x),
    ],
)
@pytest.mark.parametrize("error", [KeyError("mine"), KeyboardInterrupt()])
def test_an_exception_reaches_the_caller_unchanged(transform, error):
    def f(x):
        raise error

    with pytest.raises(type(error)) as caught:
        transform(f)(xp.ones(2))
    assert caught.value is error and caught.traceback[-1].name == "f"
    assert not xp._state.state.is_tracing


def test_vmap_axes():
    def f(pair, shared, *, offset):
        return {"dot": pair["a"] * pair["b"] * shared + offset, "shared": shared}

    mapped = xp.vmap(f, in_axes=({"a": 1, "b": None}, None), out_axes={"dot": -1, "shared": None})
    found = mapped({"a": A, "b": xp.asarray(A[:, 0])}, 2, offset=A[0])
    close(found["dot"], A * A[:, :1] * 2 + A[0])
    assert found["shared"] == 2
    close(xp.vmap(lambda: 1.0, axis_size=3)(), [1, 1, 1])
    close(xp.vmap(xp.grad(lambda x: xp.sum(x**2)))(A), 2 * A)


def test_custom_rules():
    @xp.custom_jvp
    def rounded(x, scale=1.0):
        return xp.round(x) * scale

    @rounded.defjvp
    def _(primals, tangents):
        return rounded(*primals), tangents[0] * primals[1]

    close(xp.grad(lambda x: rounded(x, scale=3.0) ** 2)(1.2), 18)

    clipped = xp.custom_vjp(lambda limit, x, y: x * y, nondiff_argnums=(0,))
    clipped.defvjp(
        lambda limit, x, y: (clipped(limit, x, y), y),
        lambda limit, y, slope: (xp.clip(slope * y, -limit, limit), None),
    )
    assert [float(x) for x in xp.grad(lambda x, y: clipped(2, x, y), (0, 1))(1.0, 5.0)] == [2, 0]
    assert clipped(2, 3, 4) == 12


def test_checkpoint_has_the_same_gradient():
    step = xp.checkpoint(lambda x, times: xp.sin(x) * len(range(times)))
    close(xp.grad(lambda x: step(x, 2).sum())(A), 2 * np.cos(A))


def test_loops():
    x = xp.asarray(A[1])
    assert float(xp.fori_loop(1, 3, lambda i, total: total + x[i], 0)) == 12
    assert xp.fori_loop(3, 1, lambda i, x: x + 1, x).tolist() == [4, 5, 7]
    last = xp.while_loop(
        lambda s: s["x"].max() < 100, lambda s: {"n": s["n"] + 1, "x": s["x"] * 2}, {"x": x, "n": 0}
    )
    assert (last["x"].tolist(), int(last["n"])) == ([64, 80, 112], 4)
    close(xp.grad(lambda a: xp.fori_loop(0, 3, lambda i, y: y * a, 1.0))(2.0), 12)
    with pytest.raises(ValueError, match="max_steps"):
        xp.jit(lambda x: xp.while_loop(lambda y: y.max() < 100, lambda y: y * 2, x))(x)


@pytest.mark.parametrize(
    "transform",
    [lambda f: f, xp.jit, xp.grad, lambda f: lambda x: xp.vmap(f)(xp.stack([x, 9 * x]))],
)
def test_a_while_loop_that_is_cut_short_is_an_error_at_the_read(transform):
    def run(max_steps):
        f = transform(
            lambda x: xp.while_loop(lambda y: y < 8, lambda y: 2 * y, x, max_steps=max_steps)
        )
        return f(xp.asarray(np.float32(1)))

    assert np.ravel(run(3).tolist())[0] == 8
    for max_steps in (0, 2):
        result = run(max_steps)
        with pytest.raises(ValueError, match=f"after {max_steps} steps; raise max_steps"):
            result.tolist()


@pytest.mark.parametrize("lower", [2**31 - 2, 2**31 - 1, 2**40, -(2**31) - 1, 2**63 - 2])
def test_the_index_of_a_loop_may_pass_int32(lower):
    last = xp.fori_loop(lower, lower + 2, lambda i, _: i.astype(np.int64), np.int64(0))
    assert int(last) == lower + 1
    with pytest.raises(OverflowError, match="int64"):
        xp.fori_loop(2**63 - 1, 2**63 + 1, lambda i, x: x, last)


def test_jit_traces_once_for_each_signature():
    f, calls = counted(lambda state, dt, mode="plain": {"x": state["x"] * dt, "mode": mode})
    f, x = xp.jit(f), xp.asarray(A)
    f({"x": x}, 0.5)
    compiles = x.device.stats()["compiles"]
    found = f({"x": x[::-1].copy()}, 0.25)
    assert len(calls) == 1 and found["mode"] == "plain"
    close(found["x"], A[::-1] / 4)
    # The one new kernel is the flip.
    assert x.device.stats()["compiles"] <= compiles + 1
    for arguments in [({"x": x[0]}, 0.5), ({"x": x}, 2), ({"x": x}, 0.5, "other")]:
        f(*arguments)
    assert len(calls) == 4


@pytest.mark.parametrize("dtype", ["int8", "float16", "float64"])
def test_jit_keeps_numbers_weak_and_exact(dtype):
    def f(x, n, t):
        x = x.copy()
        x[0] = n
        return x * (n // 2), (1 - t**n) * x, xp.where(x > n, x, n), xp.clip(x, n - 1, n), t / n

    x, jitted = xp.asarray(A, dtype=dtype), xp.jit(f)
    for numbers in (4, 0.1), (5, 0.7):
        for got, wanted in zip(jitted(x, *numbers), f(x, *numbers), strict=True):
            same(got, wanted)
            assert type(got) is type(wanted)


def test_jit_takes_numbers_wherever_arrays_can_stand():
    def f(x, t):
        return xp.full(2, t), xp.asarray([t, 1]), np.sqrt(t) * x, A * t, xp.exp(t), x**-t

    for got, wanted in zip(xp.jit(f)(xp.asarray(A), 4.0), f(xp.asarray(A), 4.0), strict=True):
        close(got, np.asarray(wanted))
        assert got.dtype == wanted.dtype


def test_static_arguments_go_by_position_or_by_name():
    @xp.jit(static_argnames="shape")
    def filled(shape, value):
        return xp.zeros(shape) + value

    assert filled((1, 2), 3.0).tolist() == filled(value=3.0, shape=(1, 2)).tolist() == [[3, 3]]
    scaled = xp.jit(lambda x, by: x * by, static_argnums=1)
    assert [scaled(xp.arange(2), by).dtype for by in (1, 1.0)] == [np.int64, np.float64]


@pytest.mark.parametrize("kind", [float, np.float32, complex])
def test_static_zeros_of_either_sign_have_their_own_traces(kind):
    f, calls = counted(lambda signs, x: xp.copysign(x, signs[0].real))
    f = xp.jit(f, static_argnums=0)
    assert [float(f((kind(zero),), xp.ones(()))) for zero in (0.0, -0.0, 0.0)] == [1, -1, 1]
    f((kind("nan"),), xp.ones(()))
    f((kind("nan"),), xp.ones(()))
    assert len(calls) == 3


def test_jit_writes_into_its_arguments():
    @xp.jit
    def step(x, y, row):
        x += y
        x[row][0] = -1
        return x

    base = xp.zeros((3, 3))
    view = base[1:]
    assert step(view, A, 0) is view
    step(view, A, 1)
    assert base.tolist() == [[0, 0, 0], [0, 4, 6], [-1, 10, 14]]
    host = A.copy()
    step(host, A, 0)
    assert host.tolist() == [[-1, 4, 6], [8, 10, 14]]
    with pytest.raises(ValueError, match="read-only"):
        step(xp.broadcast_to(base[0], (2, 3)), A, 0)


def test_jit_refuses_a_write_into_a_capture():
    weights = xp.asarray(A)

    def update(x):
        weights[0] -= x

    def local(x):
        own = weights.copy()
        own += x
        assert repr(own) == "<traced float32 array of shape (2, 3)>"
        return own

    with pytest.raises(TypeError, match="not among its arguments"):
        xp.jit(update)(1.0)
    same(xp.jit(local)(1.0), A + 1)
    same(weights, A)


WRITES = [
    lambda w: w.__imul__(2),
    lambda w: w.__setitem__(0, 5),
    lambda w: w.__setitem__([1], 5),
    lambda w: w[::-1].sort(),
    lambda w: w.put(0, 5),
    lambda w: xp.add(w, 1, out=w),
    lambda w: xp.add.at(w, [0], 1),
    lambda w: w.view("uint8").fill(0),
    xp.jit(lambda w: w.fill(7)),
]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize(
    "read",
    [
        lambda w, x: w,
        lambda w, x: x * w[::-1].copy(),
        lambda w, x: x * float(w[0] + 3 * w[1]),
        lambda w, x: xp.grad(lambda x: (x * w).sum())(x),
        lambda w, x: xp.fori_loop(0, 2, lambda i, x: x + w, x),
    ],
)
def test_jit_sees_a_write_into_a_captured_array(read, write):
    w, x = xp.asarray([1.0, 2.0]), xp.ones(2)
    view = w[:]
    f, calls = counted(lambda x: read(view, x))
    f = xp.jit(f)
    before = f(x)
    write(w)
    assert f(x).tolist() == f(x).tolist() == read(w, x).tolist() != before.tolist()
    assert len(calls) == 2


@pytest.mark.parametrize(
    "code", ["x * w", "x * w[::-1]", "w @ x", "x[w]", "x + w + np.arange(4).reshape(2, 2)"]
)
def test_jit_sees_a_change_to_a_captured_numpy_array(code):
    names = {"np": np, "w": np.array([0, 1])}
    f, calls = counted(lambda x: eval(code, names, {"x": x}))
    f, x = xp.jit(f), xp.asarray([1.0, 2.0])
    for change in ["pass", "w[0] = 1", "w = w * 0"]:
        exec(change, names)  # noqa: S102
        assert f(x).tolist() == f(x).tolist() == eval(code, names, {"x": x}).tolist()
    assert len(calls) == 3


def test_jit_watches_the_variables_that_a_function_names():
    host, device = np.ones(1), xp.ones(1)

    def loss(x):
        return (x * np.sqrt(host) * device).sum()

    slope = xp.jit(xp.grad(loss))
    kept, seen = device, [slope(xp.ones(1)).item()]
    host[0] = 4
    seen.append(slope(xp.ones(1)).item())
    device = kept * 3
    seen.append(slope(xp.ones(1)).item())
    assert seen == [1, 2, 6]


def test_jit_repeats_a_write_into_a_captured_numpy_array():
    count = np.zeros(1)

    @xp.jit
    def counted(x):
        count[0] += 1
        return x * count

    assert [counted(xp.ones(1)).item() for _ in range(3)] == [1, 2, 3]


def test_jit_sees_a_captured_scalar_that_is_updated():
    rate = first = xp.ones(1).sum()
    f = xp.jit(lambda x: x * rate)
    for wanted in 1, 2, 4:
        assert f(1.0) == wanted
        rate *= 2
    assert first == 1


def test_jit_with_an_argument_that_it_also_captures():
    w = xp.zeros(2)

    @xp.jit
    def f(x):
        x += 1
        return w * 2

    assert [f(x).tolist() for x in (xp.zeros(2), w, w[:1])] == [[0, 0], [2, 2], [4, 2]]


TRANSFORMS = [
    xp.grad,
    lambda f: lambda x: xp.vmap(f)(x[None]),
    lambda f: lambda x: xp.jvp(f, [x], [x]),
    lambda f: lambda x: xp.vjp(f, x),
    lambda f: xp.jit(xp.checkpoint(f)),
    lambda f: xp.jit(xp.grad(f)),
    lambda f: lambda x: xp.while_loop(lambda x: f(x) < 0, lambda x: x, x),
]
LOOPS = [
    lambda f: lambda x: xp.fori_loop(0, 3, lambda i, x: x + f(x), x),
    lambda f: lambda x: xp.while_loop(lambda x: x[0] < 9, lambda x: x + f(x), x),
]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("transform", [*TRANSFORMS, *LOOPS, xp.jit])
def test_a_write_into_a_captured_array_is_refused(transform, write):
    w = xp.asarray([1.0, 2.0])
    with pytest.raises(TypeError, match="write"):
        transform(lambda x: (write(w), x.sum())[1])(xp.ones(2))
    w += 1
    assert w.tolist() == [2, 3]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_a_write_into_the_argument_of_a_transformation_is_refused(transform, write):
    x = xp.asarray([1.0, 2.0])
    with pytest.raises(TypeError, match="cannot write"):
        transform(lambda x: (write(x), x.sum())[1])(x)
    assert x.tolist() == [1, 2]


def test_a_traced_function_may_update_scalars_and_the_state_of_its_loop():
    def squared(x):
        x *= x
        return x

    close(xp.grad(squared)(3.0), 6)
    close(xp.vmap(squared)(A[0]), A[0] ** 2)
    close(xp.fori_loop(0, 2, lambda i, x: squared(x), A), A**4)
    with pytest.raises(TypeError, match="cannot write"):
        xp.grad(squared)(xp.ones(()))


def test_jit_with_arguments_that_alias():
    @xp.jit
    def f(x, y):
        x += 1
        return y * 2

    x = xp.zeros(2)
    assert f(xp.zeros(2), x).tolist() == [0, 0]
    assert f(x, x[::-1]).tolist() == [2, 2]


def test_jit_inside_a_trace_runs_its_body():
    x = xp.asarray(A)
    square = xp.jit(lambda x: x * x)
    close(xp.jit(lambda x, t: square(x) * square(t))(x, 2.0), 4 * A**2)
    close(xp.jit(xp.grad(lambda x: square(x).sum()))(x), 2 * A)
    close(xp.grad(lambda w: xp.jit(lambda x: x * w)(x).sum())(1.0), A.sum())


def test_jit_draws_what_the_plain_function_draws():
    def noise(rng):
        return rng.random(3) + captured.random(3) + xp.random.default_rng(3).random(3)

    found = []
    for f in noise, xp.jit(noise):
        rng, captured = xp.random.default_rng(1), xp.random.default_rng(2**63)
        found.append([f(rng).tolist(), f(rng).tolist(), rng.random(3).tolist()])
    assert found[0] == found[1] and found[0][0] != found[0][1]


def test_the_cache_is_bounded_and_keeps_no_argument(monkeypatch):
    monkeypatch.setattr(_jit, "CACHE_SIZE", 2)
    f, calls = counted(lambda x: x)
    f = xp.jit(f)
    for size in 1, 2, 1, 3, 1, 2:
        x = xp.zeros(size)
        f(x)
    assert len(calls) == 4
    reference = weakref.ref(x)
    del x
    gc.collect()
    assert reference() is None


def test_threads_trace_and_run_at_once():
    meeting, found = threading.Barrier(3, timeout=60), {}
    shared = xp.jit(lambda x, t: x * t)

    def work(n):
        def loss(x):
            meeting.wait()
            return xp.sum(x * float(xp.asarray(A).sum()))

        found[n] = [shared(xp.grad(loss)(xp.ones(2)), float(n)).tolist() for _ in range(3)]

    threads = [threading.Thread(target=work, args=[n], daemon=True) for n in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(120)
    assert found == {n: [[22 * n] * 2] * 3 for n in range(3)}


def test_jit_follows_an_array_that_its_first_trace_made():
    made = {}

    @xp.jit
    def scaled(x):
        if not made:
            made["w"] = xp.ones(2)
        return x * made["w"]

    scaled(xp.ones(2))
    made["w"] *= 2
    assert scaled(xp.ones(2)).tolist() == [2, 2]


def test_jit_does_not_trace_again_for_its_own_writes_or_for_a_plain_call():
    w, runs = xp.ones(2), []

    @xp.jit
    def decay(p):
        runs.append(None)
        step = 0.25 * w
        step *= 2
        p -= step

    for target, calls in [(xp.ones(2), 1), (w, 4)]:
        for _ in range(3):
            decay(target)
        assert len(runs) == calls
    assert w.tolist() == [0.125, 0.125]


def test_a_loop_body_may_write_into_state_with_no_axes():
    def increment(count):
        count += 1

    assert xp.fori_loop(0, 3, lambda i, count: increment(count) or count, xp.zeros(())) == 3
