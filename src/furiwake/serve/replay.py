"""A model file plus corrections, as a function of those two alone.

What `nbsvm` learns depends on how rows are batched. So the corrections in force are always cut into
the same blocks, counted from the oldest, whichever way the list came about: every worker and every
restart arrives at the same model. A change costs only the blocks from the one it touches onwards.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from furiwake.errors import FuriwakeError
from furiwake.labels import Label, identity
from furiwake.methods import NBSVM, online
from furiwake.model import Model
from furiwake.serve.feedback import Correction

_COUNT_METHOD_BLOCK = 512
# The last two models at each of these spacings, in blocks, are kept: recent undos stay cheap.
_SPACINGS = (1, 8, 64)


@dataclass(frozen=True)
class Corrected:
    """`refused` holds the cause for each correction, by id, that this model cannot learn."""

    model: Model
    refused: Mapping[int, str] = field(default_factory=dict)


class Replay:
    def __init__(self, base: Model) -> None:
        self.base = base
        self._block = online.MOST_CORRECTIONS if base.method == NBSVM else _COUNT_METHOD_BLOCK
        self._spellings = dict(zip(base.state.labels.identities, base.labels, strict=True))
        self._ids: Sequence[int] = []
        self._after_blocks = {0: Corrected(base)}

    def of(
        self, ids: Sequence[int], read: Callable[[Sequence[int]], list[Correction]]
    ) -> Corrected:
        """The model after the corrections with these ids, in this order."""
        size, whole = self._block, len(ids) // self._block
        self._after_blocks = kept = {
            blocks: corrected
            for blocks, corrected in self._after_blocks.items()
            if ids[: blocks * size] == self._ids[: blocks * size]
        }
        self._ids = ids
        corrected = kept[max(kept)]
        for blocks in range(max(kept) + 1, whole + 1):
            corrected = self._learn(corrected, read(ids[(blocks - 1) * size : blocks * size]))
            if _worth_keeping(blocks, whole):
                kept[blocks] = corrected
        for blocks in [blocks for blocks in kept if not _worth_keeping(blocks, whole)]:
            del kept[blocks]
        return self._learn(corrected, read(ids[whole * size :]))

    def _learn(self, before: Corrected, block: list[Correction]) -> Corrected:
        if not block:
            return before
        texts, labels = [row.text for row in block], [self.spelled(row.label) for row in block]
        try:
            # Corrections are mostly mistakes, which would mislead the calibration.
            model = before.model.copy().learn(texts, labels, threads=1, recalibrate=False)
            return Corrected(model, before.refused)
        except FuriwakeError as error:
            if len(block) == 1:
                return Corrected(before.model, {**before.refused, block[0].id: str(error)})
        middle = len(block) // 2
        return self._learn(self._learn(before, block[:middle]), block[middle:])

    def spelled(self, label: Label) -> Label:
        """A label as the model file has it, so that "1" does not turn integer labels into text."""
        name = identity(label)
        if name in self._spellings:
            return self._spellings[name]
        numbered = isinstance(self.base.state.labels.shown[0], int)
        return (
            int(name) if numbered and re.fullmatch("0|-?[1-9][0-9]*", name) else str(label).strip()
        )


def _worth_keeping(blocks: int, whole: int) -> bool:
    return not blocks or any(blocks % step == 0 and whole - blocks < 2 * step for step in _SPACINGS)
