"""The page, in headless Chromium."""

import csv
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

TABLE = "id,本文\n1,サッカーの試合で勝利\n2,将棋の名人戦\n3,人気の企業\n4,株価が大きく上昇\n"


@pytest.fixture
def visit(browser):
    """Open a server's page. A script error, a blocked resource or an outside request fails."""
    contexts, faults = [], []

    def visiting(service, locale="ja-JP", width=1200):
        contexts.append(
            browser.new_context(locale=locale, viewport={"width": width, "height": 800})
        )
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        page.on("request", lambda sent: service.url not in sent.url and faults.append(sent.url))
        page.goto(service.url)
        return page

    expect.set_options(timeout=60_000)
    yield visiting
    for context in contexts:
        context.close()
    assert faults == []


def drop(page, name, content):
    files = page.evaluate_handle(
        """([name, bytes]) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], name));
            return files;
        }""",
        [name, list(content)],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def download(page, button):
    with page.expect_download() as started:
        page.click(button)
    with started.value.path().open(encoding="utf-8-sig", newline="") as file:
        return started.value.suggested_filename, list(csv.DictReader(file))


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


@pytest.mark.parametrize("width", [1200, 360])
def test_pasted_text_shows_channels_and_evidence(visit, service, small_model, width):
    page, text = visit(service, width=width), "𠮷😀<img src=x>サッカーの試合で勝利"
    page.fill("#text", text)
    answer = small_model.classify(text)
    expect(page.locator(".verdict bdi")).to_have_text("スポーツ")
    chances = sorted(answer.probabilities, key=answer.probabilities.get, reverse=True)
    expect(page.locator(".choice bdi")).to_have_text(chances)
    shown = float(page.inner_text(".verdict span").strip(">%"))
    assert shown == pytest.approx(100 * answer.probability, abs=0.1)
    spans = sorted(small_model.explain(text).evidence, key=lambda span: span.start)
    assert page.locator("mark").all_inner_texts() == [span.text for span in spans] != []
    assert page.inner_text(".marked") == text
    assert fits_the_screen(page)


def test_a_pasted_text_is_corrected_listed_and_undone(visit, service):
    page, label = visit(service), "<i>将棋</i>"
    page.fill("#text", "サッカーの試合で勝利")
    page.fill(".other input", label)
    page.keyboard.press("Enter")
    expect(page.locator(".verdict bdi")).to_have_text(label)
    page.get_by_role("tab", name="修正の履歴").click()
    expect(page.locator("#corrections bdi")).to_have_text([label])
    assert [row["label"] for row in download(page, "#export")[1]] == [label]
    page.click("#corrections button")
    expect(page.locator("#corrections")).to_have_text("修正はまだありません。")
    page.get_by_role("tab", name="文章を試す").click()
    expect(page.locator(".verdict bdi")).to_have_text("スポーツ")


def test_a_dropped_table_is_downloaded_sorted(visit, service, small_model):
    page = visit(service, width=360)
    drop(page, "記事.csv", TABLE.encode("cp932"))
    expect(page.locator("#file-size")).to_have_text("4 行・文章の列: 本文")
    name, rows = download(page, "#download")
    assert name.endswith(".csv")
    assert [row["id"] for row in rows] == list("1234")
    assert [row["predicted"] for row in rows] == small_model.predict(row["本文"] for row in rows)
    assert fits_the_screen(page)


def test_an_unclear_table_is_read_once_its_column_is_named(visit, service):
    page = visit(service, "en-US")
    page.get_by_role("tab", name="Sort a table").click()
    content = "甲,乙\n株価が上昇,野球の試合\n".encode()
    page.set_input_files("#file", {"name": "a.csv", "mimeType": "text/csv", "buffer": content})
    expect(page.get_by_role("alert")).to_contain_text(
        "a.csv has no column that is clearly the text"
    )
    page.fill("[name=text]", "乙")
    page.keyboard.press("Enter")
    expect(page.locator("#sizes bdi")).to_have_text(["スポーツ"])
    expect(page.locator("#problem")).to_be_hidden()


def test_the_least_certain_rows_are_corrected_from_the_keyboard(visit, service, small_model):
    page = visit(service)
    texts = [line[2:] for line in TABLE.splitlines()[1:]]
    texts.sort(key=lambda text: small_model.classify(text).probability)

    def press(key, then):
        page.keyboard.press(key)
        expect(page.locator("#review[aria-busy=false] .marked")).to_have_text(texts[then])

    drop(page, "記事.csv", TABLE.encode())
    expect(page.locator("#review .marked")).to_have_text(texts[0])
    second = page.locator("#review .choice bdi").nth(1).inner_text()
    press("2", then=1)
    press("Enter", then=2)
    assert len(service.corrections()) == 2
    press("u", then=1)
    press("j", then=2)
    press("k", then=1)
    page.keyboard.type("/junk 1")
    press("Enter", then=2)
    expected = {texts[0]: second, texts[1]: "junk 1"}
    assert {row["text"]: row["label"] for row in service.corrections()} == expected
    _, rows = download(page, "#download")
    assert {row["本文"]: row["corrected"] for row in rows if row["corrected"]} == expected


def test_the_language_follows_the_browser_and_then_the_switch(visit, service):
    page = visit(service, "en-US")
    page.get_by_text("Use an example").click()
    expect(page.locator("#try-evidence h2")).to_have_text("Evidence")
    page.get_by_text("日本語", exact=True).click()
    expect(page.locator("#try-evidence h2")).to_have_text("判定の根拠")
    page.reload()
    expect(page.get_by_role("tab").first).to_have_text("文章を試す")


def test_the_page_asks_for_the_token(visit, start, model_file):
    page = visit(start(model_file, "--token", "open-sesame"), "en-US")
    for token, hint in (("wrong", "Whoever runs"), ("open-sesame", "That token is wrong")):
        expect(page.locator("#token-hint")).to_contain_text(hint)
        page.fill("#token", token)
        page.keyboard.press("Enter")
    expect(page.locator("#about")).to_contain_text("Channels: 3")


@pytest.fixture
def another_site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_another_site_can_neither_read_nor_post(browser, service, another_site):
    refused = 'furiwake_requests_total{route="other",status="403"}'
    before = service.metric(refused)
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(another_site)
        outcomes = page.evaluate(
            """(url) => Promise.allSettled([
                fetch(url),
                fetch(url, {method: "POST", mode: "no-cors", body: '{"text": "a", "label": "b"}'}),
            ]).then((all) => all.map((one) => one.status))""",
            f"{service.url}/feedback",
        )
    assert outcomes == ["rejected"] * 2
    assert service.metric(refused) == before + 2
    assert service.corrections() == []
