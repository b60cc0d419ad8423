import asyncio
import gzip
from threading import Barrier

import pytest
from feeds.publisher import endless, item, reply, rss, silent

from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import shown
from furiwake.feeds.fetching import fetch_all
from furiwake.feeds.limits import MAX_BYTES
from furiwake.feeds.parsing import read_feed

OK = b"HTTP/1.1 200 OK\r\n"
FEED = rss(item("見出し", link="story"))


def test_a_redirected_gzipped_feed_resolves_links_where_it_ended(publisher):
    publisher.serve("/new/feed", reply(gzip.compress(FEED), Content_Encoding="gzip"))
    url = publisher.serve("/old", reply(status=301, Location="/new/feed"))
    assert read_feed(url).columns["link"] == [url.replace("/old", "/new/story")]


def test_reading_works_inside_an_event_loop_as_in_a_notebook(publisher):
    async def cell():
        return read_feed(publisher.serve("/", FEED))

    assert asyncio.run(cell()).columns["title"] == ["見出し"]


@pytest.mark.parametrize(
    "page",
    [silent, endless(OK + b"\r\n", b" ", 0.02), endless(OK + b"X-Drip: ", b"x", 0.02)],
    ids=["silent", "dripping body", "dripping header"],
)
def test_the_time_limit_covers_the_whole_answer(publisher, page):
    [pending] = fetch_all([(publisher.serve("/", page), {})], timeout=0.3)
    with pytest.raises(FuriwakeError, match=r"within 0\.3 seconds"):
        pending.result()


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (reply(FEED, status=500), "500 Internal Server Error"),
        (reply(status=304), "304"),
        (reply(FEED, Content_Length=9999), "cut off"),
        (reply(status=302, Location="/"), "redirects"),
        (reply(status=302, Location="http://127.0.0.1:port/"), "malformed"),
        (endless(OK + b"\r\n", b" " * 2**20, 0), "limit of 10 MB"),
        (reply(gzip.compress(bytes(2 * MAX_BYTES), 1), Content_Encoding="gzip"), "limit of 10 MB"),
    ],
)
def test_bad_answers_are_refused(publisher, page, cause):
    with pytest.raises(FuriwakeError, match=cause):
        read_feed(publisher.serve("/", page))


def test_a_redirect_cannot_lead_to_a_file(publisher, tmp_path):
    (tmp_path / "private.xml").write_bytes(FEED)
    page = reply(status=302, Location=(tmp_path / "private.xml").as_uri())
    with pytest.raises(FuriwakeError, match=r"no http\(s\) address"):
        read_feed(publisher.serve("/", page))


def test_a_password_is_not_passed_to_another_server(publisher):
    with type(publisher)() as other:
        url = publisher.serve("/", reply(status=302, Location=other.serve("/", FEED)))
        pending = fetch_all([(url.replace("//", "//name:secret@"), {})])
        download = next(pending)
        other.handle_request()
        assert download.result().data == FEED
    assert publisher.requests[0]["Authorization"] == "Basic bmFtZTpzZWNyZXQ="
    assert "Authorization" not in other.requests[0]


def test_feeds_are_fetched_together(publisher):
    everyone = Barrier(4, timeout=10)

    def once_all_have_asked(request):
        everyone.wait()
        reply(request.path.encode())(request)

    requests = [(publisher.serve(f"/{n}", once_all_have_asked), {}) for n in range(4)]
    assert [each.result().data for each in fetch_all(requests)] == [b"/0", b"/1", b"/2", b"/3"]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://example.com/rss/cat0.xml", "https://example.com/rss/cat0.xml"),
        ("https://example.com/@name/entertainment", "https://example.com/@name/entertainment"),
        ("https://name:secret@example.com:8/a?key=secret#secret", "https://example.com:8/a?..."),
        ("https://name:se/cr#et@example.com/a", "https://example.com/a"),
        ("https://example.com/a1b2c3d4e5f6a7b8/feed", "https://example.com/.../feed"),
        ("https://[secret", "a malformed URL"),
    ],
)
def test_names_leave_out_credentials(url, name):
    assert shown(url) == name
