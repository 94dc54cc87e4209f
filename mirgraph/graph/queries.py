"""The named queries of `queries.toml`."""

import json
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mirgraph.graph.names import lookup_cypher

PARAMETER = re.compile(r"\$(\w+)")
PART = re.compile(r"<<(\w+)>>")
RESOLVED = ("disease", "mirna", "gene")
"""A parameter whose name ends in one of these is a name as people type it."""
ARM = "arm"
"""A parameter that nobody gives: the arm that `mirna` names, if it names one."""
FIXED = ("limit", "method")


def kind_of(parameter: str) -> str:
    return parameter.rpartition("_")[2]


@dataclass(frozen=True)
class Query:
    name: str
    question: str
    cypher: str
    slide: str
    empty: str
    """Why there may be no row."""
    shown: str = ""
    """What the guide returns of it, if not every column. The first is a plain column, which can hold a message."""
    guide_limit: int | None = None

    @property
    def parameters(self) -> list[str]:
        return [name for name in dict.fromkeys(PARAMETER.findall(self.cypher)) if name != ARM]

    @property
    def typed(self) -> list[str]:
        """The parameters that the guide has a box for."""
        return [name for name in self.parameters if name not in FIXED]

    def for_browser(self, values: dict[str, Any]) -> str:
        """With no parameters. It reads names as they are typed, and where it has no row it gives the reason."""
        values = values | ({"limit": self.guide_limit} if self.guide_limit else {})
        resolved = [name for name in self.typed if kind_of(name) in RESOLVED]
        given = [f"{json.dumps(values[n])} AS {'typed' if n in resolved else 'the'}_{n}" for n in self.typed]
        body = PARAMETER.sub(lambda m: json.dumps(values[m[1]]) if m[1] in FIXED else f"the_{m[1]}", self.cypher)
        columns = self.shown or ", ".join(re.findall(r" AS (\w+)", self.cypher.rpartition("\nRETURN")[2]))
        first, comma, others = columns.partition(",")
        reasons = ", ".join([*(f"{name}_problem" for name in resolved), json.dumps(self.empty)])
        return "\n".join(
            [
                f"// {self.question}",
                f"WITH {', '.join(given) or 'true AS start'}",
                *(lookup_cypher(kind_of(name), name) for name in resolved),
                f"OPTIONAL CALL (*) {{\n{body}\n}}",
                f"RETURN coalesce({first}, {reasons}) AS {first}{comma}{others}",
            ]
        )


@cache
def _document() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def named_queries() -> dict[str, Query]:
    def whole(cypher: str) -> str:
        return PART.sub(lambda match: _document()["parts"][match[1]], cypher)

    return {
        name: Query(name, **entry | {"cypher": whole(entry["cypher"])})
        for name, entry in _document()["queries"].items()
    }


def slides() -> dict[str, str]:
    """Each slide's title, and what it says beside its queries."""
    return dict(_document()["slides"])


def pitfalls() -> list[dict[str, str]]:
    """What newcomers get wrong: the `mistake` in words, and Cypher that is `right`."""
    return list(_document()["pitfalls"])


def defaults() -> dict[str, Any]:
    return dict(_document()["defaults"])


def examples(simulated: bool) -> dict[str, Any]:
    return defaults() | {name: values[simulated] for name, values in _document()["examples"].items()}


def names_used() -> tuple[set[str], set[str]]:
    """The edge types and the properties that the queries name."""
    text = " ".join(query.cypher for query in named_queries().values()) + lookup_cypher("mirna", "mirna")
    text = re.sub(r"'[^']*'", "", text + lookup_cypher("gene", "gene"))
    return set(re.findall(r"[:|]([A-Z_]{4,})\b", text)), set(re.findall(r"(?<=\w\.)[a-z]\w*|\b[a-z]\w*(?=: )", text))
