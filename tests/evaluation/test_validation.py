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


def test_a_model_that_falls_short_leaves_the_old_one(cli, folder):
    command = "train", "train.csv", "-o", "model", "--validate", "check.csv", "--min-accuracy"
    refusal = cli(*command, 0.76, cwd=folder, ok=False).stderr
    assert "75.00% (3 of 4) is below --min-accuracy 0.76" in refusal
    assert (folder / "model").read_bytes() == b"the old model"

    printed = json.loads(cli(*command, 0.75, "--json", cwd=folder).stdout)
    assert printed["validation"]["accuracy"] == 0.75
    assert furiwake.load(folder / "model").predict(["寿司"]) == ["b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train.csv --min-accuracy 0.9", "Add --validate"),
        ("train.csv --validate absent.csv", "no such file"),
        ("train.csv --validate model", "also an input"),
        ("- --validate -", "only once"),
        ("train.csv --validate - --min-accuracy 0.5", "no labelled rows"),
    ],
)
def test_a_check_that_cannot_be_made_saves_nothing(cli, folder, arguments, message):
    result = cli("train", "-o", "model", *arguments.split(), cwd=folder, ok=False)
    assert message in result.stderr
    assert (folder / "model").read_bytes() == b"the old model"
