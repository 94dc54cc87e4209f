"""Saying what long work is doing. Work only names its stages; a watcher in the background does the telling.

    with stage("Fitting the model"):
        for fold in counted(folds, "Folds"):
            ...

Work that ends within a few seconds says nothing, so a stage can be named whatever the size of the input.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

log = logging.getLogger(__name__)
T = TypeVar("T")
LOG_SECONDS = 10.0
"""Before the first line in a log, and between two."""
# An estimate from less time than this would jump about.
ESTIMATE_SECONDS = 3.0
BAR_WIDTH = 10


@dataclass(eq=False)
class Stage:
    title: str
    total: int | None = None
    done: int = 0
    began: float = field(default_factory=time.monotonic)

    def advance(self, steps: int = 1) -> None:
        """Any thread may call it."""
        with _lock:
            self.done += steps

    def __str__(self) -> str:
        took = time.monotonic() - self.began
        if not self.total:
            return self.title
        filled = BAR_WIDTH * min(self.done, self.total) // self.total
        text = f"{self.title}: {min(self.done, self.total):,} of {self.total:,} [{'#' * filled:.<{BAR_WIDTH}}]"
        if 0 < self.done < self.total and took > ESTIMATE_SECONDS:
            text += f", about {_duration(took * (self.total / self.done - 1))} left"
        return text


_lock = threading.Lock()
_stages: list[Stage] = []


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def _log(text: str) -> None:
    log.info("%s", text)


@contextmanager
def watching(
    title: str, tell: Callable[[str], None] = _log, *, after: float | None = None, every: float | None = None
) -> Iterator[None]:
    """An outermost stage. While it lasts, `tell` is given a line on the innermost one, by default for the log."""
    ended, outer = threading.Event(), Stage(title)

    def watch() -> None:
        wait = after or LOG_SECONDS
        while not ended.wait(wait):
            with _lock:
                innermost = _stages[-1]
            tell(f"{innermost} ({_duration(time.monotonic() - outer.began)} so far)")
            wait = every or LOG_SECONDS

    watcher = threading.Thread(target=watch, daemon=True)
    with _running(outer):
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()


@contextmanager
def _running(current: Stage) -> Iterator[Stage]:
    with _lock:
        _stages.append(current)
    try:
        yield current
    finally:
        with _lock:
            _stages.remove(current)


@contextmanager
def stage(title: str, total: int | None = None) -> Iterator[Stage]:
    """Name the work inside. With a `total`, call `advance` on the stage after each step."""
    with ExitStack() as stack:
        if not _stages:
            stack.enter_context(watching(title))
        yield stack.enter_context(_running(Stage(title, total)))


def counted(items: Iterable[T], title: str, total: int | None = None) -> Iterator[T]:
    """The `items`, as the steps of a stage. Give the `total` if they have no length."""
    with stage(title, len(items) if total is None and isinstance(items, Sized) else total) as current:
        for item in items:
            yield item
            current.advance()
