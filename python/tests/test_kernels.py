"""Kernels in the forms of CuPy and PyCUDA."""

import numpy as np
import pytest
import wgarray as xp


def floats(*values):
    return xp.asarray(values, dtype=xp.float32)


def test_elementwise_broadcasts_promotes_and_fuses():
    gap = xp.ElementwiseKernel("T x, T y", "T z", "z = abs(x - y)", "gap")
    assert gap(xp.asarray([[1], [5]]), np.int32([2, 4])).tolist() == [[1, 3], [3, 1]]
    assert gap(xp.ones(2, dtype=xp.int8), 3).dtype == np.int8
    assert gap(1, 2.5).item() == 1.5
    x = floats(1, 2)
    before = x.device.stats()["dispatches"]
    assert (gap(x * 2, 3) + 1).tolist() == [2, 2]
    assert x.device.stats()["dispatches"] == before + 1


def test_outputs_are_written_in_place_and_can_be_read():
    kernel = xp.ElementwiseKernel("float32 x", "T y, bool z", "if x > 1 { y += T(x); } z = x > 2")
    base, flags = xp.full((3, 2), 10), xp.zeros(3, dtype=bool)
    column = base[:, 1]
    y, z = kernel(floats(1, 2, 3), column, flags)
    assert y is column and z is flags
    assert base.tolist() == [[10, 10], [10, 12], [10, 13]] and z.tolist() == [False, False, True]


def test_raw_parameters_and_the_index():
    body = "z = x + y[_ind.size() - i - 1] + T(y.size()) // i"
    kernel = xp.ElementwiseKernel("T x, raw T y", "T z", body)
    assert kernel(floats(0, 10), floats(1, 2, 3)).tolist() == [5, 14]
    assert kernel(xp.asarray(1.0), floats(1, 2, 3)).tolist() == 5
    ramp = xp.ElementwiseKernel("", "raw int32 y", "y[i] = twice(i)", preamble=TWICE)
    assert ramp(size=3).tolist() == [0, 2, 4]
    assert ramp(xp.full(3, 9), size=2).tolist() == [0, 2, 9]
    with pytest.raises(ValueError, match="needs a size"):
        ramp(xp.full(3, 9))


TWICE = "fn twice(i: i32) -> i32 { return 2 * i; }"


def test_pycuda_elementwise():
    axpy = xp.ElementwiseKernel(
        "float a, const float *x, float* y, int *z",
        "y[i] += a * x[n - 1 - i]; z[i] = i",
        "axpy",
    )
    y, z = floats(1, 1), xp.zeros((2, 1), dtype=xp.int32)
    assert axpy(2, floats(3, 4), y, z) is None
    assert (y.tolist(), z.tolist()) == ([9, 7], [[0], [1]])
    gather = xp.ElementwiseKernel("float *x, int *at, float *y", "y[i] = x[at[i]]")
    gather(floats(5, 6, 7), xp.asarray([2, 0]), y)
    assert y.tolist() == [7, 5]


def test_cupy_reduction():
    rms = xp.ReductionKernel(
        "T x", "T y", "x * x", "a + b", "y = sqrt(a / T(_in_ind.size() / _out_ind.size()))", "0"
    )
    x = xp.asarray([[1.0, 7.0], [7.0, 1.0]])
    assert rms(x).shape == () and rms(x).item() == pytest.approx(5)
    assert rms(x, axis=-1, keepdims=True).shape == (2, 1)
    out = xp.zeros(2)
    assert rms(x, axis=(0,), out=out) is out and out.tolist() == pytest.approx([5, 5])
    with pytest.raises(np.exceptions.AxisError):
        rms(x, axis=2)
    both = xp.ReductionKernel(
        "float32 x",
        "float32 low, float32 high",
        "vec2f(-x, x)",
        "max(a, b)",
        "low = -a.x; high = a.y",
        "vec2f(lowest_f32())",
        reduce_type="vec2f",
    )
    assert [end.item() for end in both(x)] == [1, 7]


def test_pycuda_reduction():
    dot = xp.ReductionKernel(
        np.float32,
        neutral="0",
        reduce_expr="a+b",
        map_expr="x[i]*y[i]",
        arguments="float *x, float *y",
    )
    assert dot(floats(1, 2), floats(3, 4)).item() == 11
    assert xp.ReductionKernel("int32", 1, "a * b")(xp.arange(1, 5)).item() == 24
    assert xp.ReductionKernel(np.float32, -np.inf, "max(a, b)")(floats(-3, -2)).item() == -2


def test_scans():
    x = xp.asarray([-3, -5, 4, 1])
    out = xp.zeros_like(x)
    assert xp.ExclusiveScanKernel(np.int32, "a + b", "0")(x, out) is out
    assert out.tolist() == [0, -3, -8, -4]
    assert xp.InclusiveScanKernel(np.int32, "max(a, b)")(x) is x and x.tolist() == [-3, -3, 4, 4]
    fall = xp.ScanKernel("T x", "T y", "x", "max(a, b)", "y = a - x", "lowest_T()")
    prices = xp.asarray([[5, 1], [3, 2]])
    assert fall(prices, axis=0).tolist() == [[0, 0], [2, 0]]
    assert fall(prices, reverse=True).tolist() == [[0, 0], [0, 0]]


HISTOGRAM = """
var<storage> x: array<u32>;
var<storage, read_write> counts: array<atomic<i32>>; // var<uniform> not_this: u32;
@group(3) @binding(7) var<uniform> weight: i32;

@compute fn histogram(@builtin(global_invocation_id) at: vec3u) {
    if at.x < arrayLength(&x) { atomicAdd(&counts[x[at.x]], weight); }
}"""


def test_raw_kernel_scatters_in_place():
    kernel = xp.RawKernel(HISTOGRAM, "histogram")
    x, base = xp.asarray([2, 0, 2], dtype=xp.uint32), xp.ones(5, dtype=xp.int32)
    kernel((2,), (2,), (x, base[1:], 10))
    kernel(x, base[1:], np.int32(100), block=(4, 1, 1))
    assert base.tolist() == [1, 111, 1, 221, 1]
    for arguments, error, message in [
        ((1, 4, (x, base)), TypeError, "takes 3 arguments"),
        ((1, 4, (base, base, 1)), TypeError, "`x` holds uint32, not int32"),
        ((1, 4, (x, np.ones(5, np.int32), 1)), TypeError, "must be a wgarray array"),
        ((1, 4, (x, base, 1.5)), TypeError, "cannot take a float"),
        ((1, 4, (x[:0], base, 1)), ValueError, "empty"),
        ((0, 4, (x, base, 1)), ValueError, "positive sides"),
        ((2**32 - 1, 4, (x, base, 1)), ValueError, "histogram: "),
        ((1, 2**20, (x, base, 1)), ValueError, "histogram: "),
    ]:
        with pytest.raises(error, match=message):
            kernel(*arguments)
    base.device.synchronize()
    assert base.tolist() == [1, 111, 1, 221, 1]


def test_raw_kernel_with_hooks_is_traced():
    code = """const SIDE = 4;
    @compute @workgroup_size(SIDE) fn shift(@builtin(global_invocation_id) at: vec3u) {
        store_y(at.x, load_x(at.x + 1u));
    }"""
    shift = xp.RawKernel(code, "shift", signature="x[n]: T -> y[n]: T")
    y = xp.zeros(3)
    xp.jit(lambda x, y: shift((1,), (4,), (x * 2, y)))(floats(1, 2, 3), y)
    assert y.tolist() == [4, 6, 0]
    with pytest.raises(xp.KernelError, match="at 2:14"):
        shift((1,), (8,), (y,))


def test_kernels_under_transformations():
    scale = xp.ElementwiseKernel("T x, T by", "T y", "y = x * by")
    assert xp.jit(xp.vmap(scale, (0, None)))(floats(1, 2), 3).tolist() == [3, 6]
    with pytest.raises(ValueError, match="derivative"):
        xp.grad(lambda x: scale(x, 2))(1.0)


E, R = xp.ElementwiseKernel, xp.ReductionKernel


@pytest.mark.parametrize(
    ("kernel", "place"),
    [
        (lambda: E("T x, flaot y", "T z", "z = x", "k"), ("in_params", 1, 6)),
        (lambda: E("T x", "T y, T x", "y = x", "k"), ("out_params", 1, 8)),
        (lambda: E("T x", "T y", "y += x;\n/* é */ y += T(i) + oops;", "k"), ("operation", 2, 21)),
        (lambda: E("float *x", "x[i] = x[i] + oops", "k"), ("operation", 1, 15)),
        (lambda: E("float *x", "x[i + 1] = 0", "k"), ("arguments", 1, 8)),
        (lambda: E("T x", "T y", "y = x", "k", preamble="\nfn f( {"), ("preamble", 2, 7)),
        (lambda: R("T x", "T y", "x", "a + c", "y = a", 0, "k"), ("reduce_expr", 1, 5)),
        (lambda: R("T x", "T y", "x", "a + b", "y = a + oops", 0, "k"), ("post_map_expr", 1, 9)),
        (lambda: xp.ScanKernel(np.float32, "a + b + c", None, "k"), ("scan_expr", 1, 9)),
    ],
)
def test_a_mistake_names_its_place(kernel, place):
    with pytest.raises(xp.KernelError, match="^k: in {}, at {}:{}: ".format(*place)):
        kernel()(floats(1))


def test_a_mistake_in_a_raw_kernel_names_its_place():
    code = "var<storage> x: array<f32>; @compute fn k() { _ = oops; }"
    with pytest.raises(xp.KernelError, match=f"k: in code, at 1:{code.index('oops') + 1}: .*oops"):
        xp.RawKernel(code, "k")(1, 1, [floats(1)])
    with pytest.raises(xp.KernelError, match="k: in code, at 1:.*(?i:writ|stor)"):
        xp.RawKernel(code.replace("_ = oops", "x[0] = 1"), "k")(1, 1, [floats(1)])


def test_wrong_arguments():
    kernel = xp.ElementwiseKernel("int32 x", "T y", "y = T(x)", "k")
    x = xp.arange(2)
    for arguments, error, message in [
        ((), TypeError, "k: takes 1 or 2 arguments, not 0"),
        ((x,), TypeError, "no argument gives a dtype for T"),
        ((x * 1.0, x), TypeError, "`x` is int32, and cannot take float64"),
        ((x, np.zeros(2)), TypeError, "must be a wgarray array"),
        ((x, x[:1]), ValueError, r"`y` has shape \(1,\), not \(2,\)"),
    ]:
        with pytest.raises(error, match=message):
            kernel(*arguments)
    with pytest.raises(TypeError, match="loop_prep"):
        xp.ElementwiseKernel("T x", "T y", "y = x", loop_prep="")
