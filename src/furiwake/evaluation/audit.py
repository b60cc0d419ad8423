"""What is wrong with training data: doubtful labels, duplicates and giveaway lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from furiwake.answers import Texts
from furiwake.containers import as_list, measured
from furiwake.evaluation.copies import text_digests
from furiwake.evaluation.crossvalidation import OutOfFold, assign_folds, out_of_fold
from furiwake.evaluation.giveaways import Giveaway, find_giveaways
from furiwake.files import DataFiles
from furiwake.labels import Label
from furiwake.model import batches
from furiwake.settings import Settings
from furiwake.tables import Table, with_columns
from furiwake.tables.table import concatenated
from furiwake.terminal import aligned
from furiwake.training.corpus import Progress, silent

_EXCERPT = 40


@dataclass(frozen=True)
class Doubt:
    """A row, counted from 1, that a model trained without it would label otherwise."""

    row: int
    label: Label
    predicted: Label
    probability: float
    label_probability: float
    excerpt: str


@dataclass(frozen=True)
class Duplicate:
    """Rows with the same folded text, and the label of each."""

    rows: list[int]
    labels: list[Label]
    conflicting: bool
    excerpt: str


@dataclass(frozen=True)
class Audit:
    """Findings, the worst first. `left_out` counts the rows with no text or no label."""

    documents: int
    left_out: int
    doubtful: list[Doubt]
    duplicates: list[Duplicate]
    giveaways: list[Giveaway]

    def to_dict(self) -> dict[str, Any]:
        return {
            name: [dict(vars(found)) for found in value] if isinstance(value, list) else value
            for name, value in vars(self).items()
        }

    def summary(self, most: int = 10) -> str:
        """For a terminal, with at most `most` findings of each kind."""
        doubts = [
            (
                d.row,
                d.label,
                f"{d.label_probability:.1%}",
                d.predicted,
                f"{d.probability:.1%}",
                d.excerpt,
            )
            for d in self.doubtful[:most]
        ]
        copies = [
            (_listed(d.rows), _listed([*dict.fromkeys(d.labels)]), d.excerpt)
            for d in self.duplicates[:most]
        ]
        lines = [
            (g.label, f"{g.documents:,}", f"{g.share:.0%}", _excerpt(g.line))
            for g in self.giveaways[:most]
        ]
        conflicts = sum(duplicate.conflicting for duplicate in self.duplicates)
        sections = [
            f"Audited {self.documents:,} documents."
            + (f" Left out {self.left_out:,} with no text or no label." if self.left_out else ""),
            f"Doubtful labels: {len(self.doubtful):,}"
            + _table(("row", "label", "", "predicted", "", "text"), doubts, (1, 3, 5)),
            f"Duplicated texts: {len(self.duplicates):,}"
            + (f", {conflicts:,} with conflicting labels" if conflicts else "")
            + _table(("rows", "labels", "text"), copies, (0, 1, 2)),
            f"Giveaway lines: {len(self.giveaways):,}"
            + (" (train --drop-giveaways leaves them out)" if self.giveaways else "")
            + _table(("label", "documents", "of label", "line"), lines, (0, 3)),
        ]
        if max(len(self.doubtful), len(self.duplicates), len(self.giveaways)) > most:
            sections.append("--json lists them all, and -o FILE writes the doubtful rows.")
        return "\n\n".join(sections)


def _table(header: Sequence[str], rows: Sequence[Sequence[object]], left: Sequence[int]) -> str:
    return f"\n{aligned([header, *rows], left)}" if rows else ""


def _listed(values: Sequence[object]) -> str:
    return ", ".join(map(str, values[:4])) + f" +{len(values) - 4:,}" * (len(values) > 4)


def _excerpt(text: str) -> str:
    start = " ".join(text.lstrip()[: 4 * _EXCERPT].split())
    return start if len(start) <= _EXCERPT else f"{start[: _EXCERPT - 1]}…"


def _doubts(texts: list[str], judged: OutOfFold) -> list[Doubt]:
    """Ranked by how unlikely the given label is, which finds more faults than the winner's lead."""
    rows = np.flatnonzero((judged.winners >= 0) & (judged.winners != judged.truth))
    given, winners = judged.truth[rows], judged.winners[rows]
    own, top = judged.probabilities[rows, given], judged.probabilities[rows, winners]
    return [
        Doubt(
            rows.item(at) + 1,
            judged.labels[given[at]],
            judged.labels[winners[at]],
            top.item(at),
            own.item(at),
            _excerpt(texts[rows[at]]),
        )
        for at in np.lexsort((-top, own)).tolist()
    ]


def _duplicates(texts: list[str], judged: OutOfFold) -> list[Duplicate]:
    labelled = np.flatnonzero(judged.truth >= 0)
    _, which, copies = np.unique(text_digests(texts)[labelled], False, True, True)
    groups: dict[int, list[int]] = {}
    for at in np.flatnonzero(copies[which] > 1).tolist():
        groups.setdefault(which.item(at), []).append(labelled.item(at))
    found = []
    for rows in groups.values():
        labels = [judged.labels[judged.truth[row]] for row in rows]
        numbers = [row + 1 for row in rows]
        found.append(Duplicate(numbers, labels, len(set(labels)) > 1, _excerpt(texts[rows[0]])))
    return sorted(found, key=lambda duplicate: (not duplicate.conflicting, -len(duplicate.rows)))


def _audit(
    texts: list[str],
    labels: list[Any],
    settings: Settings,
    folds: int,
    threads: int | None,
    progress: Progress,
) -> Audit:
    fold = assign_folds(texts, labels, folds)
    judged = out_of_fold(texts, labels, settings, fold, threads, quick=True, progress=progress)
    documents = int((judged.truth >= 0).sum())
    giveaways = find_giveaways(list(batches(texts, labels)), threads, progress)
    doubts, duplicates = _doubts(texts, judged), _duplicates(texts, judged)
    return Audit(documents, len(texts) - documents, doubts, duplicates, giveaways)


def audit(
    texts: Texts,
    labels: Iterable[Any],
    *,
    folds: int = 5,
    threads: int | None = None,
    **options: Any,
) -> Audit:
    """Look for faults in training data. `options`, as for `train`, choose the judging models."""
    strings, settings = measured(as_list(texts, "texts"))[0], Settings.checked(**options)
    return _audit(strings, as_list(labels, "labels"), settings, folds, threads, silent)


def audit_files(
    data: DataFiles,
    settings: Settings,
    folds: int = 5,
    threads: int | None = None,
    progress: Progress = silent,
) -> tuple[Audit, Table]:
    """The audit, and its doubtful rows with their original columns, for review."""
    texts, labels, tables = list[str](), list[Any](), list[Table]()
    for documents in data.documents(labelled=True):
        texts += documents.texts
        labels += documents.labels
        tables.append(documents.table)
        progress("Reading documents", len(texts), None)
    found = _audit(texts, labels, settings, folds, threads, progress)

    whole, rows = concatenated(tables), [doubt.row - 1 for doubt in found.doubtful]
    original = {name: [cells[row] for row in rows] for name, cells in whole.columns.items()}
    added = {
        name: [getattr(doubt, name) for doubt in found.doubtful]
        for name in ("predicted", "probability", "label_probability", "row")
    }
    if len({table.source for table in tables}) > 1:
        places = [table.place(index) for table in tables for index in range(len(table))]
        added["found_in"] = [places[row] for row in rows]
    return found, with_columns(replace(whole, columns=original), added, (), data.options.notify)
