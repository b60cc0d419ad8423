"""From a name and an address to a query, and back again."""

import re
import unicodedata

from furiwake.sites.addresses import Address, looks_like_address
from furiwake.sites.names import spell_out_legal_form

# Quotes, site:, -word, SearXNG's !engine, :language and <timeout, and Boolean words.
_OPERATORS = re.compile(r'["“”:|*\x00-\x1f\ud800-\udfff]|(?<![^\s"“”:|*])[-+!<?~]+')
_BOOLEAN = re.compile(r"\b(?:OR|AND|NOT)\b")
_HINTS = {"公式", "公式サイト", "公式ホームページ", "ホームページ", "HP", "会社概要"}


def query_for(name: str, address: str = "") -> str:
    """The name, then the prefecture and municipality: a whole address finds only maps."""
    name = spell_out_legal_form(unicodedata.normalize("NFKC", name))
    if not any(map(str.isalnum, name)):
        return ""
    place = Address.parse(address)
    text = f"{name} {place.area.removesuffix(name.strip()) if place else ''}"
    text = _BOOLEAN.sub(lambda word: word[0].lower(), _OPERATORS.sub(" ", text))
    return " ".join(text.split())


def subject_of(query: str) -> tuple[str, str]:
    """The name and the address that a query asks about."""
    words = query.replace('"', " ").split()
    place: list[str] = []
    while len(words) > 1 and (words[-1] in _HINTS or looks_like_address(words[-1])):
        if (word := words.pop()) not in _HINTS:
            place.insert(0, word)
    return " ".join(words), "".join(place)
