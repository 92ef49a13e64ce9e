"""Jobs as sites configure them and as users ask for them. The nodes are healthy, so none may be blamed."""
import json

import pytest
from conftest import TEST_WORKER

BOTH = "launcher: [srun, mpirun], cpu_bind: none"


def statuses(report):
    return [result["status"] for cell in report["cells"] for result in cell["results"]]


@pytest.mark.parametrize("job", ["sbatch -N1 -c4 --gres=gpu:4", "salloc -N1 -c2 --gpus-per-node=4"])
def test_cores_on_one_socket_and_gpus_on_two(login, job):
    report = login.run("suites: placement\nmatrix: {tasks_per_node: 2, mps: [off, on]}", job=job)
    assert len(report["nodes"][0]["worker"]["gpus"]) == 4 and report.outcomes(mps="off") == {"placement": "pass"}
    with_mps = report.result("placement", mps="on")
    assert with_mps["status"] == "pass" or "only the GPUs beside the job's cores" in with_mps["reason"]


@pytest.mark.parametrize("request_", ["--gpus=8", "--ntasks-per-node=2 --gpus-per-task=1"])
def test_host_memory_cells_run_in_a_job_that_has_gpus(login, request_):
    report = login.run(f"suites: placement\nmatrix: {{{BOTH}, nodes: [1, 2], memory: host}}", job=f"sbatch -N2 {request_}")
    assert statuses(report) == ["pass"] * 4


def test_a_sweeps_cells_get_the_cpus_that_their_line_asks_for(login):
    report = login.run("""
suites: [{name: cpus, command: [printenv, SLURM_CPUS_ON_NODE], metrics: {cpus: {pattern: '^(\\d+)', better: higher}}}]
matrix: {tasks_per_node: 2, gpus_per_task: [1, all]}
limits: [{metric: cpus, min: 8}]""", "--each-node", code=3, job="salloc -N2 --exclusive --gres=gpu:4")
    assert [cell["results"][0]["metrics"][0]["value"] for cell in report["cells"]] == [8] * 4
    assert all("-c4" in cell["command"] for cell in report["cells"])


def test_nodes_with_and_without_smt_in_one_job(login_to):
    user = login_to(threads=(2, 1))
    report = user.run(f"suites: placement\nmatrix: {{{BOTH}, nodes: 2, tasks_per_node: [1, 2]}}", job="salloc -N2 --exclusive --gres=gpu:4")
    assert statuses(report) == ["pass"] * 4
    assert [(node["cores"], node["cpus"]) for node in report["nodes"]] == [(8, 16), (8, 8)]


@pytest.mark.parametrize("option", ["--hint=nomultithread", "--threads-per-core=1"])
def test_a_job_of_one_thread_for_each_core_keeps_its_cores(login_to, option):
    user = login_to(threads=(2, 1))
    report = user.run("suites: placement\nmatrix: {tasks_per_node: [2, 8]}",
                      job=f"sbatch -w {user.cluster.nodes[0]} --exclusive --gres=gpu:4 {option}")
    assert (report["nodes"][0]["cores"], report["nodes"][0]["shared"]) == (8, False) and statuses(report) == ["pass"] * 2
    assert "-c4" in report.cell(tasks_per_node=2)["command"]


def test_a_job_with_shards_of_a_gpu(login_to):
    user = login_to(shards=8, settings="SelectTypeParameters=CR_Core_Memory DefMemPerCPU=100")
    report = user.run("suites: [placement, ipc]\nmatrix: {tasks_per_node: 2, gpus_per_task: [all, 1]}", job="sbatch -N1 -c2 --gres=shard:2")
    assert statuses(report) == ["pass", "pass", "skip", "skip"]
    assert (report["nodes"][0]["gpu_count"], report["nodes"][0]["shared"]) == (1, True)


@pytest.mark.parametrize("memory", ["", "--mem=800", "--mem-per-gpu=300"])
def test_memory_as_a_resource(login_to, memory):
    user = login_to(shards=8, settings="SelectTypeParameters=CR_Core_Memory DefMemPerCPU=100")
    report = user.run(f"suites: placement\nmatrix: [{{{BOTH}, tasks_per_node: 2, mps: on}}, {{memory: host}}]",
                      job=f"sbatch -N1 -c8 --gres=gpu:4 {memory}")
    assert statuses(report) == ["pass"] * 3


def test_a_part_of_a_node_is_shared(login):
    assert login.run("suites: placement\nmatrix: {nodes: 1}", job="salloc -N1 -c2 --gres=gpu:1")["nodes"][0]["shared"]


def test_a_heterogeneous_job_is_refused_as_such(login):
    assert "is heterogeneous" in login.sh("salloc --quiet -N1 : -N1 launchmatrix run --host", code=2)


def test_in_a_prolog_it_tests_this_node_without_steps(login):
    report = login.run("suites: placement\nmatrix: {tasks_per_node: 2}", job="salloc -N2 --gres=gpu:4", SLURM_SCRIPT_CONTEXT="prolog_slurmd")
    assert [(cell["axes"]["launcher"], cell["nodes"]) for cell in report["cells"]] == [("mpirun", ["login"])]


def test_init_and_plan_describe_a_partition(login):
    assert "2 nodes with 8 cores and 4 GPUs" in login.sh("launchmatrix init -p gpu | tee matrix.yaml", SINFO_PARTITION="other")
    cells = json.loads(login.sh("launchmatrix plan matrix.yaml --partition gpu --json"))["cells"]
    assert not any(cell["skip"] for cell in cells)
    assert any(cell["command"][:6] == ["srun", "-N2", "-n8", "--ntasks-per-node=4", "-c2", "--gres=gpu:4"] for cell in cells)
    assert "no node in a partition other" in login.sh(f"launchmatrix plan -p other --worker {TEST_WORKER}", code=2)


def test_a_sweep_with_binding_names_no_healthy_node(binding):
    report = binding.run("suites: placement\nmatrix: {memory: host, tasks_per_node: [1, 2], cpu_bind: cores}", "--each-node",
                         job="salloc -N2 --exclusive")
    assert [verdict["status"] for verdict in report["node_verdicts"]] == ["pass", "pass"]


def test_mpi_starts_on_nodes_that_are_not_the_jobs_first(five_nodes):
    report = five_nodes.run("suites: placement\ntimeout: 6s\nmatrix: {memory: host, nodes: 2}", "--pairs --repeat 2", code=3,
                            job="salloc -N5 --exclusive")
    assert set(statuses(report)) == {"pass"}
