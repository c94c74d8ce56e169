"""gpuproc as an extra module of an OpenCV that is built with CUDA."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from tools import HERE, ROOT, WORK, build, needs_cuda, run

pytestmark = needs_cuda

PACKAGE = "opencv-contrib-python-headless"
UNUSED = """IPP ITT OPENCL CUBLAS CUFFT CUDNN NVCUVID NVCUVENC LAPACK EIGEN ADE PROTOBUF FLATBUFFERS FFMPEG GSTREAMER
GTK V4L VA VA_INTEL 1394 VTK OPENEXR OPENJPEG JASPER WEBP AVIF TIFF JPEG OBSENSOR"""


@pytest.fixture(scope="module")
def _npp_headers():
    """OpenCV's core includes npp.h but calls nothing in it. A toolkit from PyPI or conda-forge may come without NPP."""
    folder = WORK / "npp"
    if not folder.exists():
        run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, "nvidia-npp==13.0.*")
    (header,) = folder.rglob("npp.h")
    with pytest.MonkeyPatch.context() as patch:
        # Compilers search this after the toolkit's own headers.
        patch.setenv("CPLUS_INCLUDE_PATH", str(header.parent), prepend=os.pathsep)
        yield


@pytest.fixture(scope="module")
def opencv(tmp_path_factory, _npp_headers):
    source = WORK / "opencv-source"
    if not source.exists():
        folder = tmp_path_factory.mktemp("download")
        download = ["download", "--no-deps", "--no-build-isolation", "--no-binary", PACKAGE, f"{PACKAGE}==4.14.*"]
        run(sys.executable, "-m", "pip", *download, cwd=folder)
        run("tar", "--extract", "--file", *folder.glob("*.tar.gz"), "--strip-components=1", f"--one-top-level={source}")
    # Debian links its own NumPy's headers into Python's, where they would hide this environment's.
    headers = WORK / "python-headers"
    shutil.copytree(sysconfig.get_path("include"), headers, ignore=shutil.ignore_patterns("numpy"), dirs_exist_ok=True)
    prefix = WORK / "module-installed"
    binary = build(
        source / "opencv",
        WORK / "module",
        OPENCV_EXTRA_MODULES_PATH=f"{source}/opencv_contrib/modules/cudev;{ROOT}/modules",
        BUILD_LIST="gpuproc,cudev,python3",
        BUILD_TESTS="OFF",
        BUILD_PERF_TESTS="OFF",
        BUILD_opencv_apps="OFF",
        CMAKE_BUILD_TYPE="Release",
        CMAKE_INSTALL_PREFIX=prefix,
        CPU_DISPATCH="SSE4_1;AVX2",
        WITH_CUDA="ON",
        ENABLE_CUDA_FIRST_CLASS_LANGUAGE="ON",
        CMAKE_CUDA_ARCHITECTURES=os.environ["CUDAARCHS"],
        PYTHON3_EXECUTABLE=sys.executable,
        PYTHON3_INCLUDE_DIR=headers,
        PYTHON3_LIBRARY=f"{sysconfig.get_config_var('LIBDIR')}/libpython{sysconfig.get_python_version()}.so",
        OPENCV_PYTHON3_INSTALL_PATH="python",
        **{f"WITH_{name}": "OFF" for name in UNUSED.split()},
    )
    run("cmake", "--install", binary)
    return prefix


def test_cpp_uses_it_as_any_other_module(opencv):
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(user LANGUAGES CXX)
        find_package(OpenCV REQUIRED COMPONENTS gpuproc)
        link_libraries(${{OpenCV_LIBS}})
        add_executable(thumbnail {ROOT}/samples/cmake/thumbnail.cpp)
        add_executable(with_opencv_cuda {ROOT}/samples/with_opencv_cuda.cpp)
    """)
    binary = build(".", "binary", CMAKE_PREFIX_PATH=opencv)
    assert "differs from cv::resize by 0" in run(binary / "thumbnail")
    run(binary / "with_opencv_cuda", status=[0] if os.environ.get("GPUPROC_REQUIRE_GPU") == "1" else [0, 77])


def test_python_has_cv2_gpuproc(opencv):
    tests = ["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", HERE / "check_cv2.py"]
    assert " passed" in run(sys.executable, *tests, PYTHONPATH=f"{opencv}/python:{ROOT}/tests/python")
