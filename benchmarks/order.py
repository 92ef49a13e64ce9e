#!/usr/bin/env python3
"""Measures whether a suite's figures are the same alone as after the others in its launch. Two ranks under MPS."""
import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

MATRIX = """
suites: [copy, ipc, mpi, nccl]
matrix: {tasks_per_node: 2, mps: on, cpu_bind: none, nccl_transport: network}
"""


def times_of(launchmatrix: str, *options: str) -> dict[str, float]:
    """Each suite's geometric mean time."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "matrix.yaml").write_text(MATRIX)
        subprocess.run([launchmatrix, "run", Path(folder, "matrix.yaml"), "--runs", folder, *options], check=True, capture_output=True)
        [cell] = json.loads(subprocess.check_output([launchmatrix, "report", folder, "--format", "json"]))["cells"]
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
