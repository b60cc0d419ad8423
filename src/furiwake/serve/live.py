"""The model being served, kept up with its file and its feedback while requests go on.

All changes are made on one thread, and end by replacing `served`, which is never altered. A request
takes `served` once, so it needs no lock and sees one model throughout.
"""

import asyncio
import hashlib
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from furiwake.errors import FuriwakeError, log
from furiwake.labels import Label, identity
from furiwake.model import Model, load
from furiwake.serve.feedback import FeedbackStore
from furiwake.serve.messages import Refusal, log_fault
from furiwake.serve.options import Options
from furiwake.serve.replay import Corrected, Replay
from furiwake.terminal import printable

MAX_NEW_LABELS = 100
_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 0.5


@dataclass(frozen=True)
class Served(Corrected):
    file_digest: str = ""
    revision: int = 0
    corrections: int = 0


def _signature(path: Path) -> tuple[int, ...]:
    try:
        about = path.stat()
    except OSError:
        return ()
    return about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns


def _open_store(options: Options) -> FeedbackStore | None:
    """None if the default file cannot be created, as on a read-only disk."""
    try:
        return FeedbackStore(options.feedback_file)
    except OSError:
        if options.feedback or _signature(options.feedback_file):
            raise
        return None


def _warmed(model: Model) -> None:
    """Derive the weights and load the kernels now, rather than in somebody's request."""
    for text in ("振り分け", "振り分け" * 2000):
        model.classify(text)


class LiveModel:
    def __init__(self, options: Options) -> None:
        self._path = options.model_file
        self._shared = options.workers > 1
        self._tried = self._seen = _signature(self._path)
        self._thread = ThreadPoolExecutor(1, "furiwake-updates")
        self._catching_up: tuple[asyncio.Future[None], float] | None = None
        self.file_problem: str | None = None
        replay, digest = self._read_file()
        self._store = _open_store(options)
        self._publish(replay, digest)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        if self._store:
            self._store.close()

    @property
    def takes_feedback(self) -> bool:
        return self._store is not None

    @property
    def store(self) -> FeedbackStore:
        if self._store is None:
            raise Refusal(
                403, "This server has nowhere to keep feedback. Start it with --feedback FILE."
            )
        return self._store

    def _read_file(self) -> tuple[Replay, str]:
        model = load(self._path)
        with self._path.open("rb") as file:
            return Replay(model), hashlib.file_digest(file, "sha256").hexdigest()

    def _publish(self, replay: Replay, digest: str) -> None:
        served = Served(replay.base, {}, digest)
        if self._store:
            with self._store.snapshot() as snapshot:
                ids = snapshot.ids()
                corrected = replay.of(ids, snapshot.corrections)
            served = Served(corrected.model, corrected.refused, digest, snapshot.revision, len(ids))
        _warmed(served.model)
        self._replay, self.served = replay, served

    def _follow_feedback(self) -> None:
        with self.store.snapshot() as snapshot:
            changed = snapshot.revision != self.served.revision
        if changed:
            self._publish(self._replay, self.served.file_digest)

    def _follow_file(self, signature: tuple[int, ...]) -> None:
        self._tried = signature
        try:
            self._publish(*self._read_file())
        except (FuriwakeError, OSError, MemoryError) as error:
            self.file_problem = str(error) or "There is not enough memory for the new model."
            log.warning("Still serving the previous model. %s", printable(self.file_problem))
        except sqlite3.Error:
            self._tried = (0,)  # The file is not at fault, so it gets another try.
            raise
        else:
            self.file_problem = None
            log.warning("Serving the new model file, sha256 %.12s.", self.served.file_digest)

    def _feedback_followed(self) -> asyncio.Future[None]:
        return asyncio.wrap_future(self._thread.submit(self._follow_feedback))

    async def watch(self) -> None:
        """Pick up a replaced model file, and other processes' feedback, until cancelled."""
        failing = False
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            before, self._seen = self._seen, _signature(self._path)
            try:
                # A file that is still being copied is left until it has stopped changing.
                if before == self._seen != self._tried:
                    await asyncio.wrap_future(self._thread.submit(self._follow_file, self._seen))
                if self._store and self._store.revision() != self.served.revision:
                    await self._feedback_followed()
                failing = False
            except Exception as error:
                if not failing:
                    log_fault(error)
                failing = True

    async def current(self) -> Served:
        """The model, with any feedback that another worker has acknowledged.

        Requests do not wait out a long replay: after a moment they get the model before it.
        """
        with suppress(sqlite3.Error):
            if self._shared and self._store:
                wanted = self._store.revision()
                # A catching-up that is under way may have begun before the revision wanted.
                for _ in range(2):
                    if self.served.revision < wanted:
                        await self._catch_up()
        return self.served

    async def _catch_up(self) -> None:
        if not self._catching_up or self._catching_up[0].done():
            self._catching_up = self._feedback_followed(), time.monotonic() + _PATIENCE_SECONDS
        update, deadline = self._catching_up
        if (patience := deadline - time.monotonic()) > 0:
            await asyncio.wait([update], timeout=patience)

    async def correct(self, text: str, label: Label) -> int:
        """Store a correction and learn it; give its id."""
        if not text.strip() or not identity(label):
            raise FuriwakeError("Feedback needs a text and a label that are not blank.")
        known = self.served.model.state.labels.identities
        added = len(known) - len(self._replay.base.state.labels)
        if added >= MAX_NEW_LABELS and identity(label) not in known:
            raise FuriwakeError(
                f"Feedback has added {MAX_NEW_LABELS} labels, which is the limit. "
                "Export it and train a new model."
            )
        number = await asyncio.to_thread(self.store.add, text, self._replay.spelled(label))
        await self._feedback_followed()
        if cause := self.served.refused.get(number):
            await self.undo(number)
            raise FuriwakeError(cause)
        return number

    async def undo(self, number: int) -> None:
        if not await asyncio.to_thread(self.store.undo, number):
            raise Refusal(404, "There is no feedback with that id. It may be undone already.")
        await self._feedback_followed()
