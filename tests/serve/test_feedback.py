import asyncio
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from serve.service import LABELS, TEXTS, as_answer

import furiwake
from furiwake import FuriwakeError
from furiwake.serve import Options, live
from furiwake.serve.feedback import FORMAT_VERSION, Correction, FeedbackStore
from furiwake.serve.live import LiveModel
from furiwake.serve.replay import Replay

TEXT = "サッカーの試合で株価が上昇"


def test_feedback_takes_effect_as_learn_would_and_can_be_undone(service, small_model):
    file, before = service.model.read_bytes(), service.classify(TEXT)
    number = service.correct(TEXT, "グルメ")
    taught = small_model.copy().learn([TEXT], ["グルメ"], recalibrate=False)
    assert service.classify(TEXT) == as_answer(taught.classify(TEXT))
    assert service.classify(TEXT)["label"] == "グルメ" != before["label"]
    assert service.delete(f"/feedback/{number}").json() == {"id": number}
    assert service.classify(TEXT) == before
    assert service.delete(f"/feedback/{number}").status_code == 404
    assert service.correct(TEXT, "経済") > number
    assert service.model.read_bytes() == file


def test_the_latest_label_wins_until_it_is_undone(service):
    service.correct(TEXT, "グルメ")
    first = service.classify(TEXT)
    latest = service.correct(" ｻｯｶｰの試合で株価が上昇\n", "新しい欄")
    assert service.classify(TEXT)["label"] == "新しい欄"
    assert [row["id"] for row in service.corrections()] == [latest]
    service.delete(f"/feedback/{latest}")
    assert service.classify(TEXT) == first


def test_awkward_text_comes_back_as_sent(service):
    given = {"text": "\ud800\0'); DROP TABLE feedback; --\r\n𠮷", "label": '<b>"\udfff'}
    headers = {"Content-Type": "application/json"}
    service.post("/feedback", content=json.dumps(given), headers=headers).raise_for_status()
    assert given.items() <= service.corrections()[0].items()
    answer = service.post(
        "/classify", content=json.dumps({"texts": [given["text"]]}), headers=headers
    )
    assert answer.json()["predictions"][0]["label"] == given["label"]
    assert service.get("/metrics").is_success


def test_an_export_can_be_trained_on(service, cli, tmp_path):
    for text, label in zip(TEXTS, LABELS, strict=True):
        service.correct(text, label)
    rows = tmp_path / "rows.csv"
    cli("serve", "-m", service.model, "--export-feedback", rows)
    assert rows.read_bytes() == service.get("/feedback?format=csv").content
    cli("train", rows, "-o", tmp_path / "new.furiwake")
    trained = furiwake.load(tmp_path / "new.furiwake")
    assert (trained.text_columns, trained.predict(TEXTS)) == (["text"], LABELS)


def read(ids):
    return [Correction(n, "", f"{TEXTS[n % 12]}、第{n}報", LABELS[n * 5 % 12]) for n in ids]


@settings(max_examples=12)
@given(st.lists(st.integers(-300, 70), min_size=1, max_size=6))
@example([70, 70, 70, 70, -279, -130, 16, -3])
def test_the_model_depends_only_on_the_corrections_in_force(small_model, steps):
    """A positive step adds so many corrections; any other undoes one."""
    replay, ids, issued = Replay(small_model), [], 0
    for step in steps:
        if step > 0:
            ids, issued = [*ids, *range(issued, issued + step)], issued + step
        elif ids:
            ids = [number for number in ids if number != ids[-step % len(ids)]]
        reached = replay.of(ids, read).model
    restarted = Replay(small_model).of(ids, read).model
    assert reached.state.documents == len(TEXTS) + len(ids)
    assert reached.predict_proba(TEXTS).tolist() == restarted.predict_proba(TEXTS).tolist()


def test_a_recent_change_reads_only_recent_corrections(small_model):
    replay, asked = Replay(small_model), []
    replay.of(list(range(320)), read)
    replay.of([*range(319), 320, 321], lambda ids: asked.extend(ids) or read(ids))
    assert asked == [*range(304, 319), 320, 321]


def test_a_count_model_equals_training_on_everything():
    settings = {"method": "multinomial", "calibrate": False}
    _, _, texts, labels = zip(*read(range(600)), strict=True)
    replayed = Replay(furiwake.train(TEXTS, LABELS, **settings)).of(list(range(600)), read).model
    joint = furiwake.train([*TEXTS, *texts], [*LABELS, *labels], **settings)
    assert replayed.predict_proba(TEXTS) == pytest.approx(joint.predict_proba(TEXTS), abs=1e-5)


@pytest.fixture
def opened(tmp_path):
    """The live model of a file, without HTTP."""
    lives = []

    def opening(model):
        model.save(tmp_path / "own.furiwake")
        lives.append(LiveModel(Options(str(tmp_path / "own.furiwake"))))
        return lives[-1]

    yield opening
    for one in lives:
        one.close()


def test_integer_labels_stay_integers(opened):
    served = opened(furiwake.train(TEXTS, [row // 4 for row in range(12)]))
    for text, label in (("将棋の名人戦", "１"), ("新作映画の公開", "7")):
        asyncio.run(served.correct(text, label))
    assert served.served.model.labels == [0, 1, 2, 7]


def test_what_a_model_cannot_learn_is_refused_or_passed_over(opened, small_model):
    first = opened(small_model)
    unlearnable = asyncio.run(first.correct("将棋の名人戦", "将棋"))
    asyncio.run(first.correct(TEXT, "グルメ"))
    priors = {"スポーツ": 0.5, "経済": 0.25, "グルメ": 0.25}
    fixed = opened(furiwake.train(TEXTS, LABELS, method="multinomial", priors=priors))
    assert list(fixed.served.refused) == [unlearnable]
    assert fixed.served.model.state.documents == len(TEXTS) + 1
    with pytest.raises(FuriwakeError, match="prior"):
        asyncio.run(fixed.correct("新作映画の公開", "映画"))
    assert fixed.served.corrections == 2


def test_new_labels_are_limited(opened, small_model, monkeypatch):
    monkeypatch.setattr(live, "MAX_NEW_LABELS", 1)
    served = opened(small_model)
    for text in ("将棋の名人戦", "竜王戦が開幕"):
        asyncio.run(served.correct(text, "将棋"))
    with pytest.raises(FuriwakeError, match="limit"):
        asyncio.run(served.correct("新作映画の公開", "映画"))


def test_a_file_of_format_version_1_opens(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("feedback-1.sqlite"), tmp_path))
    with closing(FeedbackStore(path)) as store:
        assert store.add("ｻｯｶｰの試合", "経済") == 5
        with store.snapshot() as snapshot:
            rows = [(row.id, row.text, row.label) for row in snapshot.corrections(snapshot.ids())]
    assert rows == [(3, "株価が上昇", 7), (5, "ｻｯｶｰの試合", "経済")]


def test_other_files_are_refused_and_left_alone(tmp_path):
    FeedbackStore(tmp_path / "newer").close()
    for name, statement in {
        "newer": f"PRAGMA user_version = {FORMAT_VERSION + 1}",
        "foreign": "CREATE TABLE accounts (name)",
    }.items():
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.execute(statement)
    (tmp_path / "text").write_text("text,label\n" * 100)
    for name, cause in {
        "newer": "Upgrade",
        "foreign": "another program",
        "text": "not a data",
    }.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(FuriwakeError, match=cause):
            FeedbackStore(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_the_bundled_models_feedback_is_kept_outside_the_install():
    options = Options("news")
    assert Path(furiwake.__file__).parent not in options.feedback_file.parents
    assert options.feedback_file.is_absolute()


def test_a_model_is_served_where_feedback_cannot_be_kept(model_file, monkeypatch):
    monkeypatch.setattr(Options, "feedback_file", model_file / "not a folder" / "feedback.sqlite")
    with closing(LiveModel(Options(str(model_file)))) as served:
        assert served.served.model.classify("株価が上昇").label == "経済"
        with pytest.raises(Exception, match=r"403.*--feedback"):
            asyncio.run(served.correct(TEXT, "経済"))
    with pytest.raises(OSError):
        LiveModel(Options(str(model_file), feedback="asked for"))
