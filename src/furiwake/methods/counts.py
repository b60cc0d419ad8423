"""Integer counts by feature and label. They add and subtract exactly; weights derive from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from furiwake.features.folding import offsets_of
from furiwake.features.matrix import Matrix
from furiwake.features.vocabulary import Vocabulary
from furiwake.kernels.compiling import kernel
from furiwake.kernels.lanes import Array

# A table holds the sum over documents of a feature's count raised to one of these powers.
DOCUMENTS, OCCURRENCES, SQUARES = range(3)

MAX_FEATURES = 2_000_000


@kernel
def _sum_by_label(
    matrix: tuple[Array, Array, Array],
    rows: Array,
    bounds: Array,
    power: int,
    totals: Array,
    out: tuple[Array, Array, Array],
) -> None:
    """Write sparse columns; label `c` sums the matrix rows `rows[bounds[c]:bounds[c + 1]]`."""
    (starts, ids, counts), (column_starts, features, sums) = matrix, out
    size = 0
    for label in range(len(bounds) - 1):
        for row in rows[bounds[label] : bounds[label + 1]]:
            for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                feature, count = ids[at], np.int64(counts[at] if power else 1)
                features[np.uint64(size)] = feature
                size += totals[feature] == 0
                totals[feature] += count * count if power == SQUARES else count
        for at in range(column_starts[label], size):
            sums[at] = totals[features[at]]
            totals[features[at]] = 0
        column_starts[label + 1] = size


@dataclass(frozen=True)
class Counts:
    """`tables[power]` is a sparse features x labels matrix; `labels` are the columns' identities.

    `exact` is false once rare features have been dropped to keep within a bound.
    """

    vocabulary: Vocabulary
    labels: Sequence[str]
    documents: Array
    tables: Mapping[int, Any]
    exact: bool = True

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        matrix: Matrix,
        labels: Sequence[str],
        label_ids: Array,
        powers: Sequence[int],
    ) -> Self:
        """Sum a matrix's rows by label, leaving out those whose label id is -1."""
        documents = np.bincount(label_ids[label_ids >= 0], minlength=len(labels))
        rows = np.argsort(label_ids, kind="stable")[len(label_ids) - documents.sum() :]
        shape = len(vocabulary), len(labels)
        room = min(len(matrix.ids), shape[0] * shape[1]) + 1
        tables = {}
        for power in powers:
            out = np.zeros(len(labels) + 1, np.int32), np.empty(room, np.int32), np.empty(room, int)
            arrays, totals = (matrix.starts, matrix.ids, matrix.counts), np.zeros(shape[0], int)
            _sum_by_label(arrays, rows, offsets_of(documents), power, totals, out)
            starts, features, sums = out
            columns = sums[: starts[-1]], features[: starts[-1]], starts
            tables[power] = sparse.csc_array(columns, shape).tocsr()
        return cls(vocabulary, list(labels), documents, tables)._without_unseen()

    @property
    def table(self) -> Any:
        """The table of the lowest power. All of them have the same non-zero cells."""
        return self.tables[min(self.tables)]

    def totals(self) -> Array:
        """Each feature's count over all labels."""
        running: Array = offsets_of(self.table.data)[self.table.indptr]
        return np.diff(running)

    def take(self, ids: Array) -> Self:
        tables = {power: table[ids] for power, table in self.tables.items()}
        return replace(self, vocabulary=self.vocabulary.take(ids), tables=tables)

    def _without_unseen(self) -> Self:
        seen = np.flatnonzero(np.diff(self.table.indptr))
        return self if len(seen) == len(self.vocabulary) else self.take(seen)

    def arranged(self, labels: Sequence[str]) -> Self:
        """With these columns, which must include every label that has documents."""
        if list(labels) == list(self.labels):
            return self
        columns = positions(self.labels, labels).astype(np.int32)
        documents = np.zeros(len(labels), np.int64)
        documents[columns[columns >= 0]] = self.documents[columns >= 0]
        tables = {}
        for power, table in self.tables.items():
            moved = table.data.copy(), columns[table.indices], table.indptr
            tables[power] = sparse.csr_array(moved, (table.shape[0], len(labels)))
            tables[power].sort_indices()
        return replace(self, labels=list(labels), documents=documents, tables=tables)

    def plus(self, other: Self) -> Self:
        """Both together. New features and labels come after the present ones."""
        return self._combined(other, 1)

    def minus(self, other: Self) -> Self:
        return self._combined(other, -1)._without_unseen()

    def _combined(self, other: Self, sign: int) -> Self:
        labels = list(dict.fromkeys([*self.labels, *other.labels]))
        ours, theirs = self.arranged(labels), other.arranged(labels)
        vocabulary, (ids,) = self.vocabulary.extended([other.vocabulary])
        shape, tables = (len(vocabulary), len(labels)), {}
        for power, table in ours.tables.items():
            added = theirs.tables[power]
            cells = np.repeat(ids, np.diff(added.indptr)), added.indices
            indptr = np.pad(table.indptr, (0, shape[0] - table.shape[0]), "edge")
            total = sparse.csr_array((table.data, table.indices, indptr), shape)
            total += sparse.csr_array((sign * added.data, cells), shape)
            if sign < 0:  # Only counts that have lost rare features can fall below zero.
                total.data.clip(min=0, out=total.data)
                total.eliminate_zeros()
            tables[power] = total
        documents = ours.documents + sign * theirs.documents
        return type(self)(vocabulary, labels, documents, tables, self.exact and other.exact)

    def bounded(self) -> Self:
        """Within `MAX_FEATURES`: past it, only the commonest three quarters of that are kept."""
        if len(self.vocabulary) <= MAX_FEATURES:
            return self
        kept = self.best(self.totals(), MAX_FEATURES * 3 // 4)
        return replace(self.take(np.sort(kept)), exact=False)

    def best(self, worth: Array, most: int) -> Array:
        """The ids of the features that are worth most. Ties do not depend on their numbering."""
        if len(worth) <= most:
            return np.arange(len(worth))
        least = np.partition(worth, -most)[-most]
        above, tied = np.flatnonzero(worth > least), np.flatnonzero(worth == least)
        tied = tied[np.argsort(self.vocabulary.keys[tied] << np.uint64(4))]
        return np.concatenate([above, tied[: most - len(above)]])


def positions(labels: Sequence[str], among: Sequence[str]) -> Array:
    """Where each of `labels` stands in `among`, or -1."""
    index = {label: at for at, label in enumerate(among)}
    return np.array([index.get(label, -1) for label in labels], np.int64)
