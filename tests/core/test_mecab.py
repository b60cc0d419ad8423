import pickle
import subprocess
import sys
import sysconfig
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
import unidic_lite
from hypothesis import given
from samples import LABELS, NEWS, TEXTS, any_text

import furiwake
from furiwake import FuriwakeError, MeCab

SENTENCES = "私はサッカーが好きです。サッカー観戦にもよく行きます。"


def words(text, **options):
    return MeCab(**options).prepare([text]).texts()[0].split()


def test_parts_of_speech():
    assert words(SENTENCES, keep=["名詞", "代名詞"]) == ["私", "サッカー", "サッカー", "観戦"]
    assert words(SENTENCES, keep="noun,pronoun") == ["私", "サッカー", "サッカー", "観戦"]
    assert words("東京の3人が走る。", drop=["助詞", "数詞", "補助記号"]) == ["東京", "人", "走る"]
    with pytest.raises(FuriwakeError, match="名詞"):
        MeCab(keep=["めいし"])


def test_base_forms_keep_their_spelling():
    assert words("家に帰った", keep=["動詞"], base_forms=True) == ["帰る"]


def test_proper_nouns_become_one_token():
    assert words("東京と大阪", mask_proper_nouns=True) == ["固有名詞", "と", "固有名詞"]


@pytest.mark.parametrize("options", [{}, {"drop": ["助詞"]}])
def test_nothing_is_lost_to_nul_surrogates_or_length(options):
    assert words("東京\0大阪\ud800京都", **options) == ["東京", "大阪", "京都"]
    assert words("東京に行く。" * 30_000, **options).count("東京") == 30_000
    assert "".join(words("x" * 20_000, **options)) == "x" * 20_000


@given(any_text)
def test_morphemes_are_located_in_the_original_text(text):
    for analyzer in (MeCab(), MeCab(base_forms=True, drop=["助詞"])):
        keys, starts, ends = analyzer.locate(text)
        assert len(keys) == len(analyzer.prepare([text]).texts()[0].split())
        assert ((starts >= 0) & (starts < ends) & (ends <= len(text))).all()


def test_spans_cover_their_morphemes():
    text = "　ｻｯｶｰを見に行った"
    _, starts, ends = MeCab(keep=["名詞", "動詞"], base_forms=True).locate(text)
    assert [text[a:b] for a, b in zip(starts, ends, strict=True)] == ["ｻｯｶｰ", "見", "行っ"]


def test_threads_and_processes_agree():
    model = furiwake.train(TEXTS, LABELS, analyzer=MeCab(keep=["名詞"]))
    assert model.predict(TEXTS * 100, threads=4) == LABELS * 100
    assert pickle.loads(pickle.dumps(model)).analyzer == model.analyzer
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(model.predict, TEXTS).result() == LABELS


def compile_dictionary(path, word):
    source = path.with_suffix(".csv")
    source.write_text(f"{word},5146,5146,-9000,名詞,普通名詞,一般{',*' * 23}\n", "utf-8")
    builder = Path(sysconfig.get_path("scripts")) / "fugashi-build-dict"
    options = ["-d", unidic_lite.DICDIR, "-u", path, "-f", "utf8", "-t", "utf8", source]
    subprocess.run([builder, *options], check=True, capture_output=True)


@pytest.mark.skipif(sys.platform == "win32", reason="MeCab keeps the dictionary open")
def test_a_model_refuses_another_dictionary(tmp_path):
    dictionary = tmp_path / "my words.dic"
    compile_dictionary(tmp_path / "a.dic", "サッカー観戦")
    (tmp_path / "a.dic").rename(dictionary)
    assert "サッカー観戦" in words(SENTENCES, user_dictionary=dictionary)
    analyzer = MeCab(user_dictionary=dictionary)
    furiwake.train(TEXTS, LABELS, analyzer=analyzer).save(tmp_path / "m")
    assert furiwake.load(tmp_path / "m").analyzer == analyzer
    compile_dictionary(tmp_path / "b.dic", "別の単語")
    (tmp_path / "b.dic").replace(dictionary)
    with pytest.raises(FuriwakeError, match="made with the dictionary"):
        furiwake.load(tmp_path / "m")


def test_options_reach_the_model_from_the_command_line(cli, tmp_path):
    options = ["--analyzer", "mecab", "--keep-pos", "名詞,verb", "--base-forms"]
    cli("train", NEWS, "-o", tmp_path / "m", *options)
    assert furiwake.load(tmp_path / "m").analyzer == MeCab(keep=["名詞", "動詞"], base_forms=True)
    assert (
        "--analyzer mecab"
        in cli("train", NEWS, "-o", tmp_path / "m", *options[2:], ok=False).stderr
    )


def test_parts_of_speech_may_be_listed_with_japanese_commas():
    assert MeCab(keep="名詞、動詞", drop=None) == MeCab(keep=["noun", "verb"])
