"""What happens around every command: its output paths are checked before it starts, and its progress is shown.

A parameter is an output by its name. Every other one that names a file or a folder is an input.
"""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from mirgraph.cli.output import OutOption
from mirgraph.cli.status_line import showing_progress
from mirgraph.files import check_destination, check_folder, check_page_path, distinct_paths

OUTPUTS = ("out", "report", "plot", "metrics")
PAGES = ("report", "plot")
WRITE_FOLDERS = ("evaluate",)
"""These commands' `--out` may be a folder, so they check it themselves."""
WRITTEN_ARGUMENTS = {"dump": "file", "predictions": "file", "graphml": "file", "kgx": "folder"}
"""By command."""


def _check_paths(command: Callable[..., None], values: dict[str, Any]) -> None:
    names = (*OUTPUTS, WRITTEN_ARGUMENTS.get(command.__name__))
    outputs = {name: value for name, value in values.items() if name in names and isinstance(value, Path)}
    for name, path in outputs.items():
        if name == "metrics" or command.__annotations__[name] == OutOption:
            from mirgraph.reports.tables import check_table_path

            check_table_path(path)
        elif name in PAGES:
            check_page_path(path)
        elif name == "folder":
            check_folder(path)
        elif command.__name__ not in WRITE_FOLDERS:
            check_destination(path)
    others = [value if isinstance(value, list) else [value] for name, value in values.items() if name not in outputs]
    distinct_paths(outputs.values(), [each for listed in others for each in listed if isinstance(each, str | Path)])


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**values: Any) -> None:
        with showing_progress():
            _check_paths(command, values)
            command(**values)

    return run


def guard_commands(app: typer.Typer) -> None:
    for command in app.registered_commands:
        assert command.callback is not None
        command.callback = _guarded(command.callback)
    for group in app.registered_groups:
        assert group.typer_instance is not None
        guard_commands(group.typer_instance)
