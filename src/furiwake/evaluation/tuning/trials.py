"""Cross-validate candidate settings on a sample, for as long as there is time."""

from dataclasses import replace
from itertools import compress
from time import monotonic
from typing import Any

import numpy as np

from furiwake.containers import measured, pieces
from furiwake.errors import FuriwakeError
from furiwake.evaluation.crossvalidation import assign_folds, out_of_fold
from furiwake.evaluation.metrics import Evaluation
from furiwake.evaluation.recording import Recording
from furiwake.evaluation.tuning.budget import OutOfTime, Timer
from furiwake.evaluation.tuning.candidates import Candidate, most_promising
from furiwake.evaluation.tuning.outcome import Trial
from furiwake.evaluation.uncertainty import chance_of_lead
from furiwake.features.analyzers import Whitespace
from furiwake.kernels.lanes import Array
from furiwake.training.corpus import Progress, silent

CAUTION = 1.3  # Estimates of time are multiplied by this.
_FALSE_WINS = 0.05  # of tunings in which no settings are truly better


class Bench:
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
        self._truth = np.full(len(self.texts), -1)
        self._winners: dict[Candidate, Array] = {}
        self._split: dict[str, list[str]] = {}
        self._splitting: dict[str, float] = {}

    def training_time(self, candidate: Candidate) -> float:
        """What training a tried candidate on everything will take, judging by the first."""
        ratio = self.trials[candidate].seconds / max(next(iter(self.trials.values())).seconds, 1e-9)
        return CAUTION * (self._cost * ratio + self._splitting.get(candidate.analyzer, 0))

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
                if (finish := started + sample + CAUTION * sample / self._share) > deadline:
                    raise OutOfTime(finish)
            self._split[candidate.analyzer] = split
            self._splitting[candidate.analyzer] = (monotonic() - started) / self._share
        return self._split[candidate.analyzer]

    def measure(self, candidate: Candidate, deadline: float) -> Trial:
        texts, settings = self.texts, candidate.settings(calibrate=False)
        if not settings.analyzer.only_folds:
            texts = self._split_once(candidate, deadline)
            settings = replace(settings, analyzer=Whitespace())
        started, timer = monotonic(), Timer(deadline, silent)
        judged = out_of_fold(texts, self.labels, settings, self.fold, self._threads, progress=timer)
        scores = Evaluation.over(judged.labels)
        scores.add_indices(judged.truth, judged.winners, judged.probabilities.max(axis=1))
        self._truth, self._winners[candidate] = judged.truth, judged.winners
        named = candidate.method, candidate.analyzer, candidate.alpha
        self.trials[candidate] = Trial(
            *named, scores.accuracy, scores.macro_f1, monotonic() - started
        )
        return self.trials[candidate]

    def leads_beyond_chance(self, candidate: Candidate, metric: str) -> bool:
        """Whether a candidate beats the first one, allowing for how many others had a try."""
        first, *others = self._winners.values()
        chance = chance_of_lead(self._truth, self._winners[candidate], first, metric)
        return chance * len(others) < _FALSE_WINS


def search(
    bench: Bench,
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
        except (OutOfTime, FuriwakeError) as error:
            # The data suited the first candidate, but may give another no features, or too many.
            is_cut |= isinstance(error, OutOfTime)
            if candidate == first or monotonic() > min(stop, deadline - reserve):
                return best, is_cut
            if isinstance(error, OutOfTime):
                untried = [other for other in untried if other.analyzer != candidate.analyzer]
            continue
        scores[candidate] = getattr(trial, metric)
        is_affordable = monotonic() + bench.training_time(candidate) <= deadline
        if is_affordable and scores[candidate] > scores[best]:
            best = candidate
    return best, is_cut
