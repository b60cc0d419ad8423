import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from furiwake.errors import FuriwakeError
from furiwake.tables import read_table

RECORDS = [{"text": "雨", "label": "天気"}, {"text": "株", "label": 1}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\r\n\r\n".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        json.dumps({"total": 2, "articles": RECORDS}) + "\n\n",
        json.dumps({"articles": RECORDS}, indent=2),
        json.dumps({"text": {"0": "雨", "1": "株"}, "label": {"0": "天気", "1": 1}}),
        json.dumps({"text": ["雨", "株"], "label": ["天気", 1]}),
        '{"text": "雨", "label": ["天気"]}\n{"Text": "株", "LABEL": 1}',
    ],
)
def test_layouts(save, pairs, content):
    assert pairs(save("a.json", content)) == [("雨", "天気"), ("株", 1)]


def test_labels_keep_their_spelling(save, pairs):
    values = ["1", "1.0", '"001"', "true", "null", "NaN", '" "', '"NA"']
    path = save("a.jsonl", "".join(f'{{"text": "a", "label": {value}}}\n' for value in values))
    assert [label for _, label in pairs(path)] == [1, "1.0", "001", "true", None, None, None, "NA"]


def test_differing_keys_lose_nothing(save, chunk_bytes):
    chunk_bytes(16)
    table = read_table([save("a.jsonl", '{"text": "a"}\n{"id": 2}\n"c"\n')])
    assert table.columns == {"text": ["a", None, "c"], "id": [None, 2, None]}


def test_broken_line(save, texts, tmp_path):
    path = save("a.jsonl", '{"text": "a"}\n{"text": "b\n7\n{"text": "c"}\n')
    with pytest.raises(FuriwakeError, match=r"a\.jsonl, line 2: this is not valid JSON"):
        texts(path)
    assert texts(path, rejects=tmp_path / "r") == ["a", "c"]
    assert (tmp_path / "r").read_text() == '{"text": "b\n7\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n{"text": "a"},\n{"text": b}\n]', "line 3: this is not valid JSON"),
        ('[\n{"text": "a"},\n', "never closed"),
        ('["a", "x"]\n["b", "y"]\n', "line 2: rows that are arrays"),
        ('[{"text": {"ja": "a"}}]', "objects or bytes instead of text"),
        ("[" * 100_000, "nested past the limit"),
        ('{"text": "a", "b": ' + "[" * 100_000, "nested past the limit"),
        ('{"text": "a", "b": ' + "[" * 200 + "]" * 200 + "}", "nested past the limit"),
        (json.dumps([{f"k{n}": 1} for n in range(10_001)]), "10,000 different keys"),
    ],
    ids=range(8),
)
def test_refusals(save, texts, content, message):
    with pytest.raises(FuriwakeError, match=message):
        texts(save("a.json", content))


CELLS = st.none() | st.booleans() | st.integers() | st.text('あ"\\\n\0𠮷]{,\u2028')


@given(
    cells=st.lists(CELLS | st.lists(CELLS, max_size=2), min_size=1, max_size=6),
    layout=st.sampled_from(["lines", None, 2]),
    escaped=st.booleans(),
    size=st.integers(1, 40),
)
def test_reads_what_the_json_module_writes(save, chunk_bytes, cells, layout, escaped, size):
    chunk_bytes(size)
    rows = [{"text": "あ", "value": cell} for cell in cells]
    if layout == "lines":
        content = "\n".join(json.dumps(row, ensure_ascii=escaped) for row in rows)
    else:
        content = json.dumps(rows, ensure_ascii=escaped, indent=layout)
    assert read_table([save("a.json", content)]).columns["value"] == cells
