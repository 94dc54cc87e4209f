"""What was measured on one disease. Use these in a function that `reads`."""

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
    changes: pd.DataFrame
    """CHANGE_COLUMNS, for each miRNA in each comparison that speaks of the disease. It is the disease's `own`, or a
    related one's. `changed` is 1 or -1 where it found the miRNA up or down."""
    doubtful: set[str]


def read_findings(client: Client, comparisons: pd.DataFrame, record: Record, disease: str, material: str) -> Findings:
    comparisons = comparisons[comparisons["material"] == material]
    tables = {
        "comparisons": comparisons,
        "changes": measured.changes(client, comparisons["comparison"].tolist()),
        "disease_parents": record.hierarchy,
        "tumours": measured.tumours(client),
        "doubtful": measured.doubtful(client),
    }
    expected = Evidence.of(tables, material).expect(disease)
    used = comparisons.assign(own=False)[:0]
    if expected is not None:
        is_own = comparisons["comparison"].isin(expected.own["comparison"])
        used = comparisons.assign(own=is_own)[is_own | comparisons["disease"].isin(expected.lenders.index)]
    rows = main_features(tables["changes"].merge(used.drop(columns=["samples", "weights"])))
    rows = rows.assign(
        changed=replicated_direction(rows["log2_fold_change"].to_numpy(float), rows["p"].to_numpy(float)),
        nearness=rows["disease"].map(expected.lenders if expected else {}).astype(float).mask(rows["own"], np.inf),
        disease=rows["disease"].map(record.names),
    ).astype({"cases": "Int64", "controls": "Int64"})
    rows = rows.sort_values(["mirna", "nearness", "comparison"], ascending=[True, False, True], ignore_index=True)
    return Findings(expected, rows[CHANGE_COLUMNS], set(tables["doubtful"]["mirna"]))


def read_pair(client: Client, record: Record, mirna: str, disease: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The change to expect in each material that speaks of the pair, and the comparisons behind it."""
    comparisons = measured.comparisons(client)
    expected, changes = [], []
    for material in dict.fromkeys([*own_materials(comparisons, record, [disease]), TISSUE, *comparisons["material"]]):
        found = read_findings(client, comparisons, record, disease, material)
        if found.expected and mirna in found.expected.table.index:
            expected.append({"material": material, **found.expected.table.loc[mirna]})
            changes.append(found.changes[found.changes["mirna"] == mirna])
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
