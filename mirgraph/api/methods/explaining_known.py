"""What is known of a pair already: for the disease itself, a narrower one or a broader one."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from mirgraph.api.common.arms import by_gene_notes
from mirgraph.api.common.names import Names
from mirgraph.graph.known import Record


@dataclass(frozen=True)
class Standing:
    mirna: str
    disease_id: str
    disease: str
    known: set[str]
    """All miRNAs that are known for the disease or a narrower one."""
    broader: dict[str, Any]
    """known_for, known_for_id and known_for_papers; empty if no broader disease has the miRNA."""
    notes: list[str]
    record: Record


def read_standing(names: Names, mirna: str, disease: str) -> Standing:
    """From the names as users type them. Use it in a function that `reads`."""
    own, (key, name), record = names.mirna(mirna), names.disease(disease), Record.read(names.graph)
    pairs, notes = record.known(), by_gene_notes(names, [mirna])
    known = set(pairs["start"][pairs["end"] == key])

    reported = record.associations[record.associations["start"] == own]
    if key in set(reported["end"]):
        notes.append(
            "This association is known. The figures are those that it gets when it is hidden from the features."
        )
    elif own in known:
        # With each of the miRNA's diseases in the miRNA's place, the known pairs show which lie under this one.
        under = replace(record, associations=reported.assign(start=reported["end"])).known()
        best = reported[reported["end"].isin(under["start"][under["end"] == key])].nlargest(1, "papers").iloc[0]
        narrower = _with_papers(record.names[best["end"]], best["papers"])
        notes.append(
            f"This association is known, from a narrower disease: {narrower}. "
            "So it is no candidate, and its rank is where it would stand among them."
        )

    broader = record.broader(pd.DataFrame({"start": [own], "end": [key]})).dropna().to_dict("records")
    for row in broader:
        notes.append(f"It is known for a broader disease: {_with_papers(row['known_for'], row['known_for_papers'])}.")
    return Standing(own, key, name, known, broader[0] if broader else {}, notes, record)


def _with_papers(disease: str, papers: int) -> str:
    return f"{disease} ({papers} paper{'s' * int(papers != 1)})"
