"""The shared library: what it exports, unloading it, and what it tells a profiler."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from tools import HERE, compiler_flags, needs_cuda, run


@pytest.fixture
def plugin(prefix):
    run("c++", "-std=c++17", "-shared", "-fPIC", HERE / "plugin.cpp", "-o", "plugin.so", *compiler_flags(prefix))
    return Path("plugin.so").absolute()


def test_the_soname_has_a_version_and_only_the_public_api_is_exported(prefix):
    (library,) = prefix.rglob("libgpuproc.so")
    assert "soname: [libgpuproc.so.1.2]" in run("readelf", "--dynamic", library)
    headers = "".join(path.read_text() for path in prefix.rglob("*.hpp"))
    declared = set(re.findall(r"CV_EXPORTS [^({]*?(\w+)(?:\(| \{| : )", headers))
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library).splitlines()
    pattern = r"^(?:[a-z ]+ for )?cv::gpuproc::(\w+).*"
    assert {re.sub(pattern, r"\1", symbol) for symbol in symbols} == declared - {"Executor"}  # which is all inline


def test_it_can_be_loaded_and_unloaded(plugin):
    assert run(sys.executable, HERE / "load_and_unload.py", plugin).count("unloaded") == 3


@needs_cuda
def test_nvtx_ranges_name_each_operation(plugin):
    include = Path(shutil.which("nvcc")).resolve().parents[1] / "include"
    run("c++", "-shared", "-fPIC", "-isystem", include, HERE / "nvtx_printer.cpp", "-o", "printer.so")
    output = run(sys.executable, HERE / "load_and_unload.py", plugin, NVTX_INJECTION64_PATH=Path.cwd() / "printer.so")
    for name in "resize", "bandStop", "dft", "walsh", "deconvolve", "solveCirculant", "RunningDft::add":
        assert f"<{name}></>" in output
