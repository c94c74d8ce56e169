"""A user's project finds, fetches or unpacks gpuproc."""

import re
from pathlib import Path

import pytest
from tools import ROOT, build, compiler_flags, needs_cuda, run

AGREES = "differs from cv::resize by 0"


def test_find_package_needs_no_cuda_language(prefix, project):
    binary = build(project, "binary", CMAKE_PREFIX_PATH=prefix)
    assert AGREES in run(binary / "thumbnail")
    assert "CUDA" not in (binary / "CMakeCache.txt").read_text()


@pytest.mark.parametrize(("wanted", "status"), [("1.0", 0), ("1.99", 1), ("0.9", 1)])
def test_find_package_serves_earlier_minor_releases_alone(prefix, project, wanted, status):
    lists = project / "CMakeLists.txt"
    lists.write_text(re.sub(r"gpuproc [\d.]+ REQUIRED", f"gpuproc {wanted} REQUIRED", lists.read_text()))
    message = run("cmake", "-S", project, "-B", "binary", f"-DCMAKE_PREFIX_PATH={prefix}", status=[status])
    assert (f'requested version "{wanted}"' in " ".join(message.split())) == bool(status)


def test_find_package_refuses_another_release_of_opencv(prefix, project):
    lists = project / "CMakeLists.txt"
    other = "add_library(opencv_core INTERFACE)\nset(OpenCV_VERSION 3.4.0)\nset(OpenCV_VERSION_MAJOR 3)\n"
    lists.write_text(lists.read_text().replace("if(GPUPROC_URL)", other + "if(GPUPROC_URL)"))
    message = run("cmake", "-S", project, "-B", "binary", f"-DCMAKE_PREFIX_PATH={prefix}", status=[1])
    assert "but this project uses OpenCV 3.4.0" in " ".join(message.split())


def test_fetch_content_builds_the_library_alone(git_url, project):
    binary = build(project, "binary", GPUPROC_URL=git_url)
    assert AGREES in run(binary / "thumbnail")
    assert [path for path in binary.rglob("bin/gpuproc*")] == []
    assert "-ffp-contract" not in run("ninja", "-C", binary, "-t", "commands", "thumbnail").splitlines()[-2]


def test_pkg_config(prefix, project):
    run("c++", "-std=c++17", project / "thumbnail.cpp", "-o", "thumbnail", *compiler_flags(prefix))
    assert AGREES in run("./thumbnail")


@pytest.mark.parametrize("generator", ["TGZ", "DEB"])
def test_the_packaged_program_runs(release, generator):
    run("cpack", "-G", generator, "--config", release / "CPackConfig.cmake", "-B", Path.cwd() / "packages")
    (package,) = Path("packages").glob("gpuproc*")
    if generator == "DEB":
        assert "libopencv-core" in run("dpkg-deb", "--field", package, "Depends")
        run("dpkg", "--simulate", "--install", package)
        run("dpkg-deb", "--extract", package, "root")
    else:
        run("tar", "--extract", "--file", package, "--one-top-level=root")
    (program,) = Path.cwd().glob("root/*/bin/gpuproc")
    assert re.search(rf"libgpuproc\.so[.\d]+ => {Path.cwd()}/root/", run("ldd", program))
    solution = run(program, "circulant", "--column", "2,2,4", "--solve", "1,2,3")
    assert [float(word) for word in solution.split()] == pytest.approx([0.75, -0.25, 0.25])


@needs_cuda
def test_a_release_has_code_for_every_generation_and_ptx():
    kernel = "CMakeFiles/gpuproc_objects.dir/src/gpu/trial_kernel.cu.o"
    run("cmake", "-S", ROOT, "-B", ".", "--preset", "release", CUDAARCHS=None)
    run("ninja", kernel)
    built = {int(number) for number in re.findall(r"sm_(\d+)\.cubin", run("cuobjdump", "--list-elf", kernel))}
    thor = 110  # it exists only on aarch64, which test_aarch64.py checks
    for gpu in set(map(int, re.findall(r"sm_(\d+)", run("nvcc", "--list-gpu-code")))) - {thor}:
        assert gpu < 70 or any(code // 10 == gpu // 10 and code <= gpu for code in built), gpu
    assert f"sm_{max(built)}.ptx" in run("cuobjdump", "--list-ptx", kernel)


def test_the_build_without_cuda_passes_its_tests_and_links_no_cuda():
    # Precompiled headers would hide a missing #include.
    settings = ["-DGPUPROC_WARNINGS_AS_ERRORS=ON", "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON"]
    run("cmake", "--preset", "cpu", *settings, cwd=ROOT)
    run("cmake", "--build", ROOT / "build-cpu")
    run("ctest", "--test-dir", ROOT / "build-cpu", "--output-on-failure", "--no-tests=error", GPUPROC_REQUIRE_GPU=None)
    assert "libcu" not in run("readelf", "--dynamic", ROOT / "build-cpu/lib/libgpuproc.so")
