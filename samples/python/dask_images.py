"""Band-stops a folder of images or a Zarr image of any size, or deconvolves a Zarr volume, on a Dask cluster.

Its workers share a file system.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import dask.array
import gpuproc
import numpy as np
from distributed import Client, get_worker

BAND = (0.10, 0.14)


def number_workers_per_host(client: Client) -> dict[str, int]:
    hosts = defaultdict(list)
    for address in client.nthreads():
        hosts[address.rpartition(":")[0]].append(address)
    return {address: number for addresses in hosts.values() for number, address in enumerate(addresses)}


def choose_gpu(numbers: dict[str, int]) -> None:
    # The device belongs to the thread, and Dask chooses a thread for each task.
    if gpus := gpuproc.cuda_info().device_count:
        gpuproc.set_device(numbers.get(get_worker().address, 0) % gpus)


def band_stop(image: Any, numbers: dict[str, int]) -> Any:
    choose_gpu(numbers)
    return gpuproc.band_stop(image, *BAND)


def restore(block: Any, psf: Any, background: float | None, numbers: dict[str, int]) -> Any:
    choose_gpu(numbers)
    return gpuproc.deconvolve(block, psf, method="lucy", volume=True, accelerate=True, background=background)


def filter_file(source: Path, folder: Path, numbers: dict[str, int]) -> None:
    image = cv2.imread(str(source), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise OSError(f"{source} is not an image")
    if not cv2.imwrite(str(folder / source.name), band_stop(image, numbers)):
        raise OSError(f"cannot write {folder / source.name}")


def filter_folder(client: Client, source: Path, target: Path) -> None:
    target.mkdir()
    files = sorted(source.iterdir())
    client.gather(client.map(filter_file, files, folder=target, numbers=number_workers_per_host(client)))


def filter_tiles(client: Client, source: Path, target: Path, overlap: int) -> None:
    """Each chunk is a tile. Its margin wraps around the image's edges, as the filter of the whole image would."""
    image = dask.array.from_zarr(source)
    numbers = number_workers_per_host(client)
    margins = {0: overlap, 1: overlap}
    clean = image.map_overlap(band_stop, depth=margins, boundary="periodic", meta=image, numbers=numbers)
    clean.rechunk(image.chunks).to_zarr(target)


def deconvolve_blocks(client: Client, source: Path, target: Path, psf: Any, background: float | None) -> None:
    """Each chunk gets a margin of the PSF's size, except at the volume's own border, which is estimated."""
    volume = dask.array.from_zarr(source)
    margins = tuple(side if count > 1 else 0 for side, count in zip(psf.shape, volume.numblocks))
    settings = {"psf": psf, "background": background, "numbers": number_workers_per_host(client)}
    sharp = volume.map_overlap(restore, depth=margins, boundary="none", meta=volume, **settings)
    sharp.rechunk(volume.chunks).to_zarr(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a folder of images, or NAME.zarr")
    parser.add_argument("target", type=Path, help="must not exist yet")
    parser.add_argument("--scheduler", help="its address; by default a cluster is started on this machine")
    parser.add_argument("--overlap", type=int, default=128, help="pixels on each side of a tile")
    parser.add_argument("--psf", type=Path, help="NAME.npy, of the shape (slices, H, W): deconvolve a volume")
    parser.add_argument("--background", type=float, help="the camera's offset")
    arguments = parser.parse_args()
    source, target = arguments.source.absolute(), arguments.target.absolute()
    with Client(arguments.scheduler) as client:
        client.wait_for_workers(1)
        if arguments.psf:
            deconvolve_blocks(client, source, target, np.load(arguments.psf), arguments.background)
        elif source.suffix == ".zarr":
            filter_tiles(client, source, target, arguments.overlap)
        else:
            filter_folder(client, source, target)


if __name__ == "__main__":
    main()
