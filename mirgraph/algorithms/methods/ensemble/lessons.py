"""What each model of the ensemble learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mirgraph.algorithms.methods.ensemble.examples import Sample, sample
from mirgraph.algorithms.methods.ensemble.snapshot import Mask, Record, Snapshot
from mirgraph.algorithms.methods.ensemble.threads import in_threads
from mirgraph.progress import stage


@dataclass(frozen=True, eq=False)
class Lesson:
    share: float
    """Of the score."""
    masks: list[Mask]
    cold: bool = False
    """Whether it is for diseases with no known miRNA."""
    tested: int | None = None
    """The place of the mask in time whose lists are checked against later papers."""


def sample_lessons(record: Record, lessons: Sequence[Lesson], seed: int) -> list[list[Sample | None]]:
    """For each lesson, a sample of each mask."""

    def work(job: tuple[Lesson, int]) -> Sample | None:
        lesson, number = job
        s = Snapshot(record, lesson.masks[number])
        found = sample(s, (seed, number), cold=lesson.cold)
        if found and number == lesson.tested:
            found = replace(found, smoothed=s.smoothed)
        progress.advance()
        return found

    jobs = [(lesson, number) for lesson in lessons for number in range(len(lesson.masks))]
    # With the largest first, the threads end together.
    jobs.sort(key=lambda job: -job[0].masks[job[1]].visible.sum())
    with stage("Hiding known pairs to learn from", len(jobs)) as progress:
        samples = dict(zip(jobs, in_threads(work, jobs), strict=True))
    return [[samples[lesson, number] for number in range(len(lesson.masks))] for lesson in lessons]
