"""Which families, diseases, tissues, pathways and GO terms a list of miRNAs or genes is enriched in."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from mirgraph.api.common.arguments import several
from mirgraph.api.enrichment.notes import notes_on
from mirgraph.api.enrichment.question import NOUNS, NULLS, Question
from mirgraph.api.enrichment.set_libraries import REGULATORS, SOURCES, Sets, Shelf, chosen_sets, kind_of
from mirgraph.api.enrichment.traits import KNOWN, TARGET_SOURCES, read_levels
from mirgraph.errors import InputError
from mirgraph.graph import questions
from mirgraph.graph.known import read_known
from mirgraph.graph.lookups import PREDICTED
from mirgraph.graph.store import Graph, reads

log = logging.getLogger(__name__)
COLUMNS = ["library", "term", "name", "size", "overlap", "hits", "expected", "fold", "p", "fdr"]


@dataclass
class Enrichment:
    table: pd.DataFrame
    """Every set that was tested, best first within its library: `COLUMNS`, further statistics, and `members`."""
    summary: pd.DataFrame
    """A row for each library: sets, significant, list_size, background and null."""
    unused: pd.DataFrame
    """The names that were not understood or not in the background: name, reason."""
    title: str
    fdr: float
    notes: list[str] = field(default_factory=list)
    """How far to trust it."""
    depleted: bool = False
    """Whether the test was for too few members."""

    def plot(self, path: str | Path) -> Path:
        """Write a self-contained page with a dot plot for each library."""
        from mirgraph.reports.enrichment import write_enrichment

        return write_enrichment(self, path)


def enrich(
    graph: Graph,
    names: str | Iterable[str] = (),
    *,
    disease: str | None = None,
    method: str | None = None,
    context: str | None = None,
    top: int = 50,
    sets: str | Sequence[str] = (),
    gmt: str | Path | Sequence[str | Path] = (),
    background: Iterable[str] | int | None = None,
    measured: str | Path | None = None,
    null: str = "mirnas",
    uniform: bool = False,
    strong_only: bool = False,
    targets: str = KNOWN,
    depleted: bool = False,
    min_size: int | None = None,
    max_size: int | None = None,
    fdr: float = 0.05,
    as_written: bool = False,
) -> Enrichment:
    """Test a list of miRNAs or genes, or the `top` stored candidates of a `disease`, against libraries of sets.

    `sets` names libraries of the graph, and `gmt` names files; with neither, all that are loaded are tested.
    The list is compared with random lists of like fame and abundance, or with evenly drawn ones if `uniform`.
    miRNAs meet sets of genes through their targets, against such random `null` "mirnas", or random "genes".
    `targets` are those "known" from experiments, the "predicted" ones, or "both". A list of genes is also tested
    against each miRNA's targets, in the library "regulators".
    `background` is the names that could have been on the list, or their number. `measured` is the expression table
    behind the list: lists are matched on its levels too, and its names are the default background. `as_written`
    matches names to `gmt` as text, and leaves the graph unopened. That, or a number as the background, leaves nothing
    to match lists on.
    """
    listed = _texts(several(names))
    files = [Path(each) for each in dict.fromkeys(several(gmt))]
    wanted = several(sets)
    among = background if background is None or isinstance(background, int) else _texts(background)
    for valid, problem in (
        (bool(listed) != (disease is not None), "Give either a list of one or more miRNAs or genes, or --disease."),
        # They would pass for Entrez ids.
        (not {"1", "2", "3"} <= set(listed[:5]), "The list holds row numbers. Put the names in the first column."),
        (disease is not None or not (method or context), "--method and --study choose among a --disease's runs."),
        (null in NULLS, f"--null must be {' or '.join(NULLS)}, not {null!r}."),
        (targets in TARGET_SOURCES, f"--targets must be one of {', '.join(TARGET_SOURCES)}, not {targets!r}."),
        (targets == KNOWN or not strong_only, "--strong-only chooses among known targets, so it takes no --targets."),
        (0 < fdr < 1, f"--fdr must be between 0 and 1, not {fdr}."),
        (all(n is None or n >= 1 for n in (top, min_size, max_size)), "--top and set sizes must be 1 or more."),
        (not as_written or (files and listed and not wanted), "--as-written takes a list and --gmt, and no --sets."),
        (
            measured is None or not (as_written or uniform or isinstance(among, int)),
            "--measured matches lists on abundance, so it takes no --as-written, --uniform or --background N.",
        ),
        (len({path.name for path in files}) == len(files), "Two GMT files have the same name. Rename one."),
    ):
        if not valid:
            raise InputError(problem)

    def ask(graph: Graph) -> Enrichment:
        shelf, texts, pool, title = Shelf(graph, targets, strong_only=strong_only), listed, among, ""
        if disease is not None:
            texts, eligible, title = _candidates(graph, disease, method, context, top)
            pool = eligible if among is None else among
        kind = "text" if as_written else kind_of(texts)
        title = f"{'Depletion' if depleted else 'Enrichment'} of {title or f'a list of {len(texts):,} {NOUNS[kind]}'}"
        levels = None if measured is None else read_levels(measured, kind)
        if levels is not None and pool is None:
            pool = levels.index.tolist()
        question = Question(shelf, kind, texts, pool, null, uniform, strong_only, depleted, min_size, max_size, levels)
        chosen = [] if as_written else chosen_sets(kind, wanted)
        own = [shelf.from_file(path, texts, as_written=as_written) for path in files]
        unused = _unused(question, own)
        stored = _stored(question, chosen or ([] if files else list(SOURCES[kind])), asked=bool(chosen))
        return _gather(question, [*stored, *own], unused, title, fdr)

    result = ask(graph) if as_written else reads(ask)(graph)
    if len(result.unused):
        shown = "; ".join(f"{name} ({reason})" for name, reason in result.unused.head(5).to_numpy())
        log.warning("Left out %d of the names: %s%s.", len(result.unused), shown, "; ..." * (len(result.unused) > 5))
    if targets != KNOWN:
        result.notes.append(
            f"{'The' if targets == PREDICTED else 'Some'} targets are predicted from seeds, not tested."
        )
    if disease is not None:
        result.notes.append("Candidates come from known diseases or targets, so such sets describe, not confirm, them.")
    for note in result.notes:
        log.info("%s", note)
    return result


def _texts(names: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(str(name).strip() for name in names) if text]


def _candidates(
    graph: Graph, disease: str, method: str | None, context: str | None, limit: int
) -> tuple[list[str], list[str], str]:
    """A disease's best candidates, the miRNAs that could have been candidates, and the list in words."""
    from mirgraph.api.runs.candidates import top

    best = top(graph, disease, method=method, context=context, limit=limit)
    if best.empty:
        raise InputError(f"{disease} has no candidates left. Run `mirgraph score` again.")
    studied, known = questions.reported(graph), read_known(graph, [best["disease_id"][0]])
    eligible = set(studied["mirna"]) - set(known["start"]) | set(best["mirna"])
    return best["mirna"].tolist(), sorted(eligible), f"the top {len(best)} candidates for {best['disease'][0]}"


def _unused(question: Question, own: Sequence[Sets]) -> pd.DataFrame:
    """The names that no test can use, each with the reason. Refuses a list of nothing else."""
    kind, shelf, rows = question.kind, question.shelf, []
    pool = set(question.keys(kind, question.background)) if isinstance(question.background, list) else None
    for text, key in zip(question.listed, question.keys(kind), strict=True):
        found = None if kind == "text" else shelf.names.look_up(kind, text)
        understood = found is None or (found.id if kind == "gene" else found.mirna)
        # A GMT file may know a name that the graph does not.
        if found and not understood and not any(key in each.library.members for each in own):
            rows.append((text, found.problem or f"names the family {found.name}, not one miRNA"))
        elif pool is not None and key not in pool:
            rows.append((text, "not in the background"))
    if len(rows) == len(question.listed):
        remedy = "`mirgraph resolve NAME` shows how names are read."
        if kind != "text" and not shelf.names.catalog:
            remedy = "The graph is empty: run `mirgraph etl load all`, or try `mirgraph demo`."
        raise InputError(f"None of the names can be used, such as {rows[0][0]!r} ({rows[0][1]}). {remedy}")
    return pd.DataFrame(rows, columns=["name", "reason"])


def _stored(question: Question, names: Sequence[str], *, asked: bool) -> list[Sets]:
    """The graph's libraries. One that is not loaded is an error if it was `asked` for, and else a note."""
    found, absent, targets = [], {}, question.shelf.traits.source_of_targets
    for name in names:
        sets = question.shelf.stored(question.kind, name)
        if sets.library.terms.empty:
            absent[name] = targets if name == REGULATORS else SOURCES[question.kind][name]
        elif (question.kind, sets.level) == ("mirna", "gene") and question.targets.terms.empty:
            absent[name] = targets
        else:
            found.append(sets)
    if absent:
        loads = " and ".join(f"`mirgraph etl load {source}`" for source in dict.fromkeys(absent.values()))
        message = f"The graph has no data to test {', '.join(absent)}. Run {loads}."
        if asked or not found:
            raise InputError(message)
        log.info("%s", message)
    return found


def _gather(question: Question, libraries: Sequence[Sets], unused: pd.DataFrame, title: str, fdr: float) -> Enrichment:
    tables, summary, empty = [], [], []
    for sets in libraries:
        table = question.ask(sets)
        if table.empty or table["list_size"][0] == 0:
            why = "no set is within the size limits" if table.empty else "it covers none of the list"
            empty.append(f"{sets.name} was not tested, as {why}.")
            continue
        shown = question.shelf.shown(sets.level)
        table["members"] = [[shown.get(key, key) for key in keys] for keys in table["members"]]
        titles = table["term"] if sets.titles is None else table["term"].map(sets.titles).fillna(table["term"])
        tables.append(table.assign(library=sets.name, name=titles))
        about = table.loc[0, ["list_size", "background", "null"]].to_dict()
        summary.append({"library": sets.name, "sets": len(table), "significant": (table["fdr"] <= fdr).sum(), **about})
    if not tables:
        raise InputError(f"{' '.join(empty)} Check the names and the background, and that targets are loaded.")
    for message in empty:
        log.info("%s", message)
    table = pd.concat(tables, ignore_index=True)
    further = [name for name in ("odds_ratio", "combined_score", "mirnas") if name in table]
    table = table[[*COLUMNS, *further, "members"]].astype({"mirnas": "Int64"} if "mirnas" in table else {})
    tested = pd.DataFrame(summary)
    return Enrichment(table, tested, unused, title, fdr, notes_on(question, libraries, tested), question.depleted)
