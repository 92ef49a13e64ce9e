"""The scheduler's and the file system's own trouble is waited out, or leaves the run incomplete. No node is blamed."""
import json

import pytest
from conftest import TEST_WORKER

JOB = "salloc -N2 --exclusive --no-kill"
UNTIMED = "suites: placement\nmatrix: {memory: host}\n"
RUN = "launchmatrix run matrix.yaml"
FEW_STEPS = {"settings": "MaxStepCount=30 MessageTimeout=2"}
# When a launch ends, one file of the last node is missing, or lacks its last line. With a $LAG_S above 9, it stays so.
LAGGING_SRUN = r"""#!/bin/bash
/usr/bin/srun "$@" || exit
for word; do [[ $word == --attempt=* ]] && folder=${word#*=}; done
[[ $LAG_OF == rank || " $* " == *" survey "* ]] && file=$(ls "$folder"/*n2*."$LAG_OF" 2>/dev/null | tail -1)
[[ $file ]] || exit 0
cp "$file" "$folder/held"
if [[ $LAG_HOW == short ]]; then sed -i '$d' "$file"; else rm "$file"; fi
((LAG_S > 9)) || echo "$folder/held $file" >>"$HOME/late"
"""


def node_statuses(user):
    return [verdict["status"] for verdict in user.report()["node_verdicts"]]


def test_the_step_limit_ends_a_run_that_another_job_can_finish(login_to):
    user = login_to(**FEW_STEPS)
    user.run(UNTIMED, "--each-node --repeat 20", code=3, job=JOB)
    assert "step-limit" in user.output and "Bad nodes" not in user.output and user.report()["counts"]["failed"] == 0
    user.in_job(JOB, "launchmatrix run --resume launchmatrix-runs/latest")
    assert node_statuses(user) == ["pass", "pass"]


def test_a_burn_in_lengthens_its_launches_to_stay_within_the_step_limit(login_to):
    user = login_to(**FEW_STEPS)
    report = user.run("suites: ipc\nbenchmarks: accumulate\nprecision: 50%\nmatrix: {memory: host}", "--duration 15s",
                      job="salloc -N1 --exclusive", code=None)
    assert report["sweep"]["burned_s"] >= 15 and report["rounds"] <= 30 and "step-limit" not in user.output
    run = user.folder / "launchmatrix-runs/latest"
    launches = [json.loads(line) for line in (run / "cells.jsonl").read_text().splitlines()]
    assert any(word.startswith("--sustain=") for launch in launches for word in launch["command"])
    assert len(list((run / "launches").iterdir())) == 2, "only the first round keeps its log and script"


def test_a_pause_of_the_controller_is_waited_out(login_to):
    user = login_to(**FEW_STEPS)
    # The first launch starts the pause, so that it meets the end of one step and the start of the next.
    user.write("pause", '#!/bin/sh\nmkdir "$HOME/paused" 2>/dev/null && kill -STOP $(cat /run/slurmctld.pid)\nexec "$@"\n')
    user.write("matrix.yaml",
               "suites: placement\ntimeout: 4s\nwrapper: {pause: ./pause}\nmatrix: {memory: host, wrapper: pause, launcher: [srun, mpirun]}")
    user.in_job(JOB, "(until [ -e paused ]; do sleep 0.1; done; sleep 9; kill -CONT $(cat /run/slurmctld.pid)) & "
                f"{RUN} --each-node --repeat 2")
    assert node_statuses(user) == ["pass", "pass"]
    assert len((user.folder / "launchmatrix-runs/latest/cells.jsonl").read_text().splitlines()) == 8


@pytest.mark.parametrize("held_s, code", [(2, 0), (100, 3)])
def test_resources_that_another_step_holds_are_waited_for(login, held_s, code):
    login.write("matrix.yaml", UNTIMED + "timeout: 3s")
    output = login.in_job("salloc -N1 --exclusive", f"srun -n8 sh -c 'touch held; sleep {held_s}' & until [ -e held ]; do sleep 0.05; done; "
                          f"{RUN}; code=$?; kill %1; exit $code", code)
    assert ("step-resources-busy" in output) == (code == 3) and login.report()["counts"]["failed"] == 0


def with_lag(user, of, how, seconds, code):
    user.write("srun", LAGGING_SRUN)
    user.write("matrix.yaml", "suites: placement\ntimeout: 8s\nmatrix: {memory: host, nodes: [1, 2]}")
    user.write("late", "")
    # The files are restored from outside the launch, whose own processes end with it.
    return user.in_job(JOB, "(until [ -e over ]; do while read -r held file; do "
                       "[ -e $held ] && sleep 0.7 && mv $held $file; done <late; sleep 0.05; done) & "
                       f"PATH=$PWD:$PATH {RUN} --each-node; code=$?; touch over; exit $code", code, LAG_OF=of, LAG_HOW=how, LAG_S=str(seconds))


@pytest.mark.parametrize("of, how", [("rank", "missing"), ("rank", "short"), ("node", "missing")])
def test_a_record_that_shows_late_is_waited_for(login, of, how):
    with_lag(login, of, how, 1, 0)
    assert (login.folder / "late").read_text() and node_statuses(login) == ["pass", "pass"]


@pytest.mark.parametrize("how", ["missing", "short"])
def test_a_record_that_never_shows_leaves_the_run_incomplete(login, how):
    output = with_lag(login, "rank", how, 99, 3)
    assert "records-late" in output and "Bad nodes" not in output


def test_a_programs_record_that_never_shows_leaves_the_run_incomplete(login):
    login.write("srun", LAGGING_SRUN.replace("for word;", '[[ ${!#} == *true ]] || exit 0\nfor word;'))
    login.write("matrix.yaml", "suites: [{name: own, command: 'true'}]\ntimeout: 4s\nmatrix: {memory: host, nodes: 2}")
    assert "records-late" in login.in_job(JOB, f"PATH=$PWD:$PATH {RUN}", 3, LAG_OF="rank", LAG_HOW="missing", LAG_S="99")


def test_a_failure_on_every_node_is_put_down_to_the_set_up(login):
    login.run("suites: [{name: own, command: 'false'}]\nmatrix: {memory: host}", "--each-node", code=1, job=JOB)
    assert node_statuses(login) == ["untested"] * 2 and "suspect the set-up first" in login.output and "Bad nodes" not in login.output


def test_a_step_that_slurm_refuses_is_not_held_against_a_node(login_to):
    user = login_to(threads=(2, 1))
    user.run("suites: placement\nlauncher_args: {wide: {srun: -c8}}\nmatrix: {memory: host, tasks_per_node: 2, launcher_args: wide}",
             "--each-node", code=1, job=JOB)
    assert node_statuses(user) == ["pass", "untested"]


def test_a_launch_that_advances_is_no_hang(user):
    user.write("matrix.yaml", "suites: mpi\nbenchmarks: latency\nsizes: 8..64\ntimeout: 3s\nmatrix: {memory: host, tasks_per_node: 2}")
    user.sh(f"{RUN} --worker {TEST_WORKER}", TEST_FAULT="slow,all,send")
    assert user.report()["cells"][0]["wall_s"] > 3


def test_a_node_that_freezes_within_a_launch_fails_and_does_not_stop_the_run(login):
    frozen = login.cluster.nodes[1]
    slurmd = f"$(cat /run/slurmd-{frozen}.pid)"
    login.write("freeze", f'#!/bin/sh\n[ $(hostname) = {frozen} ] && kill -STOP {slurmd}\nexec "$@"\n')
    login.write("matrix.yaml",
                "suites: [ipc, mpi]\nsizes: 1KiB\ntimeout: 3s\nwrapper: {freeze: ./freeze}\nmatrix: {memory: host, nodes: 2, wrapper: freeze}")
    try:
        output = login.in_job(JOB, f"{RUN} --worker {TEST_WORKER}; code=$?; kill -CONT {slurmd}; exit $code", 1,
                              **{"TEST_FAULT_" + frozen: "hang,all,ipc"})
    finally:
        login.sh(f"kill -CONT {slurmd}")
    assert login.report().outcomes()["ipc"] == "hang" and "step-resources-busy" not in output


def test_a_node_on_which_srun_cannot_launch_is_not_taken_for_a_late_record(login):
    login.write("srun", f"""#!/bin/bash
[[ " $* " == *" --nodelist={login.cluster.nodes[1]} "* && " $* " != *" survey "* ]] || exec /usr/bin/srun "$@"
echo 'srun: error: Application launch failed: Unspecified error' >&2
""")
    login.write("matrix.yaml", UNTIMED + "timeout: 3s")
    assert "records-late" not in login.in_job(JOB, f"PATH=$PWD:$PATH {RUN} --each-node", 1)
    assert node_statuses(login) == ["pass", "fail"]
