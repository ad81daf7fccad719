"""Invalid input and usage errors: exit status 2, and a message with location, cause and remedy."""

from harness import PAIR_TOPOLOGY, READ_SCENARIO, CliTestCase

# Each case is (file_name, old_text, new_text, error_token, expected_pattern). The error location
# must be the start of `error_token`; if that is None, only the line of `new_text` is checked.
INVALID_EDIT_CASES = [
    ("read.yaml", "payload:", "paylod:", "paylod", 'did you mean "payload"'),
    ("read.yaml", "workload:", "worklod:", "worklod", 'did you mean "workload"'),
    ("read.yaml", "op: read", "op: raed", "raed", 'did you mean "read"'),
    ("read.yaml", "pair.yaml", "dgx1-p10", "dgx1-p10", 'did you mean "dgx1-p100"'),
    ("read.yaml", "pair.yaml", "dgx1", "dgx1", 'did you mean "dgx1-p100"'),
    ("read.yaml", "payload: 256 B", "size: 2 MiB", "size: 2", "duplicate"),
    ("read.yaml", "size: 1 MiB", "duration: 50", "50", "unit"),
    ("read.yaml", "1 MiB", "-1 MiB", "-1", "negative"),
    ("read.yaml", "1 MiB", "99999999999 TiB", "999", "too large"),
    ("read.yaml", "to: gpu1", "to: gpux1", "gpux1", 'did you mean "gpu1"'),
    ("read.yaml", "name: a", "name: first, after: [frist]", "frist", "frist"),
    ("pair.yaml", "nvlink1", "nvlnk1", "nvlnk1", 'did you mean "nvlink1"'),
    ("pair.yaml", "[gpu0, gpu1]", "[gpu0, gpu9]", "gpu9", "gpu9"),
    ("pair.yaml", "[gpu0, gpu1]", "[gpu0, gpu0]", None, "itself"),
    ("pair.yaml", "nvlink1", "nvlink1, count: 5", None, "ports"),
    ("pair.yaml", "nvlink1", "nvlink1, latency: 50", "50", "unit"),
]


class InvalidFileTest(CliTestCase):
    def test_error_reports_source_location_and_cause(self) -> None:
        for file_name, old_text, new_text, error_token, expected_pattern in INVALID_EDIT_CASES:
            with self.subTest(new_text):
                valid_yaml = self.read_file(file_name)
                invalid_yaml = valid_yaml.replace(old_text, new_text)
                self.write_file(file_name, invalid_yaml)
                error = self.get_input_error("run", "read.yaml")
                self.write_file(file_name, valid_yaml)
                error_offset = invalid_yaml.index(error_token or new_text)
                prefix_lines = invalid_yaml[:error_offset].split("\n")
                line = len(prefix_lines)
                column = len(prefix_lines[-1]) + 1 if error_token else r"\d+"
                self.assertRegex(error, f"^{file_name}:{line}:{column}: .*{expected_pattern}")

    def test_yaml_syntax_error_reports_source_location(self) -> None:
        self.write_file("read.yaml", READ_SCENARIO.replace("}", ""))
        self.assertRegex(self.get_input_error("run", "read.yaml"), r"^read.yaml:\d+:\d+: ")

    def test_unreachable_node_is_rejected(self) -> None:
        isolated_gpu = "  - {name: gpu2, gpu: p100}\n"
        self.write_file("pair.yaml", PAIR_TOPOLOGY.replace("links:", isolated_gpu + "links:"))
        self.write_file("read.yaml", READ_SCENARIO.replace("gpu1", "gpu2"))
        self.assertRegex(self.get_input_error("run", "read.yaml"), r"^read.yaml:3:\d+: .*gpu2")

    def test_missing_file_error_reports_path(self) -> None:
        self.assertRegex(self.get_input_error("run", "absent.yaml"), "^absent.yaml: ")


class UsageErrorTest(CliTestCase):
    def test_error_identifies_invalid_argument(self) -> None:
        for command_line, expected_pattern in [
            ("", "Commands:"),
            ("runn read.yaml", 'did you mean "run"'),
            ("run", "SCENARIO is missing"),
            ("run read.yaml pair.yaml", 'unexpected argument "pair.yaml"'),
            ("run read.yaml --sed 3", 'did you mean "--seed"'),
            ("run read.yaml --seed", "--seed"),
            ("run read.yaml --seed -1", "^--seed"),
            ("run read.yaml --format jsn", '^--format.*did you mean "json"'),
            ("run read.yaml --fidelity flit", "^--fidelity"),
            ("run read.yaml --table links", "--format csv"),
            ("run read.yaml --set errors.bre=1e-9", '^--set errors.bre.*"ber"'),
            ("run read.yaml --set workload.3.size=1", "^--set workload.3"),
            ("run read.yaml --set seed", "^--set seed"),
            ("run read.yaml --report absent/page.html", "^--report.*directory .* does not exist"),
            ("run read.yaml --trace-packets 1us..2us", "add --trace"),
            ("run read.yaml --trace t.json --trace-packets 2us..1us", "must end after"),
        ]:
            with self.subTest(command_line):
                self.assertRegex(self.get_input_error(*command_line.split()), expected_pattern)

    def test_file_type_mismatch_reports_detected_type(self) -> None:
        self.write_file("study.yaml", "{scenario: read.yaml, vary: {seed: [1, 2]}}")
        for command_line, expected_pattern in [
            ("run study.yaml", "study.yaml is a sweep.*flitwise sweep"),
            ("run dgx-h100", "dgx-h100 is a topology"),
            ("topo read.yaml", "read.yaml is a scenario.*flitwise run"),
            ("search pair.yaml", "pair.yaml is a topology"),
        ]:
            with self.subTest(command_line):
                self.assertRegex(self.get_input_error(*command_line.split()), expected_pattern)
        self.assertNotIn("does not take", self.get_input_error("run", "read.yaml", "--seed", "x"))

    def test_output_file_never_overwrites_input_file(self) -> None:
        for option in ("--report", "--trace"):
            args = ("run", "read.yaml", option)
            self.assertIn("SCENARIO", self.get_input_error(*args, "./read.yaml"))
            self.assertIn("exists", self.get_input_error(*args, "pair.yaml"))
        self.assertEqual(self.read_file("read.yaml"), READ_SCENARIO)
        self.assertEqual(self.read_file("pair.yaml"), PAIR_TOPOLOGY)
