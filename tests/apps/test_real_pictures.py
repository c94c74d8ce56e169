"""The automatic tools on real pictures, from the packages opencv-doc and python3-skimage that scripts/setup installs.

A clean picture must come back as it was. Where a fault is added, the oracle is the picture without it.
"""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from program import load, psnr, records, refusal, run, save
from scipy.ndimage import convolve, gaussian_filter
from scipy.signal import fftconvolve

OPENCV = Path("/usr/share/doc/opencv-doc")
FOLDERS = [OPENCV / "examples/data", OPENCV / "opencv4/html", Path(find_spec("skimage").origin).parent / "data"]
AUTOMATIC = ["destripe", "filter --auto"]


def picture(name, mode="L", side=400):
    """The middle of a picture."""
    paths = [folder / name for folder in FOLDERS if (folder / name).exists()]
    assert paths, f"{name} is in none of {FOLDERS}; run scripts/setup"
    with Image.open(paths[0]) as image:
        pixels = np.asarray(image.convert(mode))
    top, left = (max(0, (extent - side) // 2) for extent in pixels.shape[:2])
    return pixels[top : top + side, left : left + side]


def through(command, image):
    save("in.tif", np.uint8(np.clip(np.round(image), 0, 255)))
    run(f"{command} in.tif -o out.tif --force")
    return load("out.tif")


def gain(command, faulty, truth):
    """By how many dB the command brings a picture nearer to the truth."""
    result = through(command, faulty)
    return psnr(result, truth) - psnr(load("in.tif"), truth)


def photographed(scene):
    """With a lens's blur and a sensor's noise."""
    return np.uint8(np.clip(gaussian_filter(scene, 0.7) + np.random.default_rng(0).normal(0, 2, scene.shape), 0, 255))


@pytest.mark.parametrize("command", AUTOMATIC)
@pytest.mark.parametrize(
    "name",
    [
        *("building.jpg", "home.jpg", "leuvenA.jpg", "brick.png", "board.jpg", "left01.jpg", "aloeL.jpg", "stuff.jpg"),
        *("text_defocus.jpg", "imageTextN.png", "notes.png", "page.png", "digits.png"),
        *("cell.png", "ihc.png", "retina.jpg", "hubble_deep_field.jpg", "grass.png", "astronaut.png"),
    ],
)
def test_a_clean_picture_stays(command, name):
    image = picture(name, "RGB")
    assert_array_equal(through(command, image), image)


def test_a_ruled_line_stays_though_it_follows_a_row():
    """The camera's own row noise, of a level or two, may go."""
    image = picture("sudoku.png", "RGB")
    assert abs(np.int16(through("destripe", image)) - image).max() < 8


@pytest.mark.parametrize("command", AUTOMATIC)
@pytest.mark.parametrize("box", [(0, 150, 178, 288), (350, 162, 572, 288), (22, 498, 162, 676), (404, 496, 576, 636), (380, 190, 550, 258)])
def test_a_barcode_stays(command, box):
    left, top, right, bottom = box
    image = picture("4_barcodes.jpg", "RGB", side=10000)[top:bottom, left:right]
    assert_array_equal(through(command, image), image)


@pytest.mark.parametrize("command", AUTOMATIC)
@pytest.mark.parametrize("kind", ["fence", "blinds", "cloth"])
def test_a_regular_scene_stays_though_it_fills_the_picture(command, kind):
    behind = np.float64(picture("astronaut.png", side=320))
    y, x = np.indices(behind.shape)
    random = np.random.default_rng(1)
    sag = 150 * gaussian_filter(random.normal(size=(2, *x.shape)), (0, 30, 30))
    scenes = {
        "fence": np.where((x + 0.02 * y) % 11.3 < 3.5, 30, behind),
        "blinds": (60 + 140 * ((y + sag[0] / 4) / 13.7 % 1)) * (1 - x / 1500),
        "cloth": 130 + 40 * np.sin(0.7 * (x + sag[0])) * np.sin(0.7 * (y + sag[1])) + random.normal(0, 15, x.shape),
    }
    image = photographed(scenes[kind])
    assert_array_equal(through(command, image), image)


@pytest.mark.parametrize("name", ["camera.png", "building.jpg", "ihc.png"])
@pytest.mark.parametrize(("kind", "least"), [("offsets", 6), ("gains", 4), ("wide", 2), ("curtains", 2), ("dead", 12)])
def test_stripes_go(name, kind, least):
    truth = picture(name)
    random = np.random.default_rng(2)
    lines = random.normal(size=truth.shape[1])
    curtains = gaussian_filter(random.normal(size=truth.shape), (100, 0.7))
    faulty = {
        "offsets": truth + 6 * lines,
        "gains": truth * (1 + 0.05 * lines),
        "wide": truth + 12 * gaussian_filter(lines, 1.2),
        "curtains": truth * (1 + 0.08 * curtains / curtains.std()),
        "dead": truth * ~np.isin(np.arange(truth.shape[1]), [90, 250]),
    }
    assert gain("destripe", faulty[kind], truth) > least


def test_stripes_in_one_colour_go_and_the_other_colours_stay():
    truth = picture("building.jpg", "RGB")
    faulty = truth + np.random.default_rng(3).normal(0, 6, (truth.shape[0], 1, 1)) * [0, 1, 0]
    assert gain("destripe", faulty, truth) > 9
    assert_array_equal(load("out.tif")[..., ::2], truth[..., ::2])


@pytest.mark.parametrize("name", ["camera.png", "building.jpg", "brick.png", "text_defocus.jpg"])
@pytest.mark.parametrize(("kind", "least"), [("tones", 26), ("scan lines", 26), ("wandering", 15)])
def test_periodic_noise_goes(name, kind, least):
    truth = 40 + 0.7 * picture(name, side=320)
    y, x = np.indices(truth.shape)
    noise = {
        "tones": 15 * np.cos(0.71 * x + 0.39 * y) + 6 * np.cos(1.29 * y - 0.45 * x),
        "scan lines": 20 * (y % 4 == 0) - 5,
        "wandering": 15 * np.cos(1.26 * x + 0.63 * y + 2 * np.sin(y / 40)),
    }
    assert gain("filter --auto", truth + noise[kind], truth) > least


def test_a_printed_photo_loses_its_dots_and_keeps_its_picture():
    scan = save("in.png", picture("period_input.jpg", side=10000))
    peaks = records("filter in.png -o out.png --auto")[0]["peaks"]
    assert [round(abs(peak["angle"]) / 5) * 5 for peak in peaks[:2]] == [45, 45]
    result = np.float64(load("out.png"))
    shading = gaussian_filter(np.float64(scan), 4)
    assert np.std(result - shading) < 0.5 * np.std(scan - shading)
    assert psnr(gaussian_filter(result, 4), shading, 255) > 45


def shaken(light):
    """A JPEG of light that went along a hook, centred so that the photo stays where it was, and one with no shake."""
    turn = np.linspace(0, 4, 200)
    path = np.stack([7 * np.sin(turn) * turn / 4, 3.5 * turn])
    psf = gaussian_filter(np.histogram2d(*(path - path.mean(axis=1, keepdims=True)), 21, [[-10.5, 10.5]] * 2)[0], 0.5)
    blurred, truth = (255 * np.clip(x, 0, 1) ** (1 / 2.2) for x in (fftconvolve(light, psf / psf.sum(), "valid"), light[10:-10, 10:-10]))
    noisy = np.clip(blurred + np.random.default_rng(4).normal(0, 1.5, blurred.shape), 0, 255)
    Image.fromarray(np.uint8(np.round(noisy))).save("in.jpg", quality=92)
    return np.asarray(Image.open("in.jpg")), truth


@pytest.mark.parametrize(("name", "lamps"), [("chelsea.png", 0), ("astronaut.png", 10)])
def test_shake_goes_from_fur_and_from_a_night_with_lamps(name, lamps):
    light = (picture(name, side=300) / 255) ** 2.2 * (0.2 if lamps else 1)
    for y, x in np.random.default_rng(5).integers(30, 270, (lamps, 2)):
        light[y : y + 3, x : x + 3] = 40
    image, truth = shaken(light)
    assert records("deconvolve in.jpg -o out.png --psf auto")[0]["gamma"] == "srgb"
    assert psnr(load("out.png"), truth, 255) > psnr(image, truth, 255) + 2.5


@pytest.mark.parametrize(
    ("name", "top", "left", "kind"),
    [("astronaut.png", 20, 120, "motion"), ("chelsea.png", 30, 100, "disk"), ("coffee.png", 50, 150, "disk")],
)
def test_a_plain_blur_of_a_soft_close_up_is_found_as_such(name, top, left, kind):
    truth = picture(name, "RGB", side=10000)[top : top + 224, left : left + 224]
    psf = np.ones((1, 11)) if kind == "motion" else 1.0 * (np.hypot(*np.indices((11, 11)) - 5) < 4.6)
    light = convolve((truth / 255) ** 2.2, psf[..., None] / psf.sum())
    blurred = save("in.png", np.uint8(np.round(255 * light ** (1 / 2.2))))
    assert f"PSF {kind}:" in run("deconvolve in.png -o out.png --psf auto").stdout
    assert psnr(load("out.png"), truth, 255) > psnr(blurred, truth, 255) + 3


def test_a_shaken_scene_that_hides_its_blur_is_refused_as_such():
    shaken((picture("orange.jpg", side=260) / 255) ** 2.2)
    assert "could not be found" in refusal("deconvolve in.jpg -o out.png --psf auto", status=1)


def test_a_lattice_is_not_taken_for_a_psf():
    lamps = np.random.default_rng(6).choice([110, 200], (24, 24), p=[0.7, 0.3])
    y, x = np.indices((10, 10)) - 4.5
    save("in.png", photographed(60 + np.kron(lamps - 60, np.hypot(x, y) < 4.2).astype(float)))
    assert "give --psf" in refusal("deconvolve in.png -o out.png --psf auto", status=1)


@pytest.mark.parametrize("name", ["building.jpg", "brick.png", "cell.png", "page.png", "4_barcodes.jpg"])
def test_a_sharp_picture_is_not_deblurred(name):
    save("in.png", picture(name, side=220))
    assert "give --psf" in refusal("deconvolve in.png -o out.png --psf auto", status=1)


def test_a_picture_that_is_smooth_by_nature_is_not_deblurred():
    save("in.png", picture("color.png", side=370))
    assert "give --psf" in refusal("deconvolve in.png -o out.png --psf auto", status=1)
