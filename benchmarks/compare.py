"""furiwake beside its peers on every set: accuracy, time, memory and model size, one thread."""

import pickle
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import mean

import peers
from timing import print_header, print_row, race, readable

TOOLS = {
    "furiwake": "furiwake:nbsvm",
    "furiwake multinomial": "furiwake:multinomial",
    "MeCab + MultinomialNB": "sklearn:multinomial",
    "MeCab + ComplementNB": "sklearn:complement",
    "MeCab + LinearSVC": "sklearn:svc",
    "Char 1-3-grams + LinearSVC": "sklearn:char-svc",
    "MeCab + fastText": "fasttext:",
}


def verbs(tool):
    """How a tool trains, predicts labels, gives the winners' probabilities, and saves."""
    family, variant = tool.split(":")
    if family == "furiwake":
        import furiwake

        return (
            lambda texts, labels: furiwake.train(texts, labels, method=variant, threads=1),
            lambda model, texts: model.predict(texts, threads=1),
            lambda model, texts: model.predict_proba(texts).max(axis=1),
            lambda model, path: model.save(path),
        )
    if family == "fasttext":
        return (
            peers.train_fasttext,
            lambda model, texts: peers.predict_fasttext(model, texts)[0],
            lambda model, texts: peers.predict_fasttext(model, texts)[1],
            lambda model, path: model.save_model(str(path)),
        )
    return (
        lambda texts, labels: peers.sklearn_pipeline(variant).fit(texts, labels),
        lambda model, texts: model.predict(texts).tolist(),
        lambda model, texts: None if "svc" in variant else model.predict_proba(texts).max(axis=1),
        lambda model, path: path.write_bytes(pickle.dumps(model)),
    )


def measure(tool, name):
    train, predict, confidence, save = verbs(tool)
    (texts, labels), (tests, truth) = peers.read_set(name, "train"), peers.read_set(name, "test")
    predict(train(texts[:50], labels[:50]), tests[:5])  # Load code and dictionaries.
    models = []
    # With one prediction, so that work which a tool puts off until then is counted.
    (training,) = race(
        lambda: (models.append(train(texts, labels)), predict(models[0], tests[:1])), rounds=1
    )
    answers = []
    (predicting,) = race(lambda: answers.append(predict(models[0], tests)), rounds=3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with tempfile.TemporaryDirectory() as folder:
        save(models[0], Path(folder) / "model")
        size = (Path(folder) / "model").stat().st_size
    from furiwake.evaluation.metrics import evaluate_answers

    chances = confidence(models[0], tests)
    scores = evaluate_answers(
        truth, answers[0], [None] * len(tests) if chances is None else chances
    )
    return {
        "accuracy": 100 * scores.accuracy,
        "macro F1": 100 * scores.macro_f1,
        "calibration error": "-" if chances is None else f"{scores.calibration_error:.3f}",
        "training": readable(training),
        "documents a second": f"{len(tests) / predicting:,.0f}",
        "peak memory": f"{peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB",
        "model": f"{size / 1e6:.1f} MB",
    }


def main():
    results = {}
    # A process for each, so that peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for tool in list(TOOLS.values())[:2]:  # Compile, if need be.
            pool.submit(measure, tool, "sib200_ja").result()
        for name in peers.SETS:
            for number, (title, tool) in enumerate(TOOLS.items()):
                row = results[title, name] = pool.submit(measure, tool, name).result()
                if not number:
                    print_header(name, *row)
                print_row(title, *(f"{x:.2f}" if isinstance(x, float) else x for x in row.values()))
    print_header("accuracy", *peers.SETS, "mean")
    for title in TOOLS:
        row = [results[title, name]["accuracy"] for name in peers.SETS]
        print_row(title, *(f"{accuracy:.2f}" for accuracy in (*row, mean(row))))


if __name__ == "__main__":
    main()
