"""Accuracy, precision, recall, the confusion matrix and calibration error."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from furiwake.kernels.lanes import Array
from furiwake.labels import Label, as_label, identity
from furiwake.terminal import aligned

BINS = 10
_WIDEST_MATRIX = 30
_RATES = ("precision", "recall", "f1")


def _ratio(part: Array, whole: Array) -> Array:
    ratio: Array = part / np.where(whole > 0, whole, 1)
    return ratio


@dataclass
class Evaluation:
    """A running tally, so any number of answers takes the same memory.

    `confusion` has a row for each true label, and a last column for no answer. `bins` has a row for
    each tenth of probability: the answers in it, their summed probability, and the right ones.
    """

    labels: list[Label]
    confusion: Array
    bins: Array
    unexpected: list[Label] = field(default_factory=list)
    """The labels that turned up but were not among those it started with."""

    @classmethod
    def over(cls, labels: Sequence[Label]) -> Self:
        confusion = np.zeros((len(labels), len(labels) + 1), np.int64)
        return cls(list(labels), confusion, np.zeros((BINS, 3)))

    def add(
        self, truth: Sequence[Any], predicted: Sequence[Any], probabilities: Sequence[float | None]
    ) -> None:
        """Count answers (None for no answer). Rows with no true label are passed over."""
        index = self._indices({*truth, *predicted})
        true_ids, predicted_ids = (
            np.fromiter(map(index.__getitem__, column), np.int64) for column in (truth, predicted)
        )
        self.add_indices(true_ids, predicted_ids, np.array(probabilities, np.float64))

    def add_indices(self, truth: Array, predicted: Array, probabilities: Array) -> None:
        """`add`, for indices into `labels`; a negative one is no label."""
        known = truth >= 0
        np.add.at(self.confusion, (truth[known], np.maximum(predicted[known], -1)), 1)
        answered = known & (predicted >= 0) & ~np.isnan(probabilities)
        chances, right = probabilities[answered], (truth == predicted)[answered]
        tenth = np.minimum((chances * BINS).astype(np.int64), BINS - 1)
        for column, weights in enumerate((None, chances, right)):
            self.bins[:, column] += np.bincount(tenth, weights, BINS)

    def include(self, other: Self) -> None:
        """Add another tally, whose labels may differ from these."""
        index = self._indices(set(other.labels))
        places = [index[label] for label in other.labels]
        self.confusion[np.ix_(places, [*places, -1])] += other.confusion
        self.bins += other.bins

    def _indices(self, spellings: set[Any]) -> dict[Any, int]:
        """Where each spelling's label stands, after making room for new ones."""
        given = {value: label for value in spellings if (label := as_label(value)) is not None}
        shown = {identity(label): label for label in sorted(given.values(), key=str, reverse=True)}
        shown.update({identity(label): label for label in self.labels})
        if len(shown) > len(self.labels):
            self.unexpected += sorted(set(shown.values()) - set(self.labels), key=str)
            numbers = all(isinstance(label, int) for label in shown.values())
            labels = sorted(shown.values(), key=int if numbers else str)
            place = {label: at for at, label in enumerate(labels)}
            moved = [place[label] for label in self.labels]
            confusion = self.over(labels).confusion
            confusion[np.ix_(moved, [*moved, -1])] = self.confusion
            self.labels, self.confusion = labels, confusion
        index = {identity(label): at for at, label in enumerate(self.labels)}
        return {
            value: index[identity(given[value])] if value in given else -1 for value in spellings
        }

    @property
    def documents(self) -> int:
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion)) / max(self.documents, 1)

    @property
    def support(self) -> Array:
        return np.asarray(self.confusion.sum(axis=1))

    @property
    def chosen(self) -> Array:
        """How often each label was the answer."""
        return np.asarray(self.confusion[:, :-1].sum(axis=0))

    @property
    def precision(self) -> Array:
        return _ratio(np.diagonal(self.confusion), self.chosen)

    @property
    def recall(self) -> Array:
        return _ratio(np.diagonal(self.confusion), self.support)

    @property
    def f1(self) -> Array:
        return _ratio(2 * np.diagonal(self.confusion), self.support + self.chosen)

    @property
    def macro_f1(self) -> float:
        """The mean over labels that are true of, or were given to, some document."""
        occurs = self.support + self.chosen > 0
        return float(self.f1[occurs].mean()) if occurs.any() else 0.0

    @property
    def calibration_error(self) -> float:
        """How far the winner's probability is from its accuracy, on average over the bins."""
        answers, expected, right = self.bins.T
        return float(np.abs(expected - right).sum() / max(answers.sum(), 1))

    def to_dict(self, confusion: bool = True) -> dict[str, Any]:
        columns = self.precision, self.recall, self.f1, self.support
        rows = zip(*(column.tolist() for column in columns), strict=True)
        result = {
            "documents": self.documents,
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "calibration_error": self.calibration_error,
            "unanswered": int(self.confusion[:, -1].sum()),
            "labels": {
                str(label): dict(zip((*_RATES, "support"), row, strict=True))
                for label, row in zip(self.labels, rows, strict=True)
            },
        }
        if confusion:
            result["confusion"] = self.confusion.tolist()
        return result

    def summary(self) -> str:
        """The figures and the confusion matrix, for a terminal."""
        return f"{describe_scores(self.to_dict(confusion=False))}\n\n{self._describe_confusion()}"

    def _describe_confusion(self) -> str:
        names = [*self.labels, "(no answer)"]
        if len(self.labels) > _WIDEST_MATRIX:
            cells = [cell for cell in np.argwhere(self.confusion).tolist() if cell[0] != cell[1]]
            cells.sort(key=lambda cell: -self.confusion[*cell])
            rows = [[names[true], names[said], self.confusion[true, said]] for true, said in cells]
            table = aligned([["true", "predicted", "documents"], *rows[:20]], left=(0, 1))
            return f"Commonest confusions (--json has the whole matrix)\n{table}"
        width = len(self.labels) + bool(self.confusion[:, -1].any())
        numbered = len(aligned([names[:width]])) > 60
        header = [*range(1, len(names)), names[-1]] if numbered else names
        rows = [
            [f"{at + 1:>2} {label}" if numbered else label, *self.confusion[at, :width].tolist()]
            for at, label in enumerate(self.labels)
        ]
        table = aligned([["", *header[:width]], *rows])
        return f"Confusion matrix (rows are true labels, columns are answers)\n{table}"


def describe_scores(scores: dict[str, Any]) -> str:
    """The result of `Evaluation.to_dict`, for a terminal."""
    rows = [
        [
            label,
            *(f"{row[name]:.1%}" if row["support"] else "-" for name in _RATES),
            f"{row['support']:,}",
        ]
        for label, row in scores["labels"].items()
    ]
    unanswered = f", {scores['unanswered']:,} with no answer" if scores["unanswered"] else ""
    return (
        f"Accuracy {scores['accuracy']:.2%} on {scores['documents']:,} documents{unanswered}; "
        f"macro F1 {scores['macro_f1']:.2%}; "
        f"calibration error {scores['calibration_error']:.3f}\n\n"
        + aligned([["label", "precision", "recall", "F1", "documents"], *rows])
    )


def evaluate_answers(
    truth: Sequence[Any], predicted: Sequence[Any], probabilities: Sequence[float | None]
) -> Evaluation:
    """Judge answers against true labels. No answer counts as wrong."""
    evaluation = Evaluation.over([])
    evaluation.add(truth, predicted, probabilities)
    return evaluation
