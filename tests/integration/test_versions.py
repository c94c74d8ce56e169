"""The everyday tests with conda-forge's OpenCV. The two builds also cover the ends of the range of CUDA and of GPUs."""

import pytest
from tools import ROOT, WORK, definitions, needs_cuda, run


def environment(opencv, cuda):
    conda = WORK / f"opencv-{opencv}"
    if not conda.exists():
        options = ["--yes", "--prefix", conda, "--channel", "conda-forge"]
        toolkit = [f"cuda-version={cuda}", "cuda-nvcc-impl", "cuda-cudart-static", "libcufft-dev"] if cuda else []
        run("micromamba", "create", *options, f"libopencv={opencv}", "cmake", *toolkit)
        if cuda:
            run("micromamba", "install", *options, "--no-deps", "cuda-nvtx-dev=12.4")  # headers alone, and none older
    return conda


@needs_cuda
@pytest.mark.parametrize(("opencv", "cuda", "architecture"), [("4.13", "12.1", 70), ("5.0", None, 120)])
def test_other_releases_of_opencv_and_cuda(opencv, cuda, architecture):
    conda = environment(opencv, cuda)
    binary = ROOT / f"build-opencv-{opencv}"
    settings = definitions(
        CMAKE_PREFIX_PATH=conda,
        CMAKE_CUDA_ARCHITECTURES=architecture,
        GPUPROC_CUDA="ON",
        GPUPROC_BUILD_BENCHMARKS="OFF",
        GPUPROC_WARNINGS_AS_ERRORS="ON",
        **{"CUDAToolkit_ROOT": conda / "targets/x86_64-linux", "CMAKE_CUDA_COMPILER": conda / "bin/nvcc"}
        if cuda
        else {},
    )
    # That OpenCV needs the newer C++ runtime that lies beside it.
    linking = f"-L{conda}/lib -Wl,-rpath,{conda}/lib"
    run(conda / "bin/cmake", "--preset", "default", "-B", binary, *settings, cwd=ROOT, LDFLAGS=linking)
    run(conda / "bin/cmake", "--build", binary)
    info = run(binary / "bin/gpuproc", "info")
    assert f" {opencv}." in info
    assert not cuda or f" {cuda}" in info
    # The GPU, if there is one, need not be able to run that architecture.
    testing = [conda / "bin/ctest", "--test-dir", binary, "--output-on-failure", "--no-tests=error"]
    run(*testing, GPUPROC_REQUIRE_GPU=None)
