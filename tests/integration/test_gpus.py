"""Masks, MPS and concurrent jobs under mpirun, on simulated GPUs."""
import pytest
from conftest import ROOT, TEST_WORKER


def visible(report, **axes):
    return [[int(gpu["uuid"][-1]) for gpu in rank["gpus"]] for rank in report.cell(**axes)["ranks"]]


def test_masks_show_what_they_name(user):
    user.add_gpus(4)
    report = user.run('suites: ipc\nmatrix: {tasks_per_node: 2, mask: [inherit, per-rank, reversed, "0,2"], mps: [off, on]}')
    for mps in ("off", "on"):
        assert visible(report, mask="inherit", mps=mps) == [[0, 1, 2, 3]] * 2
        assert visible(report, mask="per-rank", mps=mps) == [[0], [1]]
        assert report.gpus(mask="reversed", mps=mps) == [3, 2]
        assert report.gpus(mask="0,2", mps=mps) == [0, 2]
    assert [rank["mps"] for rank in report.cell(mask="0,2", mps="on")["ranks"]] == [True, True]
    assert report.cell(mask="0,2", mps="on")["ranks"][0]["visible_devices"].startswith("GPU-")
    assert "The GPUs were simulated" in user.output


def test_masks_count_within_the_inherited_one(user):
    user.add_gpus(4)
    report = user.run('suites: placement\nmatrix: [{tasks_per_node: 2, mask: "1,0"}, {tasks_per_node: [2, 3], gpus_per_task: 1}]',
                      CUDA_VISIBLE_DEVICES="2,3")
    assert report.gpus(mask="1,0") == [3, 2]
    assert visible(report, gpus_per_task=1, tasks_per_node=2) == [[2], [3]]
    assert report.outcomes(tasks_per_node=3) == {"placement": "skip"}


def test_a_bad_mask_fails(user):
    user.add_gpus(1)
    report = user.run('suites: placement\nmatrix: {mask: ["", "1", "7,0", "0,0", "0,7", GPU-00000000]}', code=1)
    assert [cell["results"][0]["findings"][0]["cause"] for cell in report["cells"]] == ["mask-invalid"] * 6


def test_each_gpu_can_have_a_daemon_of_its_own(user):
    user.add_gpus(2)
    report = user.run("suites: ipc\nmatrix: {tasks_per_node: 4, mps: per-gpu}")
    assert visible(report) == [[0], [1], [0], [1]]


@pytest.mark.parametrize("mps, daemon, cause", [("on", "deaf", "mps-not-active"), ("on", "dead", "mps-daemon-unreachable"),
                                                ("site", "", "mps-not-active")])
def test_mps_must_be_proven(user, mps, daemon, cause):
    user.add_gpus(1)
    report = user.run(f"suites: [placement, ipc]\nmatrix: {{tasks_per_node: 2, mps: {mps}}}", code=1, TEST_MPS=daemon)
    assert report.outcomes() == {"placement": cause, "ipc": cause}
    assert not user.mps_folders()


def test_the_sites_daemon_is_used_only_when_asked_and_never_stopped(user):
    user.add_gpus(1)
    user.environment["CUDA_MPS_PIPE_DIRECTORY"] = str(user.folder)
    user.sh("nvidia-cuda-mps-control -d")
    report = user.run("suites: placement\nmatrix: {mps: [off, on, site]}")
    assert [cell["ranks"][0]["mps"] for cell in report["cells"]] == [False, True, True]
    user.sh("echo quit | nvidia-cuda-mps-control")


def test_a_suite_that_the_worker_lacks_is_a_failure(user):
    user.add_gpus(1)
    assert user.run("suites: [copy, nccl]\nmatrix: {mps: off}", code=1).outcomes() == {"copy": "pass", "nccl": "not-built-in"}


def test_copies_between_gpus_are_measured(user):
    user.add_gpus(2)
    points = user.run("suites: copy\nmatrix: {tasks_per_node: 2}").result("copy")["points"]
    assert [point["benchmark"] for point in points if point["gb_per_s"] > 0] == ["host-to-device", "device-to-host", "on-device", "peer"]


@pytest.mark.parametrize("mps", ["on", "per-gpu"])
def test_the_recommended_script_gives_a_program_the_same_launch(user, mps):
    user.add_gpus(4)
    report = user.run(f'suites: ipc\nmatrix: {{tasks_per_node: 2, mask: "3,1", mps: {mps}}}')
    [recommendation] = report["recommendations"]
    assert "launchmatrix" not in recommendation["script"]
    user.write("job", recommendation["script"])
    table = [line.split() for line in user.sh(f"./job {TEST_WORKER} --suites=placement").splitlines() if line[:2] in ("0 ", "1 ")]
    assert [row[-2:] for row in table] == [[rank["gpu"][:12], "on"] for rank in report.cell()["ranks"]]


def test_two_jobs_on_one_node(user):
    """Field case 2."""
    user.add_gpus(4)
    user.sh(f"launchmatrix run {ROOT}/examples/two-jobs.yaml --worker {TEST_WORKER} --only suite=ipc --only mps=off "
            "--only nodes=1 --only cpu_bind=default", code=1)
    report = user.report()
    assert report.outcomes(jobs="unmasked") == {"ipc": "ranks-share-one-gpu"}
    result = report.result("ipc", jobs="masked")
    assert (result["status"], report.gpus(jobs="masked")) == ("pass", [0, 2, 1, 3])
    assert "cpu-overlap" in [finding["cause"] for finding in result["findings"]]
    assert [metric["name"] for metric in result["metrics"]] == ["job 1 slowdown", "job 2 slowdown"]
    assert "Passed here instead, with jobs: masked" in user.sh("launchmatrix report")
