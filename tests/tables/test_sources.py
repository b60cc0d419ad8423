"""Folders, lines, globs, feeds and standard input."""

import gzip
import io
import subprocess
import sys
import tarfile
import threading
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from furiwake.errors import FuriwakeError
from furiwake.tables import expand_sources, read_table, read_tables

FEED = (
    '<?xml version="1.0"?><rss version="2.0"><channel><item><title>雨</title>'
    "<link>https://example.com/1</link><description>傘</description></item></channel></rss>"
)


def test_a_folder_a_label(save, pairs, tmp_path):
    save("d/text/天気/1.txt", "http://example.com/1\n2012-04-26T16:55:00+0900\n雨\r\n傘\n")
    save("d/text/経済/2024/2.txt", "2024年1月5日の株価は上がった\nhttp://example.com", "cp932")
    for name in ("天気/LICENSE.txt", "天気/readme.md", "天気/.DS_Store", ".git/x", "CHANGES.txt"):
        save(f"d/text/{name}", b"\xff")
    assert pairs(tmp_path / "d") == [
        ("雨\n傘", "天気"),
        ("2024年1月5日の株価は上がった\nhttp://example.com", "経済"),
    ]
    assert read_table([tmp_path / "d"]).columns["file"][0] == "text/天気/1.txt"


def test_flat_folders(save, texts, tmp_path):
    save("documents/b.txt", "二\n行")
    save("documents/a.txt", "一")
    save("parts/0.csv", "text\na\nb\n")
    save("parts/1.jsonl", '{"text": "c"}')
    assert texts(tmp_path / "documents") == ["一", "二\n行"]
    assert texts(tmp_path / "parts") == ["a", "b", "c"]
    with pytest.raises(FuriwakeError, match=r"0\.csv is a table"):
        texts(tmp_path)


def test_livedoor_as_downloaded(data_folder, pairs, tmp_path):
    with tarfile.open(data_folder / "livedoor" / "original.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    rows = pairs(tmp_path)
    labels = Counter(label for _, label in rows)
    assert (len(rows), len(labels), labels["smax"]) == (7367, 9, 870)
    assert not any(text.startswith("http") or "+0900" in text[:40] for text, _ in rows)


def test_fasttext_lines(save, pairs):
    path = save(
        "a.train", "__label__天気 雨 が 降る\r\n__label__001 , 株\n円 __label__経済\n無印\n"
    )
    assert pairs(path) == [("雨 が 降る", "天気"), ("株", "001"), ("円", "経済"), ("無印", None)]


@pytest.mark.parametrize("first", ["[速報] 雨", "{名前}様", "No, no time", '"引用', "<b>太字</b>"])
def test_plain_lines(save, texts, first):
    assert texts(save("a.txt", f"{first}\n\na,b\u2028c\n")) == [first, "", "a,b\u2028c"]


def test_globs_and_differing_columns(save, tmp_path):
    second, first = save("b.csv", "text,url\ny,u\n"), save("a.csv", "id,text\n1,x\n")
    literal = save("[ab].tsv", "text\nz\n")
    sources = [tmp_path / "*.csv", literal]
    assert expand_sources(sources) == [str(first), str(second), str(literal)]
    assert read_table(sources).columns == {
        "id": ["1", None, None],
        "text": ["x", "y", "z"],
        "url": [None, "u", None],
    }
    with pytest.raises(FuriwakeError, match="no such file"):
        expand_sources([tmp_path / "*.json"])


def test_parquet(tmp_path, save, pairs):
    columns = {"text": ["あ" * 5000] * 2000, "label": [1, None] * 1000}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert pairs(tmp_path / "a.parquet") == list(zip(*columns.values(), strict=True))
    assert max(map(len, read_tables([tmp_path / "a.parquet"]))) <= 500
    with pytest.raises(FuriwakeError, match=r"b\.parquet cannot be read as Parquet"):
        pairs(save("b.parquet", (tmp_path / "a.parquet").read_bytes()[:-20]))


def test_a_feed_file(save, texts):
    assert texts(save("a.rss", FEED)) == ["雨\n傘"]


@pytest.mark.parametrize(
    "content",
    [
        b'{"id": 1, "title": "\\u96e8", "body": "\\u5098"}\n',
        '[{"text": "雨\\n傘"}]'.encode(),
        '["雨\\n傘"]'.encode(),
        "ID,タイトル,本文\n1,雨,傘\n".encode("cp932"),
        "一覧\r\ntitle\tbody\r\n雨\t傘\r\n".encode("utf-16"),
        gzip.compress('text\n"雨\n傘"'.encode(), mtime=0),
        FEED.encode(),
    ],
    ids=range(7),
)
def test_standard_input_is_sniffed(monkeypatch, texts, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert texts("-") == ["雨\n傘"]


def test_plentiful_input_comes_in_large_batches(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("雨です\n".encode() * 100_000)))
    sizes = [len(table) for table in read_tables(["-"])]
    assert (sum(sizes), max(sizes)) == (100_000, 20_000)


ECHO = """
import sys
from furiwake.tables import Table, open_writer, read_documents
with open_writer(None, inputs=["-"]) as writer:
    for batch in read_documents(["-"]):
        writer.write(Table({"seen": batch.texts}))
sys.exit(len({"numpy", "pyarrow", "openpyxl", "rich"} & set(sys.modules)))
"""


@pytest.mark.parametrize(
    ("header", "line"), [("", "%s\n"), ("", '{"text": "%s"}\n'), ("id,text\n", "1,%s\r\n")]
)
def test_a_waiting_program_gets_each_answer_without_heavy_imports(header, line):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", ECHO], **pipes) as child:
        watchdog = threading.Timer(60, child.kill)
        watchdog.start()
        try:
            child.stdin.write(header.encode())
            for text in ("rain", "雨", "傘"):
                child.stdin.write((line % text).encode())
                assert child.stdout.readline().decode() == f'{{"seen": "{text}"}}\n'
        finally:
            watchdog.cancel()
    assert child.returncode == 0
