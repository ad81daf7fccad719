"""Smoke tests for every file in examples/ and every command line in README.md."""

import re
import shlex
import shutil
from pathlib import Path

from harness import REPOSITORY_ROOT, CliTestCase

# Maps a regex for a file's top-level key to the command that reads the file. The first match
# applies.
COMMAND_BY_KEY_PATTERN = {
    "vary": "sweep --out {stem}",
    "topologies": "compare",
    "gpus": "search",
    "workload": "run",
    "nodes|generate|extend": "topo",
}


def select_command_args(example_path: Path) -> list[str]:
    text = example_path.read_text(encoding="utf-8")
    command_template = next(
        template
        for key_pattern, template in COMMAND_BY_KEY_PATTERN.items()
        if re.search(f"^({key_pattern}):", text, re.MULTILINE)
    )
    return command_template.format(stem=example_path.stem).split()


class ExamplesTest(CliTestCase):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(REPOSITORY_ROOT / "examples", self.working_directory / "examples")

    def test_every_example_succeeds_and_output_fits_100_columns(self) -> None:
        example_paths = sorted((self.working_directory / "examples").rglob("*.yaml"))
        self.assertTrue(example_paths)
        for example_path in example_paths:
            with self.subTest(example_path.name):
                process = self.run_flitwise(*select_command_args(example_path), str(example_path))
                self.assertLessEqual(max(map(len, process.stdout.splitlines())), 100)

    def test_every_readme_command_succeeds(self) -> None:
        readme = (REPOSITORY_ROOT / "README.md").read_text(encoding="utf-8").replace("\\\n", " ")
        code_blocks = "".join(readme.split("```")[1::2])
        command_pattern = r"^(?:\$ )?(?:flitwise|build/flitwise|tools/run\.sh) (.*)"
        command_lines = re.findall(command_pattern, code_blocks, re.MULTILINE)
        self.assertTrue(command_lines)
        for command_line in command_lines:
            with self.subTest(command_line):
                args = shlex.split(command_line, comments=True)
                if ">" in args:
                    self.write_file(args[-1], self.run_flitwise(*args[:-2]).stdout)
                else:
                    self.assertTrue(self.run_flitwise(*args).stdout)
