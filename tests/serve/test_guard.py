import re

import pytest

CORRECTION = {"text": "株価が上昇", "label": "グルメ"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://news.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "news.example", "Origin": "http://news.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "127.0.0.1.news.example"},
    ],
    ids=str,
)
def test_another_website_can_neither_read_nor_post(service, headers):
    for response in (
        service.get("/feedback", headers=headers),
        service.post("/feedback", json=CORRECTION, headers=headers),
        service.post("/classify", json={"texts": []}, headers=headers),
        service.options("/feedback", headers=headers | {"Access-Control-Request-Method": "POST"}),
    ):
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers
    assert service.corrections() == []


@pytest.mark.parametrize("path", ["/feedback", "/classify", "/tables/sort"])
@pytest.mark.parametrize("kind", ["text/plain;application/json", "multipart/form-data", ""])
def test_what_a_form_could_send_is_refused(service, path, kind):
    response = service.post(path, json=CORRECTION, headers={"Content-Type": kind})
    assert response.status_code == 415
    assert "Content-Type" in response.json()["detail"]


def test_the_own_origin_and_links_to_the_page_are_welcome(service):
    assert service.get("/model", headers={"Origin": service.url}).is_success
    assert service.get("/model", headers={"Host": "localhost:8000"}).is_success
    page = service.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.is_success
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert service.get("/docs").status_code == 404


def test_only_loopback_is_listened_on_without_a_token(service, cli, model_file):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+", service.url)
    refused = cli("serve", "-m", model_file, "--host", "127.0.0.2", "--port", 0, ok=False)
    assert "FURIWAKE_TOKEN" in refused.stderr


def test_a_token_guards_all_but_the_page_and_the_health_check(start, model_file):
    service = start(model_file, env={"FURIWAKE_TOKEN": "open-sesame"})
    for given in ("", "Bearer", "Bearer open-sesam", "Basic open-sesame", "Bearer 鍵".encode()):
        headers = {"Authorization": given}
        for path in ("/model", "/metrics", "/feedback", "/openapi.json"):
            assert service.get(path, headers=headers).status_code == 401
        assert service.post("/classify", json={"texts": []}, headers=headers).status_code == 401
    assert service.get("/").is_success
    assert service.get("/healthz").json() == {"status": "ok"}
    proxied = {"Authorization": "Bearer open-sesame", "Host": "sorter.example"}
    assert service.classify("株価が上昇", headers=proxied)["label"] == "経済"
    assert "open-sesame" not in service.logged()


def test_a_port_in_use_is_a_plain_error(service, cli, model_file):
    refused = cli("serve", "-m", model_file, "--port", service.base_url.port, ok=False)
    assert "--port" in refused.stderr
