"""The neighbourhood filters' keywords, judged by cv2."""

import cv2
import gpuproc as gp
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from oracles import noise

IMAGE = noise(23, 34, 3, dtype=np.uint8)
DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 3))


def test_linear_filters(route):
    assert_array_equal(route.call(gp.gaussian_blur, IMAGE, (5, 3), 0), cv2.GaussianBlur(IMAGE, (5, 3), 0))
    assert_array_equal(
        route.call(gp.gaussian_blur, IMAGE, (0, 0), 1.2, 2.1, border="constant"),
        cv2.GaussianBlur(IMAGE, (0, 0), 1.2, sigmaY=2.1, borderType=cv2.BORDER_CONSTANT),
    )
    assert_array_equal(route.call(gp.blur, IMAGE, (5, 3), anchor=(1, 0)), cv2.blur(IMAGE, (5, 3), anchor=(1, 0)))
    assert_array_equal(
        route.call(gp.box_filter, IMAGE, (2, 7), normalize=False, dtype=np.uint16),
        cv2.boxFilter(IMAGE, cv2.CV_16U, (2, 7), normalize=False),
    )
    across, down = np.array([1.0, -2, 4]), np.array([[3.0], [1]])
    assert_array_equal(
        route.call(gp.sep_filter2d, IMAGE, across, down, delta=5, dtype=np.float32),
        cv2.sepFilter2D(IMAGE, cv2.CV_32F, across, down, delta=5),
    )
    assert_array_equal(
        route.call(gp.sobel, IMAGE, 0, 1, ksize=5, scale=2, delta=3, border=cv2.BORDER_REFLECT, dtype=np.float64),
        cv2.Sobel(IMAGE, cv2.CV_64F, 0, 1, ksize=5, scale=2, delta=3, borderType=cv2.BORDER_REFLECT),
    )


def test_rank_filters(route):
    assert_array_equal(route.call(gp.median_blur, IMAGE, 5), cv2.medianBlur(IMAGE, 5))
    assert_array_equal(route.call(gp.erode, IMAGE, iterations=2), cv2.erode(IMAGE, None, iterations=2))
    assert_array_equal(
        route.call(gp.dilate, IMAGE, DISC > 0, anchor=(0, 1), border_value=(250, 0, 240)),
        cv2.dilate(IMAGE, DISC, anchor=(0, 1), borderValue=(250, 0, 240)),
    )
    for op in ("tophat", cv2.MORPH_TOPHAT):
        assert_array_equal(
            route.call(gp.morphology_ex, IMAGE, op, DISC), cv2.morphologyEx(IMAGE, cv2.MORPH_TOPHAT, DISC)
        )
    with pytest.raises(ValueError, match="ksize is 7"):
        route.call(gp.median_blur, IMAGE, 7)


def test_pyramids(route):
    assert_array_equal(route.call(gp.pyr_down, IMAGE), cv2.pyrDown(IMAGE))
    assert_array_equal(route.call(gp.pyr_up, IMAGE), cv2.pyrUp(IMAGE))
    assert_array_equal(route.call(gp.pyr_up, IMAGE, (67, 45)), cv2.pyrUp(IMAGE)[:45, :67])


def test_a_dtype_may_be_a_depth_of_cv2():
    for depth in (cv2.CV_32F, cv2.CV_16S, -1):
        assert_array_equal(gp.sobel(IMAGE, 1, 0, dtype=depth), cv2.Sobel(IMAGE, depth, 1, 0), strict=True)
