"""How features are spelled in a model, and named for people."""

import numpy as np

from furiwake.features.extraction import (
    IN_LEAD,
    IN_TAIL,
    KIND_SHIFT,
    LENGTH,
    LINE_END,
    LONG_NUMBER,
    PAIR,
    RUN,
    SINGLE,
    kinds_of,
)
from furiwake.features.folding import CODE, DIGIT, SCRIPT_SHIFT, Folded
from furiwake.kernels.lanes import Array

LONGEST_SPELLING = 255

_FORMS = {SINGLE: "{}", PAIR: "{}", RUN: "[{}]"}
_FORMS |= {kind + IN_LEAD: f"lead:{form}" for kind, form in _FORMS.items()}
_FORMS |= {LINE_END: "end:{}", IN_TAIL: "tail:{}"}


def spell(keys: Array, codes: Array, starts: Array, lengths: Array) -> Folded:
    """Features' spellings, from where they were seen, with 0 for digits that they do not keep."""
    spellings = Folded.cut(codes, starts, np.minimum(lengths, LONGEST_SPELLING))
    digits = np.flatnonzero(spellings.codes >> SCRIPT_SHIFT == DIGIT)
    owners = np.searchsorted(spellings.offsets, digits, "right") - 1
    kinds = kinds_of(keys[owners]) % IN_LEAD
    hidden = np.isin(kinds, (PAIR, LINE_END)) | ((kinds == RUN) & (lengths[owners] >= LONG_NUMBER))
    spellings.codes[digits[hidden]] = DIGIT << SCRIPT_SHIFT | ord("0")
    return spellings


def name_of(key: int, spelling: str) -> str:
    """東京 is an n-gram or a word, [東京] a whole run of one script, and lead:東京 an early one."""
    if key >> KIND_SHIFT == LENGTH:
        return f"length:{2 ** ((key & CODE) / 2):.1f}"
    return _FORMS.get(key >> KIND_SHIFT, "{}").format(spelling)
