"""A Jetson's build, cross-compiled with CUDA, and run on the CPU under qemu."""

import platform
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from tools import HERE, ROOT, WORK, definitions, run

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="this cross-compiles from x86-64")

FILES = HERE / "aarch64"
LIBRARIES = "usr/lib/aarch64-linux-gnu"


@pytest.fixture(scope="module")
def sysroot():
    folder = WORK / "aarch64-root"
    if not (folder / LIBRARIES).exists():
        shutil.rmtree(folder, ignore_errors=True)
        options = ["--variant=extract", "--architectures=arm64", "--skip=check/qemu"]
        packages = "--include=libopencv-imgproc-dev,libgtest-dev,libc6-dev"
        run("mmdebstrap", *options, packages, platform.freedesktop_os_release()["VERSION_CODENAME"], folder)
        # These would lead out of the folder.
        for link in (folder / LIBRARIES).iterdir():
            if link.is_symlink() and (target := link.readlink()).is_absolute():
                link.unlink()
                link.symlink_to(folder / target.relative_to("/"))
    return folder


@pytest.fixture(scope="module")
def toolkit():
    """This machine's nvcc, with the libraries for aarch64."""
    folder = WORK / "aarch64-cuda/nvidia/cu13"
    if not (folder / "lib64").exists():
        install = [sys.executable, "-m", "pip", "install", "--upgrade", "--only-binary", ":all:", "--target"]
        run(*install, WORK / "aarch64-cuda", "cuda-toolkit[nvcc,cccl,nvvm,crt,nvtx]==13.0.*")
        run(*install, "arm", "--platform", "manylinux2014_aarch64", "cuda-toolkit[cudart,cufft]==13.0.*", cwd=WORK)
        shutil.copytree(WORK / "arm/nvidia/cu13", folder, dirs_exist_ok=True)
        shutil.rmtree(WORK / "arm")
        for name in "libcudart.so", "libcufft.so":
            (folder / "lib" / name).symlink_to(*folder.glob(f"lib/{name}.*"))
        (folder / "lib64").symlink_to("lib")
    return folder


def configure(binary, sysroot, toolkit, architectures, **values):
    settings = definitions(CMAKE_SYSROOT=sysroot, CUDAToolkit_ROOT=toolkit, GPUPROC_CUDA="ON", **values)
    settings += definitions(GPUPROC_BUILD_APPS="OFF", GPUPROC_INSTALL="OFF", GPUPROC_WARNINGS_AS_ERRORS="ON")
    toolchain = ["--toolchain", FILES / "toolchain.cmake"]
    return run("cmake", "-S", ROOT, "-B", binary, *toolchain, *settings, CUDAARCHS=architectures)


def test_a_release_has_code_for_orin_and_thor(sysroot, toolkit):
    report = configure(".", sysroot, toolkit, None)
    assert {"87-real", "110-real"} <= set(re.search(r"for architectures (.*)", report)[1].split(";"))
    run("ninja", "CMakeFiles/gpuproc_objects.dir/src/gpu/trial_kernel.cu.o")


def test_the_cpu_tests_pass(sysroot, toolkit):
    binary = WORK / "aarch64"
    configure(binary, sysroot, toolkit, "87-real", GPUPROC_BUILD_TESTS="ON")
    run("cmake", "--build", binary)
    assert "AArch64" in run("readelf", "--file-header", binary / "lib/libgpuproc.so")
    print(run("ctest", "--test-dir", binary, "--verbose", "--no-tests=error", GPUPROC_REQUIRE_GPU=None))


def test_opencvs_resize_differs_from_x86s_as_the_docs_say(sysroot):
    def survey(folder, compiler, runner):
        Path(folder).mkdir()
        run(*compiler, "-std=c++17", FILES / "resize_survey.cpp", "-lopencv_core", "-lopencv_imgproc", "-o", "survey")
        run(*runner, Path("survey").absolute(), cwd=folder)
        return {file.name: np.fromfile(file) for file in sorted(Path(folder).iterdir())}

    x86 = survey("x86", ["g++", "-I/usr/include/opencv4"], [])
    arm = survey(
        "arm",
        ["aarch64-linux-gnu-g++", f"--sysroot={sysroot}", "-I=/usr/include/opencv4", "-Wl,--allow-shlib-undefined"],
        ["qemu-aarch64", "-L", sysroot, "-E", f"LD_LIBRARY_PATH=/{LIBRARIES}/blas:/{LIBRARIES}/lapack"],
    )
    # By interpolation, for 8U, 16U, 16S, 32F and 64F.
    bounds = {
        0: [0, 0, 0, 0, 0],
        1: [0, 1, 1, 2e-7, 2e-14],
        2: [1, 1, 1, 2e-6, 2e-6],
        3: [1, 1, 1, 4e-7, 2e-14],
        4: [0, 1, 1, 4e-7, 2e-14],
        5: [0, 0, 0, 2e-7, 2e-14],
    }
    for interpolation, row in bounds.items():
        for depth, bound in zip(["8U", "16U", "16S", "32F", "64F"], row, strict=True):
            name = f"{interpolation}-CV_{depth}"
            assert abs(arm[name] - x86[name]).max() <= bound, name
