#!/usr/bin/env python3
"""Measures the IPC accumulator on one GPU against a copy, NCCL and MPI_Allreduce. It needs a GPU-aware MPI."""
import sys

from runs import run_matrix

CEILING = """
suites: ipc
sizes: [1KiB, 256MiB]
matrix: {tasks_per_node: [2, 3, 4, 8], mps: on, cpu_bind: none}
"""
LIBRARIES = """
suites: [ipc, mpi, nccl]
benchmarks: [accumulate, allreduce]
sizes: 8B..256MiB
matrix: {tasks_per_node: 2, mps: [on, off], cpu_bind: none, nccl_transport: network}
"""


def cells_of(launchmatrix: str, matrix: str) -> list[tuple[dict, dict]]:
    """Each cell's axes, and its points by suite, benchmark and size."""
    return [(cell["axes"], {(result["suite"], point["benchmark"], point["bytes"]): point
                            for result in cell["results"] for point in result["points"]}) for cell in run_matrix(launchmatrix, matrix)[1]]


def main(launchmatrix: str = "launchmatrix") -> None:
    for axes, points in cells_of(launchmatrix, CEILING):
        rate, ceiling = (points["ipc", name, 256 << 20]["bus_gb_per_s"] for name in ("accumulate", "copy"))
        print(f"{axes['tasks_per_node']} ranks: 1 KiB in {points['ipc', 'accumulate', 1024]['time_us']:.2f} µs; "
              f"256 MiB at {rate:.0f} GB/s, {rate / ceiling:.1%} of the copy's {ceiling:.0f}")
    for axes, points in cells_of(launchmatrix, LIBRARIES):
        leads = sorted((min(points[library, "allreduce", size]["time_us"] for library in ("mpi", "nccl")) / point["time_us"], size)
                       for (suite, _, size), point in points.items() if suite == "ipc")
        print(f"MPS {axes['mps']}: from {leads[0][0]:.2f} times (at {leads[0][1]} B) to {leads[-1][0]:.0f} times (at {leads[-1][1]} B) "
              "as fast as the faster of NCCL and MPI_Allreduce")


if __name__ == "__main__":
    main(*sys.argv[1:])
