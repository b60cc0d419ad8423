import json
import tracemalloc
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import any_text, counts_of

import furiwake
from furiwake.evaluation import giveaways
from furiwake.evaluation.giveaways import Giveaway, find_giveaways, without_giveaways
from furiwake.evaluation.recording import recorded
from furiwake.features.folding import fold
from furiwake.training.examples import Batch

FOOTER = "提供：ガイド社"


def articles(label, count, *footers):
    return [("\n".join([f"{label}の記事 {at}", *footers]), label) for at in range(count)]


def in_batches(rows, size=1000):
    parts = [rows[start : start + size] for start in range(0, len(rows), size)]
    return [Batch([text for text, _ in part], [label for _, label in part]) for part in parts]


def found_in(rows, size=1000):
    return [(g.line, g.label, g.documents) for g in find_giveaways(in_batches(rows, size))]


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_footer_is_found_however_it_is_spelled_or_batched(size):
    rows = [
        *articles("旅", 6, FOOTER, "共通の注意書き", FOOTER),
        ("別の記事\r\n 提供:ｶﾞｲﾄﾞ社　", "旅 "),
        (f"ラベルなし\n{FOOTER}", None),
        *articles("食", 20, "共通の注意書き"),
    ]
    assert find_giveaways(in_batches(rows, size)) == [Giveaway(FOOTER, "旅", 7, 1.0, 0)]


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(articles("a", 4, FOOTER) + articles("b", 30), id="too few"),
        pytest.param(articles("a", 5, FOOTER) + articles("a", 600) + articles("b", 999), id="rare"),
        pytest.param(articles("a", 200, FOOTER) + articles("b", 10, FOOTER), id="everywhere"),
        pytest.param([(f"題\n{FOOTER}", "a")] * 30 + articles("b", 30), id="copies"),
        pytest.param([(FOOTER, "a")] * 30 + articles("b", 30), id="whole text"),
        pytest.param([], id="no rows"),
    ],
)
def test_what_is_no_giveaway(rows):
    assert found_in(rows, size=7) == []


def test_a_few_wrong_labels_do_not_hide_a_footer():
    rows = articles("a", 40, FOOTER) + articles("b", 2, FOOTER) + articles("b", 40)
    assert found_in(rows) == [(FOOTER, "a", 40)]


@given(st.lists(st.tuples(st.sets(st.sampled_from("pqrs")), st.sampled_from("aab")), min_size=20))
def test_counts_match_a_plain_count(drawn):
    rows = [
        ("\n".join([str(at), *sorted(lines)]), label) for at, (lines, label) in enumerate(drawn)
    ]
    rows += articles("c", 100)
    counts = Counter((line, label) for lines, label in drawn for line in lines)
    expected = {
        (line, label, count)
        for (line, label), count in counts.items()
        if count >= 5 and count >= 0.9 * (counts[line, "a"] + counts[line, "b"])
    }
    assert set(found_in(rows, size=9)) == expected


@given(any_text, any_text)
def test_dropping_removes_that_line_and_nothing_else(before, after):
    text = f"{before}\n{FOOTER}\n{after}"
    (cleaned,) = without_giveaways([text], [Giveaway("提供:ｶﾞｲﾄﾞ社", "a", 5, 1, 0)])
    assert fold(cleaned) == (fold(f"{before}\n{after}") or fold(FOOTER))


def test_a_text_of_nothing_but_giveaways_stays_whole():
    lines = [Giveaway(line, "a", 5, 1, 0) for line in "xy"]
    assert without_giveaways(["x\ny", "x\nz\ny", ""], lines) == ["x\ny", "z", ""]


def test_memory_stays_bounded_while_a_footer_is_still_counted_exactly(monkeypatch):
    monkeypatch.setattr(giveaways, "MOST_COUNTS", 2000)

    def peak(batches):
        def stream():
            for batch in range(batches):
                texts = ["\n".join(f"{batch} {row} {at}" for at in range(50)) for row in range(20)]
                texts[:10] = [f"{text}\n{FOOTER}" for text in texts[:10]]
                yield Batch(texts, ["a"] * 10 + ["b"] * 10)

        tracemalloc.start()
        try:
            with recorded(stream()) as recording:
                assert find_giveaways(recording) == [Giveaway(FOOTER, "a", 10 * batches, 1, 0)]
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(10) * 1.5 > peak(60)


def test_training_from_a_pipe_equals_training_on_clean_texts(command, tmp_path):
    rows = articles("旅", 12, FOOTER) + articles("食", 12, "本文")[:3] + articles("食", 30)[3:]
    piped = "".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows)
    path = tmp_path / "m.furiwake"
    result = command(
        "train", "-", "-o", path, "--drop-giveaways", "--method", "presence", stdin=piped
    )
    assert "Dropping 1 giveaway line" in result.stderr
    texts = [text.removesuffix(f"\n{FOOTER}") for text, _ in rows]
    clean = furiwake.train(texts, [label for _, label in rows], method="presence")
    model = furiwake.load(path)
    assert counts_of(model) == counts_of(clean)
    assert (model.text_columns, model.notes) == (["text"], {"giveaway_lines_dropped": 1})


def test_on_livedoor_the_smax_footer_is_found_and_no_longer_matters(corpus):
    (texts, labels), (unseen, truth) = corpus("livedoor", "train"), corpus("livedoor", "test")
    found = find_giveaways([Batch(texts, labels)])
    assert (found[0].label, found[0].line) == ("smax", "・エスマックス（S-MAX）")

    def accuracy(model, texts):
        return sum(map(str.__eq__, truth, model.predict(texts))) / len(truth)

    naive = furiwake.train(texts, labels, calibrate=False)
    cleaned = furiwake.train(without_giveaways(texts, found), labels, calibrate=False)
    bare = without_giveaways(unseen, found)
    assert accuracy(cleaned, bare) > accuracy(naive, bare) + 0.005
    # So prediction need not remove the lines.
    assert accuracy(cleaned, unseen) > accuracy(cleaned, bare) - 0.005


def test_keywords_still_need_no_label_column(command, tmp_path):
    (tmp_path / "words.csv").write_text("label,keyword\na,野球\nb,寿司\n", "utf-8")
    train = "train", "-", "-o", "model", "--keywords", "words.csv", "--drop-giveaways"
    command(*train, stdin="text\n野球の試合\n寿司の店\n", cwd=tmp_path)
    assert furiwake.load(tmp_path / "model").predict(["寿司"]) == ["b"]
