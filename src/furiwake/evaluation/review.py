"""Evaluate in depth: a model on a stream of files, or a way of training by cross-validation."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain
from typing import Any

import numpy as np

from furiwake.errors import FuriwakeError
from furiwake.evaluation.comparison import Comparison, column_answers
from furiwake.evaluation.copies import has_learned
from furiwake.evaluation.crossvalidation import Folds, assign_folds
from furiwake.evaluation.metrics import Evaluation
from furiwake.evaluation.mistakes import Mistakes, identity_or_none
from furiwake.evaluation.uncertainty import Coverage
from furiwake.files import DataFiles, checked_tally
from furiwake.labels import Label
from furiwake.model import Model
from furiwake.settings import Settings
from furiwake.tables import Documents
from furiwake.tables.cells import column_text, quoted
from furiwake.tables.columns import label_column, require_column
from furiwake.terminal import printable
from furiwake.training.corpus import Progress, silent
from furiwake.training.examples import Batch

_KANA = re.compile("[ぁ-ヺｦ-ﾝ]")


@dataclass(frozen=True)
class Split:
    """How rows were cross-validated: `by` is `random`, or the `group` or `date` in `column`."""

    folds: int
    by: str
    column: str | None

    def summary(self) -> str:
        how = {
            "random": "random folds, with copies of a text kept together",
            "group": f"folds, with each {self.column} kept together",
            "date": f"periods of {self.column}, each trained on the earlier ones only",
        }[self.by]
        return printable(f"Cross-validated on {self.folds} {how}.")


@dataclass
class Review:
    """Running tallies of bounded size. Give `mistakes` or a `comparison` to have them filled."""

    min_probability: float = 0.0
    threads: int | None = None
    mistakes: Mistakes | None = None
    comparison: Comparison | None = None
    evaluation: Evaluation = field(default_factory=lambda: Evaluation.over([]))
    coverage: Coverage = field(default_factory=Coverage)
    split: Split | None = None
    saw_training_rows: bool = False
    has_japanese: bool = False

    def to_dict(self) -> dict[str, Any]:
        result = self.evaluation.to_dict()
        if self.split:
            result["cross_validation"] = vars(self.split)
        if self.comparison:
            result["against"] = self.comparison.to_dict()
        return result

    def summary(self) -> str:
        parts = self.split, self.evaluation, self.comparison
        return "\n\n".join(part.summary() for part in parts if part)

    def test(self, model: Model, data: DataFiles, progress: Progress = silent) -> None:
        """Judge a model on labelled files, a batch at a time."""
        self.evaluation, rows = Evaluation.over(model.labels), 0
        for documents in self._read(data.for_model(model)):
            if not rows and has_learned(model, documents.texts, documents.labels):
                self.saw_training_rows = True
                data.options.notify(
                    "The model was trained on some of these rows, which flatters it."
                )
            answers = self._judge(model, documents.texts, documents.labels, documents.table.place)
            self._compare(documents, answers, data, first=not rows)
            rows += len(documents.texts)
            progress("Evaluating", rows, None)
        checked_tally(self.evaluation, rows, data.options.notify)

    def cross_validate(
        self,
        settings: Settings,
        data: DataFiles,
        folds: int = 5,
        group: str | None = None,
        progress: Progress = silent,
    ) -> None:
        """Judge each row by a model trained without it. All the rows are held in memory."""
        parts, date = list(self._read(data, group)), data.columns.date
        batch = Batch(
            [*chain.from_iterable(part.texts for part in parts)],
            [*chain.from_iterable(part.labels for part in parts)],
            [*chain.from_iterable(part.dates for part in parts)] if date else None,
            [*chain.from_iterable(column_text(p.extra[0]) for p in parts)] if group else None,
        )
        starts = [0, *accumulate(len(part.texts) for part in parts)]

        def place(rows: list[int], at: int) -> str:
            number = bisect_right(starts, rows[at]) - 1
            return parts[number].table.place(rows[at] - starts[number])

        fold = assign_folds(batch.texts, batch.labels, folds, batch.groups, batch.dates)
        prepared = Folds(batch, settings, fold, self.threads, forward=bool(date))
        if left_out := len(batch.texts) - len(prepared.rows):
            data.options.notify(f"Left out {left_out:,} row(s) with no label or no text.")
        self.evaluation, tested = Evaluation.over(prepared.labels.shown), 0
        truth, answers = np.full((2, len(batch.texts)), None)
        for held, state in prepared.models(progress):
            rows = prepared.rows[held].tolist()
            texts, labels = [batch.texts[row] for row in rows], [batch.labels[row] for row in rows]
            truth[rows] = np.array(labels, object)
            answered = self._judge(Model(state), texts, labels, partial(place, rows))
            answers[rows] = np.array(answered, object)
            tested += 1
        self.split = Split(
            tested, "date" if date else "group" if group else "random", date or group
        )
        for part, start in zip(parts, starts, strict=False):
            own = slice(start, start + len(part.texts))
            judged = replace(part, labels=truth[own].tolist())
            self._compare(judged, answers[own].tolist(), data, first=not start)

    def _read(self, data: DataFiles, group: str | None = None) -> Iterator[Documents]:
        """Batches whose `extra` starts with the group's cells and ends with the old answers."""
        named = {"--group": group}
        if self.comparison and self.comparison.model is None:
            named["--against"] = self.comparison.name
        options = {option: name for option, name in named.items() if name}
        columns = replace(data.columns, extra=list(options.values()))
        for documents in replace(data, columns=columns).documents(labelled=True):
            table = documents.table
            openings = (text[:200] for text in documents.texts[:100])
            self.has_japanese = self.has_japanese or any(map(_KANA.search, openings))
            for option, name in options.items():
                if require_column(table, name) == label_column(table, columns):
                    raise FuriwakeError(
                        f"{quoted(name)} cannot be both {option} and the label. "
                        "Name the column of true labels with --label."
                    )
            yield documents

    def _judge(
        self, model: Model, texts: list[str], truth: list[Any], place: Callable[[int], str]
    ) -> list[Label | None]:
        """Tally a model's answers, and give those that reach `min_probability`."""
        answers = model.answer(texts, threads=self.threads)
        likeliest, probabilities = answers["predicted"], answers["probability"]
        chances = np.array(probabilities, np.float64)
        true, said = (
            np.array([*map(identity_or_none, column)], object) for column in (truth, likeliest)
        )
        counted = true.astype(bool) & ~np.isnan(chances)
        self.coverage.add(chances[counted], (true == said)[counted])
        predicted = np.array(likeliest, object)
        predicted[chances < self.min_probability] = None
        given: list[Label | None] = predicted.tolist()
        self.evaluation.add(truth, given, probabilities)
        if self.mistakes:
            self.mistakes.offer(model.state, texts, truth, given, probabilities, place)
        return given

    def _compare(
        self, documents: Documents, ours: list[Label | None], data: DataFiles, first: bool
    ) -> None:
        if (other := self.comparison) is None:
            return
        if other.model is None:
            cells = column_answers(documents.extra[-1], self.evaluation.labels)
            other.add(documents, ours, cells, [None] * len(ours))
            return
        texts = other.texts_for_model(documents, data.columns)
        if first and has_learned(other.model, texts, documents.labels):
            data.options.notify(
                f"{other.name} was trained on some of these rows, which flatters it."
            )
        theirs = other.model.answer(texts, 1, self.min_probability, self.threads)
        other.add(documents, ours, theirs["predicted"], theirs["probability"])
