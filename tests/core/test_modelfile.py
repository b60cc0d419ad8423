import json
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file
from samples import LABELS, TEXTS, any_text, counts_of

import furiwake
from furiwake import FuriwakeError, modelfile
from furiwake.methods import METHODS

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "small.furiwake"
    furiwake.train(TEXTS[:4], LABELS[:4]).save(path)
    return path


@settings(max_examples=30)
@given(st.lists(any_text, max_size=6), any_text, st.sampled_from(METHODS))
def test_a_model_comes_back_whole(saved, texts, label, method):
    labels = [f"a{label}", "b"] * 4
    texts = ["東京", "大阪", *texts]
    model = furiwake.train(texts, labels[: len(texts)], method=method, alpha={"東京": 2})
    model.notes["kept"] = [label]
    first, second = saved.with_name("first"), saved.with_name("second")
    model.save(first)
    loaded = furiwake.load(first)
    assert (loaded.labels, loaded.notes) == (model.labels, model.notes)
    assert counts_of(loaded) == counts_of(model)
    assert (loaded.predict_proba(texts) == model.predict_proba(texts)).all()
    loaded.save(second)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("method", ["nbsvm", "multinomial"])
def test_the_bytes_do_not_depend_on_the_threads(method, tmp_path):
    texts = [f"{text}{chr(0x4E00 + row)}{row}" for row, text in enumerate(TEXTS * 100)]
    labels = [f"{label}{row % 7}" for row, label in enumerate(LABELS * 100)]
    for threads in (1, 3):
        furiwake.train(texts, labels, method=method, threads=threads).save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


@settings(max_examples=300)
@given(st.data())
def test_any_truncation_or_flipped_bit_is_refused(saved, data):
    content = bytearray(saved.read_bytes())
    place = data.draw(st.integers(0, 3000) | st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[place:]
    else:
        content[place] ^= 1 << data.draw(st.integers(0, 7))
    saved.with_name("damaged").write_bytes(content)
    with pytest.raises(FuriwakeError, match=r"damaged|newer"):
        furiwake.load(saved.with_name("damaged"))


def test_foreign_files_are_refused(tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps({"a": 1}))
    save_file({"weight": np.zeros(3)}, tmp_path / "tensors")
    for name in ("pickle", "tensors"):
        with pytest.raises(FuriwakeError, match="not a furiwake model"):
            furiwake.load(tmp_path / name)
    with pytest.raises(FuriwakeError, match="no model file"):
        furiwake.load(tmp_path)


def test_a_newer_format_asks_for_an_upgrade(saved, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(modelfile, "FORMAT_VERSION", modelfile.FORMAT_VERSION + 1)
        furiwake.load(saved).save(tmp_path / "m")
    with pytest.raises(FuriwakeError, match="Upgrade furiwake"):
        furiwake.load(tmp_path / "m")


def test_a_kill_during_a_save_leaves_a_whole_file(saved, tmp_path):
    path = tmp_path / "m"
    program = (
        "import furiwake, sys; model = furiwake.load(sys.argv[1]); model.notes['x'] = 'x' * 10**6\n"
        "model.save(sys.argv[2]); print(flush=True)\nwhile True: model.save(sys.argv[2])"
    )
    for _ in range(2):
        command = [sys.executable, "-c", program, saved, path]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as saving:
            saving.stdout.readline()
            size, deadline = path.stat().st_size, time.monotonic() + 0.3
            sizes = {path.stat().st_size for _ in iter(lambda: time.monotonic() < deadline, False)}  # noqa: B023
            saving.kill()
        assert sizes == {size}
        assert len(furiwake.load(path).notes["x"]) == 10**6


@pytest.mark.parametrize("method", ["nbsvm", "multinomial"])
def test_version_1_files_answer_as_they_always_did(method):
    model = furiwake.load(FIXTURES / f"version-1-{method}.furiwake")
    expected = json.loads((FIXTURES / "version-1.json").read_text("utf-8"))[method]
    for text, chances in expected.items():
        assert model.classify(text).probabilities == pytest.approx(chances, abs=1e-5)
    assert model.learn(["台風が接近"], ["天気"]).classify("台風が接近").label == "天気"
    if method == "multinomial":
        assert model.forget(["延長戦の末にサッカー大会で優勝"], ["スポーツ"]).state.documents == 6


def test_the_lock_admits_one_at_a_time_and_leaves_no_file(tmp_path):
    tally = tmp_path / "tally"
    tally.write_text("0")

    def add_one(_):
        with modelfile.locked(tally):
            count = int(tally.read_text())
            time.sleep(0.001)
            tally.write_text(str(count + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(300)))
    assert tally.read_text() == "300"
    assert list(tmp_path.iterdir()) == [tally]
