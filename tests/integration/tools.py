"""Running programs and builds. Slow builds are kept in WORK from run to run."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = (ROOT / "build-integration").resolve()
WORK.mkdir(exist_ok=True)

os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
os.environ.setdefault("CMAKE_GENERATOR", "Ninja")
os.environ.setdefault("CUDAARCHS", "75")  # with PTX, which any later GPU runs
# For cuobjdump, which a toolkit from PyPI or conda-forge may come without.
os.environ["PATH"] += f"{os.pathsep}{sysconfig.get_path('purelib')}/nvidia/cu13/bin"

needs_cuda = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on the PATH")


def run(*command, status=(0,), cwd=None, **variables):
    """Returns the output. A variable of None is unset."""
    environment = {name: str(value) for name, value in {**os.environ, **variables}.items() if value is not None}
    done = subprocess.run(
        command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    assert done.returncode in status, done.stdout[-8000:]
    return done.stdout


def definitions(**values):
    return [f"-D{name}={value}" for name, value in values.items()]


def build(source, binary, **values):
    run("cmake", "-S", source, "-B", binary, *definitions(**values))
    run("cmake", "--build", binary)
    return Path(binary)


def compiler_flags(prefix):
    (file,) = prefix.rglob("gpuproc.pc")
    flags = run("pkg-config", "--cflags", "--libs", "gpuproc", PKG_CONFIG_PATH=file.parent).split()
    return [*flags, f"-Wl,-rpath,{file.parents[1]}"]
