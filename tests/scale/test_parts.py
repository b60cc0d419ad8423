import json
from unittest.mock import patch

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scale.archive import data_files, write_lines

from furiwake.cluster import parts

ROWS = st.fixed_dictionaries(
    {"text": st.text('野球 a\n\r"\u2028𠮷', max_size=12)},
    optional={"label": st.sampled_from(["a", 1, None])},
)
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r", "\n\n", ",\n", " \r\n\r\n"])


def documents_of(sources):
    return [
        pair
        for data in sources
        for batch in data.documents(labelled=True)
        for pair in zip(batch.texts, batch.labels, strict=True)
    ]


@given(
    lines=st.lists(st.tuples(ROWS, LINE_ENDS), max_size=15),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    part_bytes=st.integers(1, 120),
    ends_in_a_break=st.booleans(),
)
def test_the_parts_of_a_file_are_its_rows(
    lines, encoding, part_bytes, ends_in_a_break, tmp_path_factory
):
    lines = [({"text": "最初", "label": "a"}, "\n"), *lines]
    content = "".join(json.dumps(row, ensure_ascii=False) + end for row, end in lines)
    path = tmp_path_factory.mktemp("parts") / "rows.jsonl"
    path.write_bytes((content if ends_in_a_break else content.rstrip()).encode(encoding))
    with patch.object(parts, "PART_BYTES", part_bytes):
        found = documents_of(parts.parts_of(data_files(path), labelled=True))
    assert found == documents_of([data_files(path)])
    assert len(found) == len(lines)


def test_sources_of_every_kind_keep_their_order(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 10_000)
    monkeypatch.setattr(parts, "LARGEST_PART_BYTES", 20_000)
    write_lines(tmp_path / "1.jsonl", rows[:500])
    pd.DataFrame(rows[500:1000]).to_csv(tmp_path / "2.csv", index=False)
    pd.DataFrame(rows[1000:1010]).to_csv(tmp_path / "3.csv", index=False)
    pd.DataFrame(rows[1010:1500]).to_parquet(tmp_path / "4.parquet")
    pd.DataFrame(rows[1500:]).to_parquet(tmp_path / "5.parquet", row_group_size=30)
    cut = list(parts.parts_of(data_files(tmp_path), labelled=True))
    assert documents_of(cut) == [(row["text"], row["label"]) for row in rows]
    by_workers = {piece.path.name for part in cut for piece in part.slices}
    assert by_workers == {"1.jsonl", "3.csv", "5.parquet"}


def test_a_file_whose_text_column_is_a_guess_is_not_cut(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 10_000)
    path = write_lines(tmp_path / "rows.jsonl", [{"何か": row["text"]} for row in rows])
    assert len(list(parts.parts_of(data_files(path), labelled=False))) == 1
    assert len(list(parts.parts_of(data_files(path, text=["何か"]), labelled=False))) > 10
