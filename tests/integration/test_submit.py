"""`submit`, from the login host of a real Slurm."""
from conftest import TEST_WORKER

SUBMIT = f"launchmatrix submit matrix.yaml --worker {TEST_WORKER}"


def test_the_job_is_sized_for_the_matrix(login):
    login.write("matrix.yaml", "timeout: 1h\nmatrix: {nodes: [1, 2], tasks_per_node: [1, 3], cpus_per_task: 2}")
    whole = login.sh(SUBMIT + " --dry-run -p gpu --account 'a b' --reservation r --comment=x --only nodes=2 -- -J night")
    assert "--nodes=2 --time=120 --exclusive --gres=gpu:4" in whole
    assert "--partition=gpu '--account=a b' --reservation=r --comment=x --job-name=night" in whole
    assert "--only=nodes=2" in whole
    part = login.sh(SUBMIT + " --dry-run --gres gpu:1")
    assert "--exclusive" not in part and "--cpus-per-task=6 --gres=gpu:1" in part
    assert login.sh("squeue --noheader; ls") == "matrix.yaml\n"


def test_a_slip_in_an_own_option_is_not_passed_to_sbatch(user):
    user.write("matrix.yaml", "matrix: {nodes: 1}")
    for slip, meant in (("--each-nodes", "--each-node"), ("--basline=history", "--baseline"), ("--dryrun", "--dry-run")):
        assert f'Did you mean "{meant}"?' in user.sh(f"{SUBMIT} --dry-run {slip}", code=2)
    assert "--hold --site-option=x --pair" in user.sh(f"{SUBMIT} --dry-run --hold --site-option=x -- --pair")


def test_wait_gives_the_runs_output_and_exit_code(login):
    login.write("matrix.yaml", "suites: ipc\nsizes: 8\nmatrix: {tasks_per_node: 2, gpus_per_task: [1, all]}")
    assert "ipc-cgroup-isolation" in login.sh(SUBMIT + " --wait", code=1)
    assert "PASS: 1 passed" in login.sh(SUBMIT + " --wait --only gpus_per_task=all --gres gpu:2")
    assert login.report()["nodes"][0]["gpu_count"] == 2


def test_a_refused_job_and_a_bad_matrix_exit_2(login):
    login.write("matrix.yaml", "matrix: {nodes: 1}")
    refusal = login.sh(SUBMIT + " --gres gpu:9", code=2)
    assert "Slurm did not take the job" in refusal and "It was asked for with" in refusal and "gpu:9" in refusal
    login.write("matrix.yaml", "matrix: {nodes: some}")
    assert "matrix.yaml:1" in login.sh(SUBMIT, code=2)


def test_a_run_stops_before_the_time_limit(login):
    login.write("stall", "#!/bin/sh\nsleep 100\n")
    login.write("matrix.yaml", "suites: placement\nwrapper: {stall: ./stall}\nmatrix: {nodes: all, wrapper: [none, stall], mps: on}")
    # Slurm's limits are whole minutes, so the job is made to look older.
    login.write("scontrol", '#!/bin/sh\n/usr/bin/scontrol "$@" | sed "s/RunTime=[0-9:]*/RunTime=00:00:55/"\n')
    output = login.in_job("salloc -N2 --gres=gpu:1 --time=1", f"PATH=$PWD:$PATH launchmatrix run matrix.yaml --worker {TEST_WORKER}", code=3)
    assert "out of time" in output and "--resume" in output


def test_the_job_runs_the_matrix_as_it_was_at_submission(login):
    login.write("own", "#!/bin/sh\n")
    login.write("matrix.yaml", "name: \"it's $HOME\"\nsuites: [{name: own, command: ./own}]\nmatrix: {memory: host}")
    job = login.sh(SUBMIT + " --hold").split()[2].rstrip(".")
    submitted = (login.folder / "matrix.yaml").read_text()
    login.write("matrix.yaml", "name: edited")
    login.sh(f"scontrol release {job}; while squeue --noheader | grep -q .; do sleep 0.1; done")
    assert (login.report()["name"], login.report()["verdict"]) == ("it's $HOME", "pass")
    assert (login.folder / "launchmatrix-runs/latest/matrix.yaml").read_text() == submitted
    login.write("first.yaml", submitted)
    assert "PASS" in login.sh("launchmatrix submit <(cat first.yaml) --wait")


def test_a_job_that_cannot_succeed_is_refused(login):
    login.write("matrix.yaml", "sizes: 1KiB\nmatrix: {tasks_per_node: 2}")
    assert "the partition's limit is 2 h" in login.sh(SUBMIT + " --each-node --duration 12h", code=2)
    assert "--time is 30 min" in login.sh(SUBMIT + " --duration 1h --time 30", code=2)
    assert "--time=62" in login.sh(SUBMIT + " --duration 12h --budget 1h --dry-run")
    for limit, why in (("latency, size: 8B", "8B is not among the `sizes`"), ("latency-inter, size: 1KiB", "no cell that it selects"),
                       ("bidirectional, size: 1KiB", "no cell that it selects"), ("latency, size: 1KiB, mps: on", "no cell that it selects")):
        login.write("matrix.yaml", f"sizes: 1KiB\nmatrix: {{tasks_per_node: 2}}\nlimits: [{{max_latency: 1 s, benchmark: {limit}}}]")
        assert why in login.sh(SUBMIT, code=2) and why in login.sh("launchmatrix plan matrix.yaml --host")
    assert login.sh("squeue --noheader") == ""


def test_the_job_has_room_for_the_cells_however_it_is_asked_for(login):
    login.write("matrix.yaml", "suites: placement\nmatrix: {nodes: 2, tasks_per_node: 2, gpus_per_task: 1}")
    for options in ("--exclusive=user", "--gpus-per-task=1", "--gpus=4"):
        assert "PASS: 1 passed" in login.sh(f"{SUBMIT} --wait --no-skips {options}", SINFO_PARTITION="other")
    assert "--nodes=2" in login.sh("launchmatrix submit --only nodes=2 --only tasks_per_node=4 --dry-run")


def test_idle_leaves_out_a_busy_node(login):
    idle, busy = login.cluster.nodes
    login.write("matrix.yaml", "suites: placement\nmatrix: {memory: host}")
    login.sh(f"sbatch --quiet -w {busy} --wrap 'touch held; sleep 100'; until [ -e held ]; do sleep 0.05; done")
    output = login.sh(SUBMIT + " --each-node --idle --wait; code=$?; scancel --name=wrap; exit $code", code=3)
    assert {verdict["node"]: verdict["status"] for verdict in login.report()["node_verdicts"]} == {idle: "pass", busy: "untested"}
    assert f"Untested: {busy} is mixed" in output
