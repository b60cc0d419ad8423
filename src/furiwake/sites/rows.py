"""Read result rows from tables, DataFrames, dictionaries and the services' saved JSON."""

import gzip
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.features.folding import fold
from furiwake.sites.results import Result, Search
from furiwake.sites.search.queries import subject_of
from furiwake.sites.search.saved import stored_hits
from furiwake.sites.search.services import READABLE, Hit, dig
from furiwake.tables import ReadOptions, Table, expand_sources, find_column, read_tables
from furiwake.tables.cells import column_text
from furiwake.tables.table import concatenated

HEADERS = {
    "comp_name": "comp_name 会社名 法人名 企業名 社名 商号 取引先名"
    " 商号又は名称 施設名 団体名 事業所名 名称 company company_name organisation organization name",
    "address": "address 住所 所在地 本社所在地 本店所在地",
    "title": "title タイトル",
    "url": "url link リンク",
    "description": "description snippet 説明 説明文 概要",
    "rank": "rank position 順位",
    "label": "label 自社HPかどうか 自社HP ラベル",
}
ALL_HEADERS = " ".join(HEADERS.values()).split()
_LABELS = dict.fromkeys(["1", "1.0", "true", "yes", "own", "はい", "○", "〇", "◯"], 1)
_LABELS |= dict.fromkeys(["0", "0.0", "false", "no", "other", "いいえ", "×", "✕"], 0)
_LARGEST_ANSWERS = 200_000_000
_JSON = (".json", ".jsonl", ".json.gz", ".jsonl.gz")


def column_for(table: Table, role: str) -> str | None:
    return find_column(table, HEADERS[role].split())


def texts_of(table: Table, column: str | None) -> list[str]:
    """A column's cells, trimmed; blanks if there is no such column."""
    return list(map(str.strip, column_text(table.columns[column]))) if column else [""] * len(table)


def as_table(rows: Any, options: ReadOptions | None = None) -> Table:
    """A Table, a path, dictionaries, or a pandas, Polars or Arrow table, as a Table."""
    if isinstance(rows, Table):
        return rows
    if isinstance(rows, str | os.PathLike):
        return read_results([Path(rows)], options or ReadOptions())
    if hasattr(rows, "to_pydict"):
        return Table(rows.to_pydict())
    if hasattr(rows, "notna"):
        rows = rows.astype(object).where(rows.notna(), None)
    if hasattr(rows, "columns"):
        return Table({str(column): rows[column].to_list() for column in rows.columns})
    records = list(rows)
    if not all(isinstance(record, dict) for record in records):
        raise FuriwakeError("Give the results as a list of dictionaries, one a row, or as a table.")
    keys = dict.fromkeys(key for record in records for key in record)
    return Table({str(key): [record.get(key) for record in records] for key in keys})


def searches_in(table: Table, labelled: bool = False) -> list[Search]:
    """Gather rows by name and address, leaving out those with no name, URL or wanted label."""
    if not len(table):
        return []
    columns = {role: column_for(table, role) for role in HEADERS}
    for role in ("comp_name", "url", *(["label"] if labelled else [])):
        if columns[role] is None:
            raise FuriwakeError(
                f"There is no {role} column among {', '.join(table.columns)}. "
                f"Head one of them {' or '.join(HEADERS[role].split()[:2])}."
            )
    if not labelled:
        columns["label"] = None
    cells = [texts_of(table, column) for column in columns.values()]
    searches: dict[tuple[str, str], Search] = {}
    as_written: dict[tuple[str, str], Search] = {}
    for row, (name, address, title, url, text, rank, label) in enumerate(zip(*cells, strict=True)):
        if not (name and url) or (labelled and not label):
            continue
        search = as_written.get((name, address))
        if search is None:
            search = searches.setdefault((fold(name), fold(address)), Search(name, address, []))
            as_written[name, address] = search
        search.results.append(
            Result(
                title,
                url,
                text,
                _rank(rank) if rank else None,
                _label(label, row) if label else None,
                row,
            )
        )
    return list(searches.values())


def _rank(text: str) -> int | None:
    digits = text.removesuffix(".0").removesuffix("位")
    return max(1, int(digits)) if digits.isdecimal() and len(digits) < 6 else None


def _label(text: str, row: int) -> int:
    if (label := _LABELS.get(fold(text))) is None:
        raise FuriwakeError(
            f"Row {row + 1} has the label {text[:40]!r}. Use 1 for an own page and 0 for another."
        )
    return label


def read_results(sources: Sequence[str | Path], options: ReadOptions) -> Table:
    """All the rows of tables and saved answers, under the first spelling of each header."""
    files = [file for source in expand_sources(sources) for file in _json_inside(source)]
    answers = [
        _saved_answers(Path(file)) if file.lower().endswith(_JSON) else None for file in files
    ]
    others = [file for file, found in zip(files, answers, strict=True) if found is None]
    # One call for all the tables, so that they share one file of rejects.
    batches = list(read_tables(others, options, ALL_HEADERS))
    order = {file: at for at, file in enumerate(files)}
    tables = [*batches, *(found for found in answers if found is not None)]
    tables.sort(key=lambda table: order.get(table.source, 0))
    spellings: dict[str, str] = {}
    for table in tables:
        found = ((role, column_for(table, role)) for role in HEADERS)
        renamed = {column: spellings.setdefault(role, column) for role, column in found if column}
        table.columns = {renamed.get(name, name): cells for name, cells in table.columns.items()}
    return concatenated(tables)


def _json_inside(source: str) -> list[str]:
    """A folder of folders, such as `find`'s saved answers, stands for its JSON files."""
    inside = sorted(map(str, Path(source).rglob("*.json"))) if Path(source).is_dir() else []
    return inside or [source]


def _documents(file: Path) -> Iterator[Any]:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as stream:
        if ".jsonl" in file.name.lower():
            lines = iter(lambda: stream.readline(_LARGEST_ANSWERS), b"")
            yield from (json.loads(line) for line in lines if line.strip())
        else:
            whole = json.loads(stream.read(_LARGEST_ANSWERS))
            yield from whole if isinstance(whole, list) else [whole]


def _saved_answers(file: Path) -> Table | None:
    """The rows of a file of answers. Any other file is left to the table reader."""
    rows: list[dict[str, Any]] = []
    count = 0
    try:
        for count, document in enumerate(_documents(file), 1):
            answer = _answer(document, file)
            if answer is None:
                if count == 1:
                    return None
                raise FuriwakeError(f"{file}: entry {count} is not a search answer. Remove it.")
            (name, address), hits = subject_of(answer[0]), answer[1]
            rows += (
                {"comp_name": name, "address": address, "rank": rank, **hit._asdict()}
                for rank, hit in enumerate(hits, 1)
            )
    except FuriwakeError:
        raise
    except (ValueError, RecursionError, OSError, EOFError):
        if count:
            raise FuriwakeError(
                f"{file}: entry {count + 1} is not valid JSON. Remove it."
            ) from None
    return Table(as_table(rows).columns, str(file)) if count else None


def _answer(document: Any, file: Path) -> tuple[str, list[Hit]] | None:
    if (hits := stored_hits(document, file)) is not None:
        return str(document.get("query", "")), hits
    for service in READABLE:
        query, results = service.query(document), dig(document, *service.results_at)
        if query is not None and isinstance(results, list):
            return query, service.hits(document)
        if query is not None and service.found_nothing(document):
            return query, []
        if isinstance(results, list) and service.hits(document):
            raise FuriwakeError(
                f"{file} holds {service.name} results but not the query, so the name is unknown. "
                "Save the service's whole answer."
            )
    return None
