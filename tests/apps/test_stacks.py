"""Microscopes' stacks keep their axes, names and calibration."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from program import noise, peak_megabytes, records, refusal, run, save, tags

HALVE = "--scale 0.5 --interpolation nearest"
NAMES = ["<a> & 'b'", "grün 雪"]


def series(name):
    with tifffile.TiffFile(name) as tiff:
        return [(one.axes, one.asarray()) for one in tiff.series]


def imagej(name):
    with tifffile.TiffFile(name) as tiff:
        return tiff.imagej_metadata


def ome(name, element):
    root = ElementTree.fromstring(tags(name)["ImageDescription"])
    return [found.attrib for found in root.iterfind(f".//{{*}}{element}")]


@pytest.mark.parametrize("options", [{"imagej": True, "byteorder": ">"}, {}], ids=["ImageJ", "tifffile"])
def test_a_stack_with_one_directory_is_read_whole_or_refused_if_cut_off(options):
    frames = save("in.tif", noise(9, 8, 6, dtype=np.uint16), truncate=True, metadata={"axes": "TYX"}, **options)
    run(f"resize in.tif -o out.tif {HALVE}")
    ((axes, result),) = series("out.tif")
    assert axes == "TYX"
    assert_array_equal(result, frames[:, ::2, ::2])
    os.truncate("in.tif", os.path.getsize("in.tif") - 200)
    assert "6 of its 9 frames" in refusal("resize in.tif -o no.tif --scale 1", status=1)


def test_frames_without_directories_may_have_planes_but_not_share_their_file():
    frames = save("in.tif", noise(4, 2, 8, 6), truncate=True, planarconfig="separate")
    run(f"resize in.tif -o out.tif {HALVE}")
    assert_array_equal(tifffile.imread("out.tif"), frames[..., ::2, ::2])
    save("two.tif", noise(8, 6))
    save("two.tif", noise(5, 8, 6), truncate=True, append=True)
    assert "truncate=True" in refusal("resize two.tif -o no.tif --scale 1", status=1)


@pytest.mark.parametrize(("counts", "warnings"), [("", 0), ("images=4\nslices=4\n", 1)])
def test_pages_that_imagej_did_not_count_are_taken_as_they_come(counts, warnings):
    save("in.tif", noise(5, 8, 6), description=f"ImageJ=1.48v\n{counts}", metadata=None)
    (record,) = records("resize in.tif -o out.tif --scale 1")
    assert (record["pages"], record["axes"], len(record["notes"])) == (5, "QYX", warnings)


def test_the_first_page_s_orientation_turns_the_whole_stack():
    stack = save("in.tif", noise(5, 8, 6), ome=True, extratags=[(274, "H", 1, 6, True)])
    assert "turned upright" in run("resize in.tif -o out.tif --scale 1").stderr
    assert_array_equal(tifffile.imread("out.tif"), np.rot90(stack, -1, (1, 2)))


def test_a_hyperstack_keeps_what_fiji_shows_and_lies_in_one_run_as_fiji_needs():
    stack = noise(2, 3, 2, 8, 6, dtype=np.uint16)
    luts = [noise(3, 256, seed=seed) for seed in range(2)]
    kept = {"unit": "um", "spacing": 0.3, "finterval": 2.5, "mode": "composite", "Info": NAMES[1]}
    kept |= {"Labels": NAMES * 6, "Ranges": (1.0, 200.0, 5.0, 900.0)}
    metadata = {**kept, "axes": "TZCYX", "LUTs": luts, "xorigin": 4, "ROI": b"Iout" + bytes(60)}
    tifffile.imwrite("in.tif", stack, imagej=True, byteorder=">", resolution=(10, 8), metadata=metadata)
    (record,) = records(f"resize in.tif -o out.tif {HALVE}")
    assert (record["axes"], record["voxel"]) == ("TZCYX", [200, 250, 300])
    assert ["overlay" in note for note in record["notes"]] == [True]
    found = imagej("out.tif")
    assert {key: found[key] for key in kept} == kept
    # The origin lies half a pixel before the middle of column 4, which is now at 2.5.
    assert (found["xorigin"], "ROI" in found) == (2.25, False)
    assert_array_equal(found["LUTs"], luts)
    written = tags("out.tif")
    assert (written["XResolution"], written["YResolution"]) == ((5, 1), (4, 1))
    run_of_pixels = np.fromfile("out.tif", "<u2", stack.size // 4, offset=written["StripOffsets"][0])
    assert_array_equal(run_of_pixels, stack[..., ::2, ::2].ravel())

    run("resize in.tif -o bare.tif --scale 1 --strip")
    assert set(imagej("bare.tif")) == {"ImageJ", "images", "channels", "slices", "frames", "hyperstack"}


def test_every_image_of_an_ome_file_keeps_its_axes_names_and_pixel_size():
    images = [("CZYX", noise(2, 3, 8, 12, dtype=np.uint16)), ("TYXS", noise(5, 6, 10, 3))]
    with tifffile.TiffWriter("in.ome.tif") as file:
        metadata = {"axes": "CZYX", "PhysicalSizeX": 0.1, "PhysicalSizeY": 0.1, "PhysicalSizeZ": 0.4}
        file.write(images[0][1], subifds=1, metadata={**metadata, "Channel": {"Name": NAMES}})
        file.write(images[0][1][..., ::2, ::2], subfiletype=1)
        file.write(images[1][1], photometric="rgb", metadata={"axes": "TYXS"})
    for flags, output in (("--depth 32f", "out.ome.tif"), ("--strip", "bare.ome.tif")):
        said = run(f"resize in.ome.tif -o {output} {HALVE} {flags}").stderr
        assert ("pyramid" in said) == (flags != "--strip")
        (first_axes, first), (second_axes, second) = series(output)
        assert (first_axes, second_axes) == ("CZYX", "TYXS")
        assert_array_equal(first, images[0][1][..., ::2, ::2])
        assert_array_equal(second, images[1][1][:, ::2, ::2])
    pixels = ome("out.ome.tif", "Pixels")[0]
    assert [pixels[key] for key in ("PhysicalSizeX", "PhysicalSizeZ", "Type")] == ["0.2", "0.4", "float"]
    assert [channel.get("Name") for channel in ome("out.ome.tif", "Channel")] == [*NAMES, None]
    assert "Name" not in tags("bare.ome.tif")["ImageDescription"]


def test_an_ome_file_may_hold_one_channel_of_several_in_any_order():
    def plane(channel, z, directory):
        place = f'FirstC="{channel}" FirstZ="{z}" IFD="{directory}"'
        return f'<TiffData {place}><UUID FileName="{channel}.tif">urn:uuid:{channel}</UUID></TiffData>'

    xml = (
        '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:1"><Image ID="Image:0">'
        '<Pixels DimensionOrder="XYCZT" Type="uint8" SizeX="6" SizeY="5" SizeC="2" SizeZ="2" SizeT="1">'
        f'<Channel Name="red"/><Channel Name="green"/>{"".join(plane(c, z, 1 - z) for c in (0, 1) for z in (0, 1))}'
        "</Pixels></Image></OME>"
    )
    pages = save("in.tif", noise(2, 5, 6), description=xml, metadata=None)
    assert "not in this file" in run("resize in.tif -o out.tif --scale 1").stderr
    ((axes, result),) = series("out.tif")
    assert (axes, ome("out.tif", "Channel")[0]["Name"]) == ("ZYX", "green")
    assert_array_equal(result, pages[::-1])


START = '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"'


def ome_set(files, name="", own=""):
    """Describes three slices in each of the files, which are its channels."""
    planes = "".join(
        f'<TiffData FirstC="{channel}" PlaneCount="3"><UUID FileName="{file}">urn:uuid:{channel}</UUID></TiffData>'
        for channel, file in enumerate(files)
    )
    channels = "".join(f'<Channel Name="{file}"/>' for file in files)
    return (
        f'{START} {own}><Image Name="{name}"><Pixels DimensionOrder="XYZCT" Type="uint8" SizeX="6" SizeY="5" SizeZ="3" '
        f'SizeC="{len(files)}" SizeT="1" PhysicalSizeX="0.1" PhysicalSizeZ="0.4">{channels}{planes}</Pixels></Image></OME>'
    )


@pytest.mark.parametrize("holder", ["set.companion.ome", "a.ome.tif"])
def test_an_ome_description_may_lie_in_another_file(holder):
    xml = ome_set(["a.ome.tif", "b.ome.tif"], own='UUID="urn:uuid:0"')
    pointer = f'{START} UUID="urn:uuid:1"><BinaryOnly MetadataFile="{holder}" UUID="urn:uuid:0"/></OME>'
    pages = save("set/renamed.ome.tif", noise(3, 5, 6), description=pointer, metadata=None)
    (record,) = records("resize set/renamed.ome.tif -o alone.tif --scale 1")
    assert (record["axes"], [holder in note for note in record["notes"]]) == ("QYX", [True])
    if holder.endswith(".tif"):
        save(f"set/{holder}", pages, description=xml, metadata=None)
    else:
        Path("set", holder).write_text(xml)
    (record,) = records("resize set/renamed.ome.tif -o out.tif --scale 1")
    assert (record["voxel"], ome("out.tif", "Channel")[0]["Name"]) == ([100, 100, 400], "b.ome.tif")
    ((axes, result),) = series("out.tif")
    assert axes == "ZYX"
    assert_array_equal(result, pages)


def test_a_renamed_ome_file_without_a_uuid_is_the_one_that_its_planes_name():
    save("in.tif", noise(3, 5, 6), description=ome_set(["run_MMStack.ome.tif"]), metadata=None)
    (record,) = records("resize in.tif -o out.tif --scale 1")
    assert (record["axes"], record["notes"]) == ("ZYX", [])


def test_ome_in_latin_1_stays_the_same_text():
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?>' + ome_set(["in.tif"], name="5 µm &amp; grün")
    save("in.tif", noise(3, 5, 6), description=xml.encode("latin-1"), metadata=None)
    run("resize in.tif -o out.tif --scale 1")
    written = Path("out.tif").read_bytes()
    root = ElementTree.fromstring(written[written.index(b"<?xml") : written.index(b"</OME>") + 6])
    assert root[0].get("Name") == "5 µm & grün"


@pytest.mark.parametrize(
    ("flags", "bits"),
    [(HALVE, "12"), ("--scale 0.7", "12"), ("--scale 2 --interpolation cubic", None), ("--scale 1 --depth 32f", None)],
)
def test_ome_s_significant_bits_stay_while_they_hold_the_values(flags, bits):
    stack = (noise(3, 8, 8) > 127) * np.uint16(4095)
    stack[-1] = 0
    save("in.tif", np.uint16(stack), ome=True, metadata={"axes": "ZYX", "SignificantBits": 12})
    run(f"resize in.tif -o out.tif {flags}")
    assert ome("out.tif", "Pixels")[0].get("SignificantBits") == bits


def test_an_array_s_entries_may_hold_numbers_that_json_lacks():
    entries = {"NaN": 'a "NaN" to Infinity', "limits": [-np.inf, np.inf], "exposure": np.nan}
    save("in.tif", noise(3, 2, 8, 8), metadata={"axes": "ZCYX", **entries})
    run(f"resize in.tif -o out.tif {HALVE}")
    expected = {"axes": "ZCYX", "shape": [3, 2, 4, 4], **entries}
    np.testing.assert_equal(json.loads(tags("out.tif")["ImageDescription"]), expected)


@pytest.mark.parametrize(("axes", "options"), [("TZCYX", {"imagej": True}), ("CZTYX", {"ome": True}), ("ZTCYX", {})])
def test_each_channel_and_time_point_is_a_volume_and_each_channel_and_slice_a_record(axes, options):
    stack = noise(2, 5, 3, 8, 10, dtype=np.float32)

    def in_order(array, given, wanted):
        return array.transpose([given.index(name) for name in wanted])

    save("in.tif", in_order(stack, "TZCYX", axes), metadata={"axes": axes}, **options)
    save("psf.tif", np.float32([[[0, 0], [0, 1]], [[0, 0], [0, 0]]]))
    run("deconvolve in.tif -o out.tif --volume --psf psf.tif --method inverse --border wrap")
    ((found, result),) = series("out.tif")
    assert found == axes
    assert_allclose(in_order(result, axes, "TZCYX"), np.roll(stack, 1, axis=1), atol=1e-5)

    run("running-dft in.tif -o fields.tif --frequencies 1,2 --dt 0.1")
    ((found, result),) = series("fields.tif")
    fields = np.tensordot(np.exp(-2j * np.pi * np.outer([1, 2], [0, 0.1])), stack, 1)
    expected = np.stack([fields.real, fields.imag], 1).reshape(4, *stack.shape[1:])
    assert_allclose(in_order(result, found, "TZCYX"), expected, atol=1e-5)


def test_another_axis_stands_in_only_with_a_warning_and_channels_never():
    save("slices.tif", noise(6, 8, 8), imagej=True, metadata={"axes": "ZYX"})
    (record,) = records("running-dft slices.tif -o out.tif --frequencies 0 --dt 1")
    assert record["frames"] == 6
    assert "no time points" in record["notes"][0]
    pair = save("channels.tif", noise(2, 8, 8), imagej=True, metadata={"axes": "CYX"})
    assert "2 channels and no slices" in refusal("deconvolve channels.tif -o no.tif --volume --psf disk:2", status=1)
    run("running-dft channels.tif channels.tif -o sums.tif --frequencies 0 --dt 1")
    assert_allclose(series("sums.tif")[0][1][0], 2.0 * pair)


@pytest.mark.parametrize("place", ["after", "before", "above"])
def test_a_thumbnail_is_not_a_page(place):
    image = noise(16, 20)
    parts = [(image, 0), (image[::4, ::4], 1)]
    with tifffile.TiffWriter("in.tif") as file:
        for index, (part, kind) in enumerate(parts if place == "after" else parts[::-1]):
            file.write(part, subfiletype=kind, metadata=None, subifds=1 if place == "above" and index == 0 else None)
    assert "thumbnails" in run("resize in.tif -o out.tif --scale 1").stderr
    assert_array_equal(tifffile.imread("out.tif"), image)


@pytest.mark.parametrize(("tile", "pages"), [((16, 16), 1), (None, 3)])
def test_unmarked_smaller_copies_are_levels_only_after_a_tiled_image(tile, pages):
    image = noise(50, 70)
    with tifffile.TiffWriter("in.tif") as file:
        for step in (1, 8, 2):
            file.write(image[::step, ::step], metadata=None, tile=tile if step != 8 else None)
    (record,) = records("resize in.tif -o out.tif --scale 1")
    assert (record["pages"], len(record["notes"])) == (pages, int(pages == 1))
    assert_array_equal(tifffile.imread("out.tif", key=0), image)


def test_an_array_keeps_its_shape_and_several_in_a_file_are_reported():
    rows = save("in.tif", noise(5, 1, 20))
    run("resize in.tif -o out.tif --scale 1")
    assert_array_equal(tifffile.imread("out.tif"), rows)
    save("in.tif", noise(2, 6, 6), append=True)
    (record,) = records("resize in.tif -o both.tif --scale 1")
    assert (record["pages"], "arrays" in record["notes"][0]) == (7, True)


def test_bands_that_were_saved_as_columns_are_refused_or_get_a_warning():
    bands = save("named.tif", noise(48, 64, 5), metadata={"axes": "YXC"})
    assert "YXC" in refusal("resize named.tif -o out.tif --scale 1", status=1)
    save("bare.tif", bands)
    assert "48 pages of 5x64" in run("resize bare.tif -o out.tif --scale 1").stderr
    save("right.tif", bands, planarconfig="contig", metadata={"axes": "YXC"})
    assert run(f"resize right.tif -o half.tif {HALVE}").stderr == ""
    assert_array_equal(tifffile.imread("half.tif"), bands[::2, ::2])


def test_what_imagej_makes_of_floats_is_reported():
    save("ct.tif", noise(8, 8, dtype=np.uint16), imagej=True, metadata={"cf": 0, "c0": -32768, "c1": 1})
    assert run("resize ct.tif -o same.tif --scale 1").stderr == ""
    assert "c0=-32768" in tags("same.tif")["ImageDescription"]
    assert "calibration" in run("resize ct.tif -o float.tif --scale 1 --depth 32f").stderr
    assert "c0" not in tags("float.tif")["ImageDescription"]
    save("color.tif", noise(8, 8, 3), imagej=True)
    assert "cannot open" in run("resize color.tif -o out.tif --scale 1 --depth 32f").stderr


def test_a_calibrated_image_keeps_its_pixel_size_in_a_png():
    save("in.tif", noise(8, 8), imagej=True, resolution=(10, 8), metadata={"unit": "um"})
    run("resize in.tif -o out.png --scale 0.5")
    with Image.open("out.png") as result:
        assert_allclose(result.info["dpi"], [5 * 25400, 4 * 25400])


def test_memory_does_not_grow_with_the_stack():
    def peak(frames):
        tifffile.imwrite("in.tif", shape=(frames, 512, 512), dtype=np.uint16, imagej=True, truncate=True)
        return peak_megabytes("resize in.tif -o out.tif --scale 0.25 --force")

    assert peak(400) - peak(10) < 10  # where the frames have 200
