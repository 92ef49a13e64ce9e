"""A site's own programs as suites."""
import json

import pytest
from conftest import ROOT

MATRIX = """
suites:
  - name: md
    command: [./md, "two words; $HOME"]
    inputs: [md.in]
    {output}
    success: Total wall time
    failure: NaN
    metrics: {{ns_per_day: {{pattern: 'ns/day = *([0-9.]+)', better: higher}}}}
timeout: {timeout}
matrix: {{tasks_per_node: 2, memory: host}}
"""
GOOD = "echo 'ns/day = 1.0'; echo 'ns/day =  12.5'; echo Total wall time"


def run_program(user, body, output="", code=1):
    user.write("md", "#!/bin/bash\n" + body + "\n")
    user.write("md.in", "input")
    return user.run(MATRIX.format(output=output, timeout=3 if "sleep" in body else 60), code=code).result("md")


def test_a_program_passes_with_its_metrics_in_a_fresh_folder(user):
    result = run_program(user, f'[[ $1 == "two words; \\$HOME" && $(<md.in) == input && ! -e md ]] && {{ {GOOD}; }} >>mdout', "output: mdout", 0)
    assert result["labels"] == ["data not verified"]
    assert result["metrics"] == [{"name": "ns_per_day", "value": 12.5, "better": "higher", "parts": [], "printed_range": [1, 12.5]}]


@pytest.mark.parametrize("body, output, cause", [
    ("echo 'ns/day = 1'", "", "program-failed"),
    ("echo Total wall time", "", "program-failed"),
    (GOOD + "; exit $OMPI_COMM_WORLD_RANK", "", "program-failed"),
    ("seq -f %999.0f 2000; echo energy NaN; seq -f %999.0f 4000; " + GOOD, "", "program-failed"),
    (GOOD, "output: mdout", "program-failed"),
    (GOOD + "; kill -SEGV $$", "", "crash"),
    (GOOD + "; sleep 100", "", "hang"),
    ("echo 'cudaMalloc failed: out of memory (CUDA error 2)'; exit 1", "", "gpu-oom"),
], ids=["no success text", "no metric", "exit code", "failure text in a long log", "no output file", "crash", "hang", "known cause"])
def test_a_program_fails(user, body, output, cause):
    finding = run_program(user, body, output)["findings"][0]
    assert finding["cause"] == cause
    assert ("did not write mdout" in finding["evidence"]) == bool(output)


def test_a_profiler_with_huge_pages(user):
    """Field case 4: the commands for aprun, then the same fault in a stand-in program."""
    user.write("module", "#!/bin/sh\n")
    plan = json.loads(user.sh(f"PATH=$PWD:$PATH launchmatrix plan {ROOT}/examples/cp2k-aprun.yaml --json"))["cells"]
    assert ["aprun", "-n", "8", "-N", "1", "-d", "8", "-j", "1"] in [cell["command"][:9] for cell in plan]
    assert {(cell["axes"]["mps"], cell["variables"]["CRAY_CUDA_MPS"]) for cell in plan} == {("off", "0"), ("site", "1")}

    user.write("cp2k", '#!/bin/sh\n[ "$HUGETLB_ELFMAP$PROFILED" = Wyes ] || exit 0\n'
               'echo "libhugetlbfs [node:17]: WARNING: Unable to verify address range 0x1000 - 0x8000.  Not empty?"; kill -ABRT $$\n')
    report = user.run("""
suites: [{name: cp2k, command: ./cp2k}]
env: {hugepages: {HUGETLB_ELFMAP: W}}
wrapper: {profiler: env PROFILED=yes}
matrix: {memory: host, wrapper: profiler, env: [hugepages, none]}""", code=1)
    assert report.outcomes(env="hugepages") == {"cp2k": "hugepages"}
    assert "Passed here instead, with env: none" in user.output


def test_a_program_of_another_mpi_does_not_pass_as_singletons(user, mpich):
    report = user.run(f"suites: [{{name: own, command: {mpich} --memory=host --suites=placement, success: PASSED}}]\n"
                      "matrix: {tasks_per_node: 2, memory: host}", code=1)
    assert report.outcomes() == {"own": "pmi-mismatch"}


def test_repeating_a_program_leaves_the_users_files_alone(user):
    run_program(user, f"[[ -e md.in ]] && {{ {GOOD}; }} >>mdout", "output: mdout", 0)
    user.write("mdout", "precious")
    user.sh("launchmatrix-runs/latest/launches/*.2.sh && grep -q Total repeat-*/mdout")
    assert (user.folder / "mdout").read_text() == "precious"
