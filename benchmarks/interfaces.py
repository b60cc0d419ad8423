"""Prediction through each interface, on inputs that nothing was tuned to.

The texts are kyoto_wiki's articles and wikinews_ja's sentences, under 2 and 500 made-up labels.
"""

import tempfile
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import peers
from timing import FURIWAKE, print_header, print_row, process, race

import furiwake
from furiwake.sklearn import TextClassifier

INPUTS = {"sentences": ("wikinews_ja", 100_000), "articles": ("kyoto_wiki", 10_000)}
FORMATS = {"csv": "to_csv", "parquet": "to_parquet", "xlsx": "to_excel"}


def measure(texts, many, label_count, folder):
    labels = [row % label_count for row in range(len(texts))]
    model, estimator = furiwake.train(texts, labels), TextClassifier().fit(texts, labels)
    fasttext, column = peers.train_fasttext(texts, labels, epoch=1), pd.Series(many)
    model.save(folder / "model")
    predict = *FURIWAKE, "predict", "-m", folder / "model"
    return race(
        lambda: peers.predict_fasttext(fasttext, many),
        lambda: model.predict(many),
        lambda: model.predict(column),
        lambda: model.predict_proba(many),
        lambda: [model.classify(text) for text in many],
        lambda: estimator.predict(many),
        *(process(*predict, folder / f"in.{end}", "-o", folder / f"out.{end}") for end in FORMATS),
        rounds=2,
    )


def main():
    library = "`predict`", "from pandas", "`predict_proba`", "`classify`", "scikit-learn"
    print_header("Thousand documents a second", "MeCab + fastText", *library, *FORMATS)
    for title, (name, rows) in INPUTS.items():
        texts, _ = peers.read_set(name, "train")
        many = list(islice(cycle(peers.read_set(name, "test")[0]), rows))
        with tempfile.TemporaryDirectory() as folder:
            table = pd.DataFrame({"text": [text[:32_000] for text in many]})
            for end, method in FORMATS.items():
                getattr(table, method)(Path(folder) / f"in.{end}", index=False)
            for labels in (2, 500):
                times = measure(texts, many, labels, Path(folder))
                speeds = (f"{rows / time / 1000:,.1f}" for time in times)
                print_row(f"{rows:,} {title}, {labels} labels", *speeds)


if __name__ == "__main__":
    main()
