"""Put observations into words: the findings that the default recipe learns from.

A finding is a string of tokens. The first says what was seen, and is what `reasons` shows; the
others place it on a scale or pair it with other facts, which a linear model cannot do alone.
Few combinations occur, so each is worded once and then remembered.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from furiwake.features.folding import fold_texts
from furiwake.sites.addresses import AGREEMENTS
from furiwake.sites.matching import Likeness, Matcher
from furiwake.sites.names import Name
from furiwake.sites.observations import Site, observe
from furiwake.sites.results import Search
from furiwake.sites.urls import PUBLIC_BODIES
from furiwake.sites.wording import (
    ABSENT,
    LEADS,
    LONGEST_DESCRIPTION,
    LONGEST_TITLE,
    STANCES,
    THIRD_PARTY,
    without_markup,
)

Findings = tuple[str, ...]

# Likeness in four bands, which is as fine as a pairing can be learned.
_BANDS = ["unlike"] * 3 + ["faint"] * 3 + ["partial"] * 2 + ["like"] * 4
_remembered = lru_cache(maxsize=1 << 14)


def findings(searches: Sequence[Search], directories: Mapping[str, int]) -> list[Findings]:
    """The findings for each result in turn. They depend on nothing outside its own search."""
    results = [result for search in searches for result in search.results]
    titles = _folded([result.title[:LONGEST_TITLE] for result in results])
    snippets = _folded([result.description[:LONGEST_DESCRIPTION] for result in results])
    texts = zip(titles, snippets, strict=True)
    return [row for search in searches for row in _findings(search, texts, directories)]


def _folded(texts: list[str]) -> list[str]:
    return fold_texts(list(map(without_markup, texts))).texts()


def _findings(
    search: Search, texts: Iterator[tuple[str, str]], directories: Mapping[str, int]
) -> Iterator[Findings]:
    name = Name.parse(search.name)
    matcher, kind = Matcher(name), name.kind
    sites, pages = observe(search, name, matcher, texts, directories)
    shared = _about_sites(sites, matcher, tuple in map(type, pages))
    for page in pages:
        if isinstance(page, tuple):
            yield _unread(*page)
            continue
        site, host, in_path, title = page.site, page.url.host, page.in_path, page.title
        band, stance = _BANDS[site.match.likeness], STANCES[title.stance]
        suffix = "rented" if host.rented else host.suffix
        section = ("first-word" if in_path & matcher.first else "later-word") if in_path else ""
        if in_path & matcher.first and in_path.bit_count() > 1:
            section = "name"
        if site.section & ~in_path and title.stance < LEADS:
            section = "outside"
        site_named = site.stance >= LEADS
        yield (
            shared[site]
            + _url(page.shape, page.is_standard, bool(host.subdomain), band, stance)
            + _host_and_path(suffix, section, kind, band, stance)
            + _title(title.place, stance, site_named, title.names_another, page.branded, band)
            + _cues(title.cues, band)
            + _the_rest(page.description, page.first_folder, page.rank)
        )


def _about_sites(sites: list[Site], matcher: Matcher, has_unread: bool) -> dict[Site, Findings]:
    claims = [site.claim() for site in sites]
    best, second, *_ = [*sorted(claims, reverse=True), 0 if has_unread else -1, -1]
    located = any(site.is_local() for site in sites)
    shared = {}
    for site, claim in zip(sites, claims, strict=True):
        likeness, rival = site.match.likeness, second if claim == best else best
        band, has_trade = _BANDS[likeness], matcher.has_trade_word(site.match)
        lead = claim - rival if rival >= 0 else None
        presence = len(site.pages), len(site.signed), site.home, site.stance, site.named, band
        is_short, overlap = len(site.stem) < 5, site.match.overlap
        shared[site] = (
            _domain(likeness, matcher.starts_with_place, has_trade, is_short, overlap)
            + _presence(*presence)
            + _standing(lead, site.listed, site.agreement, located, band)
        )
    return shared


def _at_least(what: str, value: int, steps: tuple[int, ...]) -> str:
    return "".join(f" {what}>={step}" for step in steps if value >= step)


@_remembered
def _unread(why: str, shape: str) -> Findings:
    return (
        f"site:{why} {why}&{shape}",
        "domain:unlike",
        *_url(shape, False, False, "unlike", "unread"),
    )


@_remembered
def _domain(
    likeness: Likeness, by_place: bool, has_trade: bool, is_short: bool, overlap: int
) -> Findings:
    finding = f"domain:{likeness.name.lower().replace('_', '-')}"
    finding += _at_least("like", likeness, (1, 2, 3, 6, 8, 10))
    if by_place and Likeness.FIRST_WORD_AND_MORE <= likeness < Likeness.WHOLE_NAME:
        finding += f" place&{_BANDS[likeness]}"
    if likeness < Likeness.SOUNDS_ALIKE:
        finding += (
            " trade-word" * has_trade + " short" * is_short + _at_least("pairs", overlap, (1, 2, 3))
        )
    return (finding,)


@_remembered
def _presence(pages: int, signed: int, home: int, best: int, named: bool, band: str) -> Findings:
    count = "one-result" if pages == 1 else "several-results"
    scales = _at_least("pages", pages, (3, 4, 6)) + _at_least("signed", signed, (2, 3))
    found = [f"site:{count} {count[:3]}&{band}{scales}"]
    found.append(f"site:best-title-{STANCES[best]} best-{STANCES[best]}&{band}")
    if home >= 0:
        found.append(f"site:home-page-{STANCES[home]}")
    if named and best == ABSENT:
        found.append(f"site:named-in-description-only described&{band}")
    return tuple(found)


@_remembered
def _standing(lead: int | None, listed: int, agreement: int, located: bool, band: str) -> Findings:
    found = []
    if lead is not None:
        place = "best" if lead > 0 else "tied" if lead == 0 else "outdone"
        found.append(f"site:{place}-in-list {place}&{band}" + " far-outdone" * (lead < -2))
        if agreement < AGREEMENTS.index("same-town") and located and lead < 0:
            found.append("address:another-site-is-local")
    # A directory is its own company's official site.
    if listed and band != "like":
        found.append("site:known-directory" + _at_least("listed", listed, (2,)))
    if agreement:
        word = AGREEMENTS[agreement]
        found.append(f"address:{word} {word}&{'like' if band in ('like', 'partial') else 'unlike'}")
    return tuple(found)


@_remembered
def _url(shape: str, is_standard: bool, has_subdomain: bool, band: str, stance: str) -> Findings:
    found = [f"url:{shape} {shape}&{band} {shape}&{stance}"]
    if is_standard:
        use = "named" if STANCES.index(stance) >= LEADS else stance
        found.append(f"path:standard-page standard&{use} standard&{use}&{band}")
    if has_subdomain:
        found.append(f"url:subdomain sub&{band}")
    return tuple(found)


@_remembered
def _host_and_path(suffix: str, section: str, kind: str, band: str, stance: str) -> Findings:
    found = [f"suffix:{suffix} {suffix}&{kind}"]
    sector = "public" if suffix in PUBLIC_BODIES and kind != "company" else "private"
    if sector == "public":
        found.append(f"suffix:public-body-title-{stance} public&{band}&{stance}")
    if section == "outside":
        found.append(f"path:outside-named-section outside&{stance} outside&{sector}")
    elif section:
        found.append(f"path:spells-{section} path&{section}&{band} path&{sector}&{stance}")
    return tuple(found)


@_remembered
def _title(
    place: str, stance: str, site_named: bool, names_another: bool, branded: bool, band: str
) -> Findings:
    found = [f"title:{place} {stance} {stance}&{band}"]
    if site_named and stance in ("absent", "namesake"):
        found[0] += f" {place}&named-site"
    if names_another:
        found.append(f"title:names-another-body another&{stance}")
    if branded:
        found.append("title:ends-in-another-brand")
    return tuple(found)


@_remembered
def _cues(cues: frozenset[str], band: str) -> Findings:
    found = [f"title:{cue}-words" for cue in sorted(cues)]
    if cues & THIRD_PARTY:
        found.append(f"title:directory-words cue&{band}")
    return tuple(found)


@_remembered
def _the_rest(description: str, folder: str, rank: int | None) -> Findings:
    found = [] if description == "blank" else [f"description:{description}"]
    if folder:
        found.append(f"path:/{folder}")
    if rank:
        found.append("rank:first" if rank == 1 else "rank:top-three" if rank <= 3 else "rank:lower")
    return tuple(found)
