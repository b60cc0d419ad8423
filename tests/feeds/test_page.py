from html import escape
from urllib.parse import unquote

import pytest
from feeds.publisher import FOOD, SPORT, item, rss, story, titles

from furiwake.feeds import route

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
ATTACK = "</script><script>document.title='taken'</script><img src=x onerror=alert(1)>"
LABEL = '"><i>経済</i>'


@pytest.fixture(scope="module")
def site(teach, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    feed = rss(
        story(SPORT, 2),
        story(f"{FOOD} {'w' * 200}", 3),
        item(f"{SPORT} {ATTACK}", link="javascript:alert(1)", description=escape(ATTACK)),
        item("が", link='https://example.com/"onclick="alert(1)'),
    )
    (folder / "feed.xml").write_bytes(feed)
    route([folder / "feed.xml"], folder / "site", teach("スポーツ", "グルメ", LABEL))
    return folder / "site"


@pytest.fixture
def visit(browser, site):
    """Open the page from file://, and afterwards check that it asked for nothing else."""
    url = (site / "index.html").as_uri()
    pages, requests, faults = [], [], []

    def open_page(fragment="", **device):
        pages.append(page := browser.new_page(**device))
        page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(url + fragment)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert set(requests) == {url}
    assert faults == []


def showing(page):
    return page.get_by_role("tabpanel").get_attribute("aria-label")


def test_tabs_follow_clicks_keys_and_the_address(visit, site):
    page = visit()
    assert page.locator("[role=tab] bdi").all_inner_texts() == [
        LABEL,
        "グルメ",
        "スポーツ",
        "未分類",
    ]
    assert showing(page) == "グルメ", "the first channel that has news"
    page.get_by_role("tab", name="スポーツ").click()
    assert page.get_by_role("heading", level=3).all_inner_texts() == titles(site)["スポーツ"]
    assert unquote(page.get_by_role("link", name="Atom").get_attribute("href")) == "スポーツ.xml"
    page.reload()
    assert showing(page) == "スポーツ"
    page.get_by_role("tab", selected=True).press("ArrowRight")
    assert showing(page) == "未分類"
    assert "候補" in page.get_by_role("tabpanel").inner_text()


def test_feed_text_and_labels_stay_text(visit):
    page = visit("#スポーツ")
    hostile = page.get_by_role("article").first
    assert hostile.locator("h3").inner_text() == f"{SPORT} {ATTACK}"
    assert hostile.locator("p").inner_text() == ATTACK
    assert hostile.locator("a").count() == 0
    assert page.locator("img, i, main script, [onclick]").count() == 0
    protocols = page.locator("article a").evaluate_all("links => links.map(a => a.protocol)")
    assert protocols == ["https:"] * 3


def test_a_phone_gets_a_fitting_page_local_times_and_swipes(visit):
    page = visit(**PHONE, timezone_id="Europe/Paris")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert all(tab.bounding_box()["height"] >= 44 for tab in page.get_by_role("tab").all())
    assert page.get_by_role("article").locator("time").inner_text() == "2024/01/03 1:00"
    for event, points, x in [("touchstart", "touches", 300), ("touchend", "changedTouches", 100)]:
        touch = {"identifier": 0, "clientX": x, "clientY": 300}
        page.locator("main").dispatch_event(event, {points: [touch]})
    assert showing(page) == "スポーツ"


def test_the_page_follows_the_colour_scheme(visit):
    def brightness(scheme):
        colour = visit(color_scheme=scheme).evaluate("getComputedStyle(document.body).background")
        return int(colour.removeprefix("rgb(").partition(",")[0])

    assert brightness("dark") < 50 < 200 < brightness("light")


def test_without_scripts_every_channel_can_be_read(visit):
    assert visit(java_script_enabled=False).get_by_role("article").count() == 4
