"""A real Slurm whose GPUs are stand-in device files, which its cgroups really open and close."""
import os
import secrets
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

SCRIPT = Path(__file__).parent.parent / "cluster" / "cluster.sh"


def can_start_cluster():
    return os.geteuid() == 0 and shutil.which("slurmctld", path="/usr/sbin:" + os.environ["PATH"])


def slurm_version():
    text = subprocess.run(["slurmd", "-V"], env={"PATH": "/usr/sbin:" + os.environ["PATH"]}, text=True, stdout=subprocess.PIPE).stdout
    return tuple(int(part) for part in text.split()[-1].split(".")[:2])


class Cluster:
    """With `binds`, nodes have two real cores and Slurm binds to them. Without, they claim at least eight and bind nothing.
    `inside` is the words in front of the command that starts it. `threads` has each node's threads per core, and
    `settings` further lines of slurm.conf. What is put in `sysfs(node)` shows in that node's /sys/class."""

    def __init__(self, constrain=True, binds=False, count=2, inside=(), specialised_cores=0, gpus=4, threads=(), shards=0, settings=""):
        self.folder = Path(tempfile.mkdtemp(prefix="launchmatrix-cluster-"))
        self.folder.chmod(0o755)
        stem = "t" + secrets.token_hex(3) + "n"
        self.nodes = [f"{stem}{number + 1}" for number in range(count)]
        self.gpus = self.folder / "dev"
        self.gpus.mkdir()
        for number in range(gpus):  # major 60 is for local use, and has no driver
            os.mknod(self.gpus / f"nvidia{number}", stat.S_IFCHR | 0o666, os.makedev(60, number))
        self._configure(constrain, binds, specialised_cores, gpus, threads or [1] * count, shards, settings)
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
        if binds:
            environment["NODE_ENVIRONMENT"] = "HWLOC_SYNTHETIC=pack:2 core:1 pu:1"
        self.process = subprocess.Popen([*inside, SCRIPT, self.folder, *self.nodes], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        env=environment, text=True, start_new_session=True)
        self.pid = self.process.stdout.readline().strip()
        if not self.pid:
            logs = "".join(log.read_text() for log in self.folder.glob("*.log"))
            self.close()
            raise RuntimeError("the test cluster did not start:\n" + logs)

    def _configure(self, constrain, binds, specialised_cores, gpus, threads, shards, more):
        cores = 1 if binds else max(4, gpus // 2)
        settings = {
            "ClusterName": "test", "SlurmctldHost": "login", "SlurmUser": "root", "MailProg": "/bin/true",
            "StateSaveLocation": self.folder / "state", "SlurmdSpoolDir": self.folder / "spool-%n",
            "SlurmctldPidFile": "/run/slurmctld.pid", "SlurmdPidFile": "/run/slurmd-%n.pid",
            "SlurmctldLogFile": self.folder / "controller.log", "SlurmdLogFile": self.folder / "%n.log",
            "PlugStackConfig": "/dev/null", "TmpFS": self.folder / "tmp-%n", "GresTypes": "gpu,shard" if shards else "gpu", "KillWait": 5,
            "TaskProlog": shutil.copy(SCRIPT.with_name("task-prolog"), self.folder),  # where any user can run it
            "ProctrackType": "proctrack/cgroup", "TaskPlugin": "task/cgroup" + (",task/affinity" if binds else ""),
            "SelectType": "select/cons_tres", "SelectTypeParameters": "CR_Core", "SlurmdParameters": "config_overrides",
            "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1",
            **dict(line.split("=", 1) for line in more.split()),
        }
        for name in ["state", *("tmp-" + node for node in self.nodes), *(f"class-{node}/net" for node in self.nodes)]:
            (self.folder / name).mkdir(parents=True)
        (self.folder / "slurm.conf").write_text(
            "".join(f"{key}={value}\n" for key, value in settings.items()) +
            "".join(f"NodeName={node} Sockets=2 CoresPerSocket={cores} ThreadsPerCore={count} RealMemory=2000 Gres=gpu:{gpus}" +
                    (f",shard:{shards}" if shards else "") + (f" CoreSpecCount={specialised_cores}\n" if specialised_cores else "\n")
                    for node, count in zip(self.nodes, threads)) +
            "PartitionName=gpu Nodes=ALL Default=YES MaxTime=120\n")
        half = gpus // 2
        (self.folder / "gres.conf").write_text("".join(
            f"Name=gpu File={self.gpus}/nvidia[{half * socket}-{half * socket + half - 1}] "
            f"Cores={socket * cores}-{socket * cores + cores - 1} Flags=nvidia_gpu_env\n" for socket in (0, 1)) +
            (f"Name=shard Count={shards}\n" if shards else ""))
        (self.folder / "cgroup.conf").write_text(
            f"CgroupPlugin=cgroup/v1\nCgroupMountpoint={self.folder}/cgroup\n"
            f"ConstrainDevices={'yes' if constrain else 'no'}\n")

    def sysfs(self, node):
        return self.folder / f"class-{node}"

    @property
    def environment(self):
        return {"SLURM_CONF": str(self.folder / "slurm.conf"), "TEST_GPUS": str(self.gpus)}

    def on_login_host(self, folder):
        """The words in front of a command that is to run there, in `folder`."""
        return ["nsenter", "-t", self.pid, "-p", "-n", "-u", "-i", "-m", "env", "-C", str(folder)]

    def close(self):
        self.process.communicate()
        shutil.rmtree(self.folder)
