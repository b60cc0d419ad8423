"""Choose the documents that are held out to measure and calibrate a model."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from furiwake.errors import FuriwakeError
from furiwake.kernels.lanes import Array
from furiwake.training.digests import stirred
from furiwake.training.examples import MOST_HELD_OUT, NEVER_HELD_OUT, Census, Examples

_SHARE = 0.2
_ENOUGH = 1500  # documents; small data gets more folds to reach this
_EXTRA_FITTING = 6_000_000  # characters that those folds may read in all


@dataclass(frozen=True)
class Holdout:
    """`folds` random shares of the documents, or one fold of those dated `since` or later."""

    folds: int = 0
    share: float = _SHARE
    since: float | None = None
    always_trained: frozenset[str] = frozenset()

    @classmethod
    def plan(cls, census: Census, learned: int = 0) -> Self:
        """For a model that will have `learned` documents besides these."""
        documents = census.documents - census.guessed
        if not documents:
            return cls()
        wanted = min(math.ceil(_SHARE * (census.documents + learned)), MOST_HELD_OUT, documents)
        single = frozenset(label for label, count in census.labels.documents.items() if count == 1)
        if census.newest_dates is not None:
            return cls(1, since=_cut_off(census.newest_dates, wanted))
        affordable = max(1, _EXTRA_FITTING // max(census.characters, 1))
        folds = min(math.ceil(_ENOUGH / wanted), math.ceil(documents / wanted), affordable)
        share = min(wanted / documents, 1 / folds)
        return cls(folds, share, None, frozenset() if learned else single)

    def fold_of(self, examples: Examples) -> Array:
        """Each row's fold, or -1. Copies of a text share one, whatever their dates or groups."""
        if not self.folds:
            return np.full(len(examples), -1)
        rows = examples.rows
        if self.since is None:
            chance = (stirred(rows["group"], 1) >> np.uint64(11)) / 2**53
            fold = (chance / self.share).astype(np.int64)
        else:
            fold = np.where(rows["date"] >= self.since, 0, -1)
        needed = np.array([label in self.always_trained for label in examples.labels], bool)
        fold[(fold >= self.folds) | (rows["group"] == NEVER_HELD_OUT) | needed[rows["label"]]] = -1
        distinct, which = np.unique(rows["digest"], return_inverse=True)
        shared = np.full(len(distinct), self.folds)
        np.minimum.at(shared, which, fold)
        return shared[which]


def _cut_off(newest: Array, wanted: int) -> float:
    """The date from which about `wanted` rows are held out, leaving older ones to train on."""
    cut = newest[-wanted]
    if cut == newest[0]:
        later = newest[newest > cut]
        if len(later):
            return float(later[0])
        if len(newest) <= MOST_HELD_OUT or cut == -np.inf:
            raise FuriwakeError("The rows do not differ in date, so none is newest. Omit --date.")
    return float(cut)
