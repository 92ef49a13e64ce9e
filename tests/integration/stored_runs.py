"""Writes run folders with generated figures, for reports of runs that are too large or too odd to be made here."""
import json
import math
from pathlib import Path

SAMPLE = Path(__file__).resolve().parents[2] / "results" / "sample"
SAMPLE_HEADER = json.loads((SAMPLE / "run.json").read_text())
SAMPLE_AXES = json.loads((SAMPLE / "cells.jsonl").read_text().splitlines()[0])["axes"]
BENCHMARKS = {"ipc": ["accumulate", "copy"], "mpi": ["latency-intra", "bandwidth-intra", "allreduce"], "nccl": ["allreduce"]}
SUITES = ["placement", *BENCHMARKS]
# Markup, a formula, a mention and a link, in every format's syntax.
ODD_TEXT = '=1+1</script><img src=x onerror=alert(1)> "a" \'b\' \\|`c`| ``` **d** [e](f) www.example.org @g &amp; ]]> {{store}}'
ODD_LINES = ODD_TEXT + "\n# h\r\n\x1b[31m\0\u202e\uffff"


def gpus(name):
    return [{"uuid": f"GPU-{number}-{name}", "name": "Generated GPU", "pci": f"0000:0{number}:00.0", "near_cpus": ["0-15", "16-31"][number // 2]}
            for number in range(4)]


def node(name):
    return {"name": name, "host": name, "cores": 32, "gpu_count": 4, "core_cpus": list(map(str, range(32))), "numa_cpus": ["0-15", "16-31"],
            "kernel": "6.1.0", "worker": {"gpus": gpus(name), "software": {"driver": "580.1"}}}


def finding(cause, evidence, severity="error"):
    return {"cause": cause, "evidence": evidence, "severity": severity, "confidence": "certain",
            "explanation": f"What {cause} means.", "fix": f"How to mend {cause}."}


def passed(suite, slowdown=1.0, sizes=(8, 1 << 10, 1 << 20), **fields):
    def point(benchmark, size):
        time = slowdown * (len(benchmark) / 3 + size / 1e5)
        return {"benchmark": benchmark, "bytes": size, "time_us": time, "time_us_ci": [time * 0.99, time * 1.01],
                "gb_per_s": size / time / 1e3, "bus_gb_per_s": size / time / 1e3}
    return {"suite": suite, "status": "pass", "points": [point(name, size) for name in BENCHMARKS.get(suite, []) for size in sizes], **fields}


def failed(suite, cause, evidence, **fields):
    return {"suite": suite, "status": "fail", "findings": [finding(cause, evidence)], **fields}


def cell(name, results=(), nodes=("n1",), axes=None, slowdown=1.0, sizes=(8, 1 << 10, 1 << 20), **fields):
    """Two ranks on each node. The suites that `results` leaves out pass."""
    axes = {**SAMPLE_AXES, **(axes or {})}
    given = {result["suite"]: result for result in results}
    ranks = [{"rank": 2 * place + local, "host": host, "cpus": ["0-7", "16-23"][local], "cores": 8, "numa_nodes": str(local),
              "gpus": gpus(host)[2 * local:2 * local + 2], "gpu": gpus(host)[2 * local]["uuid"]}
             for place, host in enumerate(nodes) for local in range(2)]
    return {"id": name, "axes": axes, "nodes": list(nodes), "ranks": ranks, "wall_s": 2, "launch_line": [axes["launcher"], "-n", "2"],
            "command": [axes["launcher"], "-n", "2", "worker"],
            "results": [given.get(suite) or passed(suite, slowdown, sizes) for suite in SUITES], **fields}


def write_run(folder, cells, not_run=(), **header):
    folder = Path(folder)
    (folder / "launches").mkdir(parents=True)
    names = dict.fromkeys(name for each in cells for name in each["nodes"])
    planned = [*dict.fromkeys(each["id"] for each in cells), *not_run]
    (folder / "run.json").write_text(json.dumps(
        {**SAMPLE_HEADER, "name": "generated", "suites": SUITES, "planned": planned, "nodes": [node(name) for name in names], **header}))
    (folder / "cells.jsonl").write_text("".join(json.dumps(each) + "\n" for each in cells))
    return folder


def troubled_run(folder):
    """One result of every kind: a failure, an expected one, a pass on a retry, a skip, a busy GPU, and a cell that did not run."""
    error = "cudaIpcOpenMemHandle returned invalid argument"
    srun, mps = {"launcher": "srun"}, {"mps": "on"}
    write_run(folder, [
        cell("srun/1x2", [failed("ipc", "ipc-cgroup-isolation", "rank 0: " + error)], axes=srun, logs=["launches/1.log"]),
        cell("mpirun/1x2", [failed("nccl", "ranks-share-one-gpu", "Two ranks use one GPU.", expected=True)], slowdown=2),
        cell("srun/1x2/mps=on", [failed("mpi", "hang", "No progress for 60 s.")], axes=srun | mps, slowdown=0.5),
        cell("srun/1x2/mps=on", axes=srun | mps, slowdown=0.5, round=2, retry=True),
        cell("mpirun/1x2/mps=on", [{"suite": "nccl", "status": "skip", "reason": "it needs four GPUs"}, passed("ipc", 4, labels=["busy GPU"])],
             axes=mps),
    ], not_run=["srun/2x2"], stopped="the budget was used up")
    lines = [f"line {number}" for number in range(200)]
    (folder / "launches" / "1.log").write_text("\n".join([*lines[:100], "[rank 0] " + error, *lines[100:]]))
    return folder


def odd_run(folder, text=ODD_LINES):
    """`text` wherever a user, a host or a log can put some."""
    metric = {"name": text, "value": -1.5, "better": "lower"}
    write_run(folder, [
        cell("a" + text, [failed("ipc", "hang", text), passed("mpi", labels=[text], metrics=[metric])], [text], {"env": text, "launcher": text},
             logs=["launches/1.log"], script=text),
        cell("b", [{"suite": "nccl", "status": "skip", "reason": text}], [text], {"env": text}, script=text),
    ], not_run=[text], name=text, stopped=text, findings=[finding("gpu-missing", text + ".")])
    (folder / "launches" / "1.log").write_bytes(text.encode() + b"\xff\xc0\xaf\xed\xa0\x80 the end \xe2\x82")
    return folder


def sweep_run(folder, count, slow, absent):
    """--each-node on `count` nodes that differ by up to 2%, of which the numbers `slow` take half as long again."""
    def launch(number, **fields):
        return cell("srun/1x2@" + names[number], nodes=[names[number]], axes={"launcher": "srun"},
                    slowdown=1.5 if number in slow else 1 + math.sin(number) / 50, **fields)
    names = [f"n{number:04}" for number in range(count)]
    cells = [launch(number) for number in range(count) if number not in absent]
    cells += [launch(number, round=again, retry=True) for number in slow for again in (2, 3, 4)]
    used = [{**node(name), "gpu_count": 2, "worker": {"gpus": gpus(name)[::2]}} for number, name in enumerate(names) if number not in absent]
    return write_run(folder, cells, nodes=used, sweep={"each_node": True, "listed": names, "node_cells": ["srun/1x2"], "finished": True})


def large_run(folder, count, sizes):
    """Every hundredth cell fails."""
    def numbered(number):
        axes = {"launcher": ["srun", "mpirun"][number % 2], "mask": str(number // 2 % 25), "env": f"e{number // 50}"}
        results = [failed("nccl", "hang", f"No progress in cell {number}.")] if number % 100 == 99 else []
        return cell("{launcher}/1x2/mask={mask}/env={env}".format(**axes), results, axes=axes, slowdown=1.2 + math.sin(number) / 5, sizes=sizes)
    return write_run(folder, [numbered(number) for number in range(count)])
