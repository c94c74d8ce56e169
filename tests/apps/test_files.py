"""Files as people have them: nothing is lost, and what would be is refused."""

import os
import resource
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from program import load, noise, overwrite, records, refusal, run, save, scene, tags


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def save_png16(name, image, size=None):
    """Pillow writes 16 bits only for grey."""
    height, width = size or image.shape[:2]
    header = struct.pack(">IIBBBBB", width, height, 16, {2: 4, 3: 2, 4: 6}[image.shape[2]], 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in image))
    chunks = png_chunk(b"IHDR", header) + png_chunk(b"IDAT", rows) + png_chunk(b"IEND", b"")
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    return image


def test_every_kind_of_file_is_read_with_its_depth_and_channels():
    grey, color, bits = noise(20, 37), noise(20, 37, 3), noise(20, 37) > 127
    expected = {
        "grey.png": save("in/grey.png", grey),
        "one pixel.PNG": save("in/one pixel.PNG", noise(1, 1, 3)),
        "größe 画像.bmp": save("in/größe 画像.bmp", color),
        "grey-alpha.png": save("in/grey-alpha.png", noise(20, 37, 2)),
        "rgba.png": save("in/rgba.png", noise(20, 37, 4)),
        "bits.png": save("in/bits.png", bits) * np.uint8(255),
        "bits1.tif": save("in/bits1.tif", bits) * np.uint8(255),
        "bits2.pbm": save("in/bits2.pbm", bits) * np.uint8(255),
        "grey16.png": save("in/grey16.png", noise(20, 37, dtype=np.uint16)),
        "color.ppm": save("in/color.ppm", color),
        "lossless.webp": save("in/lossless.webp", noise(20, 37, 4) | 1, lossless=True),
        "float.TIFF": save("in/float.TIFF", noise(20, 37, 3, dtype=np.float32) * 1e6 - 5),
        "double.tif": save("in/double.tif", noise(20, 37, dtype=np.float64)),
        "signed.tif": save("in/signed.tif", -noise(20, 37, dtype=np.int16), byteorder=">"),
        "tiled.tif": save("in/tiled.tif", noise(20, 37, 4, dtype=np.uint16), tile=(16, 16), compression="zlib"),
        "strips.tif": save("in/strips.tif", noise(20, 37, 4), rowsperstrip=3, bigtiff=True),
        "alpha.tif": save("in/alpha.tif", noise(20, 37, 2), planarconfig="contig", extrasamples=["unassalpha"]),
        "inverted.tif": ~save("in/inverted.tif", grey, photometric="miniswhite"),
        "pages.tif": save("in/pages.tif", noise(5, 20, 37, dtype=np.uint16)),
    }
    for channels in (2, 3, 4):
        name = f"deep{channels}.png"
        expected[name] = save_png16(f"in/{name}", noise(20, 37, channels, dtype=np.uint16))
    planes = save("in/planar.tif", noise(3, 20, 37, dtype=np.uint16), photometric="rgb", planarconfig="separate")
    expected["planar.tif"] = planes.transpose(1, 2, 0)
    for name in ("palette.png", "palette2.tif"):
        palette = Image.fromarray(color).quantize(16)
        palette.save(f"in/{name}")
        expected[name] = np.asarray(palette.convert("RGB"))

    assert len(records("resize in -o out --scale 1 --format tif")) == len(expected)
    for name, image in expected.items():
        result = load(Path("out", name).with_suffix(".tif"))
        assert result.dtype == image.dtype, name
        assert_array_equal(result, image, name)


def test_every_format_is_written_as_it_was_read():
    shapes = {"a.png": (9, 7, 2), "b.png": (9, 7, 4), "c.bmp": (9, 7, 3), "d.pgm": (9, 7), "e.ppm": (9, 7, 3)}
    images = {name: save(f"in/{name}", noise(*shape)) for name, shape in shapes.items()}
    images["f.webp"] = save("in/f.webp", noise(9, 7, 4) | 1, lossless=True)
    images["g.png"] = save("in/g.png", noise(9, 7, dtype=np.uint16))
    save("in/h.JPG", np.uint8(scene() * 255))
    run("resize in -o out --scale 1")
    for name, image in images.items():
        assert_array_equal(load(f"out/{name}"), image, name)
    assert np.abs(np.int32(load("out/h.JPG")) - load("in/h.JPG")).mean() < 1.5


def test_lossless_webp_keeps_the_colours_under_transparent_pixels():
    image = save("in.png", noise(9, 7, 4) & 128)
    run("resize in.png -o out.webp --scale 1")
    assert_array_equal(load("out.webp"), image)


def test_premultiplied_alpha_keeps_its_meaning():
    save("in.tif", np.full((4, 5, 4), (10, 20, 30, 51), np.uint8), extrasamples=["assocalpha"])
    run("resize in.tif -o out.png --scale 1")
    assert tuple(load("out.png")[0, 0]) == (50, 100, 150, 51)
    run("resize in.tif -o out.tif --scale 1")
    with tifffile.TiffFile("out.tif") as tiff:
        assert tiff.pages[0].extrasamples == (1,)


def test_cut_off_and_foreign_files_are_errors_of_one_line_each():
    for extension in ("png", "jpg", "tif", "webp", "bmp", "ppm"):
        path = Path(f"in/cut.{extension}")
        save(path, noise(64, 64, 3))
        path.write_bytes(path.read_bytes()[:-700])
    save("in/pages.tif", noise(6, 32, 32))
    Path("in/pages.tif").write_bytes(Path("in/pages.tif").read_bytes()[:-400])
    Path("in/empty.png").touch()
    Path("in/words.jpg").write_text("not an image")
    save_png16("in/vast.png", noise(1, 1, 3), size=(900_000, 900_000))
    Image.fromarray(noise(8, 8)).save("in/film.png", save_all=True, append_images=[Image.new("L", (8, 8))])
    names = sorted(str(path) for path in Path("in").iterdir())
    lines = run("resize in -o out --scale 0.5", status=1).stderr.splitlines()
    assert [line.split(": ")[1] for line in lines[:-1]] == names
    assert not list(Path("out").iterdir())


def test_damage_that_a_decoder_gets_past_is_refused_or_reported():
    save("whole.jpg", noise(64, 64, 3))
    whole = Path("whole.jpg").read_bytes()
    Path("hole.jpg").write_bytes(whole[:1200] + whole[2000:])
    assert "damaged" in refusal("resize hole.jpg -o out.png --scale 1", status=1)
    Path("padded.jpg").write_bytes(whole[:20] + b"junk" + whole[20:])
    assert "extraneous" in records("resize padded.jpg -o out.png --scale 1")[0]["notes"][0]
    assert_array_equal(load("out.png"), load("whole.jpg"))

    Image.fromarray(noise(64, 64, 3)).save("in.tif", compression="jpeg")
    run("resize in.tif -o out.tif --scale 1")
    with Image.open("in.tif") as source:
        assert_array_equal(load("out.tif"), source)
    overwrite("in.tif", StripByteCounts=tags("in.tif")["StripByteCounts"][0] // 2)
    assert "damaged" in refusal("resize in.tif -o no.tif --scale 1", status=1)
    overwrite("in.tif", Compression=34712)
    assert "JPEG 2000" in refusal("resize in.tif -o no.tif --scale 1", status=1)


@pytest.mark.parametrize(("header", "cause"), [(b"RIFF\0\0\0\0AVI ", "video"), (b"P5 50000 50000 255\n", "50000x50000")])
def test_a_huge_foreign_file_is_refused_from_its_header(header, cause):
    Path("in.pgm").write_bytes(header)
    os.truncate("in.pgm", 2**36)  # sparse, and far too much to read
    assert cause in refusal("resize in.pgm -o out.png --scale 1", status=1)


@pytest.mark.parametrize(
    ("shape", "dtype", "output", "way_out"),
    [
        ((8, 8), np.uint16, "out.jpg", "--depth 8u"),
        ((8, 8), np.float32, "out.png", ".tif"),
        ((8, 8, 4), np.uint8, "out.jpg", "--flatten white"),
        ((8, 8, 3), np.uint8, "out.pgm", ".png"),
        ((5, 8, 8), np.uint8, "out.png", "5 pages"),
    ],
)
def test_a_format_that_would_lose_something_is_refused(shape, dtype, output, way_out):
    save("in.tif", noise(*shape, dtype=dtype))
    assert way_out in refusal(f"resize in.tif -o {output} --scale 1", status=1)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(("colour", "grey"), [("white", 1), ("black", 0)])
def test_flatten_lays_an_image_over_a_colour(dtype, colour, grey):
    image = save("in.tif", noise(8, 8, 4, dtype=dtype))
    run(f"resize in.tif -o flat.tif --scale 1 --flatten {colour}")
    white = np.iinfo(dtype).max
    opacity = image[..., 3:] / white
    assert abs(load("flat.tif") - (image[..., :3] * opacity + grey * white * (1 - opacity))).max() < 0.501


def test_depth_keeps_values_unless_asked_to_rescale():
    image = save("in.tif", noise(8, 8, 4, dtype=np.uint16))
    run("resize in.tif -o float.tif --scale 1 --depth 32f")
    assert load("float.tif").dtype == np.float32
    assert_array_equal(load("float.tif"), image)
    assert "clipped" in run("resize in.tif -o clipped.png --scale 1 --depth 8u").stderr
    assert_array_equal(load("clipped.png"), np.minimum(image, 255))
    assert run("resize in.tif -o scaled.bmp --scale 1 --depth 8u --rescale --drop-alpha").stderr == ""
    assert_array_equal(load("scaled.bmp"), np.round(image[..., :3] / 257))


@pytest.mark.parametrize("output", ["out.png", "out.tif"])
def test_a_failed_write_keeps_the_old_output(output):
    save("in.png", noise(200, 200, 3))
    Path(output).write_text("old")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    message = refusal(f"resize in.png -o {output} --scale 1 --force", status=1, preexec_fn=limit_file_size)
    assert f"cannot write {output}" in message
    assert Path(output).read_text() == "old"
