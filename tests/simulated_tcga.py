"""Simulated patients in the layouts of TCGA's files."""

import numpy as np
import pandas as pd

from mirgraph.etl.simulation.case_control import counts
from mirgraph.etl.simulation.world import World

PAIRS = 6
SITES = {"COAD": "Z1", "READ": "Z2"}


def reads(cancer):
    """Arms x aliquots. READ has no normals."""
    table = counts(World(), "Colonic Neoplasms", cancer, PAIRS)
    kinds = {"T": "01", "N": "11"}
    table.columns = [f"TCGA-{SITES[cancer]}-S0{name[1:]}-{kinds[name[0]]}A-11R-0000-13" for name in table.columns]
    return table if cancer == "COAD" else table.iloc[:, :PAIRS]


def xena_files():
    """The table of levels and that of outcomes, which lists tumours only."""
    table = pd.concat(map(reads, SITES), axis=1).rename(columns=lambda name: name[:15]).rename_axis("sample")
    tumours = table.columns[table.columns.str.endswith("01")]
    outcomes = {
        "sample": tumours,
        "_PATIENT": tumours.str[:12],
        "cancer type abbreviation": np.repeat(list(SITES), PAIRS),
        "OS": np.arange(len(tumours)) % 2,
        "OS.time": 100 * (1 + np.arange(len(tumours))),
        "Redaction": "",
    }
    levels = np.log2(1 + table / table.sum() * 1e6).to_csv(sep="\t", float_format="%.2f")
    return {"levels.xena": levels, "outcomes": pd.DataFrame(outcomes).to_csv(sep="\t", index=False)}
