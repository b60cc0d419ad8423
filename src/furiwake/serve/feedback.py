"""Corrections, in a SQLite file that any number of processes may share."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from furiwake.errors import FuriwakeError
from furiwake.features.folding import fold
from furiwake.labels import Label
from furiwake.tables import Table

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"furi")
_BUSY_SECONDS = 30
_EXPORT_ROWS = 500

# Texts are UTF-8 blobs and labels are JSON, so that lone surrogates and integers come back as sent.
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE feedback (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    date TEXT NOT NULL, digest BLOB NOT NULL, label TEXT NOT NULL, text BLOB NOT NULL
);
CREATE INDEX feedback_by_text ON feedback (digest);
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);
CREATE TRIGGER added AFTER INSERT ON feedback BEGIN UPDATE revision SET number = number + 1; END;
CREATE TRIGGER undone AFTER DELETE ON feedback BEGIN UPDATE revision SET number = number + 1; END;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_IN_FORCE = "SELECT max(id) FROM feedback GROUP BY digest"


class Correction(NamedTuple):
    id: int
    date: str
    text: str
    label: Label


def text_digest(text: str) -> bytes:
    """Texts that differ only in width, case or spacing are one text, as they are to a model."""
    return hashlib.sha256(fold(text).encode("utf-8", "surrogatepass")).digest()[:16]


def _revision(connection: sqlite3.Connection) -> int:
    return int(connection.execute("SELECT number FROM revision").fetchall()[0][0])


class Snapshot:
    """The corrections in force at one moment: the latest for each text."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.revision = _revision(connection)

    def ids(self) -> list[int]:
        return sorted(number for (number,) in self._connection.execute(_IN_FORCE))

    def corrections(self, ids: Sequence[int]) -> list[Correction]:
        rows = self._connection.execute(
            "SELECT id, date, text, label FROM feedback "
            "WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
            [json.dumps(ids)],
        )
        return [
            Correction(number, date, text.decode("utf-8", "surrogatepass"), json.loads(label))
            for number, date, text, label in rows
        ]

    def labels_by_digest(self) -> dict[bytes, Label]:
        rows = self._connection.execute(
            f"SELECT digest, label FROM feedback WHERE id IN ({_IN_FORCE})"
        )
        return {digest: json.loads(label) for digest, label in rows}

    def training_rows(self, last: int | None = None) -> Iterator[Table]:
        """All of them or the last few, oldest first. With none, there is still a header."""
        ids = self.ids()[-last:] if last else self.ids()
        for start in range(0, len(ids) or 1, _EXPORT_ROWS):
            rows = self.corrections(ids[start : start + _EXPORT_ROWS])
            yield Table({name: [getattr(row, name) for row in rows] for name in Correction._fields})


class FeedbackStore:
    """Opening one creates the file if need be, readable by its owner only."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(0o600)
        try:
            # Switching to WAL does not wait for other connections, so starters take turns.
            with FileLock(self.path.with_name(f".{self.path.name}.lock")):
                self._check_or_create()
            self._watcher = self._connect()
        except sqlite3.Error as error:
            raise FuriwakeError(
                f"Cannot use {path} for feedback: {error}. Name another file with --feedback."
            ) from None

    def _connect(self) -> sqlite3.Connection:
        # With mode=rw, a file that was deleted is an error rather than a new, empty store.
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        for pragma in ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    def _check_or_create(self) -> None:
        with closing(self._connect()) as connection:
            application, version, tables = connection.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if not tables:
                connection.executescript(_SCHEMA)
            elif application != _APPLICATION_ID:
                raise sqlite3.DatabaseError("it is another program's database")
            elif version > FORMAT_VERSION:
                raise FuriwakeError(
                    f"{self.path} has format version {version}, which is newer than this "
                    f"furiwake can read ({FORMAT_VERSION}). Upgrade furiwake."
                )

    def close(self) -> None:
        self._watcher.close()

    def revision(self) -> int:
        """A number that grows with every change. It takes microseconds; call from one thread."""
        return _revision(self._watcher)

    def add(self, text: str, label: Label) -> int:
        """Give the correction's id, once it is on disk. No id is ever used twice."""
        date = datetime.now(UTC).isoformat(timespec="seconds")
        row = date, text_digest(text), json.dumps(label), text.encode("utf-8", "surrogatepass")
        with closing(self._connect()) as connection:
            added = connection.execute(
                "INSERT INTO feedback (date, digest, label, text) VALUES (?, ?, ?, ?)", row
            )
            return added.lastrowid or 0

    def undo(self, number: int) -> bool:
        """Delete a correction; say whether it was there."""
        with closing(self._connect()) as connection:
            return connection.execute("DELETE FROM feedback WHERE id = ?", [number]).rowcount > 0

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        with closing(self._connect()) as connection:
            connection.execute("BEGIN")
            yield Snapshot(connection)
