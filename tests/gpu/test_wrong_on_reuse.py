"""A fault that spares the first use of a buffer is found by the verification after the timed samples."""
import pytest
from conftest import WORDS_IN_3KIB, assert_wrong_result, plant


@pytest.mark.parametrize("suite, benchmark_name", [("copy", "host-to-device"), ("ipc", "accumulate"), ("mpi", "latency"), ("nccl", "allreduce")])
def test_a_bit_that_flips_only_later_fails_the_benchmark(run, suite, benchmark_name):
    assert_wrong_result(plant(run, WORDS_IN_3KIB, spared=1, suites=suite, benchmarks=benchmark_name), "word 0")
