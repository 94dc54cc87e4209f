"""Saying so when a question about one arm of a miRNA is answered for its whole gene."""

from collections.abc import Iterable

from mirgraph.api.common.names import Names
from mirgraph.etl.names.mirna_syntax import ARM
from mirgraph.graph.schema import MATURE


def named_arms(names: Names, texts: Iterable[str]) -> list[str]:
    """Those of `texts` that name one arm."""
    return [text for text in texts if ARM.search(text) and names.resolver.mirna(text).kind == MATURE.label]


def by_gene_notes(names: Names, texts: Iterable[str], subject: str = "The evidence is") -> list[str]:
    """One sentence if any of `texts` names an arm, and else none."""
    if not (arms := named_arms(names, texts)):
        return []
    others = f" So too for {len(arms) - 1:,} more of the names." if len(arms) > 1 else ""
    return [
        f"{subject} by gene, not by arm: {arms[0]} stands for all of {names.resolver.mirna(arms[0]).mirna}, and what "
        f"is shown may concern its other arm.{others}"
    ]
