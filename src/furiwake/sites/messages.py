"""What `find` says, in English or, under a Japanese locale, in Japanese."""

import locale
import os

MESSAGES = {
    "plan": (
        "Searches to make with {service}: {searches} ({names} distinct names, {saved} already "
        "saved, {left} left out by --limit). Answers are kept in {folder}.",
        "{service} で {searches} 回検索します（重複を除いて {names} 件、保存済み {saved} 件、"
        "--limit で見送り {left} 件）。検索結果の保存先: {folder}",
    ),
    "dry_run": (
        "Dry run: nothing was searched or written.",
        "確認のみです。検索も書き込みもしていません。",
    ),
    "progress": ("Searched {done} of {searches}.", "{searches} 回中 {done} 回検索しました。"),
    "summary": (
        "Found {found}, to review {review}, none {none}, failed {failed}, "
        "not searched {not_searched}.",
        "発見 (found) {found} 件、要確認 (review) {review} 件、該当なし (none) {none} 件、"
        "失敗 (failed) {failed} 件、未検索 (not_searched) {not_searched} 件。",
    ),
    "written": ("Wrote {path}.", "{path} に書き出しました。"),
    "resume": (
        "{problem} Finished searches are saved: run the same command again for the rest.",
        "{problem}済んだ検索は保存してあります。同じコマンドをもう一度実行すると続きから再開します。",
    ),
    "interrupted": ("Interrupted.", "中断しました。"),
    "some_failed": ("Failed searches: {count}.", "{count} 回の検索に失敗しました。"),
    "keeps_failing": (
        "Stopped after {count} failures in a row. {problem}",
        "{count} 回続けて失敗したため中止しました。{problem}",
    ),
    "bad_key": (
        "{service} refused the key ({detail}). Check {variable}.",
        "{service} が API キーを受け付けませんでした（{detail}）。"
        "環境変数 {variable} を確認してください。",
    ),
    "no_credit": (
        "The {service} account has no searches left ({detail}). Add credit, or wait for more.",
        "{service} の検索回数を使い切りました（{detail}）。追加購入するか、更新を待ってください。",
    ),
    "json_off": (
        "This SearXNG does not give JSON ({detail}). Add json to search.formats in settings.yml.",
        "この SearXNG は JSON を返しません（{detail}）。"
        "settings.yml の search.formats に json を加えてください。",
    ),
    "wrong_address": (
        "No {service} search answers at this address ({detail}). Check --endpoint.",
        "この接続先では {service} の検索ができません（{detail}）。--endpoint を確認してください。",
    ),
    "rate_limit": (
        "{service} is limiting searches ({detail}). Wait a while, or lower --rate.",
        "{service} の回数制限にかかりました（{detail}）。時間をおくか、--rate を下げてください。",
    ),
    "temporary": (
        "{service} gave no answer ({detail}).",
        "{service} から検索結果を受け取れませんでした（{detail}）。",
    ),
    "refused": (
        "{service} refused the query ({detail}).",
        "{service} がこの検索語を受け付けませんでした（{detail}）。",
    ),
    "blank_name": ("The name is blank.", "名前が空欄です。"),
    "long_name": (
        "The name is over {limit} characters long.",
        "名前が {limit} 文字を超えています。",
    ),
    "no_key": (
        "Put your {service} key in the environment variable {variable}.",
        "{service} の API キーを環境変数 {variable} に設定してください。",
    ),
    "odd_key": (
        "{variable} holds characters that no {service} key has. Paste the key again.",
        "環境変数 {variable} に全角文字などが入っています。{service} のキーを貼り直してください。",
    ),
    "no_service": (
        "There is no search service called {service}. Choose from {choices}.",
        "{service} という検索サービスには対応していません。{choices} から選んでください。",
    ),
    "need_endpoint": (
        "Give the address of your {service} with --endpoint.",
        "{service} の URL を --endpoint で指定してください。",
    ),
    "bad_endpoint": (
        "--endpoint must be an address that starts with http:// or https://.",
        "--endpoint には http:// か https:// で始まる URL を指定してください。",
    ),
    "no_name_column": (
        "No column holds the names. The columns are: {columns}. Head one comp_name or 会社名, "
        "or choose it with --name.",
        "名前の列が見つかりません。今ある列: {columns}。"
        "1 行目の見出しを「会社名」にするか、--name で列を指定してください。",
    ),
    "no_such_column": (
        "There is no column {column}. The columns are: {columns}.",
        "「{column}」という列はありません。今ある列: {columns}。",
    ),
    "cannot_read": (
        "{problem}",
        "一覧を読み込めません。ファイル名（.xlsx などの拡張子まで）と形式を"
        "確認してください。{problem}",
    ),
    "cannot_write": (
        "{problem} If the file is open in Excel, close it.",
        "結果を書き出せません。Excel で開いていれば閉じ、"
        "-o には一覧とは別の、.xlsx か .csv で終わる名前を指定してください。{problem}",
    ),
    "cannot_save": (
        "Cannot keep answers in {path}. Choose another folder with --cache.",
        "検索結果を {path} に保存できません。--cache で別のフォルダーを指定してください。",
    ),
    "newer_answer": (
        "{path} was saved by a newer furiwake. Upgrade to read it.",
        "{path} は新しい版の furiwake が保存したものです。furiwake を更新してください。",
    ),
}


def _in_japanese() -> bool:
    chosen = (os.environ.get(variable) for variable in ("LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows sets none of these, and calls the locale Japanese_Japan.
    language = next(filter(None, chosen), None) or locale.setlocale(locale.LC_CTYPE)
    return language.lower().startswith("ja")


def say(message: str, **values: object) -> str:
    english, japanese = MESSAGES[message]
    return (japanese if _in_japanese() else english).format(**values)
