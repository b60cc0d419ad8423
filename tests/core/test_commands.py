import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from samples import LABELS, NEWS, TEXTS, UNSORTED, any_text, read_rows
from sklearn import metrics

import furiwake
from furiwake.evaluation.metrics import evaluate_answers


@pytest.fixture(scope="module")
def model(cli, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "news.furiwake"
    summary = cli("train", NEWS, "-o", path).stdout
    assert "random held-out" in summary
    assert "precision" in summary
    return path


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def from_lines(lines):
    return [json.loads(line) for line in lines.split("\n")[:-1]]


@settings(max_examples=3)
@given(st.lists(any_text, min_size=40, max_size=60))
def test_library_and_command_line_agree(cli, model, drawn):
    texts = json.loads(json.dumps([*drawn, *TEXTS]))  # JSON joins neighbouring surrogates.
    labels = [*(["x", "y"] * 30)[: len(drawn)], *LABELS]
    rows = as_lines({"text": t, "label": label} for t, label in zip(texts, labels, strict=True))
    cli("train", "-", "-o", model.with_name("drawn"), stdin=rows)
    answers = from_lines(cli("predict", "-", "-m", model.with_name("drawn"), stdin=rows).stdout)
    expected = furiwake.train(texts, labels).answer(texts)
    assert [row["text"] for row in answers] == texts
    assert {name: [row.get(name) for row in answers] for name in expected} == expected


def test_predict_adds_columns_to_every_row(cli, model, tmp_path):
    cli("predict", UNSORTED, "-m", model, "-o", tmp_path / "out.csv", "--top", 2, "--keep", "title")
    rows = read_rows(tmp_path / "out.csv")
    assert list(rows[0]) == [
        *("title", "predicted", "probability", "reason", "predicted_2", "probability_2")
    ]
    assert [row["predicted"] for row in rows] == [
        *("スポーツ", "グルメ", "経済", "グルメ", "経済", "スポーツ")
    ]


def test_rows_without_an_answer_stay(cli, model):
    lines = f"{TEXTS[0].split()[-1]}\n\nЖЖЖ\nの\n"
    rows = from_lines(
        cli("predict", "-", "-m", model, "--min-probability", 0.9, stdin=lines).stdout
    )
    assert [row.get("reason") for row in rows] == [None, "blank", "unknown", "below_threshold"]
    assert cli("predict", "-", "-m", model).stdout == ""


def test_evaluate_counts_no_answer_as_wrong(cli, model):
    pairs = [(TEXTS[0], LABELS[0]), ("", "経済"), (TEXTS[0], "天気"), ("ラベルなし", None)]
    rows = as_lines({"text": text, "label": label} for text, label in pairs)
    result = cli("evaluate", "-", "-m", model, "--json", stdin=rows)
    scores = json.loads(result.stdout)
    assert (scores["documents"], scores["accuracy"]) == (3, 1 / 3)
    assert list(scores["labels"]) == ["グルメ", "スポーツ", "天気", "経済"]
    assert scores["confusion"][3] == [0, 0, 0, 0, 1]
    assert scores["labels"][LABELS[0]]["precision"] == 0.5
    assert "Left out 1 row" in result.stderr
    assert "no such label: 天気" in result.stderr


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abd")), min_size=1))
def test_metrics_agree_with_scikit_learn(pairs):
    truth, predicted = zip(*pairs, strict=True)
    ours = evaluate_answers(truth, predicted, [0.75] * len(pairs))
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert ours.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    assert ours.calibration_error == pytest.approx(abs(ours.accuracy - 0.75))


def test_tables_line_up_and_labels_stay_text():
    labels = ["スポーツ", "IT", "[bold]\x1b[2J"]
    summary = evaluate_answers(labels, labels, [1, 1, 1]).summary()
    assert "\x1b" not in summary
    assert "[bold]" in summary
    for table in (summary.split("\n\n")[1].split("\n"), summary.split("\n")[-4:]):
        assert len(set(map(cell_len, table))) == 1


def test_info(cli, model):
    about = json.loads(cli("info", model, "--json").stdout)
    assert (about["method"], about["documents"]) == ("nbsvm", 60)
    assert about["text_columns"] == ["title", "body"]
    assert about["labels"] == ["グルメ", "スポーツ", "経済"]


def test_no_output_overwrites_an_input(cli, model, tmp_path):
    data = tmp_path / "data.csv"
    data.write_bytes(NEWS.read_bytes())
    assert "also an input" in cli("train", data, "-o", data, ok=False).stderr
    assert "also an input" in cli("learn", data, "-m", model, "-o", data, ok=False).stderr
    clobbering = "predict", data, "-m", model, "-o", model, "--format", "csv"
    assert "also an input" in cli(*clobbering, ok=False).stderr
    assert data.read_bytes() == NEWS.read_bytes()


def test_a_closed_pipe_is_no_error(model, tmp_path):
    (tmp_path / "many.txt").write_text("サッカーの試合\n" * 100_000, "utf-8")
    command = [sys.executable, "-m", "furiwake", "predict", tmp_path / "many.txt", "-m", model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["predicted"] == "スポーツ"
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


def loaded_by(cli, *arguments):
    imports = cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in imports}


def test_commands_load_only_what_they_need(cli, model):
    for_help = loaded_by(cli, "--help")
    assert "typer" in for_help
    assert not for_help & {"numpy", "numba", "scipy", "sklearn", "pyarrow"}
    assert not loaded_by(cli, "predict", UNSORTED, "-m", model) & {"sklearn", "pyarrow", "pandas"}


def test_it_works_where_compiled_code_cannot_be_kept(cli, model):
    # This cache accepts only notebook cells, as a read-only disk would accept nothing.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    result = cli("predict", UNSORTED, "-m", model, env=nowhere)
    assert result.stderr.count("Compiling") == 1
    assert from_lines(result.stdout)[0]["predicted"] == "スポーツ"


def test_slips_in_file_names_destroy_nothing_and_new_labels_are_named(cli, tmp_path):
    furiwake.train(TEXTS, LABELS).save(tmp_path / "m")
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("text,label\n新作の映画,映画\n", encoding="utf-8")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for slip in (["-o", "n", "--rejects", "m"], ["-o", "b.csv"], ["-o", "-"]):
        cli("learn", "a.csv", "-m", "m", *slip, cwd=tmp_path, ok=False)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert "1 new label(s): 映画" in cli("learn", "a.csv", "-m", "m", cwd=tmp_path).stderr
