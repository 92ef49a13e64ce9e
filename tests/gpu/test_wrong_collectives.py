"""A wrong result in each of NCCL's timed collectives, and in each element type, fails the suite."""
import pytest
from conftest import NCCL_BENCHMARKS, NCCL_TYPES, WORDS_IN_3KIB, assert_wrong_result, plant


@pytest.mark.parametrize("collective, element", [*((name, "float") for name in NCCL_BENCHMARKS), *(("allreduce", name) for name in NCCL_TYPES[1:])])
def test_a_flipped_bit_fails_the_collective(run, collective, element):
    report = plant(run, WORDS_IN_3KIB, suites="nccl", benchmarks=collective, nccl_types=element)
    assert_wrong_result(report, f"NCCL's {collective}", "word 0")
