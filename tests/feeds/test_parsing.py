import gzip
from html import escape
from pathlib import Path

import pytest
from feeds.publisher import item, rss
from hypothesis import given
from hypothesis import strategies as st

from furiwake.errors import FuriwakeError
from furiwake.feeds.limits import MAX_BYTES
from furiwake.feeds.markup import one_line, strip_markup
from furiwake.feeds.parsing import parse_feed, read_feed
from furiwake.tables import ReadOptions

RSS_1 = """<rdf:RDF xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
  xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<channel rdf:about="https://example.com/"><title>新聞</title></channel>
<item rdf:about="urn:story:1"><title>M&amp;A &lt;速報&gt;</title>
<link>https://example.com/?a=1&amp;b=2</link><dc:date>2024-01-02T09:00:00+09:00</dc:date>
<description>&lt;p&gt;東京で&lt;b&gt;合意&lt;/b&gt;&lt;/p&gt;</description></item></rdf:RDF>"""
RSS_2 = """<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">
<channel><item><guid isPermaLink="false">urn:story:1</guid><title><![CDATA[M&A <速報>]]></title>
<link>https://example.com/?a=1&amp;b=2</link><pubDate>Tue, 02 Jan 2024 09:00:00 JST</pubDate>
<content:encoded><![CDATA[<p>東京で<b>合意</b></p>]]></content:encoded></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://example.com/"><entry>
<id>urn:story:1</id><title>M&amp;A &lt;速報&gt;</title><updated>2024-01-02T00:00:00Z</updated>
<link rel="enclosure" href="a.mp3"/><link href="/?a=1&amp;b=2"/><content type="xhtml">
<div xmlns="http://www.w3.org/1999/xhtml"><p>東京で<b>合意</b></p></div></content></entry></feed>"""


@pytest.mark.parametrize("document", [RSS_1, RSS_2, ATOM], ids=["rss1", "rss2", "atom"])
@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_every_format_gives_the_same_row(document, packed, tmp_path):
    (tmp_path / "feed").write_bytes(packed(document.encode()))
    assert read_feed(tmp_path / "feed").columns == {
        "title": ["M&A <速報>"],
        "summary": ["東京で合意"],
        "link": ["https://example.com/?a=1&b=2"],
        "published": ["2024-01-02T00:00:00Z"],
        "id": ["urn:story:1"],
    }


@pytest.mark.parametrize(
    ("declared", "codec", "title"),
    [
        ("Shift_JIS", "cp932", "髙橋選手が①位"),
        ("Windows-31J", "cp932", "髙橋選手が①位"),
        ("UTF-8", "cp932", "髙橋選手が①位"),
        ("Shift_JIS", "utf-8", "髙橋選手が①位"),
        ("UTF-8", "utf-8-sig", "𠮷田選手が①位"),
        ("UTF-16", "utf-16", "𠮷田選手が①位"),
        ("EUC-JP", "euc_jis_2004", "高橋選手が①位"),
        ("ISO-2022-JP", "iso2022_jp", "高橋選手が一位"),
    ],
)
def test_encodings(declared, codec, title):
    data = rss(item(title), declared=declared, codec=codec)
    assert parse_feed(data).columns["title"] == [title]


def test_the_encoding_can_be_named():
    data = f"<rss><channel>{item('한국')}</channel></rss>".encode("euc_kr")
    assert parse_feed(data, options=ReadOptions(encoding="euc_kr")).columns["title"] == ["한국"]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>一</p><p>二<br>三</p>", "一 二 三"),
        ("前<script>a<b</script><style>p{}</style><!-- 注 -->後", "前後"),
        ("<ruby>東京<rp>(</rp><rt>とうきょう</ruby>駅", "東京駅"),
        ('<img alt="a>b">1 < 2 &amp;&nbsp;&#9312; R&D', "1 < 2 & ① R&D"),
        ("前<![odd]>後", "前後"),
        pytest.param("前" + "<a " * 100_000, "前", id="unclosed tags"),
    ],
)
def test_markup_is_stripped(html, text):
    assert parse_feed(rss(item("題", description=html))).columns["summary"] == [text]


@pytest.mark.parametrize(
    ("link", "kept"),
    [
        ("javascript:alert(1)", ""),
        (" JaVa\tScript://example.com/%0aalert(1)", ""),
        ("data:text/html,x", ""),
        ("http://[broken", ""),
        ("https://name:secret@example.org/a", "https://example.org/a"),
        ("/a", "https://example.com/a"),
        ("beside-the-token", ""),
    ],
)
def test_only_web_links_without_credentials_are_kept(link, kept):
    url = "https://name:secret@example.com/a1b2c3d4e5f6a7b8/feed?key=secret"
    assert parse_feed(rss(item("題", link=link)), url=url).columns["link"] == [kept]


def test_a_guid_is_a_link_only_if_it_is_an_address():
    data = rss(item("一", guid=7, pubDate="そのうち"), item("二", guid="https://example.com/2"))
    columns = parse_feed(data, url="https://example.com/feed").columns
    assert columns["link"] == ["", "https://example.com/2"]
    assert columns["published"] == ["", ""]


def test_everyday_faults_are_mended():
    data = b"Warning: x\n" + rss("<item><title>R&D\x0b と&nbsp;投資</title></item>") + b"junk"
    assert parse_feed(data).columns["title"] == ["R&D と 投資"]


def test_mismatched_tags_are_read_with_a_note():
    notes = []
    data = rss("<item><title>一</title><description>上<br>下</description></item>", item("二"))
    table = parse_feed(data, "a.xml", ReadOptions(notify=notes.append))
    assert table.columns["title"] == ["一", "二"]
    assert table.columns["summary"] == ["上 下", ""]
    assert [note.partition(",")[0] for note in notes] == ["a.xml: its XML is malformed"]


def test_people_and_categories_are_passed_over():
    data = rss(item("題", author="a." * 200_000, category="話題", description="本文"))
    columns = parse_feed(data).columns
    assert (columns["title"], columns["summary"]) == (["題"], ["本文"])


def test_a_feed_may_be_empty():
    assert len(parse_feed(rss())) == 0


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
REFUSED = {
    "not RSS or Atom": b"<html><body>Moved</body></html>",
    "empty": b"",
    "cut off": rss(item("one"), item("two"))[:-30],
    "entities": f'<!DOCTYPE rss [<!ENTITY e0 "ha">{LAUGHS}]><rss>&e9;</rss>'.encode(),
    "limit of 10 MB": gzip.compress(b" " * (MAX_BYTES + 1), 1),
    "limit of 50,000 items": rss("<item/>" * 50_001),
    "gzip data is damaged": gzip.compress(rss())[:-9],
    "--encoding": rss(item("壊れた文字")).replace("れ".encode(), b"\x81\x20\xff"),
    "no readable item": b"<rss><channel><<</rss>",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_feed_and_the_cause(cause):
    with pytest.raises(FuriwakeError, match=f"Cannot read a.xml: .*{cause}"):
        parse_feed(REFUSED[cause], "a.xml")


def test_a_body_that_is_a_path_is_not_opened(tmp_path):
    (tmp_path / "private.xml").write_bytes(rss(item("秘密")))
    with pytest.raises(FuriwakeError, match="not RSS or Atom"):
        parse_feed(bytes(tmp_path / "private.xml"))


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"])))
def test_escaped_text_survives(text):
    assert strip_markup(f"<p>{escape(text)}</p>") == one_line(text)


@given(
    st.integers(0, len(RSS_2)),
    st.lists(st.sampled_from([*"<>&\"'/\0", "&#xD800;", "&#99999999999;", "<![", "<item>", "]]>"])),
)
def test_damage_gives_clean_text_or_a_refusal(place, pieces):
    try:
        table = parse_feed((RSS_2[:place] + "".join(pieces) + RSS_2[place:]).encode())
    except FuriwakeError as error:
        assert str(error).startswith("Cannot read standard input: ")
    else:
        assert all(cell == one_line(cell) for cells in table.columns.values() for cell in cells)


def test_the_sample_feed_is_sound():
    notes = []
    sample = Path(__file__).parents[2] / "examples" / "feed.xml"
    table = read_feed(sample, ReadOptions(notify=notes.append))
    assert len(set(table.columns["link"])) == 18
    assert all(all(cells) for cells in table.columns.values())
    assert not notes
