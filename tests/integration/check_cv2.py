"""cv2.gpuproc, in the OpenCV that test_module.py builds."""

import os

import cv2
import numpy as np
import oracles
import pytest
import scipy.linalg
import skimage.restoration
from numpy.testing import assert_allclose, assert_array_equal
from oracles import noise

gp = cv2.gpuproc
IMAGE = noise(32, 64)


def test_resize_and_filters():
    photo = noise(45, 70, 3, dtype=np.uint8)
    assert_array_equal(gp.resize(photo, (32, 29)), cv2.resize(photo, (32, 29)))
    expected = oracles.band_stop(IMAGE, 0.1, 0.2)
    assert_allclose(gp.bandStop(IMAGE, 0.1, 0.2, executor=gp.Executor(gp.Backend_Cpu)), expected, atol=1e-5)
    assert gp.lastBackend() == gp.Backend_Cpu
    assert_allclose(gp.applyFilter(IMAGE, gp.Response.bandStop(0.1, 0.2)), expected, atol=1e-5)
    with pytest.raises(cv2.error, match="low"):
        gp.bandStop(IMAGE, 0.2, 0.1)


def test_filter_options_have_alpha():
    for options in (gp.FilterOptions(), gp.BandOptions()):
        assert options.alpha == gp.FilterAlpha_Fourth
    options.alpha = gp.FilterAlpha_Last
    pair = np.dstack([IMAGE, IMAGE])
    assert_array_equal(gp.bandStop(pair, 0.1, 0.2, options=options)[..., 1], IMAGE)


def test_pillows_filters():
    assert gp.resize(np.uint8([[0, 0, 0, 255]]), (1, 1), interpolation=gp.INTER_PILLOW_BOX).item() == 64


def test_functions_with_cv2s_arguments():
    part = IMAGE[3:12, 5:15].copy()
    assert_allclose(gp.filter2D(IMAGE, -1, part), cv2.filter2D(IMAGE, -1, part), atol=1e-3)
    method = cv2.TM_CCOEFF_NORMED
    assert_allclose(gp.matchTemplate(IMAGE, part, method), cv2.matchTemplate(IMAGE, part, method), atol=1e-3)
    assert gp.phaseCorrelate(IMAGE, np.roll(IMAGE, 3, 1))[0] == pytest.approx((3, 0), abs=1e-3)
    packed = cv2.dft(IMAGE)
    assert_allclose(gp.dft(IMAGE), packed, atol=1e-3)
    assert_allclose(gp.mulSpectrums(packed, packed, 0), cv2.mulSpectrums(packed, packed, 0), rtol=1e-4, atol=1e-2)


def test_walsh_and_circulant():
    options = gp.WalshOptions()
    options.order = gp.WalshOrder_Natural
    options.norm = gp.WalshNorm_Backward
    expected = scipy.linalg.hadamard(32) @ IMAGE @ scipy.linalg.hadamard(64)
    assert_allclose(gp.walsh(IMAGE, options=options), expected, atol=1e-3)
    assert_allclose(gp.solveCirculant(np.array([2.0, 2, 4]), np.array([1.0, 2, 3])).ravel(), [0.75, -0.25, 0.25])


def test_deconvolve():
    options = gp.DeconvolveOptions()
    assert options.strength is None
    options.method = gp.DeconvolveMethod_Wiener
    options.border = gp.DeconvolveBorder_Wrap
    options.strength = 0.1
    expected = skimage.restoration.wiener(IMAGE, gp.diskPsf(5), 0.1, clip=False)
    assert_allclose(gp.deconvolve(IMAGE, gp.diskPsf(5), options=options), expected, atol=1e-4)


def test_running_dft():
    frames = noise(20, 6, 8)
    dft = gp.RunningDft((8, 6), [1.5], 0.05)
    for frame in frames:
        dft.add(frame)
    real, imaginary = dft.read(0)
    assert_allclose(real + 1j * imaginary, oracles.running_dft(frames, [1.5], 0.05)[0], atol=1e-4)


@pytest.mark.skipif(os.environ.get("GPUPROC_REQUIRE_GPU") != "1" and not gp.cudaUsable(), reason="no GPU")
def test_gpu_mats_on_opencvs_stream():
    stream = cv2.cuda.Stream()
    executor = gp.Executor(stream)
    frame = cv2.cuda.GpuMat()
    frame.upload(IMAGE, stream)
    clean = gp.bandStop(gp.resize(frame, (40, 20), executor=executor), 0.1, 0.2, executor=executor)
    result = clean.download(stream)
    stream.waitForCompletion()
    assert_allclose(result, oracles.band_stop(cv2.resize(IMAGE, (40, 20)), 0.1, 0.2), atol=1e-5)
