"""Tell whether two entries are one story, though ids and links may be missing or reused."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from furiwake.feeds.addresses import canonical
from furiwake.feeds.entries import Entry

_WORLDWIDE_IDS = ("http://", "https://", "tag:", "urn:")


class Marks(NamedTuple):
    """Digests by which a story is recognised."""

    name: str  # Of its id, else its link, else its wording: what outlasts an edit.
    wording: str  # Of its link and text together.
    link: str  # Of its link, where that tells it from the feed's other entries; else `wording`.


def digest(*parts: str) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def mark_entries(entries: Sequence[Entry], feed_key: str) -> Iterator[Marks]:
    # Some feeds give every item the same id, or the site's front page as its link.
    ids = Counter(id for id, _ in {(entry.id, entry.title) for entry in entries})
    links = [canonical(entry.link) for entry in entries]
    stories = {(link, entry.title) for link, entry in zip(links, entries, strict=True)}
    uses = Counter(link for link, _ in stories)
    for entry, link in zip(entries, links, strict=True):
        wording = digest("wording", link, entry.title, entry.summary)
        page = digest("link", link) if link and uses[link] == 1 else wording
        name = page
        if entry.id and ids[entry.id] == 1:
            name = digest("id", "" if entry.id.startswith(_WORLDWIDE_IDS) else feed_key, entry.id)
        yield Marks(name, wording, page)
