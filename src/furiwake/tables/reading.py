"""Any source as batches of rows."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from furiwake.feeds.addresses import is_url
from furiwake.tables import folders
from furiwake.tables.formats import reader_for
from furiwake.tables.headers import header_key
from furiwake.tables.locations import check_output, expand_sources
from furiwake.tables.rejects import open_rejects
from furiwake.tables.source import Source
from furiwake.tables.table import ReadOptions, Table, concatenated, merged_names

DEFAULT_OPTIONS = ReadOptions()


def read_tables(
    sources: Sequence[str | Path],
    options: ReadOptions = DEFAULT_OPTIONS,
    known_headers: Collection[str] = (),
) -> Iterator[Table]:
    """Batches of bounded size from files, folders, globs, feeds and `-`.

    `known_headers` help to find the header row. A batch is empty only when its source has a
    header and no rows.
    """
    locations = expand_sources(sources)
    if options.rejects:
        check_output(options.rejects, locations)
    known = set(map(header_key, known_headers))
    with open_rejects(options) as rejects:
        for location in locations:
            with Source(location, options, known, rejects) as source:
                yield from _batches(source)


def _batches(source: Source) -> Iterator[Table]:
    location = source.location
    is_folder = location != "-" and not is_url(location) and Path(location).is_dir()
    names: list[str] = []
    rows = 0
    for table in (folders.read if is_folder else reader_for(source))(source):
        # A column stays once it has been seen, so that a batch's columns are never a surprise.
        names = merged_names(names, table)
        if len(table):
            table.columns = {name: table.cells(name) for name in names}
            table.source, table.first_row = source.name, rows + 1
            rows += len(table)
            yield table
    if names and not rows:
        yield Table({name: [] for name in names}, source.name)


def read_table(
    sources: Sequence[str | Path],
    options: ReadOptions = DEFAULT_OPTIONS,
    known_headers: Collection[str] = (),
) -> Table:
    """Every row at once."""
    return concatenated(read_tables(sources, options, known_headers))
