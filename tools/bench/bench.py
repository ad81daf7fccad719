"""Benchmarks the single-threaded CPU time of flitwise, and compares it with ns-3 and SimGrid."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

from cases import DGX1, FLITWISE_ONLY_CASES, NS3_CASES, RING_1024, TrafficCase
from measure import BenchmarkRunner, Throughput, compute_throughput_ratio

BUILD_DIRECTORY = Path(__file__).resolve().parents[2] / "build"
ROW_FORMAT = "{:14} {:>10} {:>9} {:>9} {:>8} {:>10} {:>9} {:>7}"
GIB = 2**30


def print_throughput_table(runner: BenchmarkRunner, cases: dict[str, TrafficCase]) -> None:
    print(ROW_FORMAT.format("", "flitwise", "", "", "", "ns-3", "", "").rstrip())
    titles = ["case", "hops", "M hops/s", "setup s", "peak MB", "hops", "M hops/s", "ratio"]
    print(ROW_FORMAT.format(*titles))
    for name, case in cases.items():
        throughput, ns3_cells = measure_traffic_case(runner, case, name in NS3_CASES)
        row = [name, *format_throughput_cells(throughput)]
        row += [f"{throughput.setup_seconds:.3f}", f"{throughput.peak_memory_mb:.1f}", *ns3_cells]
        print(ROW_FORMAT.format(*row), flush=True)


def measure_traffic_case(
    runner: BenchmarkRunner, case: TrafficCase, include_ns3: bool
) -> tuple[Throughput, list[str]]:
    """Returns the throughput of flitwise on `case`, and the cells of the three ns-3 columns."""
    if not include_ns3:
        return runner.measure_flitwise(case), ["-"] * 3
    flitwise_throughput, ns3_throughput = runner.measure_interleaved_pair(
        lambda pair_runner: pair_runner.measure_flitwise(case),
        lambda pair_runner: pair_runner.measure_peer("ns3_peer", case),
    )
    speedup = compute_throughput_ratio(flitwise_throughput, ns3_throughput)
    return flitwise_throughput, [*format_throughput_cells(ns3_throughput), f"{speedup:.1f}"]


def format_throughput_cells(throughput: Throughput) -> list[str]:
    return [f"{throughput.hop_count:,}", f"{throughput.compute_million_hops_per_second():.2f}"]


def measure_relative_hop_cost(runner: BenchmarkRunner, case_name: str) -> float:
    """Returns the CPU time per packet-hop of `case_name`, relative to the dgx1-high case."""
    baseline_case, case = NS3_CASES["dgx1-high"], FLITWISE_ONLY_CASES[case_name]
    baseline_throughput, case_throughput = runner.measure_interleaved_pair(
        lambda pair_runner: pair_runner.measure_flitwise(baseline_case, duration_factor=3),
        lambda pair_runner: pair_runner.measure_flitwise(case, duration_factor=3),
    )
    return compute_throughput_ratio(baseline_throughput, case_throughput)


def measure_error_cost(runner: BenchmarkRunner) -> str:
    ratio = measure_relative_hop_cost(runner, "errors")
    return f"CPU time per hop at a BER of 1e-6 is {ratio:.2f} times that at the default BER"


def measure_size_cost(runner: BenchmarkRunner) -> str:
    ratio = measure_relative_hop_cost(runner, "fat-tree-4096")
    return f"CPU time per hop with 4,096 GPUs is {ratio:.2f} times that with 8 GPUs"


def measure_memory_growth(runner: BenchmarkRunner) -> str:
    short_run_mb, long_run_mb = (
        runner.measure_flitwise(NS3_CASES["dgx1-high"], duration_factor).peak_memory_mb
        for duration_factor in (1, 10)
    )
    return (
        f"the peak memory of dgx1-high is {short_run_mb:.1f} MB, "
        f"and {long_run_mb:.1f} MB at ten times the duration"
    )


def measure_startup_time(runner: BenchmarkRunner) -> str:
    operation = {"op": "read", "from": "gpu0", "to": "gpu1", "size": "1 MiB"}
    result = runner.run_flitwise("run", {"topology": DGX1, "workload": [operation]})
    return f"a 1 MiB read on the DGX-1 takes {result.cpu_seconds * 1e3:.1f} ms of CPU time"


def measure_fast_forward_speedup(runner: BenchmarkRunner) -> str:
    all_reduce = {"op": "all_reduce", "size": round(GIB * runner.scale)}
    scenario = {"topology": DGX1, "fidelity": "packet", "workload": [all_reduce]}
    enabled_run = runner.run_flitwise("run", scenario)
    disabled_run = runner.run_flitwise("run", scenario, "--no-fast-forward")
    speedup = disabled_run.cpu_seconds / enabled_run.cpu_seconds
    return (
        f"a {runner.scale:g} GiB all-reduce on the DGX-1 takes {enabled_run.cpu_seconds:.2f} s, "
        f"and {disabled_run.cpu_seconds:.2f} s without fast-forward: "
        f"ratio {speedup:.1f}, "
        f"output {'identical' if enabled_run.stdout == disabled_run.stdout else 'DIFFERENT'}"
    )


def measure_simgrid_speedup(runner: BenchmarkRunner) -> str:
    options = ["--op=all_reduce", "-b", "1G", "-e", "1G", "--algorithm=ring", "--fidelity=flow"]
    flitwise_run = runner.run_flitwise("collective", RING_1024, *options)
    simgrid_path = runner.peer_directory / "simgrid_peer"
    simgrid_run = runner.run_command([str(simgrid_path)], f"{RING_1024['size']} {GIB}")
    speedup = simgrid_run.cpu_seconds / flitwise_run.cpu_seconds
    bidirectional_ms = json.loads(flitwise_run.stdout)["rows"][0]["time_us"] / 1e3
    unidirectional_ms = float(simgrid_run.stdout) * 1e3
    return (
        f"a 1 GiB ring all-reduce on 1,024 GPUs at flow fidelity "
        f"takes {flitwise_run.cpu_seconds:.2f} s, "
        f"and SimGrid {simgrid_run.cpu_seconds:.2f} s: ratio {speedup:.1f} "
        f"(simulated: {bidirectional_ms:.0f} ms bidirectional, "
        f"{unidirectional_ms:.0f} ms unidirectional)"
    )


# Each function runs one comparison, and returns its one-line summary.
COMPARISON_CASES: dict[str, Callable[[BenchmarkRunner], str]] = {
    "error-cost": measure_error_cost,
    "size-cost": measure_size_cost,
    "memory": measure_memory_growth,
    "start-up": measure_startup_time,
    "fast-forward": measure_fast_forward_speedup,
    "simgrid": measure_simgrid_speedup,
}
TRAFFIC_CASES = NS3_CASES | FLITWISE_ONLY_CASES
CASE_NAMES = [*TRAFFIC_CASES, *COMPARISON_CASES]


def parse_options() -> argparse.Namespace:
    choices = ["all", *CASE_NAMES]
    parser = argparse.ArgumentParser(
        prog="tools/bench/run.sh", description=__doc__, epilog=f"cases: {', '.join(choices)}"
    )
    parser.add_argument(
        "cases", nargs="*", default=list(NS3_CASES), help="default: the five ns-3 cases"
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplier for the traffic volume")
    parser.add_argument(
        "--repeats", type=int, default=5, help="runs per measurement; the median is reported"
    )
    parser.add_argument(
        "--flitwise",
        type=Path,
        default=BUILD_DIRECTORY / "flitwise",
        help="path of the flitwise executable",
    )
    parser.add_argument(
        "--peers",
        type=Path,
        default=BUILD_DIRECTORY / "tools/bench",
        help="directory that contains ns3_peer and simgrid_peer",
    )
    options = parser.parse_args()
    if unknown_names := [name for name in options.cases if name not in choices]:
        parser.error(f"unknown case {unknown_names[0]}; choose from {', '.join(choices)}")
    if options.scale <= 0 or options.repeats < 1:
        parser.error(
            f"--scale ({options.scale:g}) and --repeats ({options.repeats}) must be positive"
        )
    return options


def main() -> None:
    options = parse_options()
    case_names = CASE_NAMES if "all" in options.cases else options.cases
    runner = BenchmarkRunner(
        options.flitwise.resolve(), options.peers.resolve(), options.scale, options.repeats
    )
    if traffic_cases := {name: TRAFFIC_CASES[name] for name in case_names if name in TRAFFIC_CASES}:
        print_throughput_table(runner, traffic_cases)
    for name in case_names:
        if name in COMPARISON_CASES:
            print(f"{name}: {COMPARISON_CASES[name](runner)}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except RuntimeError as error:
        sys.exit(str(error))
