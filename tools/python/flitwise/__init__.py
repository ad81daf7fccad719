"""A simulator of NVLink and multi-GPU machines. Each command is a function:

    flitwise.collective("dgx-h100", op="all_reduce", b="1M", e="1G")["rows"]

Positional arguments are built-in names, paths or dicts. Options are keyword arguments, with
underscores instead of hyphens; `set` takes a dict that maps key paths to values. The return value
is the output of `--format json`, parsed into a dict.

`log_level` ("off", "info" or "debug") enables the diagnostic log on standard error. Each call sets
the level, to "off" by default. The level is process-wide, so concurrent calls share it.
"""

import json
import os
import warnings
from collections.abc import Mapping
from typing import Any

from . import _core
from ._core import InputError as InputError

__version__ = _core.version

Input = str | os.PathLike[str] | Mapping[str, Any]


class Unfinished(RuntimeError):
    """The simulation did not finish. `result` holds the partial result."""

    def __init__(self, cause: str, result: Any = None) -> None:
        super().__init__(cause)
        self.result = result


def _convert_to_token(value: Any) -> str:
    """Converts `value` to a command-line token. A mapping, list or tuple is serialized as JSON."""
    if isinstance(value, Mapping | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=_convert_to_serializable)
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value)


def _convert_to_serializable(value: Any) -> Any:
    """Converts a value that `json.dumps` does not support, such as a NumPy array or a path."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else _convert_to_token(value)


def _expand_option_values(name: str, value: Any) -> list[Any]:
    """Returns one value for each occurrence of the option `name` on the command line."""
    if name == "set" and isinstance(value, Mapping):
        return [f"{path}={_convert_to_token(item)}" for path, item in value.items()]
    if value is None or value is False:
        return []
    return [*value] if isinstance(value, list | tuple) else [value]


class Command:
    """A callable flitwise command. `print(command.help())` lists its options."""

    def __init__(self, name: str) -> None:
        self._name = name

    def help(self) -> str:
        return _core.run_command_line([self._name, "--help"], set()).text

    def __call__(self, *inputs: Input, **options: Any) -> Any:
        """Returns a dict, or a str if the output is not JSON. Raises InputError for invalid input
        (exit status 2), and Unfinished if the simulation does not finish (exit status 3)."""
        tokens = [self._name, "--format=json", *map(_convert_to_token, inputs)]
        values: list[Any] = [*inputs]
        for name, argument in options.items():
            option = f"-{name}" if len(name) == 1 else "--" + name.replace("_", "-")
            for value in _expand_option_values(name, argument):
                tokens += [option] if value is True else [option, _convert_to_token(value)]
                values.append(value)

        mapping_tokens = {
            _convert_to_token(value) for value in values if isinstance(value, Mapping)
        }
        output = _core.run_command_line(tokens, mapping_tokens)
        for warning in output.warnings:
            warnings.warn(warning, stacklevel=2)
        result = json.loads(output.text) if output.is_json else output.text
        if output.failure:
            raise Unfinished(output.failure, result)
        return result


run = Command("run")
topo = Command("topo")
efficiency = Command("efficiency")
p2p = Command("p2p")
collective = Command("collective")
gpu = Command("gpu")
crc = Command("crc")
stress = Command("stress")
sweep = Command("sweep")
compare = Command("compare")
search = Command("search")
validate = Command("validate")
calibrate = Command("calibrate")
import_topology = Command("import")
list_built_in = Command("list")
show = Command("show")
