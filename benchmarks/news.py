"""How well furiwake starts with no labelled data: python benchmarks/news.py [train|test]

Prints the bundled model's recall on real news, and the accuracy that ten keywords a label reach.
Settings are chosen on `train`; `test`, the default, is for reporting.
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

from peers import read_set

import furiwake
from furiwake.evaluation.metrics import evaluate_answers
from furiwake.option_tables import read_keywords

KEYWORDS = Path(__file__).parents[1] / "examples" / "keywords.csv"
# A set, one of its labels, and the channel that this label should go to.
CHANNELS = (
    ("livedoor", "sports-watch", "スポーツ"),
    ("livedoor", "movie-enter", "エンタメ"),
    ("livedoor", "smax", "テクノロジー"),
    ("wikinews_ja", "スポーツ", "スポーツ"),
    ("wikinews_ja", "政治", "政治"),
    ("wikinews_ja", "経済", "経済"),
    ("wikinews_ja", "事件", "国内"),
    ("wikinews_ja", "事故", "国内"),
)


def rows_labelled(name, part, wanted):
    rows = [row for row in zip(*read_set(name, part), strict=True) if row[1] in wanted]
    return [text for text, _ in rows], [label for _, label in rows]


def judge(model, texts, truth):
    answers = model.answer(texts)
    scores = evaluate_answers(truth, answers["predicted"], answers["probability"]).to_dict()
    return f"accuracy {scores['accuracy']:.1%}, calibration error {scores['calibration_error']:.3f}"


def bundled_model(part):
    model, recalls, every_text, truth = furiwake.load("news"), [], [], []
    for name, label, channel in CHANNELS:
        texts, _ = rows_labelled(name, part, [label])
        answers = Counter(model.predict(texts))
        recalls.append(answers.pop(channel, 0) / len(texts))
        missed = "".join(f", {count} to {other}" for other, count in answers.most_common(1))
        print(f"{name} {label} as {channel}: {recalls[-1]:.1%} of {len(texts)}{missed}")
        every_text += texts
        truth += [channel] * len(texts)
    print(f"Mean recall: {fmean(recalls):.1%}. All together: {judge(model, every_text, truth)}")


def keywords_alone(part):
    keywords = read_keywords(KEYWORDS)
    unlabelled, _ = rows_labelled("wikinews_ja", "train", keywords)
    judged = rows_labelled("wikinews_ja", part, keywords)
    for texts in ([], unlabelled):
        model = furiwake.train(texts, keywords=keywords)
        print(f"Keywords and {len(texts):,} unlabelled texts: {judge(model, *judged)}")


if __name__ == "__main__":
    part = sys.argv[1] if sys.argv[1:] else "test"
    bundled_model(part)
    keywords_alone(part)
