"""`scipy.ndimage`, whose results keep the image's dtype as ours do."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import ndimage

NAMES = ["correlate", "convolve", "gaussian_filter", "uniform_filter", "median_filter",
         "minimum_filter", "maximum_filter", "laplace", "map_coordinates", "affine_transform",
         "zoom"]  # fmt: skip


def with_halves(function: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """SciPy has no float16."""

    def rule(x: np.ndarray, *args: Any, **kwargs: Any) -> np.ndarray:
        if x.dtype == np.float16:
            return function(x.astype(np.float32), *args, **kwargs).astype(x.dtype)
        return function(x, *args, **kwargs)

    return rule


def sobel(x: np.ndarray, axis: int = -1, axes: Any = None, **kwargs: Any) -> np.ndarray:
    """SciPy's smooths along every axis, so each axis that is not among `axes` is taken apart."""
    listed = range(x.ndim) if axes is None else [k % x.ndim for k in axes]
    apart = [k for k in range(x.ndim) if k not in listed]
    result = np.empty_like(x)
    for index in np.ndindex(*(x.shape[k] for k in apart)):
        chosen = dict(zip(apart, index, strict=True))
        part = tuple(chosen.get(k, slice(None)) for k in range(x.ndim))
        result[part] = ndimage.sobel(x[part], sorted(listed).index(axis % x.ndim), **kwargs)
    return result


RULES = {f"ndimage.{name}": with_halves(getattr(ndimage, name)) for name in NAMES}
RULES["ndimage.sobel"] = with_halves(sobel)
