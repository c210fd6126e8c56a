"""How far a correct device may be from the oracle after one step.

The bound is absolute and holds for every element. It is zero wherever any order of evaluation
gives the same answer. A step that has no bound, such as `floor` of a rounded value, is `Unfit`.
"""

import oracle
from oracles.special_functions import FUNCTIONS as SPECIAL

from . import draws, elements, filters, linalg, polynomials, statistics
from .call import Place, Rule, finite
from .elements import chosen, copied, exact, rounded
from .polynomials import by_doubles, canonical, polynomial

# These operands of an elementwise function are data, as far as the function has them.
EVERY = (0, 1, 2)
FOURIER = oracle.FFT_TO_COMPLEX + oracle.FFT_TO_REAL

# Each row has a rule, the arguments that are data, and the operations. A later row overrides an
# earlier one. Operands that are not data, such as indices, must be exact.
# fmt: off
TABLE: list[tuple[Rule, tuple[Place, ...], str]] = [
    (exact, EVERY, " ".join(oracle.TO_BOOL + oracle.TO_SAME)),
    (rounded, EVERY, " ".join([*oracle.TO_FLOAT, *SPECIAL, "pow", "remainder"])),
    (exact, EVERY, "copysign nextafter"),
    (copied, EVERY, "negative positive real imag conj complex meshgrid broadcast_arrays"),
    (chosen, EVERY, "maximum minimum clip"),
    (elements.absolute, (0,), "abs"),
    (elements.sign, (0,), "sign"),
    (finite(elements.activation), (0,), "gelu silu"),
    (elements.closeness, (0, 1), "isclose allclose"),

    (exact, (), "full zeros ones empty full_like zeros_like ones_like empty_like eye arange"),
    (elements.tabulated, (), "linspace fft.fftfreq fft.rfftfreq signal.get_window"),

    (copied, (0,), "eval copy stop_gradient astype view nan_to_num getitem take take_along_axis"),
    (copied, (0,), "flip permute_dims matrix_transpose moveaxis broadcast_to reshape flatten squeeze"),
    (copied, (0,), "expand_dims linalg.diagonal sliding_window_view dynamic_slice unstack concat stack"),
    (copied, (0,), "roll fft.fftshift fft.ifftshift pad tile repeat tril triu sort_by_key"),
    (copied, (0, 2), "setitem dynamic_assign"),
    (copied, (1, 2), "where"),

    (chosen, (0,), "max min nanmax nanmin cumulative_max cumulative_min segment_max segment_min"),
    (chosen, (0,), "sort sorted_partition sorted_argpartition"),
    (chosen, (0, 2), "scatter_max scatter_min"),
    (exact, (0,), "any all count_nonzero nonzero argmax argmin argsort top_k"),
    (exact, (0,), "unique_all unique_values unique_counts unique_inverse csr_from_dense"),
    (exact, (0, 1), "searchsorted isin"),
    (finite(exact), (1,), "digitize"),
    (exact, (), "lexsort histogram_bin_edges histogram2d"),

    (polynomial, (0, 1), "add subtract multiply matmul vecdot tensordot linalg.outer kron"),
    (polynomial, (0,), "sum nansum mean cumulative_sum diff linalg.trace segment_sum segment_prod"),
    (polynomial, (0, 2), "scatter_add scatter_add_unordered"),
    (polynomial, ("weights",), "bincount"),
    (by_doubles(polynomial), ("weights",), "histogram"),
    (polynomials.square, (0,), "square"),
    (polynomials.product, (0,), "prod cumulative_prod"),
    (finite(polynomial), EVERY, "fma"),
    (finite(polynomial), (1, 2), "einsum"),
    (finite(polynomial), (0, 1), "linalg.cross conv conv_transpose signal.convolve2d signal.correlate2d"),

    (statistics.averaged, (0,), "nanmean segment_mean average"),
    (statistics.spread_or_norm, (0,), "var std nanvar nanstd linalg.vector_norm"),
    (statistics.order_statistic, (0,), "median quantile nanmedian nanquantile"),
    (finite(statistics.covariance), (0,), "cov corrcoef"),
    (finite(statistics.exponential), (0,), "softmax log_softmax logsumexp"),
    (finite(statistics.normalised), (0,), "layer_norm rms_norm"),
    (finite(statistics.attention), (0, 1, 2), "attention"),

    (finite(filters.fourier), (0,), " ".join(f"fft.{name}" for name in FOURIER)),
    (filters.convolution, (0, 1), "convolve correlate signal.fftconvolve"),
    (finite(filters.linear), (0,), "gradient trapezoid signal.stft signal.istft"),
    (finite(filters.linear), (2, 3), "signal.lfilter_with_state"),
    (finite(filters.linear), (2,), "signal.lfilter"),
    (finite(filters.interpolated), (2,), "interp"),
    (filters.coloured, (0, 1), "colormap"),
    (by_doubles(finite(polynomial)), (0, 1), "ndimage.correlate ndimage.convolve"),
    (by_doubles(finite(polynomial)), (0,), "ndimage.sobel ndimage.laplace"),
    (by_doubles(finite(filters.smoothed)), (0,), "ndimage.gaussian_filter ndimage.uniform_filter"),
    (filters.selected, (0,), "ndimage.median_filter ndimage.minimum_filter ndimage.maximum_filter"),
    (finite(filters.resampled), (0,), "ndimage.map_coordinates ndimage.affine_transform ndimage.zoom"),

    (linalg.singular_values, (0,), "linalg.svdvals linalg.eigvalsh"),
    (linalg.matrix_norm, (0,), "linalg.matrix_norm"),
    (linalg.rank, (0,), "linalg.matrix_rank"),
    (linalg.reconstructed, (0,), "lu_product qr_product eigh_product svd_product"),
    (linalg.cholesky, (0,), "linalg.cholesky linalg.cholesky_with_status"),
    (linalg.determinant, (0,), "linalg.det linalg.slogdet"),
    (linalg.solved, (0,), "linalg.inv linalg.inv_with_status linalg.pinv"),
    (linalg.solved, (0, 1), "linalg.solve linalg.solve_with_status linalg.solve_triangular linalg.lstsq"),
    (finite(linalg.matrix_power), (0,), "linalg.matrix_power"),

    (polynomial, (0,), "csr_from_triplets"),
    (canonical(copied), (0,), "csr_from_arrays csr_transpose csr_diagonal csr_to_dense"),
    (canonical(polynomial), (0, 4), "csr_matmul csr_scale"),

    (exact, (), "random.sobol drawn_twice"),
    (draws.binomial, (), "random.binomial"),
    (draws.lognormal, (2,), "random.lognormal"),
    (draws.choice, (2,), "random.choice"),
    (draws.categorical, (), "random.categorical"),
]
# fmt: on

RULES = {name: (rule, places) for rule, places, names in TABLE for name in names.split()}
