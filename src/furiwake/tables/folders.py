"""A folder a label and a file a document, or one folder of unlabelled documents."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from furiwake.errors import FuriwakeError
from furiwake.tables.decoding import MAX_ROW_CHARACTERS
from furiwake.tables.formats import format_named_by
from furiwake.tables.source import Source
from furiwake.tables.table import BATCH_CHARACTERS, BATCH_ROWS, Table

_HIDDEN = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS)$", re.IGNORECASE)
_ABOUT_THE_DATA = re.compile("LICEN[CS]E|README", re.IGNORECASE)
_LEADING_LINE = re.compile(
    r"\s*(?:https?://[!-~]+|(\d{4}[-/年]\d\d?[-/月]\d\d?日?"
    r"(?:[T ]?\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|JST|UTC|[+-]\d\d:?\d\d)?)?))[ \t]*(?:\n|\Z)"
)


def visible_entries(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's folders and its files, in a fixed order."""
    with os.scandir(folder) as scan:
        entries = sorted((e for e in scan if not _HIDDEN.match(e.name)), key=lambda e: e.name)
    return (
        [folder / entry.name for entry in entries if entry.is_dir()],
        [folder / e.name for e in entries if e.is_file() and not _ABOUT_THE_DATA.match(e.name)],
    )


def _files_under(folder: Path) -> Iterator[Path]:
    folders, files = visible_entries(folder)
    yield from files
    for inner in folders:
        if not inner.is_symlink():
            yield from _files_under(inner)


def document_files(root: Path) -> Iterator[tuple[Path, str | None]]:
    """Each document's file and label."""
    folders, files = visible_entries(root)
    if len(folders) == 1 and (wrapped := visible_entries(folders[0])[0]):
        folders = wrapped
    if not folders:
        yield from ((file, None) for file in files)
    for folder in folders:
        # macOS may store が as か and a separate voicing mark.
        label = unicodedata.normalize("NFC", folder.name)
        yield from ((file, label) for file in _files_under(folder))


def _content(path: Path, folder: Source) -> str:
    if format_named_by(path):
        raise FuriwakeError(
            f"{path} is a table, not one document. Name such files themselves, or use a glob."
        )
    with Source(str(path), folder.options, (), folder.rejects) as file:
        content = ""
        for text in file.texts():
            content += text
            if len(content) > MAX_ROW_CHARACTERS:
                raise FuriwakeError(
                    f"{path} is longer than the limit of {MAX_ROW_CHARACTERS:,} characters. "
                    "Split it into smaller documents."
                )
    return content.replace("\r\n", "\n").replace("\r", "\n")


def _without_leading_lines(content: str) -> tuple[str, str | None]:
    """The text after any URL and timestamp lines, and the timestamp."""
    start, date = 0, None
    while found := _LEADING_LINE.match(content, start):
        start, date = found.end(), date or found[1]
    return content[start:].strip(), date


def read(source: Source) -> Iterator[Table]:
    root = Path(source.location)
    folders, beside = visible_entries(root)
    if folders and beside:
        source.options.notify(
            f"{root}: left out {len(beside):,} file(s) beside the label folders, "
            f"such as {beside[0].name}."
        )
    rows: list[tuple[str, str, str | None, str | None]] = []
    size = 0
    for path, label in document_files(root):
        text, date = _without_leading_lines(_content(path, source))
        rows.append((path.relative_to(root).as_posix(), text, label, date))
        size += len(text)
        if size >= BATCH_CHARACTERS or len(rows) >= BATCH_ROWS:
            yield _table(rows)
            rows, size = [], 0
    if rows:
        yield _table(rows)


def _table(rows: list[tuple[str, str, str | None, str | None]]) -> Table:
    columns = zip(("file", "text", "label", "date"), zip(*rows, strict=True), strict=True)
    return Table({name: list(cells) for name, cells in columns if name == "text" or any(cells)})
