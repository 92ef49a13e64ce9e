"""What was not measured must not pass. Real launchers, simulated GPUs."""
import pytest
from conftest import TEST_WORKER

CHECK = f"launchmatrix check --worker {TEST_WORKER} --suites placement"
MD = "suites: [{name: md, command: ./md, metrics: {rate: {pattern: 'rate (.*)', better: higher}}}]\nmatrix: {memory: host}\n"


def unproven(report):
    return {claim["kind"] for claim in report["claims"] if claim["state"] == "unproven"}


def test_a_limit_whose_cell_was_skipped(user):
    report = user.run("suites: mpi\nbenchmarks: latency\nmatrix: {memory: host, nodes: [1, 2], tasks_per_node: 2}\n"
                      "limits: [{benchmark: latency, size: 1KiB, max_latency: 1s}]", code=3)
    assert unproven(report) == {"limit"}
    assert "has no measurement for mpirun/2x2/memory=host (skipped" in user.output


def test_a_node_that_no_limit_reached(login):
    login.write("md", "#!/bin/sh\necho rate 100\n")
    report = login.run(MD + "limits: [{metric: rate, min: 50}]", code=3, job="salloc -N2 --exclusive")
    assert unproven(report) == {"node"} and f"No limit was measured on {login.cluster.nodes[1]}" in login.output


def test_pairs_that_sent_nothing_to_each_other(login):
    login.run("suites: [placement, ipc]\nmatrix: {memory: host, nodes: 2}", "--pairs", code=3, job="salloc -N2 --exclusive")
    assert all("sent no data to a partner" in node["reason"] for node in login.report()["node_verdicts"]), login.output
    assert "Untested nodes" in login.output


def test_a_run_in_which_nothing_passed(user):
    user.run("suites: ipc\nmatrix: {memory: host}\nexpect: [{cause: crash}]", code=3, TEST_FAULT="crash,0,start")
    assert "Not proven: Nothing passed." in user.output


@pytest.mark.parametrize("job, code, words", [("-c6 --gres=gpu:4", 1, "Bad nodes: "), ("-c2", 3, "other jobs may share the node")])
def test_a_slow_node_is_shared_only_if_usable_cores_are_left(specialised, job, code, words):
    slow = specialised.cluster.nodes[1]
    specialised.write("md", f"#!/bin/sh\n[ $SLURMD_NODENAME = {slow} ] && echo rate 10 || echo rate 100\n")
    report = specialised.run(MD, "--each-node", code, job=f"salloc -N2 {job}")
    assert words in specialised.output
    assert [verdict["node"] for verdict in report["node_verdicts"] if verdict["status"] != "pass"] == [slow]


@pytest.mark.parametrize("arguments, culprit", [
    ("-- mpirun -n 2 --bind-to none ./bind.sh /bin/true", "bind.sh"),
    ("-- mpirun -n 2 --bind-to none apptainer exec missing.sif ./app", "apptainer"),
    ("-- mpirun -n 1 torchrun --nproc_per_node=8 train.py", "torchrun"),
    ("--here job", "site-env.sh")])
def test_a_check_that_dropped_a_part_of_the_launch(user, arguments, culprit):
    user.add_gpus(2)
    user.write("bind.sh", '#!/bin/sh\nexport CUDA_VISIBLE_DEVICES=0\nexec "$@"\n')
    user.write("site-env.sh", "export CUDA_VISIBLE_DEVICES=9\n")
    user.write("job", "#!/bin/bash\nsource ./site-env.sh\nmpirun -n 2 --bind-to none /bin/true\n")
    output = user.sh(f"{CHECK} {arguments}", code=3)
    assert culprit in output and "PASS" not in output


def test_a_damaged_line_is_a_gap_that_resume_fills(user):
    user.run("suites: placement\nenv: {a: {}, b: {}, c: {}}\nmatrix: {memory: host, env: [a, b, c]}")
    cells = user.folder / "launchmatrix-runs/latest/cells.jsonl"
    first, second, third = cells.read_bytes().splitlines(keepends=True)
    cells.write_bytes(first + second[:100] + bytes(200) + second[300:] + third)
    assert "cells.jsonl is damaged in line 2" in user.sh("launchmatrix report", code=None)
    report = user.report()
    assert (report["verdict"], len(report["cells"])) == ("incomplete", 2)
    user.sh("launchmatrix run --resume launchmatrix-runs/latest")
    assert len(user.report()["cells"]) == 3


def test_secrets_in_options_reach_only_the_private_copy_of_the_matrix(user):
    user.run("""suites: [placement, {name: own, command: [echo, --password, pw_SECRET_2]}]
wrapper: {w: [sh, -c, 'shift; exec "$@"', sh, --token=hf_SECRET_1]}
env: {e: {MYSQL_PWD: db_SECRET_3, TOKENIZERS_PARALLELISM: 'false'}}
matrix: {memory: host, wrapper: w, env: e}""")
    run = user.folder / "launchmatrix-runs/latest"
    assert [file.name for file in run.rglob("*") if file.is_file() and b"_SECRET_" in file.read_bytes()] == ["matrix.yaml"]
    assert (run / "matrix.yaml").stat().st_mode & 0o077 == 0
    assert "_SECRET_" not in user.output + user.sh("launchmatrix report --format html") + user.sh("launchmatrix report --format json")
    assert "TOKENIZERS_PARALLELISM=false" in user.report().cell()["script"]


def test_a_secret_that_is_a_common_word_does_not_break_mps(user):
    user.add_gpus(1)
    user.run("suites: ipc\nmatrix: {tasks_per_node: 2, mps: on}", A_TOKEN="launchmatrix")
