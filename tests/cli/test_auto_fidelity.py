"""Default results against the exact path, `--fidelity packet --no-fold`."""

import json

from harness import REPOSITORY_ROOT, CliTestCase

SWITCH_RING = "{generate: ring, size: 16, gpu: p100, protocol: nvlink1, switch: generic}"
DRAGONFLY = """\
{generate: dragonfly, gpus_per_switch: 2, switches_per_group: 2, global_links: 2, gpu: p100,
 protocol: nvlink1}"""
# One failed replay takes the link down.
FRAGILE_PAIR = {
    "generate": "full-mesh",
    "size": 2,
    "gpu": "p100",
    "protocol": {"extend": "nvlink1", "replay": {"retry_limit": 1}},
}
BAD_LINK = "errors.links=[{link: [gpu0, nvswitch0], index: 0, ber: 4e-3}]"


class AutoFidelityTest(CliTestCase):
    def get_row(self, topology, size, *options):
        (row,) = self.get_json_result("collective", topology, "-b", size, "-e", size, *options)[
            "rows"
        ]
        return row

    def assert_default_matches_exact_path(self, topology, size, *options):
        """Returns the default row."""
        default = self.get_row(topology, size, *options)
        exact = self.get_row(topology, size, *options, "--fidelity", "packet", "--no-fold")
        tolerance = 0.03 if default["fidelity"] == "flow" else 0
        self.assertAlmostEqual(default["time_us"] / exact["time_us"], 1, delta=tolerance)
        return default

    def test_back_pressure_on_switch_ring_selects_exact_path(self):
        self.write_file("ring.yaml", SWITCH_RING)
        smaller, larger = (
            self.assert_default_matches_exact_path("ring.yaml", size, "--op", "all_to_all")
            for size in ("4M", "8M")
        )
        self.assertEqual(larger["fidelity"], "packet")
        self.assertAlmostEqual(larger["time_us"] / smaller["time_us"], 2, delta=0.1)

    def test_all_to_all_on_dragonfly(self):
        self.write_file("dragonfly.yaml", DRAGONFLY)
        self.assert_default_matches_exact_path("dragonfly.yaml", "8M", "--op", "all_to_all")

    def test_sensitivity_to_arbitration_selects_exact_path(self):
        row = self.assert_default_matches_exact_path("dgx-a100", "8841636", "--algorithm", "tree")
        self.assertIn("order in which contending transfers are served", row["fidelity_reason"])

    def test_ring_on_nodes_whose_gpus_share_nics(self):
        self.assert_default_matches_exact_path(
            "dgx1-v100", "4M", "--nodes", "2", "--algorithm", "ring"
        )

    def test_probe_with_messages_of_few_packets_is_not_conclusive(self):
        # The engines agree on this ring while its messages have only a few packets.
        options = ("--nodes", "4", "--op", "reduce_scatter")
        for size in "6M", "16M":
            self.assert_default_matches_exact_path("dgx1-v100", size, *options)

    def test_bit_errors_select_exact_path(self):
        row = self.assert_default_matches_exact_path(
            "dgx-h100", "32M", "--op", "all_gather", "--set", BAD_LINK
        )
        self.assertEqual(row["fidelity_reason"], "bit errors are not negligible")

    def test_short_pipeline_is_not_folded(self):
        options = ("dgx-h100", "256K", "--nodes", "2", "--op", "broadcast")
        self.assertFalse(self.assert_default_matches_exact_path(*options)["folded"])
        for fidelity in "packet", "flow":
            self.assertFalse(self.get_row(*options, "--fidelity", fidelity)["folded"])

    def test_large_collective_on_built_in_machine_uses_flow(self):
        row = self.assert_default_matches_exact_path("dgx-h100", "64M")
        self.assertEqual(row["fidelity"], "flow")
        self.assertRegex(row["fidelity_reason"], r"flow was within \d\.\d% of a packet-level probe")

    def test_text_output_states_each_reason(self):
        text = self.run_flitwise("collective", "dgx-h100", "-b", "1M", "-e", "64M", "-f", "64")
        self.assertIn("1 size used packet fidelity, because the workload is small", text.stdout)
        self.assertIn("1 size used flow fidelity, because flow was within", text.stdout)

    def test_log_reports_probes_and_choice(self):
        options = ("collective", "dgx-h100", "-b", "64M", "-e", "64M", "--log-level", "info")
        log = self.run_flitwise(*options).stderr
        self.assertRegex(log, r"probe of 1/\d+ of the workload")
        self.assertIn("auto: flow fidelity, because", log)

    def test_shared_probes_do_not_change_results(self):
        rows = self.get_json_result("collective", "dgx-h100", "-b", "1G", "-e", "2G")["rows"]
        self.assertEqual(rows[1], self.get_row("dgx-h100", "2G"))

    def test_p2p_matches_packet_fidelity(self):
        options = ("p2p", "dgx1-p100", "--from", "gpu0", "--size", "32MiB")
        default = self.get_json_result(*options)
        exact = self.get_json_result(*options, "--fidelity", "packet")
        self.assertEqual((default["fidelity"], exact["fidelity"]), ("flow", "packet"))
        for default_row, exact_row in zip(default["rows"], exact["rows"], strict=True):
            self.assertEqual(default_row["latency_ns"], exact_row["latency_ns"])
            for key in "one_way_GBps", "two_way_GBps":
                self.assertAlmostEqual(default_row[key] / exact_row[key], 1, delta=0.03)

    def test_compare_selects_fidelity_per_run(self):
        comparison = {
            "topologies": ["dgx-h100", "ring.yaml"],
            "workload": [{"op": "all_to_all", "size": "64 MiB"}],
        }
        self.write_file("ring.yaml", SWITCH_RING)
        self.write_file("compare.yaml", json.dumps(comparison))
        runs = self.get_json_result("compare", "compare.yaml")
        self.assertEqual([run["fidelity"] for run in runs["runs"]], ["flow", "packet"])

    def run_scenario(self, workload, **keys):
        scenario = {"topology": "dgx-h100", "workload": workload} | keys
        self.write_file("scenario.yaml", json.dumps(scenario))
        return self.get_json_result("run", "scenario.yaml")

    def test_scenario_default_is_packet_without_folding(self):
        broadcast = {"op": "broadcast", "size": "8 MiB"}
        result = self.run_scenario([broadcast])
        self.assertEqual((result["fidelity"], result["ops"][0]["folded"]), ("packet", False))
        self.assertTrue(self.run_scenario([broadcast | {"fold": True}])["ops"][0]["folded"])

    def test_each_obstacle_to_a_probe_is_reported(self):
        write = {"op": "write", "from": "gpu0", "to": "gpu1", "size": "512 MiB"}
        link = {"link": ["gpu0", "nvswitch0"], "index": 0}
        self.assertEqual(self.run_scenario([write], fidelity="auto")["fidelity"], "flow")
        for workload, keys, expected_reason in [
            ([write], {"faults": [link | {"at": "100 us"}]}, "a link fails or changes"),
            ([write], {"errors": {"bursts": {"rate": 1e-15, "bits": 9}}}, "bit errors"),
            ([write], {"topology": FRAGILE_PAIR, "errors": {"ber": 2e-8}}, "bit errors"),
            ([write, {"op": "gemm", "gpu": "gpu0", "shape": [64, 64, 64]}], {}, "kernels"),
            ([write | {"size": "160 MiB"}], {"routing": "valiant"}, "Valiant routing"),
            ([write, {"op": "all_reduce", "size": "1 MiB"}], {}, "a collective overlaps"),
        ]:
            with self.subTest(expected_reason):
                result = self.run_scenario(workload, fidelity="auto", **keys)
                self.assertEqual(result["fidelity"], "packet")
                self.assertIn(expected_reason, result["fidelity_reason"])

    def test_stress_runs_the_exact_path(self):
        scenario = str(REPOSITORY_ROOT / "examples" / "one-link.yaml")
        options = ("stress", scenario, "--from", "1e-6", "--to", "1e-6", "--seeds", "1")
        result = self.get_json_result(*options, "--fidelity", "auto")
        self.assertEqual(result["fidelity"], "packet")
        exact = self.get_json_result(*options, "--fidelity", "packet")
        self.assertEqual(result["rows"], exact["rows"])
