"""What a model says about a text, and the quick path for saying it about one."""

from collections.abc import Sequence

from furiwake.calibration import calibrate_document
from furiwake.features.folding import fold_document
from furiwake.kernels.compiling import kernel
from furiwake.kernels.lanes import Array
from furiwake.labels import Label
from furiwake.scoring import RULED_OUT, score_document

NEEDS_BATCH_PATH = -3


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
    # Scoring overwrites `work` only after the extractor has read the text from it.
    raw, folded = work[1][: len(utf32) // 4], work[0][: len(found) // 8]
    for at in range(len(raw)):
        raw[at] = utf32[4 * at] | utf32[4 * at + 1] << 8 | utf32[4 * at + 2] << 16
    size = fold_document(raw, folding, folded)
    if size < 0:
        return NEEDS_BATCH_PATH
    winner, known = score_document(
        folded[:size],
        rule,
        scale,
        (pilots, entries),
        weights,
        bias,
        (found, work, seen),
        totals,
        out,
    )
    if winner >= 0:
        calibrate_document(out, winner, known, curve)
    return winner
