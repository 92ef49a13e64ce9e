"""`run` and `compare` under a real Slurm, with simulated GPUs."""
import json

import pytest
from conftest import TEST_WORKER, wait_until
from slurm import slurm_version

WHOLE = "salloc -N2 --exclusive --gres=gpu:4"
PER_TASK = """
suites: [placement, ipc]
matrix:
  - {tasks_per_node: 2, gpus_per_task: 1, gpu_bind: [default, none]}
  - {tasks_per_node: 2, mask: per-rank}
"""


def test_per_task_binding_isolates_gpus(login):
    report = login.run(PER_TASK, job=WHOLE, code=1)
    assert report.outcomes(gpus_per_task=1, gpu_bind="default") == {"placement": "pass", "ipc": "ipc-cgroup-isolation"}
    assert report.outcomes(gpu_bind="none") == report.outcomes(mask="per-rank") == {"placement": "pass", "ipc": "pass"}
    assert "Passed here instead, with gpu_bind: none" in login.output


def test_without_device_cgroups_it_does_not(unconstrained):
    assert unconstrained.run(PER_TASK, job=WHOLE)["counts"]["passed"] == 6


def test_the_built_in_matrix_expects_the_isolation(login):
    login.in_job(WHOLE, f"launchmatrix run --worker {TEST_WORKER} --only suite=ipc --only tasks_per_node=4 --only mps=off")
    report = login.report()
    assert report.result("ipc", gpus_per_task=1, gpu_bind="default")["expected"]
    assert report["counts"]["skipped"] == 0 and report.cell(nodes=2, launcher="mpirun")


@pytest.mark.parametrize("allocator", ["salloc", "sbatch"])
@pytest.mark.parametrize("request_", ["--gres=gpu:4", "--gpus-per-node=4 --ntasks=2", "--gpus=8 --ntasks=6 --gpu-bind=map_gpu:0"])
def test_placements_do_not_depend_on_how_the_job_was_asked_for(login, allocator, request_):
    report = login.run("""
suites: placement
matrix:
  - {launcher: [srun, mpirun], nodes: [1, 2], tasks_per_node: 2, mask: reversed, cpu_bind: none}
  - {launcher: [srun, mpirun], nodes: 2, tasks_per_node: 2, gpus_per_task: 2, cpu_bind: none}
""", job=f"{allocator} -N2 --exclusive {request_}")
    for cell in report["cells"]:
        axes = cell["axes"]
        assert [rank["host"] for rank in cell["ranks"]] == [host for host in login.cluster.nodes[:axes["nodes"]] for _ in range(2)]
        assert report.gpus(**axes) == ([3, 2] if axes["mask"] == "reversed" else [0, 3]) * axes["nodes"]


def test_a_per_task_job_rules_cells_out_and_does_not_cripple_mpirun(login):
    report = login.run("suites: placement\nmatrix: [{gpus_per_task: 2}, {launcher: mpirun, nodes: 2, tasks_per_node: 2, cpu_bind: none}]",
                       job="sbatch -N2 --ntasks-per-node=2 --gpus-per-task=1")
    assert "the job was made with --gpus-per-task=1" in report.result("placement", launcher="srun")["reason"]
    assert len({rank["gpu"] for rank in report.cell(launcher="mpirun")["ranks"]}) == 4


def test_gpu_bind_values_are_verified(login):
    report = login.run('suites: placement\nmatrix: {tasks_per_node: 2, gpu_bind: '
                       '["map_gpu:3,1", "mask_gpu:0x3,0xc", "single:2", "map_gpu:4,5", shared]}', job=WHOLE, code=1)
    assert report.gpus(gpu_bind="map_gpu:3,1") == [3, 1]
    assert report.outcomes(gpu_bind="mask_gpu:0x3,0xc") == report.outcomes(gpu_bind="single:2") == {"placement": "pass"}
    assert report.outcomes(gpu_bind="map_gpu:4,5") == {"placement": "gpu-bind-unsatisfied"}
    shared = report.result("placement", gpu_bind="shared")
    assert shared["status"] == "pass" or "needs Slurm 23.11.4" in shared["reason"]


def test_no_mask_reaches_another_jobs_gpus(unconstrained):
    other = unconstrained.sh(f"sbatch --parsable -w {unconstrained.cluster.nodes[0]} --gres=gpu:2 --gres-flags=enforce-binding "
                             "--wrap 'touch held; sleep 100'").strip()
    try:
        assert wait_until((unconstrained.folder / "held").exists)
        report = unconstrained.run("""
suites: placement
matrix:
  - {launcher: [srun, mpirun], tasks_per_node: 2, mask: [inherit, per-rank, reversed, nearest, "0,1", "2,3"], cpu_bind: none}
  - {tasks_per_node: 2, gpu_bind: none, mask: [inherit, per-rank, "0,1"]}
""", job=f"sbatch -w {unconstrained.cluster.nodes[0]} -c4 --gres=gpu:2", code=1)
    finally:
        unconstrained.sh("scancel " + other)
    for cell in report["cells"]:
        axes = cell["axes"]
        shows_all = (axes["mask"], axes["gpu_bind"]) == ("inherit", "none") and slurm_version() < (23, 11)
        wanted = "mask-invalid" if axes["mask"] == "2,3" else "gpu-outside-job" if shows_all else "pass"
        assert report.outcomes(**axes) == {"placement": wanted}
        assert sorted(report.gpus(**axes)) == ([2, 3] if wanted == "pass" else [])


def test_a_lost_gpu_fails_the_run_even_on_a_node_that_no_cell_uses(login):
    lost = login.cluster.gpus / f"lost-{login.cluster.nodes[1]}-3"
    lost.touch()
    try:
        report = login.run("suites: placement\nmatrix: {nodes: 1}", job=WHOLE, code=1)
        assert [finding["cause"] for finding in report["findings"]] == ["gpu-missing"]
        assert login.run("suites: placement\nmatrix: {nodes: 2}", job=WHOLE, code=1).outcomes() == {"placement": "gpu-missing"}
        assert "gpu-missing" in login.in_job(WHOLE, f"launchmatrix check --worker {TEST_WORKER} --suites placement -- srun -n2 ./md", code=1)
    finally:
        lost.unlink()


def test_a_job_without_gpus_does_not_borrow_any(unconstrained):
    assert unconstrained.run("suites: placement\nmatrix: {nodes: 1}", job="salloc -N1", code=1).outcomes() == {"placement": "no-gpu-in-step"}


def test_mps_runs_on_every_node(login):
    report = login.run("suites: ipc\nmatrix: {launcher: [srun, mpirun], nodes: 2, tasks_per_node: 2, mps: [on, per-gpu], cpu_bind: none}", job=WHOLE)
    assert [rank["mps"] for cell in report["cells"] for rank in cell["ranks"]] == [True] * 16


def test_the_recommended_script_is_a_job_that_works(login):
    report = login.run("suites: placement\nmatrix: {nodes: 2, tasks_per_node: 2, mask: reversed, mps: on}", job=WHOLE)
    login.write("job", report["recommendations"][0]["script"])
    table = login.sh(f"sbatch --quiet --wait --output=out job {TEST_WORKER} --suites=placement && cat out")
    assert [line.split()[-2:] for line in table.splitlines() if line[:2] in ("0 ", "1 ", "2 ", "3 ")] == \
        [[rank["gpu"][:12], "on"] for rank in report.cell()["ranks"]]


def test_series_within_and_across_nodes_are_separate(login):
    points = login.run("suites: mpi\nmatrix: {nodes: 2, tasks_per_node: 2, memory: host}", job=WHOLE).result("mpi")["points"]
    assert [point["benchmark"] for point in points] == ["latency-intra", "latency-inter", "bandwidth-intra", "bandwidth-inter", "allreduce"]


def test_pmi_auto_suits_each_mpi(login, mpich):
    report = login.run(f"suites: placement\nstack: {{mpich: {{worker: {mpich}, launcher: mpiexec.mpich}}}}\n"
                       "matrix: {launcher: [srun, mpirun], stack: [default, mpich], pmi: [auto, none], tasks_per_node: 2, cpu_bind: none}",
                       job=WHOLE, code=1)
    for stack, pmi in (("default", "--mpi=pmix"), ("mpich", "--mpi=pmi2")):
        assert pmi in report.cell(launcher="srun", stack=stack, pmi="auto")["command"]
        assert report.outcomes(launcher="srun", stack=stack, pmi="auto") == report.outcomes(launcher="mpirun", stack=stack, pmi="auto") == \
            {"placement": "pass"}
        assert report.outcomes(launcher="srun", stack=stack, pmi="none") == {"placement": "pmi-mismatch"}


def test_a_refused_step_and_a_dead_task_are_told_apart(login):
    report = login.run("""
suites: ipc
launcher_args: {greedy: {srun: --gres=gpu:9}}
env: {faulty: {TEST_FAULT: "crash,1,ipc"}}
matrix: [{memory: host, launcher_args: greedy}, {memory: host, tasks_per_node: 2, env: faulty}]
""", job=WHOLE, code=1)
    assert report.outcomes(launcher_args="greedy") in ({"ipc": "invalid-gres"}, {"ipc": "step-exceeds-allocation"})
    assert report.outcomes(env="faulty") == {"ipc": "crash"}


def test_the_step_of_an_mpirun_that_had_to_be_killed_does_not_hold_its_node(login):
    login.write("freeze", '#!/bin/bash\nread -r _ _ _ orted _ </proc/$PPID/stat\nkill -STOP $orted $(cat "$HOME/mpirun.pid")\ntouch frozen\n')
    mpirun = login.write("mpirun", '#!/bin/sh\necho $$ >"$HOME/mpirun.pid"\nexec mpirun "$@"\n')
    report = login.run(f"suites: placement\ntimeout: 6s\nwrapper: {{freeze: ./freeze}}\nstack: {{default: {{launcher: {mpirun}}}}}\n"
                       "matrix: [{launcher: mpirun, memory: host, wrapper: freeze}, {memory: host}]", job="salloc -N1 --exclusive", code=1)
    assert (login.folder / "frozen").exists() and report.outcomes(launcher="srun") == {"placement": "pass"}


def test_it_runs_inside_a_step(login):
    login.write("matrix.yaml", "suites: placement\nmatrix: {launcher: [srun, mpirun], tasks_per_node: 2, cpu_bind: none}")
    login.sh(f"srun -N1 -n1 -c4 --gres=gpu:4 --cpu-bind=cores launchmatrix run matrix.yaml --worker {TEST_WORKER}")
    assert login.report()["counts"]["passed"] == 2


def test_cells_run_side_by_side_on_disjoint_nodes(login):
    login.write("meet", "#!/bin/sh\ntouch \"$HOME/on-$(hostname)\"\nuntil [ $(ls \"$HOME\" | grep -c ^on-) = 2 ]; do sleep 0.05; done\n")
    report = login.run("suites: [{name: meet, command: ./meet}]\ntimeout: 10s\n"
                       "matrix: {launcher: mpirun, memory: host, cpu_bind: [none, default]}", job=WHOLE)
    assert [cell["ranks"][0]["host"] for cell in sorted(report["cells"], key=lambda cell: cell["ranks"][0]["host"])] == login.cluster.nodes


def test_a_runs_folder_that_a_node_cannot_see_is_an_error(login):
    output = login.in_job(WHOLE, "launchmatrix run --host --runs /dev/shm/runs", code=2)
    assert "cannot see the runs folder /dev/shm/runs" in output and "--runs" in output


def test_hosts_come_from_a_pbs_node_file(login):
    """In place of ssh, mpirun's remote shell enters a node's namespaces, with an empty environment."""
    login.write("remote", '#!/bin/sh\nnode=$(cat /run/slurmd-$1.pid); shift\n'
                'exec nsenter -t $node -n -u -i -m env -i PATH="$PATH" HOME="$HOME" TEST_GPUS="$TEST_GPUS" TEST_WORKER="$TEST_WORKER" '
                'TEST_OWNER="$TEST_OWNER" sh -c "$*"\n')
    login.write("nodes", "".join(f"{node}\r\n{node}\r\n" for node in login.cluster.nodes))
    report = login.run("suites: [placement, ipc]\ntimeout: 15s\n"
                       "matrix: {nodes: all, tasks_per_node: 2, mask: per-rank, mps: [off, on], cpu_bind: none}",
                       PBS_NODEFILE="nodes", OMPI_MCA_plm_rsh_agent=str(login.folder / "remote"), OMPI_MCA_plm_rsh_no_tree_spawn="1",
                       PRTE_MCA_plm_ssh_agent=str(login.folder / "remote"), OMPI_MCA_odls_base_sigkill_timeout="1")
    assert [rank["host"] for rank in report.cell(mps="on")["ranks"]] == [node for node in login.cluster.nodes for _ in range(2)]


def test_the_mask_of_a_jobs_first_node_stays_there(login, mpich):
    """Hydra passes the whole environment on. The stand-in for ssh enters a node's namespaces."""
    first, second = login.cluster.nodes
    login.write("remote", '#!/bin/sh\n[ "$1" != -x ] || shift\nnode=$(cat /run/slurmd-$1.pid); shift\nexec nsenter -t $node -n -u -i -m sh -c "$*"\n')
    login.write("nodes", f"{first}\n{second}\n")
    login.write("matrix.yaml", f"suites: placement\nstack: {{default: {{worker: {mpich}, launcher: mpiexec.mpich}}}}\nmatrix: {{nodes: 2}}")
    login.write("job", "#!/bin/bash\ncd $HOME\nCUDA_VISIBLE_DEVICES=$(nvidia-smi --query-gpu=uuid | tac | paste -sd,) launchmatrix run matrix.yaml\n")
    login.sh(f"./remote {first} $HOME/job", PBS_NODEFILE="nodes", HYDRA_LAUNCHER="ssh", HYDRA_LAUNCHER_EXEC=str(login.folder / "remote"))
    assert login.report().gpus() == [3, 0]


def test_compare_puts_a_gap_down_to_placement_or_to_the_axis(binding):
    binding.run("""
suites: ipc
repeat: 3
benchmarks: accumulate
env: {slow: {TEST_FAULT: "slow,0,ipc-timing"}}
matrix: {launcher: [srun, mpirun], memory: host, env: [none, slow]}
""", job="salloc -N2 --exclusive")
    by_launcher = json.loads(binding.sh("launchmatrix compare --by launcher --json"))["pairs"][0]
    assert by_launcher["placement"] == "different"
    assert by_launcher["placement_differences"] == ["2 cores per rank under srun against 1 core under mpirun"]
    assert [cell["launches"] for cell in by_launcher["cells"]] == [3, 3]
    assert "due to the launcher" not in by_launcher["conclusion"]
    by_env = binding.sh("launchmatrix compare --by env")
    assert "same placement" in by_env and "beyond noise" in by_env and "none wins" in by_env


def test_srun_and_mpirun_bind_alike_when_asked(binding):
    report = binding.run("suites: placement\nmatrix: {launcher: [srun, mpirun], tasks_per_node: 2, cpu_bind: cores}",
                         job="salloc -N1 --exclusive --gres=gpu:4")
    assert [[rank["cpus"] for rank in cell["ranks"]] for cell in report["cells"]] == [["0", "1"]] * 2


def test_a_binding_that_slurm_ignores_fails(login):
    report = login.run("suites: placement\nmatrix: {tasks_per_node: 2, cpus_per_task: 1, cpu_bind: cores}", job=WHOLE, code=1)
    assert report.outcomes() == {"placement": "cpu-bind-unsatisfied"}
