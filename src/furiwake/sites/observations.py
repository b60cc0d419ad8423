"""What can be seen in the results for one name, page by page and site by site."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from furiwake.sites.addresses import AGREEMENTS, Address
from furiwake.sites.matching import Likeness, Match, Matcher
from furiwake.sites.names import Name, comparable
from furiwake.sites.results import Search
from furiwake.sites.urls import PUBLIC_BODIES, Url, parse_url
from furiwake.sites.wording import (
    ABSENT,
    LEADS,
    OWN_WORDS,
    SIGNS,
    Title,
    is_brand_of,
    read_description,
    read_title,
)

_ID = re.compile(r"\d(?:\d\d\d|[a-z]++\d++[a-z])|/\d++(?![^/.?])|id=")
_DOCUMENTS = (".pdf", ".xls", ".xlsx", ".doc", ".docx", ".ppt", ".pptx")
_FIRST_WORD = re.compile("/([a-z]{3,20})")
_WELL_KNOWN = 3
# A directory's path needs a part that says whom the page is about. A site's own pages need none.
_STANDARD_WORDS = """company corporate corp about aboutus us profile outline overview gaiyou gaiyo
kaisya kaisha annai info information greeting message aisatsu history philosophy access contact
inquiry office clinic staff doctor concept business service services product products recruit
index html htm php"""
_STANDARD_PATH = re.compile(rf"(?:[/.-](?:{'|'.join(_STANDARD_WORDS.split())})\d?\d?\b)++")
_ELSEWHERE = AGREEMENTS.index("elsewhere")


class Site:
    """What all the results on one site say together."""

    home = -1
    """The stance of its home page's title, if that is among the results."""
    stance = 0
    named = False
    """Whether a description holds the name."""
    section = 0
    """The words of the name that mark its own folder or subdomain, if it has one."""
    agreement = 0

    def __init__(self, stem: str, match: Match, listed: int) -> None:
        self.stem = stem
        self.match = match
        self.listed = listed
        self.pages: set[str] = set()
        self.signed: set[str] = set()

    def claim(self) -> int:
        """A rough order among the sites of one list."""
        if self.agreement == _ELSEWHERE:
            return 0
        likeness = self.match.likeness
        alike = likeness // 3 + (likeness == Likeness.WHOLE_NAME)
        is_signed = bool(self.signed and not self.listed)
        # An organisation may have two sites, so that convincing ones all count the same.
        return min(alike + 2 * (self.home >= LEADS) + is_signed, 4) + 3 * self.is_local()

    def is_local(self) -> bool:
        """Whether it is in the given town and looks like a site of that name."""
        return self.agreement > _ELSEWHERE and (
            self.home >= LEADS or self.match.likeness >= Likeness.FIRST_WORD_AND_MORE
        )


# Why a page needs no reading, and the shape of its URL.
Unread = tuple[str, str]


@dataclass(slots=True)
class Page:
    site: Site
    url: Url
    shape: str
    is_standard: bool
    """Whether the path is one that any site may have, such as /company/outline.html."""
    first_folder: str
    in_path: int
    """The words of the name that the subdomain or the path spells and the domain does not."""
    title: Title
    branded: bool
    description: str
    rank: int | None


def _shape(url: Url) -> str:
    rest = url.page + url.query
    if not rest:
        return "home-page"
    if url.page.endswith(_DOCUMENTS):
        return "document"
    if "%" in rest or not rest.isascii():
        return "encoded-words"
    if _ID.search(rest):
        return "id-like"
    return "shallow" if url.page.count("/") < 3 else "deep"


def _is_standard(url: Url) -> bool:
    return not url.query and bool(_STANDARD_PATH.fullmatch(url.page.replace("_", "-")))


def _is_settled(url: Url, matcher: Matcher) -> bool:
    """A directory may be its own company's site, and a public body's may house a facility."""
    return url.host.suffix not in PUBLIC_BODIES and not matcher.may_own(url.host.stem)


def _is_passing(url: Url, shape: str, heading: str, name: Name, matcher: Matcher) -> bool:
    """An inner page of a private site, which neither its domain nor its title ties to the name.

    When it is its site's only result, it is someone else's whatever else it says.
    """
    host = url.host
    if shape == "home-page" or host.rented or host.suffix in PUBLIC_BODIES:
        return False
    if not heading or heading.removesuffix(name.legal_form).rstrip().endswith(name.forms):
        return False
    if shape in ("shallow", "deep") and (OWN_WORDS.search(heading) or _is_standard(url)):
        return False
    return not matcher.may_own(host.stem)


def observe(
    search: Search,
    name: Name,
    matcher: Matcher,
    texts: Iterator[tuple[str, str]],
    directories: Mapping[str, int],
) -> tuple[list[Site], list[Page | Unread]]:
    """`texts` gives each result's title and description, folded.

    About half of all pages need no reading.
    """
    address = Address.parse(search.address) if search.address else None
    urls = [parse_url(result.url) for result in search.results]
    results_on = Counter([url.host.site for url in urls])
    sites: dict[str, Site] = {}
    pages: list[Page | Unread] = []
    for result, url, (heading, text) in zip(search.results, urls, texts, strict=False):
        host, shape = url.host, _shape(url)
        # A prefecture's site writes about many companies, but it is home to its own offices.
        is_at_home = host.suffix == "lg.jp" and name.kind == "office"
        listed = 0 if is_at_home else directories.get(host.site, 0)
        if listed >= _WELL_KNOWN and _is_settled(url, matcher):
            pages.append(("well-known-directory", shape))
            continue
        heading = comparable(heading)
        if results_on[host.site] == 1 and _is_passing(url, shape, heading, name, matcher):
            pages.append(("lone-inner-page", shape))
            continue
        site = sites.get(host.site)
        if site is None:
            site = sites[host.site] = Site(host.stem, matcher.match(host.stem), listed)
        text = comparable(text)
        title, description = read_title(heading, name), read_description(text, name)
        if title.stance == ABSENT and matcher.is_spelt_in(heading):
            title = title._replace(place="name-in-latin", stance=LEADS, brand="")
        stance, place = title.stance, host.subdomain + url.page
        spelt = matcher.words_in(place) & ~site.match.words if place else 0

        site.pages.add(place + url.query)
        if stance > site.stance:
            site.stance = stance
        if stance == SIGNS:
            site.signed.add(place)
        if description == "has-name":
            site.named = True
        if spelt and stance >= LEADS:
            site.section = max(site.section, spelt, key=lambda bits: (bits.bit_count(), bits))
        if not (place or url.query):
            site.home = max(site.home, stance)
        if address:
            agreement = address.agreement(f"{heading}\n{text}", host.site, name.core)
            site.agreement = max(site.agreement, AGREEMENTS.index(agreement))

        folder = _FIRST_WORD.match(url.page)
        may_be_branded = title.brand and site.match.likeness < Likeness.SOUNDS_ALIKE
        page = Page(
            site,
            url,
            shape,
            _is_standard(url),
            folder[1] if folder else "",
            spelt,
            title,
            is_brand_of(title.brand, host.stem) if may_be_branded else False,
            description,
            result.rank,
        )
        pages.append(page)
    return list(sites.values()), pages
