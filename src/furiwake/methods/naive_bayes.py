"""The count methods: each is a formula from counts to a weight matrix and a bias.

A formula gets some features at a time, as dense labels x features arrays. It gives their weights,
one array for each plane of the scorer, and what they add to the bias.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from furiwake.errors import FuriwakeError
from furiwake.kernels.lanes import Array, aligned_zeros, width_for
from furiwake.methods.counts import DOCUMENTS, OCCURRENCES, SQUARES, Counts
from furiwake.scoring import Scorer

MAX_WEIGHT_BYTES = 4 << 30
_SLICE_CELLS = 1 << 16

Formula = Callable[[Mapping[int, Array], Array], tuple[Sequence[Array], Array | None]]


def _label_totals(counts: Counts) -> Array:
    table = counts.table
    return np.bincount(table.indices, table.data, table.shape[1])[:, None]


def multinomial(counts: Counts, alpha: Array) -> Formula:
    """log P(w|C) = log((n + α) / Σ(n + α)). On document counts, this is `presence`."""
    (power,) = counts.tables
    log_total = np.log(np.maximum(_label_totals(counts) + alpha.sum(), 1e-300))
    return lambda n, alpha: ([np.log(n[power] + alpha) - log_total], None)


def joint(counts: Counts, _: Array) -> Formula:
    """log P(C, w) = log((n + α) / all documents)."""
    documents = counts.documents.sum()
    return lambda n, alpha: ([np.log((n[DOCUMENTS] + alpha) / documents)], None)


def complement(counts: Counts, alpha: Array) -> Formula:
    """-log P(w|not C)."""
    totals = _label_totals(counts)
    log_total = np.log(totals.sum() - totals + alpha.sum())

    def formula(n: Mapping[int, Array], alpha: Array) -> tuple[list[Array], None]:
        elsewhere = n[OCCURRENCES].sum(axis=0) - n[OCCURRENCES]
        return [log_total - np.log(elsewhere + alpha)], None

    return formula


def bernoulli(counts: Counts, _: Array) -> Formula:
    """With p = (n + α) / (documents + 2α): log(1 - p) for every feature, log p if it is present."""
    documents = counts.documents[:, None]

    def formula(n: Mapping[int, Array], alpha: Array) -> tuple[list[Array], Array]:
        log_absent = np.log(documents - n[DOCUMENTS] + alpha)
        bias = log_absent - np.log(documents + 2 * alpha)
        return [np.log(n[DOCUMENTS] + alpha) - log_absent], bias

    return formula


def gaussian(counts: Counts, _: Array) -> Formula:
    """log N(x; μ, σ²), expanded in x. Like scikit-learn, σ² gains 1e-9 of the widest variance."""
    everything = counts.documents.sum()
    overall = {power: table.sum(axis=1) / everything for power, table in counts.tables.items()}
    floor = 1e-9 * ((overall[SQUARES] - overall[OCCURRENCES] ** 2).max(initial=0) or 1)
    documents = np.maximum(counts.documents, 1)[:, None]

    def formula(n: Mapping[int, Array], _: Array) -> tuple[list[Array], Array]:
        mean = n[OCCURRENCES] / documents
        spread = np.maximum(documents * n[SQUARES] - n[OCCURRENCES] ** 2, 0)
        variance = spread / documents**2 + floor
        return [mean / variance, -0.5 / variance], -0.5 * (np.log(variance) + mean**2 / variance)

    return formula


@dataclass(frozen=True)
class CountMethod:
    """A method whose counts are the whole model, so it learns, forgets and merges exactly."""

    formula: Callable[[Counts, Array], Formula]
    powers: tuple[int, ...]
    scale: int
    needs_smoothing: bool = False
    uses_label_shares: bool = True
    precision: type = np.float32
    temperature: tuple[float, float] = (1.0, 0.5)

    def check_size(self, counts: Counts) -> None:
        features, labels = counts.table.shape
        size = len(self.powers) * features * width_for(labels) * np.dtype(self.precision).itemsize
        if size > MAX_WEIGHT_BYTES:
            raise FuriwakeError(
                f"{features:,} features x {labels:,} labels would need {size / 2**30:.1f} GB; the "
                f"limit is {MAX_WEIGHT_BYTES >> 30} GB. Use nbsvm, which keeps fewer features."
            )

    def scorer(self, counts: Counts, alpha: Array, priors: Array | None) -> Scorer:
        """Derive weights. `alpha` has a value a feature; `priors` are the user's, if given."""
        features, labels = counts.table.shape
        weights = aligned_zeros((len(self.powers), features, width_for(labels)), self.precision)
        exists = counts.documents > 0
        if priors is None:
            priors = counts.documents / counts.documents.sum() if self.uses_label_shares else exists
        with np.errstate(divide="ignore"):
            formula, bias = self.formula(counts, alpha), np.log(priors * exists, dtype=np.float64)
            stride = max(_SLICE_CELLS // labels, 1)
            for start in range(0, features, stride):
                rows = slice(start, start + stride)
                dense = {power: _dense(table, rows) for power, table in counts.tables.items()}
                planes, to_bias = formula(dense, alpha[rows])
                for target, plane in zip(weights, planes, strict=True):
                    # Only differences between labels matter, and small numbers add up precisely.
                    target[rows, :labels] = (plane - plane.max(axis=0)).T
                bias += 0 if to_bias is None else to_bias.sum(axis=1)
        # Rounding keeps ties as ties, whatever order the features were added up in.
        return Scorer(counts.vocabulary, self.scale, weights, bias.round(9))


def _dense(table: Any, rows: slice) -> Array:
    """Some rows of a sparse table, transposed. SciPy's slicing takes three times as long."""
    starts = table.indptr[rows.start : rows.stop + 1]
    cells, size = slice(starts[0], starts[-1]), len(starts) - 1
    dense = np.zeros(table.shape[1] * size)
    places = table.indices[cells] * np.int64(size) + np.repeat(np.arange(size), np.diff(starts))
    dense[places] = table.data[cells]
    return dense.reshape(-1, size)
