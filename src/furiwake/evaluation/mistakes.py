"""A bounded sample of a model's mistakes, each with its evidence."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from furiwake.explanation import explain
from furiwake.labels import identity
from furiwake.state import State

MOST_MISTAKES = 2000
MOST_IN_A_CELL = 25
_WHOLE_CELLS = 20
_EXCERPT_CHARACTERS = 320
_PHRASES = 4

# The identities of a true label and of the answer, which may be none.
Cell = tuple[str, str | None]


@lru_cache(1 << 15, typed=True)
def identity_or_none(label: Any) -> str | None:
    return None if label is None else identity(label)


@dataclass
class Mistake:
    """`row` counts within the batch that it came in; `shown` is filled in if it is kept."""

    probability: float
    row: int
    shown: dict[str, Any] | None = None


@dataclass
class Mistakes:
    """The most confident mistakes of each cell of the confusion matrix."""

    cells: dict[Cell, list[Mistake]] = field(default_factory=dict)
    sizes: Counter[Cell] = field(default_factory=Counter)

    def offer(
        self,
        state: State,
        texts: Sequence[str],
        truth: Sequence[Any],
        predicted: Sequence[Any],
        probabilities: Sequence[float | None],
        place: Callable[[int], str],
    ) -> None:
        """Consider a batch that `state` answered. No whole text is kept."""
        pairs = zip(map(identity_or_none, truth), map(identity_or_none, predicted), strict=True)
        for row, (true, said) in enumerate(pairs):
            if true is not None and true != said:
                self.sizes[true, said] += 1
                self.cells.setdefault((true, said), []).append(
                    Mistake(probabilities[row] or 0, row)
                )
        self._thin_out()
        known = set(state.labels.identities)
        for (true, _), mistakes in self.cells.items():
            for new in (mistake for mistake in mistakes if mistake.shown is None):
                evidence = _evidence(state, texts[new.row], true if true in known else None)
                new.shown = {"place": PurePath(place(new.row)).name, **evidence}

    def _thin_out(self) -> None:
        """Keep the fullest cells whole, then one of every other cell, then a second, and so on."""
        ranked = []
        fullest_first = sorted(self.cells, key=lambda cell: -self.sizes[cell])
        for place, cell in enumerate(fullest_first):
            mistakes = sorted(self.cells[cell], key=lambda mistake: -mistake.probability)
            ranked += [
                (0 if place < _WHOLE_CELLS else rank, cell, mistake)
                for rank, mistake in enumerate(mistakes[:MOST_IN_A_CELL])
            ]
        ranked.sort(key=lambda entry: entry[0])
        self.cells = {}
        for _, cell, mistake in ranked[:MOST_MISTAKES]:
            self.cells.setdefault(cell, []).append(mistake)


def _evidence(state: State, text: str, against: str | None) -> dict[str, Any]:
    explained = explain(state, text, against)
    phrases = explained.phrases()
    return {
        "label": explained.label,
        "against": explained.runner_up,
        "probability": explained.probability,
        "reason": explained.reason,
        "pieces": [
            [piece, round(strength, 2)]
            for piece, strength in explained.excerpt(_EXCERPT_CHARACTERS)
            if piece
        ],
        "for": [phrase[:40] for phrase, _, weight in phrases[:_PHRASES] if weight > 0],
        "opposed": [phrase[:40] for phrase, _, weight in phrases[::-1][:_PHRASES] if weight < 0],
    }
