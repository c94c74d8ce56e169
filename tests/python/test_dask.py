"""The Dask sample, on a local cluster of two workers. Run with -s to see the seams."""

import subprocess
import sys
from pathlib import Path

import cv2
import dask.array
import gpuproc
import numpy as np
import oracles
import pytest
import scipy.ndimage
import skimage.data
import zarr
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

SAMPLE = Path(__file__).resolve().parents[2] / "samples/python/dask_images.py"
WORKER_BYTES = 700e6


def two_workers(**settings):
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, **settings)
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def client():
    yield from two_workers()


@pytest.fixture
def small_client():
    """It has no GPU, since CUDA's own libraries would fill the limit."""
    yield from two_workers(memory_limit=WORKER_BYTES, env={"CUDA_VISIBLE_DEVICES": ""})


def run(client, *arguments):
    subprocess.run([sys.executable, SAMPLE, *arguments, "--scheduler", client.scheduler.address], check=True)


def seam_bound(overlap):
    """The kernel decays at a rate set by the gain's poles, which lie half the band over sqrt(2) off the real axis."""
    return 128 * np.exp(-2 * np.pi * 0.02 / np.sqrt(2) * overlap)


def test_a_folder_of_images(client, tmp_path):
    images = {f"{index}.png": oracles.noise(200 + index, 300, 3, dtype=np.uint8, seed=index) for index in range(8)}
    (tmp_path / "in").mkdir()
    for name, image in images.items():
        cv2.imwrite(str(tmp_path / "in" / name), image)
    run(client, tmp_path / "in", tmp_path / "out")
    for name, image in images.items():
        expected = oracles.band_stop(image, 0.10, 0.14).clip(0, 255)
        assert_allclose(cv2.imread(str(tmp_path / "out" / name)), expected, atol=0.501, rtol=0)


@pytest.mark.parametrize("overlap", [0, 32, 64, 128])
def test_seams_fade_with_the_overlap(client, tmp_path, overlap):
    photo = np.tile(np.float32(skimage.data.camera()), (2, 2))
    dask.array.from_array(photo, chunks=300).to_zarr(tmp_path / "in.zarr")
    run(client, tmp_path / "in.zarr", tmp_path / "out.zarr", f"--overlap={overlap}")
    seam = abs(zarr.load(tmp_path / "out.zarr") - oracles.band_stop(photo, 0.10, 0.14)).max()
    print(f"overlap {overlap}: the worst pixel is off by {seam:.2g} of 255")
    assert seam_bound(overlap) / 20 < seam < seam_bound(overlap)


def test_a_volume_in_blocks_is_within_a_percent_of_the_whole(client, tmp_path):
    psf = gpuproc.gaussian_volume_psf(1.5, 1)
    stars = np.float32(oracles.noise(40, 90, 100) > 0.998)
    volume = scipy.ndimage.convolve(1e4 * stars, psf) + 100
    np.save(tmp_path / "psf.npy", psf)
    dask.array.from_array(volume, chunks=(20, 45, 100)).to_zarr(tmp_path / "in.zarr")
    run(client, tmp_path / "in.zarr", tmp_path / "out.zarr", "--psf", tmp_path / "psf.npy", "--background=90")
    whole = gpuproc.deconvolve(volume, psf, method="lucy", volume=True, accelerate=True, background=90)
    assert whole.max() > 5 * volume.max()
    assert np.linalg.norm(zarr.load(tmp_path / "out.zarr") - whole) < 0.01 * np.linalg.norm(whole)


def test_an_image_larger_than_the_clusters_memory(small_client, tmp_path):
    """The image repeats a pattern out of step with the tiles, so the answer is the filtered pattern, repeated."""
    pattern = np.float32(skimage.data.camera()[:500, :500])
    expected = np.float32(oracles.band_stop(pattern, 0.10, 0.14))
    side, tile = 20_000, 1792

    def repeated(values, top, left):
        rows, columns = (np.arange(start, min(start + tile, side)) % 500 for start in (top, left))
        return values[rows][:, columns]

    corners = [(top, left) for top in range(0, side, tile) for left in range(0, side, tile)]
    image = zarr.create_array(tmp_path / "in.zarr", shape=(side, side), chunks=(tile, tile), dtype="float32")
    assert image.nbytes > 2 * WORKER_BYTES
    for top, left in corners:
        image[top : top + tile, left : left + tile] = repeated(pattern, top, left)
    workers = small_client.nthreads()
    run(small_client, tmp_path / "in.zarr", tmp_path / "out.zarr")
    assert small_client.nthreads() == workers  # one that exceeds its limit is replaced

    result = zarr.open_array(tmp_path / "out.zarr")
    seam = max(abs(result[y : y + tile, x : x + tile] - repeated(expected, y, x)).max() for y, x in corners)
    print(f"{image.nbytes / 1e9} GB: the worst pixel is off by {seam:.2g} of 255")
    assert seam < seam_bound(128)
