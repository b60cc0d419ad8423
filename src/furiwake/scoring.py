"""The one scoring kernel. Every method ends as feature values times weights, plus a bias."""

import math
from dataclasses import dataclass

import numpy as np

from furiwake.features.extraction import KIND_SHIFT, LENGTH, extract
from furiwake.features.folding import Folded
from furiwake.features.matrix import scratch, tally
from furiwake.features.vocabulary import Vocabulary, resolve
from furiwake.kernels.compiling import kernel, step
from furiwake.kernels.lanes import LANES, Array, add_product, load, spread, store

# How a feature's count in a document becomes its value.
COUNT, PRESENCE, NORMALISED_LOG = range(3)
# What stands in for the winner's index when there is none.
UNKNOWN, RULED_OUT = -1, -2

_ONE_PLUS_LOG = (1 + np.log(np.maximum(np.arange(256), 1))).astype(np.float32)
_TILE = 32  # Rows read together, so that wide ones stream from memory.


@kernel
def to_values(counts: Array, scale: int, values: Array) -> None:
    """Turn one document's counts into values. The two arrays may share their memory."""
    if scale != NORMALISED_LOG:
        for at in range(len(counts)):
            values[at] = counts[at] if scale == COUNT else 1
        return
    squares = np.float32(0)
    for at in range(len(counts)):
        count = counts[at]
        value = _ONE_PLUS_LOG[count] if count < 256 else np.float32(1 + math.log(count))
        values[at] = value
        squares += value * value
    inverse_norm = np.float32(1 / math.sqrt(squares))
    for at in range(len(counts)):
        values[at] *= inverse_norm


@step
def _add_rows(ids: Array, values: Array, weights: Array, totals: Array) -> None:
    planes, features, width = weights.shape
    for lane in range(width):
        totals[lane] = 0
    for plane in range(planes):
        for tile in range(0, len(ids), _TILE):
            tile_ids, tile_values = ids[tile : tile + _TILE], values[tile : tile + _TILE]
            for lane in range(0, width, LANES):
                total = spread(weights, 0)
                for at in range(len(tile_ids)):
                    row = load(weights, (plane * features + tile_ids[at]) * width + lane)
                    value = spread(weights, tile_values[at])
                    if plane:
                        value = add_product(spread(weights, 0), value, value)
                    total = add_product(total, value, row)
                store(totals, lane, add_product(load(totals, lane), spread(weights, 1), total))


@step
def score_document(
    text: Array,
    rule: int,
    scale: int,
    table: tuple[Array, Array],
    weights: Array,
    bias: Array,
    buffers: tuple[Array, Array, Array],
    totals: Array,
    scores: Array,
) -> tuple[int, int]:
    """Write one folded text's `scores`; give the winner and how many features were known."""
    (slots, keys), (found, work, seen) = table, buffers
    ids, counts = work[0], work[1]
    occurrences = extract(text, rule, found, None)
    resolve(found[:occurrences], slots, keys, ids, counts)
    known = tally(ids[:occurrences], len(keys) - 1, seen, ids, counts)
    values = counts.view(np.float32)
    to_values(counts[:known], scale, values)
    _add_rows(ids[:known], values, weights, totals)
    winner, best = RULED_OUT, -math.inf
    for label in range(len(bias)):
        score = scores[label] = totals[label] + bias[label]
        winner = label if score > best else winner
        best = score if score > best else best
    # Every text has a length, so knowing only that is knowing nothing.
    if known == 0 or (known == 1 and keys[ids[0]] >> np.uint64(KIND_SHIFT) == LENGTH):
        return UNKNOWN, 0
    return winner, known


@kernel
def _score_rows(
    codes: Array,
    offsets: Array,
    rule: int,
    scale: int,
    table: tuple[Array, Array],
    weights: Array,
    bias: Array,
    buffers: tuple[Array, Array, Array],
    totals: Array,
    out: tuple[Array, Array, Array],
) -> None:
    scores, winners, known = out
    for row in range(len(offsets) - 1):
        text = codes[offsets[row] : offsets[row + 1]]
        winners[row], known[row] = score_document(
            text, rule, scale, table, weights, bias, buffers, totals, scores[row]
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
        linear = self.scale, self.vocabulary.table, self.weights, self.bias
        _score_rows(text.codes, text.offsets, rule, *linear, buffers, totals, out)
        return Scores(*out)

    def contributions(self, ids: Array, counts: Array) -> Array:
        """What each of one document's distinct features adds to each label's score."""
        values = np.empty(len(ids), np.float32)
        to_values(np.ascontiguousarray(counts, np.uint32), self.scale, values)
        column = values.astype(np.float64)[:, None]
        rows = self.weights[:, ids, : len(self.bias)]
        total: Array = np.sum([column ** (power + 1) * row for power, row in enumerate(rows)], 0)
        return total
