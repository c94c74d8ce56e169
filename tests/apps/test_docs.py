"""What the help and the docs show is true."""

import os
import re
import subprocess
import textwrap

import numpy as np
import pytest
from program import BACKEND, PROGRAM, ROOT, noise, run, save, scene

COMMANDS = ["resize", "filter", "spectrum", "walsh", "deconvolve", "circulant", "running-dft", "compare", "info"]
COMMANDS += ["destripe", "convolve", "match", "align", "psf"]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_the_help_work_and_the_reference_has_every_flag(name):
    photo = (
        np.uint8(255 * np.dstack([scene(50, 75).repeat(8, 0).repeat(8, 1)] * 3))
        if name == "walsh"
        else noise(64, 80, 3)
    )
    for file in ("photo.png", "copy.png", "photos/one.png"):
        save(file, photo)
    save("stack.tif", noise(6, 16, 16, dtype=np.uint16))
    save("psf.tif", noise(5, 5, 5, dtype=np.float32))
    save("beads.tif", np.pad(np.full((3, 3, 3), 900, np.uint16), 6) + 100)
    if name == "deconvolve":
        sharp = scene(120, 160)
        save("shaken.jpg", np.uint8(255 * np.mean([np.roll(sharp, shift, 1) for shift in range(11)], 0)), quality=95)
    noise(3, 48, 64, dtype=np.float32).tofile("record.f32")
    flags, examples = run(f"{name} --help").stdout.split("Examples:")
    assert f"gpuproc {name}" in examples
    script = f'gpuproc() {{ "$PROGRAM" --backend {BACKEND} "$@"; }}\n{examples}'
    subprocess.run(["bash", "-e", "-c", script], check=True, env={**os.environ, "PROGRAM": str(PROGRAM)})
    reference = (ROOT / "docs/command-line.md").read_text()
    assert [flag for flag in re.findall(r"--[a-z][\w-]+", flags) if flag not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_cpp_in_the_docs_is_quoted_from_a_sample(page):
    samples = [path.read_text() for path in ROOT.glob("samples/**/*") if path.suffix in (".cpp", ".cu", ".hpp")]
    for block in re.findall(r"^```(?:cpp|c\+\+|cuda)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        indented = [textwrap.indent(block, " " * spaces) for spaces in (0, 4, 8, 12)]
        assert any(quote in sample for quote in indented for sample in samples), block
