"""What a shortlist says of itself, in plain words."""

from typing import Any

import pandas as pd

from mirgraph.algorithms.shortlist.profiles import distinct_patients
from mirgraph.algorithms.shortlist.replication import NEW_GROUP
from mirgraph.api.shortlist.facts import Facts
from mirgraph.etl.reading.cells import counted

USUAL_LENGTH = 20
MEASURED, RELATED, PAPERS = "measured", "related diseases", "papers"
"""What a candidate rests on."""
VERDICTS = ["replicates", "opposite direction", "studies differ", "no clear change", "not measured"]
GENERIC_SHARE = 0.5
FAMOUS = 2 * USUAL_LENGTH
"""A list from papers is generic if that share of it is among so many of the most published candidates."""
WEAK = 0.25
"""The mean chance below which measurements have found little."""
PILOT = 10
"""Fewer samples a group than this are a pilot."""


def _studies(comparisons: int, patients: int) -> str:
    return counted(comparisons, "comparison") + f" of {patients:,} patients" * bool(patients)


def rests_on(row: Any) -> str:
    """For one row of a shortlist."""
    if row.basis == MEASURED:
        return _studies(row.comparisons, row.patients)
    return counted(row.related, "related disease") if row.basis == RELATED else "papers alone"


def _own(facts: Facts) -> tuple[int, int]:
    """How many comparisons and patients the disease has."""
    expected = facts.findings.expected
    return (len(expected.own), round(distinct_patients(expected.own).sum())) if expected else (0, 0)


def of_candidates(facts: Facts, first: pd.DataFrame) -> str:
    opening, bases = f"{facts.disease}, in {facts.material}.", first["basis"].value_counts()
    if first.empty:
        return f"{opening} Every miRNA that can be ranked is reported for it already. `--known` shows those."
    if not (with_chance := int(first["chance"].count())):
        return f"{opening} These come from papers alone, which tell neither a direction nor a chance of replicating."
    sources = [_studies(*_own(facts))] * (MEASURED in bases)
    sources += [counted(len(facts.lenders), "related disease")] * bool(facts.lenders)
    rest = f" The other {bases[PAPERS]} come from papers alone." if PAPERS in bases else ""
    expected = first["chance"].sum()
    if with_chance == 1:
        outlook = f"the first has a chance of {expected:.0%}"
    else:
        outlook = f"expect about {expected:.0f} of the first {with_chance}"
    return (
        f"{opening} From {' and '.join(sources)}: {outlook} to replicate in a new study of {NEW_GROUP} cases and "
        f"{NEW_GROUP} controls.{rest}"
    )


def of_markers(facts: Facts, rows: pd.DataFrame) -> str:
    opening, counts = f"{facts.disease}, in {facts.material}.", rows["verdict"].value_counts()
    if not (tested := len(rows) - counts.get(VERDICTS[-1], 0)):
        return f"{opening} Papers report {counted(len(rows), 'miRNA')}, and no comparison has tested any."
    replicate, opposite, differ, unchanged = (counts.get(each, 0) for each in VERDICTS[:-1])
    return (
        f"{opening} Of {counted(len(rows), 'reported miRNA')}, {tested:,} were tested in {_studies(*_own(facts))}: "
        f"{replicate} replicate, {opposite} go against the papers' direction, "
        + f"on {differ} the studies differ, " * bool(differ)
        + f"and {unchanged} show no clear change."
    )


def sameness(facts: Facts, first: pd.DataFrame) -> list[str]:
    """A sentence if the list is generic."""
    from_papers = first.index[first["basis"] == PAPERS]
    famous = from_papers.isin(facts.mirnas["all_papers"][~facts.mirnas["known"]].nlargest(FAMOUS).index).sum()
    if famous > GENERIC_SHARE * len(first):
        return [
            f"This list is generic: {famous} of the first {len(first)} are among the most published miRNAs that are "
            "left, and many other diseases get much the same."
        ]
    if (first["basis"] == RELATED).sum() > GENERIC_SHARE * len(first):
        return [
            f"This list is generic: it is what related diseases have in common, above all {facts.lenders[0]}, and "
            "misses what is particular to this one."
        ]
    return []


def advice(facts: Facts, *, for_markers: bool = False) -> list[str]:
    """What else the graph has, and what data would improve the list."""
    comparisons, notes = _own(facts)[0], []
    if not comparisons:
        notes.append(
            f"No study of this disease in {facts.material} is loaded. Even 3 cases and 3 controls would help: load "
            "yours, or a GEO series, with `mirgraph etl load expression`, and run `mirgraph compare`."
        )
    elif not for_markers:
        best = facts.mirnas["chance"][~facts.mirnas["known"]].nlargest(USUAL_LENGTH)
        if best.mean() < WEAK:
            notes.append("Few new candidates show a clear change. A larger study, or another material, may show more.")
        elif facts.findings.expected and facts.findings.expected.own["group"].sum() < PILOT:
            notes.append("So few patients are a pilot. A second study would sharpen the list most.")
    if facts.other_materials:
        notes.append(f"It was also measured in: {', '.join(facts.other_materials)}. `--material` shows those.")
    if not facts.judges_standing:
        notes.append("To keep doubtful miRNAs from the top, run `mirgraph etl load mirgenedb`.")
    if not facts.atlas and not comparisons:
        notes.append(f"No atlas of {facts.material} is loaded, so some of these may be absent from it.")
    return notes
