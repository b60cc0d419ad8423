import json
import random
import re

import pytest

import furiwake
from furiwake.evaluation.comparison import Comparison
from furiwake.evaluation.mistakes import Mistakes
from furiwake.evaluation.report import check_report, write_report
from furiwake.evaluation.review import Review
from furiwake.files import DataFiles

MARKUP = "</script><!--<img src=x onerror=alert(1)>{count}\ud800\0"
LABEL = '"><img src=y>{0}'
ROWS = [
    *[("野球の試合", "運動", "運動")] * 6,
    ("ｻｯｶｰと野球、そして株価", LABEL, LABEL),
    (f"野球 {MARKUP}{'w' * 300}", LABEL, MARKUP),
    ("株価の話", LABEL, "運動"),
    ("", "運動", "運動"),
]


def report_on(folder, model, rows, language=None):
    lines = (json.dumps({"text": text, "label": label, "old": old}) for text, label, old in rows)
    (data := folder / "data.jsonl").write_text("\n".join(lines))
    review = Review(mistakes=Mistakes(), comparison=Comparison.against("old"))
    review.test(model, DataFiles([str(data)]))
    write_report(path := folder / "report.html", review, str(folder / "m"), [str(data)], language)
    return path


@pytest.fixture(scope="module")
def model():
    return furiwake.train(["野球とサッカー", "株価と為替"], ["運動", LABEL], method="multinomial")


@pytest.fixture
def show(browser):
    """Open a report, and afterwards check that it fits, and fetched and logged nothing."""
    page, events = browser.new_page(), []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: events.append(request.url))

    def opened(path, width=1200):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield opened
    assert events == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.close()


@pytest.mark.parametrize("width", [1200, 340])
def test_cells_open_their_mistakes_and_markup_stays_text(show, model, tmp_path, width):
    page = show(path := report_on(tmp_path, model, ROWS), width)
    assert page.get_attribute("html", "lang") == "ja"
    assert page.inner_text("#accuracy b") == page.inner_text("#baseline b") == "70.0%"
    assert "39.7%–89.2%" in page.inner_text("#accuracy")
    page.get_by_title("運動 → 回答なし: 1").click()
    assert "文書が空です" in page.inner_text("#mistakes")
    page.get_by_title(f"{LABEL} → 運動: 2").press("Enter")
    card = page.locator("#mistakes article", has_text="row 7")
    assert card.locator(".text .for").all_inner_texts() == ["ｻｯｶｰと野球"]
    assert card.locator(".text .opposed").all_inner_texts() == ["株価"]
    assert "<img src=x onerror=alert(1)>{count}" in page.inner_text("#mistakes")
    page.get_by_text("どちらも別々の誤り").click()
    assert "</script><!--<img" in page.inner_text("#against")
    assert page.locator("img").count() == 0
    assert tmp_path.name not in path.read_text("utf-8")


def test_the_slider_gives_an_option_and_the_table_sorts(show, model, tmp_path):
    page = show(report_on(tmp_path, model, ROWS, "en"))
    page.get_by_role("slider").fill("35")
    assert page.inner_text("#option") == "--min-probability 0.35"
    assert page.inner_text(".chosen").split() == ["0.35", "90.0%", "77.8%", "2"]
    assert page.locator("#calibration circle").count() >= 1
    for expected in ([LABEL, "運動"], ["運動", LABEL]):
        page.get_by_role("button", name="Recall").click()
        assert page.locator("#labels tbody th").all_inner_texts() == expected
    rates = re.findall(r"[\d.]+%", page.locator("#labels tbody tr").first.inner_text())
    assert rates == ["75.0%", "85.7%", "80.0%"]


@pytest.mark.parametrize(
    ("text", "notice"), [("野球", "There are no mistakes"), ("zzz", "knows nothing")]
)
def test_all_right_or_no_answer_at_all(show, model, tmp_path, text, notice):
    page = show(report_on(tmp_path, model, [(text, "運動", "運動")]))
    assert notice in page.inner_text("#mistakes")


def test_200_labels_and_100_000_documents(show, tmp_path):
    rng, labels = random.Random(0), [f"label {n:03}" for n in range(200)]
    words = [f"w{n}" for n in range(200)]
    model = furiwake.train(words * 2, labels * 2, method="multinomial", analyzer="whitespace")
    pairs = [(n % 200, rng.randrange(200) if n % 7 == 0 else n % 200) for n in range(99_950)]
    rows = [(words[said], labels[true], labels[true]) for true, said in pairs + [(190, 150)] * 50]
    page = show(path := report_on(tmp_path, model, rows))
    assert path.stat().st_size < 2_000_000
    assert "100,000 documents, 200 labels" in page.inner_text("body > header")
    assert page.locator("#mistakes h3 bdi").all_inner_texts() == ["label 190", "label 150"]
    assert page.locator("#mistakes article").count() == 25
    cell, frame = (page.locator(s).bounding_box() for s in ("#cells [aria-current]", "#heat"))
    assert frame["x"] < cell["x"] < frame["x"] + frame["width"]
    assert frame["y"] < cell["y"] < frame["y"] + frame["height"]
    page.locator("#commonest button").nth(1).click()
    assert page.inner_text("#mistakes mark >> nth=0").startswith("w")
    assert page.locator("#mistakes article").count() < 25


def test_a_report_replaces_only_a_page(tmp_path):
    (path := tmp_path / "first.csv").touch()
    with pytest.raises(furiwake.FuriwakeError, match="would replace"):
        check_report(path, None)
