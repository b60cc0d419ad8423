import csv
import signal
import string
import subprocess
import sys
import threading

import openpyxl
import pytest
from sites.search_servers import COMPANIES, NO_CREDIT

from furiwake import sites
from furiwake.errors import FuriwakeError
from furiwake.sites.choice import choose
from furiwake.sites.messages import MESSAGES
from furiwake.sites.results import Result, Search
from furiwake.tables import ReadOptions

NAMES = list(COMPANIES)
HOMES = [f"https://www.{host}/" for host in COMPANIES.values()]


@pytest.fixture
def names_file(tmp_path):
    path = tmp_path / "names.csv"
    path.write_text("\n".join(["取引先名", *NAMES]), encoding="cp932")
    return path


def column(path, name):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def test_every_row_and_column_is_kept_and_a_repeated_name_is_searched_once(serve, find, tmp_path):
    rows = [
        ["コード", "会社名", "所在地", "status"],
        ["001", NAMES[0], "東京都港区芝1-1", "=1+1"],
        ["002", None, None, "休眠"],
        ["003", "㈱青葉電機", "東京都港区芝2-2", None],
        ["004", "長" * 201, None, None],
    ]
    with (tmp_path / "list.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    server = serve()
    find(server, tmp_path / "list.csv", output=tmp_path / "out.xlsx")
    header, *written = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert [[cell or None for cell in row[:4]] for row in (header, *written)] == rows
    assert header[4:7] == ("official_url", "probability", "status_new")
    assert [row[4] for row in written] == [HOMES[0], None, HOMES[0], None]
    assert [row[6] for row in written] == ["found", "not_searched", "found", "not_searched"]
    assert server.queries == ["株式会社青葉電機 東京都港区"]


def test_a_dry_run_counts_and_limit_caps_the_new_searches(serve, find, tmp_path, monkeypatch):
    server, said = serve(), []
    options = ReadOptions(notify=said.append)
    assert find(server, NAMES, limit=2).counts["not_searched"] == 3
    assert find(server, NAMES, limit=1).counts["found"] == 3
    monkeypatch.delenv("BRAVE_API_KEY")
    find(server, NAMES, dry_run=True, output=tmp_path / "out.csv", options=options)
    assert said[0].startswith("Searches to make with brave: 2 (5 distinct names, 3 already saved")
    assert server.queries == NAMES[:3]
    assert not (tmp_path / "out.csv").exists()


def test_an_old_answer_is_searched_again_only_on_request(serve, find):
    server = serve()
    for max_age in (None, None, 1, 0):
        find(server, NAMES[:1], max_age=max_age)
    assert len(server.queries) == 2


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("output", "missing/out.csv", "does not exist"),
        ("output", "out.docx", "format"),
        ("output", "names.csv", "also an input"),
        ("cache", "names.csv", "--cache"),
    ],
)
def test_nothing_is_paid_for_that_cannot_be_kept(serve, find, names_file, option, value, message):
    server = serve()
    with pytest.raises(FuriwakeError, match=message):
        find(server, names_file, **{option: names_file.parent / value})
    assert server.queries == []


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C reaches a whole console on Windows")
def test_ctrl_c_writes_what_is_done(serve, find, tmp_path):
    server = serve()

    def interrupt_the_second(query, number):
        if number == 2:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            return 500, ""
        return None

    server.trouble = interrupt_the_second
    # A shell starts background jobs with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        found = find(server, NAMES[:3], output=tmp_path / "out.csv")
    finally:
        signal.signal(signal.SIGINT, before)
    assert found.problem.startswith("Interrupted.")
    assert column(tmp_path / "out.csv", "status") == ["found", "not_searched", "not_searched"]


def test_the_name_column_can_be_chosen(serve, find):
    rows = [{"相手": NAMES[0]}]
    with pytest.raises(FuriwakeError, match=r"相手.*--name"):
        find(serve(), rows)
    assert find(serve(), rows, name_column="相手").table.columns["official_url"] == HOMES[:1]


def test_an_unknown_service_is_refused():
    with pytest.raises(FuriwakeError, match="brave, serpapi, serper, searxng"):
        sites.find(NAMES, "bing", dry_run=True)


def test_a_killed_run_resumes_without_repeating_a_finished_search(serve, cli, names_file, tmp_path):
    server, reached, release = serve(), threading.Event(), threading.Event()

    def hang_on_the_third(query, number):
        if number == 3:
            reached.set()
            release.wait(60)

    server.trouble = hang_on_the_third
    out = tmp_path / "out.csv"
    command = ["sites", "find", names_file, "--provider", "brave", "--endpoint", server.url]
    command += ["-o", out]
    with subprocess.Popen([sys.executable, "-m", "furiwake", *command]) as process:
        arrived = reached.wait(60)
        process.kill()
    release.set()
    assert arrived
    assert not out.exists()
    assert "brave: 3 (" in cli(*command).stderr
    assert column(out, "official_url") == HOMES
    assert server.queries == [*NAMES[:3], *NAMES[2:]]


def test_spent_credit_writes_what_is_done_and_says_so_in_japanese(serve, cli, names_file, tmp_path):
    server, out = serve("serper"), tmp_path / "out.csv"
    server.trouble = lambda query, number: NO_CREDIT["serper"] if number > 2 else None
    arguments = [names_file, "--provider", "serper", "--endpoint", server.url, "-o", out]
    result = cli("sites", "find", *arguments, ok=False, env={"LC_ALL": "", "LANG": "ja_JP.UTF-8"})
    assert "5 回検索します" in result.stderr
    assert "使い切りました" in result.stderr
    assert column(out, "status") == ["found", "found", "failed", "not_searched", "not_searched"]


def test_both_languages_of_a_message_take_the_same_values():
    for english, japanese in MESSAGES.values():
        fields = [
            {f for _, f, _, _ in string.Formatter().parse(t) if f} for t in (english, japanese)
        ]
        assert fields[0] == fields[1]


def choice(name, *candidates):
    results = [Result("", url) for url, _ in candidates]
    return choose(Search(name, "", results), [probability for _, probability in candidates])


@pytest.mark.parametrize(
    ("name", "url", "home"),
    [
        ("青葉電機", "https://www.aoba.co.jp/denki/about.html?x=1", "https://www.aoba.co.jp/"),
        ("青葉電機", "https://www.tjk-inc.jp/company/", "https://www.tjk-inc.jp/"),
        ("青葉電機", "https://aoba.jimdofree.com/about/", "https://aoba.jimdofree.com/"),
        ("青葉電機", "https://sites.google.com/view/Aoba/a", "https://sites.google.com/view/Aoba/"),
        ("青葉電機", "http://www2.example.ne.jp/~aoba/a.html", "http://www2.example.ne.jp/~aoba/"),
        ("府中市", "https://www.city.fuchu.tokyo.jp/a/b.html", "https://www.city.fuchu.tokyo.jp/"),
        (
            "青葉大学病院",
            "https://www.aoba-u.ac.jp/hospital/a/",
            "https://www.aoba-u.ac.jp/hospital/",
        ),
        (
            "神戸地方検察庁",
            "http://www.kensatsu.go.jp/kakuchou/kobe/kobe.shtml",
            "http://www.kensatsu.go.jp/kakuchou/kobe/",
        ),
        (
            "青葉市立郷土資料館",
            "https://city.aoba.lg.jp/12/3.html",
            "https://city.aoba.lg.jp/12/3.html",
        ),
    ],
)
def test_the_official_url_is_the_home_page(name, url, home):
    assert choice(name, (url, 0.9)).official_url == home


def test_doubt_or_a_close_rival_asks_for_review():
    own, rival = "https://aoba.co.jp/", "https://aoba-denki.jp/"
    assert choice("青葉電機", (own, 0.95), (own + "about/", 0.9), (rival, 0.1))[2:5:2] == (
        "found",
        rival,
    )
    assert choice("青葉電機", (own, 0.95), (rival, 0.9)).status == "review"
    assert choice("青葉電機", (own, 0.6)).status == "review"
    assert choice("青葉電機", (own, 0.1))[:5:2] == (None, "none", own)
    assert choice("青葉電機", ("javascript:alert(1)", 0.99)).status == "none"


@pytest.mark.parametrize("side", ["https://aoba-recruit.jp/", "https://recruit.aoba.co.jp/"])
def test_the_main_site_is_preferred_to_a_recruiting_site(side):
    chosen = choice("青葉電機", (side, 0.97), ("https://www.aoba.co.jp/about/", 0.9))
    assert (chosen.official_url, chosen.status) == ("https://www.aoba.co.jp/", "found")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_blank_rows_stay_so_that_the_result_pastes_back_in_line(serve, find, tmp_path, suffix):
    rows = [["会社名", "備考"], [NAMES[0], "a"], [], [], [NAMES[1], "b"]]
    path = tmp_path / f"list{suffix}"
    if suffix == ".csv":
        path.write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    find(serve(), path, output=tmp_path / "out.csv")
    assert column(tmp_path / "out.csv", "official_url") == [HOMES[0], "", "", HOMES[1]]
