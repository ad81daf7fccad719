"""Backward-compatibility tests for files written by released versions."""

import csv
import io
import shutil

from harness import REPOSITORY_ROOT, CliTestCase

RELEASED_RUN_COUNT = 12


class Format1Test(CliTestCase):
    def setUp(self):
        super().setUp()
        fixtures = REPOSITORY_ROOT / "tests" / "released" / "format-1"
        shutil.copytree(fixtures, self.working_directory, dirs_exist_ok=True)

    def read_run_lines(self, sweep_directory):
        logs = (self.working_directory / sweep_directory / "runs").glob("*.tsv")
        return [line for log in logs for line in log.read_text().splitlines() if line]

    def test_stored_topologies_preserve_gpu_count_and_run_collective(self):
        for name, gpu_count in (("imported", 4), ("calibrated", 8), ("finalist", 6)):
            with self.subTest(name):
                self.write_file(
                    "gather.yaml",
                    f"{{topology: {name}.yaml, workload: [{{op: all_gather, size: 96 KiB}}]}}",
                )
                [operation] = self.get_json_result("run", "gather.yaml")["ops"]
                self.assertEqual(operation["ranks"], gpu_count)

    def test_stored_calibration_still_overrides_the_library(self):
        # The fixture was fitted to times 8% above those of the built-in dgx-h100.
        times = [
            self.get_json_result("collective", name, "-b", "1G", "-e", "1G")["rows"][0]["time_us"]
            for name in ("calibrated.yaml", "dgx-h100")
        ]
        self.assertAlmostEqual(times[0] / times[1], 1.08, delta=0.03)

    def test_stored_scenario_completes_read_operation(self):
        fetch, gather = self.get_json_result("run", "scenario.yaml")["ops"]
        self.assertEqual(fetch["bytes"], 512 * 1024)
        self.assertEqual(gather["start_ns"], fetch["end_ns"])

    def test_complete_sweep_is_rewritten_from_its_stored_runs(self):
        expected_rows = self.read_file("sweep-complete/results.csv")
        stored_runs = self.read_run_lines("sweep-complete")
        (self.working_directory / "sweep-complete" / "results.csv").unlink()
        self.run_flitwise("sweep", "study.yaml", "--out", "sweep-complete")
        self.assertEqual(self.read_run_lines("sweep-complete"), stored_runs)
        actual_rows = csv.DictReader(io.StringIO(self.read_file("sweep-complete/results.csv")))
        for expected, actual in zip(
            csv.DictReader(io.StringIO(expected_rows)), actual_rows, strict=True
        ):
            self.assertEqual({key: actual[key] for key in expected}, expected)

    def test_partial_sweep_resumes_missing_runs(self):
        stored_runs = self.read_run_lines("sweep-partial")
        self.assertEqual(len(stored_runs), RELEASED_RUN_COUNT // 2)
        rows = self.get_json_result("sweep", "study.yaml", "--out", "sweep-partial")["rows"]
        runs = self.read_run_lines("sweep-partial")
        self.assertLessEqual(set(stored_runs), set(runs))
        run_indices = sorted(int(line.split("\t")[0]) for line in runs)
        self.assertEqual(run_indices, list(range(RELEASED_RUN_COUNT)))
        self.assertEqual(len(rows), RELEASED_RUN_COUNT // 2)
