"""Collectives on machines whose links or switches fail before or during the operation."""

import json

from harness import CliTestCase

ALL_REDUCE = {"op": "all_reduce", "size": "1 GiB"}
# The fabric alone limits the rate, so times follow from the link counts.
IDEAL_NVLS = ALL_REDUCE | {"algorithm": "nvls", "library": "ideal"}
FIRST_LINK = {"link": ["gpu0", "nvswitch1"], "index": 0}


class DegradedCollectiveTest(CliTestCase):
    def run_scenario(self, topology, workload, faults=(), fidelity="flow", expected_status=0):
        scenario = {"topology": topology, "fidelity": fidelity, "workload": workload}
        self.write_file("scenario.yaml", json.dumps(scenario | {"faults": list(faults)}))
        return self.get_json_result("run", "scenario.yaml", expected_status=expected_status)

    def run_collective(self, topology, item, faults=(), **options):
        """Returns the operation's result, with its duration as `time_ns`."""
        op = self.run_scenario(topology, [item], faults, **options)["ops"][0]
        return op | {"time_ns": op["end_ns"] - op["start_ns"]}

    def measure_slowdown(self, topology, item, target, time_fraction=0, **options):
        """Fails `target` after `time_fraction` of the fault-free time."""
        time_ns = self.run_collective(topology, item, **options)["time_ns"]
        fault = target | {"at": f"{round(time_fraction * time_ns)} ns"}
        op = self.run_collective(topology, item, [fault], **options)
        return op["time_ns"] / time_ns, op

    def test_nvls_runs_on_the_remaining_switches(self):
        workload = [
            {"name": "wait", "op": "delay", "duration": "1 ms"},
            ALL_REDUCE | {"after": "wait"},
        ]
        result = self.run_scenario("dgx-h100", workload, [{"at": "0 us", "switch": "nvswitch1"}])
        self.assertEqual(result["ops"][1]["algorithm"], "nvls")
        used_switches = {link["to"] for link in result["links"] if link["payload_bytes"] > 0}
        self.assertEqual(
            {name for name in used_switches if name.startswith("nvswitch")},
            {"nvswitch0", "nvswitch2", "nvswitch3"},
        )

    def test_slowdown_equals_the_lost_share_of_links(self):
        cluster = {"generate": "cluster", "node": "dgx-h100", "nodes": 2}
        for topology, target, live_link_count in [
            ("dgx-h100", FIRST_LINK, 17),
            ("dgx-h100", {"switch": "nvswitch1"}, 13),
            ("gb200-nvl72", FIRST_LINK, 17),
            (cluster, {"link": ["gpu0", "node0-nvswitch1"], "index": 0}, 17),
        ]:
            with self.subTest(topology=topology, target=target):
                slowdown, op = self.measure_slowdown(topology, IDEAL_NVLS, target)
                self.assertEqual(op["algorithm"], "nvls")
                self.assertLess(slowdown, 1.01 * 18 / live_link_count)
                if topology != cluster:  # The network can limit a cluster instead.
                    self.assertGreater(slowdown, 0.99 * 18 / live_link_count)

    def test_one_failed_link_costs_nccl_at_most_its_share(self):
        # The links limit NVLS on the H100, but its channels do on the GB200.
        for topology, min_slowdown in ("dgx-h100", 1.03), ("gb200-nvl72", 1):
            slowdown, _ = self.measure_slowdown(topology, ALL_REDUCE, FIRST_LINK)
            self.assertTrue(min_slowdown <= slowdown < 1.01 * 18 / 17, (topology, slowdown))

    def test_switch_lost_during_the_collective_slows_only_the_remainder(self):
        # The loops that are in the pipeline at the fault run again, which `max_rework` covers.
        for fidelity, size, max_rework in ("flow", 4 << 30, 0.02), ("packet", 128 << 20, 0.15):
            item = IDEAL_NVLS | {"size": size}
            slowdown, op = self.measure_slowdown(
                "dgx-h100", item, {"switch": "nvswitch1"}, 0.5, fidelity=fidelity
            )
            self.assertEqual((op["replans"], op["bytes"]), (1, size))
            self.assertTrue(0 <= slowdown - (0.5 + 0.5 * 18 / 13) < max_rework, slowdown)

    def test_loss_of_every_reduction_switch_falls_back_to_a_ring(self):
        # Each switch loses its links to one GPU, so all GPUs stay connected.
        faults = [{"at": "0 us", "link": [f"gpu{i}", f"nvswitch{i}"]} for i in range(4)]
        for item in ALL_REDUCE, ALL_REDUCE | {"algorithm": "nvls"}:
            self.assertEqual(self.run_collective("dgx-h100", item, faults)["algorithm"], "ring")

    def test_tuner_leaves_nvls_when_few_switches_reach_every_gpu(self):
        faults = [{"at": "0 us", "link": [f"gpu{i}", f"nvswitch{i}"]} for i in range(12)]
        large = ALL_REDUCE | {"size": "8 GiB"}
        automatic = self.run_collective("gb200-nvl72", large, faults)
        nvls = self.run_collective("gb200-nvl72", large | {"algorithm": "nvls"}, faults)
        self.assertEqual(automatic["algorithm"], "ring")
        self.assertLess(automatic["time_ns"], nvls["time_ns"])

    def test_degraded_machine_equals_the_machine_built_without_the_link(self):
        def make_topology(pairs):
            links = [{"between": [f"gpu{a}", f"gpu{b}"], "protocol": "nvlink2"} for a, b in pairs]
            return {"nodes": [{"name": "gpu[0-4]", "gpu": "v100"}], "links": links}

        pairs = [(first, second) for second in range(5) for first in range(second)]
        fault = {"at": "0 us", "link": ["gpu0", "gpu1"]}
        for op in "all_reduce", "broadcast", "all_to_all":
            item = {"op": op, "size": "256 MiB", "library": "ideal"}
            degraded = self.run_collective(make_topology(pairs), item, [fault])
            rebuilt = self.run_collective(make_topology(pairs[1:]), item)
            self.assertAlmostEqual(degraded["time_ns"] / rebuilt["time_ns"], 1, delta=0.01, msg=op)

    def test_rings_leave_a_link_that_fails_during_the_collective(self):
        item = {"op": "all_reduce", "size": "32 MiB", "library": "ideal"}
        for fidelity in "flow", "packet":
            slowdown, op = self.measure_slowdown(
                "dgx1-p100", item, {"link": ["gpu0", "gpu1"]}, 0.5, fidelity=fidelity
            )
            # Both ends of the link keep three of their four links.
            self.assertAlmostEqual(slowdown, 0.5 + 0.5 * 4 / 3, delta=0.02)
            self.assertEqual(op["replans"], 1)

    def test_relay_gpu_lost_during_the_collective_is_replaced(self):
        ring = {"generate": "ring", "size": 5, "gpu": "v100", "protocol": "nvlink2"}
        item = {"op": "all_reduce", "size": "8 MiB", "gpus": ["gpu0", "gpu2"]}
        for algorithm in "direct", "halving-doubling", "ring":
            for fidelity in "flow", "packet":
                slowdown, op = self.measure_slowdown(
                    ring, item | {"algorithm": algorithm}, {"gpu": "gpu1"}, 0.3, fidelity=fidelity
                )
                # The other way round has three hops instead of two.
                self.assertEqual(op["replans"], 1)
                self.assertTrue(1 < slowdown < 2, (algorithm, fidelity, slowdown))

    def test_rings_below_the_degree_bound_are_reported(self):
        op = self.run_collective("dgx1-p100", ALL_REDUCE | {"gpus": "gpu[0-6]"})
        self.assertIn("67% of the degree bound", op["ring_shortfall"])

    def test_disconnected_rank_waits_for_its_restore(self):
        item = ALL_REDUCE | {"size": "16 MiB"}
        failure = {"at": "20 us", "gpu": "gpu3"}
        restore = {"at": "1 ms", "gpu": "gpu3", "action": "restore"}
        for fidelity in "flow", "packet":
            op = self.run_collective("dgx-h100", item, [failure, restore], fidelity=fidelity)
            self.assertTrue(1e6 < op["time_ns"] < 1.2e6, op)
            self.run_scenario("dgx-h100", [item], [failure], fidelity, expected_status=3)

    def test_fault_outside_the_ranks_changes_nothing(self):
        item = ALL_REDUCE | {"size": "16 MiB", "gpus": "gpu[0-5]"}
        for time_fraction in 0, 0.5:
            slowdown, _ = self.measure_slowdown(
                "dgx-h100", item, {"link": ["gpu7", "nvswitch0"]}, time_fraction, fidelity="packet"
            )
            self.assertEqual(slowdown, 1)
