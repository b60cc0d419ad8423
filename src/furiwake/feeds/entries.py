"""From the bytes of RSS 1.0, RSS 2.0 or Atom to entries of plain text."""

import gzip
import html
import io
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import feedparser
from charset_normalizer.utils import any_specified_encoding

from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import is_url, web_link
from furiwake.feeds.limits import MAX_BYTES, MAX_ITEMS, check_size
from furiwake.feeds.markup import one_line, strip_markup, xml_characters
from furiwake.tables.decoding import decode

_ROOT = re.compile(r"<((?:\w+:)?(?:rss|RDF|feed))[\s>]")
_ITEM = re.compile(r"<(?:\w+:)?(?:item|entry)[\s/>]", re.IGNORECASE)
# What feedparser gets wrong, outside CDATA: it garbles a bare &, takes JST for UTC, and spends
# quadratic time on people and categories, which are of no use here.
_PITFALLS = re.compile(
    r"""<!\[CDATA\[.*?(?:\]\]>|\Z)
    | (?P<ampersand> &(?:\#?\w+;)? )
    | (?P<zone> JST(?=\s*</pubDate>) )
    | (?P<unused> </? ) (?:\w+[:_])?
      (?:author|creator|managingEditor|webMaster|publisher|owner|category|keywords|subject|tags)
      (?=[\s/>])""",
    re.VERBOSE | re.DOTALL | re.ASCII | re.IGNORECASE,
)
# A file saved again keeps its old declaration, so the commonest ones are left to the bytes.
# What publishers call EUC-JP includes Windows' ①.
_READ_AS = {"euc_jp": "euc_jis_2004", **dict.fromkeys(["utf_8", "utf_16", "shift_jis", "cp932"])}


@dataclass(frozen=True)
class Entry:
    title: str
    summary: str
    link: str  # http(s), or empty.
    published: str  # A timestamp, or empty.
    id: str


@dataclass(frozen=True)
class Feed:
    title: str
    entries: list[Entry]


def timestamp(moment: datetime) -> str:
    """RFC 3339 in UTC, a spelling that sorts by time."""
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def parse_entries(
    data: bytes, url: str, encoding: str | None, notify: Callable[[str], None]
) -> Feed:
    """Parse a feed, gzipped or not. Its `url`, if it has one, completes relative links."""
    document = _root_element(_decoded(_inflated(data), encoding))
    if len(_ITEM.findall(document)) > MAX_ITEMS:
        raise FuriwakeError(f"it is over the limit of {MAX_ITEMS:,} items. Use a shorter feed.")
    try:
        document = _PITFALLS.sub(_sidestep, xml_characters(document))
        # A stream, because feedparser opens any string that looks like a path or a URL.
        parsed = feedparser.parse(
            io.BytesIO(document.encode()), sanitize_html=False, resolve_relative_uris=False
        )
        feed = Feed(_text(parsed.feed, "title"), [_entry(item, url) for item in parsed.entries])
    except Exception as error:  # Its lenient parser fails in many ways on damaged input.
        raise FuriwakeError("its XML is too damaged to read. Get a sound copy.") from error
    if parsed.bozo and not feed.entries:
        raise FuriwakeError("its XML is malformed and has no readable item. Get a sound copy.")
    if parsed.bozo:
        notify("its XML is malformed, so some items may be missing or incomplete.")
    return feed


def _inflated(data: bytes) -> bytes:
    check_size(len(data))
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise FuriwakeError("its gzip data is damaged. Get a sound copy.") from None
        check_size(len(data))
    return data


def _decoded(data: bytes, encoding: str | None) -> str:
    declared = any_specified_encoding(data, search_zone=120) or "utf_8"
    return "".join(decode([data], "it", encoding or _READ_AS.get(declared, declared)))


def _root_element(text: str) -> str:
    """Cut off the prolog, so that no DTD or entity definition ever reaches a parser."""
    if not text.strip():
        raise FuriwakeError("it is empty. Get a whole copy.")
    root = _ROOT.search(text)
    if root is None:
        raise FuriwakeError("it is not RSS or Atom. Give the feed itself, not a web page.")
    if "<!ENTITY" in text[: root.start()]:
        raise FuriwakeError("it defines XML entities, which are not read. Expand them first.")
    end = text.rfind(f"</{root[1]}", root.end())
    if end < 0:
        raise FuriwakeError("it is cut off before its end. Get a whole copy.")
    return f"{text[root.start() : end]}</{root[1]}>"


def _sidestep(pitfall: re.Match[str]) -> str:
    match pitfall.lastgroup:
        case "ampersand":
            return html.escape(html.unescape(pitfall[0]))
        case "zone":
            return "+0900"
        case "unused":
            return pitfall["unused"] + "unused"
    return pitfall[0]


def _entry(item: Any, url: str) -> Entry:
    link = one_line(item.get("link", ""))
    if item.get("guidislink") and link == item.get("id") and not is_url(link):
        link = ""  # A serial number that RSS's default rule passes off as a link.
    contents = (_plain(content) for content in item.get("content", ()))
    summary = _text(item, "summary") if "summary_detail" in item else ""
    return Entry(
        title=_text(item, "title"),
        summary=summary or next(filter(None, contents), ""),
        link=web_link(link, url),
        published=_published(item),
        id=one_line(item.get("id", "")),
    )


def _text(element: Any, name: str) -> str:
    return _plain(element.get(f"{name}_detail") or {"value": element.get(name, "")})


def _plain(construct: Any) -> str:
    is_html = "html" in construct.get("type", "")
    return (strip_markup if is_html else one_line)(construct["value"])


def _published(item: Any) -> str:
    moment = item.get("published_parsed") or dict.get(item, "updated_parsed")
    if not moment or moment.tm_year < 1970:
        return ""
    year, month, day, hour, minute, second = moment[:6]
    return timestamp(datetime(year, month, day, hour, minute, min(second, 59), tzinfo=UTC))
