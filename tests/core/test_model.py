"""The library's promises about texts, labels and held-out rows."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from samples import LABELS, TEXTS, any_text, features_of

import furiwake
from furiwake import FuriwakeError
from furiwake.description import describe_training
from furiwake.methods import METHODS, naive_bayes


@pytest.fixture(scope="module")
def model():
    return furiwake.train(TEXTS, LABELS)


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        iter,
        pd.Series,
        pl.Series,
        pa.array,
        lambda values: np.array(values, object),
        lambda values: pd.Series(values, dtype="string"),
        lambda values: pd.Series(values, dtype="category"),
        lambda values: pa.chunked_array([values]),
    ],
)
def test_any_column_will_do(model, container):
    assert model.predict(container([TEXTS[0], None])) == [LABELS[0], None]
    other = furiwake.train(container([*TEXTS, None, "x"]), container([*LABELS, "経済", None]))
    assert (other.predict_proba(TEXTS) == model.predict_proba(TEXTS)).all()
    assert other.summary["left_out"] == {"no_label": 1, "no_text": 1}


@pytest.mark.parametrize(
    "texts", ["一つの文字列", [b"bytes"], [1], [["a"]], pd.DataFrame({"text": ["a"]}), None]
)
def test_what_is_not_many_texts_is_refused(model, texts):
    with pytest.raises(FuriwakeError):
        model.predict(texts)


def test_no_texts_give_no_answers(model):
    assert model.predict([]) == []
    assert model.predict_proba([]).shape == (0, 3)


@pytest.mark.parametrize(("text", "reason"), [("", "blank"), (" \n", "blank"), ("ЖЖЖ", "unknown")])
def test_no_answer_has_a_reason(text, reason):
    model = furiwake.train(TEXTS[:10], LABELS[:10])
    answer = model.classify(text)
    assert (answer.label, answer.probability, answer.reason) == (None, None, reason)
    shares = [LABELS[:10].count(label) / 10 for label in model.labels]
    assert model.predict_proba([text])[0].tolist() == shares
    assert model.answer([text]) == {"predicted": [None], "probability": [None], "reason": [reason]}


def test_runners_up_and_thresholds(model):
    chances = model.classify("選手の料理").probabilities
    ranked = sorted(chances, key=chances.get, reverse=True)
    answer = model.answer(["選手の料理"], top=9)
    assert [answer[f"predicted{rank}"][0] for rank in ("", "_2", "_3")] == ranked
    assert answer["probability_2"] == [chances[ranked[1]]]
    doubted = model.answer(["選手の料理"], min_probability=chances[ranked[0]] + 1e-9)
    assert doubted == {"predicted": [None], "probability": [None], "reason": ["below_threshold"]}


@given(any_text)
def test_one_text_and_many_agree(model, text):
    answer = model.classify(text)
    assert list(answer.probabilities.values()) == model.predict_proba([TEXTS[0], text])[1].tolist()
    assert model.predict([text]) == [answer.label]


@pytest.mark.parametrize("odd", ["\n", "\0", "😀", "𠮷", "\ud800"], ids=ascii)
def test_nothing_after_an_odd_character_is_lost(model, odd):
    assert model.predict([odd + text for text in TEXTS]) == LABELS


@pytest.mark.parametrize("method", METHODS)
def test_a_million_characters(method):
    model = furiwake.train(TEXTS, LABELS, method=method)
    answer = model.classify("Ж" * 1_000_000 + TEXTS[0] * 300)
    assert answer.label == LABELS[0]
    assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_limits(model, monkeypatch):
    for text in ("あ" * 10_000_001, "㍿" * 3_000_000):
        with pytest.raises(FuriwakeError, match="10,000,000"):
            model.classify(text)
    with pytest.raises(FuriwakeError, match="10,000 labels"):
        furiwake.train(["a"] * 30_000, [row // 2 for row in range(30_000)])
    monkeypatch.setattr(naive_bayes, "MAX_WEIGHT_BYTES", 1000)
    with pytest.raises(FuriwakeError, match="features x 3 labels"):
        furiwake.train(TEXTS, LABELS, method="multinomial")


@pytest.mark.parametrize(
    ("given_labels", "shown"),
    [
        ([10, 2, np.int64(2), 10], [2, 10]),
        ([1, "1", "001", 1.0], ["001", "1", "1.0"]),
        (["ｽﾎﾟｰﾂ", "スポーツ ", "スポーツ", "NA"], ["NA", "スポーツ"]),
        (["ｽﾎﾟｰﾂ", "ｽﾎﾟｰﾂ", "スポーツ", "NA"], ["NA", "ｽﾎﾟｰﾂ"]),
    ],
)
def test_label_identity(given_labels, shown, tmp_path):
    furiwake.train(TEXTS[:4], given_labels).save(tmp_path / "m")
    loaded = furiwake.load(tmp_path / "m")
    assert loaded.labels == shown
    assert type(loaded.predict(TEXTS[:1])[0]) is type(shown[0])


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ([], [], "no rows"),
        (["", "a"], ["x", None], "1 row with no label and 1 row with no text"),
        (TEXTS, ["x"] * 60, "at least two"),
        (TEXTS, range(60), "looks like an id"),
        (TEXTS, LABELS[1:], "one label for each text"),
        (["a", "b"], [["x", "y"], ["x"]], "one label"),
    ],
)
def test_untrainable_data_is_named(texts, labels, message):
    with pytest.raises(FuriwakeError, match=message):
        furiwake.train(texts, labels)


def test_a_label_with_one_example_trains():
    model = furiwake.train([*TEXTS, "台風が接近し大雨の恐れ"], [*LABELS, "天気"])
    assert model.classify("台風が接近し大雨の恐れ").label == "天気"
    assert "cannot be estimated for: 天気" in describe_training(model)


def test_next_to_no_data_gives_no_certainty():
    assert furiwake.train(["同じ文"] * 6, ["a", "b"] * 3).classify("同じ文").probability < 0.65
    assert (
        furiwake.train(["野球の試合", "旬の野菜"], ["a", "b"]).classify("野球").probability < 0.95
    )


def test_long_numbers_stay_out_of_the_model():
    model = furiwake.train(["口座1234567へ", "電話０９０８７６５４３２１"], ["a", "b"])
    assert "[0000000]" in features_of(model)
    assert not set("23456") & set("".join(model.state.counts.vocabulary.spellings.texts()))
    assert model.predict(["7654321", "08011112222"]) == ["a", "b"]


def test_copies_do_not_inflate_the_held_out_score():
    rng = np.random.default_rng(0)
    noise = ["".join(map(chr, rng.integers(0x4E00, 0x4F00, 30))) for _ in range(300)]
    labels = rng.integers(0, 2, 300).tolist()
    model = furiwake.train([*noise, *(f" {text}" for text in noise)], labels * 2)
    assert model.summary["held_out"]["accuracy"] < 0.6
    assert model.predict_proba([noise[0][::-1]]).max() < 0.7
    variants = [*noise, *(f"{text}。" for text in noise)]
    assert furiwake.train(variants, labels * 2).summary["held_out"]["accuracy"] > 0.8
    grouped = furiwake.train(variants, labels * 2, groups=[*range(300)] * 2)
    assert grouped.summary["held_out"]["accuracy"] < 0.6


def test_dates_hold_out_the_newest_rows():
    dates = [date(2024, 1, 1) + timedelta(days) for days in range(60)]
    drifted = {"グルメ": "経済", "経済": "スポーツ", "スポーツ": "グルメ"}
    model = furiwake.train(TEXTS, [*LABELS[:48], *map(drifted.get, LABELS[48:])], dates=dates)
    assert model.summary["held_out"]["documents"] == 12
    assert model.summary["held_out"]["accuracy"] < 0.2
    assert "newest rows, from 2024-02-18" in describe_training(model)
    with pytest.raises(FuriwakeError, match="do not differ in date"):
        furiwake.train(TEXTS, LABELS, dates=dates[:1] * 60)


@pytest.mark.parametrize("method", METHODS)
def test_calibration_keeps_the_winner(method):
    texts = [text[start : start + 6] for text in TEXTS for start in range(0, 36, 6)]
    labels = np.repeat(LABELS, 6)
    plain = furiwake.train(texts, labels, method=method, calibrate=False)
    chances = furiwake.train(texts, labels, method=method).predict_proba(
        probes := [text[3:7] for text in TEXTS]
    )
    assert (chances.argmax(axis=1) == plain.predict_proba(probes).argmax(axis=1)).all()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
def test_threads_and_forks_give_the_same_answers(model):
    many = TEXTS * 200
    expected = model.predict_proba(many, threads=1)
    with ThreadPoolExecutor(4) as pool:
        for chances in pool.map(lambda threads: model.predict_proba(many, threads), [2, 3, 4, 5]):
            assert (chances == expected).all()
        assert [answer.label for answer in pool.map(model.classify, many)] == LABELS * 200
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(model.predict, (many, 2)) == LABELS * 200


def test_numpy_dates_and_missing_groups():
    days = np.arange("2024-01-01", 60, dtype="datetime64[D]").astype("datetime64[ns]")
    assert "from 2024-02-18" in describe_training(furiwake.train(TEXTS, LABELS, dates=days))
    ungrouped = furiwake.train(TEXTS, LABELS, groups=[None, "", np.nan] * 20)
    assert ungrouped.summary == furiwake.train(TEXTS, LABELS).summary
