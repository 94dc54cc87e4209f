from dataclasses import dataclass, replace

import numpy as np

from mirgraph.algorithms.comparison.materials import TISSUE, checked_material
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit, Method
from mirgraph.algorithms.shortlist.expectation import HETEROGENEITY, TABLES, Evidence
from mirgraph.progress import counted

EXTRAS = {
    "direction": "",
    **dict.fromkeys(["log2_fold_change", "low", "high"], 0.0),
    **dict.fromkeys(["comparisons", "patients", "related"], 0),
}
"""Each with what stands in the cells that are never stored."""


@dataclass(frozen=True, kw_only=True)
class Measured(Method):
    """The change that patients' samples lead one to expect, from comparisons of cases with controls. No papers.

    It pools a disease's comparisons by random effects (DerSimonian and Laird 1986), and draws the result toward what
    related diseases show. docs/shortlist.md has the model.
    """

    name = "measured"
    needs = TABLES[:2]
    uses = TABLES[2:]
    learns_from_papers = False
    reading = "The score is the chance that a new study of 20 cases and 20 controls finds the change."

    material: str = TISSUE
    heterogeneity: float = HETEROGENEITY
    borrow: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "material", checked_material(self.material))
        self.require("heterogeneity", 0 <= self.heterogeneity <= 10, "from 0 to 10")

    def context(self, knowledge: Knowledge) -> str:
        return self.material

    def widened(self, knowledge: Knowledge) -> Knowledge:
        return replace(
            knowledge,
            diseases=knowledge.diseases.union(knowledge.comparisons["disease"].unique()),
            mirnas=knowledge.mirnas.union(knowledge.changes["mirna"].unique()),
        )

    def evidence(self, knowledge: Knowledge) -> Evidence:
        tables = {name: getattr(knowledge, name) for name in TABLES}
        return Evidence.of(tables, self.material, heterogeneity=self.heterogeneity, borrows=self.borrow)

    def learn(self, knowledge: Knowledge) -> Fit:
        evidence, shape, skipped = self.evidence(knowledge), knowledge.known.shape, {}
        matrices = {name: np.full(shape, empty, object if empty == "" else None) for name, empty in EXTRAS.items()}
        scores, covered = np.zeros(shape), np.zeros(shape, bool)
        asked = list(knowledge.focus or knowledge.diseases)
        for disease, found in zip(asked, counted(evidence.expect_each(asked), "Diseases", len(asked)), strict=True):
            if found is None:
                skipped[disease] = f"no comparison in {self.material} is of it, or of a disease like it"
                continue
            row, columns = knowledge.diseases.get_loc(disease), knowledge.mirnas.get_indexer(found.table.index)
            table, columns = found.table[columns >= 0], columns[columns >= 0]
            scores[row, columns], covered[row, columns] = table["chance"], True
            for name, matrix in matrices.items():
                matrix[row, columns] = table[name].to_numpy()
        return Fit(scores, extras=matrices, skipped=skipped, covered=covered)
