"""A wrong command line gets one line that names the cause, status 2, and no output."""

import json
import os
import subprocess

import pytest
from program import PROGRAM, noise, refusal, save

WRONG = {
    "": "subcommand",
    "resize in.png --scale 2": "-o is required",
    "resize in.png -o out.png": "--size, --scale",
    "resize in.png -o out.png --size 4x4 --scale 2": "together",
    "resize in.png -o out.png --size 0x4": "--size: '0x4'",
    "resize in.png -o out.png --scale 2 --sharpen": "--sharpen",
    "resize in.png -o out.png --scale 2 --interpolation best": "lanczos4",
    "resize in.png -o out.xyz --scale 2": ".webp",
    "resize in.png in.png -o out.png --scale 2": "folder",
    "resize in.png -o - --scale 2": "-o -",
    "resize in.png -o out.png --scale 1,500": "'1,500'",
    "filter in.png -o out.png --band-stop 0.2:0.1": "cycles per pixel",
    "filter in.png -o out.png --low-pass 30": "cycles per pixel",
    "walsh in.png -o out.png --keep 5": "0.05",
    "deconvolve in.png -o out.png --psf motion:5": "motion:LENGTH,ANGLE",
    "deconvolve in.png -o out.png --psf disk:3 --volume --method tv": "lucy",
    "circulant --column 1,2 --solve 1,2,3": "3 numbers",
    "running-dft in.png -o out.png --frequencies 1 --dt 0.1": ".tif",
}


@pytest.mark.parametrize("line", WRONG)
def test_wrong_command_lines(line):
    save("in.png", noise(8, 8))
    assert WRONG[line] in refusal(line, status=2)


def test_missing_files_are_named():
    save("in.png", noise(8, 8))
    assert "absent.png: cannot read" in refusal("resize absent.png -o out.png --scale 2", status=1)
    assert "absent.tif: cannot read" in refusal("deconvolve in.png -o out.png --psf absent.tif", status=1)
    assert "cannot write absent/out.png" in refusal("resize in.png -o absent/out.png --scale 2", status=1)


def test_cuda_never_falls_back_and_info_says_why():
    def without_gpu(*arguments):
        environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
        return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, env=environment, check=False)

    info = json.loads(without_gpu("info", "--json").stdout)
    assert not info["cuda_usable"]
    assert info["reason"]
    save("in.png", noise(8, 8))
    done = without_gpu("resize", "in.png", "-o", "out.png", "--scale", "2", "--backend", "cuda")
    assert done.returncode == 1
    assert info["reason"] in done.stderr
    assert not os.path.exists("out.png")
