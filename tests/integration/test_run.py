"""`run`, `plan`, `init` and `report` on this machine."""
import json
import os
import pty
import shutil
import subprocess

import pytest
from conftest import BIN, ROOT, TEST_WORKER, need

HOST_PAIR = "suites: [placement, ipc, mpi]\nmatrix: {tasks_per_node: 2, memory: host}\n"
ALL_PASS = {"placement": "pass", "ipc": "pass", "mpi": "pass"}


def test_the_built_in_matrix_passes_in_host_memory_and_says_so(user):
    output = user.sh("launchmatrix run --host")
    report = user.report()
    assert "used host memory, not a GPU" in output
    assert (report["format_version"], report["verdict"]) == (1, "pass")
    assert report.result("ipc", tasks_per_node=1, cpu_bind="none")["labels"] == ["host memory", "no peer"]
    points = report.result("mpi", tasks_per_node=2, cpu_bind="none")["points"]
    assert {point["benchmark"] for point in points} == {"latency-intra", "bandwidth-intra", "allreduce"}
    for point in points:
        assert 0 < point["time_us_ci"][0] <= point["time_us"] <= point["time_us_ci"][1]
        assert point["samples"] >= 6
        assert point["gb_per_s"] == pytest.approx(point["bytes"] / point["time_us"] / 1e3)


def test_no_usable_gpu_is_a_failure_that_mentions_host(user):
    output = user.sh("launchmatrix run", code=1, CUDA_VISIBLE_DEVICES="")
    assert "--host" in output
    assert {result["status"] for cell in user.report()["cells"] for result in cell["results"]} == {"fail"}


@pytest.mark.parametrize("ranks", [3, 5])
def test_odd_rank_counts_and_lengths_are_exact(user, ranks):
    report = user.run(f"suites: [ipc, mpi]\nsizes: [8, 24, 40008]\nbenchmarks: [accumulate, latency, bidirectional]\n"
                      f"matrix: {{tasks_per_node: {ranks}, memory: host}}")
    assert report.outcomes() == {"ipc": "pass", "mpi": "pass"}
    assert [point["bytes"] for point in report.result("ipc")["points"]] == [8, 24, 40008]


def test_a_cell_that_cannot_exist_is_a_counted_skip(user):
    report = user.run("suites: [ipc, nccl]\nmatrix: {memory: host, launcher: [mpirun, srun], nodes: [1, 2]}")
    assert report.outcomes(launcher="mpirun", nodes=1) == {"ipc": "pass", "nccl": "skip"}
    assert "needs 2 nodes" in report.result("ipc", launcher="mpirun", nodes=2)["reason"]
    assert "7 skipped" in user.output
    assert user.run("suites: ipc\nmatrix: {memory: host, nodes: [1, 2]}", "--no-skips", code=1)["verdict"] == "fail"
    assert user.run("matrix: {memory: host, nodes: 2}", code=3)["verdict"] == "incomplete"


def test_inherited_filters_and_bindings_do_not_change_a_cell(user):
    report = user.run(HOST_PAIR, GTEST_FILTER="none", BENCHMARK_FILTER="none", OMPI_MCA_hwloc_base_binding_policy="none")
    assert report.outcomes() == ALL_PASS
    assert [rank["cores"] for rank in report.cell()["ranks"]] == [1, 1]


def test_cpu_bind_is_applied_and_seen(user):
    report = user.run("suites: placement\nmatrix: {tasks_per_node: 2, cpus_per_task: 1, memory: host, cpu_bind: [cores, none, sockets]}")
    assert len({rank["cpus"] for rank in report.cell(cpu_bind="cores")["ranks"]}) == 2
    assert [rank["cores"] > 1 for rank in report.cell(cpu_bind="none")["ranks"]] == [True, True]
    assert report.outcomes(cpu_bind="sockets") == {"placement": "pass"}


def test_no_secret_reaches_the_run_folder(user):
    user.run("env: {default: {HF_TOKEN: s3cr3t-three}}\n" + HOST_PAIR.replace("{", "{env: default, "),
             API_TOKEN="s3cr3t-one", NCCL_AUTH_TOKEN="s3cr3t-two", NCCL_ALGO="Ring")
    assert user.report()["stacks"][0]["environment"]["NCCL_ALGO"] == "Ring"
    assert "s3cr3t" not in user.output
    assert user.sh("grep -rl s3cr3t launchmatrix-runs | xargs stat -c %a") == "600\n"  # the copy of the matrix


def test_a_launchs_script_repeats_it(user):
    user.run(HOST_PAIR)
    output = user.sh("launchmatrix-runs/latest/launches/*.sh")
    assert "ipc.fresh_rounds" in output and "mpi/allreduce/1024" in output
    user.sh("launchmatrix-runs/latest/launches/*.sh", code=1, TEST_FAULT="corrupt,1,ipc")


def test_the_worker_runs_by_hand_with_the_usual_filters(user):
    output = user.sh("mpirun -n 2 launchmatrix-worker --memory=host --sizes=8,64 "
                     "--gtest_filter=placement.* --benchmark_filter=mpi/latency")
    assert "placement.world" in output and "ipc." not in output
    assert "mpi/latency-intra/64" in output and "accumulate" not in output


def test_plan_gives_the_command_that_run_then_runs(user):
    report = user.run(HOST_PAIR)
    [cell] = json.loads(user.sh(f"launchmatrix plan matrix.yaml --json --worker {TEST_WORKER}"))["cells"]
    ran = [word if not word.startswith("--attempt=") else "--attempt=ATTEMPT" for word in report.cell()["command"]]
    assert (cell["id"], cell["axes"], cell["command"], cell["skip"]) == (report.cell()["id"], report.cell()["axes"], ran, None)


def test_init_prints_the_matrix_that_run_uses(user):
    user.add_gpus(4)
    user.sh(f"launchmatrix init --worker {TEST_WORKER} >own.yaml")
    assert user.sh(f"launchmatrix plan own.yaml --worker {TEST_WORKER}") == user.sh(f"launchmatrix plan --worker {TEST_WORKER}")


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda path: path.name)
def test_every_example_plans(user, example):
    user.write("module", "#!/bin/sh\n")
    user.write("launchmatrix-worker-mpich", f'#!/bin/sh\nexec {TEST_WORKER} "$@"\n')
    cells = json.loads(user.sh(f"PATH=$PWD:$PATH launchmatrix plan {example} --json"))["cells"]
    assert any(cell["command"] for cell in cells)


@pytest.mark.parametrize("command", ["run bad.yaml", "run absent.yaml", "run --host --only mps=maybe", "run --host --budget soon",
                                     "run --bogus", "rn", "report nowhere", "run --host --runs /proc/runs", "check"])
def test_bad_usage_exits_2_and_starts_no_run(user, command):
    user.write("bad.yaml", "matrix:\n  msp: on\n")
    output = user.sh("launchmatrix " + command, code=2)
    assert "bad.yaml" not in command or 'bad.yaml:2: unknown key "msp". Did you mean "mps"?' in output
    assert not (user.folder / "launchmatrix-runs").exists()


def test_a_terminal_gets_a_bar_with_the_time_left_and_a_log_gets_lines(user):
    user.run(HOST_PAIR)
    assert "[1/1] pass" in user.output and "\033" not in user.output
    reader, terminal = pty.openpty()
    subprocess.run([BIN / "launchmatrix", "run", "matrix.yaml"], cwd=user.folder, env=user.environment,
                   stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    shown = os.read(reader, 65536).decode()
    assert "] 0/1  about " in shown and " left" in shown


def test_paths_with_spaces_and_quotes_work(user):
    folder = user.folder / "it's a $folder"
    shutil.copytree(BIN, folder)
    user.write("matrix.yaml", HOST_PAIR + "sizes: 8\n")
    user.sh('"$F/launchmatrix" run matrix.yaml --runs "$F/runs" && "$F"/runs/latest/launches/*.sh', F=str(folder))


def test_two_mpis_are_compared_in_one_run(user, mpich):
    report = user.run(f"""
suites: [placement, ipc, mpi]
stack:
  open-mpi: {{}}
  mpich: {{setup: [export LOADEDMODULES=mpich/4:gcc/12], worker: {mpich}, launcher: mpiexec.mpich}}
matrix: {{stack: [open-mpi, mpich], tasks_per_node: 2, memory: host, cpu_bind: cores}}""")
    assert report.outcomes(stack="mpich") == report.outcomes(stack="open-mpi") == ALL_PASS
    stacks = {stack["name"]: stack for stack in report["stacks"]}
    assert stacks["mpich"]["modules"] == ["mpich/4", "gcc/12"]
    assert stacks["mpich"]["software"]["mpi"].startswith("MPICH")
    assert stacks["mpich"]["software"]["mpirun"].startswith("Hydra")
    assert "same placement" in user.sh("launchmatrix compare --by stack")


def test_a_template_launcher_and_extra_arguments_run(user):
    report = user.run("""
suites: ipc
launchers: {own: "mpirun -np {tasks}"}
launcher_args: {free: {own: [--bind-to, none]}}
matrix: {launcher: [own, mpirun], launcher_args: free, tasks_per_node: 2, memory: host}""")
    assert report.cell(launcher="own")["launch_line"] == ["mpirun", "-np", "2", "--bind-to", "none"]
    assert report.outcomes(launcher="own") == {"ipc": "pass"}
    assert report.outcomes(launcher="mpirun") == {"ipc": "skip"}


def test_ranks_in_their_own_pid_namespaces_are_named(user):
    need(os.geteuid() == 0, "root")
    report = user.run("""
suites: ipc
wrapper: {container: unshare --pid --fork --mount-proc}
env: {sockets: {OMPI_MCA_btl: "self,tcp", OMPI_MCA_btl_tcp_if_include: lo}}
matrix: {wrapper: [none, container], env: [none, sockets], tasks_per_node: 2, memory: host}""", code=1)
    for env in ("none", "sockets"):  # Open MPI's shared memory fails first; over sockets, the suite's own does
        assert report.outcomes(wrapper="container", env=env) == {"ipc": "ipc-namespace-isolation"}
        assert report.result("ipc", wrapper="container", env=env)["nearest_passing"] == report.cell(wrapper="none", env=env)["id"]


def test_a_second_user_of_a_sticky_runs_folder_gets_a_link_of_their_own(user):
    need(os.geteuid() == 0 and shutil.which("setpriv"), "root and setpriv")
    matrix = "suites: placement\nmatrix: {memory: host}"
    user.run(matrix)
    runs = user.folder / "launchmatrix-runs"
    first = (runs / "latest").resolve()
    for path in (runs, runs / "latest"):
        os.chown(path, 1, 1, follow_symlinks=False)
    runs.chmod(0o1777)
    user.sh("setpriv --bounding-set=-fowner launchmatrix run matrix.yaml")
    assert (runs / "latest").resolve() == first != (runs / "latest-0").resolve()
    assert user.report("launchmatrix-runs") == user.report("launchmatrix-runs/latest-0") != user.report()
