"""The command `warp`, judged by SciPy and by where things must land."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from program import load, noise, records, refusal, run, save, scene, tags
from scipy import ndimage

ON_THE_GROUND = [(33550, "d", 3, (30, 20, 0), True), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0), True)]


def warped(flags, image, name="in.tif", **options):
    """Returns the result, and the 3x3 matrix that was applied."""
    save(name, image, **options)
    (line,) = records(f"warp {name} -o out.tif --force {flags}")
    return load("out.tif"), np.reshape((line["matrix"] + [0, 0, 1])[:9], (3, 3))


def sources(matrix, shape):
    """The y and x in the input of each pixel of the result."""
    y, x = np.indices(shape[:2])
    points = np.tensordot(np.linalg.inv(matrix), [x, y, np.ones(shape[:2])], 1)
    return points[1::-1] / points[2]


def beyond(matrix, shape, size, margin):
    y, x = sources(matrix, shape)
    return (np.minimum(x, y) < -margin) | (y > size[0] - 1 + margin) | (x > size[1] - 1 + margin)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int32, np.uint32, np.float64])
@pytest.mark.parametrize(("degrees", "quarters"), [("90", -1), ("-90", 1), ("180", 2), ("360°", 0)])
def test_quarter_turns_are_clockwise_and_change_no_value(dtype, degrees, quarters):
    image = noise(7, 10, 3, dtype=dtype)
    assert_array_equal(warped(f"--rotate {degrees}", image)[0], np.rot90(image, quarters), strict=True)


def test_the_canvas_grows_to_hold_a_turned_image():
    image = ndimage.gaussian_filter(scene(40, 60), 2)
    result, matrix = warped("--rotate 30", image)
    assert result.shape == (65, 72)  # 60 sin 30° + 40 cos 30° and the like, rounded up
    assert_allclose(matrix[:2, :2], [[0.866, -0.5], [0.5, 0.866]], atol=1e-3)
    assert_allclose(result.sum(), image.sum(), rtol=2e-3)
    expected = ndimage.map_coordinates(image, sources(matrix, result.shape), order=1, mode="grid-constant")
    assert_allclose(result, expected, atol=0.02)
    result, matrix = warped("--rotate 30 --size 21x11", image)
    assert result.shape == (11, 21)
    assert_allclose(matrix @ [29.5, 19.5, 1], [10, 5, 1])


@pytest.mark.parametrize("numbers", ["0.9,0.2,3,-0.1,1.1,2", "1.1,0.05,-5,0.02,1.12,-2,1e-3,2e-3,1"])
@pytest.mark.parametrize(
    ("border", "mode"), [("replicate", "nearest"), ("wrap", "grid-wrap"), ("reflect101", "mirror")]
)
def test_a_matrix_is_applied_as_given(numbers, border, mode):
    image = ndimage.gaussian_filter(scene(40, 60), 2)
    result, matrix = warped(f"--matrix {numbers} --border {border} --size 70x50", image)
    given = [float(number) for number in numbers.split(",")]
    assert_allclose(matrix.ravel()[: len(given)], given)
    assert_allclose(result, ndimage.map_coordinates(image, sources(matrix, (50, 70)), order=1, mode=mode), atol=0.01)


def test_what_a_matrix_cuts_off_is_reported_or_fitted():
    image = save("in.png", noise(8, 9))
    assert "--size fit" in run("warp in.png -o cut.png --matrix 1,0,4,0,1,0").stderr
    assert_array_equal(load("cut.png"), np.pad(image, ((0, 0), (4, 0)))[:, :9])
    assert run("warp in.png -o all.png --matrix -1,0,4,0,1,0 --size fit").stderr == ""
    assert_array_equal(load("all.png"), image[:, ::-1])


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_beyond_an_image_with_alpha_is_transparent_and_no_colour_darkens(mode):
    image = np.full((30, 40, 4), (200, 100, 50, 255), np.uint8)
    opaque, matrix = warped(f"--rotate 20 --interpolation {mode}", image, "in.png")
    image[10:20, 10:20] = (0, 255, 0, 0)
    pierced, _ = warped(f"--rotate 20 --interpolation {mode}", image, "in.png")
    for result in (opaque, pierced):
        assert (result[beyond(matrix, result.shape, (30, 40), 2), 3] == 0).all()
        assert np.abs(result[result[..., 3] > 0][:, :3] - np.int16([200, 100, 50])).max() <= 1
    assert (opaque[..., 3] / 255).sum() == pytest.approx(1200, rel=0.01)
    assert (pierced[..., 3] / 255).sum() == pytest.approx(1100, rel=0.01)


@pytest.mark.parametrize(
    ("marker", "has_hole"), [(np.int16(-9999), False), (np.int16(-9999), True), (np.float32("nan"), True)]
)
def test_beyond_an_image_with_gaps_is_a_gap(marker, has_hole):
    image = np.full((30, 40), 500, marker.dtype)
    image[10:20, 10:20] = marker if has_hole else 500
    result, matrix = warped(
        "--rotate 20", image, extratags=[] if np.isnan(marker) else [(42113, "s", 0, "-9999", True)]
    )
    gaps = np.isnan(result) | (result == marker)
    assert gaps[beyond(matrix, result.shape, (30, 40), 0.6)].all()
    assert (~gaps).sum() == pytest.approx(1200 - 100 * has_hole, rel=0.01)
    assert_allclose(result[~gaps], 500, rtol=1e-5)


def test_a_palette_survives_a_quarter_turn():
    image = Image.fromarray(noise(6, 9) % 3)
    image.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    image.save("in.png")
    run("warp in.png -o out.png --rotate 90")
    with Image.open("out.png") as result:
        assert result.mode == "P"
        assert_array_equal(result, np.rot90(image, -1))


def test_a_landmark_keeps_its_place_on_the_ground():
    y, x = np.indices((40, 60))
    spot = np.float32(np.exp(-((x - 41) ** 2 + (y - 12) ** 2) / 8))
    result, _ = warped("--rotate -35", spot, extratags=ON_THE_GROUND)
    row, column = ndimage.center_of_mass(np.nan_to_num(result))
    ground = np.reshape(tags("out.tif")["ModelTransformationTag"], (4, 4)) @ [column + 0.5, row + 0.5, 0, 1]
    assert_allclose(ground[:2], [5e5 + 41.5 * 30, 4e6 - 12.5 * 20], atol=0.5, rtol=0)
    assert "georeferencing" in run("warp in.tif -o skewed.tif --matrix 1,0,0,0,1,0,1e-3,0,1").stderr
    assert not {"ModelTransformationTag", "ModelTiepointTag"} & set(tags("skewed.tif"))


@pytest.mark.parametrize(
    ("flags", "words", "status"),
    [
        ("", "--rotate", 2),
        ("--rotate 5 --matrix 1,0,0,0,1,0", "--matrix", 2),
        ("--matrix 1,0,0,1", "6 or 9", 2),
        ("--matrix 1,2,0,2,4,0", "singular", 2),
        ("--rotate nan", "--rotate", 2),
        ("--matrix 1,0,0,0,1,0,-0.3,0,1 --size fit", "--size WxH", 1),
    ],
)
def test_refusals(flags, words, status):
    save("in.png", noise(8, 9))
    assert words in refusal(f"warp in.png -o out.png {flags}", status=status)


def test_a_quarter_turn_changes_no_value_on_any_canvas():
    image = noise(20, 20)
    assert_array_equal(warped("--rotate 90 --size 31x31", image)[0], np.pad(np.rot90(image, -1), (5, 6)))


def test_a_matrix_is_taken_as_numpy_and_opencv_print_it():
    image = save("in.tif", noise(8, 9))
    for printed in ("[[1. 0. 2.]\n [0. 1. 0.]]", "[[1, 0, 2], [0, 1, 0]]", "[1, 0, 2;\n 0, 1, 0]"):
        run("warp in.tif -o out.tif --force --matrix", printed)
        assert_array_equal(load("out.tif")[:, 2:], image[:, :-2])


def test_a_turn_exchanges_the_sides_of_a_pixel():
    warped("--rotate 90", noise(8, 9), resolution=(204, 98), resolutionunit="inch")
    assert_allclose([np.divide(*tags("out.tif")[f"{axis}Resolution"]) for axis in "XY"], (98, 204))
    sizes = {"PhysicalSizeX": 0.1, "PhysicalSizeY": 0.5}
    tifffile.imwrite("in.ome.tif", noise(8, 9), metadata=sizes)
    (record,) = records("warp in.ome.tif -o out.ome.tif --rotate -90")
    assert_allclose(record["voxel"][:2], (500, 100))
    pixels = tifffile.xml2dict(tags("out.ome.tif")["ImageDescription"])["OME"]["Image"]["Pixels"]
    assert_allclose([pixels[key] for key in sizes], (0.5, 0.1))
    assert "only at the middle" in run("warp in.ome.tif -o far.ome.tif --matrix 1,0,0,0,1,0,1e-3,0,1").stderr


def test_imagejs_origin_follows_a_turn_and_its_selection_is_left_out():
    metadata = {"xorigin": 2, "yorigin": 3, "ROI": b"Iout" + bytes(60)}
    tifffile.imwrite("in.tif", noise(8, 9), imagej=True, metadata=metadata)
    assert "selection" in run("warp in.tif -o out.tif --rotate 90").stderr
    with tifffile.TiffFile("out.tif") as file:
        assert (file.imagej_metadata["xorigin"], file.imagej_metadata["yorigin"]) == (5, 2)


@pytest.mark.parametrize(("dtype", "marker"), [(np.float32, "nan"), (np.int16, "-32768")])
def test_a_turned_map_gets_no_invented_ground(dtype, marker):
    result, _ = warped("--rotate 25", np.full((30, 40), 500, dtype), extratags=ON_THE_GROUND)
    assert tags("out.tif")["GDAL_NODATA"] == marker
    ground = result[result > -32768]
    assert ground.size == pytest.approx(1200, rel=0.01)
    assert_allclose(ground, 500, rtol=1e-5)
    save("bytes.tif", noise(30, 40), extratags=ON_THE_GROUND)
    assert "no-data" in run("warp bytes.tif -o turned.tif --rotate 25").stderr


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_page_is_turned_onto_white(dtype):
    white = np.iinfo(dtype).max
    image = dtype(ndimage.gaussian_filter(scene(40, 60), 2).clip(0, 1) * white)
    result, matrix = warped("--rotate 5 --border white", image)
    at = sources(matrix, result.shape)
    expected = ndimage.map_coordinates(image / white, at, order=1, mode="grid-constant", cval=1)
    assert_allclose(result / white, expected, atol=0.03)
