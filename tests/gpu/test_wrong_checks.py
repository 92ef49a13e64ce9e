"""A wrong result in a suite's checks fails that suite."""
import pytest
from conftest import TESTS, assert_wrong_result, plant, results_of


@pytest.mark.parametrize("suite, text", [("copy", "a copy to the host and back"), ("ipc", "the accumulated total"),
                                         ("mpi", "rank 0's message"), ("nccl", "NCCL's allreduce")])
def test_a_flipped_bit_fails_the_checks(run, suite, text):
    assert_wrong_result(plant(run, 1, suites=suite), text)


def test_a_wrong_eigenvalue_fails_eigen(run):
    preload = {"wrong": {"LD_PRELOAD": str(TESTS / "libwrong-eigenvalue.so")}}
    assert_wrong_result(run(code=1, suites="eigen", env=preload, matrix={"env": "wrong"}), "eigenvalue")


def test_ranks_that_miss_the_mps_daemon_fail_placement(run, tmp_path):
    elsewhere = {"elsewhere": ["env", f"CUDA_MPS_PIPE_DIRECTORY={tmp_path}"]}
    [result] = results_of(run(code=1, suites="placement", wrapper=elsewhere, matrix={"tasks_per_node": 2, "mps": "on", "wrapper": "elsewhere"}))
    assert result["status"] == "fail" and result["findings"][0]["cause"].startswith("mps-")
