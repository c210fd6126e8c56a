"""NumPy-style arrays on any GPU.

This is an Array API namespace, whose functions also take NumPy's names and arguments.
"""

from . import fft as fft
from . import lib as lib
from . import linalg as linalg
from . import ndimage as ndimage
from . import nn as nn
from . import random as random
from . import signal as signal
from . import sparse as sparse
from . import special as special
from . import testing as testing
from ._array import ndarray as ndarray
from ._asarray import asarray as asarray
from ._calculus import *
from ._calls import colormap as colormap
from ._constants import *
from ._creation import *
from ._custom_rules import *
from ._device import Device as Device
from ._device import default_device as default_device
from ._device import eval as eval
from ._device import explain as explain
from ._device import on as on
from ._device import synchronize as synchronize
from ._dtype_functions import *
from ._dtypes import result_type as result_type
from ._dtypes import set_dtypes as set_dtypes
from ._dynamic_slices import *
from ._elementwise_kernel import *
from ._errstate import *
from ._files import *
from ._fold_kernels import *
from ._grids import *
from ._histograms import *
from ._indexing import *
from ._inspection import *
from ._interop import asnumpy as asnumpy
from ._interop import from_dlpack as from_dlpack
from ._jit import *
from ._kernel_text import KernelError as KernelError
from ._loops import *
from ._manipulation import *
from ._polynomials import *
from ._products import *
from ._quantiles import *
from ._raw_kernel import *
from ._reductions import *
from ._scans import *
from ._scatters import *
from ._segments import *
from ._sets import *
from ._sorting import *
from ._statistics import *
from ._transforms import *
from ._ufunc import ufunc as ufunc
from ._ufuncs import *
from ._views import *
from ._windows import *

# isort: split
# These replace the ufuncs `angle`, `imag`, `real` and `round`, to add NumPy's options and views.
from ._elementwise import *  # type: ignore[assignment]

__version__ = "0.1.1"
__array_api_version__ = "2025.12"
