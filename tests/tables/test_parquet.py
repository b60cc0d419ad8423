import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from furiwake.errors import FuriwakeError
from furiwake.tables import read_tables


@pytest.fixture(autouse=True)
def small_limit(monkeypatch):
    monkeypatch.setattr("furiwake.tables.parquet._STEP_BYTES", 5_000_000)


def test_a_column_that_inflates_too_far(tmp_path, texts):
    pq.write_table(pa.table({"text": ["a" * 6_000_000]}), tmp_path / "a.pq", compression="zstd")
    with pytest.raises(FuriwakeError, match="'text' inflates to 6 MB"):
        texts(tmp_path / "a.pq")


def test_a_long_value_that_is_stored_once_is_read_a_few_rows_at_a_time(tmp_path):
    pq.write_table(pa.table({"text": ["a" * 500_000] * 60}), tmp_path / "a.pq")
    sizes = [len(table) for table in read_tables([tmp_path / "a.pq"])]
    assert sum(sizes) == 60
    assert max(sizes) < 20
