"""Web addresses: which may be followed, and how much of one may be shown.

A private feed carries its secret in the user part, the query or the path of its URL.
"""

import re
from pathlib import Path
from urllib.parse import SplitResult, urljoin, urlsplit

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_TOKEN = re.compile(r"(?=.*[0-9A-Z])[^.]{12,}|[^._-]{20,}")
_TRACKING = ("utm_", "fbclid=", "gclid=")
_HIDDEN = "..."


def is_url(source: str | Path) -> bool:
    return isinstance(source, str) and _URL.match(source) is not None


def shown(source: str | Path) -> str:
    """Name a file or URL for a message, leaving out whatever could be a credential."""
    if not is_url(source):
        return str(source)
    parts = _split(str(source))
    if parts is None:
        # With no telling where a password ends, all before the last @ counts as one.
        scheme, _, rest = str(source).partition("://")
        parts = _split(f"{scheme}://{rest.rpartition('@')[2]}")
    if parts is None:
        return "a malformed URL"
    path = "/".join(_HIDDEN if _TOKEN.search(step) else step for step in parts.path.split("/"))
    return parts._replace(path=path, query=_HIDDEN if parts.query else "", fragment="").geturl()


def without_login(url: str) -> str:
    parts = _split(url)
    return parts.geturl() if parts else shown(url)


def web_link(link: str, feed_url: str = "") -> str:
    """Make a link absolute, or "" unless it is http(s) and repeats no secret of `feed_url`."""
    link = link.strip()
    if not link or _split(link) is None:
        return ""
    absolute = urljoin(shown(feed_url), link)
    parts = _split(absolute)
    if parts is None or parts.scheme not in ("http", "https") or not parts.hostname:
        return ""
    return "" if _HIDDEN in absolute and _HIDDEN not in link else parts.geturl()


def canonical(link: str) -> str:
    """What stays the same when two feeds link to one page."""
    parts = urlsplit(link)
    query = "&".join(pair for pair in parts.query.split("&") if not pair.startswith(_TRACKING))
    return SplitResult(
        "", parts.netloc.lower(), parts.path.rstrip("/"), query, parts.fragment
    ).geturl()


def _split(url: str) -> SplitResult | None:
    """The parts of a well-formed URL, less its user name and password."""
    try:
        parts = urlsplit(url)
        _ = parts.port  # Raises unless it is a number.
    except ValueError:
        return None
    return parts._replace(netloc=parts.netloc.rpartition("@")[2])
