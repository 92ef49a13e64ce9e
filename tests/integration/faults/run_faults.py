"""Faults that strike the harness, its job or its disk. Each trial first makes the same run undisturbed, to compare with."""
import contextlib
import json
import os
import re
import signal
import time

from conftest import TEST_WORKER, wait_until
from faults.stage import FALSE_PASS, GRACE, LOST, PATIENCE, SLOW_MACHINE, WRONG, Missed, require

MODES = {"plain": "", "baseline": "--baseline history", "sweep": "--each-node --pairs"}


class DisturbedRun:
    """A few cells, in half of the trials with one that fails. The last waits at a gate, so the fault always comes in time."""

    def __init__(self, stage, random, mode, verb="run", timeout=PATIENCE, after_gate=()):
        self.stage, self.random, self.verb = stage, random, verb
        self.words = f"{verb} matrix.yaml {MODES[mode]}"
        fails = random.random() < 0.5 and mode != "sweep"
        stage.user.write("gate", '#!/bin/sh\ntrap "" TERM\nuntil [ -e "$HOME/open" ]; do sleep 0.1; done\nexec "$@"\n')
        stage.write_matrix(
            # Pairs pass only with a suite that may use their link.
            suites=["placement", {"name": "own", "command": "true"}] if mode == "sweep" else "placement",
            timeout=f"{timeout}s", wrapper={"gate": "./gate"}, env={"crash": {"TEST_FAULT": "crash,0,finalize"}},
            matrix=[{"memory": "host", "tasks_per_node": 2, "cpu_bind": "none", "env": "crash" if fails else "none"},
                    {"mps": "on", "tasks_per_node": 4 if mode == "sweep" else 1},
                    {"mps": "on", "nodes": "2" if stage.cluster else "1", "wrapper": "gate"}, *after_gate])
        if stage.cluster and verb == "run":
            stage.enter_job()
        self.open_gate()
        start = time.monotonic()
        self.code = stage.start(self.words).wait()
        [self.reference] = stage.stored_runs()
        self.wanted = self.summary(self.reference)
        if self.code != fails and timeout < PATIENCE:
            raise Missed(SLOW_MACHINE)
        require(self.code == fails, WRONG, f"the undisturbed run gave {self.code}")
        launches = len(stage.stored_lines(self.reference))
        self.before_gate = launches - 1 - len(after_gate)
        self.launch_s = (time.monotonic() - start) / launches
        (stage.folder / "open").unlink()

    def open_gate(self):
        (self.stage.folder / "open").touch()

    @property
    def run(self):
        return next((run for run in self.stage.stored_runs() if run != self.reference), None)

    def summary(self, run):
        report = self.stage.report(run)
        launches = [json.loads(line) for line in self.stage.stored_lines(run)]
        # A sweep's round is the launches that ran side by side, so the rest of an interrupted one is a round of its own.
        return (report["verdict"], sorted((launch["id"], "@" in launch["id"] or launch["round"]) for launch in launches if not launch["retry"]),
                {cell["id"]: [(result["status"], result["status"] == "fail" and result["findings"][0]["cause"]) for result in cell["results"]]
                 for cell in report["cells"]})

    def start_until_moment(self, earliest=0, ready=lambda: True):
        """Starts the run, and returns a seeded while after a seeded number of its launches have finished."""
        self.harness = self.stage.start(self.words)
        finished = self.random.randint(earliest, self.before_gate)
        wait_until(lambda: self.harness.ended or (len(self.stage.stored_lines(self.run)) >= finished and ready()), PATIENCE)
        time.sleep(self.random.random() * self.launch_s)
        self.finished = self.stage.stored_lines(self.run)
        require(not self.harness.ended, WRONG, "the run ended before the fault")
        return self.harness

    def require_nothing_lost(self):
        lines = self.stage.stored_lines(self.run)
        require(lines[:len(self.finished)] == self.finished, LOST, "cells that were stored have changed")
        shown = set(re.findall(r"^\[ *\d+/\d+\] \w+  (\S+)", self.harness.output, re.MULTILINE))
        require(shown <= {json.loads(line)["id"] for line in lines}, LOST, f"not all of {shown} are stored")
        self.finished = lines

    def require_stopped(self, bound=GRACE, tidy_s=GRACE, killed_by=None):
        code = self.harness.wait(bound)
        self.stage.require_tidy(tidy_s)
        verdict = self.stage.report(self.run)["verdict"] if self.run else "incomplete"
        require(code != 0 and verdict != "pass", FALSE_PASS, f"exit code {code}, verdict {verdict}")
        # A signal may come before it can be caught.
        died = killed_by and code == -killed_by and (killed_by == signal.SIGKILL or not self.run)
        require(died or code == {"fail": 1, "incomplete": 3}[verdict], WRONG, f"exit code {code}, verdict {verdict}")
        self.require_nothing_lost()

    def start_resume(self, matrix=""):
        return self.stage.start(f"{self.verb} {matrix} --resume runs/{self.run}")

    def require_as_undisturbed(self, code):
        found = self.summary(self.run)
        require(self.code == 0 or (code != 0 and found[0] != "pass"), FALSE_PASS, f"exit code {code}, verdict {found[0]}")
        self.require_nothing_lost()
        evidence = re.findall(r'"evidence":("(?:\\.|[^"])*")', "".join(self.finished))
        require((code, found) == (self.code, self.wanted), WRONG, f"{code, found} instead of {self.code, self.wanted}: {evidence}")
        require(len(self.stage.stored_runs()) == 2, WRONG, self.stage.stored_runs())
        self.stage.require_tidy()

    def require_resumable(self):
        self.open_gate()
        if not self.run:
            return self.require_as_undisturbed(self.stage.start(self.words).wait())
        self.stage.user.write("changed.yaml", (self.stage.folder / "matrix.yaml").read_text().replace("1KiB", "2KiB"))
        refused = self.start_resume("changed.yaml")
        require(refused.wait() == 2 and "changed" in refused.output, WRONG, "a changed matrix was resumed")
        with open(self.stage.runs / self.run / "cells.jsonl", "a") as cells:
            cells.write(self.random.choice(["", '{"id": "cut sho']))
        self.require_as_undisturbed(self.start_resume().wait())

    def stop_by_signal(self, number, earliest=0):
        """To the process, or to its whole group, as a terminal does."""
        self.start_until_moment(earliest).signal(number.name, group=self.random.random() < 0.5)
        self.require_stopped(killed_by=number)


def signalled(number):
    def trial(stage, random, mode):
        run = DisturbedRun(stage, random, mode)
        run.stop_by_signal(number)
        run.require_resumable()
    return trial


def running_job(stage):
    return stage.user.sh("squeue --noheader --states=RUNNING --format=%i").strip()


def cancelled(stage, random, mode):
    run = DisturbedRun(stage, random, mode, "submit --wait")
    wait_until(lambda: not running_job(stage), PATIENCE)
    run.start_until_moment(ready=lambda: running_job(stage))
    job = running_job(stage)
    stage.user.sh(f"scancel {job}")
    run.require_stopped(2 * GRACE)
    require("JobState=CANCELLED" in stage.user.sh(f"scontrol show job {job}"), WRONG, "the job was not cancelled")
    run.require_resumable()


def requeued(stage, random, mode):
    run = DisturbedRun(stage, random, mode, "submit --wait")
    (stage.runs / "damaged").mkdir()
    (stage.runs / "damaged" / "run.json").write_text("{")
    wait_until(lambda: not running_job(stage), PATIENCE)
    harness = run.start_until_moment(ready=lambda: running_job(stage))
    job = running_job(stage)
    stage.user.sh(f"scontrol requeue {job}; until squeue -h -t PD | grep -q .; do sleep 0.1; done; sleep 1")
    run.open_gate()
    stage.user.sh(f"scontrol update job {job} ReqNodeList={','.join(stage.cluster.nodes)} StartTime=now")
    code = harness.wait()
    require("Restarts=1" in stage.user.sh(f"scontrol show job {job}"), WRONG, "the job was not requeued")
    run.require_as_undisturbed(code)


def slurmd_dies(stage, random, mode):
    """What then fails on that node is a result, so there is nothing to resume."""
    timeout = stage.short_timeout + 2
    run = DisturbedRun(stage, random, mode, timeout=timeout, after_gate=[{"memory": "host", "nodes": 2}])
    run.start_until_moment()
    stage.user.sh(f"kill -KILL $(</run/slurmd-{random.choice(stage.cluster.nodes)}.pid)")
    run.open_gate()
    # Nothing can reach the ranks on that node, so they end at their own deadline, 10 s after the timeout.
    run.require_stopped((run.before_gate + 2 - len(run.finished)) * (timeout + 2 * GRACE), timeout + 10 + GRACE)
    if any(json.loads(line)["wall_s"] > timeout + 2 * GRACE for line in run.finished):
        raise Missed("late: a cell on the dead node")


def disk_fills(stage, random, mode):
    run = DisturbedRun(stage, random, mode)
    harness = run.start_until_moment()
    # Up to a few pages stay free, so that it is not always the next write that fails.
    filler, spare = stage.runs / "filler", random.choice([0, 0, 1, 2, 4, 8]) * 4096
    with open(filler, "wb", buffering=0) as file, contextlib.suppress(OSError):
        while file.write(bytes(65536)):
            pass
    os.truncate(filler, filler.stat().st_size - spare)
    run.open_gate()
    harness.wait(2 * GRACE)
    if "No space left on device" not in harness.output:
        require(harness.process.returncode == run.code, WRONG, "the full disk was not named")
        raise Missed("did not strike")
    run.require_stopped()
    filler.unlink()
    run.require_resumable()


def read_only(stage, random, mode):
    run = DisturbedRun(stage, random, mode)
    run.stop_by_signal(signal.SIGTERM, earliest=1)
    stage.user.sh("mount -o remount,ro runs")
    for refused in (stage.start(run.words), run.start_resume()):
        require(refused.wait(GRACE) != 0, FALSE_PASS, "exit code 0")
        require(refused.wait() == 2 and "Read-only file system" in refused.output, WRONG, "the read-only folder was not named")
    stage.user.sh("mount -o remount,rw runs")
    run.require_resumable()


def twin_runs(stage, random, mode):
    """Both wait in their survey, just before they make their folders, until a second begins."""
    run = DisturbedRun(stage, random, mode)
    run.open_gate()
    worker = stage.user.write("worker", '#!/bin/sh\ntouch "$HOME/waiting-$PPID"\n'
                              f'until [ -e "$HOME/now" ]; do sleep 0.02; done\nexec {TEST_WORKER} "$@"\n')
    twins = [stage.start(run.words, worker) for _ in range(2)]
    wait_until(lambda: len(list(stage.folder.glob("waiting-*"))) == 2, PATIENCE)
    time.sleep(1 - time.time() % 1)
    (stage.folder / "now").touch()
    codes = [twin.wait() for twin in twins]
    stage.require_tidy()
    _, *names = stage.stored_runs()
    require(run.code == 0 or 0 not in codes, FALSE_PASS, codes)
    require([run.summary(name) for name in names] == [run.wanted] * 2, LOST, names)
    require(codes == [run.code] * 2 and os.readlink(stage.runs / "latest") in names, WRONG, codes)
    if names[1] != names[0] + "-2":
        raise Missed("did not strike")


def twin_resumes(stage, random, mode):
    run = DisturbedRun(stage, random, mode)
    run.stop_by_signal(signal.SIGKILL, earliest=1)
    twins = [run.start_resume() for _ in range(2)]
    wait_until(lambda: any(twin.ended for twin in twins), 2 * GRACE)
    refused, winner = sorted(twins, key=lambda twin: not twin.ended)
    run.open_gate()
    refused.wait()
    run.require_as_undisturbed(winner.wait())
    require(refused.wait() == 2 and "in use" in refused.output, WRONG, "the second resume was not refused")


def frozen_harness(stage, random, mode):
    """To a resumed run it looks like one on a lost node. Then it wakes."""
    run = DisturbedRun(stage, random, mode)
    frozen = run.start_until_moment(earliest=1)
    frozen.signal("STOP")
    run.open_gate()
    code = run.start_resume().wait(15 + 2 * GRACE)
    frozen.signal("CONT")
    require(frozen.wait(GRACE) != 0, FALSE_PASS, "it went on in a run that it had lost")
    run.require_as_undisturbed(code)
