"""What a tuning found, as data and for a terminal."""

from dataclasses import dataclass
from typing import Any

from furiwake.model import Model
from furiwake.terminal import aligned

_SHOWN_TRIALS = 15


@dataclass(frozen=True)
class Trial:
    """A candidate's cross-validated scores, and how long they took."""

    method: str
    analyzer: str
    alpha: float
    accuracy: float
    macro_f1: float
    seconds: float
    chosen: bool = False


@dataclass(frozen=True)
class Tuning:
    """`trials` are best first, each on the same `folds` of `compared` rows.

    `model` has learned every row. `remarks` say what the budget or the data did not allow.
    """

    model: Model
    metric: str
    trials: list[Trial]
    compared: int
    folds: int
    remarks: list[str]

    def to_dict(self) -> dict[str, Any]:
        settings = self.model.state.settings
        return {
            "method": settings.method,
            "analyzer": settings.analyzer.name,
            "alpha": settings.alpha,
            "documents": self.model.state.documents,
            **{name: value for name, value in vars(self).items() if name != "model"},
            "trials": [dict(vars(trial)) for trial in self.trials],
        }

    def summary(self) -> str:
        about = self.to_dict()
        outcome = (
            f"Trained on all {about['documents']:,} documents with --method {about['method']} "
            f"--analyzer {about['analyzer']} --alpha {about['alpha']:g}"
        )
        if not self.trials:
            return outcome
        header = "", "method", "analyzer", "alpha", "accuracy", "macro F1", "seconds"
        rows = [
            (
                *("*" * trial.chosen, trial.method, trial.analyzer, f"{trial.alpha:g}"),
                *(f"{trial.accuracy:.2%}", f"{trial.macro_f1:.2%}", f"{trial.seconds:.1f}"),
            )
            for rank, trial in enumerate(self.trials)
            if rank < _SHOWN_TRIALS or trial.chosen
        ]
        title = (
            f"The best {len(rows)} of {len(self.trials)} settings by {self.metric}, "
            f"in {self.folds}-fold cross-validation on {self.compared:,} rows"
        )
        return f"{title}\n{aligned([header, *rows], left=(0, 1, 2))}\n\n{outcome}"
