"""Work on large shared arrays, which is not worth sending to other processes."""

import threading
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TypeVar

import joblib
import pyarrow as pa

T = TypeVar("T")
R = TypeVar("R")
# Each thread holds a mask's features, so memory grows with their number.
MOST_THREADS = 3


def in_threads(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`work` on each item, in as many local threads as joblib is set to use workers."""
    # Unless it is told the number, joblib falls back from processes to a single thread.
    count = min(joblib.effective_n_jobs(None), joblib.cpu_count(), MOST_THREADS)
    results = list(joblib.Parallel(count, batch_size=1, require="sharedmem")(map(joblib.delayed(work), items)))
    # The allocator keeps what each thread has freed for that thread, and the leftovers would add up.
    pa.system_memory_pool().release_unused()
    return results


def once(compute: Callable[[T], R]) -> Callable[[T], R]:
    """Keep a function's result on its argument, so that threads which share the argument compute it once.

    Python 3.11's `cached_property` has one lock for all instances, and would let only one mask be worked on at a time.
    """

    @wraps(compute)
    def kept(owner: T) -> R:
        results = vars(owner).setdefault("_results", {})
        lock, found = results.setdefault(compute, (threading.Lock(), []))
        with lock:
            if not found:
                found.append(compute(owner))
        result: R = found[0]
        return result

    return kept
