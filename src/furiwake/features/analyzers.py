"""Analyzers: what counts as a feature. To add one, subclass `Analyzer` and list it below."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from furiwake.errors import FuriwakeError
from furiwake.features import extraction
from furiwake.features.alignment import align
from furiwake.features.folding import Folded, fold_texts
from furiwake.features.naming import name_of
from furiwake.features.vocabulary import Vocabulary
from furiwake.kernels.lanes import Array

# Named rather than imported, so that an analyzer's extra is needed only by those who use it.
ANALYZERS = {
    "chars": "furiwake.features.analyzers:Chars",
    "trigrams": "furiwake.features.analyzers:Trigrams",
    "whitespace": "furiwake.features.analyzers:Whitespace",
    "mecab": "furiwake.features.mecab:MeCab",
}


@dataclass(frozen=True)
class Analyzer:
    """Prepares text for one of the extractor's rules. Its fields are its options."""

    name: ClassVar[str]
    rule: ClassVar[int]
    only_folds: ClassVar[bool] = True

    def prepare(self, texts: Sequence[str], lengths: Array | None = None) -> Folded:
        """What the extractor reads."""
        return fold_texts(texts, lengths)

    def trace(self, text: str) -> tuple[Array, Array]:
        """For each prepared character, where its source starts and ends in `text`."""
        return align(text)

    def locate(self, text: str) -> tuple[Array, Array, Array]:
        """The key of every occurrence of a feature, and its start and end in the original text."""
        keys, starts, ends = extraction.locate(self.prepare([text]).codes, self.rule)
        source_starts, source_ends = self.trace(text)
        first = source_starts[starts]
        return keys, first, np.where(ends > starts, source_ends[ends - 1], first)

    def keys_spelled(self, words: Sequence[str]) -> list[Array]:
        """For each word, the keys of the features that are that whole word."""
        folded = fold_texts(words)
        found = []
        for start, end in zip(folded.offsets, folded.offsets[1:], strict=False):
            keys, starts, ends = extraction.locate(folded.codes[start:end], self.rule)
            found.append(np.unique(keys[ends - starts == end - start]))
        return found

    def names(self, vocabulary: Vocabulary) -> list[str]:
        """A readable name for each feature."""
        return list(map(name_of, vocabulary.keys.tolist(), vocabulary.spellings.texts()))

    def describe(self) -> dict[str, Any]:
        """The analyzer as JSON, for the model file."""
        return {"name": self.name, **asdict(self)}


@dataclass(frozen=True)
class Chars(Analyzer):
    """Character 1- and 2-grams, runs of one script, and how a text starts and ends."""

    name = "chars"
    rule = extraction.CHARS


@dataclass(frozen=True)
class Trigrams(Analyzer):
    """Every three consecutive characters."""

    name = "trigrams"
    rule = extraction.TRIGRAMS


@dataclass(frozen=True)
class Whitespace(Analyzer):
    """Words that are already separated by white space."""

    name = "whitespace"
    rule = extraction.TOKENS


def analyzer_named(name: str, **options: Any) -> Analyzer:
    if name not in ANALYZERS:
        raise FuriwakeError(f"Unknown analyzer {name!r}. Choose from: {', '.join(ANALYZERS)}.")
    module, _, class_name = ANALYZERS[name].partition(":")
    analyzer: Analyzer = getattr(import_module(module), class_name)(**options)
    return analyzer
