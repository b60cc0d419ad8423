"""Measure a newly trained model on those rows of other files that it was not trained on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from furiwake.errors import FuriwakeError
from furiwake.evaluation.copies import text_digests
from furiwake.evaluation.metrics import Evaluation
from furiwake.files import DataFiles, checked_tally
from furiwake.kernels.lanes import Array
from furiwake.model import Model
from furiwake.tables import Documents
from furiwake.training.corpus import Progress, silent
from furiwake.training.digests import copies_in


@dataclass
class TrainingFiles(DataFiles):
    """Files that note each labelled text as it is read, since a pipe cannot be read again."""

    digests: list[Array] = field(default_factory=list)

    def documents(self, labelled: bool) -> Iterator[Documents]:
        for documents in super().documents(labelled):
            rows = zip(documents.texts, documents.labels, strict=True)
            learned = [text for text, label in rows if label is not None and text.strip()]
            self.digests.append(text_digests(learned))
            yield documents


def validate_on_files(
    model: Model,
    training: TrainingFiles,
    trial: DataFiles,
    threads: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Judge the model that `training` gave. Copies of its texts would flatter it: they are out."""
    learned = np.sort(np.concatenate([text_digests([]), *training.digests]))
    evaluation, rows, copies = Evaluation.over(model.labels), 0, 0
    for documents in trial.for_model(model).documents(labelled=True):
        is_new = copies_in(learned, text_digests(documents.texts)) == 0
        answers = model.answer([*compress(documents.texts, is_new)], threads=threads)
        truth = [*compress(documents.labels, is_new)]
        evaluation.add(truth, answers["predicted"], answers["probability"])
        rows, copies = rows + len(truth), copies + len(is_new) - len(truth)
        progress("Validating", rows, None)
    if copies and not evaluation.documents:
        raise FuriwakeError(
            "Every labelled row of --validate is also in the training data, so the new model was "
            "not measured or saved. Give rows that it is not trained on."
        )
    if copies:
        trial.options.notify(f"Left out {copies:,} validation row(s) that are also training rows.")
    return checked_tally(evaluation, rows, trial.options.notify)
