"""Training data as shuffled shards that stay on a cluster's workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from operator import getitem
from typing import Any, TypeVar

from furiwake.cluster.workers import Future, Parcel, Workers
from furiwake.errors import FuriwakeError
from furiwake.features.analyzers import Analyzer
from furiwake.settings import Settings
from furiwake.state import State
from furiwake.training import fitting
from furiwake.training.corpus import Corpus, Progress, shards_needed, silent
from furiwake.training.examples import Batch, Census, Examples, prepare

# Less than this is not worth a worker of its own.
SMALLEST_SHARD_CHARACTERS = 500_000
# The shuffle splits this many ways at a time, so that its tasks do not number parts x shards.
BRANCHES = 16
_ATTEMPTS = 4

_Result = TypeVar("_Result")
# A part of the input, its census, and a report for the driver.
Prepared = tuple[Parcel[Examples], Census, Any]


def prepared(batches: Iterable[Batch], analyzer: Analyzer) -> tuple[Parcel[Examples], Census]:
    parts, census = [Examples.empty()], Census()
    for batch in batches:
        examples, counted = prepare(batch, analyzer, 1)
        parts.append(examples)
        census = census.plus(counted)
    return Parcel(Examples.joined(parts)), census


def _findings(part: Prepared) -> Parcel[tuple[Census, Any]]:
    return Parcel(part[1:])


def _split(part: Parcel[Examples], shards: int, step: int, first: int, stop: int) -> list[Any]:
    dealt = part.opened().dealt(shards)
    return [Parcel(Examples.joined(dealt[at : at + step])) for at in range(first, stop, step)]


def _joined(*parts: Parcel[Examples]) -> Parcel[Examples]:
    return Parcel(Examples.joined([part.opened() for part in parts]))


def _work_on(
    shard: Parcel[Examples],
    call: Parcel[tuple[Callable[..., Any], list[Any]]],
    *shared: Parcel[Any],
) -> Parcel[Any]:
    work, own = call.opened()
    return Parcel(work(shard.opened(), *(parcel.kept for parcel in shared), *own))


class ClusterCorpus(Corpus):
    """`read` starts tasks that each give a `Prepared` part, at least one; it may be called again.

    Dask redoes whatever a dead worker held, unless that came from data that the driver scattered.
    The shards are then built anew from `read`.
    """

    def __init__(
        self,
        workers: Workers,
        read: Callable[[], Iterable[Future]],
        progress: Progress = silent,
        receive: Callable[[Any], None] = lambda report: None,
    ) -> None:
        self.width = workers.width
        self._workers, self._read, self._progress, self._receive = workers, read, progress, receive
        self._shared: list[tuple[Any, Future]] = []
        self.shards, self._shards = 0, list[Future]()
        self._surviving(self._build)

    def fit(self, settings: Settings, assess: bool = False) -> State:
        if settings.keywords and self.census.without_label:
            raise FuriwakeError(
                f"{self.census.without_label:,} row(s) have no label, and a cluster does not guess "
                "labels from keywords. Leave those rows out, or train on one machine."
            )
        # One thread: each task then takes one core, and the driver one job at a time.
        return fitting.fit(self, settings, 1, self._progress, assess)

    def _surviving(self, action: Callable[[], _Result]) -> _Result:
        for _ in range(_ATTEMPTS - 1):
            try:
                return action()
            except CancelledError:
                if self._workers.client.status != "running":
                    raise
                self._shards = []
        return action()

    def _build(self) -> None:
        submit, census, parts = self._workers.submit, Census(), []

        def surveys() -> Iterator[Future]:
            for part in self._read():
                parts.append(submit(getitem, part, 0))
                yield submit(_findings, part)

        for survey in self._workers.in_order(surveys()):
            counted, report = survey.result().opened()
            census = census.plus(counted)
            self._receive(report)
            self._progress("Reading documents", census.documents, None)
        self.census = census
        worthwhile = min(self.width, census.characters // SMALLEST_SHARD_CHARACTERS)
        needed = shards_needed(census)
        # Whole rounds, so that no worker idles in the last.
        self.shards = -(-needed // self.width) * self.width if needed > self.width else needed
        self.shards = max(self.shards, worthwhile)
        self._shards = list(self._shuffled(parts, range(self.shards)))

    def _shuffled(self, parts: list[Future], wanted: range) -> Iterator[Future]:
        """The `wanted` shards, from parts that hold the rows of those alone."""
        submit = self._workers.submit
        if len(wanted) == 1:
            yield submit(_joined, *parts)
            return
        step = -(-len(wanted) // BRANCHES)
        branches = [wanted[at : at + step] for at in range(0, len(wanted), step)]
        parts[:] = [submit(_split, p, self.shards, step, wanted.start, wanted.stop) for p in parts]
        for number, branch in enumerate(branches):
            pieces = [submit(getitem, split, number) for split in parts]
            if len(branch) > 1:
                starts = range(0, len(pieces), len(branches))
                pieces = [submit(_joined, *pieces[at : at + len(branches)]) for at in starts]
            yield from self._shuffled(pieces, branch)

    def _share(self, shared: Sequence[Any]) -> list[Future]:
        """Send the arguments, except those that are the very objects of the last run."""
        sent = {id(value): future for value, future in self._shared}
        self._shared = [
            (value, sent[id(value)] if id(value) in sent else self._workers.share(value))
            for value in shared
        ]
        return [future for _, future in self._shared]

    def run(
        self,
        work: Callable[..., _Result],
        shared: Sequence[Any],
        calls: Iterable[Sequence[Any]] | None = None,
    ) -> Iterator[_Result]:
        parcels = self._share(shared)
        listed = list(zip(range(self.shards)) if calls is None else calls)
        running: Iterator[Future] = iter(())

        def start(first: int) -> Iterator[Future]:
            return self._workers.in_order(
                self._workers.submit(_work_on, self._shards[shard], Parcel((work, own)), *parcels)
                for shard, *own in listed[first:]
            )

        def result() -> _Result:
            nonlocal running
            if not self._shards:
                self._build()
                running = start(done)
            value: _Result = next(running).result().opened()
            return value

        running = start(0)
        for done in range(len(listed)):  # noqa: B007
            yield self._surviving(result)
