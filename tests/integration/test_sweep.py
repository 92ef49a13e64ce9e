"""Sweeps and burn-ins on a real Slurm of five nodes, with faults planted in the tests' worker and in Slurm."""
import contextlib

from conftest import TEST_WORKER, wait_until

JOB = "salloc -N5 --exclusive --no-kill"
SUBMIT = f"launchmatrix submit matrix.yaml --worker {TEST_WORKER}"
TIMED = "suites: [ipc, mpi]\nbenchmarks: accumulate\nsizes: 1KiB\ntimeout: 6s\n"
UNTIMED = "suites: placement\ntimeout: 6s\n"
SLOW = "slow,all,ipc-timing"


def statuses(report):
    return [verdict["status"] for verdict in sorted(report["node_verdicts"], key=lambda verdict: verdict["node"])]


def cells_on(report, node):
    return [cell for cell in report["cells"] if node in cell["nodes"]]


def causes(cells):
    return {finding["cause"] for cell in cells for result in cell["results"] for finding in result["findings"] if finding["severity"] == "error"}


@contextlib.contextmanager
def drained(login, node):
    login.sh(f"scontrol update node={node} state=drain reason='bad fan'")
    try:
        yield
    finally:
        login.sh(f"scontrol update node={node} state=resume")
        assert wait_until(lambda: "*" not in login.sh("sinfo --noheader --format=%T"))


def test_a_slow_and_a_hung_node_are_named_and_no_other(five_nodes):
    nodes = five_nodes.cluster.nodes
    report = five_nodes.run(TIMED + "matrix: [{memory: host, cpu_bind: [default, none]}, {memory: host, nodes: 2}]", "--each-node --pairs",
                            code=1, job=JOB, **{"TEST_FAULT_" + nodes[1]: SLOW, "TEST_FAULT_" + nodes[3]: "hang,all,start"})
    assert statuses(report) == ["pass", "fail", "pass", "fail", "pass"], five_nodes.output
    assert f"Bad nodes: {nodes[0][:-1]}[2,4]" in five_nodes.output
    assert causes(cells_on(report, nodes[1])) == {"slow-node"}
    [hung] = cells_on(report, nodes[3])
    assert (hung["id"], causes([hung])) == ("srun/1x1/memory=host@" + nodes[3], {"hang"})
    assert "3 of 10 pairs were tried (30.0%)" in five_nodes.output
    assert "drain" not in five_nodes.sh("sinfo --noheader --format=%T")


def test_pairs_tell_bad_nodes_from_their_partners(five_nodes):
    nodes = five_nodes.cluster.nodes
    report = five_nodes.run(TIMED + "matrix: {memory: host, nodes: 2}", "--pairs", code=1, job=JOB,
                            **{"TEST_FAULT_" + nodes[0]: "corrupt,all,ipc", "TEST_FAULT_" + nodes[2]: SLOW})
    assert statuses(report) == ["fail", "pass", "fail", "pass", "pass"], five_nodes.output


def test_a_node_whose_slurmd_is_frozen_holds_up_no_other(five_nodes):
    frozen = five_nodes.cluster.nodes[2]
    five_nodes.write("matrix.yaml", UNTIMED + "matrix: {memory: host, launcher: [srun, mpirun], cpu_bind: none}")
    slurmd = f"$(cat /run/slurmd-{frozen}.pid)"
    try:
        output = five_nodes.in_job(JOB, f"kill -STOP {slurmd}; launchmatrix run matrix.yaml --each-node", code=1)
    finally:
        five_nodes.sh(f"kill -CONT {slurmd}")
    assert statuses(five_nodes.report()) == ["pass", "pass", "fail", "pass", "pass"], output
    assert f"{frozen} did not answer the survey" in output


def test_submit_takes_the_available_nodes_and_resumes_on_the_rest(five_nodes):
    nodes = five_nodes.cluster.nodes
    five_nodes.write("matrix.yaml", "suites: mpi\nbenchmarks: accumulate\nmatrix: {memory: host, nodes: [1, 2]}")
    with drained(five_nodes, nodes[1]):
        output = five_nodes.sh(f"{SUBMIT} --each-node --pairs --nodelist {nodes[0][:-1]}[1-3] --wait", code=3)
        assert "too few of the nodes are available" in five_nodes.sh(f"{SUBMIT} --nodelist {nodes[1]}", code=3)
    assert statuses(five_nodes.report()) == ["pass", "untested", "pass"]
    assert "is drained (bad fan)" in output and f"Untested nodes: {nodes[1]}" in output
    five_nodes.sh("launchmatrix submit --resume launchmatrix-runs/latest --wait")
    assert statuses(five_nodes.report()) == ["pass"] * 3
    assert len((five_nodes.folder / "launchmatrix-runs/latest/cells.jsonl").read_text().splitlines()) == 6


def test_submit_sizes_a_sweep_and_refuses_one_without_cells(five_nodes):
    five_nodes.write("matrix.yaml", "timeout: 1m\nmatrix: {memory: host}")
    job = five_nodes.sh(SUBMIT + " --each-node --duration 1h --dry-run")
    assert "--time=68 --exclusive --no-kill" in job and f"--nodelist={five_nodes.cluster.nodes[0][:-1]}[1-5]" in job
    assert "--each-node --duration=1h" in job
    assert "--pairs runs the cells with `nodes: 2`" in five_nodes.sh(SUBMIT + " --pairs", code=2)


def test_the_built_in_matrix_can_be_swept(five_nodes):
    five_nodes.in_job("salloc -N2 --exclusive", "launchmatrix run --host --each-node --pairs --only suite=placement --only tasks_per_node=1 "
                      "--only launcher=srun --only cpu_bind=none", code=3)
    assert [len(cell["nodes"]) for cell in five_nodes.report()["cells"]] == [1, 1, 2]


def test_a_burn_in_gives_failure_rates(user):
    user.write("second", '#!/bin/sh\necho >>"$HOME/count"\n[ $(wc -l <"$HOME/count") != 2 ]\n')
    matrix = "suites: [{name: second, command: ./second}]\nmatrix: {memory: host}"
    user.run(matrix, "--repeat 4", code=1)
    assert "1 of 4 launches failed unexpectedly in 4 rounds, a failure rate of 25.0%" in user.output
    report = user.run(matrix, "--duration 1s")
    assert report["sweep"]["burned_s"] >= 1 and f"0 of {report['rounds']} launches failed" in user.output
    user.run(matrix, "--duration 1h --budget 1s", code=3)
    assert "The burn-in ran for" in user.output
    assert "needs two nodes" in user.sh("launchmatrix run matrix.yaml --pairs", code=2)
