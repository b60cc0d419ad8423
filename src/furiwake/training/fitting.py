"""Train: count, fit, score the held-out documents, and calibrate."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from furiwake.calibration import UNCALIBRATED, Window, fit_curve, probabilities
from furiwake.errors import FuriwakeError, log
from furiwake.evaluation.metrics import Evaluation
from furiwake.features.matrix import count_features
from furiwake.kernels.lanes import LANES, Array
from furiwake.kernels.threads import in_parallel, thread_count
from furiwake.labels import Labels
from furiwake.methods import COUNT_METHODS, NBSVM, nbsvm
from furiwake.methods.counts import Counts
from furiwake.scoring import Scorer, Scores
from furiwake.settings import Settings
from furiwake.state import State, derive_scorer
from furiwake.training.corpus import Corpus, Progress, silent
from furiwake.training.digests import MAX_DIGESTS, copies_in
from furiwake.training.examples import MOST_HELD_OUT, Census, Examples
from furiwake.training.holdout import Holdout
from furiwake.training.keywords import keyword_prior, keyword_temperature

# nbsvm cannot forget, so it keeps digests only to notice documents that it is shown again.
NBSVM_DIGESTS = 20_000
NOW_INEXACT = "Rare features were dropped to fit, so this model cannot forget or merge."
_MOST_JUDGED_SCORES = 10_000_000


@dataclass(frozen=True)
class Counted:
    """A corpus's counts, those of each held-out fold, and its digests unless they are too many."""

    total: Counts
    folds: list[Counts]
    digests: Array | None


def _count_shard(
    examples: Examples, labels: list[str], settings: Settings, holdout: Holdout, threads: int | None
) -> Counted:
    vocabulary, matrix = count_features(examples.text, settings.analyzer.rule, None, threads)
    label_ids, fold = examples.label_ids(labels), holdout.fold_of(examples)
    total, *folds = in_parallel(
        lambda ids: Counts.of(vocabulary, matrix, labels, ids, settings.powers),
        [label_ids, *(np.where(fold == number, label_ids, -1) for number in range(holdout.folds))],
        threads,
    )
    return Counted(total, folds, examples.labelled_digests())


def count(
    corpus: Corpus,
    labels: list[str],
    settings: Settings,
    holdout: Holdout,
    threads: int | None,
    progress: Progress = silent,
) -> Counted:
    """Count every shard, and merge the counts exactly."""
    total, folds, digests = None, list[Counts](), []
    for done, shard in enumerate(corpus.run(_count_shard, (labels, settings, holdout, threads)), 1):
        total = (total.plus(shard.total) if total else shard.total).bounded()
        pairs = zip(folds, shard.folds, strict=False)
        folds = [ours.plus(theirs).bounded() for ours, theirs in pairs] or shard.folds
        if corpus.census.documents <= MAX_DIGESTS and shard.digests is not None:
            digests.append(shard.digests)
        progress("Counting", done, corpus.shards)
    assert total is not None
    return Counted(total, folds, np.sort(np.concatenate(digests)) if digests else None)


def _score_held_out(
    examples: Examples,
    scorers: dict[int, Scorer],
    labels: list[str],
    rule: int,
    holdout: Holdout,
    most: int,
    learned: Array | None,
) -> list[tuple[Scores, Array]]:
    fold = holdout.fold_of(examples)
    if learned is not None:
        fold[copies_in(learned, examples.labelled_digests()) > 0] = -1
    results = []
    for number, scorer in scorers.items():
        rows = np.flatnonzero(fold == number)
        held = examples.take(rows[np.argsort(examples.rows["digest"][rows])[:most]])
        results.append((scorer.score(held.text, rule), held.label_ids(labels)))
    return results


def score_held_out(
    corpus: Corpus,
    scorers: dict[int, Scorer],
    labels: list[str],
    settings: Settings,
    holdout: Holdout,
    learned: Array | None = None,
) -> tuple[Scores, Array] | None:
    """Each fold's scores from its own scorer, and the true labels. `learned` ones are left out."""
    if not scorers:
        return None
    most = -(-min(2 * MOST_HELD_OUT, _MOST_JUDGED_SCORES // len(labels)) // corpus.shards)
    shared = scorers, labels, settings.analyzer.rule, holdout, most, learned
    parts = [part for shard in corpus.run(_score_held_out, shared) for part in shard]
    columns = [(scores.values, scores.winners, scores.known, truth) for scores, truth in parts]
    values, winners, known, truth = map(np.concatenate, zip(*columns, strict=True))
    return (Scores(values, winners, known), truth) if len(truth) else None


def without_each_fold(total: Counts, folds: list[Counts]) -> dict[int, Counts]:
    """What is left to train on, for the folds that hold some documents and leave two labels."""
    return {
        number: total.minus(fold)
        for number, fold in enumerate(folds)
        if fold.documents.any() and np.count_nonzero(total.documents - fold.documents) > 1
    }


def calibrated(state: State, window: Window) -> State:
    """The state with this window, and the curve that fits it."""
    settings = state.settings
    if not settings.calibrate:
        return replace(state, curve=UNCALIBRATED)
    method = COUNT_METHODS.get(settings.method)
    usual = method.temperature if method else nbsvm.TEMPERATURE
    default = keyword_temperature(settings, state.documents) or usual
    curve = fit_curve(window, default, state.documents)
    return replace(state, window=window, curve=curve)


def checked(state: State) -> State:
    """Refuse now what would otherwise fail at the first prediction."""
    state.settings.priors_for(state.counts.labels)
    if not len(state.counts.vocabulary):
        raise FuriwakeError(
            f"The {state.settings.analyzer.name} analyzer found no features in these texts."
        )
    if state.settings.method in COUNT_METHODS:
        COUNT_METHODS[state.settings.method].check_size(state.counts)
    return state


def _check_labels(census: Census, labels: Labels) -> None:
    if not len(labels):
        raise FuriwakeError(f"There are no rows to train on. {census.left_out()}".strip())
    if len(labels) == 1:
        raise FuriwakeError(
            f"Every row has the label {labels.shown[0]!r}. Training needs at least two labels."
        )
    if census.documents > 15 and len(census.labels) > 0.9 * census.documents:
        raise FuriwakeError(
            f"{census.documents:,} rows have {len(census.labels):,} different labels, so the label "
            "column looks like an id. Choose another with --label."
        )


def fit(
    corpus: Corpus,
    settings: Settings,
    threads: int | None = None,
    progress: Progress = silent,
    assess: bool = False,
) -> State:
    """Train on a corpus. Documents are held out if the model is calibrated, or to `assess` it."""
    census, prior = corpus.census, keyword_prior(settings)
    labels = census.labels.plus(prior.labels) if prior else census.labels
    _check_labels(census, labels)
    census.report_left_out()
    names = labels.identities
    holdout = Holdout.plan(census) if assess or settings.calibrate else Holdout()
    counted = count(corpus, names, settings, holdout, threads, progress)
    total = counted.total.plus(prior.counts) if prior else counted.total
    state = checked(State(settings, labels, total, digests=counted.digests))
    folds = without_each_fold(total, counted.folds)
    del counted

    if settings.method == NBSVM:
        jobs: list[tuple[int | None, Counts]] = [(None, total), *folds.items()]
        keywords = prior.examples if prior else None
        # With many labels one fit keeps the threads busy, and a second would double the memory.
        cores = thread_count(threads)
        at_once = 1 if len(names) >= LANES * min(2 * cores, 8) else min(cores, len(jobs))
        each = cores // at_once

        def measuring(_: str, done: int, total: int | None) -> None:
            progress("Fitting again without the held-out rows", done, total)

        def fit_one(job: tuple[int | None, Counts]) -> tuple[Counts, Scorer]:
            fold, counts = job
            shown = progress if fold is None else measuring if at_once == 1 else silent
            return nbsvm.fit(corpus, counts, settings, keywords, (holdout, fold), each, shown)

        (kept, fitted), *others = in_parallel(fit_one, jobs, at_once)
        scorers = [scorer for _, scorer in others]
        digests = state.digests if census.documents <= NBSVM_DIGESTS else None
        state = State(settings, labels, replace(kept, exact=False), fitted, digests)
    else:
        scorers = in_parallel(
            lambda rest: derive_scorer(rest, settings), [*folds.values()], threads
        )
        if not total.exact:
            log.warning(NOW_INEXACT)

    held = score_held_out(corpus, dict(zip(folds, scorers, strict=True)), names, settings, holdout)
    window = Window.joined([Window.of(*held, state.documents)], evenly=True) if held else None
    state = calibrated(state, window or Window.empty())
    return replace(state, summary=_summary(state, census, holdout, held))


def _summary(
    state: State, census: Census, holdout: Holdout, held: tuple[Scores, Array] | None
) -> dict[str, Any]:
    evaluation = Evaluation.over(state.labels.shown)
    if held:
        scores, truth = held
        top = probabilities(scores, state.curve, state.priors).max(axis=1)
        evaluation.add_indices(truth, scores.winners, top)
    return {
        "documents": census.documents - census.guessed,
        "unlabelled_documents": census.guessed,
        "left_out": {"no_label": census.without_label, "no_text": census.without_text},
        "split": "random" if holdout.since is None else "newest",
        "since": holdout.since,
        "held_out": evaluation.to_dict(confusion=False) if held else None,
    }
