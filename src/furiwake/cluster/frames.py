"""Train, predict and evaluate on a Dask DataFrame, a partition a task."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import dask
from distributed import get_client

from furiwake.cluster.corpus import ClusterCorpus, Prepared, prepared
from furiwake.cluster.files import summed
from furiwake.cluster.workers import Future, Parcel, Workers, plain_failures
from furiwake.containers import as_list, as_text
from furiwake.errors import FuriwakeError, log
from furiwake.evaluation.metrics import Evaluation
from furiwake.features.analyzers import Analyzer
from furiwake.files import checked_tally
from furiwake.model import Model, batches
from furiwake.settings import Settings
from furiwake.tables import Columns, Table, with_columns
from furiwake.tables.columns import label_column, require_column, text_columns

Frame = Any
Names = str | Sequence[str]


def _header(frame: Frame) -> Table:
    if not dask.is_dask_collection(frame) or not hasattr(frame, "columns"):
        raise FuriwakeError(
            f"This takes a Dask DataFrame, not {type(frame).__name__}. "
            "Make one with dask.dataframe.read_parquet or from_pandas."
        )
    return Table({name: [] for name in frame.columns if isinstance(name, str)}, "The DataFrame")


def _asked(text: Names, **others: Any) -> Columns:
    return Columns([text] if isinstance(text, str) else text, **others)


def _texts(rows: Frame, names: Sequence[str]) -> list[str]:
    columns = (map(as_text, as_list(rows[name], "texts")) for name in names)
    return ["\n".join(filter(None, cells)) for cells in zip(*columns, strict=True)]


def _workers(client: Any) -> Workers:
    try:
        client = client or get_client()
    except ValueError:
        raise FuriwakeError(
            "There is no Dask client. Start one first: client = distributed.Client(ADDRESS)"
        ) from None
    return Workers(client)


def _on_partitions(
    workers: Workers, frame: Frame, work: Callable[..., Any], *arguments: Any
) -> list[Future]:
    """In one graph, so that partitions share whatever work leads up to them."""
    task = dask.delayed(work)
    tasks = [task(rows, *arguments) for rows in frame.to_delayed()]
    futures: list[Future] = workers.client.compute(tasks)
    return futures


def _prepare(rows: Frame, analyzer: Parcel[Analyzer], texts: list[str], *others: Any) -> Prepared:
    label, date, group = (name and rows[name] for name in others)
    return *prepared(batches(_texts(rows, texts), label, date, group), analyzer.kept), None


def train(
    frame: Frame,
    text: Names = (),
    label: str | None = None,
    *,
    date: str | None = None,
    group: str | None = None,
    client: Any = None,
    **options: Any,
) -> Model:
    """`furiwake.train`, with its `options`, on columns that are named or found as in a file."""
    settings, header = Settings.checked(**options), _header(frame)
    columns = _asked(text, label=label, date=date)
    label = label_column(header, columns)
    texts = text_columns(header, columns, label, log.warning)
    others = [label, *(name and require_column(header, name) for name in (date, group))]
    needed = frame[list(dict.fromkeys([*texts, *filter(None, others)]))]
    workers = _workers(client)

    def read() -> Iterator[Future]:
        analyzer = workers.share(settings.analyzer)
        parts = _on_partitions(workers, needed, _prepare, analyzer, texts, *others)[::-1]
        while parts:  # Letting go of each lets the workers free it.
            yield parts.pop()

    with plain_failures():
        return Model(ClusterCorpus(workers, read).fit(settings), texts)


def _with_answers(
    rows: Frame, model: Parcel[Model], texts: list[str], top: int, least: float, types: Any
) -> Frame:
    import pandas as pd

    answers = model.kept.answer(_texts(rows, texts), top, least, threads=1).values()
    pairs = zip(types.items(), answers, strict=True)
    return rows.assign(**{name: pd.array(cells, kind) for (name, kind), cells in pairs})


def predict(
    model: Model, frame: Frame, text: Names = (), *, top: int = 1, min_probability: float = 0.0
) -> Frame:
    """The frame with the columns of `Model.answer` added. Like any frame, it is computed lazily."""
    header = _header(frame)
    texts = text_columns(header, _asked(text, remembered=model.text_columns), None, log.warning)
    answers = model.answer([], top, min_probability)
    label_type = "Int64" if isinstance(model.labels[0], int) else "string"
    kinds = {"predicted": label_type, "probability": "float64", "reason": "string"}
    added = with_columns(header, answers, (), log.warning).added
    types = {new: kinds[name.split("_")[0]] for new, name in zip(added, answers, strict=True)}
    work = partial(_with_answers, texts=texts, top=top, least=min_probability, types=types)
    parcel = Parcel(model)
    meta = work(frame._meta, parcel)
    return frame.map_partitions(work, dask.delayed(parcel, traverse=False), meta=meta)


def _tally(
    rows: Frame, model: Parcel[Model], texts: list[str], label: str, least: float
) -> Parcel[tuple[Evaluation, int]]:
    answers = model.kept.answer(_texts(rows, texts), 1, least, threads=1)
    tally = Evaluation.over(model.kept.labels)
    tally.add(as_list(rows[label], "labels"), answers["predicted"], answers["probability"])
    return Parcel((tally, len(rows)))


def evaluate(
    model: Model,
    frame: Frame,
    text: Names = (),
    label: str | None = None,
    *,
    min_probability: float = 0.0,
    client: Any = None,
) -> Evaluation:
    """Judge a model on a labelled frame."""
    header, columns = _header(frame), _asked(text, label=label, remembered=model.text_columns)
    label = label_column(header, columns)
    texts = text_columns(header, columns, label, log.warning)
    workers = _workers(client)
    with plain_failures():
        arguments = workers.share(model), texts, label, min_probability
        tasks = _on_partitions(workers, frame[[*texts, label]], _tally, *arguments)
        tallies = (task.result().opened() for task in tasks)
        return checked_tally(*summed(model.labels, tallies), log.warning)
