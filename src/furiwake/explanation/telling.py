"""Each label's most telling phrases, from a model's counts alone."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from furiwake.explanation.words import Words
from furiwake.features.extraction import PAIR, RUN, TOKEN, TRIGRAM, kinds_of
from furiwake.features.folding import HIRAGANA, KATAKANA, LATIN, script_of
from furiwake.kernels.lanes import Array
from furiwake.state import State

_LONGEST = 24
_CANDIDATES = 300
_COMMON_PIECES = 20_000
_INFLECTIONS = "いうえきくぎぐけげっびみむめりるれわん"
_SAME_USE = 0.7  # Pieces of one phrase are about equally common.


def telling_phrases(state: State, most: int) -> list[list[str]]:
    """For each label, folded words that are common in it and rare elsewhere, best first."""
    counts, vocabulary = state.counts, state.counts.vocabulary
    table, totals = counts.table.tocsc(), counts.totals()
    kinds, lengths = kinds_of(vocabulary.keys), vocabulary.spellings.lengths
    is_word, is_piece = np.isin(kinds, (TOKEN, RUN)), np.isin(kinds, (PAIR, TRIGRAM))
    everything, has_runs = totals.sum(), RUN in kinds

    def phrases_of(label: int) -> Iterator[str]:
        cells = slice(*table.indptr[label : label + 2])
        ids, inside = table.indices[cells], table.data[cells]
        share = inside.sum() / everything
        # One more use, shared out by the labels' sizes, keeps rare words from looking perfect.
        lift = (inside + share) / (totals[ids] + 1) / (share or 1)
        worth = np.sqrt(inside) * np.log(lift) * inside / totals[ids]

        def best(wanted: Array, merit: Array, room: int) -> dict[str, int]:
            places = np.flatnonzero(wanted[ids] & (merit > 1e-9) & (lengths[ids] <= _LONGEST))
            places = places[np.lexsort((vocabulary.keys[ids[places]], -merit[places]))[:room]]
            spellings = vocabulary.spellings.take(ids[places]).texts()
            return dict(zip(spellings, inside[places].tolist(), strict=True))

        room = _CANDIDATES + 3 * most
        words, pieces = best(is_word, worth, room), best(is_piece, worth, room)
        if not words:
            return _stitched(pieces, best(is_piece, inside, _COMMON_PIECES))
        whole = [word for word, uses in words.items() if not _is_stem(word, uses, pieces)]
        # A run of hiragana is mostly the end of one word and some particles: べている, をもっと.
        return iter(sorted(whole, key=_is_hiragana) if has_runs else whole)

    return [list(islice(_distinct(phrases_of(label)), most)) for label in range(table.shape[1])]


def _is_hiragana(word: str) -> bool:
    return script_of(word[0]) == HIRAGANA


def _is_stem(word: str, uses: int, pieces: dict[str, int]) -> bool:
    """Whether a run of kanji mostly goes on in kana, as 下回 does in 下回る."""
    return sum(pieces.get(word[-1] + kana, 0) for kana in _INFLECTIONS) > _SAME_USE * uses


def _stitched(telling: dict[str, int], common: dict[str, int]) -> Iterator[str]:
    """Chain overlapping n-grams back into the phrases that they were cut from."""
    forwards, backwards = _Chains(common), _Chains({p[::-1]: n for p, n in common.items()})
    covered = ""
    for seed, uses in telling.items():
        if seed in covered:
            continue
        overlap = len(seed) - 1
        phrase = forwards.extend(seed, overlap, uses, telling.__contains__)
        phrase = backwards.extend(phrase[::-1], overlap, uses, lambda p: p[::-1] in telling)[::-1]
        covered += f"{phrase}\0"
        words = Words.of(phrase)
        if solid := [word for word in range(len(words)) if words.has_content(word)]:
            yield " ".join(phrase[words.bounds[solid[0]] : words.bounds[solid[-1] + 1]].split())


class _Chains:
    """N-grams and their uses, by all but their last character."""

    def __init__(self, pieces: dict[str, int]) -> None:
        self._after: dict[str, dict[str, int]] = {}
        for piece, uses in pieces.items():
            self._after.setdefault(piece[:-1], {})[piece] = uses

    def extend(
        self, phrase: str, overlap: int, uses: int, is_telling: Callable[[str], bool]
    ) -> str:
        """Follow pieces that finish a word, or that are telling and used as often as the phrase."""
        while len(phrase) < _LONGEST:
            options = self._after.get(phrase[-overlap:], {})
            often = [(abs(n - uses), p) for p, n in options.items() if n >= _SAME_USE * uses]
            if not often or (piece := min(often)[1]) in phrase:
                break
            endings = sum(n for p, n in options.items() if not _is_mid_word(p))
            finishes_word = _is_mid_word(piece) and endings < _SAME_USE * uses
            if not (finishes_word or (is_telling(piece) and options[piece] * _SAME_USE <= uses)):
                break
            phrase += piece[-1]
        return phrase


def _is_mid_word(piece: str) -> bool:
    return script_of(piece[-2]) == script_of(piece[-1]) in (KATAKANA, LATIN)


def _distinct(phrases: Iterator[str]) -> Iterator[str]:
    """Without numbers, particles, single letters, and parts of phrases that came before."""
    shown: list[str] = []
    for phrase in phrases:
        spelled = any(map(str.isalpha, phrase)) and (len(phrase) > 1 or not phrase.isascii())
        is_new = not any(phrase in earlier for earlier in shown)
        if spelled and is_new and Words.of(phrase, np.zeros(0, int)).has_content(0):
            shown.append(phrase)
            yield phrase
