"""How deconvolve_tiles() reads and writes arrays that slice, such as NumPy's memory maps, Zarr's and h5py's."""

from typing import Any

import numpy as np

from gpuproc._libraries import dtype_name


class Tiles:
    """`pixels` is always the library's own tile, of the shape (H, W, C), and `top` and `left` are its place."""

    def __init__(self, src: Any, dst: Any, volume: bool) -> None:
        for name, array, method in ("src", src, "__getitem__"), ("dst", dst, "__setitem__"):
            if not all(hasattr(array, needed) for needed in ("shape", "dtype", method)):
                raise TypeError(f"{name} is a {type(array).__name__}, but must have a shape and a dtype, and slice")
        source, target = (f"{dtype_name(array.dtype)} of the shape {tuple(array.shape)}" for array in (src, dst))
        if target != source:
            raise ValueError(f"dst is {target}, but must be {source}, as src is")
        if src is dst or (isinstance(src, np.ndarray) and isinstance(dst, np.ndarray) and np.shares_memory(src, dst)):
            raise ValueError("dst overlaps src, whose pixels later tiles still need; give it storage of its own")
        self.src, self.dst, self.volume = src, dst, volume
        self.shape = tuple(src.shape)

    def read(self, index: int, top: int, left: int, pixels: Any) -> None:
        key, part = self.locate(index, top, left, pixels)
        part[...] = self.src[key]

    def write(self, index: int, top: int, left: int, pixels: Any) -> None:
        key, part = self.locate(index, top, left, pixels)
        # The next tile overwrites these pixels, and dst may keep what it is given until later.
        self.dst[key] = part.copy()

    def locate(self, index: int, top: int, left: int, pixels: Any) -> tuple[Any, Any]:
        """Returns the key of the tile in the whole array, and the pixels with the axes of that part."""
        area = slice(top, top + pixels.shape[0]), slice(left, left + pixels.shape[1])
        key = (index, *area) if self.volume else area
        return key, pixels if len(self.shape) > len(key) else pixels[..., 0]
