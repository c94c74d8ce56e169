"""What the bindings need from each array library. PyTorch and CuPy are used only if the caller has imported them.

Work is queued on the library's current stream and results come from its allocator, exactly as for its own operations.
So DLPack has no streams to order, which it calls -1.
"""

import sys
from typing import Any

import numpy as np


class NumPy:
    def prepare(self, array: Any) -> Any:
        if isinstance(array, (list, tuple)):
            return np.asarray(array) * 1.0
        return np.require(array, requirements=["ALIGNED", "ENSUREARRAY"])

    def export(self, array: Any) -> Any:
        return array

    def contiguous(self, array: Any) -> Any:
        return np.ascontiguousarray(array)

    def from_numpy(self, array: Any) -> Any:
        return array

    def empty(self, like: Any, shape: list[int], dtype: str) -> Any:
        return np.empty(shape, dtype)


class Torch:
    def __init__(self, torch: Any) -> None:
        self.torch = torch

    def prepare(self, array: Any) -> Any:
        return array.resolve_conj().resolve_neg()

    def export(self, array: Any) -> Any:
        if not array.is_cuda:
            return array.numpy()
        with self.torch.cuda.device(array.device):
            return array.__dlpack__(stream=-1)

    def contiguous(self, array: Any) -> Any:
        return array.contiguous()

    def from_numpy(self, array: Any) -> Any:
        return self.torch.from_numpy(array)

    def stream(self, array: Any) -> Any:
        return self.torch.cuda.current_stream(array.device).cuda_stream

    def empty(self, like: Any, shape: list[int], dtype: str) -> Any:
        return like.new_empty(shape, dtype=getattr(self.torch, dtype))


class CuPy:
    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy

    def prepare(self, array: Any) -> Any:
        return array

    def export(self, array: Any) -> Any:
        return array.__dlpack__(stream=-1)

    def contiguous(self, array: Any) -> Any:
        with array.device:
            return self.cupy.ascontiguousarray(array)

    def stream(self, array: Any) -> Any:
        with array.device:
            return self.cupy.cuda.get_current_stream().ptr

    def empty(self, like: Any, shape: list[int], dtype: str) -> Any:
        with like.device:
            return self.cupy.empty(shape, dtype)


def library_of(array: object) -> NumPy | Torch | CuPy:
    if (torch := sys.modules.get("torch")) and isinstance(array, torch.Tensor):
        return Torch(torch)
    if (cupy := sys.modules.get("cupy")) and isinstance(array, cupy.ndarray):
        return CuPy(cupy)
    return NumPy()


def dtype_name(dtype: Any) -> str:
    text = str(dtype)
    return text.removeprefix("torch.") if text.startswith("torch.") else np.dtype(dtype).name
