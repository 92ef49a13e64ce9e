#!/usr/bin/env python3
"""Measures launchmatrix beside the OSU benchmarks and nccl-tests on one GPU, in alternation, under the same launch.

Two ranks, MPS off and on, 8 B to 4 MiB doubling. The peers run with their default iteration counts.
"""
import argparse
import contextlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator

from runs import run_matrix


MATRIX = """
suites: [mpi, nccl]
sizes: 8B..4MiB
matrix: {tasks_per_node: 2, mps: [off, on], cpu_bind: none, nccl_transport: network}
"""
MPIRUN = ["mpirun", "-n", "2", "--bind-to", "none"]
OWN_HOST = ["sh", "-c", 'NCCL_TESTS_DEVICE=0 NCCL_HOSTID=rank$OMPI_COMM_WORLD_RANK$PMI_RANK exec "$@"', "sh"]
OURS = {("mpi", "latency-intra"): "osu_latency", ("mpi", "bandwidth-intra"): "osu_bw",
        ("mpi", "allreduce"): "osu_allreduce", ("nccl", "allreduce"): "all_reduce_perf"}

# Mean microseconds by MPS mode, peer program and size.
Times = dict[tuple[str, str, int], float]


def output_of(command: list, **variables: str) -> str:
    return subprocess.run(command, env={**os.environ, **variables}, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextlib.contextmanager
def mps_daemon(mode: str) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        variables = {"CUDA_MPS_PIPE_DIRECTORY": folder, "CUDA_MPS_LOG_DIRECTORY": folder}
        environment = {**os.environ, **variables}
        if mode == "on":
            subprocess.run(["nvidia-cuda-mps-control", "-d"], env=environment, check=True)
        try:
            yield variables
        finally:
            if mode == "on":
                subprocess.run(["nvidia-cuda-mps-control"], input=b"quit\n", env=environment, check=True)


def run_peers(osu: Path, nccl_tests: Path) -> tuple[float, Times]:
    """The seconds that the launches took, without the daemon's, and their figures."""
    sizes = ["-m", "8:4194304", "-d", "cuda"]
    commands = {"osu_latency": [*sizes, "D", "D"], "osu_bw": [*sizes, "D", "D"], "osu_allreduce": [*sizes, "-T", "mpi_int"],
                "all_reduce_perf": ["-b", "8", "-e", "4M", "-f", "2"]}
    seconds = 0.0
    times: Times = {}
    for mode in ("off", "on"):
        with mps_daemon(mode) as variables:
            for name, options in commands.items():
                is_osu = name.startswith("osu")
                program = next((osu if is_osu else nccl_tests).rglob(name))
                start = time.monotonic()
                text = output_of([*MPIRUN, *([] if is_osu else OWN_HOST), program, *options], **variables)
                seconds += time.monotonic() - start
                for row in (line.split() for line in text.replace("\0", "").splitlines()):
                    if len(row) > 1 and row[0].isdigit() and row[1][0].isdigit():
                        size, figure = int(row[0]), float(row[1 if is_osu else 5])
                        times[mode, name, size] = size / figure if name == "osu_bw" else figure  # MB/s is bytes per µs
    return seconds, times


def run_ours(launchmatrix: str) -> tuple[float, Times]:
    """The seconds from the command to its verdict, and its figures."""
    seconds, cells = run_matrix(launchmatrix, MATRIX)
    return seconds, {(cell["axes"]["mps"], OURS[result["suite"], point["benchmark"]], point["bytes"]): point["mean_us"]
                     for cell in cells for result in cell["results"] for point in result["points"]}


def spread(figures: list[float]) -> float:
    return (max(figures) - min(figures)) / statistics.mean(figures)


def print_agreement(peers: list[Times], ours: list[Times]) -> None:
    print("\nMPS  peer             sizes that agree  median gap  our spread  peer's spread")
    for mode, name in sorted({key[:2] for key in ours[0]}):
        keys = [key for key in ours[0] if key[:2] == (mode, name)]
        theirs = [[run[key] for run in peers] for key in keys]
        own = [[run[key] for run in ours] for key in keys]
        gaps = [statistics.mean(a) / statistics.mean(b) - 1 for a, b in zip(own, theirs)]
        agreeing = sum(abs(gap) <= max(0.03, spread(figures)) for gap, figures in zip(gaps, theirs))
        print(f"{mode:4} {name:16} {agreeing:>10} of {len(keys)}  {statistics.median(gaps):>+10.1%}  "
              f"{statistics.median(map(spread, own)):>10.1%}  {statistics.median(map(spread, theirs)):>13.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--osu", type=Path, required=True, help="a folder with the OSU programs somewhere below it")
    parser.add_argument("--nccl-tests", type=Path, required=True, help="a folder with all_reduce_perf, built with MPI")
    parser.add_argument("--launchmatrix", default="launchmatrix")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--json", type=Path, help="also write every figure here")
    options = parser.parse_args()

    runs: dict[str, list[tuple[float, Times]]] = {"peers": [], "ours": []}
    for _ in range(options.runs):
        runs["peers"].append(run_peers(options.osu, options.nccl_tests))
        runs["ours"].append(run_ours(options.launchmatrix))
        print(f"peers {runs['peers'][-1][0]:.1f} s, launchmatrix {runs['ours'][-1][0]:.2f} s", flush=True)
        if options.json:
            options.json.write_text(json.dumps({side: [[[*key, time] for key, time in times.items()] for _, times in each]
                                                for side, each in runs.items()}))
    peers, ours = (statistics.median(seconds for seconds, _ in runs[side]) for side in ("peers", "ours"))
    print(f"Time to verdict: {ours:.2f} s against {peers:.1f} s, or 1/{peers / ours:.1f}")
    print_agreement(*([times for _, times in runs[side]] for side in ("peers", "ours")))


if __name__ == "__main__":
    main()
