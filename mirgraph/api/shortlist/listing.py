"""The shortlist of a disease: its new candidates, or its reported markers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mirgraph.algorithms.comparison.materials import checked_material
from mirgraph.api.shortlist import wording
from mirgraph.api.shortlist.facts import DOUBTFUL, RED_CELL, UNDETECTED, Facts, read_facts
from mirgraph.api.shortlist.papers import fitted_candidates, stored_candidates
from mirgraph.api.shortlist.wording import MEASURED, PAPERS, RELATED, USUAL_LENGTH, VERDICTS
from mirgraph.errors import InputError
from mirgraph.graph.store import Graph

PROMISING = 0.2
"""A miRNA that is picked by papers alone, or at random, replicates about this often."""
FLAGS = [DOUBTFUL, UNDETECTED, RED_CELL]
FIGURES = ["direction", "fold_change", "log2_fold_change", "low", "high", "chance"]
SUPPORT = ["basis", "rests_on", "comparisons", "changed_in", "patients", "related"]
CONTEXT = ["rpm", "flags", "known_for", "best_known_for", "known_diseases", "hazard_ratio", "prognosis_in"]


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The result of `shortlist`."""

    disease_id: str
    disease: str
    material: str
    table: pd.DataFrame
    """A row for each miRNA, best first. docs/shortlist.md explains the columns."""
    summary: str
    """What the list rests on, and how much of it should replicate."""
    notes: list[str]
    """Whether the list is generic, and what data would improve it."""
    generic: bool
    """Whether many other diseases get much the same list."""
    changes: pd.DataFrame
    """Each listed miRNA's change in each comparison behind it: the disease's `own`, and then those of related ones."""


def _held_back(table: pd.DataFrame) -> pd.Series:
    return table[DOUBTFUL] | table[UNDETECTED]


def _from_papers(graph: Graph, facts: Facts, open_to: pd.DataFrame, wanted: int | None) -> pd.DataFrame:
    """The ensemble's candidates among `open_to`, in its order. Papers tell no direction and no chance."""
    names, is_all = stored_candidates(graph, facts.disease_id)
    if not is_all and (wanted is None or open_to.index[~_held_back(open_to)].isin(names).sum() < wanted):
        names = fitted_candidates(graph, facts.disease_id)
    rows = open_to.loc[[name for name in names if name in open_to.index]]
    return rows.drop(columns=FIGURES, errors="ignore").assign(basis=PAPERS, related=0)


def _candidates(graph: Graph, facts: Facts, table: pd.DataFrame, limit: int | None) -> pd.DataFrame:
    """Papers fill the list only if no study of the disease looked widely, and little else is promising."""
    new, expected = table[~table["known"]], facts.findings.expected
    measured = new[new["chance"].notna()].sort_values("chance", ascending=False, kind="stable")
    promising = measured[measured["chance"] >= PROMISING]
    count = int((~_held_back(promising)).sum())
    is_enough = count >= min(limit or USUAL_LENGTH, USUAL_LENGTH) or (expected and expected.own["whole"].any())
    if not is_enough and table["known_diseases"].any():
        # What the disease's own patients showed to be unchanged is no candidate of papers either.
        open_to = new[~new.index.isin(promising.index) & (new["basis"] != MEASURED)]
        filled = _from_papers(graph, facts, open_to, limit and limit - count)
        measured = pd.concat([promising, filled, measured.drop(promising.index.union(filled.index), errors="ignore")])
    elif expected is None:
        raise InputError(
            f"The graph has neither papers, nor measurements of {facts.disease} in {facts.material}. Run "
            "`mirgraph etl load all`, or compare a study of your own with `mirgraph compare`."
        )
    return measured.iloc[np.argsort(_held_back(measured).to_numpy(), kind="stable")]


def _markers(table: pd.DataFrame) -> pd.DataFrame:
    """The known miRNAs, judged by the disease's own comparisons alone."""
    rows = table[table["known"]]
    tested = rows["comparisons"].astype(float).where(rows["basis"] == MEASURED)
    up, down = (rows[name].astype(float) > tested / 2 for name in ("times_up", "times_down"))
    is_opposite = (up & (rows["reported"] == "down")) | (down & (rows["reported"] == "up"))
    cases = [(up | down) & ~is_opposite, is_opposite, rows["times_up"] + rows["times_down"] > 0, tested > 0]
    rows = rows.assign(verdict=pd.Categorical(np.select(cases, VERDICTS[:-1], VERDICTS[-1]), VERDICTS))
    rows[FIGURES] = rows[FIGURES].where(tested > 0, axis=0)
    rows = rows.assign(basis=rows["basis"].where(tested > 0, PAPERS), papers=rows["papers"].astype(int))
    return rows.sort_values(["verdict", "chance", "papers"], ascending=[True, False, False]).astype({"verdict": "str"})


def _finished(rows: pd.DataFrame, facts: Facts, known: bool) -> pd.DataFrame:
    counts = ["comparisons", "changed_in", "patients", "related"]
    rows = rows.assign(changed_in=rows["times_up"].where(rows["direction"] == "up", rows["times_down"]))
    rows[counts] = rows[counts].fillna(0).astype(int)
    rows = rows.assign(
        rank=np.arange(1, len(rows) + 1),
        rests_on=pd.Series([wording.rests_on(row) for row in rows.itertuples()], rows.index, "str"),
        flags=[np.compress(row, FLAGS).tolist() for row in rows[FLAGS].to_numpy(bool)],
        material=facts.material,
        disease_id=facts.disease_id,
        disease=facts.disease,
    ).reset_index()
    verdict = ["verdict", "papers", "reported"] if known else []
    columns = ["rank", "mirna", "arm", "sequence", *verdict, *FIGURES, *SUPPORT, *CONTEXT]
    return rows[[*columns, "material", "disease_id", "disease"]]


def shortlist(
    graph: Graph, disease: str, *, material: str | None = None, limit: int | None = USUAL_LENGTH, known: bool = False
) -> Shortlist:
    """The miRNAs to order and test next for a disease: the first `limit` (None: all) that no paper reports for it.

    They are ranked by the chance that a new study finds them changed in `material`, by default that in which most of
    the disease's patients were measured. Where too little was measured, the ensemble ranks them from papers. With
    `known`, it lists instead which of the reported markers replicate. Nothing is written.
    """
    if limit is not None and limit < 1:
        raise InputError(f"The length of the list must be 1 or more, or all, not {limit}.")
    facts = read_facts(graph, disease, checked_material(material) if material else None)
    table = facts.mirnas
    table = table.assign(
        fold_change=2 ** table["log2_fold_change"].abs(),
        basis=np.where(table["comparisons"].fillna(0) > 0, MEASURED, RELATED),
    )
    if known:
        rows = _markers(table)
        summary, notes, generic = wording.of_markers(facts, rows), wording.advice(facts, for_markers=True), False
    else:
        rows = _candidates(graph, facts, table, limit)
        first = rows.iloc[:limit].head(USUAL_LENGTH)
        summary, sameness = wording.of_candidates(facts, first), wording.sameness(facts, first)
        notes, generic = [*sameness, *wording.advice(facts)], bool(sameness)
    rows = _finished(rows.iloc[:limit], facts, known)
    changes = facts.findings.changes(rows["mirna"][rows["basis"] != PAPERS].tolist())
    return Shortlist(facts.disease_id, facts.disease, facts.material, rows, summary, notes, generic, changes)
