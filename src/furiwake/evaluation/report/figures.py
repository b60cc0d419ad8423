"""What the report shows, worked out from a review's tallies."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from furiwake.evaluation.metrics import Evaluation
from furiwake.evaluation.mistakes import Mistakes
from furiwake.evaluation.uncertainty import THRESHOLDS, Coverage, interval
from furiwake.labels import identity

MOST_MAPPED_LABELS = 300
_COMMONEST_CONFUSIONS = 8
_FEWEST_PLOTTED = 10


@dataclass(frozen=True)
class Rate:
    """`right` out of `total`, with its 95% interval."""

    right: int
    total: int

    @property
    def value(self) -> float:
        return self.right / self.total if self.total else 0.0

    @property
    def bounds(self) -> tuple[float, float]:
        return interval(self.right, self.total)


def label_rows(evaluation: Evaluation) -> list[dict[str, Any]]:
    """The labels that are true of, or were given to, some document."""
    counts = np.diagonal(evaluation.confusion), evaluation.chosen, evaluation.support, evaluation.f1
    rows = zip(evaluation.labels, *(column.tolist() for column in counts), strict=True)
    return [
        {"label": label, "precision": Rate(right, said), "recall": Rate(right, true), "f1": f1}
        for label, right, said, true, f1 in rows
        if said or true
    ]


def heat_map(evaluation: Evaluation, mistakes: Mistakes) -> dict[str, Any]:
    """The confusion matrix's filled cells, for the labels with the most mistakes if there are many.

    A cell is its row, column, documents, share of its true label, and sample of mistakes.
    """
    confusion, support = evaluation.confusion, evaluation.support
    involved = support + evaluation.chosen
    worst = np.argsort(2 * np.diagonal(confusion) - involved, kind="stable")
    shown = np.sort(worst[involved[worst] > 0][:MOST_MAPPED_LABELS]).tolist()
    matrix = confusion[np.ix_(shown, [*shown, -1])]
    labels = [evaluation.labels[at] for at in shown]
    names: list[Any] = [*map(identity, labels), None]
    cells: list[list[Any]] = []
    for row, column in np.argwhere(matrix).tolist():
        count, sample = (
            int(matrix[row, column]),
            mistakes.cells.get((names[row], names[column]), []),
        )
        share = round(count / int(support[shown[row]]), 3)
        cells.append([row, column, count, share, [mistake.shown for mistake in sample]])
    wrong = sorted(
        (at for at, cell in enumerate(cells) if cell[0] != cell[1]), key=lambda at: -cells[at][2]
    )
    return {
        "labels": list(map(str, labels)),
        "has_unanswered": bool(matrix[:, -1].any()),
        "is_partial": len(shown) < len(np.flatnonzero(involved)),
        "cells": cells,
        "commonest": wrong[:_COMMONEST_CONFUSIONS],
    }


def calibration_points(evaluation: Evaluation) -> list[tuple[float, Rate]]:
    """For each tenth of probability that has answers: their mean probability and accuracy."""
    return [
        (expected / answers, Rate(round(right), round(answers)))
        for answers, expected, right in evaluation.bins.tolist()
        if answers
    ]


def threshold_curve(coverage: Coverage, documents: int) -> dict[str, Any]:
    """Accuracy against the share answered, and where the two axes start."""
    rates = list(map(Rate, coverage.right.tolist(), coverage.answered.tolist()))
    steps = [
        {"threshold": threshold, "share": rate.total / documents, "rate": rate}
        for threshold, rate in zip(THRESHOLDS.tolist(), rates, strict=True)
    ]
    fewest = max(1, min(_FEWEST_PLOTTED, rates[0].total))
    plotted = [step for step in steps if step["rate"].total >= fewest]
    return {
        "steps": steps,
        "plotted": plotted,
        "left": _axis_start([step["share"] for step in plotted]),
        "floor": _axis_start([step["rate"].value for step in plotted]),
    }


def _axis_start(values: list[float]) -> float:
    """A round start for an axis that ends at 1."""
    return next((start for start in (0.95, 0.9, 0.75, 0.5) if start < min(values, default=0)), 0)
