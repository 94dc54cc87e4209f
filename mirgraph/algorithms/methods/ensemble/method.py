from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mirgraph.algorithms.knowledge import Knowledge
from mirgraph.algorithms.method import Earlier, Fit, Method
from mirgraph.algorithms.methods.ensemble.examples import (
    Examples,
    Sample,
    as_examples,
    disease_masks,
    enough,
    random_masks,
    time_masks,
)
from mirgraph.algorithms.methods.ensemble.features import warm_features
from mirgraph.algorithms.methods.ensemble.lessons import Lesson, sample_lessons
from mirgraph.algorithms.methods.ensemble.model import Scorer, train_scorer
from mirgraph.algorithms.methods.ensemble.snapshot import Record, Snapshot
from mirgraph.algorithms.methods.ensemble.threads import in_threads
from mirgraph.algorithms.methods.ensemble.trained import Trained, score_rows
from mirgraph.algorithms.tables import TABLES
from mirgraph.errors import InputError
from mirgraph.progress import stage

# Each thin mask hides a tenth of the pairs, and each thick one a fifth. Training time grows with these numbers.
THIN_MASKS, THICK_MASKS, TIME_MASKS, DISEASE_MASKS = 10, 5, 6, 5
# A model that has the whole score stops taking random masks once they have hidden so many pairs. One with a share of
# the score takes that share of them. On inner splits, half as many lose next to nothing.
ENOUGH_HIDDEN = 15_000
# The model of time stands for the whole in a test only if it has this share of the score.
TESTED_SHARE = 0.5
# With so many pairs, four masks in time hide more than six do in HMDD v3.2.
LARGE_RECORD, FEWER_TIME_MASKS = 30_000, 4
# Dense matrices of miRNAs x miRNAs and diseases x diseases take some 5 GB at this size.
MOST_NAMES = 6000
SOURCES = {
    "disease_parents": "the disease hierarchy",
    "families": "miRNA families",
    "loci": "genomic clusters",
    "matures": "sequences",
    "profiles": "tissue expression",
    "targets": "targets",
    "disease_genes": "disease genes",
}


@dataclass(frozen=True, kw_only=True)
class Ensemble(Method):
    """XGBoost (Chen and Guestrin 2016) over features from the whole graph, with whichever sources are loaded.

    It learns by hiding part of the known associations and finding them again: random pairs, later papers where there
    are PMIDs (that model has `time_share` of the score), and whole diseases, to score those with no known miRNA.
    Scores are on a scale of log-odds, but are not calibrated. The extra `specificity` is how far a score exceeds
    that of a model of popularity alone. docs/ensemble.md describes the features.
    """

    name = "ensemble"
    uses = tuple(SOURCES)
    target_detail = "strong"

    time_share: float = 0.8
    rounds: int = 50
    depth: int = 4
    eta: float = 0.16

    def __post_init__(self) -> None:
        self.require("time_share", 0 <= self.time_share <= 1, "from 0 to 1")
        self.require("rounds", 1 <= self.rounds <= 5000, "from 1 to 5000")
        self.require("depth", 1 <= self.depth <= 12, "from 1 to 12")
        self.require("eta", 0 < self.eta <= 1, "above 0 and at most 1")

    def learn(self, knowledge: Knowledge) -> Fit:
        shape = knowledge.known.shape
        if max(shape) > MOST_NAMES:
            raise InputError(
                f"ensemble takes up to {MOST_NAMES:,} diseases and as many miRNAs, not {shape[0]:,} and {shape[1]:,}. "
                "Pick some data sets with --dataset."
            )
        studied = knowledge.known.any(axis=1)
        wanted = knowledge.diseases.isin(knowledge.focus or knowledge.diseases)
        notes = [self.sources(knowledge)]
        # Threads of our own, each on one core, give the same sums on any machine; those of BLAS need not.
        with threadpool_limits(1):
            record = Record.build(knowledge)
            lessons = self.warm_lessons(record, notes) if (wanted & studied).any() else []
            lessons += [self.cold_lesson(record)] if (wanted & ~studied).any() else []
            samples = sample_lessons(record, lessons, self.seed)
            whole, both = Snapshot(record), np.zeros((2, *shape))
            with stage("Training the ensemble"):
                work: list[Callable[[], Any]] = [partial(self.train, as_examples(each)) for each in samples]
                # The features of one disease bring with them all that the others share.
                work.append(partial(warm_features, whole, np.arange(1)))
                scorers = in_threads(lambda job: job(), work)[:-1]
            warm, cold = (
                [(each.share, scorer) for each, scorer in zip(lessons, scorers, strict=True) if each.cold == kind]
                for kind in (False, True)
            )
            for blend, rows in ((warm, studied), (cold, ~studied)):
                if blend:
                    both[:, rows] = score_rows(blend, whole, np.flatnonzero(rows), wanted, cold=blend is cold)
        model = Trained.of(warm, cold, knowledge).to_bytes()
        past = None if lessons[0].tested is None else samples[0][lessons[0].tested]
        earlier = partial(self.earlier, knowledge, record, past, samples[0]) if past else None
        return Fit(both[0], extras={"specificity": both[0] - both[1]}, notes=notes, model=model, earlier=earlier)

    def train(self, examples: Examples | None) -> Scorer:
        return train_scorer(examples, rounds=self.rounds, depth=self.depth, eta=self.eta, seed=self.seed)

    def earlier(
        self, knowledge: Knowledge, record: Record, tested: Sample, samples: Sequence[Sample | None]
    ) -> Earlier:
        """The model of time as it would have been at the `tested` mask's cut, for a fifth of the work of a new fit.

        The earlier masks' features saw nothing later, so only their labels change: a later pair is an unknown cell.
        """
        past, known = Snapshot(record, tested.mask, tested.smoothed), record.flags(tested.mask.visible)
        with threadpool_limits(1):
            scorer = self.train(as_examples([each.knowing(known) for each in samples if each]))
            scores = score_rows([(1.0, scorer)], past, past.rows, np.ones(len(known), bool), cold=False)[0]
        table = pd.DataFrame(scores, knowledge.diseases[past.rows], knowledge.mirnas[past.columns])
        return Earlier(int(past.mask.cut), table)

    def warm_lessons(self, record: Record, notes: list[str]) -> list[Lesson]:
        """For diseases with a known miRNA."""
        rng = np.random.default_rng(self.seed)
        # Thin masks resemble the record that is scored; thick ones show more of how a sparse record grows.
        thin = random_masks(record, THIN_MASKS, rng)
        count = TIME_MASKS if len(record.first_entries) < LARGE_RECORD else FEWER_TIME_MASKS
        if self.time_share and (dated := time_masks(record, count)):
            notes.append("It learned from the order of papers, to predict what is found next.")
            # The last mask leaves too little to find. The one before hides about a fifth, as a time split does.
            tested = count - 2 if self.time_share >= TESTED_SHARE and len(dated) == count else None
            rest = 1 - self.time_share
            lessons = [
                Lesson(self.time_share, dated, tested=tested),
                Lesson(rest, enough(record, thin, rest * ENOUGH_HIDDEN)),
            ]
            return [lesson for lesson in lessons if lesson.share]
        why = ", for want of PMIDs that show how the field moves" if self.time_share else ""
        notes.append(f"It learned only from associations hidden at random{why}.")
        thick = random_masks(record, THICK_MASKS, rng)
        return [Lesson(1.0, enough(record, thin, ENOUGH_HIDDEN) + enough(record, thick, ENOUGH_HIDDEN))]

    def cold_lesson(self, record: Record) -> Lesson:
        """For diseases with none."""
        return Lesson(1.0, disease_masks(record, DISEASE_MASKS, np.random.default_rng(self.seed)), cold=True)

    def sources(self, knowledge: Knowledge) -> str:
        missing = [table for table in SOURCES if getattr(knowledge, table).empty]
        used = ", ".join(["known associations", *(text for table, text in SOURCES.items() if table not in missing)])
        loads = ", ".join(dict.fromkeys(TABLES[table].sources[0] for table in missing))
        return f"ensemble used {used}." + (f" It can also use these sources (`etl load`): {loads}." if loads else "")
