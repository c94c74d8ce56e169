#!/usr/bin/env python3
"""Times warps of 4K 8UC3 on the GPU beside CV-CUDA's, which comes only as a Python package. The cases are warp.cpp's.

Calls are queued behind a kernel that keeps the GPU busy, so that Python's time does not count.
"""

import math
import statistics
from collections.abc import Callable, Iterator
from typing import Any

import cvcuda
import gpuproc
import numpy as np
import torch
from python_rows import parser_of, write_rows

WIDTH, HEIGHT = 3840, 2160
RING = 8  # pairs of images, which together lie well past L2
SAMPLES, CALLS = 7, 40
LINEAR = 1 | gpuproc.WARP_OPENCV_4

Warp = Callable[[Any, Any], Any]  # of a source and a result


def turn(degrees: float, scale: float) -> Any:
    cosine, sine = (scale * function(math.radians(degrees)) for function in (math.cos, math.sin))
    linear, middle = np.array([[cosine, sine], [-sine, cosine]]), np.array([WIDTH, HEIGHT]) / 2
    return np.column_stack([linear, middle - linear @ middle])


def by_matrix(matrix: Any, stream: Any) -> tuple[Warp, Warp]:
    ours: Any = gpuproc.warp_affine if len(matrix) == 2 else gpuproc.warp_perspective
    peer = cvcuda.warp_affine_into if len(matrix) == 2 else cvcuda.warp_perspective_into
    border = {"border_mode": cvcuda.Border.CONSTANT, "border_value": [0]}
    return (
        lambda src, dst: ours(src, matrix, interpolation=LINEAR, out=dst),
        lambda src, dst: peer(dst, src, np.float32(matrix), cvcuda.Interp.LINEAR, **border, stream=stream),
    )


def by_lens(stream: Any) -> tuple[Warp, Warp]:
    middle = torch.tensor([WIDTH, HEIGHT]) / 2
    rays = torch.stack(torch.meshgrid(torch.arange(WIDTH), torch.arange(HEIGHT), indexing="xy"), dim=2) - middle
    points = (middle + rays * (1 - 0.15 * rays.square().sum(dim=2, keepdim=True) / 2200**2)).cuda()
    wrapped = cvcuda.as_tensor(points, "HWC")
    return (
        lambda src, dst: gpuproc.remap(src, points, interpolation=LINEAR, out=dst),
        lambda src, dst: cvcuda.remap_into(dst, src, wrapped, cvcuda.Interp.LINEAR, stream=stream),
    )


def cases(stream: Any) -> Iterator[tuple[str, tuple[Warp, Warp]]]:
    yield "affine", by_matrix(np.array([[1.04, 0.18, -260], [-0.18, 1.04, 300]]), stream)
    yield "perspective", by_matrix(np.array([[1.1, 0.05, -150], [0.02, 1.12, -120], [1e-5, 1.5e-5, 1]]), stream)
    for degrees, scale in (1, 1), (45, 1), (90, 1), (90, 1.8), (30, 0.5), (30, 3):
        yield f"{degrees}-degrees-{scale}x", by_matrix(turn(degrees, scale), stream)
    yield "remap", by_lens(stream)


def device_microseconds(warp: Warp, images: list[Any]) -> float:
    samples = []
    for _ in range(SAMPLES):
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        torch.cuda._sleep(10_000_000)
        start.record()
        for call in range(CALLS):
            warp(images[call % RING], images[RING + call % RING])
        stop.record()
        stop.synchronize()
        samples.append(start.elapsed_time(stop) * 1e3 / CALLS)
    return float(statistics.median(samples))


def compare(case: str, ours: Warp, peer: Warp, images: list[Any]) -> Iterator[str]:
    our_time = device_microseconds(ours, images)
    expected = images[-1].float()
    peer_time = device_microseconds(peer, [cvcuda.as_tensor(image, "HWC") for image in images])
    difference = (images[-1] - expected).abs().mean().item()
    if difference > 3:  # rounding the points to 1/32 pixel makes about 1 in noise
        raise AssertionError(f"{case}: CV-CUDA's result differs by {difference:.1f} levels on average")
    yield f"{case},{our_time:.2f},CV-CUDA,{peer_time:.2f},"


def main() -> None:
    options, _ = parser_of(__doc__).parse_known_args()  # the others are the C++ benchmarks'
    torch.cuda.set_stream(torch.cuda.Stream())
    images = [torch.randint(0, 256, (HEIGHT, WIDTH, 3), dtype=torch.uint8, device="cuda") for _ in range(2 * RING)]
    for name, (ours, peer) in cases(cvcuda.as_stream(torch.cuda.current_stream())):
        case = f"warp-cvcuda/{name}"
        write_rows(case, compare(case, ours, peer, images), options)


if __name__ == "__main__":
    main()
