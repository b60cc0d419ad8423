"""Change a trained model: learn more, forget, or merge. A refusal leaves it as it was."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from furiwake.calibration import Window
from furiwake.errors import FuriwakeError, log
from furiwake.kernels.lanes import Array
from furiwake.labels import Labels
from furiwake.methods import COUNT_METHODS, NBSVM, online
from furiwake.methods.counts import MAX_FEATURES, Counts
from furiwake.state import State, derive_scorer
from furiwake.training.corpus import Corpus, Progress, silent
from furiwake.training.digests import MAX_DIGESTS, copies_in, with_digests, without_digests
from furiwake.training.examples import Examples
from furiwake.training.fitting import (
    NBSVM_DIGESTS,
    NOW_INEXACT,
    calibrated,
    checked,
    count,
    score_held_out,
    without_each_fold,
)
from furiwake.training.holdout import Holdout
from furiwake.training.keywords import keyword_prior

# Up to this share of a model's size, a batch is scored by the model as it was before the batch.
_SMALL_BATCH = 0.25
_ONLINE_CHARACTERS = 2_000_000


def _itself(examples: Examples) -> Examples:
    return examples


def _scored_before(state: State, examples: Examples) -> Window:
    """The scores that the model gives to those of the documents that it has not learned."""
    new = np.ones(len(examples), bool)
    if state.digests is not None:
        new = copies_in(state.digests, examples.labelled_digests()) == 0
    sample = examples.take(np.flatnonzero(new)[:3000])
    scores = state.scorer.score(sample.text, state.settings.analyzer.rule)
    return Window.of(scores, sample.label_ids(state.counts.labels), state.documents)


def learn(
    state: State,
    corpus: Corpus,
    threads: int | None = None,
    progress: Progress = silent,
    recalibrate: bool = True,
) -> State:
    corpus.census.report_left_out()
    if not corpus.census.documents:
        return state
    labels = state.labels.plus(corpus.census.labels)
    recalibrate &= state.settings.calibrate
    learner = _learn_online if state.settings.method == NBSVM else _learn_counts
    learned, windows = learner(state, corpus, labels, threads, progress, recalibrate)
    if not any(windows):
        return learned
    return calibrated(learned, Window.joined([state.window, *windows]))


def _learn_counts(
    state: State,
    corpus: Corpus,
    labels: Labels,
    threads: int | None,
    progress: Progress,
    recalibrate: bool,
) -> tuple[State, list[Window]]:
    settings, names, census = state.settings, labels.identities, corpus.census
    is_small = corpus.shards == 1 and census.documents <= _SMALL_BATCH * state.documents
    holdout = Holdout.plan(census, state.documents) if recalibrate and not is_small else Holdout()
    counted = count(corpus, names, settings, holdout, threads, progress)
    total = state.counts.arranged(names).plus(counted.total)
    learned = _with_counts(state, labels, total, with_digests(state.digests, counted.digests))
    if recalibrate and is_small:
        return learned, [_scored_before(state, next(corpus.run(_itself, ())))]
    rests = without_each_fold(learned.counts, counted.folds)
    scorers = {fold: derive_scorer(rest, settings) for fold, rest in rests.items()}
    held = score_held_out(corpus, scorers, names, settings, holdout, state.digests)
    return learned, [Window.of(*held, learned.documents)] if held else []


def _learn_online(
    state: State,
    corpus: Corpus,
    labels: Labels,
    threads: int | None,
    progress: Progress,
    recalibrate: bool,
) -> tuple[State, list[Window]]:
    names, window, done = labels.identities, Window.empty(), 0
    for shard in corpus.run(_itself, ()):
        # Shuffled steps that are small beside the model, so that each is scored by a fresh one.
        order, start = np.argsort(shard.rows["digest"], kind="stable"), 0
        most = max(1, _ONLINE_CHARACTERS * len(shard) // max(len(shard.text.codes), 1))
        while start < len(shard):
            size = min(max(200, int(_SMALL_BATCH * state.documents)), most)
            examples = shard.take(order[start : start + size])
            if recalibrate:
                window = Window.joined([window, _scored_before(state, examples)])
            is_correction = corpus.census.documents <= online.MOST_CORRECTIONS
            counts, fitted = online.learn(
                state.counts, state.scorer, examples, state.settings, names, is_correction, threads
            )
            digests = _recent(state.digests, examples.labelled_digests())
            state = replace(state, counts=counts, fitted=fitted, digests=digests)
            start, done = start + size, done + len(examples)
            progress("Learning", done, corpus.census.documents)
    return checked(replace(state, labels=labels, summary=None)), [window]


def _recent(known: Array | None, added: Array) -> Array | None:
    if known is None or len(known) + len(added) > NBSVM_DIGESTS:
        known = added[:0]
    return with_digests(known, added[:NBSVM_DIGESTS])


def require_exact(state: State, action: str) -> None:
    """Refuse a model whose counts are not the whole truth."""
    if state.settings.method == NBSVM:
        raise FuriwakeError(
            f"nbsvm cannot {action}. Train again, or use a method that can: "
            f"{', '.join(COUNT_METHODS)}."
        )
    if not state.counts.exact:
        raise FuriwakeError(
            f"This model is inexact: it passed {MAX_FEATURES:,} features and dropped the rarest, "
            f"so it cannot {action}. Train again instead."
        )


def _with_counts(state: State, labels: Labels, counts: Counts, digests: Array | None) -> State:
    counts = counts.arranged(labels.identities).bounded()
    if state.counts.exact and not counts.exact:
        log.warning(NOW_INEXACT)
    return checked(replace(state, labels=labels, counts=counts, digests=digests, summary=None))


def forget(state: State, corpus: Corpus, threads: int | None = None) -> State:
    require_exact(state, "forget")
    if state.digests is None:
        raise FuriwakeError(
            f"This model has learned more than {MAX_DIGESTS:,} documents and no longer knows "
            "which, so it cannot forget. Train again instead."
        )
    census = corpus.census
    census.report_left_out()
    if not census.documents:
        return state
    counted = count(corpus, census.labels.identities, state.settings, Holdout(), threads)
    digests, never = counted.digests, census.documents - len(state.digests)
    if digests is not None:
        distinct, copies = np.unique(digests, return_counts=True)
        never = int((copies - copies_in(state.digests, distinct)).clip(min=0).sum())
    if never or digests is None:
        raise FuriwakeError(
            f"{never:,} of these {census.documents:,} documents were never learned with that "
            "label, or were already forgotten. Nothing was changed."
        )
    labels = state.labels.minus(census.labels)
    if len(labels) < 2:
        raise FuriwakeError("That would leave fewer than two labels. Nothing was changed.")
    left = without_digests(state.digests, digests)
    smaller = _with_counts(state, labels, state.counts.minus(counted.total), left)
    return calibrated(smaller, state.window)


def merge(states: Sequence[State]) -> State:
    first = states[0]
    for state in states:
        require_exact(state, "merge")
        for name, value in vars(first.settings).items():
            if (other := getattr(state.settings, name)) != value:
                detail = "" if name == "keywords" else f" ({value} and {other})"[:300]
                raise FuriwakeError(f"These models differ in {name}{detail}, so they cannot merge.")
    prior = keyword_prior(first.settings)
    labels, counts, digests = first.labels, first.counts, first.digests
    for state in states[1:]:
        labels, counts = labels.plus(state.labels), counts.plus(state.counts)
        digests = with_digests(digests, state.digests)
        if prior:  # Every model holds the keywords' counts, which must count only once.
            labels, counts = labels.minus(prior.labels), counts.minus(prior.counts)
    window = Window.joined([state.window for state in states], evenly=True)
    return calibrated(_with_counts(first, labels, counts, digests), window)
