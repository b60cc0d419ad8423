"""furiwake as scikit-learn estimators: a classifier, and a transformer that gives its features."""

from collections import Counter
from collections.abc import Iterable
from copy import deepcopy
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from furiwake.answers import Texts
from furiwake.containers import as_list, measured, pieces
from furiwake.errors import FuriwakeError
from furiwake.features.analyzers import Analyzer
from furiwake.features.folding import Folded
from furiwake.features.matrix import Matrix, count_features
from furiwake.features.vocabulary import Vocabulary
from furiwake.kernels.lanes import Array
from furiwake.kernels.threads import in_parallel
from furiwake.labels import Label, as_label, identity
from furiwake.methods.counts import positions
from furiwake.model import Model, train
from furiwake.settings import Alpha, Keywords, Priors, Settings
from furiwake.terminal import printable

__all__ = ["TextClassifier", "TextVectorizer"]


class _TextEstimator(BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib hands over read-only arrays, for which Numba would compile every kernel again.
        super().__setstate__(deepcopy(state))


def _targets(y: Iterable[Any]) -> Array:
    """`y` as one array, in the dtype that scikit-learn's metrics will see."""
    if not hasattr(y, "__array__"):
        given = as_list(y, "labels")
        has_gaps = any(as_label(value) is None for value in given if isinstance(value, float))
        # Beside strings, NumPy would spell a NaN as the label "nan".
        y = np.array(given, object if has_gaps else None)
    targets: Array = column_or_1d(np.asarray(y), warn=True)
    return targets


def _label_of(value: Any) -> Label | None:
    return as_label(value.decode() if isinstance(value, bytes) else value)


def _classes_in(targets: Array) -> Array:
    """The distinct targets, sorted, without the missing ones."""
    if targets.dtype != object:
        distinct = np.unique(targets)
        return distinct[[_label_of(value) is not None for value in distinct.tolist()]]
    try:
        present = sorted(value for value in set(targets) if _label_of(value) is not None)
    except TypeError:
        raise FuriwakeError("Give one label for each text: all strings, or all numbers.") from None
    return np.array(present, object if not present or isinstance(present[0], str) else None)


def _labels_of(targets: Array, classes: Array) -> list[Label | None]:
    """Each target as the label of its class, so that 1.0 joins a class given as 1."""
    return list(map({value: _label_of(value) for value in classes.tolist()}.get, targets.tolist()))


class TextClassifier(ClassifierMixin, _TextEstimator):  # type: ignore[misc]
    """Classifies raw texts. The parameters are those of `furiwake.train`.

    After fitting, `classes_` names the columns of `predict_proba` and `model_` is the
    `furiwake.Model`. A text that the model has no answer for gets the class with the highest prior.
    """

    def __init__(
        self,
        method: str = "nbsvm",
        analyzer: str | Analyzer = "chars",
        *,
        alpha: Alpha = 1.0,
        priors: Priors = None,
        keywords: Keywords = None,
        calibrate: bool = True,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.analyzer = analyzer
        self.alpha = alpha
        self.priors = priors
        self.keywords = keywords
        self.calibrate = calibrate
        self.threads = threads

    def fit(self, X: Texts, y: Iterable[Any]) -> Self:
        targets = _targets(y)
        classes = self._with_keyword_classes(_classes_in(targets))
        self._keep(train(X, _labels_of(targets, classes), **self.get_params(deep=False)), classes)
        self._declared = False
        return self

    def partial_fit(self, X: Texts, y: Iterable[Any], classes: Iterable[Any] | None = None) -> Self:
        """Learn one more batch. `classes` fixes `classes_`; without it, they grow as they appear.

        Until a second class has been seen, `model_` is None and every text gets the first.
        """
        texts, targets = measured(as_list(X, "texts"))[0], _targets(y)
        if len(texts) != len(targets):
            raise FuriwakeError("Give one label for each text.")
        known = self._classes_after(targets, classes)
        labels = _labels_of(targets, known)
        if model := getattr(self, "model_", None):
            self._keep(model.copy().learn(texts, labels, self.threads), known)
        else:
            self._begin(texts, labels, known)
        self._declared = classes is not None or getattr(self, "_declared", False)
        return self

    def _with_keyword_classes(self, classes: Array) -> Array:
        """A label that has keywords can be the answer, even with no example."""
        present = {identity(_label_of(value)) for value in classes.tolist()}
        seeded = [label for label in self.keywords or () if identity(label) not in present]
        return _classes_in(_targets([*classes.tolist(), *seeded])) if seeded else classes

    def _classes_after(self, targets: Array, declared: Iterable[Any] | None) -> Array:
        seen = _classes_in(targets)
        parts = [part for part in (getattr(self, "classes_", ()), seen) if len(part)]
        seen = _classes_in(np.concatenate(parts)) if parts else seen
        if declared is None and not getattr(self, "_declared", False):
            return self._with_keyword_classes(seen)
        fixed = self.classes_ if declared is None else _classes_in(_targets(declared))
        fixed = self._with_keyword_classes(fixed)
        if strangers := set(seen.tolist()) - set(fixed.tolist()):
            raise FuriwakeError(
                f"These labels are not among the given classes: {sorted(strangers)[:10]}. "
                "List every class, or never pass classes and let them grow."
            )
        return fixed

    def _begin(self, texts: list[str], labels: list[Label | None], classes: Array) -> None:
        """Train the first model, or keep the rows waiting while they are of one label."""
        options = self.get_params(deep=False)
        Settings.checked(**{name: value for name, value in options.items() if name != "threads"})
        rows = getattr(self, "_waiting", []) + [
            (text, label)
            for text, label in zip(texts, labels, strict=True)
            if label is not None and text.strip()
        ]
        if not rows:
            raise FuriwakeError("The first batch needs a row with both a text and a label.")
        sizes = Counter(identity(label) for _, label in rows)
        if len(sizes) == 1:
            self._keep(None, classes, rows)
            return
        # A small batch of many classes would look to `train` like a column of ids.
        first = dict(sizes.most_common(2 if 2 * len(sizes) > len(rows) else None))
        seeds = [row for row in rows if identity(row[1]) in first]
        model = train([text for text, _ in seeds], [label for _, label in seeds], **options)
        if later := [row for row in rows if identity(row[1]) not in first]:
            model.learn([text for text, _ in later], [label for _, label in later], self.threads)
        self._keep(model, classes)

    def _keep(
        self, model: Model | None, classes: Array, waiting: Iterable[tuple[str, Label]] = ()
    ) -> None:
        self.model_, self.classes_, self._waiting = model, classes, list(waiting)
        labels = model.labels if model else [self._waiting[0][1]]
        spelled = [str(_label_of(value)) for value in classes.tolist()]
        # Classes that differ only by width or padding are one label, shown in one of its spellings.
        exact = positions(list(map(str, labels)), spelled)
        alike = positions(list(map(identity, labels)), list(map(identity, spelled)))
        self._columns = np.where(exact >= 0, exact, alike)

    def predict(self, X: Texts) -> Array:
        check_is_fitted(self)
        if self.model_ is None:
            return self.classes_[self._columns.repeat(len(as_list(X, "texts")))]
        column: dict[Label | None, int] = dict(zip(self.model_.labels, self._columns, strict=True))
        column[None] = self._columns[self.model_.state.priors.argmax()]
        answers = self.model_.predict(X, self.threads)
        return self.classes_[np.fromiter(map(column.__getitem__, answers), np.intp, len(answers))]

    def predict_proba(self, X: Texts) -> Array:
        """Texts x `classes_`. A class with no example yet has probability 0."""
        check_is_fitted(self)
        if self.model_ is None:
            learned = np.ones((len(as_list(X, "texts")), 1))
        else:
            learned = self.model_.predict_proba(X, self.threads)
        if np.array_equal(self._columns, np.arange(len(self.classes_))):
            return learned
        chances = np.zeros((len(learned), len(self.classes_)))
        chances[:, self._columns] = learned
        return chances

    def predict_log_proba(self, X: Texts) -> Array:
        """Always finite, as scikit-learn's metrics and meta-estimators need."""
        logs: Array = np.log(self.predict_proba(X).clip(min=np.finfo(np.float64).tiny))
        return logs

    def decision_function(self, X: Texts) -> Array:
        """Log probabilities; with two classes, the log-odds of the second."""
        logs = self.predict_log_proba(X)
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs


class TextVectorizer(TransformerMixin, _TextEstimator):  # type: ignore[misc]
    """Counts an analyzer's features, as a sparse matrix of texts x features.

    Features are in the order first seen. Those in fewer than `min_df` texts are left out.
    """

    def __init__(
        self, analyzer: str | Analyzer = "chars", *, min_df: int = 1, threads: int | None = None
    ) -> None:
        self.analyzer = analyzer
        self.min_df = min_df
        self.threads = threads

    def fit(self, X: Texts, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Texts, y: Any = None) -> sparse.csr_matrix:
        if not isinstance(self.min_df, Integral) or self.min_df < 1:
            raise FuriwakeError(f"min_df must be a number of texts from 1 up, not {self.min_df!r}.")
        analyzer = Settings.checked(analyzer=self.analyzer).analyzer
        texts, lengths = measured(as_list(X, "texts"))
        parts = in_parallel(
            lambda rows: analyzer.prepare(texts[rows], lengths[rows]), pieces(lengths), self.threads
        )
        vocabulary, counted = count_features(
            Folded.joined(parts), analyzer.rule, None, self.threads
        )
        matrix = _as_sparse(counted, len(vocabulary))
        if self.min_df > 1:
            kept = np.flatnonzero(matrix.getnnz(axis=0) >= self.min_df)
            vocabulary, matrix = vocabulary.take(kept), matrix[:, kept]
        if not len(vocabulary):
            raise FuriwakeError(f"No {analyzer.name} feature is in {self.min_df} or more texts.")
        self.analyzer_: Analyzer = analyzer
        self.features_: Vocabulary = vocabulary
        return matrix

    def transform(self, X: Texts) -> sparse.csr_matrix:
        check_is_fitted(self)
        texts, lengths = measured(as_list(X, "texts"))

        def count_piece(rows: slice) -> sparse.csr_matrix:
            folded = self.analyzer_.prepare(texts[rows], lengths[rows])
            _, counted = count_features(folded, self.analyzer_.rule, self.features_)
            return _as_sparse(counted, len(self.features_))

        parts = in_parallel(count_piece, pieces(lengths), self.threads)
        return parts[0] if len(parts) == 1 else sparse.vstack(parts, "csr")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Readable and unique: control characters are escaped, and a repeat gets ` #2`."""
        check_is_fitted(self)
        names = list(map(printable, self.analyzer_.names(self.features_)))
        uses: Counter[str] = Counter()
        for at, name in enumerate(names):
            uses[name] += 1
            if uses[name] > 1:  # No feature's own name is a word, a space and a number sign.
                names[at] = f"{name} #{uses[name]}"
        return np.array(names, object)


def _as_sparse(counted: Matrix, features: int) -> sparse.csr_matrix:
    cells = counted.counts.astype(np.int64), counted.ids.view(np.int32), counted.starts
    return sparse.csr_matrix(cells, (len(counted), features))
