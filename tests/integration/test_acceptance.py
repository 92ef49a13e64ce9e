"""Limits, and the health and ceilings of simulated GPUs, as the stand-in for NVML tells them."""
import json
import os

import pytest

TWO_RANKS = "suites: ipc\nmatrix: {tasks_per_node: 2}\n"


def warnings(report, **axes):
    return {finding["cause"]: finding["evidence"] for finding in report.result("ipc", **axes)["findings"]}


def verdict_line(user):
    return next(line for line in user.output.splitlines() if line.startswith(("PASS:", "FAIL:", "INCOMPLETE:")))


@pytest.mark.parametrize("namespace", ["same-namespace", "other-namespace"])
def test_only_a_stranger_makes_a_gpu_busy(user, namespace):
    user.add_gpus(1)
    user.write(f"dev/{namespace}", "")
    (user.folder / "dev/users-0").mkdir()
    matrix = "suites: ipc\njobs: {pair: [{}, {}]}\nmatrix: [{tasks_per_node: 2}, {jobs: pair}]"
    report = user.run(matrix)
    assert "busy GPU" not in json.dumps(report)
    assert sorted(len(rank["health"]) for rank in report.cell(jobs="none")["ranks"]) == [0, 2]

    user.write(f"dev/users-0/{os.getpid()}", "")
    report = user.run(matrix)
    for jobs in ("none", "pair"):
        assert "busy GPU" in report.result("ipc", jobs=jobs)["labels"]
        assert "also held 1 other process" in warnings(report, jobs=jobs)["gpu-busy"]
    assert "another process was on a GPU in 2 cells" in verdict_line(user)


def test_figures_are_marked_although_a_later_suite_ends_the_launch(user):
    user.add_gpus(1)
    (user.folder / "dev/users-0").mkdir()
    user.write(f"dev/users-0/{os.getpid()}", "")
    user.write("dev/ipc-crashes", "")
    report = user.run("suites: [copy, ipc]\nmatrix: {tasks_per_node: 2}", code=1)
    assert report.outcomes() == {"copy": "pass", "ipc": "crash"}
    assert "busy GPU" in report.result("copy")["labels"]


@pytest.mark.parametrize("health, cause, words", [
    ({"pcie_width": 4}, "pcie-link-narrowed", "x4 of x16"), ({"clock_reasons": 0x40}, "gpu-throttled", "held back by heat"),
    ({"uncorrected_ecc": 57}, "gpu-hardware-fault", "57 uncorrected ECC errors since the driver was loaded")])
def test_a_sick_gpu_fails_unless_that_is_expected(user, health, cause, words):
    user.add_gpus(1)
    user.write("dev/machine.json", json.dumps({"health": [health, health]}))
    report = user.run(TWO_RANKS, code=1)
    assert report.outcomes() == {"ipc": cause}
    assert words in warnings(report)[cause] and report.cell()["ranks"][0]["gpu"][:12] in warnings(report)[cause]
    assert user.run("suites: [{name: own, command: 'true'}]\nmatrix: {nodes: 1}", code=1).outcomes() == {"own": cause}
    user.run(TWO_RANKS + f"expect: [{{cause: {cause}}}]")
    assert "Warning: " in verdict_line(user) and "Fastest" not in user.output


def test_new_ecc_errors_fail(user):
    user.add_gpus(1)
    user.write("dev/machine.json", json.dumps({"health": [{}, {"uncorrected_ecc": 2}]}))
    assert user.run(TWO_RANKS, code=1).outcomes() == {"ipc": "gpu-hardware-fault"}
    assert "0 to 2" in user.output


def test_a_monitor_that_hangs_does_not_hang_the_run(user):
    user.add_gpus(1)
    user.write("dev/monitor-hangs", "")
    assert user.run(TWO_RANKS, code=3).outcomes() == {"ipc": "pass"}
    assert "Health was not read" in user.output and "NVML did not answer" in user.output


def test_the_first_reading_is_over_before_mpi_starts(user):
    user.add_gpus(1)
    user.write("dev/monitor-is-slow", "")
    [rank] = user.run("suites: ipc\nmatrix: {nodes: 1}", code=1, TEST_FAULT="crash,0,init").cell()["ranks"]
    assert len(rank["health"]) == 1


def test_the_survey_finds_the_ceilings(user):
    user.add_gpus(1)
    user.write("dev/machine.json", json.dumps({"pcie_generation": 5}))
    user.run("suites: copy\nsizes: 4MiB\nbenchmarks: host-to-device\nmatrix: {nodes: 1}")
    [row] = [line for line in user.output.splitlines() if "PCIe 5 x16, to the GPU" in line]
    assert "63.0 GB/s" in row and "4MiB in mpirun/1x1" in row
    assert "Speed was not judged" in verdict_line(user)


def test_limits_decide_the_exit_code(user):
    user.add_gpus(2)
    accumulate = "- {benchmark: accumulate, size: 1KiB, max_latency: %s}\n"
    met = TWO_RANKS + "limits:\n- {gpus_per_node: 2, model: simulated}\n" + accumulate % "10 s"
    user.run(met)
    assert "3 of 3 limits met" in verdict_line(user) and "not judged" not in verdict_line(user)

    report = user.run(met + accumulate % "1 ns", code=1)
    assert report.outcomes() == {"ipc": "below-limit"}
    assert f"µs on {report.cell()['ranks'][0]['host']}" in warnings(report)["below-limit"]
    assert user.run(met + "- {gpus_per_node: 4}", code=1).outcomes() == {"ipc": "gpu-missing"}

    assert user.run(met, "--host", code=3)["verdict"] == "incomplete"
    assert "0 of 3 limits met" in verdict_line(user) and "the run used host memory" in user.output


def test_a_programs_metric_can_have_a_limit(user):
    matrix = """suites: [{name: md, command: [echo, rate=41.5], metrics: {rate: {pattern: 'rate=(.*)', better: higher}}}]
matrix: {memory: host}
limits: [{metric: rate, min: 42, max: 50}]"""
    finding = user.run(matrix, code=1).result("md")["findings"][0]
    assert finding["evidence"].startswith("Found 41.5 on") and "at least 42 for md rate" in finding["evidence"]
    assert "1 of 2 limits met" in verdict_line(user)
