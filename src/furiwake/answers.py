"""What a model says about texts: many at a time, or one by a quicker path."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from furiwake.calibration import calibrate_document, probabilities
from furiwake.containers import as_list, measured, pieces
from furiwake.features.extraction import extract
from furiwake.features.folding import fold_document
from furiwake.features.index import look_up
from furiwake.kernels.compiling import kernel
from furiwake.kernels.lanes import Array
from furiwake.kernels.threads import in_parallel
from furiwake.labels import Label
from furiwake.scoring import RULED_OUT, Scores, score_document
from furiwake.state import State

NEEDS_BATCH_PATH = -3

Texts = Iterable[str | None]
_Result = TypeVar("_Result")


class Prediction:
    """One text's answer. Without one, `reason` says why and `probabilities` are the priors."""

    __slots__ = ("_labels", "_row", "label", "probability", "reason")

    def __init__(
        self,
        label: Label | None,
        probability: float | None,
        reason: str | None,
        labels: Sequence[Label],
        row: Array,
    ) -> None:
        self.label = label
        self.probability = probability
        self.reason = reason
        self._labels = labels
        self._row = row

    @property
    def probabilities(self) -> dict[Label, float]:
        return dict(zip(self._labels, self._row.tolist(), strict=True))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prediction) and (
            (self.label, self.reason, self.probabilities)
            == (other.label, other.reason, other.probabilities)
        )

    def __repr__(self) -> str:
        if self.reason:
            return f"Prediction(label=None, reason={self.reason!r})"
        return f"Prediction(label={self.label!r}, probability={self.probability:.3f})"


def reason_for(winner: int, text: str) -> str:
    """Why a text has no winner."""
    if winner == RULED_OUT:
        return "ruled_out"
    return "unknown" if text.strip() else "blank"


def map_scores(
    state: State, texts: Texts, threads: int | None, then: Callable[[Scores, list[str]], _Result]
) -> list[_Result]:
    """Score the texts piece by piece, and give what `then` makes of each piece."""
    analyzer, scorer = state.settings.analyzer, state.scorer
    strings, lengths = measured(as_list(texts, "texts"))

    def work(rows: slice) -> _Result:
        own = strings[rows]
        return then(scorer.score(analyzer.prepare(own, lengths[rows]), analyzer.rule), own)

    return in_parallel(work, pieces(lengths, 8 + len(scorer.bias) // 4), threads)


def as_columns(
    state: State, scores: Scores, texts: list[str], top: int, min_probability: float
) -> dict[str, Array]:
    """The columns that `Model.answer` gives, for one piece."""
    chances = probabilities(scores, state.curve, state.priors)
    ranks = scores.winners[:, None]
    if top > 1:
        ranks = np.argsort(-scores.values, axis=1, kind="stable")[:, :top]
    chances = np.take_along_axis(chances, ranks.clip(min=0), axis=1)
    reasons = np.full(len(texts), None)
    reasons[chances[:, 0] < min_probability] = "below_threshold"
    for row in np.flatnonzero(scores.winners < 0):
        reasons[row] = reason_for(scores.winners[row], texts[row])
    unanswered = reasons.astype(bool)
    labels, shown = state.answers[ranks], chances.astype(object)
    labels[unanswered] = shown[unanswered] = None
    columns = {"predicted": labels[:, 0], "probability": shown[:, 0], "reason": reasons}
    for rank in range(1, ranks.shape[1]):
        columns[f"predicted_{rank + 1}"] = labels[:, rank]
        columns[f"probability_{rank + 1}"] = shown[:, rank]
    return columns


@kernel
def classify_text(
    utf32: bytes,
    folding: Array,
    rule: int,
    scale: int,
    pilots: Array,
    entries: Array,
    weights: Array,
    bias: Array,
    curve: Array,
    found: Array,
    work: Array,
    seen: Array,
    totals: Array,
    out: Array,
) -> int:
    """Fold, score and calibrate in one call; give the winner, with probabilities in `out`."""
    # `work` is overwritten with ids only after the extractor has read the text from it.
    raw, folded = work[1][: len(utf32) // 4], work[0][: len(found) // 8]
    for at in range(len(raw)):
        raw[at] = utf32[4 * at] | utf32[4 * at + 1] << 8 | utf32[4 * at + 2] << 16
    size = fold_document(raw, folding, folded)
    if size < 0:
        return NEEDS_BATCH_PATH
    total = extract(folded[:size], rule, found, None)
    look_up(found[:total], pilots, entries, work[0])
    buffers = work[1], seen, totals
    winner, known = score_document(work[0][:total], rule, scale, weights, bias, buffers, out)
    if winner >= 0:
        calibrate_document(out, winner, known, curve)
    return winner
