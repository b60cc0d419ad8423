import random
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import furiwake
from furiwake.errors import FuriwakeError
from furiwake.features.folding import fold
from furiwake.methods import METHODS
from furiwake.option_tables import read_alpha, read_keywords, read_priors
from furiwake.settings import Settings
from furiwake.training import unlabelled
from furiwake.training.examples import Batch
from furiwake.training.guessing import keyword_hits

EXAMPLE = Path(__file__).parents[1] / "examples" / "keywords.csv"
WORDS = {
    "sport": ["野球", "投手", "本塁打", "監督", "延長", "球場", "三振", "走者"],
    "food": ["料理", "味噌", "野菜", "出汁", "豆腐", "醤油", "煮物", "献立"],
    "money": ["株価", "銀行", "金利", "決算", "為替", "融資", "債券", "利益"],
}
KEYWORDS = {label: words[:1] for label, words in WORDS.items()}
# These share no character with any keyword of their label.
INDIRECT = ["投手と走者と三振", "味噌と豆腐と出汁", "銀行と金利と融資"]


def documents(count=240):
    chance = random.Random(0)
    labels = [list(WORDS)[row % 3] for row in range(count)]
    return ["と".join(chance.sample(WORDS[label], 3)) for label in labels], labels


@pytest.mark.parametrize("method", METHODS)
def test_keywords_alone_make_a_model(method):
    model = furiwake.train(keywords=KEYWORDS, method=method)
    assert model.predict(["野球を見た", "料理をする", "株価が動く"]) == list(WORDS)


@pytest.mark.parametrize("method", METHODS)
def test_unlabelled_texts_teach_words_that_are_not_keywords(method):
    assert furiwake.train(keywords=KEYWORDS, method=method).predict(INDIRECT) != list(WORDS)
    model = furiwake.train(documents()[0], keywords=KEYWORDS, method=method)
    assert model.predict(INDIRECT) == list(WORDS)
    assert model.summary["documents"] == 0
    assert model.summary["unlabelled_documents"] > 200
    assert model.summary["held_out"] is None


def test_only_labelled_rows_are_held_out_and_every_row_is_accounted_for():
    texts, labels = documents()
    model = furiwake.train(
        [*texts, " ", "xyz"], [*labels[:30], *[None] * 210, "food", np.nan], keywords=KEYWORDS
    )
    summary = model.summary
    assert summary["documents"] == 30
    assert 0 < summary["held_out"]["documents"] <= 30
    assert summary["left_out"]["no_text"] == 1
    assert summary["left_out"]["no_label"] >= 1
    assert summary["unlabelled_documents"] + summary["left_out"]["no_label"] == 211


def test_a_label_with_rows_but_no_keyword_spreads_too():
    texts, labels = documents()
    given = [label if label == "money" and row < 30 else None for row, label in enumerate(labels)]
    model = furiwake.train(texts, given, keywords={"sport": ["野球"], "food": ["料理"]})
    assert model.predict(INDIRECT) == list(WORDS)
    assert model.summary["unlabelled_documents"] > 200


def test_texts_that_the_keywords_do_not_sort_change_nothing(caplog):
    chance = random.Random(0)
    texts = [f"{text}は{chance.choice('良悪')}" for text in documents()[0]]
    keywords = {"good": ["良"], "bad": ["悪"]}
    # The topic fills each text, and the keyword is a coin toss.
    texts = [f"{text}{text[:-1] * 3}" for text in texts]
    model = furiwake.train(texts, keywords=keywords)
    assert model.summary["unlabelled_documents"] == 0
    assert "Left out 240 of 240 unlabelled" in caplog.text
    assert np.array_equal(model.scores(texts), furiwake.train(keywords=keywords).scores(texts))


def test_texts_with_no_keyword_are_left_out():
    model = furiwake.train(["こんにちは", "さようなら"], keywords=KEYWORDS)
    assert model.summary["left_out"]["no_label"] == 2


def test_input_larger_than_the_sample_is_all_used_whatever_its_batches(monkeypatch):
    monkeypatch.setattr(unlabelled, "SAMPLE_CHARACTERS", 8000)
    texts, labels = documents(900)
    texts = [text for _, text in sorted(zip(labels, texts, strict=True))]
    settings = Settings.checked("multinomial", keywords=KEYWORDS)

    def trained(size):
        parts = (texts[start : start + size] for start in range(0, len(texts), size))
        rows = (Batch(part, [None] * len(part)) for part in parts)
        return furiwake.Model(unlabelled.fit_batches(rows, settings))

    whole, batched = trained(900), trained(70)
    assert whole.summary["unlabelled_documents"] > 850
    assert whole.predict(INDIRECT) == list(WORDS)
    assert np.allclose(whole.scores(INDIRECT), batched.scores(INDIRECT))


def test_integer_labels_stay_integers():
    keywords = dict(enumerate(KEYWORDS.values()))
    assert furiwake.train(iter(documents()[0]), keywords=keywords).predict(INDIRECT) == [0, 1, 2]


def test_no_labels_need_keywords():
    with pytest.raises(FuriwakeError, match="or keywords"):
        furiwake.train(INDIRECT)


@pytest.fixture(scope="module")
def seeded():
    return furiwake.train(keywords={"a": ["art", "ｶﾞｽ"], "b": ["𠮷", "a b", "ガ"]}).state


@given(st.lists(st.lists(st.sampled_from([*"abガスｶﾞ𠮷ஷ \n\t", "ART", "st"])).map("".join)))
def test_keyword_hits_match_a_plain_search(seeded, texts):
    patterns = [["(?<![a-z])art(?![a-z])", "ガス"], ["𠮷", "(?<![a-z])a b(?![a-z])", "ガ"]]
    expected = [
        [sum(bool(re.search(pattern, fold(text))) for pattern in own) for own in patterns]
        for text in texts
    ]
    assert keyword_hits(texts, seeded).tolist() == expected


def test_train_takes_labelled_and_unlabelled_files_together(cli, tmp_path):
    texts, labels = documents()
    files = {
        "keywords.csv": "label,keyword\nsport,野球\nfood,料理\nmoney,株価\n",
        "known.csv": "text,kind\n" + "".join(map("{},{}\n".format, texts[:6], labels)),
        "unknown.txt": "\n".join(texts[6:]),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    train = ["train", "known.csv", "unknown.txt", "--keywords", "keywords.csv", "-o", "m.furiwake"]

    mistyped = cli(*train, "--label", "knd", cwd=tmp_path, ok=False)
    assert "has no column" in mistyped.stderr
    assert not (tmp_path / "m.furiwake").exists()

    result = cli(*train, "--label", "kind", cwd=tmp_path)
    assert "unknown.txt has no label column" in result.stderr
    model = furiwake.load(tmp_path / "m.furiwake")
    assert model.summary["documents"] == 6
    assert model.predict(INDIRECT) == list(WORDS)


def table(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "table.csv"
    path.write_text(content, encoding=encoding)
    return str(path)


def test_a_cell_may_list_keywords(tmp_path):
    content = 'カテゴリ,キーワード\n機器 ,"Apple Watch,携帯　電話、 1,000円"\n機器,PC\n機器,\n'
    expected = {"機器": ["Apple Watch", "携帯", "電話", "1,000円", "PC"]}
    assert read_keywords(table(tmp_path, content, "cp932")) == expected


def test_numbers_are_read_as_typed(tmp_path):
    assert read_alpha(table(tmp_path, "word,alpha\n 株 ,０．５\n")) == {"株": 0.5}
    assert read_priors(table(tmp_path, "label,prior\na,70%\nb,0.3\n")) == {"a": 0.7, "b": 0.3}


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_keywords, "label,keyword\n", "no rows"),
        (read_keywords, "label,keyword\na,株\n,円\n", "'円' has no label"),
        (read_keywords, "label,keyword\na,株\nb,\n", "no keyword for 'b'"),
        (read_keywords, "label,text\na,株\n", "needs the columns label and keyword"),
        (read_alpha, "word,alpha\n株,1\n円,\n", "alpha of 円 must be a number"),
        (read_priors, "label,prior\na,0.5\nａ,0.2\n", "both 0.5 and 0.2"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(tmp_path, read, content, message):
    with pytest.raises(FuriwakeError, match=message):
        read(table(tmp_path, content))


def test_ten_keywords_a_label_sort_real_news_with_honest_probabilities(corpus):
    keywords = read_keywords(EXAMPLE)
    assert [len(words) for words in keywords.values()] == [10] * 5
    train, test = (
        [row for row in zip(*corpus("wikinews_ja", part), strict=True) if row[1] in keywords]
        for part in ("train", "test")
    )
    texts, truth = zip(*test, strict=True)
    accuracies = []
    for rows in ([], train):
        answers = furiwake.train([text for text, _ in rows], keywords=keywords).answer(texts)
        accuracies.append(np.mean(np.array(answers["predicted"]) == truth))
        assert np.mean([chance or 0 for chance in answers["probability"]]) < accuracies[-1] + 0.05
    assert accuracies[0] < accuracies[1]
    assert accuracies[1] >= 0.75
