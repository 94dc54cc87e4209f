"""FMSM's fit on the 495 x 383 benchmark, against the plain transcription of its update rules, and its accuracy.

With `readings`, it compares the ways to read the paper instead, on splits inside the earlier time cut's training part.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.association_sets import CUTS, WITH_HMDD, read_tests
from benchmarks.common import real_graph, reference, seconds
from mirgraph.algorithms.evaluation.metrics import place
from mirgraph.algorithms.evaluation.splits import PAIR, by_time, kfold, mark
from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.methods.fmsm import FMSM
from mirgraph.algorithms.similarity.measures import expression_similarity, gaussian_kernel, semantic_similarity
from tests.algorithms.methods import plain_fmsm


def accuracy() -> None:
    """Local AUC on the five folds. Unlike `evaluate`, this also ranks the diseases that a fold leaves with no miRNA."""
    with real_graph() as graph:
        test = read_tests(graph)["five folds"].using(WITH_HMDD)
    unknown, figures = test.knowledge.known == 0, []
    for fold in test.folds:
        train = fold.training(test.knowledge)
        fit, held = FMSM().fit(train), mark(train, fold.test)
        studied = train.known.any(axis=1)[:, None]
        figures.append([place(fit.scores, pairs, unknown)["local_auc"].mean() for pairs in (held, held & studied)])
    print(
        "local AUC: {:.3f} on all held-out pairs, {:.3f} on the diseases that it scores".format(
            *np.mean(figures, axis=0)
        )
    )


def speed() -> None:
    pairs = pd.read_csv(reference() / "benchmarks/hmdd2_folds.tsv", sep="\t")
    pairs = pairs.assign(mirna=pairs["mirna_index"].astype(str), disease=pairs["disease_index"].astype(str))
    knowledge, method = Knowledge(pairs["disease"], pairs["mirna"], pairs), FMSM()
    known, similarity = knowledge.known, method.mirna_similarity(knowledge)
    fast = method.estimate(known, similarity)
    ours = min(seconds(lambda: method.fit(knowledge)) for _ in range(3))
    plain = []
    theirs = seconds(lambda: plain.append(plain_fmsm.train(method, known, similarity)))
    print(
        f"{known.shape[1]} x {known.shape[0]}: fit {ours:.2f} s, plain {theirs:.1f} s, {theirs / ours:.0f} times faster"
    )
    print(f"largest difference in an estimate: {np.abs(fast - plain[0])[known == 0].max():.1e}")


def read_otherwise(train: Knowledge) -> dict[str, np.ndarray]:
    """The scores of the default, and of each reading that differs from it in one point."""
    known, profiles = train.known, train.profiles
    r, kernel = expression_similarity(train.mirnas, profiles), gaussian_kernel(known.T)
    # This undoes the logarithm, and Pearson's r does not mind the scale.
    linear = expression_similarity(train.mirnas, 2 ** profiles.div(profiles.max(axis=1), axis=0) - 1)
    semantic = semantic_similarity(train.diseases, train.disease_parents)
    in_mesh = train.diseases.isin(train.disease_parents.to_numpy().ravel())
    both_in_mesh = np.outer(in_mesh, in_mesh)

    def scores(expression=(r + 1) / 2, has_semantic=both_in_mesh, **parameters) -> np.ndarray:
        mirnas = (np.nan_to_num(expression) + kernel) / 2
        np.fill_diagonal(mirnas, 1)
        diseases = np.where(has_semantic, semantic, gaussian_kernel(known))
        method = FMSM(**parameters)
        return method.aggregate(known, method.estimate(known, mirnas), diseases, mirnas)

    return {
        "default": scores(),
        "a negative r counts as 0": scores(np.maximum(r, 0)),
        "r without its sign": scores(np.abs(r)),
        "r on linear levels": scores((linear + 1) / 2),
        "the kernel where r is undefined": scores(np.where(np.isnan(r), kernel, (r + 1) / 2)),
        "the kernel for diseases with no shared ancestor": scores(has_semantic=semantic > 0),
        "alpha of 1": scores(alpha=1.0),
    }


def readings(test) -> None:
    past, aucs = test.folds[0].training(test.knowledge), []
    first = past.associations.groupby(PAIR)["pmid"].min()
    for fold in (by_time(past, int(first.quantile(0.6)))[0], by_time(past)[0], kfold(past)[0]):
        train = fold.training(past)
        cells = mark(train, fold.test) & train.known.any(axis=1)[:, None], ~mark(train, past.associations)
        aucs.append({name: place(each, *cells)["local_auc"].mean() for name, each in read_otherwise(train).items()})
    print(pd.DataFrame(aucs).mean().round(4).to_string())


if __name__ == "__main__":
    if "readings" in sys.argv[1:]:
        with real_graph() as graph:
            readings(read_tests(graph)[f"cut {CUTS[0]}"])
    else:
        speed()
        accuracy()
