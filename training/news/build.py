"""Rebuild the bundled model: python training/news/build.py [OUTPUT]

The articles and keywords beside this file are model-written and model-labelled. The articles are
fiction, often modelled on real events, and no record of fact.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import furiwake
from furiwake.methods import nbsvm
from furiwake.model import BUNDLED, model_path
from furiwake.option_tables import read_keywords
from furiwake.state import State
from furiwake.tables import read_table
from furiwake.training.fitting import calibrated

HERE = Path(__file__).parent
# As many as fit in 3 MB.
FEATURES = 42_000
# Real news is harder than these articles, so its temperature is this many times theirs.
CAUTION = 1.8
# Plain reports outnumber features in most feeds, so close calls lean their way by this score.
REPORTS, LEANING = ("政治", "経済", "国際", "国内"), 0.15


def pruned(state: State) -> State:
    """Keep the features that tell channels apart most."""
    weights = state.scorer.weights[0, :, : len(state.labels)]
    kept = np.sort(state.counts.best(np.ptp(weights, axis=1), FEATURES))
    counts = state.counts.take(kept)
    scorer = nbsvm.scorer_of(counts.vocabulary, weights[kept], state.scorer.bias)
    return replace(state, counts=counts, fitted=scorer)


def leaning(state: State) -> State:
    """Move the bias. Fixed priors would do the same, but would refuse a user's new channel."""
    bias = state.scorer.bias + LEANING * np.isin(state.labels.shown, REPORTS)
    return replace(state, fitted=replace(state.scorer, bias=bias))


def cautious(state: State) -> State:
    """Stretch the held-out scores, not the curve, so that `learn` refits to the same caution."""
    window = state.window
    stretched = replace(window, gaps=CAUTION * window.gaps, true_gap=CAUTION * window.true_gap)
    # Accuracy on the written articles would promise too much.
    return replace(calibrated(state, stretched), summary=None)


def build() -> furiwake.Model:
    keywords = {}
    for path in sorted(HERE.glob("keywords/*.tsv")):
        keywords |= read_keywords(path)
    articles = read_table(sorted(HERE.glob("articles/*.tsv"))).columns
    titles, bodies = articles["title"], articles["body"]
    # Feeds give a headline, a summary or both, so each article is learned in all three forms.
    texts = [*titles, *bodies, *map("{}\n{}".format, titles, bodies)]
    labels, groups = articles["label"] * 3, titles * 3
    model = furiwake.train(texts, labels, alpha=0.3, keywords=keywords, groups=groups)
    return furiwake.Model(cautious(leaning(pruned(model.state))), ["title", "body"])


if __name__ == "__main__":
    build().save(sys.argv[1] if sys.argv[1:] else model_path(BUNDLED))
