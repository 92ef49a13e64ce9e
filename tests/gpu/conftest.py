"""Runs the built launchmatrix on this machine's first GPU, with the MPI, NCCL and MPS that are loaded."""
import json
import os
import subprocess
from pathlib import Path

import pytest

BIN = Path(os.environ["LAUNCHMATRIX_BIN"])
TESTS = BIN.parent / "tests"


def need(condition, what):
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs " + what)


@pytest.fixture
def run(tmp_path):
    """Runs a matrix whose cells are all on the first GPU, and gives the JSON report once the exit code is `code`."""
    def run(code=0, worker=BIN / "launchmatrix-worker", **matrix):
        matrix["matrix"] = {"cpu_bind": "none", "mask": "0", **matrix["matrix"]}
        (tmp_path / "matrix.yaml").write_text(json.dumps({"precision": "50%", "timeout": "120s", **matrix}))
        done = subprocess.run([BIN / "launchmatrix", "run", "matrix.yaml", "--worker", worker], cwd=tmp_path, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        need("mpi-not-gpu-aware" not in done.stdout, "a CUDA-aware MPI")
        assert done.returncode == code, done.stdout
        return json.loads(subprocess.check_output([BIN / "launchmatrix", "report", "--format", "json"], cwd=tmp_path))
    return run


def results_of(report):
    return [result for cell in report["cells"] for result in cell["results"]]


def measured(result):
    return {(point["benchmark"], point["bytes"]) for point in result["points"] if not point.get("skipped")}


NCCL_BENCHMARKS = ["allreduce", "all-gather", "reduce-scatter", "all-to-all", "broadcast"]
NCCL_TYPES = ["float", "half", "bfloat16"]
WORDS_IN_3KIB = 384  # the size that is timed with a planted bit; no check has a multiple of this length
# Ranks that share a GPU run at the same time only under MPS, and NCCL takes them only through its network path.
TWO_RANKS = {"tasks_per_node": 2, "mps": "on", "nccl_transport": "network"}


def assert_wrong_result(report, *texts):
    [result] = results_of(report)
    assert (result["status"], result["findings"][0]["cause"]) == ("fail", "wrong-result"), result
    for text in texts:
        assert text in result["findings"][0]["evidence"]


def plant(run, multiple, spared=0, **matrix):
    """Rank 0's inputs have a wrong bit if their number of words is a multiple of `multiple`, but for the first `spared`."""
    return run(code=1, worker=TESTS / "faulty-gpu-worker", sizes="3KiB",
               env={"wrong": {"TEST_WRONG_MULTIPLE": multiple, "TEST_SPARED_INPUTS": spared}},
               matrix={**TWO_RANKS, "env": "wrong"}, **matrix)
