"""What differs between search services. To add one, write its class and list it in SERVICES."""

import re
from enum import Enum
from typing import Any, NamedTuple
from urllib.parse import parse_qs

from furiwake.sites.wording import without_markup

TOP = 10
_GOOGLE_REDIRECT = re.compile(r"(?:https?://(?:www\.)?google\.[a-z.]+)?/(?:url|goto)\?(.*)")


class Hit(NamedTuple):
    title: str
    url: str
    description: str


class Trouble(Enum):
    """Why a reply holds no results. The values name messages."""

    BAD_KEY = "bad_key"
    NO_CREDIT = "no_credit"
    JSON_OFF = "json_off"
    WRONG_ADDRESS = "wrong_address"
    RATE_LIMIT = "rate_limit"
    TEMPORARY = "temporary"
    REFUSED = "refused"


def dig(value: Any, *path: str | int) -> Any:
    """The value at a path in parsed JSON, or None."""
    try:
        for step in path:
            value = value[step]
    except (KeyError, IndexError, TypeError):
        return None
    return value


def _plain(value: Any) -> str:
    return without_markup(value) if isinstance(value, str) else ""


class Service:
    name: str
    origin = ""
    path = "/search"
    key_variables: tuple[str, ...] = ()
    searches_a_second = 5.0
    query_at: tuple[str | int, ...]
    results_at: tuple[str, ...]
    url_field = "link"
    description_field = "snippet"

    def request(self, query: str, key: str) -> dict[str, Any]:
        """The arguments of `httpx.Client.request`, but for the URL."""
        raise NotImplementedError

    def trouble(self, status: int, body: Any) -> Trouble | None:
        """None for a reply that really answers the query, be it with no results."""
        if status == 200:
            results = dig(body, *self.results_at)
            answered = isinstance(results, list) or (results is None and self.found_nothing(body))
            return None if answered else Trouble.TEMPORARY
        if status in (401, 403):
            return Trouble.BAD_KEY
        if status == 402:
            return Trouble.NO_CREDIT
        if status == 429:
            return Trouble.RATE_LIMIT
        if status < 400 or status in (404, 405):
            return Trouble.WRONG_ADDRESS
        return Trouble.TEMPORARY if status >= 500 or status == 408 else Trouble.REFUSED

    def found_nothing(self, body: Any) -> bool:
        """Whether a reply without a result list is the service's way to say so."""
        return self.query(body) is not None and "error" not in body

    def complaint(self, body: Any) -> str:
        """The service's own words about a failure."""
        places = [("error", "detail"), ("error", "code"), ("error",), ("message",)]
        return next((said for at in places if isinstance(said := dig(body, *at), str)), "")

    def query(self, body: Any) -> str | None:
        query = dig(body, *self.query_at)
        return query if isinstance(query, str) else None

    def hits(self, body: Any) -> list[Hit]:
        return [
            Hit(_plain(item.get("title")), self.url(item), _plain(item.get(self.description_field)))
            for item in dig(body, *self.results_at) or ()
            if isinstance(dig(item, self.url_field), str)
        ]

    def url(self, item: dict[str, Any]) -> str:
        return str(item[self.url_field])


class Brave(Service):
    name = "brave"
    origin = "https://api.search.brave.com"
    path = "/res/v1/web/search"
    key_variables = ("BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY")
    # Plans differ, and each reply's X-RateLimit headers slow this down to the user's own.
    searches_a_second = 20.0
    query_at = ("query", "original")
    results_at = ("web", "results")
    url_field = "url"
    description_field = "description"

    def request(self, query: str, key: str) -> dict[str, Any]:
        # Spelling correction would turn a rare name into a common one.
        options = {"country": "JP", "search_lang": "jp", "count": TOP, "spellcheck": "false"}
        headers = {"X-Subscription-Token": key}
        return {"method": "GET", "params": {"q": query, **options}, "headers": headers}

    def trouble(self, status: int, body: Any) -> Trouble | None:
        code = str(dig(body, "error", "code"))
        if code in ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED"):
            return Trouble.NO_CREDIT
        if status == 422 and (code != "VALIDATION" or "token" in str(body).lower()):
            return Trouble.BAD_KEY
        return super().trouble(status, body)

    def found_nothing(self, body: Any) -> bool:
        return dig(body, "type") == "search" or super().found_nothing(body)


class SerpApi(Service):
    name = "serpapi"
    origin = "https://serpapi.com"
    path = "/search.json"
    key_variables = ("SERPAPI_API_KEY", "SERPAPI_KEY")
    query_at = ("search_parameters", "q")
    results_at = ("organic_results",)

    def request(self, query: str, key: str) -> dict[str, Any]:
        options = {"engine": "google", "google_domain": "google.co.jp", "gl": "jp", "hl": "ja"}
        return {"method": "GET", "params": {"q": query, **options, "api_key": key}}

    def trouble(self, status: int, body: Any) -> Trouble | None:
        if status == 429 and "out of searches" in self.complaint(body):
            return Trouble.NO_CREDIT
        return super().trouble(status, body)

    def found_nothing(self, body: Any) -> bool:
        succeeded = dig(body, "search_metadata", "status") == "Success"
        return succeeded or "returned any results" in self.complaint(body)

    def url(self, item: dict[str, Any]) -> str:
        link = super().url(item)
        if not (redirect := _GOOGLE_REDIRECT.match(link)):
            return link
        fields = parse_qs(redirect[1])
        for target in fields.get("url", []) + fields.get("q", []):
            if target.startswith(("http://", "https://")):
                return target
        # The target is encrypted; what remains is "https://example.jp › company › ab...".
        crumbs = [crumb.strip() for crumb in _plain(item.get("displayed_link")).split("›")]
        if not re.fullmatch(r"\S+\.\S+", crumbs[0]):
            return link
        origin = crumbs[0] if "://" in crumbs[0] else f"https://{crumbs[0]}"
        return "/".join([origin, *(crumb for crumb in crumbs[1:] if "..." not in crumb)])


class Serper(Service):
    name = "serper"
    origin = "https://google.serper.dev"
    key_variables = ("SERPER_API_KEY",)
    query_at = ("searchParameters", "q")
    results_at = ("organic",)

    def request(self, query: str, key: str) -> dict[str, Any]:
        body = {"q": query, "gl": "jp", "hl": "ja", "num": TOP}
        return {"method": "POST", "json": body, "headers": {"X-API-KEY": key}}

    def trouble(self, status: int, body: Any) -> Trouble | None:
        if status == 400 and "credit" in self.complaint(body).lower():
            return Trouble.NO_CREDIT
        return super().trouble(status, body)


class SearXNG(Service):
    name = "searxng"
    # The engines behind an instance block a caller that hurries.
    searches_a_second = 1.0
    query_at = ("query",)
    results_at = ("results",)
    url_field = "url"
    description_field = "content"

    def request(self, query: str, key: str) -> dict[str, Any]:
        return {"method": "GET", "params": {"q": query, "format": "json", "language": "ja"}}

    def trouble(self, status: int, body: Any) -> Trouble | None:
        if status == 403:
            return Trouble.JSON_OFF
        if status == 401:
            return Trouble.WRONG_ADDRESS
        if status == 200 and dig(body, "unresponsive_engines") and not dig(body, "results"):
            return Trouble.TEMPORARY
        return super().trouble(status, body)

    def found_nothing(self, body: Any) -> bool:
        return False

    def complaint(self, body: Any) -> str:
        engines = dig(body, "unresponsive_engines")
        return f"unresponsive engines: {engines}" if engines else super().complaint(body)


class GoogleCustomSearch(Service):
    """Closed to new customers, so only its saved answers are read."""

    name = "google"
    query_at = ("queries", "request", 0, "searchTerms")
    results_at = ("items",)


SERVICES = {service.name: service for service in (Brave(), SerpApi(), Serper(), SearXNG())}
READABLE = (*SERVICES.values(), GoogleCustomSearch())
