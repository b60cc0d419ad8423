"""Guess the labels of documents from keywords, by expectation-maximisation.

Documents that hold a keyword start with its label. Each round then finds how every feature is
shared among the labels, and lets a document's features vote. A document's own part in those shares
is left out of its vote, or each would only confirm its first guess. The keywords count again in
every round, so a label cannot drift to another topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from furiwake.calibration import probabilities
from furiwake.features.folding import Folded, code_points, fold_texts, offsets_of
from furiwake.features.matrix import Matrix, count_features
from furiwake.features.vocabulary import Vocabulary
from furiwake.kernels.lanes import Array
from furiwake.labels import identity
from furiwake.methods.counts import positions
from furiwake.state import State
from furiwake.training.keywords import seeded_documents

_ROUNDS = 10
_SMOOTHING = 0.3
_MOST_WEIGHTS = 1 << 23
# Log-odds for one standard deviation of the votes, and for a keyword.
_VOTE = 3.5
_KEYWORD = 5.0
# The model of the labelled rows gains weight up to this many of them a label.
_TRUSTED_ROWS = 60
# From 0, chance, to 1. Topics reach 0.8; sentiment, which cuts across them, about 0.5.
_LEAST_AGREEMENT = 0.6


def _is_latin(codes: Array) -> Array:
    return (codes >= ord("a")) & (codes <= ord("z"))


def keyword_hits(texts: Sequence[str], state: State) -> Array:
    """Texts x labels: how many of each label's keywords a text holds.

    A Latin keyword is a whole word: `art` is not in `start`. Japanese has no such edges.
    """
    folded, keywords = fold_texts(texts), state.settings.keywords
    # Folding leaves no tab, so no keyword matches across one.
    codes = code_points("\t".join(["", *folded.texts(), ""]))
    ends = np.cumsum(folded.lengths + 1)
    places = np.argsort(codes.astype(np.uint16), kind="stable")
    bounds = offsets_of(np.bincount(codes.astype(np.uint16), minlength=1 << 16))
    hits = np.zeros((len(texts), len(state.labels)), np.float32)
    columns = positions(list(map(identity, keywords)), state.labels.identities)
    for column, words in zip(columns, keywords.values(), strict=True):
        for word in map(code_points, filter(None, set(fold_texts(words).texts()))):
            bucket = int(word[0]) & 0xFFFF
            starts = places[bounds[bucket] : bounds[bucket + 1]]
            for offset, code in enumerate(word):
                starts = starts[codes[starts + offset] == code]
            for edge, outside in ((word[0], -1), (word[-1], len(word))):
                starts = starts[~(_is_latin(edge) & _is_latin(codes[starts + outside]))]
            hits[np.searchsorted(ends, starts), column] += 1
    return hits


def _anchors(hits: Array, prepared: Folded, state: State) -> Array:
    """What is known before any vote, as log-odds: keywords, and the model of the labelled rows."""
    anchors: Array = _KEYWORD * np.sqrt(hits)
    if labelled := state.documents - seeded_documents(state.settings):
        scores = state.scorer.score(prepared, state.settings.analyzer.rule)
        chances = probabilities(scores, state.curve, state.priors).clip(min=1e-6)
        anchors += 2 * min(1, labelled / len(state.labels) / _TRUSTED_ROWS) * np.log(chances)
    return anchors


def _unit_rows(matrix: Matrix, rarity: Array) -> Any:
    """TF-IDF vectors of length 1."""
    values = (1 + np.log(matrix.counts, dtype=np.float32)) * rarity[matrix.ids]
    cells = values, matrix.ids.view(np.int32), matrix.starts.astype(np.int32)
    rows = sparse.csr_array(cells, (len(matrix), len(rarity)))
    rows.data /= np.repeat(np.sqrt((rows**2).sum(axis=1) + 1e-9), np.diff(rows.indptr))
    return rows


@dataclass(frozen=True)
class Guesser:
    """`state` is the model of the keywords and labelled rows; `votes` is features x labels."""

    state: State
    vocabulary: Vocabulary
    rarity: Array
    votes: Array
    agreement: float

    @classmethod
    def fitted(
        cls, state: State, texts: Sequence[str], known: Array, threads: int | None
    ) -> tuple[Self, Array]:
        """The guesser, and these texts' probabilities. `known` is each one's label index, or -1."""
        analyzer, labels = state.settings.analyzer, len(state.labels)
        prepared = analyzer.prepare(texts)
        vocabulary, matrix = count_features(prepared, analyzer.rule, None, threads)
        frequency = np.bincount(matrix.ids, minlength=len(vocabulary))
        commonest = np.argsort(-frequency, kind="stable")[: _MOST_WEIGHTS // labels]
        shared = commonest[frequency[commonest] > 1]
        vocabulary = vocabulary.take(shared)
        rarity = np.log(len(texts) / frequency[shared], dtype=np.float32)
        rows = _unit_rows(count_features(prepared, analyzer.rule, vocabulary, threads)[1], rarity)
        squares, hits = rows**2, keyword_hits(texts, state)
        anchors = _anchors(hits, prepared, state)

        is_known, truth = known[:, None] >= 0, known[:, None] == np.arange(labels)
        first = softmax(3 * anchors, axis=1) * hits.any(axis=1, keepdims=True)
        chances = first = np.where(is_known, truth, first)
        for _ in range(_ROUNDS):
            # Every label gets the same weight in all, so that a large one swallows no other.
            weights = chances / (chances.sum(axis=0) + _SMOOTHING) * (chances.sum() / labels)
            mass = rows.T @ weights
            scale = 1 / (mass.sum(axis=1) + _SMOOTHING)
            shares = mass * scale[:, None]
            scores = rows @ shares - weights * (squares @ scale)[:, None]
            sharpness = _VOTE / max((scores - scores.mean(axis=1, keepdims=True)).std(), 1e-4)
            chances = np.where(is_known, truth, softmax(sharpness * scores + anchors, axis=1))

        seeds = first.max(axis=1) > 0.9
        agreeing = np.sum(scores[seeds].argmax(axis=1) == first[seeds].argmax(axis=1))
        agreement = (agreeing / max(seeds.sum(), 1) * labels - 1) / (labels - 1)
        return cls(state, vocabulary, rarity, sharpness * shares, float(agreement)), chances

    @property
    def is_reliable(self) -> bool:
        """Whether wording alone mostly gives the labels that keywords and labelled rows give."""
        return self.agreement >= _LEAST_AGREEMENT

    def probabilities(self, texts: Sequence[str], threads: int | None) -> Array:
        """Texts x labels, for texts that it was not fitted on."""
        analyzer = self.state.settings.analyzer
        prepared = analyzer.prepare(texts)
        _, matrix = count_features(prepared, analyzer.rule, self.vocabulary, threads)
        votes = _unit_rows(matrix, self.rarity) @ self.votes
        anchors = _anchors(keyword_hits(texts, self.state), prepared, self.state)
        chances: Array = softmax(votes + anchors, axis=1)
        return chances
