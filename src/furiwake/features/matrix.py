"""Count the features of documents, with a fixed vocabulary or one that grows."""

import threading
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from furiwake.features.extraction import NOTHING, extract, most_features
from furiwake.features.folding import Folded
from furiwake.features.naming import spell
from furiwake.features.vocabulary import Vocabulary, hash_table, resolve, slot_of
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
def tally(occurrences: Array, unknown: int, seen: Array, ids: Array, counts: Array) -> int:
    """Write the distinct known ids and their counts; give their number. `ids` may be the input."""
    size = 0
    seen[unknown] = 1
    for at in range(len(occurrences)):
        feature = occurrences[at]
        before = seen[feature]
        seen[feature] = before + 1
        ids[np.uint64(size)] = feature
        size += before == 0
    seen[unknown] = 0
    for at in range(size):
        counts[at] = seen[ids[at]]
        seen[ids[at]] = 0
    return size


@kernel
def _count_rows(
    codes: Array,
    offsets: Array,
    rule: int,
    table: tuple[Array, Array],
    buffers: tuple[Array, Array, Array],
    out: tuple[Array, Array, Array],
    spans: Array | None,
    origins: Array,
    first_row: int,
    size: int,
) -> tuple[int, int]:
    """Count rows until done or the table is full; give the next row and the vocabulary's size.

    With `spans`, unknown features are added, and `origins` gets where each was first seen.
    """
    (slots, keys), (found, work, seen), (starts, ids, counts) = table, buffers, out
    occurrences, unknown = work[0], len(keys) - 1
    for row in range(first_row, len(offsets) - 1):
        total = extract(codes[offsets[row] : offsets[row + 1]], rule, found, spans)
        resolve(found[:total], slots, keys, occurrences, work[1])
        if spans is not None:
            for at in range(total):
                if (occurrences[at] != unknown) | (found[at] == NOTHING):
                    continue
                slot = slot_of(found[at], slots, keys)
                if slots[slot] == unknown:
                    if size == unknown:
                        return row, size
                    slots[slot], keys[size] = size, found[at]
                    origins[size, 0] = offsets[row] + (spans[at] >> 32)
                    origins[size, 1] = (spans[at] & 0xFFFFFFFF) - (spans[at] >> 32)
                    size += 1
                occurrences[at] = slots[slot]
        start = starts[row]
        distinct = tally(occurrences[:total], unknown, seen, ids[start:], counts[start:])
        starts[row + 1] = start + distinct
    return len(offsets) - 1, size


def _count(text: Folded, rule: int, fixed: Vocabulary | None) -> tuple[Vocabulary, Matrix]:
    lengths = text.lengths
    longest, room = int(lengths.max(initial=0)), int(most_features(lengths).sum()) + 1
    out = np.zeros(len(text) + 1, np.int64), np.empty(room, np.uint32), np.empty(room, np.uint32)
    spans = np.empty(most_features(longest), np.int64) if fixed is None else None
    capacity = min(room, 1 << 17) if fixed is None else len(fixed)
    table = hash_table(np.zeros(0, np.uint64), capacity) if fixed is None else fixed.table
    origins = np.empty((0 if spans is None else capacity, 2), np.int64)
    row = size = 0
    while True:
        buffers = scratch.lend(longest, capacity)
        row, size = _count_rows(
            text.codes, text.offsets, rule, table, buffers, out, spans, origins, row, size
        )
        if row == len(text):
            break
        capacity *= 4
        table = hash_table(table[1][:size], capacity)
        origins, filled = np.empty((capacity, 2), np.int64), origins
        origins[:size] = filled
    starts, ids, counts = out
    matrix = Matrix(starts, ids[: starts[-1]], counts[: starts[-1]])
    if fixed is not None:
        return fixed, matrix
    keys = table[1][:size].copy()
    return Vocabulary(keys, spell(keys, text.codes, *origins[:size].T)), matrix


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
    whole, first = parts[0]
    starts, ids = [first.starts], [first.ids]
    for part, matrix in parts[1:]:
        starts.append(matrix.starts[1:] + sum(map(len, ids)))
        if vocabulary is None:
            whole, renumbered = whole.extended(part)
            ids.append(renumbered.view(np.uint32).take(matrix.ids))
        else:
            ids.append(matrix.ids)
    counts = np.concatenate([matrix.counts for _, matrix in parts])
    return whole, Matrix(np.concatenate(starts), np.concatenate(ids), counts)
