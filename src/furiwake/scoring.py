"""The one scoring kernel. Every method ends as feature values times weights, plus a bias."""

import math
from dataclasses import dataclass

import numpy as np

from furiwake.features.extraction import CHARS, extract
from furiwake.features.folding import Folded
from furiwake.features.index import look_up
from furiwake.features.matrix import scratch, tally
from furiwake.features.vocabulary import Vocabulary
from furiwake.kernels.compiling import kernel, step
from furiwake.kernels.lanes import LANES, Array, add_product, load, prefetch, spread, store

# How a feature's count in a document becomes its value.
COUNT, PRESENCE, NORMALISED_LOG = range(3)
# What stands in for the winner's index when there is none.
UNKNOWN, RULED_OUT = -1, -2

_SMALL = np.arange(256)
_VALUES = np.array([_SMALL, _SMALL > 0, 1 + np.log(_SMALL.clip(min=1))], np.float32)
_GROUP = 512  # Characters of short texts that are looked up together.
# Rows summed at a time. Wide ones are read side by side, and only so many stream from memory.
_TILE, _WIDE_TILE = 64, 16


@step
def _value(count: np.uint32, scale: int) -> np.float32:
    """A feature's value, before any normalising."""
    if count < 256:
        return _VALUES[np.uint64(scale), count]  # type: ignore[no-any-return]
    return np.float32(count if scale == COUNT else 1 if scale == PRESENCE else 1 + math.log(count))


@step
def _normaliser(squares: float, scale: int) -> float:
    return 1 / math.sqrt(squares) if scale == NORMALISED_LOG and squares else 1.0


@kernel
def to_values(starts: Array, counts: Array, scale: int, values: Array) -> None:
    """Turn rows of counts into values. The two arrays may share their memory."""
    for row in range(len(starts) - 1):
        cells, squares = range(np.uint64(starts[row]), np.uint64(starts[row + 1])), 0.0
        for at in cells:
            value = values[at] = _value(counts[at], scale)
            squares += float(value * value)
        normaliser = np.float32(_normaliser(squares, scale))
        for at in cells:
            values[at] *= normaliser


@step
def _add_rows(ids: Array, counts: Array, scale: int, weights: Array, totals: Array) -> float:
    """Sum value * weights over `ids` into `totals`; give what to multiply that by."""
    planes, features, width = weights.shape
    zero, one, all_squares = spread(weights, 0), spread(weights, 1), 0.0
    for lane in range(0, width, LANES):
        store(totals, lane, zero)
    size = _TILE if width == LANES else _WIDE_TILE
    for plane in range(planes):
        for tile in range(0, len(ids), size):
            squares = np.float32(0)
            for lane in range(0, width, LANES):
                total, squares, first = zero, np.float32(0), plane * features * width + lane
                for at in range(np.uint64(tile), np.uint64(min(tile + size, len(ids)))):
                    value = _value(counts[ids[at]], scale)
                    squares += value * value
                    factor = spread(weights, value)
                    factor = add_product(zero, factor, factor) if plane else factor
                    total = add_product(total, factor, load(weights, first + ids[at] * width))
                store(totals, lane, add_product(load(totals, lane), one, total))
            all_squares += float(squares)
    return _normaliser(all_squares, scale)


@step
def score_document(
    ids: Array,
    rule: int,
    scale: int,
    weights: Array,
    bias: Array,
    buffers: tuple[Array, Array, Array],
    scores: Array,
) -> tuple[int, int]:
    """Write a text's `scores`, from its features' ids; give the winner and how many were known."""
    (distinct, seen, totals), unknown = buffers, weights.shape[1]
    known = tally(ids, unknown, seen, distinct)
    normaliser = _add_rows(distinct[:known], seen, scale, weights, totals)
    for at in range(known):
        seen[distinct[at]] = 0
    winner, best = RULED_OUT, -math.inf
    for label in range(len(bias)):
        score = scores[label] = totals[label] * normaliser + bias[label]
        winner = label if score > best else winner
        best = score if score > best else best
    # The first feature of CHARS is the length, and knowing only that is knowing nothing.
    if known == 0 or (known == 1 and rule == CHARS and ids[0] != unknown):
        return UNKNOWN, 0
    return winner, known


@kernel
def _score_rows(
    codes: Array,
    offsets: Array,
    rule: int,
    scale: int,
    index: tuple[Array, Array],
    weights: Array,
    bias: Array,
    buffers: tuple[Array, Array, Array],
    totals: Array,
    out: tuple[Array, Array, Array],
) -> None:
    """Short texts are looked up together, so that one's cache misses overlap the next one's."""
    (pilots, entries), (found, work, seen), (scores, winners, known) = index, buffers, out
    ids, ends, rows, row = work[0], winners, len(offsets) - 1, 0
    while row < rows:
        first, size = row, 0
        while row < rows:
            if row > first and offsets[row + 1] - offsets[first] + row - first > _GROUP:
                break
            size += extract(codes[offsets[row] : offsets[row + 1]], rule, found[size:], None)
            ends[row] = size
            row += 1
        look_up(found[:size], pilots, entries, ids)
        if row - first > 1:
            for at in range(size):
                prefetch(weights, ids[at] * weights.shape[2])
                prefetch(seen, ids[at])
        start = 0
        for each in range(first, row):
            own, start = ids[start : ends[each]], ends[each]
            winners[each], known[each] = score_document(
                own, rule, scale, weights, bias, (work[1], seen, totals), scores[each]
            )


@dataclass(frozen=True)
class Scores:
    """Uncalibrated scores (texts x labels), each text's winner, and its distinct known features."""

    values: Array
    winners: Array
    known: Array


@dataclass(frozen=True)
class Scorer:
    """score = bias + Σ value * weights[0, feature] + Σ value² * weights[1, feature].

    `weights` is planes x features x padded labels; only `gaussian` has the second plane.
    """

    vocabulary: Vocabulary
    scale: int
    weights: Array
    bias: Array

    def score(self, text: Folded, rule: int) -> Scores:
        rows = len(text)
        out = np.empty((rows, len(self.bias))), np.empty(rows, np.int64), np.empty(rows, np.int64)
        buffers = scratch.lend(int(text.lengths.max(initial=0)), len(self.vocabulary))
        totals = np.empty(self.weights.shape[2], self.weights.dtype)
        linear = self.scale, self.vocabulary.index, self.weights, self.bias
        _score_rows(text.codes, text.offsets, rule, *linear, buffers, totals, out)
        return Scores(*out)

    def contributions(self, ids: Array, counts: Array) -> Array:
        """What each of one document's distinct features adds to each label's score."""
        values = np.empty(len(ids), np.float32)
        to_values(np.array([0, len(ids)]), np.array(counts, np.uint32), self.scale, values)
        column = values.astype(np.float64)[:, None]
        rows = self.weights[:, ids, : len(self.bias)]
        total: Array = np.sum([column ** (power + 1) * row for power, row in enumerate(rows)], 0)
        return total
