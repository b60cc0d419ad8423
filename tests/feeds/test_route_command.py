import json
import subprocess
import sys
from threading import Event

from feeds.publisher import FOOD, MONEY, SPORT, endless, item, reply, rss, silent, titles

from furiwake.feeds import route

WINDOWS = rss(item(f"髙橋①{SPORT}"), declared="Shift_JIS", codec="cp932")


def test_slow_and_broken_feeds_stop_nothing_and_erase_nothing(
    cli, publisher, model, model_file, tmp_path
):
    route([publisher.serve("/broken", rss(item(FOOD)))], tmp_path, model)
    urls = [
        publisher.serve("/slow", endless(b"HTTP/1.1 200 OK\r\n\r\n", b" ", 0.05)),
        publisher.serve("/broken", rss(item(MONEY), item("途中"))[:-20]),
        publisher.serve("/windows", reply(WINDOWS, Content_Type="text/xml; charset=Shift_JIS")),
    ]
    result = cli("route", *urls, "-m", model_file, "-o", tmp_path, "--timeout", 2, ok=False)
    assert result.returncode == 3
    assert f"feed 1, {urls[0]}: no complete answer within 2 seconds" in result.stderr
    assert f"feed 2, {urls[1]}: it is cut off" in result.stderr
    assert "Read 1 of 3 feeds" in result.stderr
    assert ["グルメ", "0", "1"] in map(str.split, result.stderr.splitlines())
    assert titles(tmp_path) == {"スポーツ": [f"髙橋①{SPORT}"], "グルメ": [FOOD]}


def test_credentials_reach_the_server_alone(cli, publisher, model_file, tmp_path):
    feed = rss(item(SPORT, link="#1"), item(FOOD, link="/2"), item(MONEY, guid=3))
    urls = [
        publisher.serve("/feed?key=SECRET", feed),
        publisher.serve("/SECRET0123456789/feed", feed),
        publisher.serve("/gone?key=SECRET", reply(status=410)),
    ]
    urls = [url.replace("//", "//name:SECRET@") for url in urls]
    urls.append(urls[0].replace("SECRET@", "SECRET/@"))
    result = cli("route", *urls, "-m", model_file, "-o", tmp_path, ok=False)
    assert "Read 2 of 4 feeds" in result.stderr
    assert all(sent["Authorization"] for sent in publisher.requests)
    assert "SECRET" not in result.stderr + result.stdout
    assert not [path for path in tmp_path.iterdir() if b"SECRET" in path.read_bytes()]


def test_no_readable_feed_is_an_ordinary_failure(cli, model_file, tmp_path):
    result = cli("route", tmp_path / "missing.xml", "-m", model_file, "-o", tmp_path, ok=False)
    assert result.returncode == 1
    assert "missing.xml" in result.stderr


def test_a_killed_run_leaves_the_folder_whole_and_unlocked(
    cli, publisher, model, model_file, tmp_path
):
    route([publisher.serve("/", rss(item(SPORT)))], tmp_path, model)
    asked = Event()
    url = publisher.serve("/", lambda request: (asked.set(), silent(request)))
    options = ["-m", model_file, "-o", tmp_path, "--quiet"]
    with subprocess.Popen([sys.executable, "-m", "furiwake", "route", url, *options]) as process:
        reached = asked.wait(60)
        process.kill()
    assert reached
    result = cli("route", "-", *options, stdin=rss(item(FOOD)).decode())
    assert result.stderr == result.stdout == ""
    assert titles(tmp_path) == {"スポーツ": [SPORT], "グルメ": [FOOD]}


def test_predict_reads_files_and_urls(cli, publisher, model_file, tmp_path):
    (tmp_path / "a.rss").write_bytes(rss(item("新店", description=f"<p>{FOOD}</p>")))
    result = cli("predict", tmp_path / "a.rss", publisher.serve("/", WINDOWS), "-m", model_file)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["title"], row["summary"], row["predicted"]) for row in rows] == [
        ("新店", FOOD, "グルメ"),
        (f"髙橋①{SPORT}", "", "スポーツ"),
    ]
