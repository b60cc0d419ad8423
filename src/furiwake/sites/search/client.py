"""One polite conversation with a search service: paced, retried, and silent about its key."""

import logging
import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote_plus

import httpx

from furiwake.errors import FuriwakeError
from furiwake.sites.messages import say
from furiwake.sites.search.services import TOP, Hit, Service, Trouble

RETRY_PAUSES = (1.0, 2.0, 4.0)
LONGEST_WAIT = 120.0
TIMEOUT = 60.0
LARGEST_REPLY = 10_000_000


class SearchFailed(FuriwakeError):
    """A search without an answer. When `final`, further searches would fail too."""

    def __init__(self, message: str, final: bool) -> None:
        super().__init__(message)
        self.final = final


def address_of(service: Service, endpoint: str | None) -> str:
    """Where searches go. An endpoint without a path gets the service's usual one."""
    if not (endpoint or service.origin):
        raise FuriwakeError(say("need_endpoint", service=service.name))
    try:
        url = httpx.URL(endpoint or service.origin)
    except httpx.InvalidURL:
        raise FuriwakeError(say("bad_endpoint")) from None
    if url.scheme not in ("http", "https") or not url.host:
        raise FuriwakeError(say("bad_endpoint"))
    return str(url.copy_with(path=service.path) if url.path == "/" else url)


def key_of(service: Service) -> str:
    if not service.key_variables:
        return ""
    # cmd.exe keeps the quotes of `set KEY="..."`.
    keys = (os.environ.get(variable, "").strip().strip("\"'") for variable in service.key_variables)
    key = next(filter(None, keys), "")
    if not (key and key.isascii() and key.isprintable()):
        message = "odd_key" if key else "no_key"
        raise FuriwakeError(say(message, service=service.name, variable=service.key_variables[0]))
    return key


def _numbers(header: str) -> list[float]:
    try:
        return [number for part in header.split(",") if math.isfinite(number := float(part))]
    except ValueError:
        return []


def _asked_wait(headers: httpx.Headers) -> float:
    """Seconds until the service takes another search. Its shortest window is listed first."""
    wait = _numbers(headers.get("Retry-After", ""))
    if not wait and _numbers(headers.get("X-RateLimit-Remaining", ""))[:1] == [0]:
        wait = _numbers(headers.get("X-RateLimit-Reset", ""))
    seconds = wait[0] if wait else 0.0
    is_timestamp = seconds > 1e9
    return seconds - time.time() if is_timestamp else seconds


class Client:
    def __init__(self, service: Service, address: str, rate: float | None = None) -> None:
        self._service = service
        self._address = address
        self._key = key_of(service)
        self._interval = 1 / (rate or service.searches_a_second)
        self._ready_at = 0.0

    @contextmanager
    def connected(self) -> Iterator[None]:
        # httpx logs each URL, and SerpApi's holds the key.
        log = logging.getLogger("httpx")
        log.addFilter(self._censor)
        try:
            with httpx.Client(timeout=TIMEOUT, headers={"Accept": "application/json"}) as http:
                self._http = http
                yield
        finally:
            log.removeFilter(self._censor)

    def search(self, query: str) -> list[Hit]:
        for pause in (*RETRY_PAUSES, 0.0):
            time.sleep(max(0.0, self._ready_at - time.monotonic()))
            self._ready_at = time.monotonic() + self._interval
            try:
                reply = self._send(query)
            except httpx.HTTPError as error:
                trouble, detail, wait = Trouble.TEMPORARY, f"{type(error).__name__} {error}", 0.0
            else:
                body, wait = _parsed(reply), _asked_wait(reply.headers)
                found = self._service.trouble(reply.status_code, body)
                if found is None:
                    self._hold(wait)
                    return self._service.hits(body)[:TOP]
                trouble, detail = found, f"HTTP {reply.status_code} {self._service.complaint(body)}"
            if trouble not in (Trouble.TEMPORARY, Trouble.RATE_LIMIT) or wait > LONGEST_WAIT:
                break
            if trouble is Trouble.RATE_LIMIT and self._interval < 1:
                self._interval = min(1.0, self._interval * 2)
            self._hold(max(wait, pause))
        message = say(
            trouble.value,
            service=self._service.name,
            variable="".join(self._service.key_variables[:1]),
            detail=self._hidden(detail).strip()[:200],
        )
        this_query_only = trouble in (Trouble.TEMPORARY, Trouble.REFUSED) and wait <= LONGEST_WAIT
        raise SearchFailed(message, final=not this_query_only)

    def _send(self, query: str) -> httpx.Response:
        request = self._service.request(query, self._key)
        url = httpx.URL(self._address).copy_merge_params(request.pop("params", {}))
        with self._http.stream(url=url, **request) as reply:
            content = bytearray()
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > LARGEST_REPLY:
                    raise httpx.DecodingError(f"over {LARGEST_REPLY:,} bytes")
        headers = httpx.Headers(reply.headers)
        headers.pop("Content-Encoding", None)
        return httpx.Response(reply.status_code, headers=headers, content=bytes(content))

    def _hold(self, seconds: float) -> None:
        self._ready_at = max(self._ready_at, time.monotonic() + min(seconds, LONGEST_WAIT))

    def _hidden(self, text: str) -> str:
        if not self._key:
            return text
        return text.replace(quote_plus(self._key), "[key]").replace(self._key, "[key]")

    def _censor(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self._hidden(record.getMessage()), ()
        return True


def _parsed(reply: httpx.Response) -> object:
    try:
        return reply.json()
    except (ValueError, RecursionError):
        return None
