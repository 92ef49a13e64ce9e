#!/usr/bin/env python3
"""Times the harness itself. It needs no GPU. With --cluster, as root, it also runs on the tests' Slurm cluster."""
import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def timed(command: list, runs: int = 5, code: int = 0) -> tuple[float, float]:
    """The median seconds, and the largest process's megabytes."""
    seconds, megabytes = [], 0.0
    for _ in range(runs):
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.monotonic() - start)
        megabytes = max(megabytes, usage.ru_maxrss / 1000)
        if os.waitstatus_to_exitcode(status) != code:
            sys.exit(f"{shlex.join(map(str, command))} did not exit with {code}")
    return statistics.median(seconds), megabytes


def matrix_file(text: str) -> str:
    Path("matrix.yaml").write_text(text)
    return "matrix.yaml"


def time_plan() -> None:
    masks = json.dumps([f"{a},{b}" for a in range(25) for b in range(25)])
    matrix = matrix_file(f"matrix: {{tasks_per_node: {list(range(1, 11))}, mps: [off, on], cpu_bind: [default, none, cores, sockets], "
                         f"nccl_transport: [auto, network], mask: {masks}}}")
    for options in ([], ["--json"]):
        print("plan of 100,000 cells", *options, "%.2f s, %.0f MB" % timed(["launchmatrix", "plan", matrix, *options]))


def time_cost_per_cell() -> None:
    """A launcher that only starts its one rank, so that what is left beside the worker is the harness and its shims."""
    def run_of(cells: int) -> float:
        names = [f"e{number}" for number in range(cells)]
        return timed(["launchmatrix", "run", "--host", matrix_file(
            f"suites: placement\nlaunchers: {{direct: env}}\nenv: {json.dumps({name: {} for name in names})}\n"
            f"wrapper: {{idle: 'true'}}\nmatrix: {{launcher: direct, wrapper: idle, env: {json.dumps(names)}}}")], code=1)[0]

    bare = timed(["bash", "-c", "for _ in {1..200}; do env true; done"])[0]
    print(f"the harness's cost for a cell: {(run_of(201) - run_of(1) - bare) / 200 * 1e3:.1f} ms")


def time_large_cell(judge: Path) -> None:
    for ranks in (1024, 4096, 16384):
        subprocess.run([judge, "write", str(ranks), f"records-{ranks}"], check=True)
        print(f"judging and reporting {ranks} ranks: %.2f s, %.0f MB" % timed([judge, "judge", str(ranks), f"records-{ranks}"], 3))


def time_nightly(nights: Path) -> None:
    """`compare` does all that --baseline adds to a run, and reads that run's cells three times besides."""
    subprocess.run([nights, "nights", "365", "200"], check=True)
    print("comparing with 365 nights of 200 cells: %.2f s, %.0f MB" % timed(["launchmatrix", "compare", "nights", "nights"]))


def time_on_cluster() -> None:
    sys.path.append(str(ROOT / "tests" / "integration"))
    from slurm import Cluster
    cluster = Cluster()
    os.environ.update(cluster.environment, OMPI_MCA_pml="ob1", OMPI_MCA_mpi_yield_when_idle="1")
    job = [*cluster.on_login_host(Path.cwd()), "salloc", "-N2", "--exclusive"]
    matrix = matrix_file("suites: [placement, ipc, mpi]\nsizes: [8B, 1KiB]\nenv: {a: {}, b: {}, c: {}}\n"
                         "matrix: {nodes: 2, tasks_per_node: [1, 2], cpus_per_task: [1, 2, 3, 4], env: [a, b, c], memory: host}")
    plan = json.loads(subprocess.check_output([*job, "launchmatrix", "plan", "--json", matrix], stderr=subprocess.DEVNULL))
    loop = []
    for words in (cell["command"] for cell in plan["cells"]):
        shim = next(place for place, word in enumerate(words) if word.endswith("launchmatrix-shim"))
        loop.append(shlex.join(words[:shim] + words[words.index("--") + 1:]))
    try:
        pairs = [(timed([*job, "launchmatrix", "run", matrix], 1)[0], timed([*job, "bash", "-ec", "\n".join(loop)], 1)[0]) for _ in range(3)]
    finally:
        cluster.close()
    ours, shell = map(statistics.median, zip(*pairs))
    print(f"{len(loop)} cells on the test cluster: {ours:.1f} s against {shell:.1f} s for a shell loop, or {ours / shell:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a release build with the target `benchmarks`")
    parser.add_argument("--cluster", action="store_true")
    options = parser.parse_args()
    build = options.build.resolve()
    os.environ["PATH"] = f"{build / 'bin'}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        time_plan()
        time_cost_per_cell()
        time_large_cell(build / "tests" / "large-cell")
        time_nightly(build / "tests" / "nights")
        if options.cluster:
            time_on_cluster()


if __name__ == "__main__":
    main()
