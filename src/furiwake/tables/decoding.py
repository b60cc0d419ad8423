"""Bytes into text, strictly."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from furiwake.errors import FuriwakeError

# Leaves room for a document of 10 million characters, each written as a JSON escape.
MAX_ROW_CHARACTERS = 64_000_000

_ENCODINGS = ["utf_8", "cp932", "utf_16", "euc_jp"]
# What Python's cp932 makes of the five bytes that are no character in it.
_STRAY_BYTE = re.compile("[\x80\uf8f0-\uf8f3]")


def too_long(place: str) -> FuriwakeError:
    return FuriwakeError(
        f"{place}: a row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters. "
        "Split it into smaller documents."
    )


def codec_name(encoding: str) -> str:
    try:
        "".encode(encoding).decode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise FuriwakeError(
            f"--encoding {encoding} is not an encoding. Try utf-8, cp932, euc-jp or utf-16."
        ) from None
    # Files called Shift_JIS are written by Windows, with its extra characters.
    return "cp932" if name == "shift_jis" else name


def _recognise(sample: bytes, name: str) -> str:
    """The encoding of whole characters that are not all ASCII."""
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    # Other encodings are almost never valid UTF-8, however odd the text looks.
    if any("utf_8" in match.could_be_from_charset for match in matches):
        return "utf-8"
    for match in matches:
        if not _STRAY_BYTE.search(str(match)):
            return match.encoding
    raise FuriwakeError(
        f"{name} is not UTF-8, cp932, EUC-JP or UTF-16 text, or it is damaged. "
        "Name its encoding with --encoding, or save it again as UTF-8."
    )


def decode(chunks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Text as it arrives, without a byte order mark."""
    texts = filter(None, _decode(iter(chunks), name, encoding and codec_name(encoding)))
    yield next(texts, "").removeprefix("\ufeff")
    yield from texts


def _decode(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    held = b""
    # ASCII reads the same in every candidate, so the choice waits for something else.
    while not encoding:
        chunk = next(chunks, b"")
        held += chunk
        # These bytes are never part of a longer character, except in UTF-16.
        whole = max(map(held.rfind, b'\n\r"')) + 1 if chunk else len(held)
        if held.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        elif held.isascii():
            yield held.decode("ascii")
            held = b""
            if not chunk:
                return
        elif not held[:whole].isascii():
            encoding = _recognise(held[:whole], name)
        elif len(held) > MAX_ROW_CHARACTERS:
            raise too_long(name)
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        yield from map(decoder.decode, chain([held], chunks))
        yield decoder.decode(b"", final=True)
    except UnicodeError:
        raise FuriwakeError(
            f"{name} has bytes that are not {encoding} text. "
            "Name its encoding with --encoding, or repair the file if it mixes encodings."
        ) from None
