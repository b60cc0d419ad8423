"""A perfect hash of a fixed vocabulary, which finds a key with no branch and one cache miss.

A key's hash picks a bucket, and the bucket's pilot is a number chosen so that hashing with it sends
each of the bucket's keys to an entry of its own. An entry holds a feature's id under 38 bits of its
hash, so an unknown key passes for a known one about once in 10^11 look-ups.
"""

import numpy as np

from furiwake.errors import FuriwakeError
from furiwake.features.extraction import MIX
from furiwake.kernels.compiling import kernel, step
from furiwake.kernels.lanes import Array

_HALF = np.uint64(32)
_ID = np.uint64((1 << 26) - 1)
_CHECK = ~_ID
_REMIX = np.uint64(0xD6E8FEB86659FD93)
_PILOTS = 1 << 16


@step
def scaled(hashed: np.uint64, size: int) -> np.uint64:
    """A hash as a number below `size`."""
    return (hashed >> _HALF) * np.uint64(size) >> _HALF


@step
def _entry_of(hashed: np.uint64, pilot: int, entries: int) -> np.uint64:
    return scaled((hashed ^ np.uint64(pilot) * MIX) * _REMIX, entries)


@kernel
def look_up(found: Array, pilots: Array, entries: Array, ids: Array) -> None:
    """Write each found key's id, which for an unknown one is the vocabulary's size.

    `found` is overwritten. Each stage is a loop of its own so that its cache misses overlap.
    """
    unknown = entries[-1]
    for at in range(len(found)):
        found[at] *= MIX
        ids[at] = scaled(found[at], len(pilots))
    for at in range(len(found)):
        ids[at] = pilots[ids[at]]
    for at in range(len(found)):
        ids[at] = _entry_of(found[at], ids[at], len(entries) - 1)
    for at in range(len(found)):
        ids[at] = min(entries[ids[at]] ^ (found[at] & _CHECK), unknown)


@kernel
def _place(
    hashes: Array, ids: Array, starts: Array, order: Array, pilots: Array, entries: Array
) -> bool:
    """Find a pilot for each bucket in `order`. `hashes` and `ids` are sorted by bucket."""
    vacant, size = entries[-1], len(entries) - 1
    for bucket in order:
        first, last = starts[bucket], starts[bucket + 1]
        for pilot in range(_PILOTS + 1):
            if pilot == _PILOTS:
                return False
            at = first
            while at < last:
                entry = _entry_of(hashes[at], pilot, size)
                if entries[entry] != vacant:
                    break
                entries[entry] = (hashes[at] & _CHECK) | ids[at]
                at += 1
            if at == last:
                pilots[bucket] = pilot
                break
            for placed in range(first, at):
                entries[_entry_of(hashes[placed], pilot, size)] = vacant
    return True


def perfect_hash(keys: Array) -> tuple[Array, Array]:
    """The pilots and entries. Vacant entries, and the last, hold the vocabulary's size."""
    hashes, buckets = keys * MIX, len(keys) // 2 + 1
    bucket_of = (hashes >> _HALF) * np.uint64(buckets) >> _HALF
    ids = np.sort(bucket_of << _HALF | np.arange(len(keys), dtype=np.uint64)) & _ID
    sizes = np.bincount(bucket_of.view(np.int64), minlength=buckets)
    starts = np.append(0, np.cumsum(sizes))
    largest_first = np.argsort(sizes.astype(np.uint8), kind="stable")[::-1].copy()
    pilots = np.zeros(buckets, np.uint16)
    entries = np.full(len(keys) * 3 // 2 + 8, len(keys), np.uint64)
    if not _place(hashes[ids.view(np.int64)], ids, starts, largest_first, pilots, entries):
        raise FuriwakeError("The model's features are not distinct, so it is damaged.")
    return pilots, entries
