"""The topologies and traffic of the benchmark cases."""

from dataclasses import dataclass, field
from typing import Any

YamlMap = dict[str, Any]

# The payload rate, in GB/s, of an NVLink 1 saturated with 17-flit packets. Defines a load of 1.
FULL_LOAD_GB_PER_S = 20 * 16 / 17


@dataclass(frozen=True)
class TrafficCase:
    """Uniform random writes. Each case's `duration_us` yields about two million packet-hops."""

    topology: str | YamlMap
    load: float
    duration_us: float
    payload_bytes: int = 256
    scenario_overrides: YamlMap = field(default_factory=dict)

    def compute_mean_interarrival_ps(self) -> float:
        return self.payload_bytes / (self.load * FULL_LOAD_GB_PER_S) * 1e3

    def compute_duration_ps(self, scale: float) -> int:
        return max(1000, round(self.duration_us * scale * 1e6))

    def make_workload(self, duration: str) -> list[YamlMap]:
        rate = f"{self.load * FULL_LOAD_GB_PER_S} GB/s"
        parameters = {"pattern": "uniform", "rate": rate, "payload": self.payload_bytes}
        return [{"op": "traffic", "duration": duration, **parameters}]

    def make_scenario(self, scale: float) -> YamlMap:
        workload = self.make_workload(f"{self.compute_duration_ps(scale)} ps")
        return {"topology": self.topology, "workload": workload, **self.scenario_overrides}


class AllPairsReadCase(TrafficCase):
    """Reads between every ordered pair of GPUs of a DGX-1, with no rate limit."""

    def make_workload(self, duration: str) -> list[YamlMap]:
        return [
            {"op": "read", "from": f"gpu{source}", "to": f"gpu{target}", "duration": duration}
            for source in range(8)
            for target in range(8)
            if source != target
        ]


class HostWriteCase(TrafficCase):
    """Uniform traffic on NVLink, while each GPU of a DGX-1 also writes to its CPU over PCIe."""

    def make_workload(self, duration: str) -> list[YamlMap]:
        return super().make_workload(duration) + [
            {"op": "write", "from": f"gpu{gpu}", "to": f"cpu{gpu // 4}", "duration": duration}
            for gpu in range(8)
        ]


def make_generated_topology(generator_name: str, **parameters: Any) -> YamlMap:
    return {"generate": generator_name, "gpu": "p100", "protocol": "nvlink1", **parameters}


DGX1 = "dgx1-p100"
MESH_8X8 = make_generated_topology("mesh", dims=[8, 8])
RING_1024 = make_generated_topology("ring", size=1024)
FAT_TREE_1024 = make_generated_topology("fat-tree", arity=32, levels=2)
FAT_TREE_4096 = make_generated_topology("fat-tree", arity=64, levels=2)
HIGH_LATENCY_PROTOCOL = {
    "extend": "nvlink1",
    "latency": "2 us",
    "buffers": {"receive": 2**17, "replay": 2**17},
}

NS3_CASES = {
    "dgx1-low": TrafficCase(DGX1, 0.09, 26000),
    "dgx1-high": TrafficCase(DGX1, 0.52, 4600),
    "mesh-low": TrafficCase(MESH_8X8, 0.04, 2000),
    "mesh-high": TrafficCase(MESH_8X8, 0.35, 230),
    "fat-tree": TrafficCase(FAT_TREE_1024, 0.30, 23),
}

FLITWISE_ONLY_CASES = {
    "reads": AllPairsReadCase(DGX1, 1, 500, scenario_overrides={"fast_forward": False}),
    "payload-32": TrafficCase(DGX1, 0.3, 1000, payload_bytes=32),
    "long-links": TrafficCase({**MESH_8X8, "protocol": HIGH_LATENCY_PROTOCOL}, 0.2, 400),
    "with-pcie": HostWriteCase(DGX1, 0.52, 2400),
    "errors": TrafficCase(DGX1, 0.52, 4600, scenario_overrides={"errors": {"ber": 1e-6}}),
    "nvl72": TrafficCase("gb200-nvl72", 20, 10),
    "fat-tree-4096": TrafficCase(FAT_TREE_4096, 0.30, 6),
}
