"""The twins of `furiwake.files` that spread the work over the cluster at an address."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from furiwake import files
from furiwake.cluster.corpus import ClusterCorpus, Prepared, prepared
from furiwake.cluster.parts import Part, SliceError, parts_of
from furiwake.cluster.workers import Future, Parcel, Workers, connected
from furiwake.errors import FuriwakeError
from furiwake.evaluation.metrics import Evaluation
from furiwake.features.analyzers import Analyzer
from furiwake.files import DataFiles
from furiwake.labels import Label
from furiwake.model import Model
from furiwake.settings import Settings
from furiwake.tables import Table, expand_sources
from furiwake.training.corpus import Progress, Spool, silent


@contextmanager
def _reading_on(
    address: str, threads: int | None, data: DataFiles, labelled: bool
) -> Iterator[Workers]:
    expand_sources(data.sources)  # A mistyped name need not wait for a cluster to start.
    try:
        with connected(address, threads) as workers:
            yield workers
    except SliceError as error:
        # Reading the file from its start finds the fault again, this time with its line.
        for _ in replace(data, sources=[str(error)]).documents(labelled):
            pass
        raise FuriwakeError(
            f"{error} changes its encoding or columns on the way, so it cannot be read in parts. "
            "Name them with --encoding and --text, or send it through standard input with -."
        ) from None


def _prepare(part: Parcel[Part], analyzer: Parcel[Analyzer]) -> Prepared:
    own = part.opened()
    return *prepared(own.batches(), analyzer.kept), (own.text_columns, own.messages)


def train_on_files(
    address: str,
    data: DataFiles,
    settings: Settings,
    threads: int | None = None,
    progress: Progress = silent,
) -> Model:
    data, notify = data.for_training(settings), cache(data.options.notify)

    def receive(report: tuple[list[str], list[str]]) -> None:
        data.text_columns = data.text_columns or report[0]
        for message in report[1]:
            notify(message)

    with _reading_on(address, threads, data, True) as workers, Spool() as spool:
        analyzer = workers.share(settings.analyzer)
        unread, places = filter(None, parts_of(data, labelled=True)), list[int]()

        def start(part: Part) -> Future:
            if not part.rows:
                return workers.submit(_prepare, Parcel(part), analyzer)
            # In a task, these rows would stay in the scheduler's memory to the end.
            return workers.submit(_prepare, workers.scatter(part), analyzer)

        def read() -> Iterator[Future]:
            """A pipe can be read only once, so a second reading starts from the spool."""
            yield from map(start, map(spool.get, places.copy()))
            for part in unread:
                part.rows = [replace(rows, table=Table({})) for rows in part.rows]
                places.append(spool.put(part))
                yield start(part)
            if not places:
                yield start(Part(()))

        state = ClusterCorpus(workers, read, progress, receive).fit(settings, assess=True)
    return Model(state, data.text_columns)


def _apply(task: Parcel[tuple[Callable[..., Any], Part, Any]], model: Parcel[Model]) -> Parcel[Any]:
    work, part, options = task.opened()
    return Parcel((work(model.kept, part, *options, threads=1), part.messages))


def _over_parts(
    workers: Workers,
    work: Callable[..., Any],
    model: Model,
    data: DataFiles,
    labelled: bool,
    *options: Any,
) -> Iterator[Any]:
    """`work(model, part, *options)` for each part of the input, in order."""
    shared, notify = workers.share(model), cache(data.options.notify)
    tasks = (
        part and workers.submit(_apply, Parcel((work, part, options)), shared)
        for part in parts_of(data, labelled, live=0 if labelled else workers.width)
    )
    for task in workers.in_order(tasks):
        result, messages = task.result().opened()
        for message in messages:
            notify(message)
        yield result


def _sorted_part(model: Model, part: Part, *options: Any, threads: int) -> list[Table]:
    keep, top, min_probability = options
    return list(files.sort_files(model, part, keep, top, min_probability, threads))


def sort_files(
    address: str,
    model: Model,
    data: DataFiles,
    keep: Sequence[str] = (),
    top: int = 1,
    min_probability: float = 0.0,
    threads: int | None = None,
) -> Generator[Table, None, None]:
    """The input's rows, in order, with the model's answers added."""
    data, options = data.for_model(model), (keep, top, min_probability)
    with _reading_on(address, threads, data, False) as workers:
        for tables in _over_parts(workers, _sorted_part, model, data, False, *options):
            yield from tables


def summed(
    labels: Sequence[Label], tallies: Iterable[tuple[Evaluation, int]], progress: Progress = silent
) -> tuple[Evaluation, int]:
    """One tally from several, each of which may have met labels that the others have not."""
    total, rows = Evaluation.over(labels), 0
    for tally, counted in tallies:
        total.include(tally)
        rows += counted
        progress("Evaluating", rows, None)
    return total, rows


def evaluate_on_files(
    address: str,
    model: Model,
    data: DataFiles,
    min_probability: float = 0.0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    data = data.for_model(model)
    with _reading_on(address, threads, data, True) as workers:
        tallies = _over_parts(workers, files.tally_files, model, data, True, min_probability)
        return files.checked_tally(*summed(model.labels, tallies, progress), data.options.notify)
