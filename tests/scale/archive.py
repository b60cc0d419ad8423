"""Generated articles, and ways to compare what is made of them."""

import json
import random

from furiwake.files import DataFiles
from furiwake.tables import Columns, ReadOptions

TOPICS = {
    "スポーツ": "試合 優勝 選手 監督 サッカー 野球",
    "経済": "株価 円安 決算 金利 企業 輸出",
    "グルメ": "料理 ラーメン 食材 名店 寿司 弁当",
    "科学": "研究 宇宙 細胞 実験 論文 ロボット",
}


def articles(count, seed=0):
    """Rows sorted by label, each with a word that is likely to be new."""
    chance, labels = random.Random(seed), sorted(TOPICS)
    every_word = " ".join(TOPICS.values()).split()
    rows = []
    for number in range(count):
        label = labels[number * len(labels) // count]
        words = chance.choices(TOPICS[label].split(), k=3) + chance.choices(every_word, k=9)
        rare = "".join(chr(0x4E00 + chance.randrange(300)) for _ in range(3))
        rows.append({"id": number, "text": "の".join([*words, rare]), "label": label})
    return rows


def columns(rows):
    return [row["text"] for row in rows], [row["label"] for row in rows]


def as_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write_lines(path, rows, encoding="utf-8"):
    path.write_text(as_lines(rows), encoding=encoding)
    return path


def data_files(*sources, notify=print, rejects=None, **asked):
    options = ReadOptions(rejects=rejects, notify=notify)
    return DataFiles(list(map(str, sources)), Columns(**asked), options)


def knowledge(model):
    """All that a count model's answers rest on, however its features are numbered."""
    counts = model.state.counts
    order = counts.vocabulary.keys.argsort()
    return {
        "documents": dict(zip(model.labels, counts.documents.tolist(), strict=True)),
        "features": counts.vocabulary.keys[order].tobytes(),
        "counts": [table[order].toarray().tobytes() for table in counts.tables.values()],
        "digests": model.state.digests.tobytes(),
        "exact": counts.exact,
    }


def accuracy(model, texts, labels):
    return 100 * sum(map(str.__eq__, labels, map(str, model.predict(texts)))) / len(labels)
