"""miRNA names, against miRBase."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from mirgraph.etl.names.former import ALIAS_COLUMNS, LATER
from mirgraph.etl.names.mirna_syntax import gene_name, is_human, names_a_mature, spellings
from mirgraph.etl.names.resolution import Resolution, index, spelled_like


class MiRNANames:
    def __init__(
        self, hairpins: pd.DataFrame | None, matures: pd.DataFrame | None, aliases: pd.DataFrame | None
    ) -> None:
        self.loaded = hairpins is not None
        self._nodes: dict[str, Resolution] = {}
        self._family_of: dict[str, list[str]] = {}
        self._matures_of: dict[str, list[str]] = {}
        self._former: dict[str, list[str]] = {}
        self._later: set[str] = set()
        self._withdrawn: set[str] = set()
        if hairpins is not None and matures is not None and aliases is not None:
            self._learn(hairpins, matures, aliases)
        self._hairpins, self._matures, self._families = (
            {str(node.name).lower(): key for key, node in self._nodes.items() if node.kind == kind}
            for kind in ("Hairpin", "MatureMiRNA", "Family")
        )
        self._former_genes = index((gene_name(name), key) for name, keys in self._former.items() for key in keys)
        self._lettered = index((gene.rstrip("abcdefghijklmnopqrstuvwxyz"), gene) for gene in self._matures_of)

    def _learn(self, hairpins: pd.DataFrame, matures: pd.DataFrame, aliases: pd.DataFrame) -> None:
        families = []
        for key, name, family, family_name in hairpins[["accession", "name", "family", "family_name"]].to_numpy():
            gene = gene_name(name.lower())
            self._nodes[key] = Resolution("", "Hairpin", key, name, gene)
            self._nodes[gene] = Resolution("", "MiRNA", gene, gene, gene)
            self._matures_of[gene] = []
            if family:
                self._nodes[family] = Resolution("", "Family", family, family_name)
                families.append((gene, family))
        self._family_of = index(families)
        for key, name, hairpin in sorted(map(tuple, matures[["accession", "name", "hairpin"]].to_numpy())):
            gene = str(self._nodes[hairpin].mirna)
            # A few matures come from several genes. They belong to the one whose name they bear.
            if key not in self._nodes or gene == gene_name(name.lower()):
                self._nodes[key] = Resolution("", "MatureMiRNA", key, name, gene)
            if key not in self._matures_of[gene]:
                self._matures_of[gene].append(key)
        self._former = index(
            (n.lower(), key) for key, n in aliases[["accession", "name"]].to_numpy() if key in self._nodes
        )
        for key, name, origin in aliases.reindex(columns=ALIAS_COLUMNS).to_numpy():
            if key not in self._nodes:
                self._withdrawn |= {key, gene_name(name.lower())}
            elif origin == LATER:
                self._later.add(name.lower())

    def resolve(self, text: str, mature: bool | None = None) -> Resolution:
        """What `text` names. If it could be a mature or a hairpin, `mature` decides; by default its spelling does."""
        names = spellings(text)
        if not names:
            return Resolution("not a miRNA name")
        found = [self._one(name, names_a_mature(text) if mature is None else mature) for name in names]
        return found[0] if len(found) == 1 else self.merged(found, names)

    def merged(self, found: Sequence[Resolution], names: Sequence[str]) -> Resolution:
        """What a probe means that measures all of these."""
        genes = {each.mirna for each in found}
        if len(genes) == 1 and found[0].mirna:
            return self.node(found[0].mirna, "merged probe of one miRNA")
        return Resolution("merged probe", candidates=tuple(e.name or n for e, n in zip(found, names, strict=True)))

    def mature(self, text: str, found: Resolution | None = None) -> Resolution:
        """The one mature miRNA that `text` can mean. `found` is what it resolves to, if that is known already."""
        found = found or self.resolve(text, mature=True)
        if found.kind in (None, "MatureMiRNA"):
            return found
        matures = self._matures_of.get(found.mirna or "", [])
        if len(matures) == 1 and not re.search(r"([35]p|\*)$", (spellings(text) or (text,))[0]):
            return self.node(matures[0], "the miRNA's only mature")
        return Resolution("names no single mature miRNA", candidates=self._names(matures))

    def names(self) -> list[str]:
        """All the names and accessions that it knows, with the current ones last."""
        return [*self._lettered, *self._former_genes, *self._former, *self._matures, *self._hairpins, *self._nodes]

    def suggest(self, text: str) -> list[str]:
        names = {str(node.name).lower(): str(node.name) for node in self._nodes.values() if node.kind != "Family"}
        return spelled_like((spellings(text) or (text.lower(),))[0], names)

    def node(self, key: str, rule: str) -> Resolution:
        return replace(self._nodes[key], rule=rule)

    def _names(self, keys: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(str(self._nodes[key].name) for key in keys))

    def _one(self, name: str, mature: bool) -> Resolution:
        if name.startswith("MI"):
            return self.node(name, "accession") if name in self._nodes else Resolution(self._absence(name))
        gene = gene_name(name)
        if not is_human(name):
            return Resolution("not a human miRNA", unmapped_id=gene)
        if not self.loaded:
            return Resolution(self._absence(name), unmapped_id=gene)

        former = self._former.get(name, [])
        former_matures = [key for key in former if key.startswith("MIMAT")]
        former_hairpins = [key for key in former if key not in former_matures]
        as_mature = [([self._matures[name]] if name in self._matures else [], "mature name")]
        as_gene = [
            ([self._hairpins[name]] if name in self._hairpins else [], "hairpin name"),
            ([name] if name in self._nodes else [], "name without locus"),
        ]
        # Today's name of one miRNA beats yesterday's name of another.
        own = [key for key in former_matures if name not in self._nodes or self._nodes[key].mirna == name]
        other = "name in a later release" if name in self._later else "former name"
        if mature:
            attempts = [*as_mature, (own, other), *as_gene, (former_hairpins, other)]
        else:
            attempts = [*as_gene, *as_mature, (former_hairpins, other), (own, other)]
        broader = [gene] if gene in self._nodes else self._former_genes.get(gene, [])
        for keys, rule in attempts:
            if keys:
                return self._choose(keys, rule, gene)
        if broader:
            genes = sorted({str(self._nodes[key].mirna) for key in broader})
            return self._choose(genes, "name without arm or locus" if gene in self._nodes else "former name", gene)
        members = self._lettered.get(gene, [])
        if len(members) > 1:
            return self._choose(members, "family name", gene)
        if (family := self._families.get(gene.removeprefix("hsa-"))) is not None:
            return self.node(family, "family name")
        return Resolution(self._absence(gene), unmapped_id=gene)

    def _absence(self, name: str) -> str:
        if not self.loaded:
            return "miRBase is not loaded"
        return "withdrawn from miRBase" if name in self._withdrawn else "not in miRBase"

    def _choose(self, keys: list[str], rule: str, unmapped: str) -> Resolution:
        """The narrowest node that covers all `keys`."""
        genes = sorted({str(self._nodes[key].mirna) for key in keys})
        if len(genes) == 1:
            return self.node(keys[0] if len(keys) == 1 else genes[0], rule)
        families = {family for gene in genes for family in self._family_of.get(gene, [])}
        if len(families) == 1:
            return replace(self.node(families.pop(), "family name"), candidates=tuple(genes))
        return Resolution("ambiguous", candidates=self._names(keys), unmapped_id=unmapped)
