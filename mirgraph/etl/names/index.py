"""The resolver's answers, as the nodes in which Browser's queries look names up."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial

import pandas as pd

from mirgraph.etl.holdings import Holdings
from mirgraph.etl.names.diseases import word_key
from mirgraph.etl.names.mirna_syntax import ARM
from mirgraph.etl.names.resolver import DISEASE_SOURCES, MIRNA_SOURCES, Resolver
from mirgraph.graph.catalog import read_catalog
from mirgraph.graph.change import Change, Kind
from mirgraph.graph.names import REPLACED, index_part
from mirgraph.graph.schema import MATURE, NAME
from mirgraph.graph.store import Graph
from mirgraph.graph.stored_tables import read_stored_table

Row = tuple[str, str, str]
"""A key, the name of a node that it can mean, and an arm's name or ""."""


def typed_key(kind: str, text: str) -> str:
    text = text.lower()
    for old, new in REPLACED[kind]:
        text = text.replace(old, new)
    return word_key(text)


def _diseases(resolver: Resolver) -> Iterable[Row]:
    diseases, asked = resolver.diseases, {word_key(name): name for name in resolver.mapping}
    asked = {key: key for key in diseases.keys_with_rules()} | asked
    yield from ((key, name, "") for key, name in diseases.plain_keys().items() if key not in asked)
    for key, text in asked.items():
        found = resolver.disease(text)
        yield from ((key, name, "") for name in ([str(found.name)] if found.id else found.candidates))


def _mirnas(resolver: Resolver) -> Iterable[Row]:
    # Of the names that are typed alike, the last decides: a current one before a former one, and the user's own last.
    names = [*resolver.mirgenedb.names(), *resolver.mirnas.names(), *resolver.mapping]
    # Gene symbols leave out the hyphen before the locus: MIR29B1.
    forms = ((form, name) for name in names for form in {name, re.sub(r"(?<=\d[a-z])-(?=\d+$)", "", name)})
    for key, name in {typed_key("mirna", form): name for form, name in forms}.items():
        found = resolver.mirna(name)
        if found.mirna:
            yield key, found.mirna, str(found.name) if found.kind == MATURE.label and ARM.search(name) else ""
        else:
            yield from ((key, own, "") for each in found.candidates if (own := resolver.mirna(each).mirna))


def _nodes(kind: str, rows: Iterable[Row]) -> pd.DataFrame:
    keys: dict[tuple[str, str], set[str]] = {}
    for key, name, arm in rows:
        keys.setdefault((name, arm), set()).add(key)
    nodes = [
        (f"{kind}:{arm or name}:{bool(arm)}", kind, name, arm or None, sorted(own)) for (name, arm), own in keys.items()
    ]
    return pd.DataFrame(nodes, columns=["key", *NAME.properties])


_INDEXES: dict[str, tuple[Collection[str], Callable[[Resolver], Iterable[Row]]]] = {
    "disease": (DISEASE_SOURCES, _diseases),
    "mirna": (MIRNA_SOURCES, _mirnas),
}


def index_parts(resolver: Resolver, changed: Collection[str]) -> dict[str, dict[Kind, pd.DataFrame | None]]:
    """The parts of the index that a change to these sources can affect."""
    return {
        index_part(kind): {NAME: _nodes(kind, rows(resolver))}
        for kind, (sources, rows) in _INDEXES.items()
        if set(sources) & set(changed)
    }


def add_index(graph: Graph) -> None:
    """For a graph of format version 2, which had none. Call it inside `graph.writing()`."""
    held = Holdings(read_catalog(graph), partial(read_stored_table, graph))
    sources = {*DISEASE_SOURCES, *MIRNA_SOURCES}
    if all(held.readable(each) for each in held.catalog.values() if each.source in sources):
        change = Change(graph)
        change.set_parts(index_parts(Resolver(held), sources))
        change.apply()
