"""Turn scores into probabilities that mean what they say, without changing the winner.

Scores are divided by a temperature T * n^β, n being the text's known features, because Naive Bayes
grows surer with every word. A rising curve then corrects the winner's log-odds. Both are fitted to
a bounded window of scores that documents got from a model that had not seen them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from furiwake.kernels.compiling import kernel, step
from furiwake.kernels.lanes import Array
from furiwake.scoring import Scores

# A curve is log T, β, the knots' log-odds before the correction, and theirs after it.
UNCALIBRATED = np.zeros(2)

_WINDOW_DOCUMENTS = 3000
_WINDOW_SCORES = 300_000
_KNOT_QUANTILES = (0.0, 0.05, 0.15, 0.35, 0.65, 1.0)
_FEWEST_FOR_KNOTS = 100


@step
def _corrected(odds: float, curve: Array) -> float:
    knots = len(curve) // 2 - 1
    before, after = curve[2 : 2 + knots], curve[2 + knots :]
    if odds <= before[0]:
        return float(after[0] + odds - before[0])
    for knot in range(1, knots):
        if odds <= before[knot]:
            share = (odds - before[knot - 1]) / (before[knot] - before[knot - 1])
            return float(after[knot - 1] + share * (after[knot] - after[knot - 1]))
    return float(after[-1] + 0.1 * math.log1p(odds - before[-1]))


@step
def calibrate_document(scores: Array, winner: int, known: int, curve: Array) -> None:
    """Replace one document's scores by its probabilities."""
    top, second = scores[winner], -math.inf
    scores[winner] = -math.inf
    for score in scores:
        second = score if score > second else second
    sharpness = math.exp(-curve[0] - curve[1] * math.log(known))
    rest = 0.0
    for label in range(len(scores)):
        is_possible = scores[label] > -math.inf
        scores[label] = math.exp((scores[label] - second) * sharpness) if is_possible else 0.0
        rest += scores[label]
    if rest == 0:
        scores[winner] = 1.0
        return
    lead, level = (top - second) * sharpness, -math.log(rest)
    odds = level + lead
    if len(curve) > 2 and lead > 0:
        # At `level` the winner would tie with the runner-up, so it must stay above that.
        odds = max(_corrected(odds, curve), level + 0.01 * min(lead, 1.0))
    share = 1 / (1 + math.exp(odds)) / rest
    for label in range(len(scores)):
        scores[label] *= share
    scores[winner] = 1 / (1 + math.exp(-odds)) if lead > 0 else share


@kernel
def _calibrate_rows(scores: Array, winners: Array, known: Array, curve: Array) -> None:
    for row in range(len(scores)):
        if winners[row] >= 0:
            calibrate_document(scores[row], winners[row], known[row], curve)


def probabilities(scores: Scores, curve: Array, priors: Array) -> Array:
    """Texts x labels; a text with no answer gets the priors."""
    result = scores.values.copy()
    _calibrate_rows(result, scores.winners, scores.known, curve)
    result[scores.winners < 0] = priors
    return result


@dataclass(frozen=True)
class Window:
    """Held-out scores, oldest first, as distances below each document's best score.

    `size` is how many documents the scoring model had learned.
    """

    gaps: Array
    true_gap: Array
    known: Array
    size: Array

    def __len__(self) -> int:
        return len(self.known)

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((0, 2), np.float32), *np.zeros((3, 0), np.float32))

    @classmethod
    def of(cls, scores: Scores, truth: Array, size: int) -> Self:
        """From documents' scores and their true labels' indices (-1 for an unknown label)."""
        rows = np.flatnonzero((scores.winners >= 0) & (truth >= 0))
        rows = rows[scores.values[rows, truth[rows]] > -np.inf]
        values = scores.values[rows]
        gaps = (values - values.max(axis=1, keepdims=True)).astype(np.float32)
        true_gap = gaps[np.arange(len(rows)), truth[rows]]
        known = scores.known[rows].astype(np.float32)
        return cls(gaps, true_gap, known, np.full(len(rows), size, np.float32))

    @classmethod
    def joined(cls, parts: Sequence[Self], evenly: bool = False) -> Self:
        """The parts in turn, cut to the bound: the newest are kept, or `evenly` some of each."""
        width = max(part.gaps.shape[1] for part in parts)
        total = sum(map(len, parts))
        room = min(_WINDOW_DOCUMENTS, max(_WINDOW_SCORES // width, 300), total)
        kept = np.arange(room) * total // max(room, 1) if evenly else np.arange(total - room, total)
        gaps = np.full((total, width), -np.inf, np.float32)
        start = 0
        for part in parts:
            gaps[start : start + len(part), : part.gaps.shape[1]] = part.gaps
            start += len(part)
        others = ([getattr(part, field.name) for part in parts] for field in fields(cls)[1:])
        return cls(gaps[kept], *(np.concatenate(column)[kept] for column in others))


def fit_curve(window: Window, default: tuple[float, float], size: int) -> Array:
    """Fit a model of `size` documents. `default` is T and β where the window says little."""
    start = np.array([math.log(default[0]), default[1]])
    if not len(window):
        return start
    # Scores from a much smaller or larger model say little about this one.
    ratio = np.maximum(window.size, 1).astype(np.float64) / size
    weights = np.minimum(ratio, 1 / ratio) ** 3
    weights /= weights.max()
    # No number of right answers proves that the next one will be right.
    doubt = 1 / (weights.sum() + 2)
    curve = _fit_temperature(window, weights, doubt, start)
    if len(window) < _FEWEST_FOR_KNOTS:
        return curve
    scores = Scores(
        window.gaps.astype(np.float64), window.gaps.argmax(axis=1), window.known.astype(np.int64)
    )
    top = probabilities(scores, curve, np.zeros(1)).max(axis=1).clip(1e-9, 1 - 1e-9)
    right = np.where(window.true_gap == 0, 1 - doubt, doubt)
    return np.concatenate([curve, *_fit_knots(np.log(top / (1 - top)), right, weights)])


def _fit_temperature(window: Window, weights: Array, doubt: float, default: Array) -> Array:
    """Minimise the log loss over log T and β by damped Newton steps."""
    possible = np.ascontiguousarray(np.isfinite(window.gaps).T)
    gaps = np.where(possible, window.gaps.T, np.float32(0))
    mean_gap = gaps.sum(axis=0) / possible.sum(axis=0)
    target = (1 - doubt) * window.true_gap + doubt * mean_gap
    log_known = np.log(window.known, dtype=np.float64)
    centre = log_known.mean()
    design = np.stack([np.ones(len(window)), log_known - centre])
    prior, stiffness = np.array([default[0] + default[1] * centre, default[1]]), np.array([2, 10])
    fitted = np.array([math.log(max(-mean_gap.mean() / 4, 1e-3)), default[1]])
    for _ in range(40):
        sharpness = np.exp(-fitted[0] - fitted[1] * design[1])
        scaled = gaps * sharpness.astype(np.float32)
        chances = np.exp(np.maximum(scaled, np.float32(-50))) * possible
        chances /= chances.sum(axis=0)
        expected = (chances * scaled).sum(axis=0)
        slope = target * sharpness - expected
        bend = (chances * scaled**2).sum(axis=0) - expected**2 + np.maximum(-slope, 0)
        gradient = design @ (weights * slope) + stiffness * (fitted - prior).clip(-1, 1)
        hessian = (design * (weights * bend)) @ design.T + np.diag(stiffness)
        change = np.linalg.solve(hessian, gradient)
        fitted -= change / max(1, np.abs(change * [1, 4]).max())
        if np.abs(change).max() < 1e-2:
            break
    return np.array([fitted[0] - fitted[1] * centre, fitted[1]])


def _fit_knots(odds: Array, right: Array, weights: Array) -> tuple[Array, Array]:
    """Logistic regression on a piecewise-linear curve, pulled towards making no correction."""
    before = np.unique(np.quantile(odds, _KNOT_QUANTILES).round(1))
    unit = np.eye(len(before))
    basis = np.stack([np.interp(odds, before, corner) for corner in unit])
    slopes = np.diff(unit, axis=0) / np.diff(before)[:, None]
    penalty = 8 * slopes.T @ slopes
    penalty[0, 0] += 2
    after = before.clip(-3, 3)
    for _ in range(25):
        chance = 1 / (1 + np.exp(-(after @ basis)))
        gradient = basis @ (weights * (chance - right)) + penalty @ (after - before)
        hessian = (basis * (weights * chance * (1 - chance))) @ basis.T + penalty
        change = np.linalg.solve(hessian, gradient)
        after = after - change / max(1, np.abs(change).max() / 2)
        if np.abs(change).max() < 1e-2:
            break
    rising = (np.maximum.accumulate(after) + np.minimum.accumulate(after[::-1])[::-1]) / 2
    return before, rising + 1e-3 * (before - before[0])
