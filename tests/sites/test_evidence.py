import pytest
from hypothesis import given
from hypothesis import strategies as st

from furiwake.sites.addresses import Address
from furiwake.sites.directories import Directories
from furiwake.sites.evidence import findings
from furiwake.sites.results import Result, Search
from furiwake.sites.urls import parse_url
from furiwake.sites.words import words


def seen(name, url="https://example.com/", title="", address=""):
    (row,) = findings([Search(name, address, [Result(title, url)])], {})
    return {finding.split()[0] for finding in row}


@pytest.mark.parametrize(
    ("name", "host", "likeness"),
    [
        ("株式会社千代田製作所", "chiyoda-seisakusho.co.jp", "whole-name"),
        ("㈱千代田", "tiyoda.co.jp", "whole-name"),
        ("東洋商事(有)", "touyou-shouji.jp", "whole-name"),
        ("東洋商事", "toyoshoji.jp", "whole-name"),
        ("大野建設", "ohno-kensetsu.jp", "whole-name"),
        ("ｸﾞﾘｰﾝｼｽﾃﾑ株式会社", "green-system.com", "whole-name"),
        ("エス・ティ・ケー株式会社", "stk.co.jp", "whole-name"),
        ("府中市", "www.city.fuchu.tokyo.jp", "whole-name"),
        ("青葉電機", "青葉電機.jp".encode("idna").decode(), "whole-name"),
        ("青葉電機", "aoba-denki.jimdofree.com", "whole-name"),
        ("医療法人社団清風会 山田歯科", "yamada-dental.jp", "first-word"),
        ("沖縄電力株式会社", "okiden.co.jp", "abbreviation"),
        ("株式会社名古屋銀行", "meigin.com", "abbreviation"),
        ("東邦樹脂化工株式会社", "tjk-inc.jp", "initials"),
        ("株式会社リニカル", "linical.co.jp", "sounds-alike"),
        ("神戸地方検察庁", "www.kensatsu.go.jp", "later-word"),
        ("山田製作所", "yamada-ramen.jp", "first-word-and-more"),
        ("山田製作所", "job.mynavi.jp", "none"),
    ],
)
def test_a_domain_is_compared_with_the_readings_of_the_name(name, host, likeness):
    assert f"domain:{likeness}" in seen(name, f"https://{host}/")


@pytest.mark.parametrize(
    ("title", "place"),
    [
        ("㈱髙田製作所", "name-only"),
        ("株式会社 高田製作所 公式サイト", "name-only"),
        ("会社概要｜株式会社高田製作所", "name-last"),
        ("<b>高田製作所</b>&nbsp;", "name-only"),
        ("高田製作所 - 精密板金", "name-first"),
        ("板金加工なら高田製作所", "ends-in-name"),
        ("株式会社高田製作所の求人", "something-of-name"),
        ("株式会社高田製作所（大阪府）", "name-then-brackets"),
        ("有限会社高田製作所", "other-form"),
        ("高田製作所株式会社", "other-form"),
        ("新高田製作所", "longer-name"),
        ("高田製作所販売", "longer-name"),
        ("会社概要", "no-name"),
        (" ", "blank"),
    ],
)
def test_the_place_of_the_name_in_a_title(title, place):
    assert f"title:{place}" in seen("株式会社高田製作所", title=title)


@pytest.mark.parametrize(
    ("path", "shape"),
    [
        ("", "home-page"),
        ("/ja/index.html#top", "home-page"),
        ("/?utm_source=x&srsltid=Af12345", "home-page"),
        ("/company/", "shallow"),
        ("/a/b/c/", "deep"),
        ("/c/4100001021873", "id-like"),
        ("/detail.php?id=3", "id-like"),
        ("/wiki/%E5%BA%9C", "encoded-words"),
        ("/a.PDF", "document"),
    ],
)
def test_the_shape_of_a_url(path, shape):
    assert f"url:{shape}" in seen("青葉", f"https://example.com{path}")


def test_hosts_are_one_site_only_if_they_have_one_owner():
    def site(host):
        return parse_url(f"https://{host}/").host.site

    assert site("www.aoba.co.jp") == site("RECRUIT.aoba.co.jp:443") == "aoba.co.jp"
    assert site("city.fuchu.tokyo.jp") != site("city.fuchu.hiroshima.jp")
    assert site("a.jimdofree.com") != site("b.jimdofree.com")
    assert site("sites.google.com/view/a") != site("sites.google.com/view/b")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("〒１８３－８７０３　東京都府中市宮西町２－２４", ("東京都", "府中市", "宮西町")),
        ("京都府京都市中京区寺町通1", ("京都府", "京都市", "寺町通")),
        ("広島県安芸郡府中町大通三丁目5", ("広島県", "府中町", "大通")),
        ("東京都町田市森野2", ("東京都", "町田市", "森野")),
        ("東京都新宿区市谷本村町5", ("東京都", "新宿区", "市谷本村")),
        ("横浜市中区本町6", ("", "横浜市", "本町")),
        ("広島", ("広島県", "", "")),
    ],
)
def test_an_address_is_split(text, parts):
    assert Address.parse(text) == parts


def test_rank_and_address_count_only_when_given():
    assert not any(
        finding.startswith(("rank", "address")) for finding in seen("青葉", title="東京都")
    )
    assert "address:elsewhere" in seen("青葉", title="東京都の青葉", address="京都府京都市")
    (row,) = findings([Search("青葉", "", [Result("", "https://a.jp/", rank=1)])], {})
    assert "rank:first" in row


def test_a_name_never_teaches_the_directories_that_it_is_judged_by():
    def search(name, *hosts):
        return Search(name, "", [Result("t", f"https://{host}/", label=0) for host in hosts])

    searches = [
        search("青葉", "both.jp", "one.jp"),
        search("㈱青葉", "one.jp"),
        search("白鳥", "both.jp"),
    ]
    directories = Directories(searches)
    assert directories.counts() == {"both.jp": 2, "one.jp": 1}
    assert directories.unseen_by(searches[0]) == {"both.jp": 1, "one.jp": 0}


def test_the_words_recipe_as_published():
    url = "http://www.kensatsu.go.jp/kakuchou/kobe/kobe.shtml"
    result = Result("神戸地方検察庁の案内（２０２４）", url, "大阪から電車で。\0神戸地方検察庁")
    expected = "法人名 案内 固有名詞 電車 法人名 kensatsu go jp kakuchou kobe kobe shtml"
    assert words(Search("神戸地方検察庁", "", [result])) == [expected.split()]


PIECES = "株式会社 (株) 医療法人 会 青葉 ・ | の エス ー 市 東京都 𠮷"
PIECES += " https:// xn-- . / ? @ : ~ % a 1 \0 \ud800 \t \n"
TEXT = st.text(max_size=8) | st.lists(st.sampled_from([*PIECES.split(" "), " "]), max_size=8).map(
    "".join
)


@given(TEXT.filter(str.strip), TEXT, st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=1, max_size=3))
def test_any_text_gives_one_row_of_evidence_a_result(name, address, rows):
    search = Search(name, address, [Result(*row) for row in rows])
    forwards = findings([search], {})
    assert len(forwards) == len(words(search)) == len(rows)
    assert findings([search._replace(results=search.results[::-1])], {}) == forwards[::-1]


@pytest.mark.parametrize(
    ("title", "urls", "is_read"),
    [
        ("青葉電機の求人", ["unlike.jp/c/1234"], False),
        ("青葉電機の求人", ["unlike.jp/c/1234", "unlike.jp/"], True),
        ("お知らせ | 青葉電機株式会社", ["unlike.jp/c/1234"], True),
        ("", ["unlike.jp/c/1234"], True),
        ("沿革", ["unlike.jp/enkaku/"], True),
        ("お知らせ", ["aoba.jp/c/1234"], True),
        ("お知らせ", ["unlike.go.jp/c/1234"], True),
        ("お知らせ", ["unlike.jimdofree.com/c/1234"], True),
    ],
)
def test_a_page_is_read_if_anything_ties_it_to_the_name(title, urls, is_read):
    results = [Result(title, f"https://{url}") for url in urls]
    row = findings([Search("青葉電機株式会社", "", results)], {})[0]
    assert any(finding.startswith("title:") for finding in row) == is_read


@pytest.mark.parametrize(("name", "listed"), [("酒田警察署", False), ("酒田電機株式会社", True)])
def test_a_prefectures_site_is_no_directory_to_its_offices(name, listed):
    search = Search(name, "", [Result(name, "https://www.pref.yamagata.jp/1234.html")])
    (row,) = findings([search], {"pref.yamagata.jp": 5})
    assert any(finding.startswith("site:known-directory") for finding in row) == listed


@pytest.mark.parametrize("title", ["鳴門市立北中学校", "徳島市立北小学校"])
def test_a_sibling_school_is_another_body(title):
    assert "title:names-another-body" in seen("鳴門市立北小学校", title=title)
