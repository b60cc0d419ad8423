"""Fold text so that spellings which readers take as one give the same features.

`fold` is the rule. `fold_texts` gives the same result many times faster, from a table that
is filled from `fold` as new characters turn up.
"""

import re
import threading
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from furiwake.errors import FuriwakeError
from furiwake.kernels.compiling import kernel
from furiwake.kernels.lanes import Array

MAX_CHARACTERS = 10_000_000

# A folded character is a uint32: its code point, with its script above it.
CODE = (1 << 21) - 1
SCRIPT_SHIFT = 24
SPACE, OTHER, HIRAGANA, KATAKANA, KANJI, LATIN, DIGIT = range(1, 8)
BLANK = SPACE << SCRIPT_SHIFT | ord(" ")
NEWLINE = SPACE << SCRIPT_SHIFT | ord("\n")

_SCRIPTS = {
    SPACE: r"\s",
    HIRAGANA: "[ぁ-ゖゝゞ]",
    KATAKANA: "[ァ-ヺー-ヾㇰ-ㇿ]",
    KANJI: "[々〆〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]",
    LATIN: "[a-zß-öø-\u024f\u1e00-\u1eff]",
    DIGIT: r"\d",
}
_SCRIPT = re.compile("|".join(f"({pattern})" for pattern in _SCRIPTS.values()))
_LINE_BREAK = re.compile("[\n-\r\x1c-\x1e\x85\u2028\u2029]")
_WHITE_SPACE = re.compile(r"\s{2,}|[^\S ]")
# Letters, not marks, that still compose with the letter before them: Hangul and Kirat Rai vowels.
_COMPOSING_LETTER = re.compile("[\u1160-\u11ff\U00016d67\U00016d68]")


def fold(text: str) -> str:
    """NFKC, case folding, NFKC again, 〜 to ~, and white space trimmed and collapsed."""
    return _WHITE_SPACE.sub(lambda run: _collapsed(run.group()), fold_letters(text).strip())


def fold_letters(text: str) -> str:
    """`fold`, with white space left as it is."""
    normal = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return normal.replace("〜", "~")


def _collapsed(white_space: str) -> str:
    return "\n" if _LINE_BREAK.search(white_space) else " "


def joins_previous(character: str) -> bool:
    """Whether folding may merge this character with the one before it, or reorder them."""
    first = unicodedata.normalize("NFKD", character)[0]
    if "\ufe00" <= first <= "\ufe0f" or first >= "\U000e0100":  # Variation selectors never do.
        return False
    return unicodedata.category(first)[0] == "M" or bool(_COMPOSING_LETTER.match(first))


def script_of(character: str) -> int:
    """The script of a folded character."""
    found = _SCRIPT.match(character)
    return list(_SCRIPTS)[found.lastindex - 1] if found and found.lastindex else OTHER


def code_points(text: str) -> Array:
    """A text as uint32, lone surrogates included."""
    return np.array([text]).view(np.uint32)[: len(text)]


def as_text(codes: Array) -> str:
    """The text that folded characters spell."""
    return (codes & np.uint32(CODE)).tobytes().decode("utf-32-le", "surrogatepass")


# TABLE holds an entry for each code point, then the voiced kana, then the expansions. An entry is
# 0 (not looked at yet), a folded character, or one of the three kinds below.
_EXPANSION = 1 << 28  # plus where its length and characters start
_VOICING = 1 << 29  # plus 0 for ゛ or 1 for ゜
_CONTEXTUAL = 1 << 30
_KANA, _KANA_COUNT = 0x3040, 0xC0
_VOICED = 0x110000
_PAGE = 128
_IDEOGRAPHS = np.arange(0x4E00, 0xA000, dtype=np.uint32)

TABLE = np.zeros(_VOICED + (1 << 15), np.uint32)
TABLE[_IDEOGRAPHS] = _IDEOGRAPHS | KANJI << SCRIPT_SHIFT
_table_end = _VOICED + 2 * _KANA_COUNT
_table_lock = threading.Lock()


def _tagged(character: str) -> int:
    if character.isspace():
        character = _collapsed(character)
    return script_of(character) << SCRIPT_SHIFT | ord(character)


def _entry(character: str) -> int:
    global _table_end
    folded = fold_letters(character)
    if folded in ("\u3099", "\u309a"):
        mark = ord(folded) - 0x3099
        for kana in range(_KANA_COUNT):
            voiced = fold_letters(chr(_KANA + kana) + folded)
            TABLE[_VOICED + 2 * kana + mark] = _tagged(voiced) if len(voiced) == 1 else 0
        return _VOICING | mark
    if joins_previous(character):
        return _CONTEXTUAL
    if len(folded) == 1:
        return _tagged(folded)
    start, _table_end = _table_end, _table_end + 1 + len(folded)
    TABLE[start:_table_end] = [len(folded), *map(_tagged, folded)]
    return _EXPANSION | start


def _look_at(codes: Array) -> bool:
    """Fill the table's pages for these code points; say whether any was new."""
    new = codes[TABLE[codes] == 0]
    for page in set((new // _PAGE * _PAGE).tolist()):
        with _table_lock:
            if not TABLE[page : page + _PAGE].all():
                TABLE[page : page + _PAGE] = [_entry(chr(page + at)) for at in range(_PAGE)]
    return len(new) > 0


@kernel
def fold_document(raw: Array, table: Array, out: Array) -> int:
    """Fold one text into `out` and give its length, or -1 if that takes more than the table."""
    spare = len(out) - len(raw)
    if spare < 0:
        return -1
    size = 0
    for at in range(len(raw)):
        entry = table[raw[at]]
        if OTHER << SCRIPT_SHIFT <= entry < _EXPANSION:
            out[np.uint64(size)] = entry
            size += 1
            continue
        if entry == 0 or entry & _CONTEXTUAL:
            return -1
        if entry & _VOICING:
            kana = (out[size - 1] & CODE) - _KANA if size else -1
            if not 0 <= kana < _KANA_COUNT or table[_VOICED + 2 * kana + (entry & 1)] == 0:
                return -1
            out[size - 1] = table[_VOICED + 2 * kana + (entry & 1)]
            continue
        first, length = np.int64(raw[at]), np.int64(1)
        if entry & _EXPANSION:
            first, length = np.int64((entry & CODE) + 1), np.int64(table[entry & CODE])
            spare -= int(length) - 1
            if spare < 0:
                return -1
        for part in range(first, first + length):
            code = table[part]
            is_space = code >> SCRIPT_SHIFT == SPACE
            if not is_space or (size and out[size - 1] >> SCRIPT_SHIFT != SPACE):
                out[size] = code
                size += 1
            elif size and code == NEWLINE:
                out[size - 1] = code
    return size - 1 if size and out[size - 1] >> SCRIPT_SHIFT == SPACE else size


@kernel
def _fold_until_stuck(
    raw: Array, raw_offsets: Array, first: int, table: Array, out: Array, offsets: Array
) -> int:
    for row in range(first, len(raw_offsets) - 1):
        text = raw[raw_offsets[row] : raw_offsets[row + 1]]
        size = fold_document(text, table, out[offsets[row] :])
        if size < 0:
            return row
        offsets[row + 1] = offsets[row] + size
    return len(raw_offsets) - 1


def _fold_by_rule(text: str) -> Array:
    codes = code_points(fold(text))
    distinct, which = np.unique(codes, return_inverse=True)
    tagged: Array = np.array([_tagged(chr(code)) for code in distinct.tolist()], np.uint32)[which]
    return tagged


def offsets_of(lengths: Array) -> Array:
    """Where each of consecutive pieces starts, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


@kernel
def _gather(codes: Array, starts: Array, offsets: Array, out: Array) -> None:
    for row in range(len(starts)):
        source, target = codes[starts[row] :], out[offsets[row] : offsets[row + 1]]
        for at in range(len(target)):
            target[at] = source[at]


@dataclass(frozen=True)
class Folded:
    """Folded texts end to end; text `i` is `codes[offsets[i]:offsets[i + 1]]`."""

    codes: Array
    offsets: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    @classmethod
    def cut(cls, codes: Array, starts: Array, lengths: Array) -> Self:
        """The given stretches of `codes`."""
        offsets = offsets_of(lengths)
        out = np.empty(offsets[-1], np.uint32)
        _gather(codes, np.ascontiguousarray(starts, np.int64), offsets, out)
        return cls(out, offsets)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        codes = np.concatenate([part.codes[part.offsets[0] : part.offsets[-1]] for part in parts])
        return cls(codes, offsets_of(np.concatenate([part.lengths for part in parts])))

    def take(self, rows: Array) -> Self:
        starts = self.offsets[:-1][rows]
        return self.cut(self.codes, starts, self.offsets[1:][rows] - starts)

    def between(self, start: int, stop: int) -> "Folded":
        """Consecutive texts, without copying them."""
        return Folded(self.codes, self.offsets[start : stop + 1])

    def texts(self) -> list[str]:
        whole = as_text(self.codes[: self.offsets[-1]])
        bounds = self.offsets.tolist()
        return [whole[bounds[row] : bounds[row + 1]] for row in range(len(self))]


def check_lengths(lengths: Array) -> None:
    """Refuse a text that is past the limit."""
    if len(lengths) and lengths.max() > MAX_CHARACTERS:
        raise FuriwakeError(
            f"A document has {lengths.max():,} characters; the limit is {MAX_CHARACTERS:,}. "
            "Split it into shorter ones."
        )


def fold_texts(texts: Sequence[str], lengths: Array | None = None) -> Folded:
    """`fold` for many texts. `lengths` saves measuring them again."""
    if lengths is None:
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    raw, raw_offsets = code_points("".join(texts)), offsets_of(lengths)
    out = np.empty(len(raw) + len(raw) // 4 + 64, np.uint32)
    offsets = np.zeros(len(texts) + 1, np.int64)
    row = 0
    while (row := _fold_until_stuck(raw, raw_offsets, row, TABLE, out, offsets)) < len(texts):
        if not _look_at(raw[raw_offsets[row] : raw_offsets[row + 1]]):
            codes = _fold_by_rule(texts[row])
            end = offsets[row + 1] = offsets[row] + len(codes)
            needed = end + len(raw) - raw_offsets[row + 1]
            if needed > len(out):
                out = np.concatenate([out, np.empty(needed, np.uint32)])
            out[offsets[row] : end] = codes
            row += 1
    folded = Folded(out[: offsets[-1]], offsets)
    if offsets[-1] > MAX_CHARACTERS:
        check_lengths(folded.lengths)
    return folded
