import json
import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import furiwake
from furiwake.evaluation.metrics import Evaluation
from furiwake.model import model_path
from furiwake.tables import read_table

ROOT = Path(__file__).parents[1]
FEED = ROOT / "examples" / "feed.xml"
BUNDLED = Path(model_path("news"))
# Two for each channel, and none among the articles that the model is built from.
HEADLINES = {
    "スポーツ": ["ルーキーが初完封、チームは3位浮上", "卓球の全日本選手権、高校生が初優勝"],
    "エンタメ": ["人気漫画の実写映画、追加キャストを発表", "紅白の司会に若手女優とお笑い芸人"],
    "グルメ": ["とろとろ卵のオムライスが評判の洋食店", "旬のさんまで作る炊き込みご飯のレシピ"],
    "テクノロジー": ["新型ノートPC、メモリー32GBを搭載", "地図アプリが更新、オフラインに対応"],
    "政治": ["野党3党、内閣不信任案を提出へ", "自民党が参院選の公約を発表"],
    "経済": ["鉄鋼大手の純利益が3割減、通期予想を下方修正", "長期金利が上昇、銀行株に買い"],
    "国際": ["ペルーで反政府デモ、大統領が非常事態を宣言", "イエメン内戦、国連の仲介で停戦"],
    "国内": ["路上で男性が刺され重傷、男を逮捕", "台風が九州に接近、気象庁が警戒呼びかけ"],
    "コラム": ["断れないあなたへ 人間関係が楽になる習慣", "幸せとは何だろうか 祖母の口癖に思う"],
}
TEXTS = [text for pair in HEADLINES.values() for text in pair]
CHANNELS = [channel for channel, pair in HEADLINES.items() for _ in pair]


@pytest.fixture(scope="module")
def news():
    return furiwake.load("news")


def test_every_channel_gets_its_headlines(news):
    assert news.labels == sorted(HEADLINES)
    assert news.predict(TEXTS) == CHANNELS


def test_the_file_is_at_most_3_mb():
    assert BUNDLED.stat().st_size <= 3_000_000


def test_the_committed_model_answers_as_a_rebuilt_one(news):
    rebuilt = runpy.run_path(str(ROOT / "training" / "news" / "build.py"))["build"]()
    texts = TEXTS + read_table([FEED]).columns["title"]
    stale = "Run python training/news/build.py"
    assert news.state.settings == rebuilt.state.settings, stale
    assert np.array_equal(news.state.digests, rebuilt.state.digests), stale
    assert news.predict(texts) == rebuilt.predict(texts), stale
    # Rounding differs between processors.
    assert np.allclose(news.predict_proba(texts), rebuilt.predict_proba(texts), atol=0.02), stale


def test_the_sample_feed_fills_every_channel(cli):
    rows = map(json.loads, cli("predict", FEED, "-m", "news").stdout.splitlines())
    assert Counter(row["predicted"] for row in rows) == dict.fromkeys(HEADLINES, 2)


def test_corrections_change_their_answers_and_leave_the_rest(cli, news, tmp_path):
    corrections = {
        "eスポーツの世界大会で日本代表が優勝": "テクノロジー",
        "ラーメン店の倒産が過去最多、負債総額も増加": "グルメ",
        "将棋の名人戦、挑戦者が4連勝で王座奪取": "エンタメ",
    }
    assert all(news.classify(text).label != label for text, label in corrections.items())
    data, output, before = tmp_path / "fixes.csv", tmp_path / "mine.furiwake", BUNDLED.read_bytes()
    rows = "".join(f"{text},{label}\n" for text, label in corrections.items())
    data.write_text(f"title,label\n{rows}", encoding="utf-8")

    assert "-o" in cli("learn", data, "-m", "news", ok=False).stderr
    cli("learn", data, "-m", "news", "-o", output)

    mine = furiwake.load(output)
    assert mine.predict(corrections.keys()) == list(corrections.values())
    assert mine.predict(TEXTS) == CHANNELS
    assert np.median(abs(mine.predict_proba(TEXTS) - news.predict_proba(TEXTS)).max(axis=1)) < 0.03
    assert BUNDLED.read_bytes() == before


def test_recall_and_calibration_on_real_news(news, corpus):
    sources = {
        "livedoor": {"sports-watch": "スポーツ", "movie-enter": "エンタメ", "smax": "テクノロジー"},
        "wikinews_ja": {name: name for name in ("スポーツ", "政治", "経済")}
        | {"事件": "国内", "事故": "国内"},
    }
    recalls, evaluation = [], Evaluation.over(news.labels)
    for name, channels in sources.items():
        texts, labels = corpus(name, "test")
        for label, channel in channels.items():
            answers = news.answer(np.array(texts, object)[np.array(labels) == label])
            recalls.append(answers["predicted"].count(channel) / len(answers["predicted"]))
            truth = [channel] * len(answers["predicted"])
            evaluation.add(truth, answers["predicted"], answers["probability"])
    assert np.mean(recalls) >= 0.8
    assert evaluation.to_dict()["calibration_error"] < 0.07
