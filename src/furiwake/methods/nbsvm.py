"""`nbsvm`: Naive Bayes log-count ratios scale the features, and a margin is fitted on them."""

from functools import cache
from itertools import islice

import numpy as np
from scipy import sparse

from furiwake.features.matrix import count_features
from furiwake.features.vocabulary import Vocabulary
from furiwake.kernels.lanes import Array, aligned_zeros, width_for
from furiwake.methods.counts import Counts
from furiwake.methods.emphasis import Emphasis, most_useful, own_margins
from furiwake.methods.margin import Rows, descend, into_values
from furiwake.scoring import NORMALISED_LOG, Scorer
from furiwake.settings import Settings
from furiwake.training.corpus import Corpus, Progress, Spool
from furiwake.training.digests import stirred
from furiwake.training.examples import Examples
from furiwake.training.holdout import Holdout

FEATURES = 64_000
# Cautious, because it decides only where too little could be held out.
TEMPERATURE = (0.6, 0.0)
_USUAL_TEMPERATURE = 0.3
COST = 2.0
# One shard is fitted until it converges, which most text does in five passes. Several get five.
_PASSES, _MOST_PASSES = 5, 40
# More shards at once than this wait on the driver, which combines their weights.
_WIDEST = 16
# Naive Bayes is blended in at this strength, which halves by this many feature occurrences.
_BLEND, _BLEND_FADES = 0.3, 1_000_000
_SAMPLE = 1000


def scorer_of(vocabulary: Vocabulary, weights: Array, bias: Array) -> Scorer:
    padded = aligned_zeros((1, len(vocabulary), width_for(len(bias))))
    padded[0, :, : len(bias)] = weights
    return Scorer(vocabulary, NORMALISED_LOG, padded, bias.astype(np.float64))


def prior_shift(counts: Counts, settings: Settings) -> Array:
    """What the user's priors add to the bias, at the usual temperature of a margin."""
    priors = settings.priors_for(counts.labels)
    if priors is None:
        return np.zeros(len(counts.labels))
    shift: Array = np.log(priors * counts.documents.sum() / np.maximum(counts.documents, 1))
    return _USUAL_TEMPERATURE * shift


def _sweep(
    examples: Examples,
    problem: tuple[Vocabulary, list[str], Array, Array, int, Holdout, int | None],
    weights: Array,
    passes: range,
    threads: int | None,
    stored_duals: sparse.csr_array | None,
    keywords: Examples | None,
) -> tuple[Array, sparse.csr_array]:
    """Improve the weights on one shard; give them and the shard's duals."""
    vocabulary, labels, freedom, margins, rule, holdout, fold = problem
    examples = Examples.joined([examples, keywords]) if keywords else examples
    trained = np.flatnonzero(holdout.fold_of(examples) != fold)
    _, matrix = count_features(examples.text, rule, vocabulary, threads)
    costs = np.full(len(examples), COST)
    rows = Rows(matrix.starts, matrix.ids, into_values(matrix), examples.label_ids(labels), costs)
    # Ordering by digest shuffles, and makes the result independent of the order of the input.
    digests = examples.labelled_digests()[trained]
    order_of = cache(lambda number: trained[np.argsort(stirred(digests, 2 + number))])
    duals = None if stored_duals is None else stored_duals.toarray()
    weights, duals = descend(rows, order_of, passes, weights, freedom, margins, duals, threads)
    return weights, sparse.csr_array(duals if len(passes) == 1 else duals[:0])


def _spread(examples: Examples, scorer: Scorer, rule: int, keywords: Examples | None) -> float:
    """The standard deviation of some documents' scores. No label is looked at."""
    examples = examples or keywords or examples
    sample = examples.take(np.argsort(examples.rows["digest"])[:_SAMPLE])
    return float(scorer.score(sample.text, rule).values.std()) if len(sample) else 0.0


def fit(
    corpus: Corpus,
    counts: Counts,
    settings: Settings,
    keywords: Examples | None,
    held_out: tuple[Holdout, int | None],
    threads: int | None,
    progress: Progress,
) -> tuple[Counts, Scorer]:
    """Fit on the corpus less one fold, `counts` being theirs; give the counts of the kept features.

    Shards take turns at improving the weights. When several work at once, each moves as if all the
    others would move the same way, and their results are averaged (the CoCoA+ scheme).
    """
    counts = counts.take(most_useful(counts, FEATURES))
    width = min(corpus.width, corpus.shards, _WIDEST)
    # Averaged steps are shorter, which matters when a pass has few of them.
    passes = _PASSES + int(3 * (width**0.5 - 1) * width / corpus.shards)
    passes, stride = (_MOST_PASSES, _MOST_PASSES) if corpus.shards == 1 else (passes, 1)
    vocabulary, rule = counts.vocabulary, settings.analyzer.rule
    emphasis = Emphasis(counts, np.arange(len(vocabulary)))
    freedom = emphasis.freedom(settings.alpha_for(vocabulary)) * np.float32(width)
    problem = vocabulary, counts.labels, freedom, own_margins(counts.documents), rule, *held_out
    weights = np.zeros_like(freedom)
    places: dict[int, int] = {}
    with Spool() as spool:
        for first in range(0, passes, stride):
            remaining = iter(range(corpus.shards))
            while shards := list(islice(remaining, width)):
                calls = [
                    (
                        shard,
                        spool.get(places[shard]) if first else None,
                        None if shard else keywords,
                    )
                    for shard in shards
                ]
                shared = problem, weights, range(first, first + stride), threads
                total = weights * np.float32(width - len(shards))  # The idle ones stay put.
                results = corpus.run(_sweep, shared, calls)
                for shard, (moved, duals) in zip(shards, results, strict=True):
                    total += moved
                    if first + stride < passes:
                        places[shard] = spool.put(duals)
                weights = np.divide(total, width, out=total)
                del shared, results, moved  # With many labels, these hold hundreds of megabytes.
                done = first * corpus.shards + (shards[-1] + 1) * stride
                progress("Fitting", done, passes * corpus.shards)
    del problem, freedom
    bayes = emphasis.complement()
    alone = scorer_of(vocabulary, bayes, np.zeros(len(counts.labels)))
    if spread := next(corpus.run(_spread, (alone, rule, keywords), [(0,)])):
        weights[:-1] += bayes * (_BLEND / float(1 + counts.table.sum() / _BLEND_FADES) / spread)
    bias = np.where(counts.documents > 0, weights[-1] + prior_shift(counts, settings), -np.inf)
    return counts, scorer_of(counts.vocabulary, weights[:-1], bias)
