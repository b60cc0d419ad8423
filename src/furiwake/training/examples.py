"""Labelled documents, prepared for the extractor, and a census of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from furiwake.containers import as_seconds, is_missing, measured, pieces
from furiwake.errors import FuriwakeError, log
from furiwake.features.analyzers import Analyzer
from furiwake.features.folding import Folded
from furiwake.kernels.lanes import Array
from furiwake.kernels.threads import in_parallel
from furiwake.labels import Label, Labels, as_label, identity
from furiwake.methods.counts import positions
from furiwake.training.digests import digest_texts, digest_values, stirred

MOST_HELD_OUT = 10_000
# The group of a document whose label is a guess: it is trained on, but proves nothing if held out.
NEVER_HELD_OUT = np.uint64(0)

_ROW = np.dtype([("label", "i8"), ("digest", "u8"), ("group", "u8"), ("date", "f8")])


@dataclass(frozen=True)
class Batch:
    """Rows as the user gave them. `guessed` marks labels that we chose."""

    texts: list[Any]
    labels: list[Any]
    dates: Sequence[Any] | None = None
    groups: Sequence[Any] | None = None
    guessed: bool = False

    def check(self) -> None:
        for column in (self.labels, self.dates, self.groups):
            if column is not None and len(column) != len(self.texts):
                raise FuriwakeError("Give one label for each text (and one date or group, if any).")


@dataclass(frozen=True)
class Census:
    """What is known of some documents without looking at them again."""

    labels: Labels = field(default_factory=lambda: Labels({}))
    documents: int = 0
    guessed: int = 0
    characters: int = 0
    without_text: int = 0
    without_label: int = 0
    newest_dates: Array | None = None

    def plus(self, other: Self) -> Self:
        dates = [part.newest_dates for part in (self, other) if part.newest_dates is not None]
        return type(self)(
            self.labels.plus(other.labels),
            self.documents + other.documents,
            self.guessed + other.guessed,
            self.characters + other.characters,
            self.without_text + other.without_text,
            self.without_label + other.without_label,
            np.sort(np.concatenate(dates))[-MOST_HELD_OUT - 1 :] if dates else None,
        )

    def left_out(self) -> str:
        """A message about the rows that could not be used, or an empty string."""
        causes = {"label": self.without_label, "text": self.without_text}
        counted = [
            f"{count:,} row{'s' * (count > 1)} with no {cause}"
            for cause, count in causes.items()
            if count
        ]
        return f"Left out {' and '.join(counted)}." if counted else ""

    def report_left_out(self) -> None:
        if message := self.left_out():
            log.warning(message)


@dataclass(frozen=True)
class Examples:
    """Prepared texts with a record for each, whose `label` indexes the identities in `labels`."""

    text: Folded
    labels: Sequence[str]
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def label_ids(self, labels: Sequence[str]) -> Array:
        """Each row's label as an index into `labels`, or -1."""
        ids: Array = positions(self.labels, labels)[self.rows["label"]]
        return ids

    def labelled_digests(self) -> Array:
        """A digest of each text together with its label."""
        digests: Array = self.rows["digest"] ^ digest_values(self.labels)[self.rows["label"]]
        return digests

    def take(self, rows: Array) -> Self:
        return type(self)(self.text.take(rows), self.labels, self.rows[rows])

    def dealt(self, shards: int) -> list[Self]:
        """Split at random into shards, copies of a text going to the same one."""
        shard = (stirred(self.rows["digest"], 0) >> np.uint64(32)).astype(np.int64) % shards
        bounds = np.cumsum(np.bincount(shard, minlength=shards))[:-1]
        return [self.take(rows) for rows in np.split(np.argsort(shard, kind="stable"), bounds)]

    @classmethod
    def empty(cls) -> Self:
        return cls(Folded(np.zeros(0, np.uint32), np.zeros(1, np.int64)), [], np.zeros(0, _ROW))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        labels = list(dict.fromkeys(label for part in parts for label in part.labels))
        rows = np.concatenate([part.rows for part in parts])
        rows["label"] = np.concatenate([part.label_ids(labels) for part in parts])
        return cls(Folded.joined([part.text for part in parts]), labels, rows)


def _spellings(labels: list[Any]) -> list[Label | None]:
    if set(map(type, labels)) <= {str, int, type(None)}:
        return list(map({label: as_label(label) for label in set(labels)}.__getitem__, labels))
    return [as_label(label) for label in labels]


def prepare(batch: Batch, analyzer: Analyzer, threads: int | None) -> tuple[Examples, Census]:
    """Fold and digest a batch, leaving out the rows with no text or no label."""
    batch.check()
    (texts, lengths), spellings = measured(batch.texts), _spellings(batch.labels)
    usable = [
        row
        for row, (text, label) in enumerate(zip(texts, spellings, strict=True))
        if label is not None and text and not text.isspace()
    ]
    without_label = spellings.count(None)
    without_text = len(texts) - len(usable) - without_label
    if len(usable) < len(texts):
        texts, lengths = [texts[row] for row in usable], lengths[usable]
        spellings = [spellings[row] for row in usable]

    def fold_piece(rows: slice) -> tuple[Folded, Array]:
        folded = analyzer.prepare(texts[rows], lengths[rows])
        return folded, digest_texts(folded)

    folded, digests = zip(*in_parallel(fold_piece, pieces(lengths), threads), strict=True)
    uses: Counter[Any] = Counter(spellings)
    labels = Labels({}).plus(Labels(uses))
    index = dict(zip(uses, positions(list(map(identity, uses)), labels.identities), strict=True))
    rows = np.zeros(len(texts), _ROW)
    rows["label"] = np.fromiter(map(index.__getitem__, spellings), np.int64, len(rows))
    rows["digest"] = np.concatenate(digests)
    groups = rows["digest"]
    if batch.groups is not None:
        named = [batch.groups[row] for row in usable]
        # Rows with no group have nothing in common.
        is_alone = [is_missing(name) or not str(name).strip() for name in named]
        groups = np.where(is_alone, groups, digest_values(named))
    rows["group"] = NEVER_HELD_OUT if batch.guessed else groups | np.uint64(1)
    dates = None if batch.dates is None else as_seconds([batch.dates[row] for row in usable])
    rows["date"] = -np.inf if dates is None else np.where(np.isnan(dates), -np.inf, dates)
    examples = Examples(Folded.joined(folded), labels.identities, rows)
    census = Census(
        labels,
        len(rows),
        len(rows) if batch.guessed else 0,
        len(examples.text.codes),
        without_text,
        without_label,
        None if dates is None else rows["date"],
    )
    return examples, census
