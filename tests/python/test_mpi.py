"""The MPI sample, on two ranks and on one."""

import os
import subprocess
import sys
from pathlib import Path

import gpuproc
import numpy as np
import oracles
from numpy.testing import assert_allclose

SAMPLE = Path(__file__).resolve().parents[2] / "samples/python/mpi_running_dft.py"
# Containers run as root, and may have a single core.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


def test_two_ranks_give_what_one_process_does(tmp_path):
    frames = oracles.noise(301, 24, 32, dtype=np.uint16)
    np.save(tmp_path / "frames.npy", frames)

    def run(ranks):
        command = ["mpirun", "-np", str(ranks), sys.executable, SAMPLE, "frames.npy", "fields.npy", "--dt", "0.01"]
        command += ["--frequencies", "5", "12.5"]
        report = subprocess.check_output(command, cwd=tmp_path, env=OPEN_MPI | dict(os.environ), text=True, timeout=60)
        return report, np.load(tmp_path / "fields.npy")

    report, split = run(2)
    assert f"rank 1: frames 150 to 301 on {'cuda' if gpuproc.cuda_usable() else 'cpu'}" in report
    expected = oracles.running_dft(frames, [5, 12.5], 0.01)
    tolerance = 2e-6 * abs(expected).max()
    assert_allclose(split, run(1)[1], atol=tolerance, rtol=0)
    assert_allclose(split, expected, atol=tolerance, rtol=0)
