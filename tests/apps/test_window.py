"""Drives the real viewer with clicks and keys, on a virtual display of its own."""

import os
import shlex
import shutil
import subprocess
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import ImageGrab
from program import PROGRAM, load, run, save, scene

VIEWER = PROGRAM.with_name("gpuproc-view")
pytestmark = pytest.mark.skipif(not VIEWER.exists(), reason="this OpenCV has no highgui")

# Where things are on a screen of 1280x800, for an image of 4:3.
SPECTRUM = (413, 70, 389, 292)
RESULT = (814, 70, 389, 292)
FIRST_SLIDER = (116, 393)


@pytest.fixture(scope="module")
def display():
    assert shutil.which("Xvfb") and shutil.which("xdotool"), "scripts/setup test installs these"
    line = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


class Window:
    def __init__(self, display, image):
        self.display = display
        self.environment = {**os.environ, "DISPLAY": display}
        self.process = subprocess.Popen([VIEWER, image], stdout=subprocess.PIPE, text=True, env=self.environment)
        self.id = self.xdotool("search --sync --onlyvisible --name ^gpuproc-view$").split()[0]

    def xdotool(self, line):
        return subprocess.check_output(["xdotool", *line.split()], text=True, env=self.environment, timeout=60)

    def geometry(self):
        fields = dict(row.split("=") for row in self.xdotool(f"getwindowgeometry --shell {self.id}").split())
        return [int(fields[name]) for name in ("X", "Y", "WIDTH", "HEIGHT")]

    def press(self, key):
        self.xdotool(f"mousemove --window {self.id} 900 20 windowfocus --sync {self.id} key {key}")

    def drag(self, start, end):
        move = f"mousemove --window {self.id}"
        self.xdotool(
            f"{move} {start[0]} {start[1]} mousedown 1 sleep 0.05 {move} {end[0]} {end[1]} sleep 0.05 mouseup 1"
        )

    def result(self):
        left, top = np.add(self.geometry()[:2], RESULT[:2])
        box = (left, top, left + RESULT[2], top + RESULT[3])
        return np.float32(ImageGrab.grab(box, xdisplay=self.display).convert("L"))

    def await_result(self, wanted):
        deadline = time.monotonic() + 60
        while not wanted(result := self.result()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return result

    def save(self):
        """Returns the command that is printed, having checked that it writes the same file."""
        self.press("s")
        while not (line := self.process.stdout.readline()).startswith("gpuproc "):
            assert line
        words = shlex.split(line)
        output = words[words.index("-o") + 1]
        os.rename(output, "saved.png")
        run("", *words[1:])
        assert_array_equal(load(output), load("saved.png"))
        return words


@pytest.fixture
def window(display):
    """Shows a 12-bit image in 16 bits, larger than the screen, with a tone at (0.05, 0.025)."""
    y, x = np.indices((1200, 1600))
    image = scene(120, 160).repeat(10, 0).repeat(10, 1) * 0.5 + 0.25 + 0.2 * np.cos(np.pi * (x / 10 + y / 20))
    save("it's mine.png", np.uint16(4095 * image))
    opened = Window(display, "it's mine.png")
    with opened.process:
        yield opened
        opened.process.kill()


def roughness(picture):
    return np.abs(np.diff(picture)).mean()


def test_clicks_keys_and_sliders_change_the_result_and_saving_prints_its_command(window):
    striped = window.await_result(lambda picture: roughness(picture) > 20)
    assert np.less_equal(window.geometry()[2:], (1280, 800)).all()
    assert np.ptp(striped) > 200

    left, top, width, height = SPECTRUM
    near_peak = (left + round(0.55 * width) + 3, top + round(0.525 * height) - 2)
    window.drag(near_peak, near_peak)
    window.await_result(lambda picture: roughness(picture) < 8)
    assert window.save()[-2:] == ["--notch", "0.0500,0.0250,0.01"]
    assert load("saved.png").shape == (1200, 1600)

    window.press("c")
    window.await_result(lambda picture: roughness(picture) > 20)
    window.press("a")
    window.await_result(lambda picture: roughness(picture) < 8)
    assert window.save()[-1] == "--auto"

    window.press("4")
    window.await_result(lambda picture: roughness(picture) > 20)
    x, y = FIRST_SLIDER
    window.drag((x + 200, y), (x - 50, y))
    window.await_result(lambda picture: roughness(picture) < 8)
    assert window.save()[-4:-2] == ["--scale", "0.02"]

    window.press("q")
    assert window.process.wait(60) == 0


def test_without_a_display_it_says_so():
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    done = subprocess.run([VIEWER, "photo.png"], capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("gpuproc-view: no display")
