import json
import random

import numpy as np
import pytest
from samples import LABELS, NEWS, TEXTS, read_rows

import furiwake
from furiwake.evaluation import mistakes
from furiwake.evaluation.comparison import Comparison
from furiwake.evaluation.metrics import Evaluation
from furiwake.evaluation.review import Review
from furiwake.evaluation.uncertainty import THRESHOLDS, chance_of_lead, chance_of_split, interval
from furiwake.files import DataFiles, evaluate_on_files
from furiwake.settings import Settings
from furiwake.tables import Columns, ReadOptions

OLD_ANSWERS = """id,text,label,old
1,野球,運動,運動
2,野球の話,運動,経済
3,株価,経済,
4,株価と株価,運動,\u3000運動
5,株価だ,天気,運動
6,野球だ,,経済
"""


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return [str(path)]


@pytest.fixture
def folder(tmp_path):
    furiwake.train(["野球選手", "株価指数"], ["運動", "経済"]).save(tmp_path / "m.furiwake")
    (tmp_path / "data.csv").write_text(OLD_ANSWERS, "utf-8")
    return tmp_path


def test_intervals_and_the_test_match_known_values():
    assert interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert chance_of_split(9, 1) == pytest.approx(2 * 11 / 1024)
    assert chance_of_split(0, 0) == chance_of_split(3, 3) == 1


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1"])
def test_the_chance_of_a_lead_is_that_of_swapping_answers_at_random(metric):
    rng = np.random.default_rng(0)
    truth = rng.choice([-1, 0, 1, 2], 1000, p=[0.1, 0.7, 0.15, 0.05])
    ours, theirs = (
        np.where(rng.random(1000) < skill, truth, rng.integers(-1, 3, 1000))
        for skill in (0.7, 0.68)
    )

    def lead(swapped):
        scores = [Evaluation.over([0, 1, 2]) for _ in range(2)]
        for score, mask in zip(scores, (swapped, ~swapped), strict=True):
            score.add_indices(truth, np.where(mask, theirs, ours), np.ones(1000))
        return getattr(scores[0], metric) - getattr(scores[1], metric)

    leads = [lead(rng.random(1000) < 0.5) for _ in range(1000)]
    counted = np.mean(np.array(leads) >= lead(np.zeros(1000, bool)))
    assert 0.01 < counted < 0.45
    assert chance_of_lead(truth, ours, theirs, metric) == pytest.approx(counted, abs=0.03)
    assert chance_of_lead(truth, ours, ours, metric) == 0.5


def test_evaluating_on_training_rows_is_pointed_out(command, folder):
    (folder / "seen.csv").write_text("text,label\n野球選手,運動\n", "utf-8")
    for name, is_seen in (("seen.csv", True), ("data.csv", False)):
        said = command("evaluate", name, "-m", "m.furiwake", cwd=folder).stderr
        assert ("flatters" in said) == is_seen


def test_each_threshold_of_the_curve_is_what_min_probability_gives():
    model = furiwake.train(TEXTS[::4], LABELS[::4])
    review = Review(0.6, mistakes=mistakes.Mistakes())
    review.test(model, data := DataFiles([str(NEWS)]))
    assert review.to_dict() == evaluate_on_files(model, data, 0.6).to_dict()
    assert review.saw_training_rows
    assert review.coverage.answered[0] > review.coverage.answered[90]
    for step in (0, 60, 90):
        confusion = evaluate_on_files(model, data, THRESHOLDS[step]).confusion
        assert review.coverage.answered[step] == confusion[:, :-1].sum()
        assert review.coverage.right[step] == confusion.trace()


def test_the_sample_of_mistakes_is_bounded_and_keeps_the_most_confident(monkeypatch):
    monkeypatch.setattr(mistakes, "MOST_MISTAKES", 60)
    state, sample = furiwake.train(["野球", "株価"], ["a", "b"]).state, mistakes.Mistakes()
    for batch in range(3):
        truth = ["b"] * 100 + [f"rare {batch} {n}" for n in range(100)]
        chances = [(row * 3 + batch) / 600 for row in range(200)]
        sample.offer(state, ["野球" + "あ" * 5000] * 200, truth, ["a"] * 200, chances, str)
    kept = [mistake for cell in sample.cells.values() for mistake in cell]
    assert len(kept) == 60
    assert [round(m.probability * 600) for m in sample.cells["b", "a"]] == [*range(299, 274, -1)]
    assert all(len(str(mistake.shown)) < 1000 for mistake in kept)


def test_against_a_column_lists_and_writes_the_disagreements(command, folder):
    options = "--against", "old", "--disagreements", "differ.csv", "--json"
    result = command("evaluate", "data.csv", "-m", "m.furiwake", *options, cwd=folder)
    scores = json.loads(result.stdout)
    other = scores["against"]
    assert (scores["accuracy"], other["accuracy"], other["unanswered"]) == (3 / 5, 2 / 5, 1)
    assert [other[name] for name in ("fixed", "broken", "both_wrong")] == [2, 1, 1]
    assert other["disagreements"][0]["place"] == "data.csv, row 2"
    written = read_rows(folder / "differ.csv")
    assert [(row["id"], row["predicted"], row["against"], row["outcome"]) for row in written] == [
        ("2", "運動", "経済", "fixed"),
        ("3", "経済", "", "fixed"),
        ("4", "経済", "運動", "broken"),
        ("5", "経済", "運動", "both_wrong"),
    ]


def test_against_a_model_gives_it_its_own_text_columns(folder):
    old = furiwake.train(["野球選手", "株価指数"], ["運動", "経済"])
    old.text_columns = ["memo"]
    old.save(folder / "old.furiwake")
    rows = [{"text": "野球", "memo": "株価", "label": "運動"}] * 12
    review = Review(comparison=Comparison.against(str(folder / "old.furiwake")))
    review.test(furiwake.load(folder / "m.furiwake"), DataFiles(jsonl(folder / "d.jsonl", rows)))
    assert review.comparison.counts == {"broken": 0, "fixed": 12, "both_wrong": 0}
    assert "better, beyond chance (p < 0.001)" in review.summary()
    assert "2 more" in review.summary()


@pytest.mark.parametrize(("one", "old"), [(1, 1.0), ("1", "1.0"), ("1.0", 1.0)])
def test_numbers_that_pandas_made_floats_are_the_same_answers(tmp_path, one, old):
    rows = [{"text": "野球", "label": one, "old": old}, {"text": "株価", "label": 2, "old": "二"}]
    review = Review(comparison=Comparison.against("old"))
    model = furiwake.train(["野球選手", "株価指数"], [one, 2])
    review.test(model, DataFiles(jsonl(tmp_path / "d.jsonl", rows)))
    assert review.comparison.counts == {"broken": 0, "fixed": 1, "both_wrong": 0}
    assert "as its label: 二\n" in review.summary()


def test_cross_validation_is_not_fooled_by_copies_or_groups(tmp_path):
    # Labels are random, so only a leak can beat a coin.
    rng = random.Random(0)
    authors = [(f"author{n}", rng.choice("xy")) for n in range(100)]

    def accuracy(text, group=None):
        rows = [
            {"text": text.format(name, n), "label": label, "by": name}
            for name, label in authors
            for n in range(4)
        ]
        review, data = Review(), DataFiles(jsonl(tmp_path / "d.jsonl", rows))
        review.cross_validate(Settings.checked(analyzer="whitespace"), data, group=group)
        assert review.evaluation.documents == 400
        return review.evaluation.accuracy

    assert accuracy("by {} {}") > 0.9
    assert accuracy("by {} {}", group="by") < 0.65
    assert accuracy("by {}") < 0.65


def test_cross_validation_by_date_compares_only_the_rows_that_it_tests(tmp_path):
    rows = [
        {"text": f"{word} {day}", "label": word, "old": "x", "day": f"2024-01-{day}"}
        for day in range(10, 22)
        for word in "xy"
    ]
    messages, review = (
        [],
        Review(mistakes=mistakes.Mistakes(), comparison=Comparison.against("old")),
    )
    rows[-1]["label"] = "x"
    sources = jsonl(tmp_path / "a.jsonl", [{**rows[0], "text": ""}, *rows[:10]])
    sources += jsonl(tmp_path / "b.jsonl", rows[10:])
    data = DataFiles(sources, Columns(date="day"), ReadOptions(notify=messages.append))
    review.cross_validate(Settings.checked("multinomial", "whitespace"), data, 3)
    assert review.evaluation.documents == review.comparison.evaluation.documents == 18
    assert review.comparison.counts == {"broken": 1, "fixed": 8, "both_wrong": 0}
    assert review.mistakes.cells["x", "y"][0].shown["place"] == "b.jsonl, row 14"
    assert messages == ["Left out 1 row(s) with no label or no text."]


def test_the_command_cross_validates_with_the_training_options(cli, tmp_path):
    options = "--folds", 3, "--method", "complement", "--alpha", 0.5, "--json"
    result = cli("evaluate", NEWS, *options, "--report", tmp_path / "r.html")
    review = Review()
    review.cross_validate(Settings.checked("complement", alpha=0.5), DataFiles([str(NEWS)]), 3)
    assert json.loads(result.stdout) == review.to_dict()
    assert review.evaluation.documents == len(TEXTS)
    assert "3 分割の交差検証" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-m m.furiwake --method joint", "for cross-validation"),
        ("-m m.furiwake --against label", "both --against and the label"),
        ("-m m.furiwake --against nope --disagreements out.csv", "no column 'nope'"),
        ("-m m.furiwake --report m.furiwake", "m.furiwake"),
        ("--report data.csv", "data.csv"),
        ("--report r.html --language fr", "ja or en"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(command, folder, options, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(furiwake.FuriwakeError, match=message):
        command("evaluate", "data.csv", *options.split(), cwd=folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
