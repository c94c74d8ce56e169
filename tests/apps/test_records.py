"""running-dft on footage: videos, integer frames, trends and windows."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program import PROGRAM, load, noise, records, refusal, run, save

needs_video = pytest.mark.skipif(
    not (PROGRAM.parents[1] / "lib/libgpuproc_video.so").exists(), reason="built without OpenCV's videoio"
)


def field(name):
    real, imaginary = load(name)
    return real + 1j * imaginary


def windowed_sum(frames, cycles_per_frame):
    n = np.arange(len(frames))
    values = np.float64(frames).reshape(len(n), -1)
    rest = values - np.vander(n, 2) @ np.polyfit(n, values, 1)
    weights = np.hanning(len(n) + 1)[:-1] * np.exp(-2j * np.pi * cycles_per_frame * n)
    return (weights @ rest).reshape(frames.shape[1:])


def save_video(name, frames, rate):
    """YUV4MPEG in grey, which is bare frames after a line of text."""
    header = f"YUV4MPEG2 W{frames.shape[2]} H{frames.shape[1]} F{rate}:1 Ip A1:1 Cmono\n".encode()
    Path(name).write_bytes(header + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames))


@pytest.mark.parametrize(
    ("source", "dtype"),
    [
        ("a.tif b.tif", np.uint16),
        ("raw --raw 7x5 --raw-depth 8u", np.uint8),
        ("raw --raw 7x5 --raw-depth 16s", np.int16),
        ("- --raw 7x5 --raw-depth 16u --window-length 12", np.uint16),
    ],
)
def test_the_window_spans_the_record(source, dtype):
    frames = noise(12, 5, 7, dtype=dtype)
    save("a.tif", frames[:5])
    save("b.tif", frames[5:])
    frames.tofile("raw")
    with open("raw", "rb") as raw:
        run(f"running-dft {source} -o out.tif --frequencies 1.3 --dt 0.1 --detrend linear --window hann", stdin=raw)
    assert_allclose(field("out.tif"), windowed_sum(frames, 0.13), atol=1e-5 * frames.max())


def test_a_window_that_does_not_fit_is_refused_or_reported():
    noise(12, 5, 7).tofile("raw")
    flags = "--raw 7x5 --raw-depth 8u -o out.tif --frequencies 1 --dt 0.1 --window hann"
    assert "--window-length" in refusal(f"running-dft - {flags}", status=2, stdin=subprocess.DEVNULL)
    assert "beyond the window" in refusal(f"running-dft raw {flags} --window-length 11", status=1)
    assert "12 of the window's 20" in run(f"running-dft raw {flags} --window-length 20").stderr


@needs_video
def test_a_video_gives_its_frames_and_their_rate():
    frames = noise(30, 16, 32)
    save_video("in.y4m", frames, 25)
    (record,) = records("running-dft in.y4m -o out.tif --frequencies 3 --detrend linear --window hann")
    assert (record["frames"], record["dt"], record["notes"]) == (30, 0.04, [])
    assert_allclose(field("out.tif"), np.dstack([windowed_sum(frames, 0.12)] * 3), atol=1e-2)
    assert records("running-dft in.y4m -o slow.tif --frequencies 0.1 --dt 2")[0]["dt"] == 2


@needs_video
def test_videos_that_make_no_record_are_refused():
    save_video("a.y4m", noise(3, 16, 32), 25)
    save_video("b.y4m", noise(3, 16, 32), 30)
    assert "30 frames a second" in refusal("running-dft a.y4m b.y4m -o out.tif --frequencies 1", status=1)
    Path("bad.mp4").write_text("no video")
    # The decoder prints its own reason first.
    assert "bad.mp4: it is damaged" in run("running-dft bad.mp4 -o out.tif --frequencies 1", status=1).stderr
    assert not Path("out.tif").exists()
