"""The features that a model knows: their keys and spellings, and a table in which they grow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from furiwake.features.extraction import MIX, NOTHING
from furiwake.features.folding import Folded
from furiwake.features.index import look_up, perfect_hash, scaled
from furiwake.kernels.compiling import kernel
from furiwake.kernels.lanes import Array

_ONE = np.uint64(1)
_WRONG_GUESS = 0xFFFFFFFF


@kernel
def intern(found: Array, slots: Array, keys: Array, size: int, ids: Array, firsts: Array) -> int:
    """Write each found key's id, adding new keys to the table; give its new size.

    NOTHING gets the id `len(keys) - 1`. `firsts` gets where in `found` each new key was first.
    """
    vacant, before = len(keys) - 1, size
    # Fetching every first guess before checking any lets the cache misses overlap.
    for at in range(len(found)):
        ids[at] = slots[scaled(found[at] * MIX, len(slots))]
    for at in range(len(found)):
        guess = vacant if found[at] == NOTHING else ids[at]
        ids[at] = guess if keys[guess] == found[at] else _WRONG_GUESS
    for at in range(len(found)):
        if ids[at] != _WRONG_GUESS:
            continue
        key = found[at]
        slot = scaled(key * MIX, len(slots))
        while slots[slot] != vacant and keys[slots[slot]] != key:
            slot = slot + _ONE if slot + _ONE < len(slots) else slot - slot
        if slots[slot] == vacant:
            slots[slot], keys[size], firsts[size - before] = size, key, at
            size += 1
        ids[at] = slots[slot]
    return size


def growing_table(found: Array, capacity: int) -> tuple[Array, Array, Array, Array]:
    """Slots and keys with room for `capacity`; and `intern`'s ids and firsts for `found`."""
    slots, keys = np.full(2 * capacity + 1, capacity, np.uint32), np.zeros(capacity + 1, np.uint64)
    ids, firsts = np.empty((2, len(found)), np.uint32)
    size = intern(np.array(found), slots, keys, 0, ids, firsts)
    return slots, keys, ids.view(np.int32), firsts[:size]


@dataclass(frozen=True)
class Vocabulary:
    """Feature `i` has the key `keys[i]` and is spelled by the `i`th of `spellings`."""

    keys: Array
    spellings: Folded

    def __len__(self) -> int:
        return len(self.keys)

    def __reduce__(self) -> tuple[type, tuple[Array, Folded]]:
        return Vocabulary, (self.keys, self.spellings)

    @cached_property
    def index(self) -> tuple[Array, Array]:
        return perfect_hash(self.keys)

    def find(self, keys: Array) -> Array:
        """Each key's id, or `len(self)` for one that is unknown."""
        ids = np.empty(len(keys), np.uint32)
        look_up(np.array(keys, np.uint64), *self.index, ids)
        return ids.view(np.int32)

    def take(self, ids: Array) -> Self:
        return type(self)(self.keys[ids], self.spellings.take(ids))

    def extended(self, others: Sequence[Self]) -> tuple[Self, list[Array]]:
        """These features and then the others' new ones; and the ids that theirs have there."""
        parts = [self, *others]
        found = np.concatenate([part.keys for part in parts])
        _, _, ids, firsts = growing_table(found, len(found))
        own_ids = np.split(ids, np.cumsum([len(part) for part in parts[:-1]]))[1:]
        if len(firsts) == len(self):
            return self, own_ids
        added = Folded.joined([part.spellings for part in others]).take(
            firsts[len(self) :] - len(self)
        )
        return type(self)(found[firsts], Folded.joined([self.spellings, added])), own_ids
