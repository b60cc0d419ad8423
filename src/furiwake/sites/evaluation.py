"""Score a model, or a recipe by cross-validation, on labelled results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.evaluation.metrics import evaluate_answers
from furiwake.sites.learning import fit
from furiwake.sites.model import SiteModel, load
from furiwake.sites.names import Name
from furiwake.sites.results import Search
from furiwake.sites.rows import as_table, searches_in
from furiwake.terminal import aligned


@dataclass(frozen=True)
class SiteEvaluation:
    scores: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return self.scores

    def summary(self) -> str:
        scores = self.scores
        (other, false_alarms), (missed, own) = scores["confusion"]
        table = [
            ["", "called other", "called own"],
            ["other pages", other, false_alarms],
            ["own pages", missed, own],
        ]
        lines = [
            "Own pages: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}".format(
                **scores
            ),
            "",
            aligned(table),
            "",
            f"The top pick is an own page for {scores['top_pick_right']} of the "
            f"{scores['names_with_own_page']} names that have one.",
            f"No page is called own for {scores['none_right']} of the "
            f"{scores['names'] - scores['names_with_own_page']} names that have none.",
        ]
        return "\n".join(lines)


def evaluate(rows: Any, model: SiteModel | None = None) -> SiteEvaluation:
    """Score a model, by default the bundled one."""
    searches = searches_in(as_table(rows), labelled=True)
    return score(searches, [verdict.probability for verdict in (model or load()).judge(searches)])


def cross_validate(rows: Any, folds: int = 5, recipe: str = "default") -> SiteEvaluation:
    """Score a recipe on names that it was not trained on. As many folds as names leaves one out."""
    parts = split_by_name(searches_in(as_table(rows), labelled=True), folds)
    probabilities = []
    for held_out in parts:
        model = fit([search for part in parts if part is not held_out for search in part], recipe)
        probabilities += [verdict.probability for verdict in model.judge(held_out)]
    return score([search for part in parts for search in part], probabilities)


def split_by_name(searches: Sequence[Search], folds: int) -> list[list[Search]]:
    """Deal the names out in turn. Namesakes and other spellings of a name stay together."""
    identities = [Name.parse(search.name).identity for search in searches]
    turns = {identity: turn for turn, identity in enumerate(sorted(set(identities)))}
    if not 2 <= folds <= len(turns):
        raise FuriwakeError(
            f"Cannot make {folds} folds of {len(turns)} names. Use two or more, and one name a "
            "fold at the least."
        )
    parts: list[list[Search]] = [[] for _ in range(folds)]
    for search, identity in zip(searches, identities, strict=True):
        parts[turns[identity] % folds].append(search)
    return parts


def score(searches: Sequence[Search], probabilities: Sequence[float]) -> SiteEvaluation:
    """Compare each result's label with its probability of being an own page."""
    truth = [result.label or 0 for search in searches for result in search.results]
    if not truth:
        raise FuriwakeError("No row has a name, a URL and a label, so there is nothing to score.")
    predicted = [int(probability > 0.5) for probability in probabilities]
    general = evaluate_answers(truth, predicted, [max(p, 1 - p) for p in probabilities]).to_dict()
    confusion = [[0, 0], [0, 0]]
    for label, answer in zip(truth, predicted, strict=True):
        confusion[label][answer] += 1
    own = {str(label): scores for label, scores in general["labels"].items()}.get("1", {})

    with_own = top_right = none_right = 0
    remaining = iter(probabilities)
    for search in searches:
        # An other page wins a tie, so that the order of the rows earns nothing.
        best, is_other = max((next(remaining), not result.label) for result in search.results)
        if any(result.label for result in search.results):
            with_own += 1
            top_right += not is_other
        else:
            none_right += best <= 0.5
    leading = {measure: own.get(measure, 0.0) for measure in ("precision", "recall", "f1")} | {
        "confusion": confusion,
        "top_pick_accuracy": top_right / with_own if with_own else None,
        "top_pick_right": top_right,
        "none_right": none_right,
        "names": len(searches),
        "names_with_own_page": with_own,
    }
    return SiteEvaluation(leading | general | leading)
