"""Small model-written data, and generators of awkward text, for many tests to share."""

import csv
from pathlib import Path

from hypothesis import strategies as st

ROOT = Path(__file__).parent.parent
NEWS = ROOT / "examples" / "news.csv"
UNSORTED = ROOT / "examples" / "unsorted.csv"


def read_rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def as_examples(rows):
    return [f"{row['title']}\n{row['body']}" for row in rows], [row["label"] for row in rows]


TEXTS, LABELS = as_examples(read_rows(NEWS))

_AWKWARD = [
    *"東京株円私はがをカハサッーｶﾊｯｰﾞﾟ゛゜aZßİǰΣς09５㈱㍿…〜~´￣😀𠮷각。、!",
    *" \t\n\r\u3000\u00a0\u2028\0\ud800\udc00\u3099\u309a\u0301\u0323\u0345\ufe0f\u200d",
    *("\u1100", "\u1161", "\u11a8", "\u0b47", "\u0b3e", "\ufdfa", "12345", "iPhone", "サッカー"),
]
any_text = st.lists(
    st.one_of(st.sampled_from(_AWKWARD), st.sampled_from(_AWKWARD), st.characters()), max_size=40
).map("".join)

word_text = st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=6).map(" ".join)
# Always has two labels, so that it can be trained on.
word_documents = st.tuples(
    word_text, word_text, st.lists(st.tuples(word_text, st.sampled_from("wxyz")), max_size=10)
).map(lambda drawn: [(drawn[0], "x"), (drawn[1], "y"), *drawn[2]])


def counts_of(model):
    """A model's counts as {(power, feature, label): count}, whatever their order inside."""
    counts = model.state.counts
    names = model.analyzer.names(counts.vocabulary)
    return {
        (power, names[row], counts.labels[column]): int(count)
        for power, table in counts.tables.items()
        for (row, column), count in table.todok().items()
    }


def features_of(model):
    return set(model.analyzer.names(model.state.counts.vocabulary))
