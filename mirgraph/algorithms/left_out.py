"""The count of what an analysis did not use, which a paper must give."""

from collections.abc import Collection
from dataclasses import dataclass, field

import pandas as pd

from mirgraph.algorithms.columns import listed


@dataclass
class LeftOut:
    entries: list[tuple[str, int, int, str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """The same, as sentences."""

    def count(self, what: str, count: int, among: int, reason: str) -> None:
        """`reason` follows "Left out", as in "for having no age"."""
        if count:
            self.entries.append((what, int(count), among, reason, ""))
            self.notes.append(f"Left out {reason}: {count:,} of {among:,} {what}.")

    def name(self, what: str, names: Collection[str], among: int, reason: str) -> None:
        if len(names):
            self.entries.append((what, len(names), among, reason, listed(sorted(names))))
            self.notes.append(f"Left out {reason}: {listed(sorted(names))}.")

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.entries, columns=["what", "count", "of", "reason", "names"])
