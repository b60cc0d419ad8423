"""The tools that furiwake is compared with, set up as their users would, on one thread."""

import gzip
import json
import os
import tempfile
import unicodedata
from functools import cache
from pathlib import Path

SETS = (
    *("livedoor", "livedoor_titles", "kyoto_wiki", "wikinews_ja"),
    *("sib200_ja", "chabsa", "sms_spam"),
)


def data_folder():
    if not os.environ.get("FURIWAKE_DATA"):
        raise SystemExit("Set FURIWAKE_DATA to the folder of evaluation data.")
    return Path(os.environ["FURIWAKE_DATA"])


def read_rows(name, part):
    with gzip.open(data_folder() / name / f"{part}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_set(name, part):
    """The texts and labels of a set's `train` or `test` part."""
    rows = read_rows(name, part)
    texts = [row["text"] if "text" in row else f"{row['title']}\n{row['body']}" for row in rows]
    return texts, [row["label"] for row in rows]


def normalise(text):
    return unicodedata.normalize("NFKC", text).lower()


@cache
def _tagger():
    import fugashi
    import ipadic

    return fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} -Owakati")


def split_words(text):
    """MeCab with IPADIC, in its fastest mode: one string of space-separated words."""
    return _tagger().parse(normalise(text).replace("\n", " "))


def train_fasttext(texts, labels, epoch=50):
    import fasttext

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "train.txt"
        with path.open("w", encoding="utf-8") as lines:
            for text, label in zip(texts, labels, strict=True):
                lines.write(f"__label__{label} {split_words(text)}\n")
        return fasttext.train_supervised(
            str(path), epoch=epoch, lr=1.0, dim=16, wordNgrams=2, thread=1, verbose=0
        )


def predict_fasttext(model, texts):
    """Labels and probabilities for raw texts."""
    labels, chances = model.predict([split_words(text) for text in texts])
    return [top[0].removeprefix("__label__") for top in labels], [top[0] for top in chances]


def _words(text):
    return split_words(text).split()


def sklearn_pipeline(name):
    """One of `multinomial`, `complement`, `svc` (all on MeCab's words) and `char-svc`."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.naive_bayes import ComplementNB, MultinomialNB
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    if naive_bayes := {"multinomial": MultinomialNB, "complement": ComplementNB}.get(name):
        return make_pipeline(CountVectorizer(analyzer=_words), naive_bayes())
    if name == "char-svc":
        features = TfidfVectorizer(
            analyzer="char", ngram_range=(1, 3), preprocessor=normalise, sublinear_tf=True
        )
    else:
        features = TfidfVectorizer(analyzer=_words, sublinear_tf=True)
    return make_pipeline(features, LinearSVC())
