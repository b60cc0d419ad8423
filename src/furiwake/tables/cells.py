"""Cells of any type as text."""

import base64
import json
import math
from datetime import date, time
from typing import Any


def cell_text(cell: Any) -> str:
    """A cell as it would stand in a CSV file."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool | list | tuple | dict):
        return json_text(cell)
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, bytes):
        return base64.b64encode(cell).decode("ascii")
    return str(cell)


def column_text(cells: list[Any]) -> list[str]:
    kinds = set(map(type, cells))
    if kinds <= {str}:
        return cells
    if kinds <= {int, float}:
        return [str(cell) if cell == cell else "" for cell in cells]
    return list(map(cell_text, cells))


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=cell_text).encode


def json_text(value: Any) -> str:
    """Valid JSON for any cell or row: NaN and the infinities, which JSON lacks, become null."""
    try:
        return _encode(value)
    except ValueError:
        lenient = json.dumps(value, default=cell_text)
        return _encode(json.loads(lenient, parse_constant=lambda _: None))


def utf8(text: str) -> bytes:
    """A lone surrogate has no UTF-8 form, so it is spelt as in JSON."""
    return text.encode("utf-8", "backslashreplace")


def quoted(text: str, length: int = 40) -> str:
    """A value for a message."""
    return f"'{text}'" if len(text) <= length else f"'{text[:length]}...'"
