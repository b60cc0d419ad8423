"""The text that a reader would see in a piece of HTML."""

import re
from html.parser import HTMLParser

# Furigana (rt, rp) would split the words that it annotates.
_UNSEEN = frozenset({"script", "style", "template", "rt", "rp"})
_BREAKS = re.compile(r"br|hr|p|div|li|d[dt]|t[dhr]|h[1-6]|blockquote|pre|figcaption|section")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACES = re.compile("[ \t\r\n\xa0]+")


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.unseen = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _UNSEEN:
            self.unseen = True
        elif _BREAKS.fullmatch(tag):
            self.pieces.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN or tag == "ruby":
            self.unseen = False
        elif _BREAKS.fullmatch(tag):
            self.pieces.append(" ")

    def handle_data(self, data: str) -> None:
        if not self.unseen:
            self.pieces.append(data)


def strip_markup(html: str) -> str:
    parser = _VisibleText()
    # Older Pythons raise on an unknown "<![" section, and their close() takes quadratic time
    # over unclosed tags. A last tag flushes the text just as well.
    parser.feed(html.replace("<![", "<!") + "<br>")
    return one_line("".join(parser.pieces))


def one_line(text: str) -> str:
    return _SPACES.sub(" ", xml_characters(text)).strip()


def xml_characters(text: str) -> str:
    """Drop the characters that XML cannot hold in any spelling."""
    return _NOT_XML.sub("", text)
