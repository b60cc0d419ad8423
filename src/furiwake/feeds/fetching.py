"""Get feeds' bytes from files and servers, several at a time, within limits of time and size."""

import asyncio
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from ssl import SSLContext

import httpx

from furiwake import __version__
from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import is_url, web_link
from furiwake.feeds.limits import MAX_BYTES, MAX_REDIRECTS, TIMEOUT, check_size

_AT_ONCE = 16
_HEADERS = {
    "User-Agent": f"furiwake/{__version__}",
    "Accept": "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip",
}
_CONDITIONS = {b"etag": "If-None-Match", b"last-modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Download:
    data: bytes
    url: str = ""  # After redirects.
    conditions: dict[str, str] = field(default_factory=dict)  # Headers for the next request.


def fetch_all(
    requests: Iterable[tuple[str | Path, dict[str, str]]], timeout: float = TIMEOUT
) -> Iterator[Future[Download | None]]:
    """Yield a future for each (source, conditions), in order. None means not modified."""
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        yield from [pool.submit(_fetch, *request, timeout) for request in requests]
        pool.shutdown()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _fetch(source: str | Path, conditions: dict[str, str], timeout: float) -> Download | None:
    if not is_url(source):
        return Download(_read(source))
    # Messages from httpx about a URL can quote its password, so they are not passed on.
    try:
        # httpx times each read; only cancelling stops a server that drips headers for ever.
        return asyncio.run(asyncio.wait_for(_download(str(source), conditions), timeout))
    except TimeoutError:
        problem = f"no complete answer within {timeout:g} seconds. Try again later."
    except httpx.ConnectError as error:
        problem = f"could not connect ({error}). Check the address and the network."
    except (httpx.InvalidURL, UnicodeError):
        problem = "the address is malformed. Check it, and percent-encode any password."
    except (httpx.HTTPError, OSError):
        problem = "the server's answer was cut off or malformed. Try again later."
    raise FuriwakeError(problem)


def _read(source: str | Path) -> bytes:
    if source == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        with Path(source).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FuriwakeError(f"{error.strerror}. Give a feed file or an http(s) URL.") from None


async def _download(url: str, conditions: dict[str, str]) -> Download | None:
    sent = {name.encode(): value.encode("latin-1") for name, value in conditions.items()}
    async with httpx.AsyncClient(headers=_HEADERS, timeout=None, verify=_certificates()) as client:
        request = client.build_request("GET", url, headers=sent)
        # Redirects are followed here because httpx would read their bodies without a limit.
        for _ in range(MAX_REDIRECTS + 1):
            if not web_link(str(request.url)):
                raise FuriwakeError("it leads to no http(s) address. Check the address.")
            response = await client.send(request, stream=True)
            try:
                if response.status_code == httpx.codes.NOT_MODIFIED and conditions:
                    return None
                if response.next_request is None:
                    return await _receive(response)
                request = response.next_request
            finally:
                await response.aclose()
    raise FuriwakeError(f"more than {MAX_REDIRECTS} redirects. Check the address.")


async def _receive(response: httpx.Response) -> Download:
    if not response.is_success:
        status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
        raise FuriwakeError(f"the server answered {status.strip()}. Check the address.")
    data = bytearray()
    # Raw, since httpx inflates without a limit; the parser inflates within one.
    async for chunk in response.aiter_raw():
        data += chunk
        check_size(len(data))
    conditions = {
        _CONDITIONS[name.lower()]: value.decode("latin-1")
        for name, value in response.headers.raw
        if name.lower() in _CONDITIONS
    }
    return Download(bytes(data), str(response.url), conditions)


@cache
def _certificates() -> SSLContext:
    return httpx.create_ssl_context()
