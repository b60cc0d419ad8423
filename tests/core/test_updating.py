"""Learning, forgetting and merging."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import LABELS, NEWS, TEXTS, counts_of, features_of, word_documents, word_text

import furiwake
from furiwake import FuriwakeError
from furiwake.methods import COUNT_METHODS, online

EVERY_COUNT_METHOD = pytest.mark.parametrize("method", COUNT_METHODS)
FEW = settings(max_examples=25)
probes = st.lists(word_text, min_size=5, max_size=10)


def trained(documents, method, calibrate=False):
    columns = zip(*documents, strict=True)
    return furiwake.train(*columns, method=method, analyzer="whitespace", calibrate=calibrate)


def assert_same(model, other, texts):
    assert model.labels == other.labels
    assert features_of(model) == features_of(other)
    assert counts_of(model) == counts_of(other)
    assert model.predict(texts) == other.predict(texts)
    if not model.state.settings.calibrate:
        assert np.allclose(model.predict_proba(texts), other.predict_proba(texts), atol=1e-5)


@EVERY_COUNT_METHOD
@FEW
@given(first=word_documents, more=word_documents, texts=probes, calibrate=st.booleans())
def test_batches_equal_one_pass(method, first, more, texts, calibrate):
    model = trained(first, method, calibrate)
    for batch in (more[:1], more[1:]):
        model.learn(*zip(*batch, strict=True))
    assert_same(model, trained(first + more, method, calibrate), texts)


@EVERY_COUNT_METHOD
@FEW
@given(parts=st.lists(word_documents, min_size=2, max_size=3), texts=probes)
def test_merging_equals_joint_training(method, parts, texts):
    merged = furiwake.merge(trained(part, method) for part in parts)
    assert_same(merged, trained([row for part in parts for row in part], method), texts)


@EVERY_COUNT_METHOD
@FEW
@given(first=word_documents, more=word_documents, texts=probes)
def test_forgetting_undoes_learning(method, first, more, texts):
    model = trained(more + first, method).forget(*zip(*more, strict=True))
    assert_same(model, trained(first, method), texts)


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        ([TEXTS[0], "見たことのない記事"], LABELS[:2]),
        ([TEXTS[0]], ["別のラベル"]),
        ([TEXTS[0]] * 2, [LABELS[0]] * 2),
    ],
)
def test_what_was_never_learned_cannot_be_forgotten(texts, labels):
    model = furiwake.train(TEXTS, LABELS, method="multinomial")
    before = counts_of(model)
    with pytest.raises(FuriwakeError, match="never learned"):
        model.forget(texts, labels)
    assert counts_of(model) == before


def test_a_forgotten_word_leaves_the_file(tmp_path):
    model = furiwake.train([*TEXTS, "himitsu"], [*LABELS, "内緒"], method="presence")
    model.save(tmp_path / "m")
    assert b"himitsu" in (tmp_path / "m").read_bytes()
    furiwake.load(tmp_path / "m").forget(["ＨＩＭＩＴＳＵ"], ["内緒 "]).save(tmp_path / "m")
    assert b"himitsu" not in (tmp_path / "m").read_bytes()
    assert "内緒" not in furiwake.load(tmp_path / "m").labels


@pytest.mark.parametrize(
    "unlike",
    [{"method": "presence"}, {"analyzer": "trigrams"}, {"alpha": 2}, {"priors": "uniform"}],
)
def test_unlike_models_do_not_merge(unlike):
    options = {"method": "multinomial"}
    models = [furiwake.train(TEXTS, LABELS, **given) for given in (options, options | unlike)]
    with pytest.raises(FuriwakeError, match=f"differ in {next(iter(unlike))}"):
        furiwake.merge(models)


def test_nbsvm_names_the_methods_that_can_forget_and_merge():
    model = furiwake.train(TEXTS, LABELS)
    with pytest.raises(FuriwakeError, match="multinomial, complement"):
        model.forget(TEXTS[:1], LABELS[:1])
    with pytest.raises(FuriwakeError, match="multinomial, complement"):
        furiwake.merge([model, model])


def test_nbsvm_learns_new_labels_and_words():
    model = furiwake.train(TEXTS, LABELS)
    untouched = model.copy()
    model.learn(["台風が接近し大雨の恐れ", "寒波で大雪の予報", "猛暑と大雨の予報"], ["天気"] * 3)
    assert model.labels == ["グルメ", "スポーツ", "天気", "経済"]
    assert model.predict(["台風と大雪の予報", *TEXTS]) == ["天気", *LABELS]
    assert len(untouched.labels) == 3


@pytest.mark.parametrize("text", [*TEXTS[:5], "の", "選手"])
def test_one_correction_changes_the_answer(text):
    model = furiwake.train(TEXTS, LABELS)
    least_likely = model.labels[model.predict_proba([text]).argmin()]
    assert model.learn([text], [least_likely]).predict([text]) == [least_likely]
    assert np.mean(np.array(model.predict(TEXTS)) == LABELS) > 0.9


def test_nbsvm_keeps_its_vocabulary_bounded(monkeypatch):
    model = furiwake.train(TEXTS[:20], LABELS[:20])
    monkeypatch.setattr(online, "MAX_FEATURES", 2000)
    model.learn(TEXTS[20:], LABELS[20:])
    assert len(features_of(model)) <= 2000
    assert model.predict(TEXTS) == LABELS


def test_commands_update_a_model_file(cli, tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    original = furiwake.train(TEXTS, LABELS, method="multinomial")
    original.save(one)
    cli("merge", one, one, "-o", two)
    assert counts_of(furiwake.load(two)) == {key: 2 * n for key, n in counts_of(original).items()}
    cli("forget", NEWS, "-m", two)
    assert counts_of(furiwake.load(two)) == counts_of(original)
    before = two.read_bytes()
    cli("forget", "-", "-m", two, stdin='{"text": "未学習", "label": "経済"}\n', ok=False)
    assert two.read_bytes() == before


def test_commands_that_learn_at_once_lose_nothing(tmp_path):
    furiwake.train(TEXTS, LABELS, method="multinomial").save(tmp_path / "m")
    command = [sys.executable, "-m", "furiwake", "learn", NEWS, "-m", tmp_path / "m"]
    running = [subprocess.Popen(command) for _ in range(3)]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert furiwake.load(tmp_path / "m").state.documents == 4 * len(TEXTS)
