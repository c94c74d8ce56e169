"""The axes and keywords of alignment, judged by known motions."""

import pickle

import cv2
import gpuproc as gp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import noise

SCENE = cv2.GaussianBlur(noise(120, 140), None, 1.2)
SHIFTS = [(0, 0), (3, -2), (-5, 4)]
MOVIE = np.stack([SCENE[20 - dy : 84 - dy, 20 - dx : 100 - dx] for dx, dy in SHIFTS])
INNER = np.s_[..., 6:-6, 6:-6]


def test_an_aligner_takes_frames_movies_and_colours(route):
    aligner = gp.Aligner(route.put(MOVIE[0]), batch=3, sample=MOVIE[1:], max_shift=9, backend=route.backend)
    assert aligner.size == (80, 64)
    assert_allclose([motion.shift for motion in aligner.find(route.put(MOVIE))], SHIFTS, atol=0.02)
    table = np.zeros((3, 9), np.float32)
    steady = route.call(aligner.apply, MOVIE, motions=table, whole_pixels=True, border="constant", border_value=7)
    assert_array_equal(steady[INNER], MOVIE[[0, 0, 0]][INNER])
    assert steady[1, 0, 0] == 7
    assert_allclose(table[2], [1, 0, -5, 0, 1, 4, 0, 1, 1], atol=0.05)
    colour = np.dstack([MOVIE[1]] * 3)
    assert_allclose(route.call(aligner.apply, colour)[6:-6, 6:-6, 2], MOVIE[0][INNER], atol=2e-3)
    with pytest.raises(ValueError, match=r"\(64, 80\)"):
        aligner.find(MOVIE.reshape(2, 96, 80))
    with pytest.raises(ValueError, match="volume=True"):
        gp.Aligner(MOVIE)


def test_a_series_is_read_frame_by_frame(route):
    shares = []
    motions = gp.find_motions(
        list(route.put(MOVIE)), reference=MOVIE[1], progress=lambda *told: shares.append(told), backend=route.backend
    )
    assert_allclose([motion.shift for motion in motions], np.subtract(SHIFTS, SHIFTS[1]), atol=0.02)
    assert shares[-1] == (3, 3)
    assert gp.common_area(motions) == [8, 0, 72, 58]
    steady = route.call(gp.move_back, MOVIE, motions=motions)
    assert_allclose(steady[..., :-7, 9:], MOVIE[[1] * 3][..., :-7, 9:], atol=2e-3)
    with pytest.raises(ValueError, match="6 frames for 3 motions"):
        gp.move_back(np.concatenate([MOVIE] * 2), motions)
    with pytest.raises(gp.Cancelled):
        gp.find_motions(MOVIE, progress=lambda done, total: False)


def test_volumes_channels_and_masks():
    cube = cv2.GaussianBlur(noise(60, 60, 30), None, 1).transpose(2, 0, 1)
    volumes = np.stack([cube[4:24, 5:45, 5:53], cube[2:22, 8:48, 4:52]])
    motions = gp.find_motions(volumes, volume=True, anchor="previous")
    assert_allclose([*motions[1].shift, motions[1].dz], [1, -3, 2], atol=0.05)
    assert_array_equal(gp.move_back(volumes, motions, whole_pixels=True)[1, :-2, 3:, :-1], volumes[0, :-2, 3:, :-1])
    colours = np.stack([9 * MOVIE[[0, 0, 0]], MOVIE], -1)
    assert_allclose(gp.find_motions(colours, channel=1, mask=np.eye(64, 80, dtype=bool))[2].shift, SHIFTS[2], atol=0.05)


def test_a_motion_is_made_read_and_pickled():
    found = gp.Aligner(MOVIE[0], model="tiles").find(MOVIE[1])[0]
    assert found.is_trusted
    assert_allclose(found.map((30, 30)), (33, 28), atol=0.1)
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)
    turn = gp.Motion((80, 64), [[-1, 0, 79], [0, -1, 63]])
    assert (turn.field, turn.shift, turn.matrix.shape) == (None, (0, 0), (2, 3))
    assert_array_equal(gp.move_back(MOVIE[0], [turn]), MOVIE[0, ::-1, ::-1])


def test_move_back_takes_one_motion_and_says_how_to_pass_a_list():
    motions = gp.find_motions(list(MOVIE))
    assert_allclose(gp.move_back(MOVIE[1], motions[1])[INNER], MOVIE[0][INNER], atol=2e-3)
    with pytest.raises(TypeError, match=r"np\.stack"):
        gp.move_back(list(MOVIE), motions)
