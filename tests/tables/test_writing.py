import csv
import io
import json
import signal
import subprocess
import sys
import time
from datetime import date

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from furiwake.errors import FuriwakeError
from furiwake.tables import Table, check_output, open_writer, read_table, with_columns

EXTENSIONS = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx", "csv.gz", "tsv.gz", "jsonl.gz"]
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)"]


def write(path, *tables, **options):
    with open_writer(path, **options) as writer:
        for table in tables:
            writer.write(table if isinstance(table, Table) else Table(table))
    return path


def answered(columns, predicted, reason=None):
    return with_columns(Table(columns), {"predicted": [predicted], "reason": [reason]})


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_every_format_gives_the_same_documents(tmp_path, pairs, extension):
    texts = ['髙,"𠮷"\r\n\t①😀', "a\0b", "https://example.com/" + "a" * 3000, "<r>a</r>"]
    labels = ["001", "NA", "1.0", "-1"]
    path = write(tmp_path / f"a.{extension}", {"text": texts, "label": labels})
    assert pairs(path) == list(zip(texts, labels, strict=True))


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_late_columns_lose_nothing(tmp_path, extension):
    batches = answered({"text": ["a\nb"]}, "x"), answered({"url": ["u"]}, None, "blank")
    columns = read_table([write(tmp_path / f"a.{extension}", *batches)]).columns
    assert {name: [cell or None for cell in cells] for name, cells in columns.items()} == {
        "text": ["a\nb", None],
        "url": [None, "u"],
        "predicted": ["x", None],
        "reason": [None, "blank"],
    }
    assert "json" in extension or list(columns) == ["text", "url", "predicted", "reason"]
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("tables", [[], [{"text": []}]])
def test_no_rows_is_a_valid_file(tmp_path, extension, tables):
    table = read_table([write(tmp_path / f"a.{extension}", *tables)])
    assert table.columns == ({"text": []} if tables and "json" not in extension else {})


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_lone_surrogate_loses_nothing_after_it(tmp_path, texts, extension):
    path = write(tmp_path / f"a.{extension}", {"text": ["前\ud800後"]})
    assert texts(path) == ["前\ud800後" if "json" in extension else "前\\ud800後"]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_failure_leaves_the_old_file(save, tmp_path, extension):
    path = save(f"a.{extension}", "old")
    with pytest.raises(KeyError), open_writer(path) as writer:
        writer.write(Table({"text": ["a"]}))
        raise KeyError
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_files_have_a_bom_and_pipes_do_not(tmp_path, capsysbinary):
    path = write(tmp_path / "a.csv", {"text": ["雨"]})
    assert path.read_bytes() == "\ufefftext\r\n雨\r\n".encode()
    write(None, {"text": ["雨"]}, format="csv")
    assert capsysbinary.readouterr().out == "text\n雨\n".encode()


def test_late_columns_in_a_pipe(save, capsys):
    batches = {"a": [1]}, {"b": [2]}
    write(None, *batches, format="csv", inputs=[save("a.csv", ""), save("b.csv", "")])
    assert capsys.readouterr().out == "a,b\n1,\n,2\n"
    with pytest.raises(FuriwakeError, match="'b' first appears after the header"):
        write(None, *batches, format="csv", inputs=["-"])


def test_formulas_stay_text(tmp_path):
    table = {"=x": FORMULAS}
    guarded = {"'=x": [f"'{text}" for text in FORMULAS]}
    assert read_table([write(tmp_path / "a.csv", table)]).columns == guarded
    sheet = openpyxl.load_workbook(write(tmp_path / "a.xlsx", table)).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(f, "s") for f in FORMULAS]
    for name in ("a.jsonl", "a.parquet"):
        assert read_table([write(tmp_path / name, table)]).columns == table


def test_a_long_cell_is_cut_and_its_prediction_kept(tmp_path):
    said = []
    table = {"text": ["𠮷" * 20_000], "id": [10**17 + 1], "day": [date(2024, 1, 5)], "p": [0.25]}
    columns = read_table([write(tmp_path / "a.xlsx", table, notify=said.append)]).columns
    assert columns == table | {"text": ["𠮷" * 16_380 + "…[cut]"], "id": ["100000000000000001"]}
    assert said[0].startswith("Cut 1 cell")


def test_too_many_rows_for_xlsx(tmp_path):
    with pytest.raises(FuriwakeError, match="CSV or Parquet"):
        write(tmp_path / "a.xlsx", {"text": ["a"] * 1_048_576})
    assert not list(tmp_path.iterdir())


def test_parquet_types_may_change_between_batches(tmp_path):
    first = {"late": [None], "number": [1], "mixed": [1], "nested": [{"a": 1}], "empty": [{}]}
    second = {"late": [0.5], "number": [2.5], "mixed": ["x"], "nested": [{"b": "c"}]}
    assert pq.read_table(write(tmp_path / "a.parquet", first, second)).to_pydict() == {
        "late": [None, 0.5],
        "number": [1.0, 2.5],
        "mixed": ["1", "x"],
        "nested": [{"a": 1, "b": None}, {"a": None, "b": "c"}],
        "empty": ["{}", None],
    }


def test_a_pipe_gets_json_lines_without_our_empty_reason(capsys):
    rows = answered({"n": [float("nan")]}, "a"), answered({"reason": [None]}, None, "blank")
    write(None, *rows)
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == [
        {"n": None, "predicted": "a"},
        {"reason_old": None, "predicted": None, "reason": "blank"},
    ]


def test_terminal_table(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "36")
    first = answered({"text": ["\x1b[2J[bold]\n" + "長" * 99]}, "天気")
    write(None, first, answered({"text": ["雨"]}, "天気"), format="table")
    assert capsys.readouterr().out.splitlines() == [
        "text                      predicted",
        "------------------------  ---------",
        "\\x1b[2J[bold] 長長長...   天気",
        "雨                        天気",
    ]
    write(None, answered({"text": [""]}, None, "blank"), format="table")
    assert capsys.readouterr().out.split()[:3] == ["text", "predicted", "reason"]


def test_a_cp932_console(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp932"))
    write(None, {"text": ["髙😀"]}, format="table")
    assert sys.stdout.buffer.getvalue().decode("cp932").endswith("髙\\U0001f600\n")


def test_an_earlier_prediction_is_kept():
    said = []
    table = Table({"id": [1], "text": ["雨"], "predicted": ["old"]})
    added = {"predicted": ["new"], "probability": [0.5]}
    assert with_columns(table, added, notify=said.append).columns == table.columns | {
        "predicted_new": ["new"],
        "probability_new": [0.5],
    }
    assert "predicted_new" in said[0]
    assert with_columns(table, added, keep=["ID"]).columns == {"id": [1], **added}
    with pytest.raises(FuriwakeError, match=r"no column 'url'.*--keep"):
        with_columns(table, added, keep=["url"])


def test_an_output_may_not_be_an_input(save, tmp_path):
    path, document = save("a.csv", "text\n"), save("d/label/1.txt", "雨")
    for output, source in [(path, path), (path, tmp_path / "*.csv"), (document, tmp_path / "d")]:
        with pytest.raises(FuriwakeError, match="also an input"):
            write(output.parent / "." / output.name, inputs=[source], format="csv")
    check_output(save("d/model.furiwake", ""), [tmp_path / "d", "news"])


def test_unknown_formats(tmp_path):
    with pytest.raises(FuriwakeError, match="--format"):
        write(tmp_path / "a.doc")
    with pytest.raises(FuriwakeError, match="--format takes"):
        write(None, format="doc")


@given(st.lists(st.text('あa ,"\r\n\t').map("x".__add__) | st.just(""), min_size=1))
def test_the_csv_module_reads_what_is_written(tmp_path, cells):
    with write(tmp_path / "a.csv", {"text": cells}).open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file, strict=True)) == [[cell] for cell in ["text", *cells]]


@pytest.mark.parametrize("old_first", [True, False])
def test_old_and_new_answers_never_share_a_column(tmp_path, old_first):
    inputs = [{"text": ["一"], "predicted": ["old"]}, {"text": ["二"]}]
    said = []
    with open_writer(tmp_path / "out.csv", notify=said.append) as writer:
        for columns in inputs if old_first else inputs[::-1]:
            writer.write(with_columns(Table(columns), {"predicted": ["new"], "reason": [None]}))
    columns = read_table([tmp_path / "out.csv"]).columns
    if old_first:
        assert (columns["predicted"], columns["predicted_new"]) == (["old", ""], ["new", "new"])
    else:
        assert (columns["predicted_old"], columns["predicted"]) == (["", "old"], ["new", "new"])
        assert "own columns become predicted_old" in said[0]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_a_terminated_command_leaves_no_draft(tmp_path):
    command = [sys.executable, "-m", "furiwake", "predict", "-", "-m", "news", "-o", "out.xlsx"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=tmp_path) as child:
        while not any(tmp_path.iterdir()) and child.poll() is None:
            time.sleep(0.02)
        child.terminate()
        assert child.wait() == -signal.SIGTERM
    assert not any(tmp_path.iterdir())
