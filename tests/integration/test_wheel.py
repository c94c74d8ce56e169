"""pip builds a wheel from a git URL, auditwheel makes it portable, and the package's own tests use that."""

import sys
from pathlib import Path

import pytest
from tools import ROOT, run

PYTHON = (sys.executable, "-B", "-m")


@pytest.fixture(scope="module", autouse=True)
def _installed(git_url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(*PYTHON, "pip", "wheel", "--no-deps", "--wheel-dir", folder, f"git+{git_url}")
    run(*PYTHON, "auditwheel", "repair", "--exclude", "libcufft*", *folder.glob("*.whl"), cwd=folder)
    run(*PYTHON, "pip", "uninstall", "--yes", "gpuproc")
    run(*PYTHON, "pip", "install", *folder.glob("wheelhouse/*.whl"))


def test_the_package_passes_its_tests():
    assert " passed" in run(*PYTHON, "pytest", "-q", "-p", "no:cacheprovider", ROOT / "tests/python")


@pytest.mark.parametrize("modules", ["cv2, gpuproc", "gpuproc, cv2"])
def test_it_lives_beside_cv2_in_either_order(modules):
    image = "numpy.arange(240, dtype='uint8').reshape(12, 20)"
    check = f"print((gpuproc.resize({image}, (9, 7)) == cv2.resize({image}, (9, 7))).all())"
    assert run(sys.executable, "-c", f"import numpy, {modules}; {check}") == "True\n"


def test_the_stubs_pass_the_samples_and_catch_a_mistake():
    run(*PYTHON, "mypy", "--strict", "--ignore-missing-imports", "--allow-untyped-calls", ROOT / "samples/python")
    Path("user.py").write_text(
        "import gpuproc, numpy\n"
        "reveal_type(gpuproc.resize(numpy.zeros((4, 4)), (2, 2)))\n"
        "gpuproc.walsh(numpy.zeros((4, 4)), order='random')\n"
    )
    report = run(*PYTHON, "mypy", "user.py", status=[1])
    assert 'Revealed type is "numpy.ndarray' in report
    assert 'Argument "order" to "walsh" has incompatible type' in report
    assert "Found 1 error" in report
