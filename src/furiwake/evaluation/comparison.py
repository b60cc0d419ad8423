"""Compare a model's answers with an old system's, or with another model's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from furiwake.evaluation.metrics import Evaluation
from furiwake.evaluation.mistakes import identity_or_none
from furiwake.evaluation.uncertainty import chance_of_split
from furiwake.labels import Label, as_label
from furiwake.model import BUNDLED, Model, load
from furiwake.tables import Columns, Documents, Table, find_column, with_columns
from furiwake.tables.cells import cell_text, column_text
from furiwake.tables.columns import text_columns
from furiwake.tables.table import say_nothing
from furiwake.terminal import aligned, printable

MOST_LISTED = 200  # of each outcome
OUTCOMES = ("broken", "fixed", "both_wrong")
_LISTED_IN_TERMINAL = 10
_OPENING = 120
_COLUMNS = ("label", "predicted", "against", "place")


def names_a_model(name: str) -> bool:
    """Whether `--against` means a model rather than a column."""
    return name == BUNDLED or name.endswith(".furiwake") or Path(name).is_file()


@dataclass
class Comparison:
    """A running tally against the column `name`, or against `model`.

    Where the two disagree, ours has `fixed` or `broken` the other's answer, or they are
    `both_wrong`. The first of each kind are `listed`, and `write` is given all of them.
    """

    name: str
    model: Model | None = None
    write: Callable[[Table], None] | None = None
    evaluation: Evaluation = field(default_factory=lambda: Evaluation.over([]))
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(OUTCOMES, 0))
    listed: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def against(cls, name: str) -> Self:
        return cls(name, load(name) if names_a_model(name) else None)

    def texts_for_model(self, documents: Documents, columns: Columns) -> list[str]:
        """The other model is given the columns that it was trained on, if they are there."""
        assert self.model is not None
        table, own = documents.table, self.model.text_columns
        if columns.text or not own or own == documents.text_columns:
            return documents.texts
        if not all(find_column(table, [name]) for name in own):
            return documents.texts
        names = text_columns(table, replace(columns, remembered=own), None, say_nothing)
        rows = zip(*(column_text(table.columns[name]) for name in names), strict=True)
        return ["\n".join(filter(None, row)) for row in rows]

    def add(
        self,
        documents: Documents,
        ours: Sequence[Label | None],
        theirs: Sequence[Label | None],
        probabilities: Sequence[float | None],
    ) -> None:
        """Count a batch; `probabilities` are the other's."""
        self.evaluation.add(documents.labels, theirs, probabilities)
        rows, outcomes = [], []
        columns = (map(identity_or_none, column) for column in (documents.labels, ours, theirs))
        for row, (true, new, old) in enumerate(zip(*columns, strict=True)):
            if true is None or new == old:
                continue
            outcome = "fixed" if new == true else "broken" if old == true else "both_wrong"
            self.counts[outcome] += 1
            rows.append(row)
            outcomes.append(outcome)
            if self.counts[outcome] <= MOST_LISTED:
                self.listed.append(
                    {
                        "place": documents.table.place(row),
                        "label": documents.labels[row],
                        "predicted": ours[row],
                        "against": theirs[row],
                        "outcome": outcome,
                        "text": " ".join(documents.texts[row][:_OPENING].split()),
                    }
                )
        if self.write:
            table = documents.table
            kept = {name: [cells[row] for row in rows] for name, cells in table.columns.items()}
            added: dict[str, list[Any]] = {
                "predicted": [ours[row] for row in rows],
                "against": [theirs[row] for row in rows],
                "outcome": outcomes,
            }
            self.write(with_columns(replace(table, columns=kept), added))

    @property
    def p_value(self) -> float:
        return chance_of_split(self.counts["fixed"], self.counts["broken"])

    @property
    def significance(self) -> str:
        return "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"

    @property
    def verdict(self) -> str:
        if self.p_value >= 0.05:
            return "unclear"
        return "better" if self.counts["fixed"] > self.counts["broken"] else "worse"

    def to_dict(self) -> dict[str, Any]:
        scores = self.evaluation.to_dict(confusion=False)
        return {
            "name": self.name,
            "kind": "column" if self.model is None else "model",
            **{name: scores[name] for name in ("accuracy", "macro_f1", "unanswered", "labels")},
            "agreement": 1 - sum(self.counts.values()) / max(scores["documents"], 1),
            **self.counts,
            "p_value": self.p_value,
            "disagreements": self.listed,
        }

    def summary(self) -> str:
        about = self.to_dict()
        verdict = {
            "unclear": "The difference could be chance",
            "better": "This model is better, beyond chance",
            "worse": "This model is worse, beyond chance",
        }[self.verdict]
        heading = (
            f"Against the {about['kind']} {printable(self.name)}: "
            f"its accuracy is {about['accuracy']:.2%}, its macro F1 {about['macro_f1']:.2%}.\n"
            f"They agree on {about['agreement']:.2%}. This model fixes {about['fixed']:,} "
            f"and breaks {about['broken']:,}; on {about['both_wrong']:,} they are wrong in "
            f"different ways.\n{verdict} ({self.significance})."
        )
        if foreign := [name for name, row in about["labels"].items() if not row["support"]]:
            listed = printable(", ".join(foreign[:10])) + ", ..." * (len(foreign) > 10)
            heading += f"\nNo row has these answers of the {about['kind']} as its label: {listed}"
        rows = [
            [outcome, *(cell_text(row[name]) or "-" for name in _COLUMNS), row["text"][:24]]
            for outcome in OUTCOMES
            for row in [r for r in self.listed if r["outcome"] == outcome][:_LISTED_IN_TERMINAL]
        ]
        if not rows:
            return heading
        table = aligned([["outcome", *_COLUMNS, "text"], *rows], left=range(6))
        hidden = sum(self.counts.values()) - len(rows)
        more = f"\n... and {hidden:,} more; --disagreements FILE has them all." * bool(hidden)
        return f"{heading}\n\n{table}{more}"


def column_answers(cells: list[Any], labels: Sequence[Label]) -> list[Label | None]:
    """A column's cells as answers. Once one is missing, pandas writes the label 1 as 1.0."""
    meant = {f"{label}.0": label for label in labels if str(label).isdecimal()}
    meant.update((str(label), label) for label in labels)
    return [None if said is None else meant.get(str(said), said) for said in map(as_label, cells)]
