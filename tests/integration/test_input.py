"""Files as people save them, odd paths and values, secrets, and runs that cannot be read."""
import json
import shutil
from pathlib import Path

import pytest

from conftest import BIN, ROOT, TEST_WORKER, need

HOST = "suites: placement\nmatrix: {memory: host}\n"
FILES = {
    "matrix": ("launchmatrix plan file --json",
               "suites: ipc\nsizes: 1KiB\nmatrix:\n  tasks_per_node: [1, 2]\n  memory: host\n"
               "limits:\n- benchmark: accumulate\n  size: 1KiB\n  max_latency: 2.5 us\n"),
    "script": ("launchmatrix check --dry-run --json file", "#!/bin/bash\n#SBATCH -N2\nexport N=4\nsrun -n $N ./a\n"),
    "hosts": ("launchmatrix plan hosts.yaml --hostfile file --json", "n1 slots=2\nn2\n"),
    "log": ("launchmatrix explain file", "0: CUDA error: out of memory\nsrun: error: n1: task 0: Exited with exit code 1\n")}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_reads_the_same_however_it_was_saved(user, kind):
    command, text = FILES[kind]
    user.write("hosts.yaml", HOST.replace("{", "{nodes: all, "))
    user.write("file", text)
    clean = user.sh(command)
    (user.folder / "file").write_bytes(("\ufeff" + (text + "# Größe, 大小\n").replace("\n", " \t\r\n")).encode())
    assert user.sh(command) == clean
    (user.folder / "file").write_bytes(text.encode() + "# Größe".encode("latin-1"))
    assert user.sh(command) == clean
    (user.folder / "file").write_bytes(text.encode("utf-16"))
    assert user.sh(command) == clean if kind == "log" else "Save it as UTF-8" in user.sh(command, code=2)


@pytest.mark.parametrize("line, reason", [
    ("srun -n2 \\ \n  --gpus-per-task=1 ./a", "A blank follows the backslash"),
    ("srun \u2013n 2 ./a", "typeset dash"),
    ("srun -n2\u00a0./a", "no-break space")], ids=["blank", "dash", "space"])
def test_a_launch_that_copying_has_spoilt_is_not_checked_as_another(user, line, reason):
    user.write("job.sh", f"#!/bin/bash\n{line}\n")
    assert reason in user.sh("launchmatrix check job.sh", code=3)


def test_paths_and_values_stay_single_words(user, mpich):
    home = user.folder / "it's a $folder; é"
    home.mkdir()
    for program in [*BIN.glob("launchmatrix*"), *mpich.parent.glob("libnvidia-ml.so.1"), TEST_WORKER, mpich]:
        shutil.copy(program, home)
    word = "a  b'\"$(touch x)*;\\ {tasks}"
    user.write(home / "my program", '#!/bin/bash\n[[ $# == 1 && $1 == "$(<"my input")" && $V == "$1" && $W == "$1" ]] && echo same\n')
    user.write(home / "my input", word)
    user.write(home / "my matrix.yaml", json.dumps({
        "suites": [{"name": "own", "command": ["./my program", word], "inputs": ["my input"], "success": "same"}],
        "stack": {"mpich": {"worker": "./" + mpich.name, "launcher": "mpiexec.mpich"}},
        "env": {"e": {"V": word}}, "wrapper": {"w": ["env", "W=" + word]},
        "matrix": {"memory": "host", "env": "e", "wrapper": "w", "stack": ["default", "mpich"]}}))
    user.sh('"$F/launchmatrix" run "$F/my matrix.yaml" --worker "$F/test-worker" --runs "$F/my runs"', F=str(home))
    assert user.sh('for script in "$F/my runs"/latest/launches/*.2.sh; do "$script"; done', F=str(home)).count("same") == 2
    user.write("job.sh", json.loads((home / "my runs/latest/cells.jsonl").read_text().splitlines()[0])["script"])
    assert "same" in user.sh('cd "$F" && bash ../job.sh "./my program" "$A"', F=str(home), A=word)


def test_a_locale_with_a_decimal_comma_changes_nothing(user):
    need(Path("/usr/share/i18n/locales/de_DE").exists(), "the package locales")
    user.sh("localedef -i de_DE -f ISO-8859-1 ./de_DE")
    german = {"LOCPATH": str(user.folder), "LC_ALL": "de_DE"}
    assert user.sh("printf %.1f 2", **german) == "2,0"
    report = user.run("suites: ipc\ntimeout: 60.5s\nprecision: 9.5%\nbenchmarks: accumulate\nmatrix: {memory: host, tasks_per_node: 2}\n"
                      "limits: [{benchmark: accumulate, size: 1KiB, max_latency: 0.9 s}]", **german)
    assert report.result("ipc")["points"][0]["time_us"] > 0
    for form in ("text", "csv", "prometheus"):
        command = f"launchmatrix report launchmatrix-runs/latest --format {form}"
        assert user.sh(command, **german) == user.sh(command)


def test_no_token_reaches_a_record_although_a_launch_prints_its_environment(user):
    user.write("show", '#!/bin/sh\nenv; echo "CUDA error: out of memory $API_TOKEN $NCCL_URL"; exit 1\n')
    matrix = """suites: [placement, {name: show, command: ./show, failure: API_TOKEN}]
wrapper: {loud: [sh, -c, 'env >&2; exec "$@"', '-']}
matrix: {memory: host, wrapper: loud}"""
    shown = ""
    for night in (1, 2):
        report = user.run(matrix, "--baseline history", code=1, API_TOKEN=f"s3cr3t-{night}",
                          NCCL_URL=f"https://me:s3cr3t-url-{night}@example.org/{night}")
        shown += user.output
    assert report["nightly"]["setup_changes"][0]["now"] == "https://[hidden]@example.org/2"
    for form in ("text", "json", "csv", "markdown", "junit", "prometheus", "html"):
        shown += user.sh(f"launchmatrix report launchmatrix-runs/latest --format {form}")
    assert "API_TOKEN=[hidden]" in user.sh("cat launchmatrix-runs/latest/launches/*.log")
    assert "s3cr3t" not in shown
    user.sh("grep -r s3cr3t launchmatrix-runs", code=1)


def test_a_secret_that_a_stack_sets_stays_in_the_private_copy_of_the_matrix(user):
    user.run("""suites: [{name: show, command: env, failure: OWN_TOKEN}]
stack: {default: {setup: export OWN_TOKEN=s3cr3t-own}}
launcher_args: {more: {mpirun: -x COPY=s3cr3t-own}}
matrix: {memory: host, launcher_args: more}""", code=1)
    assert "s3cr3t" not in user.output
    assert user.sh("grep -rl s3cr3t launchmatrix-runs | xargs stat -c %a") == "600\n"


def test_so_does_one_that_only_a_wrapper_or_an_argument_sets(user):
    user.run("""suites: [{name: show, command: env, failure: W_TOKEN}]
wrapper: {w: [env, W_TOKEN=s3cr3t-wrapper]}
launcher_args: {more: {mpirun: -x A_TOKEN=s3cr3t-argument}}
matrix: {memory: host, wrapper: w, launcher_args: more}""", code=1)
    assert "s3cr3t" not in user.output
    assert user.sh("grep -rl s3cr3t launchmatrix-runs | xargs stat -c %a") == "600\n"


def test_a_check_keeps_no_token_and_its_script_still_works(user):
    user.write("job.sh", "#!/bin/bash\nmpirun -n 1 -x KEPT=$API_TOKEN ./a --token $API_TOKEN; mpirun -n 1 ./b\n")
    token = {"API_TOKEN": "s3cr3t-token"}
    shown = user.sh("launchmatrix check --dry-run job.sh && launchmatrix check --dry-run --json job.sh", **token)
    shown += user.sh("launchmatrix check --host --suites placement job.sh", **token)
    assert "s3cr3t" not in shown and "${API_TOKEN:?}" in shown
    user.sh("grep -r s3cr3t launchmatrix-runs", code=1)
    user.sh("launchmatrix-runs/checks/latest/launches/1.sh", **token)
    assert len(user.report("launchmatrix-runs/checks/latest")["cells"]) == 2


def test_so_does_one_that_a_checked_script_does_not_export(user):
    user.write("job.sh", "A_KEY=s3cr3t-own\nmpirun -n 1 -x COPY=$A_KEY ./a\n")
    assert "s3cr3t" not in user.sh("launchmatrix check --host --suites placement job.sh")
    user.sh("grep -r s3cr3t launchmatrix-runs", code=1)


def test_a_plan_shows_no_secret_of_the_matrix(user):
    user.write("matrix.yaml", """suites: [{name: own, command: [./own, s3cr3t-outer]}]
env: {a: {API_TOKEN: 's3cr3t "a" b', DB_PASS: s3cr3t, PLAIN: 'kept "é"'}, b: {API_TOKEN: s3cr3t-b, URL: 'https://me:s3cr3t@example.org'}}
stack: {default: {setup: export OWN_TOKEN=s3cr3t-own}}
wrapper: {w: [env, W_KEY=s3cr3t, s3cr3t-own, s3cr3t-outer]}
launcher_args: {more: {mpirun: -x COPY=s3cr3t-b}}
matrix: {memory: host, env: [a, b], wrapper: w, launcher_args: more}""")
    text, as_json = (user.sh(f"launchmatrix plan matrix.yaml {form}", OUTER_TOKEN="s3cr3t-outer") for form in ("", "--json"))
    assert "s3cr3t" not in text + as_json
    assert {"API_TOKEN": "[hidden]", "DB_PASS": "[hidden]", "PLAIN": 'kept "é"'}.items() <= json.loads(as_json)["cells"][0]["variables"].items()


@pytest.mark.parametrize("command, file, code", [
    ("plan file", "env: {a: {API_TOKEN:s3cr3t}}\nmatrix: {env: a}", 2),
    ("plan file", "matrix: {env: API_TOKEN=s3cr3t}", 2),
    ("plan file", "stack: {default: {setup: [A_KEY=s3cr3t-own, 'ls $A_KEY $API_TOKEN']}}\nmatrix: {memory: host}", 2),
    ("init $API_TOKEN", "", 2),
    ("init --worker $API_TOKEN", "", 2),
    ("submit --host --dry-run --comment=$API_TOKEN --export=ALL,A_KEY=s3cr3t-own,B_KEY=s3cr3t", "", 0),
    ("check -- ./a $API_TOKEN", "", 2),
    ("check --dry-run file", "#SBATCH --export=ALL,A_KEY=s3cr3t\nC_KEY=\"s3cr3t\" srun ./a", 0),
    ("check --dry-run --json file", "A_KEY='s3cr3t\\own'\nfor i in 1; do B_KEY=s3cr3t srun ./a; done\nsrun ./a $A_KEY", 0),
    ("check --host --suites placement file", "A_KEY=s3cr3t-own\n#SBATCH --export=B_KEY=s3cr3t\nmpirun -n 1 ./a $A_KEY", 0),
    ("explain file", "A_KEY=s3cr3t $API_TOKEN: CUDA error: out of memory", 0)])
def test_no_command_prints_a_secret(user, command, file, code):
    user.write("file", file.replace("$API_TOKEN:", "s3cr3t-token:"))
    output = user.sh("launchmatrix " + command, code, API_TOKEN="s3cr3t-token")
    assert "s3cr3t" not in output and any(sign in output for sign in ("[hidden]", "B_KEY=${B_KEY:?}", "not the name of a variable"))


def test_an_unknown_mpirun_is_quoted_without_a_secret_at_the_cut(user):
    user.write("mpirun", f'#!/bin/sh\necho "{"." * 290}$API_TOKEN"\n')
    report = user.run(HOST, code=1, PATH=f"{user.folder}:{user.environment['PATH']}", API_TOKEN="s3cr3t-longer-than-the-rest")
    assert "...[hidden]" in report.result("placement")["findings"][0]["evidence"]
    assert "s3cr3t" not in user.output
    user.sh("grep -r s3cr3t launchmatrix-runs", code=1)


def test_a_plan_previews_a_sweep(user):
    user.write("hosts", "n1\nn2\n")
    user.write("matrix.yaml", HOST.replace("{", "{nodes: [1, 2, all], "))
    command = "launchmatrix plan matrix.yaml --hostfile hosts --json "
    plan = json.loads(user.sh(command + "--each-node --pairs --duration 2h"))
    assert [cell["sweep"] for cell in plan["cells"]] == ["each-node", "pairs", None]
    assert (plan["expected_s"], plan["worst_case_s"]) == (7200, 7200 + 3 * 60)
    assert "there is none" in user.sh(command + "--pairs --only nodes=1", code=2)


def test_mps_and_temporary_folders_are_private_under_any_umask(user):
    user.add_gpus(1)
    user.write("modes", '#!/bin/sh\nstat -c "mode %a" "$CUDA_MPS_PIPE_DIRECTORY" "$CUDA_MPS_PIPE_DIRECTORY/.." ~/*-runs/*[0-9]/.attempt-*\n')
    user.write("matrix.yaml", "suites: [{name: modes, command: ./modes}]\nmatrix: {mps: on}")
    user.sh(f"umask 0; launchmatrix run matrix.yaml --worker {TEST_WORKER}")
    assert user.sh("grep -h ^mode launchmatrix-runs/latest/launches/*.2.log") == "mode 700\n" * 3


@pytest.mark.parametrize("old, new, message", [
    ('"format_version": 1', '"format_version": 2', "Use a newer launchmatrix"),
    ('"planned": [', '"planned": ["a", "a", ', "is damaged")], ids=["newer", "damaged"])
def test_every_command_refuses_a_run_that_it_cannot_read(user, old, new, message):
    for name in ("good", "bad"):
        shutil.copytree(ROOT / "tests" / "format-1", user.folder / name)
    user.write("bad/run.json", (user.folder / "good/run.json").read_text().replace(old, new))
    user.write("matrix.yaml", HOST)
    commands = ["report bad", "report bad --format html", "compare bad --by mps", "compare good bad", "compare bad good", "accept bad",
                "run matrix.yaml --baseline bad"]
    for command in commands + (["run --resume bad", "submit --resume bad"] if "newer" in message else []):
        assert message in user.sh("launchmatrix " + command, code=2), command
