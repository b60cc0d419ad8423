"""Giveaway lines: boilerplate, such as a footer, that repeats within one label and so betrays it.

Lines are compared as folded text. A document of one line has none, and copies of a document count
once: those are duplicates, not boilerplate.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from furiwake.evaluation.copies import text_digests
from furiwake.evaluation.recording import recorded
from furiwake.features.analyzers import Chars
from furiwake.files import DataFiles
from furiwake.kernels.lanes import Array
from furiwake.labels import Label, Labels
from furiwake.model import Model
from furiwake.settings import Settings
from furiwake.training.corpus import Progress, silent
from furiwake.training.digests import copies_in, with_digests
from furiwake.training.examples import Batch, prepare
from furiwake.training.unlabelled import fit_batches

FEWEST_DOCUMENTS = 5
SHARE_OF_LABEL = 0.01  # of the label's documents have the line
SHARE_OF_LINE = 0.9  # of the documents with the line have the label
TIMES_COMMONER = 4  # in the label than outside it, which matters if it is most of the data
MOST_COUNTS = 500_000

_COUNT = np.dtype([("line", "u8"), ("label", "i4"), ("documents", "i4")])


@dataclass(frozen=True)
class Giveaway:
    """`line` is in `documents` of `label`, which is `share` of them, and in `elsewhere` others."""

    line: str
    label: Label
    documents: int
    share: float
    elsewhere: int


def _lines_in(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.splitlines())))


@dataclass(frozen=True)
class _Lines:
    """The lines of the texts that have several, with the row and the digest of each."""

    spelled: list[str]
    rows: Array
    digests: Array

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        split = [lines if len(lines) > 1 else () for lines in map(_lines_in, texts)]
        spelled = [line for lines in split for line in lines]
        rows = np.repeat(np.arange(len(split)), list(map(len, split)))
        return cls(spelled, rows, text_digests(spelled))


def _summed(parts: Sequence[Array]) -> Array:
    """One count for each line and label, sorted by line."""
    counts = np.concatenate(parts)
    counts = counts[np.lexsort((counts["label"], counts["line"]))]
    is_first = np.ones(len(counts), bool)
    is_first[1:] = np.diff(counts["line"]).astype(bool) | np.diff(counts["label"]).astype(bool)
    summed: Array = counts[is_first]
    summed["documents"] = np.add.reduceat(counts["documents"], np.flatnonzero(is_first))
    return summed


def _line_totals(counts: Array) -> Array:
    """For each count, the documents of any label that have its line."""
    which = np.unique(counts["line"], return_inverse=True)[1]
    return np.bincount(which, counts["documents"]).astype(np.int64)[which]


class _Tally:
    """Documents by line and label. Past `MOST_COUNTS` the rarest lines are forgotten."""

    def __init__(self) -> None:
        self.labels = Labels({})
        self.numbers: dict[str, int] = {}
        self.sizes = np.zeros(0, np.int64)
        self._parts = [np.zeros(0, _COUNT)]
        self._seen: Array | None = np.zeros(0, np.uint64)

    def add(self, batch: Batch, threads: int | None) -> None:
        examples, census = prepare(Batch(batch.texts, batch.labels), Chars(), threads)
        self.labels = self.labels.plus(census.labels)
        for name in examples.labels:
            self.numbers.setdefault(name, len(self.numbers))
        digests, rows = np.unique(examples.labelled_digests(), return_index=True)
        if self._seen is not None:
            is_new = copies_in(self._seen, digests) == 0
            self._seen, rows = with_digests(self._seen, digests[is_new]), rows[is_new]
        examples = examples.take(rows)
        label_ids = examples.label_ids(list(self.numbers))
        self.sizes = np.pad(self.sizes, (0, len(self.numbers) - len(self.sizes)))
        self.sizes += np.bincount(label_ids, minlength=len(self.numbers))

        lines = _Lines.of(examples.text.texts())
        # Summed with its document in place of its label, a line counts once however it repeats.
        counts = np.ones(len(lines.rows), _COUNT)
        counts["line"], counts["label"] = lines.digests, lines.rows
        counts = _summed([counts])
        counts["label"], counts["documents"] = label_ids[counts["label"]], 1
        self._parts.append(counts)
        if sum(map(len, self._parts)) > 2 * MOST_COUNTS:
            self._parts = [self.counts()]

    def counts(self) -> Array:
        counts = _summed(self._parts)
        if len(counts) > MOST_COUNTS:
            totals = _line_totals(counts)
            counts = counts[totals > np.partition(totals, -MOST_COUNTS - 1)[-MOST_COUNTS - 1]]
        return counts


def find_giveaways(
    batches: Iterable[Batch], threads: int | None = None, progress: Progress = silent
) -> list[Giveaway]:
    """The commonest first. `batches` is gone over twice, so it must be a list or a recording."""
    tally, rows = _Tally(), 0
    for batch in batches:
        tally.add(batch, threads)
        rows += len(batch.texts)
        progress("Counting lines", rows, None)
    counts = tally.counts()
    inside, totals, sizes = counts["documents"], _line_totals(counts), tally.sizes[counts["label"]]
    share, elsewhere = inside / sizes, totals - inside
    share_elsewhere = (elsewhere + 1) / (tally.sizes.sum() - sizes + 1)
    found = np.flatnonzero(
        (inside >= FEWEST_DOCUMENTS)
        & (share >= SHARE_OF_LABEL)
        & (inside >= SHARE_OF_LINE * totals)
        & (share >= TIMES_COMMONER * share_elsewhere)
    )
    shown = dict(zip(tally.labels.identities, tally.labels.shown, strict=True))
    labels = [shown[name] for name in tally.numbers]
    spelled = _first_spellings(batches, counts["line"][found])
    giveaways = [
        Giveaway(spelled[line], labels[label], documents, share.item(at), elsewhere.item(at))
        for at, (line, label, documents) in zip(found, counts[found].tolist(), strict=True)
        if line in spelled
    ]
    return sorted(giveaways, key=lambda giveaway: (-giveaway.documents, giveaway.line))


def _first_spellings(batches: Iterable[Batch], wanted: Array) -> dict[int, str]:
    spelled: dict[int, str] = {}
    for batch in batches:
        if not len(wanted):
            break
        lines = _Lines.of(batch.texts)
        for at in np.flatnonzero(np.isin(lines.digests, wanted)).tolist():
            spelled.setdefault(lines.digests.item(at), lines.spelled[at])
        wanted = wanted[~np.isin(wanted, lines.digests)]
    return spelled


def without_giveaways(texts: Iterable[str], giveaways: Iterable[Giveaway]) -> list[str]:
    """The texts less these lines, whatever their labels. One that has no other line stays whole."""
    cleaned, unwanted = list(texts), text_digests([giveaway.line for giveaway in giveaways])
    if not len(unwanted):
        return cleaned
    lines = _Lines.of(cleaned)
    is_dropped = np.isin(lines.digests, unwanted)
    kept: dict[int, list[str]] = {}
    for at in np.flatnonzero(np.isin(lines.rows, lines.rows[is_dropped]) & ~is_dropped).tolist():
        kept.setdefault(lines.rows.item(at), []).append(lines.spelled[at])
    for row, own in kept.items():
        cleaned[row] = "\n".join(own)
    return cleaned


def cleaned_batches(
    data: DataFiles, notes: dict[str, Any], threads: int | None = None, progress: Progress = silent
) -> Iterator[Batch]:
    """The files' batches less their giveaway lines, whose number is written to `notes`."""
    with recorded(data.batches(), progress) as batches:
        giveaways = find_giveaways(batches, threads, progress)
        notes["giveaway_lines_dropped"] = len(giveaways)
        data.options.notify(
            f"Dropping {len(giveaways):,} giveaway line(s). furiwake audit lists them."
            if giveaways
            else "There are no giveaway lines to drop."
        )
        for batch in batches:
            yield replace(batch, texts=without_giveaways(batch.texts, giveaways))


def train_without_giveaways(
    data: DataFiles, settings: Settings, threads: int | None = None, progress: Progress = silent
) -> Model:
    """`train_on_files`, less giveaway lines. The model reads whole texts, like any other."""
    data, notes = data.for_training(settings), dict[str, Any]()
    batches = cleaned_batches(data, notes, threads, progress)
    state = fit_batches(batches, settings, threads, progress, assess=True)
    return Model(state, data.text_columns, notes)
