"""A classifier of search results: a recipe that makes tokens, and a core model that weighs them."""

import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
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
VERSION = 2
BUNDLED = Path(__file__).with_name("sites.furiwake")
_BATCH = 200
_REASONS = 3


class Verdict(NamedTuple):
    probability: float
    reasons: str


def evidence(
    recipe: str, searches: Sequence[Search], directories: Mapping[str, int]
) -> list[tuple[str, ...]]:
    if recipe == "words":
        return [tuple(row) for search in searches for row in words(search)]
    return findings(searches, directories)


def headline(finding: str) -> str:
    return finding.partition(" ")[0]


def _reasons(row: Sequence[str], own: bool, pulls: dict[str, float]) -> str:
    strongest = sorted(row, key=pulls.__getitem__, reverse=own)[:_REASONS]
    while strongest and (pulls[strongest[-1]] <= 0 if own else pulls[strongest[-1]] >= 0):
        strongest.pop()
    return _headlines(*strongest)


@lru_cache(maxsize=1 << 14)
def _headlines(*strongest: str) -> str:
    return ", ".join(dict.fromkeys(map(headline, strongest)))


@contextmanager
def _without_collection() -> Iterator[None]:
    """Judging makes many tuples and no cycles, and looking for cycles took a sixth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class SiteModel:
    def __init__(self, classifier: furiwake.Model) -> None:
        self.classifier = classifier
        notes = classifier.notes["sites"]
        self.recipe: str = notes["recipe"]
        self.directories: dict[str, int] = notes["directories"]
        self._signs_of_own = set(notes["signs_of_own"])

    @_without_collection()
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
        pulls: dict[str, float] = {}
        for start in range(0, len(searches), _BATCH):
            if rows := evidence(self.recipe, searches[start : start + _BATCH], self.directories):
                distinct = list(dict.fromkeys(rows))
                texts = list(map(" ".join, distinct))
                probabilities = self.classifier.predict_proba(texts, threads=1)[:, 1].tolist()
                pulls |= self._pulls(set(chain.from_iterable(distinct)).difference(pulls))
                verdicts = {
                    row: Verdict(probability, _reasons(row, probability > 0.5, pulls))
                    for row, probability in zip(distinct, probabilities, strict=True)
                }
                yield from map(verdicts.__getitem__, rows)

    def _pulls(self, new: set[str]) -> dict[str, float]:
        """How far each finding draws a row towards own.

        A weight that only offsets the weights of related findings is no reason, and counts as 0.
        """
        tokens = list({token for finding in new for token in finding.split()})
        weights = self.classifier.weights_of(tokens)
        pull = dict(zip(tokens, (weights[:, 1] - weights[:, 0]).tolist(), strict=True))
        sums = {finding: sum(map(pull.__getitem__, finding.split())) for finding in new}
        return {
            finding: total if (total > 0) == (headline(finding) in self._signs_of_own) else 0.0
            for finding, total in sums.items()
        }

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
