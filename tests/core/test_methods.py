"""The count methods against worked examples and against scikit-learn."""

from fractions import Fraction

import numpy as np
import pytest
from samples import LABELS, TEXTS
from sklearn import naive_bayes
from sklearn.feature_extraction.text import CountVectorizer

import furiwake
from furiwake.features.folding import fold
from furiwake.methods import METHODS

# Documents containing each word:  サッカー 観戦 試合 ラーメン
#                       スポーツ       2      1    1     0      (2 documents)
#                       グルメ         0      1    0     1      (1 document)
WORDS = ["サッカー サッカー 観戦", "サッカー 試合", "ラーメン 観戦"]
CHANNELS = ["スポーツ", "スポーツ", "グルメ"]


def textbook(method, **options):
    return furiwake.train(
        WORDS, CHANNELS, method=method, analyzer="whitespace", calibrate=False, **options
    )


F = Fraction


@pytest.mark.parametrize(
    ("method", "options", "sports", "gourmet"),
    [
        ("presence", {}, F(2, 3) * F(3, 8) * F(2, 8), F(1, 3) * F(1, 6) * F(2, 6)),
        ("joint", {}, F(2, 3) * F(3, 3) * F(2, 3), F(1, 3) * F(1, 3) * F(2, 3)),
        ("multinomial", {}, F(2, 3) * F(4, 9) ** 2 * F(2, 9), F(1, 3) * F(1, 6) ** 2 * F(2, 6)),
        ("presence", {"priors": "uniform"}, F(3, 8) * F(2, 8), F(1, 6) * F(2, 6)),
        (
            "presence",
            {"priors": {"スポーツ": 0.1, "グルメ": 0.9}},
            F(1, 10) * F(3, 8) * F(2, 8),
            F(9, 10) * F(1, 6) * F(2, 6),
        ),
        (
            "presence",
            {"alpha": {"ｻｯｶｰ": 3, "観戦": 0}},
            F(2, 3) * F(5, 9) * F(1, 9),
            F(1, 3) * F(3, 7) * F(1, 7),
        ),
    ],
)
def test_worked_example(method, options, sports, gourmet):
    answer = textbook(method, **options).classify("サッカー 観戦 サッカー 未知語")
    assert answer.probabilities["スポーツ"] == pytest.approx(sports / (sports + gourmet), abs=1e-6)


@pytest.mark.parametrize("method", ["multinomial", "presence", "joint"])
def test_maximum_likelihood_rules_labels_out(method):
    model = textbook(method, alpha=0)
    assert model.classify("サッカー 観戦").probabilities == {"グルメ": 0, "スポーツ": 1}
    answer = model.classify("サッカー ラーメン")
    assert (answer.label, answer.probability, answer.reason) == (None, None, "ruled_out")
    assert model.predict_proba(["サッカー ラーメン"])[0] == pytest.approx([1 / 3, 2 / 3])
    calibrated = furiwake.train(TEXTS, LABELS, method=method, alpha=0)
    assert np.isfinite(calibrated.predict_proba([*TEXTS, "".join(TEXTS)])).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "complement", "alpha": 0}, "above 0"),
        ({"method": "bernoulli", "alpha": {"a": 0}}, "above 0"),
        ({"alpha": float("nan")}, "alpha"),
        ({"method": "svm"}, "multinomial"),
        ({"analyzer": "words"}, "trigrams"),
        ({"priors": {"スポーツ": 1}}, "no value for: グルメ"),
        ({"priors": "flat"}, "uniform"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(furiwake.FuriwakeError, match=message):
        furiwake.train(WORDS, CHANNELS, **options)


@pytest.mark.parametrize("analyzer", ["chars", "trigrams", "mecab"])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_sorts_with_every_analyzer(method, analyzer):
    model = furiwake.train(TEXTS[:48], LABELS[:48], method=method, analyzer=analyzer)
    assert np.mean(np.array(model.predict(TEXTS[48:])) == LABELS[48:]) > 0.5
    chances = model.predict_proba(TEXTS)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert [model.labels[best] for best in chances.argmax(axis=1)] == model.predict(TEXTS)


def test_priors_move_nbsvm():
    plain = furiwake.train(TEXTS, LABELS)
    leaning = furiwake.train(TEXTS, LABELS, priors={"グルメ": 0.98, "スポーツ": 0.01, "経済": 0.01})
    assert leaning.classify("今日は").probabilities["グルメ"] > (
        plain.classify("今日は").probabilities["グルメ"] + 0.2
    )


def agrees_with_scikit_learn(method, texts, labels):
    split = furiwake.MeCab().prepare(texts).texts()
    cut = len(texts) * 3 // 4
    vectorizer = CountVectorizer(analyzer=lambda text: fold(text).split())
    seen, new = vectorizer.fit_transform(split[:cut]), vectorizer.transform(split[cut:])
    peer = getattr(naive_bayes, f"{method.capitalize()}NB")().fit(seen.toarray(), labels[:cut])
    model = furiwake.train(
        split[:cut], labels[:cut], method=method, analyzer="whitespace", calibrate=False
    )
    assert np.abs(model.predict_proba(split[cut:]) - peer.predict_proba(new.toarray())).max() < 1e-4


IN_SCIKIT_LEARN = pytest.mark.parametrize(
    "method", ["multinomial", "complement", "bernoulli", "gaussian"]
)


@IN_SCIKIT_LEARN
def test_scikit_learn_agrees_on_the_sample(method):
    agrees_with_scikit_learn(method, TEXTS, LABELS)


@IN_SCIKIT_LEARN
@pytest.mark.parametrize("name", ["livedoor", "wikinews_ja"])
def test_scikit_learn_agrees_on_real_text(corpus, name, method):
    texts, labels = corpus(name, "train")
    agrees_with_scikit_learn(method, texts[:1000], labels[:1000])
