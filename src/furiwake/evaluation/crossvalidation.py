"""Cross-validation: judge every document by a model that has seen neither it nor a copy of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from furiwake.calibration import Window, probabilities
from furiwake.containers import as_seconds, measured
from furiwake.errors import FuriwakeError, log
from furiwake.evaluation.copies import text_digests
from furiwake.kernels.lanes import Array
from furiwake.labels import Label, Labels, as_label, identity
from furiwake.methods.counts import positions
from furiwake.settings import Settings
from furiwake.state import State
from furiwake.training import fitting
from furiwake.training.corpus import LocalCorpus, Progress, shards_needed, silent
from furiwake.training.digests import stirred
from furiwake.training.examples import MOST_HELD_OUT, Batch, Census, Examples, prepare

NEVER_TESTED = -1


def _numbered(values: Sequence[Any]) -> Array:
    """Labels or group names as numbers, in the order of their identities; -1 where missing."""
    names = {
        value: identity(name) for value in set(values) if (name := as_label(value)) is not None
    }
    number = {name: at for at, name in enumerate(sorted(set(names.values())))}
    return np.array([number[names[value]] if value in names else -1 for value in values], np.int64)


def assign_folds(
    texts: Sequence[Any],
    labels: Sequence[Any],
    folds: int = 5,
    groups: Sequence[Any] | None = None,
    dates: Sequence[Any] | None = None,
) -> Array:
    """Each row's fold, from 0; `NEVER_TESTED` for a row with no text or no label.

    Copies of a text share a fold, as do the rows of a group, and labels are spread as evenly as
    that allows. There are fewer folds if there is too little to split. With `dates` the folds are
    periods in order of time, after an oldest one that is `NEVER_TESTED`: use them `forward`.
    """
    if folds < 2:
        raise FuriwakeError("Cross-validation needs at least 2 folds.")
    if groups is not None and dates is not None:
        raise FuriwakeError("Split by group or by date, not by both.")
    if any(len(column) != len(texts) for column in (labels, groups, dates) if column is not None):
        raise FuriwakeError("Give one label for each text (and one date or group, if any).")
    strings, label_ids = measured(list(texts))[0], _numbered(labels)
    rows = np.flatnonzero((label_ids >= 0) & np.array([bool(s.strip()) for s in strings], bool))
    if not len(rows):
        raise FuriwakeError("There are no rows with both a text and a label.")
    # Numbering by digest shuffles, whatever the order of the rows.
    units = np.unique(stirred(text_digests(strings)[rows], 7), return_inverse=True)[1]
    if groups is not None:
        units = _linked(units, _numbered(groups)[rows])
    if not units.any():
        raise FuriwakeError(
            "Every row is the same text, so nothing can be held out."
            if groups is None
            else "The rows form one group, or groups that share texts. Choose another --group."
        )
    fold = np.full(len(strings), NEVER_TESTED)
    if dates is None:
        fold[rows] = _stratified(units, label_ids[rows], folds)[units]
    else:
        fold[rows] = _periods(units, as_seconds([dates[row] for row in rows.tolist()]), folds)
    return fold


def _linked(units: Array, groups: Array) -> Array:
    """Join the units that share a group."""
    named, size = groups >= 0, units.max() + groups.max() + 2
    links = np.ones(named.sum()), (units[named], units.max() + 1 + groups[named])
    _, components = connected_components(sparse.csr_array(links, (size, size)), directed=False)
    return np.unique(components[units], return_inverse=True)[1]


def _stratified(units: Array, labels: Array, folds: int) -> Array:
    """Each unit's fold. The largest go first, to where their labels are scarcest."""
    sizes = np.bincount(units)
    table = sparse.csr_array((np.ones(len(units)), (units, labels)))
    folds, support = min(folds, len(sizes)), np.bincount(labels)
    fold, held, load = np.zeros(len(sizes), int), np.zeros((len(support), folds)), np.zeros(folds)
    for unit in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)].tolist():
        cells = slice(*table.indptr[unit : unit + 2])
        own, counts = table.indices[cells], table.data[cells]
        fold[unit] = emptiest = np.lexsort((load, counts / support[own] @ held[own]))[0]
        held[own, emptiest] += counts
        load[emptiest] += sizes[unit]
    single = np.flatnonzero(sizes == 1)
    single = single[np.argsort(table.indices[table.indptr[single]], kind="stable")]
    fold[single] = np.argsort(load, kind="stable")[np.arange(len(single)) % folds]
    return fold


def _periods(units: Array, dates: Array, folds: int) -> Array:
    """Each row's period. A text dates from its first copy, and no date is split."""
    first = np.full(units.max() + 1, np.inf)
    np.minimum.at(first, units, np.where(np.isnan(dates), -np.inf, dates))
    _, when, sizes = np.unique(first[units], return_inverse=True, return_counts=True)
    if len(sizes) == 1:
        raise FuriwakeError("The rows do not differ in date, so none is newer. Omit --date.")
    middles = np.cumsum(sizes) - sizes / 2
    period = np.unique(middles * (folds + 1) // len(units), return_inverse=True)[1]
    return np.asarray(period[when] + NEVER_TESTED)


def _train_on(
    examples: Examples, shown: list[Label], settings: Settings, threads: int | None
) -> State:
    """Train as `train` does, on texts that are prepared already."""
    counts = np.bincount(examples.rows["label"], minlength=len(shown)).tolist()
    dates = np.sort(examples.rows["date"])
    census = Census(
        Labels({label: count for label, count in zip(shown, counts, strict=True) if count}),
        len(examples),
        characters=len(examples.text.codes),
        newest_dates=dates[-MOST_HELD_OUT - 1 :] if dates[0] < dates[-1] else None,
    )
    count = shards_needed(census)
    shards = examples.dealt(count) if count > 1 else [examples]
    return fitting.fit(LocalCorpus(census, count, shards.__getitem__), settings, threads)


class Folds:
    """Documents, prepared once, and the model that judges each fold.

    `rows` are the positions in the batch of `examples`: those with a text and a label.
    """

    def __init__(
        self, batch: Batch, settings: Settings, fold: Array, threads: int | None, forward: bool
    ) -> None:
        self.examples, census = prepare(batch, settings.analyzer, threads)
        has_text = np.array([bool(text.strip()) for text in measured(batch.texts)[0]], bool)
        self.rows = np.flatnonzero(has_text & (_numbered(batch.labels) >= 0))
        self.labels = census.labels.plus(Labels(dict.fromkeys(settings.keywords, 1)))
        if len(self.labels) < 2:
            raise FuriwakeError("Cross-validation needs at least two labels.")
        self._shown, self._settings, self._threads = census.labels.shown, settings, threads
        self._fold, self._forward = np.asarray(fold)[self.rows], forward

    def models(self, progress: Progress = silent) -> Iterator[tuple[Array, State]]:
        """Each fold's positions in `examples`, and a model trained without them."""
        numbers = np.unique(self._fold[self._fold != NEVER_TESTED]).tolist()
        skipped = []
        for done, number in enumerate(numbers):
            progress("Cross-validating", done, len(numbers))
            trained = self._fold < number if self._forward else self._fold != number
            rest = self.examples.take(np.flatnonzero(trained))
            held = np.flatnonzero(self._fold == number)
            if len(np.unique(rest.rows["label"])) < (1 if self._settings.keywords else 2):
                skipped.append(len(held))
                continue
            yield held, _train_on(rest, self._shown, self._settings, self._threads)
        if len(skipped) == len(numbers):
            raise FuriwakeError(
                "No fold leaves two labels to train on. Add rows, or split them another way."
            )
        if skipped:
            log.warning(f"{sum(skipped):,} row(s) were not tested: one label was left to train on.")


@dataclass(frozen=True)
class OutOfFold:
    """An entry for every row. `truth` and `winners` index `labels`, and are negative for none.

    `probabilities` is rows x labels: the priors where there is no answer, zeros where not `tested`.
    """

    labels: list[Label]
    truth: Array
    winners: Array
    probabilities: Array
    tested: Array


def out_of_fold(
    texts: Sequence[Any],
    labels: Sequence[Any],
    settings: Settings,
    fold: Array,
    threads: int | None = None,
    *,
    quick: bool = False,
    forward: bool = False,
    progress: Progress = silent,
) -> OutOfFold:
    """Answer each fold with a model trained on the others, or if `forward` on the earlier ones.

    `quick` skips the fits that calibrate each model, and calibrates on the fold itself. The winners
    are the same, but the probabilities then cannot serve to measure calibration.
    """
    training = replace(settings, calibrate=False) if quick else settings
    folds = Folds(Batch(list(texts), list(labels)), training, fold, threads, forward)
    names, size = folds.labels.identities, len(texts)
    truth, winners, tested = np.full(size, -1), np.full(size, -1), np.zeros(size, bool)
    truth[folds.rows] = folds.examples.label_ids(names)
    chances = np.zeros((size, len(names)), np.float32)
    for held, state in folds.models(progress):
        examples, rows, own = folds.examples.take(held), folds.rows[held], state.labels.identities
        scores = state.scorer.score(examples.text, settings.analyzer.rule)
        if quick:
            window = Window.of(scores, examples.label_ids(own), state.documents)
            window = Window.joined([window], evenly=True)
            state = fitting.calibrated(replace(state, settings=settings), window)
        columns = positions(own, names)
        chances[np.ix_(rows, columns)] = probabilities(scores, state.curve, state.priors)
        winners[rows] = np.where(scores.winners < 0, -1, columns[scores.winners.clip(min=0)])
        tested[rows] = True
    return OutOfFold(folds.labels.shown, truth, winners, chances, tested)
