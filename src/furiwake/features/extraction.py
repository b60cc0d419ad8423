"""The one feature extractor, shared by training, prediction and explanation.

A feature is a 64-bit key: its kind above a payload. The payload is the characters themselves when
there are one or two, and a hash of them otherwise. Model files store these keys, so any change to
them needs a new file format version.

Text is too unpredictable to branch on. So each position gets a key, which is NOTHING where there is
no feature, and lists are filtered by writing every item and advancing only past those to keep.
"""

import math
from typing import TypeVar

import numpy as np

from furiwake.features.folding import (
    CODE,
    DIGIT,
    HIRAGANA,
    LATIN,
    NEWLINE,
    OTHER,
    SCRIPT_SHIFT,
    SPACE,
)
from furiwake.kernels.compiling import kernel, step
from furiwake.kernels.lanes import Array

# The rules for cutting text into features.
CHARS, TRIGRAMS, TOKENS = range(3)

# The kinds of feature. CHARS makes all but the first two. Adding IN_LEAD to SINGLE, PAIR or RUN
# gives the same thing near the start of a text, where news says what it is about.
KIND_SHIFT = 60
TOKEN, TRIGRAM, SINGLE, PAIR, RUN, LINE_END, IN_TAIL, LENGTH = 1, 2, 3, 4, 5, 6, 7, 8
IN_LEAD = 8

LEAD = 120  # characters
TAIL = 16  # characters; Japanese puts its verb, and so its verdict, last
LONG_NUMBER = 5  # digits

NOTHING = np.uint64(0)
MIX = np.uint64(0x9E3779B97F4A7C15)
_KIND_BITS, _CODE_BITS, _HALF = np.uint64(64 - KIND_SHIFT), np.uint64(21), np.uint64(32)
_ZERO = ord("0")
_Length = TypeVar("_Length", int, Array)


@step
def _key(kind: int, payload: np.uint64) -> np.uint64:
    return np.uint64(kind) << np.uint64(KIND_SHIFT) | payload


@step
def _put(keys: Array, spans: Array | None, at: int, key: np.uint64, start: int, end: int) -> None:
    keys[np.uint64(at)] = key
    if spans is not None:
        spans[np.uint64(at)] = start << 32 | end


@step
def _hashed(text: Array, start: int, end: int) -> np.uint64:
    """Up to six characters take no loop, whose end the processor could not foresee."""
    first, last = np.uint64(start), np.uint64(end - 1)
    state = np.uint64(end - start) * MIX
    for skip in (0, 2, 4):
        left = text[min(first + np.uint64(skip), last)] & CODE
        right = text[min(first + np.uint64(skip + 1), last)] & CODE
        state = (state ^ state >> _HALF ^ np.uint64(left << 40 | right << 8)) * MIX
    for at in range(first + np.uint64(6), np.uint64(end)):
        state = ((state ^ state >> _HALF) + np.uint64(text[at] & CODE)) * MIX
    return state >> _KIND_BITS


@step
def _script(text: Array, at: int) -> int:
    return text[np.uint64(at)] >> SCRIPT_SHIFT  # type: ignore[no-any-return]


@step
def _stands_alone(text: Array, at: int) -> bool:
    """Whether a character means something by itself, unlike a space, a Latin letter or a digit."""
    return (_script(text, at) > SPACE) & (_script(text, at) < LATIN)


@step
def _letter(text: Array, at: int) -> np.uint64:
    """A character as n-grams see it: every digit is 0."""
    return np.uint64(_ZERO if _script(text, at) == DIGIT else text[np.uint64(at)] & CODE)


@step
def _pair(text: Array, at: int) -> np.uint64:
    return _letter(text, at) << _CODE_BITS | _letter(text, at + 1)


@step
def _singles(
    text: Array, start: int, kind: int, keys: Array, spans: Array | None, size: int
) -> int:
    own = text[start:]
    for at in range(len(own)):
        key = _key(kind, np.uint64(own[at] & CODE)) if _stands_alone(own, at) else NOTHING
        _put(keys, spans, size + at, key, start + at, start + at + 1)
    return size + len(own)


@step
def _pairs(text: Array, kind: int, keys: Array, spans: Array | None, size: int) -> int:
    for at in range(len(text) - 1):
        is_wanted = _stands_alone(text, at) | _stands_alone(text, at + 1)
        key = _key(kind, _pair(text, at))
        _put(keys, spans, size + at, key if is_wanted else NOTHING, at, at + 2)
    return size + max(len(text) - 1, 0)


@step
def _runs(text: Array, kind: int, keys: Array, spans: Array | None, size: int) -> tuple[int, int]:
    """Write the runs of one script and, for the whole text, its line ends; also count its lines."""
    ends = keys[len(keys) - len(text) - 1 :].view(np.int64)
    wanted = keys[len(keys) - 2 * len(text) - 2 :].view(np.int64)
    runs = count = lines = start = 0
    for at in range(len(text) - 1):
        ends[np.uint64(runs)] = at + 1
        runs += _script(text, at) != _script(text, at + 1)
    ends[runs] = len(text)
    for end in ends[: runs + (len(text) > 0)]:
        script = _script(text, start)
        wanted[np.uint64(count)] = start << 32 | end
        count += (script >= LATIN) | ((script > OTHER) & (end - start > 1 + (script == HIRAGANA)))
        if text[np.uint64(start)] == NEWLINE or end == len(text):
            lines += 1
            last = end - 1 - (script == SPACE)
            if kind == RUN and last >= 2:
                letters = _pair(text, last - 2) << _CODE_BITS | _letter(text, last)
                key = _key(LINE_END, letters * MIX >> _KIND_BITS)
                _put(keys, spans, size, key, last - 2, last + 1)
                size += 1
        start = end
    for at in range(count):
        start, end = wanted[at] >> 32, wanted[at] & 0xFFFFFFFF
        is_long_number = (_script(text, start) == DIGIT) & (end - start >= LONG_NUMBER)
        payload = np.uint64(end - start) if is_long_number else _hashed(text, start, end)
        _put(keys, spans, size + at, _key(kind, payload), start, end)
    return size + count, lines


@step
def _chars(text: Array, keys: Array, spans: Array | None) -> int:
    _put(keys, spans, 0, _key(LENGTH, np.uint64(2 * math.log2(len(text) + 1))), 0, 0)
    size = _singles(text, max(len(text) - TAIL, 0), IN_TAIL, keys, spans, 1)
    zone = text
    for offset in (0, IN_LEAD):
        size = _singles(zone, 0, SINGLE + offset, keys, spans, size)
        size = _pairs(zone, PAIR + offset, keys, spans, size)
        size, lines = _runs(zone, RUN + offset, keys, spans, size)
        if lines == 1 and len(text) <= 2 * LEAD:
            break
        end = min(len(text), LEAD)
        # A long number must not be cut into a short one, whose digits would be kept.
        while 0 < end < len(text) and _script(text, end) == DIGIT:
            end -= 1
        zone = text[:end]
    return size


@step
def _tokens(text: Array, keys: Array, spans: Array | None) -> int:
    start = size = 0
    for at in range(len(text) + 1):
        if at == len(text) or _script(text, at) == SPACE:
            _put(keys, spans, size, _key(TOKEN, _hashed(text, start, at)), start, at)
            start, size = at + 1, size + 1
    return size


@step
def extract(text: Array, rule: int, keys: Array, spans: Array | None) -> int:
    """Write a folded text's keys, repeats and NOTHINGs included, and give their number.

    `spans`, if given, gets each one's start and end in the text, as `start << 32 | end`.
    """
    if not len(text):
        return 0
    if rule == CHARS:
        return _chars(text, keys, spans)
    if rule == TOKENS:
        return _tokens(text, keys, spans)
    for at in range(len(text) - 2):
        _put(keys, spans, at, _key(TRIGRAM, _hashed(text, at, at + 3)), at, at + 3)
    return max(len(text) - 2, 0)


def most_features(characters: _Length) -> _Length:
    """The room that `extract` needs for a text of this length, its working space included."""
    room: _Length = 5 * characters + 4 * np.minimum(characters, LEAD) + 8
    return room


@kernel
def _extract(text: Array, rule: int, keys: Array, spans: Array) -> int:
    return extract(text, rule, keys, spans)


def locate(text: Array, rule: int) -> tuple[Array, Array, Array]:
    """The key, start and end of every occurrence of a feature in one folded text."""
    keys = np.empty(most_features(len(text)), np.uint64)
    spans = np.empty(len(keys), np.int64)
    found = np.flatnonzero(keys[: _extract(text, rule, keys, spans)])
    return keys[found], spans[found] >> 32, spans[found] & 0xFFFFFFFF


def kinds_of(keys: Array) -> Array:
    return (keys >> np.uint64(KIND_SHIFT)).astype(np.int64)
