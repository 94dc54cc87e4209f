from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit
from mirgraph.algorithms.methods.indirect import ThroughGenes
from mirgraph.algorithms.similarity.gene_function import GeneFunction


@dataclass(frozen=True, kw_only=True)
class SORA(ThroughGenes):
    """The indirect score of Guo et al. 2018 (section 2.2.2, equations 2 and 3).

    It sums the SORA similarity (Teng et al. 2013) over all pairs of a miRNA's target and a disease's gene.
    `normalise` divides that by the number of pairs. The paper took its targets from miRecords, which lists
    targets tested one by one; here others count too, at `weak_weight`.

    Where the paper is silent:
    - A term's depth is its longest path to the root, over is_a and part_of. Terms are counted in each namespace.
    - A set's information content is what its terms and their ancestors each add to their own ancestors. This
      reading was not checked against Teng's text.
    - The three namespaces are averaged.
    """

    name = "sora"
    needs: ClassVar[tuple[str, ...]] = ("targets", "disease_genes", "go_terms", "annotations")
    uses: ClassVar[tuple[str, ...]] = ("go_parents",)

    normalise: bool = False

    def learn(self, knowledge: Knowledge) -> Fit:
        function = GeneFunction.build(knowledge.annotations, knowledge.go_terms, knowledge.go_parents)
        targets = self.target_matrix(knowledge, function.genes)
        genes = self.disease_matrix(knowledge, function.genes)
        wanted = genes.sum(axis=1) > 0
        if knowledge.focus:
            wanted &= knowledge.diseases.isin(knowledge.focus)
        scores = np.zeros(knowledge.known.shape)
        scores[wanted] = function.summed(targets, genes[np.flatnonzero(wanted)]).T
        if self.normalise:
            pairs = np.outer(genes.sum(axis=1), targets.sum(axis=1))
            scores /= np.where(pairs > 0, pairs, 1.0)
        skipped = self.without_genes(knowledge, genes, "gene with a GO annotation")
        return Fit(scores, skipped=skipped, covered=targets.sum(axis=1) > 0)
