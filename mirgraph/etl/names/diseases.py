"""Disease names, against MeSH."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from mirgraph.algorithms.hierarchy import ancestors
from mirgraph.etl.names.resolution import Resolution, index, spelled_like

MODEL_LABELLED = Path(__file__).with_name("disease_names.tsv")
UNMAPPED = "UNMAPPED:"
_UNSPECIFIC = re.compile(r" ?\[unspecific\]$", re.I)
"""HMDD's mark on a broad disease."""
_BRACKETS = re.compile(r"(.*\S) ?\(([^()]+)\)")
LONGEST_ABBREVIATION = 7
_SMALL_WORDS = {"of", "the", "and", "in", "with"}


def word_key(text: str) -> str:
    """The words of a name, sorted, without case, accents, punctuation or possessives."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(sorted(re.findall(r"[^\W_]+", re.sub(r"['\u2019]s\b", "", text.casefold()))))


def _abbreviates(short: str, name: str) -> bool:
    """Whether `short` is each word's initial, perhaps with later letters of that word, as HCC is."""
    for order in (name, " ".join(reversed(name.split(",")))):
        words = re.findall(r"[^\W_]+", re.sub(r"['\u2019]s\b", "", order.lower()))
        pattern = "".join(w[0] + "".join(f"{c}?" for c in w[1:]) for w in words if w not in _SMALL_WORDS)
        if len(short) <= LONGEST_ABBREVIATION and re.fullmatch(pattern, re.sub(r"[\W_]", "", short.lower())):
            return True
    return False


class DiseaseNames:
    def __init__(
        self,
        names: pd.DataFrame | None,
        headings_given: Callable[[], Mapping[str, list[str]]],
        parents: Callable[[], pd.DataFrame | None] = lambda: None,
    ) -> None:
        """`names` has id, name, key and is_heading. `headings_given` maps word keys to what a source says they are."""
        self.loaded = names is not None
        self._names = names if names is not None else pd.DataFrame(columns=["id", "name", "key", "is_heading"])
        headings = self._names[self._names["is_heading"].astype(bool)]
        self.headings: dict[str, str] = dict(zip(headings["id"].tolist(), headings["name"].tolist(), strict=True))
        self._headings_given, self._parents = headings_given, parents

    @cached_property
    def _by_key(self) -> dict[str, list[tuple[str, str, bool]]]:
        entries: dict[str, list[tuple[str, str, bool]]] = {}
        for key, *entry in zip(*(self._names[c].tolist() for c in ("key", "id", "name", "is_heading")), strict=True):
            entries.setdefault(key, []).append(tuple(entry))
        return entries

    @cached_property
    def _tables(self) -> list[tuple[str, Mapping[str, list[str]]]]:
        lines = [line.split("\t") for line in MODEL_LABELLED.read_text("utf-8").splitlines() if line[0] != "#"]
        return [
            ("model-labelled table", index((word_key(name), heading) for name, heading in lines)),
            ("HMDD's mesh_name", self._headings_given()),
        ]

    def resolve(self, text: str) -> Resolution:
        found = self._by_any_name(text)
        if found.id or not (match := _BRACKETS.fullmatch(" ".join(text.split()))):
            return found
        name, qualifier = match.groups()
        if (plain := self._by_any_name(name)).id is None:
            return found
        # Words in brackets may narrow the disease, so they are dropped only if they repeat its name.
        own = self._by_any_name(qualifier)
        meanings = [own.id] if own.id else [self.by_mesh(heading).id for heading in own.candidates]
        if len(within := [key for key in meanings if key and self._is_within(key, plain.id)]) == 1:
            return self._found(within[0], "the disease in brackets")
        if _abbreviates(qualifier, name):
            return replace(plain, rule=f"{plain.rule}, without its qualifier")
        return replace(found, rule="the words in brackets may narrow it", candidates=(str(plain.name),))

    def _is_within(self, key: str, broader: str) -> bool:
        parents = self._parents()
        return key == broader or (parents is not None and broader in ancestors([key], parents)[0])

    def _by_any_name(self, text: str) -> Resolution:
        found = self.by_mesh(text)
        if found.id is None:
            for rule, table in self._tables:
                headings = table.get(word_key(text)) or table.get(word_key(_UNSPECIFIC.sub("", text)), [])
                keys = [key for heading in headings if (key := self.by_mesh(heading).id)]
                if len(headings) == len(keys) == 1:
                    return self._found(keys[0], rule)
                if len(keys) > 1 and not found.candidates:
                    found = replace(found, rule="ambiguous", candidates=tuple(self.headings[key] for key in keys))
        return found

    def by_mesh(self, text: str) -> Resolution:
        """By MeSH's own ids, headings and entry terms alone."""
        text = " ".join(text.split())
        for key in (text, text.upper(), f"MESH:{text.upper()}", text.upper().replace("MSH:", "MESH:")):
            if key in self.headings:
                return self._found(key, "id")
        plain = _UNSPECIFIC.sub("", text)
        unmapped = UNMAPPED + word_key(text.replace("[unspecific]", "")).replace(" ", "-")
        for name, suffix in ((text, ""), (plain, ", without its qualifier")):
            entries = self._by_key.get(word_key(name), [])
            same = [entry for entry in entries if entry[1].casefold() == name.casefold()]
            for rule, matches in (
                ("heading", [entry for entry in same if entry[2]]),
                ("entry term", same),
                ("heading, reworded", [entry for entry in entries if entry[2]]),
                ("entry term, reworded", entries),
            ):
                keys = sorted({entry[0] for entry in matches})
                if len(keys) == 1:
                    return self._found(keys[0], rule + suffix)
                if keys:
                    return Resolution(
                        "ambiguous", candidates=tuple(self.headings[k] for k in keys), unmapped_id=unmapped
                    )
        if unmapped == UNMAPPED:
            return Resolution("not a disease name")
        return Resolution("not a MeSH disease" if self.loaded else "MeSH is not loaded", unmapped_id=unmapped)

    def plain_keys(self) -> dict[str, str]:
        """The heading for the `word_key` of each id and each name in MeSH."""
        ids = {word_key(form): name for key, name in self.headings.items() for form in (key, key.rpartition(":")[2])}
        return ids | dict(zip(self._names["key"].tolist(), self._names["id"].map(self.headings).tolist(), strict=True))

    def keys_with_rules(self) -> list[str]:
        """The keys that several diseases share in MeSH, and those of the further tables."""
        keys = self._names.drop_duplicates(["key", "id"])["key"]
        return [*keys[keys.duplicated()].tolist(), *(key for _, table in self._tables for key in table)]

    def suggest(self, text: str) -> list[str]:
        names = zip(self._names["name"].str.lower().tolist(), self._names["id"].tolist(), strict=True)
        spelled = spelled_like(text.lower(), {name: self.headings[key] for name, key in names})
        return spelled or spelled_like(word_key(text), {key: self.headings[e[0][0]] for key, e in self._by_key.items()})

    def _found(self, key: str, rule: str) -> Resolution:
        return Resolution(rule, "Disease", key, self.headings[key])
