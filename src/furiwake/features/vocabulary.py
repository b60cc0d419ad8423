"""The features that a model knows: their keys, their names, and a hash table to find them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from furiwake.features.extraction import MIX
from furiwake.features.folding import Folded
from furiwake.kernels.compiling import kernel, step
from furiwake.kernels.lanes import Array

_ONE, _HALF = np.uint64(1), np.uint64(32)


@step
def _home(key: np.uint64, slots: Array) -> np.uint64:
    """Rounding up leaves slot 0 to the key NOTHING, which is then known to be absent at once."""
    return ((key * MIX >> _HALF) * np.uint64(len(slots) - 1) + np.uint64(0xFFFFFFFF)) >> _HALF


@step
def slot_of(key: np.uint64, slots: Array, keys: Array) -> np.uint64:
    """The slot that holds a key's id, or the vacant one where it would go."""
    slot = _home(key, slots)
    while (keys[slots[slot]] != key) & (slots[slot] != len(keys) - 1):
        slot = slot + _ONE if slot + _ONE < len(slots) else _ONE
    return slot


@kernel
def resolve(found: Array, slots: Array, keys: Array, ids: Array, collided: Array) -> None:
    """Write the id of each found key to `ids`; an unknown one gets `len(keys) - 1`.

    The first two loops have no branch, so their cache misses overlap. Few keys need the third.
    """
    for at in range(len(found)):
        ids[at] = slots[_home(found[at], slots)]
    collisions = 0
    for at in range(len(found)):
        collided[np.uint64(collisions)] = at
        collisions += (keys[ids[at]] != found[at]) & (ids[at] != len(keys) - 1)
    for at in collided[:collisions]:
        ids[at] = slots[slot_of(found[at], slots, keys)]


@kernel
def _fill(slots: Array, keys: Array, size: int) -> None:
    for feature in range(size):
        slots[slot_of(keys[feature], slots, keys)] = feature


def hash_table(keys: Array, capacity: int) -> tuple[Array, Array]:
    """Slots, and `keys` padded to `capacity + 1`. A vacant slot holds the id `capacity`."""
    padded = np.zeros(capacity + 1, np.uint64)
    padded[: len(keys)] = keys
    slots = np.full(4 * capacity + 3, capacity, np.uint32)
    _fill(slots, padded, len(keys))
    return slots, padded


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
    def table(self) -> tuple[Array, Array]:
        return hash_table(self.keys, len(self))

    def find(self, keys: Array) -> Array:
        """Each key's id, or `len(self)` for one that is unknown."""
        ids = np.empty(len(keys), np.uint32)
        resolve(np.ascontiguousarray(keys), *self.table, ids, np.empty(len(keys), np.uint32))
        return ids.view(np.int32)

    def take(self, ids: Array) -> Self:
        return type(self)(self.keys[ids], self.spellings.take(ids))

    def extended(self, other: Self) -> tuple[Self, Array]:
        """These features and then `other`'s new ones; and the ids that `other`'s have there."""
        ids = self.find(other.keys)
        new = np.flatnonzero(ids == len(self))
        if not len(new):
            return self, ids
        ids[new] += np.arange(len(new), dtype=np.int32)
        added = other.take(new)
        spellings = Folded.joined([self.spellings, added.spellings])
        return type(self)(np.concatenate([self.keys, added.keys]), spellings), ids
