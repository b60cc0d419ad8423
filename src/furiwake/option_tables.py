"""Options that come as two-column tables: keywords, word-by-word alpha, and priors."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.features.folding import fold
from furiwake.labels import Label, as_label
from furiwake.tables import ReadOptions, find_column, read_table
from furiwake.tables.cells import cell_text

_LABEL = ("label", "category", "channel", "ラベル", "カテゴリ", "カテゴリー", "分類", "チャンネル")
_KEYWORD = ("keyword", "keywords", "word", "キーワード", "単語")


def _pairs(path: str | Path, *headers: Sequence[str]) -> list[tuple[Any, str]]:
    table = read_table([path], ReadOptions(), [name for names in headers for name in names])
    left, right = (find_column(table, names) for names in headers)
    if left is None or right is None:
        raise FuriwakeError(
            f"{path} needs the columns {headers[0][0]} and {headers[1][0]}. "
            f"Its columns are: {', '.join(table.columns)}."
        )
    values = map(cell_text, table.columns[right])
    keys = table.columns[left] if table.typed else map(cell_text, table.columns[left])
    return [(key, value) for key, value in zip(keys, values, strict=True) if value.strip()]


def _number(text: str, what: str) -> float:
    folded = fold(text)
    try:
        return float(folded[:-1]) / 100 if folded.endswith("%") else float(folded)
    except ValueError:
        raise FuriwakeError(f"{what} must be a number such as 0.5, not {text!r}.") from None


def read_keywords(path: str | Path) -> dict[Label, list[str]]:
    """A table of `label` and `keyword`. A cell may list several, with commas or line breaks."""
    keywords: dict[Label, list[str]] = {}
    for spelling, cell in _pairs(path, _LABEL, _KEYWORD):
        if (label := as_label(spelling)) is None:
            raise FuriwakeError(f"{path}: the keyword {cell!r} has no label. Give each row one.")
        keywords.setdefault(label, []).extend(re.split(r"[,，、\n]", cell))
    if not keywords:
        raise FuriwakeError(f"{path} has no keywords.")
    return keywords


def read_alpha(option: str) -> float | dict[str, float]:
    """A number, or a table of `word` and `alpha`."""
    if not Path(option).is_file():
        return _number(option, "--alpha, unless it is a file,")
    pairs = _pairs(option, ("word", "feature", "単語"), ("alpha",))
    return {str(word): _number(value, f"{option}: the alpha of {word}") for word, value in pairs}


def read_priors(option: str | None) -> str | dict[str, float] | None:
    """`uniform`, `a=0.7,b=0.3`, or a table of `label` and `prior`."""
    if option is None or option == "uniform":
        return option
    if Path(option).is_file():
        pairs = _pairs(option, _LABEL, ("prior", "probability", "事前確率"))
    elif "=" in option:
        pairs = [part.rpartition("=")[::2] for part in option.split(",")]
    else:
        raise FuriwakeError("--priors takes uniform, a list such as a=0.7,b=0.3, or a table file.")
    return {str(label): _number(value, f"The prior of {label}") for label, value in pairs}
