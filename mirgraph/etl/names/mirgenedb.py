"""MirGeneDB's names, as miRBase's hairpins and matures."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from mirgraph.etl.names.mirnas import MiRNANames
from mirgraph.etl.names.resolution import Resolution

RULE = "MirGeneDB name"


def _key(name: str) -> str:
    """Variants (-v1, -v2) are cuts of one hairpin, which miRBase does not tell apart."""
    gene, _, part = re.sub(r"-v\d+", "", name.lower()).partition("_")
    return f"{gene}_{part if part in ('5p', '3p') else 'pre'}"


class MirGeneDBNames:
    def __init__(self, rows: pd.DataFrame | None, mirnas: MiRNANames) -> None:
        self.loaded = rows is not None
        self._mirnas = mirnas
        self._meanings: dict[str, str] = {}
        for name, meaning in [] if rows is None else rows.loc[rows["reason"] == "", ["name", "mirbase"]].to_numpy():
            self._meanings[_key(name)] = self._meanings.get(_key(name)) or meaning

    def names(self) -> list[str]:
        """Those that miRBase would spell otherwise: the ones with a paralogue's number."""
        return [name.removesuffix("_pre") for name in self._meanings if re.search(r"-[po]\d", name)]

    def entry(self, name: str) -> Resolution:
        """What one name of MirGeneDB is in miRBase."""
        key = _key(name)
        if not key.startswith("hsa-"):
            return Resolution("not a human miRNA")
        if not self.loaded or not self._mirnas.loaded:
            return Resolution(f"{'miRBase' if self.loaded else 'MirGeneDB'} is not loaded")
        if key not in self._meanings:
            return Resolution("not in the loaded release of MirGeneDB")
        # An arm that miRBase lacks still belongs to its miRNA.
        for meaning in (self._meanings[key], self._meanings.get(_key(key.partition("_")[0]))):
            if meaning and (found := self._mirnas.resolve(meaning, mature=False)).mirna:
                is_exact = meaning == self._meanings[key]
                return replace(found, rule=RULE) if is_exact else self._mirnas.node(found.mirna, RULE)
        return Resolution("in MirGeneDB, but not in miRBase")

    def resolve(self, names: Sequence[str]) -> Resolution:
        """Pipelines merge the names of loci that give the same sequence. miRBase has one mature for them."""
        found = [self.entry(name) for name in names]
        return found[0] if len({each.id for each in found}) == 1 else self._mirnas.merged(found, names)
