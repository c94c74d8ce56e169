"""A host program that links neither gpuproc nor OpenCV. Its worker thread outlives each load of the plug-in."""

import _ctypes
import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def is_loaded():
    return "libgpuproc" in Path("/proc/self/maps").read_text()


with ThreadPoolExecutor(1) as worker:
    for _ in range(3):
        plugin = ctypes.CDLL(sys.argv[1])
        plugin.work.restype = ctypes.c_double
        assert plugin.work() < 1e-2
        assert worker.submit(plugin.work).result() < 1e-2
        assert is_loaded()
        _ctypes.dlclose(plugin._handle)
        assert not is_loaded()
        print("unloaded", flush=True)
