"""The libraries of sets that an enrichment tests: from the graph, or from a GMT file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from mirgraph.algorithms.enrichment import sets
from mirgraph.algorithms.enrichment.overlap import SetLibrary
from mirgraph.api.common.names import Names
from mirgraph.api.enrichment.traits import KNOWN, Traits
from mirgraph.errors import InputError
from mirgraph.etl.names.mirna_syntax import spellings
from mirgraph.etl.reading.gene_sets import read_gmt
from mirgraph.graph import questions, schema
from mirgraph.graph.store import Graph

GO_BRANCHES = {"go-bp": "biological_process", "go-mf": "molecular_function", "go-cc": "cellular_component"}
GENE_SETS = {"pathways": "pathways", **dict.fromkeys(GO_BRANCHES, "goa")}
REGULATORS = "regulators"
SOURCES = {
    "mirna": {"families": "mirbase", "clusters": "mirbase", "diseases": "hmdd", "tissues": "atlas", **GENE_SETS},
    "gene": {REGULATORS: "mirtarbase", "diseases": "diseases", **GENE_SETS},
}
"""For each kind of list, its libraries and the source of each."""
MIRNA_SIZES, GENE_SIZES = (2, None), (5, 500)


@dataclass(frozen=True)
class Sets:
    """A library, whose members are its default background."""

    name: str
    level: str
    """What the members are: "mirna", "mature" (accessions), "gene" (ids) or "text"."""
    library: SetLibrary
    titles: pd.Series | None = None
    """The name of each set, if that is not its key."""
    sizes: tuple[int, int | None] = (1, None)


def kind_of(texts: Sequence[str]) -> str:
    """Whether a list is of miRNAs or of genes, by most of its names."""
    sample = texts[:: len(texts) // 200 + 1]
    return "mirna" if sum(bool(spellings(text)) for text in sample) > len(sample) / 2 else "gene"


def chosen_sets(kind: str, wanted: Iterable[str]) -> list[str]:
    """The libraries that users' words mean. "go" is all three branches."""
    words = [word.strip().lower() for each in wanted for word in each.split(",") if word.strip()]
    chosen = [name for word in words for name in (GO_BRANCHES if word == "go" else [word])]
    for name in chosen:
        if name not in SOURCES[kind]:
            raise InputError(
                f"A list of {kind.replace('mirna', 'miRNA')}s has no sets called {name!r}. "
                f"Choose from: {', '.join(SOURCES[kind])}, go. For a file of your own, use --gmt."
            )
    return list(dict.fromkeys(chosen))


class Shelf:
    """Reads libraries, and reads what several of them share only once. Use it in a function that `reads`."""

    def __init__(self, graph: Graph, targets: str = KNOWN, *, strong_only: bool = False) -> None:
        self.graph, self.traits, self._strong_only = graph, Traits(graph, targets), strong_only

    @cached_property
    def names(self) -> Names:
        return Names(self.graph)

    @cached_property
    def _coding(self) -> list[str]:
        genes = questions.genes(self.graph)
        return list(genes.index[genes["locus_type"] == "gene with protein product"].tolist())

    @cached_property
    def _go(self) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        terms = questions.go_terms(self.graph)
        terms["name"] = terms["term"].map(questions.titles(self.graph, schema.GO_TERM)).astype("str")
        return terms, self.traits.annotations, questions.go_parents(self.graph)

    def key(self, level: str, text: str) -> str:
        """What stands for a name in sets of this level. A name that cannot be resolved stands for itself."""
        if level == "text":
            return text.upper()
        if level == "gene":
            return self.names.resolver.gene(text).id or text.upper()
        found = self.names.resolver.mature(text) if level == "mature" else self.names.look_up("mirna", text)
        return (found.id if level == "mature" else found.mirna) or (spellings(text) or (text.upper(),))[0]

    def is_mature(self, text: str) -> bool:
        return self.names.resolver.mirna(text).kind == schema.MATURE.label

    def shown(self, level: str) -> dict[str, str]:
        """How members are written for people, where that differs from their keys."""
        if level == "mature":
            return dict(questions.titles(self.graph, schema.MATURE).items())
        return self.names.resolver.genes.symbols if level == "gene" else {}

    def stored(self, kind: str, name: str) -> Sets:
        """One of `SOURCES[kind]`. It has no sets if its source is not loaded."""
        graph = self.graph

        def linked(pairs: pd.DataFrame, level: str, term: str, kind: schema.NodeKind) -> Sets:
            library = SetLibrary.from_pairs(pairs[term], pairs[level])
            titles = questions.titles(graph, kind, library.terms.tolist())
            return Sets(name, level, library, titles, GENE_SIZES if level == "gene" else MIRNA_SIZES)

        if name in GO_BRANCHES:
            terms, annotations, parents = self._go
            library = sets.go_terms(annotations, terms["term"][terms["namespace"] == GO_BRANCHES[name]], parents)
            return Sets(name, "gene", library, terms.set_index("term")["name"], GENE_SIZES)
        if name == REGULATORS:
            rows = self.traits.targets("mature")
            rows = rows[rows["strong"]] if self._strong_only else rows
            return replace(linked(rows, "gene", "mirna", schema.MATURE), sizes=(GENE_SIZES[0], None))
        if name == "pathways":
            return linked(questions.pathways(graph), "gene", "pathway", schema.PATHWAY)
        if (kind, name) == ("gene", "diseases"):
            return linked(questions.disease_genes(graph), "gene", "disease", schema.DISEASE)
        if name == "diseases":
            known = questions.reported(graph)[["mirna", "disease"]]
            library = sets.diseases(known, questions.disease_parents(graph))
            return Sets(
                name, kind, library, questions.titles(graph, schema.DISEASE, library.terms.tolist()), MIRNA_SIZES
            )
        if name == "tissues":
            return Sets(name, "mirna", sets.tissues(self.traits.profiles), sizes=MIRNA_SIZES)
        if name == "families":
            return self._among_all(linked(questions.family_members(graph), "mirna", "family", schema.FAMILY))
        return self._among_all(Sets(name, "mirna", sets.clusters(questions.loci(graph)), sizes=MIRNA_SIZES))

    def from_file(self, path: Path, listed: Sequence[str], *, as_written: bool) -> Sets:
        """A GMT library. Its miRNAs keep their arms if it and the `listed` names both give arms."""
        found = read_gmt(path)
        members = pd.Series([member for each in found for member in each.members], dtype="str")
        terms = pd.Series([each.name for each in found]).repeat([len(each.members) for each in found])
        distinct = members.unique().tolist()
        level = "text" if as_written else kind_of(distinct)
        if level == "mirna" and all(_mostly(self.is_mature, texts) for texts in (listed, distinct)):
            level = "mature"
        keys = members.map({text: self.key(level, text) for text in distinct})
        return self._among_all(Sets(path.name, level, SetLibrary.from_pairs(terms, keys)))

    def _among_all(self, found: Sets) -> Sets:
        """With all of miRBase, or all protein-coding genes, as the background."""
        if found.level == "text":
            return found
        everything = self._coding if found.level == "gene" else self.traits.arms[found.level].tolist()
        return replace(found, library=found.library.within([*found.library.members.tolist(), *everything]))


def _mostly(test: Callable[[str], bool], texts: Sequence[str]) -> bool:
    return sum(map(test, texts)) > len(texts) / 2
