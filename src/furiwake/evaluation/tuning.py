"""Choose the method, analyzer and smoothing by cross-validation, within a time budget.

The first candidate is trained on everything before any search. That leaves a model to fall back
on, and measures what training on this data costs here, from which the rest is planned.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, islice
from time import monotonic
from typing import Any

import numpy as np

from furiwake.columns import measured, pieces
from furiwake.errors import FuriwakeError
from furiwake.evaluation.candidates import Candidate, candidates, most_promising, usual_analyzers
from furiwake.evaluation.crossvalidation import assign_folds, out_of_fold
from furiwake.evaluation.metrics import Evaluation
from furiwake.evaluation.recording import Recording, recorded
from furiwake.features.analyzers import Whitespace
from furiwake.model import Model, Texts, batches
from furiwake.terminal import aligned
from furiwake.training import fitting
from furiwake.training.corpus import SHARD_CHARACTERS, Progress, gather, silent
from furiwake.training.examples import Batch

METRICS = ("accuracy", "macro_f1")

_CAUTION = 1.3  # Estimates of time are multiplied by this.
_WANTED_TRIALS = 8  # The sample is cut until about this many trials like the first would fit.
_FEWEST_ROWS = 1000
_REHEARSAL = Batch([f"準備 {number}" for number in range(10)], ["a", "b"] * 5)


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class Trial:
    """A candidate's cross-validated scores, and how long they took."""

    method: str
    analyzer: str
    alpha: float
    accuracy: float
    macro_f1: float
    seconds: float
    chosen: bool = False


@dataclass(frozen=True)
class Tuning:
    """`trials` are best first, each on the same `folds` of `compared` rows.

    `model` has learned every row. `remarks` say what the budget or the data did not allow.
    """

    model: Model
    metric: str
    trials: list[Trial]
    compared: int
    folds: int
    remarks: list[str]

    def to_dict(self) -> dict[str, Any]:
        settings = self.model.state.settings
        return {
            "method": settings.method,
            "analyzer": settings.analyzer.name,
            "alpha": settings.alpha,
            "documents": self.model.state.documents,
            **{name: value for name, value in vars(self).items() if name != "model"},
            "trials": [dict(vars(trial)) for trial in self.trials],
        }

    def summary(self) -> str:
        about = self.to_dict()
        outcome = (
            f"Trained on all {about['documents']:,} documents with --method {about['method']} "
            f"--analyzer {about['analyzer']} --alpha {about['alpha']:g}"
        )
        if not self.trials:
            return outcome
        header = "", "method", "analyzer", "alpha", "accuracy", "macro F1", "seconds"
        rows = [
            (
                *("*" * trial.chosen, trial.method, trial.analyzer, f"{trial.alpha:g}"),
                *(f"{trial.accuracy:.2%}", f"{trial.macro_f1:.2%}", f"{trial.seconds:.1f}"),
            )
            for trial in self.trials
        ]
        title = f"{self.folds}-fold cross-validation on {self.compared:,} rows, by {self.metric}"
        return f"{title}\n{aligned([header, *rows], left=(0, 1, 2))}\n\n{outcome}"


def _until(deadline: float, progress: Progress) -> Progress:
    """A `Progress` that stops the work if one more step like the last would end too late."""
    last = monotonic()

    def checked(task: str, done: int, total: int | None) -> None:
        nonlocal last
        step, last = monotonic() - last, monotonic()
        if done != total and last + step > deadline:
            raise _OutOfTime
        progress(task, done, total)

    return checked


def _trained(
    data: Iterable[Batch], candidate: Candidate, threads: int | None, progress: Progress
) -> Model:
    settings = candidate.settings()
    with gather(data, settings.analyzer, threads, progress) as corpus:
        return Model(fitting.fit(corpus, settings, threads, progress))


class _Bench:
    """A sample and its folds. `cost` is how long training on everything took at first."""

    def __init__(self, data: Recording, share: float, cost: float, threads: int | None) -> None:
        random = np.random.default_rng(0)
        self.texts, self.labels = list[str](), list[Any]()
        for batch in data:
            drawn = random.random(len(batch.texts)) < share
            self.texts += compress(batch.texts, drawn)
            self.labels += compress(batch.labels, drawn)
        folds = 5 if share == 1 and len(self.texts) < 2000 else 3
        self.fold = assign_folds(self.texts, self.labels, folds)
        self.trials: dict[Candidate, Trial] = {}
        self._share, self._cost, self._threads = share, cost, threads
        self._split: dict[str, list[str]] = {}
        self._splitting: dict[str, float] = {}

    def training_time(self, candidate: Candidate) -> float:
        """What training a tried candidate on everything will take, judging by the first."""
        ratio = self.trials[candidate].seconds / max(next(iter(self.trials.values())).seconds, 1e-9)
        return _CAUTION * (self._cost * ratio + self._splitting.get(candidate.analyzer, 0))

    def _split_once(self, candidate: Candidate, deadline: float) -> list[str]:
        """The sample as words, unless splitting it and then everything would take too long."""
        if candidate.analyzer not in self._split:
            analyzer, lengths = candidate.settings().analyzer, measured(self.texts)[1]
            analyzer.prepare(["準備"])  # Opening the dictionary is no guide to its speed.
            started, split = monotonic(), list[str]()
            for rows in pieces(lengths):
                split += analyzer.prepare(self.texts[rows]).texts()
                sample = (
                    (monotonic() - started) * lengths.sum() / max(lengths[: rows.stop].sum(), 1)
                )
                if started + sample + _CAUTION * sample / self._share > deadline:
                    raise _OutOfTime
            self._split[candidate.analyzer] = split
            self._splitting[candidate.analyzer] = (monotonic() - started) / self._share
        return self._split[candidate.analyzer]

    def measure(self, candidate: Candidate, deadline: float) -> Trial:
        texts, settings = self.texts, candidate.settings(calibrate=False)
        if not settings.analyzer.only_folds:
            texts = self._split_once(candidate, deadline)
            settings = replace(settings, analyzer=Whitespace())
        started, timer = monotonic(), _until(deadline, silent)
        judged = out_of_fold(texts, self.labels, settings, self.fold, self._threads, progress=timer)
        scores = Evaluation.over(judged.labels)
        scores.add_indices(judged.truth, judged.winners, judged.probabilities.max(axis=1))
        named = candidate.method, candidate.analyzer, candidate.alpha
        self.trials[candidate] = Trial(
            *named, scores.accuracy, scores.macro_f1, monotonic() - started
        )
        return self.trials[candidate]


def _search(
    bench: _Bench,
    untried: list[Candidate],
    metric: str,
    stop: float,
    deadline: float,
    progress: Progress,
) -> tuple[Candidate, bool]:
    """The best candidate that can be trained by the deadline, and whether the search was cut."""
    first = best = untried[0]
    scores, is_cut = dict[Candidate, float](), False
    while candidate := most_promising(untried, scores):
        untried.remove(candidate)
        progress("Settings tried", len(scores), None)
        reserve = 0 if best == first else bench.training_time(best)
        try:
            trial = bench.measure(candidate, min(stop, deadline - reserve))
        except (_OutOfTime, FuriwakeError) as error:
            # The data suited the first candidate, but may give another no features, or too many.
            is_cut |= isinstance(error, _OutOfTime)
            if candidate == first or monotonic() > min(stop, deadline - reserve):
                return best, is_cut
            if isinstance(error, _OutOfTime):
                untried = [other for other in untried if other.analyzer != candidate.analyzer]
            continue
        scores[candidate] = getattr(trial, metric)
        is_affordable = monotonic() + bench.training_time(candidate) <= deadline
        if is_affordable and scores[candidate] > scores[best]:
            best = candidate
    return best, is_cut


def _held_out(model: Model, metric: str) -> float:
    return float(((model.summary or {}).get("held_out") or {}).get(metric, 0))


def tune_batches(
    data: Iterable[Batch],
    seconds: float,
    metric: str = "accuracy",
    methods: Sequence[str] = (),
    analyzers: Sequence[str] = (),
    threads: int | None = None,
    progress: Progress = silent,
    spent: float = 0.0,
) -> Tuning:
    """`tune`, on batches that are read once. `spent` is the part of `seconds` not ours to use."""
    if metric not in METRICS:
        raise FuriwakeError(f"Unknown metric {metric!r}. Choose from: {', '.join(METRICS)}.")
    if not 0 < seconds < math.inf:
        raise FuriwakeError(f"The budget must be a number of seconds above 0, not {seconds}.")
    begun = monotonic() - spent
    deadline = begun + 0.95 * seconds
    first = candidates(methods, analyzers or ["chars"])[0]
    with recorded(data, progress) as recording:
        _trained([_REHEARSAL], first, threads, silent)  # Loading kernels is no guide to the cost.
        started = monotonic()
        model = _trained(recording, first, threads, progress)
        cost, left = monotonic() - started, deadline - monotonic()
        needed = f"Allow {math.ceil(monotonic() - begun + 5 * cost)} seconds or more."
        too_short = f"Training once left no time to compare settings. {needed}"
        if left <= 0.1 * cost:
            return Tuning(model, metric, [], 0, 0, [too_short])

        stop = deadline - min(_CAUTION * cost, left / 2)
        affordable = (stop - monotonic()) / max(_WANTED_TRIALS * cost, 1e-9)
        in_memory = SHARD_CHARACTERS / (
            recording.characters + (32 + len(model.labels)) * recording.rows
        )
        share = min(max(affordable, _FEWEST_ROWS / recording.rows), in_memory, 1)
        bench = _Bench(recording, share, cost, threads)
        untried = candidates(methods, analyzers or usual_analyzers([*islice(bench.texts, 1000)]))
        best, is_cut = _search(bench, untried, metric, stop, deadline, progress)
        if not bench.trials:
            too_few = "There are too few rows to compare settings by cross-validation."
            return Tuning(model, metric, [], 0, 0, [too_short if is_cut else too_few])

        remarks = ["Time ran out with settings still to try. Allow more seconds."] * is_cut
        chosen = first
        with suppress(_OutOfTime, FuriwakeError):
            if best != first:
                rival = _trained(recording, best, threads, _until(deadline, progress))
                # What wins on a sample, often a count method, may lose on all the data.
                if share == 1 or _held_out(rival, metric) >= _held_out(model, metric):
                    model, chosen = rival, best
    trials = [replace(trial, chosen=one == chosen) for one, trial in bench.trials.items()]
    trials.sort(key=lambda trial: -getattr(trial, metric))
    if not trials[0].chosen:
        remarks.append(
            "The top row was not chosen: on all the data it did worse, or would not fit the budget."
        )
    compared, folds = int((bench.fold >= 0).sum()), int(bench.fold.max()) + 1
    return Tuning(model, metric, trials, compared, folds, remarks)


def tune(
    texts: Texts,
    labels: Iterable[Any],
    *,
    seconds: float = 60,
    metric: str = "accuracy",
    methods: Sequence[str] = (),
    analyzers: Sequence[str] = (),
    threads: int | None = None,
) -> Tuning:
    """Search for the settings with the best `metric`, and train on everything, within `seconds`.

    `methods` and `analyzers` narrow the search. One training always runs, whatever the budget.
    """
    return tune_batches(batches(texts, labels), seconds, metric, methods, analyzers, threads)
