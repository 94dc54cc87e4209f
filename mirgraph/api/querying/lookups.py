"""What the graph knows of miRNAs, genes and diseases: one name, or thousands in one call."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from mirgraph.algorithms import categories, hierarchy
from mirgraph.api.common.arguments import several
from mirgraph.api.common.arms import by_gene_notes
from mirgraph.api.common.names import Names
from mirgraph.errors import InputError
from mirgraph.etl.layer import Pairs
from mirgraph.etl.names.resolution import Resolution
from mirgraph.graph import questions
from mirgraph.graph.lookups import CONTRARY, GRADES, PREDICTED, read_categories, read_reported, read_targets
from mirgraph.graph.schema import DISEASE
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)
TARGET_EVIDENCE = {"any": GRADES} | {name: (name,) for name in ("strong", "weak", PREDICTED, CONTRARY)}
KINDS = (*categories.KINDS, categories.OTHER)
LINK = ["start", "end", "use"]
MANY_GENES = 5
NOTHING = "nothing is recorded"
Queries = str | Iterable[str]


@dataclass
class Lookup:
    table: pd.DataFrame
    """What was found, with the name asked for in the column "query"."""
    unmatched: pd.DataFrame
    """Each name that gave no row: query and reason."""
    notes: list[str] = field(default_factory=list)
    """How to read it."""


@reads
def _lookup(
    graph: Graph,
    kind: str,
    queries: Queries,
    find: Callable[[dict[str, Resolution]], pd.DataFrame],
    *,
    by_gene: bool = False,
) -> Lookup:
    texts = list(dict.fromkeys(several(queries)))

    names = Names(graph)
    found = {text: (names.find if len(texts) == 1 else names.look_up)(kind, text) for text in texts}
    table = find({text: each for text, each in found.items() if each.id and each.kind != "Family"})
    answered = set(table["query"].unique().tolist())
    reasons = [
        (
            text,
            "names a family" if each.kind == "Family" else each.problem or f"{NOTHING} for {each.name}",
        )
        for text, each in found.items()
        if text not in answered
    ]
    result = Lookup(
        table, pd.DataFrame(reasons, columns=["query", "reason"]), by_gene_notes(names, texts) if by_gene else []
    )
    for note in result.notes:
        log.info("%s", note)
    return result


def _asked(pairs: Iterable[tuple[str, str | None]], side: str) -> pd.DataFrame:
    return pd.DataFrame(list(pairs), columns=["query", side], dtype="str")


def _chosen(text: str, option: str, allowed: Collection[str]) -> list[str]:
    """The words of an option that takes several, joined by commas."""
    words = text.lower().replace(",", " ").split()
    if not words or not set(words) <= set(allowed):
        raise InputError(f"{option} must be one or more of {', '.join(allowed)}, not {text!r}.")
    return words


def target_rows(graph: Graph, asked: pd.DataFrame, evidence: str) -> pd.DataFrame:
    """`asked` has query, and start (a mature) or end (a gene). Strong evidence comes first, and predictions last."""
    support = [grade for word in _chosen(evidence, "--evidence", TARGET_EVIDENCE) for grade in TARGET_EVIDENCE[word]]
    if set(support) == {PREDICTED} and not any(each.source == "targetscan" for each in graph.catalog().values()):
        raise InputError("The graph has no predicted targets. Run `mirgraph etl load targetscan`.")
    edges = read_targets(graph, asked, support)
    turn = edges["support"].map({"strong": 0, PREDICTED: 2}).fillna(1)
    edges = edges.assign(turn=turn, papers=edges["pmids"].list.len().fillna(0).astype(int))
    scored = ["score", "isomir"] * (PREDICTED in support)
    order = ["turn", "papers", *scored[:1], "gene"]
    edges = edges.sort_values(order, ascending=[name != "papers" for name in order])
    columns = ["query", "mature", "gene", "gene_id", "support", *scored, "papers", "strong_methods", "sources", "pmids"]
    return asked.merge(edges).rename(columns={"end": "gene_id"})[columns]


@dataclass(frozen=True)
class Filters:
    evidence: str = "any"
    min_papers: int = 0
    validation: bool = False
    kind: str | None = None
    direction: str | None = None

    def __post_init__(self) -> None:
        if self.evidence.lower() not in ("any", "causal"):
            raise InputError(f"--evidence must be any or causal, not {self.evidence!r}.")
        if self.direction is not None and self.direction.lower() not in (categories.UP, categories.DOWN):
            raise InputError(f"--direction must be up or down, not {self.direction!r}.")


def _described(edges: pd.DataFrame, rows: pd.DataFrame, filters: Filters) -> pd.DataFrame:
    """The pairs with their kinds of evidence and directions. A filter also narrows the papers that are counted."""
    rows = rows.assign(kind=categories.kinds(rows["category"]))
    # The directions are those of all papers, so that a filter cannot hide those that disagree.
    for name, circulating in (("in_tissue", False), ("in_circulation", True)):
        edges = edges.join(categories.consensus(rows, LINK, circulating=circulating).rename(name), on=LINK)
    if filters.kind is not None:
        rows = rows[rows["kind"].isin(_chosen(filters.kind, "--kind", KINDS))]
    if filters.direction is not None:
        rows = rows[categories.directions(rows["category"]) == filters.direction.lower()]
    rows = rows.merge(edges[LINK].reset_index(names="edge"))
    pairs = Pairs(rows, "edge", "use")
    places = pairs.frame["start"].astype("str").astype(int).to_numpy()
    edges = edges.assign(kinds=pairs.lists(rows["kind"]).set_axis(places))
    if filters.kind is None and filters.direction is None:
        return edges
    return edges.loc[places].assign(pmids=pairs.lists(rows["pmid"].astype("Int64").replace(0, pd.NA)).set_axis(places))


def reported_rows(graph: Graph, asked: pd.DataFrame, filters: Filters) -> pd.DataFrame:
    edges = read_reported(graph, asked, filters.validation)
    edges = _described(edges, read_categories(graph, asked, filters.validation), filters).sort_index()
    edges = edges.assign(papers=edges["pmids"].list.len(), disease=edges["end"].map(questions.titles(graph, DISEASE)))
    edges = edges[(edges["papers"] >= filters.min_papers) & (edges["causal"] | (filters.evidence.lower() == "any"))]
    table = asked.merge(edges).rename(columns={"start": "mirna", "end": "disease_id"})
    order = pd.factorize(table["query"])[0]
    table = table.assign(order=order).sort_values(["order", "papers"], ascending=[True, False], kind="stable")
    columns = ["query", "mirna", "disease", "disease_id", "papers", "causal", *["use"] * filters.validation]
    return table[[*columns, "datasets", "pmids", "in_tissue", "in_circulation", "kinds"]].reset_index(drop=True)


def mirna_targets(graph: Graph, mirnas: Queries, *, evidence: str = "any") -> Lookup:
    """The genes that miRNAs target.

    `evidence` is any (experiment that supports it), strong, weak, predicted or contrary, or several with commas.
    """

    def find(found: dict[str, Resolution]) -> pd.DataFrame:
        matures = questions.arms_of(graph, [str(each.id) for each in found.values()])
        pairs = ((text, key) for text, each in found.items() for key in matures.get(str(each.id)) or [str(each.id)])
        return target_rows(graph, _asked(pairs, "start"), evidence)

    found = _lookup(graph, "mirna", mirnas, find)
    if PREDICTED not in evidence.lower() and found.unmatched["reason"].str.startswith(NOTHING).any():
        log.info("`--evidence predicted` may have targets for a miRNA that experiments have none for.")
    return found


def gene_mirnas(graph: Graph, genes: Queries, *, evidence: str = "any") -> Lookup:
    """The mature miRNAs that target genes. `evidence` is as in `mirna_targets`."""

    def find(found: dict[str, Resolution]) -> pd.DataFrame:
        return target_rows(graph, _asked(((text, each.id) for text, each in found.items()), "end"), evidence)

    found = _lookup(graph, "gene", genes, find)
    if found.table["query"].nunique() >= MANY_GENES:
        log.info("To rank the miRNAs by how many of these genes they target, use `mirgraph enrich --sets regulators`.")
    return found


def mirna_diseases(
    graph: Graph,
    mirnas: Queries,
    *,
    evidence: str = "any",
    min_papers: int = 0,
    validation: bool = False,
    kind: str | None = None,
    direction: str | None = None,
) -> Lookup:
    """The known diseases of miRNAs. `evidence`: any or causal. `validation` adds the validation sources' pairs.

    `kind`, such as "circulating", and `direction`, "up" or "down", keep only such papers.
    Associations are recorded by gene, as `evidence_by` says, so an arm gets the papers on either arm.
    """
    filters = Filters(evidence, min_papers, validation, kind, direction)

    def find(found: dict[str, Resolution]) -> pd.DataFrame:
        asked = _asked(((text, each.mirna) for text, each in found.items()), "start")
        return reported_rows(graph, asked, filters).assign(evidence_by="gene, not arm")

    return _lookup(graph, "mirna", mirnas, find, by_gene=True)


def disease_mirnas(
    graph: Graph,
    diseases: Queries,
    *,
    descendants: bool = True,
    evidence: str = "any",
    min_papers: int = 0,
    validation: bool = False,
    kind: str | None = None,
    direction: str | None = None,
) -> Lookup:
    """The known miRNAs of diseases and, with `descendants`, of all narrower ones. Filters as in `mirna_diseases`."""
    filters = Filters(evidence, min_papers, validation, kind, direction)

    def find(found: dict[str, Resolution]) -> pd.DataFrame:
        keys = [str(each.id) for each in found.values()]
        below: Sequence[Iterable[str]] = [[key] for key in keys]
        if descendants:
            below = hierarchy.descendants(keys, questions.disease_parents(graph))
        pairs = ((text, key) for text, own in zip(found, below, strict=True) for key in sorted(own))
        return reported_rows(graph, _asked(pairs, "end"), filters)

    return _lookup(graph, "disease", diseases, find)
