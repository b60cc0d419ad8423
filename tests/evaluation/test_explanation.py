import json
import math
import random
import unicodedata
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import LABELS, TEXTS, any_text

import furiwake
from furiwake.explanation import explain
from furiwake.explanation.telling import telling_phrases
from furiwake.explanation.words import Words
from furiwake.features.analyzers import ANALYZERS
from furiwake.methods import METHODS

AWKWARD = ["ｶﾞｲﾄﾞ ㈱ 😀 株 サッカー", "東京 が 𠮷 iPhone 12345 円 ㍿"]


@cache
def trained(method="nbsvm", analyzer="chars", alpha=1.0):
    texts, labels = [*TEXTS, *AWKWARD], [*LABELS, LABELS[0], LABELS[-1]]
    options = {"method": method, "analyzer": analyzer, "alpha": alpha}
    return furiwake.train(texts, labels, calibrate=False, **options)


def total(explanation):
    return explanation.bias + sum(e.weight for e in explanation.evidence) + explanation.rest


def test_a_textbook_example_in_fractions():
    # P(word | x) is 4/8 for a and 1/8 for c; P(word | y) is 1/6 and 2/6.
    model = furiwake.train(
        ["a a b", "a", "c d"], ["x", "x", "y"], method="multinomial", analyzer="whitespace"
    )
    explanation = model.explain("A、 new\na\nc\na")
    assert (explanation.label, explanation.runner_up) == ("x", "y")
    assert [(e.start, e.text, e.weight) for e in explanation.evidence] == [
        (7, "a", pytest.approx(math.log(3))),
        (11, "a", pytest.approx(math.log(3))),
        (9, "c", pytest.approx(math.log(3 / 8))),
    ]
    assert explanation.bias == pytest.approx(math.log(2))
    assert explanation.rest == pytest.approx(0, abs=1e-6)
    assert explanation.phrases()[0] == ("a", 2, pytest.approx(math.log(9)))


@pytest.mark.parametrize("analyzer", ANALYZERS)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_and_analyzer_accounts_for_the_score(method, analyzer):
    model = trained(method, analyzer)
    explanation, answer = model.explain(TEXTS[0]), model.classify(TEXTS[0])
    second, first = np.sort(model.scores([TEXTS[0]])[0])[-2:]
    assert explanation.label == answer.label
    assert explanation.probability == pytest.approx(answer.probability)
    assert total(explanation) == pytest.approx(first - second)
    assert explanation.evidence[0].weight > 0
    # A text of one word leaves nothing for `rest`, so this checks the weight itself.
    word = model.explain("サッカー")
    assert [e.text for e in word.evidence] == ["サッカー"]
    assert word.rest == pytest.approx(0, abs=1e-4 * abs(word.evidence[0].weight))


@pytest.mark.parametrize("analyzer", ANALYZERS)
@given(text=any_text, recipe=st.sampled_from([("nbsvm", 1.0), ("multinomial", 0.0)]))
def test_spans_index_the_original_and_never_overlap(analyzer, text, recipe):
    explanation = trained(recipe[0], analyzer, recipe[1]).explain(text)
    spans = sorted(explanation.evidence, key=lambda e: e.start)
    assert all(e.text and text[e.start : e.end] == e.text for e in spans)
    assert all(before.end <= after.start for before, after in pairwise(spans))
    for edge in (at for e in spans for at in (e.start, e.end) if 0 < at < len(text)):
        assert not unicodedata.combining(text[edge]) and text[edge] not in "ﾞﾟ\u200d\ufe0f"
    assert "".join(piece for piece, _ in explanation.excerpt()) == text
    json.dumps(explanation.to_dict(), allow_nan=False)
    explanation._repr_html_().encode()


@pytest.mark.parametrize("analyzer", ["chars", "mecab", "whitespace"])
@given(
    before=st.lists(st.sampled_from(["ﾊﾟ", "㈱", "👨‍👩‍👧", "𠮷", "…", "か\u3099", " \n "])),
    spelling=st.sampled_from(["ガイド", "ｶﾞｲﾄﾞ", "カ\u3099イト\u3099"]),
)
def test_evidence_is_found_in_place_after_text_that_folds_to_another_length(
    analyzer, before, spelling
):
    model, prefix = two_words(analyzer), "".join(before) + " "
    (found,) = model.explain(f"{prefix}{spelling} ㈱").evidence
    assert (found.start, found.text) == (len(prefix), spelling)


@cache
def two_words(analyzer):
    return furiwake.train(["ガイド", "野球"], ["a", "b"], method="multinomial", analyzer=analyzer)


def test_words_have_sensible_edges():
    text = "東京でお寿司が1,200円に値下げされた。良かった👍🏽iPhone5はありますか"
    assert "|".join(Words.of(text).spellings()) == (
        "東京|で|お寿司|が|1,200円|に|値下げされた|。|良かった|👍🏽|iPhone5|は|ありますか"
    )


def test_neighbouring_words_join_into_a_phrase_but_not_across_sentences():
    texts = ["日本の首相。国会", "野球と、サッカー"]
    model = furiwake.train(texts, ["政治", "スポーツ"], method="multinomial")
    evidence = model.explain("昨日、日本の首相。国会も").evidence
    assert [e.text for e in evidence][:2] == ["日本の首相", "国会"]


def test_a_space_joins_latin_words_but_parts_japanese_clauses():
    model = furiwake.train(
        ["New York 首相 国会", "野球"], ["政治", "スポーツ"], method="multinomial"
    )
    evidence = model.explain("New York 首相 国会").evidence
    assert {e.text for e in evidence} == {"New York", "首相", "国会"}


def test_a_ruled_out_runner_up_is_explained_in_finite_numbers():
    options = {"method": "multinomial", "analyzer": "whitespace", "alpha": 0}
    model = furiwake.train(["a b", "b c"], [1, 2], **options)
    explanation = model.explain("b a")
    assert (explanation.label, explanation.runner_up, explanation.decisive) == (1, 2, True)
    assert [(e.text, e.weight) for e in explanation.evidence] == [("a", pytest.approx(1000))]
    assert model.explain("a c").reason == "ruled_out"


@pytest.mark.parametrize(("text", "reason"), [(None, "blank"), (" ", "blank"), ("한", "unknown")])
def test_no_answer_has_a_reason_and_no_evidence(text, reason):
    explanation = trained().explain(text)
    assert (explanation.label, explanation.reason, explanation.evidence) == (None, reason, [])
    assert "No answer" in explanation._repr_html_()


def test_another_label_can_take_the_place_of_the_runner_up():
    model = trained()
    scores = model.scores([TEXTS[0]])[0]
    last = model.labels[scores.argmin()]
    explanation = explain(model.state, TEXTS[0], against=last)
    assert explanation.runner_up == last
    assert total(explanation) == pytest.approx(np.ptp(scores))
    with pytest.raises(furiwake.FuriwakeError, match="no label 'nope'"):
        explain(model.state, TEXTS[0], against="nope")


def test_a_million_characters_give_a_short_explanation():
    text = "한글 " * 333_333 + "サッカー"
    explanation = trained().explain(text)
    assert [(e.start, e.text) for e in explanation.evidence] == [(999_999, "サッカー")]
    assert ">サッカー</mark>" in (html := explanation._repr_html_()) and len(html) < 10_000
    assert len(trained().explain("".join(TEXTS) * 20).evidence) <= 340


def test_markup_stays_text_in_a_notebook():
    model = furiwake.train(["<script>", "other"], ["<img>", "b"], analyzer="whitespace")
    html = model.explain("<script> <i>")._repr_html_()
    assert "&lt;script&gt;</mark>" in html
    assert not any(tag in html for tag in ("<script", "<img", "<i>"))


def test_deleting_the_evidence_hurts_far_more_than_deleting_at_random(corpus):
    model, rng = furiwake.train(*corpus("livedoor", "train")), random.Random(0)
    drops = []
    for text in corpus("livedoor", "test")[0][::6]:
        explanation = model.explain(text)
        top = {
            at for e in explanation.evidence[:10] if e.weight > 0 for at in range(e.start, e.end)
        }
        row = []
        for deleted in (top, set(rng.sample(range(len(text)), len(top)))):
            left = "".join(letter for at, letter in enumerate(text) if at not in deleted)
            after = model.classify(left).probabilities[explanation.label]
            row.append(explanation.probability - after)
        drops.append(row)
    by_evidence, by_chance = np.mean(drops, axis=0)
    print(f"Mean drop in probability: {by_evidence:.3f} by evidence, {by_chance:.3f} by chance")
    assert by_evidence > max(0.1, 10 * by_chance)


@pytest.mark.parametrize("analyzer", ["chars", "trigrams", "mecab"])
@pytest.mark.parametrize("method", ["nbsvm", "gaussian"])
def test_telling_phrases_are_whole_words_of_one_label(method, analyzer):
    around = ["今日の{}は", "{}を見た", "その{}、今日も", "2024 {}で今日"]
    words = {"a": "バスケットボール", "b": "チョコレート"}
    pairs = [(frame.format(word), label) for label, word in words.items() for frame in around]
    model = furiwake.train(*zip(*pairs, strict=True), method=method, analyzer=analyzer)
    assert telling_phrases(model.state, 1) == [["バスケットボール"], ["チョコレート"]]
    assert not {"今日", "2024"} & set(telling_phrases(model.state, 8)[0])


def test_the_stem_of_a_verb_is_not_a_telling_phrase():
    model = furiwake.train(["予想を下回る", "予想を下回った", "好調だ"], ["down", "down", "up"])
    assert telling_phrases(model.state, 5) == [["予想"], ["好調"]]


def test_runs_of_hiragana_come_after_other_phrases():
    texts = ["県警が調べている", "市が述べている", "好調だ"]
    model = furiwake.train(texts, ["a", "a", "b"])
    assert telling_phrases(model.state, 2)[0] == ["県警", "べている"]


def test_the_explain_and_info_commands(cli, command, tmp_path):
    texts, labels = ["サッカーの試合", "株価が上昇"], ["[bold]運動\x1b[2J", "経済"]
    furiwake.train(texts, labels).save(path := tmp_path / "m.furiwake")
    text = "😀ｻｯｶｰ [red]\x1b]0;x\x07"
    answer = json.loads(command("explain", "-", "-m", path, "--json", stdin=text).stdout)
    assert answer["label"] == labels[0]
    assert [answer["evidence"][0][key] for key in ("start", "end", "text")] == [1, 5, "ｻｯｶｰ"]

    colour = {"FORCE_COLOR": "1", "NO_COLOR": "", "TERM": "xterm-256color"}
    shown = cli("explain", text, "-m", path, env=colour).stdout
    assert "mｻｯｶｰ\x1b[0m" in shown and "[red]" in shown and "[bold]" in shown
    assert "\x1b[2J" not in shown and "\x1b]" not in shown

    phrases = json.loads(command("info", path, "--json").stdout)["phrases"]
    assert set(phrases["経済"]) == {"株価", "上昇"}
    assert "サッカー" in command("info", path).stdout
