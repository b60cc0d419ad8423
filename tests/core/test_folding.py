import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import any_text

from furiwake.features.alignment import align
from furiwake.features.folding import SCRIPT_SHIFT, fold, fold_texts, joins_previous, script_of


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("ｶﾞｲﾄﾞ", "ガイド"),
        ("㈱ＡＢＣ", "(株)abc"),
        ("か\u3099", "が"),
        ("ﾊﾞｽとﾊﾟｽ", "バスとパス"),
        ("9〜10", "9~10"),
        (" a \t\u3000b \r\n c\n", "a b\nc"),
        ("Straße", "strasse"),
        ("a\0b\ud800𠮷", "a\0b\ud800𠮷"),
        ("\ufdfa" * 50, unicodedata.normalize("NFKC", "\ufdfa") * 50),
    ],
    ids=ascii,
)
def test_the_rule(text, folded):
    assert fold(text) == folded
    assert fold_texts([text, text]).texts() == [folded, folded]


@settings(max_examples=500)
@given(st.lists(any_text, max_size=5))
def test_the_kernel_follows_the_rule(texts):
    folded = fold_texts(texts)
    assert folded.texts() == [fold(text) for text in texts]
    scripts = [script_of(character) for text in texts for character in fold(text)]
    assert (folded.codes >> SCRIPT_SHIFT).tolist() == scripts


def test_every_assigned_character_folds_by_the_rule():
    characters = (chr(code) for code in range(sys.maxunicode))
    texts = [f"か{c}e" for c in characters if unicodedata.category(c) not in ("Cn", "Co")]
    assert fold_texts(texts).texts() == [fold(text) for text in texts]


def test_every_character_that_composes_is_known_to_join():
    for code in range(sys.maxunicode):
        parts = unicodedata.decomposition(chr(code)).split()
        if len(parts) == 2 and "<" not in parts[0] and unicodedata.is_normalized("NFC", chr(code)):
            assert joins_previous(chr(int(parts[1], 16)))
        if unicodedata.combining(chr(code)):
            assert joins_previous(chr(code))


@settings(max_examples=300)
@given(any_text)
def test_each_folded_character_is_traced_to_its_source(text):
    for character, start, end in zip(fold(text), *align(text), strict=True):
        assert character.isspace() or character in fold(text[start:end])
