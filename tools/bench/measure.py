"""Runs flitwise and the peer simulators, and measures their CPU time and peak memory."""

import json
import resource
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cases import TrafficCase, YamlMap


@dataclass(frozen=True)
class ProcessResult:
    stdout: str
    cpu_seconds: float
    peak_memory_mb: float


@dataclass(frozen=True)
class Throughput:
    hop_count: int
    cpu_seconds: float  # Excludes `setup_seconds`.
    setup_seconds: float
    peak_memory_mb: float

    def compute_million_hops_per_second(self) -> float:
        return self.hop_count / self.cpu_seconds / 1e6


def compute_throughput_ratio(numerator: Throughput, denominator: Throughput) -> float:
    return (
        numerator.compute_million_hops_per_second() / denominator.compute_million_hops_per_second()
    )


def get_children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_process(command: list[str], stdin: str) -> ProcessResult:
    start_cpu_seconds = get_children_cpu_seconds()
    # GNU time measures the peak RSS, because a direct child would inherit this process's peak RSS.
    process = subprocess.run(
        ["time", "-f", "%M", *command], input=stdin, capture_output=True, text=True, check=False
    )
    if process.returncode != 0:
        raise RuntimeError(
            f"`{' '.join(command)}` exited with status {process.returncode}:\n{process.stderr}"
        )
    peak_rss_kib = int(process.stderr.split()[-1])
    cpu_seconds = get_children_cpu_seconds() - start_cpu_seconds
    return ProcessResult(process.stdout, cpu_seconds, peak_rss_kib * 1024 / 1e6)


def measure_throughput(
    run_at_scale: Callable[[float], ProcessResult],
    parse_hop_count: Callable[[str], int],
    scale: float,
) -> Throughput:
    """Measures a run at `scale`, and subtracts the setup cost measured by a run at scale 0."""
    setup_run, full_run = run_at_scale(0), run_at_scale(scale)
    cpu_seconds = full_run.cpu_seconds - setup_run.cpu_seconds
    if cpu_seconds <= 0:
        raise RuntimeError(
            f"the CPU time ({full_run.cpu_seconds:.3f} s) does not exceed the setup time "
            f"({setup_run.cpu_seconds:.3f} s); increase --scale"
        )
    hop_count = parse_hop_count(full_run.stdout) - parse_hop_count(setup_run.stdout)
    return Throughput(hop_count, cpu_seconds, setup_run.cpu_seconds, full_run.peak_memory_mb)


@dataclass(frozen=True)
class BenchmarkRunner:
    flitwise_path: Path
    peer_directory: Path
    scale: float
    repeat_count: int

    def run_command(self, command: list[str], stdin: str = "") -> ProcessResult:
        """Runs `command` `repeat_count` times, and returns the run with the median CPU time."""
        results = [measure_process(command, stdin) for _ in range(self.repeat_count)]
        return sorted(results, key=lambda result: result.cpu_seconds)[len(results) // 2]

    def measure_interleaved_pair(
        self,
        measure_first: Callable[["BenchmarkRunner"], Throughput],
        measure_second: Callable[["BenchmarkRunner"], Throughput],
    ) -> tuple[Throughput, Throughput]:
        """Measures `repeat_count` pairs, and returns the pair with the median throughput ratio.

        The two measurements are interleaved, so that variations in host load affect both equally.
        """
        runner = replace(self, repeat_count=1)
        pairs = [(measure_first(runner), measure_second(runner)) for _ in range(self.repeat_count)]
        return sorted(pairs, key=lambda pair: compute_throughput_ratio(*pair))[len(pairs) // 2]

    def run_flitwise(self, command: str, document: YamlMap, *options: str) -> ProcessResult:
        """Runs the flitwise subcommand `command` on a temporary file that contains `document`."""
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            json.dump(document, file)
            file.flush()
            return self.run_command(
                [str(self.flitwise_path), command, file.name, "--format=json", *options]
            )

    def measure_flitwise(self, case: TrafficCase, duration_factor: float = 1) -> Throughput:
        return measure_throughput(
            lambda scale: self.run_flitwise("run", case.make_scenario(scale)),
            lambda stdout: int(json.loads(stdout)["totals"]["packet_hops"]),
            self.scale * duration_factor,
        )

    def measure_peer(self, peer_name: str, case: TrafficCase) -> Throughput:
        """Runs `peer_name` on the NVLink graph that `flitwise topo` reports for `case.topology`."""
        topology = case.topology if isinstance(case.topology, dict) else {"extend": case.topology}
        topo_result = json.loads(self.run_flitwise("topo", topology).stdout)
        node_count, gpu_count, edge_list = extract_nvlink_graph(topo_result)
        interarrival_ps = case.compute_mean_interarrival_ps()

        def run_at_scale(scale: float) -> ProcessResult:
            header = f"{node_count} {gpu_count} {interarrival_ps} {case.compute_duration_ps(scale)}"
            peer_path = self.peer_directory / peer_name
            return self.run_command([str(peer_path)], f"{header}\n{edge_list}")

        return measure_throughput(run_at_scale, int, self.scale)


def extract_nvlink_graph(topo_result: dict[str, Any]) -> tuple[int, int, str]:
    """Returns the node count, the GPU count, and an edge list with one line per NVLink.

    The GPUs have the lowest node indices.
    """
    index_by_name = {f"gpu{gpu}": gpu for gpu in range(topo_result["gpus"])}
    edge_list = ""
    for link in topo_result["links"]:
        if link["protocol"] == "nvlink1":
            first, second = (
                index_by_name.setdefault(name, len(index_by_name)) for name in link["between"]
            )
            edge_list += f"{first} {second}\n" * link["count"]
    return len(index_by_name), topo_result["gpus"], edge_list
