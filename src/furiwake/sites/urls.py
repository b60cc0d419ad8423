"""The parts of a URL that say whose it is."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from tldextract import TLDExtract

# Site builders and rented hosts that the public suffix list lacks: each subdomain is a site.
_BUILDERS = """jimdo.com jimdofree.com jimdosite.com jimdoweb.com amebaownd.com themedia.jp
shopinfo.jp storeinfo.jp localinfo.jp therestaurant.jp studio.site web.fc2.com weebly.com
wordpress.com crayonsite.com crayonsite.net crayonsite.info business.site hp.peraichi.com
p-kit.com on.omisenomikata.jp xsrv.jp la.coocan.jp sakura.ne.jp mystrikingly.com webnode.jp
stores.jp gorp.jp owst.jp goope.jp wixsite.com"""
BUILDERS = frozenset(_BUILDERS.split())
_TENANT = re.compile(
    r"sites\.google\.com/(?:view|site)/[^/]+|r\.goope\.jp/[^/]+|[^/]+\.wixsite\.com/[^/]+"
    r"|peraichi\.com/landing_pages/view/[^/]+|[^/]+/(?:~|%7e)[^/]+"
    r"|[^/]+\.(?:ne|or)\.jp/users/[^/]+"
)
_LANDLORDS = {"google.com", "peraichi.com"}
_FRONT_DOORS = {"jp", "global", "corporate"}
PUBLIC_BODIES = {"go.jp", "lg.jp", "ac.jp", "ed.jp"}
_AUTHORITIES = {"city", "town", "vill", "pref", "metro"}
_URL = re.compile(r"\s*(?:([a-zA-Z]+):)?(?://)?(?:[^/?#@]*+@)?([^/?#:]*)(:\d*)?([^?#]*)(\?[^#]*)?")
_NOT_THE_PAGE = re.compile(
    r"/(?:(?:ja|jp|ja[-_]jp|jpn|japanese|en|top|home|www)(?=/|$)"
    r"|(?:index|top|default|home|main)(?:[_-]?[a-z]{1,2})?\.[a-z]{3,5}$)"
)
_TRACKING = re.compile(r"[?&](?:utm_\w+|srsltid|[gfy]b?clid|lang|hl)=[^&]*|\?$")
_WWW = re.compile(r"^www\w{0,3}\.")
LONGEST_URL = 2000


class Host(NamedTuple):
    site: str
    """The part that one owner registers or rents."""
    stem: str
    """The part of `site` that its owner chose, with dots as hyphens."""
    subdomain: str
    suffix: str
    rented: bool


class Url(NamedTuple):
    origin: str
    host: Host
    path: str
    page: str
    """The path in lower case, less what a home page may have too, such as /ja/index.html."""
    query: str
    tenant: str
    """The start of the path, on a host that gives each customer a folder."""


@cache
def _suffixes() -> TLDExtract:
    return TLDExtract(
        cache_dir=None,
        suffix_list_urls=(),
        include_psl_private_domains=True,
    )


@lru_cache(maxsize=1 << 14)
def _suffix_of(parent: str) -> tuple[str, bool]:
    """The public suffix of any host directly under `parent`, and whether it is rented."""
    labels = parent.split(".")
    for size in (3, 2):
        if (end := ".".join(labels[-size:])) in BUILDERS:
            return end, True
    parts = _suffixes().extract_str(f"_.{parent}")
    return parts.suffix.removeprefix("_.") or labels[-1], parts.is_private


@lru_cache(maxsize=1 << 14)
def parse_host(name: str) -> Host:
    name = name.rstrip(".")
    if name.startswith("www"):
        name = name[4:] if name[3:4] == "." else _WWW.sub("", name)
    if "xn--" in name:
        with suppress(UnicodeError):
            name = name.encode().decode("idna")
    parent = name.partition(".")[2]
    suffix, rented = _suffix_of(parent)
    subdomain, _, stem = (name[: -len(suffix) - 1] if parent else name).rpartition(".")
    site = f"{stem}.{suffix}"
    if stem in _FRONT_DOORS and "." not in suffix and len(suffix) > 3:
        # A company may own a whole suffix, as in global.canon.
        site = stem = suffix
    elif stem in _AUTHORITIES and "." in suffix:
        # In city.fuchu.tokyo.jp the town's own name is part of the public suffix.
        stem, suffix = f"{stem}-{suffix.partition('.')[0]}", "lg.jp"
    elif subdomain and subdomain.rpartition(".")[2] in _AUTHORITIES:
        subdomain, _, authority = subdomain.rpartition(".")
        site, stem, suffix = f"{authority}.{site}", f"{authority}-{stem}", "lg.jp"
    return Host(site, stem, subdomain, suffix, rented)


def parse_url(text: str) -> Url:
    found = _URL.match(text, 0, LONGEST_URL)
    assert found, "every part of the pattern is optional"
    scheme, name, port, path, query = found.groups("")
    name, lower, tenant = name.lower(), path.lower(), ""
    host = parse_host(name)
    if (host.site in _LANDLORDS or host.rented or lower.startswith(("/~", "/%7e", "/users/"))) and (
        rented := _TENANT.match(name + lower)
    ):
        size = rented.end() - len(name)
        tenant, lower = path[:size], lower[size:]
        folder = tenant.lower().rpartition("/")[2].removeprefix("%7e").lstrip("~")
        stem = host.stem if host.suffix == "wixsite.com" else folder
        host = Host(host.site + tenant.lower(), stem, "", host.suffix, True)
    page = _NOT_THE_PAGE.sub("", lower).rstrip("/") if len(lower) > 1 else ""
    origin = f"{scheme or 'https'}://{name}{port}"
    return Url(origin, host, path, page, query and _TRACKING.sub("", query), tenant)
