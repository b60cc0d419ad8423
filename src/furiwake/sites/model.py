"""A classifier of search results: a recipe that makes tokens, and a core model that weighs them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import furiwake
from furiwake.errors import FuriwakeError
from furiwake.sites.evidence import findings
from furiwake.sites.results import Search
from furiwake.sites.rows import as_table, searches_in
from furiwake.sites.words import words

RECIPES = ("default", "words")
# Raise this when a token changes its meaning: a model's weights are only good for its own tokens.
VERSION = 1
BUNDLED = Path(__file__).with_name("sites.furiwake")
_BATCH = 500
_REASONS = 3


class Verdict(NamedTuple):
    probability: float
    reasons: str


def evidence(
    recipe: str, searches: Sequence[Search], directories: Mapping[str, int]
) -> Sequence[Sequence[str]]:
    if recipe == "words":
        return [row for search in searches for row in words(search)]
    return findings(searches, directories)


class SiteModel:
    def __init__(self, classifier: furiwake.Model) -> None:
        self.classifier = classifier
        notes = classifier.notes["sites"]
        self.recipe: str = notes["recipe"]
        self.directories: dict[str, int] = notes["directories"]

    def predict(self, rows: Any) -> dict[str, list[Any]]:
        """The columns `predicted` (1 own, 0 other), `probability` (of own) and `reasons`.

        `rows` is a list of dictionaries, a table or a path. A row without a name or a URL gets
        None, None and "blank".
        """
        table = as_table(rows)
        searches = searches_in(table)
        predicted: list[int | None] = [None] * len(table)
        probabilities: list[float | None] = [None] * len(table)
        reasons = ["blank"] * len(table)
        results = (result for search in searches for result in search.results)
        for result, (probability, why) in zip(results, self.judge(searches), strict=True):
            predicted[result.row] = int(probability > 0.5)
            probabilities[result.row], reasons[result.row] = probability, why
        return {"predicted": predicted, "probability": probabilities, "reasons": reasons}

    def judge(self, searches: Sequence[Search]) -> Iterator[Verdict]:
        """A verdict for each result of each search, in turn."""
        for start in range(0, len(searches), _BATCH):
            if rows := evidence(self.recipe, searches[start : start + _BATCH], self.directories):
                yield from self._weigh(rows)

    def _weigh(self, rows: Sequence[Sequence[str]]) -> Iterator[Verdict]:
        probabilities = self.classifier.predict_proba(map(" ".join, rows))[:, 1].tolist()
        parts = {finding: finding.split() for finding in set(chain.from_iterable(rows))}
        tokens = list(set(chain.from_iterable(parts.values())))
        weights = self.classifier.weights_of(tokens)
        towards_own = dict(zip(tokens, (weights[:, 1] - weights[:, 0]).tolist(), strict=True))
        pull = {finding: sum(map(towards_own.__getitem__, parts[finding])) for finding in parts}
        for row, probability in zip(rows, probabilities, strict=True):
            own = probability > 0.5
            strongest = sorted(dict.fromkeys(row), key=pull.__getitem__, reverse=own)[:_REASONS]
            agreeing = [parts[f][0] for f in strongest if (pull[f] > 0 if own else pull[f] < 0)]
            yield Verdict(probability, ", ".join(agreeing))

    def save(self, path: str | os.PathLike[str]) -> None:
        self.classifier.save(path)


@cache
def _bundled() -> SiteModel:
    return load(BUNDLED)


def load(path: str | os.PathLike[str] | None = None) -> SiteModel:
    """Open a model that `train` made, or the bundled one."""
    if path is None:
        return _bundled()
    classifier = furiwake.load(path)
    notes = classifier.notes.get("sites")
    if not isinstance(notes, dict):
        raise FuriwakeError(
            f"{path} sorts texts, not search results. Make a model with `furiwake sites train`, "
            "or leave the model out to use the bundled one."
        )
    if notes.get("version") != VERSION or notes.get("recipe") not in RECIPES:
        raise FuriwakeError(f"{path} is from another release of furiwake. Train it again.")
    if list(map(str, classifier.labels)) != ["0", "1"]:
        raise FuriwakeError(f"{path} has labels other than 0 and 1. Train it again.")
    return SiteModel(classifier)
