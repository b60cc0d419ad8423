import gzip
import json
import random
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sites.search_servers import COMPANIES, answer, hits_for

import furiwake
from furiwake import sites
from furiwake.errors import FuriwakeError
from furiwake.sites.evaluation import score, split_by_name
from furiwake.sites.results import Result, Search
from furiwake.sites.rows import as_table, read_results
from furiwake.tables import ReadOptions

LISTS = Path(__file__).parents[2] / "training" / "sites" / "results" / "manufacturing.tsv"
ROWS = [
    {"comp_name": name, "title": title, "url": url, "description": text, "label": label}
    for name in COMPANIES
    for label, (title, url, text) in enumerate(hits_for(name))
]
LABELS = [row["label"] for row in ROWS]


@pytest.mark.parametrize("recipe", ["default", "words"])
def test_a_model_learns_its_labels_and_survives_its_file(tmp_path, recipe):
    flipped = [row | {"label": 1 - row["label"]} for row in ROWS]
    assert sites.train(flipped, recipe).predict(ROWS)["predicted"] == [1 - n for n in LABELS]
    model = sites.train(ROWS, recipe)
    model.save(tmp_path / "m.furiwake")
    loaded = sites.load(tmp_path / "m.furiwake")
    assert loaded.recipe == recipe
    assert loaded.predict(ROWS) == model.predict(ROWS)
    assert loaded.predict(ROWS)["predicted"] == LABELS


def test_a_row_depends_only_on_the_rows_of_its_own_name():
    rows = pd.read_csv(LISTS, sep="\t").to_dict("records")
    random.Random(0).shuffle(rows)
    together = sites.load().predict(rows)["probability"]
    for name in {row["comp_name"] for row in rows}:
        places = [at for at, row in enumerate(rows) if row["comp_name"] == name]
        alone = sites.load().predict([rows[at] for at in places])["probability"]
        assert alone == pytest.approx([together[at] for at in places], abs=1e-6)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist, as_table])
def test_any_table_gives_the_same_answers(kind):
    rows = [*ROWS, ROWS[0] | {"url": None}, ROWS[1] | {"title": None}]
    answers = sites.load().predict(kind(rows))
    assert answers == sites.load().predict(rows)
    assert answers["predicted"] == [*LABELS, None, 1]
    assert answers["reasons"][-2] == "blank"


def test_reasons_speak_for_the_verdict():
    other, own = sites.load().predict(ROWS[:2])["reasons"]
    assert "domain:whole-name" in own
    assert "url:id-like" in other or "domain:none" in other


@pytest.mark.parametrize("service", ["brave", "serpapi", "serper", "searxng", "google"])
def test_each_services_saved_json_is_read(tmp_path, service):
    answers = [
        answer(service, f"{name} 東京都港区", hits_for(name)) for name in [*COMPANIES, "該当なし"]
    ]
    (tmp_path / "each").mkdir()
    for number, one in enumerate(answers):
        (tmp_path / "each" / f"{number}.json").write_text(json.dumps(one, indent=1), "utf-8-sig")
    (tmp_path / "all.json").write_text(json.dumps(answers))
    (tmp_path / "all.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, answers)).encode())
    )
    for source in ("each", "each/*.json", "all.json", "all.jsonl.gz"):
        columns = read_results([tmp_path / source], ReadOptions()).columns
        for name in ("comp_name", "title", "url", "description"):
            assert columns[name] == [row[name] for row in ROWS]
        assert columns["rank"] == [1, 2] * len(COMPANIES)
        assert set(columns["address"]) == {"東京都港区"}


def test_the_answers_that_find_saved_can_be_judged_again(serve, find, tmp_path):
    find(serve(), list(COMPANIES)[:1])
    assert sites.load().predict(tmp_path / "searches")["predicted"] == [0, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"comp_name": "青葉", "label": 1}], "no url column"),
        ([ROWS[0] | {"label": "たぶん"}], "Row 1 has the label 'たぶん'"),
        (ROWS[:1], "both own pages"),
        (["青葉"], "list of dictionaries"),
    ],
)
def test_unusable_training_rows_are_named(rows, message):
    with pytest.raises(FuriwakeError, match=message):
        sites.train(rows)


def test_a_text_model_is_not_taken_for_a_site_model(tmp_path):
    furiwake.train(["野球", "株価"], [0, 1]).save(tmp_path / "m.furiwake")
    with pytest.raises(FuriwakeError, match="sites train"):
        sites.load(tmp_path / "m.furiwake")


def test_scores_worked_by_hand():
    def search(*labels):
        return Search("", "", [Result("", "", label=label) for label in labels])

    searches = [search(1, 1, 0), search(1, 0), search(0), search(0)]
    scores = score(searches, [0.9, 0.2, 0.1, 0.7, 0.7, 0.6, 0.3]).to_dict()
    assert scores["confusion"] == [[2, 2], [1, 2]]
    assert [scores[key] for key in ("precision", "recall", "f1")] == pytest.approx(
        [2 / 4, 2 / 3, 4 / 7]
    )
    assert (scores["top_pick_accuracy"], scores["none_right"]) == (1 / 2, 1)


def test_no_name_is_in_two_folds():
    names = ["㈱青葉", "白鳥", "株式会社 青葉", "北斗", "青葉株式会社"]
    parts = split_by_name([Search(name, name, []) for name in names], 3)
    assert sorted(sum("青葉" in search.name for search in part) for part in parts) == [0, 0, 3]
    with pytest.raises(FuriwakeError, match="4 folds of 3 names"):
        split_by_name([Search(name, "", []) for name in names], 4)


def test_the_commands_take_a_japanese_workbook(cli, tmp_path):
    headers = ["法人名", "タイトル", "ＵＲＬ", "説明", "自社HPかどうか"]
    book, model = tmp_path / "results.xlsx", tmp_path / "m.furiwake"
    pd.DataFrame(ROWS).set_axis(headers, axis=1).to_excel(book, index=False)
    cli("sites", "train", book, "-o", model, "--recipe", "words")
    rows = list(map(json.loads, cli("sites", "predict", book, "-m", model).stdout.splitlines()))
    assert list(rows[0]) == [*headers, "predicted", "probability", "reasons"]
    assert [row["predicted"] for row in rows] == LABELS
    assert cli("sites", "evaluate", book).stdout.startswith("Own pages: precision 1.000, recall 1")
    scores = json.loads(cli("sites", "evaluate", book, "--folds", 5, "--json").stdout)
    assert scores["confusion"] == [[5, 0], [0, 5]]
