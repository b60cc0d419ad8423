"""The margin solver: dual coordinate descent on the squared hinge loss, one label against the rest.

It minimises ½ Σ w² / freedom + Σ cost * max(0, margin - sign * score)² for sixteen labels at once.
`freedom` is how far a feature's weight may move for a label, and is where Naive Bayes comes in.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from furiwake.features.matrix import Matrix
from furiwake.kernels.compiling import kernel
from furiwake.kernels.lanes import LANES, Array, add_product, aligned_zeros, load, spread, store
from furiwake.kernels.threads import in_parallel
from furiwake.scoring import NORMALISED_LOG, to_values

_TOLERANCE = 0.1


@dataclass(frozen=True)
class Rows:
    """Sparse rows of feature values, with each row's label and the cost of missing a margin."""

    starts: Array
    ids: Array
    values: Array
    labels: Array
    costs: Array

    def times(self, weights: Array) -> Array:
        """Rows x labels, from features x labels."""
        shape = len(self.labels), len(weights)
        product: Array = sparse.csr_array((self.values, self.ids, self.starts), shape) @ weights
        return product


def into_values(matrix: Matrix) -> Array:
    """The values that scoring would give a matrix's counts. They overwrite the counts."""
    values = matrix.counts.view(np.float32)
    to_values(matrix.starts, matrix.counts, NORMALISED_LOG, values)
    return values


@kernel
def _descend(
    rows: tuple[Array, Array, Array, Array, Array],
    order: Array,
    first_label: int,
    labels_in_block: int,
    state: Array,
    duals: Array,
    margins: Array,
    own_margins: Array,
    sums: Array,
) -> float:
    """Make one pass, and give how far the duals moved, as a share of their sum.

    `state[feature]` is its weights, then its freedoms; the last feature is the bias.
    """
    starts, all_ids, all_values, labels, costs = rows
    bias, zero = (len(state) - 1) * 2 * LANES, spread(state, 0)
    movement = total = 0.0
    for row in order:
        ids = all_ids[starts[row] : starts[row + 1]]
        values = all_values[starts[row] : starts[row + 1]]
        score, curvature = load(state, bias), load(state, bias + LANES)
        for at in range(len(ids)):
            place, value = ids[at] * 2 * LANES, values[at]
            score = add_product(score, spread(state, value), load(state, place))
            squared = spread(state, value * value)
            curvature = add_product(curvature, squared, load(state, place + LANES))
        store(sums, 0, score)
        store(sums, LANES, curvature)
        store(sums, 2 * LANES, zero)
        softness, moved = 0.5 / costs[row], 0.0
        for lane in range(labels_in_block):
            sign = 1.0 if labels[row] == first_label + lane else -1.0
            margin = own_margins[first_label + lane] if sign > 0 else 1.0
            margin = margins[row, lane] if len(margins) else margin
            dual = duals[row, lane]
            gradient = sign * sums[0, lane] - margin + softness * dual
            change = max(-gradient / (sums[1, lane] + softness), -dual)
            duals[row, lane] = dual + change
            sums[2, lane] = sign * change
            moved += abs(change)
            total += dual + change
        movement += moved
        if not moved:
            continue
        steps = load(sums, 2 * LANES)
        for at in range(len(ids)):
            place = ids[at] * 2 * LANES
            scaled = add_product(zero, spread(state, values[at]), steps)
            store(state, place, add_product(load(state, place), scaled, load(state, place + LANES)))
        store(state, bias, add_product(load(state, bias), steps, load(state, bias + LANES)))
    return movement / total if total else 0.0


def descend(
    rows: Rows,
    order_of: Callable[[int], Array],
    passes: range,
    weights: Array,
    freedom: Array,
    margins: Array,
    duals: Array | None = None,
    threads: int | None = 1,
) -> tuple[Array, Array]:
    """Make `passes` in their orders, or fewer if they converge; give the new weights and duals.

    `weights` and `freedom` are features x labels, with the bias as the last feature. `duals` are
    rows x labels. So are `margins`, or else each label's for its own rows, the others' being 1.
    """
    features, labels = weights.shape
    arrays = rows.starts, rows.ids, rows.values, rows.labels, rows.costs
    new_weights = np.empty_like(weights)
    new_duals = np.zeros((len(rows.labels), labels), np.float32) if duals is None else duals.copy()

    def solve_block(first: int) -> None:
        block, size = slice(first, first + LANES), min(LANES, labels - first)
        state, sums = aligned_zeros((features, 2, LANES)), aligned_zeros((3, LANES))
        state[:, 0, :size], state[:, 1, :size] = weights[:, block], freedom[:, block]
        own_duals = np.ascontiguousarray(new_duals[:, block])
        by_row, own = (
            (margins[:, block], []) if margins.ndim == 2 else (np.zeros((0, size)), margins)
        )
        wanted = np.ascontiguousarray(by_row, np.float32), np.asarray(own, np.float64)
        before = math.inf
        for number in passes:
            moved = _descend(arrays, order_of(number), first, size, state, own_duals, *wanted, sums)
            # Movement shrinks about geometrically, so the sum of that series is what is left.
            if before < math.inf and moved <= _TOLERANCE * (1 - moved / before):
                break
            before = moved or 1.0
        new_weights[:, block], new_duals[:, block] = state[:, 0, :size], own_duals

    in_parallel(solve_block, range(0, labels, LANES), threads)
    return new_weights, new_duals
