import pickle
from collections import Counter

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core import event
from sklearn.base import clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

import furiwake
from furiwake.features.folding import fold
from furiwake.sklearn import TextClassifier, TextVectorizer

WORDS = [
    ["サッカー", "野球", "試合", "優勝", "選手"],
    ["ラーメン", "寿司", "料理", "食材", "弁当"],
    ["パソコン", "半導体", "通信", "端末", "回路"],
]
TOPICS = np.array([0] * 12 + [1] * 18 + [2] * 12)
_random = np.random.default_rng(0)
TEXTS = [" ".join(_random.choice(WORDS[topic], 4)) for topic in TOPICS]
LABELS = np.array(["sports", "food", "tech"])[TOPICS]
PROBES = ["野球 選手", "寿司 弁当", "通信 端末"]


def test_it_gives_the_librarys_probabilities():
    options = {"method": "complement", "analyzer": "trigrams", "alpha": 0.3, "calibrate": False}
    fitted = TextClassifier(**options).fit(iter(TEXTS), iter(LABELS))
    expected = furiwake.train(TEXTS, LABELS, **options).predict_proba(PROBES)
    np.testing.assert_array_equal(fitted.predict_proba(PROBES), expected)
    np.testing.assert_allclose(np.exp(fitted.predict_log_proba(PROBES)), expected)
    assert fitted.model_.labels == ["food", "sports", "tech"]


@pytest.mark.parametrize(
    "classes",
    [
        np.array([10, 9, -1], np.int8),
        np.array([10.0, 9.0, 100.0], np.float32),
        np.array(["10", "9", "001"]),
        np.array(["b", " c", "ａ"], object),
        np.array([b"z", b"y", b"x"]),
        np.array([True, False, False]),
        np.array(["2024-03-01", "2023-01-01", "2025-01-01"], "datetime64[D]"),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_classes_keep_their_dtype_and_order(classes):
    fitted = TextClassifier().fit(TEXTS, classes[TOPICS])
    np.testing.assert_array_equal(fitted.classes_, np.unique(classes), strict=True)
    np.testing.assert_array_equal(fitted.predict(PROBES), classes, strict=True)
    np.testing.assert_array_equal(fitted.classes_[fitted.predict_proba(PROBES).argmax(1)], classes)


@pytest.mark.parametrize("column", [pd.Series, pd.Categorical, pl.Series, tuple])
def test_columns_of_any_library(column):
    fitted = TextClassifier().fit(column(TEXTS), column(LABELS.tolist()))
    assert fitted.score(column(PROBES), ["sports", "food", "tech"]) == 1


@pytest.mark.parametrize("missing", [None, float("nan"), ""])
def test_a_missing_label_is_no_class(missing):
    fitted = TextClassifier().fit([*TEXTS, "天気"], [*LABELS.tolist(), missing])
    assert fitted.classes_.tolist() == ["food", "sports", "tech"]


def test_spellings_of_one_label_answer_as_the_commonest():
    labels = np.array(["スポーツ", "食", "技術"], object)[TOPICS]
    labels[0] = "ｽﾎﾟｰﾂ"
    fitted = TextClassifier().fit(TEXTS, labels)
    chances = dict(zip(fitted.classes_, fitted.predict_proba(PROBES)[0], strict=True))
    assert fitted.predict(PROBES)[0] == "スポーツ"
    assert chances["ｽﾎﾟｰﾂ"] == 0 < 0.5 < chances["スポーツ"]


def test_a_label_with_only_keywords_is_a_class():
    fitted = TextClassifier("multinomial", keywords={"weather": ["台風"]}).fit(TEXTS, LABELS)
    assert fitted.predict(["台風", "寿司"]).tolist() == ["weather", "food"]


@pytest.mark.parametrize(
    ("priors", "likeliest"), [(None, "food"), ({"food": 1, "sports": 1, "tech": 5}, "tech")]
)
def test_no_answer_becomes_the_likeliest_prior(priors, likeliest):
    fitted = TextClassifier("multinomial", "whitespace", alpha=0, priors=priors).fit(TEXTS, LABELS)
    unanswerable = ["", None, "unseen", "野球 寿司"]
    assert fitted.predict(unanswerable).tolist() == [likeliest] * 4
    scores = fitted.decision_function([*unanswerable, "野球"])
    assert np.isfinite(scores).all()
    assert fitted.classes_[scores.argmax(axis=1)].tolist() == [likeliest] * 4 + ["sports"]


def test_two_classes_give_log_odds_of_the_second():
    fitted = TextClassifier().fit(TEXTS, TOPICS == 1)
    assert (fitted.decision_function(PROBES) > 0).tolist() == [False, True, False]
    assert cross_val_score(fitted, TEXTS, TOPICS == 1, cv=2, scoring="roc_auc").min() == 1


@pytest.mark.parametrize("classes", [None, ["tech", "sports", "food"]])
def test_batches_that_start_with_one_class_equal_one_fit(classes):
    stepwise = TextClassifier("multinomial", calibrate=False)
    stepwise.partial_fit(TEXTS[:6], LABELS[:6], classes)
    assert stepwise.predict(PROBES).tolist() == ["sports"] * 3
    assert stepwise.predict_proba(PROBES)[0].tolist() == ([0, 1, 0] if classes else [1])
    for start in range(6, len(TEXTS), 6):
        stepwise = pickle.loads(pickle.dumps(stepwise))
        stepwise.partial_fit(TEXTS[start : start + 6], LABELS[start : start + 6])
    whole = clone(stepwise).fit(TEXTS, LABELS)
    np.testing.assert_allclose(stepwise.predict_proba(PROBES), whole.predict_proba(PROBES), 1e-4)


def test_nbsvm_goes_on_after_fit_and_fit_starts_afresh():
    estimator = TextClassifier().fit(TEXTS[:30], LABELS[:30]).partial_fit(TEXTS[30:], LABELS[30:])
    assert estimator.predict(PROBES).tolist() == ["sports", "food", "tech"]
    assert estimator.fit(TEXTS[:30], TOPICS[:30]).classes_.tolist() == [0, 1]


def test_a_first_batch_may_have_a_class_for_every_row():
    texts = [f"word{number}" for number in range(20)]
    estimator = TextClassifier("multinomial", "whitespace").partial_fit(texts, range(20), range(50))
    assert estimator.predict(texts).tolist() == list(range(20))
    assert estimator.predict_proba(texts).shape == (20, 50)


def test_a_label_outside_the_given_classes_is_refused_and_changes_nothing():
    estimator = TextClassifier().partial_fit(TEXTS[:30], TOPICS[:30].astype(float), [0, 1])
    with pytest.raises(ValueError, match="not among the given classes"):
        estimator.partial_fit(TEXTS[30:], TOPICS[30:])
    assert estimator.model_.labels == [0, 1]


def test_misuse_is_named():
    for unfitted in (TextClassifier().predict, TextVectorizer().transform):
        with pytest.raises(NotFittedError):
            unfitted(PROBES)
    with pytest.raises(ValueError, match="Unknown method"):
        TextClassifier("svm").partial_fit(["a"], [1])
    with pytest.raises(ValueError, match="one label for each text"):
        TextClassifier().partial_fit(["a", "b"], [1])
    with pytest.raises(ValueError, match="not one string"):
        TextVectorizer().fit("野球")
    with pytest.raises(ValueError, match="min_df"):
        TextVectorizer(min_df=0.5).fit(TEXTS)


def test_model_selection_in_process_workers():
    pipeline = make_pipeline(FunctionTransformer(list), TextClassifier("multinomial"))
    only_particles = furiwake.MeCab(keep=["particle"])
    grid = {"textclassifier__analyzer": [only_particles, furiwake.MeCab(keep=["noun"])]}
    texts = [f"{text}です。それは" for text in TEXTS]
    assert is_classifier(pipeline)
    with joblib.parallel_config("loky", idle_worker_timeout=2):
        search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise")
        search.fit(texts, LABELS)
        answers = joblib.Parallel(2)(joblib.delayed(search.predict)([text]) for text in PROBES)
    assert search.cv_results_["mean_test_score"].round(2).tolist() == [0.43, 1]
    assert np.concatenate(answers).tolist() == ["sports", "food", "tech"]
    chances = cross_val_predict(TextClassifier(), TEXTS, LABELS, cv=2, method="predict_proba")
    assert (np.unique(LABELS)[chances.argmax(axis=1)] == LABELS).all()


def test_read_only_arrays_from_joblib_need_no_other_kernels(tmp_path):
    fitted = TextClassifier().fit(TEXTS, LABELS), TextVectorizer().fit(TEXTS)
    expected = fitted[0].predict(PROBES).tolist(), fitted[1].transform(PROBES).sum()
    joblib.dump(fitted, tmp_path / "fitted")
    classifier, vectorizer = joblib.load(tmp_path / "fitted", mmap_mode="r")
    assert classifier.model_.state.scorer.weights.flags.writeable
    with event.install_recorder("numba:compile") as compiled:
        assert (classifier.predict(PROBES).tolist(), vectorizer.transform(PROBES).sum()) == expected
    assert compiled.buffer == []


def test_the_vectorizer_gives_the_features_that_the_classifier_uses():
    theirs = make_pipeline(TextVectorizer(), MultinomialNB()).fit(TEXTS, LABELS)
    ours = TextClassifier("multinomial", calibrate=False).fit(TEXTS, LABELS)
    probes = ["野球と寿司", "回路の試合", "未知"]
    np.testing.assert_allclose(theirs.predict_proba(probes), ours.predict_proba(probes), atol=1e-4)


def test_the_vectorizer_in_a_column_transformer():
    columns = ColumnTransformer([("body", TextVectorizer("whitespace", min_df=2), "text")])
    pipeline = make_pipeline(columns, TfidfTransformer(), LinearSVC())
    pipeline.fit(pd.DataFrame({"text": [*TEXTS, "野球 once"]}), [*LABELS, "sports"])
    pipeline = pickle.loads(pickle.dumps(pipeline))
    assert pipeline.predict(pd.DataFrame({"text": PROBES})).tolist() == ["sports", "food", "tech"]
    names = {f"body__{word}" for words in WORDS for word in words}
    assert set(pipeline[0].get_feature_names_out()) == names


@given(st.lists(st.text("aＡ東ｶﾞ \n", max_size=12)))
def test_counts_are_those_of_the_folded_words(texts):
    texts = ["word", *texts]
    vectorizer = TextVectorizer("whitespace")
    matrix = vectorizer.fit_transform(texts)
    names = vectorizer.get_feature_names_out()
    for text, row in zip(texts, matrix, strict=True):
        assert dict(zip(names[row.indices], row.data, strict=True)) == Counter(fold(text).split())
    assert (vectorizer.transform(texts) != matrix).nnz == 0


def test_large_input_does_not_depend_on_threads():
    texts = [f"{text * 30} {number}" for number, text in enumerate(TEXTS * 20)]
    one, two = TextVectorizer(threads=1), TextVectorizer(threads=2)
    assert (one.fit_transform(texts) != two.fit(texts).transform(texts)).nnz == 0
    assert two.transform([]).shape == (0, len(one.get_feature_names_out()))


@pytest.mark.parametrize("analyzer", ["chars", "trigrams", "whitespace", "mecab"])
def test_names_are_unique_and_printable_whatever_the_tokens(analyzer):
    long = "x" * 300
    texts = [
        f"a a\0 a\\x00 \0 \ud800 \x1b[1m {long}1 {long}y {long}z #2",
        "見出し\n𠮷\\n 090123456",
    ]
    vectorizer = TextVectorizer(analyzer)
    columns = vectorizer.fit_transform(texts).shape[1]
    names = vectorizer.get_feature_names_out()
    assert len(set(names)) == len(names) == columns
    assert all(name and name.isprintable() for name in names)
