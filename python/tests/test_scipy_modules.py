"""The functions that follow SciPy take its arguments and give its results.

The core's arithmetic has its own tests, so each case here is for how a call is passed on.
"""

import numpy as np
import pytest
import scipy.linalg
import scipy.ndimage
import scipy.signal
import scipy.sparse
import scipy.special
import wgarray

rng = np.random.default_rng(1)
INPUTS = {
    "image": rng.random((5, 6), dtype=np.float32),
    "bytes": rng.integers(0, 256, (5, 6), dtype=np.uint8),
    "kernel": rng.random((2, 3), dtype=np.float32),
    "wave": rng.standard_normal(24, dtype=np.float32),
    "taps": rng.random(4, dtype=np.float32),
    "doubles": rng.random(6),
    "spectra": rng.standard_normal((5, 8), dtype=np.float32).view(np.complex64),
    "hermitian": np.complex64([[4, 1j, 1], [-1j, 3, 1 - 1j], [1, 1 + 1j, 5]]),
    "upper": np.complex64([[4, 1j, 1], [0, 3, 1 - 1j], [0, 0, 5]]),
    "holes": np.float32([[0, 2, 0, 1], [0, 0, 0, 0], [3, 0, 4, 0]]),
}

CASES = """
[linalg.solve_triangular(hermitian, taps[:3], trans, True) for trans in (0, "T", "C")]
linalg.solve_triangular(hermitian, image[:3], 1, unit_diagonal=True)
linalg.cho_solve(linalg.cho_factor(upper), taps[:3])
linalg.cho_solve(linalg.cho_factor(hermitian, lower=True), image[:3])
ndimage.correlate(image, kernel, mode="constant", cval=2, origin=(0, 1))
ndimage.convolve(image, [[1, 2], [-3, 4]], None, "wrap")
ndimage.correlate1d(doubles, [0.1, 0.2, 0.7])
ndimage.convolve1d(image, taps, 0, origin=-1)
ndimage.gaussian_filter(image, (1, 0.5), (0, 1), mode="nearest", truncate=2)
ndimage.gaussian_filter1d(image, 1, 0)
ndimage.uniform_filter(bytes, (2, 3))
ndimage.uniform_filter1d(image, 3, 0)
ndimage.median_filter(bytes, footprint=[[1, 1, 1]])
ndimage.minimum_filter(image, 2, axes=1)
ndimage.minimum_filter1d(image, 2)
ndimage.maximum_filter(image, 2, axes=(1,), output=image), image
ndimage.maximum_filter1d(image, 2)
ndimage.sobel(bytes, 0, output="float32")
ndimage.laplace(image)
ndimage.map_coordinates(image, [[0.5, 3.25], [1, 9]], order=1, cval=-1)
ndimage.affine_transform(image, [[1, 0.25], [0, 0.5]], (0.5, 1), (3, 4), order=1)
ndimage.shift(bytes, (1, -2), order=0)
ndimage.zoom(bytes, 2, order=0, mode="nearest", grid_mode=True)
signal.convolve(wave, taps), signal.convolve(taps, wave, "same")
signal.correlate(wave, taps, "same"), signal.correlate(taps, wave, "same")
signal.convolve(doubles, [0.1, 0.2], "valid")
signal.convolve2d(image, kernel, "same", "symm")
signal.correlate2d(image, kernel, fillvalue=2)
signal.fftconvolve(image, kernel[:1], axes=1)
signal.medfilt(wave)
signal.get_window("hamming", 7, False).astype("float32")
[x.astype("complex64") for x in signal.stft(wave, 10, nperseg=8)]
[x.astype("complex64") for x in signal.stft(wave, 2, taps, 4, 1, 8, boundary=None)]
[x.astype("float32") for x in signal.istft(spectra, 10)]
signal.lfilter([1, 2], [2, -1], wave).astype("float32")
signal.lfilter([1, 2], [2, -1, 0], wave).astype("float32")
[x.astype("float32") for x in signal.lfilter([1, 2], [2, -1], wave, zi=[0.5])]
special.gammaln(taps), special.psi(taps), special.erf(taps), special.xlogy(taps, taps)
special.ndtr(wave), special.log_expit(wave * 50)
special.softmax(image), special.log_softmax(image + 1000, 1)
special.logsumexp(image, (1,), keepdims=True)
(m := sparse.csr_array(holes)).data, m.indices, m.indptr, m.shape, m.nnz
sparse.csr_array((taps, ([0, 2, 0, 1], [1, 3, 1, 0]))).toarray()
sparse.csr_array((taps, [1, 3, 0, 1], [0, 2, 4]), shape=(2, 5)).T.toarray()
sparse.csr_array((2, 3), dtype="float32").toarray()
(m := sparse.csr_array(holes)) @ taps, m @ image[:4], taps[:3] @ m, m.diagonal(1)
(m := sparse.csr_array(holes)).sum(), m.sum(0), m.sum(axis=-1)
((m := sparse.csr_array(holes)) * 3 - m / 2 + -m).toarray().astype("float32")
""".strip().splitlines()

REFUSALS = [
    ("linalg.solve_triangular(upper, upper, 'H')", ValueError, "trans"),
    ("ndimage.zoom(image, 2)", NotImplementedError, "order"),
    ("ndimage.laplace(image, mode=['wrap', 'mirror'])", NotImplementedError, "mode"),
    ("ndimage.laplace(image, output='int32')", NotImplementedError, "output"),
    ("ndimage.laplace(image, output=kernel)", RuntimeError, "shape"),
    ("ndimage.median_filter(image, footprint=[[1, 0, 1]])", NotImplementedError, "footprint"),
    ("ndimage.median_filter(image)", RuntimeError, "size"),
    ("ndimage.gaussian_filter(image, 1, radius=2)", NotImplementedError, "radius"),
    ("signal.convolve(image, taps)", ValueError, "dimensionality"),
    ("signal.stft(wave, detrend='linear')", NotImplementedError, "detrend"),
    ("signal.get_window(('kaiser', 4), 8)", NotImplementedError, "window"),
    ("signal.lfilter([1], [1, 2, 3], wave)", NotImplementedError, "a="),
    ("signal.medfilt(wave, 2)", ValueError, "odd"),
    ("special.logsumexp(wave, b=wave)", NotImplementedError, "b="),
    ("(m := sparse.csr_array(holes)) @ m", NotImplementedError, "sparse"),
    ("sparse.csr_array(holes) * taps", NotImplementedError, "number"),
    ("sparse.csr_array(holes, shape=(2, 2))", ValueError, "shape"),
]


def run(case, library, convert):
    names = "linalg", "ndimage", "signal", "sparse", "special"
    modules = {name: getattr(library, name) for name in names}
    results = eval(case, modules | {name: convert(x) for name, x in INPUTS.items()})
    return results if isinstance(results, tuple | list) else [results]


@pytest.mark.parametrize("case", CASES)
def test_a_call_gives_scipys_result(case):
    results, expected = run(case, wgarray, wgarray.asarray), run(case, scipy, np.copy)
    for result, wanted in zip(results, expected, strict=True):
        assert isinstance(result, wgarray.ndarray) == hasattr(wanted, "dtype")
        tolerance = 1e-14 if "doubles" in case else 1e-5
        np.testing.assert_allclose(np.asarray(result), wanted, tolerance, tolerance, strict=True)


@pytest.mark.parametrize(("case", "error", "word"), REFUSALS)
def test_what_is_not_supported_is_refused_by_name(case, error, word):
    with pytest.raises(error, match=word):
        run(case, wgarray, wgarray.asarray)


@pytest.mark.parametrize("name", ["correlate", "convolve", "correlate1d", "convolve1d"])
@pytest.mark.parametrize("weights", [[1, 0, 2], [0], [0, 0, 1, 0]])
def test_a_weight_of_zero_hides_a_nan_where_it_does_in_scipy(name, weights):
    x = np.float32([1, 2, np.nan, 4, 5, 6, np.inf, 8])
    ours, theirs = (getattr(m, name)(x, weights) for m in (wgarray.ndimage, scipy.ndimage))
    np.testing.assert_array_equal(np.asarray(ours), theirs)


def test_sobel_smooths_only_along_the_given_axes():
    stack = np.stack([INPUTS["image"], -INPUTS["image"]])
    result = wgarray.ndimage.sobel(wgarray.asarray(stack), axes=(1, 2))
    np.testing.assert_allclose(result.get(), list(map(scipy.ndimage.sobel, stack)), atol=1e-5)


def test_a_sparse_matrix_comes_from_scipy_and_keeps_its_values():
    original = scipy.sparse.coo_array(INPUTS["holes"])
    matrix = wgarray.sparse.csr_array(original)
    copy = matrix.copy()
    matrix.data *= 2
    assert copy.toarray().tolist() == original.toarray().tolist()
    assert matrix.toarray().tolist() == (2 * original).toarray().tolist()
