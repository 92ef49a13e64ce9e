"""Every benchmark and NCCL type passes on a healthy GPU, and gives a figure for every size."""
import json
import subprocess

import pytest
from conftest import BIN, NCCL_BENCHMARKS, NCCL_TYPES, TWO_RANKS, measured, need, results_of

SIZES = [1024, 24 << 10, 4 << 20]
NCCL_SERIES = [name + suffix for name in NCCL_BENCHMARKS for suffix in ("", "-half", "-bfloat16")]


@pytest.mark.parametrize("suite, benchmarks, series", [
    ("copy", ["host-to-device", "device-to-host", "on-device"], ["host-to-device", "device-to-host", "on-device"]),
    ("mpi", ["latency", "bandwidth", "bidirectional", "allreduce"], ["latency-intra", "bandwidth-intra", "bidirectional-intra", "allreduce"]),
    ("nccl", NCCL_BENCHMARKS, NCCL_SERIES)])
def test_every_benchmark_is_measured(run, suite, benchmarks, series):
    [result] = results_of(run(suites=suite, benchmarks=benchmarks, nccl_types=NCCL_TYPES, sizes=SIZES, matrix=TWO_RANKS))
    assert result["status"] == "pass"
    assert measured(result) == {(name, size) for name in series for size in SIZES}


def test_the_accumulator_works_between_processes_with_and_without_mps(run):
    results = results_of(run(suites="ipc", sizes=SIZES, matrix={"tasks_per_node": [2, 5], "mps": ["off", "on"]}))
    assert [result["status"] for result in results] == ["pass"] * 4
    for result in results:
        assert measured(result) == {(name, size) for name in ("accumulate", "copy") for size in SIZES}


def test_nccl_passes_over_its_peer_to_peer_path(run):
    nccl = json.loads(subprocess.check_output([BIN / "launchmatrix-worker", "--describe"]))["software"]["nccl"]
    need([int(part) for part in nccl.split(".")] >= [2, 30], "NCCL 2.30, which allows two ranks on one GPU; LD_LIBRARY_PATH selects it")
    [result] = results_of(run(suites="nccl", benchmarks=NCCL_BENCHMARKS, nccl_types=NCCL_TYPES, sizes=SIZES,
                              env={"shared": {"NCCL_MULTI_RANK_GPU_ENABLE": 1}}, matrix={"tasks_per_node": 2, "mps": "on", "env": "shared"}))
    assert result["status"] == "pass"
    assert {label.split("/")[0] for label in result["labels"] if "/" in label} == {"P2P"}
    assert measured(result) == {(name, size) for name in NCCL_SERIES for size in SIZES}


def test_the_eigenvalues_are_right(run):
    assert [result["status"] for result in results_of(run(suites="eigen", matrix={}))] == ["pass"]
