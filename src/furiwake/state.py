"""Everything that a model knows. A state never changes: learning makes a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from furiwake.calibration import UNCALIBRATED, Window
from furiwake.kernels.lanes import Array
from furiwake.labels import Labels
from furiwake.methods import COUNT_METHODS
from furiwake.methods.counts import Counts
from furiwake.scoring import Scorer
from furiwake.settings import Settings


@dataclass(frozen=True)
class State:
    """`counts` has its columns in the order of `labels`.

    `fitted` is `nbsvm`'s scorer; the count methods derive theirs. `digests` are those of the
    documents learned, sorted, or None if there were too many. `summary` is what training measured.
    """

    settings: Settings
    labels: Labels
    counts: Counts
    fitted: Scorer | None = None
    digests: Array | None = None
    window: Window = field(default_factory=Window.empty)
    curve: Array = field(default_factory=lambda: UNCALIBRATED)
    summary: Mapping[str, Any] | None = None

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return State, tuple(getattr(self, stored.name) for stored in fields(self))

    @cached_property
    def scorer(self) -> Scorer:
        return self.fitted or derive_scorer(self.counts, self.settings)

    @cached_property
    def documents(self) -> int:
        return int(self.counts.documents.sum())

    @cached_property
    def priors(self) -> Array:
        given = self.settings.priors_for(self.counts.labels)
        return self.counts.documents / self.documents if given is None else given

    @cached_property
    def answers(self) -> Array:
        """Indexed by a winner, its label; the negative ones that mean no answer give None."""
        return np.array([*self.labels.shown, None, None], object)


def derive_scorer(counts: Counts, settings: Settings) -> Scorer:
    """A count method's weights."""
    alpha, priors = settings.alpha_for(counts.vocabulary), settings.priors_for(counts.labels)
    return COUNT_METHODS[settings.method].scorer(counts, alpha, priors)
