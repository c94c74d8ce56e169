"""Each command's result, against NumPy."""

import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from program import BACKEND, load, noise, peak_megabytes, psnr, records, refusal, run, save, scene


def frequencies(image):
    return np.meshgrid(np.fft.fftfreq(image.shape[1]), np.fft.fftfreq(image.shape[0]))


def filtered(image, gain):
    return np.fft.ifft2(np.fft.fft2(image) * gain).real


def transfer(psf, shape):
    padded = np.zeros(shape)
    padded[tuple(slice(n) for n in psf.shape)] = psf / psf.sum()
    return np.fft.fftn(np.roll(padded, [-(n // 2) for n in psf.shape], range(psf.ndim)))


def blurred(image, psf):
    return np.float32(np.fft.ifftn(np.fft.fftn(image) * transfer(psf, image.shape)).real)


def test_resize_has_the_pixels_of_opencv_and_keeps_the_aspect_ratio():
    save("row.png", np.uint8([[0, 100, 200, 255]]))
    run("resize row.png -o half.png --size 2x1")
    assert_array_equal(load("half.png"), [[50, 228]])
    save("in/wide.png", noise(30, 40))
    save("in/tall.png", noise(90, 20))
    assert [(r["width"], r["height"]) for r in records("resize in -o out --size 10x")] == [(10, 45), (10, 8)]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "RGBX"])
def test_resize_has_the_pixels_of_pillow(mode):
    image = Image.frombytes(mode, (40, 30), noise(30, 40, len(mode)).tobytes())
    image.save("in.tif")
    for name in ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"):
        run(f"resize in.tif -o {name}.tif --size 17x21 --interpolation pillow-{name}")
        assert_array_equal(load(f"{name}.tif"), image.resize((17, 21), Image.Resampling[name.upper()]))


@pytest.mark.parametrize(
    ("flags", "gain"),
    [
        ("--band-stop 5px:10px", lambda x, y, f: 1 - 1 / (1 + ((f**2 - 0.02) / (f * 0.1)) ** 4)),
        ("--band-pass 0.11:0.23 --shape ideal", lambda x, y, f: (f >= 0.11) & (f <= 0.23)),
        ("--low-pass 8px --shape gaussian", lambda x, y, f: 2 ** -((f * 8) ** 2)),
        ("--high-pass 0.1 --order 3", lambda x, y, f: 1 - 1 / (1 + (f * 10) ** 6)),
        (
            "--notch -0.1,0.2,0.03 --shape ideal",
            lambda x, y, f: np.minimum(np.hypot(x + 0.1, y - 0.2), np.hypot(x - 0.1, y + 0.2)) > 0.03,
        ),
    ],
)
def test_filters(flags, gain):
    image = save("in.tif", noise(37, 51, dtype=np.float32))
    assert records(f"filter in.tif -o out.tif {flags}")[0]["backend"] == BACKEND
    x, y = frequencies(image)
    assert_allclose(load("out.tif"), filtered(image, gain(x, y, np.hypot(x, y) + 1e-12)), atol=1e-5)


def test_filter_keeps_alpha_and_depth_and_removes_stripes():
    stripes = 30000 + np.broadcast_to(np.uint16(2000) * (np.arange(32, dtype=np.uint16) % 2), (24, 32))
    image = np.dstack([stripes, noise(24, 32, dtype=np.uint16) | 4096]).astype(np.uint16)
    save("in.tif", image, planarconfig="contig", extrasamples=["unassalpha"])
    run("filter in.tif -o out.tif --stripes 90")
    result = load("out.tif")
    assert result.dtype == np.uint16
    assert_allclose(result[..., 0], 31000, atol=2)
    assert_array_equal(result[..., 1], image[..., 1])


def test_mask_nan_leaves_out_all_colours_of_a_pixel_with_a_gap():
    image = np.full((16, 16, 3), 3, np.float32)
    image[4, 5] = np.nan, 7, 9
    save("in.tif", image)
    run("filter in.tif -o out.tif --low-pass 0.1 --mask nan")
    assert_allclose(load("out.tif"), image, atol=1e-4)


def test_auto_finds_and_removes_a_tone_and_the_preview_shows_four_panels():
    truth = scene()
    y, x = np.indices(truth.shape)
    save("in.tif", np.float32(truth + 0.1 * np.cos(2 * np.pi * (0.213 * x - 0.117 * y))))
    peak = records("filter in.tif -o out.tif --auto --preview sheet.png")[0]["peaks"][0]
    assert_allclose([peak["fx"], peak["fy"]], [0.213, -0.117], atol=1e-3)
    assert psnr(load("out.tif"), truth) > 40
    quarters = [quarter for half in np.array_split(load("sheet.png"), 2) for quarter in np.array_split(half, 2, 1)]
    assert all(quarter.std() > 20 for quarter in quarters)


def test_spectrum_is_centred_and_keeps_the_depth():
    image = save("in/values.tif", noise(15, 20, dtype=np.float32))
    save("in/picture.png", noise(15, 20))
    run("spectrum in -o out")
    assert_allclose(load("out/values.tif"), np.log1p(np.abs(np.fft.fftshift(np.fft.fft2(image)))), atol=1e-4)
    assert load("out/picture.png")[7, 10] == 255


def test_walsh_matches_the_textbook():
    save("in.tif", np.float32([[19, -1, 11, -9, -7, 13, -15, 5]]))
    run("walsh in.tif -o sequency.tif --norm forward")
    assert_allclose(load("sequency.tif"), [[2, 3, 0, 4, 0, 0, 10, 0]], atol=1e-6)
    run("walsh in.tif -o natural.tif --norm backward --order natural")
    assert_allclose(load("natural.tif"), [[16, 0, 32, 0, 24, 80, 0, 0]], atol=1e-6)


def test_walsh_pads_a_photo_and_the_inverse_crops_it_back():
    image = save("in.png", noise(20, 50, 3))
    assert "--inverse --size 50x20" in run("walsh in.png -o coefficients.tif").stderr
    assert (load("coefficients.tif").shape, load("coefficients.tif").dtype) == ((32, 64, 3), np.float32)
    run("walsh coefficients.tif -o back.png --inverse --size 50x20")
    assert_array_equal(load("back.png"), image)
    assert "cannot be inverted" in run("walsh in.png -o picture.png").stderr
    assert "cannot be inverted" in refusal("walsh picture.png -o no.png --inverse", status=1)


def test_walsh_keep_prints_the_psnr_of_what_it_writes():
    image = save("in.png", np.uint8(scene() * 255))
    printed = run("walsh in.png -o out.png --keep 0.1 --block 8").stdout.split()
    assert 20 < float(printed[1]) == pytest.approx(psnr(load("out.png"), image, 255), abs=0.01)


def test_wiener_with_wrap_is_the_closed_form():
    image = save("in.tif", scene())
    h = transfer(save("psf.tif", np.float32([[0, 7, 3], [1, 2, 0]])), image.shape)
    run("deconvolve in.tif -o out.tif --psf psf.tif --method wiener --strength 0.05 --border wrap")
    x, y = frequencies(image)
    laplacian = 4 - 2 * np.cos(2 * np.pi * x) - 2 * np.cos(2 * np.pi * y)
    assert_allclose(load("out.tif"), filtered(image, h.conj() / (abs(h) ** 2 + 0.05 * laplacian**2)), atol=1e-4)


def test_deconvolve_finds_a_blur_and_does_not_guess_at_a_sharp_image():
    truth = save("sharp.tif", scene(200, 256))
    image = blurred(truth, np.ones((1, 13))) + np.float32(0.003) * (noise(200, 256, dtype=np.float32) - 0.5)
    save("in.tif", image)
    assert records("deconvolve in.tif -o out.tif --psf auto")[0]["psf"].startswith("motion:1")
    assert psnr(load("out.tif"), truth) > psnr(image, truth) + 3
    assert "give --psf" in refusal("deconvolve sharp.tif -o no.tif --psf auto", status=1)


def test_a_volume_is_deconvolved_across_its_pages():
    truth = np.zeros((12, 16, 16), np.float32)
    truth[5, 7, 9] = 100
    psf = save("psf.tif", np.einsum("i,j,k->ijk", *[np.float32([1, 3, 6, 3, 1])] * 3))
    image = save("in.tif", blurred(truth, psf))
    assert "--volume" in refusal("deconvolve in.tif -o out.tif --psf psf.tif", status=2)
    run("deconvolve in.tif -o out.tif --psf psf.tif --volume")
    assert load("out.tif")[5, 7, 9] > 5 * image[5, 7, 9]


def test_deconvolve_finds_shake_in_a_region_of_an_encoded_photo():
    shake = np.zeros((9, 9))
    shake[[0, 1, 2, 3, 4, 5, 6, 7, 7, 7, 6, 5, 4], [1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 8]] = 1
    light = blurred(scene(160, 200) ** 2.2, shake)
    save("in.png", np.uint8(255 * np.dstack([light] * 3) ** (1 / 2.2) + noise(160, 200, 3) / 128))
    line = "deconvolve in.png -o out.png --psf auto --region 20,10,170,140 --save-psf psf.tif --iterations 5"
    assert re.match("PSF free-form.*sRGB", run(line).stdout)
    run("deconvolve in.png -o again.png --psf psf.tif --iterations 5")
    assert psnr(load("again.png") + 1e-6, load(line.split()[3]), 255) > 60
    found = load("psf.tif")
    likeness = np.fft.irfft2(np.fft.rfft2(found, (64, 64)) * np.fft.rfft2(shake, (64, 64)).conj()).max()
    assert likeness > 0.8 * np.linalg.norm(found) * np.linalg.norm(shake)
    assert "within" in refusal("deconvolve in.png -o no.png --psf auto --region 100,0,170,140", status=1)


def test_each_channel_of_a_stack_gets_its_own_optics_at_the_files_voxel():
    specs = [f"widefield:na=1.2,wavelength={wavelength},index=1.33" for wavelength in (450, 680)]
    stack = noise(5, 2, 24, 24, dtype=np.uint16) // 16
    calibration = {"axes": "ZCYX", "spacing": 0.4, "unit": "um"}
    tifffile.imwrite("in.tif", stack, imagej=True, resolution=(5, 5), metadata=calibration)
    flags = "--volume --iterations 3 --accelerate --background auto"
    run(f"deconvolve in.tif -o out.tif {flags} --psf {specs[0]} --psf {specs[1]} --preview sheet.png")
    for channel, spec in enumerate(specs):
        run(f"psf {spec} -o psf{channel}.tif --voxel 200,200,400 --size {(41, 47)[channel]}x{(41, 47)[channel]}x9")
        save("one.tif", stack[:, channel])
        run(f"deconvolve one.tif -o alone{channel}.tif {flags} --psf psf{channel}.tif")
        assert_allclose(tifffile.imread("out.tif")[:, channel], load(f"alone{channel}.tif"), atol=1)
    with tifffile.TiffFile("psf0.tif") as psf:
        assert (psf.imagej_metadata["spacing"], psf.pages[0].resolution) == (0.4, (5, 5))
    assert "--voxel" in refusal(f"deconvolve one.tif -o no.tif --volume --psf {specs[0]}", status=1)
    assert "1 channel" in refusal("deconvolve one.tif -o no.tif --volume --psf disk:3 --psf disk:5", status=1)


@pytest.mark.parametrize(("flaw", "shift", "offset"), [("offset", 0, 0.1), ("off centre", 5, 0), ("corner", -8, 0)])
def test_a_psf_file_that_is_a_raw_bead_gets_a_warning(flaw, shift, offset):
    run("psf gaussian:1,1 -o good.tif --size 17x17x9")
    save("bad.tif", np.roll(load("good.tif"), (shift, shift), (1, 2)) + np.float32(offset))
    save("in.tif", noise(4, 20, 20, dtype=np.float32))
    line = "deconvolve in.tif -o out.tif --force --volume --iterations 1 --psf "
    assert re.search(f"{flaw}.*bead:bad.tif", run(line + "bad.tif").stderr)
    assert run(line + "good.tif").stderr == ""
    assert "flat" in run(line + "gaussian:1").stderr


def test_memory_bounds_a_volume_and_leaves_its_result():
    stars = np.uint16(noise(40, 448, 448) > 254) * 3000 + 100
    save("in.tif", stars // 2 + np.roll(stars, 1, 2) // 2)
    line = "deconvolve in.tif --volume --psf gaussian:1,1 --iterations 3 --background 100 -o "
    peaks = peak_megabytes(line + "whole.tif"), peak_megabytes(line + "tiled.tif --memory 250M")
    assert BACKEND != "cpu" or peaks[1] < 250 < peaks[0]
    assert_allclose(load("tiled.tif"), load("whole.tif"), atol=2)
    assert "too little" in refusal(line + "no.tif --memory 10M", status=1)
    assert sorted(path.name for path in Path().iterdir()) == ["in.tif", "tiled.tif", "whole.tif"]


def test_memory_bounds_a_page_that_would_not_fit_and_leaves_its_result():
    stars = np.uint16(noise(3000, 4000) > 254) * 3000 + 100
    tifffile.imwrite("in.tif", stars // 2 + np.roll(stars, 1, 1) // 2, rowsperstrip=3000)
    line = "deconvolve in.tif --psf gaussian:1 --iterations 2 --background 100 -o "
    peaks = peak_megabytes(line + "whole.tif"), peak_megabytes(line + "tiled.tif --memory 200M")
    assert BACKEND != "cpu" or peaks[1] < 200 < peaks[0]
    assert_allclose(load("tiled.tif"), load("whole.tif"), atol=2)
    assert "4000x3000 pixels that are read at a time" in refusal(line + "no.png --memory 200M", status=1)


@pytest.mark.parametrize(
    ("shape", "storage"),
    [
        ((700, 601, 4), {"tile": (48, 64), "compression": "zlib", "photometric": "rgb", "extrasamples": [2]}),
        ((2, 700, 601), {"rowsperstrip": 7, "planarconfig": "separate", "photometric": "minisblack"}),
        ((2, 700, 601), {"imagej": True, "truncate": True, "byteorder": ">"}),
        ((700, 601), {"rowsperstrip": 9, "extratags": [(274, "H", 1, 6)]}),  # it lies on its side
        ((1100, 601), {"rowsperstrip": 1, "extratags": [(42113, "s", 0, "0")]}),  # 0 is no-data
    ],
)
def test_memory_reads_and_writes_some_rows_at_a_time_however_they_are_stored(shape, storage):
    image = noise(*shape, dtype=np.uint16)
    image[:600] *= len(shape) > 2
    tifffile.imwrite("in.tif", image, **storage)
    line = "deconvolve in.tif --psf gaussian:1 --method lucy --iterations 1 -o "
    whole, streamed = records(line + "whole.tif")[0], records(line + "streamed.tif --memory 135M")[0]
    assert [streamed[key] for key in ("width", "height", "notes")] == [whole[key] for key in ("width", "height", "notes")]
    assert_allclose(tifffile.imread("streamed.tif"), tifffile.imread("whole.tif"), atol=2)


def test_circulant():
    assert run("circulant --column 2,2,4 --solve 1,2,3").stdout == "0.75 -0.25 0.25\n"
    inverse = np.linalg.inv([[2, 4, 2], [2, 2, 4], [4, 2, 2]])
    assert_allclose(records("circulant --row 2,4,2")[0]["inverse"], inverse[0])
    assert "singular" in refusal("circulant --column 1,1,0,0 --solve 1,2,3,4", status=1)
    assert run("circulant --column 1,1,0,0 --solve 1,2,3,4 --least-squares").stdout == "0.25 1.25 2.25 1.25\n"


@pytest.mark.parametrize("source", ["pages.tif", "frames", "raw --raw 7x5", "- --raw 7x5"])
def test_running_dft_from_every_source(source):
    frames = save("pages.tif", noise(12, 5, 7, dtype=np.uint16))
    for index, frame in enumerate(frames):
        save(f"frames/{index}.png", frame)
    np.float32(frames).tofile("raw")
    with open("raw", "rb") as raw:
        done = run(f"running-dft {source} -o out.tif --frequencies 2,7.5 --dt 0.1 --damping 0.5 --sign 1", stdin=raw)
    assert done.stderr.count("Nyquist") == 1
    weights = np.exp(np.outer(2j * np.pi * np.array([2, 7.5]) - 0.5, 0.1 * np.arange(12)))
    fields = np.tensordot(weights, frames, 1)
    assert_allclose(load("out.tif"), np.stack([fields.real, fields.imag], 1).reshape(4, 5, 7), atol=0.5)


def test_running_dft_refuses_a_broken_record():
    Path("raw").write_bytes(bytes(7 * 5 * 4 * 2 + 6))
    assert "mid-frame" in refusal("running-dft raw --raw 7x5 -o out.tif --frequencies 1 --dt 0.1", status=1)
    save("a.png", noise(4, 4))
    save("b.png", noise(4, 5))
    assert "b.png" in refusal("running-dft a.png b.png -o out.tif --frequencies 1 --dt 0.1", status=1)


def test_compare():
    a = save("a.png", noise(10, 10, 3) // 2)
    b = a.copy()
    b[0, :3, 1] += 9
    save("b.png", b)
    (result,) = records("compare a.png b.png")
    assert (result["largest_difference"], result["differing_share"]) == (9, 0.01)
    assert result["psnr"] == pytest.approx(psnr(a, b, 255))
    assert "PSNR: inf" in run("compare a.png a.png").stdout
    save("c.png", noise(10, 10))
    assert "1 channel" in refusal("compare a.png c.png", status=1)
