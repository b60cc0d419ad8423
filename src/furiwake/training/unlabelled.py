"""Train on batches in which, given keywords, the rows with no label are of use too.

A first model is trained without those rows while they wait in a temporary file. A guesser is
fitted to a bounded sample, and a second model is trained with the guesses that it is sure of.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress
from typing import Any
from zlib import crc32

import numpy as np

from furiwake.containers import in_batches, measured
from furiwake.errors import log
from furiwake.kernels.lanes import Array
from furiwake.labels import as_label, identity
from furiwake.methods.counts import positions
from furiwake.settings import Settings
from furiwake.state import State
from furiwake.training import fitting
from furiwake.training.corpus import Progress, Spool, gather, silent
from furiwake.training.examples import Batch

SAMPLE_CHARACTERS = 2_000_000
_OPENING = 1000  # characters of a document that its label is guessed from
_SURE = 0.8
_UNSEEN = -2


class _Sample:
    """Openings of texts, with their labels. Which are kept does not depend on their order."""

    def __init__(self, overhead: int) -> None:
        self.labels: dict[str, Any] = {}
        self._overhead, self._cut_off = overhead, 1 << 32

    def add(self, texts: Iterable[str], labels: Iterable[Any]) -> None:
        for text, label in zip(texts, labels, strict=True):
            if _lot(opening := text[:_OPENING]) < self._cut_off:
                self.labels[opening] = label
        openings = sorted(self.labels, key=_lot)
        load = np.cumsum([len(opening) + self._overhead for opening in openings])
        fit = int(np.searchsorted(load, SAMPLE_CHARACTERS, "right"))
        if fit < len(openings):
            self._cut_off = _lot(openings[fit])
        self.labels = {opening: self.labels[opening] for opening in openings[:fit]}


def _lot(text: str) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"))


def _rows_of(batch: Batch, wanted: Array) -> Batch:
    columns = {name: getattr(batch, name) for name in ("texts", "labels", "dates", "groups")}
    kept: dict[str, Any] = {
        name: list(compress(cells, wanted)) for name, cells in columns.items() if cells is not None
    }
    return replace(batch, **kept)


class _Arrivals:
    """The labelled and the unlabelled rows, kept apart in a spool, and a sample of each."""

    def __init__(self, spool: Spool, labels: int) -> None:
        self._spool, self._overhead = spool, 50 + labels
        self._labelled, self._unlabelled = list[int](), list[int]()
        self._known, self._unknown = _Sample(self._overhead), _Sample(self._overhead)
        self.unlabelled = 0

    def sort(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Keep the rows that have a text, and pass on all that need no guess."""
        for batch in batches:
            batch.check()
            texts, labels = measured(batch.texts)[0], list(map(as_label, batch.labels))
            has_text = np.array([bool(text) and not text.isspace() for text in texts], bool)
            has_label = np.array([label is not None for label in labels], bool)
            batch = replace(batch, texts=texts, labels=labels)
            known, unknown = (_rows_of(batch, has_text & rows) for rows in (has_label, ~has_label))
            self._known.add(known.texts, known.labels)
            self._unknown.add(unknown.texts, unknown.labels)
            self._labelled.append(self._spool.put(known))
            self._unlabelled.append(self._spool.put(unknown.texts))
            self.unlabelled += len(unknown.texts)
            yield _rows_of(batch, has_label | ~has_text)

    def labelled(self) -> Iterator[Batch]:
        return map(self._spool.get, self._labelled)

    def guessed(self, first: State, threads: int | None) -> Iterator[Batch] | None:
        """The unlabelled rows whose guess is sure; None if guesses cannot be relied on."""
        from furiwake.training.guessing import Guesser

        sample = self._unknown.labels | self._known.labels
        names = ["" if label is None else identity(label) for label in sample.values()]
        known = positions(names, first.labels.identities)
        guesser, chances = Guesser.fitted(first, list(sample), known, threads)
        sampled = dict(zip(sample, _sure_of(chances), strict=True))

        def guess(texts: list[str]) -> Batch:
            openings = [text[:_OPENING] for text in texts]
            winners = np.array([sampled.get(opening, _UNSEEN) for opening in openings])
            if others := [openings[row] for row in np.flatnonzero(winners == _UNSEEN)]:
                winners[winners == _UNSEEN] = _sure_of(guesser.probabilities(others, threads))
            batch = Batch(texts, first.answers[winners].tolist(), guessed=True)
            return _rows_of(batch, winners >= 0)

        size = max(1, SAMPLE_CHARACTERS // (_OPENING + self._overhead))
        waiting = chain.from_iterable(map(self._spool.get, self._unlabelled))
        return map(guess, in_batches(waiting, "texts", size)) if guesser.is_reliable else None


def _sure_of(chances: Array) -> list[int]:
    """Each row's label index, or -1 where it is in doubt."""
    winners: list[int] = np.where(chances.max(axis=1) >= _SURE, chances.argmax(axis=1), -1).tolist()
    return winners


def _is_worse(second: State, first: State) -> bool:
    """Whether held-out accuracy fell by more than its standard error."""
    after, before = ((state.summary or {})["held_out"] for state in (second, first))
    if not after or not before:
        return False
    accuracy, documents = after["accuracy"], min(after["documents"], before["documents"])
    return bool(before["accuracy"] - accuracy > (accuracy * (1 - accuracy) / documents) ** 0.5)


def fit_batches(
    batches: Iterable[Batch],
    settings: Settings,
    threads: int | None = None,
    progress: Progress = silent,
    assess: bool = False,
) -> State:
    """Train as `fitting.fit` does. With keywords, rows with no label are guessed and used."""

    def fit(rows: Iterable[Batch]) -> State:
        with gather(rows, settings.analyzer, threads, progress) as corpus:
            return fitting.fit(corpus, settings, threads, progress, assess)

    if not settings.keywords:
        return fit(batches)
    with Spool() as spool:
        arrivals = _Arrivals(spool, len(settings.keywords))
        first = fit(arrivals.sort(batches))
        if not arrivals.unlabelled:
            return first
        guessed = arrivals.guessed(first, threads)
        second = fit(chain(arrivals.labelled(), guessed)) if guessed else None
    if second is None:
        best, cause = first, "they are too few, or their wording does not follow the keywords"
    elif _is_worse(second, first):
        best, cause = first, "guessing their labels lowered held-out accuracy"
    else:
        best, cause = second, "the guess at their labels was in doubt"
    summary, left_out = dict(best.summary or {}), dict((first.summary or {})["left_out"])
    if unused := arrivals.unlabelled - summary["unlabelled_documents"]:
        log.warning(f"Left out {unused:,} of {arrivals.unlabelled:,} unlabelled row(s): {cause}.")
    left_out["no_label"] += unused
    return replace(best, summary=summary | {"left_out": left_out})
