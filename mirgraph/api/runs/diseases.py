"""The candidate diseases of miRNAs."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mirgraph.algorithms.registry import DEFAULT_METHOD
from mirgraph.api.common.arguments import several
from mirgraph.api.common.arms import by_gene_notes
from mirgraph.api.common.names import Names
from mirgraph.errors import InputError
from mirgraph.etl.names.mirna_syntax import mirgenedb_names, spellings
from mirgraph.graph.known import BROADER, Record
from mirgraph.graph.mirnas import measured_changes, stored_predictions
from mirgraph.graph.runs import Run, read_model, read_runs
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)
FDR = 0.05
SHORTLIST = "shortlist"
ON_REQUEST = ("measured", SHORTLIST)
"""The lists of these methods are shown when they are asked for, or when there is no other."""
PAIR = ["mirna", "disease_id"]


def preference(run: Run) -> tuple[bool, bool]:
    """Where no method is named, the run with the greatest is shown."""
    return run.method == DEFAULT_METHOD, run.method not in ON_REQUEST


def warn_if_stale(changed: Sequence[str]) -> None:
    """`changed` are the data sets that differ from those of the run."""
    if changed:
        log.warning("These predictions are stale: %s changed since. Run `mirgraph score` again.", ", ".join(changed))


def asks_for_mirnas(given: str | Sequence[str]) -> bool:
    """Whether these are names of miRNAs, and not one of a disease."""
    texts = several(given)
    if any(spellings(text) or mirgenedb_names(text) for text in texts):
        return True
    if len(texts) != 1:
        raise InputError('Name one disease, in quotes if it has several words, such as "heart failure"; or miRNAs.')
    return False


def genes_of(names: Names, texts: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The `MiRNA` of each name that has one, and why the others have none. One name alone must have one."""
    if len(texts) == 1:
        return {texts[0]: names.mirna(texts[0])}, {}
    found = {text: names.look_up("mirna", text) for text in texts}
    genes = {text: each.mirna for text, each in found.items() if each.mirna}
    if not genes:
        raise InputError("None of the names is a known miRNA. `mirgraph resolve NAME` shows how names are read.")
    return genes, {text: each.problem or "names a family" for text, each in found.items() if text not in genes}


def _runs(graph: Graph, method: str | None, context: str | None) -> list[Run]:
    """The current runs of one method and context, the widest first."""
    runs = [
        run
        for run in reversed(read_runs(graph))
        if run.diseases
        and (method is None or run.method == method.strip().lower())
        and (context is None or (run.context or "").casefold() == context.casefold())
    ]
    if not runs:
        raise InputError(
            f"There are no such predictions yet. Run `mirgraph score{f' --method {method}' * bool(method)}`."
        )
    chosen = max(runs, key=preference)
    own = [run for run in runs if (run.method, run.context) == (chosen.method, chosen.context)]
    return sorted(own, key=lambda run: -len(run.diseases))


def _scores(graph: Graph, runs: Sequence[Run], mirnas: list[str]) -> pd.DataFrame:
    stored = stored_predictions(graph, runs, mirnas)
    if runs[0].method == DEFAULT_METHOD:
        from mirgraph.algorithms.methods.ensemble.across import across_diseases
        from mirgraph.algorithms.methods.ensemble.trained import Trained
        from mirgraph.api.common.workers import workers

        models = (Trained.from_bytes(model) for run in runs if (model := read_model(graph, run)))
        if trained := next((each for each in models if each.warm), None):
            if unseen := sorted(set(mirnas) - set(trained.mirnas)):
                more = f" and {len(unseen) - 1:,} more" * (len(unseen) > 1)
                log.info("No paper reports %s%s for any disease, so trust its scores less.", unseen[0], more)
            with workers():
                return across_diseases(trained, mirnas).merge(stored.drop(columns="score"), how="left")
    if kept := runs[0].parameters.get("top"):
        log.info("%s stored only each disease's first %d. `mirgraph score --top all` keeps all.", runs[0].method, kept)
    return stored


def _measured(graph: Graph, mirnas: list[str]) -> pd.Series:
    """By pair: its significant changes, as "up in tissue"."""
    rows = measured_changes(graph, mirnas).query("fdr <= @FDR")
    words = pd.Series(np.where(rows["log2_fold_change"] > 0, "up in ", "down in "), rows.index, "str")
    rows = rows.assign(measured=words + rows["material"].astype("str")).drop_duplicates([*PAIR, "measured"])
    return rows.groupby(PAIR)["measured"].agg(", ".join)


def candidate_diseases(
    names: Names, mirnas: list[str], method: str | None = None, context: str | None = None
) -> pd.DataFrame:
    """Every pair of these `MiRNA`s that has a score and is not known. Use it in a function that `reads`."""
    graph, runs = names.graph, _runs(names.graph, method, context)
    warn_if_stale(changed := runs[0].provenance.changed(names.catalog))
    table, record = _scores(graph, runs, mirnas), Record.read(graph)
    pairs = table[PAIR].set_axis(["start", "end"], axis=1)
    table = table.assign(disease=table["disease_id"].map(record.names), **record.broader(pairs))
    table = table[~record.is_known(pairs)].dropna(subset="disease").join(_measured(graph, mirnas), on=PAIR)
    return table.assign(method=runs[0].method, run_id=runs[0].id, stale=bool(changed))


@reads
def top_diseases(
    graph: Graph,
    mirnas: str | Iterable[str],
    *,
    method: str | None = None,
    context: str | None = None,
    limit: int | None = 20,
    by: str = "score",
    new: bool = False,
) -> pd.DataFrame:
    """The `limit` best candidate diseases of each miRNA. The ensemble ranks all diseases, for any miRNA.

    Other methods give the pairs that they stored. `rank_for_disease` is the miRNA's place in a disease's stored list,
    and `measured` its significant changes in that disease's comparisons. `by` and `new` are as in `top`.
    """
    names = Names(graph)
    genes, unmatched = genes_of(names, list(dict.fromkeys(several(mirnas))))
    for text, reason in unmatched.items():
        log.warning("Unmatched: %s (%s)", text, reason)
    for note in by_gene_notes(names, genes, "The scores are"):
        log.info("%s", note)
    table = candidate_diseases(names, list(dict.fromkeys(genes.values())), method, context)
    figures = [name for name in ("score", "specificity") if name in table]
    if by not in figures:
        raise InputError(f"These predictions can be ranked by {' or '.join(figures)}, not by {by!r}.")
    if by == "score" and "specificity" in table:
        log.info("Scores favour much-studied diseases. `--by specificity` ranks by what sets this miRNA apart.")
    table = (table[table["known_for_id"].isna()] if new else table).sort_values(
        [by, "disease"], ascending=[False, True]
    )
    table = table.assign(rank=table.groupby("mirna").cumcount() + 1)
    asked = pd.DataFrame(genes.items(), columns=["query", "mirna"], dtype="str")
    table = asked.merge(table if limit is None else table[table["rank"] <= limit])
    first = ["query", "mirna", "rank", "disease", "disease_id", *figures, "rank_for_disease", "measured", *BROADER]
    return table[[*first, "method", "run_id", "stale"]]
