"""Answers kept on disk, one JSON file a search, so that none is paid for twice."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

from furiwake.atomic import check_writable, replacing
from furiwake.errors import FuriwakeError
from furiwake.sites.messages import say
from furiwake.sites.search.services import Hit, dig

FORMAT = "furiwake-search"
VERSION = 1


def stored_hits(answer: Any, source: object) -> list[Hit] | None:
    """The results in one of our own saved answers; None if it is not one, or is damaged."""
    if dig(answer, "format") != FORMAT:
        return None
    if answer.get("version") != VERSION:
        raise FuriwakeError(say("newer_answer", path=source))
    try:
        return [Hit(*(str(hit[field]) for field in Hit._fields)) for hit in answer["results"]]
    except (KeyError, TypeError):
        return None


class SavedAnswers:
    """One service's answers. The address is part of their key: a trial server's stay its own."""

    def __init__(self, folder: Path, service: str, address: str, max_age: float | None) -> None:
        self.folder = folder / service
        self._service = service
        self._address = address
        self._oldest = 0.0 if max_age is None else time.time() - max_age * 86_400

    def _path(self, query: str) -> Path:
        digest = hashlib.sha256(json.dumps([self._address, query]).encode()).hexdigest()
        return self.folder / f"{digest[:32]}.json"

    def prepare(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            check_writable(self._path(""))
        except (OSError, FuriwakeError):
            raise FuriwakeError(say("cannot_save", path=self.folder)) from None

    def get(self, query: str) -> list[Hit] | None:
        path = self._path(query)
        try:
            answer = json.loads(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        hits = stored_hits(answer, path)
        searched_at = dig(answer, "searched_at")
        return hits if isinstance(searched_at, float) and searched_at >= self._oldest else None

    def put(self, query: str, hits: list[Hit]) -> None:
        answer = {
            "format": FORMAT,
            "version": VERSION,
            "service": self._service,
            "query": query,
            "searched_at": time.time(),
            "results": [hit._asdict() for hit in hits],
        }
        with replacing(self._path(query)) as file:
            # A lone surrogate comes out as its JSON escape.
            file.write(json.dumps(answer, ensure_ascii=False).encode(errors="backslashreplace"))
