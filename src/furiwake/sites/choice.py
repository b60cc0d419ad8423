"""From the judged results for a name to one answer: a home page, and how far to trust it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from furiwake.sites.matching import Likeness, Matcher
from furiwake.sites.names import Name
from furiwake.sites.results import Result, Search
from furiwake.sites.urls import PUBLIC_BODIES, Url, parse_url

SURE = 0.8
POSSIBLE = 0.3
_SIDE_SITE = re.compile("recruit|saiyo|career|job|shop|store|blog|faq|support|^ir$")


class Choice(NamedTuple):
    """The columns that `find` adds."""

    official_url: str | None = None
    probability: float | None = None
    status: str = "none"
    result_title: str | None = None
    runner_up: str | None = None
    runner_up_probability: float | None = None
    note: str | None = None


class _Candidate(NamedTuple):
    probability: float
    result: Result
    url: Url
    home: str

    @property
    def is_side_site(self) -> bool:
        return bool(
            _SIDE_SITE.search(self.url.host.subdomain)
            or re.search("recruit|saiyo", self.url.host.stem)
        )


def home_page(url: Url, matcher: Matcher) -> str:
    """The root, unless the organisation has only a part of someone else's host."""
    if url.tenant:
        return f"{url.origin}{url.tenant}/"
    match = matcher.match(url.host.stem)
    has_its_own_host = match.likeness >= Likeness.INITIALS or url.host.rented
    if url.host.suffix in PUBLIC_BODIES:
        has_its_own_host = match.likeness == Likeness.WHOLE_NAME
    if has_its_own_host:
        return f"{url.origin}/"
    spelt = match.words | matcher.words_in(url.host.subdomain)
    steps, depth = url.path.split("/"), 0
    for at, step in enumerate(steps):
        if new := matcher.words_in(step.lower()) & ~spelt:
            spelt, depth = spelt | new, at
    if depth:
        return url.origin + "/".join(steps[: depth + 1]) + ("" if "." in steps[depth] else "/")
    # A town's library may be one page of the town's site, under a path of numbers.
    is_a_tenant = url.host.suffix in ("lg.jp", "go.jp") and not url.host.subdomain
    if is_a_tenant and url.page and matcher.names_a_part_of(match):
        return url.origin + url.path + url.query
    return f"{url.origin}/"


def choose(search: Search, probabilities: Sequence[float]) -> Choice:
    matcher = Matcher(Name.parse(search.name))
    candidates = []
    for result, probability in zip(search.results, probabilities, strict=True):
        url = parse_url(result.url)
        if url.origin.startswith(("http://", "https://")):
            candidates.append(_Candidate(probability, result, url, home_page(url, matcher)))
    if not candidates:
        return Choice()
    candidates.sort(key=lambda candidate: -candidate.probability)
    top = candidates[0]
    if top.probability < POSSIBLE:
        return Choice(runner_up=top.result.url, runner_up_probability=round(top.probability, 3))

    # A recruiting site or a shop is the organisation's own, but it is not the one wanted.
    main = [c for c in candidates if c.probability > 0.5 and not c.is_side_site]
    best = main[0] if main else top
    site = best.url.host.site
    on_site = [c for c in main if c.url.host.site == site] or [best]
    shown = min(on_site, key=lambda c: (bool(c.url.host.subdomain), c.url.page.count("/")))
    others = [c for c in candidates if c.url.host.site != site]
    contested = any(c in main and c.probability > best.probability - (1 - SURE) for c in others)
    sure = best.probability >= SURE and not contested and not best.is_side_site
    second = others[0] if others else None
    return Choice(
        shown.home,
        round(best.probability, 3),
        "found" if sure else "review",
        shown.result.title,
        second and (second.home if second.probability >= POSSIBLE else second.result.url),
        round(second.probability, 3) if second else None,
    )
