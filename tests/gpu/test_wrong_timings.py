"""A wrong result in a timed benchmark fails its suite, although the suite's checks have passed."""
import pytest
from conftest import WORDS_IN_3KIB, assert_wrong_result, plant


@pytest.mark.parametrize("suite, benchmark_name", [
    ("copy", "host-to-device"), ("copy", "device-to-host"), ("copy", "on-device"), ("ipc", "accumulate"), ("ipc", "copy"),
    ("mpi", "latency"), ("mpi", "bandwidth"), ("mpi", "bidirectional"), ("mpi", "allreduce")])
def test_a_flipped_bit_fails_the_benchmark(run, suite, benchmark_name):
    assert_wrong_result(plant(run, WORDS_IN_3KIB, suites=suite, benchmarks=benchmark_name), "of 3KiB: word 0")
