"""The bundled model on cases that simple rules get wrong. None of these names is trained on."""

from pathlib import Path

import pytest

from furiwake import sites
from furiwake.sites.choice import POSSIBLE
from furiwake.sites.names import Name
from furiwake.sites.rows import read_results
from furiwake.sites.urls import parse_url
from furiwake.tables import ReadOptions

# A line is: own or other, the URL, the title.
CASES = {
    "a registry page titled with the exact name": """株式会社杉浦計器
        own https://www.sugiura-keiki.co.jp/ 圧力計・温度計の杉浦計器
        other https://kaisha-daicho.jp/corp/5180301012345 株式会社杉浦計器""",
    "a directory that the model has never seen": """株式会社杉浦計器
        other https://kojo-zukan.jp/makers/sugiura-keiki/ 株式会社杉浦計器の会社情報｜工場図鑑
        other https://shigotaro.com/c/88213 株式会社杉浦計器 | シゴタロ""",
    "a namesake": """株式会社杉浦計器
        own https://www.sugiura-keiki.co.jp/ 株式会社杉浦計器
        other https://sugiura-meter.com/ 有限会社杉浦計器""",
    "a longer name that contains it": """真鍋電装株式会社
        own https://www.manabe-denso.co.jp/ 真鍋電装株式会社
        other https://www.manabe-service.jp/ 真鍋電装サービス株式会社""",
    "an own page titled only 会社概要": """真鍋電装株式会社
        own https://www.manabe-denso.co.jp/company.html 会社概要
        other https://www.hoshino-koki.co.jp/company.html 会社概要""",
    "a site builder's subdomain": """有限会社柿沼造園
        own https://kakinuma-zouen.jimdofree.com/ 有限会社柿沼造園
        other https://niwashi-tanaka.jimdofree.com/links/ リンク集 - 庭師たなか""",
    "a hospital under its university's host": """陸奥医科大学附属病院
        own https://www.mutsu-med.ac.jp/hospital/ 陸奥医科大学附属病院
        own https://www.mutsu-med.ac.jp/hospital/access/ 交通アクセス｜陸奥医科大学附属病院
        other https://www.mutsu-med.ac.jp/ 陸奥医科大学
        other https://byoin-sagasu.jp/h/20417 陸奥医科大学附属病院の口コミ・評判""",
    "sibling offices on one host": """鳥取地方検察庁
        own https://www.kensatsu.go.jp/kakuchou/tottori/index.html 鳥取地方検察庁
        other https://www.kensatsu.go.jp/kakuchou/matsue/index.html 松江地方検察庁
        other https://ja.wikipedia.org/wiki/%E9%B3%A5%E5%8F%96 鳥取地方検察庁 - Wikipedia""",
    "a separate recruiting domain": """真鍋電装株式会社
        own https://www.manabe-denso.co.jp/ 真鍋電装株式会社
        own https://manabe-denso-recruit.jp/ 真鍋電装株式会社 採用サイト
        other https://job.mynavi.jp/27/pc/search/corp1234/ 真鍋電装(株)の新卒採用・会社概要""",
    "no official site at all": """有限会社柿沼造園
        other https://houjin.jp/c/4060002012345 有限会社柿沼造園(栃木県佐野市)の企業詳細
        other https://www.mapion.co.jp/phonebook/M26006/2093/ 柿沼造園（佐野市）の電話番号・地図
        other https://www.sano-niwa.or.jp/member/ 会員一覧｜佐野造園組合
        other https://www.kakinuma-shika.com/ かきぬま歯科クリニック""",
    "an office alone, deep in its ministry's host": """神戸地方検察庁
        own http://www.kensatsu.go.jp/kakuchou/kobe/kobe.shtml 神戸地方検察庁""",
}


def rows_of(case):
    name, *lines = (line.strip() for line in case.splitlines())
    return [
        {"comp_name": name, "url": url, "title": title, "label": int(label == "own")}
        for label, url, title in (line.split(" ", 2) for line in lines)
    ]


@pytest.mark.parametrize("case", CASES)
def test_hard_case(case):
    rows = rows_of(CASES[case])
    assert sites.load().predict(rows)["predicted"] == [row["label"] for row in rows]


@pytest.mark.parametrize(
    ("address", "expected"), [("東京都府中市", [1, 0]), ("広島県府中市", [0, 1])]
)
def test_the_address_tells_two_cities_apart(address, expected):
    rows = [
        {"会社名": "府中市", "住所": address, "タイトル": "府中市ホームページ", "URL": url}
        for url in ("https://www.city.fuchu.tokyo.jp/", "https://www.city.fuchu.hiroshima.jp/")
    ]
    assert sites.load().predict(rows)["predicted"] == expected


def test_the_hard_cases_are_new_to_the_model():
    folder = Path(__file__).parents[2] / "training" / "sites" / "results"
    names = read_results([folder], ReadOptions()).columns["comp_name"]
    trained = {Name.parse(name).identity for name in set(names)}
    assert not trained & {Name.parse(case.split("\n")[0]).identity for case in CASES.values()}
    for row in rows_of(CASES["a directory that the model has never seen"]):
        assert parse_url(row["url"]).host.site not in sites.load().directories


def test_the_own_url_is_chosen_for_real_names(data_folder):
    scores = sites.evaluate(data_folder / "sites" / "url_choice.jsonl.gz").to_dict()
    assert scores["top_pick_accuracy"] >= 0.94


def test_the_recipe_learns_from_real_results_in_other_languages(data_folder):
    offices = data_folder / "sites" / "statistics_offices.jsonl.gz"
    assert sites.cross_validate(offices, folds=14).to_dict()["f1"] >= 0.75


def probability(name, title, url):
    rows = [{"comp_name": name, "title": title, "url": url}]
    return sites.load().predict(rows)["probability"][0]


@pytest.mark.parametrize("path", ["company/", "about/outline.html", "company_profile.html"])
def test_a_standard_page_is_own_though_the_domain_is_a_trade_name(path):
    title = "株式会社早川鈑金 | 会社概要"
    assert probability("株式会社早川鈑金", title, f"https://laser-kako.jp/{path}") > 0.5
    assert probability("株式会社早川鈑金", title, "https://laser-kako.jp/company/4123/") < 0.5


@pytest.mark.parametrize("path", ["c/1234567", "shop/hayakawa", "a/b/c/", "%E6%97%A9", "a.pdf"])
def test_a_page_left_unread_is_too_unlikely_to_ask_for_review(path):
    assert probability("株式会社早川鈑金", "早川鈑金の求人", f"https://unseen.jp/{path}") < POSSIBLE
