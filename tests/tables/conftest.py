import pytest

from furiwake.tables import Columns, ReadOptions, read_documents


@pytest.fixture
def save(tmp_path):
    """save("a.csv", text or bytes) gives the file's path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def pairs():
    """Each row of a source as (text, label)."""

    def read(source, columns=None, **options):
        batches = read_documents([source], columns or Columns(), ReadOptions(**options), True)
        return [pair for batch in batches for pair in zip(batch.texts, batch.labels, strict=True)]

    return read


@pytest.fixture
def texts():
    def read(source, columns=None, **options):
        batches = read_documents([source], columns or Columns(), ReadOptions(**options))
        return [text for batch in batches for text in batch.texts]

    return read


@pytest.fixture
def chunk_bytes(monkeypatch):
    """Read in tiny pieces, so that every boundary falls somewhere awkward."""
    return lambda size: monkeypatch.setattr("furiwake.tables.source.CHUNK_BYTES", size)
