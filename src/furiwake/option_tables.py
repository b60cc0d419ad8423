"""Options that come as two-column tables: keywords, word-by-word alpha, and priors."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from furiwake.errors import FuriwakeError
from furiwake.features.folding import fold
from furiwake.labels import Label, as_label, identity
from furiwake.tables import ReadOptions, find_column, read_table
from furiwake.tables.cells import cell_text

_LABEL = ("label", "category", "channel", "ラベル", "カテゴリ", "カテゴリー", "分類", "チャンネル")
_KEYWORD = ("keyword", "keywords", "word", "キーワード", "単語")
# A space parts Japanese words, but not those of "Apple Watch"; a comma does not part "1,000円".
_BETWEEN_KEYWORDS = re.compile(
    r"[、;；\r\n\t]|(?<!\d)[,，]|[,，](?!\d)|(?<=[ぁ-鿿ｦ-ﾟ])\s|\s(?=[ぁ-鿿ｦ-ﾟ])"
)


def _pairs(path: str | Path, *headers: Sequence[str]) -> list[tuple[Any, str]]:
    table = read_table([path], ReadOptions(), [name for names in headers for name in names])
    left, right = (find_column(table, names) for names in headers)
    if left is None or right is None:
        raise FuriwakeError(
            f"{path} needs the columns {headers[0][0]} and {headers[1][0]}. "
            f"Its columns are: {', '.join(table.columns)}."
        )
    keys = table.columns[left] if table.typed else map(cell_text, table.columns[left])
    pairs = []
    for key, value in zip(map(as_label, keys), map(cell_text, table.columns[right]), strict=True):
        if key is None and value.strip():
            raise FuriwakeError(f"{path}: {value!r} has no {headers[0][0]}. Give each row one.")
        if key is not None:
            pairs.append((key, value.strip()))
    if not pairs:
        raise FuriwakeError(f"{path} has no rows under its header.")
    return pairs


def _number(text: str, what: str) -> float:
    folded = fold(text)
    try:
        return float(folded[:-1]) / 100 if folded.endswith("%") else float(folded)
    except ValueError:
        raise FuriwakeError(f"{what} must be a number such as 0.5, not {text!r}.") from None


def _numbers(pairs: Sequence[tuple[Any, str]], what: str) -> dict[str, float]:
    """Each key's number. A key may be listed again only with the same number."""
    numbers: dict[str, float] = {}
    for spelling, text in pairs:
        key = identity(spelling)
        number = _number(text, f"{what} of {key}")
        if key in numbers and numbers[key] != number:
            raise FuriwakeError(f"{what} of {key} is both {numbers[key]} and {number}. Keep one.")
        numbers[key] = number
    return numbers


def read_keywords(path: str | Path) -> dict[Label, list[str]]:
    """A table of `label` and `keyword`. A cell may list several."""
    keywords: dict[Label, list[str]] = {}
    for label, cell in _pairs(path, _LABEL, _KEYWORD):
        words = map(str.strip, _BETWEEN_KEYWORDS.split(cell))
        keywords.setdefault(label, []).extend(filter(None, words))
    if bare := [str(label) for label, words in keywords.items() if not words]:
        raise FuriwakeError(f"{path} has no keyword for {bare[0]!r}. Add one, or remove its row.")
    return keywords


def read_alpha(option: str) -> float | dict[str, float]:
    """A number, or a table of `word` and `alpha`."""
    if not Path(option).is_file():
        return _number(option, "--alpha, unless it is a file,")
    pairs = _pairs(option, ("word", "feature", "単語"), ("alpha",))
    return _numbers(pairs, f"{option}: the alpha")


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
    return _numbers(pairs, "The prior")
