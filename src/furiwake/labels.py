"""Labels: when two are the same, how each is shown, and their order."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

from furiwake.containers import is_missing
from furiwake.errors import FuriwakeError

Label = str | int

MAX_LABELS = 10_000


def as_label(value: Any) -> Label | None:
    """A label as it is spelled, trimmed; None if it is missing."""
    if isinstance(value, str):
        return str(value.strip()) or None
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, Iterable):
        raise FuriwakeError(
            f"A document has one label, a string or a number, but one has {str(value)[:80]}. "
            "For several labels, train a model for each question."
        )
    return None if is_missing(value) else str(value)


def identity(label: Any) -> str:
    """What makes two labels the same one."""
    return unicodedata.normalize("NFKC", str(label)).strip()


@dataclass(frozen=True)
class Labels:
    """A model's labels, derived from how many documents used each spelling."""

    spellings: Mapping[Label, int]

    def __len__(self) -> int:
        return len(self.shown)

    @cached_property
    def shown(self) -> list[Label]:
        """Each label in its commonest spelling, sorted."""
        if all(isinstance(spelling, int) for spelling in self.spellings):
            return sorted(self.spellings)
        uses: Counter[str] = Counter()
        for spelling, count in self.spellings.items():
            uses[str(spelling)] += count
        rarest_first = sorted(uses, key=lambda text: (uses[text], text == identity(text), text))
        return [*sorted({identity(spelling): spelling for spelling in rarest_first}.values())]

    @cached_property
    def identities(self) -> list[str]:
        return [identity(label) for label in self.shown]

    @cached_property
    def documents(self) -> Counter[str]:
        """How many documents each identity has."""
        total: Counter[str] = Counter()
        for spelling, count in self.spellings.items():
            total[identity(spelling)] += count
        return total

    def plus(self, other: "Labels") -> "Labels":
        total = Counter(self.spellings)
        total.update(other.spellings)
        labels = Labels(dict(total))
        if len(total) > MAX_LABELS and len(labels) > MAX_LABELS:
            raise FuriwakeError(
                f"There are more than {MAX_LABELS:,} labels, which is the limit. "
                "Is the label column really an id? Choose another with --label."
            )
        return labels

    def minus(self, other: "Labels") -> "Labels":
        """Take documents away, from another spelling of a label once their own has none left."""
        left = dict(self.spellings)
        for spelling, count in other.spellings.items():
            alike = [known for known in left if identity(known) == identity(spelling)]
            for known in sorted(alike, key=lambda known: known != spelling):
                taken = min(count, left[known])
                left[known] -= taken
                count -= taken
        return Labels({spelling: count for spelling, count in left.items() if count})
