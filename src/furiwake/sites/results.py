"""Search results, gathered by the name that was searched for."""

from typing import NamedTuple


class Result(NamedTuple):
    title: str
    url: str
    description: str = ""
    rank: int | None = None
    label: int | None = None
    """1 for the organisation's own page, 0 for another."""
    row: int = 0
    """Its place in the table that it came from."""


class Search(NamedTuple):
    name: str
    address: str
    results: list[Result]
