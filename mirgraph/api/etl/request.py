"""One source's part in a load: its files, and what the user said of them."""

import gc
import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from mirgraph.errors import InputError
from mirgraph.etl.downloads.cache import cache_folder
from mirgraph.etl.reading.cells import some
from mirgraph.etl.reading.session import Reading, reading
from mirgraph.etl.reading.streams import check_size
from mirgraph.etl.registry import get_source
from mirgraph.etl.source import Parsed, Source
from mirgraph.graph.catalog import DataSet, Details
from mirgraph.progress import counted, stage

log = logging.getLogger(__name__)
NAMED_FILES = 8
# Each takes up to some 600 MB.
MOST_READERS = 3


@dataclass
class Request:
    """A source's files, and the options of its parser."""

    source: Source
    paths: list[Path]
    options: dict[str, Any] = field(default_factory=dict)
    encoding: str | None = None
    columns: Sequence[str] = ()
    """Each `--column ROLE=NAME`."""
    details: Details = field(default_factory=Details)
    """Further ones than the parser finds."""
    checksums: dict[Path, str] = field(init=False)
    readings: list[Reading] = field(init=False, default_factory=list)
    outcome: list[Parsed] | InputError | None = field(init=False, default=None)
    """What `parse_together` has found."""

    def __post_init__(self) -> None:
        accepted = self.source.options
        for name in self.options.keys() - accepted.keys():
            takes = ", ".join(f"--{each.replace('_', '-')}" for each in accepted if accepted[each].kind) or "none"
            raise InputError(f"{self.source.name} has no option --{name.replace('_', '-')}. Its options: {takes}.")
        self.checksums = {}
        for path in [*self.paths, *(value for value in self.options.values() if isinstance(value, Path))]:
            check_size(path, path.stat().st_size)
            with path.open("rb") as file:
                self.checksums[path] = hashlib.file_digest(file, "sha256").hexdigest()

    @property
    def said(self) -> dict[str, Any]:
        """All that the user said of these files."""
        general = {"encoding": self.encoding, "column": list(self.columns)}
        return self.options | {name: value for name, value in general.items() if value}

    @property
    def wording(self) -> str:
        return json.dumps({k: v.name if isinstance(v, Path) else v for k, v in self.said.items()}, sort_keys=True)

    @property
    def downloaded(self) -> bool:
        return self.paths[0].parent == cache_folder(self.source)

    @property
    def names(self) -> str:
        return some((path.name for path in self.paths), NAMED_FILES)

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.paths)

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
        if isinstance(self.outcome, InputError):
            raise self.outcome
        if self.outcome is not None:
            return self.outcome
        log.info("Reading %s: %s", self.source.name, self.names)
        try:
            with stage(f"Reading {self.source.name}"), reading(self.encoding, self.columns) as session:
                self.readings = session.readings
                return self.source.parse(self.paths, **self.options)
        except InputError as error:
            if self.downloaded:
                raise InputError(f"{error} `--refresh` downloads it anew.") from error
            raise
        finally:
            # Arrow keeps what it frees, and each parser's leftovers would add up.
            pa.default_memory_pool().release_unused()

    def dataset(self, parsed: Parsed) -> DataSet:
        files = sorted({(path.name, self.checksums[path]) for path in parsed.files})
        names, checksums = [name for name, _ in files], [checksum for _, checksum in files]
        checksum = checksums[0]
        if len(files) > 1 or self.said:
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
            parsed.details | self.details,
        )


def _parse_apart(source: str, *arguments: Any) -> tuple[list[Parsed] | InputError, list[Reading]]:
    # The parsers make millions of small objects that are no garbage, and this process does nothing else.
    gc.disable()
    request = Request(get_source(source), *arguments)
    try:
        return request.parse(), request.readings
    except InputError as error:
        return error, []
    finally:
        gc.collect()


def parse_together(requests: Sequence[Request]) -> None:
    """Read the files in several processes. Each one's `parse` then has its answer."""
    from joblib.externals.loky import ProcessPoolExecutor, cpu_count

    # With the largest first, the processes end together.
    requests = sorted(requests, key=lambda request: -request.size)
    if (count := min(len(requests), cpu_count(), MOST_READERS)) < 2:
        return
    pool = ProcessPoolExecutor(count)
    try:
        futures = [
            pool.submit(_parse_apart, each.source.name, each.paths, each.options, each.encoding, each.columns)
            for each in requests
        ]
        for request, future in counted(list(zip(requests, futures, strict=True)), "Reading sources"):
            log.info("Reading %s: %s", request.source.name, request.names)
            request.outcome, request.readings = future.result()
    finally:
        pool.shutdown(kill_workers=True)
