"""Every method and analyzer on every set, and models that keep learning."""

from statistics import mean, median

import peers
from timing import print_header, print_row, race, readable

import furiwake
from furiwake.evaluation.metrics import evaluate_answers
from furiwake.methods import METHODS

DATA = {name: [peers.read_set(name, part) for part in ("train", "test")] for name in peers.SETS}


def judged(model, name):
    texts, labels = DATA[name][1]
    answers = model.answer(texts)
    return evaluate_answers(labels, answers["predicted"], answers["probability"])


def choices():
    print_header("Accuracy (%)", *peers.SETS, "mean")
    for title, options in [
        *((f"`{method}`", {"method": method}) for method in METHODS),
        ("`multinomial`, α = 0.1", {"method": "multinomial", "alpha": 0.1}),
        *((f"`nbsvm`, `{name}`", {"analyzer": name}) for name in ("trigrams", "mecab")),
        ("`multinomial`, `mecab`", {"method": "multinomial", "analyzer": "mecab"}),
    ]:
        row = [judged(furiwake.train(*DATA[name][0], **options), name).accuracy for name in DATA]
        print_row(title, *(f"{100 * accuracy:.1f}" for accuracy in (*row, mean(row))))


def grown(name, start, **options):
    texts, labels = DATA[name][0]
    model = furiwake.train(texts[:start], labels[:start], **options)
    for at in range(start, len(texts), 100):
        model.learn(texts[at : at + 100], labels[at : at + 100])
    return model


def learning():
    articles, entries = DATA["livedoor"][0], DATA["kyoto_wiki"][0]
    whole, bayes = furiwake.train(*articles), {"method": "multinomial"}
    halves = [furiwake.train(entries[0][at::2], entries[1][at::2], **bayes) for at in (0, 1)]
    print_header("Model", "Set", "Accuracy (%)", "Calibration error")
    for title, name, model in [
        ("`nbsvm`, trained at once", "livedoor", whole),
        (
            "`nbsvm`, half, then `learn` by 100",
            "livedoor",
            grown("livedoor", len(articles[0]) // 2),
        ),
        ("`multinomial`, trained at once", "kyoto_wiki", furiwake.train(*entries, **bayes)),
        (
            "`multinomial`, 300, then `learn` by 100",
            "kyoto_wiki",
            grown("kyoto_wiki", 300, **bayes),
        ),
        ("`multinomial`, two halves merged", "kyoto_wiki", furiwake.merge(halves)),
    ]:
        scores = judged(model, name)
        print_row(title, name, f"{100 * scores.accuracy:.2f}", f"{scores.calibration_error:.3f}")
    times, changed = [], 0
    for text in DATA["livedoor"][1][0][:100]:
        model, label = whole.copy(), whole.labels[whole.predict_proba([text]).argmin()]
        times += race(lambda: model.learn([text], [label]), rounds=1)  # noqa: B023
        changed += model.classify(text).label == label
    print(
        f"\nOne correction, to the least likely label: median {readable(median(times))}; ", end=""
    )
    print(f"{changed} of 100 changed the answer.")


if __name__ == "__main__":
    choices()
    learning()
