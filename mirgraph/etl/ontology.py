"""Ontologies, through pronto, as tables of terms and parents."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mirgraph.errors import InputError
from mirgraph.etl.reading.streams import head, read_lines
from mirgraph.etl.source import Parsed, with_reason

if TYPE_CHECKING:
    import pronto

STRUCTURE = (
    *("format-version:", "data-version:", "default-namespace:", "[", "id:", "name:", "namespace:", "alt_id:"),
    *("is_a:", "relationship: part_of ", "is_obsolete:", "replaced_by:"),
)
WORDING = re.compile(r'synonym: "(?:[^"\\]|\\.)*" EXACT|xref: ME?SH:\w+')
TERM_COLUMNS = ["id", "name", "namespace", "obsolete", "replaced_by", "alt_ids", "synonyms", "xrefs"]


def is_obo(path: Path) -> bool:
    return bool(re.search(r"^(format-version:|\[Term\])", head(path).replace("\r", "\n"), re.M))


def _used_clauses(path: Path, wording: bool) -> Iterator[str]:
    """Published files have faults in definitions and references, which are not needed and are most of the text.

    A clause that is left out leaves an empty line, so that errors name the right one. Imports are left out too.
    """
    for line in map(str.strip, read_lines(path)):
        if line.startswith(STRUCTURE):
            yield " ".join(line.split())
        elif wording and (match := WORDING.match(line)):
            yield match[0] + (" []" if line.startswith("synonym") else "")
        else:
            yield ""


def _check_parents(text: str, path: Path) -> None:
    """pronto's own error for a missing parent does not say whose it is."""
    stanzas = re.findall(r"^id: (\S+)((?:\n(?!\[).*)*)", text, re.M)
    defined = {key for key, _ in stanzas}
    for key, clauses in stanzas:
        for parent in re.findall(r"^(?:is_a:|relationship: part_of) (\S+)", clauses, re.M):
            if parent not in defined:
                raise InputError(
                    f"{path}: the term {key} has the parent {parent}, which the file does not define. It may be cut "
                    "off, or be a part of an ontology. Load the whole one."
                )


def read_obo(path: Path, *, wording: bool = True) -> "pronto.Ontology":
    """`wording` adds exact synonyms, and cross-references to MeSH."""
    import pronto

    if not is_obo(path):
        raise InputError(f"{path} is not an OBO ontology. Check that it is the right file for this source.")
    text = "\n".join(_used_clauses(path, wording)).lstrip() + "\n"
    try:
        with warnings.catch_warnings(action="ignore"):
            return pronto.Ontology(io.BytesIO(text.encode()), import_depth=0, threads=1, encoding="utf-8")
    except (SyntaxError, ValueError, KeyError, TypeError) as error:
        _check_parents(text, path)
        raise InputError(f"{path} is cut off or is not valid OBO ({error}). Download it again.") from error


def release_of(ontology: "pronto.Ontology") -> str:
    version = ontology.metadata.data_version or ""
    return match[0] if (match := re.search(r"\d{4}-\d\d-\d\d", version)) else version


def ontology_tables(ontology: "pronto.Ontology", path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Terms, with lists joined by "|", and acyclic parents."""
    from pronto.utils.meta import typechecked

    # Checking the types of pronto's own values, each time that one is read, would take most of the time.
    with typechecked.disabled():
        terms, parents = _terms_and_parents(ontology)
    frame = pd.DataFrame(sorted(terms), columns=TERM_COLUMNS).assign(file=path.name, line=0)
    return frame, pd.DataFrame(_acyclic(sorted(parents)), columns=["child", "parent", "relation"], dtype="str")


def _terms_and_parents(ontology: "pronto.Ontology") -> tuple[list[tuple], list[tuple[str, str, str]]]:
    declared = {relation.id: relation for relation in ontology.relationships()}
    part_of = declared.get("part_of") or ontology.create_relationship("part_of")
    terms, parents = [], []
    for term in ontology.terms():
        synonyms = [each.description for each in term.synonyms]
        xrefs = [each.id for each in term.xrefs]
        lists = (term.replaced_by.ids if term.obsolete else (), term.alternate_ids, synonyms, xrefs)
        joined = ["|".join(sorted(each)) for each in lists]
        terms.append((term.id, term.name or term.id, term.namespace or "", term.obsolete, *joined))
        parents += [(term.id, parent.id, "is_a") for parent in term.superclasses(1, with_self=False)]
        if wholes := term.relationships.get(part_of):
            parents += [(term.id, whole, "part_of") for whole in wholes.ids]
    return terms, parents


def parse_ontology(path: Path, prefix: str, *, wording: bool = True) -> Parsed:
    """An OBO file as the one data set of a source whose ids begin with `prefix`."""
    ontology = read_obo(path, wording=wording)
    terms, parents = ontology_tables(ontology, path)
    foreign = ~terms["id"].str.startswith(f"{prefix}:")
    if foreign.all():
        raise InputError(f"{path} has no {prefix} term. Check that it is the right file for this source.")
    rows = with_reason(terms, {f"not a {prefix} term": foreign, "obsolete": terms["obsolete"]})
    return Parsed("ontology", [path], {"rows": rows, "parents": parents}, release_of(ontology))


def _acyclic(parents: Iterable[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Without the edges that close a cycle. pronto accepts cycles, and merging MeSH's tree positions makes some."""
    import networkx as nx

    parents = [edge for edge in parents if edge[0] != edge[1]]
    graph = nx.DiGraph(edge[:2] for edge in parents)
    dropped = set()
    for component in [c for c in nx.strongly_connected_components(graph) if len(c) > 1]:
        kept = nx.DiGraph()
        kept.add_nodes_from(component)
        for child, parent in sorted(graph.subgraph(component).edges):
            if nx.has_path(kept, parent, child):
                dropped.add((child, parent))
            else:
                kept.add_edge(child, parent)
    return [edge for edge in parents if edge[:2] not in dropped]


def current_ids(terms: pd.DataFrame) -> dict[str, str]:
    """The live term for each id: its own, an alternative one, or an obsolete one that has one replacement."""
    live = {key: key for key in terms["id"][~terms["obsolete"]].tolist()}
    rows = terms[["id", "alt_ids", "replaced_by"]].to_numpy()
    leads = {alternative: key for key, more, _ in rows if more for alternative in more.split("|")}
    leads |= {key: replacement for key, _, replacement in rows if replacement and "|" not in replacement}
    for start in leads:
        key, seen = start, set()
        while key not in live and key in leads and key not in seen:
            seen.add(key)
            key = leads[key]
        if key in live:
            live.setdefault(start, live[key])
    return live
