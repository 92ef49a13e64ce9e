"""The HTML report, in headless Chromium."""
import shutil
import subprocess

import pytest
from browser import CHROMIUM, Browser
from conftest import BIN, need
from stored_runs import ODD_TEXT, SAMPLE, cell, large_run, odd_run, sweep_run, troubled_run, write_run


@pytest.fixture(scope="module")
def chromium():
    need(CHROMIUM, "Chromium")
    with Browser() as browser:
        yield browser


@pytest.fixture
def show(chromium, tmp_path):
    """Opens a run's page. Every test also proves that the page made no request and had no error."""
    def open_page(run, **view):
        page = tmp_path / "report.html"
        page.write_bytes(subprocess.check_output([BIN / "launchmatrix", "report", run, "--format", "html"]))
        chromium.open(page, **view)
        return chromium

    yield open_page
    assert chromium.problems() == []


def printed(page):
    need(shutil.which("pdftotext"), "pdftotext")
    return " ".join(subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=page.pdf()).decode().split())


def test_it_opens_on_the_verdict_and_a_grid_that_needs_no_colour(show, tmp_path):
    page = show(troubled_run(tmp_path / "run"))
    assert page.text("h1") == "FAIL generated"
    assert "1 launch did not run: the budget was used up" in page.text("#verdict")
    assert page.each(".grid tbody tr > :nth-child(5)") == [
        "✓ pass 3.00 µs 77.8 GB/s", "○ expected ranks-share-one-gpu", "✓ pass 1.50 µs 156 GB/s", "– skip", "? NOT RUN"]
    assert page.each(".grid .fail button, .grid .flaky button") == ["✕ FAIL ipc-cgroup-isolation", "≈ FLAKY hang"]
    assert "(busy GPU) ! warning" in page.text(".grid")
    assert page.each(".grid", "getBoundingClientRect().bottom")[0] < 900


def test_the_grid_takes_any_axes_and_a_position_shows_its_worst(show, tmp_path):
    page = show(troubled_run(tmp_path / "run"))
    page.choose("[name=columns]", "launcher")
    assert page.each(".grid tbody tr:nth-child(2) > *")[:3] == ["mps=off / ipc", "✕ FAIL ipc-cgroup-isolation", "✓ pass 6.67 µs 37.9 GB/s"]
    page.choose("[name=rows]", "mps")
    assert page.each(".grid tbody tr:first-child td", "className") == ["fail", "expected", ""]
    assert page.each(".grid td.fail") == ["✕ 1 FAIL ✓ 3 pass"]
    page.click(".grid td.fail button")
    page.click("dialog .link")
    assert page.text("dialog h2") == "srun/1x2"


def test_a_cell_opens_by_keyboard_to_its_command_cause_fix_log_and_ranks(show, tmp_path):
    page = show(troubled_run(tmp_path / "run"))
    page.js("document.querySelector('[name=troubleOnly]').focus()")
    page.press("Tab", "ArrowDown", "ArrowRight", "ArrowUp", "Enter")
    for text in ["srun -n 2", "Fix: How to mend ipc-cgroup-isolation.", "Passed here instead, with launcher: mpirun",
                 "line 99\n[rank 0] cudaIpcOpenMemHandle", "line 199"]:
        assert text in page.text("dialog")
    cores = page.each("dialog svg rect", "getAttribute('class')")[:64]
    assert [divmod(place, 2) for place, kind in enumerate(cores) if kind == "held"] == [
        (core, rank) for rank in (0, 1) for core in range(16 * rank, 16 * rank + 8)]
    assert page.each("dialog svg circle", "getAttribute('class')") == ["held", "seen", "held", "seen"]
    page.press("Escape")
    assert page.js("document.activeElement.innerText") == "✕ FAIL ipc-cgroup-isolation"


def test_curves_overlay_the_cells_of_a_real_run(show):
    page = show(SAMPLE)
    page.choose("[name=benchmark]", page.each("[name=benchmark] option").index("nccl allreduce"))
    tips = page.each("#curves figure title", "textContent")
    assert {"mpirun/1x2/cpu_bind=none/nccl_transport=network\n8B: 4,047 µs",
            "mpirun/1x2/mps=on/cpu_bind=none/nccl_transport=network\n1MiB: 1.8 GB/s"} <= set(tips)
    heights = page.each("#curves figure circle", "cy.baseVal.value")
    assert max(heights[:3]) < min(heights[3:6])
    page.click("#curves .key input")
    assert len(page.each("#curves figure title")) == len(tips) / 2


def test_launchers_are_compared_with_the_widest_gap_first(show, tmp_path):
    page = show(troubled_run(tmp_path / "run"))
    assert page.each("#launchers h3") == ["srun/1x2/mps=on against mpirun/1x2/mps=on", "srun/1x2 against mpirun/1x2"]
    assert "ipc accumulate takes 8.00 times as long under mpirun" in page.text("#launchers")


def test_the_heat_map_names_slow_and_untested_nodes(show, tmp_path):
    page = show(sweep_run(tmp_path / "run", 128, slow=[70], absent=[9]))
    assert page.each(".heat .tile:not(.pass)", "title") == ["n0009: untested, no figure", "n0070: fail, 50% slower"]
    assert page.each(".heat .tile:not(.pass)") == ["?", "✕"]
    page.click(".heat .tile.fail")
    assert "srun/1x2@n0070" in page.text("dialog")
    page.press("Escape")
    assert page.each("#curves .key")[0].startswith("srun/1x2@n0070 ✕ FAIL")


def test_trends_mark_what_changed(show, tmp_path):
    for night in range(1, 5):
        cells = [cell("a", slowdown=1 if night < 3 else 2)]
        run = write_run(tmp_path / f"2027010{night}-020000", cells, started=f"2027-01-0{night}T02:00:00Z",
                        stacks=[{"name": "default", "software": {"nccl": "2.27" if night < 3 else "2.28"}}])
    page = show(run)
    page.choose("#trends [name=search]", "nccl 1MiB")
    [change, *nights] = page.each("#trends svg title", "textContent")
    assert "2.27 to 2.28" in change
    assert nights == ["20270101-020000: 13.5 µs", "20270102-020000: 13.5 µs", "20270103-020000: 27 µs", "20270104-020000: 27 µs"]
    places = page.each("#trends svg circle", "cx.baseVal.value")
    assert places[0] == places[3]


def test_paper_has_every_cell_whatever_the_screen_shows(show, tmp_path):
    page = show(large_run(tmp_path / "run", 120, [8]), scheme="dark")
    assert len(page.each(".grid tbody tr")) == 25
    page.choose("#results [name=search]", "nothing like it")
    text = printed(page)
    assert (text.count("✓ pass"), text.count("✕ FAIL")) == (479, 2)
    for part in ["FAIL generated", "No progress in cell 99", "How to mend hang", "nccl allreduce", "GPU-3-n1", "Signature",
                 "FAIL generated, run run"]:
        assert part in text
    assert "No result matches" in page.text("#results")


def test_it_follows_the_colour_scheme_and_fits_a_phone(show, tmp_path):
    run = troubled_run(tmp_path / "run")
    for scheme, is_dark in [("light", False), ("dark", True)]:
        page = show(run, width=380, scheme=scheme)
        assert page.js("parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128") == is_dark
        assert page.js("document.documentElement.scrollWidth") <= 380


def test_odd_text_stays_text(show, tmp_path):
    page = show(odd_run(tmp_path / "run"))
    page.click(".grid td.fail button")
    assert page.text("h1").startswith("FAIL " + ODD_TEXT)
    for place in [".grid th", "#causes", "#machine", "#launchers", "dialog h2", "dialog figcaption", "dialog table", "dialog pre:last-child"]:
        assert ODD_TEXT in page.text(place), place
    assert page.text("dialog pre:last-child").rstrip("\ufffd \n").endswith("\ufffd the end")
    assert (len(page.each("script")), page.each("img")) == (3, [])
    assert not set(page.text("body")) & set("\0\x1b\u202e")
