"""The word-count recipe: a published baseline that sees words and nothing else."""

import re
import unicodedata

from furiwake.sites.readings import morphemes
from furiwake.sites.results import Search

NAME = "法人名"
PROPER_NOUN = "固有名詞"
_DROPPED = ("名詞-数詞", "補助記号", "記号", "助詞", "空白")
_URL_START = re.compile(r"^(?:[a-z]+://)?(?:www\.)?", re.IGNORECASE)
# MeCab stops at NUL, cannot take a lone surrogate, and fails on very long input.
_PIECES = re.compile("[^\x00\n\t\ud800-\udfff]{1,10000}")


def _unified(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def _split(text: str) -> list[str]:
    lines = (line.split("\t") for piece in _PIECES.findall(text) for line in morphemes(piece))
    return [
        PROPER_NOUN if part.startswith("名詞-固有名詞") else surface
        for surface, _, _, _, part, *_ in lines
        if not part.startswith(_DROPPED)
    ]


def words(search: Search) -> list[list[str]]:
    """The words of each result: its title's, its description's, then its URL's pieces."""
    name = _unified(search.name)
    rows = []
    for result in search.results:
        row: list[str] = []
        for text in (result.title, result.description):
            first, *others = _unified(text).split(name)
            row += _split(first)
            for other in others:
                row += [NAME, *_split(other)]
        rows.append(row + re.findall(r"[^/.\s]+", _URL_START.sub("", _unified(result.url))))
    return rows
