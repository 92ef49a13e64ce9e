"""Injects seeded faults into real launches. See docs/faults.md."""
import argparse
import collections
import concurrent.futures
import itertools
import random
import signal
import sys
import time
import traceback

from faults import rank_faults, run_faults
from faults.stage import FALSE_PASS, HANG, LEFT, LOST, WRONG, Broken, Missed, Stage

ENDING, STALLING, MPS = ("crash", "tear", "burst"), ("hang", "deaf", "exit", "flood"), ("mps",)
RUN_FAULTS = {
    "SIGINT": run_faults.signalled(signal.SIGINT), "SIGTERM": run_faults.signalled(signal.SIGTERM),
    "SIGKILL": run_faults.signalled(signal.SIGKILL), "cancel": run_faults.cancelled, "requeue": run_faults.requeued,
    "slurmd": run_faults.slurmd_dies, "disk-full": run_faults.disk_fills, "read-only": run_faults.read_only,
    "twin-runs": run_faults.twin_runs, "twin-resumes": run_faults.twin_resumes, "frozen": run_faults.frozen_harness,
    "unkillable": lambda stage, chance, mode: rank_faults.unkillable_rank(stage, chance)}
OWN_DISK = ("disk-full", "read-only")

# Each trial's kind, whether it is under Slurm, and the mode of its run; a seeded one where that is None.
QUICK = [("frozen", False, "plain"), ("requeue", True, "sweep"), (("hang", "flood"), False, None), (("deaf", "exit"), True, None),
         ("slurmd", True, "plain"), ("cancel", True, "plain"), (ENDING, False, None), (MPS, False, None), ("SIGINT", False, "plain"),
         ("SIGTERM", False, "plain"), ("SIGKILL", False, "baseline"), ("disk-full", False, "plain"), ("read-only", False, "plain"),
         ("twin-runs", False, "plain"), ("twin-resumes", False, "plain")]
ROUND = [*((kind, slurm, None) for kind in (STALLING, ENDING, MPS, "SIGINT", "SIGTERM", "SIGKILL", "disk-full") for slurm in (True, False)),
         *((kind, True, None) for kind in ("requeue", "cancel", "slurmd", "unkillable")),
         *((kind, False, None) for kind in ("read-only", "twin-runs", "twin-resumes", "frozen"))]


class Trial:
    """All that it does follows from the seed and its number. The first ones are the quick campaign."""

    def __init__(self, seed, number):
        self.seed, self.number = seed, number
        quick = number < len(QUICK)
        self.kind, self.slurm, mode = QUICK[number] if quick else ROUND[(number - len(QUICK)) % len(ROUND)]
        self.needs_root = self.slurm or self.kind in OWN_DISK
        chance = random.Random(f"{seed}/{number}")
        self.mode = mode or chance.choice(["plain", "baseline", "sweep"] if self.slurm else ["plain", "baseline"])
        self.faults = [self.kind]
        if self.kind not in RUN_FAULTS:
            phases = ["init", "finalize"] if self.kind == MPS else list(rank_faults.PHASES)
            self.faults = [rank_faults.draw_fault(chance, kind, phase, self.slurm) for kind in self.kind
                           for phase in chance.sample(phases, 1 if quick or kind in ("flood", "burst") else len(phases))]
        self.passed, self.repeats, self.overruns, self.broken = [], [], [], None
        self.mpi_left_files = False

    def _inject(self, stage, faults):
        """Gives the faults that are still to be injected."""
        if self.kind in RUN_FAULTS:
            RUN_FAULTS[self.kind](stage, random.Random(f"{self.seed}/{self.number}/moment"), self.mode)
            self.passed.append((self.kind, "" if self.kind == "unkillable" else self.mode))
            return []
        again = []
        # The others can run into their timeout too, when the launcher hangs.
        timeout = stage.short_timeout * (1 if self.kind[0] in STALLING else 5)
        for fault, result in zip(faults, rank_faults.inject(stage, faults, timeout)):
            if isinstance(result, Missed):
                self.repeats.append(f"{fault.kind}: {result}")
                again.append(fault)
            else:
                self.passed.append((fault.kind, rank_faults.PHASES[fault.phase]))
                self.overruns.append(result)
        return again

    def run(self):
        faults, stage, start = self.faults, Stage(), time.monotonic()
        try:
            for tries in range(4):
                with Stage() as stage:
                    try:
                        faults = self._inject(stage.open(self.slurm, self.kind in OWN_DISK, 4 * 2**tries), faults)
                    except Missed as missed:
                        self.repeats.append(f"{self.kind}: {missed}")
                self.mpi_left_files |= stage.mpi_left_files
                if not faults:
                    self.seconds = time.monotonic() - start
                    return self
            raise Broken(HANG if "late" in self.repeats[-1] else WRONG, f"four times {self.repeats[-1]}")
        except Exception as error:
            self.broken = error.args[0] if isinstance(error, Broken) else WRONG
            self.account = "\n".join([
                f"{self.broken.upper()} in trial {self.number} of seed {self.seed}: {self.kind}, {self.mode}", traceback.format_exc(),
                *(harness.output[-3000:] for harness in stage.started),
                f"Repeat it with: python3 tests/integration/campaign.py --seed {self.seed} --trial {self.number}"])
        return self


def plan(seed, count):
    """The first trials that have `count` faults among them."""
    for number in itertools.count():
        if count <= 0:
            return
        yield (trial := Trial(seed, number))
        count -= len(trial.faults)


def run_side_by_side(trials, jobs):
    pool = concurrent.futures.ThreadPoolExecutor(jobs)
    try:
        for done in concurrent.futures.as_completed([pool.submit(trial.run) for trial in trials]):
            trial = done.result()
            ending = trial.account if trial.broken else f"trial {trial.number}: {len(trial.passed)} passed in {trial.seconds:.0f} s"
            print(ending, *trial.repeats, sep="; ", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)


def print_figures(trials):
    passed = collections.Counter(fault for trial in trials for fault in trial.passed)
    for kind, group in itertools.groupby(sorted(passed), lambda fault: fault[0]):
        parts = {part: passed[kind, part] for _, part in group}
        print(f"{kind:13}{sum(parts.values()):5}  ", ", ".join(f"{count} {part}" for part, count in parts.items() if part))
    print(f"{passed.total()} faults struck and were handled, {sum(len(trial.passed) for trial in trials if trial.slurm)} of them under Slurm")
    for promise in (FALSE_PASS, LOST, HANG, LEFT, WRONG):
        print(f"{promise}: {sum(trial.broken == promise for trial in trials)}")
    print(f"longest from a rank's fault to its cell's report, less the timeout: "
          f"{max([0, *(seconds for trial in trials for seconds in trial.overruns)]):.1f} s")
    print("trials after which Open MPI had left files of its own:", [trial.number for trial in trials if trial.mpi_left_files])
    print("repeated:", dict(collections.Counter(reason for trial in trials for reason in trial.repeats)) or "none")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="inject at least this many faults")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--trial", type=int, nargs="+", help="run only these trials")
    parser.add_argument("--jobs", type=int, default=6, help="trials side by side")
    options = parser.parse_args()
    print("seed", options.seed, flush=True)
    trials = [Trial(options.seed, number) for number in options.trial] if options.trial else list(plan(options.seed, options.count))
    run_side_by_side(trials, options.jobs)
    print_figures(trials)
    return int(any(trial.broken for trial in trials))


if __name__ == "__main__":
    sys.exit(main())
