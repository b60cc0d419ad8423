"""Feeds as tables, one row an item, for the commands that read documents."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import shown
from furiwake.feeds.entries import Entry, parse_entries
from furiwake.feeds.fetching import fetch_all
from furiwake.tables import ReadOptions, Table

_DEFAULTS = ReadOptions()


def read_feed(source: str | Path, options: ReadOptions = _DEFAULTS) -> Table:
    """Read a file or an http(s) URL into the columns title, summary, link, published and id."""
    [pending] = fetch_all([(source, {})])
    with _naming(shown(source)):
        download = pending.result()
    assert download is not None, "only a conditional request can go unanswered"
    return parse_feed(download.data, shown(source), options, download.url)


def parse_feed(
    data: bytes, name: str = "standard input", options: ReadOptions = _DEFAULTS, url: str = ""
) -> Table:
    """`read_feed` for bytes already in hand. `name` stands for them in messages."""
    with _naming(name):
        feed = parse_entries(
            data, url, options.encoding, lambda note: options.notify(f"{name}: {note}")
        )
    columns = [column.name for column in fields(Entry)]
    return Table({key: [getattr(entry, key) for entry in feed.entries] for key in columns}, name)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except FuriwakeError as error:
        raise FuriwakeError(f"Cannot read {name}: {error}") from None
