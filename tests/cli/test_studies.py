"""The sweep, search, compare and stress commands, including sharding and resumption of sweeps."""

import csv
import io
import subprocess
import time

from harness import EXECUTABLE, PAIR_TOPOLOGY, CliTestCase

SWEEP_STUDY = """\
scenario: read.yaml
seeds: 2
vary:
  workload.0.payload: [32 B, 256 B]
  errors.ber: {from: 1e-7, to: 1e-5, points: 20, scale: log}
"""


def compute_crc64_xz(text: str) -> str:
    """Returns the CRC-64/XZ of the UTF-8 encoding of `text`, as 16 hexadecimal digits."""
    crc = 2**64 - 1
    for byte in text.encode():
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xC96C5795D7870F42 if crc & 1 else 0)
    return f"{crc ^ 2**64 - 1:016x}"


class SweepTest(CliTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.write_file("study.yaml", SWEEP_STUDY)

    def run_sweep(self, output_directory: str, *args: str) -> str:
        """Runs study.yaml, and returns the contents of results.csv in `output_directory`."""
        self.run_flitwise("sweep", "study.yaml", "--out", output_directory, *args)
        return self.read_file(f"{output_directory}/results.csv")

    def test_results_are_identical_across_thread_counts_and_after_sigkill(self) -> None:
        expected_csv = self.run_sweep("serial", "-j", "1")
        self.assertEqual(self.run_sweep("parallel", "-j", "2"), expected_csv)

        run_log = self.working_directory / "killed/runs/task0.tsv"
        args = ("sweep", "study.yaml", "--out", "killed", "-j", "1")
        with subprocess.Popen(
            [EXECUTABLE, *args], cwd=self.working_directory, stdout=subprocess.DEVNULL
        ) as process:
            while process.poll() is None:
                if run_log.exists() and run_log.stat().st_size > 500:
                    break
                time.sleep(0.001)
            process.kill()
        self.assertIn("already in the output directory", self.run_flitwise(*args).stderr)
        self.assertEqual(self.read_file("killed/results.csv"), expected_csv)

    def test_only_last_shard_to_finish_writes_results_and_report(self) -> None:
        args = ("--set", "errors.ber=0", "--report", "out/page.html")
        self.run_flitwise("sweep", "study.yaml", "--out", "out", *args, "--share", "1/2")
        entry_names = {path.name for path in (self.working_directory / "out").iterdir()}
        self.assertEqual(entry_names, {"runs", "sweep.yaml"})
        rows = csv.DictReader(io.StringIO(self.run_sweep("out", *args, "--share", "0/2")))
        self.assertEqual([row["workload.0.payload"] for row in rows], ["32 B", "256 B"])
        self.assertIn("Goodput against payload", self.read_file("out/page.html"))

    def test_fingerprint_depends_on_values_but_not_on_comments_or_line_endings(self) -> None:
        args = ("sweep", "study.yaml", "--out", "out", "--set", "errors.ber=0")
        expected_result = self.get_json_result(*args)
        self.write_file("pair.yaml", "# A comment.\r\n" + PAIR_TOPOLOGY.replace("\n", "\r\n"))
        self.assertEqual(self.get_json_result(*args), expected_result)
        self.write_file("pair.yaml", PAIR_TOPOLOGY.replace("nvlink1", "nvlink2"))
        self.assertIn("different study", self.get_input_error(*args))

    def test_resumes_output_directory_in_format_1(self) -> None:
        """Writes the directory from the specification in docs/studies.md, without flitwise."""
        self.assertEqual(compute_crc64_xz("123456789"), "995dc9bbdf1939fa")
        operation = "{op: write, from: gpu0, to: gpu1, size: 4 KiB}"
        scenario = f"{{topology: dgx1-p100, workload: [{operation}]}}"
        self.write_file("study.yaml", f"{{scenario: {scenario}, vary: {{seed: [5, 6]}}}}")
        operation_fields = ["op=write", "from=gpu0", "to=gpu1", "size=4 KiB"]
        canonical_lines = ["seeds=1", "scenario.topology=dgx1-p100"]
        canonical_lines += [f"scenario.workload.0.{field}" for field in operation_fields]
        canonical_lines += ["vary.seed=5", "vary.seed=6", "values=2"]
        fingerprint = compute_crc64_xz("".join(line + "\n" for line in canonical_lines))
        record = "\t".join(["0", *map(str, range(101, 112)), "stored bottleneck", "", ""])
        checksum = compute_crc64_xz(fingerprint + record)
        truncated_record = "1\t99"
        (self.working_directory / "old/runs").mkdir(parents=True)
        self.write_file("old/sweep.yaml", f'format: 1\nflitwise: 0.0.1\nstudy: "{fingerprint}"\n')
        self.write_file("old/runs/task7.tsv", f"{record}{checksum}\n{truncated_record}")

        result = self.get_json_result("sweep", "study.yaml", "--out", "old")
        stored_row, simulated_row = result["rows"]
        self.assertEqual(list(stored_row.values())[1:13], [*range(101, 112), "stored bottleneck"])
        self.assertAlmostEqual(simulated_row["time_ns"], 16 * 17 * 0.8, delta=40)
        self.assertIn("created by flitwise 0.0.1", result["notes"][0])


class SearchTest(CliTestCase):
    def test_finalist_file_is_valid_topology_and_does_not_overwrite_other_files(self) -> None:
        args = ("search", "--gpus", "4", "--ports", "3", "--set", "finalists=1")
        (finalist,) = self.get_json_result(*args)["finalists"]
        finalist_path = finalist["file"]
        self.assertEqual(self.get_json_result("topo", finalist_path)["diameter"], 1)
        self.write_file(finalist_path, PAIR_TOPOLOGY)
        self.assertNotEqual(self.get_json_result(*args)["finalists"][0]["file"], finalist_path)
        self.assertEqual(self.read_file(finalist_path), PAIR_TOPOLOGY)

    def test_default_protocol_follows_gpu_model(self) -> None:
        args = ("search", "--gpus", "2", "--ports", "1", "--set", "finalists=1")
        for gpu_model, unidirectional_gb_per_s in [("p100", 20), ("v100", 25)]:
            (finalist,) = self.get_json_result(*args, "--gpu", gpu_model)["finalists"]
            efficiency = finalist["goodput_GBps"] / (2 * unidirectional_gb_per_s)
            self.assertAlmostEqual(efficiency, 16 / 17, delta=0.01)
        self.assertEqual(self.get_json_result(*args, "--gpu", "mi300x")["protocol"], "xgmi3")
        self.write_file("new.yaml", "{extend: h100, name: new}")
        self.assertIn("`protocol`", self.get_input_error(*args, "--gpu", "new.yaml"))


class CompareTest(CliTestCase):
    def list_compared_names(self, *input_paths: str) -> list[str]:
        result = self.get_json_result("compare", *input_paths, "--fidelity", "flow")
        return [row["name"] for row in result["topologies"]]

    def test_accepts_topology_files_and_at_most_one_comparison_file(self) -> None:
        self.write_file("boards.yaml", "topologies: [dgx1-p100]")
        expected_names = ["dgx1-p100", "pair"]
        self.assertEqual(self.list_compared_names("boards.yaml", "pair.yaml"), expected_names)
        self.assertEqual(self.list_compared_names("pair.yaml", "boards.yaml"), expected_names)
        self.assertEqual(self.list_compared_names("pair.yaml"), ["pair"])
        self.assertIn("only one", self.get_input_error("compare", "boards.yaml", "boards.yaml"))


class StressTest(CliTestCase):
    SINGLE_RUN_ARGS = ("--seeds", "1", "--from", "1e-12", "--to", "1e-12")

    def test_link_failure_reduces_bandwidth_by_one_port(self) -> None:
        port_count_by_machine = {"dgx2": 6, "dgx-a100": 12, "dgx-h100": 18, "dgx-b200": 18}
        for machine, port_count in port_count_by_machine.items():
            with self.subTest(machine):
                result = self.get_json_result("stress", machine, *self.SINGLE_RUN_ARGS)
                bandwidth_ratio = result["without_link_GBps"] / result["error_free_GBps"]
                self.assertAlmostEqual(bandwidth_ratio, 1 - 1 / port_count, delta=0.02)

    def test_notes_cover_only_protocols_in_use(self) -> None:
        p100_result = self.get_json_result("stress", "dgx1-p100", *self.SINGLE_RUN_ARGS)
        self.assertEqual(p100_result["notes"], [])
        (note,) = self.get_json_result("stress", "dgx1-v100", *self.SINGLE_RUN_ARGS)["notes"]
        self.assertIn("format of nvlink2 is assumed", note)

    def test_advice_reports_that_selected_link_is_idle(self) -> None:
        args = ("stress", "dgx1-p100", "--link", "gpu0,pcie0", *self.SINGLE_RUN_ARGS)
        self.assertIn("does not use this link", self.get_json_result(*args)["advice"])

    def test_machine_name_defaults_to_file_stem(self) -> None:
        self.write_file("board.yaml", PAIR_TOPOLOGY.replace("name: pair\n", ""))
        process = self.run_flitwise("stress", "board.yaml", *self.SINGLE_RUN_ARGS)
        self.assertIn("test of board", process.stdout)


class TextWrappingTest(CliTestCase):
    def test_wide_table_splits_into_blocks_that_repeat_key_columns(self) -> None:
        self.write_file("study.yaml", SWEEP_STUDY.replace("points: 20", "points: 2"))
        args = ("sweep", "study.yaml", "--out", "out", "--set", "vary.workload.0.size=[1 MiB]")
        lines = self.run_flitwise(*args).stdout.splitlines()
        self.assertLessEqual(max(map(len, lines)), 100)
        first_header, second_header = (
            line.split() for line in lines if line.startswith("  payload")
        )
        self.assertEqual(first_header[:3], second_header[:3])
        metric_columns = first_header[3:] + second_header[3:]
        self.assertEqual(metric_columns[::2], ["time", "goodput", "efficiency", "p99", "replays"])
        self.assertEqual({first_header[-1], *metric_columns[1::2]}, {"±"})

    def test_long_text_wraps_at_100_columns(self) -> None:
        long_name = "many words " * 8
        self.write_file("read.yaml", self.read_file("read.yaml").replace("a,", long_name + ","))
        output = self.run_flitwise("run", "read.yaml").stdout
        self.assertLessEqual(max(map(len, output.splitlines())), 100)
        self.assertEqual(output.split("Details")[1].count("many"), 8)
