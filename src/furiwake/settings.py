"""The options that a model is trained with, checked once."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from furiwake.containers import as_list
from furiwake.errors import FuriwakeError
from furiwake.features.analyzers import Analyzer, analyzer_named
from furiwake.features.vocabulary import Vocabulary
from furiwake.kernels.lanes import Array
from furiwake.labels import Label, as_label, identity
from furiwake.methods import COUNT_METHODS, METHODS
from furiwake.methods.counts import DOCUMENTS

Alpha = float | Mapping[str, float]
Priors = str | Mapping[Any, float] | None
Keywords = Mapping[Any, Iterable[str]] | None


@dataclass(frozen=True)
class Settings:
    method: str
    analyzer: Analyzer
    alpha: Alpha
    priors: Priors
    keywords: Mapping[Label, Sequence[str]]
    calibrate: bool

    @classmethod
    def checked(
        cls,
        method: str = "nbsvm",
        analyzer: str | Analyzer = "chars",
        alpha: Alpha = 1.0,
        priors: Priors = None,
        keywords: Keywords = None,
        calibrate: bool = True,
    ) -> Self:
        if method not in METHODS:
            raise FuriwakeError(f"Unknown method {method!r}. Choose from: {', '.join(METHODS)}.")
        return cls(
            method,
            analyzer if isinstance(analyzer, Analyzer) else analyzer_named(analyzer),
            _checked_alpha(alpha, method),
            _checked_priors(priors),
            _checked_keywords(keywords or {}),
            bool(calibrate),
        )

    @property
    def powers(self) -> tuple[int, ...]:
        """The tables of counts that the method needs."""
        return COUNT_METHODS[self.method].powers if self.method in COUNT_METHODS else (DOCUMENTS,)

    def alpha_for(self, vocabulary: Vocabulary) -> Array:
        """Each feature's α. Words that a word-by-word α leaves out get 1."""
        if not isinstance(self.alpha, Mapping):
            return np.full(len(vocabulary), self.alpha)
        alpha = np.ones(len(vocabulary) + 1)
        spelled = self.analyzer.keys_spelled(list(self.alpha))
        for keys, value in zip(spelled, self.alpha.values(), strict=True):
            alpha[vocabulary.find(keys)] = value
        return alpha[:-1]

    def priors_for(self, labels: Sequence[str]) -> Array | None:
        """The user's priors for these identities, summing to 1, or None to take the data's."""
        if not isinstance(self.priors, Mapping):
            return None if self.priors is None else np.full(len(labels), 1 / len(labels))
        if missing := [label for label in labels if label not in self.priors]:
            raise FuriwakeError(
                f"The priors have no value for: {', '.join(missing[:10])}. Train with a prior for "
                "every label, also for any that the model is to learn later."
            )
        given: Array = np.array([self.priors[label] for label in labels])
        return given / float(given.sum())

    def describe(self) -> dict[str, Any]:
        """As JSON. Keywords are pairs, because JSON would turn an integer key into a string."""
        keywords = [[label, list(words)] for label, words in self.keywords.items()]
        return {**vars(self), "analyzer": self.analyzer.describe(), "keywords": keywords}

    @classmethod
    def from_description(cls, description: Mapping[str, Any]) -> Self:
        analyzer = analyzer_named(**description["analyzer"])
        return cls.checked(
            **{**description, "analyzer": analyzer, "keywords": dict(description["keywords"])}
        )


def _amount(value: Any, what: str, zero: bool) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf or not (zero or value):
        raise FuriwakeError(f"{what} must be {'0 or more' if zero else 'above 0'}, not {value!r}.")
    return float(value)


def _checked_alpha(alpha: Alpha, method: str) -> Alpha:
    zero = method in COUNT_METHODS and not COUNT_METHODS[method].needs_smoothing
    what = f"For {method}, alpha"
    if isinstance(alpha, Mapping):
        return {str(word): _amount(value, what, zero) for word, value in alpha.items()}
    return _amount(alpha, what, zero)


def _checked_priors(priors: Priors) -> Priors:
    if isinstance(priors, Mapping):
        return {identity(label): _amount(p, "A prior", False) for label, p in priors.items()}
    if priors is None or (isinstance(priors, str) and priors == "uniform"):
        return priors
    raise FuriwakeError('priors must be None, "uniform", or a number for each label.')


def _checked_keywords(keywords: Mapping[Any, Iterable[str]]) -> dict[Label, list[str]]:
    if not hasattr(keywords, "items"):
        raise FuriwakeError('keywords must give words for each label, as in {"sports": ["野球"]}.')
    checked: dict[Label, list[str]] = {}
    for spelling, given in keywords.items():
        words = {str(word).strip() for word in as_list(given, "A label's keywords")} - {""}
        if (label := as_label(spelling)) is None or not words:
            raise FuriwakeError(f"Keywords need a label and a word, but got {spelling!r}: {given}.")
        checked[label] = sorted(words.union(checked.get(label, ())))
    return dict(sorted(checked.items(), key=lambda item: str(item[0])))
