"""align, on frames whose motion is known."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from program import BACKEND, load, noise, peak_megabytes, records, refusal, run, save, scene, tags
from scipy import ndimage

WIDE = ndimage.gaussian_filter(scene(200, 220), 0.8)
DRIFTS = [(0, 0), (4, -3), (-6, 2), (1, 7)]
MOVIE = np.stack([WIDE[40 - dy : 136 - dy, 40 - dx : 152 - dx] for dx, dy in DRIFTS])


def shifts(pages):
    return [(page["dx"], page["dy"]) for page in pages]


def test_it_steadies_a_drifting_stack():
    bins = np.fft.fft2(scene(300, 300))
    fy, fx = np.meshgrid(np.fft.fftfreq(300), np.fft.fftfreq(300), indexing="ij")
    drifts = [(0, 0), (2.3, -1.6), (-7.5, 4.25)]
    frames = [
        np.fft.ifft2(bins * np.exp(-2j * np.pi * (fx * x + fy * y) - 16 * (fx**2 + fy**2))).real for x, y in drifts
    ]
    stack = save("in.tif", np.uint16(np.stack(frames)[:, 20:276, 20:276] * 60000))
    (record,) = records("align in.tif -o out.tif --reference in.tif")
    assert abs(np.array([(page["dx"], page["dy"]) for page in record["per_page"]]) - drifts).max() < 0.02
    assert record["notes"] == []
    assert abs(load("out.tif") - np.float64(stack[0]))[:, 12:-12, 12:-12].max() < 300


@pytest.mark.parametrize(
    ("axes", "storage"),
    [
        ("TZCYX", {"imagej": True, "metadata": {"axes": "TZCYX"}}),
        ("CTZYX", {"ome": True, "photometric": "minisblack", "metadata": {"axes": "CTZYX"}}),
        ("TYXS", {"photometric": "minisblack", "planarconfig": "contig"}),
    ],
)
def test_it_moves_the_channels_slices_and_bands_of_a_moment_together(axes, storage):
    unrelated = noise(6, 80, 80, dtype=np.uint16)
    drifts = [(0, 0), (5, 3), (2, 9)]
    frames = np.stack([unrelated[:, y : y + 64, x : x + 64] for x, y in drifts]).reshape(3, 3, 2, 64, 64)
    stored = {
        "TZCYX": frames,
        "CTZYX": frames.transpose(2, 0, 1, 3, 4),
        "TYXS": frames.reshape(3, 6, 64, 64).transpose(0, 2, 3, 1),
    }[axes]
    tifffile.imwrite("in.tif", stored, **storage)
    assert "-0.00" not in run("align in.tif -o out.tif --reference in.tif --whole-pixels").stdout
    order = [axes.index(name) for name in "TZCSYX" if name in axes]
    steady = tifffile.imread("out.tif").transpose(order).reshape(3, 6, 64, 64)
    assert (steady[..., 9:, 5:] == unrelated[:, 9:64, 5:64]).all()


@pytest.mark.parametrize("bands", [(), (3,)])
@pytest.mark.parametrize(("level", "is_capped"), [(4095, True), (1023, True), (4000, False)])
def test_what_a_sensor_clipped_stays_within_its_bits(bands, level, is_capped):
    frame = np.full((40, 48, *bands), 100, np.uint16)
    frame[10:20, 12:30] = level
    save("in.tif", frame)
    Path("motion.csv").write_text("dx,dy\n0.5,0.25\n")
    run("align in.tif -o out.tif --motion motion.csv")
    moved = load("out.tif")
    assert_allclose(moved[14:16, 18:24], level, atol=1)
    assert (moved.max(axis=(0, 1)) == level).all() == is_capped


def test_by_whole_pixels_it_moves_alpha_and_doubts_unrelated_images():
    wide = noise(70, 80, 4)
    save("reference.png", wide[:64, :64, :3])
    save("in.png", wide[3:67, 5:69])
    run("align in.png -o out.png --reference reference.png --whole-pixels --border constant")
    assert np.array_equal(load("out.png"), np.pad(wide[3:64, 5:64], ((3, 0), (5, 0), (0, 0))))
    save("other.png", noise(64, 64, seed=5))
    assert "unrelated" in run("align other.png -o doubtful.png --reference reference.png").stderr
    save("wide.png", wide)
    assert "80x70, but the reference is 64x64" in refusal("align wide.png -o no.png --reference in.png", status=1)


def test_a_folder_is_one_series_in_which_a_bad_file_fails_alone():
    for number, frame in enumerate([*MOVIE[:2], 0 * MOVIE[0], MOVIE[2], MOVIE[0, :50]]):
        save(f"in/{number}.tif", frame)
    Path("in/5.tif").write_text("not an image")
    lines = records("align in -o out --save-motion motion.csv --preview sheet.png", status=1)
    assert [line["status"] for line in lines] == ["done"] * 4 + ["failed"] * 2
    assert "112x50, but the reference is 112x96" in lines[4]["error"]
    assert_allclose(shifts(lines[:4]), [(0, 0), (4, -3), (-1, -0.5), (-6, 2)], atol=0.05)
    assert [line["trusted"] for line in lines[:4]] == [True, True, False, True]
    assert "nearest frames" in lines[2]["notes"][0]
    assert load("sheet.png").std() > 10
    for flags in ("--shard 1/2", "--shard 1/2 --motion motion.csv"):
        assert_allclose(shifts(records(f"align in -o part --force {flags}", status=1)[:2]), shifts(lines[1:4:2]))


def test_frames_with_no_match_are_named():
    save("in.tif", np.stack([*MOVIE[:2], noise(96, 112, dtype=np.float32), MOVIE[2], 0 * MOVIE[0]]))
    done = run("align in.tif -o out.tif")
    assert "frames 3, 5 matched no better" in done.stderr
    assert [line.endswith("no match") for line in done.stdout.splitlines()] == [False, False, True, False, True]


def test_a_turn_is_undone_and_the_matrix_goes_from_the_reference_to_the_input():
    save("reference.tif", MOVIE[0])
    save("in.tif", np.rot90(WIDE[30:142, 45:141]))
    (record,) = records("align in.tif -o out.tif --reference reference.tif --model rigid --crop")
    assert_allclose(record["matrix"], [[0, 1, 10], [-1, 0, 100]], atol=0.1)
    assert abs(np.subtract(load("out.tif").shape, (96, 96))).max() <= 1
    corners = [MOVIE[0, y : y + 95, x : x + 95] for y in (0, 1) for x in (5, 6)]
    assert min(np.abs(load("out.tif")[:95, :95] - corner).max() for corner in corners) < 0.02


@pytest.mark.parametrize("model", ["shift", "affine", "tiles"])
def test_one_channel_is_measured_and_the_saved_motion_repeats_it(model):
    stack = np.stack([9 * MOVIE[::-1], MOVIE], 1)
    tifffile.imwrite("in.tif", stack, imagej=True, metadata={"axes": "TCYX"})
    run(f"align in.tif -o first.tif --channel 2 --model {model} --save-motion motion.csv")
    first = tifffile.imread("first.tif")
    assert np.std(first[:, 1, 8:-8, 8:-8] - MOVIE[0, 8:-8, 8:-8]) < 0.003
    save("other.tif", stack[:, 0])
    run("align other.tif -o again.tif --motion motion.csv")
    assert_allclose(load("again.tif"), first[:, 0], atol=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        "dx,dy\n0,0\n4.0,-3\n-6,2\n1,7",
        '\ufeff"Frame";"DX";"dy";\r\n4;1;7;\r\n2;4,000;-3;\r\n1;0;0;\r\n3;-6;2;\r\n;;;\r\n',
        'dy\tdx\r0\t0\r-3\t"4,0"\r2\t-6\r 7 \t1\r\r',
    ],
    ids=["plain", "sorted in a spreadsheet", "tabs"],
)
def test_motions_are_read_as_people_save_them(text):
    save("in.tif", MOVIE)
    Path("motion.csv").write_bytes(text.encode())
    run("align in.tif -o out.tif --motion motion.csv --crop")
    assert_array_equal(load("out.tif"), np.stack([MOVIE[0, 3:-7, 6:-4]] * 4))


@pytest.mark.parametrize(
    ("flags", "text", "status", "words"),
    [
        ("--motion m.csv", "dx,dy\n1,2", 1, "1 row for 4 frames"),
        ("--motion m.csv", "x,y\n1,2", 1, "dx and dy"),
        ("--motion m.csv", "dx,dy\n1,2\n1,nan", 1, "line 3: 'nan'"),
        ("--motion m.csv", "dx,dy\n1 5,2", 1, "line 2: '1 5'"),
        ("--motion m.csv", "dx,dy\n1,2\n1", 1, "line 3: it has 1 cell"),
        ("--motion m.csv", "frame,dx,dy" + "\n1,0,0" * 4, 1, "frame 1 twice"),
        ("--motion m.csv", "dx,dy,width,height" + "\n0,0,9,9" * 4, 1, "--motion is for 9x9"),
        ("--motion m.csv --crop", "dx,dy\n0,0\n90,0\n-90,0\n0,0", 1, "leaves nothing"),
        ("--motion m.csv --model rigid", "", 2, "--model"),
        ("--save-motion m.csv", "", 1, "--force"),
        ("--channel 2", "", 1, "it has 1 channel"),
        ("--volume --model rigid", "", 2, "--volume"),
        ("--mask mask.png", "", 1, "--mask is 9x9"),
        ("--mask nan", "", 2, "always left out"),
    ],
)
def test_what_cannot_be_done_is_refused_by_its_cause(flags, text, status, words):
    save("in.tif", MOVIE)
    save("mask.png", noise(9, 9))
    Path("m.csv").write_text(text)
    assert words in refusal(f"align in.tif -o out.tif {flags}", status=status)


def test_a_volume_drifts_along_z():
    cube = ndimage.gaussian_filter(noise(30, 60, 60, dtype=np.float32), 1)
    stack = np.stack([cube[4:24, 5:45, 5:53], cube[2:22, 8:48, 4:52]])
    tifffile.imwrite("in.tif", stack, imagej=True, metadata={"axes": "TZYX"})
    last = records("align in.tif -o out.tif --volume --whole-pixels --preview sheet.png")[0]["per_page"][-1]
    assert_allclose([last["dx"], last["dy"], last["dz"]], [1, -3, 2], atol=0.05)
    assert_array_equal(tifffile.imread("out.tif")[1, :-2, 3:, :-1], stack[0, :-2, 3:, :-1])


def test_pages_that_tifffile_called_channels_are_frames_if_there_are_many():
    tifffile.imwrite("in.tif", np.concatenate([MOVIE] * 2), imagej=True)
    assert_allclose(shifts(records("align in.tif -o out.tif")[0]["per_page"]), DRIFTS * 2, atol=0.05)


@pytest.mark.parametrize(
    ("reference", "east", "flags", "corner"),
    [
        ("map.tif", 5000 - 40, "", (5000, 9000)),  # rightly placed
        ("map.tif", 5000, "", (5000, 9000)),  # misplaced, which aligning mends
        ("map.tif", 5000, "--crop", (5000, 9000 - 30)),
        ("plain.tif", 7000, "", (7000 + 40, 9000 + 30)),
    ],
)
def test_a_map_lies_where_the_reference_does_or_else_stays_on_its_ground(reference, east, flags, corner):
    def placed(east):
        return {"extratags": [(33550, "d", 3, (10, 10, 0), True), (33922, "d", 6, (0, 0, 0, east, 9000, 0), True)]}

    save("map.tif", MOVIE[0], **placed(5000))
    save("plain.tif", MOVIE[0])
    save("in.tif", MOVIE[1], **placed(east))
    run(f"align in.tif -o out.tif --reference {reference} {flags}")
    assert_allclose(tags("out.tif")["ModelTiepointTag"][3:5], corner, atol=0.3)


def test_memory_does_not_grow_with_the_movie():
    # Both movies are longer than the run of frames that the back end takes at once.
    short, long = (15, 75) if BACKEND == "cpu" else (390, 1170)
    peaks = []
    for repeats in (short, long):
        save("in.tif", np.concatenate([MOVIE] * repeats))
        peaks.append(peak_megabytes("align in.tif -o out.tif --force"))
    assert peaks[1] - peaks[0] < 0.5 * (long - short) * MOVIE.nbytes / 2**20


def test_each_subfolder_is_a_series():
    for name, movie in (("a", MOVIE), ("b", MOVIE[:, ::-1, ::-1])):
        Path("in", name).mkdir(parents=True)
        for index, frame in enumerate(movie):
            save(f"in/{name}/{index}.tif", frame)
    found = sorted(records("align in -o out --recursive --reference first"), key=lambda record: record["input"])
    assert_allclose(shifts(found), np.vstack([DRIFTS, np.negative(DRIFTS)]), atol=0.05)
    assert "subfolder" in refusal("align in -o more --recursive --save-motion motion.csv", status=2)
