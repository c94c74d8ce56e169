#!/usr/bin/env python3
"""Times `gpuproc resize` on a folder of generated photos, beside ImageMagick's mogrify and libvips.

Every tool makes JPEGs of quality 90 and width 640, with a filter that does not alias, in as many processes or threads
as there are cores. Needs NumPy, Pillow and GNU time; peers that are not installed are left out.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

DISTINCT_PHOTOS = 20


def make_photo(path: Path, seed: int, size: tuple[int, int] = (1920, 1280)) -> None:
    """Sums noise at every scale, which compresses about as a photo does."""
    random = np.random.default_rng(seed)
    total = np.zeros((size[1], size[0], 3), np.float32)
    for cell in (2, 8, 32, 128, 512):
        coarse = random.integers(0, 256, (size[1] // cell, size[0] // cell, 3), np.uint8)
        total += (
            (np.asarray(Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC), np.float32) - 128)
            * cell**0.4
            / 20
        )
    Image.fromarray((total + 128).clip(0, 255).astype(np.uint8)).save(path, quality=90)


def make_folder(folder: Path, photos: list[Path], count: int) -> Path:
    folder.mkdir()
    for index in range(count):
        os.link(photos[index % len(photos)], folder / f"{index}.jpg")
    return folder


def measure(name: str, script: str, folder: Path) -> None:
    """Runs a shell script within the folder. It must write every photo to $OUT."""
    count = len(os.listdir(folder))
    with tempfile.TemporaryDirectory() as output:
        timed = ["/usr/bin/time", "-f", "%e %U %S %M", "sh", "-c", script]
        environment = {**os.environ, "OUT": output}
        done = subprocess.run(timed, cwd=folder, env=environment, check=True, stderr=subprocess.PIPE, text=True)
        if len(os.listdir(output)) != count:
            raise SystemExit(f"{name} did not write {count} files")
    wall, user, system, kibibytes = map(float, done.stderr.split()[-4:])
    print(
        f"| {name} | {count} | {wall:.1f} | {user + system:.1f} | {kibibytes / 1024:.0f} | {os.getloadavg()[0]:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the gpuproc program")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--backend", default="auto", choices=["auto", "cpu", "cuda"])
    arguments = parser.parse_args()
    os.environ["GPUPROC"] = str(arguments.program.absolute())
    ours = f'"$GPUPROC" resize . -o "$OUT" --size 640x --interpolation area --quality 90 --backend {arguments.backend}'
    cores = len(os.sched_getaffinity(0))
    spread = f"ls | xargs -P {cores} -n {-(-arguments.count // cores)}"
    peers = {
        "mogrify": f'{spread} mogrify -limit thread 1 -path "$OUT" -filter box -resize 640x -quality 90',
        "vipsthumbnail": f'{spread} vipsthumbnail --vips-concurrency 1 --size 640x -o "$OUT/%s.jpg[Q=90]"',
    }
    with tempfile.TemporaryDirectory() as scratch:
        photos = [Path(scratch, f"{seed}.jpg") for seed in range(DISTINCT_PHOTOS)]
        for seed, photo in enumerate(photos):
            make_photo(photo, seed)
        many = make_folder(Path(scratch, "many"), photos, arguments.count)
        print("| Tool | Files | Wall s | CPU s | Peak MiB of one process | Load average |\n|---|---|---|---|---|---|")
        measure("gpuproc", ours, make_folder(Path(scratch, "few"), photos, arguments.count // 10))
        measure("gpuproc", ours, many)
        for name, script in peers.items():
            if shutil.which(name):
                measure(name, script, many)


if __name__ == "__main__":
    main()
