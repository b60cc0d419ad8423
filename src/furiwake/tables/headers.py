"""What a column's header says about it."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from furiwake.tables.table import Table


def header_key(header: str) -> str:
    """A header without its case, width, padding and word separators."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", header).casefold())


def _keys(headers: str) -> frozenset[str]:
    return frozenset(map(header_key, headers.split()))


TITLES = _keys("title headline subject タイトル 見出し 見出 件名 題名 表題 記事タイトル")
SUMMARIES = _keys("summary description abstract snippet lead 概要 要約 要旨 説明 説明文 リード")
BODIES = _keys(
    "text texts body content contents full_text body_text article_text article_body "
    "本文 文章 テキスト 内容 記事本文"
)
# Beside a body these are somebody's notes on it; without one they are the text.
OTHER_TEXTS = _keys(
    "sentence document article message comment review tweet question "
    "文 文書 記事 メッセージ コメント レビュー 口コミ 投稿 質問 問い合わせ内容 お問い合わせ内容"
)
TEXTS = TITLES | SUMMARIES | BODIES | OTHER_TEXTS

LABELS = _keys("label labels ラベル 正解ラベル")
OTHER_LABELS = _keys(
    "category categories class topic genre channel target sentiment "
    "カテゴリ カテゴリー カテゴリ名 分類 ジャンル クラス トピック チャンネル 正解"
)

_BOOKKEEPING = re.compile(
    r"(^|[^a-z])(u?u?id|guid|no|number|index|key|code|url|uri|link|href|file|filename|path"
    r"|date|time|datetime|timestamp|published|created|updated|pubdate)([^a-z]|$)"
    r"|^(predicted|probability|reason)(_new|_old)*(_\d+)?(_new|_old)*$"
    r"|(番号|コード|リンク|ファイル名|日付|日時|時刻|年月日|公開日|投稿日|更新日|作成日)$"
)
_SENTENCE = re.compile(r"[。、！？!?「」]|[^ぁ-ん][がをはでにへ]|^.{31}|(\S+\s+){3}\S", re.DOTALL)


def is_bookkeeping(header: str) -> bool:
    """Whether a header names an id, a URL, a date or one of furiwake's own answers."""
    words = re.sub("(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", header.strip()))
    return bool(_BOOKKEEPING.search(words.casefold()))


def could_be_header(cell: str) -> bool:
    """False for a cell that reads like a document."""
    return not _SENTENCE.search(cell.strip()[:40])


def count_familiar(cells: Sequence[str], known: Collection[str]) -> int:
    """How many of a row's cells are familiar headers. `known` holds further header keys."""
    keys = {header_key(cell): cell for cell in cells}
    return sum(
        key in known
        or any(key in group for group in (TEXTS, LABELS, OTHER_LABELS))
        or (is_bookkeeping(cell) and could_be_header(cell) and not re.search(r"[\d/,;\t]", cell))
        for key, cell in keys.items()
    )


def find_column(table: Table, names: Sequence[str]) -> str | None:
    """The first of these headers that the table has, ignoring case, padding and width."""
    by_key = {header_key(name): name for name in reversed(table.columns)}
    for name in names:
        if name in table.columns:
            return name
        if header_key(name) in by_key:
            return by_key[header_key(name)]
    return None
