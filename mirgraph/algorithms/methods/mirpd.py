from dataclasses import dataclass

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Fit
from mirgraph.algorithms.methods.indirect import ThroughGenes
from mirgraph.algorithms.stats.incidence import labels


@dataclass(frozen=True, kw_only=True)
class MiRPD(ThroughGenes):
    """miRPD (Mørk et al. 2014), a comparator in section 3.3 of Guo et al. 2018.

    The score sums, over the genes that the miRNA targets and that are implicated in the disease, the product of the
    two links' weights. It follows their summary of miRPD, not miRPD's own text. Targets are weighted
    by their evidence, not by a prediction score, and genes by DISEASES' confidence.
    """

    name = "mirpd"
    needs = ("targets", "disease_genes")

    def learn(self, knowledge: Knowledge) -> Fit:
        genes = labels(knowledge.targets["gene"], knowledge.disease_genes["gene"])
        targets = self.target_matrix(knowledge, genes)
        implicated = self.disease_matrix(knowledge, genes, weighted=True)
        skipped = self.without_genes(knowledge, implicated)
        return Fit((implicated @ targets.T).toarray(), skipped=skipped, covered=targets.sum(axis=1) > 0)
