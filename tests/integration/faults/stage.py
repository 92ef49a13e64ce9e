"""Where one trial runs, and what is checked after every kind of fault."""
import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from conftest import TEST_WORKER, User, temporary_files, wait_until
from slurm import Cluster

GRACE = 15  # seconds past a launch's timeout, or after a signal, to stop everything
PATIENCE = 180  # seconds for what has no bound of its own

FALSE_PASS, LOST, HANG, LEFT, WRONG = "false pass", "finished cell lost", "hang", "left behind", "wrong otherwise"
SLOW_MACHINE = "late: a healthy launch ran into the short timeout"


class Broken(Exception):
    """A promise of the product, and how it was broken."""


class Missed(Exception):
    """The fault did not strike, or a time bound was missed. A loaded machine can do both, so the trial is repeated."""


def require(condition, promise, detail):
    if not condition:
        raise Broken(promise, detail)


class Harness:
    """A launchmatrix command in a session of its own, with the time of each line of its output."""

    def __init__(self, stage, words):
        self.user = stage.user
        self.pid_file = stage.folder / f"pid{len(stage.started)}"
        command = shlex.quote(f"echo $$ >{self.pid_file}; exec launchmatrix {words}")
        self.process = self.user.start(f"exec env --default-signal=INT setsid bash -c {command} 2>&1", **stage.job)
        self.lines = []
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()
        stage.started.append(self)

    def _read(self):
        for line in self.process.stdout:
            self.lines.append((time.time(), line))

    @property
    def output(self):
        return "".join(line for _, line in self.lines)

    @property
    def ended(self):
        return self.process.poll() is not None

    def signal(self, name, group=False):
        wait_until(lambda: self.pid_file.exists() and self.pid_file.read_text(), PATIENCE)
        self.user.sh(f"kill -s {name} -- {'-' if group else ''}$(<{self.pid_file})")

    def wait(self, bound=PATIENCE):
        """Its exit code."""
        start = time.monotonic()
        require(wait_until(lambda: self.ended, bound + PATIENCE, 0.05), HANG, "it did not end")
        if (took := time.monotonic() - start) > bound:
            raise Missed(f"late: it took {took:.0f} s to end, of {bound} s")
        self.reader.join(GRACE)
        return self.process.returncode


class Stage(contextlib.ExitStack):
    """An empty folder, with a two-node cluster of its own if `slurm`, and with runs on a small tmpfs if `own_disk`."""

    started = ()

    def open(self, slurm, own_disk=False):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="launchmatrix-trial-")))
        self.runs = self.folder / "runs"
        self.runs.mkdir()
        self.started, self.job, inside = [], {}, []
        if own_disk:
            holder = self._hold(["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=2m runs "$0" && echo && cat', self.runs])
            inside = ["nsenter", "-t", str(holder.pid), "-m", "env", "-C", str(self.folder)]
            self.runs = Path(f"/proc/{holder.pid}/root{self.runs}")
        self.cluster = self.enter_context(contextlib.closing(Cluster(inside=inside))) if slurm else None
        self.user = User(self.folder, self.cluster)
        self.user.environment["TEST_STRUCK"] = str(self.folder / "struck")
        (self.folder / ".shm").mkdir()
        self.user.environment["OMPI_MCA_btl_vader_backing_directory"] = str(self.folder / ".shm")
        if not slurm:
            self.user.prefix = inside
            self.user.add_gpus(1)
        self.callback(self._end_what_is_left)
        return self

    def _hold(self, command, **options):
        """A command that prints a line when it is ready, and lasts until its input closes."""
        holder = self.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options))
        holder.said = holder.stdout.readline()
        assert holder.said, command
        return holder

    def _end_what_is_left(self):
        for pid in self.user.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for folder in self.user.mps_folders():
            shutil.rmtree(folder, ignore_errors=True)

    def enter_job(self):
        """Later commands run in one job, which outlives them, so that Slurm does not clean up in their place."""
        holder = self._hold([*self.user.prefix, "salloc", "--quiet", "-N2", "--exclusive", "--no-kill", "--gres=gpu:4",
                             "bash", "-c", "echo $(env | grep ^SLURM_); cat"], env={**self.user.environment, "TEST_OWNER": ""})
        self.job = dict(word.split("=", 1) for word in holder.said.split())

    def write_matrix(self, **keys):
        self.user.write("matrix.yaml", json.dumps({"sizes": "1KiB", **keys}))

    def start(self, words, worker=TEST_WORKER):
        return Harness(self, f"{words} --runs runs --worker {worker}")

    def stored_runs(self):
        return sorted(run.name for run in self.runs.iterdir() if run.name.startswith("2"))

    def stored_lines(self, run):
        """The whole lines of its cells."""
        text = (self.runs / run / "cells.jsonl").read_text() if run else ""
        return text.split("\n")[:-1]

    def report(self, run):
        return self.user.report(f"runs/{run}")

    def require_tidy(self, seconds=GRACE):
        def left():
            return {*self.user.leftovers(), *temporary_files(self.runs)}
        if not wait_until(lambda: not left(), seconds, 0.3):
            require(wait_until(lambda: not left(), 60, 1), LEFT, left())
            raise Missed("late: the clean-up")
