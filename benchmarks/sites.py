"""Official-site detection: speed beside the word-count recipe, and accuracy on real rows.

FURIWAKE_DATA=... python benchmarks/sites.py [--rows 100000]
"""

import argparse
import itertools
import os
import random
import re
import string
import time
import unicodedata
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import urlsplit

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
# A search engine's Japanese snippet is two full lines. The written ones are shorter, or absent.
SNIPPET = 110
tagger = fugashi.Tagger()


def documented(node) -> str:
    """The part of speech, read as fugashi's manual shows."""
    feature = node.feature
    return f"{feature.pos1},{feature.pos2}"


def raw(node) -> str:
    """The same without parsing the features, which is about twice as quick."""
    return node.feature_raw


def peer_words(part_of_speech, row: dict) -> list[str]:
    name = unicodedata.normalize("NFKC", row["comp_name"])
    text = unicodedata.normalize("NFKC", f"{row['title']} {row['description']}")
    words = re.split(r"[/.]", re.sub(r"^https?://(www\.)?", "", row["url"]))
    for number, piece in enumerate(text.split(name)):
        if number:
            words.append("法人名")
        for node in tagger(piece):
            part = part_of_speech(node)
            if not part.startswith(DROPPED):
                words.append("固有名詞" if part.startswith("名詞,固有名詞") else node.surface)
    return words


def renamed(url: str, label: str, tag: str) -> str:
    """The URL with a new label in place of its owner's, or else with a tag added to that."""
    parts = urlsplit(url)
    labels, old = parts.netloc.split("."), parse_url(url).host.stem
    at = labels.index(old) if old in labels else int(labels[0] == "www")
    labels[at] = label or labels[at] + tag
    return parts._replace(netloc=".".join(labels)).geturl()


def many_rows(count: int, real: dict[str, list[str]], snippet: int) -> list[dict]:
    """The written lists again and again, each time under a new name and with new hosts.

    No name or host is in two lists, not even a directory's, so that no cache flatters the timing.
    An own host is made from the real name's real one. Snippets are filled up to `snippet`
    characters.
    """
    chance = random.Random(0)
    lists = searches_in(as_table(WRITTEN), labelled=True)
    sentences = [r.description for search in lists for r in search.results if r.description]
    owners = [
        (Name.parse(name).core, parse_url(url).host.stem)
        for name, url in zip(real["comp_name"], real["url"], strict=True)
    ]
    tags = map("".join, itertools.product(string.ascii_lowercase, repeat=4))
    names: set[str] = set()
    rows: list[dict] = []
    while len(rows) < count:
        search, (core, stem) = chance.choice(lists), chance.choice(owners)
        old, new = Name.parse(search.name).core, core + chance.choice(owners)[0][-2:]
        if new in names:
            continue
        names.add(new)
        tag = next(tags)[::-1]
        for result in search.results:
            url = renamed(result.url, f"{stem}-{tag}" if result.label else "", tag)
            text = result.description
            while len(text) < snippet:
                text = (text + chance.choice(sentences))[:snippet]
            rows.append(
                {
                    "comp_name": search.name.replace(old, new) if old in search.name else new,
                    "address": search.address,
                    "title": result.title.replace(old, new),
                    "url": url,
                    "description": text.replace(old, new),
                    "label": result.label,
                }
            )
    return rows[:count]


def cpu_seconds(judge, rows: list[dict]) -> float:
    judge(rows[:100])
    start = time.process_time()
    judge(rows)
    return time.process_time() - start


def compare(rows: list[dict]) -> None:
    size = sum(len(row["title"]) + len(row["description"]) for row in rows) / len(rows)
    ours = cpu_seconds(sites.load().predict, rows)
    print(f"{len(rows):,} rows of {size:.0f} characters: furiwake {ours:.1f} CPU seconds")
    for reader in (documented, raw):
        peer = make_pipeline(CountVectorizer(analyzer=partial(peer_words, reader)), MultinomialNB())
        peer.fit(rows[:3000], [row["label"] for row in rows[:3000]])
        theirs = cpu_seconds(peer.predict_proba, rows)
        print(
            f"  fugashi ({reader.__name__} features) + scikit-learn {theirs:.1f}: "
            f"furiwake is {theirs / ours:.1f} times as fast"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    folder = Path(os.environ["FURIWAKE_DATA"]) / "sites"
    real = as_table(folder / "organisations.jsonl.gz").columns
    for snippet in (0, SNIPPET):
        rows = many_rows(arguments.rows, real, snippet)
        # A new process, so that one timing warms no cache for the next.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(compare, rows).result()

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
