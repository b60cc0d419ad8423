"""Limits and defaults, light enough for `--help` to import."""

from furiwake.errors import FuriwakeError

MAX_BYTES = 10_000_000
MAX_ITEMS = 50_000
MAX_REDIRECTS = 5
TIMEOUT = 20.0
KEEP = 200
MIN_PROBABILITY = 0.5


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FuriwakeError(
            f"it is larger than the limit of {MAX_BYTES // 10**6} MB. Use a feed with fewer items."
        )
