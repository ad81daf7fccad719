"""Output streams and files: stdout, stderr, help text, HTML reports, SVG charts and traces."""

import csv
import io
import itertools
import json
import os
import re
import signal
import subprocess
from typing import Any
from xml.etree import ElementTree

from harness import EXECUTABLE, CliTestCase


class StandardStreamsTest(CliTestCase):
    def test_every_command_has_help_with_examples(self) -> None:
        help_text = self.run_flitwise("--help").stdout
        command_list = help_text.split("Commands:")[1].split("Examples:")[0]
        command_names = re.findall(r"^  (\w+)", command_list, re.MULTILINE)
        self.assertIn("run", command_names)
        for name in command_names:
            command_help = self.run_flitwise(name, "--help").stdout
            self.assertRegex(command_help, f"Examples:\n.*flitwise {name}")

    def test_version_option_prints_semantic_version(self) -> None:
        self.assertRegex(self.run_flitwise("--version").stdout, r"^flitwise \d+\.\d+\.\d+\n$")

    def test_wall_time_is_written_to_stderr_unless_quiet(self) -> None:
        process = self.run_flitwise("run", "read.yaml")
        self.assertIn("wall time", process.stderr)
        self.assertNotIn("wall time", process.stdout)
        self.assertEqual(self.run_flitwise("--quiet", "run", "read.yaml").stderr, "")

    def test_broken_pipe_exits_with_status_0_and_writes_report(self) -> None:
        read_fd, write_fd = os.pipe()
        os.close(read_fd)
        self.addCleanup(os.close, write_fd)
        self.run_flitwise("run", "read.yaml", "--report", "page.html", stdout=write_fd)
        self.assertIn("</html>", self.read_file("page.html"))

    def test_stdout_write_error_exits_with_status_2(self) -> None:
        with open("/dev/full", "w") as full_device:
            process = self.run_flitwise("run", "read.yaml", stdout=full_device, expected_status=2)
        self.assertIn("standard output: No space left", process.stderr)

    def test_long_run_prints_progress_and_sigint_preserves_existing_report(self) -> None:
        self.write_file("page.html", "old")
        command_line = "run read.yaml --set workload.0.size=1TiB --no-fast-forward"
        with subprocess.Popen(
            [EXECUTABLE, *command_line.split(), "--report", "page.html"],
            cwd=self.working_directory,
            stderr=subprocess.PIPE,
            text=True,
            # A background process inherits SIG_IGN for SIGINT, so restore the default action.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert process.stderr
            progress_line = process.stderr.readline()
            process.send_signal(signal.SIGINT)
        self.assertIn("simulated", progress_line)
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual(self.read_file("page.html"), "old")


class OutputFilesTest(CliTestCase):
    def test_report_records_version_seed_and_provenance(self) -> None:
        self.run_flitwise("run", "read.yaml", "--seed", "4711", "--report", "page.html")
        html = self.read_file("page.html")
        self.assertIn(self.run_flitwise("--version").stdout.strip(), html)
        self.assertIn("<dt>seed</dt><dd>4711</dd>", html)
        self.assertRegex(html, "<td>lanes<td>8<td>published<td>.")

    def test_trace_and_report_options_do_not_change_results(self) -> None:
        output_args = ("--report", "r.html", "--trace", "t.json", "--trace-packets", "1us..9us")
        for fidelity in ("packet", "flow"):
            args = ("run", "read.yaml", "--set", "errors.ber=1e-6", "--fidelity", fidelity)
            self.assertEqual(self.get_json_result(*args, *output_args), self.get_json_result(*args))

    def test_trace_contains_operations_counters_errors_and_packets_in_window(self) -> None:
        command_line = "run read.yaml --set errors.ber=1e-6 --trace t.json --trace-packets 1us..3us"
        result = self.get_json_result(*command_line.split())
        events = json.loads(self.read_file("t.json"))["traceEvents"]

        def find_events(name_prefix: str) -> list[dict[str, Any]]:
            return [event for event in events if event["name"].startswith(name_prefix)]

        self.assertAlmostEqual(find_events("a")[0]["dur"], result["time_ns"] / 1e3, delta=0.001)
        self.assertEqual(len(find_events("CRC error")), result["totals"]["crc_errors"])
        self.assertEqual(len(find_events("replay")), result["totals"]["replays"])
        self.assertGreater(result["totals"]["replays"], 0)
        responses = find_events("read response")
        self.assertTrue(all(1 <= event["ts"] <= 3 for event in responses))
        self.assertAlmostEqual(len(responses), 2000 / (17 * 0.8), delta=20)
        integrated_bytes = sum(
            sample["args"]["GB/s"] * (next_sample["ts"] - sample["ts"]) * 1e3
            for sample, next_sample in itertools.pairwise(find_events("gpu0 → gpu1"))
        )
        self.assertAlmostEqual(integrated_bytes / 2**20, 1, delta=0.01)

    def test_oversized_packet_trace_is_truncated_with_notice(self) -> None:
        command_line = "run read.yaml --set workload.0.size=128MiB --trace t.json"
        self.run_flitwise(*command_line.split(), "--trace-packets", "0s..1s")
        self.assertLess((self.working_directory / "t.json").stat().st_size, 32e6)
        self.assertIn("(truncated)", self.read_file("t.json"))


class NameEscapingTest(CliTestCase):
    """Uses node names that contain HTML, CSV and spreadsheet formula metacharacters."""

    NODE_NAMES = ("<script>", 'a"b,c', "=1+1")
    COMMANDS = (("run", "run.yaml"), ("topo", "names.yaml"), ("p2p", "names.yaml"))

    def setUp(self) -> None:
        super().setUp()
        node_pairs = list(itertools.pairwise(self.NODE_NAMES))
        topology = {
            "name": "</title><script>",
            "nodes": [{"name": name, "gpu": "p100"} for name in self.NODE_NAMES],
            "links": [{"between": pair, "protocol": "nvlink1"} for pair in node_pairs],
        }
        workload = [
            {"name": target, "op": "write", "from": source, "to": target, "size": 4096}
            for source, target in node_pairs
        ]
        self.write_file("names.yaml", json.dumps(topology))
        self.write_file("run.yaml", json.dumps({"topology": "names.yaml", "workload": workload}))

    def test_sweep_and_compare_escape_names(self) -> None:
        study = {"scenario": "run.yaml", "vary": {"workload.0.to": self.NODE_NAMES[1:]}}
        self.write_file("study.yaml", json.dumps(study))
        comparison = {
            "topologies": [{"extend": "names.yaml", "name": name} for name in self.NODE_NAMES],
            "workloads": {"<script>": json.loads(self.read_file("run.yaml"))["workload"]},
        }
        self.write_file("comparison.yaml", json.dumps(comparison))
        for args in (("sweep", "study.yaml", "--out", "out"), ("compare", "comparison.yaml")):
            chart_directory = args[0]
            output_args = ("--report", "page.html", "--charts", chart_directory)
            csv_text = self.run_flitwise(*args, *output_args, "--format", "csv").stdout
            first_column = {row[0] for row in csv.reader(io.StringIO(csv_text))}
            self.assertLessEqual({'a"b,c', "'=1+1"}, first_column)
            self.assertEqual(self.read_file("page.html").count("<script"), 1)
            for chart_path in (self.working_directory / chart_directory).iterdir():
                self.assertEqual(ElementTree.parse(chart_path).findall(".//{*}script"), [])

    def test_table_and_json_preserve_names(self) -> None:
        for args in self.COMMANDS:
            table = self.run_flitwise(*args).stdout
            json_text = json.dumps(self.get_json_result(*args))
            for name in self.NODE_NAMES:
                self.assertIn(name, table)
                self.assertIn(json.dumps(name), json_text)

    def test_csv_quotes_names_and_escapes_formulas(self) -> None:
        process = self.run_flitwise("run", "run.yaml", "--format", "csv", "--table", "links")
        source_names = {row["from"] for row in csv.DictReader(io.StringIO(process.stdout))}
        self.assertEqual(source_names, {"<script>", 'a"b,c', "'=1+1"})

    def test_reports_and_charts_escape_names(self) -> None:
        for args in self.COMMANDS:
            chart_directory = args[0]
            self.run_flitwise(*args, "--report", "page.html", "--charts", chart_directory)
            self.assertEqual(self.read_file("page.html").count("<script"), 1)
            chart_texts = {
                text
                for chart_path in (self.working_directory / chart_directory).iterdir()
                for text in ElementTree.parse(chart_path).getroot().itertext()
            }
            self.assertLessEqual(set(self.NODE_NAMES), chart_texts)

    def test_trace_preserves_names(self) -> None:
        self.run_flitwise("run", "run.yaml", "--trace", "t.json")
        events = json.loads(self.read_file("t.json"))["traceEvents"]
        event_names = {event["name"] for event in events}
        self.assertLessEqual({'a"b,c', "=1+1", '<script> → a"b,c (link 0)'}, event_names)

    def test_control_characters_are_escaped_in_stdout_and_stderr(self) -> None:
        process = self.run_flitwise("run", "read.yaml", "--set", r'workload.0.name="\e[2J"')
        self.assertNotIn("\x1b", process.stdout)
        self.assertIn(r"\x1b[2J", process.stdout)
        self.assertNotIn("\x1b", self.get_input_error("run", "\x1b[2J"))
