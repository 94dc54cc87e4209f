"""The contract of a source: a parser from files to rows, and the layer that puts those rows in the graph."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Union, get_args, get_origin, get_type_hints

import pandas as pd

from mirgraph.errors import InputError
from mirgraph.graph.catalog import Details

if TYPE_CHECKING:
    from mirgraph.etl.layer import Layer


TYPED = (str, Path, int, float, bool)
Release = Annotated[str | None, "The release to download, or that the files are of."]
Sheet = Annotated[str | None, "The sheet of a workbook."]
DecimalMark = Annotated[str | None, "The decimal mark, if the numbers leave doubt."]
Scale = Annotated[str | None, "linear, log or ct."]


@dataclass
class Parsed:
    """One data set, with names as the files write them."""

    name: str
    """A data set replaces the one of the same source and name."""
    files: Sequence[Path]
    tables: dict[str, pd.DataFrame]
    """"rows" has each row read, with the columns file and line, and "reason" if the parser rejects some."""
    release: str = ""
    details: Details = field(default_factory=Details)
    notes: list[str] = field(default_factory=list)
    needs: tuple[str, ...] = ()
    """Sources that this data set needs, beyond those that its source always does."""


@dataclass(frozen=True)
class Download:
    name: str
    """The file's name in the cache."""
    urls: tuple[str, ...]
    """Tried in turn."""
    sha256: str | None = None
    optional: bool = False
    begins: str = ""
    """A pattern for the start of the content, where a publisher is known to send something else."""
    cipher: str | None = None
    """An OpenSSL cipher that the host needs beyond Python's own."""


class Option(NamedTuple):
    kind: type | None
    """None for one that cannot be typed on a command line."""
    help: str


@dataclass(frozen=True)
class Source:
    name: str
    title: str
    licence: str
    citation: str
    parse: Callable[..., list[Parsed]]
    """Takes the list of paths. Its keyword arguments are the source's options; `Annotated` gives each its help."""
    layer: "Layer"
    needs: tuple[str, ...] = ()
    """Loaded first, if they can be had. Rows are linked to them whenever they arrive."""
    brings: tuple[str, ...] = ()
    """Loaded with it, if they can be had."""
    downloads: Callable[[str | None], Sequence[Download]] | None = None
    """The publisher's files for a release, or for the default one."""
    public: bool = True
    """Part of `etl load all`."""
    required: tuple[str, ...] = ()
    """Options that a load needs, and a dry run does not."""

    @property
    def options(self) -> dict[str, Option]:
        hints, options = get_type_hints(self.parse, include_extras=True), {}
        for name in list(inspect.signature(self.parse).parameters)[1:]:
            hint = hints.get(name, str)
            hint, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint, "")
            kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
            options[name] = Option(next((kind for kind in kinds if kind in TYPED), None), str(notes[0]))
        return options


def releases(**choices: Sequence[Download]) -> Callable[[str | None], Sequence[Download]]:
    """`Source.downloads` for fixed releases, of which the first is the default."""

    def choose(release: str | None) -> Sequence[Download]:
        key = next(iter(choices)) if release is None else release.lower()
        if key not in choices:
            key = "v" + key.removeprefix("v").partition(".")[0]
        if key not in choices:
            raise InputError(f"There is no download for the release {release!r}. Choose from: {', '.join(choices)}.")
        return choices[key]

    return choose


def one_file(paths: Sequence[Path], source: str) -> Path:
    if len(paths) > 1:
        raise InputError(f"{source} holds one release, but got {', '.join(p.name for p in paths)}. Name one file.")
    return paths[0]


def joined(parts: Sequence[Parsed]) -> list[Parsed]:
    """Data sets of one name as one, as when a table comes in several files."""
    groups: dict[str, list[Parsed]] = {}
    for part in parts:
        groups.setdefault(part.name, []).append(part)
    for first, *more in groups.values():
        if more:
            first.files = [path for part in (first, *more) for path in part.files]
            first.tables = {
                k: pd.concat([p.tables[k] for p in (first, *more)], ignore_index=True) for k in first.tables
            }
    return [group[0] for group in groups.values()]


def with_reason(rows: pd.DataFrame, reasons: Mapping[str, Any]) -> pd.DataFrame:
    """Mark the rows of each mask as rejected for its reason, unless they have one."""
    reason = rows["reason"].astype("category") if "reason" in rows else pd.Series("", rows.index, dtype="category")
    for text, mask in reasons.items():
        reason = reason.cat.set_categories(reason.cat.categories.union([text])).mask(
            lambda r, m=mask: m & (r == ""), text
        )
    return rows.assign(reason=reason)
