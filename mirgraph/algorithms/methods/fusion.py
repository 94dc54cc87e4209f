from dataclasses import dataclass, fields
from typing import ClassVar, TypeVar

import numpy as np

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit, Method
from mirgraph.algorithms.methods.rwr import RWR
from mirgraph.algorithms.methods.sora import SORA

LABELS = np.array(["negative", "doubtful", "positive"])
"""By the number of methods that prioritise a miRNA."""

Part = TypeVar("Part", bound=Method)


@dataclass(frozen=True, kw_only=True)
class Fusion(RWR, SORA):
    """Decision fusion of the random walk and the SORA score (section 2.2.3 of Guo et al. 2018).

    A miRNA is positive if both methods prioritise it, doubtful if one does, and negative if neither does.

    Where the paper is silent:
    - A method prioritises a miRNA whose score is above 0 and within the top `direct_top` (the walk) or
      `indirect_top` (SORA) share of the disease's candidates.
    - The continuous score is 1 minus the geometric mean of the two shares, with `direct_weight` on the walk's.
    """

    name = "fusion"
    needs: ClassVar[tuple[str, ...]] = SORA.needs
    uses = RWR.uses + SORA.uses
    reading = (
        'The label "positive" means that both the network of known associations and the miRNA\'s targets rank it '
        'highly, and "doubtful" that one of them does. No label is a measured change in the disease.'
    )

    direct_top: float = 0.2
    indirect_top: float = 0.2
    direct_weight: float = 0.3

    def __post_init__(self) -> None:
        self._part(RWR), self._part(SORA)
        for name in ("direct_top", "indirect_top"):
            self.require(name, 0 < getattr(self, name) < 1, "a share between 0 and 1")
        self.require("direct_weight", 0 <= self.direct_weight <= 1, "from 0 to 1")

    def _part(self, kind: type[Part]) -> Part:
        return kind(**{each.name: getattr(self, each.name) for each in fields(kind)})

    def learn(self, knowledge: Knowledge) -> Fit:
        direct, indirect = self._part(RWR).learn(knowledge), self._part(SORA).learn(knowledge)
        walk, genes = (top_share(each.scores, knowledge.known == 0) for each in (direct, indirect))
        votes = ((walk <= self.direct_top) & (direct.scores > 0)).astype(int)
        votes += (genes <= self.indirect_top) & (indirect.scores > 0)
        notes = list(direct.notes)
        if indirect.covered is not None and (blind := int((~indirect.covered).sum())):
            notes.append(f"miRNAs with no annotated target ({blind:,}) rank last by SORA, and are never positive.")
        return Fit(
            1 - walk**self.direct_weight * genes ** (1 - self.direct_weight),
            extras={"label": LABELS[votes], "direct_top": walk, "indirect_top": genes},
            skipped=indirect.skipped | direct.skipped,
            notes=notes,
        )


def top_share(scores: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Each cell's rank among its row's candidates, as a share between 0 and 1. Ties count half."""
    shares = np.empty(scores.shape)
    for row, (values, flags) in enumerate(zip(scores, candidates, strict=True)):
        pool = np.sort(values[flags])
        below = (np.searchsorted(pool, values, "left") + np.searchsorted(pool, values, "right")) / 2
        shares[row] = (len(pool) + 0.5 - below) / (len(pool) + 1)
    return shares
