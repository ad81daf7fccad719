"""Base class for end-to-end tests, which run the flitwise executable in a temporary directory."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
EXECUTABLE = os.environ.get("FLITWISE", str(REPOSITORY_ROOT / "build" / "flitwise"))

PAIR_TOPOLOGY = """\
name: pair
nodes:
  - {name: gpu0, gpu: p100}
  - {name: gpu1, gpu: p100}
links:
  - {between: [gpu0, gpu1], protocol: nvlink1}
"""

READ_SCENARIO = """\
topology: pair.yaml
workload:
  - {name: a, op: read, from: gpu0, to: gpu1, size: 1 MiB, payload: 256 B}
"""


class CliTestCase(unittest.TestCase):
    """Gives each test a temporary `working_directory` that contains pair.yaml and read.yaml."""

    def setUp(self) -> None:
        temp_directory = tempfile.TemporaryDirectory()
        self.addCleanup(temp_directory.cleanup)
        self.working_directory = Path(temp_directory.name)
        self.write_file("pair.yaml", PAIR_TOPOLOGY)
        self.write_file("read.yaml", READ_SCENARIO)

    def write_file(self, relative_path: str, text: str) -> None:
        (self.working_directory / relative_path).write_text(text, encoding="utf-8")

    def read_file(self, relative_path: str) -> str:
        return (self.working_directory / relative_path).read_text(encoding="utf-8")

    def run_flitwise(
        self,
        *args: str,
        expected_status: int = 0,
        stdout: Any = subprocess.PIPE,
        stderr: Any = subprocess.PIPE,
    ) -> subprocess.CompletedProcess[str]:
        """Runs the executable with `args`, and asserts that it exits with `expected_status`."""
        process = subprocess.run(
            [EXECUTABLE, *args],
            cwd=self.working_directory,
            stdout=stdout,
            stderr=stderr,
            encoding="utf-8",
            timeout=600,
        )
        self.assertEqual(process.returncode, expected_status, f"{args}: {process.stderr}")
        return process

    def get_json_result(self, *args: str, expected_status: int = 0) -> Any:
        """Runs the executable with `args` and `--format json`, and returns the parsed output."""
        process = self.run_flitwise(*args, "--format", "json", expected_status=expected_status)
        return json.loads(process.stdout)

    def get_input_error(self, *args: str) -> str:
        """Asserts that `args` yield exit status 2 and an empty stdout, and returns stderr."""
        process = self.run_flitwise(*args, expected_status=2)
        self.assertEqual(process.stdout, "")
        return process.stderr

    def assert_has_keys(self, mapping: dict[str, Any], expected_keys: str) -> None:
        """Asserts that `mapping` contains each of the space-separated `expected_keys`."""
        self.assertEqual(set(expected_keys.split()) - mapping.keys(), set())
