"""Faults that strike inside a rank. Each is a cell of one run, which ends with a healthy cell."""
import re
from dataclasses import dataclass

from conftest import wait_until
from faults.stage import FALSE_PASS, GRACE, LOST, SLOW_MACHINE, WRONG, Missed, require

PHASES = {"init": "before MPI_Init", "ipc": "in a check", "ipc-timing": "in a timing", "finalize": "in MPI_Finalize"}
OUTCOMES = {"crash": "crash", "hang": "hang", "deaf": "hang", "flood": "hang", "exit": "incomplete-results",
            "tear": "incomplete-results", "burst": "pass", "mps": "mps-server-failed"}
SUITES = ["placement", "ipc", "mpi"]
LOG_CAP = (3 << 20) + 100


@dataclass
class RankFault:
    kind: str
    phase: str
    rank: int
    shape: dict

    @property
    def name(self):
        return f"{self.kind}-{self.phase}"

    def outcomes(self, suites):
        return {suite: OUTCOMES[self.kind] if suite == "ipc" or not self.phase.startswith("ipc") else "pass" for suite in suites}


def draw_fault(random, kind, phase, slurm):
    nodes, tasks = random.choice([(1, 2), (1, 2), (2, 1), (2, 2)] if slurm else [(1, 2), (1, 2), (1, 3)])
    shape = {"launcher": random.choice(["srun", "srun", "srun", "mpirun"]) if slurm else "mpirun", "nodes": nodes, "tasks_per_node": tasks,
             "cpu_bind": "none", **({"mps": random.choice(["on", "per-gpu"])} if kind == "mps" else {"memory": "host"})}
    return RankFault(kind, phase, random.randrange(nodes * tasks), shape)


def start_run(stage, faults, suites, timeout):
    if stage.cluster:
        stage.enter_job()
    envs = {fault.name: {"TEST_FAULT": f"{fault.kind},{fault.rank},{fault.phase}", "TEST_STRUCK": str(stage.folder / fault.name)}
            for fault in faults}
    stage.write_matrix(suites=suites, benchmarks="accumulate", precision="50%", timeout=f"{timeout}s", env=envs,
                       matrix=[*({**fault.shape, "env": fault.name} for fault in faults), faults[-1].shape])
    return stage.start("run matrix.yaml")


def check_log(stage, fault, cell):
    log = (stage.runs / "latest" / cell["logs"][0]).read_bytes()
    require(len(log) <= LOG_CAP, WRONG, f"the log of {fault} has {len(log)} bytes")
    if fault.kind == "burst":
        head, mark, tail = log.partition(b" bytes left out]")
        require(b"flood 0 " in head and mark and b"the flood is over" in tail, WRONG, f"the log of {fault} lacks its head or tail")


def check_cell(stage, harness, report, fault, timeout):
    """Raises Missed only for what a slow machine can explain."""
    proof = stage.folder / fault.name
    if not proof.exists():
        raise Missed("did not strike")
    wanted, found = fault.outcomes(report.outcomes(env="none")), report.outcomes(env=fault.name)
    # Such a fault says nothing of the suites that an earlier launch had finished.
    if len(report.cell(env=fault.name)["logs"]) > 1 and not fault.phase.startswith("ipc") and [*found.values()][-1] != "pass":
        raise Missed(SLOW_MACHINE)
    passed = [suite for suite in wanted if found[suite] == "pass" != wanted[suite]]
    require(not passed, FALSE_PASS, f"{passed} passed with {fault}")
    if OUTCOMES[fault.kind] != "pass":
        require((harness.process.returncode, report["verdict"]) == (1, "fail"), FALSE_PASS, f"the run did not fail with {fault}")
    if found != wanted:
        require({found[suite] for suite in found if found[suite] != wanted[suite]} <= {"hang", "step-resources-busy"},
                WRONG, f"{fault} gave {report.cell(env=fault.name)['results']}")
        raise Missed(SLOW_MACHINE)
    check_log(stage, fault, report.cell(env=fault.name))
    reported = next(time for time, line in harness.lines if re.match(rf"\[.*env={fault.name}[ /]", line))
    if (took := reported - proof.stat().st_mtime) > timeout + GRACE:
        raise Missed(f"late: reported {took:.0f} s after the fault")
    return took - timeout


def inject(stage, faults, timeout):
    """Gives, for each fault in turn, why it must be repeated, or by how many seconds its cell outlasted the timeout."""
    harness = start_run(stage, faults, ["placement", "ipc"] if faults[0].kind == "mps" else SUITES, timeout)
    harness.wait((len(faults) + 1) * (timeout + GRACE))
    stage.require_tidy()
    report = stage.report("latest")
    require(len(report["cells"]) == len(faults) + 1, LOST, f"{len(report['cells'])} cells are stored")
    results = []
    for fault in faults:
        try:
            results.append(check_cell(stage, harness, report, fault, timeout))
        except Missed as missed:
            results.append(missed)
    healthy = set(report.outcomes(env="none").values()) - {"pass"}
    require(healthy <= {"hang", "step-resources-busy"}, WRONG, f"the healthy cell gave {report.cell(env='none')['results']}")
    if healthy:
        results[-1] = Missed(SLOW_MACHINE)
    return results


def unkillable_rank(stage, random):
    """A frozen cgroup stands in for a driver that holds a rank. srun ends all the same, and Slurm kills the rank's shim."""
    fault = RankFault("hang", random.choice(list(PHASES)), random.randrange(2), {"nodes": 2, "memory": "host"})
    timeout = 2 * stage.short_timeout
    harness = start_run(stage, [fault], SUITES, timeout)
    proof, node = stage.folder / fault.name, stage.cluster.nodes[fault.rank]
    if not wait_until(lambda: proof.exists() and proof.read_text(), timeout + GRACE):
        raise Missed("did not strike")
    group = f"{stage.cluster.folder}/cgroup/freezer/slurm_{node}/stuck"
    try:
        stage.user.sh(f"mkdir {group}; cat {proof} >{group}/cgroup.procs && echo FROZEN >{group}/freezer.state")
        code = harness.wait(timeout + GRACE + 20)
        require(stage.user.sh(f"cat {group}/cgroup.procs"), WRONG, "the frozen rank has ended")
    finally:
        stage.user.sh(f"echo THAWED >{group}/freezer.state")
    report = stage.report("latest")
    require((code, report["verdict"]) == (1, "fail"), FALSE_PASS, code)
    [finding, *_] = report.result("ipc", env=fault.name)["findings"]
    require(finding["cause"] == "unkillable-rank" and node in finding["evidence"], WRONG, finding)
    require(report["counts"]["unfinished"] == 1, WRONG, "the node was used again")
    stage.require_tidy()
