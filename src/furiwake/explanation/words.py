"""Cut original text into words without a dictionary, by where the script changes."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from furiwake.features import folding
from furiwake.features.folding import code_points, fold_letters, offsets_of
from furiwake.kernels.lanes import Array

# Each character is given a one-letter kind, so that the patterns below can speak of scripts:
# K kanji, T katakana, H hiragana, A other letters, 9 digits, * symbols, . punctuation that may be
# inside a word, ! other punctuation, a blank for white space, / for a line break, and + for part of
# the character before. Some hiragana have kinds of their own.
_SCRIPT_KINDS = {
    folding.KANJI: "K",
    folding.KATAKANA: "T",
    folding.HIRAGANA: "H",
    folding.DIGIT: "9",
}
_KANA_KINDS = {
    **dict.fromkeys("はがをにのへ", "p"),  # After a noun, nearly always a particle.
    **dict.fromkeys("でともやか", "s"),  # May start a particle.
    **dict.fromkeys("っんるれり", "e"),  # Shows that the kana before it was no particle: 分かる.
    **dict.fromkeys("おご", "o"),  # An honorific prefix, before kanji.
}
_KANA = "(?:[Hpse]|o(?!K))"
_WORD = re.compile(
    rf"o?K{{1,16}}(?:(?:[He]|[ps]e){_KANA}{{0,11}})?"  # 開催された
    r"|9{1,20}(?:\.9{1,20}){0,4}(?![A9])K{0,8}"  # 1,200円
    r"|[A9]{1,40}(?:\.[A9]{1,40})?|T{1,30}"
    rf"|(?<=[KTA9])p(?!e)|{_KANA}{{1,16}}|\*{{1,8}}| +|."
)
_CONTENT = re.compile(r"[KTA9*]|[Hpseo]{3}")
_GLUE = re.compile(r"[Hpseo]{1,2}|\.")
# Variation selectors, the zero-width joiner, skin tones and the tags of flags.
_MODIFIER = re.compile("[\ufe00-\ufe0f\u200d\U0001f3fb-\U0001f3ff\U000e0020-\U000e01ef]")
_JOINER = 0x200D


@lru_cache(1 << 14)
def _kind(code: int) -> int:
    character = chr(code)
    folded = fold_letters(character)
    if folding.joins_previous(character) or _MODIFIER.match(character):
        kind = "+"
    elif character.isspace():
        kind = " " if character.splitlines() == [character] else "/"
    elif script := _KANA_KINDS.get(folded) or _SCRIPT_KINDS.get(folding.script_of(folded[0])):
        kind = script
    elif folded.isalpha():
        kind = "A"
    elif unicodedata.category(character)[0] == "P":
        kind = "." if folded in ".,-'’・" else "!"
    else:
        kind = "*"
    return ord(kind)


@dataclass(frozen=True)
class Words:
    """Word `i` is `text[bounds[i]:bounds[i + 1]]`. White space and punctuation are words too."""

    text: str
    kinds: str
    bounds: Array

    @classmethod
    def of(cls, text: str, cuts: Array | None = None) -> Self:
        """Cut by script, or at an analyzer's `cuts`; never inside what shows as one character."""
        codes = code_points(text)
        distinct, which = np.unique(codes, return_inverse=True)
        kinds = np.fromiter(map(_kind, distinct.tolist()), np.uint8)[which]
        joined = kinds == ord("+")
        joined[1:] |= (codes[:-1] == _JOINER) & (kinds[1:] == ord("*"))
        joined[:1] = False
        edges = np.append(np.flatnonzero(~joined), len(text))
        if cuts is None:
            words = _WORD.findall(kinds[~joined].tobytes().decode())
            bounds = edges[offsets_of(np.fromiter(map(len, words), np.int64, len(words)))]
        else:
            bounds = np.unique(edges[np.searchsorted(edges, np.append(cuts, [0, len(text)]))])
        return cls(text, kinds.tobytes().decode(), bounds)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def spellings(self) -> list[str]:
        bounds = self.bounds.tolist()
        return list(map(self.text.__getitem__, map(slice, bounds, bounds[1:])))

    def has_content(self, word: int) -> bool:
        """Whether a word means something by itself, unlike a particle or a comma."""
        return bool(_CONTENT.search(self.kinds, self.bounds[word], self.bounds[word + 1]))

    def is_glue(self, word: int) -> bool:
        """Whether a word may stand between two others of one phrase."""
        start, end = self.bounds[word : word + 2]
        if self.kinds[start:end] == " ":  # Beside Japanese, a space parts a headline's clauses.
            return {self.kinds[start - 1], self.kinds[end : end + 1]} <= {"A", "9"}
        return bool(_GLUE.fullmatch(self.kinds, start, end))

    def is_visible(self) -> Array:
        """For each character, whether it is anything but white space."""
        kinds = np.frombuffer(self.kinds.encode(), np.uint8)
        visible: Array = (kinds != ord(" ")) & (kinds != ord("/"))
        return visible
