"""What Naive Bayes gives `nbsvm` before any fitting: which features to keep, and their weight.

The constants here were chosen by cross-validation on the train parts of the evaluation sets.
"""

import numpy as np

from furiwake.features import extraction
from furiwake.features.folding import KANJI, KATAKANA, LATIN, SCRIPT_SHIFT
from furiwake.kernels.lanes import Array, width_for
from furiwake.methods.counts import Counts

MAX_WEIGHTS = 1 << 27
BIAS_FREEDOM = 0.1

_BY_KIND = np.ones(16, np.float32)
_BY_KIND[[extraction.LINE_END, extraction.LENGTH, extraction.IN_TAIL]] = 2, 3, 0.5


def most_useful(counts: Counts, most: int) -> Array:
    """The ids of the features to keep, commonest first so that they share the cache."""
    frequency = counts.totals()
    kept = counts.best(frequency, min(most, MAX_WEIGHTS // width_for(len(counts.labels))))
    kept = kept[np.argsort(counts.vocabulary.keys[kept])]
    return kept[np.argsort(-frequency[kept], kind="stable")]


class Emphasis:
    """Statistics of some features, `ids`, from the documents that hold them under each label."""

    def __init__(self, counts: Counts, ids: Array) -> None:
        table = counts.table
        self._vocabulary, self._ids = counts.vocabulary, ids
        self._inside = table[ids].astype(np.float32).toarray()
        self._frequency = self._inside @ np.ones((table.shape[1], 1), np.float32)
        self._mass = np.bincount(table.indices, table.data, table.shape[1]).astype(np.float32) + 1
        self._rarity = 1 + np.log((1 + float(counts.documents.sum())) / (1 + self._frequency))
        self._kinds = extraction.kinds_of(counts.vocabulary.keys[ids])

    def freedom(self, alpha: Array) -> Array:
        """How far each feature's weight may move for each label; the last row is the bias's.

        It grows with the log-count ratio, the log of how much commoner the feature is inside the
        label than outside it. The smoothing is shared out by size, which is fair to small labels.
        """
        share, alpha = (
            self._mass / self._mass.sum(),
            alpha[self._ids, None].clip(1e-9, 1e9).astype(np.float32),
        )
        outside = (self._frequency - self._inside) / np.maximum(1 - share, 1e-9)
        ratio = np.log((self._inside / share + alpha) / (outside + alpha))
        # Presence says more than absence.
        freedom = ratio * (ratio + np.maximum(ratio, 0)) + 1
        freedom *= np.sqrt(self._rarity) * _BY_KIND[self._kinds, None]
        # On average a document then has unit length, which is what the cost is relative to.
        average = (freedom * self._frequency).mean(dtype=float) / self._frequency.mean(dtype=float)
        bias = np.full((1, len(share)), BIAS_FREEDOM, np.float32)
        return np.vstack([freedom / np.float32(average), bias])

    def complement(self) -> Array:
        """Complement Naive Bayes weights of the content words, as if labels were of one size."""
        balanced = self._inside * (self._mass.mean() / self._mass)
        elsewhere = np.maximum(balanced.sum(axis=1, keepdims=True) - balanced, 0) + 0.5
        weights = np.log(elsewhere.sum(axis=0, dtype=float).astype(np.float32) / elsewhere)
        weights -= weights.mean(axis=1, keepdims=True)
        weights *= self._rarity * (_BY_KIND[self._kinds] * self._is_content())[:, None]
        return np.asarray(weights)

    def _is_content(self) -> Array:
        """Kanji, and words in kanji, katakana or Latin letters: what a text is about."""
        spellings, ids = self._vocabulary.spellings, self._ids
        first, last = (
            spellings.codes.take(places, mode="clip") >> SCRIPT_SHIFT
            for places in (spellings.offsets[ids], spellings.offsets[ids + 1] - 1)
        )
        kinds = self._kinds % extraction.IN_LEAD
        is_word = np.isin(kinds, (extraction.TOKEN, extraction.TRIGRAM, extraction.RUN))
        is_gram = np.isin(kinds, (extraction.SINGLE, extraction.PAIR, extraction.IN_TAIL))
        content: Array = is_word & np.isin(first, (KANJI, KATAKANA, LATIN))
        content |= is_gram & (first == KANJI) & (last == KANJI)
        return content


def own_margins(documents: Array) -> Array:
    """The margin that each label asks of its own documents: wider for a small label."""
    margins: Array = (documents.mean() / np.maximum(documents, 1)) ** 0.3
    return np.minimum(margins, 3)
