"""Share a score difference out among a text's words, and gather the strongest into phrases."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from furiwake.answers import reason_for
from furiwake.calibration import probabilities
from furiwake.errors import FuriwakeError
from furiwake.explanation.evidence import Evidence, Explanation
from furiwake.explanation.words import Words
from furiwake.features.extraction import TOKENS
from furiwake.features.folding import check_lengths, offsets_of
from furiwake.kernels.lanes import Array
from furiwake.labels import identity
from furiwake.state import State

# Stands in for the infinite weight of a feature that rules a label out, as `alpha=0` can.
DECISIVE = 1000.0

_WORDS_FOR, _WORDS_AGAINST = 12, 5
_MOST_REPEATS = 20
_FAINTEST = 0.08  # of the strongest word
_NEIGHBOUR = 0.3  # of the word that a phrase grows from
_LONGEST_PHRASE = 20


def explain(state: State, text: str, against: Any = None) -> Explanation:
    """The evidence for the winner against the runner-up, or `against` another label."""
    analyzer, scorer, labels = state.settings.analyzer, state.scorer, state.labels
    if against is not None and identity(against) not in labels.identities:
        listed = ", ".join(map(str, labels.shown[:30]))
        raise FuriwakeError(f"The model has no label {against!r}. Choose from: {listed}.")
    check_lengths(np.array([len(text)]))
    scores = scorer.score(analyzer.prepare([text]), analyzer.rule)
    winner = int(scores.winners[0])
    if winner < 0:
        return Explanation(text, reason=reason_for(winner, text))
    probability = float(probabilities(scores, state.curve, state.priors)[0, winner])
    if len(labels) == 1:
        return Explanation(text, labels.shown[winner], probability)

    keys, starts, ends = analyzer.locate(text)
    words = Words.of(text, np.append(starts, ends) if analyzer.rule == TOKENS else None)
    ids = scorer.vocabulary.find(keys)
    known = ids < len(scorer.vocabulary)
    ids = ids[known]
    counts = np.bincount(ids)
    features = np.flatnonzero(counts)
    terms = scorer.contributions(features, counts[features])
    terms[terms == -np.inf] = -DECISIVE

    values, ruled_out = scores.values[0], np.isinf(scores.values[0])
    finite = np.where(ruled_out, scorer.bias + terms.sum(axis=0), values)
    rival = next(int(label) for label in np.lexsort((-finite, ruled_out)) if label != winner)
    if against is not None and identity(against) != labels.identities[winner]:
        rival = labels.identities.index(identity(against))

    each_time = np.zeros(len(counts))
    each_time[features] = (terms[:, winner] - terms[:, rival]) / counts[features]
    weights = _word_weights(words, starts[known], ends[known], each_time[ids])
    evidence = sorted(_phrases(words, weights), key=lambda found: (-found.weight, found.start))
    bias = float(scorer.bias[winner] - scorer.bias[rival])
    rest = float(finite[winner] - finite[rival]) - bias - sum(found.weight for found in evidence)
    return Explanation(
        text,
        labels.shown[winner],
        probability,
        runner_up=labels.shown[rival],
        evidence=evidence,
        bias=bias,
        rest=rest,
        decisive=bool(ruled_out[rival]),
    )


def _word_weights(words: Words, starts: Array, ends: Array, weights: Array) -> Array:
    """Spread each occurrence's weight evenly over its visible characters, and sum by word."""
    visible = words.is_visible()
    before, size = offsets_of(visible), len(visible) + 1
    each = weights / np.maximum(before[ends] - before[starts], 1)
    steps = np.bincount(starts, each, size) - np.bincount(ends, each, size)
    return np.add.reduceat(np.cumsum(steps[:-1]) * visible, words.bounds[:-1])


def _strongest(words: Words, weights: Array) -> Iterator[int]:
    """The occurrences of the words that weigh most in all, for and then against."""
    first_use: dict[str, int] = {}
    uses = np.fromiter(map(first_use.setdefault, words.spellings(), range(len(words))), np.int64)
    totals = np.bincount(uses, weights)
    weighty = np.flatnonzero(np.abs(totals) > 1e-9 * np.abs(totals).max())
    candidates = weighty[np.argsort(-np.abs(totals[weighty]), kind="stable")][:1000].tolist()
    candidates = list(filter(words.has_content, candidates)) or candidates
    for sign, most in ((1, _WORDS_FOR), (-1, _WORDS_AGAINST)):
        for rank, word in enumerate([w for w in candidates if sign * totals[w] > 0][:most]):
            is_best_for = sign > 0 and rank == 0
            if is_best_for or abs(totals[word]) >= _FAINTEST * abs(totals[candidates[0]]):
                places = np.flatnonzero((uses == word) & (sign * weights > 0))
                order = np.argsort(-sign * weights[places], kind="stable")
                yield from places[order[:_MOST_REPEATS]].tolist()


def _phrases(words: Words, weights: Array) -> Iterator[Evidence]:
    """Grow each strong word over the neighbours that agree with it."""
    taken: set[int] = set()

    def is_free(word: int) -> bool:
        return 0 <= word < len(words) and word not in taken

    def reach(seed: int, edge: int, other_edge: int, step: int) -> int:
        while is_free(word := edge + step):
            word += step * words.is_glue(word)
            if not (is_free(word) and words.has_content(word)):
                break
            length = words.bounds[max(word, other_edge) + 1] - words.bounds[min(word, other_edge)]
            if weights[word] / weights[seed] < _NEIGHBOUR or length > _LONGEST_PHRASE:
                break
            edge = word
        return edge

    for seed in filter(is_free, _strongest(words, weights)):
        last = reach(seed, seed, seed, 1)
        first = reach(seed, seed, last, -1)
        taken.update(range(first, last + 1))
        start, end = int(words.bounds[first]), int(words.bounds[last + 1])
        yield Evidence(start, end, words.text[start:end], float(weights[first : last + 1].sum()))
