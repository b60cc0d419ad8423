"""A local server that answers as each search service is documented or reported to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "s3cret+key/0123456789"
KEYS = {"BRAVE_API_KEY": KEY, "SERPAPI_API_KEY": KEY, "SERPER_API_KEY": KEY}
PATHS = {
    "brave": "/res/v1/web/search",
    "serpapi": "/search.json",
    "serper": "/search",
    "searxng": "/search",
}
COMPANIES = {
    "株式会社青葉電機": "aoba-denki.co.jp",
    "北斗食品株式会社": "hokuto-shokuhin.co.jp",
    "株式会社若松印刷": "wakamatsu-print.jp",
    "みどり運輸株式会社": "midori-unyu.co.jp",
    "株式会社白鳥建設": "shiratori-kensetsu.com",
}


def hits_for(query):
    """(title, url, description): a registry page, then the company's site if it has one."""
    name = query.split()[0]
    if name == "該当なし":
        return []
    hits = [(f"{name}の法人番号・住所", "https://houjin.example.com/c/1234567890123", "登記情報")]
    if host := COMPANIES.get(name):
        hits.append((f"会社概要 | {name}", f"https://www.{host}/company/", "当社の概要です。"))
    return hits


def answer(service, query, hits):
    def items(url, description):
        return [{"title": title, url: link, description: text} for title, link, text in hits]

    if service == "brave":
        web = {"web": {"type": "search", "results": items("url", "description")}} if hits else {}
        return {"type": "search", "query": {"original": query}, **web}
    if service == "serpapi":
        found = {"organic_results": items("link", "snippet")}
        nothing = {"error": "Google hasn't returned any results for this query."}
        about = {"search_metadata": {"status": "Success"}, "search_parameters": {"q": query}}
        return about | (found if hits else nothing)
    if service == "serper":
        return {"searchParameters": {"q": query}, "organic": items("link", "snippet")}
    if service == "searxng":
        return {"query": query, "results": items("url", "content"), "unresponsive_engines": []}
    found = {"items": items("link", "snippet")} if hits else {}
    return {"kind": "customsearch#search", "queries": {"request": [{"searchTerms": query}]}} | found


def brave_error(status, code):
    return status, {"type": "ErrorResponse", "error": {"status": status, "code": code}}


BAD_KEY = {
    "brave": brave_error(422, "SUBSCRIPTION_TOKEN_INVALID"),
    "serpapi": (401, {"error": f"Invalid API key {KEY}."}),
    "serper": (403, {"message": "Unauthorized.", "statusCode": 403}),
    "searxng": (403, "<html>Forbidden</html>"),
}
NO_CREDIT = {
    "brave": brave_error(429, "QUOTA_LIMITED"),
    "serpapi": (429, {"error": "Your account has run out of searches."}),
    "serper": (400, {"message": "Not enough credits", "statusCode": 400}),
}


class SearchServer(ThreadingHTTPServer):
    """`trouble(query, number)` may give (status, body[, headers]) in place of the answer."""

    def __init__(self, service):
        super().__init__(("127.0.0.1", 0), Handler)
        self.service = service
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.queries = []
        self.fields = {}
        self.trouble = lambda query, number: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that was killed cannot take its reply."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fields = dict(parse_qsl(urlsplit(self.path).query))
        self.reply(fields, fields.get("api_key") or self.headers["X-Subscription-Token"])

    def do_POST(self):
        fields = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.reply(fields, self.headers["X-API-KEY"])

    def reply(self, fields, key):
        server, query = self.server, fields["q"]
        server.queries.append(query)
        server.fields = fields
        if urlsplit(self.path).path != PATHS[server.service]:
            reply = 404, "Not found"
        elif key != (None if server.service == "searxng" else KEY):
            reply = BAD_KEY[server.service]
        else:
            reply = server.trouble(query, len(server.queries))
        status, body, *headers = reply or (200, answer(server.service, query, hits_for(query)))
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for header in {"Content-Length": len(content), **dict(*headers)}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
