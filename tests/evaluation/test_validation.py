import json

import pytest

import furiwake


@pytest.fixture
def folder(tmp_path):
    """A model trained on `train.csv` gets three of the four rows of `check.csv` right."""
    (tmp_path / "train.csv").write_text("text,label\n野球,a\n試合,a\n寿司,b\n料理,b\n", "utf-8")
    (tmp_path / "check.csv").write_text(
        "text,label\n野球場,a\n試合中,a\n寿司屋,b\n料理人,a\n", "utf-8"
    )
    (tmp_path / "model").write_bytes(b"the old model")
    return tmp_path


def test_a_model_that_falls_short_leaves_the_old_one(cli, command, folder):
    train = "train", "train.csv", "-o", "model", "--validate", "check.csv", "--min-accuracy"
    refusal = cli(*train, 0.76, cwd=folder, ok=False).stderr
    assert "75.00% (3 of 4) is below --min-accuracy 0.76" in refusal
    assert (folder / "model").read_bytes() == b"the old model"

    printed = json.loads(command(*train, 0.75, "--json", cwd=folder).stdout)
    assert printed["validation"]["accuracy"] == 0.75
    assert furiwake.load(folder / "model").predict(["寿司"]) == ["b"]


@pytest.mark.parametrize("options", [(), ("--drop-giveaways",), ("--keywords", "words.csv")])
def test_training_rows_do_not_count_towards_the_verdict(command, folder, options):
    (folder / "words.csv").write_text("label,keyword\na,投手\nb,刺身\n", "utf-8")
    with (folder / "check.csv").open("a", encoding="utf-8") as check:
        check.write(" 野球,a\n寿司,b\n" * 20)
    piped = (folder / "train.csv").read_text("utf-8")
    train = "train", "-", "-o", "model", "--validate", "check.csv", *options
    result = command(*train, stdin=piped, cwd=folder)
    assert "75.00% (3 of 4)" in result.stdout
    assert "Left out 40 validation row(s)" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train.csv --min-accuracy 0.9", "Add --validate"),
        ("train.csv --validate absent.csv", "no such file"),
        ("train.csv --validate model", "also an input"),
        ("train.csv --validate train.csv", "also in the training data"),
        ("- --validate -", "only once"),
        ("train.csv --validate - --min-accuracy 0.5", "no labelled rows"),
    ],
)
def test_a_check_that_cannot_be_made_saves_nothing(command, folder, arguments, message):
    with pytest.raises(furiwake.FuriwakeError, match=message):
        command("train", "-o", "model", *arguments.split(), cwd=folder)
    assert (folder / "model").read_bytes() == b"the old model"
