"""Which columns are the text and the label, and which go to the output."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.tables import headers
from furiwake.tables.cells import quoted
from furiwake.tables.headers import find_column, header_key
from furiwake.tables.table import Notify, Table, say_nothing

_LISTED_COLUMNS = 30
# A URL, a date, a number or a code such as A-001.
_NOT_PROSE = re.compile(r"\s*(https?://\S+|[\d\s/:.,+\-年月日時分秒TZ]*|(?=[!-~]*\d)[!-~]+)\s*")


@dataclass(frozen=True)
class Columns:
    """The columns that the user asked for."""

    text: Sequence[str] = ()
    label: str | None = None
    date: str | None = None
    extra: Sequence[str] = ()
    remembered: Sequence[str] = ()
    """The text columns that a model was trained on."""
    label_optional: bool = False
    """Whether a file with no label column is read as unlabelled rows."""

    def names(self) -> list[str]:
        asked = [*self.text, self.label, self.date, *self.extra, *self.remembered]
        return [name for name in asked if name]


def _column_error(table: Table, problem: str, advice: str) -> FuriwakeError:
    names = [quoted(name) for name in table.columns]
    listed = ", ".join(names[:_LISTED_COLUMNS]) + ", ..." * (len(names) > _LISTED_COLUMNS)
    if not all(map(headers.could_be_header, table.columns)):
        advice += " If the file has no header row, add one such as text,label."
    return FuriwakeError(f"{table.source} {problem}. Its columns are {listed}. {advice}")


def require_column(table: Table, name: str, option: str | None = None) -> str:
    if (found := find_column(table, [name])) is None:
        advice = f"Give {option} one of them." if option else "Name one of them."
        raise _column_error(table, f"has no column {quoted(name)}", advice)
    return found


def _with_header_in(group: frozenset[str], names: Sequence[str]) -> list[str]:
    return [name for name in names if header_key(name) in group]


def spellings(table: Table, name: str) -> list[str]:
    """A column, then any that differ from it only in case, width or padding."""
    same = _with_header_in(frozenset([header_key(name)]), list(table.columns))
    return sorted(same, key=lambda other: other != name)


def possible_labels(table: Table, columns: Columns) -> list[str]:
    """The label column that was asked for, or those whose headers suggest one."""
    if columns.label:
        return spellings(table, columns.label)
    taken = {find_column(table, [name]) for name in columns.text}
    free = [name for name in table.columns if name not in taken]
    return _with_header_in(headers.LABELS, free) or _with_header_in(headers.OTHER_LABELS, free)


def label_column(table: Table, columns: Columns) -> str:
    if columns.label:
        return require_column(table, columns.label, "--label")
    found = possible_labels(table, columns)
    if len(set(map(header_key, found))) != 1:
        raise _column_error(
            table, "has no column that is clearly the label", "Name it with --label."
        )
    return found[0]


def text_columns(table: Table, columns: Columns, label: str | None, notify: Notify) -> list[str]:
    """The columns asked for, or the model's, or those with text headers, or the only one left."""
    if columns.text:
        asked = [require_column(table, name, "--text") for name in columns.text]
        if label in asked:
            raise FuriwakeError(f"{quoted(label)} cannot be both --text and the label.")
        return _title_first(asked)
    taken = {find_column(table, [name]) for name in (label, columns.label, columns.date) if name}
    free = [name for name in table.columns if name not in taken]
    kept = [found for name in columns.remembered if (found := find_column(table, [name])) in free]
    if kept and len(kept) == len(columns.remembered):
        return [spelling for name in kept if name for spelling in spellings(table, name)]
    found_names = [
        *_with_header_in(headers.TITLES, free),
        *_with_header_in(headers.SUMMARIES, free),
        *(_with_header_in(headers.BODIES, free) or _with_header_in(headers.OTHER_TEXTS, free)),
        *filter(None, kept),
    ]
    if found_names:
        return _title_first(found_names)
    taken = {find_column(table, [name]) for name in columns.extra}
    left = [name for name in free if name not in taken and _could_be_text(table, name)]
    if len(left) != 1 or not all(map(headers.could_be_header, table.columns)):
        raise _column_error(table, "has no column that is clearly the text", "Name it with --text.")
    notify(
        f"{table.source}: reading the column headed {quoted(left[0])} as the text. "
        "Choose another with --text, or add a header row if there is none."
    )
    return left


def _title_first(names: list[str]) -> list[str]:
    return sorted(dict.fromkeys(names), key=lambda name: header_key(name) not in headers.TITLES)


def _could_be_text(table: Table, name: str) -> bool:
    if headers.is_bookkeeping(name) or header_key(name) in headers.LABELS | headers.OTHER_LABELS:
        return False
    texts = [cell for cell in table.columns[name][:200] if isinstance(cell, str) and cell.strip()]
    prose = sum(not _NOT_PROSE.fullmatch(text[:300]) for text in texts)
    return not len(table) or 2 * prose > len(texts)


def with_columns(
    table: Table,
    added: dict[str, list[Any]],
    keep: Sequence[str] = (),
    notify: Notify = say_nothing,
) -> Table:
    """The input's columns, or only `keep`, then the added ones under names that are free."""
    kept = [require_column(table, name, "--keep") for name in keep] or list(table.columns)
    columns = {name: table.columns[name] for name in kept}
    taken = set(map(header_key, columns))
    # When the input is an earlier output, the whole new set shares one suffix.
    suffix = ""
    while added and header_key(next(iter(added)) + suffix) in taken:
        suffix += "_new"
    names = {}
    for name, cells in added.items():
        names[name] = name + suffix
        while header_key(names[name]) in taken:
            names[name] += "_new"
        columns[names[name]] = cells
    clashes = [name for name in added if header_key(name) in taken]
    if clashes and table.first_row == 1:
        renamed = ", ".join(new for name, new in names.items() if new != name)
        notify(
            f"{table.source or 'The input'} already has {', '.join(clashes)}; "
            f"the new values are in {renamed}."
        )
    optional = [names["reason"]] if "reason" in names else []
    return Table(columns, table.source, table.first_row, list(names.values()), optional)


def with_answers_in(table: Table, names: Sequence[str], notify: Notify) -> Table:
    """The added columns under these names. An input column that is in the way moves aside."""
    renamed = dict(zip(table.added, names, strict=True))
    wanted = set(map(header_key, names))
    taken = wanted | set(map(header_key, table.columns))
    moved = [name for name in table.columns if name not in renamed and header_key(name) in wanted]
    for name in moved:
        renamed[name] = name
        while header_key(renamed[name]) in taken:
            renamed[name] += "_old"
        taken.add(header_key(renamed[name]))
    if moved:
        notify(
            f"{table.source or 'The input'}: to match the rows before it, the new values go in "
            f"{', '.join(moved)} after all, and its own columns become "
            f"{', '.join(renamed[name] for name in moved)}."
        )
    columns = {renamed.get(name, name): cells for name, cells in table.columns.items()}
    optional = [renamed[name] for name in table.optional]
    return replace(table, columns=columns, added=names, optional=optional)
