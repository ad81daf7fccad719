"""Differential and metamorphic checks of default results on seeded random cases.

    python3 check_defaults.py accuracy --cases 2000

Each check takes a case index, which is also its seed. It returns an `Outcome`, or None if the
check does not apply to that case.
"""

import argparse
import collections
import concurrent.futures
import copy
import dataclasses
import json
import math
import os
import sys
from random import Random

import cases
import random_topologies


@dataclasses.dataclass
class Outcome:
    error: float  # the relative violation; 0 or less is perfect
    scenario: dict
    label: str = ""


def compute_excess(time, reference_time):
    """Returns `time` / `reference_time` - 1. Two failed runs, whose times are infinite, agree."""
    return 0 if time == reference_time else time / reference_time - 1


def draw_log_uniform(random, low, high):
    return math.exp(random.uniform(math.log(low), math.log(high)))


def list_times(result):
    """The time of the run, and the duration of each operation that ended."""
    ended_ops = [op for op in result["ops"] if op["end_ns"] is not None]
    return [result["time_ns"], *(op["end_ns"] - op["start_ns"] for op in ended_ops)]


def check_accuracy(index, max_hop_count=6e6):
    """`fidelity: auto` against the exact result, on a case large enough for a shortcut."""
    random = Random(f"accuracy {index}")
    # One case in twenty is ten times as large, so that its probes are a smaller part of it.
    hop_count = draw_log_uniform(random, 2.5e6, max_hop_count) * (10 if index % 20 == 19 else 1)
    scenario = cases.add_errors_and_faults(random, *cases.make_scenario(random, hop_count))
    default = cases.simulate(scenario, "auto")
    is_shortcut = default["fidelity"] == "flow" or any(op.get("folded") for op in default["ops"])
    if is_shortcut:
        label = "shortcut"
    else:
        label = "exact: " + default["fidelity_reason"].split(" by up to")[0]
        # A default that reports the exact path is compared with it in one case of ten.
        if index % 10 != 0:
            return Outcome(0, scenario, label)
    exact = cases.simulate_exactly(scenario)
    time_pairs = zip(list_times(default), list_times(exact), strict=True)
    return Outcome(max(abs(compute_excess(*pair)) for pair in time_pairs), scenario, label)


def make_invariance_scenario(random, **options):
    return cases.make_scenario(random, draw_log_uniform(random, 3e3, 1e6), True, **options)


def simulate_default_time(scenario):
    return cases.simulate(scenario, "auto")["time_ns"]


def check_relabelling(index):
    """Renumbering GPUs and reordering links does not change a ring collective."""
    random = Random(f"relabelling {index}")
    scenario, _ = make_invariance_scenario(
        random, make_topology=random_topologies.make_listed_topology
    )
    if scenario.get("routing") == "valiant":
        return None  # Renumbering changes the random intermediate GPUs, as another seed does.
    item = scenario["workload"][0] | {"algorithm": "ring"}
    if item["op"] == "all_to_all":
        item["op"] = "all_reduce"
    times = []
    for topology in (
        scenario["topology"],
        random_topologies.shuffle_topology(random, scenario["topology"]),
    ):
        gpu_names = [node["name"] for node in topology["nodes"] if "gpu" in node]
        workload = [item | {"root": gpu_names.index("gpu0")}]
        variant = scenario | {"topology": topology, "workload": workload}
        times.append(simulate_default_time(variant))
    return Outcome(abs(compute_excess(*times)), variant, scenario.get("routing", ""))


def check_bandwidth(index):
    """Doubling the lanes of one protocol is never slower."""
    random = Random(f"bandwidth {index}")
    scenario, estimate = make_invariance_scenario(random)
    protocol = random.choice([link["protocol"] for link in estimate["links"] if link["flits"]])
    faster = copy.deepcopy(scenario)
    topology = faster["topology"]
    if "node" in topology:
        topology["node"] = {"extend": topology["node"]}
    for target in topology, topology.get("node", {}):
        target["protocols"] = {protocol: {"lanes": 2 * cases.get_lane_count(protocol)}}
    excess = compute_excess(simulate_default_time(faster), simulate_default_time(scenario))
    return Outcome(excess, faster)


def check_error_rate(index):
    """A lower bit error rate is never slower, while no link reaches its retry limit."""
    random = Random(f"error rate {index}")
    scenario, _ = make_invariance_scenario(random)
    ber = 10 ** random.uniform(-9, -5)
    lower, higher = (scenario | {"errors": {"ber": rate}} for rate in (ber / 100, ber))
    excess = compute_excess(simulate_default_time(lower), simulate_default_time(higher))
    return Outcome(excess, higher)


def check_size(index):
    """Time does not fall as the size grows."""
    random = Random(f"size {index}")
    scenario, _ = make_invariance_scenario(random)
    factor = random.choice([1.25, 1.5, 2, 4])
    larger = cases.resize_workload(scenario, factor)
    excess = compute_excess(simulate_default_time(scenario), simulate_default_time(larger))
    return Outcome(excess, scenario, f"factor {factor}")


def check_unused_link(index):
    """A fault on a link without traffic changes no operation's time."""
    random = Random(f"unused link {index}")
    scenario, _ = make_invariance_scenario(random)
    healthy = cases.simulate(scenario, "auto")
    link = cases.pick_link(random, healthy, is_used=False)
    if link is None:
        return None
    faulty = scenario | {"faults": [cases.make_fault(random, link, healthy["time_ns"])]}
    return Outcome(abs(compute_excess(simulate_default_time(faulty), healthy["time_ns"])), faulty)


# The check and its tolerance, by name.
CHECKS = {
    "accuracy": (check_accuracy, 0.03),
    "relabelling": (check_relabelling, 0.01),
    "bandwidth": (check_bandwidth, 0.01),
    "error-rate": (check_error_rate, 0.01),
    "size": (check_size, 0),
    "unused-link": (check_unused_link, 0),
}


def run_check(name, indices, job_count):
    """Prints each violation and a summary. Returns the number of violations."""
    check, tolerance = CHECKS[name]
    outcomes = {}
    with concurrent.futures.ThreadPoolExecutor(job_count) as executor:
        for index, outcome in zip(indices, executor.map(check, indices), strict=True):
            if outcome is None:
                continue
            outcomes[index] = outcome
            if outcome.error > tolerance:
                scenario = json.dumps(outcome.scenario)
                print(f"{name} {index}: {outcome.error:.2%} {outcome.label} {scenario}", flush=True)
    violation_count = sum(outcome.error > tolerance for outcome in outcomes.values())
    worst_index = max(outcomes, key=lambda index: outcomes[index].error)
    print(
        f"{name}: {violation_count} of {len(outcomes)} cases exceed {tolerance:.0%}; "
        f"the worst is case {worst_index}, at {outcomes[worst_index].error:.2%}"
    )
    labels = collections.Counter(outcome.label for outcome in outcomes.values() if outcome.label)
    for label, count in labels.most_common():
        print(f"  {count:5} {label}")
    return violation_count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"of {', '.join(CHECKS)} (default: all)")
    parser.add_argument("--cases", type=int, default=2000, help="cases per check")
    parser.add_argument("--first", type=int, default=0, help="index of the first case")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    indices = range(options.first, options.first + options.cases)
    violation_counts = [run_check(name, indices, options.jobs) for name in options.checks or CHECKS]
    sys.exit(any(violation_counts))


if __name__ == "__main__":
    main()
