"""Official-site detection: speed beside the word-count recipe, and accuracy on real rows.

FURIWAKE_DATA=... python benchmarks/sites.py [--rows 100000]
"""

import argparse
import os
import random
import re
import time
import unicodedata
from pathlib import Path

import fugashi
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from furiwake import sites
from furiwake.sites.names import Name
from furiwake.sites.rows import as_table, searches_in
from furiwake.sites.urls import parse_url

WRITTEN = Path(__file__).parents[1] / "training" / "sites" / "results"
DROPPED = ("名詞,数詞", "補助記号", "記号", "助詞", "空白")
tagger = fugashi.Tagger()


def peer_words(row: dict) -> list[str]:
    """The words recipe, reading each node's raw features: twice as quick as `node.feature`."""
    name = unicodedata.normalize("NFKC", row["comp_name"])
    text = unicodedata.normalize("NFKC", f"{row['title']} {row['description']}")
    words = re.split(r"[/.]", re.sub(r"^https?://(www\.)?", "", row["url"]))
    for number, piece in enumerate(text.split(name)):
        if number:
            words.append("法人名")
        for node in tagger(piece):
            features = node.feature_raw
            if not features.startswith(DROPPED):
                words.append("固有名詞" if features.startswith("名詞,固有名詞") else node.surface)
    return words


def many_rows(count: int, real_names: list[str]) -> list[dict]:
    """The written lists again and again, each time under a new name and with new small hosts.

    Only known directories recur, as in real results, so that no cache flatters the timing.
    """
    chance = random.Random(0)
    lists = searches_in(as_table(WRITTEN), labelled=True)
    directories = sites.load().directories
    cores = [Name.parse(name).core for name in real_names]
    rows: list[dict] = []
    while len(rows) < count:
        search = chance.choice(lists)
        old, new = Name.parse(search.name).core, chance.choice(cores)[:2] + chance.choice(cores)
        tag = "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=4))
        name = search.name.replace(old, new) if old in search.name else new
        for result in search.results:
            host = parse_url(result.url).host
            recurs = directories.get(host.site, 0) > 1
            rows.append(
                {
                    "comp_name": name,
                    "address": search.address,
                    "title": result.title.replace(old, new),
                    "url": result.url if recurs else result.url.replace(host.stem, host.stem + tag),
                    "description": result.description.replace(old, new),
                    "label": result.label,
                }
            )
    return rows[:count]


def cpu_seconds(judge, rows: list[dict]) -> float:
    judge(rows[:100])
    start = time.process_time()
    judge(rows)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    count = parser.parse_args().rows
    folder = Path(os.environ["FURIWAKE_DATA"]) / "sites"

    rows = many_rows(count, as_table(folder / "organisations.jsonl.gz").columns["comp_name"])
    peer = make_pipeline(CountVectorizer(analyzer=peer_words), MultinomialNB())
    peer.fit(rows[:3000], [row["label"] for row in rows[:3000]])
    ours, theirs = cpu_seconds(sites.load().predict, rows), cpu_seconds(peer.predict_proba, rows)
    size = sum(len(row["title"]) + len(row["description"]) for row in rows) / count
    print(f"{count:,} rows of {size:.0f} characters, in CPU seconds")
    print(f"  furiwake {ours:.2f}, fugashi + scikit-learn {theirs:.2f}: {theirs / ours:.1f} times")

    choice = sites.evaluate(folder / "url_choice.jsonl.gz").to_dict()
    print(
        f"url_choice, bundled model: own URL first for {choice['top_pick_accuracy']:.1%} of names"
    )
    offices = folder / "statistics_offices.jsonl.gz"
    scores = {
        "default recipe, one name left out": sites.cross_validate(offices, 14),
        "words recipe, one name left out": sites.cross_validate(offices, 14, "words"),
        "bundled model": sites.evaluate(offices),
    }
    for name, evaluation in scores.items():
        print(f"statistics_offices, {name}: {evaluation.summary().splitlines()[0]}")


if __name__ == "__main__":
    main()
