import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter

from furiwake.errors import FuriwakeError
from furiwake.tables import ReadOptions, read_table


@pytest.fixture
def workbook(tmp_path):
    """Sheets by name; a name that starts with _ is hidden, and a pair is a value and its format."""

    def write(**sheets):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                sheet.hide() if name.startswith("_") else sheet.activate()
                for row, cells in enumerate(rows):
                    for column, cell in enumerate(cells):
                        value, shape = cell if isinstance(cell, tuple) else (cell, "General")
                        sheet.write(row, column, value, book.add_format({"num_format": shape}))
        return tmp_path / "a.xlsx"

    return write


def edit(path, member, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in members[member]
    members[member] = members[member].replace(old, new)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=6) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_labels_are_what_the_user_sees(workbook, pairs):
    cells = [1, (1, "000"), (1, "0.0"), 2.5, (1000001, "000-0000"), "NA", True, *[7] * 1500, "他"]
    path = workbook(data=[["text", "label"], *(["文", cell] for cell in cells)])
    shown = ["1", "001", "1.0", "2.5", "100-0001", "NA", "TRUE", *["7"] * 1500, "他"]
    assert [label for _, label in pairs(path)] == shown


def test_title_gaps_dates_and_carriage_returns(workbook):
    day, moment = date(2024, 1, 5), datetime(2024, 1, 5, 9, 30)
    rows = [["一覧"], [], [None, "本文", "日付"], [None, "a\r\nb", (day, "yyyy/m/d")], []]
    path = workbook(data=[*rows, [None, "c", (moment, "yyyy/m/d h:mm")]])
    assert read_table([path]).columns == {"本文": ["a\r\nb", "c"], "日付": [day, moment]}


def test_furigana_is_not_text(workbook, texts):
    path = workbook(data=[["text"], ["東京"]])
    ruby = '<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>'
    edit(path, "xl/sharedStrings.xml", "<t>東京</t>", ruby)
    assert texts(path) == ["東京"]


def test_a_wrong_recorded_size_loses_no_rows(workbook, texts):
    path = workbook(data=[["text"], ["a"], ["b"]])
    edit(path, "xl/worksheets/sheet1.xml", 'ref="A1:A3"', 'ref="A1:A2"')
    assert texts(path) == ["a", "b"]


def test_choice_of_sheet(workbook, texts):
    said = []
    path = workbook(_old=[["text"], ["古"]], 説明=[["注意"]], empty=[], data=[["text"], ["新"]])
    assert texts(path, notify=said.append) == ["新"]
    assert "'data'" in said[0]
    path = workbook(一月=[["text"], ["a"]], 二月=[["text"], ["b"]])
    assert texts(path, sheet="二月") == ["b"]
    with pytest.raises(FuriwakeError, match=r"一月, 二月.*--sheet"):
        texts(path)
    with pytest.raises(FuriwakeError, match=r"no sheet '三月'.*一月, 二月"):
        texts(path, sheet="三月")


def test_a_workbook_that_inflates_too_far(workbook, texts):
    path = workbook(data=[["text"], ["東京"]])
    edit(path, "xl/sharedStrings.xml", "東京", "a" * 60_000_000)
    with pytest.raises(FuriwakeError, match="inflates to 60 MB"):
        texts(path)


def test_damaged_and_old_workbooks(workbook, save, texts):
    with pytest.raises(FuriwakeError, match="damaged"):
        texts(save("b.xlsx", workbook(data=[["text"]]).read_bytes()[:-50]))
    with pytest.raises(FuriwakeError, match="old or password-protected"):
        texts(save("c.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"))


def test_an_empty_workbook_has_no_rows(tmp_path, texts):
    openpyxl.Workbook().save(tmp_path / "a.xlsx")
    assert texts(tmp_path / "a.xlsx") == []


def test_empty_rows_can_be_kept(workbook):
    path = workbook(data=[["一覧"], [], ["id", "text"], [], [1, "a"], [], [" "], [2, "b"], [" "]])
    table = read_table([path], ReadOptions(keep_empty_rows=True))
    assert table.columns == {"id": [None, 1, None, None, 2], "text": [None, "a", None, None, "b"]}
