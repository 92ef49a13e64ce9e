"""Nights of a site's own program, whose speed the test sets, under a real launcher."""
import json

from conftest import TEST_WORKER

MATRIX = """
suites:
  - {name: md, command: ./md, metrics: {ns_per_day: {pattern: 'ns/day ([0-9.]+)', better: higher}}}
env: {a: {}, b: {}}
matrix: {env: [%s], memory: host}
"""


def night(user, *speeds, options="--baseline history", code=0, envs="a", job=None):
    """Each launch takes the next speed, and the last one stays."""
    user.write("speeds", "".join(f"{speed}\n" for speed in speeds))
    user.write("md", f'#!/bin/sh\ncd {user.folder}; s=$(head -n1 speeds); [ $(wc -l <speeds) = 1 ] || sed -i 1d speeds\n'
                     '[ $s != crash ] && echo ns/day $s\n')
    report = user.run(MATRIX % envs, options, code, job)
    return [change["kind"] for change in report["nightly"]["changes"]]


def test_a_slowdown_alarms_until_it_is_accepted(user):
    night(user, 100)
    assert "Speed was not judged" in user.output
    assert night(user, 101) == []
    assert night(user, 50, 100) == ["slow once"]
    assert night(user, 50, code=1) == ["slower"]
    assert user.report().outcomes() == {"md": "slower-than-baseline"}
    assert "50.0 against 100" in user.output and "at best in 3 launches" in user.output
    assert 'verdict was "fail"' in user.sh("launchmatrix accept launchmatrix-runs/latest")
    assert night(user, 50) == []
    assert night(user, "crash", 50, code=1) == ["newly fails"]
    assert "FLAKY" in user.output
    assert "cannot be a baseline" in user.sh("launchmatrix accept launchmatrix-runs/latest", code=2)


def test_two_runs_are_compared_and_a_lost_cell_is_no_pass(user):
    night(user, 100, envs="a, b", options="")
    user.sh("cp -rL launchmatrix-runs/latest 'first run'")
    assert night(user, 100, options="--baseline 'first run'", code=3) == ["missing"]
    night(user, 40, 85, envs="a, b", options="")
    changes = json.loads(user.sh("launchmatrix compare 'first run' launchmatrix-runs/latest --json"))["changes"]
    assert [(change["kind"], round(change["time_ratio"], 2)) for change in changes] == [("slower", 2.5), ("differs", 1.18)]
    assert "40.0 against 100 (-60.0%)" in user.sh("launchmatrix compare 'first run' launchmatrix-runs/latest")
    assert 'Did you mean "history"' in user.sh("launchmatrix run matrix.yaml --baseline histroy", code=2)
    assert "either one run" in user.sh("launchmatrix compare 'first run'", code=2)


def test_under_a_budget_the_least_recently_measured_cell_goes_first(user):
    night(user, 100, envs="a, b", options="--only env=a")
    night(user, 100, envs="a, b", options="--budget 10m")
    assert "[1/2] pass  mpirun/1x1/memory=host/env=b" in user.output


def test_a_slowdown_is_unproven_on_a_part_of_a_node(login):
    for job, first_code, code in (("salloc -N1 -c2", 0, 3), ("salloc -N1 --exclusive", 3, 1)):
        night(login, 100, job=job, code=first_code)
        assert night(login, 50, job=job, code=code) == ["slower"]


def test_a_cell_too_large_for_tonights_allocation_is_missing(login):
    matrix = "suites: placement\nmatrix: {memory: host, nodes: [1, 2]}"
    login.run(matrix, job="salloc -N2 --exclusive")
    report = login.run(matrix, "--baseline history", code=3, job="salloc -N1 --exclusive")
    assert [change["kind"] for change in report["nightly"]["changes"]] == ["missing"]


def test_a_scrontab_job_never_takes_last_nights_run_for_its_own_before_a_requeue(login):
    # Debian's Slurm has no scrontab, so a job is made to look like one.
    login.write("scontrol", '#!/bin/sh\n/usr/bin/scontrol "$@"; echo CronJob=Yes\n')
    login.write("matrix.yaml", "suites: placement\nmatrix: {nodes: 1}")
    run = f"SLURM_RESTART_COUNT=1 launchmatrix run matrix.yaml --worker {TEST_WORKER}"
    login.in_job("salloc -N1 --gres=gpu:1", f"PATH=$PWD:$PATH; {run}; truncate -s0 launchmatrix-runs/latest/cells.jsonl; {run}")
    assert len(list(login.folder.glob("launchmatrix-runs/2*"))) == 2
