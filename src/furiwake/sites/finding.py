"""From a list of names to each one's official site."""

import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.sites.choice import Choice, choose
from furiwake.sites.messages import say
from furiwake.sites.model import SiteModel, load
from furiwake.sites.names import LONGEST_NAME
from furiwake.sites.results import Result, Search
from furiwake.sites.rows import ALL_HEADERS, as_table, column_for, texts_of
from furiwake.sites.search.client import Client, SearchFailed, address_of
from furiwake.sites.search.queries import query_for
from furiwake.sites.search.saved import SavedAnswers
from furiwake.sites.search.services import SERVICES, Hit
from furiwake.tables import (
    ReadOptions,
    Table,
    find_column,
    open_writer,
    read_table,
    with_columns,
)

STATUSES = ("found", "review", "none", "failed", "not_searched")
FAILURES_IN_A_ROW = 3
_PROGRESS_SECONDS = 5


@dataclass(frozen=True)
class Found:
    table: Table
    """The input's rows and columns, then the answers."""
    counts: dict[str, int]
    """Rows by status."""
    problem: str | None
    """Why some searches were not answered, if any were not."""


def default_cache(output: Path | None = None) -> Path:
    """One folder for all of a user's lists; beside the output where home is read-only."""
    folder = Path.home() / ".furiwake"
    if os.access(folder if folder.exists() else folder.parent, os.W_OK):
        return folder / "searches"
    return (output.parent if output else Path()) / "furiwake-searches"


def find(
    names: Any,
    provider: str,
    *,
    output: str | os.PathLike[str] | None = None,
    model: SiteModel | None = None,
    endpoint: str | None = None,
    cache: str | os.PathLike[str] | None = None,
    max_age: float | None = None,
    limit: int | None = None,
    rate: float | None = None,
    dry_run: bool = False,
    name_column: str | None = None,
    address_column: str | None = None,
    options: ReadOptions | None = None,
) -> Found:
    """Search for each name and judge the top ten results.

    `names` is a path, a table, or a list of dictionaries or of names. `limit` caps the new
    searches, `rate` their number a second, and `max_age` the days for which a saved answer is
    used. A run that stops early still gives, and writes, every row: see `Found.problem`.
    """
    options = options or ReadOptions()
    notify = options.notify
    provider = provider.lower()
    if provider not in SERVICES:
        raise FuriwakeError(say("no_service", service=provider, choices=", ".join(SERVICES)))
    service = SERVICES[provider]
    address = address_of(service, endpoint)
    inputs = [Path(names)] if isinstance(names, str | os.PathLike) else []
    target = Path(output) if output else None
    table = _read(names, inputs, options)
    subjects = _subjects(table, name_column, address_column)
    if target:
        _check(target, inputs)

    queries = {
        subject: query_for(*subject) for subject in subjects if len(subject[0]) <= LONGEST_NAME
    }
    wanted = list(dict.fromkeys(filter(None, queries.values())))
    saved = SavedAnswers(
        Path(cache) if cache else default_cache(target), provider, address, max_age
    )
    answers = {query: hits for query in wanted if (hits := saved.get(query)) is not None}
    missing = [query for query in wanted if query not in answers]
    planned = missing[:limit]
    sizes = {"names": len(wanted), "saved": len(answers), "left": len(missing) - len(planned)}
    notify(say("plan", service=provider, searches=len(planned), folder=saved.folder, **sizes))

    model = model or load()
    failures: dict[str, str] = {}
    problem = None
    if planned and not dry_run:
        client = Client(service, address, rate)
        saved.prepare()
        problem = _search(planned, client, saved, answers, failures, notify)

    choices = _choices(queries, answers, failures, model)
    too_long = Choice(status="not_searched", note=say("long_name", limit=LONGEST_NAME))
    rows = [choices.get(subject, too_long) for subject in subjects]
    added = {field: [getattr(row, field) for row in rows] for field in Choice._fields}
    counts = dict.fromkeys(STATUSES, 0) | Counter(added["status"])
    table = with_columns(table, added, notify=notify)
    if dry_run:
        notify(say("dry_run"))
        return Found(table, counts, None)
    notify(say("summary", **counts))
    if target:
        _write(target, inputs, table, notify)
    return Found(table, counts, problem and say("resume", problem=problem))


def _read(names: Any, inputs: list[Path], options: ReadOptions) -> Table:
    if not inputs:
        if isinstance(names, Table) or hasattr(names, "columns"):
            return as_table(names)
        return as_table([row if isinstance(row, dict) else {"comp_name": row} for row in names])
    try:
        return read_table(inputs, replace(options, keep_empty_rows=True), ALL_HEADERS)
    except (FuriwakeError, OSError) as error:
        raise FuriwakeError(say("cannot_read", problem=error)) from None


def _subjects(table: Table, name: str | None, address: str | None) -> list[tuple[str, str]]:
    """Each row's name and address."""
    if not len(table):
        return []
    columns = ", ".join(table.columns)

    def cells(role: str, asked: str | None) -> list[str] | None:
        column = find_column(table, [asked]) if asked else column_for(table, role)
        if asked and not column:
            raise FuriwakeError(say("no_such_column", column=asked, columns=columns))
        return texts_of(table, column) if column else None

    # Plain text, a name a line, is read as the one column "text".
    names = cells("comp_name", name or ("text" if columns == "text" else None))
    if names is None:
        raise FuriwakeError(say("no_name_column", columns=columns))
    return list(zip(names, cells("address", address) or [""] * len(names), strict=True))


class _Rehearsal(Exception):
    """Leaves a writer before it has replaced anything."""


def _check(target: Path, inputs: list[Path]) -> None:
    try:
        with suppress(_Rehearsal), open_writer(target, inputs=inputs):
            raise _Rehearsal
        if target.is_file():
            # Windows refuses this while Excel has the file open.
            target.open("r+b").close()
    except (FuriwakeError, OSError) as error:
        raise FuriwakeError(say("cannot_write", problem=error)) from None


def _write(target: Path, inputs: list[Path], table: Table, notify: Callable[[str], None]) -> None:
    try:
        with open_writer(target, inputs=inputs, notify=notify) as writer:
            writer.write(table)
    except (FuriwakeError, OSError) as error:
        raise FuriwakeError(say("resume", problem=say("cannot_write", problem=error))) from None
    notify(say("written", path=target))


def _search(
    queries: Sequence[str],
    client: Client,
    saved: SavedAnswers,
    answers: dict[str, list[Hit]],
    failures: dict[str, str],
    notify: Callable[[str], None],
) -> str | None:
    """Fill `answers` and `failures`, and say what went wrong, if anything did."""
    in_a_row, reported = 0, time.monotonic()
    try:
        with client.connected():
            for done, query in enumerate(queries, 1):
                try:
                    answers[query] = client.search(query)
                except SearchFailed as failure:
                    failures[query] = str(failure)
                    in_a_row += 1
                    if failure.final:
                        return str(failure)
                    if in_a_row == FAILURES_IN_A_ROW:
                        return say("keeps_failing", count=in_a_row, problem=failure)
                else:
                    in_a_row = 0
                    saved.put(query, answers[query])
                if time.monotonic() - reported > _PROGRESS_SECONDS:
                    reported = time.monotonic()
                    notify(say("progress", done=done, searches=len(queries)))
    except KeyboardInterrupt:
        return say("interrupted")
    except OSError:
        return say("cannot_save", path=saved.folder)
    return say("some_failed", count=len(failures)) if failures else None


def _choices(
    queries: dict[tuple[str, str], str],
    answers: dict[str, list[Hit]],
    failures: dict[str, str],
    model: SiteModel,
) -> dict[tuple[str, str], Choice]:
    choices, searches = {}, []
    for subject, query in queries.items():
        if query in answers:
            results = [Result(*hit, rank) for rank, hit in enumerate(answers[query], 1)]
            searches.append(Search(*subject, results))
        elif query in failures:
            choices[subject] = Choice(status="failed", note=failures[query])
        else:
            choices[subject] = Choice(
                status="not_searched", note=None if query else say("blank_name")
            )
    verdicts = model.judge(searches)
    for search in searches:
        probabilities = [next(verdicts).probability for _ in search.results]
        choices[search.name, search.address] = choose(search, probabilities)
    return choices
