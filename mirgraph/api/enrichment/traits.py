"""What random lists are matched on: how well studied and how abundant each miRNA or gene is."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from mirgraph.errors import InputError
from mirgraph.graph import questions
from mirgraph.graph.lookups import PREDICTED, predicted_targets
from mirgraph.graph.store import Graph

MILLION = 1e6
KNOWN = "known"
TARGET_SOURCES = {KNOWN: "mirtarbase", PREDICTED: "targetscan", "both": "targetscan"}


def read_levels(path: str | Path, kind: str) -> pd.Series:
    """The mean level of each "mirna" or "gene" that an expression table detects, on a linear scale, by its name."""
    from mirgraph.api.etl.measurements import parse_study

    study = parse_study(path)[0]
    if (assay := study.mirnas if kind == "mirna" else study.genes) is None:
        raise InputError(f"{path} has no levels of {kind.replace('mirna', 'miRNA')}s. Give the table behind the list.")
    if assay.scale == "linear":
        return assay.values.mean().loc[lambda levels: levels > 0]
    logged = assay.log_levels().mean().dropna()
    return 2 ** (logged - logged.min())


class Traits:
    """Reads each table once, when it is first needed. A source that is not loaded gives a trait of 0 to all."""

    def __init__(self, graph: Graph, targets: str = KNOWN) -> None:
        """`targets` is one of TARGET_SOURCES."""
        self.graph, self.source_of_targets, self._targets = graph, TARGET_SOURCES[targets], targets

    @cached_property
    def arms(self) -> pd.DataFrame:
        """mirna and mature (an accession)."""
        return questions.arms(self.graph)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        return questions.profiles(self.graph)

    @cached_property
    def annotations(self) -> pd.DataFrame:
        return questions.annotations(self.graph)

    @cached_property
    def _target_edges(self) -> pd.DataFrame:
        tables = [] if self._targets == PREDICTED else [questions.arm_targets(self.graph)]
        if self._targets != KNOWN:
            tables.append(predicted_targets(self.graph).assign(strong=False))
        edges = tables[0] if len(tables) == 1 else pd.concat(tables).drop_duplicates(["mature", "gene"])
        return edges.rename(columns={"mature": "mirna"})

    def targets(self, level: str) -> pd.DataFrame:
        """mirna, gene and strong. At the level "mature", `mirna` is an arm's accession."""
        if level == "mature":
            return self._target_edges
        return self._target_edges.rename(columns={"mirna": "mature"}).merge(self.arms).drop(columns="mature")

    @cached_property
    def _of_mirnas(self) -> pd.DataFrame:
        papers = questions.reported(self.graph).groupby("mirna")["papers"]
        abundance = (MILLION * self.profiles / self.profiles.sum()).mean(axis=1)
        return pd.DataFrame({"diseases": papers.size(), "papers": papers.sum(), "abundance": abundance}, dtype=float)

    def of(self, level: str, *, targets: bool = False) -> pd.DataFrame:
        """A row for each "mirna", "mature" or "gene". With `targets`, miRNAs have their number of strong ones too."""
        if level == "gene":
            # CLIP finds most targets, and finds them in abundant transcripts.
            counts = {"annotations": self.annotations["gene"], "regulators": self._target_edges["gene"]}
            return pd.DataFrame({name: genes.value_counts() for name, genes in counts.items()}, dtype=float)
        traits = self._of_mirnas
        if level == "mature":
            traits = self.arms.join(traits, on="mirna").drop(columns="mirna").groupby("mature").max()
        elif not targets:
            return traits
        # Both arms have their gene's traits. Strong targets tell the studied arm from the other.
        rows = self.targets(level)
        strong = rows[rows["strong"]].groupby("mirna")["gene"].nunique().rename("strong")
        return traits.join(strong, how="outer")
