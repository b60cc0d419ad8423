"""The settings that `tune` may try, and the order in which it tries them."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import NamedTuple

from furiwake.methods import METHODS, NBSVM
from furiwake.settings import Settings

# Each method's values of α, the likeliest to win first. Naive Bayes on many rare features wants
# less smoothing than Laplace's, and `gaussian` has none.
_ALPHAS = {NBSVM: (1.0, 0.25, 4.0), "gaussian": (1.0,)}
_COUNT_ALPHAS = (0.1, 1.0, 0.01, 0.3)
_HOPELESS = 0.05  # this far behind the best, a candidate's neighbours are not worth a try


class Candidate(NamedTuple):
    """`smoothing` is a place in the method's list of α, so that methods compare like with like."""

    method: str
    analyzer: str
    smoothing: int

    @property
    def alpha(self) -> float:
        return _ALPHAS.get(self.method, _COUNT_ALPHAS)[self.smoothing]

    def settings(self, calibrate: bool = True) -> Settings:
        return Settings.checked(self.method, self.analyzer, self.alpha, calibrate=calibrate)


def usual_analyzers(texts: Sequence[str]) -> list[str]:
    """`mecab` if it is installed, and `whitespace` if these texts are split into words."""
    analyzers = ["chars", "trigrams"]
    if 15 * sum(text.count(" ") for text in texts) > sum(map(len, texts)):
        analyzers.append("whitespace")
    if find_spec("fugashi") and find_spec("unidic_lite"):
        analyzers.append("mecab")
    return analyzers


def candidates(methods: Sequence[str], analyzers: Sequence[str]) -> list[Candidate]:
    """Every combination, from the first method and analyzer on. No methods means the usual."""
    methods = methods or [method for method in METHODS if method != "joint"]
    for method in methods:
        for analyzer in analyzers:
            Settings.checked(method, analyzer)
    every = [
        Candidate(method, analyzer, smoothing)
        for analyzer in dict.fromkeys(analyzers)
        for method in dict.fromkeys(methods)
        for smoothing in range(len(_ALPHAS.get(method, _COUNT_ALPHAS)))
    ]
    return sorted(every, key=lambda one: (one.method == "gaussian" != methods[0], one.smoothing))


def most_promising(
    untried: Sequence[Candidate], scores: Mapping[Candidate, float]
) -> Candidate | None:
    """The first one that differs in one setting from the best candidate with such a neighbour."""
    if not scores:
        return untried[0] if untried else None
    for tried in sorted(scores, key=lambda candidate: -scores[candidate]):
        if scores[tried] < max(scores.values()) - _HOPELESS:
            break
        for candidate in untried:
            if sum(ours != theirs for ours, theirs in zip(candidate, tried, strict=True)) == 1:
                return candidate
    return None
