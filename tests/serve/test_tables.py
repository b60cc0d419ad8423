import csv
import gzip
import io

import openpyxl
import pytest

CSV = "id,本文\r\n001,株価が上昇\r\n002,=サッカーの試合\r\n003,\r\n004,の\r\n005,の\r\n"


def upload(service, step, content, **query):
    headers = {"Content-Type": "application/octet-stream"}
    return service.post(f"/tables/{step}", content=content, params=query, headers=headers)


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_a_sorted_table_is_what_predict_writes(service, cli, tmp_path):
    source, written = tmp_path / "記事.csv", tmp_path / "out.csv"
    source.write_bytes(CSV.encode("cp932"))
    cli("predict", source, "-m", service.model, "-o", written)
    response = upload(service, "sort", source.read_bytes(), name="../../記事.csv")
    assert response.content == written.read_bytes()
    assert [row["predicted"] for row in rows_of(response)[:3]] == ["経済", "スポーツ", ""]
    assert list(service.temporary.iterdir()) == []


def test_a_workbook_comes_back_as_a_workbook(service):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, text in (("一", "株価が上昇"), ("二", "ラーメンの名店")):
        sheet = book.create_sheet(title)
        sheet.append(["本文"])
        sheet.append([text])
    book.save(content)
    unclear = upload(service, "sort", content.getvalue(), name="記事.xlsx")
    assert unclear.json()["detail"].startswith("記事.xlsx has several sheets")
    assert "the sheet option" in unclear.json()["detail"]
    response = upload(service, "sort", content.getvalue(), name="記事.xlsx", sheet="二")
    assert openpyxl.load_workbook(io.BytesIO(response.content)).active["B2"].value == "グルメ"
    assert list(service.temporary.iterdir()) == []


def test_the_review_offers_each_uncorrected_text_once_least_certain_first(service, small_model):
    texts = {1: "株価が上昇", 2: "=サッカーの試合", 4: "の"}
    expected = sorted(texts, key=lambda row: small_model.classify(texts[row]).probability)
    found = upload(service, "review", CSV.encode(), name="a.csv").json()
    assert found["doubtful"] == [{"row": row, "text": texts[row]} for row in expected]
    assert (found["rows"], found["text_columns"]) == (5, ["本文"])
    shortest = upload(service, "review", CSV.encode(), name="a.csv", limit=1).json()
    assert shortest["doubtful"] == found["doubtful"][:1]

    service.correct("の", "その他")
    found = upload(service, "review", CSV.encode(), name="a.csv").json()
    assert {row["row"] for row in found["doubtful"]} == {1, 2}
    assert (found["corrected"], found["labels"][0]) == (2, ["その他", 2])
    rows = rows_of(upload(service, "sort", CSV.encode(), name="a.csv", corrected=True))
    assert [row["corrected"] for row in rows] == ["", "", "", "その他", "その他"]


BAD = {
    "unclosed quote": (b'text,id\n"open,1\nmore,2\n', {}, "a.csv, line 2"),
    "no such column": (CSV.encode(), {"text": "無い"}, "本文"),
    "no such encoding": (CSV.encode(), {"encoding": "nope"}, "nope"),
    "not an encoding of text": (CSV.encode(), {"encoding": "hex"}, "hex"),
    "NUL in the encoding": (CSV.encode(), {"encoding": "\0"}, "encoding"),
    "damaged workbook": (b"PK\x03\x04broken", {}, "damaged"),
    "gzip": (gzip.compress(CSV.encode()), {}, "gzipped"),
    "too many rows": (b"text\n" + b"a\n" * 500_001, {}, "500,000 rows"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_table_gets_its_cause_and_leaves_nothing(service, case):
    content, query, cause = BAD[case]
    response = upload(service, "review", content, name="a.csv", **query)
    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert str(service.temporary) not in response.text
    assert "--" not in response.text
    assert list(service.temporary.iterdir()) == []
