from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit, Method
from mirgraph.algorithms.similarity.measures import semantic_similarity
from mirgraph.algorithms.stats.incidence import incidence, labels
from mirgraph.algorithms.stats.significance import log_upper_tail


@dataclass(frozen=True, kw_only=True)
class Hypergeometric(Method):
    """Jiang et al. 2010, a comparator in section 3.3 of Guo et al. 2018.

    A miRNA's module is itself and the miRNAs with which it shares more targets than chance gives. The score is
    -log10 of the hypergeometric p of the module's overlap with the miRNAs of the disease and of similar diseases.

    Departures from Jiang's method:
    - Targets are experimental, not predicted. Two miRNAs are linked if the hypergeometric p of their shared
      targets is at most `link_p`.
    - Diseases are similar if their MeSH semantic similarity is at least `min_similarity`; Jiang compared phenotypes.
    """

    name = "hypergeometric"
    needs = ("targets",)
    target_detail = "pairs"
    uses = ("disease_parents",)

    link_p: float = 0.001
    min_similarity: float = 0.5
    strong_only: bool = False

    def __post_init__(self) -> None:
        for name in ("link_p", "min_similarity"):
            self.require(name, 0 < getattr(self, name) <= 1, "above 0 and at most 1")

    def learn(self, knowledge: Knowledge) -> Fit:
        rows = knowledge.targets[knowledge.targets["strong"].astype(bool)] if self.strong_only else knowledge.targets
        genes = labels(rows["gene"])
        targets = incidence(rows["mirna"], rows["gene"], knowledge.mirnas, genes)
        counts = targets.sum(axis=1)
        covered = counts > 0
        shared = sparse.triu(targets @ targets.T, 1, format="coo")
        linked = log_upper_tail(shared.data, len(genes), counts[shared.row], counts[shared.col]) <= np.log(self.link_p)
        modules = np.diag(covered).astype(float)
        modules[shared.row, shared.col] = modules[shared.col, shared.row] = linked

        similar = semantic_similarity(knowledge.diseases, knowledge.disease_parents) >= self.min_similarity - 1e-12
        related = ((similar @ knowledge.known) > 0) & covered
        tail = log_upper_tail(related @ modules, covered.sum(), related.sum(axis=1)[:, None], modules.sum(axis=0))
        reason = "neither it nor a similar disease has a known miRNA with targets; `--method ensemble` can score it"
        skipped = dict.fromkeys(knowledge.diseases[~related.any(axis=1)], reason)
        return Fit(np.abs(tail) / np.log(10), skipped=skipped, covered=covered)
