"""Run kernels side by side. Results come back in order, so they never depend on the threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from furiwake.errors import FuriwakeError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def thread_count(threads: int | None) -> int:
    """`threads`, or for None the cores that this process may use."""
    if threads is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if threads < 1:
        raise FuriwakeError("threads must be at least 1, or None for every core.")
    return threads


def in_parallel(
    work: Callable[[_Job], _Result], jobs: Sequence[_Job], threads: int | None
) -> list[_Result]:
    """`work` done on each job. No pool outlives the call, so forking afterwards is safe."""
    workers = min(thread_count(threads), len(jobs))
    if workers <= 1:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, jobs))
