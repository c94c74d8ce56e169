"""What the bindings need from each array library. PyTorch, CuPy and JAX are used only if the caller has imported them.

For PyTorch and CuPy, work is queued on the library's current stream and results come from its allocator, exactly as for
its own operations. Other GPU arrays are foreign: they are only lent, by DLPack or by the CUDA array interface.
"""

import functools
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpuproc import _core

NO_STREAM, DEFAULT_STREAM = -1, 1  # as DLPack numbers them
CPU, PAGE_LOCKED = 1, 3  # DLPack's kinds of device


class Library:
    """NumPy, and what other libraries do unless they say otherwise."""

    is_foreign = False
    array_type: type | None = np.ndarray  # the bindings know its instances without asking library_of()
    uses_exchange = False  # whether to read those by DLPack's table of C functions, if the type has one

    def prepare(self, array: Any) -> Any:
        """Returns an input in the form that the other methods take."""
        if type(array) is np.ndarray and array.flags.aligned:
            return array
        if isinstance(array, (list, tuple)):
            return np.asarray(array) * 1.0
        return np.require(array, requirements=["ALIGNED", "ENSUREARRAY"])

    def prepare_out(self, array: Any) -> Any:
        """The same for an array that is about to be written, which must not be copied."""
        return array

    def export(self, array: Any) -> Any:
        """Returns a host array, a DLPack capsule, or the dictionary of the CUDA array interface."""
        return array

    def contiguous(self, array: Any) -> Any:
        """Returns None if it cannot make such a copy."""
        return np.ascontiguousarray(array)

    def stream(self, array: Any) -> Any:
        """Returns the stream that a GPU array is used on, or None if there is no telling."""
        return None

    def empty(self, like: Any, shape: tuple[int, ...], dtype: str) -> Any:
        return np.empty(shape, dtype)

    def allocator(self, like: Any, shape: tuple[int, ...], dtype: str) -> Callable[[], Any]:
        """For a library that uses the exchange: returns a quicker `empty`, which the bindings keep for that device."""
        raise NotImplementedError

    def adopt(self, result: Any) -> Any:
        """Takes a result that gpuproc allocated, which is NumPy's or a DeviceArray."""
        return result


class Torch(Library):
    uses_exchange = True

    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.array_type = torch.Tensor

    def prepare(self, array: Any) -> Any:
        if array.requires_grad:
            raise RuntimeError("gpuproc has no gradients, but a tensor requires one; pass tensor.detach()")
        return array.resolve_conj().resolve_neg() if array.is_conj() or array.is_neg() else array

    def prepare_out(self, array: Any) -> Any:
        if self.prepare(array) is not array:
            raise ValueError("out is a conjugate or negative view, whose memory holds other values")
        self.torch.autograd.graph.increment_version(array)
        return array

    def export(self, array: Any) -> Any:
        try:
            return self.torch.utils.dlpack.to_dlpack(array)
        except (RuntimeError, BufferError) as error:
            raise TypeError("an argument must be a dense tensor on the host or a GPU") from error

    def contiguous(self, array: Any) -> Any:
        return array.contiguous()

    def stream(self, array: Any) -> Any:
        return self.torch.cuda.current_stream(array.device).cuda_stream

    def empty(self, like: Any, shape: tuple[int, ...], dtype: str) -> Any:
        return like.new_empty(shape, dtype=getattr(self.torch, dtype))

    def allocator(self, like: Any, shape: tuple[int, ...], dtype: str) -> Callable[[], Any]:
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return functools.partial(
            self.torch.empty_strided, shape, strides, dtype=getattr(self.torch, dtype), device=like.device
        )

    def adopt(self, result: Any) -> Any:
        return self.torch.from_numpy(result)


class CuPy(Library):
    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy
        self.array_type = cupy.ndarray

    def prepare(self, array: Any) -> Any:
        return array

    def export(self, array: Any) -> Any:
        return array.__dlpack__(stream=NO_STREAM)

    def contiguous(self, array: Any) -> Any:
        with array.device:
            return self.cupy.ascontiguousarray(array)

    def stream(self, array: Any) -> Any:
        with array.device:
            return self.cupy.cuda.get_current_stream().ptr

    def empty(self, like: Any, shape: tuple[int, ...], dtype: str) -> Any:
        with like.device:
            return self.cupy.empty(shape, dtype)


@dataclass
class Lent:
    """A foreign GPU array, and its CUDA array interface unless it goes by DLPack."""

    array: Any
    interface: dict[str, Any] | None = None


def is_on_host(array: Any) -> bool:
    if hasattr(array, "__dlpack_device__"):
        return array.__dlpack_device__()[0] in (CPU, PAGE_LOCKED)
    return not hasattr(array, "__cuda_array_interface__")


class Foreign(Library):
    """Any other object. On the host it becomes NumPy's."""

    is_foreign = True
    array_type = None

    def prepare(self, array: Any) -> Any:
        if not is_on_host(array):
            return self.borrow(array)
        has_only_dlpack = hasattr(array, "__dlpack__") and not hasattr(array, "__array__")
        return super().prepare(np.from_dlpack(array) if has_only_dlpack else array)

    def prepare_out(self, array: Any) -> Any:
        return array if is_on_host(array) else self.borrow(array)

    def borrow(self, array: Any) -> Lent:
        """An interface that names its stream comes first, since then no one has to wait."""
        interface = getattr(array, "__cuda_array_interface__", None)
        if interface is None or (interface.get("stream") is None and hasattr(array, "__dlpack__")):
            return Lent(array)
        if interface.get("mask") is not None:
            raise TypeError("a GPU array has a mask, which gpuproc would ignore; pass its values alone")
        return Lent(array, interface)

    def export(self, array: Any) -> Any:
        if not isinstance(array, Lent):
            return array
        if array.interface is not None:
            return array.interface
        try:
            return array.array.__dlpack__(stream=DEFAULT_STREAM, max_version=(1, 0))
        except TypeError:  # a producer from before DLPack 1.0
            return array.array.__dlpack__(stream=DEFAULT_STREAM)

    def contiguous(self, array: Any) -> Any:
        return None if isinstance(array, Lent) else super().contiguous(array)

    def stream(self, array: Any) -> Any:
        return array.interface and array.interface.get("stream")


class Own(Foreign):
    """gpuproc's DeviceArray."""

    def borrow(self, array: Any) -> Lent:
        return Lent(array)

    def stream(self, array: Any) -> Any:
        return DEFAULT_STREAM


class Jax(Foreign):
    def __init__(self, jax: Any) -> None:
        self.jax = jax

    def prepare_out(self, array: Any) -> Any:
        raise TypeError("out is a JAX array, and those cannot be changed; use the result instead")

    def borrow(self, array: Any) -> Lent:
        return Lent(array)

    def adopt(self, result: Any) -> Any:
        return self.jax.numpy.from_dlpack(result)


@functools.cache
def the(library: type[Library], *modules: Any) -> Library:
    return library(*modules)


def library_of(array: object) -> Library:
    if isinstance(array, (np.ndarray, list, tuple)):
        return the(Library)
    for library, name, kind in (Torch, "torch", "Tensor"), (CuPy, "cupy", "ndarray"), (Jax, "jax", "Array"):
        if (module := sys.modules.get(name)) and isinstance(array, getattr(module, kind)):
            return the(library, module)
    return the(Own if isinstance(array, _core.DeviceArray) else Foreign)


def release_idle_memory() -> None:
    """PyTorch and CuPy keep the GPU memory of arrays that are gone."""
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()


@functools.cache
def dtype_name(dtype: Any) -> str:
    text = str(dtype)
    return text.removeprefix("torch.") if text.startswith("torch.") else np.dtype(dtype).name
