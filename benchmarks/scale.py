"""Time and peak memory of whole commands on generated archives.

python benchmarks/scale.py                  # 100,000 and 1,000,000 articles; 7 GB of scratch
python benchmarks/scale.py --articles 20000 --only growth
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

KANJI, KATAKANA = np.arange(0x4E00, 0x4E00 + 2500), np.arange(0x30A2, 0x30F3)
PARTICLES = "の の の に は を が と で も から した する して いる 、 、 。".split()  # noqa: SIM905
WORDS_AN_ARTICLE = 89
TOPICAL_SHARE = 0.04
TOPICAL_WORDS = 300
TEST_ARTICLES = 10_000
FURIWAKE = [sys.executable, "-m", "furiwake"]


def spelled(word):
    """A word's number as two to four kanji, the low ones commonest, or as katakana."""
    chance = word * 0x9E3779B97F4A7C15 % 2**64
    letters, length = (KATAKANA, 3 + chance % 5) if word % 4 == 0 else (KANJI, 2 + chance % 7 // 3)
    shares = ((chance >> 8 + 7 * at & 0x3FFF) / 0x4000 for at in range(length))
    return "".join(chr(letters[int(share**3 * len(letters))]) for share in shares)


def articles(count, labels, seed):
    """Rows sorted by label. Words follow Zipf's law with no last word, so new ones keep coming."""
    random = np.random.default_rng(seed)
    for start in range(0, count, 10_000):
        numbers = np.arange(start, min(start + 10_000, count))
        label, shape = numbers * labels // count, (len(numbers), WORDS_AN_ARTICLE)
        topical = 1000 + labels * (random.zipf(1.2, shape) % TOPICAL_WORDS) + label[:, None]
        general = (100 * random.random(shape) ** -2).clip(max=2**62).astype(np.int64) - 99
        words = np.where(random.random(shape) < TOPICAL_SHARE, topical, general)
        distinct, which = np.unique(words, return_inverse=True)
        cells = np.empty((len(numbers), 2 * WORDS_AN_ARTICLE), object)
        cells[:, ::2] = np.array(list(map(spelled, distinct.tolist())), object)[which]
        cells[:, 1::2] = random.choice(np.array(PARTICLES, object), shape)
        for number, own, row in zip(numbers.tolist(), label.tolist(), cells.tolist(), strict=True):
            yield {"id": number, "text": "".join(row), "label": f"c{own:03}"}


def written(folder, count, labels, seed=0):
    path = folder / f"{count}-{labels}-{seed}.jsonl"
    if not path.exists():
        with path.open("w", encoding="utf-8") as file:
            for row in articles(count, labels, seed):
                file.write(json.dumps(row, ensure_ascii=False) + "\n")
    return path


def resident_bytes(process):
    """The most that a process has held, where the system tells; else what it holds now."""
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])
    memory = process.memory_info()
    return getattr(memory, "peak_wset", memory.rss)


def measure(*command):
    """Seconds; then CPU seconds and peak megabytes, added up over the command's processes."""
    work, peaks, start = {}, {}, time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        running = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors
        )
        while running.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(running.pid)
                for process in [parent, *parent.children(recursive=True)]:
                    peaks[process.pid] = max(peaks.get(process.pid, 0), resident_bytes(process))
                    work[process.pid] = sum(process.cpu_times()[:2])
            with suppress(subprocess.TimeoutExpired):
                running.wait(0.2)
        if running.returncode:
            errors.seek(0)
            raise SystemExit(errors.read().decode(errors="replace"))
    return time.perf_counter() - start, sum(work.values()), sum(peaks.values()) / 1e6


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def cost(figures):
    return "{:.1f} s ({:.1f} CPU), {:,.0f} MB".format(*figures)


def accuracy(answers):
    with answers.open(encoding="utf-8") as lines:
        return (
            f"{np.mean([row['label'] == row['predicted'] for row in map(json.loads, lines)]):.2%}"
        )


def train(data, model, method, *options):
    return measure(*FURIWAKE, "train", data, "-o", model, "--method", method, *options)


def predict(data, model, *options):
    answers = model.with_suffix(".jsonl")
    return measure(*FURIWAKE, "predict", data, "-m", model, "-o", answers, *options)


def evaluate(data, model, *options):
    return measure(*FURIWAKE, "evaluate", data, "-m", model, *options)


def tested(folder, model, labels):
    predict(written(folder, TEST_ARTICLES, labels, seed=1), model)
    return accuracy(model.with_suffix(".jsonl"))


def growth(folder, count):
    heading("Command", f"{count // 10:,} articles", f"{count:,} articles", "Time grows")
    files = [written(folder, size, 15) for size in (count // 10, count)]
    models = [folder / "small.furiwake", folder / "large.furiwake"]
    for method in ("nbsvm", "multinomial"):
        for job, options in ((train, [method]), (predict, [])):
            small, large = (job(*pair, *options) for pair in zip(files, models, strict=True))
            times = f"{large[0] / small[0]:.1f} times ({large[1] / small[1]:.1f} CPU)"
            row(f"`{job.__name__}`, {method}", cost(small), cost(large), times)


def cluster(folder, count):
    heading(f"{count:,} articles", "One process, two threads", "Two workers")
    data, ways = written(folder, count, 15), (["--threads=2"], ["--threads=2", "--cluster=local"])
    models = [folder / "alone.furiwake", folder / "cluster.furiwake"]
    for method in ("multinomial", "nbsvm"):
        costs = (train(data, model, method, *way) for model, way in zip(models, ways, strict=True))
        row(f"`train`, {method}", *map(cost, costs))
    row("Accuracy, nbsvm", *(tested(folder, model, 15) for model in models))
    for job in (predict, evaluate):
        row(f"`{job.__name__}`, nbsvm", *(cost(job(data, models[0], *way)) for way in ways))


def many_labels(folder, count):
    count //= 20
    heading(f"500 labels, {count:,} articles, one thread", "Train", "Predict", "Accuracy")
    data, model = written(folder, count, 500), folder / "wide.furiwake"
    unseen, answers = written(folder, count, 500, seed=1), model.with_suffix(".jsonl")
    costs = train(data, model, "nbsvm", "--threads=1"), predict(unseen, model, "--threads=1")
    row("furiwake, nbsvm", *map(cost, costs), accuracy(answers))
    peer = [sys.executable, __file__, "--fasttext"]
    costs = measure(*peer, data, model), measure(*peer, unseen, model, answers)
    row("MeCab + fastText", *map(cost, costs), accuracy(answers))


def fasttext_command(data, model, answers=None):
    """fastText as a command of its own: train, or with `answers` predict."""
    import fasttext
    from peers import predict_fasttext, train_fasttext

    with data.open(encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    texts = [row["text"] for row in rows]
    if answers is None:
        train_fasttext(texts, [row["label"] for row in rows]).save_model(str(model))
        return
    labels, chances = predict_fasttext(fasttext.load_model(str(model)), texts)
    with answers.open("w", encoding="utf-8") as file:
        for row, label, chance in zip(rows, labels, chances, strict=True):
            answered = {**row, "predicted": label, "probability": float(chance)}
            file.write(json.dumps(answered, ensure_ascii=False) + "\n")


def main():
    parts = {"growth": growth, "cluster": cluster, "labels": many_labels}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--articles", type=int, default=1_000_000, help="the largest archive")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--fasttext", type=Path, nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fasttext:
        fasttext_command(*options.fasttext)
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for method in ("nbsvm", "multinomial"):  # Compiling is not what is measured.
            train(written(folder, 2000, 15), folder / "warm.furiwake", method)
            tested(folder, folder / "warm.furiwake", 15)
        for name in options.only or parts:
            parts[name](folder, options.articles)


if __name__ == "__main__":
    main()
