"""Choose the method, analyzer and smoothing by cross-validation, within a time budget.

The first candidate is trained on everything before any search. That leaves a model to fall back
on, and measures what training on this data costs here, from which the rest is planned.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any

from furiwake.answers import Texts
from furiwake.containers import as_list
from furiwake.errors import FuriwakeError
from furiwake.evaluation.recording import Recording, recorded
from furiwake.evaluation.tuning.budget import OutOfTime, Timed, Timer
from furiwake.evaluation.tuning.candidates import Candidate, candidates, usual_analyzers
from furiwake.evaluation.tuning.outcome import Tuning
from furiwake.evaluation.tuning.trials import CAUTION, Bench, search
from furiwake.kernels.threads import thread_count
from furiwake.methods import NBSVM
from furiwake.model import Model, batches
from furiwake.training import fitting
from furiwake.training.corpus import SHARD_CHARACTERS, Progress, gather, silent
from furiwake.training.examples import Batch
from furiwake.training.holdout import Holdout

METRICS = ("accuracy", "macro_f1")

_WANTED_TRIALS = 8  # The sample is cut until about this many trials like the first would fit.
_FEWEST_ROWS = 1000
_REHEARSAL = Batch([f"準備 {number}" for number in range(10)], ["a", "b"] * 5)


@dataclass
class _Tuner:
    """One tuning. Times are readings of `monotonic`, and `cost` is that of the first training."""

    data: Recording
    threads: int | None
    progress: Progress
    begun: float
    deadline: float
    cost: float = 0.0
    remarks: list[str] = field(default_factory=list)

    def train_first(self, usual: list[Candidate]) -> tuple[Candidate, Model]:
        """Train the first candidate, or a count method if nbsvm's passes would end too late."""
        first, settings = usual[0], usual[0].settings()
        quicker = next((other for other in usual if other.method != NBSVM), first)
        # Loading the kernels is no guide to the cost.
        with gather([_REHEARSAL], settings.analyzer, 1) as corpus:
            fitting.fit(corpus, settings, 1)
        started = monotonic()
        with gather(self.data, settings.analyzer, self.threads, self.progress) as corpus:
            gathered = monotonic()
            limit = math.inf if quicker == first else self.deadline
            # Only the main fit reports progress; the held-out ones run beside it or after it.
            fits = 1 + Holdout.plan(corpus.census).folds
            rounds = math.ceil(fits / thread_count(self.threads))
            timer = Timer(limit, self.progress, "Fitting", stretch=1.15 * rounds)
            try:
                state = fitting.fit(Timed(corpus, timer), settings, self.threads, timer)
            except OutOfTime as late:
                self.remarks.append(
                    f"{NBSVM}, usually the most accurate, was left out: it needs about "
                    f"{math.ceil(CAUTION * (late.finish - self.begun)):,} seconds on this data."
                )
                first, started = quicker, started + monotonic() - gathered
                state = fitting.fit(corpus, first.settings(), self.threads, self.progress)
        self.cost = monotonic() - started
        return first, Model(state)

    def train_rival(self, candidate: Candidate) -> Model | None:
        settings, timer = candidate.settings(), Timer(self.deadline, self.progress)
        try:
            with gather(self.data, settings.analyzer, self.threads, timer) as corpus:
                return Model(fitting.fit(Timed(corpus, timer), settings, self.threads, timer))
        except (OutOfTime, FuriwakeError):  # All the data may have too many features for it.
            return None

    def share_to_compare(self, stop: float, least: float, labels: int) -> float:
        affordable = (stop - monotonic()) / max(_WANTED_TRIALS * self.cost, 1e-9)
        in_memory = SHARD_CHARACTERS / (self.data.characters + (32 + labels) * self.data.rows)
        return min(max(affordable, least), in_memory, 1)

    def run(self, metric: str, methods: Sequence[str], analyzers: Sequence[str]) -> Tuning:
        usual = candidates(methods, analyzers or ["chars"])
        chosen, model = self.train_first(usual)
        left, needed = self.deadline - monotonic(), monotonic() - self.begun + 5 * self.cost
        too_short = (
            "Training once left no time to compare settings. "
            f"Allow {math.ceil(needed):,} seconds or more."
        )
        least = min(_FEWEST_ROWS / model.state.documents, 1)
        if left <= (0.1 + least) * self.cost:
            return Tuning(model, metric, [], 0, 0, [*self.remarks, too_short])

        stop = self.deadline - min(CAUTION * self.cost, left / 2)
        share = self.share_to_compare(stop, least, len(model.labels))
        bench = Bench(self.data, share, self.cost, self.threads)
        untried = candidates(methods, analyzers or usual_analyzers(bench.texts))
        if chosen != usual[0]:
            untried = [candidate for candidate in untried if candidate.method != NBSVM]
        best, is_cut = search(bench, untried, metric, stop, self.deadline, self.progress)
        if not bench.trials:
            too_few = "There are too few rows to compare settings by cross-validation."
            return Tuning(
                model, metric, [], 0, 0, [*self.remarks, too_short if is_cut else too_few]
            )

        # On little data one of many settings always leads by luck, and then does worse in use.
        is_real = best != chosen and bench.leads_beyond_chance(best, metric)
        rival = self.train_rival(best) if is_real else None
        # What wins on a sample, often a count method, may lose on all the data.
        if rival and (share == 1 or _held_out(rival, metric) >= _held_out(model, metric)):
            chosen, model = best, rival
        trials = [replace(trial, chosen=one == chosen) for one, trial in bench.trials.items()]
        trials.sort(key=lambda trial: -getattr(trial, metric))
        if is_cut:
            self.remarks.append("Time ran out with settings still to try. Allow more seconds.")
        if not trials[0].chosen:
            self.remarks.append(
                "The top row was not chosen: "
                + (
                    f"among {len(trials)} settings, its lead over the first tried could be chance."
                    if best != chosen and not is_real
                    else "on all the data it did worse, or would take too long."
                )
            )
        compared, folds = int((bench.fold >= 0).sum()), int(bench.fold.max()) + 1
        return Tuning(model, metric, trials, compared, folds, self.remarks)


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
    begun = monotonic() - spent
    if metric not in METRICS:
        raise FuriwakeError(f"Unknown metric {metric!r}. Choose from: {', '.join(METRICS)}.")
    if not 0 < seconds < math.inf:
        raise FuriwakeError(f"The budget must be a number of seconds above 0, not {seconds}.")
    methods, analyzers = as_list(methods, "methods"), as_list(analyzers, "analyzers")
    candidates(methods, analyzers or ["chars"])  # Refuse a wrong name before any reading.
    with recorded(data, progress) as recording:
        tuner = _Tuner(recording, threads, progress, begun, begun + 0.95 * seconds)
        return tuner.run(metric, methods, analyzers)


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

    The first settings tried are kept unless others lead by more than chance would.
    `methods` and `analyzers` narrow the search. One training always runs, whatever the budget.
    """
    return tune_batches(batches(texts, labels), seconds, metric, methods, analyzers, threads)
