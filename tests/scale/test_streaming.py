import json
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scale.archive import accuracy, articles, as_lines, columns, data_files, knowledge, write_lines

import furiwake
from furiwake import FuriwakeError, files
from furiwake.features.analyzers import Chars
from furiwake.methods import COUNT_METHODS, counts
from furiwake.model import batches
from furiwake.settings import Settings
from furiwake.training import corpus as training_corpus
from furiwake.training import digests, fitting, updating


def shards_of(texts, labels):
    with training_corpus.gather(batches(texts, labels), Chars(), 1) as corpus:
        return list(corpus.run(lambda shard: shard, ()))


def test_shards_hold_every_row_once_and_mix_the_labels(rows, small_shards, monkeypatch):
    monkeypatch.setattr("furiwake.model._BATCH_ROWS", 70)
    texts, labels = columns(rows + rows[:50])
    shards = shards_of(texts, labels)
    assert len(shards) > 5
    held = [shard.text.texts() for shard in shards]
    assert sorted(text for own in held for text in own) == sorted(texts)
    assert sum(len(set(own)) for own in held) == len(set(texts)), "copies share a shard"
    for shard in shards:
        assert np.bincount(shard.label_ids(sorted(set(labels)))).min() > len(shard) / 8


@pytest.mark.parametrize("method", COUNT_METHODS)
def test_a_streamed_count_model_equals_the_one_made_in_memory(rows, method, request):
    texts, labels = columns(rows)
    whole = furiwake.train(texts, labels, method=method)
    request.getfixturevalue("small_shards")
    streamed = furiwake.train(iter(texts), iter(labels), method=method)
    assert knowledge(streamed) == knowledge(whole)
    unseen, _ = columns(articles(200, seed=1))
    assert streamed.predict(unseen) == whole.predict(unseen)
    assert streamed.predict_proba(unseen) == pytest.approx(whole.predict_proba(unseen), abs=1e-3)


def test_a_model_does_not_depend_on_how_its_rows_are_filed(rows, small_shards, tmp_path):
    for number in range(20):
        write_lines(tmp_path / f"part{number:02}.jsonl", rows[100 * number :][:100])
    saved = []
    for source in (tmp_path / "part*.jsonl", write_lines(tmp_path / "all.jsonl", rows)):
        files.train_on_files(data_files(source), Settings.checked()).save(tmp_path / "model")
        saved.append((tmp_path / "model").read_bytes())
    assert saved[0] == saved[1]


def test_more_shards_than_different_texts(monkeypatch):
    monkeypatch.setattr(training_corpus, "SHARD_CHARACTERS", 500)
    for method in ("nbsvm", "multinomial"):
        model = furiwake.train(["野球の試合", "株価が上昇"] * 50, ["a", "b"] * 50, method=method)
        model.learn(["寿司の名店"] * 50, ["c"] * 50)
        assert model.predict(["試合", "株価", "寿司"]) == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["livedoor", "kyoto_wiki"])
def test_the_default_method_streams_rows_sorted_by_label(
    name, corpus, accuracy_in_memory, monkeypatch
):
    expected = accuracy_in_memory(name)
    texts, labels = zip(
        *sorted(zip(*corpus(name, "train"), strict=True), key=lambda row: row[1]), strict=True
    )
    monkeypatch.setattr(training_corpus, "SHARD_CHARACTERS", sum(map(len, texts)) // 4)
    streamed = furiwake.train(iter(texts), iter(labels), calibrate=False)
    assert accuracy(streamed, *corpus(name, "test")) >= expected - 0.5


def test_streamed_learning_and_forgetting_are_exact(rows, in_memory, small_shards):
    first, rest = rows[::10], [row for row in rows if row["id"] % 10]
    model = furiwake.train(*columns(first), method="multinomial")
    before = knowledge(model)
    assert knowledge(model.learn(*columns(rest))) == knowledge(in_memory)
    assert knowledge(model.forget(*columns(rest))) == before


def test_the_default_method_learns_a_stream_sorted_by_label(rows, small_shards):
    unseen = columns(articles(1000, seed=1))
    model = furiwake.train(*columns(articles(20, seed=2)))
    before = accuracy(model, *unseen)
    after = accuracy(model.learn(*columns(rows)), *unseen)
    assert after > before
    assert after > accuracy(furiwake.train(*columns(rows)), *unseen) - 5


def test_past_the_feature_bound_a_model_is_inexact_and_says_so(
    rows, in_memory, small_shards, monkeypatch, tmp_path, caplog
):
    monkeypatch.setattr(counts, "MAX_FEATURES", 1500)
    texts, labels = columns(rows)
    furiwake.train(texts, labels, method="multinomial").save(tmp_path / "model")
    assert "cannot forget or merge" in caplog.text
    model = furiwake.load(tmp_path / "model")
    assert len(model.state.counts.vocabulary) <= 1500 < len(in_memory.state.counts.vocabulary)
    assert model.state.documents == len(rows)
    unseen = columns(articles(500, seed=1))
    assert accuracy(model, *unseen) > accuracy(in_memory, *unseen) - 2
    model.learn(*columns(articles(500, seed=3)))
    assert len(model.state.counts.vocabulary) <= 1500
    with pytest.raises(FuriwakeError, match=r"inexact.*cannot forget"):
        model.forget(texts[:1], labels[:1])
    with pytest.raises(FuriwakeError, match=r"inexact.*cannot merge"):
        furiwake.merge([in_memory, model])


@pytest.mark.parametrize("way", ["learn", "merge"])
def test_growing_past_the_feature_bound_is_announced(rows, way, monkeypatch, caplog):
    ours, theirs = (furiwake.train(*columns(rows[at::2]), method="multinomial") for at in (0, 1))
    largest = max(len(model.state.counts.vocabulary) for model in (ours, theirs))
    monkeypatch.setattr(counts, "MAX_FEATURES", largest)
    grown = ours.learn(*columns(rows[1::2])) if way == "learn" else furiwake.merge([ours, theirs])
    assert not grown.state.counts.exact
    assert "cannot forget or merge" in caplog.text


def test_past_the_digest_bound_a_model_merges_but_does_not_forget(rows, small_shards, monkeypatch):
    for module in (digests, fitting, updating):
        monkeypatch.setattr(module, "MAX_DIGESTS", 1500)
    texts, labels = columns(rows)
    halves = [furiwake.train(texts[at::2], labels[at::2], method="presence") for at in (0, 1)]
    whole = furiwake.train(texts, labels, method="presence")
    for model in (whole, furiwake.merge(halves), halves[0].copy().learn(texts[1::2], labels[1::2])):
        assert model.state.digests is None
        assert model.scores(texts[:50]) == pytest.approx(whole.scores(texts[:50]), abs=1e-4)
        with pytest.raises(FuriwakeError, match="more than 1,500 documents"):
            model.forget(texts[:1], labels[:1])
    assert furiwake.merge([whole, halves[0]]).state.documents == 3000


def test_memory_does_not_grow_with_the_input(rows, in_memory, monkeypatch, tmp_path):
    monkeypatch.setattr(training_corpus, "SHARD_CHARACTERS", 200_000)
    long_rows = [{**row, "text": row["text"] * 10} for row in rows[::4]]
    path = write_lines(tmp_path / "rows.jsonl", long_rows)
    jobs = {
        "train": lambda data: files.train_on_files(data, Settings.checked(calibrate=False), 1),
        "predict": lambda data: sum(map(len, files.sort_files(in_memory, data, threads=1))),
        "evaluate": lambda data: files.evaluate_on_files(in_memory, data, threads=1),
    }
    for name, job in jobs.items():
        job(data_files(path))
        peaks = []
        for copies in (3, 15):
            tracemalloc.start()
            job(data_files(*[path] * copies))
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        assert peaks[1] < 1.5 * peaks[0], name


def test_the_commands_take_a_glob_and_a_pipe(rows, in_memory, cli, tmp_path):
    for number in range(3):
        write_lines(tmp_path / f"{number}.jsonl", rows[number::4])
    model = tmp_path / "model"
    cli("train", tmp_path / "*.jsonl", "-o", model, "--method", "multinomial")
    cli("learn", "-", "-m", model, stdin=as_lines(rows[3::4]))
    assert knowledge(furiwake.load(model)) == knowledge(in_memory)
    both = tmp_path / "*.jsonl", "-"
    report = json.loads(
        cli("evaluate", *both, "-m", model, "--json", stdin=as_lines(rows[3::4])).stdout
    )
    assert report["documents"] == len(rows)
    assert 100 * report["accuracy"] == pytest.approx(accuracy(in_memory, *columns(rows)))


@pytest.mark.parametrize("options", [[], ["--cluster", "local", "--threads", "1"]])
def test_predict_answers_a_line_before_the_next_is_written(in_memory, options, tmp_path):
    in_memory.save(tmp_path / "model")
    command = [sys.executable, "-m", "furiwake", "predict", "-", "-m", tmp_path / "model", *options]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running,
        ThreadPoolExecutor(1) as reader,
    ):
        with running.stdin:
            for text, label in [("野球の試合", "スポーツ"), ("", None), ("円安と金利", "経済")]:
                running.stdin.write(f"{text}\n".encode())
                running.stdin.flush()
                answer = json.loads(reader.submit(running.stdout.readline).result(timeout=120))
                assert (answer["text"], answer["predicted"]) == (text, label)
        assert running.wait() == 0
