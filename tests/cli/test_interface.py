"""The stable command-line interface: commands, options, exit statuses and JSON keys."""

import csv
import io

from harness import READ_SCENARIO, REPOSITORY_ROOT, CliTestCase

RUN_FAULTS_ARGS = ("run", str(REPOSITORY_ROOT / "examples" / "faults.yaml"))
LOG_LEVELS = ("off", "info", "debug")


class RunCommandTest(CliTestCase):
    def test_json_has_stable_keys_and_closed_form_counters(self) -> None:
        result = self.get_json_result("run", "read.yaml", "--seed", "7")
        self.assertEqual((result["fidelity"], result["seed"]), ("packet", 7))
        (operation,) = result["ops"]
        self.assert_has_keys(operation, "name op start_ns end_ns bytes bandwidth_GBps")
        self.assert_has_keys(operation["latency_ns"], "mean p50 p99 max")
        self.assertEqual(operation["end_ns"], result["time_ns"])
        self.assert_has_keys(result["totals"], "bit_errors crc_errors replays undetected_errors")
        self.assertEqual(result["totals"]["bytes_sent"], 2**20)
        self.assertEqual(result["totals"]["bytes_delivered"], 2**20)

        # On NVLink 1, a read request is 1 flit, a 256 B response is 17, and a flit takes 0.8 ns.
        packet_count = 2**20 // 256
        self.assertEqual(result["totals"]["packet_hops"], 2 * packet_count)
        keys = ("from", "to", "protocol", "packets", "flits", "payload_bytes")
        self.assertEqual(
            [tuple(link[key] for key in keys) for link in result["links"]],
            [
                ("gpu0", "gpu1", "nvlink1", packet_count, 17 * packet_count, 2**20),
                ("gpu1", "gpu0", "nvlink1", packet_count, packet_count, 0),
            ],
        )
        for link in result["links"]:
            self.assertAlmostEqual(link["utilization"], link["flits"] * 0.8 / result["time_ns"])
            self.assertAlmostEqual(sum(link["time_split"].values()), 1)

    def test_read_bandwidth_matches_published_value_at_every_fidelity(self) -> None:
        for fidelity in ("packet", "bit", "flow"):
            result = self.get_json_result("run", "read.yaml", "--fidelity", fidelity)
            self.assertEqual(result["fidelity"], fidelity)
            self.assertAlmostEqual(result["ops"][0]["bandwidth_GBps"], 20 * 16 / 17, delta=0.1)

    def test_set_option_overrides_scenario_values(self) -> None:
        overrides = ("--set", "workload.0.payload=64B", "--set", "workload.0.size=128KiB")
        result = self.get_json_result("run", "read.yaml", *overrides)
        self.assertEqual(result["links"][0]["flits"], 2048 * 5)

    def test_output_is_deterministic_for_each_seed(self) -> None:
        base_args = ("run", "read.yaml", "--set", "errors.ber=1e-5")
        for output_format in ("table", "json", "csv"):
            args = (*base_args, "--format", output_format)
            expected_output = self.run_flitwise(*args).stdout
            self.assertEqual(self.run_flitwise(*args).stdout, expected_output)
            self.assertEqual(self.run_flitwise(*args, "--no-fast-forward").stdout, expected_output)
        self.assertNotEqual(
            self.get_json_result(*base_args, "--seed", "2")["ops"],
            self.get_json_result(*base_args)["ops"],
        )

    def test_csv_values_equal_json_values(self) -> None:
        args = ("run", "read.yaml", "--format", "csv", "--table", "links")
        rows = csv.DictReader(io.StringIO(self.run_flitwise(*args).stdout))
        self.assertEqual(
            [float(row["utilization"]) for row in rows],
            [link["utilization"] for link in self.get_json_result("run", "read.yaml")["links"]],
        )

    def test_incomplete_run_prints_partial_results_and_exits_with_status_3(self) -> None:
        self.write_file(
            "link-failure.yaml",
            READ_SCENARIO
            + "  - {name: b, op: write, from: gpu1, to: gpu0, size: 1 KiB, after: [a]}\n"
            + "faults: [{at: 10 us, link: [gpu0, gpu1], action: fail}]\n",
        )
        result = self.get_json_result("run", "link-failure.yaml", expected_status=3)
        self.assertEqual([operation["end_ns"] for operation in result["ops"]], [None, None])
        self.assertTrue(0 < result["totals"]["bytes_delivered"] < 2**20)
        self.assertIn("gpu0", result["failure"])
        table = self.run_flitwise("run", "link-failure.yaml", expected_status=3).stdout
        for expected_text in ("Link events", "interrupted", "not started", "Did not finish"):
            self.assertIn(expected_text, table)

    def test_idle_links_are_omitted_from_table_but_present_in_json(self) -> None:
        args = ("run", "read.yaml", "--set", "topology=dgx1-p100")
        table = self.run_flitwise(*args).stdout
        self.assertRegex(table, r"bottleneck .*gpu0.*gpu1")
        self.assertNotIn("gpu7", table)
        links = self.get_json_result(*args)["links"]
        self.assertEqual(sum(link["protocol"] == "nvlink1" for link in links), 32)

    def test_assumed_packet_format_adds_note(self) -> None:
        self.assertEqual(self.get_json_result("run", "read.yaml")["notes"], [])
        (note,) = self.get_json_result("run", "read.yaml", "--set", "topology=dgx-h100")["notes"]
        self.assertIn("nvlink4 is assumed", note)


class LogLevelTest(CliTestCase):
    def test_default_level_logs_nothing(self) -> None:
        # --quiet suppresses the wall time and progress lines, which are not log messages.
        self.assertEqual(self.run_flitwise(*RUN_FAULTS_ARGS, "--quiet").stderr, "")

    def test_info_level_logs_link_fault_to_stderr(self) -> None:
        process = self.run_flitwise(*RUN_FAULTS_ARGS, "--quiet", "--log-level", "info")
        self.assertRegex(process.stderr, r"2000000\.000 ns: link \d+: gpu0-gpu1 down: failed")

    def test_stdout_is_identical_at_every_level(self) -> None:
        expected_output = self.run_flitwise(*RUN_FAULTS_ARGS).stdout
        for level in LOG_LEVELS:
            with self.subTest(level=level):
                process = self.run_flitwise(*RUN_FAULTS_ARGS, "--log-level", level)
                self.assertEqual(process.stdout, expected_output)

    def test_unknown_level_exits_with_status_2(self) -> None:
        message = self.get_input_error(*RUN_FAULTS_ARGS, "--log-level", "verbose")
        for expected_text in ("--log-level", "verbose", *LOG_LEVELS):
            self.assertIn(expected_text, message)

    def test_stderr_write_error_preserves_status_0_and_stdout(self) -> None:
        expected_output = self.run_flitwise(*RUN_FAULTS_ARGS).stdout
        for level in LOG_LEVELS:
            with self.subTest(level=level), open("/dev/full", "w") as full_device:
                process = self.run_flitwise(
                    *RUN_FAULTS_ARGS, "--log-level", level, stderr=full_device, expected_status=0
                )
                self.assertEqual(process.stdout, expected_output)


class CommandResultTest(CliTestCase):
    def test_topo_reports_dgx1_graph_metrics(self) -> None:
        result = self.get_json_result("topo", "dgx1-p100")
        self.assert_has_keys(result["links"][0], "between protocol count")
        self.assertEqual((result["gpus"], result["diameter"]), (8, 2))
        self.assertAlmostEqual(result["mean_hops"], 10 / 7)
        self.assertEqual(result["bisection_GBps"], 80)
        self.assertIs(result["deadlock_free"], True)

    def test_efficiency_matches_flit_count_ratio(self) -> None:
        rows = self.get_json_result("efficiency", "nvlink1")["rows"]
        self.assertLessEqual({"read", "write"}, {row["op"] for row in rows})
        (read_row,) = (row for row in rows if (row["op"], row["payload_bytes"]) == ("read", 64))
        self.assertAlmostEqual(read_row["one_way"], 4 / 5, delta=0.002)
        self.assertAlmostEqual(read_row["two_way"], 4 / 6, delta=0.002)

    def test_crc_reports_hamming_distance_and_burst_length(self) -> None:
        result = self.get_json_result("crc", "nvlink1")
        self.assertEqual(int(result["polynomial"], 16).bit_length(), 26)
        self.assertEqual((result["hamming_distance"], result["burst_bits"]), (6, 25))

    def test_gpu_reports_published_p100_specifications(self) -> None:
        result = self.get_json_result("gpu", "p100")
        self.assertEqual(result["sms"], 56)
        self.assertAlmostEqual(result["peak_TFLOPS"]["fp64"], 5.3, delta=0.05)
        self.assertAlmostEqual(result["hbm_GBps"], 732, delta=15)

    def test_p2p_includes_cpu_to_gpu_pairs(self) -> None:
        rows = self.get_json_result("p2p", "power8-minsky", "--size", "1MiB")["rows"]
        self.assert_has_keys(rows[0], "from to path one_way_GBps two_way_GBps latency_ns")
        self.assertIn(("cpu0", "gpu0"), [(row["from"], row["to"]) for row in rows])

    def test_collective_accepts_nccl_tests_options_and_reports_bus_bandwidth(self) -> None:
        command_line = "collective dgx1-v100 --op all_reduce -b 1K -e 16K -f 4 -g 4"
        rows = self.get_json_result(*command_line.split(), "--launch", "per-gpu")["rows"]
        self.assertEqual([row["size_bytes"] for row in rows], [1024, 4096, 16384])
        self.assert_has_keys(rows[0], "time_us algorithm fidelity")
        self.assertAlmostEqual(rows[0]["busbw_GBps"], rows[0]["algbw_GBps"] * 2 * 3 / 4)

    def test_import_prints_yaml_regardless_of_format_option(self) -> None:
        self.write_file("smi.txt", "\tGPU0\tGPU1\nGPU0\t X \tNV2\nGPU1\tNV2\t X \n")
        args = ("import", "smi.txt", "--gpu", "v100")
        imported_yaml = self.run_flitwise(*args).stdout
        self.assertEqual(self.run_flitwise(*args, "--format", "json").stdout, imported_yaml)
        self.write_file("imported.yaml", imported_yaml)
        self.assertEqual(self.get_json_result("topo", "imported.yaml")["bisection_GBps"], 50)

    def test_sweep_writes_one_csv_row_per_point(self) -> None:
        study = "{scenario: read.yaml, vary: {workload.0.payload: [32 B, 64 B]}}"
        self.write_file("study.yaml", study)
        self.run_flitwise("sweep", "study.yaml", "--out", "out", "-j", "2")
        row_32_bytes, row_64_bytes = csv.DictReader(io.StringIO(self.read_file("out/results.csv")))
        self.assertIn("workload.0.payload", row_32_bytes)
        time_ratio = float(row_32_bytes["time_ns"]) / float(row_64_bytes["time_ns"])
        self.assertAlmostEqual(time_ratio, (3 / 2) / (5 / 4), delta=0.01)
