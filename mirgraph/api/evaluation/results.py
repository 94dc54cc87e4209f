"""Where an evaluation's results may go, and writing them there."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mirgraph.errors import InputError
from mirgraph.files import PAGE_SUFFIXES, check_destination, replacing
from mirgraph.reports.tables import SUFFIXES, check_table_path, write_table

FILE_SUFFIX = re.compile(r"\.[a-z]{2,4}", re.IGNORECASE)
"""Whoever asks for `x.pdf` does not want a folder of that name. `run.2` and `hmdd.v3` are folders."""


def _kind(path: Path) -> str:
    suffix = "" if path.is_dir() else path.suffix.lower()
    return "page" if suffix in PAGE_SUFFIXES else "table" if suffix in SUFFIXES else "folder"


def check_output(path: str | Path) -> Path:
    """Refuse a path that `Evaluation.save` could not write, or where it would replace files that are not its own."""
    path = Path(path)
    if _kind(path) != "folder":
        return check_table_path(path) if _kind(path) == "table" else check_destination(path)
    if not path.is_dir():
        if path.exists() or FILE_SUFFIX.fullmatch(path.suffix):
            raise InputError(
                f"{path} names a file of another kind. Give a folder, or a name that ends in .html or .tsv."
            )
        return check_destination(path)
    if any(path.iterdir()) and not all((path / name).is_file() for name in ("settings.json", "metrics.tsv")):
        raise InputError(f"{path} holds files that no evaluation wrote. Give a new or empty folder.")
    check_destination(path / "report.html")
    return path


def save_results(
    result: Any,
    path: str | Path,
    tables: Sequence[str],
    settings: Mapping[str, Any],
    write_page: Callable[[Path], Path],
) -> Path:
    """`tables` name the result's attributes. A table file gets its `metrics` alone."""
    path = check_output(path)
    if _kind(path) == "table":
        return write_table(result.metrics, path)
    if _kind(path) == "page":
        return write_page(path)
    path.mkdir(exist_ok=True)
    for name in tables:
        write_table(getattr(result, name), path / f"{name}.tsv")
    with replacing(path / "settings.json") as draft:
        draft.write_text(json.dumps(settings, indent=2), encoding="utf-8")
    write_page(path / "report.html")
    return path
