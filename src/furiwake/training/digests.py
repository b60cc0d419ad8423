"""64-bit digests of documents: they find copies, and let a model recall what it has learned."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

import numpy as np

from furiwake.features.extraction import MIX
from furiwake.features.folding import Folded
from furiwake.kernels.compiling import kernel
from furiwake.kernels.lanes import Array

MAX_DIGESTS = 5_000_000
_HALF = np.uint64(32)


@kernel
def _digest_rows(codes: Array, offsets: Array, digests: Array) -> None:
    for row in range(len(digests)):
        text = codes[offsets[row] : offsets[row + 1]]
        state = np.uint64(len(text)) * MIX
        for at in range((len(text) + 1) // 2):
            state = (state ^ np.uint64(text[at]) << _HALF ^ text[len(text) - 1 - at]) * MIX
            state ^= state >> _HALF
        digests[row] = state * MIX


def digest_texts(text: Folded) -> Array:
    digests = np.empty(len(text), np.uint64)
    _digest_rows(text.codes, text.offsets, digests)
    return digests


def digest_values(values: Sequence[Any]) -> Array:
    """Digests of labels or group names."""
    spelled = (str(value).encode("utf-8", "surrogatepass") for value in values)
    return np.frombuffer(b"".join(blake2b(name, digest_size=8).digest() for name in spelled), "<u8")


def stirred(digests: Array, salt: int) -> Array:
    """Digests in a new pseudo-random order for each salt."""
    mixed = (digests + np.uint64(salt)) * MIX
    result: Array = (mixed ^ mixed >> _HALF) * MIX
    return result


def copies_in(known: Array, digests: Array) -> Array:
    """How often each digest occurs in the sorted array `known`."""
    return np.searchsorted(known, digests, "right") - np.searchsorted(known, digests, "left")


def with_digests(known: Array | None, added: Array | None) -> Array | None:
    """Both, sorted; None once they are past the bound, and ever after."""
    if known is None or added is None or len(known) + len(added) > MAX_DIGESTS:
        return None
    added = np.sort(added)
    return np.insert(known, np.searchsorted(known, added), added)


def without_digests(known: Array, removed: Array) -> Array:
    """`known`, less one copy for each of `removed`, all of which it must hold."""
    removed = np.sort(removed)
    nth_copy = np.arange(len(removed)) - np.searchsorted(removed, removed)
    return np.delete(known, np.searchsorted(known, removed) + nth_copy)
