#!/usr/bin/env python3
"""Measures whether a suite's figures are the same alone as after the others in its launch. Two ranks under MPS."""
import argparse
import statistics

from runs import run_matrix

MATRIX = """
suites: [copy, ipc, mpi, nccl]
matrix: {tasks_per_node: 2, mps: on, cpu_bind: none, nccl_transport: network}
"""


def times_of(launchmatrix: str, *options: str) -> dict[str, float]:
    """Each suite's geometric mean time."""
    _, [cell] = run_matrix(launchmatrix, MATRIX, *options)
    return {result["suite"]: statistics.geometric_mean(point["time_us"] for point in result["points"] if not point["skipped"])
            for result in cell["results"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launchmatrix", default="launchmatrix")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for _ in range(options.runs):
        together = times_of(options.launchmatrix)
        for suite in ("ipc", "mpi", "nccl"):
            alone = times_of(options.launchmatrix, f"--only=suite={suite}")[suite]
            print(f"{suite:5} {alone:.2f} µs alone, {together[suite]:.2f} µs after the others", flush=True)


if __name__ == "__main__":
    main()
