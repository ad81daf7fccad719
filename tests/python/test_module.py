"""Tests the Python module, using the executable at FLITWISE_PROGRAM as the reference."""

import json
import os
import signal
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any

import flitwise

READ_OPERATION = {"op": "read", "from": "gpu0", "to": "gpu1", "size": "1 MiB"}
SCENARIO: dict[str, Any] = {"topology": "dgx1-p100", "workload": [READ_OPERATION]}


def run_cli(*args: str) -> subprocess.CompletedProcess[str]:
    command = [os.environ["FLITWISE_PROGRAM"], *args]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class ModuleTest(unittest.TestCase):
    def test_dict_and_path_inputs_match_cli_result(self) -> None:
        options = {"seed": 3, "no_fast_forward": True, "set": {"errors.ber": 1e-6}}
        with tempfile.TemporaryDirectory() as temp_directory:
            scenario_path = Path(temp_directory, "scénario 1.yaml")
            scenario_path.write_text(json.dumps(SCENARIO))
            args = ["--seed=3", "--no-fast-forward", "--set=errors.ber=1e-6", "--format=json"]
            expected_result = json.loads(run_cli("run", str(scenario_path), *args).stdout)
            self.assertGreater(expected_result["totals"]["replays"], 0)
            self.assertEqual(flitwise.run(scenario_path, **options), expected_result)
        self.assertEqual(flitwise.run(SCENARIO, **options), expected_result)

    def test_every_cli_command_has_module_function(self) -> None:
        command_list = run_cli("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        command_names = {line.split()[0] for line in command_list.splitlines() if line[2] != " "}
        functions = [item for item in vars(flitwise).values() if isinstance(item, flitwise.Command)]
        expected_help_texts = {run_cli(name, "--help").stdout for name in command_names}
        self.assertEqual({function.help() for function in functions}, expected_help_texts)

    def test_invalid_input_raises_input_error_with_cli_message(self) -> None:
        with self.assertRaises(flitwise.InputError) as context:
            flitwise.topo("dgx1-p10")
        self.assertEqual(str(context.exception), run_cli("topo", "dgx1-p10").stderr.strip())
        with self.assertRaisesRegex(flitwise.InputError, "^scenario: workload.0.size: "):
            flitwise.run({**SCENARIO, "workload": [{**READ_OPERATION, "size": "1 ns"}]})

    def test_non_utf8_file_raises_input_error(self) -> None:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_text("modèle: 1", encoding="latin-1")
            with self.assertRaisesRegex(flitwise.InputError, "unknown key"):
                flitwise.run(file.name)

    def test_incomplete_run_raises_unfinished_with_partial_result(self) -> None:
        with self.assertRaises(flitwise.Unfinished) as context:
            flitwise.run(SCENARIO, set={"errors.ber": 1e-2})
        self.assertLess(context.exception.result["totals"]["bytes_delivered"], 2**20)

    def test_run_releases_gil_and_sigint_raises_keyboard_interrupt(self) -> None:
        traffic = {"op": "traffic", "pattern": "uniform", "rate": "5 GB/s", "duration": "1 h"}
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        with self.assertRaises(KeyboardInterrupt):
            flitwise.run({**SCENARIO, "workload": [traffic]})


if __name__ == "__main__":
    unittest.main()
