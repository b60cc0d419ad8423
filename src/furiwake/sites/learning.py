"""Train a model on labelled results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import furiwake
from furiwake.errors import FuriwakeError
from furiwake.sites.directories import Directories
from furiwake.sites.model import RECIPES, VERSION, SiteModel, evidence, headline
from furiwake.sites.names import Name
from furiwake.sites.results import Search
from furiwake.sites.rows import as_table, searches_in

_FEWEST_NAMES = 5


def train(rows: Any, recipe: str = "default") -> SiteModel:
    """Learn from rows with `comp_name`, `url` and `label`, and any of the optional columns."""
    return fit(searches_in(as_table(rows), labelled=True), recipe)


def fit(
    searches: Sequence[Search], recipe: str = "default", url_lists: Sequence[Search] = ()
) -> SiteModel:
    """`url_lists` set a name's URL among unrelated ones: they teach matching, not directories."""
    if recipe not in RECIPES:
        raise FuriwakeError(f"There is no recipe {recipe!r}. Choose {' or '.join(RECIPES)}.")
    if {result.label for search in searches for result in search.results} != {0, 1}:
        raise FuriwakeError("Training needs both own pages (label 1) and other pages (label 0).")
    directories = Directories(searches if recipe == "default" else ())
    lessons: list[tuple[Search, dict[str, int]]] = [
        lesson
        for search in searches
        for lesson in (_views(search, directories) if recipe == "default" else [(search, {})])
    ]
    rows: list[Sequence[str]] = []
    labels, names = [], []
    for search, known in [*lessons, *((urls, {}) for urls in url_lists)]:
        rows += evidence(recipe, [search], known)
        labels += [result.label for result in search.results]
        names += [Name.parse(search.name).identity] * len(search.results)
    searched = sum(len(search.results) for search, _ in lessons)
    if recipe == "words":
        classifier = furiwake.train(
            map(" ".join, rows),
            labels,
            analyzer="whitespace",
            method="multinomial",
            calibrate=False,
        )
    else:
        texts = map(" ".join, _common_tokens(rows, names))
        classifier = furiwake.train(texts, labels, analyzer="whitespace", groups=names)
    classifier.notes["sites"] = {
        "version": VERSION,
        "recipe": recipe,
        "directories": directories.counts(),
        "signs_of_own": _signs_of_own(rows[:searched], labels[:searched]),
    }
    return SiteModel(classifier)


def _signs_of_own(rows: list[Sequence[str]], labels: list[int | None]) -> list[str]:
    """The findings that own pages have more often than other pages do."""
    counts: list[Counter[str]] = [Counter(), Counter()]
    for row, label in zip(rows, labels, strict=True):
        counts[label or 0].update(set(map(headline, row)))
    (other, own), own_rows = counts, labels.count(1)
    return sorted(key for key in own if own[key] * (len(rows) - own_rows) > other[key] * own_rows)


def _common_tokens(rows: list[Sequence[str]], names: list[str]) -> list[list[str]]:
    """Drop the tokens that few names have: nbsvm would trust them to explain any odd row."""
    tokens = [" ".join(row).split() for row in rows]
    pairs = {(token, name) for row, name in zip(tokens, names, strict=True) for token in row}
    support = Counter(token for token, _ in pairs)
    enough = min(_FEWEST_NAMES, len(set(names)) // _FEWEST_NAMES)
    return [[token for token in row if support[token] >= enough] for row in tokens]


def _views(search: Search, directories: Directories) -> Iterator[tuple[Search, dict[str, int]]]:
    """The search as it is, then with something withheld, so that nothing is indispensable."""
    known = directories.unseen_by(search)
    results = search.results
    unranked = [result._replace(rank=None) for result in results]
    terse = [result._replace(description="") for result in unranked]
    yield search, known
    yield search._replace(results=unranked), {}
    yield search._replace(results=terse), known
    yield search._replace(results=[result._replace(title="") for result in terse[::2]]), known
    yield search._replace(results=[result for result in terse if not result.label]), known
    for result in [*terse[::3], *unranked[1::3]]:
        yield search._replace(results=[result]), known
