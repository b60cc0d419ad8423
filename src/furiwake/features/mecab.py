"""The `mecab` analyzer: morphemes from UniDic, through fugashi."""

import hashlib
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from furiwake.errors import FuriwakeError, require_extra
from furiwake.features import extraction
from furiwake.features.alignment import align
from furiwake.features.analyzers import Analyzer
from furiwake.features.folding import Folded, fold, fold_texts
from furiwake.kernels.lanes import Array

PROPER_NOUN = "固有名詞"
PARTS_OF_SPEECH = {
    "noun": "名詞",
    "pronoun": "代名詞",
    "verb": "動詞",
    "adjective": "形容詞",
    "adjectival-noun": "形状詞",
    "adverb": "副詞",
    "adnominal": "連体詞",
    "conjunction": "接続詞",
    "interjection": "感動詞",
    "particle": "助詞",
    "auxiliary": "助動詞",
    "prefix": "接頭辞",
    "suffix": "接尾辞",
    "symbol": "記号",
    "punctuation": "補助記号",
    "proper-noun": PROPER_NOUN,
    "common-noun": "普通名詞",
    "numeral": "数詞",
}

# MeCab stops at NUL, cannot take surrogates, and slows down or fails on very long input.
_READABLE = "[^\0\ud800-\udfff]"
_PIECE = re.compile(
    rf"{_READABLE}{{1,4000}}(?!{_READABLE})|{_READABLE}{{1,4000}}[。\s]|{_READABLE}{{1,4000}}"
)
_ORTH_BASE = 10  # UniDic's lemma would turn 帰る into 返る.
_taggers = threading.local()


def _parts_of_speech(names: str | Sequence[str] | None) -> tuple[str, ...]:
    chosen = set()
    for name in re.findall(r"[^,，、\s]+", names) if isinstance(names, str) else names or ():
        part = PARTS_OF_SPEECH.get(name.strip(), name.strip())
        if part not in PARTS_OF_SPEECH.values():
            known = ", ".join(f"{part} ({alias})" for alias, part in PARTS_OF_SPEECH.items())
            raise FuriwakeError(f"Unknown part of speech {name!r}. Choose from: {known}.")
        chosen.add(part)
    return tuple(sorted(chosen))


@lru_cache(16)
def _digest(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@dataclass(frozen=True)
class MeCab(Analyzer):
    """Morphemes as features.

    `keep` and `drop` name parts of speech, as in `PARTS_OF_SPEECH`. `base_forms` turns 行き into
    行く. `mask_proper_nouns` replaces each by 固有名詞. `user_dictionary` is a compiled `.dic`.
    `dictionary` is filled in with what is installed; a saved model passes the one it was made with.
    """

    name = "mecab"
    rule = extraction.TOKENS
    only_folds = False

    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    base_forms: bool = False
    mask_proper_nouns: bool = False
    user_dictionary: str | Path | None = field(default=None, compare=False)
    dictionary: str = ""

    def __post_init__(self) -> None:
        require_extra("mecab", "fugashi", "unidic_lite")
        object.__setattr__(self, "keep", _parts_of_speech(self.keep))
        object.__setattr__(self, "drop", _parts_of_speech(self.drop))
        if self.user_dictionary is not None:
            object.__setattr__(self, "user_dictionary", str(self.user_dictionary))
        installed = self._installed_dictionary()
        if self.dictionary not in ("", installed):
            raise FuriwakeError(
                f"This model was made with the dictionary {self.dictionary}, but this machine has "
                f"{installed}. Put the first one back, or train the model again."
            )
        object.__setattr__(self, "dictionary", installed)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return MeCab, tuple(self.describe().values())[1:]

    def _installed_dictionary(self) -> str:
        import unidic_lite

        system = f"unidic-lite {unidic_lite.VERSION}"
        if self.user_dictionary is None:
            return system
        path = Path(self.user_dictionary).resolve()
        if not path.is_file():
            raise FuriwakeError(f"The user dictionary {self.user_dictionary} does not exist.")
        return f"{system} + user {_digest(path, path.stat().st_mtime_ns)}"

    @cached_property
    def _filters(self) -> bool:
        return bool(self.keep or self.drop or self.base_forms or self.mask_proper_nouns)

    @cached_property
    def _arguments(self) -> str:
        import unidic_lite

        folder = Path(unidic_lite.DICDIR).as_posix()
        arguments = f'-r "{folder}/mecabrc" -d "{folder}"'
        if self.user_dictionary is not None:
            arguments += f' -u "{Path(self.user_dictionary).resolve().as_posix()}"'
        if not self._filters:
            return f"{arguments} -Owakati"
        # One line a morpheme, so that what becomes of each can be looked up rather than worked out.
        return rf'{arguments} -O "" -F "%m\t%H\n" -U "%m\t%H\n" -E ""'

    def _morphemes(self, folded: str) -> Iterator[str]:
        """Each morpheme as MeCab prints it: its surface, then a tab and its details if needed."""
        import fugashi

        key = f"{self._arguments} {self.dictionary}"
        if not hasattr(_taggers, key):
            try:
                setattr(_taggers, key, fugashi.GenericTagger(self._arguments))
            except RuntimeError as error:
                raise FuriwakeError(
                    f"MeCab cannot open {self.user_dictionary or self.dictionary}. A user "
                    "dictionary must be compiled for unidic-lite, with fugashi-build-dict."
                ) from error
        return map(getattr(_taggers, key).parse, _PIECE.findall(folded))

    @cached_property
    def _token(self) -> Any:
        @lru_cache(1 << 17)
        def token(morpheme: str) -> str:
            surface, _, details = morpheme.partition("\t")
            fields = details.split(",")
            parts = set(fields[:2])
            if (self.keep and parts.isdisjoint(self.keep)) or not parts.isdisjoint(self.drop):
                return ""
            if self.mask_proper_nouns and PROPER_NOUN in parts:
                return PROPER_NOUN
            base = fields[_ORTH_BASE] if self.base_forms and len(fields) > _ORTH_BASE else ""
            return fold(base) if base.isalpha() else surface

        return token

    def _split(self, folded: str) -> str:
        if not self._filters:
            return " ".join(self._morphemes(folded))
        return " ".join(map(self._token, "\n".join(self._morphemes(folded)).split("\n")))

    def prepare(self, texts: Sequence[str], lengths: Array | None = None) -> Folded:
        return fold_texts([self._split(text) for text in fold_texts(texts, lengths).texts()])

    def trace(self, text: str) -> tuple[Array, Array]:
        folded, (source_starts, source_ends) = fold(text), align(text)
        output = "\n".join(self._morphemes(folded))
        starts, ends, lengths, position = [], [], [], 0
        for morpheme in filter(None, output.split("\n")) if self._filters else output.split():
            surface = morpheme.partition("\t")[0]
            start = folded.index(surface, position)
            position = start + len(surface)
            if token := fold(self._token(morpheme)):
                starts.append(start)
                ends.append(position - 1)
                lengths.append(len(token) + 1)
        repeats = np.array(lengths, np.int64)
        return np.repeat(source_starts[starts], repeats), np.repeat(source_ends[ends], repeats)
