import csv
import json

import numpy as np
import openpyxl
import pytest

from furiwake import FuriwakeError
from furiwake.evaluation.audit import audit, audit_files
from furiwake.files import DataFiles
from furiwake.settings import Settings

WORDS = {
    "スポーツ": ["サッカー", "野球", "試合", "優勝", "選手", "監督"],
    "グルメ": ["ラーメン", "寿司", "料理", "食材", "弁当", "和菓子"],
}
FOOTER = "配信：運動部"


def clean_rows():
    random = np.random.default_rng(0)
    return [
        (f"{'と'.join(random.choice(words, 5))} {at}", label)
        for at in range(20)
        for label, words in WORDS.items()
    ]


def faulty_rows():
    """Rows 1 and 2 are unusable, 3 is mislabelled, and the last four are two pairs of copies."""
    return [
        ("", "グルメ"),
        ("寿司", ""),
        ("=サッカーと野球の試合で優勝した選手\x1b[2J", "グルメ"),
        *((text + f"\n{FOOTER}" * (label == "スポーツ"), label) for text, label in clean_rows()),
        *[("弁当の食材", "グルメ"), ("弁当の食材 ", "ｸﾞﾙﾒ")],
        *[("ラーメン", "グルメ"), ("ﾗｰﾒﾝ", "スポーツ")],
    ]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        numbered = [(f"{at:03}", *row) for at, row in enumerate(rows, 1)]
        csv.writer(file).writerows([("id", "本文", "分類"), *numbered])
    return path


def test_each_kind_of_fault_is_found_at_its_row():
    found = audit(*zip(*faulty_rows(), strict=True))
    assert (found.documents, found.left_out) == (45, 2)
    assert {(d.row, d.label, d.predicted) for d in found.doubtful} == {
        (3, "グルメ", "スポーツ"),
        (47, "スポーツ", "グルメ"),
    }
    assert all(doubt.label_probability < 0.5 < doubt.probability for doubt in found.doubtful)
    assert [(d.rows, d.labels, d.conflicting) for d in found.duplicates] == [
        ([46, 47], ["グルメ", "スポーツ"], True),
        ([44, 45], ["グルメ", "グルメ"], False),
    ]
    assert [(g.line, g.label, g.documents) for g in found.giveaways] == [(FOOTER, "スポーツ", 20)]
    summary = found.summary()
    assert "Duplicated texts: 2, 1 with conflicting labels" in summary
    assert FOOTER in summary
    assert "\\x1b[2J" in summary


def test_copies_of_a_wrong_row_cannot_vouch_for_each_other():
    rows = [("野球の試合、独特珍妙奇抜", "グルメ")] * 4 + clean_rows()
    assert [doubt.row for doubt in audit(*zip(*rows, strict=True)).doubtful] == [1, 2, 3, 4]


def test_a_mistyped_label_is_doubted():
    (doubt,) = audit(*zip(("野球の試合", "スポツ"), *clean_rows(), strict=True)).doubtful
    assert (doubt.row, doubt.predicted, doubt.label_probability) == (1, "スポーツ", 0)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ([], [], "no rows"),
        (["a", "b", "c"], ["x"] * 3, "two labels"),
        (["a", "b"], ["x"], "one label for each text"),
        ([f"text {at}" for at in range(50)], range(50), "looks like an id"),
    ],
)
def test_data_that_cannot_be_judged_is_refused(texts, labels, message):
    with pytest.raises(FuriwakeError, match=message):
        audit(texts, labels)


def test_the_command_prints_json_and_writes_rows_for_review(command, tmp_path):
    data, review = write_csv(tmp_path / "data.csv", faulty_rows()), tmp_path / "review.xlsx"
    found = json.loads(command("audit", data, "--json", "-o", review).stdout)
    assert {"row", "label", "predicted", "probability"} <= found["doubtful"][0].keys()
    assert {"line": FOOTER, "label": "スポーツ", "documents": 20}.items() <= found["giveaways"][
        0
    ].items()
    assert len(found["duplicates"]) == 2
    header, *rows = openpyxl.load_workbook(review).active.values
    assert header == ("id", "本文", "分類", "predicted", "probability", "label_probability", "row")
    assert [(row[0], row[2], row[3], row[6]) for row in rows] == [
        (f"{doubt['row']:03}", doubt["label"], doubt["predicted"], doubt["row"])
        for doubt in found["doubtful"]
    ]
    with pytest.raises(FuriwakeError, match="also an input"):
        command("audit", data, "-o", data)


def test_clean_piped_data_gives_an_empty_review(cli, tmp_path):
    piped = write_csv(tmp_path / "data.csv", clean_rows()).read_text("utf-8")
    result = cli("audit", "-", "-o", tmp_path / "review.csv", stdin=piped)
    assert "Doubtful labels: 0\n\nDuplicated texts: 0\n\nGiveaway lines: 0" in result.stdout
    assert (tmp_path / "review.csv").read_text("utf-8-sig").count("\n") == 1


def test_rows_are_counted_across_files_and_traced_to_their_own(tmp_path):
    first = write_csv(tmp_path / "a.csv", clean_rows())
    second = write_csv(tmp_path / "b.csv", [("寿司", "グルメ"), ("野球の試合", "グルメ")])
    _, review = audit_files(DataFiles([str(first), str(second)]), Settings.checked())
    assert (review.columns["row"], review.columns["found_in"]) == ([42], [f"{second}, row 2"])


def test_on_livedoor_the_most_doubtful_rows_are_the_changed_ones(corpus):
    texts, labels = corpus("livedoor", "train")
    random, noisy = np.random.default_rng(5), list(labels)
    changed = random.choice(len(labels), len(labels) // 20, replace=False).tolist()
    for row in changed:
        noisy[row] = str(random.choice(sorted(set(labels) - {labels[row]})))
    found = audit(texts, noisy)
    assert sum(doubt.row - 1 in changed for doubt in found.doubtful[:250]) >= 225
    assert any("S-MAX" in g.line and g.label == "smax" for g in found.giveaways[:3])
