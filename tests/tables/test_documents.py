from datetime import UTC, datetime

import pytest

from furiwake.errors import FuriwakeError
from furiwake.tables import Columns, Table, find_column, read_documents


@pytest.mark.parametrize(
    "header",
    [
        "Text,LABEL",
        " text , label ",
        "ｔｅｘｔ,ﾗﾍﾞﾙ",
        "本文,カテゴリ",
        "文章,カテゴリー",
        "見出し,分類",
    ],
)
def test_headers_are_found(save, pairs, header):
    assert pairs(save("a.csv", f"{header}\n雨,天気\n")) == [("雨", "天気")]


def test_title_comes_first_and_nothing_else_leaks_in(save, pairs):
    header = "id,url,date,body,comment,summary,title,category,label,predicted,probability,reason"
    path = save("a.csv", f"{header}\n1,http://a,2024/1/5,本,注,要,題,c,l,p,0.5,blank\n")
    assert pairs(path) == [("題\n要\n本", "l")]
    assert pairs(path, Columns(text=["URL", "title"], label="category")) == [("題\nhttp://a", "c")]


@pytest.mark.parametrize(
    "content",
    [
        "a,b,label\n雨,傘,x\n",
        "articleId,記事URL,投稿日,label\nあ,い,う,x\n",
        "page,ref,label\nhttps://a.jp,A-001,x\n",
        "predicted,reason_new,label\n天気,blank,x\n",
        "巨人が勝った,label\n円が下がった,x\n",
    ],
)
def test_no_clear_text_column(save, pairs, content):
    with pytest.raises(FuriwakeError, match=rf"'{content.split(',')[0]}'.*'label'.*--text"):
        pairs(save("a.csv", content))


@pytest.mark.parametrize("header", ["text,a,predicted", "text,category,genre"])
def test_no_clear_label_column(save, pairs, header):
    with pytest.raises(FuriwakeError, match=r"Its columns are 'text', .*--label"):
        pairs(save("a.csv", f"{header}\n雨,x,y\n"))


def test_the_only_other_column_is_the_text(save, texts):
    said = []
    path = save("a.csv", "id,つぶやき,score\n1,雨,5\n")
    assert texts(path, Columns(remembered=["title", "body"]), notify=said.append) == ["雨"]
    assert "つぶやき" in said[0]


def test_remembered_columns_win_over_familiar_ones(save, texts):
    path = save("a.csv", "title,Memo\n題,注\n")
    assert texts(path, Columns(remembered=["memo"])) == ["注"]
    with pytest.raises(FuriwakeError, match=r"no column 'body'.*--text"):
        texts(path, Columns(text=["body"]))


def test_every_row_has_an_entry(save):
    path = save("a.csv", "id,title,body,label\n1,,　,a\n2,題,,\n")
    (batch,) = read_documents([path], Columns(extra=["ID"]), labelled=True)
    assert (batch.texts, batch.labels, batch.extra) == (["", "題"], ["a", None], [["1", "2"]])
    assert (batch.text_columns, batch.dates) == (["title", "body"], [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "雨", "label": "a"}\n{"text": "株", "label": ["a", "b"]}'),
        ("a.txt", "__label__a 雨\n__label__a __label__b 株\n"),
        ("a.csv", "text,label\n雨,a\n株,\"['a', 'b']\"\n"),
    ],
)
def test_several_labels_are_refused(save, pairs, name, content):
    with pytest.raises(FuriwakeError, match=r"row 2: .* holds several labels"):
        pairs(save(name, content))


def test_find_column_takes_the_first_name_that_is_there():
    table = Table({"Link": [], " ＵＲＬ": []})
    assert find_column(table, ["href", "url", "link"]) == " ＵＲＬ"
    assert find_column(table, ["href"]) is None


def date_of(save, value):
    path = save("a.tsv", f"text\tday\n雨\t{value}\n")
    return next(read_documents([path], Columns(date="day"))).dates[0]


@pytest.mark.parametrize(
    "value",
    [
        *("2024-01-15", "2024/1/15", "2024.1.15", "２０２４年１月１５日", "令和6年1月15日(月)"),
        *("2024-01-15T09:00:00+0900", "2024/1/15 9:00 JST", "2024年1月15日 午前12時00分"),
        *("Mon, 15 Jan 2024 09:00:00 +0900", "January 15, 2024", "15/1/2024", "1/15/2024"),
        *("20240115", "45306", "1705276800", "1705276800000", "2024/1/14 24:00"),
    ],
)
def test_dates(save, value):
    assert date_of(save, value) == datetime(2024, 1, 15, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        ("01/02/2024", "could have the day or the month first"),
        ("24/01/05", "does not show which part is the year"),
        ("2024/2/30", "cannot be read"),
        ("昨日", "cannot be read"),
        ("7", "cannot be read"),
        ("", "is missing"),
    ],
)
def test_bad_dates_name_the_row_and_value(save, value, problem):
    with pytest.raises(FuriwakeError, match=f"row 1: the date '{value}' {problem}"):
        date_of(save, value)
