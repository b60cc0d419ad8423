"""Give up on work as soon as it is clear that it would end after a deadline."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from time import monotonic
from typing import Any, TypeVar

from furiwake.training.corpus import Corpus, Progress

_Result = TypeVar("_Result")


class OutOfTime(Exception):
    """The work was given up. `finish` is when it would have ended, at the earliest."""

    def __init__(self, finish: float) -> None:
        self.finish = finish


class Timer:
    """A `Progress` that projects the end of each task, or `only` of one, from its pace so far.

    `stretch` allows for the work that follows a task unreported. Work that is more than half done
    goes on, because whatever would replace it takes time too.
    """

    def __init__(
        self, deadline: float, progress: Progress, only: str | None = None, stretch: float = 1.0
    ) -> None:
        self._deadline, self._progress = deadline, progress
        self._only, self._stretch = only, stretch
        self._task, self._finish = "", 0.0
        self._began = self._last = monotonic()

    def __call__(self, task: str, done: int, total: int | None) -> None:
        if task != self._task:
            self._task, self._began = task, self._last
        self._last = monotonic()
        share = done / total if total else 0
        if share <= 0.5 and self._only in (None, task):
            self._finish = self._began + self._stretch * (self._last - self._began) / (share or 1)
            self.check()
        self._progress(task, done, total)

    def check(self) -> None:
        if self._finish and self._finish > self._deadline:
            raise OutOfTime(self._finish)


class Timed(Corpus):
    """A corpus that also stops the threads which report no progress, once the timer has run out."""

    def __init__(self, corpus: Corpus, timer: Timer) -> None:
        self.census, self.shards, self.width = corpus.census, corpus.shards, corpus.width
        self._corpus, self._timer = corpus, timer

    def run(
        self,
        work: Callable[..., _Result],
        shared: Sequence[Any],
        calls: Iterable[Sequence[Any]] | None = None,
    ) -> Iterator[_Result]:
        self._timer.check()
        return self._corpus.run(work, shared, calls)
