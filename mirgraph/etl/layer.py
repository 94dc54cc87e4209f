"""The contract of a layer, and the accounting of rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mirgraph.etl.library import Library
from mirgraph.etl.names.resolution import Resolution
from mirgraph.graph.catalog import DataSet
from mirgraph.graph.schema import EdgeKind, NodeKind


class Ledger:
    """Follows a data set's rows, so that rows read = kept + merged + rejected."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.read = len(rows)
        self.rows = rows.drop(columns="reason", errors="ignore")
        """Those still kept. Layers add columns to it."""
        self.merged = 0
        self.linked: int | None = None
        """How many of the kept rows are of use, if that can be fewer than all."""
        self.notes: list[str] = []
        self._columns = list(self.rows.columns)
        self._rejected: list[pd.DataFrame] = []
        self._remarks: list[pd.DataFrame] = []
        if "reason" in rows:
            self.reject(rows["reason"] != "", rows["reason"])

    def reject(self, mask: Any, reason: str | pd.Series) -> None:
        if mask.any():
            self._rejected.append(self._listed(mask, reason))
            self.rows = self.rows[~mask]

    def remark(self, mask: Any, reason: str | pd.Series) -> None:
        """List rows in the report although they are kept."""
        self._remarks.append(self._listed(mask, reason))

    def merge(self, *keys: str) -> pd.DataFrame:
        """Count rows that repeat these columns as merged. Returns all rows not rejected, merged ones included."""
        self.merged = int(self.rows.duplicated(list(keys)).sum())
        return self.rows

    @property
    def kept(self) -> int:
        return len(self.rows) - self.merged

    @property
    def rejected(self) -> pd.DataFrame:
        return self._joined(self._rejected)

    @property
    def remarks(self) -> pd.DataFrame:
        return self._joined(self._remarks)

    def _listed(self, mask: Any, reason: str | pd.Series) -> pd.DataFrame:
        rows = self.rows.loc[mask, self._columns]
        return rows.assign(reason=reason if isinstance(reason, str) else reason[mask].astype("str"))

    def _joined(self, frames: list[pd.DataFrame]) -> pd.DataFrame:
        columns = list(dict.fromkeys(["file", "line", "reason", *self._columns]))
        return (pd.concat(frames).sort_index() if frames else pd.DataFrame()).reindex(columns=columns)


@dataclass
class Built:
    tables: dict[NodeKind | EdgeKind, pd.DataFrame] = field(default_factory=dict)
    ledgers: dict[str, Ledger] = field(default_factory=dict)
    """By data set id."""

    def ledger(self, library: Library, dataset: DataSet) -> Ledger:
        self.ledgers[dataset.id] = Ledger(library.table(dataset, "rows"))
        return self.ledgers[dataset.id]


@dataclass(frozen=True)
class Layer:
    """A part of the graph, which is a function of its data sets and of the sources that it `uses`, and nothing else."""

    name: str
    kinds: tuple[NodeKind | EdgeKind, ...]
    build: Callable[[Sequence[DataSet], Library], Built]
    uses: tuple[str, ...] = ()

    def part(self, dataset: DataSet) -> str:
        """Data sets with a "group", such as a study's, form a part of their own."""
        return f"{self.name}:{dataset.details['group']}" if "group" in dataset.details else self.name


def mapped(column: pd.Series, function: Callable[[Any], Any]) -> pd.Series:
    """`function` of each cell, called once for each distinct value. The result is categorical."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    results = pd.Categorical([function(value) for value in values.tolist()])
    return pd.Series(results.take(codes), index=column.index)


def edges(frame: pd.DataFrame, start: str, end: str) -> pd.DataFrame:
    """The distinct pairs of two columns, as an edge table."""
    return pd.DataFrame({"start": frame[start], "end": frame[end]}).dropna().drop_duplicates()


def _distinct(numbers: np.ndarray) -> np.ndarray:
    """As `np.unique`, which hashes, and so on millions of numbers takes many times the time and memory."""
    numbers = np.sort(numbers)
    return np.concatenate([numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]]])


class Pairs:
    """Rows grouped into one edge for each distinct (start, end)."""

    def __init__(self, rows: pd.DataFrame, start: str, end: str) -> None:
        (cells, starts), (places, ends) = pd.factorize(rows[start]), pd.factorize(rows[end])
        width = max(len(ends), 1)
        cells *= width
        cells += places
        codes = _distinct(cells)
        self.group = np.searchsorted(codes, cells).astype(np.int32)
        self.frame = pd.DataFrame(
            {
                "start": pd.Categorical.from_codes(codes // width, pd.Index(starts).astype("str")),
                "end": pd.Categorical.from_codes(codes % width, pd.Index(ends).astype("str")),
            }
        )

    def lists(self, column: pd.Series, mask: Any = None) -> pd.Series:
        """Each pair's sorted, distinct values of a column. With `mask`, a pair with no such row has no list."""
        chosen = slice(None) if mask is None else np.asarray(mask)
        codes, values = pd.factorize(column[chosen])
        values = pd.Index(values.tolist())
        order = values.argsort()
        valid = codes >= 0
        width = max(len(values), 1)
        cells = np.argsort(order)[codes[valid]]
        cells += self.group[chosen][valid] * np.int64(width)
        cells = _distinct(cells)
        offsets = np.searchsorted(cells, np.arange(len(self.frame) + 1) * width).astype(np.int32)
        items = pa.array(values[order].tolist(), None if len(values) else pa.string()).take(cells % width)
        absent = None if mask is None else pa.array(~self.largest(mask))
        return pd.Series(pd.arrays.ArrowExtensionArray(pa.ListArray.from_arrays(offsets, items, mask=absent)))

    def largest(self, column: Any) -> np.ndarray:
        values = np.asarray(column)
        result = np.zeros(len(self.frame), values.dtype)
        np.maximum.at(result, self.group, values)
        return result


def split(column: pd.Series) -> pd.Series:
    """Text joined by "|", as lists."""
    return pd.Series([text.split("|") if text else [] for text in column.tolist()], column.index, dtype=object)


def link(ledger: Ledger, target: str, column: str, resolve: Callable[[str], Resolution]) -> None:
    """Put the id of each row's name in the column `target`, and reject the rows that have none."""
    problems = mapped(ledger.rows[column], lambda name: resolve(name).problem)
    ledger.reject(problems != "", problems)
    ledger.rows[target] = mapped(ledger.rows[column], lambda name: resolve(name).id)


def pubmed_ids(text: str) -> tuple[int, ...]:
    """The PMIDs in a cell, which a spreadsheet may have written as 17965831.0 or 17,965,831."""
    if text.isdecimal() and len(text) < 10:
        return (int(text),) if int(text) else ()
    text = re.sub(r"\b\d{1,3}([,. '])\d{3}(\1\d{3})?\b", lambda match: re.sub(r"\D", "", match[0]), text)
    if exponent := re.fullmatch(r"\d[.,](\d+)[eE]\+?(\d+)", text):
        # A spreadsheet may have rounded the last digits away, and a wrong PMID is worse than none.
        text = f"{float(text.replace(',', '.')):.0f}" if len(exponent[1]) >= int(exponent[2]) - 1 else ""
    if "/" in text:
        return ()  # A DOI.
    return tuple(dict.fromkeys(n for digits in re.findall(r"(?<![\d.])\d{1,9}(?!\d)", text) if (n := int(digits))))


def with_pmids(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, once for each PMID in their column "pmid", which becomes a number; missing if there is none."""
    codes, texts = pd.factorize(rows["pmid"])
    lists = pa.array([pubmed_ids(text) or (0,) for text in texts.tolist()], pa.list_(pa.int32())).take(codes)
    numbers = lists.flatten().to_numpy()
    rows = rows if len(numbers) == len(rows) else rows.iloc[lists.value_parent_indices().to_numpy()]
    return rows.assign(pmid=pd.arrays.IntegerArray(numbers.copy(), numbers == 0)).reset_index(drop=True)


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """`concat` that keeps categorical columns small."""
    if len(frames) == 1:
        return frames[0].reset_index(drop=True)
    tables = [pa.Table.from_pandas(frame, preserve_index=False) for frame in frames if len(frame)]
    if not tables:
        return frames[0]
    return pa.concat_tables(tables, promote_options="permissive").to_pandas()
