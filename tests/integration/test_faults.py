"""Real launches with a fault in one rank or in the harness. None may pass, hang or leave anything behind."""
import json

import campaign
import pytest
from conftest import TEST_WORKER, need
from slurm import can_start_cluster

PAIR = "suites: [placement, ipc, mpi]\ntimeout: {}\nmatrix: {{tasks_per_node: 2, memory: host}}\n"


def test_the_quick_campaign_of_seeded_faults():
    trials = [campaign.Trial(1, number) for number in range(len(campaign.QUICK))]
    campaign.run_side_by_side([trial for trial in trials if can_start_cluster() or not trial.needs_root], len(trials))
    assert [trial.number for trial in trials if trial.broken] == []
    need(can_start_cluster(), "root and Slurm for some of its trials")
    assert [len(trial.passed) for trial in trials] == [len(trial.faults) for trial in trials]


test_the_quick_campaign_of_seeded_faults.fills_the_machine = True


@pytest.mark.parametrize("fault, placement, ipc, mpi", [
    ("corrupt,1,ipc", "pass", "wrong-result", "pass"),
    ("corrupt,0,ipc-timing", "pass", "wrong-result", "pass"),
    ("stale,1,ipc", "pass", "wrong-result", "pass"),
    ("stale,1,ipc-timing", "pass", "wrong-result", "pass"),
    ("corrupt,1,mpi", "pass", "pass", "wrong-result"),
    ("crash,1,mpi", "pass", "pass", "crash"),
    ("exit,1,end", "incomplete-results", "incomplete-results", "incomplete-results"),
])
def test_a_fault_fails_the_suite_that_it_is_in(user, fault, placement, ipc, mpi):
    report = user.run(PAIR.format("60s"), code=1, TEST_FAULT=fault)
    assert report.outcomes() == {"placement": placement, "ipc": ipc, "mpi": mpi}


def test_the_device_settles_between_filling_and_timing(user):
    """This simulated device sums nothing from a fill until it settles, where a real GPU would only be slower."""
    report = user.run(PAIR.format("60s"), TEST_FAULT="unsettled,all,ipc-timing", TEST_STRUCK="struck")
    assert report.outcomes()["ipc"] == "pass" and (user.folder / "struck").exists()


def test_a_crash_names_the_rank_and_the_phase(user):
    report = user.run(PAIR.format("60s"), code=1, TEST_FAULT="crash,1,ipc-timing")
    evidence = report.result("ipc")["findings"][0]["evidence"]
    assert "Rank 1" in evidence and "signal 11" in evidence and "accumulate at 1KiB" in evidence
    assert len(report.cell()["logs"]) == 2


def test_start_up_fails_once_and_the_end_keeps_the_figures(user):
    assert len(user.run(PAIR.format("60s"), code=1, TEST_FAULT="crash,0,start").cell()["logs"]) == 1
    assert user.run(PAIR.format("60s"), code=1, TEST_FAULT="crash,0,end").result("mpi")["points"]


def test_the_rank_that_the_others_wait_for_is_named(user):
    report = user.run(PAIR.format("3s"), code=1, TEST_FAULT="hang,1,mpi")
    evidence = report.result("mpi")["findings"][0]["evidence"]
    assert "rank 1 on" in evidence and "in mpi, check" in evidence


def test_singletons_that_exit_0_fail(user, mpich):
    report = user.run(f"stack: {{default: {{worker: {mpich}}}}}\n" + PAIR.format("60s"), code=1)
    assert set(report.outcomes().values()) == {"pmi-mismatch"}
    assert [rank["world_size"] for rank in report.cell()["ranks"]] == [1, 1]


@pytest.mark.parametrize("definition, axis, cause", [
    ('launchers: {idle: "true {tasks}"}', "launcher: idle", "launch-failed"),
    ('launchers: {short: "mpirun -n 1"}', "launcher: short", "task-count-mismatch"),
    ("wrapper: {idle: 'true'}", "wrapper: idle", "incomplete-results"),
    ("wrapper: {absent: no-such-profiler}", "wrapper: absent", "program-not-found"),
    ("wrapper: {filter: env GTEST_FILTER=-ipc.fresh*}", "wrapper: filter", "incomplete-results"),
    ("wrapper: {filter: env BENCHMARK_FILTER=copy}", "wrapper: filter", "incomplete-results"),
])
def test_exit_code_0_proves_nothing(user, definition, axis, cause):
    report = user.run(f"{definition}\nsuites: ipc\nmatrix: {{{axis}, tasks_per_node: 2, memory: host}}", code=1)
    assert report.outcomes() == {"ipc": cause}


def test_a_disk_that_was_full_for_one_rank_fails_no_cell(user):
    user.write("full", '#!/bin/sh\nexport LAUNCHMATRIX_RECORD=$LAUNCHMATRIX_RECORD.full\nln -s /dev/full "$LAUNCHMATRIX_RECORD"\nexec "$@"\n')
    report = user.run("suites: ipc\nwrapper: {full: ./full}\nmatrix: {wrapper: full, memory: host}", code=3)
    assert report["cells"] == [] and "No space left on device" in user.output


def test_an_mps_keeper_that_is_killed_fails_the_cell_and_leaves_no_folder(user):
    user.add_gpus(1)
    user.write("kill", '#!/bin/bash\n"$@"\nread -r _ _ _ keeper _ <"/proc/$(cat "$CUDA_MPS_PIPE_DIRECTORY"/*.pid)/stat"\n'
               'kill -KILL $keeper\nsleep 1\n')
    report = user.run("suites: ipc\nwrapper: {kill: ./kill}\nmatrix: {wrapper: kill, mps: on}", code=1)
    assert report.outcomes() == {"ipc": "mps-server-failed"} and not user.mps_folders()


def test_an_mps_keeper_that_nothing_can_reach_ends_with_its_attempt(user):
    user.add_gpus(1)
    user.sh("mkdir attempt; mkfifo input; launchmatrix-shim mps --attempt=$PWD/attempt --worker=$TEST_WORKER --mps=on "
            "--mps-folder=/tmp/launchmatrix-mps-$$ <>input & until [ -e attempt/*ready ]; do sleep 0.05; done; rm -r attempt; wait $!")
    assert not user.mps_folders()


def test_an_mpirun_that_lost_its_session_folder_is_started_again(user):
    """Under /proc, mkdir fails as it does when another mpirun has just removed the parent. Here every other one does."""
    user.write("racing", '#!/bin/sh\nif [ "$ALWAYS" ] || ! rmdir ~/lost; then mkdir -p ~/lost; export OMPI_MCA_orte_tmpdir_base=/proc/gone; fi\n'
               'exec mpirun "$@"\n')
    matrix = ("suites: [ipc, {name: own, command: echo, failure: Error}]\n"
              f"launchers: {{racing: {user.folder}/racing -n 1}}\nmatrix: {{launcher: racing, memory: host}}")
    logs = user.run(matrix).cell()["logs"]
    assert [(user.folder / "launchmatrix-runs/latest" / log).read_text().count("Starting it again") for log in logs] == [1, 1]
    assert user.run(matrix, code=1, ALWAYS="1").outcomes()["ipc"] == "session-folder-failed"


def test_a_program_whose_own_mpirun_lost_it_runs_once(user):
    user.write("own", "#!/bin/sh\necho >>~/starts\nexec env -i PATH=$PATH OMPI_MCA_orte_tmpdir_base=/proc/gone mpirun --allow-run-as-root true\n")
    report = user.run("suites: [{name: own, command: ./own}]\nmatrix: {memory: host}", code=1)
    assert report.outcomes() == {"own": "session-folder-failed"} and (user.folder / "starts").read_text() == "\n"


def test_a_failure_is_expected_only_with_its_cause(user):
    matrix = PAIR.format("60s") + "expect: {tasks_per_node: 2, suite: ipc, cause: wrong-result}\n"
    result = user.run(matrix, TEST_FAULT="corrupt,1,ipc").result("ipc")
    assert (result["status"], result["expected"]) == ("fail", True)
    assert not user.run(matrix, code=1, TEST_FAULT="crash,1,ipc").result("ipc")["expected"]


def test_a_budget_stops_cleanly(user):
    report = user.run(PAIR.format("60s"), "--budget 1s --repeat 100", code=3)
    assert "--resume" in user.output and report["counts"]["failed"] == 0


def test_a_newer_format_is_refused(user):
    user.run(PAIR.format("60s"))
    header = user.folder / "launchmatrix-runs/latest/run.json"
    header.write_text(json.dumps({**json.loads(header.read_text()), "format_version": 2}))
    assert "newer launchmatrix" in user.sh("launchmatrix report", code=2)


def test_a_run_is_not_resumed_where_its_cells_would_be_skipped_or_with_another_worker(user):
    user.run("suites: ipc\nmatrix: {tasks_per_node: 2, cpus_per_task: 1, memory: host}", "--budget 1s --repeat 100", code=3)
    assert "would now be skipped" in user.sh("taskset -c 0 launchmatrix run --resume launchmatrix-runs", code=2)
    assert "another --worker" in user.sh("launchmatrix run --resume launchmatrix-runs --worker launchmatrix-worker", code=2)


def test_a_requeued_job_takes_up_no_other_run(user):
    user.run(PAIR.format("60s"), "--budget 1s --repeat 100", code=3)
    user.run(PAIR.format("60s"), SLURM_RESTART_COUNT="1")
    user.run(PAIR.format("60s"), code=1, SLURM_RESTART_COUNT="1", TEST_FAULT="corrupt,1,ipc")
    assert len(list(user.folder.glob("launchmatrix-runs/2*"))) == 3


def test_a_stack_that_has_lost_its_launcher_fails(user):
    report = user.run("suites: ipc\nstack: {bad: {launcher: /nonexistent/mpirun}}\nmatrix: {stack: [default, bad], memory: host}", code=1)
    assert report.outcomes(stack="bad") == {"ipc": "launch-failed"}


@pytest.mark.parametrize("nodes, steps, restarts, outcome", [(1, "1", 1, "pass"), (2, "{1,2}", 1, "pass"), (1, "{1..4}", 1, "launch-failed"),
                                                             (1, "1", 0, "launch-failed")])
def test_a_requeued_job_gets_past_the_sockets_of_its_killed_steps(login, nodes, steps, restarts, outcome):
    """They are planted, under the names that Slurm's PMIx plugin gives them. Step 0 is the survey."""
    login.write("matrix.yaml", f"suites: placement\nmatrix: {{memory: host, nodes: {nodes}, tasks_per_node: 2, cpu_bind: none}}")
    spool = login.cluster.folder / f"spool-{login.cluster.nodes[nodes - 1]}"
    login.in_job("salloc -N2 --exclusive", f"touch {spool}/stepd.slurm.pmix.$SLURM_JOB_ID.{steps}; "
                 f"SLURM_RESTART_COUNT={restarts} launchmatrix run matrix.yaml --worker {TEST_WORKER}", code=int(outcome != "pass"))
    assert login.report().outcomes() == {"placement": outcome}
    assert ("Starting it again" in login.sh("cat launchmatrix-runs/latest/launches/*.log")) == bool(restarts)


def test_a_launch_that_is_started_again_finds_its_gpus_unclaimed(login):
    """The first start of this srun runs one of the two ranks, and then fails as a step does on one of its nodes."""
    login.write("half", '#!/bin/sh\nif [ "$1" = 2 ] && mkdir ~/tried; then shift; srun -n 1 --gres=gpu:4 --mpi=pmix "$@"\n'
                'echo "srun: error: task 1 launch failed: Unspecified error"; else exec srun --gres=gpu:4 --mpi=pmix -n "$@"; fi\n')
    matrix = f"suites: placement\nlaunchers: {{half: '{login.folder}/half {{tasks}}'}}\nmatrix: {{launcher: half, tasks_per_node: 2, mask: nearest}}"
    report = login.run(matrix, job="salloc -N1 --exclusive --gres=gpu:4", SLURM_RESTART_COUNT="1")
    assert "Starting it again" in login.sh("cat launchmatrix-runs/latest/launches/*.log")
    assert sorted(report.gpus()) == [0, 1]
