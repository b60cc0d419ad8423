"""RSS and Atom feeds as a table, a row an entry."""

import re
from collections.abc import Iterator

from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import is_url
from furiwake.tables.source import Source
from furiwake.tables.table import Table


def recognises(source: Source) -> bool:
    # Bytes, because a feed declares its own encoding.
    start = source.magic.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return bool(re.match(rb"<(\?xml|rss|feed|rdf:RDF)[\s>]", start))


def read(source: Source) -> Iterator[Table]:
    from furiwake.feeds.parsing import read_feed

    location = source.location if is_url(source.location) else source.as_file()
    try:
        yield read_feed(location, source.options)
    except FuriwakeError as error:
        if str(location) == source.location:
            raise
        raise FuriwakeError(str(error).replace(str(location), source.name)) from None
