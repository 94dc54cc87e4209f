"""The `mirgraph` command: gathers the command modules, and turns expected failures into messages."""

import atexit
import gc
import importlib
import logging
import os
import pkgutil
import sys
from typing import Annotated

import typer

from mirgraph import cli
from mirgraph.cli.guard import guard_commands
from mirgraph.cli.output import note
from mirgraph.errors import MirgraphError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _module in pkgutil.iter_modules(cli.__path__):
    if _module.name not in ("main", "guard", "output", "source_options", "status_line"):
        app.add_typer(importlib.import_module(f"{cli.__name__}.{_module.name}").app)
guard_commands(app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"mirgraph {version('mirgraph')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Which miRNAs should I study next for this disease, why, and how far can I trust the list?

    Try `mirgraph demo`. Then: `mirgraph etl load all`, and `mirgraph shortlist "liver cancer"`.
    """


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def run(arguments: list[str] | None = None) -> None:
    # Commands make millions of small objects that are no garbage. Collecting as often as usual takes a fifth longer.
    gc.set_threshold(100_000, 50, 100)
    # Nor need they be searched for garbage at exit, which takes a tenth of a second.
    atexit.register(gc.freeze)
    # With one allocator, what Arrow frees serves NumPy too. That takes some 100 MB off the peak of a large load.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    log = logging.getLogger("mirgraph")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="mirgraph")
    except MirgraphError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.strerror}: {error.filename}" if error.filename else str(error))
    except MemoryError:
        _fail("Out of memory. Close other programs, or work on a smaller part of the data.")


def _fail(message: str) -> None:
    if os.environ.get("MIRGRAPH_DEBUG"):
        raise
    note(f"Error: {message}")
    sys.exit(1)
