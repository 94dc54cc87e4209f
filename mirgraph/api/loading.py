"""Loading sources from files or from their publishers."""

import hashlib
import inspect
import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from mirgraph.api.arguments import several
from mirgraph.api.datasets import Report, listing, store
from mirgraph.errors import DownloadError, InputError
from mirgraph.etl.download import cache_folder, data_folder, download_source, files_in
from mirgraph.etl.reading.streams import check_size
from mirgraph.etl.registry import SOURCES, get_source
from mirgraph.etl.source import Parsed, Source
from mirgraph.graph.catalog import DataSet, read_catalog
from mirgraph.graph.store import Graph

log = logging.getLogger(__name__)
Paths = str | Path | Iterable[str | Path]


@dataclass
class Request:
    """A source's files, and the options of its parser."""

    source: Source
    paths: list[Path]
    options: dict[str, Any] = field(default_factory=dict)
    checksums: dict[Path, str] = field(init=False)

    def __post_init__(self) -> None:
        accepted = list(inspect.signature(self.source.parse).parameters)[1:]
        for name in self.options.keys() - set(accepted):
            takes = ", ".join(f"--{each.replace('_', '-')}" for each in accepted if each != "calibration") or "none"
            raise InputError(f"{self.source.name} has no option --{name.replace('_', '-')}. Its options: {takes}.")
        if "samples" in self.options:
            self.options["samples"] = existing_files(self.options["samples"])[0]
        self.checksums = {}
        for path in [*self.paths, *filter(None, [self.options.get("samples")])]:
            check_size(path, path.stat().st_size)
            with path.open("rb") as file:
                self.checksums[path] = hashlib.file_digest(file, "sha256").hexdigest()

    @property
    def wording(self) -> str:
        return json.dumps({k: v.name if isinstance(v, Path) else v for k, v in self.options.items()}, sort_keys=True)

    def held_by(self, catalog: Mapping[str, DataSet]) -> list[DataSet]:
        """The data sets that these very files and options gave, if all are still loaded."""
        files = {(path.name, checksum) for path, checksum in self.checksums.items()}
        own = {d.id: set(zip(d.files, d.file_checksums, strict=True)) for d in catalog.values()}
        found = [
            d
            for d in catalog.values()
            if (d.source, d.request) == (self.source.name, self.wording) and own[d.id] <= files
        ]
        return found if set().union(*(own[d.id] for d in found)) == files else []

    def parse(self) -> list[Parsed]:
        log.info("Reading %s: %s", self.source.name, ", ".join(path.name for path in self.paths[:8]))
        try:
            return self.source.parse(self.paths, **self.options)
        except InputError as error:
            if self.paths[0].parent == cache_folder(self.source):
                raise InputError(f"{error} `--refresh` downloads it anew.") from error
            raise
        finally:
            # Arrow keeps what it frees, and each parser's leftovers would add up.
            pa.default_memory_pool().release_unused()

    def dataset(self, parsed: Parsed) -> DataSet:
        files = sorted({(path.name, self.checksums[path]) for path in parsed.files})
        names, checksums = [name for name, _ in files], [checksum for _, checksum in files]
        checksum = checksums[0]
        if len(files) > 1 or self.options:
            checksum = hashlib.sha256(f"{sorted(checksums)}{self.wording}".encode()).hexdigest()
        source = self.source
        return DataSet(
            source.name,
            parsed.name,
            parsed.release,
            source.licence,
            names,
            checksums,
            self.wording,
            checksum,
            parsed.details,
        )


def existing_files(files: Paths) -> list[Path]:
    """The named files, and those in the named folders."""
    paths = []
    for name in several(files):
        path = Path(name).expanduser()
        found = [path] if path.is_file() else files_in(path)
        if not found:
            raise InputError(
                f"{path} holds no data file." if path.is_dir() else f"There is no file {path}. Check the path."
            )
        paths += found
    return list(dict.fromkeys(paths))


def _located(source: Source, folder: Path | None, refresh: bool, release: str | None = None) -> list[Path]:
    local = files_in(folder / source.name) if folder and not (release and source.downloads) else []
    return local or download_source(source, release, refresh)


def _requests(name: str, files: Paths, folder: Path | None, refresh: bool, options: dict[str, Any]) -> list[Request]:
    paths = existing_files(files)
    if name.lower() != "all":
        source = get_source(name)
        if paths:
            return [Request(source, paths, options)]
        release = options.pop("release", None)
        return [Request(source, _located(source, folder, refresh, release), options)]
    if paths or options:
        raise InputError("`all` takes no files or options. Set MIRGRAPH_DATA_DIR to a folder with a folder a source.")
    public = [source for source in map(get_source, SOURCES.names()) if source.public]
    chosen = [source for source in public if (files_in(folder / source.name) if folder else source.downloads)]
    if not chosen:
        raise InputError(f"{folder} has no folder named after a source, such as hmdd/. Check MIRGRAPH_DATA_DIR.")
    return [Request(source, _located(source, folder, refresh)) for source in chosen]


def _prerequisites(
    parsed: Sequence[tuple[Request, list[Parsed]]],
    present: set[str],
    folder: Path | None,
    refresh: bool,
    notes: list[str],
) -> list[Request]:
    """The missing sources that these need, as far as they can be had."""
    wanted = [
        name for request, parts in parsed for name in (*request.source.needs, *(n for p in parts for n in p.needs))
    ]
    wanted += [name for request, _ in parsed for name in request.source.brings if folder and files_in(folder / name)]
    requests = []
    for name in (name for name in dict.fromkeys(wanted) if name not in present):
        source = get_source(name)
        try:
            requests.append(Request(source, _located(source, folder, refresh)))
        except DownloadError as error:
            notes.append(f"Loaded without {name}. Names are linked as soon as you load it. {error}")
    return requests


def load(
    graph: Graph,
    source: str,
    files: Paths = (),
    *,
    data_dir: str | Path | None = None,
    mapping: Paths = (),
    refresh: bool = False,
    force: bool = False,
    **options: Any,
) -> Report:
    """Load a source, or "all", and the missing sources that it needs, all or nothing.

    Without `files`, they come from `data_dir/SOURCE/` (default: MIRGRAPH_DATA_DIR), else from the publisher.
    `refresh` downloads them again, and `force` reads them even if unchanged. `options` go to the source's parser.
    """
    folder = data_folder(data_dir)
    notes: list[str] = []
    requests = _requests(source, files, folder, refresh, {k: v for k, v in options.items() if v is not None})
    if mappings := existing_files(mapping):
        requests.append(Request(get_source("mapping"), mappings))
    is_new = graph.server is not None and not (graph.server.folder / "data").exists()
    graph.start_early()
    # A store that does not exist yet holds nothing, so files can be parsed while the server starts.
    known = {} if is_new else graph.consistent(lambda: read_catalog(graph))

    held = {id(request): [] if force else request.held_by(known) for request in requests}
    present = {each.source for each in known.values()} | {request.source.name for request in requests}
    with ThreadPoolExecutor(1) as meanwhile:
        if not is_new:
            # A failure shows when the write prepares the graph again.
            meanwhile.submit(graph.prepare)
        parsed = [(request, [] if held[id(request)] else request.parse()) for request in requests]
        needed = _prerequisites(parsed, present, folder, refresh, notes)
        parsed[:0] = [(request, request.parse()) for request in needed]
    added = [(request.dataset(part), part.tables) for request, parts in parsed for part in parts]
    notes += [f"{r.source.name}:{p.name}: {' '.join(p.notes)}" for r, parts in parsed for p in parts if p.notes]

    report = store(graph, added) if added else Report(listing([]))
    unchanged = listing([(dataset, "unchanged") for datasets in held.values() for dataset in datasets])
    unchanged = unchanged[~unchanged["dataset"].isin(report.datasets["dataset"])]
    report.datasets = pd.concat([report.datasets, unchanged], ignore_index=True) if added else unchanged
    report.notes[:0] = notes
    return report
