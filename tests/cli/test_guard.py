"""No test here has a graph, so a command that got as far as its work would start a server, and fail the session."""

import inspect
from pathlib import Path
from typing import get_args

import pytest

from mirgraph.cli.guard import OUTPUTS
from mirgraph.cli.main import app


def commands(group):
    yield from (each.callback for each in group.registered_commands)
    for each in group.registered_groups:
        yield from commands(each.typer_instance)


def paths(command):
    """The help of each parameter that is one path."""
    hints = {name: get_args(each.annotation) for name, each in inspect.signature(command).parameters.items()}
    return {name: hint[1].help or "" for name, hint in hints.items() if hint and hint[0] in (Path, Path | None)}


def test_every_option_that_writes_a_file_has_the_name_of_an_output():
    writing = {
        name for each in commands(app) for name, text in paths(each).items() if text.startswith(("Write", "Save"))
    }
    assert writing == set(OUTPUTS)


@pytest.mark.parametrize(
    "line",
    [
        "top glioma --out missing/a.tsv",
        "score --out missing/a.tsv",
        "resolve miR-21 --out missing/a.tsv",
        "lookup targets miR-21 --out missing/a.tsv",
        "report glioma --out missing/a.html",
        "enrich miR-21 --plot missing/a.html",
        "evaluate --out missing/a",
        "export predictions missing/a.tsv",
        "export graphml missing/a.graphml --disease glioma",
        "export kgx list.tsv/a",
        "db dump missing/a.dump",
    ],
)
def test_a_path_that_cannot_be_written_is_refused_before_the_work(cli, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("list.tsv").touch()
    outcome = cli(*line.split())
    assert (outcome.code, outcome.err[:19]) == (1, "Error: Cannot write")


@pytest.mark.parametrize(
    "line",
    [
        "resolve --file list.tsv --out ./list.tsv",
        "lookup targets --file link.tsv --out list.tsv",
        "enrich miR-21 --background list.tsv --out list.tsv",
        "panel predict . --out list.tsv",
        "panel fit --cohort c --outcome o --out a.html --report a.html",
    ],
)
def test_an_output_never_overwrites_another_file_of_its_command(cli, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("list.tsv").write_text("miR-21\n")
    Path("link.tsv").hardlink_to("list.tsv")
    assert "would be overwritten" in cli(*line.split()).err
    assert Path("list.tsv").read_text() == "miR-21\n"
