"""Machines that the tests simulate below launchmatrix: in stand-ins for CUDA, NVML and NCCL, and in sysfs.

The figures are from NVIDIA's and HPE's public documentation, and the log lines have the form of the NCCL release that is named.
`description` is for tests/workers/simulated_machine.hpp.
"""
from dataclasses import dataclass, field

DUPLICATE = "Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1000"
NVLS = "NVLS comm 0x1 headRank 0 nHeads 4 buffSize 1048576"


@dataclass
class Machine:
    gpus: int
    description: dict
    nodes: int = 2
    ports: dict = field(default_factory=dict)  # the adapters in each class of sysfs
    transports: str = ""  # the limit that fits it
    expect: str = ""
    fault: dict = field(default_factory=dict)  # what is planted in the description of the last node
    cause: str = ""


MACHINES = {
    # NCCL 2.27 with HPC-X's plugin, whose name NCCL copies before the plugin has changed it.
    "hgx": Machine(
        8, {"gpu": "NVIDIA H100 80GB HBM3", "pcie_generation": 5, "nvlinks": 18, "nvlink_mb_per_s": 26562,
            "nccl": {"start": ["P2P plugin v8 IBext_v8", NVLS], "within": "P2P/CUMEM", "between": "NET/NCCL RDMA Plugin v8/1/GDRDMA",
                     "duplicate": DUPLICATE}},
        ports={"infiniband": [f"mlx5_{rail}" for rail in range(8)]}, transports="[P2P, NVLS, NET/IB/GDRDMA]",
        fault={"nccl": {"start": ["Failed to bind NVLink SHARP (NVLS) Multicast memory of size 2097152 : CUDA error 401"]}}, cause="fabric-manager"),
    # Driver 535 and NCCL 2.18.
    "pcie": Machine(
        10, {"gpu": "NVIDIA L40S", "driver": "535.161.08", "pcie_generation": 4, "max_peers": 8,
             "nccl": {"start": [], "within": "SHM/direct/direct", "between": "NET/Socket/0", "duplicate": DUPLICATE}},
        nodes=1, transports="SHM", expect="{suite: ipc, cause: too-many-peers}",
        fault={"health": [{"pcie_width": 8}] * 2, "sick_gpu": 9}, cause="pcie-link-narrowed"),
    # NCCL 2.30.4 with aws-ofi-nccl.
    "gh200": Machine(
        4, {"gpu": "NVIDIA GH200 120GB", "pcie_generation": 5, "nvlinks": 18, "nvlink_mb_per_s": 26562,
            "nccl": {"start": ["NET/OFI Selected provider is cxi (found 4 nics)"], "within": "P2P/CUMEM", "between": "NET/AWS Libfabric/2/GDRDMA",
                     "duplicate": "Multiple ranks detected using the same GPU on this node"}},
        ports={"cxi": [f"cxi{nic}" for nic in range(4)]}, transports="[P2P, NET/Libfabric/GDRDMA]",
        fault={"nccl": {"start": ["NET/OFI Selected provider is tcp (found 1 nics)"], "between": "NET/AWS Libfabric/0"}},
        cause="sockets-despite-rdma"),
    # Two trays of one rack, with NCCL 2.28.
    "gb200": Machine(
        4, {"gpu": "NVIDIA GB200", "pcie_generation": 5, "nvlinks": 18, "nvlink_mb_per_s": 53125,
            "nccl": {"start": [NVLS], "within": "P2P/MNNVL", "mnnvl": "P2P/MNNVL", "between": "NET/IB/0/GDRDMA", "duplicate": DUPLICATE}},
        ports={"infiniband": [f"mlx5_{rail}" for rail in range(4)]}, transports="[P2P, NET/IB/GDRDMA]",
        fault={"nccl": {"error": "MNNVL (cliqueSize 8) is available but not working on this system. Check the IMEX channel configuration"}},
        cause="imex-channel-missing"),
    # One A100 as seven instances, without a batch system.
    "mig": Machine(
        7, {"gpu": "NVIDIA A100-SXM4-80GB MIG 1g.10gb", "mig": True, "pcie_generation": 4,
            "nccl": {"start": [], "within": "SHM/direct/direct", "between": "NET/Socket/0", "duplicate": DUPLICATE}},
        nodes=1, expect="{suite: [ipc, nccl], cause: mig-limits}",
        fault={"health": [{"uncorrected_ecc": 3}] * 2}, cause="gpu-hardware-fault"),
}
