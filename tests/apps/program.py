"""Runs the real program. GPUPROC_PROGRAM is its path, and GPUPROC_BACKEND the back end to demand of it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GPUPROC_PROGRAM", ROOT / "build/bin/gpuproc")).absolute()
BACKEND = os.environ.get("GPUPROC_BACKEND", "cpu")


def command(line, *more):
    """`line` is split at spaces; names that hold spaces go in `more`."""
    return [str(PROGRAM), "--backend", BACKEND, *line.split(), *more]


def run(line, *more, status=0, **options):
    done = subprocess.run(
        command(line, *more), capture_output=True, errors="replace", timeout=120, check=False, **options
    )
    assert done.returncode == status, done.stderr
    return done


def records(line, *more, status=0):
    return [json.loads(row) for row in run(line, *more, "--json", status=status).stdout.splitlines()]


def peak_megabytes(line):
    """A child's peak starts at its parent's, so a small process starts the program in place of this one."""
    starter = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", starter, *command(line)])) / 1024


def tree():
    return sorted(Path().rglob("*"))


def refusal(line, *more, status, **options):
    """Returns the message of a command that must fail in one line and leave nothing behind."""
    before = tree()
    done = run(line, *more, status=status, **options)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert tree() == before
    return done.stderr


def noise(*shape, dtype=np.uint8, seed=0):
    values = np.random.default_rng(seed).random(shape)
    return (values * np.iinfo(dtype).max if np.issubdtype(dtype, np.integer) else values).astype(dtype)


def scene(height=96, width=128, seed=0):
    """Overlapping disks of many sizes, from 0.2 to 0.8, which have a photo's spectrum."""
    random = np.random.default_rng(seed)
    y, x = np.indices((height, width))
    image = np.full((height, width), 0.5, np.float32)
    for radius in np.geomspace(width / 4, 2, 150):
        inside = np.hypot(x - random.uniform(0, width), y - random.uniform(0, height)) < radius
        image[inside] = random.uniform(0.2, 0.8)
    return image


def save(name, image, **options):
    Path(name).parent.mkdir(exist_ok=True)
    if str(name).lower().endswith((".tif", ".tiff")):
        color = image.ndim >= 3 and image.shape[-1] in (3, 4)
        tifffile.imwrite(name, image, **{"photometric": "rgb" if color else "minisblack", **options})
    else:
        Image.fromarray(image).save(name, **options)
    return image


def load(name):
    if str(name).lower().endswith((".tif", ".tiff")):
        with tifffile.TiffFile(name) as tiff:
            pages = [page.asarray() for page in tiff.pages]
        return pages[0] if len(pages) == 1 else np.stack(pages)
    with Image.open(name) as image:
        return np.asarray(image)


def tags(name):
    """The first page's tags, by name."""
    with tifffile.TiffFile(name) as tiff:
        return {tag.name: tag.value for tag in reversed(tiff.pages[0].tags.values())}


def overwrite(name, **values):
    with tifffile.TiffFile(name, mode="r+b") as tiff:
        for key, value in values.items():
            tiff.pages[0].tags[key].overwrite(value)


def psnr(image, truth, peak=1.0):
    return 10 * np.log10(peak**2 / np.mean((np.float64(image) - truth) ** 2))
