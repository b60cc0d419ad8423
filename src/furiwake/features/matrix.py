"""Count the features of documents, with a fixed vocabulary or one that grows."""

import threading
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from furiwake.features.extraction import extract, most_features
from furiwake.features.folding import Folded, offsets_of
from furiwake.features.index import look_up
from furiwake.features.naming import spell
from furiwake.features.vocabulary import Vocabulary, growing_table, intern
from furiwake.kernels.compiling import kernel, step
from furiwake.kernels.lanes import Array
from furiwake.kernels.threads import in_parallel, thread_count

_WORTH_A_THREAD = 100_000  # characters
_KEPT_SCRATCH = 1 << 16  # features


@dataclass(frozen=True)
class Matrix:
    """Sparse rows: document `i` has `counts[starts[i]:starts[i + 1]]` of the matching `ids`."""

    starts: Array
    ids: Array
    counts: Array

    def __len__(self) -> int:
        return len(self.starts) - 1


class _Scratch(threading.local):
    """Buffers that kernels borrow. `seen` has a counter for each feature, and is left zeroed."""

    def __init__(self) -> None:
        self.found = np.empty(_KEPT_SCRATCH, np.uint64)
        self.work = np.empty((2, _KEPT_SCRATCH), np.uint32)
        self.seen = np.zeros(0, np.uint32)

    def lend(self, characters: int, features: int) -> tuple[Array, Array, Array]:
        if len(self.seen) <= features:
            self.seen = np.zeros(2 * features + 1, np.uint32)
        room = most_features(characters)
        if room <= _KEPT_SCRATCH:
            return self.found, self.work, self.seen
        return np.empty(room, np.uint64), np.empty((2, room), np.uint32), self.seen


scratch = _Scratch()


@step
def tally(occurrences: Array, unknown: int, seen: Array, distinct: Array) -> int:
    """Count ids in `seen`, which the caller must zero again. List the known ones, once each."""
    size = 0
    seen[unknown] = 1
    for at in range(len(occurrences)):
        feature = occurrences[at]
        before = seen[feature]
        seen[feature] = before + 1
        distinct[np.uint64(size)] = feature
        size += before == 0
    seen[unknown] = 0
    return size


@step
def _write_row(
    occurrences: Array, unknown: int, seen: Array, row: int, out: tuple[Array, Array, Array]
) -> None:
    starts, ids, counts = out
    starts[row + 1] = starts[row] + tally(occurrences, unknown, seen, ids[starts[row] :])
    for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        counts[at] = seen[ids[at]]
        seen[ids[at]] = 0


@kernel
def _count_known(
    codes: Array,
    offsets: Array,
    rule: int,
    index: tuple[Array, Array],
    buffers: tuple[Array, Array, Array],
    out: tuple[Array, Array, Array],
) -> None:
    (pilots, entries), (found, work, seen) = index, buffers
    for row in range(len(offsets) - 1):
        total = extract(codes[offsets[row] : offsets[row + 1]], rule, found, None)
        look_up(found[:total], pilots, entries, work[0])
        _write_row(work[0][:total], np.int64(entries[-1]), seen, row, out)  # type: ignore[arg-type]


@kernel
def _count_all(
    codes: Array,
    offsets: Array,
    rule: int,
    table: tuple[Array, Array, Array, Array],
    buffers: tuple[Array, Array, Array],
    out: tuple[Array, Array, Array],
    first_row: int,
    size: int,
) -> tuple[int, int]:
    """Count rows until done or the table may overflow; give the next row and the table's size.

    `origins` gets where each feature was first seen, and its length.
    """
    (slots, keys, origins, spans), (found, work, seen) = table, buffers
    for row in range(first_row, len(offsets) - 1):
        total = extract(codes[offsets[row] : offsets[row + 1]], rule, found, spans)
        if size + total > len(origins):
            return row, size
        before, size = size, intern(found[:total], slots, keys, size, work[0], work[1])
        for feature in range(before, size):
            span = spans[work[1][feature - before]]
            origins[feature, 0] = offsets[row] + (span >> 32)
            origins[feature, 1] = (span & 0xFFFFFFFF) - (span >> 32)
        _write_row(work[0][:total], len(origins), seen, row, out)
    return len(offsets) - 1, size


def _grow(text: Folded, rule: int, longest: int, out: tuple[Array, Array, Array]) -> Vocabulary:
    spans = np.empty(most_features(longest), np.int64)
    keys, origins = np.zeros(0, np.uint64), np.zeros((0, 2), np.int64)
    capacity, row, size = min(len(out[1]), max(1 << 17, len(out[1]) // 64)), 0, 0
    while row < len(text):
        slots, keys, _, _ = growing_table(keys[:size], capacity)
        origins, filled = np.empty((capacity, 2), np.int64), origins[:size]
        origins[:size] = filled
        table, buffers = (slots, keys, origins, spans), scratch.lend(longest, capacity)
        row, size = _count_all(text.codes, text.offsets, rule, table, buffers, out, row, size)
        capacity *= 4
    return Vocabulary(keys[:size].copy(), spell(keys, text.codes, *origins[:size].T))


def _count(text: Folded, rule: int, vocabulary: Vocabulary | None) -> tuple[Vocabulary, Matrix]:
    lengths = text.lengths
    longest, room = int(lengths.max(initial=0)), int(most_features(lengths).sum()) + 1
    out = np.zeros(len(text) + 1, np.int64), np.empty(room, np.uint32), np.empty(room, np.uint32)
    if vocabulary is None:
        vocabulary = _grow(text, rule, longest, out)
    else:
        buffers = scratch.lend(longest, len(vocabulary))
        _count_known(text.codes, text.offsets, rule, vocabulary.index, buffers, out)
    starts, ids, counts = out
    return vocabulary, Matrix(starts, ids[: starts[-1]], counts[: starts[-1]])


def count_features(
    text: Folded, rule: int, vocabulary: Vocabulary | None = None, threads: int | None = 1
) -> tuple[Vocabulary, Matrix]:
    """Count the features in `vocabulary`, or without one all of them, numbered as first seen."""
    characters = int(text.offsets[-1] - text.offsets[0])
    pieces = min(thread_count(threads), characters // _WORTH_A_THREAD)
    if pieces <= 1:
        return _count(text, rule, vocabulary)
    shares = np.linspace(text.offsets[0], text.offsets[-1], pieces + 1)[1:-1]
    bounds = list(pairwise([0, *np.searchsorted(text.offsets, shares).tolist(), len(text)]))
    parts = in_parallel(lambda rows: _count(text.between(*rows), rule, vocabulary), bounds, threads)
    (first, *others), matrices = zip(*parts, strict=True)
    ids = [matrix.ids for matrix in matrices]
    if vocabulary is None:
        vocabulary, renumbered = first.extended(others)
        ids[1:] = [new.view(np.uint32)[old] for new, old in zip(renumbered, ids[1:], strict=True)]
    starts = offsets_of(np.concatenate([np.diff(matrix.starts) for matrix in matrices]))
    counts = np.concatenate([matrix.counts for matrix in matrices])
    return vocabulary, Matrix(starts, np.concatenate(ids), counts)
