"""Evaluates each expression with NumPy and with wgarray as `np`, and compares the results."""

import warnings

import numpy
import pytest
import wgarray

rng = numpy.random.default_rng(0)
SQUARE = rng.normal(size=(3, 3))
INPUTS = {
    "a": rng.normal(size=(3, 4)),
    "b": rng.normal(size=(4, 3)),
    "t": rng.normal(size=(2, 3, 4)),
    "q": SQUARE,
    "spd": SQUARE @ SQUARE.T + numpy.eye(3),
    "v": numpy.array([0.5, -1.25, 3.0, 2.5]),
    "w": numpy.array([0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4]),
    "f": rng.normal(size=(3, 4)).astype("f4"),
    "z": rng.normal(size=4) + 1j * rng.normal(size=4),
    "n": numpy.array([[1.0, numpy.nan, 3.0], [numpy.nan, -5.0, numpy.inf]]),
    "i": numpy.array([3, 0, 2, 2, 1]),
    "k": numpy.array([[1, -7, 3], [4, 5, -6], [1, -7, 3]], "i4"),
    "u": numpy.array([200, 100, 7, 255], "u1"),
    "m": numpy.array([True, False, True, True]),
    "s": numpy.array(2.5),
    "e": numpy.zeros((0, 3)),
}

# Each line has expressions with a bar between them.
EXPRESSIONS = {
    "creation": """
        array([[1, 2], [3, 4]]) | array(v, ndmin=3) | array([v, v]) | array([s, s]) | copy(a.T)
        zeros(3) | ones((2, 0), int) | zeros((2, 3), order='F').T.ravel() | full((2, 4), v)
        full(2, 7) | full(2, True) | full(2, 1j) | full(2, 2.7, 'i2') | full(1, 2**64 - 1, 'u8')
        full_like(k, 2.9) | zeros_like(u, shape=2) | ones_like(a, 'i1') | ascontiguousarray(a.T)
        arange(5) | arange(1, 2, 0.25) | arange(5, 0, -2, 'i1') | arange(0) | arange(stop=3)
        arange(s) | arange(2**62, 2**62 + 3, dtype='i8') | arange(0, 1e40, 4 * 10**39, 'f8')
        linspace(0, 1, 5) | linspace(0, 1, 4, False, True) | linspace(0, 9, 4, dtype=int)
        linspace(v, 2 * v, 3, axis=1) | linspace(v.min(), 1, 3) | linspace(0, 1j, 3)
        linspace(1, 2, 0) | linspace(1, 2, 1) | linspace(s, 7, 1) | logspace(0, 2, 3)
        logspace(0, 3, 4, base=2) | geomspace(1, 1000, 4) | eye(2, 3, 1) | eye(2, k=-9)
        identity(2, int) | tri(3, k=-1) | tril(a, 1) | triu(t, -1) | tril(v) | diag(v)
        diag(v, -1) | diag(i, 2) | diag(a, 1) | diagflat(k[:1]) | vander(v) | vander(i, 3, True)
        fromiter(range(4), float) | frombuffer(b'ab', 'u1') | indices((2, 3))
        indices((2, 3), sparse=True) | fromfunction(lambda r, c: r + c, (2, 3)) | meshgrid(v, i)
        meshgrid(v, i, w, indexing='ij', sparse=True) | meshgrid() | meshgrid(v) | mgrid[:3]
        mgrid[0:2, 1:4] | mgrid[0:1:3j, :2] | ogrid[:2, :3] | r_[v, 0, 1:3] | r_[0:1:3j, [0.1]]
        c_[v, v] | c_[a, [1, 2, 3]] | hanning(5) | hamming(4) | blackman(1) | bartlett(0)
        kaiser(4, 2) | kaiser(1, 2) | asfortranarray(a).flags.f_contiguous
    """,
    "views": """
        reshape(a, -1) | reshape(a, (2, 6), 'F') | ravel(a.T) | ravel(a, 'F') | ravel(s)
        transpose(t) | permute_dims(t, (-1, 0, 1)) | matrix_transpose(t) | swapaxes(t, 0, -1)
        moveaxis(t, (0, 1), (-1, 0)) | rollaxis(t, 2) | expand_dims(v, (0, -1)) | squeeze(a[:1])
        squeeze(v[:1], 0) | flip(t, (0, -1)) | flip(s) | flipud(a) | fliplr(e) | rot90(a, 3)
        diagonal(t, 1, 2, 1) | broadcast_to(v, (2, 4)) | broadcast_arrays(a, v, 1) | atleast_1d(s)
        atleast_2d(v, s) | atleast_3d(a) | unstack(a, axis=1) | unstack(v) | split(a, 2, 1)
        split(w, [2, -1]) | split(w, i[:1]) | array_split(w, 3) | hsplit(v, 2) | vsplit(a, 3)
        dsplit(t, 2) | lib.stride_tricks.sliding_window_view(a, (2, 2)) | real(z) | imag(z)
        imag(v) | shape(a) | ndim(1) | size(t, 1) | shares_memory(v[::2], v[1::2])
        shares_memory(a.T[1], a[2]) | may_share_memory(v[::2], v[1::2]) | shares_memory(z, z.real)
        may_share_memory(v[:2], v[2:]) | may_share_memory(v, v.copy()) | may_share_memory(v, [1])
        isscalar(v[0]) | isscalar(v.sum()) | isscalar(s) | isscalar(v[:1]) | isscalar(2)
    """,
    "manipulation": """
        concatenate([a, f]) | concatenate((a, v), None) | concatenate([v, [0.1]]) | concatenate(t)
        concat([u, i], dtype='f4') | concat([e, b]) | stack([v, v], -1) | stack([s, 0.1])
        hstack([v, v], dtype='f4') | vstack([v, v], dtype=int, casting='unsafe') | delete(a, m, 1)
        stack([[0.1], [1]], dtype='f8') | concatenate([v], out=u.astype('i4'), casting='unsafe')
        extract(a > 0, a) | einsum('i,i', v, v, dtype=int, casting='unsafe')
        vstack([v, a]) | hstack([v, 1]) | hstack([a, a]) | dstack([v, v]) | column_stack([v, b])
        block([[q, a], [b, np.eye(4)]]) | append(v, 0.1) | append(a, [v], 0) | delete(w, 1)
        delete(a, [0, -1], 1) | delete(w, slice(1, None, 2)) | delete(v, m) | insert(v, 1, 9)
        insert(v, [3, -4, 3], [7, 8, 9]) | insert(a, 1, [7, 8, 9], 1) | insert(v, 4, [1, 2])
        tile(v, (2, 2)) | tile(s, 0) | resize(v, (2, 3)) | repeat(a, 2) | repeat(a, [1, 0, 2], 0)
        repeat(s, 3) | repeat(v, i[:1]) | repeat(e, [], 0) | roll(a, 5) | roll(a, (1, -1), (0, 1))
        roll(s, 1) | roll(e, 2, 0) | pad(v, 2) | pad(a, (1, 2), 'edge') | pad(v, 6, 'reflect')
        pad(k, ((1, 0), (0, 2)), constant_values=((1, 2), (3, 4))) | pad(a, [[1], [2]], 'wrap')
        pad(u, 1, constant_values=7.5) | apply_along_axis(np.sort, 0, a)
        apply_along_axis(np.sum, 1, a)
    """,
    "indexing": """
        take(a, [0, -1]) | take(a, i, 1) | take(v, 2) | take(v, []) | take(v, u, mode='wrap')
        take(v, [-3, 9], mode='clip') | take_along_axis(a, np.argsort(a), 1) | where(m, v, 0)
        where(m, 1, 0.5) | where(m, i[:4], 0.5) | where(m, u, 1) | where(a > 0) | where(v, 1, 0)
        where(m, v, [0.1] * 4) | select([v < 0, v > 2], [-v, 0.1], 9) | choose(i % 2, [i, -i])
        nonzero(k) | flatnonzero(a > 0) | argwhere(k > 1) | argwhere(s) | compress(m, a, 1)
        extract(a > 0, a) | ix_([0, 2], m) | unravel_index(i, (2, 2))
        unravel_index(7, (3, 4), 'F')
        ravel_multi_index((i, i), (4, 5)) | ravel_multi_index((i, i), (2, 2), 'clip')
        diag_indices(2) | tril_indices(3) | triu_indices(3, 1) | triu_indices_from(a)
        tril_indices_from(a, -1) | diag_indices_from(q) | trim_zeros(i[1:] - 1, 'b')
        piecewise(v, [v < 0, v > 2], [abs, 1, lambda x: 3 * x]) | trim_zeros(i[1:])
        ([*np.ndenumerate(k[:1])]) | where(m, v, 2**200) | searchsorted(w, 2**200)
    """,
    "writes": """
        fill_diagonal(a, 0) or a | fill_diagonal(q, [1, 2]) or q | put(a.T, [1, -2], [7]) or a
        put_along_axis(a, np.argmax(a, 1)[:, None], 9, 1) or a | copyto(a, v, where=m) or a
        putmask(v, m, [1, 2]) or v | nan_to_num(n, False)[:0].size or n | sum(a, 0, out=v).size * v
        clip(a, 0, 1, a).size * a | dot(q, spd, q).size * q | cumsum(v, out=v).size * v
        transpose(a).fill(1) or a | flip(v)[:1].fill(1) or v | ravel(a)[:2].fill(1) or a
        ravel(a[:, 0]).fill(1) or a | split(a, 2, 1)[1].fill(1) or a | unstack(a)[2].fill(1) or a
        squeeze(v[None]).fill(1) or v | atleast_2d(v).fill(1) or v | array(v).fill(1) or v
        reshape(a, 12, copy=True).fill(1) or a | meshgrid(v)[0].fill(1) or v
        astype(v, float).fill(1) or v | astype(v, float, copy=False).fill(1) or v
        ascontiguousarray(v).fill(1) or v | round(i).fill(1) or i | diff(v).fill(1) or v
        (np.diagonal(q), q.fill(1))[0] | clip(v, None, None).fill(1) or v
        place(v, m, [1, 2]) or v
    """,
    "elementwise": """
        clip(v, 0, 1) | clip(k, 0.5, None) | clip(u, max=300) | clip(a, a_min=v, a_max=2)
        clip(v, [0.1] * 4, 1) | round(v) | round(a, 2) | round(z, 1) | around(k * 5, -1)
        angle(z, True) | deg2rad(i) | degrees(v) | sinc(i) | sinc(v) | fix(v) | rint(i) | fabs(k) | fmax(n, 2)
        fmin(n, n[::-1]) | fmod(k, 4) | fmod(v, -2) | divmod(k, 4) | modf(n) | float_power(f, 2)
        heaviside(np.sign(n) - 1, 0.5) | isposinf(n) | isneginf(-n) | isreal(z) | iscomplex(v)
        nan_to_num(n, nan=1, posinf=9) | isclose(v, 0.5) | isclose(0.5, v) | isclose(1, 1.0)
        allclose(v, v + 1e-9) | allclose(n, n, equal_nan=True) | array_equal(v, v[1:])
        array_equal(w[:2], [0.1, 0.2]) | array_equal(n, n, True) | iscomplexobj(z)
        array_equiv(k[::2], k[0]) | array_equiv(v, w) | real_if_close(z * z.conj()) | spacing(v)
        clip(v, -(2**200), 1) | logaddexp2(n, 1) | gcd(k * 89, 144 * 7) | lcm(u, 6) | lcm(i, 0)
    """,
    "reductions": """
        sum(a) | sum(t, (0, -1), keepdims=True) | sum(u) | sum(m) | sum(k, 0, 'i1') | sum(e, 0)
        sum(v, dtype=int) | sum(a, (), initial=1) | sum(a, 1, where=m) | sum([s, s]) | prod(u)
        prod(k, 1, float, initial=2) | prod(u, dtype='u1') | max(a, 0) | amin(k) | max(n, 1)
        max(e, 0, initial=1) | min(a, 1, where=m, initial=0) | ptp(a, 1) | argmax(a)
        argmin(a, 0, keepdims=True) | argmax(t, keepdims=True) | argmax(s) | all(k, 0) | any(e)
        all(v > 0, where=m) | count_nonzero(i) | count_nonzero(k > 1, 1) | mean(i) | mean(u)
        mean(f, 0, 'f8') | mean(a, 1, where=m) | mean(e, 0) | mean(z) | var(a, 0, ddof=1) | var(z)
        std(i) | std(t, (0, 1), correction=1, keepdims=True) | nansum(n, 0) | nansum(u)
        nanprod(n, 0) | nanmean(n, 0) | nanvar(n[0], ddof=1) | nanstd(n[0]) | nanmax(n, 1)
        nanmin(n) | nanargmax(n, 1) | nanargmin(n)
    """,
    "scans": """
        cumsum(a) | cumsum(u) | cumsum(m) | cumsum(a, 1, 'f4') | cumsum(s) | cumprod(k, 0)
        cumulative_sum(a, axis=0, include_initial=True) | cumulative_prod(u, dtype='u1')
        cumulative_sum(e, axis=0, include_initial=True) | nancumsum(n) | nancumprod(n, 1)
        diff(a, 2) | diff(m) | diff(i, 9) | diff(a, axis=0, prepend=0.1, append=a) | ediff1d(v, 1, 2)
        unwrap(w * 3) | unwrap(i * 3, period=4) | gradient(w) | gradient(a) | gradient(i, 2)
        gradient(w**2, w, edge_order=2) | gradient(a, 0.1, axis=1) | trapezoid(a, v)
        trapezoid(i, dx=0.5)
    """,
    "sorting": """
        sort(a) | sort(n, None) | sort(z) | sort(k, 0, 'stable') | argsort(i, stable=True)
        lexsort((i, i % 2)) | lexsort(k) | partition(w[::-1], 2)[2] | argpartition(v, [0, -1])[::3]
        searchsorted(w, 0.4) | searchsorted(w, [0.4, 9], 'right') | searchsorted([0.1, 0.4], w)
        searchsorted(v, a, sorter=np.argsort(v)) | digitize(w, [0.2, 0.8]) | digitize(i, i[:2], True)
        unique(i) | unique(k, True, True, True) | unique(n, True, True, True) | unique(e)
        unique(n, equal_nan=False) | unique(k, True, True, True, 0) | unique(k, axis=1)
        unique_all(k) | unique_counts(m) | unique_inverse(s) | sort(np.unique_values(u))
        isin(k, [1, 5]) | isin(w, [0.1]) | isin(u, 300, invert=True) | isin(2, i) | union1d(i, k)
        intersect1d(i, k, return_indices=True) | setdiff1d(k, i) | setxor1d(i, k)
    """,
    "statistics": """
        median(a, 0) | median(i) | median(k, (0, 1), keepdims=True) | nanmedian(n[0])
        quantile(w, 0.3) | quantile(a, [[0.1], [0.9]], 1, keepdims=True) | percentile(i, [25, 50])
        percentile(a, 40, 1, method='lower') | quantile(i, w[:3], method='nearest')
        quantile(a, 0.5, 1, method='midpoint', keepdims=True) | quantile(n, 0, 1, method='higher')
        nanpercentile(n[0], 30) | bincount(i) | bincount(i, w[:5], 7) | bincount(m) | bincount(i[:0])
        histogram(a) | histogram(i, 3) | histogram(w, [0, 0.2, 0.4, 9]) | histogram(i, [0, 2, 4])
        histogram(w, 4, (0, 2), True) | histogram(v, 2, weights=v) | histogram(f, 3)
        histogram_bin_edges(w, 3) | histogram2d(v, a[0], 2) | histogram2d(v, v, [2, [-2, 0, 4]])
        histogram2d(v, v, (2, 3), [[-2, 4], [-2, 4]], True) | average(i) | average(a, 1, w[:4], True)
        average(a, 0, a**2, True, keepdims=True) | average(a, 0, returned=True) | cov(a) | cov(v)
        cov(v, a[0], bias=True) | cov(k, rowvar=False, ddof=0) | corrcoef(a) | corrcoef(v, a[0])
        interp(v, w, w**2) | interp(0.3, w, w) | interp(w, [0.1, 0.3], [0.1, 0.7], right=-1)
        interp(i, [0, 4], [0, 1], period=3) | polyval([0.1, 2, 3], v) | polyval(i, 2) | polyder(v, 2)
        polyfit(w, np.sqrt(w), 2) | polyfit(v, b, 1, w=w[:4]) | sort(np.roots([1, -3, 2]).real)
        polyint(i, 2) | polyadd(v, i) | polysub([0.1], v) | polymul(v, w)
    """,
    "products": """
        matmul(t, b) | matmul(v, v) | matmul(k, q) | matmul(e.T, e) | dot(a, v) | dot(2, v) | dot(m, m)
        dot(b, t) | dot(v, [0.1] * 4) | inner(a, t) | vdot(z, z) | vecdot(b, b, axis=0) | matvec(t, v)
        vecmat(z, b) | tensordot(t, a) | tensordot(a, b, (0, 1)) | tensordot(v, i, 0) | outer(a, i)
        tensordot(t, b, ([1, 2], [1, 0])) | kron(k, v) | cross(q, b[0]) | cross(v[:2], w[:2])
        cross(a, a[::-1], axis=0) | trace(k) | trace(t, 1, 1, 2) | einsum('ij,jk', a, b)
        einsum('ii->i', k) | einsum('...j,j', t, v, optimize=True) | einsum(a, [0, 1], [1])
        einsum(a, [0, 1], b, [1, 2]) | convolve(w, v) | convolve(v, w, 'same') | convolve(i, [1, 1])
        convolve(v[:2], v, 'same') | convolve(v, w, 'valid') | correlate(w, v) | correlate(z, w, 'same')
        correlate(v[:2], v, 'same') | correlate(z, w, 'full')
    """,
    "linalg": """
        linalg.cholesky(spd) | linalg.cholesky(spd, upper=True) | linalg.det(q) | linalg.slogdet(q)
        linalg.inv(k + np.eye(3, dtype='i4')) | linalg.solve(q, a) | linalg.solve(q, [0.1, 2, 3])
        linalg.qr(b) | linalg.qr(a, 'r') | linalg.matrix_power(k, 3) | linalg.matrix_power(q, -2)
        linalg.eigh(spd).eigenvalues | linalg.eigvalsh(q, 'U') | linalg.svd(a, compute_uv=False)
        abs(np.linalg.svd(a, False).Vh) | sort(np.linalg.eigvals(spd).real) | linalg.pinv(a)
        linalg.pinv(q, hermitian=True) | linalg.matrix_rank(k) | linalg.matrix_rank(a, 1.0)
        linalg.matrix_rank(t, rtol=w[2:4]) | linalg.matrix_rank(v) | linalg.lstsq(b, v)
        linalg.lstsq(a, q) | linalg.cross(q, spd, axis=-2) | linalg.outer(v, i) | linalg.cond(q)
        linalg.cond(q, 1) | linalg.diagonal(t, offset=1) | linalg.trace(t) | linalg.norm(t)
        linalg.multi_dot([v, b, q, a]) | linalg.norm(i, 1) | linalg.norm(a, np.inf) | linalg.norm(z)
        linalg.norm(a, axis=1, keepdims=True) | linalg.norm(t, 1, (2, 0), True) | linalg.norm(a, 'nuc')
        linalg.vector_norm(t, axis=(0, 2), ord=3) | linalg.vector_norm(v, ord=0) | linalg.norm(e)
        linalg.matrix_norm(t, ord=-2, keepdims=True) | linalg.det(e[:, :0]) | linalg.inv(e[:, :0])
        linalg.tensorsolve(q[:, None], v[:3]) | linalg.tensorinv(q[None])
    """,
    "fft": """
        fft.fft(z) | fft.fft(i, 4, norm='ortho') | fft.ifft(f, axis=0) | fft.rfft(w) | fft.irfft(z, 7)
        fft.hfft(z) | fft.ihfft(v, norm=None) | fft.fft2(t) | fft.ifft2(a, (2, 4)) | fft.rfft2(a)
        fft.irfft2(a) | fft.fftn(t) | fft.ifftn(t, (-1, 2), (0, 2)) | fft.rfftn(a, axes=(1, 0))
        fft.irfftn(a, norm='forward') | fft.fftfreq(5, 0.1) | fft.rfftfreq(4) | fft.fftshift(a)
        fft.ifftshift(k, 0) | fft.fftshift(e)
    """,
}

MISTAKES = """
    zeros(-1) | zeros(1.5) | full(2, 300, 'i1') | arange(0, 1, 0) | linspace(0, 1, -1) | diag(t)
    reshape(a, 5) | reshape(a.T, 12, copy=False) | squeeze(a, 0) | expand_dims(v, 3) | flip(v, 1)
    moveaxis(a, (0, 0), (0, 1)) | broadcast_to(v, 3) | split(w, 2) | concatenate([]) | stack([v, w])
    concatenate([a, v]) | concatenate([a, a], 2) | repeat(v, -1) | repeat(v, [1, 2]) | pad(v, -1)
    pad(v, 1, 'nonsense') | insert(v, 9, 0) | take(v, [9]) | take(v, v) | where(m, v) | nonzero(s)
    unravel_index(12, (3, 4)) | copyto(i, 0.5) | sum(a, 2) | sum(a, (0, 0)) | sum(a, 0, out=w)
    max(e) | argmax(e) | nanargmax(n[:, :1] * np.nan) | var(v, ddof=1, correction=1) | diff(v, -1)
    cumulative_sum(a) | sort(s) | sort(v, kind='nonsense') | quantile(v, 2) | bincount(k[0])
    matmul(a, a) | dot(v, w) | convolve(a, a) | linalg.inv(a) | linalg.det(v) | linalg.inv(q * 0)
    linalg.cholesky(-spd) | linalg.norm(t, 1) | linalg.norm(v, 'fro') | fft.fft(v, 0)
    fft.fft(v, norm='nonsense') | meshgrid(v, indexing='yx') | broadcast_to(v, (2, 4)).fill(0)
    gcd(v, 2) | testing.assert_allclose(v, -v) | testing.assert_equal(i, i + 1)
    delete(w, m) | delete(v, [True] * 5) | delete(a, m, 0) | delete(v, m[None]) | delete(v, True)
    insert(v, m[None], 0) | place(w, m, 1) | place(v, w > 9, 1) | putmask(w, m, 1)
    compress(m[None], v) | put_along_axis(a, i[:1], 0, 1) | searchsorted(w, 1, sorter=i)
    searchsorted(v, 1, sorter=i) | searchsorted(v, 1, sorter=m) | searchsorted(w, 1, sorter=k)
    hstack([v, v], dtype=int) | vstack([z], dtype=float) | stack([i, i], dtype='u1')
    hstack([[1.5]], dtype=int) | concatenate([i], dtype=bool) | concatenate([v, i], casting='no')
    stack([v], dtype='f4', casting='safe') | concatenate([v], out=v, dtype=float)
    concatenate([v], out=u) | einsum('i,i', v, v, dtype=int) | einsum('i,i', v, v, dtype='f4')
"""


def listed(text):
    return [item.strip() for line in text.strip().splitlines() for item in line.split(" | ")]


def evaluate(module, expression):
    """The result on the host. An expression starts with a name of the module, or a bracket."""
    names = {name: module.asarray(x.copy()) for name, x in INPUTS.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore" if module is numpy else "error")
        source = expression if expression[0] == "(" else f"np.{expression}"
        return flattened(eval(source, {"np": module, **names}))


def flattened(result):
    if isinstance(result, tuple | list):
        return [x for part in result for x in flattened(part)]
    return [numpy.asarray(result)]


# These groups have large kernels, so CI compiles those of every fourth expression.
COSTLY = {"sorting", "statistics", "products", "linalg", "fft"}
VALUES = [
    pytest.param(expression, marks=[pytest.mark.slow] if group in COSTLY and n % 4 else [])
    for group, text in EXPRESSIONS.items()
    for n, expression in enumerate(listed(text))
]


@pytest.mark.parametrize("expression", VALUES)
def test_values(expression, dtype_mode):
    pairs = zip(evaluate(wgarray, expression), evaluate(numpy, expression), strict=True)
    for ours, theirs in pairs:
        assert ours.shape == theirs.shape
        if dtype_mode == "numpy":
            assert ours.dtype == theirs.dtype
        else:
            assert ours.dtype.kind == theirs.dtype.kind
        epsilon = numpy.finfo(ours.dtype).eps if ours.dtype.kind in "fc" else 0
        if epsilon:
            numpy.testing.assert_allclose(ours, theirs, rtol=256 * epsilon, atol=16 * epsilon)
        else:
            numpy.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("expression", listed(MISTAKES))
def test_mistakes_raise_what_numpy_raises(expression):
    with pytest.raises(Exception) as expected:
        evaluate(numpy, expression)
    # A name such as `UFuncTypeError` is of a class in one of NumPy's private modules.
    public = next(kind for kind in expected.type.__mro__ if "._" not in kind.__module__)
    with pytest.raises(public):
        evaluate(wgarray, expression)


@pytest.mark.parametrize(
    ("expression", "name"),
    [
        ("pad(v, 1, 'median')", "mode"),
        ("quantile(v, 0.5, method='weibull')", "method"),
        ("histogram(v, 'auto')", "bins"),
        ("errstate(divide='raise')", "divide"),
        ("cov(a, fweights=i)", "fweights"),
    ],
)
def test_what_is_missing_is_refused_by_name(expression, name):
    with pytest.raises((NotImplementedError, TypeError), match=name):
        evaluate(wgarray, expression)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("top_k(v, 2)", [[3, 2.5], [2, 3]]),
        ("sort(i, descending=True)", [[3, 2, 2, 1, 0]]),
        ("argsort(i, descending=True)", [[0, 2, 3, 4, 1]]),
        ("sort_by_key(u, v)", [[100, 200, 255, 7]]),
        ("cumulative_max(v)", [[0.5, 0.5, 3, 3]]),
        ("cumulative_min(u, reverse=True)", [[7, 7, 7, 255]]),
        ("cumulative_sum(i, reverse=True, exclusive=True)", [[5, 5, 3, 1, 0]]),
        ("bincount(i, length=5)", [[1, 1, 2, 1, 0]]),
        ("segment_sum(u, [1, 0, 1, 1])", [[100, 462]]),
        ("segment_prod(v, m, 3)", [[-1.25, 3.75, 1]]),
        ("segment_min(v, m)", [[-1.25, 0.5]]),
        ("segment_max(v, m)", [[-1.25, 3]]),
        ("segment_mean(v, m)", [[-1.25, 2]]),
        ("scatter_add(v, i, 1)", [[1.5, -0.25, 5, 3.5]]),
        ("scatter_add(k[:2], [1, 1], [1, 2, 3])", [[[1, -7, 3], [6, 9, 0]]]),
        ("scatter_add_unordered(v, [0, 0], 0.25)", [[1, -1.25, 3, 2.5]]),
        ("scatter_max(k[:2], np.s_[:, 1], 0)", [[[1, 0, 3], [4, 5, -6]]]),
        ("scatter_min(v, m, [0.1, 9, 1])", [[0.1, -1.25, 3, 1]]),
        ("dynamic_slice(k, (i[4], 1), (2, 1))", [[[5], [-7]]]),
        ("dynamic_update_slice(k[:2], [[8, 9]], (i[4], 1))", [[[1, -7, 3], [4, 8, 9]]]),
        ("linalg.solve_triangular([[2, 0], [1, 1]], [2, 3], lower=True)", [[1, 2]]),
        ("linalg.lu([[1, 2], [2, 2]])[1:]", [[[1, 0], [0.5, 1]], [[2, 2], [0, 1]]]),
        ("linalg.inv_with_status(k)[1]", [False]),
    ],
)
def test_functions_that_numpy_lacks(expression, expected):
    assert [x.tolist() for x in evaluate(wgarray, expression)] == expected
