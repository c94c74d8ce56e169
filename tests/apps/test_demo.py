import re
import subprocess

import numpy as np
from program import BACKEND, PROGRAM, load, noise, save


def demo(*arguments):
    line = [PROGRAM.with_name("gpuproc-demo"), "-o", "demo.png", "--backend", BACKEND, "--", *arguments]
    printed = subprocess.check_output(line, text=True)
    assert printed.count(f"ran on {BACKEND}") == 9
    assert load("demo.png").std() > 20
    return printed


def test_the_demo_restores_its_scene():
    printed = demo()
    for name in ("filter", "band-stop", "deconvolve", "destripe"):
        before, after = re.search(rf"^  {name} .*: ([\d.]+) dB -> .*: ([\d.]+) dB", printed, re.MULTILINE).groups()
        assert float(after) > float(before) + 5, name


def test_the_demo_takes_an_awkward_image():
    save("in.tif", noise(3, 900, 4, dtype=np.uint16))
    demo("in.tif")
