"""No output replaces a file that the command reads, or a file of another type."""

import subprocess

from harness import EXECUTABLE, PAIR_TOPOLOGY, READ_SCENARIO, CliTestCase

# Two ranks, at a size that latency does not dominate.
BENCHMARK_LOG = """\
# nThread 1 nGpus 1 minBytes 8000000 maxBytes 16000000
#  Rank  0 Group  0 Pid 10 on node device  0
#  Rank  1 Group  0 Pid 11 on node device  1
     8000000  2000000  float  sum  -1   600.0  13.33  13.33  0   600.0  13.33  13.33  0
    16000000  4000000  float  sum  -1  1150.0  13.91  13.91  0  1150.0  13.91  13.91  0
"""
CALIBRATE = ("calibrate", "derived.yaml", "all_reduce.log", "--out")


class DataLossTest(CliTestCase):
    def setUp(self):
        super().setUp()
        self.write_file("derived.yaml", "{extend: pair.yaml, name: derived}")
        self.write_file("all_reduce.log", BENCHMARK_LOG)

    def assert_file_is_preserved(self, name, args, expected_error):
        original_content = self.read_file(name)
        self.assertRegex(self.run_flitwise(*args, expected_status=2).stderr, expected_error)
        self.assertEqual(self.read_file(name), original_content)

    def test_output_does_not_replace_file_reached_by_reference(self):
        (self.working_directory / "alias.yaml").symlink_to("pair.yaml")
        for output in ("pair.yaml", "./pair.yaml", "alias.yaml"):
            with self.subTest(output):
                self.assert_file_is_preserved("pair.yaml", (*CALIBRATE, output), "both an input")

    def test_report_does_not_replace_input_with_matching_extension(self):
        self.write_file("machine.html", PAIR_TOPOLOGY)
        self.write_file("study.yaml", "{scenario: read.yaml, vary: {topology: [machine.html]}}")
        for args in (
            ("run", "read.yaml", "--set", "topology=machine.html"),
            ("sweep", "study.yaml", "--out", "out"),
        ):
            with self.subTest(args[0]):
                args = (*args, "--report", "machine.html")
                self.assert_file_is_preserved("machine.html", args, "both an input")

    def test_output_does_not_replace_file_of_another_type(self):
        self.write_file("notes", "text without an extension")
        self.write_file("result.json", '{"time_ns": 1}')
        self.write_file("job.yaml", "{nodes: 4, partition: gpu}")
        self.write_file("gpu.yaml", "extend: h100")
        self.write_file("scenario.yaml", READ_SCENARIO)
        (self.working_directory / "link.html").symlink_to("notes")
        for name, args in (
            ("notes", ("run", "read.yaml", "--report", "notes")),
            ("notes", ("run", "read.yaml", "--report", "link.html")),
            ("result.json", ("run", "read.yaml", "--trace", "result.json")),
            ("job.yaml", (*CALIBRATE, "job.yaml")),
            ("gpu.yaml", (*CALIBRATE, "gpu.yaml")),
            ("scenario.yaml", (*CALIBRATE, "scenario.yaml")),
            ("notes", (*CALIBRATE, "notes")),
        ):
            with self.subTest(args):
                self.assert_file_is_preserved(name, args, "exists and is not")

    def test_output_may_be_pipe(self):
        self.assertIn("extend:", self.run_flitwise(*CALIBRATE, "/dev/stdout").stdout)
        process = self.run_flitwise("run", "read.yaml", "--report", "/dev/stdout")
        self.assertIn("<!DOCTYPE html>", process.stdout)

    def test_repeated_command_replaces_its_own_outputs(self):
        run_args = ("run", "read.yaml", "--report", "page", "--trace", "trace", "--charts", "svg")
        for args, name in ((run_args, "page"), ((*CALIBRATE, "fit.yaml"), "fit.yaml")):
            self.run_flitwise(*args)
            content = self.read_file(name)
            self.write_file(name, content + "\n")
            self.run_flitwise(*args)
            self.assertEqual(self.read_file(name), content)

    def test_report_does_not_replace_results_of_same_sweep(self):
        self.write_file("study.yaml", "{scenario: read.yaml, vary: {errors.ber: [0, 1e-9]}}")
        args = ("sweep", "study.yaml", "--out", "out", "--report", "out/results.csv")
        self.assertIn("two outputs", self.run_flitwise(*args, expected_status=2).stderr)
        self.assertTrue(self.read_file("out/results.csv").startswith("errors.ber,"))

    def test_concurrent_sweeps_of_different_studies_cannot_share_directory(self):
        self.write_file("study.yaml", "{scenario: read.yaml, vary: {errors.ber: [0, 1e-9]}}")
        for trial in range(20):
            commands = [
                ["sweep", "study.yaml", "--out", f"out{trial}", "--set", f"seed={seed}"]
                for seed in range(1, 5)
            ]
            processes = [
                subprocess.Popen(
                    [EXECUTABLE, *args],
                    cwd=self.working_directory,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                for args in commands
            ]
            statuses = [process.wait() for process in processes]
            self.assertEqual(sorted(statuses), [0, 2, 2, 2])
            # The manifest stores the fingerprint of the executed study, so that study can resume.
            self.run_flitwise(*commands[statuses.index(0)])
