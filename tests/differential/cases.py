"""Seeded random scenarios of collectives, and a function that simulates them."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

from random_topologies import make_topology

DEFAULT_EXECUTABLE = Path(__file__).resolve().parents[2] / "build" / "flitwise"
EXECUTABLE = os.environ.get("FLITWISE", str(DEFAULT_EXECUTABLE))

PHASE_ALGORITHMS = ["ring", "ring", "halving-doubling", "direct", "hierarchical", "nvls"]
ALGORITHMS = {
    "all_reduce": [*PHASE_ALGORITHMS, "tree", "tree"],
    "all_gather": PHASE_ALGORITHMS,
    "reduce_scatter": PHASE_ALGORITHMS,
    "broadcast": ["ring", "ring", "direct"],
    "reduce": ["ring", "ring", "direct"],
    "all_to_all": ["direct"],
}


class UnsupportedAlgorithmError(Exception):
    """The topology lacks what the collective's algorithm requires."""


def simulate(scenario, fidelity, fold=None):
    """Returns the JSON result of `scenario`. Its `time_ns` is infinite if the run failed."""
    options = {} if fold is None else {"fold": fold}
    workload = [item | options if "algorithm" in item else item for item in scenario["workload"]]
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(scenario | {"fidelity": fidelity, "workload": workload}, file)
        file.flush()
        command = [EXECUTABLE, "run", file.name, "--format", "json"]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode == 2 and "algorithm" in process.stderr:
        raise UnsupportedAlgorithmError(process.stderr)
    if process.returncode not in (0, 3):
        raise RuntimeError(f"status {process.returncode}: {process.stderr}{json.dumps(scenario)}")
    result = json.loads(process.stdout)
    if process.returncode == 3:
        result["time_ns"] = float("inf")
    return result


def simulate_exactly(scenario):
    return simulate(scenario, "packet", fold=False)


@functools.cache
def get_lane_count(protocol):
    command = [EXECUTABLE, "show", protocol, "--format", "json"]
    rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["rows"]
    return next(int(row["value"]) for row in rows if row["parameter"] == "lanes")


def make_collective(random, is_kernel_fixed):
    """With `is_kernel_fixed`, neither the algorithm nor the protocol is left to the tuner."""
    op = random.choices(list(ALGORITHMS), weights=[4, 2, 1, 1, 1, 2])[0]
    item = {"op": op, "size": 1 << 24, "algorithm": "auto"}
    if is_kernel_fixed or random.random() < 0.5:
        item["algorithm"] = random.choice(ALGORITHMS[op])
    if item["algorithm"] == "nvls":
        return item
    if is_kernel_fixed or random.random() < 0.2:
        item["protocol"] = random.choice(["simple", "simple", "ll128", "ll"])
    return item


def make_workload(random, is_kernel_fixed):
    """One collective or, unless `is_kernel_fixed`, in a fifth of the cases several operations."""
    first = make_collective(random, is_kernel_fixed)
    if is_kernel_fixed or random.random() < 0.8:
        return [first]
    second = make_collective(random, False) | {"size": random.choice([1 << 22, 1 << 24])}
    writes = [
        {"op": "write", "from": "gpu0", "to": "gpu1", "size": 1 << 24},
        {"op": random.choice(["write", "read"]), "from": "gpu1", "to": "gpu0", "size": 1 << 23},
    ]
    sequence = [first | {"name": "first"}, second | {"after": "first"}]
    repeated = [first | {"repeat": random.randint(2, 5)}]
    return random.choice([[first, second], [first, *writes], writes, sequence, sequence, repeated])


def resize_workload(scenario, factor):
    """Returns `scenario` with every size multiplied by `factor`, in whole floats."""
    workload = [
        item | {"size": max(round(item["size"] * factor / 4), 1) * 4}
        for item in scenario["workload"]
    ]
    return scenario | {"workload": workload}


def make_scenario(random, hop_count, is_kernel_fixed=False, make_topology=make_topology):
    """Returns a fault-free scenario of about `hop_count` packet hops, and its result at `flow`."""
    scenario = {"topology": make_topology(random), "seed": random.randrange(1, 1000)}
    if random.random() < 0.25:
        scenario["routing"] = random.choice(["minimal", "adaptive", "valiant"])
    while True:
        scenario["workload"] = make_workload(random, is_kernel_fixed)
        try:
            estimate = simulate(scenario, "flow", fold=True)
        except UnsupportedAlgorithmError:
            continue
        # The second pass corrects for a protocol that the tuner changes with the size.
        for _ in range(2):
            scenario = resize_workload(scenario, hop_count / estimate["totals"]["packet_hops"])
            estimate = simulate(scenario, "flow", fold=True)
        return scenario, estimate


def pick_link(random, result, is_used):
    """Returns the keys that select a link with or without traffic in `result`, or None."""
    flits_by_link, links_by_ends = {}, {}
    for channel in result["links"]:
        flits_by_link[channel["link"]] = flits_by_link.get(channel["link"], 0) + channel["flits"]
        links_by_ends.setdefault(tuple(sorted([channel["from"], channel["to"]])), set()).add(
            channel["link"]
        )
    selectors = [
        {"link": list(ends), "index": index}
        for ends, links in links_by_ends.items()
        for index, link in enumerate(sorted(links))
        if (flits_by_link[link] > 0) == is_used
    ]
    return random.choice(selectors) if selectors else None


def make_error_process(random):
    rate = 10 ** random.uniform(-10, -4)
    return random.choice(
        [
            {"ber": rate},
            {"ber": rate},
            {"bursts": {"rate": rate / 100, "bits": random.choice([4, 40, 200])}},
            {"gilbert_elliott": {"good_bits": 100 / rate, "bad_bits": 100}},
        ]
    )


def make_fault(random, link, duration_ns):
    time = 0 if random.random() < 0.5 else round(random.uniform(0.1, 0.9) * duration_ns)
    action = random.choice(
        [
            {"action": "fail"},
            {"action": "fail"},
            {"action": "set_lanes", "lanes": 1},
            {"action": "retrain", "outage": f"{round(duration_ns / 10) + 1} ns"},
            {"action": "set_errors"} | make_error_process(random),
        ]
    )
    return {"at": f"{time} ns"} | link | action


def add_errors_and_faults(random, scenario, result):
    """Returns `scenario` with errors in a fifth of the cases, and a fault in a seventh."""
    scenario = dict(scenario)
    if random.random() < 0.1:
        scenario["errors"] = {"ber": 10 ** random.uniform(-12, -6)}
    elif random.random() < 0.11:
        scenario["errors"] = {
            "links": [pick_link(random, result, True) | make_error_process(random)]
        }
    if random.random() < 1 / 7:
        scenario["faults"] = [
            make_fault(random, pick_link(random, result, True), result["time_ns"])
        ]
    return scenario
