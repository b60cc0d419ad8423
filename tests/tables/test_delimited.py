import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from furiwake.errors import FuriwakeError
from furiwake.tables import Columns, ReadOptions, read_table, read_tables

ROWS = [("髙橋が①位に入った", "スポーツ"), ("円安が進んでいる", "経済")]
CLEAN = "text,label\n髙橋が①位に入った,スポーツ\n円安が進んでいる,経済\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,\n  \n"),
        CLEAN.rstrip(),
        CLEAN + "\x1a",
        "ニュース一覧\n\n" + CLEAN,
        "ニュース一覧,\n,\n" + CLEAN,
        "タイトル,ニュース一覧\n作成日,2024/1/5\n" + CLEAN,
        "sep=|\n" + CLEAN.replace(",", "|"),
        CLEAN.replace("円安", "\ufefftext,label\n円安"),
    ],
)
def test_untidy_files_read_as_the_clean_one(save, pairs, content):
    path = save("a.csv", content)
    assert pairs(path) == ROWS
    assert list(read_table([path]).columns) == ["text", "label"]


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.CSV.gz"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
def test_encodings(save, pairs, name, encoding):
    content = CLEAN.encode(encoding)
    assert pairs(save(name, gzip.compress(content) if "gz" in name else content)) == ROWS


def test_euc_jp(save, pairs):
    path = save("a.csv", "本文,分類\n円安が進んでいる,経済\n", "euc_jp")
    assert pairs(path) == ROWS[1:]


def test_encoding_option_overrides(save, pairs):
    assert pairs(save("a.csv", "text,label\nécole,é\n", "cp1252"), encoding="cp1252") == [
        ("école", "é")
    ]
    assert pairs(save("b.csv", CLEAN, "cp932"), encoding="Shift_JIS") == ROWS
    with pytest.raises(FuriwakeError, match="--encoding hex is not an encoding"):
        pairs(save("c.csv", CLEAN), encoding="hex")


def test_encoding_is_chosen_where_ascii_ends(save, pairs, chunk_bytes):
    chunk_bytes(256)
    path = save("a.csv", "text,label\n" + "abc,d\n" * 500 + CLEAN, "cp932")
    assert pairs(path)[-2:] == ROWS


@pytest.mark.parametrize("start", [CLEAN, CLEAN * 100, "text,label\n"])
def test_damaged_bytes_are_refused(save, pairs, chunk_bytes, start):
    chunk_bytes(512)
    with pytest.raises(FuriwakeError, match=r"a\.csv.*--encoding"):
        pairs(save("a.csv", start.encode() + b"x\xff\xfe,y\n"))


def test_labels_and_ids_stay_as_typed(save):
    values = ["001", "NA", "null", "1.0", "1"]
    path = save("a.csv", "id,text,label\n" + "".join(f"{v},文,{v}\n" for v in values))
    assert read_table([path]).columns == {"id": values, "text": ["文"] * 5, "label": values}


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ('"開いたまま,a', "a quote is not closed"),
        ('"途中"で,a', "a quote is not closed"),
        ("一,二,三", "the row has 3 cell"),
    ],
)
def test_broken_rows(save, pairs, tmp_path, row, problem):
    path = save("a.csv", f'text,label\n"前\n半",a\n{row}\n後,b\n')
    with pytest.raises(FuriwakeError, match=rf"a\.csv, line 4: {problem}.*--rejects"):
        pairs(path)
    said = []
    rejects = tmp_path / "rejects.txt"
    assert pairs(path, rejects=rejects, notify=said.append) == [("前\n半", "a"), ("後", "b")]
    assert rejects.read_text(encoding="utf-8") == row + "\n"
    assert "Set aside 1 broken row" in said[-1]


def test_rejects_never_overwrite_an_input(save, pairs):
    path = save("a.csv", CLEAN)
    with pytest.raises(FuriwakeError, match="also an input"):
        pairs(path, rejects=path)


def test_tsv_without_quoting(save, pairs):
    assert pairs(save("a.tsv", 'text\tlabel\n"速報" です\ta\n')) == [('"速報" です', "a")]


def test_one_column_keeps_its_commas_and_explicit_blanks(save, texts):
    assert texts(save("a.csv", 'text\n1,000円\n""\n\nreview\n')) == ["1,000円", "", "review"]


def test_values_that_look_like_headers_stay_rows(save, pairs):
    path = save("a.csv", "text,kind\nhello,a\nNo time,review\n")
    assert pairs(path, Columns(label="kind")) == [("hello", "a"), ("No time", "review")]
    assert read_table([path]).columns["kind"] == ["a", "review"]


def test_known_headers_find_the_header_row(save):
    path = save("a.csv", "出力;1月\nfoo;bar\nx;y\n")
    assert read_table([path], ReadOptions(), ["Foo", "bar"]).columns == {"foo": ["x"], "bar": ["y"]}


def test_unnamed_and_repeated_columns_are_kept(save):
    table = read_table([save("a.csv", ",text,text\n0,a,b\n")])
    assert table.columns == {"column_1": ["0"], "text": ["a"], "text_2": ["b"]}


def test_batches_are_bounded(save):
    tables = list(read_tables([save("a.csv", "text\n" + "あ\n" * 45_000)]))
    assert [(t.first_row, len(t)) for t in tables] == [
        (1, 20_000),
        (20_001, 20_000),
        (40_001, 5000),
    ]
    long = list(read_tables([save("b.csv", "text\n" + ("あ" * 1_000_000 + "\n") * 5)]))
    assert max(map(len, long)) <= 2
    assert [len(text) for table in long for text in table.columns["text"]] == [1_000_000] * 5


def test_a_line_that_inflates_past_the_limit(save, texts):
    path = save("a.csv.gz", gzip.compress(b"text\n") + gzip.compress(b"a" * 10**7, 1) * 100)
    with pytest.raises(FuriwakeError, match=r"line 2: .* limit of 64,000,000"):
        texts(path)


def test_incomplete_gzip(save, texts):
    with pytest.raises(FuriwakeError, match="incomplete gzip"):
        texts(save("a.csv.gz", gzip.compress(CLEAN.encode())[:-12]))


@given(
    cells=st.lists(st.text('あ𠮷a ,;\t"\r\n\0\x0c\u2028'), min_size=1, max_size=8),
    delimiter=st.sampled_from(",\t;"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-16"]),
    size=st.integers(2, 40),
)
def test_reads_what_the_csv_module_writes(save, chunk_bytes, cells, delimiter, end, encoding, size):
    chunk_bytes(size)
    content = io.StringIO(newline="")
    writer = csv.writer(content, delimiter=delimiter, lineterminator=end, quoting=csv.QUOTE_ALL)
    writer.writerows([("text", "id"), *((cell, "7") for cell in cells)])
    table = read_table([save("a.csv", content.getvalue(), encoding)])
    assert table.columns == {"text": cells, "id": ["7"] * len(cells)}


def test_an_open_quote_in_the_header(save, texts):
    with pytest.raises(FuriwakeError, match="quote in the header line"):
        texts(save("a.csv", 'text,"label\na,b\n'))


def test_trailing_cells_may_be_left_off(save):
    said = []
    path = save("a.csv", "text,label,memo\n一,a\n二,b,注\n三\n")
    table = read_table([path], ReadOptions(notify=said.append))
    assert table.columns == {"text": [*"一二三"], "label": ["a", "b", ""], "memo": ["", "注", ""]}
    assert len(said) == 1
    assert "line 2: the row has 2 cell(s)" in said[0]


def test_a_text_broken_over_lines_without_quotes_is_refused(save, pairs):
    with pytest.raises(FuriwakeError, match="line 3: the row has 1 cell"):
        pairs(save("a.csv", "label,text\na,前半\n後半\n"))


@pytest.mark.parametrize("size", [3, 1000])
def test_empty_rows_can_be_kept(save, chunk_bytes, size):
    chunk_bytes(size)
    path = save("a.csv", "\nid,text\n\n1,一\n,\n\nid,text\n2,二\n,\n\n")
    assert read_table([path], ReadOptions(keep_empty_rows=True)).columns == {
        "id": ["", "1", "", "", "", "2"],
        "text": ["", "一", "", "", "", "二"],
    }


def test_a_first_line_of_plain_text_is_not_taken_for_a_header_silently(save, texts):
    said = []
    assert texts(save("a.txt", "質問\n巨人\n"), notify=said.append) == ["巨人"]
    assert "'質問' is read as a header" in said[0]
