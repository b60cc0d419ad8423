"""The one feature extractor, shared by training, prediction and explanation.

A feature is a 64-bit key: a tag for its kind above a payload. The payload is the characters
themselves when there are one or two, and a hash of them otherwise. Model files store these keys,
so any change here needs a new file format version.
"""

from typing import TypeVar

import numpy as np

from furiwake.features.folding import CODE, DIGIT, KATAKANA, LATIN, NEWLINE, SCRIPT_SHIFT, SPACE
from furiwake.kernels.compiling import kernel, step
from furiwake.kernels.lanes import Array

_Length = TypeVar("_Length", int, Array)

CHARS, TRIGRAMS, TOKENS = range(3)

TAG_SHIFT = 60
GRAM, RUN, LONG_NUMBER = 1, 2, 3
TAG_KIND, IN_TITLE = 7, 8

LONG_NUMBER_DIGITS = 5
TITLE_LENGTH = 120

_GRAM = np.uint64(GRAM << TAG_SHIFT)
_RUN = np.uint64(RUN << TAG_SHIFT)
_LONG_NUMBER = np.uint64(LONG_NUMBER << TAG_SHIFT)
_IN_TITLE = np.uint64(IN_TITLE << TAG_SHIFT)
_SEED = np.uint64(0x2545F4914F6CDD1D)
MIX = np.uint64(0x9E3779B97F4A7C15)


@step
def _hashed(state: np.uint64, code: np.uint32) -> np.uint64:
    return (state + np.uint64(code & CODE)) * MIX


@step
def _put(keys: Array, spans: Array | None, size: int, key: np.uint64, start: int, end: int) -> None:
    """Write a feature at `size`. Callers keep it by adding to `size`, which needs no branch."""
    keys[np.uint64(size)] = key
    if spans is not None:
        spans[np.uint64(size)] = start << 32 | end


@step
def _chars(text: Array, zone: np.uint64, keys: Array, spans: Array | None, size: int) -> int:
    last = len(text) - 1
    state, run_start = _SEED, 0
    for at in range(len(text)):
        code = text[at]
        following = text[np.uint64(at + 1)] if at < last else np.uint32(NEWLINE)
        script, next_script = code >> SCRIPT_SHIFT, following >> SCRIPT_SHIFT
        single = np.uint64((code & CODE) + 1)
        spelled = (script > SPACE) & (script < LATIN)
        _put(keys, spans, size, zone | _GRAM | single, at, at + 1)
        size += spelled
        pair = single << np.uint64(21) | np.uint64((following & CODE) + 1)
        _put(keys, spans, size, zone | _GRAM | pair, at, at + 2)
        size += spelled & (next_script > SPACE) & (next_script < LATIN)
        state = _hashed(state, code)
        length = at + 1 - run_start
        key = _RUN | state >> np.uint64(4)
        if (script == DIGIT) & (length >= LONG_NUMBER_DIGITS):
            key = _LONG_NUMBER | np.uint64(length)
        _put(keys, spans, size, zone | key, run_start, at + 1)
        ends = script != next_script
        size += ends & (script >= KATAKANA) & ((length > 1) | (script >= LATIN))
        state = _SEED if ends else state
        run_start = at + 1 if ends else run_start
    return size


@step
def _trigrams(text: Array, keys: Array, spans: Array | None) -> int:
    for at in range(len(text) - 2):
        state = _hashed(_hashed(_hashed(_SEED, text[at]), text[at + 1]), text[at + 2])
        _put(keys, spans, at, _GRAM | state >> np.uint64(4), at, at + 3)
    return max(len(text) - 2, 0)


@step
def _tokens(text: Array, keys: Array, spans: Array | None) -> int:
    last = len(text) - 1
    state, start, size = _SEED, 0, 0
    for at in range(len(text)):
        is_space = text[at] >> SCRIPT_SHIFT == SPACE
        state = _SEED if is_space else _hashed(state, text[at])
        start = at + 1 if is_space else start
        _put(keys, spans, size, _GRAM | state >> np.uint64(4), start, at + 1)
        size += at == last or text[np.uint64(at + 1)] >> SCRIPT_SHIFT == SPACE
    return size


@step
def extract(text: Array, rule: int, keys: Array, spans: Array | None) -> int:
    """Write a folded text's features to `keys`, repeats included, and give their number.

    `spans`, if given, gets each one's start and end in the text, as `start << 32 | end`.
    """
    if rule == TOKENS:
        return _tokens(text, keys, spans)
    if rule == TRIGRAMS:
        return _trigrams(text, keys, spans)
    size = _chars(text, np.uint64(0), keys, spans, np.int64(0))  # type: ignore[arg-type]
    for at in range(min(len(text), TITLE_LENGTH)):
        if text[at] == NEWLINE:
            return _chars(text[:at], _IN_TITLE, keys, spans, size)
    return size


def most_features(characters: _Length) -> _Length:
    """Room for all that `extract` may write for a text of this length."""
    room: _Length = 5 * characters + 4
    return room


@kernel
def _extract(text: Array, rule: int, keys: Array, spans: Array) -> int:
    return extract(text, rule, keys, spans)


def locate(text: Array, rule: int) -> tuple[Array, Array, Array]:
    """The key, start and end of every occurrence of a feature in one folded text."""
    keys = np.empty(most_features(len(text)), np.uint64)
    spans = np.empty(len(keys), np.int64)
    size = _extract(text, rule, keys, spans)
    return keys[:size], spans[:size] >> 32, spans[:size] & 0xFFFFFFFF


def name_of(key: int, spelling: str) -> str:
    """A feature for people: 東京 is an n-gram or a word, and [東京] a whole run of one script."""
    tag = key >> TAG_SHIFT
    if tag & TAG_KIND == LONG_NUMBER:
        spelling = f"<{key & CODE} digits>"
    elif tag & TAG_KIND == RUN:
        spelling = f"[{spelling}]"
    return f"title:{spelling}" if tag & IN_TITLE else spelling
