"""What each of the ensemble's features is worth: the change in accuracy when it is trained without them.

Every split lies inside the training part of the earlier time cut, so no pair that a time cut tests is seen.

kinds     without each kind of evidence, and with other seeds, which shows the noise
features  without each single feature; then, on other inner splits, without all those that cost nothing singly
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import show
from benchmarks.association_sets import CUTS, read_tests
from benchmarks.common import real_graph
from mirgraph.algorithms.evaluation.metrics import figures, place
from mirgraph.algorithms.evaluation.splits import by_time, cold, kfold, mark
from mirgraph.algorithms.methods.ensemble.examples import as_examples
from mirgraph.algorithms.methods.ensemble.features import KINDS, cold_features, warm_features
from mirgraph.algorithms.methods.ensemble.lessons import sample_lessons
from mirgraph.algorithms.methods.ensemble.method import Ensemble
from mirgraph.algorithms.methods.ensemble.model import PRIOR
from mirgraph.algorithms.methods.ensemble.snapshot import Record, Snapshot

SHOWN = ["aupr", "local_auc"]
SEEDS = range(4)
SPLITS = ("time", "random", "cold")


class InnerSplit:
    """One fold's examples and features, computed once, so that each variant costs only its training."""

    def __init__(self, knowledge, fold, seed):
        train, self.method = fold.training(knowledge), Ensemble(seed=seed)
        record, is_cold = Record.build(train), bool(fold.diseases)
        whole = Snapshot(record)
        if is_cold:
            rows = train.diseases.get_indexer(fold.diseases)
            lessons, self.features = [self.method.cold_lesson(record)], cold_features(whole, rows)
        else:
            rows, lessons = whole.rows, self.method.warm_lessons(record, [])
            self.features = warm_features(whole, np.arange(len(rows)))
        samples = sample_lessons(record, lessons, seed)
        self.lessons = [(each.share, as_examples(own)) for each, own in zip(lessons, samples, strict=True)]
        self.test, self.unknown = mark(train, fold.test)[rows], ~mark(train, knowledge.associations)[rows]

    def without(self, dropped=()):
        scores = np.zeros(self.test.shape)
        for share, examples in self.lessons:
            # The prior is every model's starting point, and so cannot be left out.
            kept = [name for name in examples.names if name == PRIOR or name not in dropped]
            fewer = replace(examples, names=kept, x=examples.x[:, np.isin(examples.names, kept)])
            scores += share * self.method.train(fewer).score(self.features, scores.shape)[0]
        return figures(place(scores, self.test, self.unknown))[SHOWN]


def inner_split(past, name, seed, second=False):
    """The `second` split of each sort holds out other pairs than the first."""
    if name == "time":
        fold = by_time(past)[0]
        if second:
            past = fold.training(past)
            fold = by_time(past)[0]
    else:
        fold = (kfold if name == "random" else cold)(past)[int(second)]
    return InnerSplit(past, fold, seed)


def changes(split, variants):
    """For each variant, its figures less those of the full model."""
    full = split.without()
    variants = {name: dropped for name, dropped in variants.items() if split.features.keys() & set(dropped)}
    return pd.DataFrame({name: split.without(dropped) - full for name, dropped in variants.items()}).T


def kinds(past):
    for name in SPLITS:
        splits = [inner_split(past, name, seed) for seed in SEEDS]
        show(
            f"{name}: all features, over seeds", pd.DataFrame([each.without() for each in splits]).agg(["mean", "std"])
        )
        names = pd.Index(splits[0].features)
        variants = {kind: list(names[names.str.startswith(f"{kind}/")]) for kind in (*KINDS, "joint")}
        show(f"{name}: change without each kind", changes(splits[0], variants))


def without_each(past, name):
    split = inner_split(past, name, 0)
    table = changes(split, {each: [each] for each in split.features if each != PRIOR})
    show(f"{name}: change without each feature", table)
    return table


def features(past):
    warm, cold = without_each(past, "time"), without_each(past, "cold")
    # Singly, nearly any feature can be spared, since others overlap it. The question is whether many can at once.
    for name, table in (("time", warm), ("cold", cold), ("random", warm)):
        free = list(table.index[table["aupr"] >= 0])
        rows = [changes(inner_split(past, name, seed, second=True), {seed: free}) for seed in SEEDS]
        title = f"second {name} split: change without the {len(free)} features that cost nothing singly"
        show(title, pd.concat(rows).agg(["mean", "sem"]))


def main():
    parts = {each.__name__: each for each in (kinds, features)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts, default="kinds")
    part = parts[parser.parse_args().part]
    with real_graph() as graph:
        test = read_tests(graph)[f"cut {CUTS[0]}"]
    with threadpool_limits(1):
        part(test.folds[0].training(test.knowledge))


if __name__ == "__main__":
    main()
