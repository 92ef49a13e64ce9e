"""`check` and `explain`, and the field cases that they solve. The cluster's GPUs are simulated."""
import importlib
import json

import pytest
from conftest import ROOT, TEST_WORKER
from slurm import slurm_version

CHECK = f"launchmatrix check --worker {TEST_WORKER}"
PLACEMENT = CHECK + " --suites placement -- "


def cure_in(output):
    """The lines that it says to paste."""
    return [line.strip() for line in output.split("Use this instead:\n")[1].split("\n\n")[0].splitlines()]


def test_amber_with_one_gpu_per_task(login):
    """Field case 1: the fix that it prints passes when pasted into the script."""
    script = (ROOT / "examples" / "amber.sbatch").read_text()
    login.write("module", "#!/bin/sh\n")
    login.write("pmemd.cuda.MPI", "#!/usr/bin/env python3\nopen('ran', 'w')\n")
    login.write("job", script)
    output = login.sh(f"PATH=$PWD:$PATH {CHECK} --suites ipc job", code=1)
    assert "ipc-cgroup-isolation" in output and "did not run your program" in output
    [cure] = cure_in(output)
    assert ("--gpu-bind=none" if slurm_version() < (23, 11) else "--gres-flags=allow-task-sharing") in cure

    login.write("job", script.replace(script.splitlines()[-1], cure))
    assert "PASS" in login.sh(f"PATH=$PWD:$PATH {CHECK} --suites ipc job")
    assert sorted(path.name for path in login.folder.iterdir()) == ["job", "launchmatrix-runs", "module", "pmemd.cuda.MPI"]


def test_a_mask_that_misses_the_second_node(login):
    """Field case 2."""
    output = login.in_job("sbatch -N2 --ntasks-per-node=2 --gres=gpu:4", f"CUDA_VISIBLE_DEVICES=0,2 {PLACEMENT} mpirun --bind-to none ./md", code=1)
    assert "env-not-forwarded" in output
    assert cure_in(output) == ["mpirun --bind-to none -x CUDA_VISIBLE_DEVICES ./md"]


def test_launches_in_the_background_are_checked_together(user):
    user.add_gpus(4)
    script = "export CUDA_VISIBLE_DEVICES=0,2\nmpirun -np 2 ./a &\nexport CUDA_VISIBLE_DEVICES={}\nmpirun -np 2 ./b &\nwait\n"
    user.write("job", script.format("1,3"))
    output = user.sh(f"{CHECK} --suites ipc job")
    assert "job 2 slowdown" in output and "cpu-overlap" in output
    user.write("job", script.format("2,3"))
    assert "ranks-share-one-gpu" in user.sh(f"{CHECK} --suites placement job", code=1)


def test_two_gpus_and_the_right_pmi(login):
    """Field case 3."""
    login.write("module", "#!/bin/sh\n")
    output = login.sh(f"PATH=$PWD:$PATH {CHECK} --suites ipc {ROOT}/examples/two-gpus.sbatch", code=1)
    assert "pmi-mismatch" in output and cure_in(output) == ["srun --mpi=pmix ./program"]
    assert [len(rank["gpus"]) for rank in login.report("launchmatrix-runs/checks")["cells"][-1]["ranks"]] == [2, 2]
    warning = "WARNING: There was an error initializing an OpenFabrics device."
    findings = json.loads(login.sh(f"echo {warning} | launchmatrix explain --json -"))["findings"]
    assert [finding["severity"] for finding in findings] == ["note"]


def test_a_misspelt_mask_and_the_gpus_of_each_rank(login):
    """Field case 5. The eigensolver itself needs a real GPU."""
    output = login.sh(f"{CHECK} --suites placement {ROOT}/examples/magma.sbatch")
    assert "CUDA_SET_VISIBLE_DEVICES" in output and "mask-invalid" in output
    assert output.count("Simulated GPU") == 4
    report = login.run("suites: placement\nmatrix: {nodes: 2, tasks_per_node: 2, mask: per-rank}", job="salloc -N2 -c2 --gres=gpu:2")
    assert [len(rank["gpus"]) for rank in report.cell()["ranks"]] == [1] * 4


@pytest.mark.parametrize("job, before, line, cause", [
    (None, "", "srun -N1 -n4 --gpus-per-task=1", None),
    (None, "", "srun -N1 -n4 --gres=gpu:4 --gpu-bind=map_gpu:0,0,1,1", None),
    (None, "", "srun -N1 -n4 --ntasks-per-gpu=2", None),
    (None, "", "srun -N1 -n2", "no-gpu-in-step"),
    (None, "", "srun -N2 -n4 --gpus-per-task=1", "task-count-mismatch"),
    (None, "", "srun -N1 -n2 --gres=gpu:2 --gpu-bind=map_gpu:2,3", "gpu-bind-unsatisfied"),
    (None, "", "srun -N1 -n4 --gres=gpu:4 --gpu-bind=per_task:2", "gpu-bind-unsatisfied"),
    (None, "export CUDA_VISIBLE_DEVICES=3,2;", "srun -N1 -n2 --gres=gpu:4", "mask-overridden"),
    ("sbatch -N1 -n4 --gres=gpu:4", "", "srun env CUDA_VISIBLE_DEVICES=3,2", None),
    ("sbatch -N1 -n4 --gpus-per-task=1", "", "srun env CUDA_VISIBLE_DEVICES=0,1,2,3", "mask-invalid"),
    ("salloc -N1 -n4 --gpus-per-task=1", "", "srun --gres=gpu:4", "gpu-bind-unsatisfied"),
    ("salloc -N1 -n4 --gres=gpu:4 --gpu-bind=map_gpu:0,0,0,0", "", "srun --gpus-per-task=1", "ranks-share-one-gpu"),
    ("salloc -N2 --ntasks-per-node=4 --gres=gpu:4", "", "srun --ntasks-per-node=2", "task-count-mismatch"),
    ("sbatch -N2 --ntasks-per-node=2 --gpus-per-task=1", "", "mpirun --bind-to none", "ranks-share-one-gpu"),
    ("sbatch -N1 -n4 --gpus-per-task=1", "", "mpirun --bind-to none", None),
    ("salloc -N2 --ntasks-per-node=2 --gpus-per-task=1", "", "mpirun --bind-to none", "ranks-share-one-gpu"),
    ("sbatch -N1 -n4 --gpus-per-task=1", "", "mpiexec.mpich", "ranks-share-one-gpu"),
])
def test_launches_that_exit_0_are_judged_by_what_the_ranks_got(login, mpich, job, before, line, cause):
    command = f"{before} {PLACEMENT} {line} ./program"
    if line == "mpiexec.mpich" and slurm_version() >= (23, 11):
        cause = None  # Hydra then starts its daemon with --external-launcher, which has all of the job's GPUs
    code = 1 if cause else 0
    login.in_job(job, command, code) if job else login.sh(command, code)
    findings = login.report("launchmatrix-runs/checks")["cells"][0]["results"][0]["findings"]
    causes = [finding["cause"] for finding in findings if finding["severity"] == "error"]
    assert cause in causes if cause else not causes


def test_mpirun_in_a_per_task_job_gets_a_cure(login):
    output = login.in_job("salloc -N2 --ntasks-per-node=2 --gpus-per-task=1", PLACEMENT + "mpirun --bind-to none ./md", code=1)
    inherited = "SLURM_GPUS_PER_TASK" if slurm_version() < (23, 11) else "SLURM_TRES_PER_TASK SLURM_TRES_BIND"
    assert cure_in(output) == [f"unset {inherited}", "export SLURM_GPUS_PER_NODE=2", "mpirun --bind-to none ./md"]


def test_a_program_of_another_mpi_is_noticed_without_running_it(user, mpich):
    output = user.sh(f"{CHECK} --host --suites placement -- mpirun -n 2 {mpich}")
    assert "links MPICH, and the worker Open MPI" in output


def test_the_users_files_and_commands_are_left_alone(login):
    login.write("result", "precious")
    login.write("job", "#!/bin/bash\n#SBATCH -n1 --gres=gpu:1 -o result\nrm result\nsrun -o result touch ran > result\n"
                "for i in 1 2; do srun touch ran; done\n")
    assert "Not checked, line 5" in login.sh(f"{CHECK} --suites placement job", code=3)
    assert (login.folder / "result").read_text() == "precious" and not (login.folder / "ran").exists()


def test_a_dry_run_needs_no_slurm(user):
    [launch] = json.loads(user.sh(f"launchmatrix check --dry-run --json {ROOT}/examples/amber.sbatch"))["launches"]
    assert {"launcher": "srun", "nodes": 1, "tasks_per_node": 2, "gpus_per_task": 1}.items() <= launch.items()
    assert list(user.folder.iterdir()) == []


def test_the_job_of_a_check_has_time_for_a_hang_in_every_variant(login):
    login.write("job", "#!/bin/bash\n#SBATCH -N1 -c3\nsrun -c3 --mpi=pmix ./md\n")
    login.write("sbatch", '#!/bin/sh\necho "$@" >asked; exec /usr/bin/sbatch "$@"\n')
    login.sh(f"PATH=$PWD:$PATH {CHECK} --host --suites placement --timeout 10min job")
    assert "--time=95" in (login.folder / "asked").read_text().split()
    [cell] = login.report("launchmatrix-runs/checks/latest")["cells"]
    assert (cell["axes"]["cpus_per_task"], cell["axes"]["pmi"]) == (3, "pmix")


@pytest.mark.parametrize("module", ["gzip", "bz2", "lzma"])
def test_explain_says_that_a_log_is_compressed(user, module):
    (user.folder / "log").write_bytes(importlib.import_module(module).compress(b"srun: error: Out Of Memory\n"))
    assert "compressed" in user.sh("launchmatrix explain log", code=2)
