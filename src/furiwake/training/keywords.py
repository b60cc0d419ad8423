"""Keywords as a Dirichlet prior: each label starts as if it had seen a list of its keywords."""

from dataclasses import dataclass, replace

import numpy as np

from furiwake.features.extraction import IN_TAIL, KIND_SHIFT, LENGTH, LINE_END
from furiwake.features.matrix import count_features
from furiwake.labels import Labels
from furiwake.methods.counts import OCCURRENCES, Counts
from furiwake.settings import Settings
from furiwake.training.examples import Batch, Examples, prepare

# How many times each list is counted.
WEIGHT = 5

# With no labelled row, nothing can be held out to calibrate on. These are each method's T and β,
# for keywords alone and then with guessed rows, that suited eight lists on six sets of texts.
_TEMPERATURES = {
    "nbsvm": ((0.75, 0.0), (0.42, 0.0)),
    "multinomial": ((1.3, 1.0), (0.24, 1.0)),
    "complement": ((2.0, 0.75), (0.4, 0.75)),
    "bernoulli": ((13.0, 0.0), (28.0, 0.25)),
    "gaussian": ((2.4e9, 0.5), (1.5e9, 0.0)),
    "presence": ((2.2, 0.25), (0.56, 0.75)),
    "joint": ((2.5, 0.25), (1.5, 0.75)),
}


@dataclass(frozen=True)
class KeywordPrior:
    """`examples` has a row for each keyword; `labels` and `counts` are of the repeated lists."""

    examples: Examples
    labels: Labels
    counts: Counts


def seeded_labels(settings: Settings) -> Labels:
    """The labels of the documents that the keyword lists count as."""
    return Labels(dict.fromkeys(settings.keywords, WEIGHT))


def seeded_documents(settings: Settings) -> int:
    """How many of a model's documents are keyword lists."""
    return WEIGHT * len(settings.keywords)


def keyword_temperature(settings: Settings, documents: int) -> tuple[float, float] | None:
    """The default T and β of a model of this many documents, if it started from keywords."""
    if not settings.keywords or settings.method not in _TEMPERATURES:
        return None
    alone, with_rows = _TEMPERATURES[settings.method]
    return with_rows if documents > 2 * seeded_documents(settings) else alone


def keyword_prior(settings: Settings) -> KeywordPrior | None:
    if not settings.keywords:
        return None
    pairs = [(word, label) for label, words in settings.keywords.items() for word in words]
    words, spellings = map(list, zip(*pairs, strict=True))
    examples, _ = prepare(Batch(words, spellings, guessed=True), settings.analyzer, 1)
    labels = seeded_labels(settings)
    vocabulary, matrix = count_features(examples.text, settings.analyzer.rule)
    names = labels.identities
    once = Counts.of(vocabulary, matrix, names, examples.label_ids(names), [OCCURRENCES])
    # How long a keyword is, and what it ends with, say nothing about the texts that hold it.
    kinds = once.vocabulary.keys >> np.uint64(KIND_SHIFT)
    once = once.take(np.flatnonzero(~np.isin(kinds, [LENGTH, LINE_END, IN_TAIL])))
    tables = {power: once.table.copy() for power in settings.powers}
    for power, table in tables.items():
        table.data = WEIGHT * table.data**power
    documents = np.array([labels.documents[name] for name in names])
    return KeywordPrior(examples, labels, replace(once, documents=documents, tables=tables))
