"""The stored candidates of a disease."""

import logging
from collections.abc import Sequence

import pandas as pd

from mirgraph.algorithms.registry import DEFAULT_METHOD, METHODS
from mirgraph.api.common.arguments import several
from mirgraph.api.common.literature import literature_year
from mirgraph.api.common.names import Names
from mirgraph.api.runs.diseases import asks_for_mirnas, preference, top_diseases, warn_if_stale
from mirgraph.errors import InputError
from mirgraph.graph.runs import Run, read_predictions, read_runs
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)


def method_name(text: str) -> str:
    """A method's name as runs have it."""
    return text.strip().lower()


def _title(run: Run) -> str:
    return run.method + (f" ({run.context})" if run.context else "")


def other_runs(graph: Graph, disease_id: str, shown: Run | None = None) -> list[str]:
    """The methods, besides that of `shown`, whose predictions a disease has."""
    return sorted({_title(run) for run in read_runs(graph) if disease_id in run.diseases and run != shown})


def latest_run(graph: Graph, disease: tuple[str, str], method: str | None = None, context: str | None = None) -> Run:
    """The run to show for a disease (id, name): that of `method` and `context`, the default method's, or the newest."""
    fitting = [
        run
        for run in read_runs(graph)
        if disease[0] in run.diseases
        and (method is None or run.method == method_name(method))
        and (context is None or (run.context or "").casefold() == context.casefold())
    ]
    if not fitting:
        others = ", ".join(other_runs(graph, disease[0]))
        command = f'mirgraph score {f"--method {method} " if method else ""}--disease "{disease[1]}"'
        raise InputError(
            f"{disease[1]} has no stored predictions{' of that kind' if others else ''}. Run `{command}`."
            + (f" It has those of: {others}." if others else "")
        )
    # Studies whose names differ only in letter case are different studies.
    return max(reversed(fitting), key=lambda run: (preference(run), run.context == context))


@reads
def top(
    graph: Graph,
    disease: str | Sequence[str],
    *,
    method: str | None = None,
    context: str | None = None,
    limit: int | None = 20,
    by: str = "score",
    new: bool = False,
) -> pd.DataFrame:
    """A disease's stored candidates: those of `method` and `context`, or of the default method, or of the newest run.

    `known_for` is the nearest broader disease that a candidate is known for, and `new` leaves such candidates out.
    `by="specificity"` ranks by how far a score exceeds what popularity alone predicts.
    Given one or more miRNAs instead, it returns their `top_diseases`.
    """
    if asks_for_mirnas(disease):
        return top_diseases(graph, disease, method=method, context=context, limit=limit, by=by, new=new)
    names = Names(graph)
    key, name = names.disease(several(disease)[0])
    run = latest_run(graph, (key, name), method, context)
    changed, table = run.provenance.changed(names.catalog), read_predictions(graph, run, key)
    log.info("%s (%s), by %s%s, run %s.", name, key, run.method, f" on {run.context}" if run.context else "", run.id)
    if year := literature_year(graph):
        log.info("The loaded literature runs to about %d. A candidate may have been reported since.", year)
    # The default method has no such sentence, and takes long to import.
    if run.method != DEFAULT_METHOD and run.method in METHODS.names() and METHODS.get(run.method).reading:
        log.info("%s", METHODS.get(run.method).reading)
    if others := other_runs(graph, key, run):
        log.info("`--method` shows the lists of: %s.", ", ".join(others))
    warn_if_stale(changed)
    if by != "score" and len(table):
        if by not in table.select_dtypes("number").columns.drop("rank"):
            raise InputError(f"The predictions of {run.method} have no {by!r}. Those of `ensemble` have specificity.")
        table = table.sort_values([by, "rank"], ascending=[False, True], ignore_index=True)
    if new:
        table = table[table["known_for_id"].isna()].reset_index(drop=True)
        if limit is not None and len(table) < limit and run.parameters.get("top"):
            log.info(
                '%d stored candidates are new. `mirgraph score --disease "%s" --top all` has all.', len(table), name
            )
    return table.assign(disease_id=key, disease=name, stale=bool(changed)).iloc[:limit]
