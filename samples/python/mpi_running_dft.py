"""Splits a record's frames among MPI ranks, and adds up their running DFTs. Start it with mpirun."""

import argparse

import gpuproc
import numpy as np
from mpi4py import MPI


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", help="a .npy file of shape (N, H, W), which every rank can read")
    parser.add_argument("fields", help="the .npy file to write: a complex field for each frequency")
    parser.add_argument("--dt", type=float, required=True)
    parser.add_argument("--frequencies", type=float, nargs="+", required=True)
    arguments = parser.parse_args()

    world = MPI.COMM_WORLD
    rank_on_host = world.Split_type(MPI.COMM_TYPE_SHARED).Get_rank()
    if gpus := gpuproc.cuda_info().device_count:
        gpuproc.set_device(rank_on_host % gpus)

    frames = np.load(arguments.frames, mmap_mode="r")
    first, last = (len(frames) * rank // world.size for rank in (world.rank, world.rank + 1))
    dft = gpuproc.RunningDft(frames.shape[1:], arguments.frequencies, arguments.dt, first_frame=first)
    for frame in frames[first:last]:
        dft.add(frame)
    sums = dft.export_sums()
    total = np.empty_like(sums)
    world.Reduce(sums, total, MPI.SUM)

    print(f"rank {world.rank}: frames {first} to {last} on {dft.backend}")
    if world.rank == 0:
        parts = total.reshape(-1, 2, *frames.shape[1:])
        np.save(arguments.fields, parts[:, 0] + 1j * parts[:, 1])


if __name__ == "__main__":
    main()
