"""Which of a miRNA's targets fall where it rises, in studies that measured both."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mirgraph.algorithms.anticorrelation import FEWEST_PATIENTS, RankedGenes, one_a_patient
from mirgraph.algorithms.comparison.levels import log2_levels
from mirgraph.algorithms.measurements import Assay, Study
from mirgraph.api.common.arguments import several
from mirgraph.api.common.arms import named_arms
from mirgraph.api.common.names import Names
from mirgraph.api.etl.measurements import study_input
from mirgraph.api.querying.lookups import Lookup, Queries, target_rows
from mirgraph.errors import InputError
from mirgraph.etl.layers.studies import resolve_features
from mirgraph.etl.reading.cells import header_key, some
from mirgraph.graph import measured
from mirgraph.graph.lookups import PREDICTED
from mirgraph.graph.schema import MATURE
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)
SORTS_SAMPLES = re.compile(
    r"tissue|organ\b|source|material|cell.?(type|line)|class|group|condition|disease|diagnosis|cancer|status"
    r"|(sample|tumou?r).?type|histolog",
    re.I,
)
"""The names of characteristics that tell kinds of sample apart."""
SAMPLES_A_LEVEL = 4
"""A characteristic with more levels than this allows describes single samples."""
FDR = 0.05
COLUMNS = [
    "query",
    "mature",
    "gene",
    "gene_id",
    "support",
    "papers",
    "score",
    "r",
    "p",
    "fdr",
    "patients",
    "percentile",
]


@dataclass(frozen=True, eq=False)
class Paired:
    """The samples that have both tables, from all the studies."""

    genes: RankedGenes
    mirnas: pd.DataFrame
    """Log2 levels by an arm's accession or, where a table has no arms, by the `MiRNA`'s name."""
    within: list[str]


def _grouping(study: Study, samples: pd.DataFrame, within: Sequence[str] | None) -> list[str]:
    keys = samples.columns.drop("patient")
    if within is None:
        sorting = (key for key in keys if SORTS_SAMPLES.search(key))
        return [key for key in sorting if 1 < samples[key].nunique() <= len(samples) / SAMPLES_A_LEVEL]
    by_key = dict(zip(map(header_key, keys), keys, strict=True))
    if absent := [key for key in within if header_key(key) not in by_key]:
        raise InputError(f"{study.name} has no characteristic {absent[0]!r}. It has: {some(keys, 30) or 'none'}.")
    return [by_key[header_key(key)] for key in within]


def _levels(assay: Assay, samples: pd.Index, keys: pd.Series) -> pd.DataFrame:
    """Of the features that are high enough to measure. Those with one key are averaged."""
    logs = log2_levels(Assay(assay.values.loc[samples], assay.ids, assay.scale, assay.unit, assay.base)).values
    return logs.T.groupby(keys[logs.columns]).mean().T


def read_paired(names: Names, studies: Sequence[str], within: Sequence[str] | None = None) -> Paired:
    about, genes, mirnas, used = {}, {}, {}, []
    for study in (study_input(names, name)[0] for name in studies):
        if study.genes is None or study.mirnas is None or study.predicted:
            lacking = "genes" if study.genes is None else "miRNAs"
            raise InputError(f"{study.name} has no measured {lacking}. Load both tables under one --study.")
        both = study.genes.values.dropna(how="all").index.intersection(study.mirnas.values.dropna(how="all").index)
        if both.empty:
            raise InputError(f"No sample of {study.name} is in both its tables. Check the samples' names.")
        samples = study.samples.loc[both]
        keys = _grouping(study, samples, within)
        group = [repr((study.name, *row)) for row in samples[keys].fillna("").to_numpy()]
        patient = samples["patient"].astype("str").fillna(both.to_series())
        about[study.name] = pd.DataFrame({"patient": f"{study.name}/" + patient, "group": group})
        found = resolve_features(study.mirnas.values.columns.tolist(), "mirna", names.resolver)
        owners = [each.id if each.kind == MATURE.label else each.mirna for each in found]
        mirnas[study.name] = _levels(study.mirnas, both, pd.Series(owners, study.mirnas.values.columns, "str"))
        genes[study.name] = _levels(study.genes, both, study.genes.ids)
        used += ["study"] * (len(studies) > 1) + keys
    samples = one_a_patient(pd.concat(about))
    if (count := samples["patient"].nunique()) < FEWEST_PATIENTS:
        raise InputError(f"Only {count} patients have both tables and like samples, and it takes {FEWEST_PATIENTS}.")
    return Paired(RankedGenes.of(pd.concat(genes), samples), pd.concat(mirnas), list(dict.fromkeys(used)))


def _own_arms(names: Names, text: str, arms: pd.DataFrame, paired: Paired) -> pd.DataFrame:
    """The arms that a name stands for. A table without arms counts mostly guides, so passengers must be named."""
    if named_arms(names, [text]):
        return arms[arms["accession"] == names.resolver.mirna(text).id].head(1)
    own = arms[arms["mirna"] == names.look_up("mirna", text).mirna]
    return own[own["accession"].isin(paired.mirnas.columns) | own["guide"].ne(False)]


def _tested(graph: Graph, text: str, arms: pd.DataFrame, paired: Paired, evidence: str) -> pd.DataFrame | str:
    """A row for each arm and target, or why there is none."""
    from scipy.stats import false_discovery_control

    tables = []
    for mirna, accession, arm in arms[["mirna", "accession", "arm"]].to_numpy():
        own, whole = (levels for _, levels in paired.mirnas.reindex(columns=[accession, mirna]).items())
        if len(found := paired.genes.against(own.fillna(whole))):
            found = found.assign(percentile=100 * found["r"].rank(pct=True), mature=arm)
            tables.append(found.rename_axis("gene_id").reset_index())
    if not tables:
        return "it is not measured in enough samples"
    rows = target_rows(graph, pd.DataFrame({"query": text, "start": arms["accession"]}), evidence)
    scores = rows.reindex(columns=["score"])["score"].groupby([rows["mature"], rows["gene_id"]]).transform("min")
    rows = rows.assign(score=scores).drop_duplicates(["mature", "gene_id"]).merge(pd.concat(tables))
    if rows.empty:
        return "none of its targets is measured"
    return rows.assign(fdr=false_discovery_control(rows["p"])).sort_values(["p", "r"])[COLUMNS]


def _summary(text: str, rows: pd.DataFrame) -> str:
    passed = (rows["fdr"] <= FDR).groupby(rows["support"]).agg(["sum", "size"])
    passed = passed.loc[sorted(passed.index, key=lambda support: (support == PREDICTED, support))]
    counts = ", ".join(f"{hits:,} of {size:,} {support}" for support, hits, size in passed.itertuples())
    return f"{text}: anti-correlated at an FDR of {FDR:g} are {counts} targets."


@reads
def _correlate(graph: Graph, texts: list[str], studies: list[str], evidence: str, within: list[str] | None) -> Lookup:
    names = Names(graph)
    if len(texts) == 1:
        names.mirna(texts[0])
    paired, arms = read_paired(names, studies, within), measured.arms(graph)
    tables, unmatched = {}, []
    for text in texts:
        found = names.look_up("mirna", text)
        if found.mirna is None:
            unmatched.append((text, found.problem or "names a family"))
        elif isinstance(rows := _tested(graph, text, _own_arms(names, text, arms, paired), paired, evidence), str):
            unmatched.append((text, rows))
        else:
            tables[text] = rows
    table = pd.concat(tables.values(), ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)
    samples = paired.genes.samples
    how = (
        f"within each {' and '.join(paired.within)}"
        if paired.within
        else "as one group; `--within KEY` sets some apart"
    )
    notes = [f"{samples['patient'].nunique():,} patients are compared {how}."]
    if not set(arms["accession"][arms["arm"].isin(table["mature"])]) <= set(paired.mirnas.columns):
        notes.append("The miRNA table has no arms, so an arm's level is that of its whole gene.")
    notes += [_summary(text, rows) for text, rows in tables.items()]
    notes.append(
        "Genes also follow a miRNA through the mix of cells, so a correlation proposes a test and proves none."
    )
    return Lookup(table, pd.DataFrame(unmatched, columns=["query", "reason"]), notes)


def correlate(
    graph: Graph,
    mirnas: Queries,
    studies: str | Sequence[str],
    *,
    evidence: str = "any,predicted",
    within: str | Sequence[str] | None = None,
) -> Lookup:
    """Rank each miRNA's targets by Spearman's r with it, most negative first, in studies that have both tables.

    Samples are compared `within` their study and these characteristics; by default, those that name a tissue or a
    class. `fdr` is over one miRNA's targets, `percentile` is the share of all genes with so low an r, and `score` is
    TargetScan's. `evidence` is as in `mirna_targets`.
    """
    texts, named = list(dict.fromkeys(several(mirnas))), list(dict.fromkeys(several(studies)))
    if not named:
        raise InputError("Name a study with --study. `mirgraph etl list` shows them.")
    found = _correlate(graph, texts, named, evidence, None if within is None else several(within))
    for note in found.notes:
        log.info("%s", note)
    return found
