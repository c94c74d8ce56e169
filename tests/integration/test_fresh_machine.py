"""A machine with a driver and a GPU, as a mock nvidia-smi tells it, and no toolkit in sight."""

import os
import re
import shutil
from pathlib import Path

import pytest
from tools import run

# In a mount namespace, so that nothing outside the command sees the change.
HIDE_TOOLKITS = 'for cuda in /usr/local/cuda*/; do [ ! -d $cuda ] || mount -t tmpfs none $cuda || exit; done; exec "$@"'


@pytest.mark.parametrize(("driver", "gpu", "release"), [("580.65.06", "9.0", "13.0"), ("550.54.15", "7.0", "12.9")])
def test_the_scripts_download_a_toolkit_and_build_with_it(git_url, driver, gpu, release):
    if release.startswith("12") and not shutil.which("micromamba"):
        pytest.skip("micromamba is not on the PATH")
    run("git", "clone", git_url, "checkout")
    checkout = Path("checkout").absolute()
    mock = Path("mock/nvidia-smi").absolute()
    mock.parent.mkdir()
    mock.write_text(f'#!/bin/sh\ncase "$1" in *compute_cap) echo {gpu} ;; *) echo {driver} ;; esac\n')
    mock.chmod(0o755)
    variables = {name: None for name in os.environ if "CUDA" in name} | {"PATH": f"{mock.parent}:{os.environ['PATH']}"}

    def there(*command):
        namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE_TOOLKITS, "sh"]
        return run(*namespace, *command, cwd=checkout, **variables)

    assert f"CUDA {release} compiler" in there("scripts/setup")
    assert there("scripts/choose-cuda") == f"use {gpu.replace('.', '')} {checkout}/build-toolkit/cuda\n"
    assert "download" not in there("scripts/setup")

    assert f"gpuproc: CUDA {release}" in there("scripts/build", "gpuproc_cli")
    assert f" {release}" in there("build/bin/gpuproc", "info")
    assert re.search(rf"libcufft\S* => {checkout}/build-toolkit/", there("ldd", "build/bin/gpuproc"))
    assert f"gpuproc: CUDA {release}" in there("cmake", "--preset", "release")
