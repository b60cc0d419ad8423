"""Every test here runs on a real scheduler with two worker processes, on loopback."""

import csv
import gzip
import io
import os
import socket
import sys
import urllib.error
import urllib.request
from collections import Counter

import dask.dataframe as dd
import pandas as pd
import psutil
import pytest
from distributed import get_task_stream
from scale.archive import accuracy, articles, as_lines, columns, data_files, knowledge, write_lines

import furiwake
from furiwake import FuriwakeError, cluster, files
from furiwake.cluster import corpus as cluster_corpus
from furiwake.cluster import parts, workers
from furiwake.settings import Settings
from furiwake.tables.table import concatenated

COUNTING = Settings.checked("multinomial")


@pytest.fixture(scope="module")
def running():
    with workers.connected("local", threads=2) as started:
        yield started.client


@pytest.fixture
def client(running):
    running.wait_for_workers(2, timeout=120)
    return running


@pytest.fixture
def address(client):
    return client.scheduler.address


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 30_000)
    monkeypatch.setattr(parts, "LARGEST_PART_BYTES", 60_000)
    monkeypatch.setattr("furiwake.tables.source.CHUNK_BYTES", 20_000)


def save_as(kind, rows, folder, monkeypatch):
    """A source that holds the rows."""
    match kind:
        case "lines":
            return write_lines(folder / "rows.jsonl", rows, "utf-8-sig")
        case "cp932 lines":
            (folder / "rows.jsonl").write_bytes(as_lines(rows).encode("cp932", "replace"))
            return folder / "rows.jsonl"
        case "row groups":
            pd.DataFrame(rows).to_parquet(folder / "rows.parquet", row_group_size=100)
            return folder / "rows.parquet"
        case "many files":
            for start in range(0, len(rows), 50):
                packed = gzip.compress(as_lines(rows[start : start + 50]).encode())
                (folder / f"{start:05}.jsonl.gz").write_bytes(packed)
            return folder / "*.gz"
        case "csv":
            pd.DataFrame(rows).to_csv(folder / "rows.csv", index=False, quoting=csv.QUOTE_ALL)
            return folder / "rows.csv"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_lines(rows).encode())))
    return "-"


@pytest.mark.parametrize(
    ("kind", "read_by_workers"),
    [
        *[("lines", True), ("row groups", True), ("many files", True)],
        *[("cp932 lines", False), ("csv", False), ("pipe", False)],
    ],
)
def test_every_kind_of_input_gives_what_one_machine_gives(
    kind, read_by_workers, rows, address, small_parts, small_shards, tmp_path, monkeypatch
):
    def data():
        return data_files(save_as(kind, rows, tmp_path, monkeypatch))

    cut = list(parts.parts_of(data(), labelled=True))
    assert len(cut) > 1
    assert {bool(part.slices) for part in cut} == {read_by_workers}
    alone, model = (
        files.train_on_files(data(), COUNTING),
        cluster.train_on_files(address, data(), COUNTING),
    )
    assert knowledge(model) == knowledge(alone)
    assert model.text_columns == ["text"]
    assert model.summary["held_out"]["accuracy"] == alone.summary["held_out"]["accuracy"]
    options = ["id"], 2, 0.7
    answers = concatenated(cluster.sort_files(address, model, data(), *options))
    assert answers == concatenated(files.sort_files(model, data(), *options))
    assert list(map(int, answers.columns["id"])) == list(range(len(rows)))
    judged = cluster.evaluate_on_files(address, model, data(), 0.7)
    expected = files.evaluate_on_files(model, data(), 0.7)
    assert judged.confusion.tolist() == expected.confusion.tolist()
    assert judged.calibration_error == pytest.approx(expected.calibration_error)


def test_a_shuffle_of_several_stages(
    rows, in_memory, address, small_parts, small_shards, tmp_path, monkeypatch
):
    monkeypatch.setattr(cluster_corpus, "BRANCHES", 3)
    monkeypatch.setattr("furiwake.training.corpus.SHARD_CHARACTERS", 32_000)
    data = data_files(write_lines(tmp_path / "rows.jsonl", rows))
    assert knowledge(cluster.train_on_files(address, data, COUNTING)) == knowledge(in_memory)


def test_parts_that_lack_a_column_or_bring_a_label(rows, in_memory, address, small_parts, tmp_path):
    unlabelled = [{"text": row["text"]} for row in rows[:600]]
    path = write_lines(
        tmp_path / "rows.jsonl", [*rows, *unlabelled, {"text": "雨", "label": "天気"}]
    )
    messages = []
    judged = cluster.evaluate_on_files(address, in_memory, data_files(path, notify=messages.append))
    expected = files.evaluate_on_files(in_memory, data_files(path))
    assert (judged.labels, judged.confusion.tolist()) == (
        expected.labels,
        expected.confusion.tolist(),
    )
    assert "天気" in judged.labels
    assert messages == [
        "Left out 600 row(s) with no label.",
        "Counted as wrong, because the model has no such label: 天気.",
    ]


def test_a_message_from_every_part_is_shown_once(rows, in_memory, address, small_parts, tmp_path):
    path = write_lines(tmp_path / "rows.jsonl", [{**row, "predicted": "?"} for row in rows])
    ours, theirs = [], []
    list(cluster.sort_files(address, in_memory, data_files(path, notify=ours.append)))
    list(files.sort_files(in_memory, data_files(path, notify=theirs.append)))
    assert ours == theirs != []


@pytest.mark.parametrize("count", [20, 2000])
@pytest.mark.parametrize("broken", ['{"text": "切れ', '{"text": "雨", "label": ["a", "b"]}'])
def test_a_broken_row_gets_the_same_message(
    count, broken, rows, in_memory, address, small_parts, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.jsonl").write_text(f"{as_lines(rows[:count])}{broken}\n", encoding="utf-8")
    with pytest.raises(FuriwakeError, match=rf"^rows\.jsonl, \w+ {count + 1}:") as alone:
        files.train_on_files(data_files("rows.jsonl"), COUNTING)
    with pytest.raises(FuriwakeError) as spread:
        cluster.train_on_files(address, data_files("rows.jsonl"), COUNTING)
    assert str(spread.value) == str(alone.value)


def test_broken_rows_can_be_set_aside(rows, in_memory, address, small_parts, tmp_path):
    path, rejects = tmp_path / "rows.jsonl", tmp_path / "rejects.txt"
    path.write_text(as_lines(rows[:900]) + "{oops\n" + as_lines(rows[900:]), encoding="utf-8")
    model = cluster.train_on_files(address, data_files(path, rejects=rejects), COUNTING)
    assert knowledge(model) == knowledge(in_memory)
    assert rejects.read_text(encoding="utf-8") == "{oops\n"


def test_a_file_that_workers_do_not_find(rows, in_memory, address, small_parts, tmp_path):
    path = write_lines(tmp_path / "rows.jsonl", rows)
    answers = cluster.sort_files(address, in_memory, data_files(path))
    next(answers)
    path.unlink()
    with pytest.raises(FuriwakeError, match=r"A worker cannot read .*rows\.jsonl"):
        list(answers)


def test_no_rows(in_memory, address, tmp_path):
    data = data_files(write_lines(tmp_path / "empty.jsonl", []))
    assert not list(cluster.sort_files(address, in_memory, data))
    with pytest.raises(FuriwakeError, match="no rows to train on"):
        cluster.train_on_files(address, data, COUNTING)
    settings = Settings.checked(keywords={"a": ["野球"], "b": ["株価"]})
    assert cluster.train_on_files(address, data_files(), settings).predict(["株価"]) == ["b"]
    unlabelled = data_files(write_lines(tmp_path / "rows.jsonl", [{"text": "野球の試合"}]))
    with pytest.raises(FuriwakeError, match="does not guess labels"):
        cluster.train_on_files(address, unlabelled, settings)


@pytest.mark.filterwarnings("ignore:Sending large graph")  # from_pandas puts its rows in one.
@pytest.mark.parametrize("name", ["livedoor", "kyoto_wiki"])
def test_the_default_method_trains_across_workers(name, corpus, accuracy_in_memory, client):
    texts, labels = corpus(name, "train")
    table = pd.DataFrame({"text": texts, "label": labels}).sort_values("label", ignore_index=True)
    with get_task_stream(client) as stream:
        model = cluster.train(dd.from_pandas(table, 5), client=client, calibrate=False)
    assert accuracy(model, *corpus(name, "test")) >= accuracy_in_memory(name) - 0.5
    assert model.state.documents == len(texts)
    busy = Counter(task["worker"] for task in stream.data if "work_on" in str(task["key"]))
    assert len(busy) == 2
    assert min(busy.values()) > 1


def test_a_dataframe(rows, in_memory, client):
    table = pd.DataFrame(rows).rename(columns={"text": "本文", "label": "genre"})
    table.loc[len(table)] = {"id": len(table), "本文": None, "genre": "経済"}
    frame = dd.from_pandas(table, 7)
    model = cluster.train(frame, label="genre", method="multinomial", client=client)
    assert knowledge(model) == knowledge(in_memory)
    answered = client.compute(cluster.predict(model, frame, top=2)).result()
    assert answered["id"].tolist() == table["id"].tolist()
    for name, cells in model.answer(table["本文"], top=2).items():
        assert [None if pd.isna(cell) else cell for cell in answered[name]] == cells
    judged = cluster.evaluate(model, frame, label="genre", client=client)
    assert 100 * judged.accuracy == pytest.approx(accuracy(model, table["本文"], table["genre"]))


def test_a_dataframe_with_titles_dates_and_integer_labels(client):
    table = pd.DataFrame(articles(200)).sample(frac=1, random_state=0).reset_index(drop=True)
    table["label"], table["title"] = table["id"] // 50, "速報"
    table["day"] = pd.date_range("2024-01-01", periods=len(table))
    frame = dd.from_pandas(table, 3)
    model = cluster.train(frame, date="day", client=client)
    assert (model.labels, model.text_columns) == ([0, 1, 2, 3], ["title", "text"])
    assert (model.summary["split"], model.summary["held_out"]["documents"]) == ("newest", 40)
    answered = client.compute(cluster.predict(model, frame)).result()
    assert answered["predicted"].tolist() == model.predict("速報\n" + table["text"])
    with pytest.raises(FuriwakeError, match="no column 'body'"):
        cluster.predict(model, frame, "body")
    with pytest.raises(FuriwakeError, match="takes a Dask DataFrame"):
        cluster.train(table, client=client)
    with pytest.raises(FuriwakeError, match="must be a str"):
        cluster.train(frame, "id", client=client)


def test_a_local_cluster_is_on_loopback_and_has_no_dashboard(client):
    processes = [os.getpid(), *client.run(os.getpid).values()]
    sockets = [found for pid in processes for found in psutil.Process(pid).net_connections()]
    assert {found.laddr.ip for found in sockets if found.status == "LISTEN"} == {"127.0.0.1"}
    port = client.cluster.scheduler.http_server.port
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for page in ("status", "json/identity.json"):
        with pytest.raises(urllib.error.HTTPError, match="404"):
            direct.open(f"http://127.0.0.1:{port}/{page}")


def test_the_commands(rows, in_memory, address, cli, tmp_path):
    path, model = write_lines(tmp_path / "rows.jsonl", rows), tmp_path / "model"
    cli("train", path.name, "-o", model, "--method=multinomial", "--cluster", address, cwd=tmp_path)
    assert knowledge(furiwake.load(model)) == knowledge(in_memory)
    judged = cli("evaluate", path, "-m", model, "--cluster", address).stdout
    assert f"{accuracy(in_memory, *columns(rows)):.2f}% on 2,000 documents" in judged
    failed = cli("predict", path, "-m", model, "--keep", "url", "--cluster", address, ok=False)
    assert f"Error: {path} has no column 'url'" in failed.stderr


def test_refusals(address, monkeypatch):
    with pytest.raises(FuriwakeError, match="--threads"), workers.connected(address, threads=2):
        pass
    monkeypatch.setattr(workers, "WAIT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with (
            pytest.raises(FuriwakeError, match="No Dask scheduler answers"),
            workers.connected(f"tcp://127.0.0.1:{deaf.getsockname()[1]}"),
        ):
            pass


class Killer:
    """A `Progress` that kills the worker which holds most, at the second step of a task."""

    def __init__(self, client, task):
        self.client, self.task, self.steps, self.killed = client, task, 0, False

    def __call__(self, task, *_):
        self.steps += task == self.task
        if self.steps == 2 and not self.killed:
            held = self.client.has_what()
            victim = max(held, key=lambda worker: len(held[worker]))
            assert held[victim]
            psutil.Process(self.client.run(os.getpid)[victim]).kill()
            self.killed = True


@pytest.mark.parametrize(
    ("kind", "task"), [("lines", "Counting"), ("pipe", "Counting"), ("pipe", "Reading documents")]
)
def test_training_counts_each_document_once_when_a_worker_is_killed(
    kind, task, rows, in_memory, client, address, small_parts, small_shards, tmp_path, monkeypatch
):
    data, killer = data_files(save_as(kind, rows, tmp_path, monkeypatch)), Killer(client, task)
    model = cluster.train_on_files(address, data, COUNTING, progress=killer)
    assert killer.killed
    assert knowledge(model) == knowledge(in_memory)


def test_the_default_method_is_unchanged_when_a_worker_is_killed(
    rows, client, address, small_parts, monkeypatch, tmp_path
):
    monkeypatch.setattr(cluster_corpus, "SMALLEST_SHARD_CHARACTERS", 1000)
    path, killer = write_lines(tmp_path / "rows.jsonl", rows), Killer(client, "Fitting")
    calm = cluster.train_on_files(address, data_files(path), Settings.checked())
    shaken = cluster.train_on_files(address, data_files(path), Settings.checked(), progress=killer)
    assert killer.killed
    texts, _ = columns(rows)
    assert (shaken.predict_proba(texts) == calm.predict_proba(texts)).all()


def test_each_row_is_answered_once_when_a_worker_is_killed(
    rows, in_memory, client, address, small_parts, tmp_path
):
    data, killer = data_files(write_lines(tmp_path / "rows.jsonl", rows)), Killer(client, "Sorted")
    tables = []
    for table in cluster.sort_files(address, in_memory, data):
        tables.append(table)
        killer("Sorted")
    assert killer.killed
    assert concatenated(tables) == concatenated(files.sort_files(in_memory, data))
