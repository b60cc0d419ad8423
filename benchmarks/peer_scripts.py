"""What a user would write instead of `furiwake predict`, to be timed as whole processes."""

import sys

import peers


def fasttext_csv(model_path, source, target):
    import fasttext
    import pandas as pd

    table = pd.read_csv(source)
    texts = (table["title"] + "\n" + table["body"]).tolist()
    answers = peers.predict_fasttext(fasttext.load_model(model_path), texts)
    table["predicted"], table["probability"] = answers
    table.to_csv(target, index=False)


def sklearn_line(model_path):
    import pickle
    from pathlib import Path

    print(pickle.loads(Path(model_path).read_bytes()).predict([sys.stdin.readline()])[0])


if __name__ == "__main__":
    {"csv": fasttext_csv, "line": sklearn_line}[sys.argv[1]](*sys.argv[2:])
