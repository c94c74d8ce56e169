"""GPU arrays are used where they lie, in the order of their library's current stream."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import gpuproc as gp
import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import noise

BUSY_CYCLES = 400_000_000  # about 0.2 s
IMAGE = noise(300, 400, dtype=np.uint8)
SMALL = cv2.resize(IMAGE, (170, 130))


def test_torch_calls_queue_behind_the_current_stream_without_waiting(torch):
    pixels = torch.tensor(IMAGE, device="cuda")
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        for _ in range(2):  # the first round loads kernels, which waits
            frame = torch.zeros_like(pixels)
            torch.cuda.synchronize()
            torch.cuda._sleep(BUSY_CYCLES)
            frame.copy_(pixels)
            result = gp.resize(frame, (170, 130)).clone()
            frame.zero_()
        assert not stream.query()
        assert_array_equal(result.cpu(), SMALL)


def test_cupy_calls_queue_behind_the_current_stream_without_waiting(cupy):
    source = 'extern "C" __global__ void spin(long long n) { n += clock64(); while (clock64() < n) {} }'
    spin = cupy.RawKernel(source, "spin")
    pixels = cupy.array(IMAGE)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        for _ in range(2):  # the first round loads kernels, which waits
            frame = cupy.zeros_like(pixels)
            cupy.cuda.Device().synchronize()
            spin((1,), (1,), (np.int64(BUSY_CYCLES),))
            frame[...] = pixels
            result = gp.resize(frame, (170, 130)).copy()
            frame.fill(0)
        assert not stream.done
        assert_array_equal(result.get(), SMALL)


def test_the_only_allocation_is_the_result_from_torchs_allocator(torch):
    region = torch.tensor(IMAGE, device="cuda")[5:, 7:]
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    result = gp.resize(region, (128, 64))
    assert torch.cuda.max_memory_allocated() - before == result.nbytes


def test_torch_captures_calls_in_a_cuda_graph(torch):
    frame = torch.zeros(IMAGE.shape, dtype=torch.uint8, device="cuda")
    prepared = gp.FrequencyFilter(SMALL.shape, frame.dtype, gp.Response.band_stop(0.1, 0.2), out_dtype=torch.float32)
    prepared.apply(gp.resize(frame, (170, 130)))
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        result = prepared.apply(gp.resize(frame, (170, 130)))
    frame.copy_(torch.tensor(IMAGE))
    graph.replay()
    assert_allclose(result.cpu(), oracles.band_stop(SMALL, 0.1, 0.2), atol=1e-3)


def test_threads_share_a_prepared_filter(gpu_route):
    prepared = gp.FrequencyFilter((60, 80), np.float32, gp.Response.band_stop(0.1, 0.2))
    images = [noise(60, 80, seed=seed) for seed in range(64)]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda image: gpu_route.call(prepared.apply, image), images)
    for image, result in zip(images, results, strict=True):
        assert_allclose(result, oracles.band_stop(image, 0.1, 0.2), atol=1e-5)


def test_a_host_array_may_be_the_out_of_a_gpu_array(gpu_route):
    assert_array_equal(gp.resize(gpu_route.put(IMAGE), (170, 130), out=np.empty_like(SMALL)), SMALL)


def test_a_result_too_large_for_the_gpu_raises_its_librarys_error(torch):
    pixel = torch.zeros((1, 1, 64), dtype=torch.float64, device="cuda")
    with pytest.raises(torch.OutOfMemoryError):
        gp.resize(pixel, (40_000, 40_000), interpolation="nearest")


def test_two_libraries_in_one_call_and_gradients_are_refused(torch, cupy):
    with pytest.raises(TypeError, match="another library"):
        gp.resize(torch.tensor(IMAGE, device="cuda"), (170, 130), out=cupy.array(SMALL))
    with pytest.raises((BufferError, RuntimeError), match="detach"):
        gp.resize(torch.ones(4, 4, device="cuda", requires_grad=True), (2, 2))


def test_the_example_in_the_docs_runs_on_a_tensor(torch):
    page = (Path(__file__).resolve().parents[2] / "docs/integration.md").read_text()
    example = page.split("```python\n")[1].split("```")[0]
    names = {"torch": torch}
    exec(example.replace("resize(frame,", "resize(torch.from_numpy(frame).cuda(),"), names)  # noqa: S102
    assert (names["clean"].shape, names["clean"].dtype, names["clean"].is_cuda) == ((360, 640, 3), torch.uint8, True)
