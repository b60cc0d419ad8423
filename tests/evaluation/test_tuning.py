import json
from itertools import permutations

import numpy as np
import pytest
from samples import LABELS, NEWS, TEXTS

import furiwake
from furiwake.evaluation.crossvalidation import assign_folds, out_of_fold
from furiwake.evaluation.tuning import METRICS, budget, candidates, trials, tune, tuner
from furiwake.training import corpus

SHORT = [text[:4] for text in TEXTS]


def ordered_words(rows):
    """The label is whether x comes before z. Only `trigrams` can see that."""
    random = np.random.default_rng(0)
    orders = ["".join(order) for order in permutations("xyz")]
    drawn = random.choice(orders, rows).tolist()
    texts = [
        f"{at:05}{order}q{''.join(random.choice([*'abcdefgh'], 6))}"
        for at, order in enumerate(drawn)
    ]
    return texts, [order.index("x") < order.index("z") for order in drawn]


@pytest.fixture
def clock(monkeypatch):
    """Time in which each pass of training takes half a millisecond a document, and no more."""
    now, run = [0.0], corpus.LocalCorpus.run

    def timed_run(self, work, *arguments):
        def timed(examples, *rest):
            now[0] += len(examples) / 2000
            return work(examples, *rest)

        return run(self, timed, *arguments)

    monkeypatch.setattr(corpus.LocalCorpus, "run", timed_run)
    for module in (budget, trials, tuner):
        monkeypatch.setattr(module, "monotonic", lambda: now[0])
    return now


@pytest.mark.parametrize(("seconds", "method"), [(35, "multinomial"), (50, "nbsvm")])
def test_a_count_method_stands_in_when_nbsvm_would_overrun(clock, monkeypatch, seconds, method):
    monkeypatch.setattr(corpus, "SHARD_CHARACTERS", 40_000)
    texts, labels = ordered_words(4000)
    texts = [f"{text} {label}" for text, label in zip(texts, labels, strict=True)]
    tuned = tune(texts, labels, seconds=seconds, analyzers=["chars"], threads=1)
    assert clock[0] <= seconds
    assert (tuned.model.method, tuned.model.state.documents) == (method, 4000)
    assert any("was left out" in remark for remark in tuned.remarks) == (method != "nbsvm")


@pytest.mark.parametrize("seconds", [25, 32, 60])
def test_the_budget_covers_the_search_and_the_final_training(clock, seconds):
    texts, labels = ordered_words(15_000)
    tuned = tune(iter(texts), iter(labels), seconds=seconds, methods=["multinomial"])
    assert clock[0] <= seconds
    assert tuned.model.state.documents == 15_000
    assert 900 < tuned.compared < 15_000
    (chosen,) = [trial for trial in tuned.trials if trial.chosen]
    assert chosen.analyzer == tuned.model.analyzer.name
    assert chosen.analyzer == ("trigrams" if seconds >= 60 else "chars")
    assert tuned.remarks or seconds >= 60


def test_a_budget_too_short_to_search_gives_the_default_model_and_says_so(clock):
    tuned = tune(TEXTS, LABELS, seconds=0.001)
    assert (tuned.trials, tuned.model.method) == ([], "nbsvm")
    assert "no time to compare" in tuned.remarks[0]
    np.testing.assert_array_equal(
        tuned.model.scores(TEXTS), furiwake.train(TEXTS, LABELS).scores(TEXTS)
    )


def test_a_winner_on_the_sample_must_hold_up_on_all_the_data(clock):
    # Only `trigrams` sees the hint, which is right four times in five. Only `whitespace` sees the
    # words, which are always right, but a sample has too few of them.
    random = np.random.default_rng(0)
    words = random.integers(0, 2000, 20_000)
    hints = (words + (random.random(len(words)) < 0.2)) % 2
    texts = [
        f"{('xyz', 'zyx')[hint]}{at} word{word:04}"
        for at, (word, hint) in enumerate(zip(words, hints, strict=True))
    ]
    search = {"methods": ["multinomial"], "analyzers": ["whitespace", "trigrams"]}
    tuned = tune(texts, words % 2, seconds=70, **search)
    assert (tuned.trials[0].analyzer, tuned.model.analyzer.name) == ("trigrams", "whitespace")
    assert "top row was not chosen" in tuned.remarks[-1]


@pytest.mark.parametrize("metric", METRICS)
def test_a_clear_winner_by_the_metric_is_the_model(clock, metric):
    texts, labels = ordered_words(300)
    search = {"methods": ["multinomial"], "analyzers": ["chars", "trigrams"]}
    tuned = tune(texts, labels, metric=metric, **search)
    best, scores = tuned.trials[0], [getattr(trial, metric) for trial in tuned.trials]
    assert (best.chosen, best.analyzer, tuned.remarks) == (True, "trigrams", [])
    assert scores == sorted(scores, reverse=True)
    expected = furiwake.train(
        texts, labels, method="multinomial", analyzer="trigrams", alpha=best.alpha
    )
    np.testing.assert_array_equal(tuned.model.predict_proba(texts), expected.predict_proba(texts))


@pytest.mark.parametrize("metric", METRICS)
def test_a_lead_within_the_noise_keeps_the_first_settings(clock, metric):
    noise = [" ".join(map(str, row)) for row in np.random.default_rng(0).choice(400, (300, 5))]
    search = {"methods": ["multinomial", "bernoulli"], "analyzers": ["whitespace", "trigrams"]}
    tuned = tune(noise, ordered_words(300)[1], metric=metric, **search)
    settings = tuned.model.state.settings
    assert (settings.method, settings.analyzer.name, settings.alpha) == (
        "multinomial",
        "whitespace",
        0.1,
    )
    assert not tuned.trials[0].chosen
    assert "could be chance" in tuned.remarks[0]


def test_splitting_the_sample_once_scores_as_mecab_itself_does(clock):
    (trial,) = tune(SHORT, LABELS, methods=["gaussian"], analyzers=["mecab"]).trials
    settings = candidates.Candidate("gaussian", "mecab", 0).settings()
    judged = out_of_fold(SHORT, LABELS, settings, assign_folds(SHORT, LABELS))
    assert trial.accuracy == pytest.approx(np.mean(judged.winners == judged.truth))


def test_an_analyzer_that_finds_no_features_is_passed_over(clock):
    texts = [f"{topic}{chr(0x3042 + at)}" for topic in "株円" for at in range(10)]
    tuned = tune(texts, [text[0] for text in texts], methods=["multinomial"])
    assert {trial.analyzer for trial in tuned.trials} == {"chars", "mecab"}


def test_the_usual_search_skips_joint_and_what_is_not_there(monkeypatch):
    methods = {candidate.method for candidate in candidates.candidates([], ["chars"])}
    assert methods == {"nbsvm", "multinomial", "complement", "bernoulli", "gaussian", "presence"}
    assert candidates.usual_analyzers(["今日 は 晴れ"]) == [
        "chars",
        "trigrams",
        "whitespace",
        "mecab",
    ]
    monkeypatch.setattr(candidates, "find_spec", lambda _: None)
    assert candidates.usual_analyzers(["今日は晴れ"]) == ["chars", "trigrams"]


def test_two_rows_still_give_a_model():
    tuned = tune(["野球", "寿司"], ["a", "b"])
    assert tuned.model.predict(["寿司"]) == ["b"]
    assert "too few rows" in tuned.remarks[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "auc"}, "Unknown metric"),
        ({"seconds": 0}, "above 0"),
        ({"seconds": float("nan")}, "above 0"),
        ({"methods": ["nbsvm", "svm"]}, "Unknown method"),
        ({"analyzers": ["chars", "words"]}, "Unknown analyzer"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(furiwake.FuriwakeError, match=message):
        tune(TEXTS, LABELS, **options)


def test_the_command_saves_what_train_would_with_the_winning_options(cli, command, tmp_path):
    narrow = "--method", "bernoulli", "--method", "complement", "--analyzer", "chars"
    piped = NEWS.read_text("utf-8-sig")
    table = cli(
        "tune", "-", "-o", tmp_path / "tuned", "--seconds", 999, *narrow, stdin=piped
    ).stdout
    assert table.count("\n*  ") == 1
    command("train", NEWS, "-o", tmp_path / "trained", *table.split(" with ")[-1].split())
    assert (tmp_path / "tuned").read_bytes() == (tmp_path / "trained").read_bytes()


def test_the_command_prints_json(command, tmp_path):
    narrow = "--method", "nbsvm", "--analyzer", "chars", "--metric", "macro-f1", "--drop-giveaways"
    result = command("tune", NEWS, "-o", tmp_path / "tuned", "--seconds", 999, "--json", *narrow)
    printed, model = json.loads(result.stdout), furiwake.load(tmp_path / "tuned")
    assert (printed["metric"], len(printed["trials"])) == ("macro_f1", 3)
    (chosen,) = [trial for trial in printed["trials"] if trial["chosen"]]
    assert printed["alpha"] == chosen["alpha"] == model.state.settings.alpha
    assert model.notes == {"giveaway_lines_dropped": 0}
