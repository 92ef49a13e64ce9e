"""The commands in the README and the manual run as they are written, on the test cluster with simulated GPUs."""
import re
import shutil

import pytest
from conftest import BIN, ROOT, TEST_WORKER

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = "suites: ipc\nsizes: 8\nmatrix: {launcher: [srun, mpirun], nodes: [1, 2]}\n"
EVERY_GPU = "suites: [placement, {name: own, command: 'true'}]\nmatrix: [{tasks_per_node: 4}, {nodes: 2}]\n"


def commands_of(page):
    lines = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)).splitlines()
    return [line.split(" # ")[0].strip() for line in lines if line.startswith(("launchmatrix ", "mpirun "))]


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_the_documented_commands_run(login, page):
    programs = login.folder / "build" / "bin"
    programs.mkdir(parents=True)
    for name in ("launchmatrix", "launchmatrix-shim"):
        shutil.copy(BIN / name, programs)
    (programs / "launchmatrix-worker").symlink_to(TEST_WORKER)
    login.environment.update(PATH=f"{programs}:{login.environment['PATH']}", dir=".")
    login.write("job.sbatch", "#!/bin/bash\n#SBATCH -n1 --gres=gpu:1\nsrun ./program\n")
    login.write("slurm-4711.out", "NCCL WARN Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1000\n")
    shutil.copytree(ROOT / "results" / "sample", login.folder / "launchmatrix-runs" / "sample")
    (login.folder / "launchmatrix-runs" / "latest").symlink_to("sample")
    for command in commands_of(page):
        # Only what stands for a site's own matrix, nodes and time is changed.
        login.write("matrix.yaml", EVERY_GPU if "--each-node" in command else SMALL)
        command = re.sub(r"\S+\.yaml", "matrix.yaml", command).replace("gpu[001-128]", ",".join(login.cluster.nodes)).replace("12h", "1s")
        # The simulated GPUs have no MPI or NCCL, which `check` reports.
        codes = (0, 1) if command.startswith("launchmatrix check") else (0,)
        if command.startswith(("launchmatrix run", "launchmatrix init", "launchmatrix check -- ")):
            output = login.in_job("salloc -N2 --exclusive --gres=gpu:4", command, code=None)
        else:
            output = login.sh(command, code=None)
        assert login.code in codes, f"{command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], f"{target}#{anchor}"
