import json
import threading
import time

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from serve.service import TEXTS, as_answer

import furiwake

JSON = {"Content-Type": "application/json"}
AWKWARD = ["ｻｯｶｰの試合", "", None, "zzz", "株価\0𠮷😀\n上昇", "\ud800ラーメン", "野球" * 500_000]


def post(service, path, value):
    """httpx's own encoder cannot send a lone surrogate."""
    return service.post(path, content=json.dumps(value), headers=JSON)


@pytest.mark.parametrize("texts", [[], TEXTS[:1], AWKWARD, TEXTS * 300], ids=len)
def test_predictions_equal_the_librarys(service, small_model, texts):
    predictions = post(service, "/classify", {"texts": texts}).json()["predictions"]
    assert predictions == [as_answer(small_model.classify(text)) for text in texts]


def test_a_threshold_withholds_the_label(service, small_model):
    texts = ["サッカーの試合で勝利", "の"]
    threshold = sum(small_model.classify(text).probability for text in texts) / 2
    asked = {"texts": texts, "min_probability": threshold, "probabilities": False}
    sure, unsure = post(service, "/classify", asked).json()["predictions"]
    assert sure["label"] == "スポーツ"
    assert unsure == {"label": None, "probability": None, "reason": "below_threshold"}


@pytest.mark.parametrize("text", ["𠮷田がサッカーの試合で勝利", "", "\ud800株価"], ids=ascii)
def test_explanations_equal_the_librarys(service, small_model, text):
    assert post(service, "/explain", {"text": text}).json() == small_model.explain(text).to_dict()


def test_site_verdicts_equal_the_librarys(service):
    name = "株式会社山田製作所"
    rows = [
        {"comp_name": name, "title": name, "url": "https://www.yamada-ss.co.jp/", "rank": 1},
        {"comp_name": name, "title": f"{name}の求人", "url": "https://jp.indeed.com/cmp/yamada"},
        {"comp_name": name, "url": None},
    ]
    verdicts = post(service, "/sites", {"results": rows}).json()["predictions"]
    expected = furiwake.sites.load().predict(rows)
    assert [verdict["label"] for verdict in verdicts] == [1, 0, None]
    assert [verdict["probability"] for verdict in verdicts] == expected["probability"]
    odd = dict.fromkeys(["comp_name", "title", "url", "description", "address"], "山\ud800\0[")
    assert post(service, "/sites", {"results": [odd]}).status_code == 200


def test_the_model_is_described(service, small_model):
    about = service.get("/model").json()
    assert (about["labels"], about["method"]) == (small_model.labels, "nbsvm")
    assert about["feedback"]["corrections"] == 0


def test_metrics_count_requests_and_labels(service):
    def read():
        families = text_string_to_metric_families(service.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    before = read()
    post(service, "/classify", {"texts": ["株価が上昇"] * 3})
    service.get("/private-words")
    after = read()
    for key, added in {
        ("furiwake_requests_total", "/classify", "200"): 1,
        ("furiwake_request_seconds_count", "/classify"): 1,
        ("furiwake_predictions_total", "経済"): 3,
        ("furiwake_requests_total", "other", "404"): 1,
    }.items():
        assert after[key] - before.get(key, 0) == added


MALFORMED = {
    "not JSON": ("/classify", b'{"texts": [SECRET', 400, "line 1, column 12"),
    "empty": ("/classify", b"", 400, "not JSON"),
    "cp932": ("/classify", '{"texts": ["SECRET株"]}'.encode("cp932"), 400, "UTF-8"),
    "deep": ("/classify", b"[" * 200_000, 400, "nested"),
    "huge number": ("/explain", b'{"text": %b}' % (b"9" * 1000), 400, "number"),
    "bare string": (
        "/classify",
        b'{"texts": "SECRET"}',
        422,
        "texts: Input should be a valid list",
    ),
    "NaN text": ("/classify", b'{"texts": ["a", NaN]}', 422, "texts.1"),
    "NaN": ("/classify", b'{"texts": [], "min_probability": NaN}', 422, "min_probability"),
    "unknown key": ("/classify", b'{"texts": [], "SECRET\\ud800": 1}', 422, "no keys but: texts"),
    "array": ("/explain", b'["SECRET"]', 422, "object"),
    "many": ("/classify", b'{"texts": [%b""]}' % (b'"",' * 100_000), 422, "at most 100000"),
    "many values": ("/feedback", b'["\\\\", %b0]' % (b"[]," * 3_000_000), 413, "300,000 values"),
    "utf-16": ("/classify", '{"texts": ["SECRET"]}'.encode("utf-16"), 400, "UTF-8"),
    "no label": ("/feedback", b'{"text": "SECRET"}', 422, "label"),
    "blank label": ("/feedback", b'{"text": "SECRET", "label": " "}', 422, "blank"),
    "blank text": ("/feedback", b'{"text": "\\u3000", "label": "a"}', 422, "blank"),
    "two labels": ("/feedback", b'{"text": "SECRET", "label": ["a", "b"]}', 422, "label"),
    "long": ("/feedback", b'{"text": "%b", "label": "a"}' % (b"a" * 100_001), 422, "100,000"),
    "oversized": ("/classify", b" " * 10_000_001, 413, "10 MB"),
}


@pytest.mark.parametrize("case", MALFORMED)
def test_a_bad_request_gets_its_cause_and_no_echo(service, case):
    path, body, status, cause = MALFORMED[case]
    response = service.post(path, content=body, headers=JSON)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert "SECRET" not in response.text + service.logged()
    assert service.corrections() == []


def test_punctuation_inside_a_text_is_not_counted_as_values(service, small_model):
    texts = ["\\", '"' + "[株,{" * 200_000]
    predictions = post(service, "/classify", {"texts": texts}).json()["predictions"]
    assert predictions == [as_answer(small_model.classify(text)) for text in texts]


def test_a_body_of_undeclared_length_is_limited_too(service):
    chunks = (b" " * 1_000_000 for _ in range(11))
    assert service.post("/classify", content=chunks, headers=JSON).status_code == 413


def test_no_text_is_stored_or_logged_except_feedback(service):
    post(service, "/classify?q=PRIVATE", {"texts": ["PRIVATE"]})
    post(service, "/explain", {"text": "PRIVATE"})
    service.post("/tables/sort", content=b"text\nPRIVATE\n", headers={"Content-Type": "text/csv"})
    service.correct("CORRECTED", "経済")
    kept = b"".join(file.read_bytes() for file in service.folder.rglob("*") if file.is_file())
    assert b"CORRECTED" in kept
    assert b"PRIVATE" not in kept
    assert "CORRECTED" not in service.logged() + service.get("/metrics").text


def test_small_requests_overtake_a_large_batch(service):
    def counted():
        return service.metric('furiwake_predictions_total{label="グルメ"}')

    asked = {"json": {"texts": ["新作ケーキが人気"] * 100_000}, "timeout": 60, "trust_env": False}
    large = threading.Thread(target=httpx.post, args=[f"{service.url}/classify"], kwargs=asked)
    before, overtaking = counted(), 0
    large.start()
    while large.is_alive():
        begun = counted() > before
        assert service.classify("株価が上昇")["label"] == "経済"
        overtaking += begun and counted() < before + 100_000
        time.sleep(0.005)
    assert counted() == before + 100_000
    assert overtaking > 0
