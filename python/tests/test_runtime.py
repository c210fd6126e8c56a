"""Errors, devices, threads, signals, `fork` and exit."""

import contextlib
import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
import wgarray as xp
from wgarray import _calls

MISTAKES: list[tuple[type[Exception], Any]] = [
    (ValueError, lambda m, x: x + m.ones(3)),
    (ValueError, lambda m, x: x.reshape(3)),
    (ValueError, lambda m, x: m.zeros(-1)),
    (ValueError, lambda m, x: x[::0]),
    (ValueError, lambda m, x: x.astype(m.int32) ** -1),
    (ValueError, lambda m, x: x[:0].max()),
    (TypeError, lambda m, x: x & 1),
    (TypeError, lambda m, x: -(x > 0)),
    (TypeError, lambda m, x: x.sum(0.0)),
    (OverflowError, lambda m, x: x.astype(m.uint8) + 256),
    (OverflowError, lambda m, x: x.astype(m.int64) + 10**50),
    (np.exceptions.AxisError, lambda m, x: x.sum(2)),
    (IndexError, lambda m, x: x[m.asarray([True])]),
    (np.linalg.LinAlgError, lambda m, x: m.linalg.inv(x)),
    (np.linalg.LinAlgError, lambda m, x: m.linalg.cholesky(-x)),
    # The device finds these, and a read reports them.
    (IndexError, lambda m, x: (x[m.asarray([2])] + 1).tolist()),
    (MemoryError, lambda m, x: (m.ones(1 << 46) + x[0, 0]).tolist()),
]


@pytest.mark.parametrize(("error", "mistake"), MISTAKES)
def test_errors_are_numpys(error: type[Exception], mistake: Any) -> None:
    for m in np, xp:
        with pytest.raises(error):
            mistake(m, m.ones((2, 2)))


FACTORISATIONS: list[Any] = [
    xp.linalg.inv,
    xp.linalg.cholesky,
    np.linalg.inv,
    lambda a: xp.linalg.cho_factor(a)[0],
    lambda a: xp.linalg.matrix_power(a, -2),
    lambda a: xp.linalg.solve(a, xp.ones(2)),
    lambda a: xp.linalg.solve_triangular(a, xp.ones(2)),
    lambda a: xp.linalg.cho_solve((a, True), xp.ones(2)),
]


@pytest.mark.parametrize("factorise", FACTORISATIONS)
def test_a_matrix_that_fails_raises_once_at_the_call(factorise: Any) -> None:
    with pytest.raises(np.linalg.LinAlgError, match=r"at \[1\]"):
        factorise(xp.stack([xp.eye(2), xp.zeros((2, 2))]))
    xp.synchronize()
    assert factorise(xp.zeros((0, 2, 2))).size == 0


@pytest.mark.parametrize(
    "transform",
    [
        xp.jit,
        lambda f: xp.grad(lambda a: f(a).sum()),
        lambda f: lambda a: xp.vmap(f)(a[None]),
        lambda f: lambda a: xp.fori_loop(0, 2, lambda _, a: f(a), a),
    ],
)
def test_a_matrix_that_fails_in_a_traced_function_raises_at_the_read(transform: Any) -> None:
    result = transform(xp.linalg.inv)(xp.zeros((2, 2)))
    with pytest.raises(np.linalg.LinAlgError):
        result.tolist()
    # An intermediate result that failed too, and that nothing reads, is reported here.
    with contextlib.suppress(np.linalg.LinAlgError):
        xp.synchronize()


def test_the_table_refuses_by_name() -> None:
    x = xp.ones(2)
    with pytest.raises(ValueError, match="mode must be constant, edge"):
        _calls.pad(x, 1, "mean")
    with pytest.raises(TypeError, match="dict"):
        _calls.pad(x, {})


def test_a_second_device() -> None:
    device = xp.Device()
    x = xp.ones(2, device=device)
    assert x.device is (x + np.ones(2))[::-1].device is device is not xp.ones(2).device
    assert x[[0]].to_device(xp.default_device()).device is xp.default_device()
    with pytest.raises(ValueError, match="different devices"):
        x + xp.ones(2)
    device.set_memory_budget(1 << 20)
    with pytest.raises(MemoryError):
        xp.asarray(np.ones(1 << 20), device=device)
    assert x.tolist() == [1, 1]


def test_eval_queues_one_fused_kernel() -> None:
    x, device = xp.asarray(np.ones(100, np.float32)), xp.default_device()
    y = xp.sin(x) * 2 + x
    assert "@compute" in xp.explain(y, wgsl=True) and "@compute" not in xp.explain(y)
    before = device.stats()["dispatches"]
    xp.eval(y)
    y.get()
    assert device.stats()["dispatches"] == before + 1


def test_threads_that_write_to_their_own_rows_lose_nothing() -> None:
    x = xp.zeros((4, 8), dtype=xp.int32)

    def work(row: int) -> int:
        for _ in range(20):
            x[row] += row
            x[[row], 0] = 0
        return int(x[row, 1])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [0, 20, 40, 60]
    assert x[:, -1].tolist() == [0, 20, 40, 60]


def increment(x: Any, k: Any) -> None:
    x[k] += 1


INCREMENT = xp.ElementwiseKernel("int32 k", "int32 x", "if i == k { x += 1; }")
RAW_INCREMENT = xp.RawKernel(
    """
    var<storage, read_write> x: array<i32>;
    var<uniform> k: i32;
    @compute fn increment() { x[k] += 1; }
    """,
    "increment",
)


@pytest.mark.parametrize(
    "add_one",
    [
        lambda x, k: increment(x.flat, k),
        lambda x, k: x.put(k, x[k] + 1),
        lambda x, k: xp.place(x, np.arange(4) == k, x[k] + 1),
        lambda x, k: xp.putmask(x, np.arange(4) == k, x + 1),
        lambda x, k: xp.copyto(x, x + 1, where=np.arange(4) == k),
        lambda x, k: xp.add(x, 1, out=x, where=np.arange(4) == k),
        lambda x, k: INCREMENT(k, x),
        lambda x, k: RAW_INCREMENT(1, 1, (x, k)),
        xp.jit(increment),
    ],
)
def test_threads_that_write_their_own_elements_lose_nothing(add_one: Any) -> None:
    x = xp.zeros(4, dtype=xp.int32)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda k: [add_one(x, k) for _ in range(20)], range(4)))
    assert x.tolist() == [20] * 4


def run(program: str, **environment: str) -> str:
    """What a program prints. It must end well, and without a word on stderr."""
    start = "import os, signal, sys, threading, time\nimport numpy as np, wgarray as xp\n"
    command = [sys.executable, "-W", "ignore", "-c", start + textwrap.dedent(program)]
    root = os.path.dirname(os.path.dirname(os.path.abspath(xp.__file__)))
    environment = {**os.environ, "PYTHONPATH": root, **environment}
    ended = subprocess.run(
        command, capture_output=True, text=True, timeout=300, env=environment, check=False
    )
    assert (ended.returncode, ended.stderr) == (0, "")
    return ended.stdout.strip()


@pytest.mark.slow
def test_the_package_runs_its_self_test() -> None:
    command = [sys.executable, "-m", "wgarray"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert xp.default_device().name.split(",")[0] in report and " 0 failed" in report


def test_the_environment_chooses_the_dtypes_and_import_opens_no_device() -> None:
    program = "print(xp._device._opened); print(xp.asarray(1.0).dtype)"
    assert run(program, WGARRAY_DTYPES="gpu").split() == ["[]", "float32"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_forked_child_has_a_device_only_if_its_parent_had_none() -> None:
    program = """
        def in_child(work):
            if not os.fork():
                try:
                    print(work(), flush=True)
                except RuntimeError as error:
                    print("spawn" in str(error), flush=True)
                sys.exit()
            assert os.wait()[1] == 0

        in_child(lambda: xp.asarray([7]))
        x = xp.asarray([1, 2]) * 2
        xp.eval(x)
        in_child(x.tolist)
        in_child(lambda: xp.ones(2))
        print(x)
    """
    assert run(program).split("\n") == ["[7]", "True", "True", "[2 4]"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_pool_of_forked_workers_reports_the_error() -> None:
    program = """
        import multiprocessing
        x = xp.arange(3)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.map(xp.negative, [x])
            except RuntimeError as error:
                print("spawn" in str(error))
    """
    assert run(program) == "True"


def test_a_wait_lets_threads_run_and_ctrl_c_interrupts_it() -> None:
    program = """
        x = xp.asarray(np.ones((256, 256), np.float32))
        while True:
            (x @ x).get()
            start = time.perf_counter()
            (x @ x).get()
            if (took := time.perf_counter() - start) > 0.25:
                break
            x = xp.asarray(np.ones((len(x) * 3 // 2,) * 2, np.float32))
        y = x @ x @ x @ x
        xp.eval(y)
        # A shell starts a background job with the signal ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
        start = time.perf_counter()
        try:
            y.get()
        except KeyboardInterrupt:
            interrupted = time.perf_counter() - start
        last = y[-1, -1].item()
        print(interrupted < (time.perf_counter() - start) / 2, np.isclose(last, len(x) ** 3, 1e-3))
    """
    assert run(program) == "True True"


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_ctrl_c_in_a_trace_leaves_writes_and_draws_working() -> None:
    program = """
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        x, rng = xp.ones(3), xp.random.default_rng(0)
        xp.fori_loop(0, 1, lambda i, x: x + 1, x).tolist()
        # An interrupt that arrives in a finaliser is ignored, so the loop below has an end.
        sys.unraisablehook = lambda _: None
        for delay in np.linspace(1e-4, 1e-3, 1000).tolist():
            try:
                signal.setitimer(signal.ITIMER_REAL, delay)
                for _ in range(100):
                    xp.fori_loop(0, 1, lambda i, x: x + 1, x)
                signal.setitimer(signal.ITIMER_REAL, 0)
            except KeyboardInterrupt:
                pass
            x[:] = rng.normal(size=3)
        print("done")
    """
    assert run(program).strip() == "done"


LONG_WORK = [
    "xp.linalg.svdvals(a).tolist()",
    "xp.linalg.svdvals(a.copy()).tolist()",
    "xp.jit(xp.linalg.svdvals)(a).tolist()",
    "xp.jit(write_and_factorise)(a).tolist()",
    "xp.fori_loop(0, 10**9, lambda i, x: x + 1, a[0, :4])",
    "xp.while_loop(lambda x: x >= 0, lambda x: x + 1, a[0, 0])",
]


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
@pytest.mark.parametrize("work", LONG_WORK)
def test_ctrl_c_abandons_long_work(work: str) -> None:
    program = f"""
        def write_and_factorise(a):
            a[0] = -1
            return xp.linalg.svdvals(a)

        def press_once_busy(*_):
            # The handler calls the library, which would deadlock if the work held a lock.
            counts.append(xp.default_device().stats()["dispatches"])
            if counts[-1] > 10:
                raise KeyboardInterrupt
            signal.setitimer(signal.ITIMER_REAL, 0.01)

        host, counts = np.random.default_rng(0).random((1500, 1500), "float32"), []
        a = xp.asarray(host)
        signal.signal(signal.SIGALRM, press_once_busy)
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        try:
            {work}
        except KeyboardInterrupt:
            xp.synchronize()
            print(xp.default_device().stats()["dispatches"] - counts[-1])
        # The loops never end, and the whole factorisation takes thousands of launches.
        print("loop" in {work!r} or counts[-1] < 1000, np.array_equal(a.get(), host))
        print(xp.jit(xp.sum)(xp.random.default_rng(0).random(3)).item() > 0)
    """
    assert run(program).split() == ["0", "True", "True", "True"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_defining_a_kernel_does_not_forbid_fork() -> None:
    program = """
        xp.ElementwiseKernel("T x", "T y", "y = x")
        xp.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0")
        if not os.fork():
            os._exit(int(xp.ones(3).sum()))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run(program) == "3"


def test_exit_is_clean_with_work_in_flight() -> None:
    program = """
        def forever():
            while True:
                (xp.arange(9) * 2).tolist()
                started.set()

        started = threading.Event()
        threading.Thread(target=forever, daemon=True).start()
        started.wait()
        x = xp.asarray(np.ones((300, 300), np.float32))
        xp.eval(xp.sin(x @ x), x[xp.asarray([300])])
    """
    assert run(program) == ""
