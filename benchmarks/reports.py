#!/usr/bin/env python3
"""Times the HTML report: writing it and opening it in headless Chromium, for a large run, a large sweep and a year of nights.

With --screenshot, takes a picture of the top of a run's report instead.
"""
import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT, timed

sys.path.append(str(ROOT / "tests" / "integration"))
from browser import Browser  # noqa: E402
from stored_runs import large_run, sweep_run  # noqa: E402


def html_command(build: Path, run: Path) -> list:
    return [build / "bin" / "launchmatrix", "report", run, "--format", "html"]


def seconds_to_open(page: Path) -> float:
    """In a new browser, from asking for the file to the first frame of the finished page."""
    with Browser() as browser:
        start = time.monotonic()
        browser.open(page)
        seconds = time.monotonic() - start
        if browser.problems() or not browser.each(".grid td"):
            sys.exit(f"the page did not open cleanly: {browser.problems()}")
        return seconds


def time_report(what: str, build: Path, run: Path, page: Path) -> None:
    page.write_bytes(subprocess.check_output(html_command(build, run)))
    seconds = timed(html_command(build, run), 3)[0]
    opening = statistics.median(seconds_to_open(page) for _ in range(5))
    print(f"{what}: {page.stat().st_size / 1e6:.1f} MB, written in {seconds:.2f} s, opens in {opening:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a release build with the target `benchmarks`")
    parser.add_argument("--screenshot", type=Path, nargs=2, metavar=("RUN", "PNG"))
    parser.add_argument("--down-to", default="curves", help="the last part in the picture: results, causes, nodes, curves, launchers or trends")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, page = Path(name), Path(name) / "report.html"
        if options.screenshot:
            run, picture = options.screenshot
            page.write_bytes(subprocess.check_output(html_command(options.build, run)))
            with Browser() as browser:
                browser.open(page, height=9000)
                [bottom] = browser.each("#" + options.down_to, "getBoundingClientRect().bottom")
                browser.open(page, height=int(bottom) + 16)
                picture.write_bytes(browser.screenshot())
            return
        sizes = [8 << doubling for doubling in range(24)]
        time_report("5,000 cells of 144 points", options.build, large_run(folder / "large" / "run", 5000, sizes), page)
        time_report("a sweep of 1,024 nodes", options.build, sweep_run(folder / "sweep" / "run", 1024, [5, 700], [99]), page)
        subprocess.run([options.build / "tests" / "nights", folder / "nights", "365", "200"], check=True)
        time_report("365 nights of 200 cells", options.build, folder / "nights", page)


if __name__ == "__main__":
    main()
