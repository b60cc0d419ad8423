"""How far measured rates can be trusted, and what a threshold on probability would buy."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtr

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


@dataclass
class Coverage:
    """For each of `THRESHOLDS`, the answers at least that probable, and the right ones of those."""

    answered: Array = field(default_factory=lambda: np.zeros(len(THRESHOLDS), np.int64))
    right: Array = field(default_factory=lambda: np.zeros(len(THRESHOLDS), np.int64))

    def add(self, probabilities: Array, right: Array) -> None:
        for counts, chances in ((self.answered, probabilities), (self.right, probabilities[right])):
            counts += len(chances) - np.searchsorted(np.sort(chances), THRESHOLDS)
