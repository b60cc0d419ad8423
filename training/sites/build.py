"""Rebuild the bundled site model: FURIWAKE_DATA=... python training/sites/build.py

It learns from the model-written, model-labelled lists in results/, and from real names and URLs
(Code for FUKUI), each set among the URLs of other organisations. `--folds K` cross-validates
instead, which is how settings are chosen.
"""

import argparse
import os
import random
from collections import defaultdict
from pathlib import Path

from furiwake.sites.addresses import prefecture_in
from furiwake.sites.evaluation import score, split_by_name
from furiwake.sites.learning import fit
from furiwake.sites.model import BUNDLED, SiteModel
from furiwake.sites.names import Name
from furiwake.sites.results import Result, Search
from furiwake.sites.rows import read_results, searches_in
from furiwake.sites.urls import parse_url
from furiwake.tables import ReadOptions

RESULTS = Path(__file__).with_name("results")
DECOYS = 9
# The share of real lists in which each home page is titled with its owner's name.
TITLED = 0.15
# The share of other pages that are joined by more from the same site.
RECURRING = 0.03


def read(path: Path) -> dict[str, list[str]]:
    return read_results([path], ReadOptions()).columns


def like_an_engines(search: Search, chance: random.Random) -> Search:
    """Let a directory recur, as it does in real lists, and give half of the lists their ranks."""
    results = list(search.results)
    for result in search.results:
        if not result.label and parse_url(result.url).page and chance.random() < RECURRING:
            pages = chance.sample(["review", "jobs", "map", "2"], chance.choice([1, 1, 2]))
            results += [result._replace(url=f"{result.url}/{page}") for page in pages]
    if chance.random() < 0.5:
        results = [result._replace(rank=rank) for rank, result in enumerate(results, 1)]
    return search._replace(results=results)


def build(written: list[Search], urls: list[Search]) -> SiteModel:
    chance = random.Random(0)
    return fit([like_an_engines(search, chance) for search in written], url_lists=urls)


def start(name: str) -> str:
    return Name.parse(name).identity[:2]


def url_lists(path: Path, chance: random.Random) -> list[Search]:
    """Each real name with its URL, and those of namesakes, look-alikes and others of its kind."""
    columns = read(path)
    rows = list(zip(columns["kind"], columns["comp_name"], columns["url"], strict=True))
    of_kind, of_name, of_start = defaultdict(list), defaultdict(list), defaultdict(list)
    for kind, name, url in rows:
        of_kind[kind].append(url)
        of_name[name].append(url)
        of_start[start(name)].append(url)
    lists = []
    owners = {url: name for _, name, url in rows}

    def result(url: str, label: int, titled: bool) -> Result:
        return Result(owners[url] if titled and not parse_url(url).page else "", url, label=label)

    for kind, name, url in rows:
        site = parse_url(url).host.site
        others = [u for u in chance.sample(of_kind[kind], DECOYS) if u not in of_name[name]]
        namesakes = [u for u in of_name[name] if u != url and prefecture_in(parse_url(u).host.site)]
        address = prefecture_in(site) if namesakes else ""
        others = [u for u in others + namesakes * bool(address) if parse_url(u).host.site != site]
        titled = bool(address) or chance.random() < TITLED
        if titled and (alike := [u for u in of_start[start(name)] if owners[u] != name]):
            others[:3] = [u for u in chance.choices(alike, k=3) if parse_url(u).host.site != site]
        decoys = [result(other, 0, titled) for other in others]
        lists.append(Search(name, address, [result(url, 1, titled), *decoys]))
    return lists


def training_data(folder: Path) -> tuple[list[Search], list[Search]]:
    """The written lists and the URL lists, without any name that is kept for reporting."""
    chance = random.Random(0)
    reserved = {
        Name.parse(name).identity for name in read(folder / "url_choice.jsonl.gz")["comp_name"]
    }

    def allowed(searches: list[Search]) -> list[Search]:
        return [search for search in searches if Name.parse(search.name).identity not in reserved]

    written = searches_in(read_results([RESULTS], ReadOptions()), labelled=True)
    return allowed(written), allowed(url_lists(folder / "organisations.jsonl.gz", chance))


def cross_validate(written: list[Search], urls: list[Search], folds: int) -> None:
    is_written = set(map(id, written))
    parts = split_by_name(written + urls, folds)
    judged: dict[bool, tuple[list[Search], list[float]]] = {True: ([], []), False: ([], [])}
    for held_out in parts:
        rest = [search for part in parts if part is not held_out for search in part]
        model = build(
            [search for search in rest if id(search) in is_written],
            [search for search in rest if id(search) not in is_written],
        )
        for kind, (searches, probabilities) in judged.items():
            chosen = [search for search in held_out if (id(search) in is_written) == kind]
            searches += chosen
            probabilities += [verdict.probability for verdict in model.judge(chosen)]
    print("Model-written lists", score(*judged[True]).summary(), sep="\n", end="\n\n")
    print("Real names and URLs", score(*judged[False]).summary(), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int)
    parser.add_argument("-o", "--output", type=Path, default=BUNDLED)
    arguments = parser.parse_args()
    if "FURIWAKE_DATA" not in os.environ:
        parser.error("set FURIWAKE_DATA to the folder that holds sites/organisations.jsonl.gz")
    written, urls = training_data(Path(os.environ["FURIWAKE_DATA"]) / "sites")
    if arguments.folds:
        cross_validate(written, urls, arguments.folds)
        return
    build(written, urls).save(arguments.output)
    print(f"Wrote {arguments.output}: {len(written)} written lists and {len(urls)} real names.")


if __name__ == "__main__":
    main()
