"""The built-in matrix and the example of an acceptance test, on simulated machines that are healthy or have one fault."""
import json
import re
import shutil

import pytest
from conftest import ROOT, TEST_WORKER
from machines import MACHINES

SMALL_MEMORY = {"free_bytes": 16 << 20}  # so that the built-in matrix leaves out its largest size


class Site:
    def __init__(self, user, machine):
        self.user, self.machine = user, machine
        self.folder = user.cluster.gpus if user.cluster else user.folder / "dev"
        self.describe("machine", {**machine.description, **SMALL_MEMORY})
        for node in user.cluster.nodes if user.cluster else []:
            for kind, adapters in machine.ports.items():
                for adapter in adapters:
                    port = user.cluster.sysfs(node) / kind / adapter / "ports/1"
                    port.mkdir(parents=True)
                    (port / "state").write_text("4: ACTIVE\n")

    def describe(self, name, description):
        (self.folder / f"{name}.json").write_text(json.dumps(description))

    def run(self, arguments, code=0):
        command = f"launchmatrix run --worker {TEST_WORKER} {arguments}"
        job = f"salloc -N{self.machine.nodes} --exclusive --gres=gpu:{self.machine.gpus}"
        self.output = self.user.in_job(job, command, code) if self.user.cluster else self.user.sh(command, code)
        return self.user.report()

    def write_acceptance(self):
        """The example with this machine's shape, and with sizes and bounds that host memory on two cores can meet."""
        machine = self.machine
        text = (ROOT / "examples/acceptance.yaml").read_text().replace("256MiB",
                                                                       "64KiB").replace("1MiB", "1KiB").replace("cpu_bind: cores", "cpu_bind: none")
        text = re.sub(r"(bandwidth:) [\d.]+ \w+/s", r"\1 1 kB/s", text).replace("5 us", "10 s").replace("_per_node: 4", f"_per_node: {machine.gpus}")
        text = text.replace("model: H100, min_driver: 550.54", f"model: {machine.description['gpu'].split()[1]}, min_driver: 535")
        text = text.replace("[P2P, NET/IB/GDRDMA]", machine.transports) + (f"expect: [{machine.expect}]\n" if machine.expect else "")
        if "mnnvl" in machine.description["nccl"]:
            text = text.replace("nodes: [1, 2]", "nodes: [1, 2]\n  nccl_transport: [auto, network]")
        unfit = ["-inter"] * (machine.nodes == 1) + ["{transport", "suite: nccl, benchmark"] * (not machine.transports)
        lines = [line for line in text.splitlines() if not any(word in line for word in unfit)]
        self.user.write("acceptance.yaml", "\n".join(lines).replace("nodes: [1, 2]", f"nodes: {[1, 2][:machine.nodes]}"))

    def tidy(self):
        for file in self.folder.glob("machine*.json"):
            file.unlink()
        for node in self.user.cluster.nodes if self.user.cluster else []:
            for kind in self.machine.ports:
                shutil.rmtree(self.user.cluster.sysfs(node) / kind)


@pytest.fixture
def site(request):
    machine = MACHINES[request.param]
    if machine.description.get("mig"):
        user = request.getfixturevalue("user")
        user.add_gpus(machine.gpus)
    else:
        user = request.getfixturevalue("login_to")(gpus=machine.gpus)
    site = Site(user, machine)
    yield site
    site.tidy()


def on(*names):
    return pytest.mark.parametrize("site", names, indirect=True)


def unexpected_causes(report):
    return {result["findings"][0]["cause"] for cell in report["cells"] for result in cell["results"]
            if result["status"] == "fail" and not result["expected"]}


@on(*MACHINES)
def test_a_healthy_machine_passes(site):
    report = site.run("")
    assert len(report["nodes"][0]["worker"]["gpus"]) == site.machine.gpus
    assert any(rank["mps"] for cell in report["cells"] for rank in cell["ranks"])
    site.write_acceptance()
    site.run("acceptance.yaml")
    assert re.search(r"(\d+) of \1 limits met", site.output)


@on(*MACHINES)
def test_a_planted_fault_is_named(site):
    nodes = site.user.cluster.nodes[:site.machine.nodes] if site.user.cluster else []
    # A fault of NCCL's is planted on all nodes, since the stand-in does not tell one rank of another's.
    for node in nodes or [site.user.sh("hostname").strip()]:
        site.describe(f"machine-{node}", site.machine.fault)
    site.write_acceptance()
    assert unexpected_causes(site.run("acceptance.yaml", code=1)) == {site.machine.cause}
    largest = f"--only nodes={site.machine.nodes} --only tasks_per_node={site.machine.gpus if nodes else 1}"
    assert unexpected_causes(site.run(f"{largest} --only launcher=mpirun --only mps=off", code=1)) == {site.machine.cause}


@on("gb200")
def test_multi_node_nvlink_does_not_pass_for_the_network(site):
    site.user.write("m.yaml", "suites: nccl\nsizes: 1KiB\nmatrix: {nodes: 2, nccl_transport: [auto, network]}\nlimits: [{transport: NET/IB}]")
    assert "the network, which no launch" in (site.run("m.yaml --only nccl_transport=auto", code=3) and site.output)
    report = site.run("m.yaml")
    assert "NET/IB/GDRDMA" in report.result("nccl", nccl_transport="network")["labels"]
    assert {gpu["nvlink_gb_per_s"] for gpu in report["nodes"][0]["worker"]["ceilings"].values()} == {900}


@on("gh200")
def test_a_step_on_one_slingshot_node_asks_for_a_network_id(site):
    site.user.write("m.yaml", "suites: nccl\nsizes: 1KiB\nmatrix: {nodes: [1, 2], tasks_per_node: 2, nccl_transport: network}")
    assert [("--network=single_node_vni" in cell["command"]) for cell in site.run("m.yaml")["cells"]] == [True, False]


@on("hgx")
def test_six_ranks_have_aligned_chunks_and_nccls_bus_bandwidth(site):
    site.user.write("m.yaml",
                    "suites: [ipc, nccl]\nsizes: 1KiB\nbenchmarks: [accumulate, allreduce, all-gather, reduce-scatter, all-to-all, broadcast]\n"
                    "matrix: {tasks_per_node: 6}")
    report = site.run("m.yaml")
    for suite in ("ipc", "nccl"):
        point = report.result(suite)["points"][0]
        assert point["bus_gb_per_s"] / point["gb_per_s"] == pytest.approx(2 * 5 / 6)


@on("mig")
def test_mig_instances_are_placed_and_checked(site):
    user = site.user
    instances = user.sh("nvidia-smi -L | grep MIG").split()
    user.environment["CUDA_VISIBLE_DEVICES"] = ",".join(instances[4:])  # as Slurm gives them
    report = user.run("suites: placement\nmatrix: {tasks_per_node: 2, mask: [inherit, reversed], cpu_bind: none}")
    assert (report.gpus(mask="inherit"), report.gpus(mask="reversed")) == ([4, 5], [6, 5])
    user.write("job", report["recommendations"][0]["script"])
    assert len(set(re.findall("MIG-[0-9a-f]{8}", user.sh(f"bash job {TEST_WORKER} --suites=placement")))) == 2
    assert "ranks-share-one-gpu" in user.sh(f"launchmatrix check --worker {TEST_WORKER} --suites placement -- mpirun -n 2 ./md", code=1)


@on("mig")
def test_mig_excuses_neither_a_lost_instance_nor_a_crash(site):
    user = site.user
    (site.folder / "ipc-crashes").touch()
    assert user.run("suites: ipc\nmatrix: {tasks_per_node: 2, mask: per-rank, cpu_bind: none}", code=1).outcomes() == {"ipc": "crash"}
    (site.folder / f"lost-{user.sh('hostname').strip()}-3").touch()
    assert user.run("suites: placement\nmatrix: {nodes: 1}", code=1).outcomes() == {"placement": "gpu-missing"}
