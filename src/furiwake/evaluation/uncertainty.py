"""How far measured rates can be trusted, and what a threshold on probability would buy."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtr, ndtr

from furiwake.kernels.lanes import Array

THRESHOLDS = np.array([*(step / 100 for step in range(100)), 0.995, 0.999])
_Z = 1.959964


def interval(right: float, total: float) -> tuple[float, float]:
    """Wilson's 95% interval for a rate."""
    if not total:
        return 0.0, 1.0
    centre = (right + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * (right * (total - right) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def chance_of_split(wins: int, losses: int) -> float:
    """McNemar's exact test: how often two equally good systems would differ by this much."""
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def chance_of_lead(truth: Array, ours: Array, theirs: Array, metric: str) -> float:
    """How often an equally good system would lead by this much in `accuracy` or `macro_f1`.

    The arrays index labels, and are negative for none. The test is paired: it asks what swapping
    the two answers in random rows would do, in the normal approximation.
    """
    truth, answers = truth[truth >= 0], np.stack([ours, theirs])[:, truth >= 0]
    is_right = answers == truth
    worth = is_right.astype(np.float64)
    if metric == "macro_f1":
        # An answer moves only its own label's F1, here taken between the two systems.
        size = max(truth.max(), answers.max()) + 1
        uses = 2 * np.bincount(truth, None, size) + np.bincount(answers[answers >= 0], None, size)
        f1 = 2 * np.bincount(answers[is_right], None, size) / uses.clip(min=1)
        worth = np.where(answers >= 0, (2 * worth - f1[answers]) / uses.clip(min=1)[answers], 0)
    gains = worth[0] - worth[1]
    return float(ndtr(-gains.sum() / (np.linalg.norm(gains) or np.inf)))


@dataclass
class Coverage:
    """For each of `THRESHOLDS`, the answers at least that probable, and the right ones of those."""

    answered: Array = field(default_factory=lambda: np.zeros(len(THRESHOLDS), np.int64))
    right: Array = field(default_factory=lambda: np.zeros(len(THRESHOLDS), np.int64))

    def add(self, probabilities: Array, right: Array) -> None:
        for counts, chances in ((self.answered, probabilities), (self.right, probabilities[right])):
            counts += len(chances) - np.searchsorted(np.sort(chances), THRESHOLDS)
