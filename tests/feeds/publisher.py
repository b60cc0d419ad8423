"""Feeds to read, a loopback server to serve them, and a reader of what route wrote."""

import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree
from xml.sax.saxutils import escape

ATOM = "{http://www.w3.org/2005/Atom}"
SPORT = "サッカーの試合で選手がゴール"
FOOD = "ラーメン店のスープと麺が人気"
MONEY = "株価と円相場が市場で上昇"


def item(title, **elements):
    tags = "".join(f"<{tag}>{escape(str(text))}</{tag}>" for tag, text in elements.items())
    return f"<item><title>{escape(title)}</title>{tags}</item>"


def story(title, number):
    """An item that is a day newer than the one numbered before it."""
    return item(
        title,
        link=f"https://example.com/{number}",
        guid=number,
        pubDate=f"{number:02} Jan 2024 09:00:00 +0900",
    )


def rss(*items, declared="utf-8", codec=None):
    return (
        f'<?xml version="1.0" encoding="{declared}"?>\n'
        f'<rss version="2.0"><channel><title>試験新聞</title>{"".join(items)}</channel></rss>'
    ).encode(codec or declared)


def entries(path):
    return ElementTree.parse(path).findall(f"{ATOM}entry")


def titles(folder):
    """The headlines in each channel that has any."""
    found = {
        path.stem: [entry.findtext(f"{ATOM}title") for entry in entries(path)]
        for path in folder.glob("*.xml")
    }
    return {stem: headlines for stem, headlines in found.items() if headlines}


def reply(body=b"", status=200, **headers):
    def respond(request):
        request.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(body)

    return respond


def endless(opening, piece, pause):
    def respond(request):
        request.wfile.write(opening)
        while True:
            request.wfile.write(piece)
            time.sleep(pause)

    return respond


def silent(request):
    request.rfile.read()  # Until the client hangs up.


class Publisher(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages = {}
        self.requests = []

    def serve(self, path, page):
        """Answer `path` with bytes, or with a function of the request. Returns its URL."""
        self.pages[path] = reply(page) if isinstance(page, bytes) else page
        return f"http://127.0.0.1:{self.server_port}{path}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        with suppress(ConnectionError):
            self.server.pages[self.path](self)

    def log_message(self, *arguments):
        pass
