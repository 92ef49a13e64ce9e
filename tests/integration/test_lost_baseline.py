"""A history that is unreadable, purged or renamed must not look like a first night."""
import os
import shutil

import pytest
from conftest import TEST_WORKER, need

MATRIX = """
suites:
  - {name: md, command: [sh, -c, 'echo rate $(cat ~/md)'], metrics: {rate: {pattern: 'rate (.*)', better: higher}}}
  - {name: cfd, command: [sh, -c, 'echo rate $(cat ~/cfd)'], inputs: [mesh], metrics: {rate: {pattern: 'rate (.*)', better: higher}}}
matrix: {memory: host}
"""
ACCEPT = "launchmatrix accept launchmatrix-runs/latest"


def night(user, md, code=0, cfd=100, file="nightly.yaml", before=""):
    user.write("md", str(md))
    user.write("cfd", str(cfd))
    return user.sh(f"{before} launchmatrix run {file} --worker {TEST_WORKER} --baseline history", code)


@pytest.fixture
def runs(user):
    """The folders of two good nights, of which the first began long ago."""
    user.write("nightly.yaml", MATRIX)
    user.write("mesh", "coarse")
    assert "This is the first run" in night(user, 100)
    user.sh("sed -i 's/20[0-9][0-9]-/2020-/' launchmatrix-runs/2*/{run.json,night.tsv}")
    night(user, 100)
    return sorted(user.folder.glob("launchmatrix-runs/2*"))


def test_what_a_purge_leaves_is_still_compared(user, runs):
    for run in runs:
        (run / "run.json").unlink()
    assert "slower-than-baseline" in night(user, 50, code=1)


@pytest.mark.parametrize("deleted, words", [(1, "which is gone"), (2, "All earlier runs were deleted")])
def test_a_deleted_baseline_is_unproven_until_a_run_is_accepted(user, runs, deleted, words):
    for run in runs[:deleted]:
        shutil.rmtree(run)
    for _ in range(2):
        assert words in night(user, 100, code=3)
    assert words in user.sh(ACCEPT)
    night(user, 100)


def test_runs_that_cannot_be_read_are_unproven(user, runs):
    need(os.geteuid() != 0 or shutil.which("setpriv"), "setpriv")
    as_user = "setpriv --bounding-set=-dac_override,-dac_read_search" if os.geteuid() == 0 else ""
    for run in runs:
        run.chmod(0)
    try:
        for _ in range(2):
            assert "2 earlier runs could not be read" in night(user, 30, code=3, before=as_user)
    finally:
        for run in runs:
            run.chmod(0o755)


def test_a_renamed_matrix_is_unproven_and_another_matrix_is_not(user, runs):
    (user.folder / "nightly.yaml").rename(user.folder / "renamed.yaml")
    assert 'ran here as "nightly"' in night(user, 10, code=3, file="renamed.yaml")
    user.write("other.yaml", MATRIX.replace("host", "host, cpu_bind: none"))
    assert "This is the first run" in night(user, 10, file="other.yaml")


def test_a_clock_that_is_behind_loses_no_history(user, runs):
    user.sh("sed -i 's/20[0-9][0-9]-/2099-/' launchmatrix-runs/2*/{run.json,night.tsv}")
    assert "slower-than-baseline" in night(user, 50, code=1)


def test_accept_lists_what_it_forgives_and_can_take_a_part(user, runs):
    user.write("mesh", "fine")
    assert "inputs of cfd" in night(user, 30, cfd=40, code=1)
    forgiven, kept = user.sh(ACCEPT + " --only suite=cfd").split("Still an alarm")
    assert "40.0 against 100" in forgiven and "30.0 against 100" in kept
    night(user, 30, cfd=40, code=1)
    assert user.report().outcomes() == {"md": "slower-than-baseline", "cfd": "pass"}
    night(user, 100, cfd=40)
    assert "no result of the run matches" in user.sh(ACCEPT + " --only suite=hpl", code=2)
