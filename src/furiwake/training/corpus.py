"""Training data as shuffled shards that each fit in memory.

Training is written once, as functions run on shards. Data of ordinary size is a single shard in
memory; more goes to a temporary file; a cluster keeps its shards on its workers.
"""

import pickle
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import numpy as np

from furiwake.features.analyzers import Analyzer
from furiwake.kernels.lanes import width_for
from furiwake.training.examples import Batch, Census, Examples, prepare

SHARD_CHARACTERS = 20_000_000

_Result = TypeVar("_Result")

# Called with what is being done, how much of it is finished, and of how much if that is known.
Progress = Callable[[str, int, int | None], None]


def silent(_task: str, _done: int, _total: int | None) -> None:
    """The `Progress` that shows nothing."""


def shards_needed(census: Census) -> int:
    """A row also costs memory by itself, and more so the more labels there are."""
    load = census.characters + census.documents * (16 + width_for(len(census.labels.spellings)))
    # Several shards are half the size: the counts of all the others must fit beside each.
    return 1 if load <= SHARD_CHARACTERS else -(-2 * load // SHARD_CHARACTERS)


class Corpus(ABC):
    """`width` is how many shards are worked on at the same time."""

    census: Census
    shards: int
    width: int = 1

    @abstractmethod
    def run(
        self,
        work: Callable[..., _Result],
        shared: Sequence[Any],
        calls: Iterable[Sequence[Any]] | None = None,
    ) -> Iterator[_Result]:
        """Give `work(examples, *shared, *own)` in order, for each call `(shard, *own)`.

        By default there is one call for each shard. `work` must not change its arguments.
        """


class Spool:
    """Values in an unnamed temporary file, which even a killed process does not leave behind."""

    def __init__(self) -> None:
        self._file: Any = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def put(self, value: Any) -> int:
        with self._lock:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            place: int = self._file.seek(0, 2)
            pickle.dump(value, self._file, protocol=5)
            return place

    def get(self, place: int) -> Any:
        with self._lock:
            self._file.seek(place)
            return pickle.load(self._file)


class LocalCorpus(Corpus):
    def __init__(self, census: Census, shards: int, read: Callable[[int], Examples]) -> None:
        self.census, self.shards, self._read = census, shards, read

    def run(
        self,
        work: Callable[..., _Result],
        shared: Sequence[Any],
        calls: Iterable[Sequence[Any]] | None = None,
    ) -> Iterator[_Result]:
        for shard, *own in zip(range(self.shards)) if calls is None else calls:
            yield work(self._read(shard), *shared, *own)


@contextmanager
def gather(
    batches: Iterable[Batch], analyzer: Analyzer, threads: int | None, progress: Progress = silent
) -> Iterator[Corpus]:
    """Read the batches once. The shards do not depend on how the rows were batched."""
    with Spool() as arrivals, Spool() as dealt, Spool() as shuffled:
        census, waiting, places = Census(), list[Examples](), list[int]()
        for batch in batches:
            examples, counted = prepare(batch, analyzer, threads)
            census = census.plus(counted)
            waiting.append(examples)
            if shards_needed(census) > len(places) + 1:
                places.append(arrivals.put(Examples.joined(waiting)))
                waiting = []
            progress("Reading documents", census.documents, None)
        waiting = [Examples.joined(waiting or [Examples.empty()])]
        shards = shards_needed(census)
        if shards == 1:
            yield LocalCorpus(census, 1, waiting.__getitem__)
            return
        places.append(arrivals.put(waiting.pop()))
        pieces, steps = np.zeros((len(places), shards), np.int64), len(places) + shards
        for number, place in enumerate(places):
            pieces[number] = [dealt.put(piece) for piece in arrivals.get(place).dealt(shards)]
            progress("Shuffling", number + 1, steps)
        arrivals.close()
        # A shard is read once for every pass, so it is worth storing in one piece.
        whole = []
        for own in pieces.T:
            whole.append(shuffled.put(Examples.joined([dealt.get(at) for at in own.tolist()])))
            progress("Shuffling", len(places) + len(whole), steps)
        dealt.close()
        yield LocalCorpus(census, shards, lambda shard: shuffled.get(whole[shard]))
