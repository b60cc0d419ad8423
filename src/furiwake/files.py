"""Train on, sort and evaluate files of any size, a batch at a time."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace

from furiwake.errors import FuriwakeError
from furiwake.evaluation.metrics import Evaluation
from furiwake.kernels.threads import thread_count
from furiwake.model import Model
from furiwake.settings import Settings
from furiwake.tables import Columns, Documents, ReadOptions, Table, read_documents, with_columns
from furiwake.tables.table import Notify
from furiwake.training.corpus import Progress, silent
from furiwake.training.examples import Batch
from furiwake.training.unlabelled import fit_batches


@dataclass
class DataFiles:
    """Files, folders, globs or `-`, and how to read them. Reading fills in `text_columns`."""

    sources: Sequence[str]
    columns: Columns = field(default_factory=Columns)
    options: ReadOptions = field(default_factory=ReadOptions)
    text_columns: list[str] = field(default_factory=list)

    def for_model(self, model: Model) -> "DataFiles":
        """These files, read with the text columns that a model was trained on."""
        return replace(self, columns=replace(self.columns, remembered=model.text_columns))

    def for_training(self, settings: Settings) -> "DataFiles":
        """These files, which need no label column if there are keywords."""
        return replace(self, columns=replace(self.columns, label_optional=bool(settings.keywords)))

    def read(self, labelled: bool) -> Iterator[Documents]:
        return read_documents(self.sources, self.columns, self.options, labelled)

    def documents(self, labelled: bool) -> Iterator[Documents]:
        for documents in self.read(labelled):
            self.text_columns = self.text_columns or documents.text_columns
            yield documents

    def batches(self) -> Iterator[Batch]:
        for documents in self.documents(labelled=True):
            yield Batch(
                documents.texts, documents.labels, documents.dates if self.columns.date else None
            )


def train_on_files(
    data: DataFiles, settings: Settings, threads: int | None = None, progress: Progress = silent
) -> Model:
    data = data.for_training(settings)
    state = fit_batches(data.batches(), settings, threads, progress, assess=True)
    return Model(state, data.text_columns)


def _scoring_threads(threads: int | None) -> int:
    """One core reads and writes, so more than a few that score would add only memory."""
    return min(thread_count(None), 4) if threads is None else threads


def sort_files(
    model: Model,
    data: DataFiles,
    keep: Sequence[str] = (),
    top: int = 1,
    min_probability: float = 0.0,
    threads: int | None = None,
) -> Generator[Table, None, None]:
    """The input's rows, in order, with the model's answers added."""
    for documents in data.for_model(model).documents(labelled=False):
        answers = model.answer(documents.texts, top, min_probability, _scoring_threads(threads))
        yield with_columns(documents.table, answers, keep, data.options.notify)


def tally_files(
    model: Model,
    data: DataFiles,
    min_probability: float = 0.0,
    threads: int | None = None,
    progress: Progress = silent,
) -> tuple[Evaluation, int]:
    """Judge a model on labelled files; also give how many rows were read."""
    evaluation, rows = Evaluation.over(model.labels), 0
    for documents in data.for_model(model).documents(labelled=True):
        answers = model.answer(documents.texts, 1, min_probability, _scoring_threads(threads))
        evaluation.add(documents.labels, answers["predicted"], answers["probability"])
        rows += len(documents.texts)
        progress("Evaluating", rows, None)
    return evaluation, rows


def evaluate_on_files(
    model: Model,
    data: DataFiles,
    min_probability: float = 0.0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    tally = tally_files(model, data, min_probability, threads, progress)
    return checked_tally(*tally, data.options.notify)


def checked_tally(evaluation: Evaluation, rows: int, notify: Notify) -> Evaluation:
    """Refuse an evaluation of nothing, and count the rows that had no label."""
    if not evaluation.documents:
        raise FuriwakeError("There are no labelled rows to evaluate on.")
    if rows > evaluation.documents:
        notify(f"Left out {rows - evaluation.documents:,} row(s) with no label.")
    if evaluation.unexpected:
        listed = ", ".join(map(str, evaluation.unexpected[:10]))
        notify(f"Counted as wrong, because the model has no such label: {listed}.")
    return evaluation
