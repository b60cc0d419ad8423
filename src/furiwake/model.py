"""The model, and the functions that make one."""

import os
import threading
from codecs import utf_32_le_encode
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from furiwake import modelfile
from furiwake.answers import Prediction, Texts, as_columns, classify_text, map_scores, reason_for
from furiwake.calibration import probabilities
from furiwake.containers import as_text, in_batches
from furiwake.errors import FuriwakeError
from furiwake.features.analyzers import Analyzer
from furiwake.features.folding import TABLE
from furiwake.features.matrix import scratch
from furiwake.kernels.lanes import Array
from furiwake.labels import Label
from furiwake.settings import Alpha, Keywords, Priors, Settings
from furiwake.state import State
from furiwake.training import updating
from furiwake.training.corpus import gather
from furiwake.training.examples import Batch
from furiwake.training.unlabelled import fit_batches

if TYPE_CHECKING:
    from furiwake.explanation import Explanation

BUNDLED = "news"

_BATCH_ROWS = 10_000
_QUICK_CHARACTERS = 4000


class Model:
    """A trained classifier. It may be used from many threads, even while one of them updates it.

    `text_columns` names the columns it was trained on. `notes` is JSON that is saved with it.
    """

    def __init__(
        self, state: State, text_columns: Sequence[str] = (), notes: dict[str, Any] | None = None
    ) -> None:
        self.state = state
        self.text_columns = list(text_columns)
        self.notes = dict(notes or {})
        self._updating = threading.Lock()
        self._quick = threading.local()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Model, (self.state, self.text_columns, self.notes)

    def __repr__(self) -> str:
        features = len(self.state.counts.vocabulary)
        return f"<furiwake.Model {self.method}, {len(self.labels)} labels, {features:,} features>"

    @property
    def labels(self) -> list[Label]:
        """Sorted; the order of `predict_proba`'s columns."""
        return list(self.state.labels.shown)

    @property
    def method(self) -> str:
        return self.state.settings.method

    @property
    def analyzer(self) -> Analyzer:
        return self.state.settings.analyzer

    @property
    def summary(self) -> dict[str, Any] | None:
        """What training measured on held-out documents; None once the model has changed."""
        return None if self.state.summary is None else dict(self.state.summary)

    def copy(self) -> Self:
        """A model that learns apart from this one. It costs nothing until one of them does."""
        return type(self)(self.state, self.text_columns, self.notes)

    def predict(self, texts: Texts, threads: int | None = None) -> list[Label | None]:
        """One label a text; None where there is no answer."""
        state = self.state
        winners = map_scores(state, texts, threads, lambda scores, _: scores.winners)
        labels: list[Label | None] = state.answers[np.concatenate(winners)].tolist()
        return labels

    def predict_proba(self, texts: Texts, threads: int | None = None) -> Array:
        """Texts x labels. A text with no answer gets the priors."""
        state = self.state
        return np.concatenate(
            map_scores(
                state, texts, threads, lambda s, _: probabilities(s, state.curve, state.priors)
            )
        )

    def scores(self, texts: Texts, threads: int | None = None) -> Array:
        """Texts x labels, before calibration. Only differences within a row mean anything."""
        return np.concatenate(map_scores(self.state, texts, threads, lambda s, _: s.values))

    def answer(
        self, texts: Texts, top: int = 1, min_probability: float = 0.0, threads: int | None = None
    ) -> dict[str, list[Any]]:
        """The columns `predicted`, `probability`, `reason`, then `predicted_2` and so on."""
        if top < 1 or not 0 <= min_probability <= 1:
            raise FuriwakeError("top must be at least 1, and min_probability from 0 to 1.")
        state = self.state
        parts = map_scores(
            state, texts, threads, lambda s, own: as_columns(state, s, own, top, min_probability)
        )
        return {name: np.concatenate([part[name] for part in parts]).tolist() for name in parts[0]}

    def classify(self, text: str | None) -> Prediction:
        """One text's label, probability and probabilities, or the reason that it has none."""
        state = self.state
        labels = state.labels.shown
        if type(text) is not str:
            text = as_text(text)
        if len(text) <= _QUICK_CHARACTERS and state.settings.analyzer.only_folds:
            bound, arguments = getattr(self._quick, "arguments", (None, ()))
            if bound is not state:
                arguments = self._bind(state)
            row = np.empty(len(labels))
            winner = classify_text(utf_32_le_encode(text, "surrogatepass")[0], *arguments, row)  # type: ignore[call-arg]
            if winner >= 0:
                return Prediction(labels[winner], row.item(winner), None, labels, row)
        (scores,) = map_scores(state, [text], 1, lambda scores, _: scores)
        row, winner = probabilities(scores, state.curve, state.priors)[0], scores.winners[0]
        if winner < 0:
            return Prediction(None, None, reason_for(winner, text), labels, row)
        return Prediction(labels[winner], row.item(winner), None, labels, row)

    def _bind(self, state: State) -> tuple[Any, ...]:
        """Gather, once for each thread, the arguments that are the same for every text."""
        scorer = state.scorer
        arguments = (
            *(TABLE, state.settings.analyzer.rule, scorer.scale, *scorer.vocabulary.index),
            *(scorer.weights, scorer.bias, state.curve, *scratch.lend(0, len(scorer.vocabulary))),
            np.empty(scorer.weights.shape[2], scorer.weights.dtype),
        )
        self._quick.arguments = state, arguments
        return arguments

    def explain(self, text: str | None) -> "Explanation":
        """The evidence for the winning label against the runner-up, as spans of `text`."""
        from furiwake.explanation import explain

        return explain(self.state, as_text(text))

    def weights_of(self, words: Sequence[str]) -> Array:
        """Words x labels: the weights of the features that are each whole word, or zeros."""
        state = self.state
        scorer = state.scorer
        weights = np.zeros((len(words), len(scorer.bias)))
        for row, keys in zip(weights, state.settings.analyzer.keys_spelled(words), strict=True):
            ids = scorer.vocabulary.find(keys)
            row += scorer.weights[0, ids[ids < len(scorer.vocabulary)], : len(row)].sum(axis=0)
        return weights

    def learn(
        self,
        texts: Texts,
        labels: Iterable[Any],
        threads: int | None = None,
        recalibrate: bool = True,
    ) -> Self:
        """Learn more documents, in place. New labels and words are welcome.

        Pass `recalibrate=False` when they are not a fair sample, such as mistakes only.
        """
        with gather(batches(texts, labels), self.analyzer, threads) as corpus, self._updating:
            self.state = updating.learn(self.state, corpus, threads, recalibrate=recalibrate)
        return self

    def forget(self, texts: Texts, labels: Iterable[Any], threads: int | None = None) -> Self:
        """Undo the learning of these documents, in place and exactly. For the count methods."""
        updating.require_exact(self.state, "forget")
        with gather(batches(texts, labels), self.analyzer, threads) as corpus, self._updating:
            self.state = updating.forget(self.state, corpus, threads)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. Whatever happens, `path` holds the old file or the new one."""
        modelfile.write(path, self.state, self.text_columns, self.notes)


def batches(
    texts: Texts,
    labels: Iterable[Any],
    dates: Iterable[Any] | None = None,
    groups: Iterable[Any] | None = None,
) -> Iterator[Batch]:
    """Cut columns into batches, reading generators only as far as is needed."""
    given: dict[str, Any] = {"texts": texts, "labels": labels, "dates": dates, "groups": groups}
    columns = {
        name: in_batches(column, name, _BATCH_ROWS)
        for name, column in given.items()
        if column is not None or name in ("texts", "labels")
    }
    for parts in zip_longest(*columns.values(), fillvalue=[]):
        yield Batch(**dict(zip(columns, parts, strict=True)))  # type: ignore[arg-type]


def train(
    texts: Texts = (),
    labels: Iterable[Any] | None = None,
    *,
    method: str = "nbsvm",
    analyzer: str | Analyzer = "chars",
    alpha: Alpha = 1.0,
    priors: Priors = None,
    keywords: Keywords = None,
    calibrate: bool = True,
    threads: int | None = None,
    dates: Iterable[Any] | None = None,
    groups: Iterable[Any] | None = None,
) -> Model:
    """Train a model on texts and their labels.

    Some documents are held out to calibrate it and fill `model.summary`: the newest if there are
    `dates`, whole `groups` if there are those, else random ones. The model learns from all of them.
    With `keywords`, labels may be None, some or all: such texts are learned under guessed labels.
    """
    settings = Settings.checked(method, analyzer, alpha, priors, keywords, calibrate)
    if labels is None and settings.keywords:
        parts = in_batches(texts, "texts", _BATCH_ROWS)
        rows: Iterable[Batch] = (Batch(part, [None] * len(part)) for part in parts)
    elif labels is None:
        raise FuriwakeError("Give a label for each text, or keywords for each label.")
    else:
        rows = batches(texts, labels, dates, groups)
    return Model(fit_batches(rows, settings, threads))


def merge(models: Iterable[Model]) -> Model:
    """The model that training on all these models' documents would give. For count methods."""
    given = [] if isinstance(models, Model) else list(models)
    if not given or not all(isinstance(model, Model) for model in given):
        raise FuriwakeError("merge takes a list of models. Open files with furiwake.load first.")
    return Model(updating.merge([model.state for model in given]), given[0].text_columns)


def model_path(name: str | os.PathLike[str]) -> str:
    """The file behind a model's name. The bare string `news` is the bundled model."""
    if name == BUNDLED:
        return str(resources.files("furiwake") / "bundled" / f"{BUNDLED}.furiwake")
    return os.fspath(name)


def load(name: str | os.PathLike[str]) -> Model:
    """Open a model file, or with `"news"` the bundled model. Loading runs no code from the file."""
    return Model(*modelfile.read(model_path(name)))
