import re
import subprocess

import numpy as np
from PIL import Image
from program import BACKEND, PROGRAM, load, noise, psnr, save


def demo(*arguments):
    line = [PROGRAM.with_name("gpuproc-demo"), "-o", "demo.png", "--backend", BACKEND, *arguments]
    printed = subprocess.check_output(line, text=True)
    assert printed.count(f"ran on {BACKEND}") == 16
    assert load("demo.png").std() > 20
    return printed


def test_the_demo_restores_its_scene():
    printed = demo("--parts", "parts")

    def before_and_after(name, figure):
        return re.search(rf"^  {name} .* {figure} -> .* {figure}$", printed, re.MULTILINE).groups()

    for name in ("scan", "shake", "align", "filter", "band-stop", "deconvolve", "destripe"):
        before, after = before_and_after(name, r"([\d.]+) dB")
        assert float(after) > float(before) + 5, name
    before, after = before_and_after("volume", r"correlation ([\d.]+)")
    assert float(after) > float(before) + 0.25
    cut, found = before_and_after("match", r"at (\d+,\d+)")
    assert found == cut

    # The blob is the sheet's second panel. These rows of the scene, which lies 37 rows down in it, have no boxes drawn.
    lake = np.asarray(Image.open("parts/scene.png").resize((300, 225), Image.BILINEAR))[170:]
    assert psnr(load("parts/blob.png")[26 + 37 :, 420:720][170:225], lake, 255) > 40


def test_the_demo_takes_an_awkward_image():
    save("in.tif", noise(3, 900, 4, dtype=np.uint16))
    demo("in.tif")
