"""Results have NumPy's memory order, so `ravel` and `reshape` of them copy when NumPy's do."""

import copy
import pickle

import numpy as np
import pytest
import wgarray as xp

OPERANDS = [
    "c", "c.T", "c.transpose(1, 0, 2)", "c[::-1, :, ::2].T", "m.asarray(np.ones((2, 3, 4), order='F'))",
    "m.broadcast_to(c[0], (2, 3, 4))",
]  # fmt: skip
RESULTS = [
    "x * 2", "x + x.copy()", "m.sqrt(x)", "x > 1", "m.fmax(x, 1)", "m.where(x > 1, x, 0)",
    "m.clip(x, 1, 2)", "m.round(x, 1)", "m.isclose(x, 1)", "m.nan_to_num(x)", "m.sinc(x)",
    "x.astype('int32')", "x.astype(x.dtype)", "x.copy()", "x.copy('A')", "x.copy('F')", "m.copy(x)",
    "m.array(x)", "m.array(x, order='C')", "copy.copy(x)", "pickle.loads(pickle.dumps(x.copy('F')))",
    "m.zeros_like(x)", "m.full_like(x, 7)", "m.ones_like(x, order='F')", "m.zeros(x.shape, order='F')",
    "x.sum(1)", "x.sum(0, keepdims=True)", "x.mean(-1)", "x.std(0)", "x.max(1)", "x.any(2)",
    "x.argmax(1)", "m.nansum(x, 1)", "x.cumsum(1)", "m.maximum.accumulate(x)", "m.diff(x)",
    "m.sort(x)", "m.argsort(x)", "m.partition(x, 1)", "m.roll(x, 1, 0)", "m.pad(x, 1)",
    "m.concat([x, x], 1)", "m.stack([x, x], 2)", "m.delete(x, 0, 1)", "m.delete(x, [0, 0], 1)",
    "m.insert(x, 0, 1, 1)", "x[[0, 1]]", "x[:, [0, 1]]", "x[..., m.asarray([0, 1])]",
    "x[[0, 1], :, [1, 0]]", "x[:, m.ones(x.shape[1], bool)]", "x.take([0, 1], 1)",
    "m.einsum('ijk,ijk->ik', x, x)", "m.fft.fft(x)", "m.gradient(x, axis=0)", "m.argwhere(x)",
    "m.select([x > 1], [x])", "m.modf(x)[0]", "m.polyval([1, 2], x)", "m.unwrap(x)",
    "m.median(x, 0)", "np.asarray(x.copy('F') + 1)", "m.tril(x)", "m.repeat(x, 2, 0)", "x[0] @ x[0].T",
]  # fmt: skip


def result(m, operand, code):
    names = {"m": m, "np": np, "copy": copy, "pickle": pickle}
    names["c"] = m.asarray(np.arange(24.0).reshape(2, 3, 4))
    return eval(code, names | {"x": eval(operand, names)})


def steps(x):
    return [stride for stride, length in zip(x.strides, x.shape, strict=True) if length > 1]


@pytest.mark.parametrize("code", RESULTS)
def test_a_result_has_numpys_strides(code):
    for operand in OPERANDS:
        assert steps(result(xp, operand, code)) == steps(result(np, operand, code)), operand


def test_a_column_major_result_owns_its_elements():
    y = xp.arange(6.0).reshape(2, 3).T * 2
    assert y.base is None and y.flags.owndata and y.flags.f_contiguous
    y.ravel()[0] = -1
    y.ravel("K")[1:4] = 7
    y[2] += 1
    assert y.tolist() == [[0, 7], [7, 8], [8, 11]]


def test_a_write_into_a_column_major_array_moves_no_other_element():
    x = xp.asarray(np.ones((300, 200), np.float32, order="F"))
    before = xp.default_device().stats()
    x[:, 3] = 0
    xp.eval(x)
    after = xp.default_device().stats()
    assert [after[name] - before[name] for name in ("dispatches", "copies")] == [1, 0]


@pytest.mark.parametrize("view", ["z", "z.real", "z.T", "z[:, ::2]", "z.T.imag"])
@pytest.mark.parametrize("order", "CFK")
def test_jit_copies_and_aliases_as_plain_code_does(view, order):
    def function(x):
        x.ravel(order).sort()
        return x.T * 2

    def run(m, function):
        z = m.asarray(np.arange(6, 0, -1).reshape(2, 3) * (1 + 2j))
        result = function(eval(view, {"z": z}))
        return z.tolist(), result.tolist(), steps(result)

    assert run(xp, xp.jit(function)) == run(np, function)
