"""A trained ensemble's scores for a few miRNAs, across all the diseases that it learned from."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.methods.ensemble.examples import blocks
from mirgraph.algorithms.methods.ensemble.features import warm_features
from mirgraph.algorithms.methods.ensemble.snapshot import Record, Snapshot
from mirgraph.algorithms.methods.ensemble.threads import in_threads
from mirgraph.algorithms.methods.ensemble.trained import Trained
from mirgraph.algorithms.stats.boosting import load_xgboost


def _scored(trained: Trained, mirnas: Sequence[str]) -> pd.DataFrame:
    knowledge = Knowledge(
        pd.Index(trained.tables["associations"]["disease"].unique()),
        pd.Index([*trained.mirnas, *mirnas]),
        profiles=pd.DataFrame(trained.profiles, trained.profiled),
        **trained.tables,
    )
    s, columns = Snapshot(Record.build(knowledge)), knowledge.mirnas.get_indexer(pd.Index(mirnas))

    def score(rows: np.ndarray) -> np.ndarray:
        # Features need all miRNAs, but the trees, which take longer, see only those that are asked for.
        whole = (len(rows), len(s.columns))
        features = {name: np.broadcast_to(each, whole)[:, columns] for name, each in warm_features(s, rows).items()}
        return np.asarray(
            sum(share * scorer.score(features, (len(rows), len(columns))) for share, scorer in trained.warm)
        )

    scores, popularity = np.concatenate(in_threads(score, blocks(len(s.rows), len(s.columns))), axis=1)
    pairs = pd.MultiIndex.from_product([knowledge.diseases[s.rows], mirnas], names=["disease_id", "mirna"])
    return pd.DataFrame({"score": scores.ravel(), "specificity": (scores - popularity).ravel()}, pairs).reset_index()


def across_diseases(trained: Trained, mirnas: Sequence[str]) -> pd.DataFrame:
    """disease_id, mirna, score and specificity of every pair, known or not.

    A miRNA that training never saw changes the others' features a little. So those that it saw are scored without
    any such, and get the very scores of the run.
    """
    trained.check_features()
    seen = set(trained.mirnas)
    groups = [[name for name in mirnas if (name in seen) == side] for side in (True, False)]
    with threadpool_limits(1), ThreadPoolExecutor(1) as meanwhile:
        # Importing XGBoost takes as long as all the features. A failure shows when the trees need it.
        meanwhile.submit(load_xgboost)
        return pd.concat([_scored(trained, group) for group in groups if group], ignore_index=True)
