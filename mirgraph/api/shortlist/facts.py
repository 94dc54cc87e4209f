"""All that the graph says of each miRNA for one disease and material."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirgraph.algorithms.comparison.materials import CELL_FREE, TISSUE
from mirgraph.algorithms.comparison.red_cells import RED_CELL_MIRNAS
from mirgraph.api.common.names import Names
from mirgraph.api.common.reported import related_for, reported_for
from mirgraph.api.runs.findings import Findings, read_findings
from mirgraph.api.runs.materials import own_materials
from mirgraph.api.shortlist.arms import arms_to_order, atlas_levels
from mirgraph.graph import measured
from mirgraph.graph.known import Record
from mirgraph.graph.prognosis import read_prognosis
from mirgraph.graph.store import Graph, reads

DETECTABLE = 1.0
"""In reads per million."""
PROGNOSTIC_FDR = 0.05
DOUBTFUL, UNDETECTED, RED_CELL = "doubtful", "undetected", "haemolysis"
EXPECTED = {
    "direction": "str",
    **dict.fromkeys(["log2_fold_change", "low", "high", "chance", "level"], "float"),
    "sequenced": "boolean",
    **dict.fromkeys(["comparisons", "patients", "related"], "Int64"),
}


@dataclass(frozen=True, eq=False)
class Facts:
    disease_id: str
    disease: str
    material: str
    other_materials: list[str]
    """In which the disease was compared too."""
    findings: Findings
    lenders: list[str]
    """The names of the related diseases, nearest first."""
    atlas: str
    """What the atlas's levels are of; empty if it has none."""
    judges_standing: bool
    """Whether MirGeneDB is loaded."""
    mirnas: pd.DataFrame
    """By miRNA, for all that the graph has."""


def _levels(table: pd.DataFrame) -> pd.DataFrame:
    """A miRNA may be absent from health and abound in disease, so what patients showed goes before the atlas."""
    in_patients = 2 ** (table["level"] + table["log2_fold_change"].abs() / 2)
    is_in_panel = table["comparisons"].fillna(0).astype(bool) & table["level"].isna()
    return table.assign(
        rpm=in_patients.where(table["sequenced"].fillna(False), table["atlas_rpm"]),
        **{UNDETECTED: (np.fmax(in_patients, table["atlas_rpm"]) < DETECTABLE) & ~is_in_panel},
    )


def _literature(record: Record, disease: str, mirnas: pd.Index) -> pd.DataFrame:
    rows = record.associations.sort_values(["papers", "end"], ascending=[False, True]).groupby("start")
    columns = {
        "known_for": related_for(record, disease, mirnas.to_series()),
        "best_known_for": rows["end"].first().map(record.names).astype("str"),
        "known_diseases": rows.size().reindex(mirnas, fill_value=0),
        "all_papers": rows["papers"].sum().reindex(mirnas, fill_value=0),
    }
    return pd.DataFrame(columns, mirnas)


def _prognosis(graph: Graph, disease: str) -> pd.DataFrame:
    """Each miRNA's clearest hazard ratio, if it passes the FDR."""
    rows = read_prognosis(graph, disease)
    rows = rows[rows["fdr"] < PROGNOSTIC_FDR].drop_duplicates("mirna").set_index("mirna")
    return rows[["hazard_ratio"]].assign(prognosis_in=rows["context"] + ", " + rows["endpoint"])


@reads
def read_facts(graph: Graph, disease: str, material: str | None) -> Facts:
    """With no `material`, it is the one in which most of the disease's patients were measured, or else tissue."""
    names = Names(graph)
    (key, name), record, comparisons = names.disease(disease), Record.read(graph), measured.comparisons(graph)
    materials = own_materials(comparisons, record, [key])
    material = material or (materials[0] if materials else TISSUE)
    findings = read_findings(graph, comparisons, record, key, material)
    expected = findings.expected.table if findings.expected else pd.DataFrame(columns=list(EXPECTED))
    own = findings.changes()
    atlas, place = atlas_levels(graph, record, key, material)

    arms = arms_to_order(graph, own, atlas)
    # A name that miRBase lacks has no arm to order, but may have papers.
    table = arms.reindex(arms.index.union(record.associations["start"].unique()).rename("mirna"))
    table = _levels(table.join(expected.astype(EXPECTED)))
    known = reported_for(graph, record, key, material)
    table = table.join([_literature(record, key, table.index), known, _prognosis(graph, key)]).assign(
        known=table.index.isin(known.index),
        times_up=(own["changed"] > 0).groupby(own["mirna"]).sum(),
        times_down=(own["changed"] < 0).groupby(own["mirna"]).sum(),
        **{
            DOUBTFUL: table.index.isin(findings.doubtful) | table["arm"].isna(),
            RED_CELL: table["arm"].str.lower().isin(RED_CELL_MIRNAS) & (material in CELL_FREE),
        },
    )
    return Facts(
        disease_id=key,
        disease=name,
        material=material,
        other_materials=[each for each in materials if each != material],
        findings=findings,
        lenders=record.names[findings.expected.lenders.index].tolist() if findings.expected else [],
        atlas=place,
        judges_standing=bool(names.library.datasets("mirgenedb")),
        mirnas=table,
    )
