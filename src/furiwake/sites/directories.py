"""Sites that write about many organisations, as learned from labelled results."""

from collections import defaultdict
from collections.abc import Iterable

from furiwake.sites.names import Name
from furiwake.sites.results import Search
from furiwake.sites.urls import parse_url


class Directories:
    """For each site, the names for which it was someone else's page, and those whose own it was."""

    def __init__(self, searches: Iterable[Search]) -> None:
        self._other: defaultdict[str, set[str]] = defaultdict(set)
        self._own: defaultdict[str, set[str]] = defaultdict(set)
        for search in searches:
            name = Name.parse(search.name).identity
            for result in search.results:
                seen = self._own if result.label else self._other
                seen[parse_url(result.url).host.site].add(name)

    def _count(self, site: str, without: set[str]) -> int:
        other, own = self._other.get(site, set()), self._own.get(site, set())
        others = len(other) - len(other & without)
        # A host of many offices, such as a ministry's, is no directory.
        return others if others > 4 * (len(own) - len(own & without)) else 0

    def counts(self) -> dict[str, int]:
        """What the model keeps: how many names each directory wrote about."""
        return {site: n for site in sorted(self._other) if (n := self._count(site, set()))}

    def unseen_by(self, search: Search) -> dict[str, int]:
        """The counts as they would be had this name not been in the training data."""
        name = {Name.parse(search.name).identity}
        sites = (parse_url(result.url).host.site for result in search.results)
        return {site: self._count(site, name) for site in sites}
