import json
import logging
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sites.search_servers import BAD_KEY, COMPANIES, KEY, NO_CREDIT, PATHS, answer, brave_error

from furiwake import sites
from furiwake.errors import FuriwakeError
from furiwake.sites.search import client
from furiwake.sites.search.queries import query_for, subject_of
from furiwake.sites.search.saved import SavedAnswers
from furiwake.sites.search.services import SERVICES, Hit

NAMES = list(COMPANIES)


def statuses(found):
    return found.table.columns["status"]


@pytest.mark.parametrize("service", PATHS)
def test_each_service_finds_a_site_or_none(serve, find, service):
    found = find(serve(service), [NAMES[0], "有限会社無名", "該当なし"])
    assert statuses(found) == ["found", "none", "none"]
    assert found.table.columns["official_url"] == ["https://www.aoba-denki.co.jp/", None, None]
    assert found.problem is None


@pytest.mark.parametrize(
    ("service", "fields"),
    [
        ("brave", {"country": "JP", "search_lang": "jp"}),
        ("serpapi", {"gl": "jp", "hl": "ja"}),
        ("serper", {"gl": "jp", "hl": "ja"}),
        ("searxng", {"format": "json"}),
    ],
)
def test_requests_ask_for_japanese_results(serve, find, service, fields):
    server = serve(service)
    find(server, NAMES[:1], endpoint=server.url + PATHS[service])
    assert server.fields.items() >= fields.items()


@pytest.mark.parametrize(
    ("service", "reply", "advice"),
    [(s, r, "settings.yml" if s == "searxng" else "_API_KEY") for s, r in BAD_KEY.items()]
    + [(service, reply, "no searches left") for service, reply in NO_CREDIT.items()]
    + [("serper", (429, {}, {"Retry-After": "3600"}), "limiting")]
    + [("brave", (302, "", {"Location": "/elsewhere"}), "--endpoint")],
)
def test_a_lasting_refusal_stops_the_run_at_once(serve, find, service, reply, advice):
    server = serve(service)
    server.trouble = lambda query, number: reply if number > 1 else None
    found = find(server, NAMES[:4])
    assert statuses(found) == ["found", "failed", "not_searched", "not_searched"]
    assert len(server.queries) == 2
    assert advice in found.problem


@pytest.mark.parametrize(
    ("service", "reply"),
    [
        ("brave", brave_error(429, "RATE_LIMITED")),
        ("brave", (200, "<html>a proxy's page</html>")),
        ("serpapi", (503, {"error": "We couldn't get valid results for this search."})),
        ("serpapi", (429, {"error": "You are exceeding your hourly throughput limit."})),
        ("serper", (500, "")),
        ("searxng", (200, {"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]})),
    ],
)
def test_a_passing_fault_is_retried_and_never_means_none(serve, find, service, reply):
    server = serve(service)
    server.trouble = lambda query, number: reply if number != 3 else None
    found = find(server, NAMES[:2])
    assert statuses(found) == ["found", "failed"]
    assert found.problem

    server.trouble = lambda query, number: None
    server.queries.clear()
    assert statuses(find(server, NAMES[:2])) == ["found", "found"]
    assert server.queries == NAMES[1:2]


def test_one_failure_spares_the_rest_but_a_dead_service_ends_the_run(serve, find):
    server = serve()
    server.trouble = lambda query, number: (500, "") if query == NAMES[0] else None
    assert statuses(find(server, NAMES[:2])) == ["failed", "found"]
    dead = serve()
    dead.trouble = lambda query, number: (500, "")
    assert statuses(find(dead, NAMES)) == ["failed"] * 3 + ["not_searched"] * 2


@pytest.mark.parametrize(
    "reply",
    [
        (429, {}, {"Retry-After": "7"}),
        (429, {}, {"X-RateLimit-Remaining": "0, 1500", "X-RateLimit-Reset": "7, 90000"}),
        (200, answer("brave", "", []), {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "7"}),
    ],
)
def test_the_wait_that_a_service_asks_for_is_kept(serve, find, monkeypatch, reply):
    pauses = []
    clock = SimpleNamespace(sleep=pauses.append, monotonic=lambda: sum(pauses), time=time.time)
    monkeypatch.setattr(client, "time", clock)
    server = serve()
    server.trouble = lambda query, number: reply if number == 1 else None
    find(server, NAMES[:3], rate=2)
    assert pauses[:2] == [0, 7]
    assert min(pauses[1:]) >= 0.5


@pytest.mark.parametrize("service", ["brave", "serpapi", "serper"])
def test_the_key_reaches_no_log_message_or_file(serve, find, tmp_path, caplog, service):
    server = serve(service)
    server.trouble = lambda query, number: (401, {"error": f"Bad {KEY}"}) if number > 1 else None
    with caplog.at_level(logging.DEBUG):
        found = find(server, NAMES[:2], output=tmp_path / "out.csv")
    files = [path.read_text("utf-8") for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) == 2
    assert "HTTP Request" in caplog.text
    assert "s3cret" not in "".join([caplog.text, found.problem, *files])


@pytest.mark.parametrize("key", ["", "ｓ３ｃｒｅｔ", "s3\ncret"])
def test_a_missing_or_mistyped_key_is_refused_before_any_search(serve, find, monkeypatch, key):
    monkeypatch.setenv("SERPER_API_KEY", key)
    server = serve("serper")
    with pytest.raises(FuriwakeError, match="SERPER_API_KEY"):
        find(server, NAMES)
    assert server.queries == []


def test_markup_is_taken_out_of_snippets():
    body = answer("brave", "q", [("A&amp;B", "https://a.jp/?x=1&copy=2", "<strong>A</strong> 1<2")])
    assert SERVICES["brave"].hits(body) == [Hit("A&B", "https://a.jp/?x=1&copy=2", "A 1<2")]


@pytest.mark.parametrize(
    "item",
    [
        {"link": "https://www.google.com/url?q=https%3A%2F%2Faoba.jp%2Fcompany&sa=U"},
        {"link": "/goto?url=CAES", "displayed_link": "https://aoba.jp › company › outl..."},
    ],
)
def test_a_google_redirect_gives_way_to_its_target(item):
    assert SERVICES["serpapi"].url(item) == "https://aoba.jp/company"


KEYS_SEEN = st.sampled_from(["web", "results", "organic", "error", "code", "url", "link", "title"])
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS_SEEN, inner, max_size=3),
)


@given(ANY_JSON)
def test_any_json_is_either_trouble_or_text_hits(body):
    for service in SERVICES.values():
        if service.trouble(200, body) is None:
            assert all(isinstance(field, str) for hit in service.hits(body) for field in hit)


@pytest.mark.parametrize(
    ("name", "address", "query"),
    [
        ("㈱ｱｵﾊﾞ", "〒183-8703 東京都府中市宮西町2-24", "株式会社アオバ 東京都府中市"),
        ("府中市", "広島県府中市府川町315", "府中市 広島県"),
        ("丸伸", "三重県四日市市諏訪町1", "丸伸 三重県四日市市"),
        ('!g "A" -B site:x OR C&D', "", "g A B site x or C&D"),
        ("－", "東京都港区", ""),
    ],
)
def test_a_query_is_the_name_and_the_town_and_never_an_operator(name, address, query):
    assert query_for(name, address) == query


def test_a_saved_query_gives_back_its_name_and_address():
    assert subject_of("株式会社 青葉 東京都府中市 公式サイト") == ("株式会社 青葉", "東京都府中市")
    assert subject_of("医療法人 木村歯科") == ("医療法人 木村歯科", "")
    assert subject_of("株式会社 木村") == ("株式会社 木村", "")


def test_saved_answers_carry_a_version(serve, find, tmp_path):
    server = serve()
    find(server, NAMES[:1])
    (path,) = (tmp_path / "searches").rglob("*.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"version": 2}))
    with pytest.raises(FuriwakeError, match="newer furiwake"):
        find(server, NAMES[:1])
    path.write_text('{"format": "furi')
    assert statuses(find(server, NAMES[:1])) == ["found"]
    assert len(server.queries) == 2


def test_an_answer_saved_in_version_1_is_found_and_read():
    folder = Path(__file__).with_name("searches_v1")
    saved = SavedAnswers(folder, "brave", "http://127.0.0.1:8080/res/v1/web/search", None)
    home = "https://www.aoba-denki.co.jp/"
    assert saved.get("株式会社青葉電機 東京都府中市") == [
        ("株式会社青葉電機", home, "制御盤の設計")
    ]
    assert sites.load().predict(folder)["predicted"] == [1]


@pytest.mark.parametrize("placeholder", ["不明", "同上", "＃Ｎ／Ａ", "-"])
def test_a_placeholder_is_not_searched_for_as_an_address(placeholder):
    assert query_for("青葉電機", placeholder) == "青葉電機"
