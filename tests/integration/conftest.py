"""Runs the built launchmatrix as a user would, with real MPI and real Slurm. Only GPUs are simulated."""
import contextlib
import fcntl
import json
import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from slurm import Cluster, can_start_cluster

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("LAUNCHMATRIX_BIN", ROOT / "build" / "bin"))
TEST_WORKER = BIN.parent / "tests" / "test-worker"
MPICH_WORKER = BIN.parent / "tests" / "test-worker-mpich"


def need(condition, what):
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs " + what)


class Report(dict):
    def cell(self, **axes):
        [cell] = [cell for cell in self["cells"] if axes.items() <= cell["axes"].items()]
        return cell

    def outcomes(self, **axes):
        """Each suite's status, or the cause of its failure."""
        return {result["suite"]: result["findings"][0]["cause"] if result["status"] == "fail" else result["status"]
                for result in self.cell(**axes)["results"]}

    def result(self, suite, **axes):
        return next(result for result in self.cell(**axes)["results"] if result["suite"] == suite)

    def gpus(self, **axes):
        """The simulated GPU that each rank used, by its number on the node."""
        return [int(rank["gpu"][-1]) for rank in self.cell(**axes)["ranks"] if rank["gpu"]]


class User:
    """A shell in an empty folder, on this machine or on a cluster's login host."""

    def __init__(self, folder, cluster=None):
        self.folder = folder
        self.cluster = cluster
        self.prefix = cluster.on_login_host(folder) if cluster else []
        self.environment = {
            "PATH": f"{BIN}:{ROOT}/tests/cluster/bin:{os.environ['PATH']}", "HOME": str(folder),
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
            "TEST_WORKER": str(TEST_WORKER), "TEST_OWNER": str(folder),
            # MPI libraries leak, and the tests' own crashes are to stay signals.
            "ASAN_OPTIONS": f"detect_leaks=0:handle_segv=0:malloc_context_size=0:log_path={folder}/.sanitizer",
            "UBSAN_OPTIONS": f"log_path={folder}/.sanitizer",
            "UCX_MEM_EVENTS": "no",  # its hooks and the address sanitizer's crash each other
            # Open MPI's own would be shared with other tests, and an mpirun that ends removes it under one that starts.
            "OMPI_MCA_orte_tmpdir_base": str(folder / ".mpi"),
            "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            # These only spare the tests' few cores time.
            "OMPI_MCA_pml": "ob1", "OMPI_MCA_mpi_yield_when_idle": "1", "OMPI_MCA_odls_base_sigkill_timeout": "0",
            **(cluster.environment if cluster else {})}

    def add_gpus(self, count):
        gpus = self.folder / "dev"
        gpus.mkdir()
        for number in range(count):
            (gpus / f"nvidia{number}").touch()
        self.environment["TEST_GPUS"] = str(gpus)

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)
        return path

    def start(self, command, **variables):
        return subprocess.Popen([*self.prefix, "bash", "-c", command], cwd=self.folder, env={**self.environment, **variables},
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def sh(self, command, code=0, **variables):
        """Standard output and error, after the exit code has proved to be `code`."""
        process = self.start(command, **variables)
        out, error = process.communicate(timeout=180)
        assert code in (process.returncode, None), f"{command}\n{out}{error}"
        self.code = process.returncode
        return out + error

    def in_job(self, job, command, code=0, **variables):
        """Runs `command` in a job that `job`, an salloc or sbatch line, asks for."""
        if job.startswith("salloc"):
            return self.sh(f"{job} --quiet bash -c {shlex.quote(command)}", code, **variables)
        self.write("job.sh", f"#!/bin/bash\n{command}\necho $? >job.new; mv job.new job.code\n")
        return self.sh(f"rm -f job.code; {job} --quiet --output=job.out job.sh || exit; "
                       "until [ -e job.code ]; do sleep 0.05; done; cat job.out; exit $(<job.code)", code, **variables)

    def run(self, matrix, options="", code=0, job=None, **variables):
        """Runs a matrix, with small sizes unless it has its own, and gives the JSON report."""
        self.write("matrix.yaml", matrix + ("" if "sizes:" in matrix else "\nsizes: 1KiB\n"))
        command = f"launchmatrix run matrix.yaml --worker {TEST_WORKER} {options}"
        self.output = self.in_job(job, command, code, **variables) if job else self.sh(command, code, **variables)
        return self.report()

    def report(self, run="launchmatrix-runs/latest"):
        return Report(json.loads(self.sh(f"launchmatrix report {run} --format json")))

    def processes(self):
        """The command lines of the processes that came from this shell, by their ids."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if f"TEST_OWNER={self.folder}\0".encode() in (process / "environ").read_bytes():
                    found[int(process.name)] = (process / "cmdline").read_text().replace("\0", " ")
            except OSError:
                pass  # it has ended, or is another user's
        return found

    def mps_folders(self):
        """Those that still exist of the folders in /tmp where this shell's MPS daemons ran."""
        return [folder for note in self.folder.glob(".mps/*") if (folder := Path("/tmp", note.name)).exists()]

    def leftovers(self):
        return [*self.processes().values(), *self.mps_folders(), *temporary_files(self.folder)]


def temporary_files(folder):
    # Unlike a glob, this bears a folder that vanishes while it is read.
    return [Path(parent, name) for parent, folders, files in os.walk(folder) for name in folders + files
            if name.startswith((".attempt-", ".claim-")) or name.endswith(".new")]


def wait_until(condition, seconds=30, pause=0.02):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(pause)
    return condition()


def tidy_user(folder, cluster=None):
    """Every test also proves that it left no process, MPS folder or temporary file, and that no sanitizer
    reported an error, which a test that expects a rank to die would miss."""
    user = User(folder, cluster)
    yield user
    wait_until(lambda: not user.leftovers(), 15)
    leftovers = user.leftovers()
    if cluster:
        user.sh("scancel --partition=gpu")  # or a failed test would hold up the next
    assert leftovers == []
    assert [report.read_text() for report in folder.rglob(".sanitizer.*")] == []


@pytest.fixture(autouse=True)
def share_of_the_machine(request):
    """Tests run side by side, except for one that fills the machine by itself."""
    with open(__file__) as turn:
        fcntl.flock(turn, fcntl.LOCK_EX if getattr(request.function, "fills_the_machine", False) else fcntl.LOCK_SH)
        yield


@pytest.fixture
def user(tmp_path):
    yield from tidy_user(tmp_path)


@pytest.fixture
def mpich():
    need(MPICH_WORKER.exists() and shutil.which("mpiexec.mpich"), "MPICH")
    return MPICH_WORKER


@pytest.fixture(scope="session")
def clusters():
    started = {}

    def cluster(**kind):
        need(can_start_cluster(), "root and Slurm")
        key = frozenset(kind.items())
        if key not in started:
            started[key] = Cluster(**kind)
        return started[key]

    yield cluster
    for each in started.values():
        each.close()


@pytest.fixture
def login_to(tmp_path, clusters):
    """Gives a user on a cluster of the given kind."""
    with contextlib.ExitStack() as stack:
        yield lambda **kind: stack.enter_context(contextlib.contextmanager(tidy_user)(tmp_path, clusters(**kind)))


@pytest.fixture
def login(tmp_path, clusters):
    yield from tidy_user(tmp_path, clusters())


@pytest.fixture
def five_nodes(tmp_path, clusters):
    yield from tidy_user(tmp_path, clusters(count=5))


@pytest.fixture
def unconstrained(tmp_path, clusters):
    yield from tidy_user(tmp_path, clusters(constrain=False))


@pytest.fixture
def specialised(tmp_path, clusters):
    yield from tidy_user(tmp_path, clusters(specialised_cores=2))


@pytest.fixture
def binding(tmp_path, clusters):
    yield from tidy_user(tmp_path, clusters(binds=True))
