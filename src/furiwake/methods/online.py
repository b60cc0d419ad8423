"""Update an `nbsvm` model from new documents, without the old ones.

The update is the smallest change of weights that gives the new documents their margins. The old
documents are stood in for by each label's average document, known from the counts, which the
change must not make worse. Without that, a batch of one label would pull everything towards it.
"""

import numpy as np

from furiwake.features.matrix import count_features
from furiwake.kernels.lanes import Array
from furiwake.methods import nbsvm
from furiwake.methods.counts import DOCUMENTS, Counts, positions
from furiwake.methods.emphasis import Emphasis, most_useful
from furiwake.methods.margin import Rows, descend, into_values
from furiwake.scoring import Scorer
from furiwake.settings import Settings
from furiwake.training.digests import stirred
from furiwake.training.examples import Examples

MAX_FEATURES = 200_000
MOST_CORRECTIONS = 16
_PASSES = 4


def learn(
    counts: Counts,
    scorer: Scorer,
    examples: Examples,
    settings: Settings,
    labels: list[str],
    is_correction: bool,
    threads: int | None,
) -> tuple[Counts, Scorer]:
    """The counts and scorer after a batch, with `labels` as their columns."""
    words, matrix = count_features(examples.text, settings.analyzer.rule, None, threads)
    truth, old = examples.label_ids(labels), counts.arranged(labels)
    new = old.plus(Counts.of(words, matrix, labels, truth, [DOCUMENTS]))
    _, (ids,) = new.vocabulary.extended([words])

    # A new label starts as if every document so far had been just outside its margin.
    start = nbsvm.scorer_of(new.vocabulary, np.zeros(1), np.full(len(labels), -1.0))
    weights, bias, columns = start.weights[0], start.bias, positions(counts.labels, labels)
    known = scorer.weights[0]
    if labels == counts.labels:
        weights[: len(known)] = known
    else:
        weights[: len(known), columns] = known[:, : len(columns)]
    bias[columns] = scorer.bias

    batch = Rows(matrix.starts, matrix.ids, into_values(matrix), truth, np.zeros(len(truth)))
    freedom = Emphasis(new, ids).freedom(settings.alpha_for(new.vocabulary))
    freedom[-1], unchanged = 0, np.zeros_like(freedom)
    rows = _with_averages(batch, old, ids)
    digests = np.append(examples.labelled_digests(), np.arange(len(labels), dtype=np.uint64))
    orders = [np.argsort(stirred(digests, number)) for number in range(_PASSES)]
    signs = np.where(truth[:, None] == np.arange(len(labels)), 1, -1)
    margins = np.zeros((len(rows.labels), len(labels)), np.float32)
    scores = batch.times(weights[ids, : len(labels)]) + bias
    margins[: len(truth)] = 1 - signs * scores
    # A few documents are corrections, and are pressed until their answers change.
    for _ in range(6 if is_correction else 1):
        change, _ = descend(
            rows, orders.__getitem__, range(_PASSES), unchanged, freedom, margins, None, threads
        )
        wrong = np.flatnonzero((scores + batch.times(change[:-1])).argmax(axis=1) != truth)
        if not len(wrong):
            break
        rows.costs[wrong] *= 4
        margins[wrong] += 0.25
        orders = [np.append(order, wrong) for order in orders]
    weights[ids, : len(labels)] += change[:-1]

    if len(new.vocabulary) <= MAX_FEATURES:
        return new, start
    kept = most_useful(new, MAX_FEATURES * 3 // 4)
    if is_correction:
        kept = np.append(kept, np.setdiff1d(ids, kept)[: MAX_FEATURES // 8])
    new = new.take(kept)
    return new, nbsvm.scorer_of(new.vocabulary, weights[kept, : len(labels)], bias)


def _with_averages(batch: Rows, old: Counts, ids: Array) -> Rows:
    """The batch, then each label's average old document, over the batch's features `ids`."""
    known = np.flatnonzero(ids < len(old.vocabulary))
    averages = old.table[ids[known]].tocsc()
    documents = np.maximum(old.documents, 1)
    mass = np.bincount(old.table.indices, old.table.data, len(documents))
    # A normalised document of m features gives each about 1 / √m.
    unit = 1 / np.sqrt(np.maximum(mass, 1) * documents)
    values = averages.data * np.repeat(unit, np.diff(averages.indptr))
    return Rows(
        np.append(batch.starts, batch.starts[-1] + averages.indptr[1:]),
        np.append(batch.ids, known[averages.indices].astype(np.uint32)),
        np.append(batch.values, values.astype(np.float32)),
        np.append(batch.labels, np.arange(len(documents))),
        np.append(np.full(len(batch.labels), nbsvm.COST), nbsvm.COST * documents),
    )
