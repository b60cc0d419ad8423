"""Accuracy and calibration on the public data sets."""

import tarfile
from functools import cache

import numpy as np
import pytest
from samples import features_of

import furiwake
from furiwake.evaluation.metrics import evaluate_answers

BEST_PEER = {
    "livedoor": 0.9589,
    "livedoor_titles": 0.8778,
    "kyoto_wiki": 0.8547,
    "wikinews_ja": 0.8298,
    "sib200_ja": 0.7876,
    "chabsa": 0.9193,
    "sms_spam": 0.9883,
}


@pytest.fixture(scope="module")
def trained(corpus):
    return cache(lambda name, method="nbsvm": furiwake.train(*corpus(name, "train"), method=method))


@pytest.fixture(scope="module")
def judge(corpus):
    def on_test(model, name):
        texts, labels = corpus(name, "test")
        answers = model.answer(texts)
        return evaluate_answers(labels, answers["predicted"], answers["probability"])

    return on_test


def test_livedoor_from_a_small_model(trained, judge, tmp_path):
    trained("livedoor").save(tmp_path / "m")
    assert (tmp_path / "m").stat().st_size <= 5_000_000
    assert judge(furiwake.load(tmp_path / "m"), "livedoor").accuracy >= 0.97


def test_one_set_of_defaults_beats_the_best_peers(trained, judge):
    ours = [judge(trained(name), name).accuracy for name in BEST_PEER]
    assert np.mean(ours) >= np.mean(list(BEST_PEER.values()))


@pytest.mark.parametrize("method", ["nbsvm", "multinomial"])
@pytest.mark.parametrize("name", ["livedoor", "kyoto_wiki"])
def test_calibration(trained, judge, name, method):
    assert judge(trained(name, method), name).calibration_error <= 0.03


def learn_the_rest(corpus, name, start, batch, **options):
    texts, labels = corpus(name, "train")
    model = furiwake.train(texts[:start], labels[:start], **options)
    for at in range(start, len(texts), batch):
        model.learn(texts[at : at + batch], labels[at : at + batch])
    return model


def test_nbsvm_learns_online_nearly_as_well(corpus, trained, judge):
    online = judge(learn_the_rest(corpus, "livedoor", 2768, 100), "livedoor")
    assert online.accuracy >= judge(trained("livedoor"), "livedoor").accuracy - 0.015
    assert online.calibration_error <= 0.03


def test_a_batch_of_one_new_label_leaves_the_others_alone(corpus, judge):
    texts, labels = map(np.array, corpus("livedoor", "train"), (object, object))
    new = labels == "movie-enter"
    model = furiwake.train(texts[~new], labels[~new]).learn(texts[new], labels[new])
    assert judge(model, "livedoor").accuracy >= 0.9


@pytest.mark.parametrize("batch", [500, 20_000])
def test_calibration_keeps_up_with_learning(corpus, judge, batch):
    model = learn_the_rest(corpus, "kyoto_wiki", 300, batch, method="multinomial")
    assert judge(model, "kyoto_wiki").calibration_error <= 0.05


def test_calibration_survives_a_merge(corpus, judge):
    texts, labels = corpus("kyoto_wiki", "train")
    halves = [furiwake.train(texts[at::2], labels[at::2], method="multinomial") for at in (0, 1)]
    assert judge(furiwake.merge(halves), "kyoto_wiki").calibration_error <= 0.05


def test_livedoor_trains_as_it_is_downloaded(cli, data_folder, tmp_path):
    with tarfile.open(data_folder / "livedoor" / "original.tar.gz") as archive:
        archive.extractall(tmp_path / "data", filter="data")
    cli("train", tmp_path / "data", "-o", tmp_path / "m")
    model = furiwake.load(tmp_path / "m")
    assert (len(model.labels), model.summary["documents"]) == (9, 7367)
    assert model.summary["held_out"]["accuracy"] >= 0.96
    assert "lead:[iphone]" in features_of(model)
    assert not {"lead:[0900]", "lead:[article]"} & features_of(model)
