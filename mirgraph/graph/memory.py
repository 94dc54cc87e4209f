"""For work whose parts ask for the same tables, or that knows early which large ones it will need."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial, wraps
from typing import ParamSpec, TypeVar

import pandas as pd

P = ParamSpec("P")
T = TypeVar("T")
_memory: ContextVar[dict[str, tuple[threading.Lock, list[pd.DataFrame]]] | None] = ContextVar("memory", default=None)


class Background(ThreadPoolExecutor):
    """One thread, whose reads are remembered with those of its caller."""

    def start(self, work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> Future[T]:
        return self.submit(copy_context().run, partial(work, *arguments, **options))


@contextmanager
def remembering() -> Iterator[Background]:
    """Read each table only once. Use it inside a function that `reads`."""
    token, background = _memory.set({}), Background(1)
    try:
        yield background
    finally:
        background.shutdown(cancel_futures=True)
        _memory.reset(token)


def remembered(read: Callable[P, pd.DataFrame]) -> Callable[P, pd.DataFrame]:
    """For a read whose arguments have a `repr` that tells them apart."""

    @wraps(read)
    def recalling(*arguments: P.args, **options: P.kwargs) -> pd.DataFrame:
        if (memory := _memory.get()) is None:
            return read(*arguments, **options)
        lock, found = memory.setdefault(repr((read, arguments, options)), (threading.Lock(), []))
        with lock:
            if not found:
                found.append(read(*arguments, **options))
        return found[0].copy(deep=False)

    return recalling
