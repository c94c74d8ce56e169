"""Which CUDA toolkit the scripts choose, on a machine made of mock programs. tests/integration really downloads one."""

import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
UTILITIES = ["awk", "bash", "dirname", "grep", "ln", "mkdir", "nproc", "paste", "rm", "sed", "sort", "tail", "touch", "tr"]
CODE = {"11.8": [70, 75, 86, 89, 90], "12.0": [70, 75, 86, 89, 90], "13.0": [75, 86, 87, 89, 90, 100, 110, 120, 121]}


class Machine:
    def __init__(self, root):
        self.root = root
        self.variables = {"PATH": f"{root}/bin", "CUDA_PATH": f"{root}/cuda"}
        shutil.copytree(SCRIPTS, root / "scripts")
        (root / "bin").mkdir()
        for name in UTILITIES:
            (root / "bin" / name).symlink_to(shutil.which(name))
        self.program("bin/cmake", 'echo "cmake $* for ${CUDAARCHS:-}"; mkdir -p build; touch build/build.ninja')

    def program(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/usr/bin/env bash\n{text}\n")
        file.chmod(0o755)

    def gpus(self, driver, capabilities):
        lines = f"for gpu in {capabilities}; do [[ $1 == *compute_cap ]] && echo $gpu || echo {driver}.65.06; done"
        self.program("bin/nvidia-smi", lines)

    def toolkit(self, release, folder="cuda"):
        code = " ".join(map(str, CODE[release]))
        version = f"Cuda compilation tools, release {release}, V{release}.88"
        self.program(f"{folder}/bin/nvcc", f"[[ $1 == --version ]] && echo '{version}' || printf 'sm_%s\\n' {code}")

    def run(self, script, *arguments, stdin=subprocess.DEVNULL, status=0):
        command = [self.root / "scripts" / script, *arguments]
        done = subprocess.run(command, env=self.variables, stdin=stdin, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return (done.stdout + done.stderr).replace(f"{self.root}/", "")


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def fresh(machine):
    """A GPU, no toolkit, and a pip that gets part of the way."""
    machine.gpus(580, "8.9")
    machine.program("bin/python3", 'echo "python3 $*"; mkdir -p build-toolkit/packages; exit 1')
    return machine


@pytest.mark.parametrize(
    ("driver", "gpus", "installed", "expected"),
    [
        (None, "", "13.0", "use 75 cuda"),
        (None, "", None, "cpu - there is no CUDA 12 or 13 toolkit, and nvidia-smi finds no GPU"),
        (580, "9.0", "13.0", "use 90 cuda"),
        (580, "12.0 7.5 12.0 6.1", "13.0", "use 75;120 cuda"),
        (580, "7.0", "12.0", "use 70 cuda"),
        (580, "12.0", "12.0", "use 90-virtual cuda"),
        (580, "8.9", None, "download 13.0"),
        (595, "8.9", "11.8", "download 13.0"),
        (580, "7.0 8.6", "13.0", "download 12.9"),
        (550, "8.6", "13.0", "download 12.9"),
        (525, "7.5", None, "download 12.9"),
        (520, "7.5", "12.0", "cpu - the NVIDIA driver is 520, and CUDA 12 needs 525"),
        (580, "6.1", "12.0", "cpu - the GPU is sm_61, and the kernels need sm_70"),
        (580, "N/A", None, "cpu - nvidia-smi does not say which GPU"),
        (540, "8.7", None, "cpu - no CUDA toolkit here suits driver 540 and sm_87; this Jetson needs JetPack's"),
    ],
)
def test_the_choice_suits_the_driver_and_the_gpus(machine, driver, gpus, installed, expected):
    machine.program("bin/micromamba", "exit 1")
    if driver:
        machine.gpus(driver, gpus)
    if installed:
        machine.toolkit(installed)
    assert machine.run("choose-cuda").startswith(expected)


def test_cuda_12_cannot_be_downloaded_without_conda(machine):
    machine.gpus(550, "8.6")
    choice = machine.run("choose-cuda")
    assert choice.startswith("cpu - ")
    assert "micromamba" in choice


def test_a_driver_that_is_not_loaded_is_no_gpu(machine):
    machine.program("bin/nvidia-smi", "echo 'NVIDIA-SMI has failed'; exit 9")
    assert "finds no GPU" in machine.run("choose-cuda")


def test_the_environment_overrules_the_choice(machine):
    machine.gpus(550, "8.6")
    machine.toolkit("12.0")
    machine.toolkit("13.0", "my cuda")
    machine.variables["CUDAToolkit_ROOT"] = f"{machine.root}/my cuda"
    assert machine.run("choose-cuda").startswith("cpu - my cuda/bin/nvcc, which the environment names")
    machine.variables["CUDAARCHS"] = "90;120"
    assert machine.run("choose-cuda") == "use 90;120 my cuda\n"


def test_setup_says_what_it_downloads_and_survives_a_failure(fresh):
    said = fresh.run("setup")
    for words in "CUDA 13.0", "GB", "GPUPROC_DOWNLOAD_CUDA=0", "pip install", "going on without CUDA":
        assert words in said
    assert not (fresh.root / "build-toolkit").exists()


def test_the_download_can_be_declined_beforehand(fresh):
    fresh.variables["GPUPROC_DOWNLOAD_CUDA"] = "0"
    assert "pip install" not in fresh.run("setup")
    assert "GPUPROC_DOWNLOAD_CUDA=0 declines" in fresh.run("build")


@pytest.mark.parametrize(("reply", "downloads"), [(b"n\n", False), (b"\n", True)])
def test_a_terminal_is_asked(fresh, reply, downloads):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, reply)
    said = fresh.run("setup", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert "Go on?" in said
    assert ("pip install" in said) == downloads


def test_an_unknown_release_is_refused(machine):
    assert "usage" in machine.run("download-cuda", "11.8", status=2)


def test_a_cpu_build_says_why_until_a_toolkit_comes(fresh):
    assert "-DGPUPROC_CUDA=OFF" in fresh.run("build")
    assert "for the CPU alone: no CUDA toolkit here suits driver 580 and sm_89" in fresh.run("build")
    fresh.toolkit("13.0", "build-toolkit/cuda")
    assert "pip install" not in fresh.run("setup")
    said = fresh.run("build")
    assert "-DCUDAToolkit_ROOT=build-toolkit/cuda for 89" in said
    assert "CPU alone" not in said
