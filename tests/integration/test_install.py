"""The existing build, installed and then moved. Both prefixes have a space in their names."""
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BIN, ROOT, need

COMMANDS = ["run", "plan", "init", "submit", "report", "compare", "accept", "check", "explain"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", BIN.parent, "--prefix", folder / "first place"], check=True, capture_output=True)
    yield (folder / "first place").rename(folder / "moved here")
    shutil.rmtree(folder)


@pytest.fixture
def installed(user, prefix):
    user.environment.update(PATH=f"{prefix}/bin:{os.environ['PATH']}", PREFIX=str(prefix))
    return user


@pytest.fixture(scope="module")
def schema(prefix):
    return json.loads((prefix / "share/launchmatrix/matrix.schema.json").read_text())


@pytest.fixture(scope="module")
def errors_in(schema):
    try:
        import jsonschema
        import yaml
    except ImportError:
        need(False, "Python's jsonschema and yaml")
    jsonschema.Draft7Validator.check_schema(schema)
    return lambda text: [error.message for error in jsonschema.Draft7Validator(schema).iter_errors(yaml.safe_load(text))]


def options_in(text):
    return set(re.findall(r"^ +(?:-\w, *)?(--[a-z-]+)", text, re.MULTILINE))


def test_the_moved_programs_run_a_matrix_with_a_worker_named_by_its_suffix(installed, prefix):
    shutil.copy(prefix / "bin/launchmatrix-worker", prefix / "bin/launchmatrix-worker-other")
    installed.write("matrix.yaml", "suites: [placement, mpi]\nsizes: 8B\nstack: {second: {worker: other}}\n"
                                   "matrix: {tasks_per_node: 2, cpu_bind: none, stack: [default, second]}\n")
    installed.sh("launchmatrix run matrix.yaml --host")
    for stack, worker in (("default", "launchmatrix-worker"), ("second", "launchmatrix-worker-other")):
        assert installed.report().outcomes(stack=stack) == {"placement": "pass", "mpi": "pass"}
        assert f"{prefix}/bin/{worker}" in installed.report().cell(stack=stack)["command"]
    assert "/bin/launchmatrix-worker-other" in installed.sh("launchmatrix plan --host --worker other --json")
    assert "/bin/launchmatrix-worker-absent" in installed.sh("launchmatrix plan --host --worker absent", code=2)


def test_the_installed_pages_have_no_broken_link(prefix):
    pages = list((prefix / "share/doc/launchmatrix").glob("**/*.md"))
    links = [page.parent / link for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
    assert links and [link for link in links if not link.exists()] == []


def test_the_man_page_has_every_option_under_its_command(installed):
    need(shutil.which("man") and shutil.which("groff"), "man")
    page = installed.sh("man --warnings launchmatrix", MANWIDTH="200")
    assert "warning" not in page and "2 bad usage or input" in page
    sections = dict(re.findall(r"^   (\w+)\n((?: {7}.*\n|\n)+)", page, re.MULTILINE))
    assert list(sections) == COMMANDS == re.findall(r"^  (\w+) ", installed.sh("launchmatrix --help"), re.MULTILINE)
    for command, section in sections.items():
        assert options_in(section) == options_in(installed.sh(f"launchmatrix {command} --help"))
    assert "--budget" in options_in(sections["run"])


def complete(user, *words):
    """What bash is offered for the last of the words, and the options that it is given."""
    line = ["launchmatrix", *words]
    return user.sh(f'source "$PREFIX/share/bash-completion/completions/launchmatrix"; compopt() {{ echo "@$2"; }}; '
                   f"COMP_WORDS=({shlex.join(line)}); COMP_CWORD={len(words)}; "
                   f'_launchmatrix launchmatrix {shlex.join([line[-1], line[-2]])}; echo "${{COMPREPLY[@]}}"').split()


def test_completion_offers_commands_options_and_values(installed):
    assert complete(installed, "") == COMMANDS
    for command in COMMANDS:
        assert set(complete(installed, command, "--")) == options_in(installed.sh(f"launchmatrix {command} --help"))
    assert complete(installed, "report", "--format", "j") == complete(installed, "report", "--format", "=", "j") == ["json", "junit"]
    assert complete(installed, "compare", "--by", "la") == ["launcher", "launcher_args"]
    assert complete(installed, "run", "--only", "mp") == ["@nospace", "mps="]
    assert complete(installed, "run", "--host", "") == complete(installed, "check", "--", "srun", "--h") == ["@default"]
    assert complete(installed, "run", "--runs", "") == ["@plusdirs"]
    assert complete(installed, "run", "--budget", "") == []


def module_programs():
    """Environment Modules and Lmod, where they are installed. Debian allows one at a time."""
    places = [shutil.which("modulecmd"), os.environ.get("LMOD_CMD", "/usr/share/lmod/lmod/libexec/lmod")]
    return [place for place in places if place and Path(place).exists()]


@pytest.mark.parametrize("linked", [False, True], ids=["in place", "linked"])
def test_the_modulefile_finds_its_prefix_and_unloads(user, prefix, linked):
    need(module_programs(), "Environment Modules or Lmod")
    modules = prefix / "share/modulefiles"
    if linked:
        user.sh(f"cp --recursive --symbolic-link {shlex.quote(str(modules))} site")
        modules = user.folder / "site"
    show = 'echo "$PATH|$MANPATH|$XDG_DATA_DIRS"'
    for program in module_programs():
        loaded, unloaded = user.sh(f'eval "$({program} bash load launchmatrix)"; {show}; eval "$({program} bash unload launchmatrix)"; {show}',
                                   PATH="/usr/bin:/bin", MANPATH="/usr/share/man", MODULEPATH=str(modules)).splitlines()
        assert loaded == f"{prefix}/bin:/usr/bin:/bin|{prefix}/share/man:/usr/share/man|{prefix}/share:/usr/local/share:/usr/share"
        assert unloaded == "/usr/bin:/bin|/usr/share/man|"


def test_the_examples_and_the_built_in_matrix_fit_the_schema(installed, prefix, errors_in):
    examples = list((prefix / "share/doc/launchmatrix/examples").glob("*.yaml"))
    assert len(examples) == len(list((ROOT / "examples").glob("*.yaml"))) > 0
    texts = [example.read_text() for example in examples] + [installed.sh("launchmatrix init --host")]
    for page in (ROOT / "docs").glob("*.md"):
        texts += [text for text in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL) if re.search("^matrix:", text, re.MULTILINE)]
    assert {text: errors_in(text) for text in texts if errors_in(text)} == {}


SLIPS = ["name: no-matrix", "matrix: {}", "matrix: {msp: on}", "matrix: {mps: maybe}", "matrix: {nodes: 0}", "matrix: {nodes: []}",
         "matrix: {tasks_per_node: '1,2'}", "matrix: {mask: per-rnak}", "matrix: {gpu_bind: map_gpu}"] + [
    "matrix: {nodes: 1}\n" + line for line in [
        "mps: on", "suite: [mpi]", "suites: [ncl]", "benchmarks: [latncy]", "sizes: 8B-64MiB", "sizes: 8 bytes", "precision: 2",
        "repeat: often", "timeout: soon", "expect: [{nodes: 1}]", "expect: [{cause: no-such-cause}]", "suites: [{name: amber}]",
        "limits: [{nodes: 1}]", "limits: [{benchmark: latency, size: 8B, max_latency: 5}]", "stack: {default: {wroker: mpich}}",
        "limits: [{benchmark: bandwidth, min_bandwidth: 5 GB/s}]", "env: {NCCL_ALGO: Ring}"]]


def test_the_schema_refuses_the_slips_that_launchmatrix_refuses(installed, errors_in):
    for slip in SLIPS:
        assert errors_in(slip), slip
        installed.write("slip.yaml", slip)
        assert "slip.yaml:" in installed.sh("launchmatrix plan slip.yaml", code=2)


def test_the_schema_has_the_keys_and_words_that_launchmatrix_lists(installed, schema):
    """For the parts that packaging/schema.json spells out."""
    def choices(text):
        installed.write("slip.yaml", text + ("" if text.startswith("matrix") else "\nmatrix: {nodes: 1}"))
        return set(re.search(r"The choices are (.*)\.", installed.sh("launchmatrix plan slip.yaml", code=2))[1].split(", "))

    definitions = schema["definitions"]
    assert choices("zzz: 1") == set(schema["properties"])
    assert choices("stack: {a: {zzz: 1}}") == set(schema["properties"]["stack"]["additionalProperties"]["properties"])
    for name, text in {"program": "suites: [{zzz: 1}]", "metric": "suites: [{metrics: {a: {zzz: 1}}}]",
                       "template": "launchers: {a: {zzz: 1}}"}.items():
        assert choices(text) == set(definitions[name]["properties"])
    for axis in ("mask", "mps", "cpu_bind", "pmi", "nccl_transport", "memory", "gpu_bind"):
        words = definitions[axis].get("anyOf", [definitions[axis]])[0]["enum"]
        with_list = {"map_gpu", "mask_gpu", "per_task", "single"}
        assert choices(f"matrix: {{{axis}: zzz}}") - with_list == set(words) - {True, False}


def test_a_module_s_library_is_found_without_the_module_and_can_be_swapped(user):
    """A one-line program, under the project's rules for programs and a conda environment's linker flags."""
    user.write("CMakeLists.txt", f'cmake_minimum_required(VERSION 4.4)\nproject(small CXX)\ninclude("{ROOT}/cmake/programs.cmake")\n'
                                 "launchmatrix_program(small main.cpp)\ntarget_link_libraries(small PRIVATE site)\n")
    user.write("main.cpp", "int site(); int main() { return site(); }")
    for folder, code in (("stubs", 6), ("module", 7), ("swap", 8)):
        user.sh(f"mkdir {folder} && c++ -xc++ -shared -fPIC -Wl,-soname,libsite.so.1 -o {folder}/libsite.so.1 - <<<'int site() {{ return {code}; }}' "
                f"&& ln -s libsite.so.1 {folder}/libsite.so")
    user.sh("cmake -S . -B build && cmake --build build && cmake --install build --prefix prefix && rm -r build",
            LIBRARY_PATH=f"{user.folder}/stubs:{user.folder}/module", LDFLAGS="-Wl,--disable-new-dtags")
    user.sh("prefix/bin/small", code=7)
    user.sh("LD_LIBRARY_PATH=$PWD/swap prefix/bin/small", code=8)


def test_asking_for_a_missing_part_stops_the_build(user):
    for part in ("NCCL", "NVML"):
        output = user.sh(f"cmake -S {shlex.quote(str(ROOT))} -B build '-ULAUNCHMATRIX_*' -DLAUNCHMATRIX_CUDA=OFF -DLAUNCHMATRIX_{part}=ON", code=1)
        assert f"LAUNCHMATRIX_{part} is on, but {part} is missing" in output


def configure_with_nvcc(user, nvcc_script, code):
    """The project's search for nvcc, with a stand-in for nvcc that refuses some host compilers."""
    user.write("nvcc", "#!/bin/bash\n" + nvcc_script + '\necho "#error -- unsupported GNU version!" >&2; exit 1')
    user.write("g++-9", "#!/bin/sh\n")
    user.write("CMakeLists.txt", f'cmake_minimum_required(VERSION 4.4)\nproject(small NONE)\ninclude("{ROOT}/cmake/nvcc.cmake")\n'
                                 'launchmatrix_find_nvcc()\nmessage("found [${CMAKE_CUDA_COMPILER}] with [${CMAKE_CUDA_HOST_COMPILER}]")\n')
    return " ".join(user.sh("PATH=$PWD:$PATH cmake --fresh -S . -B build", code).split())


def test_nvcc_gets_a_host_compiler_that_it_accepts_and_is_never_dropped_silently(user):
    assert f"found [{user.folder}/nvcc] with []" in configure_with_nvcc(user, "exit 0", 0)
    assert f"with [{user.folder}/g++-9]" in configure_with_nvcc(user, '[[ $* == *"-ccbin "*/g++-9* ]] && exit 0', 0)
    refusal = configure_with_nvcc(user, "", 1)
    assert "unsupported GNU version" in refusal and "Load a g++ that this CUDA supports" in refusal


def test_the_gpu_tests_say_that_they_need_a_gpu(user):
    user.write("nvidia-smi", "#!/bin/sh\necho 'No devices were found'; exit 6")
    assert "needs an NVIDIA GPU" in user.sh(f"PATH=$PWD:$PATH {ROOT}/scripts/test --gpu", code=1)
