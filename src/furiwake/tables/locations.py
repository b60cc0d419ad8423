"""Which files the user means, and whether an output would overwrite one of them."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from furiwake.atomic import check_writable
from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import is_url, shown
from furiwake.tables.folders import document_files, visible_entries
from furiwake.tables.formats import format_named_by


def matching(source: str | Path) -> list[str]:
    """What one argument stands for; nothing if it names nothing."""
    location = os.fspath(source)
    if location == "-" or is_url(location):
        return [location]
    # os.path takes the wildcards and overlong names that make Path.exists raise.
    if not os.path.exists(location):  # noqa: PTH110
        pattern = os.path.expanduser(location)  # noqa: PTH111
        found = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        return [path for path in found if "**" not in pattern or not Path(path).is_dir()]
    if Path(location).is_dir():
        folders, files = visible_entries(Path(location))
        # A folder of tables, as Spark and Dask write them, stands for those tables.
        if files and not folders and all(map(format_named_by, files)):
            return list(map(str, files))
    return [location]


def expand_sources(sources: Iterable[str | Path]) -> list[str]:
    """The sources in the order given, each glob replaced by its matches in sorted order."""
    expanded = []
    for source in [sources] if isinstance(sources, str | Path) else sources:
        if not (found := matching(source)):
            raise FuriwakeError(f"Cannot read {shown(source)}: no such file or folder.")
        expanded += found
    return expanded


def _input_files(inputs: Iterable[str | Path]) -> Iterator[os.stat_result]:
    for location in (location for source in inputs for location in matching(source)):
        if location == "-":
            with suppress(OSError, ValueError, AttributeError):
                yield os.fstat(sys.stdin.fileno())
        elif is_url(location):
            continue
        elif Path(location).is_dir():
            yield from (path.stat() for path, _ in document_files(Path(location)))
        else:
            yield Path(location).stat()


def check_output(path: str | Path, inputs: Iterable[str | Path]) -> None:
    """Refuse an output that cannot be written or that is an input, by whatever name."""
    check_writable(path)
    if Path(path).is_file():
        output = Path(path).stat()
        if any(os.path.samestat(output, file) for file in _input_files(inputs)):
            raise FuriwakeError(f"{path} is also an input. Write to another file.")
