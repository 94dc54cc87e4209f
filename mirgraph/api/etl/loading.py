"""Loading sources from files or from their publishers."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from mirgraph import settings
from mirgraph.api.common.arguments import several
from mirgraph.api.etl.checks import Addition
from mirgraph.api.etl.datasets import rehearse, store, store_first
from mirgraph.api.etl.report import Report, listing
from mirgraph.api.etl.request import NAMED_FILES, Request, parse_together
from mirgraph.errors import DownloadError, IncompleteError, InputError
from mirgraph.etl.downloads.cache import data_folder, download_source, files_in
from mirgraph.etl.downloads.geo import SERIES, series_files
from mirgraph.etl.registry import SOURCES, get_source
from mirgraph.etl.source import Parsed, Source
from mirgraph.etl.versions import Origins
from mirgraph.graph.catalog import DataSet, Details
from mirgraph.graph.store import Graph

Paths = str | Path | Iterable[str | Path]
Load = tuple[str, Path, dict[str, Any]]
"""A source with its files and options, or "all" with a data folder."""
LARGE_BYTES = 15_000_000
"""From this size of files, `all` repays the start of further processes: readers, and for a new graph the importer."""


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


@dataclass
class Gathering:
    """Finds and reads the files of one load, and keeps account of what could not be had."""

    folder: Path | None
    refresh: bool
    missing: list[str] = field(default_factory=list)
    """What was asked for, and is not loaded."""
    notes: list[str] = field(default_factory=list)
    tried: set[str] = field(default_factory=set)

    def located(self, source: Source, release: str | None = None) -> list[Path]:
        self.tried.add(source.name)
        local = files_in(self.folder / source.name) if self.folder and not (release and source.downloads) else []
        return local or download_source(source, release, self.refresh, self.missing)

    def one(self, source: Source, files: Paths, options: dict[str, Any], **general: Any) -> Request:
        self.tried.add(source.name)
        paths = []
        for name in several(files):
            is_series = source.name == "expression" and SERIES.fullmatch(str(name)) and not Path(name).exists()
            paths += series_files(source, str(name), self.refresh) if is_series else existing_files(name)
        for name, option in source.options.items():
            if option.kind is Path and name in options:
                options[name] = existing_files(options[name])[0]
        paths = list(dict.fromkeys(paths)) or self.located(source, options.pop("release", None))
        return Request(source, paths, options, **general)

    def everything(self) -> list[Request]:
        folder, requests = self.folder, []
        public = [source for source in map(get_source, SOURCES.names()) if source.public]
        chosen = [source for source in public if (files_in(folder / source.name) if folder else source.downloads)]
        if not chosen:
            raise InputError(f"{folder} has no folder named after a source, such as hmdd/. Check MIRGRAPH_DATA_DIR.")
        for source in chosen:
            try:
                requests.append(Request(source, self.located(source)))
            except DownloadError as error:
                self.missing.append(f"{source.name}: {error}")
        return requests

    def parse(self, request: Request, *, alone: bool) -> list[Parsed]:
        """Unless it is `alone`, a download that turns out to be something else counts as missing."""
        try:
            return request.parse()
        except InputError as error:
            if request.downloaded and not alone:
                self.missing.append(f"{request.source.name}: {error}")
                return []
            if len(request.paths) > 1:
                raise InputError(f"{error} A load is all or nothing, so none of {request.names} was loaded.") from error
            raise

    def prerequisites(
        self, parsed: Sequence[tuple[Request, list[Parsed]]], known: Mapping[str, DataSet]
    ) -> list[tuple[Request, list[Parsed]]]:
        """The missing sources that these need, and those that they need in turn, as far as they can be had."""
        sources = [request.source for request, _ in parsed]
        wanted = [name for source in sources for name in source.needs]
        wanted += [name for _, parts in parsed for part in parts for name in part.needs]
        for name in (name for source in sources for name in source.brings):
            if not settings.offline() or (self.folder and files_in(self.folder / name)):
                wanted.append(name)
        found = []
        for name in wanted:
            if name not in self.tried | {each.source for each in known.values()}:
                try:
                    request = Request(get_source(name), self.located(get_source(name)))
                except DownloadError as error:
                    self.notes.append(f"Loaded without {name}. It is put to use as soon as you load it. {error}")
                else:
                    found.append((request, self.parse(request, alone=False)))
        return [*self.prerequisites(found, known), *found] if found else []


def _roles(request: Request) -> list[str]:
    """How the user's own files were read. Files that were read alike share a line."""
    files: dict[str, list[str]] = {}
    for each in request.readings:
        files.setdefault(each.summary(), []).append(each.path.name)
    lines = [
        f"{names[0]}{f' and {len(names) - 1:,} more files' * (len(names) > 1)}: {summary}"
        for summary, names in files.items()
    ]
    return [] if request.source.public and len(lines) > NAMED_FILES else lines[:NAMED_FILES]


def load(
    graph: Graph,
    source: str,
    files: Paths = (),
    *,
    data_dir: str | Path | None = None,
    mapping: Paths = (),
    refresh: bool = False,
    force: bool = False,
    replace: bool = False,
    dry_run: bool = False,
    encoding: str | None = None,
    column: str | Sequence[str] = (),
    **options: Any,
) -> Report:
    """Load a source, or "all", and the missing sources that it needs, all or nothing.

    Without `files`, they come from `data_dir/SOURCE/` (default: MIRGRAPH_DATA_DIR), else from the publisher. For
    "expression", a GEO accession can stand for them. `refresh` downloads them again, and `force` reads them even if
    unchanged. `replace` lets a different file take the place of a loaded data set. `dry_run` reads the files and
    writes nothing. Each `column` is "ROLE=NAME". `options` go to the source's parser.

    If some downloads fail, the rest is loaded, and the error that follows has its `report`.
    """
    gathering = Gathering(data_folder(data_dir), refresh)
    options = {name: value for name, value in options.items() if value is not None}
    alone = source.lower() != "all"
    if alone:
        if lacking := [name for name in get_source(source).required if not (dry_run or options.get(name))]:
            raise InputError(f"{source} needs {' and '.join(f'--{name}' for name in lacking)}, except with --dry-run.")
        requests = [gathering.one(get_source(source), files, options, encoding=encoding, columns=several(column))]
    elif several(files) or options or encoding or column:
        raise InputError("`all` takes no files or options. Set MIRGRAPH_DATA_DIR to a folder with a folder a source.")
    else:
        requests = gathering.everything()
    if mappings := existing_files(mapping):
        requests.append(Request(get_source("mapping"), mappings))

    report = Report(listing([]))
    if requests:
        report = _load(graph, gathering, requests, alone=alone, force=force, replace=replace, dry_run=dry_run)
    if gathering.missing:
        rest = "The rest was loaded. " if len(report.datasets) and not dry_run else ""
        lines = [f"{rest}These are missing; run the command again to retry them:", *gathering.missing]
        raise IncompleteError("\n  ".join(lines), report)
    return report


def load_together(graph: Graph, loads: Iterable[Load], *, is_new: bool = False) -> Report:
    """Several loads as one change. The option "contrast" of a study is a comparison that comes with it.

    `is_new` says that the server had never run before the caller started it.
    """
    gathering, requests = Gathering(None, refresh=False), []
    for source, path, given in loads:
        if source == "all":
            gathering.folder = path
            requests += gathering.everything()
        else:
            options = dict(given)
            details = Details(contrast=options.pop("contrast")) if "contrast" in options else Details()
            requests.append(gathering.one(get_source(source), path, options, details=details))
    return _load(graph, gathering, requests, alone=False, is_new=is_new)


def _load(
    graph: Graph,
    gathering: Gathering,
    requests: list[Request],
    *,
    alone: bool,
    is_new: bool = False,
    force: bool = False,
    replace: bool = False,
    dry_run: bool = False,
) -> Report:
    # A store that does not exist yet holds nothing, so files can be parsed while the server starts.
    is_new = is_new or (graph.server is not None and not graph.server.has_store)
    is_large = not alone and sum(request.size for request in requests) >= LARGE_BYTES
    if not dry_run and not (is_new and is_large):
        graph.start_early()
    known = {} if is_new else graph.catalog()

    held = {id(request): [] if force or dry_run else request.held_by(known) for request in requests}
    with ThreadPoolExecutor(1) as meanwhile:
        if not is_new and not dry_run:
            # A failure shows when the write prepares the graph again.
            meanwhile.submit(graph.prepare)
        if is_large:
            parse_together([each for each in requests if not held[id(each)]])
        parsed = [(each, [] if held[id(each)] else gathering.parse(each, alone=alone)) for each in requests]
        parsed[:0] = gathering.prerequisites(parsed, known)

    origins, added = Origins(graph.home), []
    for request, parts in parsed:
        earlier = origins.earlier(request.checksums)
        added += [Addition(request.dataset(part), part.tables, earlier, asked=replace) for part in parts]
    if dry_run:
        report = rehearse(None if is_new else graph, added)
    else:
        write = partial(store_first, importing=is_large) if is_new else store
        report = write(graph, added) if added else Report(listing([]))
        for request, _ in parsed:
            origins.remember(request.checksums)

    unchanged = listing([(dataset, "unchanged") for datasets in held.values() for dataset in datasets])
    unchanged = unchanged[~unchanged["dataset"].isin(report.datasets["dataset"])]
    report.datasets = pd.concat([report.datasets, unchanged], ignore_index=True) if added else unchanged
    report.readings = [each for request in requests for each in request.readings]
    report.notes[:0] = [
        *gathering.notes,
        *(line for request in requests if alone for line in _roles(request)),
        *(f"{r.source.name}:{p.name}: {' '.join(p.notes)}" for r, parts in parsed for p in parts if p.notes),
    ]
    return report
