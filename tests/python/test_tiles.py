"""deconvolve_tiles() on arrays that slice, judged by scikit-image and SciPy."""

import gpuproc as gp
import numpy as np
import pytest
import scipy.ndimage
import skimage.restoration
from numpy.testing import assert_allclose
from oracles import noise

PSF = gp.gaussian_psf(0.7)
WIENER = {"method": "wiener", "border": "wrap", "strength": 0.1}


def by_skimage(image):
    channels = np.moveaxis(np.atleast_3d(np.float64(image)), -1, 0)
    restored = [skimage.restoration.wiener(channel, np.float64(PSF), 0.1, clip=False) for channel in channels]
    return np.dstack(restored).reshape(image.shape)


class Stored:
    """An array that only slices, as one on a disk does. It keeps what it is given, as a lazy writer would."""

    def __init__(self, values):
        self.values, self.shape, self.dtype, self.parts = values, values.shape, values.dtype, []

    def __getitem__(self, key):
        self.parts.append((key, self.values[key]))
        return self.values[key]

    def __setitem__(self, key, part):
        self.parts.append((key, part))


@pytest.mark.parametrize("channels", [(), (1,), (3,)])
def test_it_reads_parts_and_writes_each_pixel_once(channels):
    image = noise(200, 260, *channels)
    src, dst = Stored(image), Stored(np.zeros_like(image))
    gp.deconvolve_tiles(src, dst, PSF, **WIENER, memory_limit=1_300_000 + 3 * image.nbytes)
    assert max(part.size for _, part in src.parts) < image.size / 2
    for key, part in dst.parts:
        dst.values[key] += part
    assert_allclose(dst.values, by_skimage(image), atol=5e-3)


def test_a_big_endian_volume_goes_from_file_to_file(tmp_path):
    volume, psf = noise(40, 50, 60), noise(3, 3, 3)
    psf[1, 1, 1] = 60
    np.save(tmp_path / "blurred.npy", scipy.ndimage.convolve(volume, psf / psf.sum(), mode="wrap").astype(">f4"))
    src = np.load(tmp_path / "blurred.npy", mmap_mode="r")
    dst = np.lib.format.open_memmap(tmp_path / "sharp.npy", "w+", np.float32, src.shape)
    gp.deconvolve_tiles(src, dst, psf, method="inverse", border="wrap", volume=True, memory_limit=9_500_000)
    dst.flush()
    assert_allclose(np.load(tmp_path / "sharp.npy"), volume, atol=1e-3)


@pytest.mark.parametrize("library", ["zarr", "h5py"])
def test_zarr_and_hdf5(library, tmp_path):
    module = pytest.importorskip(library)
    image = noise(200, 260, dtype=np.uint16) // 2 + 10000
    group = module.File(tmp_path / "both.h5", "w") if library == "h5py" else module.open_group(tmp_path, mode="w")
    create = group.create_dataset if library == "h5py" else group.create_array
    src, dst = (create(name, shape=image.shape, dtype=image.dtype, chunks=(64, 64)) for name in ("src", "dst"))
    src[:] = image
    gp.deconvolve_tiles(src, dst, PSF, **WIENER, memory_limit=1_600_000)
    assert_allclose(dst[:], by_skimage(image), rtol=5e-3)


IMAGE = noise(20, 30)


@pytest.mark.parametrize(
    ("src", "dst", "error", "cause"),
    [
        (IMAGE, np.zeros((20, 31), np.float32), ValueError, r"must be float32 of the shape \(20, 30\)"),
        (IMAGE, np.zeros((20, 30), np.uint8), ValueError, "dst is uint8"),
        (IMAGE, IMAGE[::-1], ValueError, "overlaps"),
        (*[Stored(IMAGE)] * 2, ValueError, "overlaps"),
        (IMAGE, np.broadcast_to(np.float32(0), (20, 30)), ValueError, "read-only"),
        ("image.npy", IMAGE, TypeError, "src is a str"),
        (IMAGE[0], IMAGE[1], ValueError, r"\(H, W\)"),
        (np.float64(IMAGE), np.float64(IMAGE), ValueError, "64FC1"),
    ],
)
def test_refusals(src, dst, error, cause):
    with pytest.raises(error, match=cause):
        gp.deconvolve_tiles(src, dst, PSF)
