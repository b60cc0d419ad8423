"""Measure `audit`, `tune` and `train --drop-giveaways` on livedoor; print the docs' table.

    FURIWAKE_DATA=... python benchmarks/audit.py [--seconds 30 60] [--rows 500000]

Times are of whole commands, on the clock, so run it on a quiet machine.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from peers import data_folder, read_set

import furiwake
from furiwake.evaluation.audit import audit
from furiwake.evaluation.giveaways import without_giveaways

MOST_AUDIT_RATIO = 6
FEWEST_HITS = 0.9
TOP = 250


def timed(*arguments):
    """A command's seconds and its JSON."""
    command = [sys.executable, "-m", "furiwake", *map(str, arguments), "--json"]
    started = time.perf_counter()
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - started, json.loads(printed)


def accuracy(model, texts, labels):
    return sum(a == b for a, b in zip(model.predict(texts), labels, strict=True)) / len(labels)


def audit_time(data, model):
    train = min(timed("train", data, "-o", model)[0] for _ in range(2))
    audited = min(timed("audit", data)[0] for _ in range(2))
    shown = f"{audited / train:.1f} times ({audited:.1f} s against {train:.1f} s)"
    yield "Time of `audit` over `train`", shown, audited <= MOST_AUDIT_RATIO * train


def changed_labels(texts, labels):
    random, noisy, names = np.random.default_rng(0), list(labels), sorted(set(labels))
    changed = random.choice(len(labels), len(labels) // 20, replace=False).tolist()
    for row in changed:
        noisy[row] = str(random.choice([name for name in names if name != labels[row]]))
    hits = sum(doubt.row - 1 in changed for doubt in audit(texts, noisy).doubtful[:TOP]) / TOP
    name = f"With 5% of labels changed at random, changed rows among the top {TOP}"
    yield name, f"{hits:.1%}", hits >= FEWEST_HITS


def giveaway_lines(texts, labels):
    lines, (unseen, truth) = audit(texts, labels).giveaways, read_set("livedoor", "test")
    commonest = f"`{lines[0].line}`, in {lines[0].share:.0%} of `{lines[0].label}`"
    yield "Giveaway lines, and the commonest", f"{len(lines)}; {commonest}", "S-MAX" in commonest
    for command, trained in (
        ("train", texts),
        ("train --drop-giveaways", without_giveaways(texts, lines)),
    ):
        model = furiwake.train(trained, labels)
        whole = accuracy(model, unseen, truth)
        bare = accuracy(model, without_giveaways(unseen, lines), truth)
        name = f"`{command}`: accuracy on test articles with / without those lines"
        yield name, f"{whole:.2%} / {bare:.2%}", True


def tune_time(data, model, budget, what=""):
    seconds, tuning = timed("tune", data, "-o", model, "--seconds", budget)
    shown = f"{seconds:.1f} s, {len(tuning['trials'])} settings tried"
    yield f"`tune --seconds {budget}`{what}", shown, seconds <= budget


def write_many(path, rows):
    """Distinct short documents, each two headlines of one outlet."""
    texts, labels = read_set("livedoor_titles", "train")
    random, labels = np.random.default_rng(0), np.array(labels)
    with path.open("w", encoding="utf-8") as lines:
        for label, count in zip(
            *np.unique(random.choice(labels, rows), return_counts=True), strict=True
        ):
            for first, second in random.choice(np.flatnonzero(labels == label), (count, 2)):
                row = {"text": f"{texts[first]} {texts[second]}", "label": label}
                lines.write(json.dumps(row, ensure_ascii=False) + "\n")
    return path


def measurements(folder, budgets, rows):
    data, model = data_folder() / "livedoor" / "train.jsonl.gz", folder / "model.furiwake"
    yield from changed_labels(*read_set("livedoor", "train"))
    yield from giveaway_lines(*read_set("livedoor", "train"))
    yield from audit_time(data, model)
    for budget in budgets:
        yield from tune_time(data, model, budget)
    if rows:
        many = write_many(folder / "many.jsonl", rows)
        yield from tune_time(many, model, max(budgets), f" on {rows:,} pairs of headlines")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, nargs="+", default=[30], help="tune's budgets")
    parser.add_argument("--rows", type=int, default=500_000, help="the large set's size, or 0")
    options, missed = parser.parse_args(), []
    print("| Measure | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, result, is_met in measurements(Path(folder), options.seconds, options.rows):
            print(f"| {name} | {result} |", flush=True)
            missed += [name] * (not is_met)
    if missed:
        raise SystemExit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
