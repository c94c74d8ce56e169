"""The Python package as pip builds it from a git URL, on the emulated GPU, and as scripts/make-wheel packs it."""

import os
import re
import sys
from pathlib import Path

import pytest
from tools import ROOT, WORK, needs_cuda, run

PYTHON = (sys.executable, "-B", "-m")
PYTEST = ("-B", "-m", "pytest", "-q", "-p", "no:cacheprovider")


@pytest.fixture(scope="module")
def _installed(git_url):
    run(*PYTHON, "pip", "install", "--force-reinstall", "--no-deps", f"git+{git_url}")


@pytest.mark.usefixtures("_installed")
def test_the_package_passes_its_tests():
    assert " passed" in run(sys.executable, *PYTEST, ROOT / "tests/python")


@pytest.mark.usefixtures("_installed")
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


@needs_cuda
def test_foreign_gpu_arrays_work_on_the_emulator():
    flags = "-DGPUPROC_CUDA=EMULATED -DCMAKE_CXX_FLAGS_RELEASE=-Og"
    build = {"SKBUILD_BUILD_DIR": WORK / "python-emulated", "CMAKE_ARGS": flags}
    run(*PYTHON, "pip", "install", "--no-deps", "--target", "site", ROOT, **build)
    report = run(sys.executable, *PYTEST, "-k", "not jax", ROOT / "tests/python/test_protocols.py", PYTHONPATH="site")
    assert " passed" in report
    assert "skipped" not in report


@needs_cuda
@pytest.mark.parametrize(
    ("nvidia_smi", "expected"),
    [
        ('case "$1" in *compute_cap) echo 8.6; echo 9.0 ;; *) echo 580.65.06 ;; esac', "86;90"),
        ("exit 9", ".*80-real.*"),
    ],
)
def test_pip_compiles_for_the_machines_gpus_or_else_for_all(nvidia_smi, expected):
    mock = Path("nvidia-smi").absolute()
    mock.write_text(f"#!/bin/sh\n{nvidia_smi}\n")
    mock.chmod(0o755)
    # There is no such target, so it stops after configuring.
    settings = ["--config-settings", "build.targets=none", "-v", "--no-deps"]
    variables = {"CUDAARCHS": None, "PATH": f"{mock.parent}:{os.environ['PATH']}"}
    report = run(*PYTHON, "pip", "wheel", *settings, ROOT, status=[1], **variables)
    assert re.search(f"for architectures {expected}\n", report)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """The Python of an environment that has only the wheel and what pip brings for it."""
    dist, folder = map(tmp_path_factory.mktemp, ["dist", "clean"])
    run(ROOT / "scripts/make-wheel", dist, PYTHON=sys.executable)
    (wheel,) = dist.glob("*manylinux*.whl")
    run(*PYTHON, "venv", folder)
    run(folder / "bin/pip", "install", wheel)
    return folder / "bin/python"


@needs_cuda
def test_the_wheel_loads_no_toolkit_and_no_opencv(clean):
    script = "import gpuproc; assert gpuproc.dft([1, 2])[0] == 3; print(open('/proc/self/maps').read())"
    maps = run(clean, "-c", script, PATH="", LD_LIBRARY_PATH=None)
    (loaded,) = set(re.findall(r"/\S*lib(?:cufft|cudart|opencv)\S*", maps))
    assert "cufft" in loaded
    assert Path(loaded).is_relative_to(clean.parents[1])


@needs_cuda
@pytest.mark.parametrize("release", [4, 5])
def test_the_wheel_passes_the_tests_beside_cv2(clean, release):
    run(clean, "-m", "pip", "install", f"opencv-python-headless=={release}.*", "pillow", "pytest", "scikit-image")
    image = "numpy.arange(240, dtype='uint8').reshape(12, 20)"
    check = f"print((gpuproc.resize({image}, (9, 7)) == cv2.resize({image}, (9, 7))).all())"
    for modules in "cv2, gpuproc", "gpuproc, cv2":
        assert run(clean, "-c", f"import numpy, {modules}; {check}") == "True\n"
    samples = [f"--ignore={ROOT}/tests/python/test_{name}.py" for name in ("dask", "mpi")]
    assert " passed" in run(clean, *PYTEST, *samples, ROOT / "tests/python", GPUPROC_REQUIRE_GPU=None)
