"""Each format, as its real reader sees it."""
import csv
import io
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from conftest import BIN, need
from stored_runs import ODD_TEXT, SAMPLE, cell, failed, finding, odd_run, sweep_run, troubled_run, write_run

FORMATS = ["text", "json", "csv", "markdown", "junit", "prometheus", "html"]
ODD_LINE = ODD_TEXT + " # h\u240d \u241b[31m\u2400\ufffd\ufffd"


def report(run, kind):
    return subprocess.check_output([BIN / "launchmatrix", "report", run, "--format", kind]).decode()


def through(command, text):
    need(shutil.which(command[0]), command[0])
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def junit(run):
    """By class and name, each case's kind of ending, type and message."""
    try:
        from junitparser import JUnitXml
    except ImportError:
        need(False, "junitparser")
    suites = JUnitXml.fromstring(report(run, "junit").encode())
    stated = suites.tests, suites.failures, suites.errors, suites.skipped
    suites.update_statistics()
    assert stated == (suites.tests, suites.failures, suites.errors, suites.skipped)
    cases = {(case.classname, case.name): next(((type(end).__name__, end.type, end.message) for end in case.result), ("Pass", "", ""))
             for suite in suites for case in suite}
    assert len(cases) == suites.tests
    return cases


def prometheus(run):
    text = report(run, "prometheus")
    through(["promtool", "check", "metrics"], text)
    return {series.removeprefix("launchmatrix_").replace('matrix="generated",', "").replace('{matrix="generated"}', ""): float(value)
            for series, value in (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))}


def rows(run):
    return list(csv.DictReader(io.StringIO(report(run, "csv"), newline=""), strict=True))


class Rendered(HTMLParser):
    """The Markdown report, as GitHub's renderer shows it."""

    def __init__(self, run):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(through(["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"], report(run, "markdown")))

    def handle_starttag(self, tag, _):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_junit_tells_failures_retries_expected_failures_and_skips_apart(tmp_path):
    cases = junit(troubled_run(tmp_path / "run"))
    assert {key: end[:2] for key, end in cases.items() if end[0] != "Pass"} == {
        ("generated", "verdict"): ("Failure", "fail"),
        ("generated", "gap 1"): ("Error", "gap"),
        ("generated", "srun/2x2"): ("Error", "not-run"),
        ("generated.ipc", "srun/1x2"): ("Failure", "ipc-cgroup-isolation"),
        ("generated.mpi", "srun/1x2/mps=on"): ("Failure", "flaky"),
        ("generated.nccl", "mpirun/1x2"): ("Skipped", "expected-failure"),
        ("generated.nccl", "mpirun/1x2/mps=on"): ("Skipped", "skip")}
    assert len(cases) == 19
    assert "launch 1: FAIL hang\nlaunch 2 (retry): pass" in report(tmp_path / "run", "junit")


def test_prometheus_has_outcomes_and_figures_in_base_units(tmp_path):
    values = prometheus(troubled_run(tmp_path / "run"))
    assert {
        'result{cell="srun/1x2/mps=on",suite="mpi",outcome="flaky",cause="hang"}': 1,
        'cell_retries{cell="srun/1x2/mps=on"}': 1,
        'cell_launches{cell="srun/2x2"}': 0,
        'result_label{cell="mpirun/1x2/mps=on",suite="ipc",label="busy GPU"}': 1,
        'time_seconds{cell="srun/1x2",suite="nccl",benchmark="allreduce",bytes="8"}': 3.00008e-6,
        'run_results{outcome="fail"}': 2,
        "run_start_timestamp_seconds": 1798897073}.items() <= values.items()


def test_csv_has_every_figure_of_a_real_run_exactly():
    stored = [(each["id"], result["suite"], point["benchmark"], point["bytes"], point["time_us"])
              for each in json.loads(report(SAMPLE, "json"))["cells"] for result in each["results"] for point in result["points"]]
    assert stored and stored == [(row["cell"], row["suite"], row["benchmark"], int(row["bytes"]), float(row["time_us"]))
                                 for row in rows(SAMPLE) if row["kind"] == "point"]


def test_a_long_ticket_keeps_the_failures_and_says_what_it_left_out(tmp_path):
    cells = [cell(f"c{number}") for number in range(99)] + [cell("last", [failed("mpi", "hang", "No progress.")])]
    page = Rendered(write_run(tmp_path / "run", cells, not_run=["never"]))
    assert re.search(r"last\s+pass.*FAIL hang.*never\s+NOT RUN.*c0\s.*And 41 more rows.*Fix: How to mend hang", page.text, re.S)


def test_a_large_sweep_is_counted_but_for_its_bad_nodes(tmp_path):
    text = report(sweep_run(tmp_path / "run", 128, slow=[70], absent=[]), "text")
    assert re.search(r"\nsrun/1x2 on 127 nodes( +127 pass){4}\nsrun/1x2@n0070 +pass +FAIL slow-node.*\n\n", text)


RUNS = {
    "passed": ("pass", lambda folder: write_run(folder, [cell("a")])),
    "a cell did not run": ("incomplete", lambda folder: write_run(folder, [cell("a")], not_run=["b"])),
    "a round did not run": ("incomplete", lambda folder: write_run(folder, [cell("a")], rounds=2)),
    "nothing ran": ("incomplete", lambda folder: write_run(folder, [])),
    "a node is untested": ("incomplete", lambda folder: sweep_run(folder, 6, slow=[], absent=[2])),
    "an error outside the cells": ("fail", lambda folder: write_run(folder, [cell("a")], findings=[finding("gpu-missing", "3 of 4.")])),
    "a skip under --no-skips": ("fail", lambda folder: write_run(folder, [cell("a", [{"suite": "ipc", "status": "skip"}])], no_skips=True)),
}


@pytest.mark.parametrize("case", RUNS)
def test_only_a_run_that_passed_looks_green(tmp_path, case):
    verdict, write = RUNS[case]
    run = write(tmp_path / "run")
    assert junit(run)["generated", "verdict"][0] == {"pass": "Pass", "fail": "Failure", "incomplete": "Error"}[verdict]
    values = prometheus(run)
    assert (values["run_passed"], values[f'run_verdict{{verdict="{verdict}"}}']) == (verdict == "pass", 1)
    assert {row["verdict"] for row in rows(run)} == {verdict}
    assert Rendered(run).text.startswith(verdict.upper() + ": generated")
    assert f'<div id="verdict" class="{verdict}">' in report(run, "html")


def test_odd_text_stays_text(tmp_path):
    run = odd_run(tmp_path / "odd")
    for kind in set(FORMATS) - {"json", "html"}:
        assert not re.search("[\0-\x08\x0b\x0c\x0e-\x1f\u202e\uffff]", report(run, kind)), kind
    assert junit(run)[ODD_LINE + ".ipc", "a" + ODD_LINE] == ("Failure", "hang", "hang: " + ODD_LINE)
    assert f'cell_launches{{matrix={json.dumps(ODD_LINE, ensure_ascii=False)},cell="b"}}' in prometheus(run)

    [metric] = [row for row in rows(run) if row["kind"] == "metric"]
    assert (metric["value"], metric["hosts"].replace("\n", " ")) == ("-1.5", "'" + ODD_LINE)
    assert [text for row in rows(run) for column, text in row.items() if column != "value" and text.lstrip().startswith(tuple("=+-@"))] == []

    page, plain = Rendered(run), Rendered(odd_run(tmp_path / "plain", "word"))
    assert [tag for tag in page.tags if tag != "code"] == [tag for tag in plain.tags if tag != "code"]
    assert page.text.count(ODD_LINE) == plain.text.count("word") - 1  # which is quoted for a shell


def test_a_report_that_cannot_be_written_is_an_error(user):
    assert "No space left" in user.sh(f"launchmatrix report {SAMPLE} --format prometheus >/dev/full", code=None)
    assert user.code != 0
