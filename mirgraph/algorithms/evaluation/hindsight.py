"""One test of a method's lists in plain counts: of each disease's first k, how many were reported later."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mirgraph.algorithms.evaluation.metrics import in_top, place
from mirgraph.algorithms.evaluation.novelty import Novelty
from mirgraph.algorithms.evaluation.splits import Fold, by_time, kfold, mark
from mirgraph.algorithms.hierarchy import broader
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Earlier, Method
from mirgraph.errors import InputError

EVERY, NEW = "all candidates", "new candidates"
"""As `score` lists them; and without those that were known for a broader disease."""
BY_PAPERS = "_by_papers"
PLACES = ["ahead", "level", "local_auc"]
COUNTS = ["diseases", "listed", "held_out", "found", "found_by_papers", "local_auc", "local_auc_by_papers"]


@dataclass(frozen=True, eq=False)
class Hindsight:
    cut: int | None
    """The last PMID that the method saw. None if pairs were hidden at random."""
    pairs: pd.DataFrame
    """A row for each held-out pair and list that it is `among`: its disease, that list's number of `candidates`, and
    `place`'s ahead, level and local_auc, which are given again for a ranking by each miRNA's number of papers."""

    @classmethod
    def of_earlier(cls, knowledge: Knowledge, earlier: Earlier) -> Self:
        """From scores that a method has already."""
        (fold,) = by_time(knowledge, earlier.cut)
        train = fold.training(knowledge)
        scores = earlier.scores.reindex(train.diseases, columns=train.mirnas).to_numpy()
        return cls(fold.cut, _placed(knowledge, fold, train, scores))

    @classmethod
    def by_fitting(cls, knowledge: Knowledge, method: Method) -> Self:
        """On the latest fifth of the pairs or, without PMIDs, on a random fifth."""
        try:
            fold = by_time(knowledge)[0]
        except InputError:
            fold = kfold(knowledge, seed=method.seed)[0]
        train = fold.training(knowledge)
        fit = method.fit(train)
        scored = np.outer(~train.diseases.isin(list(fit.skipped)), True if fit.covered is None else fit.covered)
        return cls(fold.cut, _placed(knowledge, fold, train, np.where(scored, fit.scores, np.nan)))

    def counts(self, k: int, disease: str | None = None) -> pd.DataFrame:
        """For each kind of list, the COUNTS of one disease's first `k`, or their sums over all that gained a miRNA."""
        pairs = self.pairs if disease is None else self.pairs[self.pairs["disease"] == disease]
        rows = []
        for among, own in pairs.groupby("among"):
            lengths = own.groupby("disease")["candidates"].first().clip(upper=k)
            found = [in_top(k, own[f"ahead{by}"], own[f"level{by}"]).sum() for by in ("", BY_PAPERS)]
            aucs = [own[f"local_auc{by}"].mean() for by in ("", BY_PAPERS)]
            rows.append((among, len(lengths), lengths.sum(), len(own), *found, *aucs))
        return pd.DataFrame(rows, columns=["among", *COUNTS])


def _placed(knowledge: Knowledge, fold: Fold, train: Knowledge, scores: np.ndarray) -> pd.DataFrame:
    """`scores` has the axes of `train`, and NaN where the method lists nothing."""
    # A random fold gives the method no PMIDs, but its papers can still be counted.
    rows = (
        knowledge.associations[~mark(knowledge, fold.test)[knowledge.cells]] if fold.scattered else train.associations
    )
    papers = rows.drop_duplicates(["mirna", "pmid"])[lambda each: each["pmid"] > 0]
    papers = pd.concat([papers, rows[rows["pmid"] == 0]])["mirna"].value_counts().reindex(train.mirnas, fill_value=0)

    novelty = Novelty.of(knowledge, fold, train, broader(knowledge.diseases, knowledge.disease_parents))
    scored = np.isfinite(scores) & train.diseases.isin(fold.diseases or train.diseases)[:, None]
    tables = []
    for among, listed in ((EVERY, novelty.listed & scored), (NEW, novelty.new & scored)):
        cells = listed & novelty.found, listed & ~novelty.found
        own, plain = (place(each, *cells, pulls=False) for each in (scores, np.broadcast_to(papers, scores.shape)))
        table = own[PLACES].join(plain[PLACES].add_suffix(BY_PAPERS))
        tables.append(
            table.assign(among=among, disease=train.diseases[own["row"]], candidates=listed.sum(axis=1)[own["row"]])
        )
    return pd.concat(tables, ignore_index=True)
