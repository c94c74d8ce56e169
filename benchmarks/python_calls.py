#!/usr/bin/env python3
"""Times what a call on PyTorch tensors costs the host, beside PyTorch's own functions and CV-CUDA's.

Calls come in bursts that fit in the GPU's queue, and the wait after each burst is not counted. CV-CUDA is timed on
arrays that it has wrapped beforehand, and also with the wrapping. It is left out if it is not installed.
"""

import importlib.util
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import gpuproc
import torch
from python_rows import parser_of, write_rows

BURSTS = 200
LAUNCHES_PER_BURST = 200
FRAMES = 64

# A call, what turns its result into a tensor like gpuproc's, and roughly how many kernels it launches.
Contender = tuple[Callable[[], Any], Callable[[Any], Any], int]
Contenders = Iterator[tuple[str, Contender]]


def scaled(frame: Any, size: tuple[int, int]) -> Any:
    """PyTorch scales only floats on a GPU, with their channels first."""
    return torch.nn.functional.interpolate(frame.permute(2, 0, 1)[None].float(), size[::-1], mode="bilinear")


def from_cvcuda(result: Any) -> Any:
    return torch.as_tensor(result.cuda(), device="cuda")


def resizes(frames: list[Any], cvcuda: Any) -> Contenders:
    frame, size = frames[0], (640, 360)
    yield "gpuproc", (lambda: gpuproc.resize(frame, size), torch.as_tensor, 1)
    yield "PyTorch", (lambda: scaled(frame, size), lambda result: result[0].permute(1, 2, 0), 2)
    if cvcuda:
        stream, wrapped = cvcuda.as_stream(torch.cuda.current_stream()), cvcuda.as_tensor(frame, "HWC")

        def resize(source: Any) -> Any:
            return cvcuda.resize(source, (360, 640, 3), cvcuda.Interp.LINEAR, stream=stream)

        yield "CV-CUDA", (lambda: resize(wrapped), from_cvcuda, 1)
        yield "CV-CUDA with wrapping", (lambda: resize(cvcuda.as_tensor(frame, "HWC")), from_cvcuda, 1)


def blobs(frames: list[Any], cvcuda: Any) -> Contenders:
    size = (224, 224)
    yield "gpuproc", (lambda: gpuproc.blob_from_images(frames, size), lambda result: result[0], 1)
    yield "PyTorch", (lambda: torch.cat([scaled(frame, size) for frame in frames]), torch.as_tensor, 2 * FRAMES)
    if cvcuda:
        stream, wrapped = cvcuda.as_stream(torch.cuda.current_stream()), cvcuda.as_images(frames, cvcuda.Format.RGB8)
        whole = cvcuda.RectI(0, 0, *size)

        def blob(source: Any) -> Any:
            return cvcuda.resize_crop_convert_reformat(
                source, size, cvcuda.Interp.LINEAR, whole, layout="NCHW", data_type=cvcuda.Type.F32, stream=stream
            )

        yield "CV-CUDA", (lambda: blob(wrapped), from_cvcuda, 1)
        yield "CV-CUDA with wrapping", (lambda: blob(cvcuda.as_images(frames, cvcuda.Format.RGB8)), from_cvcuda, 2)


def host_microseconds(call: Callable[[], Any], launches: int, wait: Callable[[], None], bursts: int) -> float:
    calls, samples = max(LAUNCHES_PER_BURST // launches, 1), []
    for _ in range(bursts):
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        samples.append((time.perf_counter() - start) / calls)
    return statistics.median(samples) * 1e6


def compare(case: str, contenders: Contenders, wait: Callable[[], None], bursts: int) -> Iterator[str]:
    """The first contender is gpuproc."""
    _, (call, as_tensor, launches) = next(contenders)
    expected, ours = as_tensor(call()).float(), host_microseconds(call, launches, wait, bursts)
    for peer, (call, as_tensor, launches) in contenders:
        result = call()
        wait()
        torch.testing.assert_close(as_tensor(result).float(), expected, rtol=0, atol=1.5)
        yield f"{case},{ours:.2f},{peer},{host_microseconds(call, launches, wait, bursts):.2f},"


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"], help="on the CPU the work is timed too")
    parser.add_argument("--bursts", type=int, default=BURSTS)
    options, _ = parser.parse_known_args()  # the others are the C++ benchmarks'

    on_gpu = options.device == "cuda"
    if on_gpu and not torch.cuda.is_available():
        print("The python/ cases are left out, since PyTorch finds no GPU.")
        return
    cvcuda = importlib.import_module("cvcuda") if on_gpu and importlib.util.find_spec("cvcuda") else None
    if on_gpu:
        torch.cuda.set_stream(torch.cuda.Stream())
    wait = torch.cuda.synchronize if on_gpu else lambda: None
    frames = [torch.randint(0, 256, (1080, 1920, 3), dtype=torch.uint8, device=options.device) for _ in range(FRAMES)]
    for case, contenders in ("python/resize", resizes), (f"python/blob-{FRAMES}", blobs):
        write_rows(case, compare(case, contenders(frames, cvcuda), wait, options.bursts), options)


if __name__ == "__main__":
    main()
