import contextlib
import itertools
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from program import BACKEND, command, load, noise, peak_megabytes, records, refusal, run, save


def make_folder(count):
    return [save(f"in/{i}.png", noise(12, 16, 3, seed=i)) for i in range(count)]


def test_a_bad_file_is_reported_and_the_rest_go_on_in_order():
    images = make_folder(12)
    Path("in/5.png").write_text("broken")
    lines = records("resize in -o out --scale 0.5 --interpolation nearest --jobs 4", status=1)
    assert [line["input"] for line in lines] == [f"in/{i}.png" for i in range(12)]
    assert lines.pop(5)["status"] == "failed"
    del images[5]
    for line, image in zip(lines, images, strict=True):
        assert (line["status"], line["backend"], line["width"]) == ("done", BACKEND, 8)
        assert_array_equal(load(line["output"]), image[::2, ::2])


def test_outputs_are_replaced_only_with_force_and_runs_resume():
    make_folder(3)
    Path("out").mkdir()
    Path("out/1.png").write_text("old")
    assert "--force" in refusal("resize in/1.png -o out --scale 1", status=1)
    lines = records("resize in -o out --scale 1 --skip-existing")
    assert [line["status"] for line in lines] == ["done", "skipped", "done"]
    assert Path("out/1.png").read_text() == "old"
    run("resize in -o out --scale 1 --force")
    assert_array_equal(load("out/1.png"), load("in/1.png"))


@pytest.mark.parametrize("first", [0, 1])
def test_shards_cover_every_file_once(first):
    make_folder(5)
    shards = [records(f"resize in -o out --scale 1 --shard {first + i}/2") for i in range(2)]
    assert sorted(map(len, shards)) == [2, 3]
    assert len(list(Path("out").iterdir())) == 5


def test_inputs_that_share_an_output_are_refused_before_any_work():
    make_folder(2)
    save("other/1.png", noise(4, 4))
    assert "in/1.png and other/1.png" in refusal("resize in other -o out --scale 1 --shard 0/3", status=2)
    save("in/1.bmp", noise(4, 4))
    assert "out/1.tif" in refusal("walsh in -o out", status=2)


def test_subfolders_are_mirrored_only_on_request():
    make_folder(1)
    save("in/deeper/0.png", noise(4, 4))
    Path("in/._0.png").write_text("a resource fork")
    assert "passing over 1 item" in run("resize in -o flat --scale 1").stderr
    lines = records("resize in -o out --scale 1 --recursive")
    assert [line["output"] for line in lines] == ["out/0.png", "out/deeper/0.png"]


def test_linked_folders_are_followed_and_an_unreadable_one_is_named():
    make_folder(1)
    for folder in ("elsewhere", "in/locked"):
        save(f"{folder}/0.png", noise(4, 4))
    Path("in/linked").symlink_to("../elsewhere")
    Path("in/loop").symlink_to(".")
    Path("in/locked").chmod(0)
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    line = [*as_a_user, *command("resize in -o out --scale 1 --recursive")]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    Path("in/locked").chmod(0o700)
    assert done.returncode == 1
    assert "in/locked: cannot read: Permission denied" in done.stderr
    assert sorted(map(str, Path("out").rglob("*.png"))) == ["out/0.png", "out/linked/0.png"]


def test_an_output_that_another_run_finishes_first_counts_as_skipped():
    save("image.png", noise(4, 4))
    os.mkfifo("in.png")
    line = command("resize in.png -o out.png --scale 1 --skip-existing --json")
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        with open("in.png", "wb") as pipe:  # which waits until the run has found no output
            Path("out.png").write_text("the other run's")
            pipe.write(Path("image.png").read_bytes())
        assert '"skipped"' in process.stdout.read()
    assert (process.returncode, Path("out.png").read_text()) == (0, "the other run's")


def test_a_replaced_file_keeps_its_permissions():
    make_folder(1)
    Path("out.png").touch(0o640)
    run("resize in/0.png -o out.png --scale 1 --force")
    assert Path("out.png").stat().st_mode & 0o777 == 0o640


def test_messages_never_land_in_an_output_when_standard_error_is_closed():
    for index in range(100):
        save(f"in/{index}.png", noise(48, 64, 3))
    subprocess.run(command("filter in -o out --high-pass 0.1 --jobs 8"), preexec_fn=lambda: os.close(2), check=True)
    results = [path.read_bytes() for path in Path("out").iterdir()]
    assert (len(results), len(set(results))) == (100, 1)


def test_memory_does_not_grow_with_the_number_of_sizes():
    sides = (1024, 1080, 1152, 1200, 1280, 1350)
    for height, width in itertools.product(sides, repeat=2):
        save(f"in/{height}x{width}.tif", np.zeros((height, width), np.uint8))
    flags = "--low-pass 0.1 --jobs 1 --force"
    assert peak_megabytes(f"filter in -o out {flags}") - peak_megabytes(f"filter in/1350x1350.tif -o out {flags}") < 200


def test_json_is_one_valid_line_whatever_the_name():
    names = ['quote"back\\slash.png', "new\nline.png", "雪 ☃.png", os.fsdecode(b"latin\xe9.png")]
    for name in names:
        save(f"in/{name}", noise(2, 2))
    inputs = {line["input"] for line in records("resize in -o out --scale 1")}
    assert inputs == {f"in/{name}" for name in [*names[:3], "latin\ufffd.png"]}
    assert sorted(os.listdir("out")) == sorted(names)


def test_only_a_terminal_gets_a_progress_bar():
    make_folder(4)
    piped = run("resize in -o piped --scale 1").stderr
    assert re.fullmatch(rf"gpuproc: 4 files written on {BACKEND} in [\d.]+ s, 0 skipped, 0 failed\n", piped)
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(command("resize in -o out --scale 1"), stderr=theirs), contextlib.suppress(OSError):
        os.close(theirs)
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert re.search(rb"\[#+-*\] +\d+% +\d/4 files +[\d.]+/s +\d+:\d\d left", shown)


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_part_of_an_output(interrupt):
    Path("out").mkdir()
    line = command("running-dft - --raw 4x4 -o out/fields.tif --frequencies 1 --dt 0.1")
    # Tests that run in the background inherit an ignored SIGINT.
    with subprocess.Popen(["env", "--default-signal=INT", *line], stdin=subprocess.PIPE) as process:
        while not os.listdir("out"):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(interrupt)
        assert process.wait(30) == -interrupt
    assert os.listdir("out") == []
