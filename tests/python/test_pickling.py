"""Prepared objects and responses reach other processes."""

import copy
import pickle
import subprocess
import sys

import cv2
import gpuproc as gp
import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import noise

IMAGE = noise(32, 48)
MOVED = np.roll(IMAGE, (1, 2), (0, 1))
STOP = gp.Response.band_stop(0.1, 0.2)

# Each has options that change its result.
MAKERS = {
    "FrequencyFilter": lambda put: gp.FrequencyFilter((32, 48), np.float32, STOP, border="reflect", maximum=0.7),
    "LinearFilter": lambda put: gp.LinearFilter((32, 48), "float32", put(noise(3, 5)), anchor=(0, 1), delta=2),
    "StripeRemover": lambda put: gp.StripeRemover((32, 48), IMAGE.dtype, angle=90, out_dtype="uint8"),
    "Deconvolver": lambda put: gp.Deconvolver((32, 48), "float32", put(gp.disk_psf(3)), method="wiener"),
    "TemplateMatcher": lambda put: gp.TemplateMatcher(
        (32, 48), [put(IMAGE)[4:12, 6:20]], "sqdiff", masks=[put(noise(8, 14) > 0.5)]
    ),
    "PhaseCorrelator": lambda put: gp.PhaseCorrelator(put(IMAGE), method="accurate"),
    "TileCorrelator": lambda put: gp.TileCorrelator((32, 48), put(IMAGE), tile=(16, 16), step=(16, 16)),
    "Aligner": lambda put: gp.Aligner(put(IMAGE), mask=put(np.eye(32, 48, dtype=bool)), max_shift=1.75),
    "Remapper": lambda put: gp.Remapper(put(noise(9, 7, 2) * 60), border_value=5),
    "Remapper.polar": lambda put: gp.Remapper.polar((48, 32), None, (20, 10), 9, log=True, interpolation="nearest"),
}


def again(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_prepared_object_gives_the_same_after_pickling(route, make):
    prepared = make(route.put)
    loaded = again(again(prepared))
    assert type(loaded) is type(prepared)
    assert_array_equal(route.call(loaded.apply, MOVED), route.call(prepared.apply, MOVED), strict=True)


def test_it_keeps_the_values_that_it_was_made_with():
    kernel = noise(3, 3)
    prepared = gp.LinearFilter((32, 48), "float32", kernel)
    expected = cv2.filter2D(IMAGE, -1, kernel)
    kernel[...] = 0
    assert_allclose(copy.deepcopy(prepared).apply(IMAGE), expected, atol=1e-5)


class Named(gp.FrequencyFilter):
    def __init__(self, name):
        super().__init__((32, 48), "float32", gp.Response())
        self.name = name


def test_a_subclass_keeps_its_attributes_and_a_later_response():
    prepared = Named("hum")
    prepared.set_response(STOP)
    loaded = again(prepared)
    assert (type(loaded), loaded.name) == (Named, "hum")
    assert_allclose(loaded.apply(IMAGE), oracles.band_stop(IMAGE, 0.1, 0.2), atol=1e-5)


def test_a_response_keeps_every_term():
    kinds = gp.Response
    response = (
        kinds.from_image(noise(32, 48))
        * kinds.low_pass(0.4, shape="gaussian")
        * kinds.high_pass(0.01, order=3)
        * kinds.band_pass(0.02, 0.45)
        * STOP
        * (kinds.notch(0.3, -0.1, 0.02) * kinds.from_image(noise(32, 48) + 1j * MOVED))
        * kinds.stripes(30, width=0.01, keep_below=0.03)
    )
    for each in response, kinds():
        assert repr(again(each)) == repr(each)
        assert_array_equal(again(each).to_image((48, 32)), each.to_image((48, 32)), strict=True)


def test_another_process_loads_them():
    work = pickle.dumps((gp.FrequencyFilter((32, 48), "float32", STOP, backend="cpu"), gp.flip, IMAGE))
    script = "import pickle, sys; f, flip, image = pickle.load(sys.stdin.buffer)\n"
    script += "pickle.dump(flip(f.apply(image), 0), sys.stdout.buffer)"
    done = subprocess.run([sys.executable, "-c", script], input=work, capture_output=True, check=True)
    assert_allclose(pickle.loads(done.stdout), oracles.band_stop(IMAGE, 0.1, 0.2)[::-1], atol=1e-5)
    assert done.stderr == b""


def test_results_are_pickled():
    image = np.random.default_rng(1).integers(0, 256, (160, 160), np.uint8)
    striped = image / 8 + 40 * np.cos(np.arange(160) * 1.1)
    warp = gp.BlobWarp(0, box=((40, 40), (30, 20), 10), size=(16, 16))
    found = gp.estimate_psf(image)
    for record in (
        gp.blob_from_image(image, (32, 24))[1],
        warp,
        gp.blob_from_warps([image], [warp], (16, 16))[1][0],
        gp.TemplateMatcher(image.shape, [image[5:25, 9:29]]).find(image)[0],
        gp.find_periodic_noise(np.float32(striped))[0],
        gp.estimate_blur(image),
        found,
    ):
        assert repr(again(record)) == repr(record)
    assert_allclose(again(found).psf(), found.psf())
