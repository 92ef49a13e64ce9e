"""tests/format-1-history holds five nights on simulated GPUs, as release 0.1.0 wrote them. They must never be written anew.

Their `md` rates are 200, 100 (which was accepted), 101, 99 and 50."""
import json
import shutil

import pytest
from conftest import ROOT

NIGHTS = sorted((ROOT / "tests" / "format-1-history").iterdir())
VERDICTS = ["pass", "fail", "pass", "pass", "fail"]


@pytest.fixture
def runs(user):
    shutil.copytree(NIGHTS[0].parent, user.folder / "runs")
    return [f"runs/{night.name}" for night in NIGHTS]


def test_every_night_opens_whole_with_its_verdict(user, runs):
    for run, night, verdict in zip(runs, NIGHTS, VERDICTS, strict=True):
        report = user.report(run)
        assert (report["verdict"], report["gaps"]) == (verdict, [])
        stored = json.loads((night / "cells.jsonl").read_text().splitlines()[0])
        cell, = report["cells"]
        for key in ("id", "axes", "nodes", "command", "launch_line"):
            assert cell[key] == stored[key]
        assert [(rank["cpus"], rank["gpu"]) for rank in cell["ranks"]] == [(rank["cpus"], rank["gpu"]) for rank in stored["ranks"]]
        assert report.result("md")["metrics"][0]["value"] == stored["results"][1]["metrics"][0]["value"]


@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown", "junit", "prometheus", "html"])
def test_the_alarm_shows_in_every_format(user, runs, form):
    for run, verdict in zip(runs, VERDICTS):
        report = user.sh(f"launchmatrix report {run} --format {form}")
        assert ("slower-than-baseline" in report) == (verdict == "fail")


def test_an_old_night_is_a_baseline_to_compare_with(user, runs):
    def changes(later):
        nightly = json.loads(user.sh(f"launchmatrix compare {runs[2]} {later} --json"))
        return nightly["figures"], [change["kind"] for change in nightly["changes"] if change["suite"] == "md"]
    assert changes(runs[3]) == (2, ["same"])
    assert changes(runs[4]) == (2, ["slower"])
