"""Exact resize, frequency filters, transforms and deconvolution, on NVIDIA GPUs or the CPU.

Arrays are NumPy's, PyTorch's or CuPy's, and a result is of the same kind as its input, or is `out`. An image has the
shape (H, W) or (H, W, C); sizes are (width, height), as in cv2. GPU arrays are used where they lie, on their
library's current stream. `backend` is "auto", "cpu" or "cuda".
"""

import contextlib as _contextlib

from cuda import pathfinder as _pathfinder

# cuFFT may be a toolkit's, conda's or the wheel that PyTorch brought. A build without CUDA needs none.
with _contextlib.suppress(_pathfinder.DynamicLibNotFoundError):
    _pathfinder.load_nvidia_dynamic_lib("cufft")

from gpuproc._core import *
from gpuproc._core import version as _version

__version__: str = _version()
