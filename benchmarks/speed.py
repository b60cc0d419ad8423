"""Speed as ratios beside the peers in one run, one thread each, from Python strings or the file."""

import csv
import os
import pickle
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import peers
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from timing import FURIWAKE, print_header, print_row, process, race, readable

import furiwake

SCRIPTS = sys.executable, Path(__file__).with_name("peer_scripts.py")
FASTTEXT = "MeCab + fastText"


def compare(work, against, target, ours, theirs, rounds=7, each=1):
    our_time, their_time = (time / each for time in race(ours, theirs, rounds=rounds))
    ratio = their_time / our_time
    verdict = f"{target}×" + ("" if ratio >= target else ", missed")
    print_row(work, against, readable(our_time), readable(their_time), f"{ratio:.1f}×", verdict)


def fitted(texts, labels, **options):
    """Train, and predict once so that no work is put off."""
    model = furiwake.train(texts, labels, threads=1, **options)
    model.predict(texts[:1])
    return model


def prediction(model, fasttext):
    articles, _ = peers.read_set("livedoor", "test")
    split = [peers.split_words(text) for text in articles]

    def ours():
        model.predict(articles, threads=1)

    compare(
        "Predict articles", FASTTEXT, 30, ours, lambda: peers.predict_fasttext(fasttext, articles)
    )
    compare(
        "Predict articles", "fastText, text already split", 3, ours, lambda: fasttext.predict(split)
    )
    many = articles * 10
    compare(
        "Predict articles on two threads",
        "furiwake on one",
        1.7,
        lambda: model.predict(many, threads=2),
        lambda: model.predict(many, threads=1),
    )


def headlines():
    examples, (tests, _) = (peers.read_set("livedoor_titles", part) for part in ("train", "test"))
    model, fasttext = fitted(*examples), peers.train_fasttext(*examples)
    compare(
        f"Predict {len(tests):,} headlines",
        FASTTEXT,
        30,
        lambda: model.predict(tests, threads=1),
        lambda: peers.predict_fasttext(fasttext, tests),
        rounds=30,
    )
    many = tests * 20
    compare(
        f"Predict {len(many):,} headlines",
        FASTTEXT,
        30,
        lambda: model.predict(many, threads=1),
        lambda: peers.predict_fasttext(fasttext, many),
    )
    compare(
        "`classify` one headline",
        FASTTEXT,
        3,
        lambda: [model.classify(text) for text in tests],
        lambda: [fasttext.predict(peers.split_words(text).strip()) for text in tests],
        rounds=30,
        each=len(tests),
    )


def training(texts, labels):
    def peer(name):
        return lambda: peers.sklearn_pipeline(name).fit(texts, labels)

    def ours(**options):
        return lambda: fitted(texts, labels, **options)

    def same_morphemes():
        split = furiwake.MeCab().prepare(texts).texts()
        MultinomialNB().fit(CountVectorizer(analyzer=str.split).fit_transform(split), labels)

    bayes = "MeCab + MultinomialNB"
    compare("Train, calibration included", "MeCab + TF-IDF + LinearSVC", 3, ours(), peer("svc"), 3)
    compare("Train, calibration included", bayes, 1, ours(), peer("multinomial"), 5)
    compare("Train `multinomial`", bayes, 8, ours(method="multinomial"), peer("multinomial"), 5)
    compare(
        "Train `multinomial` with `mecab`",
        "scikit-learn on the same morphemes",
        1,
        ours(method="multinomial", analyzer="mecab"),
        same_morphemes,
        3,
    )


def whole_processes(model, fasttext, pipeline, folder):
    model.save(folder / "ours")
    fasttext.save_model(str(folder / "fasttext"))
    (folder / "pipeline").write_bytes(pickle.dumps(pipeline))
    rows = peers.read_rows("livedoor", "test")
    source, target = folder / "articles.csv", folder / "sorted.csv"
    with source.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["title", "body"])
        writer.writerows((row["title"], row["body"]) for row in islice(cycle(rows), 100_000))
    predict = *FURIWAKE, "predict", "--threads", 1, "-m", folder / "ours"
    line = f"{rows[0]['title']}\n".encode()
    compare(
        "`furiwake predict`, one line",
        "unpickling MeCab + LinearSVC",
        1,
        process(*predict, "-", stdin=line),
        process(*SCRIPTS, "line", folder / "pipeline", stdin=line),
    )
    compare(
        "`furiwake predict`, 100,000 articles, CSV to CSV",
        f"pandas + {FASTTEXT}",
        10,
        process(*predict, source, "-o", target),
        process(*SCRIPTS, "csv", folder / "fasttext", source, target),
        rounds=2,
    )
    print_header("First run after an install", "compiling", "afterwards")
    sample = Path(__file__).parent.parent / "examples" / "news.csv"
    for command in (("predict", sample, "-m", "news"), ("train", sample, "-o", folder / "sample")):
        os.environ["NUMBA_CACHE_DIR"] = str(folder / f"cache-{command[0]}")
        times = race(*[process(*FURIWAKE, *command)] * 2, rounds=1)
        print_row(f"`furiwake {command[0]}`", *map(readable, times))


def main():
    texts, labels = peers.read_set("livedoor", "train")
    model, fasttext = fitted(texts, labels), peers.train_fasttext(texts, labels)
    print_header("Work, on livedoor", "Against", "furiwake", "Peer", "Ratio", "Target")
    prediction(model, fasttext)
    headlines()
    training(texts, labels)
    with tempfile.TemporaryDirectory() as folder:
        pipeline = peers.sklearn_pipeline("svc").fit(texts, labels)
        whole_processes(model, fasttext, pipeline, Path(folder))


if __name__ == "__main__":
    main()
