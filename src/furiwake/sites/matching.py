"""How much of a name a domain or a path spells."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from operator import add
from typing import NamedTuple

from furiwake.sites.names import Name
from furiwake.sites.readings import Word, kanji, once_each, read, sound, with_letters

_PADDING_WORDS = """group grp gr gp g holdings holding hldgs hd corporation corp company co c inc
ltd kk k japan jpn jp j net web online official global site home hp info the e s go"""
_PADDING = frozenset(_PADDING_WORDS.split())
_AUTHORITY = re.compile("^(?:city|town|vill|pref)-")
_TRAILER = re.compile("(?<=...)(?:group|holdings|hd|corp|inc|web|net)$")
_LATIN_NAME = re.compile(r"[a-z][a-z &-]{3,40}(?=(?: ?[|.,(]| [^a-z]|$))")
_PARTS = re.compile("[a-z]+|[0-9]+")
_LONGEST_LABEL = 63
_MOST_WORDS = 12


class Likeness(IntEnum):
    NONE = 0
    SAME_INITIAL = 1
    SHORT_WITH_SAME_INITIAL = 2
    STARTS_ALIKE = 3
    LATER_WORD = 4
    LIKE_INITIALS = 5
    FIRST_WORD_AND_MORE = 6
    INITIALS = 7
    SOUNDS_ALIKE = 8
    ABBREVIATION = 9
    FIRST_WORD = 10
    WHOLE_NAME = 11


class Match(NamedTuple):
    likeness: Likeness
    words: int
    """A bit for each word of the name that is there in full."""
    overlap: int = 0
    """For a weak likeness, the fifths of the label's letter pairs that the name has too."""


NO_MATCH = Match(Likeness.NONE, 0)


class _Label(NamedTuple):
    parts: list[str]
    letters: str
    initials: set[str]
    sound: str
    first_sound: str


@lru_cache(maxsize=1 << 14)
def _split(label: str) -> _Label:
    parts = _PARTS.findall(_AUTHORITY.sub("", label[:_LONGEST_LABEL]))
    kept = [part for part in parts if part not in _PADDING] or parts
    heard = sound(_TRAILER.sub("", "".join(kept)))
    first = sound(kept[0]) if len(kept) > 1 else heard
    return _Label(parts, "".join(parts), {part[0] for part in parts}, heard, first)


def _spell(text: str, words: list[Word], index: int, failed: set[int]) -> list[int] | None:
    """How many letters each word from `index` gives, if their beginnings make up `text`.

    The first word must give some; a later one may give none. Padding may follow the last.
    """
    if not text:
        return []
    state = len(text) * (_MOST_WORDS + 1) + index
    is_first = not failed
    if index < len(words) and state not in failed:
        failed.add(state)
        beginnings, size = words[index].beginnings, 0
        while size < len(text) and text[: size + 1] in beginnings:
            size += 1
        for taken in range(size, 0 if is_first else -1, -1):
            if (rest := _spell(text[taken:], words, index + 1, failed)) is not None:
                return [taken, *rest]
    return [] if not is_first and text in _PADDING else None


def _spelt(text: str, words: list[Word], start: int) -> Likeness:
    sizes = _spell(text, words, start, set()) if text[0] in words[start].initials else None
    if not sizes:
        return Likeness.NONE
    whole, at = [], 0
    for word, size in zip(words[start:], sizes, strict=False):
        whole.append(text[at : at + size] in word.spellings)
        at += size
    if all(whole) and len(whole) == len(words):
        return Likeness.WHOLE_NAME
    if whole[0] and (sizes[0] > 2 or sum(whole) > 1 or (at > 1 and words[start].surface.isascii())):
        return Likeness.FIRST_WORD
    if at > 3 and max(sizes) > 1:
        return Likeness.ABBREVIATION
    if at > 1 and len(sizes) > 1:
        return Likeness.INITIALS
    return Likeness.STARTS_ALIKE if at > 2 else Likeness.NONE


def _is_kanji(character: str) -> bool:
    return "㐀" <= character <= "鿿"


class Matcher:
    """A name, read once and then compared with many labels."""

    def __init__(self, name: Name) -> None:
        self._core = core = name.identity
        self._words = words = read(name.core)[:_MOST_WORDS]
        self._all = (1 << len(words)) - 1
        self._bits = {
            spelling: 1 << index
            for index, word in enumerate(words)
            for spelling in word.spellings
            if len(spelling) > 1
        }
        own = [index for index, word in enumerate(words) if not word.common] or [0]
        self._own = sum([1 << index for index in own])
        # A domain may leave out the operator, or 日本.
        starts = {0, own[0], len(read(name.operator)) if name.operator else 0}
        self.first = sum([1 << start for start in starts]) & self._own
        self._starts = [start for start in starts if start < len(words)]
        self.starts_with_place = bool(words) and words[own[0]].place

        self._sounds = list(map(once_each, accumulate([word.sound for word in words])))
        self._sounds = self._sounds[own[0] :] or [""]
        self._acronyms = [form for form in name.forms[1:] if form.isascii()]
        lettered = with_letters(name.core)
        self._lettered = read(lettered)[:_MOST_WORDS] if lettered != name.core else []
        self._characters: list[Word] = []
        self._kanji_initials = kanji(core[0]).initials if _is_kanji(core[:1]) else frozenset()
        self._initials = self._kanji_initials.union(
            *[words[start].initials for start in self._starts],
            *[word.initials for word in self._lettered[:1]],
            [acronym[0] for acronym in self._acronyms],
        )

    def words_in(self, label: str) -> int:
        """The words that stand in a label: a short one alone or first, a long one anywhere."""
        found = 0
        for spelling in filter(label.__contains__, self._bits):
            if len(spelling) > 3 or any(
                part == spelling or (len(spelling) == 3 and part.startswith(spelling))
                for part in _PARTS.findall(label)
            ):
                found |= self._bits[spelling]
        return found

    def is_spelt_in(self, title: str) -> bool:
        """Whether a title writes a Japanese name in Latin letters, as TOA TRADING CO., LTD."""
        latin = None if self._core.isascii() else _LATIN_NAME.search(title)
        if latin is None or latin[0][0] not in self._initials:
            return False
        return self.match(latin[0].replace(" ", "-")).likeness >= Likeness.FIRST_WORD

    def may_own(self, label: str) -> bool:
        """A quick test of a domain's label: whether it is worth reading the site's pages."""
        if label.isascii() and label[:1] not in self._initials and not self.words_in(label):
            return False
        return self.match(label).likeness >= Likeness.LATER_WORD

    def has_trade_word(self, match: Match) -> bool:
        return bool(match.words & ~self._own)

    def names_a_part_of(self, match: Match) -> bool:
        """Whether the name goes on past a body that a domain spells, as 府中市立図書館 does."""
        return len(self._words) - match.words.bit_length() > 1

    def match(self, label: str) -> Match:
        """Compare with a domain's own label, such as city-kobe or takichem."""
        if not label.isascii():
            is_the_name = label in self._core or self._core in label
            return Match(Likeness.WHOLE_NAME, self._all) if is_the_name else NO_MATCH
        split, found = _split(label), self.words_in(label)
        if not found and self._initials.isdisjoint(split.initials):
            if len(split.sound) < 3 or split.sound not in self._sounds[-1]:
                return NO_MATCH
            is_the_start = split.sound in self._sounds
            return Match(Likeness.SOUNDS_ALIKE if is_the_start else Likeness.LATER_WORD, 0)
        likeness = self._spelt_by(split.letters)
        if len(split.parts) > 1 and likeness < Likeness.WHOLE_NAME:
            likeness = max(likeness, self._in_any_order(split.parts))
        if likeness < Likeness.INITIALS and self._sounds_like(split.sound):
            likeness = Likeness.SOUNDS_ALIKE
        if likeness >= Likeness.SOUNDS_ALIKE:
            if likeness == Likeness.WHOLE_NAME or (
                found == self._all and likeness > Likeness.SOUNDS_ALIKE
            ):
                return Match(Likeness.WHOLE_NAME, self._all)
            return Match(likeness, found | self.first)
        if found == self._all and len(self._words) > 1 and likeness:
            return Match(Likeness.FIRST_WORD, found)
        likeness = max(likeness, self._in_part(split, found))
        return Match(likeness, found, self._overlap(split.letters))

    def _overlap(self, letters: str) -> int:
        spellings = " ".join(self._bits)
        pairs = list(map(add, letters, letters[1:]))
        return 5 * sum(map(spellings.__contains__, pairs)) // (len(pairs) + 1)

    def _spelt_by(self, text: str) -> Likeness:
        """The likeness of letters that the name accounts for from first to last."""
        best = Likeness.NONE
        if len(text) < 2 or text[0] not in self._initials:
            return best
        if text in self._acronyms:
            return Likeness.WHOLE_NAME
        for start in self._starts:
            best = max(best, _spelt(text, self._words, start))
        if self._lettered:
            best = max(best, _spelt(text, self._lettered, 0))
        if best < Likeness.ABBREVIATION and text[0] in self._kanji_initials:
            sizes = _spell(text, self._by_character(), 0, set()) or []
            if sum(size > 1 for size in sizes) > 1 and sizes.count(1) < 2:
                return Likeness.ABBREVIATION
            if len(sizes) > 1 and len(text) == sum(sizes) < 5:
                return max(best, Likeness.LIKE_INITIALS)
        return best

    def _by_character(self) -> list[Word]:
        """The name a kanji at a time, for when the dictionary misreads a word."""
        if not self._characters:
            for word in self._words:
                is_open = not word.common and all(map(_is_kanji, word.surface))
                self._characters += map(kanji, word.surface) if is_open else [word]
            del self._characters[_MOST_WORDS:]
        return self._characters

    def _in_any_order(self, parts: list[str]) -> Likeness:
        """As in kg-net or dental-aoba: one part is the name, and the others may be anything."""
        best, unexplained = Likeness.NONE, False
        for part in parts:
            if likeness := self._spelt_by(part):
                best = max(best, likeness)
            elif part not in _PADDING and part not in self._bits:
                unexplained = True
        if not (unexplained and best):
            return best
        if best <= Likeness.INITIALS:
            return min(best, Likeness.LIKE_INITIALS)
        if best == Likeness.WHOLE_NAME and len(self._words) > 1:
            return Likeness.ABBREVIATION
        return Likeness.FIRST_WORD_AND_MORE

    def _sounds_like(self, heard: str) -> bool:
        whole = self._sounds[-1]
        if len(whole) > 3 and heard.startswith(whole):
            return True
        return len(heard) > 2 and heard in self._sounds

    def _in_part(self, label: _Label, found: int) -> Likeness:
        starts_alike = label.letters[0] in self._initials
        if found & self.first or (
            starts_alike and len(label.first_sound) > 2 and label.first_sound in self._sounds
        ):
            return Likeness.FIRST_WORD_AND_MORE
        if found & self._own or (len(label.sound) > 2 and label.sound in self._sounds[-1]):
            return Likeness.LATER_WORD
        if not (starts_alike and self._words):
            return Likeness.NONE
        head, first = label.parts[0], self._words[0]
        is_first = head[0] in first.initials
        later = self._words[1:] if is_first and len(head) < 5 else []
        if any(not word.initials.isdisjoint(head[1:]) for word in later):
            return Likeness.LIKE_INITIALS
        beginnings = kanji(self._core[0]).beginnings if self._kanji_initials else first.beginnings
        if len(head) > 2 and (
            (is_first and label.sound in self._sounds)
            or head[:3] in first.beginnings
            or head[:3] in beginnings
            or label.sound[:3] == self._sounds[-1][:3]
        ):
            return Likeness.STARTS_ALIKE
        if is_first and len(head) < 5:
            return Likeness.SHORT_WITH_SAME_INITIAL
        return Likeness.SAME_INITIAL if is_first or head[:2] in beginnings else Likeness.NONE
