import numpy as np
from numpy.testing import assert_array_equal
from program import load, psnr, records, refusal, run, save, scene


def photo():
    return np.uint16(10000 * scene() + np.random.default_rng(1).normal(0, 30, (96, 128)))


def striped(image):
    return np.uint16(image + np.random.default_rng(2).normal(0, 300, image.shape[1]))


def test_stripes_go_and_a_clean_page_of_the_stack_stays():
    truth = photo()
    pages = save("in.tif", np.stack([striped(truth), truth]))
    first, second = records("destripe in.tif -o out.tif")[0]["per_page"]
    (stripes,) = first["stripes"]
    assert stripes["angle"] == 90
    assert 250 < stripes["amplitude"] < 350
    assert second["stripes"] == []
    result = load("out.tif")
    assert result.dtype == np.uint16
    assert psnr(result[0], truth) > psnr(pages[0], truth) + 8
    assert_array_equal(result[1], truth)


def test_the_angle_and_the_mask_limit_what_changes():
    truth = photo()
    image = save("in.tif", striped(truth))
    assert "no stripes" in run("destripe in.tif -o rows.tif --angle 0").stdout
    assert_array_equal(load("rows.tif"), image)
    masked = np.add(*np.indices(image.shape)) < 60
    save("mask.png", np.uint8(masked))
    run("destripe in.tif -o out.tif --mask mask.png")
    result = load("out.tif")
    assert_array_equal(result[masked], image[masked])
    assert psnr(result[~masked], truth[~masked]) > psnr(image[~masked], truth[~masked]) + 8
    save("small.png", np.uint8(masked[1:]))
    assert "128x95" in refusal("destripe in.tif -o bad.tif --mask small.png", status=1)
    assert "--strength" in refusal("destripe in.tif -o bad.tif --strength 500", status=2)
