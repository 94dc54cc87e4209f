"""What was measured on one disease. Use these in a function that `reads`."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirgraph.algorithms.comparison.materials import TISSUE
from mirgraph.algorithms.shortlist.expectation import Evidence, Expectation
from mirgraph.algorithms.shortlist.profiles import main_features
from mirgraph.algorithms.shortlist.replication import replicated_direction
from mirgraph.api.runs.materials import own_materials
from mirgraph.graph import measured
from mirgraph.graph.client import Client
from mirgraph.graph.known import Record

CHANGE_COLUMNS = [
    *("mirna", "comparison", "disease", "material", "own", "feature", "arm"),
    *("log2_fold_change", "se", "p", "fdr", "changed", "cases", "controls"),
]


@dataclass(frozen=True, eq=False)
class Findings:
    """Of one disease and material."""

    expected: Expectation | None
    doubtful: set[str]
    used: pd.DataFrame
    """The comparisons that speak of the disease. Each is its `own`, or of a related disease of some `nearness`."""
    rows: pd.DataFrame
    """The main feature of each miRNA in each comparison of the material."""

    def changes(self, mirnas: Collection[str] | None = None) -> pd.DataFrame:
        """CHANGE_COLUMNS, of these miRNAs in the comparisons that were `used`, or of all miRNAs in its own.

        `changed` is 1 or -1 where a comparison found the miRNA up or down.
        """
        used = self.used[self.used["own"]] if mirnas is None else self.used
        is_meant = self.rows["comparison"].isin(used["comparison"])
        rows = self.rows[is_meant if mirnas is None else is_meant & self.rows["mirna"].isin(mirnas)].merge(used)
        rows["changed"] = replicated_direction(rows["log2_fold_change"].to_numpy(float), rows["p"].to_numpy(float))
        rows = rows.sort_values(["mirna", "nearness", "comparison"], ascending=[True, False, True], ignore_index=True)
        return rows[CHANGE_COLUMNS]


def read_findings(client: Client, comparisons: pd.DataFrame, record: Record, disease: str, material: str) -> Findings:
    comparisons = comparisons[comparisons["material"] == material]
    tables = {
        "comparisons": comparisons,
        "changes": main_features(measured.changes(client, comparisons["comparison"].tolist())),
        "disease_parents": record.hierarchy,
        "tumours": measured.tumours(client),
        "doubtful": measured.doubtful(client),
    }
    expected = Evidence.of(tables, material).expect(disease)
    is_own = comparisons["comparison"].isin(expected.own["comparison"] if expected else [])
    used = comparisons.drop(columns=["samples", "weights"]).assign(
        own=is_own,
        nearness=comparisons["disease"].map(expected.lenders if expected else {}).astype(float).mask(is_own, np.inf),
        disease=comparisons["disease"].map(record.names),
    )
    used = used.dropna(subset="nearness").astype({"cases": "Int64", "controls": "Int64"})
    return Findings(expected, set(tables["doubtful"]["mirna"]), used, tables["changes"])


def read_pair(client: Client, record: Record, mirna: str, disease: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The change to expect in each material that speaks of the pair, and the comparisons behind it."""
    comparisons = measured.comparisons(client)
    expected, changes = [], []
    for material in dict.fromkeys([*own_materials(comparisons, record, [disease]), TISSUE, *comparisons["material"]]):
        found = read_findings(client, comparisons, record, disease, material)
        if found.expected and mirna in found.expected.table.index:
            expected.append({"material": material, **found.expected.table.loc[mirna]})
            changes.append(found.changes([mirna]))
    columns = [
        "material",
        "direction",
        "log2_fold_change",
        "low",
        "high",
        "chance",
        "comparisons",
        "patients",
        "related",
    ]
    behind = pd.concat(changes, ignore_index=True) if changes else pd.DataFrame(columns=CHANGE_COLUMNS)
    return pd.DataFrame(expected, columns=columns), behind
