"""Who may ask, and for how much. Every check is made on headers, before a body is read."""

import hmac
import re
from collections.abc import Collection, Mapping

from furiwake.serve.messages import JSON, Refusal

MAX_REQUEST_BYTES = 10_000_000

SECURITY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]

_LOOPBACK_HOST = re.compile(rb"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
# What a page on another site can send without the browser asking this server first.
_FORM_TYPES = (b"", b"text/plain", b"application/x-www-form-urlencoded", b"multipart/form-data")

Headers = Mapping[bytes, bytes]


def too_large() -> Refusal:
    limit = MAX_REQUEST_BYTES // 10**6
    return Refusal(413, f"The request is over the limit of {limit} MB. Send it in parts.")


class Guard:
    """`public` paths need no token. `uploads` take a file, and other posts take JSON."""

    def __init__(
        self, token: str | None, public: Collection[str], uploads: Collection[str]
    ) -> None:
        self._token = token.encode() if token else None
        self._public, self._uploads = frozenset(public), frozenset(uploads)

    def check(self, method: str, path: str, headers: Headers) -> None:
        # A site can point its own name at 127.0.0.1, but it cannot know a token.
        if not self._token and not _LOOPBACK_HOST.fullmatch(headers.get(b"host", b"")):
            raise Refusal(
                403, "Without a token, the Host must be 127.0.0.1 or localhost. Start with --token."
            )
        follows_link = path == "/" and headers.get(b"sec-fetch-dest") == b"document"
        if _is_from_another_site(headers) and not follows_link:
            raise Refusal(403, "Requests from other websites are refused.")
        if self._token and path not in self._public:
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if not hmac.compare_digest(given.strip(), self._token) or scheme.lower() != b"bearer":
                raise Refusal(
                    401,
                    "Send the header Authorization: Bearer TOKEN.",
                    {"WWW-Authenticate": "Bearer"},
                )
        if int(headers.get(b"content-length", 0)) > MAX_REQUEST_BYTES:
            raise too_large()
        if method == "POST":
            kind = headers.get(b"content-type", b"").partition(b";")[0].strip().lower()
            if path not in self._uploads and kind != JSON.encode():
                raise Refusal(415, f"Send JSON, with the header Content-Type: {JSON}.")
            if kind in _FORM_TYPES:
                raise Refusal(
                    415, "Send the file itself, with Content-Type: application/octet-stream."
                )


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers say so themselves; older ones, and any on plain HTTP, give only the Origin."""
    if site := headers.get(b"sec-fetch-site"):
        return site not in (b"same-origin", b"none")
    origin = headers.get(b"origin")
    return origin is not None and origin.partition(b"://")[2] != headers.get(b"host")
